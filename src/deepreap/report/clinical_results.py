"""The clinical tables and figures for one set of predictions."""

from typing import Any

import pandas as pd

from deepreap.cohort.cohort import Cohort
from deepreap.evaluation.clinical import clinical_table, with_truth
from deepreap.evaluation.grades import confusion_table, grade_table, with_cuts
from deepreap.evaluation.intervals import interval, resampled_scores
from deepreap.metrics import MEASURES, outcomes, scores
from deepreap.report.clinical_figures import calibration_plots, discrimination_curves
from deepreap.report.cohort import shareable_levels
from deepreap.settings.report import Report


def scores_by_level(scored: pd.DataFrame, levels: pd.Series, seed: int) -> pd.DataFrame:
    """Micro scores within each level. `scored` comes from `with_truth`, and `levels` is by image."""
    rows = []
    for level, own in scored.groupby(scored.image.map(levels)):
        counts = outcomes(own.truth.to_numpy(), own.predicted.to_numpy())
        resampled = resampled_scores(counts[:, None], own.group.to_numpy(), seed)
        row = {"level": level, "patients": own.group.nunique(), "images": own.image.nunique()}
        for name in MEASURES:
            bounds = interval(resampled[name])
            row |= {
                name: scores(counts.sum(0))[name],
                f"{name}_low": bounds[0],
                f"{name}_high": bounds[1],
            }
        rows.append(row)
    return pd.DataFrame(rows)


def clinical_results(
    predictions: pd.DataFrame, cohort: Cohort, settings: Report, seed: int
) -> dict[str, Any]:
    groups = cohort.photographs.group
    scored = with_truth(predictions, cohort.labels, groups, cohort.targets)
    levels = {"all": pd.Series("all", groups.index)}
    for name, values in [("site", cohort.photographs.site), *cohort.subgroups.items()]:
        if values.notna().any():
            levels[name] = shareable_levels(values, groups)
    by_level = {name: scores_by_level(scored, values, seed) for name, values in levels.items()}
    return {
        "measures": clinical_table(with_cuts(scored, cohort.targets), settings, seed),
        "grades": grade_table(scored, cohort.targets, cohort.photographs, seed),
        "confusion": confusion_table(scored, cohort.targets),
        "subgroups": pd.concat(by_level, names=["subgroup"]).reset_index("subgroup"),
        "curves": discrimination_curves(scored),
        "calibration": calibration_plots(scored),
    }
