"""How the model that users keep makes its calls. The paper's stages keep their one F2 threshold."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from deepreap.cohort.dataset import Dataset
from deepreap.cohort.targets import bags_of
from deepreap.models.coherence import Coherence
from deepreap.models.decisions import FAINT_SLOPE, Decisions
from deepreap.settings.images import DecisionSettings

_IN_WORDS = {
    "balanced": "Each finding is called from its share of the training images, the probability at "
    "which sensitivity and specificity weigh the same.",
    "f2": "All findings are called from one threshold, the one with the best F2 on those patients.",
    "sensitivity": "Each finding is called from the threshold that reached the chosen sensitivity "
    "on those patients.",
    "fixed": "All findings are called from one threshold, which was set beforehand.",
}


def prevalences(training: Dataset) -> np.ndarray:
    """Of each output. A label that is known only by patient counts once for each."""
    outputs, by_patient = (
        training.targets.to_outputs(training.labels),
        training.targets.patient_outputs(),
    )
    table = pd.DataFrame(outputs)
    of_patients = table.groupby(bags_of(training.groups, outputs[:, by_patient])).first()
    return np.where(by_patient, of_patients.mean(), table.mean())


def decisions_for_use(
    decisions: Decisions, training: Dataset, settings: DecisionSettings
) -> Decisions:
    """`decisions` come from `fit_decisions`, which has already met any threshold or sensitivity."""
    point = "sensitivity" if settings.sensitivity else "fixed" if settings.threshold else None
    point, thresholds = point or settings.operating_point, decisions.thresholds
    if point == "balanced":
        # A finding that was not learned has its frequency for a probability, and is called by that.
        is_learned = decisions.slopes > FAINT_SLOPE
        balanced = np.where(is_learned, prevalences(training).clip(1e-4, 1 - 1e-4), 0.5)
        is_finding = decisions.targets.thresholded_outputs()
        thresholds = np.where(is_finding, np.nan_to_num(balanced, nan=0.5), thresholds)
    coherence = Coherence.of(training.labels, training.targets, disease_first=point != "balanced")
    return decisions._replace(thresholds=thresholds, operating_point=point, coherence=coherence)


def for_use(predictor: Any, training: Dataset, settings: DecisionSettings) -> Any:
    """The same predictor, with the calls of a model that users keep."""
    return replace(predictor, decisions=decisions_for_use(predictor.decisions, training, settings))


def calls_in_words(decisions: Decisions) -> str:
    said = [
        "No class was reweighted. Scores become probabilities through a logistic line for each label, "
        "fitted on training patients whom the scoring head had not seen."
    ]
    if decisions.targets.finding_labels().any():
        said.append(_IN_WORDS[decisions.operating_point])
    if decisions.coherence and decisions.coherence.excludes.any():
        said.append(
            "Labels that exclude each other in the training data are never called together."
        )
    if decisions.coherence and decisions.coherence.needs_one:
        said.append("Every training image has some finding, so one is always called.")
    if any(target.kind == "grade" for target in decisions.targets):
        said.append(
            "A grade is called by its expected value, at cut points that spread the calls as widely "
            "as the true grades."
        )
    return " ".join(said)
