"""scikit-learn's MLPClassifier, given the same work as the project's network, in float32."""

import warnings

import numpy as np
from sklearn.neural_network import MLPClassifier

from deepreap.tabular.layers import Diverged, Genes


def fit_peer(x: np.ndarray, y: np.ndarray, genes: Genes, seed: int) -> MLPClassifier:
    batch = -(-len(x) // genes.batches)
    network = MLPClassifier(
        (genes.hidden_units,),
        # It has neither RProp nor Adamax, so those candidates get Adam.
        solver="sgd" if genes.optimiser == "sgd" else "adam",
        alpha=genes.weight_decay * batch,
        batch_size=batch,
        learning_rate_init=genes.learning_rate,
        max_iter=genes.epochs,
        n_iter_no_change=genes.epochs,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore"):
        try:
            return network.fit(x.astype(np.float32), y)
        except ValueError as error:
            raise Diverged from error


def peer_trainer(
    x: np.ndarray, y: np.ndarray, held_out: np.ndarray, genes: Genes, seed: int
) -> np.ndarray:
    return fit_peer(x, y, genes, seed).predict_proba(held_out.astype(np.float32))[:, 1]
