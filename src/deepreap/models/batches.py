"""Batches of prepared pictures, loaded and augmented on threads while the network trains."""

import cv2
import keras
import numpy as np

from deepreap.errors import UserError
from deepreap.io.arrays import DAMAGE
from deepreap.seeds import generator


def never_alone(pictures: np.ndarray) -> np.ndarray:
    """As floats, and a single picture twice. On some processors oneDNN takes a minute over one."""
    return pictures.repeat(2 if len(pictures) == 1 else 1, 0).astype(np.float32)


def load_picture(path: str) -> np.ndarray:
    try:
        return np.load(path)
    except DAMAGE:
        raise UserError(
            f"The cache has lost {path}. Run again; in the workflow, with `--forcerun prepare_images`."
        ) from None


def augment(picture: np.ndarray, zoom: float, shift: float, rng: np.random.Generator) -> np.ndarray:
    side = len(picture)
    scale = rng.uniform(1 - zoom, 1 + zoom)
    offset = side * ((1 - scale) / 2 + rng.uniform(-shift, shift, 2))
    return cv2.warpAffine(picture, np.column_stack([scale * np.eye(2), offset]), (side, side))


class Batches(keras.utils.PyDataset):
    """One epoch. Every draw depends on the seed, the epoch and the batch, so a run can resume."""

    def __init__(
        self,
        paths: np.ndarray,
        labels: np.ndarray,
        size: int,
        zoom: float,
        shift: float,
        seed: int,
        epoch: int,
        workers: int,
        bags: np.ndarray | None = None,
    ) -> None:
        """Images that share one of `bags` come together, and its number follows their labels."""
        super().__init__(workers=max(2, workers), max_queue_size=16)
        self._paths, self._zoom, self._shift = paths, zoom, shift
        self._labels = np.nan_to_num(labels, nan=-1).astype(np.float32)
        self._seed, self._purpose = seed, f"epoch {epoch}"
        order = generator(seed, "order", epoch).permutation(len(paths))
        if bags is not None:
            self._labels = np.column_stack([self._labels, bags]).astype(np.float32)
            order = np.argsort(order[np.unique(bags, return_index=True)[1]][bags], kind="stable")
        # The last batch is filled from the start: batch normalisation needs more than a few rows.
        self._rows = np.resize(order, (-(-len(order) // size), size))

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, batch: int) -> tuple[np.ndarray, np.ndarray]:
        rng, rows = generator(self._seed, self._purpose, batch), self._rows[batch]
        pictures = [
            augment(load_picture(path), self._zoom, self._shift, rng) for path in self._paths[rows]
        ]
        return np.stack(pictures).astype(np.float32), self._labels[rows]
