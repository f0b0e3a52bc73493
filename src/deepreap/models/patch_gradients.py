"""A patch head's gradients. The work on single patches, which is nearly all, can go to a GPU."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from deepreap.models.patch_head import PatchHead

# Of each image's patches, in each step of training.
PATCHES_SHOWN = 0.6


class Device(NamedTuple):
    """Array functions under NumPy's names, and how an array gets there, as a given type."""

    ops: Any
    put: Callable[[np.ndarray, Any], Any]
    images_at_once: int


# A few images' patches stay in a core's cache.
PROCESSOR = Device(np, np.asarray, 8)


def on_card() -> Device:
    from keras import ops

    # Patches travel as bytes, and become floats there.
    return Device(ops, lambda array, kind: ops.cast(ops.convert_to_tensor(array), kind.name), 256)


class Batch(NamedTuple):
    """`mixing[k]` turns the images' scores for output k into those that its `truth` speaks of."""

    patches: Sequence[np.ndarray]
    truth: np.ndarray
    mixing: np.ndarray
    # What each image's pooled units are multiplied by. Dropped ones have 0.
    unit_weights: np.ndarray


class _Pile:
    """The patches of some images, and the units' activity on them. `owners` is (images, patches)."""

    def __init__(self, images: Sequence[np.ndarray], head: PatchHead, device: Device) -> None:
        self._ops, self._put = device.ops, lambda array: device.put(array, head.filters.dtype)
        self._patches = self._put(np.concatenate(images))
        self._owners = self._put(
            np.eye(len(images), dtype=np.int8).repeat(list(map(len, images)), 1)
        )
        inputs = self._patches @ self._put(head.filters) + self._put(head.biases)
        self._hidden = self._ops.maximum(inputs, 0.0)

    def totals(self) -> np.ndarray:
        return np.asarray(self._owners @ (self._hidden * self._hidden))

    def slopes(self, by_totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By the filters and by the biases."""
        by_inputs = self._hidden * (self._ops.transpose(self._owners) @ self._put(2 * by_totals))
        by_filters = self._ops.transpose(self._patches) @ by_inputs
        return np.asarray(by_filters), np.asarray(self._ops.sum(by_inputs, 0))


def gradients(
    head: PatchHead, batch: Batch, typical: np.ndarray, device: Device = PROCESSOR
) -> tuple[PatchHead, np.ndarray]:
    """Of the mean cross-entropy, by each part of a head that reads pooled units less `typical`.

    The batch's mean pooled units come with them.
    """
    step = device.images_at_once
    shares = [slice(start, start + step) for start in range(0, len(batch.patches), step)]
    piles = [_Pile(batch.patches[share], head, device) for share in shares]
    totals = np.vstack([pile.totals() for pile in piles]) / PATCHES_SHOWN
    pooled = np.log1p(totals)
    shown = (pooled - typical) * batch.unit_weights
    scores = np.einsum("kij,jk->ik", batch.mixing, shown @ head.readout + head.offsets)
    errors = np.nan_to_num(expit(scores) - batch.truth) / len(scores)
    by_score = np.einsum("kij,ik->jk", batch.mixing, errors).astype(pooled.dtype)
    by_totals = by_score @ head.readout.T * batch.unit_weights / (1 + totals) / PATCHES_SHOWN
    slopes = (pile.slopes(by_totals[share]) for pile, share in zip(piles, shares, strict=True))
    by_filters, by_biases = (np.sum(parts, 0) for parts in zip(*slopes, strict=True))
    return PatchHead(by_filters, by_biases, shown.T @ by_score, by_score.sum(0)), pooled.mean(0)
