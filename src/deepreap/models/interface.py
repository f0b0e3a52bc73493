"""What every step asks of a learner. None asks which learner it is."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd

from deepreap.cohort.dataset import Dataset
from deepreap.cohort.targets import Targets
from deepreap.encoders.encoder import Encoder
from deepreap.io.photograph import Photograph
from deepreap.models.decisions import Decisions


class Predictor(Protocol):
    """What a learner has learned. It takes the inputs that the learner's encoder gives."""

    decisions: Decisions

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        """One uncalibrated score for each image and output."""

    def represent(self, inputs: np.ndarray) -> np.ndarray:
        """A row for each image, near to those of images that look alike. The paper calls it D."""

    def save(self, folder: Path) -> None: ...


class Learner(Protocol):
    @property
    def encoder(self) -> Encoder: ...

    def fit(
        self, training: Dataset, seed: int, start: Any = None, unlabelled: Dataset | None = None
    ) -> Predictor:
        """Train, going on from the predictor `start` if there is one.

        Given `unlabelled`, it may also learn that photographs of one eye should score alike.
        """

    def load(self, folder: Path, targets: Targets) -> Predictor: ...

    def appearance(self, predictor: Any, photographs: Sequence[Photograph]) -> np.ndarray:
        """A row for each photograph, from its cheapest view. The quality gate judges these."""

    def heat(
        self, predictor: Any, photograph: Photograph, outputs: Sequence[int]
    ) -> list[np.ndarray]:
        """For each of `outputs`, a coarse map of what raised its score in the prepared picture."""

    def method(self, predictor: Any) -> str:
        """What kind of model `predictor` is, for a report's methods."""


def predict(predictor: Predictor, images: Dataset) -> pd.DataFrame:
    return predictor.decisions.table(images.names, predictor.scores(images.inputs))
