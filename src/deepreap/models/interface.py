"""What the three steps ask of a learner."""

from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd

from deepreap.cohort.dataset import Images
from deepreap.models.decisions import Decisions

PREDICTION_COLUMNS = ["stage", "run", "image", "label", "probability", "predicted"]


class Model(Protocol):
    decisions: Decisions

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        """One uncalibrated score for each image and label."""

    def represent(self, inputs: np.ndarray) -> np.ndarray:
        """The representation D."""

    def save(self, folder: Path) -> None: ...


class Learner(Protocol):
    def fit(self, images: Images, seed: int, start: Any = None) -> Model:
        """Train, going on from the model `start` if there is one. Reads no other images."""

    def load(self, folder: Path) -> Model: ...


def prediction_table(
    names: np.ndarray, categories: tuple[str, ...], scores: np.ndarray, decisions: Decisions
) -> pd.DataFrame:
    probabilities = decisions.probabilities(scores)
    return pd.DataFrame(
        {
            "image": np.repeat(names, len(categories)),
            "label": np.tile(np.array(categories, object), len(names)),
            "probability": probabilities.ravel(),
            "predicted": (probabilities >= decisions.thresholds).astype(int).ravel(),
        }
    )


def predict(model: Model, images: Images, categories: tuple[str, ...]) -> pd.DataFrame:
    return prediction_table(images.names, categories, model.scores(images.inputs), model.decisions)
