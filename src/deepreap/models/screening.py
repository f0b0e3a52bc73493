"""Score photographs with a model, and decide on each image, eye and patient."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.identifying import patients_and_eyes
from deepreap.io.errors import NotAPhotograph, UnreadableImage
from deepreap.io.files import write_table
from deepreap.io.photograph import Photograph
from deepreap.models.classifier import Classifier, Scored
from deepreap.models.referral import (
    NO_REFERRAL,
    REFER,
    RESEARCH_ONLY,
    RETAKE,
    decide_referrals,
    withhold_healthy_calls,
)


@dataclass(repr=False)
class Screening:
    """The tables of `deepreap predict`, under their files' names."""

    predictions: pd.DataFrame
    flagged: pd.DataFrame
    images: pd.DataFrame
    eyes: pd.DataFrame
    patients: pd.DataFrame

    @classmethod
    def of(
        cls,
        model: Classifier,
        scored: Scored,
        photographs: pd.DataFrame,
        passed_over: Mapping[str, str],
    ) -> Self:
        predictions, quality, targets = scored.predictions, scored.quality, model.targets
        people, readable = patients_and_eyes(photographs), model.settings.report.readable
        flagged = [(name, f"{name} {why}") for name, why in passed_over.items()]
        flagged += scored.flagged[["image", "reason"]].itertuples(index=False, name=None)
        return cls(
            withhold_healthy_calls(predictions, quality, targets),
            pd.DataFrame(flagged, columns=["image", "reason"]),
            *decide_referrals(predictions, quality, people, targets, readable),
        )

    def __repr__(self) -> str:
        counts = self.patients.decision.value_counts()
        said = [f"{each}: {counts.get(each, 0)}" for each in (REFER, NO_REFERRAL, RETAKE)]
        return f"Decisions by patient. {', '.join(said).capitalize()}.\n{RESEARCH_ONLY}"

    def write(self, folder: Path) -> None:
        for name, table in vars(self).items():
            write_table(table, folder / f"{name}.csv")


def _holds_something_else(name: str, source: str | Path) -> bool:
    """A report or a volume scan among a patient's files is no reason for a retake."""
    try:
        Photograph(name, source).pixels()
    except UnreadableImage as problem:
        return isinstance(problem, NotAPhotograph)
    return False


def screen(model: Classifier, cohort: Cohort, passed_over: Mapping[str, str]) -> Screening:
    """`passed_over` says why other files are not in the cohort, as `identify` does."""
    scored, photographs = model.score(cohort), cohort.photographs
    unread = photographs.source[~photographs.index.isin(scored.predictions.image)]
    others = [name for name, source in unread.items() if _holds_something_else(name, source)]
    return Screening.of(model, scored, photographs.drop(others), passed_over)
