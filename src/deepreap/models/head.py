"""The closed-form head, as a scikit-learn estimator on anyone's features."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from deepreap.cohort.groups import eyes_and_groups
from deepreap.cohort.targets import Classes, Grade, Targets
from deepreap.models.shared_kernel import Scaling, SharedKernel
from deepreap.pairwise import EXACT_ROWS
from deepreap.settings.images import DecisionSettings

_FLOATS = (np.float64, np.float32)


class KernelRidgeHead(ClassifierMixin, BaseEstimator):
    """Kernel ridge regression on standardised features, calibrated on left-out predictions.

    `gamma` is how fast the likeness of two rows falls with their distance, and a larger `penalty`
    gives a smoother fit. `ordered` makes a one-dimensional `y` a grade instead of a class. Findings
    are called from `threshold`, or from the thresholds that reach `sensitivity`, or else from the
    one with the best F2.

    After `fit`, `left_out_` holds each training row's probabilities from the other groups' labels.

    >>> features = np.array([[0.0], [0.1], [0.2], [1.0], [1.1], [1.2]])
    >>> KernelRidgeHead().fit(features, ["no", "no", "no", "yes", "yes", "yes"]).predict([[0.9]])
    array(['yes'], dtype='<U3')
    """

    def __init__(
        self,
        gamma: float = 0.5,
        penalty: float = 0.2,
        threshold: float | None = None,
        sensitivity: float | None = None,
        ordered: bool = False,
    ) -> None:
        self.gamma = gamma
        self.penalty = penalty
        self.threshold = threshold
        self.sensitivity = sensitivity
        self.ordered = ordered

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def kernel(
        self,
        features: np.ndarray,
        groups: np.ndarray,
        eyes: np.ndarray | None = None,
        scaling: Scaling | None = None,
        exact_rows: int = EXACT_ROWS,
    ) -> SharedKernel:
        """For many fits to the same rows, at little more than the cost of one."""
        # Ridge scores are no log odds, so they are always calibrated.
        decisions = DecisionSettings(
            calibrate=True, threshold=self.threshold, sensitivity=self.sensitivity
        )
        return SharedKernel(
            features, groups, eyes, self.gamma, self.penalty, decisions, scaling, exact_rows
        )

    def _labels(self, y: Any, targets: Targets | None) -> tuple[np.ndarray, Targets]:
        if y is None:
            raise ValueError("The head requires y to be passed, but the target y is None.")
        y = np.asarray(y)
        self._has_label_columns = targets is not None or (y.ndim == 2 and y.shape[1] > 1)
        if self._has_label_columns:
            labels = check_array(y, dtype=float, ensure_all_finite="allow-nan")
            if not np.isin(labels[~np.isnan(labels)], (0, 1)).all():
                raise ValueError("A y with several columns must hold 1, 0 or NaN for unknown.")
            self.classes_ = np.arange(labels.shape[1])
            return labels, targets or Targets.findings(map(str, self.classes_))
        y = check_array(column_or_1d(y, warn=True), dtype=None, ensure_2d=False, input_name="y")
        check_classification_targets(y)
        self.classes_, places = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y holds only one class.")
        target = (Grade if self.ordered else Classes)("y", tuple(map(str, self.classes_)))
        return np.eye(len(self.classes_))[places], Targets([target])

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        eyes: Any = None,
        targets: Targets | None = None,
        scaling: Scaling | None = None,
    ) -> Self:
        """X is (rows, features). y is (rows,) of classes, or (rows, findings) of 1, 0 and NaN.

        Rows that share a value of `groups`, such as a patient, are left out together. Rows that
        share a value of `eyes` are held to like scores, labelled or not. `targets` says which
        columns of y belong together, and `scaling` replaces the standardisation.
        """
        X = validate_data(self, X, dtype=_FLOATS)
        labels, targets = self._labels(y, targets)
        check_consistent_length(X, labels)
        eyes, groups = eyes_and_groups(len(X), eyes, groups)
        self.model_ = self.kernel(X, groups, eyes, scaling).fit(labels, targets)
        self.left_out_ = self.model_.decisions.probabilities(self.model_.left_out)
        return self

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.scores(validate_data(self, X, dtype=_FLOATS, reset=False))

    def predict_proba(self, X: Any) -> np.ndarray:
        """(rows, classes), or (rows, findings)."""
        scores = self._scores(X)
        return self.model_.decisions.probabilities(scores)

    def predict(self, X: Any) -> np.ndarray:
        """A class for each row, or (rows, findings) of 1 and 0."""
        scores = self._scores(X)
        calls = self.model_.decisions.calls(scores)
        return calls.astype(int) if self._has_label_columns else self.classes_[calls.argmax(1)]
