"""The paper's network as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from deepreap.tabular.layers import Genes, train_layers
from deepreap.tabular.pruning import prune
from deepreap.tabular.scaling import fit_scaling


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    """What the network and the search share: two classes, and empty cells allowed."""

    random_state: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags

    def _training_data(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray, int]:
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(
                f"Only binary classification is supported; y has {len(self.classes_)} class(es)."
            )
        return X, y, int(check_random_state(self.random_state).randint(2**30))

    def _positive(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        positive = self._positive(X)
        return np.column_stack([1 - positive, positive])

    def predict(self, X: Any) -> np.ndarray:
        is_positive = self.predict_proba(X)[:, 1] >= 0.5
        return self.classes_[is_positive.astype(int)]


class Network(BinaryClassifier):
    """One hidden ReLU layer. The defaults are the paper's Table 1.

    `batches` is how many batches an epoch has, so 1 is full-batch training. `stop_after` is the
    epoch after which early stopping starts to watch the training loss. `pruning` is the pair of
    angles for distinctiveness, such as (15, 165). `fit` raises `Diverged` if training blows up.
    """

    def __init__(
        self,
        hidden_units: int = 467,
        epochs: int = 375,
        batches: int = 3,
        learning_rate: float = 0.00158,
        optimiser: str = "adam",
        scaling: str = "range",
        weight_decay: float = 0.0,
        stop_after: int | None = None,
        pruning: tuple[float, float] | None = None,
        random_state: Any = None,
    ) -> None:
        self.hidden_units = hidden_units
        self.epochs = epochs
        self.batches = batches
        self.learning_rate = learning_rate
        self.optimiser = optimiser
        self.scaling = scaling
        self.weight_decay = weight_decay
        self.stop_after = stop_after
        self.pruning = pruning
        self.random_state = random_state

    def genes(self) -> Genes:
        return Genes(*(getattr(self, name) for name in Genes._fields))

    def fit(self, X: Any, y: Any) -> Self:
        X, y, seed = self._training_data(X, y)
        if min(self.hidden_units, self.epochs, self.batches) < 1:
            raise ValueError("hidden_units, epochs and batches must each be at least 1.")
        self.scaling_ = fit_scaling(self.scaling, X)
        inputs = self.scaling_(X)
        self.layers_, self.losses_ = train_layers(inputs, y, self.genes(), seed, self.stop_after)
        if self.pruning:
            self.layers_, self.pruned_ = prune(self.layers_, inputs, *self.pruning)
        return self

    def _positive(self, X: np.ndarray) -> np.ndarray:
        return self.layers_.probability(self.scaling_(X))
