"""What the three classifiers share: labels, input checks and prediction."""

import sys
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .._inputs import Array, finite_array, from_torch, whole


class BinaryClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass adds its parameters, `max_iter` among them, and `_fit(X, y)`."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from X, of shape (n, d), and its labels."""
        X, y = from_torch(X), from_torch(y)
        try:  # before scikit-learn's own checks, which crash on pandas' missing value
            np.unique(np.asarray(y))
        except TypeError:
            raise ValueError("y has missing labels, or text among numbers") from None
        points, labels = validate_data(
            self, X, y, dtype=np.float64, ensure_all_finite=False
        )
        classes = _two_labels(labels)
        self._step_limit(default=0)  # refuse a bad one before any work
        points = finite_array("X", points, ("n", "d"))
        self._fit(points, np.where(labels == classes[1], 1.0, -1.0))
        self.classes_ = classes
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """The score of each row: positive for `classes_[1]`."""
        check_is_fitted(self, "classes_")
        points = validate_data(self, from_torch(X), dtype=np.float64, reset=False)
        return self._scores(points)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The predicted label of each row."""
        is_positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[is_positive.astype(int)])

    def _step_limit(self, default: int) -> int:
        if self.max_iter is None:
            return default
        if self.max_iter == -1:
            return sys.maxsize
        return whole("max_iter, unless it is -1 for no limit,", self.max_iter, least=1)

    def _scores(self, X: Array) -> Array:
        return np.asarray(X @ self.coef_[0] + self.intercept_[0])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _two_labels(y: np.ndarray) -> np.ndarray:
    classes = np.unique(y)
    if len(classes) == 1:
        raise ValueError(f"y has only one class ({classes[0]}); two are needed")
    if len(classes) > 2:
        if y.dtype.kind == "f" and np.any(classes % 1):
            raise ValueError(
                f"y is a continuous target with {len(classes)} values, not class labels"
            )
        if y.dtype.kind == "O":
            check_classification_targets(y)
        raise ValueError(
            f"Only binary classification is supported. y has {len(classes)} classes; "
            "wrap the model in OneVsRestClassifier"
        )
    return classes
