"""A saved image model: JSON and plain arrays, with no pickle and no file names."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from deepreap.cohort.targets import Targets
from deepreap.errors import UserError
from deepreap.io.arrays import read_arrays
from deepreap.models.familiarity import Familiarity
from deepreap.models.interface import Learner, Predictor
from deepreap.models.model_format import opening, writing
from deepreap.models.training_eyes import TrainingEyes

TRAINING_EYES = "training_eyes.npz"


class Trained(NamedTuple):
    predictor: Predictor
    familiarity: Familiarity
    # A user may delete these before sharing a model.
    training_eyes: TrainingEyes | None
    training_images: int


def save_trained(folder: Path, trained: Trained, learner_name: str, learner: Learner) -> None:
    decisions = trained.predictor.decisions
    description = {
        "learner": learner_name,
        "targets": decisions.targets.records(),
        "labels": decisions.targets.labels,
        "thresholds": decisions.thresholds,
        "training_images": trained.training_images,
    }
    with writing(folder, "images", description | learner.encoder.describe()) as scratch:
        trained.predictor.save(scratch)
        np.savez(scratch / "familiarity.npz", **trained.familiarity._asdict())
        if trained.training_eyes:
            np.savez(scratch / TRAINING_EYES, **trained.training_eyes._asdict())


def settings_of(folder: Path) -> dict[str, Any]:
    """The settings under which a saved model encodes photographs."""
    with opening(folder, "images") as description:
        # A model that does not mention light grounds was trained on pictures that kept theirs.
        preparation = {"light_ground": False} | description["preparation"]
        settings = {"learner": description["learner"], "preparation": preparation}
        if backbone := description.get("backbone"):
            settings["frozen"] = {"backbone": backbone["name"], "mirror": backbone["mirror"]}
    return settings


def load_trained(folder: Path, learner: Learner) -> Trained:
    found = learner.encoder.describe().get("backbone")
    with opening(folder, "images") as description:
        if found and found["sha256"] != description["backbone"]["sha256"]:
            raise UserError(
                f"The model was trained on other weights of {found['name']} than those at hand. "
                "Name the folder that holds them in `--weights-dir`."
            )
        # A model that names no targets has findings only.
        records = description.get("targets")
        targets = (
            Targets.from_records(records) if records else Targets.findings(description["labels"])
        )
        eyes = folder / TRAINING_EYES
        return Trained(
            learner.load(folder, targets),
            Familiarity(**read_arrays(folder / "familiarity.npz")),
            TrainingEyes(**read_arrays(eyes)) if eyes.exists() else None,
            description["training_images"],
        )
