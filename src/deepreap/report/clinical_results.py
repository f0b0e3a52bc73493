"""The clinical tables and figures for one set of predictions."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.targets import Grade, Targets
from deepreap.evaluation.clinical import clinical_table, with_truth
from deepreap.evaluation.eyes import by_eye, cut_points_of
from deepreap.evaluation.grades import confusion_table, cut_name, grade_table, with_cuts, yes_or_no
from deepreap.evaluation.referrals import decision_counts, referral_cases, referral_table
from deepreap.evaluation.skill import skill_table
from deepreap.evaluation.subgroups import subgroup_table
from deepreap.report.clinical_figures import CLINICAL_FIGURES
from deepreap.report.participants import LEAST_PATIENTS, shareable_subgroups
from deepreap.report.style import Palette
from deepreap.settings.report import Report


def scored_rows(predictions: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    return with_truth(predictions, cohort.labels, cohort.photographs.group, cohort.targets)


def _thresholds(about: Mapping[str, Any], targets: Targets) -> dict[str, float]:
    """A finding's is on its probability, and that of a grade's cut on the expected grade."""
    return about["thresholds"] | {
        cut_name(grade, value): point
        for grade in targets
        if isinstance(grade, Grade)
        for value, point in zip(
            grade.values[1:], cut_points_of(grade, about.get("cuts")), strict=True
        )
    }


def clinical_tables(
    predictions: pd.DataFrame,
    cohort: Cohort,
    settings: Report,
    seed: int,
    quality: pd.DataFrame | None = None,
    about: Mapping[str, Any] | None = None,
) -> dict[str, pd.DataFrame]:
    """By file name. `predictions` are before the quality gate, which only the referrals heed.

    `quality` and `about` are those of a saved model. Models of held-out parts have neither.
    """
    targets, photographs = cohort.targets, cohort.photographs
    scored, cases = scored_rows(predictions, cohort), referral_cases(predictions, quality, cohort)
    measures = clinical_table(with_cuts(scored, targets), settings, seed)
    cut_points = (about or {}).get("cuts")
    if about:
        measures["threshold"] = measures.label.map(_thresholds(about, targets))
    eyes = with_cuts(by_eye(scored, targets, photographs, cut_points), targets)
    subgroups = subgroup_table(
        scored, targets, shareable_subgroups(cohort), settings.least_cases, seed
    )
    return {
        "skill": skill_table(yes_or_no(scored, targets), seed),
        "decisions": decision_counts(cases),
        "referral": referral_table(cases, seed),
        "measures": measures,
        "measures_by_eye": clinical_table(eyes, settings, seed).rename(columns={"images": "eyes"}),
        "grades": grade_table(scored, targets, photographs, seed, cut_points),
        "confusion": confusion_table(scored, targets),
        "subgroups": subgroups[subgroups.patients >= LEAST_PATIENTS],
    }


def series_rows(predictions: Mapping[str, pd.DataFrame], cohort: Cohort) -> pd.DataFrame:
    """What the figures take, to draw several sites or models side by side."""
    return pd.concat(
        yes_or_no(scored_rows(own, cohort), cohort.targets).assign(series=name)
        for name, own in predictions.items()
    ).reset_index(drop=True)


def clinical_figures(rows: pd.DataFrame, cohort: Cohort, settings: Report) -> dict[str, Figure]:
    palette = Palette(cohort.targets.labels, settings.readable)
    return {name: draw(rows, palette) for name, draw in CLINICAL_FIGURES.items()}


def clinical_results(
    predictions: pd.DataFrame, cohort: Cohort, settings: Report, seed: int, **of_the_model: Any
) -> dict[str, Any]:
    """`of_the_model` are the `quality` and `about` of `clinical_tables`."""
    rows = yes_or_no(scored_rows(predictions, cohort), cohort.targets)
    tables = clinical_tables(predictions, cohort, settings, seed, **of_the_model)
    return tables | clinical_figures(rows, cohort, settings)


def results_by_site(
    predictions: pd.DataFrame, cohort: Cohort, settings: Report, seed: int
) -> dict[str, Any]:
    """Each `site` alone: another model scored each, so their probabilities can't be ranked together.

    A site that is small enough to single out a patient gets no rows.
    """
    sites = dict(iter(predictions.groupby("site")))
    patients = predictions.image.map(cohort.photographs.group).groupby(predictions.site).nunique()
    shown = patients.index[patients >= LEAST_PATIENTS]
    by_site = {site: clinical_tables(own, cohort, settings, seed) for site, own in sites.items()}
    results: dict[str, Any] = {}
    for name in next(iter(by_site.values())):
        table = pd.concat({site: own[name] for site, own in by_site.items()}, names=["site"])
        results[name] = table.reset_index("site").loc[lambda rows: rows.site.isin(shown)]
    results["subgroups"] = results["subgroups"].query("subgroup != 'site'")
    rows = series_rows(sites, cohort)
    return results | clinical_figures(rows[rows.series.isin(shown)], cohort, settings)
