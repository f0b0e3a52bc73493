"""A network's weights, how they start, and what they compute."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from deepreap.tabular import training

# A mean cross-entropy this far above a coin's 0.69 means that the steps have blown up.
_DIVERGED_LOSS = 1e3


class Genes(NamedTuple):
    """The paper's five genes, with the values of its Table 1, and two more."""

    hidden_units: int = 467
    epochs: int = 375
    batches: int = 3
    learning_rate: float = 0.00158
    optimiser: str = "adam"
    scaling: str = "range"
    weight_decay: float = 0.0


class Diverged(ArithmeticError):
    """Training blew up."""


class Layers(NamedTuple):
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def activations(self, x: np.ndarray) -> np.ndarray:
        return np.maximum(x @ self.hidden + self.hidden_bias, 0)

    def probability(self, x: np.ndarray) -> np.ndarray:
        return expit(self.activations(x) @ self.output + self.output_bias)


def unpack(weights: np.ndarray, inputs: int) -> Layers:
    size = len(weights) // (inputs + 2) * (inputs + 1)
    hidden = weights[:size].reshape(-1, inputs + 1).T
    return Layers(hidden[:-1], hidden[-1], weights[size:-1], weights[-1:])


def train_layers(
    x: np.ndarray, y: np.ndarray, genes: Genes, seed: int, stop_after: int | None = None
) -> tuple[Layers, np.ndarray]:
    """Train on inputs that are already scaled; return the weights and each epoch's loss."""
    inputs, units = x.shape[1], genes.hidden_units
    # Half of Glorot's range. Units that start small end up where the data put them, not where
    # they began, so redundant ones line up and distinctiveness can find them.
    weights, rng = np.zeros((inputs + 2) * units + 1, np.float32), np.random.default_rng(seed)
    layers = unpack(weights, inputs)
    for part, fans in ((layers.hidden, inputs + units), (layers.output, units + 1)):
        part[:] = rng.uniform(-0.5, 0.5, part.shape) * np.sqrt(6 / fans)
    padded = np.ones((len(x), inputs + 1), np.float32)
    padded[:, :-1] = x
    losses = training.train(
        padded,
        y.astype(np.float32),
        weights,
        training.OPTIMISERS.index(genes.optimiser),
        float(genes.learning_rate),
        float(genes.weight_decay),
        genes.epochs,
        min(genes.batches, len(x)),
        genes.epochs if stop_after is None else stop_after,
        seed,
    )
    if not (losses[-1] < _DIVERGED_LOSS and np.isfinite(weights).all()):
        raise Diverged(f"Training diverged with {genes}.")
    return layers, losses
