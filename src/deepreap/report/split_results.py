"""The paper's tables and figures for one split."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from deepreap.cohort.cohort import Cohort
from deepreap.report import image_figures, image_scores
from deepreap.report.published import printed_overall
from deepreap.report.style import Palette


def stage_results(
    predictions: pd.DataFrame,
    sets: pd.DataFrame,
    labels: Mapping[str, pd.DataFrame],
    cohort: Cohort,
    least_cases: int,
    is_vietai: bool,
    seed: int,
) -> dict[str, Any]:
    """Table I and the gains. `labels` holds those of `train`, of `test` and from `spread`ing."""
    training, truth = labels["train"], labels["test"]
    groups = cohort.photographs.group[truth.index].to_numpy()
    stages = {
        stage: image_scores.score_stage(own, truth, groups, cohort.targets, seed)
        for stage, own in predictions.groupby("stage", sort=False)
    }
    # A patient's own label counts once, whichever photograph stands for it.
    counted = cohort.targets.scored_labels(truth.to_numpy(), np.zeros(truth.shape), groups)
    cases = pd.DataFrame(counted, columns=truth.columns)
    known = pd.concat([training, labels["spread"].drop(training.index, errors="ignore")])
    curve = image_scores.f2_by_labels_read(stages, sets, len(training))
    printed = map(printed_overall, ("initial", "refined") if is_vietai else ())
    return {
        "table1": image_scores.table_one(
            stages, sets, known, cases, cohort.targets, least_cases, is_vietai
        ),
        "gains": image_scores.gains(stages),
        "resampled": stages["refined"].resampled["f2"][:, 0],
        "labels_read": curve,
        "labels_curve": image_figures.labels_curve(
            curve, [(p["images"], p["f2"]) for p in printed]
        ),
    }


def step_results(
    tables: Mapping[str, pd.DataFrame], tolerance: float, palette: Palette
) -> dict[str, Any]:
    """From the `sweep`, step 2's `ranking`, `components` and `curves`, and step 3's `additions`."""
    return {
        "sweep": tables["sweep"],
        "sweep_curve": image_figures.sweep_curve(tables["sweep"], tolerance),
        "under_fit": tables["ranking"],
        "additions": tables["additions"].convert_dtypes(),
        "figure2": image_figures.spreading_components(tables["components"], palette),
        "figure3": image_figures.spreading_curves(
            tables["curves"], list(tables["ranking"].label), palette
        ),
    }
