"""Distinctiveness pruning (Gedeon, 1995): drop hidden units that repeat or mirror others."""

from typing import NamedTuple

import numpy as np

from deepreap.tabular.layers import Layers


class Pruned(NamedTuple):
    """How many units went, by cause. A dead unit gives one value on every training row."""

    dead: int
    similar: int
    complementary: int
    kept: int


def angles(activations: np.ndarray) -> np.ndarray:
    """Degrees between each two columns, once centred: raw ReLU outputs are never over 90° apart."""
    centred = activations - activations.mean(0)
    unit = centred / np.linalg.norm(centred, axis=0)
    return np.degrees(np.arccos(np.clip(unit.T @ unit, -1, 1)))


def _representatives(similar: np.ndarray) -> np.ndarray:
    """Keep the unit that stands for most others, merge those into it, and repeat."""
    waiting, kept = np.ones(len(similar), bool), np.zeros(len(similar), bool)
    reach = similar.sum(1)
    while waiting.any():
        unit = np.argmax(reach * waiting)
        merged = similar[unit] & waiting
        kept[unit] = True
        waiting &= ~merged
        reach -= similar[merged].sum(0)
    return kept


def prune(
    layers: Layers, x: np.ndarray, similar: float = 15, complementary: float = 165
) -> tuple[Layers, Pruned]:
    """Prune on the training inputs `x`. No label is read, and nothing is retrained.

    What the removed units added to the output is folded into the outgoing weights and the bias
    of the rest, by least squares. For an exact copy, that is adding its weight to its twin's.
    """
    activations = layers.activations(x.astype(np.float64))
    alive = np.flatnonzero(np.ptp(activations, axis=0) > 1e-9)
    between = angles(activations[:, alive])
    kept = _representatives((between < similar) | np.eye(len(alive), dtype=bool))
    distinct = kept.sum()
    for pair in np.argwhere(np.triu(between > complementary) & kept & kept[:, None]):
        if kept[pair].all() and kept.sum() > 2:
            kept[pair] = False
    keep = alive[kept]

    lost = np.delete(activations, keep, 1) @ np.delete(layers.output, keep)
    mean = activations[:, keep].mean(0)
    centred = activations[:, keep] - mean
    gram = centred.T @ centred
    # The small ridge stops units that seldom fire from taking huge weights.
    ridge = 1e-4 * np.trace(gram) / max(len(keep), 1) * np.eye(len(keep))
    folded = np.linalg.solve(gram + ridge, centred.T @ lost)
    pruned = Layers(
        layers.hidden[:, keep],
        layers.hidden_bias[keep],
        layers.output[keep] + folded,
        layers.output_bias + lost.mean() - mean @ folded,
    )
    counts = len(layers.output) - len(alive), len(alive) - distinct, distinct - len(keep), len(keep)
    return pruned, Pruned(*map(int, counts))
