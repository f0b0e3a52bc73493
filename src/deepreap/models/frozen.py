"""The frozen learner: the closed-form head on a pretrained backbone's pooled features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from deepreap.cohort.dataset import Dataset
from deepreap.cohort.targets import Targets
from deepreap.encoders.frozen import FrozenEncoder
from deepreap.encoders.pooling import pool
from deepreap.encoders.weights import Weights, find_weights
from deepreap.io.photograph import Photograph
from deepreap.models.frozen_heat import frozen_cams
from deepreap.models.kernel_model import KernelModel
from deepreap.pairwise import EXACT_ROWS
from deepreap.settings import Settings

if TYPE_CHECKING:
    from deepreap.models.head import KernelRidgeHead


def closed_form_head(settings: Settings) -> KernelRidgeHead:
    # Scoring with a saved model needs no scikit-learn, which takes a second to import.
    from deepreap.models.head import KernelRidgeHead

    frozen, decisions = settings.frozen, settings.decisions
    return KernelRidgeHead(frozen.gamma, frozen.penalty, decisions.threshold, decisions.sensitivity)


def repeats_among(labelled: Dataset, unlabelled: Dataset) -> Dataset:
    """The unlabelled photographs of repeated eyes, as many as keep the fit exact."""
    is_repeat = pd.Index(np.r_[labelled.eyes, unlabelled.eyes]).duplicated(keep=False)
    rows = np.flatnonzero(is_repeat[len(labelled) :])
    rows = rows[np.argsort(unlabelled.eyes[rows], kind="stable")]
    return unlabelled[rows[: max(0, EXACT_ROWS - len(labelled))]]


@dataclass
class FrozenLearner:
    settings: Settings
    # Without them, they are looked for when the encoder is first needed.
    weights: Weights | None = None
    threads: int = 1

    @cached_property
    def encoder(self) -> FrozenEncoder:
        settings, frozen = self.settings, self.settings.frozen
        weights = self.weights or find_weights(
            frozen.backbone, settings.cache_dir, settings.weights_dir
        )
        return FrozenEncoder(
            weights,
            frozen.mirror,
            settings.preparation,
            settings.cache_dir,
            self.threads,
            settings.gpu,
            frozen.sixteen_bits,
        )

    def fit(
        self,
        training: Dataset,
        seed: int = 0,
        start: KernelModel | None = None,
        unlabelled: Dataset | None = None,
    ) -> KernelModel:
        """The fit has one exact solution, so `seed` has no part and `start` lends only its scaling."""
        repeats = None if unlabelled is None else repeats_among(training, unlabelled)
        images = training + repeats if repeats else training
        head = closed_form_head(self.settings).fit(
            images.inputs,
            images.labels,
            groups=images.groups,
            eyes=None if unlabelled is None else images.eyes,
            targets=images.targets,
            scaling=(start.centre, start.scale) if start else None,
        )
        return head.model_

    def load(self, folder: Path, targets: Targets) -> KernelModel:
        return KernelModel.load(folder, targets)

    def appearance(self, predictor: KernelModel, photographs: Sequence[Photograph]) -> np.ndarray:
        return predictor.represent(
            self.encoder.stacked(self.encoder.encode, photographs, "Quality")
        )

    def heat(
        self, predictor: KernelModel, photograph: Photograph, outputs: Sequence[int]
    ) -> list[np.ndarray]:
        views = self.encoder.views(self.encoder.picture(photograph))
        return frozen_cams(predictor.patterns(pool(views))[list(outputs)], views)

    def method(self, predictor: KernelModel) -> str:
        return (
            f"It is a kernel ridge head on the pooled features of a frozen {self.encoder.backbone.name}, "
            f"which sees each photograph at {self.encoder.preparation.size} pixels."
        )
