"""What the progress page shows. Of the test part it has only the size, and the graders' agreement."""

import json
from typing import Any

import pandas as pd

from deepreap.app.sitting import Sitting
from deepreap.cohort.cohort import Cohort
from deepreap.cohort.gradings import NO_GRADER, disputed, opinions, ungradable_images
from deepreap.cohort.store import Answer, standing
from deepreap.evaluation.agreement import agreement_table
from deepreap.evaluation.learning_curve import TOO_EARLY

_LAST_NOTES = 20


def _records(table: pd.DataFrame) -> Any:
    """With null for NaN, which JSON lacks."""
    return json.loads(table.to_json(orient="records"))


def _graders(cohort: Cohort, answers: list[Answer]) -> pd.DataFrame:
    """The pace is from the median time of an answer, so that a pause does not count."""
    counts = opinions(cohort.gradings).index.get_level_values("grader").value_counts()
    timed = [(each.grader, each.seconds) for each in answers if each.kind == "grading"]
    seconds = pd.DataFrame(timed, columns=["grader", "seconds"]).astype({"seconds": float})
    table = pd.DataFrame({"images": counts, "seconds": seconds.groupby("grader").seconds.median()})
    table = table.fillna({"images": 0}).rename({NO_GRADER: "(sheets)"})
    return table.rename_axis("grader").reset_index()


def progress(sitting: Sitting) -> dict[str, Any]:
    study, seed = sitting.study, sitting.study.settings.seed
    study.follow_store()
    cohort, answers, opinion = study.cohort(), standing(study.answers), sitting.model.opinion()
    labels = cohort.labels.loc[study.photographs.image]
    is_labelled, dealer = labels.notna().any(axis=1).to_numpy(), sitting.dealer
    training = labels[dealer.is_training]
    cases = pd.DataFrame({"cases": training.eq(1).sum(), "known": training.count()})
    agreement = agreement_table(
        cohort.gradings,
        cohort.targets,
        cohort.photographs.group,
        seed,
        opinion.calls() if opinion else None,
        "training",
    )
    curve = opinion.curve(seed) if opinion else None
    return {
        "photographs": len(labels),
        "training": int((is_labelled & dealer.is_training).sum()),
        "test": int((is_labelled & dealer.is_test).sum()),
        "ungradable": len(ungradable_images(cohort.gradings)),
        "disputed": len(disputed(cohort.gradings)),
        "graders": _records(_graders(cohort, answers)),
        "cases": _records(cases.rename_axis("label").reset_index()),
        "curve": _records(curve.points) if curve else [],
        "advice": curve.advice if curve else TOO_EARLY,
        "agreement": _records(agreement),
        "notes": [
            {"time": each.time, "grader": each.grader, "note": each.note}
            for each in sorted(answers, key=lambda each: each.time, reverse=True)
            if each.note
        ][:_LAST_NOTES],
    }
