"""Make a model for another clinic."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import NamedTuple

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.dataset import require_enough
from deepreap.cohort.inspection import photographs_in
from deepreap.cohort.targets import Targets
from deepreap.errors import UserError
from deepreap.evaluation.assessment import in_model_terms
from deepreap.models.adapting import FOLDS, adapt_predictor, adapted_out_of_fold
from deepreap.models.classifier import Classifier
from deepreap.models.quality import QualityGate
from deepreap.models.training_eyes import TrainingEyes
from deepreap.report.comparison import Comparison

# Each fold must keep enough patients to learn from.
_LEAST_PATIENTS = 10
_METHOD = (
    "Each label's log odds were shifted to this clinic's level, and a kernel ridge head on its "
    f"labels was added if that helped. The adapted model's predictions are out of fold: in {FOLDS} folds of "
    "patients, each was predicted by a model that was adapted on the others. The saved model was "
    "adapted on all. It keeps the quality gate that it had."
)


class Adaptation(NamedTuple):
    model: Classifier
    # The adapted model, out of fold, against the unadapted one.
    comparison: Comparison


def adapt(model: Classifier, cohort: Cohort, rename: Mapping[str, str] | None = None) -> Adaptation:
    """A new model for the clinic of `cohort`, and whether that helped. `model` stays as it is.

    `rename` maps a target of the model to the cohort's name for it, where the two differ.
    """
    trained, settings = model.trained, model.settings
    if not isinstance(trained.gate, QualityGate):
        raise UserError(
            "This model has format 1, which holds the first clinic's features, and a model made from "
            "it would too. Have it trained anew with this release, and adapt that one."
        )
    cohort = in_model_terms(cohort, model.targets, rename or {})
    require_enough(cohort.photographs.group, "The new clinic's sheet", _LEAST_PATIENTS)
    # A target that the clinic's sheet lacks is unknown for all its images.
    shared = {target.name: target for target in cohort.targets}
    targets = Targets(shared.get(target.name, target) for target in model.targets)
    images = model.inputs_of(replace(cohort, targets=targets))
    base = trained.predictor
    scores = base.scores(images.inputs)

    predictions = {
        "unadapted": base.decisions.table(images.names, scores),
        "adapted": adapted_out_of_fold(base, images, scores, settings.seed),
    }
    predictions = {
        name: own[own.label.isin(cohort.targets.labels)] for name, own in predictions.items()
    }
    eyes = TrainingEyes.of(photographs_in(cohort), settings.cache_dir)
    adapted = trained._replace(
        predictor=adapt_predictor(base, images, scores),
        training_images=trained.training_images + len(images),
        training_eyes=eyes.joined(trained.training_eyes) if trained.training_eyes else eyes,
    )
    return Adaptation(
        copy(model).take(adapted),
        Comparison(predictions, cohort, settings, "Adaptation to another clinic", _METHOD),
    )
