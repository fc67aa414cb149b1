"""The perceptron as a scikit-learn classifier, which changes units if it stalls."""

import sys
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from .._inputs import Array, counted, signed_rows
from .._numerics.scaling import centre_of, principal_axes, require_moderate
from .._numerics.separability import separating_direction
from ..errors import warn_not_converged
from ..perceptron import updates
from ._base import BinaryClassifier

_PATIENCE = 2_000  # the fewest updates before a change of units
_TIE = 1e-9  # rounding must not pass a point that lies on the boundary


class _Run(NamedTuple):
    w: Array
    b: float
    updates: int
    finished: bool


class Perceptron(BinaryClassifier):
    """The perceptron, run until it makes no mistake.

    If `perceptron.updates` stalls on the features as they are, it starts again on
    centred and rescaled ones. On inseparable data it warns, and keeps the best weights
    among the first 2,000 of either run: the pocket algorithm.

    Args:
        max_iter: The most updates, in the plain run and again once rescaled. None is a
            million, and -1 is no limit.

    Attributes:
        coef_: The weights, of shape (1, d), in the features' own units.
        intercept_: b, of shape (1,).
        n_iter_: The number of updates in the run that was kept, as an integer.
        classes_: The two labels, sorted. The second is the positive one.
        n_features_in_: The number of features, d.
        feature_names_in_: Their names, of shape (d,), only if X had named columns.

    Example:
        >>> from marginbook.estimators import Perceptron
        >>> model = Perceptron().fit([[0], [2]], ["no", "yes"])
        >>> model.predict([[-1], [3]]).tolist()
        ['no', 'yes']
    """

    def __init__(self, *, max_iter: int | None = None) -> None:
        self.max_iter = max_iter

    def _fit(self, X: Array, y: Array) -> None:
        require_moderate(X)
        limit = self._step_limit(default=1_000_000)
        run, separable = _plain_run(X, y, limit), True
        if not run.finished:
            rescaled, separable = _rescaled_run(X, y, limit)
            plain = run if separable else _plain_pocket(X, y, run)
            # A tie goes to the plain run, since rescaling lets rare features overfit.
            if _mistakes(X, y, plain) <= _mistakes(X, y, rescaled):
                run = plain
            else:
                run = rescaled
        self.coef_, self.intercept_ = run.w[None], np.array([run.b])
        self.n_iter_ = run.updates
        if not separable:
            warn_not_converged(
                "the classes are not separable, so the perceptron never settles; these "
                "are the best weights of its first "
                f"{counted(min(run.updates, _PATIENCE), 'update')}"
            )
        elif np.any(y * self._scores(X) <= 0):  # judged just as `predict` will be
            warn_not_converged(
                "rounding in the features' own units spoils the fit; standardise them"
                if run.finished or rescaled.finished
                else f"the classes are separable, but {counted(limit, 'update')} did "
                "not split them; raise max_iter, or use SVM(C=np.inf)"
            )


def _mistakes(X: Array, y: Array, run: _Run) -> int:
    """Count the points that are wrong, or right only to within rounding."""
    rounding = 1e-14 * (np.abs(X) @ np.abs(run.w) + abs(run.b))
    return int(np.sum(y * (X @ run.w + run.b) <= rounding))


def _last(states: Iterator[Array], most: int) -> tuple[Array, int]:
    """Make up to `most` updates, and return the last weights and their number."""
    for count, theta in enumerate(islice(states, most), start=1):
        last = theta, count
    return last


def _pocket(X: Array, y: Array, tol: float, most: int) -> Array:
    """Find the weights that make the fewest mistakes, among a run's first ones."""
    Z, early = signed_rows(X, y), islice(updates(X, y, tol=tol), min(most, _PATIENCE))
    return min(early, key=lambda theta: np.sum(Z @ theta <= tol))


def _plain_run(X: Array, y: Array, limit: int) -> _Run:
    patience = max(_PATIENCE, 50 * min(X.shape))
    theta, count = _last(updates(X, y), min(patience, limit))
    run = _Run(theta[:-1], theta[-1], count, finished=False)
    return run._replace(finished=_mistakes(X, y, run) == 0)


def _plain_pocket(X: Array, y: Array, run: _Run) -> _Run:
    theta = _pocket(X, y, 0.0, run.updates)
    return run._replace(w=theta[:-1], b=theta[-1])


def _rescaled_run(X: Array, y: Array, limit: int) -> tuple[_Run, bool]:
    """Try each change of units in turn. Also say whether the classes are separable."""
    centre, count, separable = centre_of(X), 0, True
    for attempt, (basis, patience) in enumerate(_attempts(X, y)):
        features = (X - centre) @ basis
        theta, made = _last(
            updates(features, y, tol=_TIE), min(patience, limit - count)
        )
        count += made
        finished = bool(np.all(signed_rows(features, y) @ theta > _TIE))
        if not finished and attempt == 0 and separating_direction(X, y) is None:
            theta, separable = _pocket(features, y, _TIE, count), False
        if finished or not separable or count == limit:
            break
    w = basis @ theta[:-1]
    return _Run(w, theta[-1] - w @ centre, count, finished), separable


def _attempts(X: Array, y: Array) -> Iterator[tuple[Array, int]]:
    """Bases to try in turn, each with the updates to spend on it.

    Whitening shortens the run on correlated features. But it magnifies the directions
    in which the sample happens to be thin, which with few examples hold only noise. So
    it is applied by degrees, and only if the perceptron stalls without it.
    """
    # The range within a class, since the whole range would shrink a telling feature.
    within = np.maximum(np.ptp(X[y < 0], axis=0), np.ptp(X[y > 0], axis=0))
    axes, deviations = principal_axes(X, np.maximum(within, np.ptp(X, axis=0) / 100))
    patience, largest = max(_PATIENCE, 50 * len(deviations)), deviations.max()
    yield axes / largest, patience
    for floor in (largest / 10, largest / 100):
        if floor > deviations.min():
            yield axes / np.maximum(deviations, floor), patience
    yield axes / deviations, sys.maxsize
