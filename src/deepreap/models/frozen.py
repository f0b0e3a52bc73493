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
from deepreap.encoders.weights import Weights, find_weights
from deepreap.models.frozen_heat import frozen_cams
from deepreap.models.kernel_model import KernelModel
from deepreap.pairwise import EXACT_ROWS
from deepreap.settings import Settings

if TYPE_CHECKING:
    from deepreap.models.head import KernelRidgeHead


def closed_form_head(settings: Settings) -> "KernelRidgeHead":
    # Scoring with a saved model needs no scikit-learn, which takes a second to import.
    from deepreap.models.head import KernelRidgeHead

    frozen, decisions = settings.frozen, settings.decisions
    return KernelRidgeHead(frozen.gamma, frozen.penalty, decisions.threshold, decisions.sensitivity)


def _with_repeats(labelled: Dataset, unlabelled: Dataset) -> Dataset:
    """Add the unlabelled photographs of repeated eyes, as many as keep the fit exact."""
    is_repeat = pd.Index(np.r_[labelled.eyes, unlabelled.eyes]).duplicated(keep=False)
    rows = np.flatnonzero(is_repeat[len(labelled) :])
    rows = rows[np.argsort(unlabelled.eyes[rows], kind="stable")]
    room = EXACT_ROWS - len(labelled)
    return labelled + unlabelled[rows[:room]] if room > 0 else labelled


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
            weights, frozen.mirror, settings.preparation, settings.cache_dir, self.threads
        )

    def fit(
        self,
        training: Dataset,
        seed: int = 0,
        start: KernelModel | None = None,
        unlabelled: Dataset | None = None,
    ) -> KernelModel:
        """The fit has one exact solution, so `seed` has no part and `start` lends only its scaling."""
        images = training if unlabelled is None else _with_repeats(training, unlabelled)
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

    def heat(
        self, predictor: KernelModel, picture: np.ndarray, outputs: Sequence[int]
    ) -> list[np.ndarray]:
        return frozen_cams(predictor, self.encoder.views(picture), outputs)
