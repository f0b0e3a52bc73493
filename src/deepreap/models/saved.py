"""A saved image model: JSON and plain arrays, with no pickle and no file names."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from deepreap.cohort.dataset import Images
from deepreap.encoders.runtime import Backbone
from deepreap.encoders.weights import SOURCES, Weights, find_weights
from deepreap.errors import UserError
from deepreap.models.familiarity import Familiarity, fit_familiarity
from deepreap.models.frozen import load_frozen
from deepreap.models.interface import Model
from deepreap.models.model_format import read_description, write_description
from deepreap.progress import progress


def save_image_model(
    folder: Path,
    model: Model,
    training: Images,
    preparation: Mapping[str, Any],
    frozen_backbone: Weights | None,
    mirror: bool,
) -> None:
    description = {
        "learner": "frozen" if frozen_backbone else "finetune",
        "labels": training.categories,
        "thresholds": model.decisions.thresholds,
        "preparation": preparation,
        "training_images": len(training),
    }
    if frozen_backbone:
        source = SOURCES[frozen_backbone.backbone]._asdict()
        description["backbone"] = {
            "name": frozen_backbone.backbone,
            "sha256": frozen_backbone.sha256,
            "mirror": mirror,
        } | source
    write_description(folder, "images", description)
    model.save(folder)
    familiarity = fit_familiarity(model.represent(training.inputs), training.groups)
    np.savez(folder / "familiarity.npz", **familiarity._asdict())


class SavedModel:
    def __init__(
        self, folder: Path, cache_dir: str | Path, weights_dir: str | Path | None, threads: int
    ) -> None:
        description = read_description(folder)
        if description["kind"] != "images":
            raise UserError(f"{folder} is a model of a table, not of images.")
        self.labels: tuple[str, ...] = tuple(description["labels"])
        self.preparation = description["preparation"]
        self.folder, self.threads = folder, threads
        with np.load(folder / "familiarity.npz") as arrays:
            self.familiarity = Familiarity(**arrays)
        self.backbone: Backbone | None = None
        self.model: Any
        if wanted := description.get("backbone"):
            weights = find_weights(wanted["name"], cache_dir, weights_dir)
            if weights.sha256 != wanted["sha256"]:
                raise UserError(
                    f"The model was trained on other weights of {wanted['name']} than {weights.file}. "
                    "Name the folder that holds them in `--weights-dir`."
                )
            self.backbone = Backbone(
                weights, self.preparation["size"], wanted["mirror"], cache_dir, threads
            )
            self.model = load_frozen(folder)
        else:
            from deepreap.models.devices import configure

            configure(threads, gpu=False)
            from deepreap.models.finetune import load_finetuned

            self.model = load_finetuned(folder)

    def score(
        self, items: Sequence[Any], load: Callable[[Any], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each item's scores, and whether it is unfamiliar. `load` gives its prepared picture."""
        rows = self.backbone.features(items, load) if self.backbone else map(load, items)
        waiting = iter(progress(rows, "Scoring", len(items)))
        scores, is_unfamiliar = [], []
        while block := list(islice(waiting, 128)):
            inputs = np.stack(block)
            scores.append(self.model.scores(inputs))
            is_unfamiliar.append(self.familiarity.is_unfamiliar(self.model.represent(inputs)))
        return np.vstack(scores), np.concatenate(is_unfamiliar)
