"""The published learner: a whole network is trained, with a dense layer D before its outputs."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from deepreap.cache import atomic, fingerprint
from deepreap.cohort.dataset import Dataset
from deepreap.cohort.targets import Targets, bags_of
from deepreap.encoders import convolutional
from deepreap.encoders.encoder import Encoder
from deepreap.encoders.weights import Weights, find_weights
from deepreap.io.arrays import DAMAGE, read_arrays
from deepreap.io.photograph import Photograph
from deepreap.metrics import scores as f_scores
from deepreap.models.batches import Batches, load_picture, never_alone
from deepreap.models.decisions import Decisions, fit_decisions
from deepreap.models.finetuned_heat import finetuned_cams
from deepreap.progress import announce
from deepreap.seeds import generator
from deepreap.settings import Settings
from deepreap.source_code import behaviour

LAST_MAP, REPRESENTATION = "last_map", "representation"


def known_cross_entropy(truth: Any, logits: Any) -> Any:
    """Binary cross-entropy in which an unknown label, coded -1, counts for nothing."""
    entropy = ops.binary_crossentropy(ops.maximum(truth, 0), logits, from_logits=True)
    return ops.mean(ops.where(truth >= 0, entropy, 0), axis=-1)


def patient_cross_entropy(is_by_patient: np.ndarray) -> Callable[[Any, Any], Any]:
    """The same, with the outputs in the mask judged by their mean over each patient in the batch.

    The truth's last column numbers the patients.
    """

    def loss(truth: Any, logits: Any) -> Any:
        together = ops.cast(ops.equal(truth[:, -1:], truth[:, -1]), logits.dtype)
        means = ops.matmul(together, logits) / ops.sum(together, axis=1, keepdims=True)
        return known_cross_entropy(truth[:, :-1], ops.where(is_by_patient, means, logits))

    return loss


def _run(network: keras.Model, inputs: np.ndarray) -> np.ndarray:
    """`inputs` are prepared pictures, or their paths."""
    parts = [np.zeros((0, network.output_shape[-1]))]
    for start in range(0, len(inputs), 16):
        part = inputs[start : start + 16]
        pictures = part if part.ndim > 1 else np.stack([load_picture(path) for path in part])
        parts.append(network.predict_on_batch(never_alone(pictures))[: len(pictures)])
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
        np.savez(folder / "head.npz", cut=self.validation_cut, key=self.key)
        self.decisions.save(folder)


@dataclass
class FinetuneLearner:
    study: Settings
    # Without them, a pretrained backbone's are looked for when it is first trained.
    weights: Weights | None = None
    threads: int = 1

    def __post_init__(self) -> None:
        self.settings = self.study.finetune

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.study.preparation, self.study.cache_dir, self.threads)

    def load(self, folder: Path, targets: Targets) -> FinetunedModel:
        head = read_arrays(folder / "head.npz")
        network = keras.saving.load_model(folder / "network.keras", compile=False)
        decisions = Decisions.load(folder, targets)
        return FinetunedModel(network, decisions, float(head["cut"]), str(head["key"]))

    def appearance(
        self, predictor: FinetunedModel, photographs: Sequence[Photograph]
    ) -> np.ndarray:
        blocks = self.encoder.blocks(photographs)
        return np.vstack([predictor.represent(np.array(block)) for block in blocks])

    def heat(
        self, predictor: FinetunedModel, photograph: Photograph, outputs: Sequence[int]
    ) -> list[np.ndarray]:
        picture = self.encoder.picture(photograph)
        return finetuned_cams(predictor.network, LAST_MAP, picture, outputs)

    def method(self, predictor: FinetunedModel) -> str:
        return (
            "It is a convolutional network, fine-tuned as a whole, which sees each photograph at "
            f"{self.study.preparation.size} pixels."
        )

    def _network(self, size: int, outputs: int) -> keras.Model:
        backbone = convolutional.convolutional_backbone(
            self.settings.backbone, self.weights.file if self.weights else None, size
        )
        for layer in (
            each for outer in backbone.layers for each in getattr(outer, "layers", [outer])
        ):
            if isinstance(layer, keras.layers.BatchNormalization):
                layer.momentum = self.settings.batch_norm_momentum
        # tf-explain needs a named layer of the outer model.
        x = keras.layers.Identity(name=LAST_MAP)(backbone.output)
        x = keras.layers.GlobalAveragePooling2D()(x)
        x = keras.layers.Dense(self.settings.dense_units, "relu", name=REPRESENTATION)(x)
        # The sigmoid is applied by the loss and by Decisions, where it is stable in any precision.
        return keras.Model(backbone.input, keras.layers.Dense(outputs, dtype="float32")(x))

    def _compile(self, network: keras.Model, images: int, loss: Callable[[Any, Any], Any]) -> None:
        rate = self.settings.learning_rate
        if self.settings.cosine_decay:
            steps = self.settings.epochs * -(-images // self.settings.batch_size)
            rate = keras.optimizers.schedules.CosineDecay(rate, steps)
        network.compile(keras.optimizers.Adam(rate), loss)
        network.optimizer.build(network.trainable_variables)

    def fit(
        self,
        training: Dataset,
        seed: int,
        start: FinetunedModel | None = None,
        unlabelled: Dataset | None = None,
    ) -> FinetunedModel:
        """It has no use for `unlabelled` images."""
        study, settings = self.study, self.settings
        if settings.pretrained and not self.weights:
            self.weights = find_weights(settings.backbone, study.cache_dir, study.weights_dir)
        draws = generator(study.seed, "validation").random(training.groups.max() + 1)
        draws = draws[training.groups]
        own_cut = np.quantile(draws, settings.validation_fraction, method="lower")
        cut = start.validation_cut if start else float(own_cut)
        outputs, is_validation = training.targets.to_outputs(training.labels), draws <= cut
        key = fingerprint(
            behaviour("models/finetune", "models/batches", "encoders/convolutional"),
            study.finetune.model_dump()
            | study.decisions.model_dump(exclude={"operating_point"})
            | {"seed": seed},
            [self.weights and self.weights.sha256, start and start.key],
            [
                part.tolist()
                for part in (
                    training.inputs,
                    outputs,
                    is_validation,
                    training.targets.patient_outputs(),
                )
            ],
        )
        keras.utils.set_random_seed(seed)
        network = self._network(len(load_picture(training.inputs[0])), outputs.shape[1])
        if start:
            network.set_weights(start.network.get_weights())
        validation = training[is_validation]
        checkpoint = Path(study.cache_dir, "checkpoints", f"{key}.npz")
        self._train(network, training[~is_validation], validation, seed, checkpoint)
        return FinetunedModel(network, self._validate(network, validation)[0], cut, key)

    def _validate(self, network: keras.Model, validation: Dataset) -> tuple[Decisions, float]:
        """The decisions that suit the validation images, and their F2 there."""
        scores, labels, groups = (
            _run(network, validation.inputs),
            validation.labels,
            validation.groups,
        )
        decisions = fit_decisions(scores, labels, groups, validation.targets, self.study.decisions)
        counts = decisions.outcomes(scores, labels, groups).sum((0, 1))
        return decisions, np.nan_to_num(f_scores(counts)["f2"])

    def _train(
        self,
        network: keras.Model,
        training: Dataset,
        validation: Dataset,
        seed: int,
        checkpoint: Path,
    ) -> None:
        """Leave `network` at its last or its best epoch, going on from `checkpoint` if it exists."""
        settings, epochs = self.settings, self.settings.epochs
        outputs, is_by_patient = (
            training.targets.to_outputs(training.labels),
            training.targets.patient_outputs(),
        )
        bags = None
        loss_of: Callable[[Any, Any], Any] = known_cross_entropy
        if is_by_patient.any():
            bags, loss_of = (
                bags_of(training.groups, outputs[:, is_by_patient]),
                patient_cross_entropy(is_by_patient),
            )
        self._compile(network, len(training), loss_of)
        variables = [*network.weights, *network.optimizer.variables]
        history: list[float] = []
        best = network.get_weights()
        saved: dict[str, np.ndarray] = {}
        with suppress(*DAMAGE):
            saved = read_arrays(checkpoint)
        if saved:
            history, best = list(saved["history"]), [saved[f"arr_{n}"] for n in range(len(best))]
            for n, variable in enumerate(variables if len(history) < epochs else []):
                variable.assign(saved[f"state_{n}"])
            announce(f"Going on after epoch {len(history)} of {epochs}.")
        for epoch in range(len(history), epochs):
            began = time.perf_counter()
            data = Batches(
                training.inputs,
                outputs,
                settings.batch_size,
                settings.zoom,
                settings.shift,
                seed,
                epoch,
                self.threads,
                bags,
            )
            loss = network.fit(data, shuffle=False, verbose=0).history["loss"][0]
            history.append(self._validate(network, validation)[1])
            # A decaying rate is meant to end well; a few validation images would pick by luck.
            if settings.cosine_decay or history[-1] == max(history):
                best = network.get_weights()
            state = {
                f"state_{n}": v.numpy()
                for n, v in enumerate(variables if len(history) < epochs else [])
            }
            with atomic(checkpoint) as scratch:
                np.savez(scratch, *best, history=history, **state)
            left = (time.perf_counter() - began) * (epochs - len(history)) / 60
            announce(
                f"Epoch {len(history)} of {epochs}: loss {loss:.3f}, "
                f"validation F2 {history[-1]:.3f}, {left:.0f} min left."
            )
        network.set_weights(best)
