"""A saved image model: JSON and plain arrays, with no pickle and nothing of any one patient."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from deepreap.backbones import PREPROCESSING
from deepreap.cache import file_digest, fingerprint
from deepreap.cohort.targets import Targets
from deepreap.errors import UserError
from deepreap.io.arrays import read_arrays
from deepreap.models.adapted import with_corrections
from deepreap.models.familiarity import Familiarity
from deepreap.models.interface import Learner, Predictor
from deepreap.models.model_format import DESCRIPTION, opening, writing
from deepreap.models.quality import Gate, QualityGate
from deepreap.models.training_eyes import FILE, TrainingEyes, find_training_eyes


class Trained(NamedTuple):
    predictor: Predictor
    gate: Gate
    training_images: int
    # They are not part of the model, and are missing once it has left the study.
    training_eyes: TrainingEyes | None


def _checksums(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.iterdir() if path.name != DESCRIPTION)
    return {path.name: file_digest(path) for path in files}


def save_trained(folder: Path, trained: Trained, learner_name: str, learner: Learner) -> str:
    """Return the key by which the model's training eyes are found."""
    if not isinstance(trained.gate, QualityGate):
        raise UserError(
            "A model of format 1 holds its training images' features, so it is not saved again. "
            "Copy its folder, or train it anew to get one that is safe to hand over."
        )
    decisions = trained.predictor.decisions
    description = {
        "learner": learner_name,
        "targets": decisions.targets.records(),
        "labels": decisions.targets.labels,
        "training_images": trained.training_images,
    }
    description |= decisions.record() | learner.encoder.describe()
    with writing(folder, "images", description) as scratch:
        trained.predictor.save(scratch)
        np.savez(scratch / "quality.npz", **trained.gate._asdict())
        description["files"] = _checksums(scratch)
    return fingerprint(description["files"])


def settings_of(folder: Path) -> dict[str, Any]:
    """The settings under which a saved model encodes photographs."""
    with opening(folder, "images") as description:
        # A model that does not mention light grounds was trained on pictures that kept theirs.
        preparation = {"light_ground": False} | description["preparation"]
        settings = {"learner": description["learner"], "preparation": preparation}
        if backbone := description.get("backbone"):
            settings["frozen"] = {"backbone": backbone["name"], "mirror": backbone["mirror"]}
            settings["frozen"]["sixteen_bits"] = backbone.get("sixteen_bits", False)
            settings["patch_head"] = {"size": description.get("fine_size")}
    return settings


def load_trained(folder: Path, learner: Learner) -> Trained:
    found = learner.encoder.describe().get("backbone")
    with opening(folder, "images") as description:
        if found and found["sha256"] != description["backbone"]["sha256"]:
            raise UserError(
                f"The model was trained on other weights of {found['name']} than those at hand. "
                "Name the folder that holds them in `--weights-dir`."
            )
        if found and description["backbone"].get("colours") not in (None, found["colours"]):
            raise UserError(
                f"{found['name']} scaled its pixels otherwise when the model was trained. Put the "
                f"{PREPROCESSING} that it had then beside its weights."
            )
        # A model that names no targets has findings only.
        records = description.get("targets")
        targets = (
            Targets.from_records(records) if records else Targets.findings(description["labels"])
        )
        gate: Gate
        if description["format_version"] == 1:
            gate = Familiarity(**read_arrays(folder / "familiarity.npz"))
            eyes = TrainingEyes.load(folder / FILE) if (folder / FILE).exists() else None
        else:
            # Without its patch head or a correction, a model would still score, but wrongly.
            for name, digest in description["files"].items():
                if file_digest(folder / Path(name).name) != digest:
                    raise ValueError(f"{name} is not the file that was saved")
            gate = QualityGate(**read_arrays(folder / "quality.npz"))
            key = fingerprint(description["files"])
            eyes = find_training_eyes(key, folder, learner.encoder.cache_dir)
        predictor = with_corrections(learner.load(folder, targets), folder)
        return Trained(predictor, gate, description["training_images"], eyes)
