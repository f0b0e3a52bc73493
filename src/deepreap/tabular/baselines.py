"""The models that the search is compared with. Each gets the search's scalings, and a search of its own."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline

from deepreap.tabular.folds import assign_folds
from deepreap.tabular.scaling import fit_scaling

_INNER_FOLDS = 3


class Scaler(TransformerMixin, BaseEstimator):
    def __init__(self, kind: str = "standard") -> None:
        self.kind = kind

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        self.scaling_ = fit_scaling(self.kind, X)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self.scaling_(X)


def baselines(y: np.ndarray, groups: np.ndarray, seed: int) -> dict[str, GridSearchCV]:
    inner = PredefinedSplit(assign_folds(y, groups, _INNER_FOLDS, seed))

    def searched(model: Any, scalings: list[str], **choices: list[Any]) -> GridSearchCV:
        grid = {"scale__kind": scalings} | {
            f"model__{name}": each for name, each in choices.items()
        }
        steps = Pipeline([("scale", Scaler()), ("model", model)])
        return GridSearchCV(steps, grid, scoring="neg_brier_score", cv=inner)

    # `range` differs from `standard` only in the units. The slow models leave `whiten` out too.
    quick, slow = ["standard", "whiten", "log_whiten"], ["standard", "log_whiten"]
    boosting = HistGradientBoostingClassifier(learning_rate=0.05, random_state=seed)
    network = MLPClassifier((64, 32, 16), learning_rate_init=0.01, tol=1e-3, random_state=seed)
    logistic = LogisticRegression(solver="newton-cholesky")
    return {
        "naive_bayes": searched(GaussianNB(), quick),
        "gradient_boosting": searched(boosting, slow, max_depth=[2, 5]),
        "deeper_network": searched(network, slow, alpha=[0.1, 2]),
        "logistic_regression": searched(logistic, quick, alpha=[100, 10, 1, 0.1, 0.01, 1e-4]),
    }
