"""Measure how far a candidate is from the optimum, by the duality gap.

Primal: ½‖w‖² + C Σ max(0, 1 − y (wᵀx + b)). Dual: Σα − ½‖Σ α y x‖², for balanced
multipliers between 0 and C. `C = inf` is the hard margin.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._inputs import Array, direction, finite_array, labelled_points, two_classes
from .._numerics.scaling import middle_of


class Residuals(NamedTuple):
    """The largest violation of each KKT condition. All are zero at the optimum.

    Example:
        >>> from marginbook.svm import kkt_residuals
        >>> kkt_residuals([[-1], [1]], [-1, 1], w=[1], b=0, alpha=[1, 1]).stationarity
        1.0
    """

    feasibility: float
    """y (wᵀx + b) ≥ 1"""
    sign: float
    """α ≥ 0"""
    stationarity: float
    """w = Σ α y x"""
    balance: float
    """Σ α y = 0"""
    slackness: float
    """α (y (wᵀx + b) − 1) = 0"""


@dataclass(frozen=True)
class Solution:
    """A classifier and multipliers, with the bounds that they put on the optimum.

    Example:
        >>> from marginbook.svm import solve_primal
        >>> best = solve_primal([[0], [4], [9]], [-1, 1, 1])
        >>> round(best.margin, 3), best.support.tolist()
        (2.0, [0, 1])
    """

    w: Array
    """The weights, of shape (d,)."""
    b: float
    """The intercept."""
    alpha: Array
    """The multipliers, of shape (n,)."""
    primal_value: float
    """The upper bound. For the hard margin, infinite until w separates the classes."""
    dual_value: float
    """The lower bound."""
    kkt: Residuals | None = None
    """The `Residuals` for the hard margin, and otherwise None."""
    steps: int = 0
    """The number of steps taken."""
    converged: bool = False
    """Whether the duality gap is within tolerance."""

    @property
    def duality_gap(self) -> float:
        """The primal value less the dual value."""
        return self.primal_value - self.dual_value

    @property
    def margin(self) -> float:
        """The hard margin 1/‖w‖, or 0 if w does not separate."""
        return float(1 / np.sqrt(2 * self.primal_value))

    @property
    def support(self) -> np.ndarray:
        """The indices of the support vectors, the points with α > 0."""
        return np.flatnonzero(self.alpha > 0)


def geometric_margin(X: ArrayLike, y: ArrayLike, w: ArrayLike, b: float) -> float:
    """The least of y (wᵀx + b) / ‖w‖: negative if any point is misclassified."""
    X, y = labelled_points(X, y)
    w = direction("w", w, X.shape[1])
    return float(np.min(y * (X @ w + finite_array("b", b, ()))) / np.linalg.norm(w))


def kkt_residuals(
    X: ArrayLike, y: ArrayLike, w: ArrayLike, b: float, alpha: ArrayLike
) -> Residuals:
    """Check any candidate (w, b, α) against the KKT conditions."""
    X, y = labelled_points(X, y)
    w = finite_array("w", w, (X.shape[1],))
    alpha = finite_array("alpha", alpha, y.shape)
    room = y * (X @ w + finite_array("b", b, ())) - 1
    return Residuals(
        feasibility=max(0.0, float(-room.min())),
        sign=max(0.0, float(-alpha.min())),
        stationarity=float(np.abs(w - (alpha * y) @ X).max()),
        balance=float(abs(alpha @ y)),
        slackness=float(np.abs(alpha * room).max()),
    )


def certify(X: ArrayLike, y: ArrayLike, alpha: ArrayLike) -> Solution:
    """Turn feasible multipliers into a classifier and two bounds on the optimum.

    The classifier has the largest margin in the direction Σ α y x. The result's
    `converged` is true if the gap is below 1e-9 of the dual value.
    """
    X, y = two_classes(X, y)
    alpha = finite_array("alpha", alpha, y.shape)
    if alpha.min() < 0 or abs(alpha @ y) > 1e-9 * alpha.sum():
        raise ValueError("alpha is not feasible: it needs alpha >= 0 and alpha @ y = 0")
    return certify_hard_margin(X, y, (alpha * y) @ (X - middle_of(X)), alpha, 1e-9)


def certify_hard_margin(
    X: Array, y: Array, w: Array, alpha: Array, tol: float, steps: int = 0
) -> Solution:
    centre = middle_of(X)  # far from the origin, raw scores lose their differences
    found = certify_weights(X - centre, y, w, alpha, np.inf)
    b, converged = float(found.b - centre @ found.w), relative_gap(found) <= tol
    kkt = kkt_residuals(X, y, found.w, b, alpha)
    return replace(found, b=b, kkt=kkt, steps=steps, converged=converged)


def certify_weights(X: Array, y: Array, w: Array, alpha: Array, C: float) -> Solution:
    dual = alpha.sum() - np.sum(((alpha * y) @ X) ** 2) / 2
    scale, b, primal = best_classifier(X @ w, float(w @ w), y, C)
    return Solution(scale * w, b, alpha, primal, float(dual))


def best_classifier(
    scores: Array, w_squared: float, y: Array, C: float
) -> tuple[float, float, float]:
    """For the w that gives these scores: a factor for it, b, and their primal value."""
    # Either rescale w until the closest point of each class scores ±1,
    low, high = float(scores[y < 0].max()), float(scores[y > 0].min())
    scale = 2 / (high - low) if high > low else 1.0
    hard = scale * scale * w_squared / 2 if high > low else np.inf
    rescaled = scale, -scale * (low + high) / 2, hard
    if np.isinf(C):
        return rescaled
    # or keep w and pay the hinge loss. Its slope in b starts at minus the number of
    # positive points, and gains 1 at each y − score. Take the middle of the flat part.
    positives = int(np.sum(y > 0))
    corners = np.partition(y - scores, [positives - 1, positives])
    b = float(corners[positives - 1] + corners[positives]) / 2
    soft = w_squared / 2 + C * float(np.maximum(0, 1 - y * (scores + b)).sum())
    return (1.0, b, soft) if soft <= hard else rescaled


def relative_gap(found: Solution) -> float:
    # A gap below zero can only be rounding, and says how large the rounding is.
    return abs(found.duality_gap) / found.dual_value if found.dual_value > 0 else np.inf


def balanced(alpha: Array, y: Array) -> Array:
    """Shrink one class's multipliers until Σ α y = 0, as the dual requires."""
    totals = np.where(y < 0, alpha[y < 0].sum(), alpha[y > 0].sum())
    return np.asarray(alpha * (totals.min() / totals) if totals.all() else 0 * alpha)
