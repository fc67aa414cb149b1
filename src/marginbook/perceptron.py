"""The perceptron: add each misclassified point, times its label, to the weights."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ._inputs import Array, finite_array, labelled_points, signed_rows

__all__ = ["plain_updates", "updates"]

_BLOCK = 256  # points scored at once in the search for the next mistake


def plain_updates(X: ArrayLike, y: ArrayLike) -> Iterator[Array]:
    """Cycle through the points from θ = (w, b) = 0, and yield θ after each mistake."""
    X, y = labelled_points(X, y)
    augmented = np.column_stack([X, np.ones(len(X))])
    theta = np.zeros(augmented.shape[1])
    finished = False
    while not finished:
        finished = True
        for x_i, y_i in zip(augmented, y, strict=True):
            if y_i * (theta @ x_i) <= 0:  # a mistake
                theta = theta + y_i * x_i
                finished = False
                yield theta


def updates(X: ArrayLike, y: ArrayLike, *, tol: float = 0.0) -> Iterator[Array]:
    """`plain_updates`, made fast. A functional margin of `tol` or less is a mistake."""
    Z = signed_rows(*labelled_points(X, y))
    tol = float(finite_array("tol", tol, ()))
    theta, start, passed = np.zeros(Z.shape[1]), 0, 0
    while passed < len(Z):
        wrong = Z[start : start + _BLOCK] @ theta <= tol
        if wrong[first := int(wrong.argmax())]:
            theta, start, passed = theta + Z[start + first], start + first + 1, 0
            yield theta
        else:
            start, passed = start + len(wrong), passed + len(wrong)
        start %= len(Z)
