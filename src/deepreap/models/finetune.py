"""The published learner: a whole network is trained, with a dense layer D before its outputs."""

import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from deepreap.cache import atomic, fingerprint
from deepreap.cohort.dataset import Images
from deepreap.encoders import convolutional
from deepreap.encoders.weights import Weights
from deepreap.metrics import micro_f2
from deepreap.models import batches
from deepreap.models.decisions import Decisions, fit_decisions
from deepreap.progress import tell
from deepreap.seeds import generator

LAST_MAP, REPRESENTATION = "last_map", "representation"


def known_cross_entropy(truth: Any, logits: Any) -> Any:
    """Binary cross-entropy in which an unknown label, coded -1, counts for nothing."""
    entropy = ops.binary_crossentropy(ops.maximum(truth, 0), logits, from_logits=True)
    return ops.mean(ops.where(truth >= 0, entropy, 0), axis=-1)


def _run(network: keras.Model, inputs: np.ndarray) -> np.ndarray:
    """`inputs` are prepared pictures, or their paths."""
    parts = [np.zeros((0, network.output_shape[-1]))]
    for start in range(0, len(inputs), 16):
        part = inputs[start : start + 16]
        pictures = part if part.ndim > 1 else np.stack([np.load(path) for path in part])
        parts.append(network.predict_on_batch(pictures.astype(np.float32)))
    return np.vstack(parts)


@dataclass
class FinetunedModel:
    network: keras.Model
    decisions: Decisions
    # Eyes whose draw is at most this are for validation, here and in any later stage.
    validation_cut: float
    # Names the training that made it.
    key: str

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        return _run(self.network, inputs)

    def represent(self, inputs: np.ndarray) -> np.ndarray:
        layer = self.network.get_layer(REPRESENTATION)
        return _run(keras.Model(self.network.input, layer.output), inputs).astype(np.float32)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        # A fresh wrapper leaves the optimiser out.
        keras.Model(self.network.input, self.network.output).save(folder / "network.keras")
        np.savez(
            folder / "head.npz", cut=self.validation_cut, key=self.key, **self.decisions._asdict()
        )


def load_finetuned(folder: Path) -> FinetunedModel:
    with np.load(folder / "head.npz") as head:
        decisions = Decisions(*(head[name] for name in Decisions._fields))
        network = keras.saving.load_model(folder / "network.keras", compile=False)
        return FinetunedModel(network, decisions, float(head["cut"]), str(head["key"]))


@dataclass
class FinetuneLearner:
    settings: Mapping[str, Any]
    decisions: Mapping[str, Any]
    weights: Weights | None
    cache_dir: Path
    study_seed: int
    threads: int = 1

    load = staticmethod(load_finetuned)

    def _network(self, size: int, labels: int) -> keras.Model:
        backbone = convolutional.convolutional_backbone(
            self.settings["backbone"], self.weights.file if self.weights else None, size
        )
        for layer in (
            each for outer in backbone.layers for each in getattr(outer, "layers", [outer])
        ):
            if isinstance(layer, keras.layers.BatchNormalization):
                layer.momentum = self.settings["batch_norm_momentum"]
        # tf-explain needs a named layer of the outer model.
        x = keras.layers.Identity(name=LAST_MAP)(backbone.output)
        x = keras.layers.GlobalAveragePooling2D()(x)
        x = keras.layers.Dense(self.settings["dense_units"], "relu", name=REPRESENTATION)(x)
        # The sigmoid is applied by the loss and by Decisions, where it is stable in any precision.
        return keras.Model(backbone.input, keras.layers.Dense(labels, dtype="float32")(x))

    def _compile(self, network: keras.Model, images: int) -> None:
        rate = self.settings["learning_rate"]
        if self.settings["cosine_decay"]:
            steps = self.settings["epochs"] * -(-images // self.settings["batch_size"])
            rate = keras.optimizers.schedules.CosineDecay(rate, steps)
        network.compile(keras.optimizers.Adam(rate), known_cross_entropy)
        network.optimizer.build(network.trainable_variables)

    def fit(self, images: Images, seed: int, start: FinetunedModel | None = None) -> FinetunedModel:
        draws = generator(self.study_seed, "validation").random(images.groups.max() + 1)[
            images.groups
        ]
        cut = (
            start.validation_cut
            if start
            else np.quantile(draws, self.settings["validation_fraction"], method="lower")
        )
        key = fingerprint(
            *(sys.modules[__name__], batches, convolutional, self.settings, self.decisions, seed),
            *(self.weights and self.weights.sha256, start and start.key),
            *(np.asarray(part).tolist() for part in (images.inputs, images.labels, draws <= cut)),
        )
        keras.utils.set_random_seed(seed)
        network = self._network(len(np.load(images.inputs[0])), len(images.categories))
        if start:
            network.set_weights(start.network.get_weights())
        validation = images[draws <= cut]
        self._train(
            network,
            images[draws > cut],
            validation,
            seed,
            self.cache_dir / "checkpoints" / f"{key}.npz",
        )
        decisions = fit_decisions(
            _run(network, validation.inputs), validation.labels, self.decisions
        )
        return FinetunedModel(network, decisions, float(cut), key)

    def _validation_f2(self, network: keras.Model, validation: Images) -> float:
        scores = _run(network, validation.inputs)
        decisions = fit_decisions(scores, validation.labels, self.decisions)
        return np.nan_to_num(
            micro_f2(validation.labels, decisions.probabilities(scores) >= decisions.thresholds)
        )

    def _train(
        self,
        network: keras.Model,
        training: Images,
        validation: Images,
        seed: int,
        checkpoint: Path,
    ) -> None:
        """Leave `network` at its last or its best epoch, going on from `checkpoint` if it exists."""
        settings, epochs = self.settings, self.settings["epochs"]
        self._compile(network, len(training))
        variables = [*network.weights, *network.optimizer.variables]
        history: list[float] = []
        best = network.get_weights()
        if checkpoint.exists():
            with np.load(checkpoint) as saved:
                history, best = (
                    list(saved["history"]),
                    [saved[f"arr_{n}"] for n in range(len(best))],
                )
                for n, variable in enumerate(variables if len(history) < epochs else []):
                    variable.assign(saved[f"state_{n}"])
            tell(f"Going on after epoch {len(history)} of {epochs}.")
        for epoch in range(len(history), epochs):
            began = time.perf_counter()
            data = batches.Batches(
                training.inputs,
                training.labels,
                settings["batch_size"],
                settings["zoom"],
                settings["shift"],
                seed,
                epoch,
                self.threads,
            )
            loss = network.fit(data, shuffle=False, verbose=0).history["loss"][0]
            history.append(self._validation_f2(network, validation))
            # A decaying rate is meant to end well; a few validation images would pick by luck.
            if settings["cosine_decay"] or history[-1] == max(history):
                best = network.get_weights()
            state = {
                f"state_{n}": v.numpy()
                for n, v in enumerate(variables if len(history) < epochs else [])
            }
            with atomic(checkpoint) as scratch:
                np.savez(scratch, *best, history=history, **state)
            left = (time.perf_counter() - began) * (epochs - len(history)) / 60
            tell(
                f"Epoch {len(history)} of {epochs}: loss {loss:.3f}, "
                f"validation F2 {history[-1]:.3f}, {left:.0f} min left."
            )
        network.set_weights(best)
