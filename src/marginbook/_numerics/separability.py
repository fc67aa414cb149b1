"""Decide by linear programming whether a hyperplane splits two classes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._inputs import Array, signed_rows
from ..errors import NotSeparableError
from .scaling import centre_of, whitening, winsorise

_ROWS_AT_A_TIME = 400
_TIGHT: Any = {f"{side}_feasibility_tolerance": 1e-10 for side in ("primal", "dual")}


def class_gap(scores: Array, y: Array) -> float:
    """The lowest positive-class score less the highest negative-class score."""
    return float(scores[y > 0].min() - scores[y < 0].max())


def separating_direction(X: Array, y: Array) -> Array | None:
    """A w that scores every positive point above every negative one, if any does."""
    for rows, basis in _views(X, y):
        if rows.shape[1] == len(y):  # as many weights as points, so any margins will do
            theta = np.linalg.lstsq(rows, np.ones(len(y)))[0]
        else:  # maximise a last variable, t, subject to rows @ theta >= t
            gain = np.append(np.zeros(rows.shape[1]), 1.0)
            theta = _maximise(gain, np.column_stack([rows, -np.ones(len(y))]))[:-1]
        # Trust the arithmetic, not the LP's tolerance: touching classes must not pass.
        if np.min(rows @ theta) > 1e-13:
            return basis @ theta[:-1]
    return None


def require_separable(X: Array, y: Array) -> Array:
    """Return a separating direction, or raise."""
    direction = separating_direction(X, y)
    if direction is None:
        raise NotSeparableError(
            "the classes are not separable: no hyperplane splits them by more than "
            "rounding error, so there is no hard margin; use a finite C"
        )
    return direction


def weakly_separable(X: Array, y: Array) -> bool:
    """Whether some hyperplane has no point on its wrong side, and one point off it."""
    for rows, _ in _views(X, y):
        margins = rows @ _maximise(rows.mean(axis=0), rows)
        if margins.max() <= 1e-7 or margins.min() <= -1e-12 * margins.max():
            return False
    return True


def _views(X: Array, y: Array) -> Iterator[tuple[Array, Array]]:
    """Yield the rows y (x, 1) in whitened units, each of length 1, and their basis.

    In units that a distant point sets, a gap or an overlap among the rest is invisible.
    So if there is such a point, a second view takes its units from the rest.
    """
    typical = winsorise(X)
    for points in [X] if typical is X else [X, typical]:
        basis = whitening(points)
        rows = signed_rows((X - centre_of(points)) @ basis, y)
        rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
        yield rows, basis


def _maximise(gain: Array, rows: Array) -> Array:
    """Maximise gain @ z over the unit box, subject to rows @ z >= 0.

    Few rows bind, so they are added as they turn out broken: the cost is linear in n.
    """
    from scipy.optimize import linprog

    used = np.zeros(len(rows), dtype=bool)
    used[:: max(1, len(rows) // _ROWS_AT_A_TIME)] = True
    while True:
        A, zeros = -rows[used], np.zeros(used.sum())
        result = linprog(-gain, A, zeros, bounds=(-1, 1), options=_TIGHT)
        if result.x is None:  # nearly equal rows can defeat so tight a tolerance
            result = linprog(-gain, A, zeros, bounds=(-1, 1))
        if result.x is None:
            raise RuntimeError(f"the test for separability failed: {result.message}")
        room = np.where(used, np.inf, rows @ result.x)
        worst = np.argsort(room)[:_ROWS_AT_A_TIME]
        if room[worst[0]] >= -1e-14:
            return result.x
        used[worst] = True
