"""A model for another clinic: the first clinic's, with a correction that a few new labels gave."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from deepreap.io.arrays import read_arrays
from deepreap.models.decisions import Decisions
from deepreap.models.expansion import Expansion
from deepreap.models.interface import Predictor


@dataclass
class AdaptedModel:
    """A score is that of `base` times `factors`, plus that of `correction` on its representation."""

    base: Predictor
    factors: np.ndarray
    correction: Expansion
    decisions: Decisions

    def represent(self, inputs: np.ndarray) -> np.ndarray:
        return self.base.represent(inputs)

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        return self.base.scores(inputs) * self.factors + self.correction.scores(
            self.represent(inputs)
        )

    def save(self, folder: Path) -> None:
        self.base.save(folder)
        arrays: dict[str, Any] = self.correction._asdict() | {"factors": self.factors}
        np.savez(_correction_file(folder, _corrections_in(folder)), **arrays)
        self.decisions.save(folder)


def _correction_file(folder: Path, number: int) -> Path:
    return folder / f"correction_{number}.npz"


def _corrections_in(folder: Path) -> int:
    return len(list(folder.glob("correction_*.npz")))


def with_corrections(predictor: Predictor, folder: Path) -> Predictor:
    """A model that was adapted in one clinic may be adapted again in the next."""
    for number in range(_corrections_in(folder)):
        arrays = read_arrays(_correction_file(folder, number))
        predictor = AdaptedModel(
            predictor, arrays.pop("factors"), Expansion(**arrays), predictor.decisions
        )
    return predictor


def unadapted(predictor: Predictor) -> Predictor:
    return unadapted(predictor.base) if isinstance(predictor, AdaptedModel) else predictor
