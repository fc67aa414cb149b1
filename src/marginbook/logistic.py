"""Logistic regression, by gradient descent and by Newton's method."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from ._inputs import (
    Array,
    counted,
    flag,
    labelled_points,
    one_of,
    positive,
    real_array,
    signed_rows,
    two_classes,
    whole,
)
from ._numerics.memory import blocks, require_room
from ._numerics.scaling import remoteness, require_moderate, standardise
from ._numerics.separability import weakly_separable
from .errors import SeparationWarning, warn_not_converged
from .losses import logistic_loss, sigmoid

__all__ = [
    "Fit",
    "LogisticLoss",
    "State",
    "fit",
    "gradient_descent",
    "newton",
    "normalised_descent",
]


class LogisticLoss:
    """The mean of ℓ(y (wᵀx + b)) plus ‖w‖² / (2Cn), as a function of θ = (w, b).

    `X` has shape (n, d) and `y` holds −1 and +1. `C=np.inf` means no penalty. With
    `intercept=False` the scores ignore b, so that every solver leaves it at 0.

    Example:
        >>> from marginbook.logistic import LogisticLoss
        >>> loss = LogisticLoss([[-1], [1]], [-1, 1])
        >>> round(loss.value([0, 0]), 3), round(loss.smoothness, 3)  # log 2 and 1/4
        (0.693, 0.25)
    """

    Z: Array
    """The rows y (x, 1), of shape (n, d + 1)."""
    penalty: Array
    """The penalty's second derivative is 1 / (Cn) in each weight, and 0 in b."""

    def __init__(
        self, X: ArrayLike, y: ArrayLike, C: float = np.inf, *, intercept: bool = True
    ) -> None:
        X, y = labelled_points(X, y)
        C = positive("C", C, allow_infinity=True)
        self.Z = signed_rows(X, y)
        self.Z[:, -1] *= flag("intercept", intercept)
        self.penalty = np.append(np.full(X.shape[1], 1 / (C * len(y))), 0.0)

    def signed_scores(self, theta: Array) -> Array:
        """The functional margin m = y (wᵀx + b) of each example."""
        return self.Z @ self._checked(theta)

    def value(self, theta: Array) -> float:
        """The loss at θ."""
        theta = self._checked(theta)
        m = self.signed_scores(theta)
        return float(logistic_loss(m).sum() / len(m) + self.penalty * theta @ theta / 2)

    def gradient(self, theta: Array) -> Array:
        """The gradient at θ, of shape (d + 1,)."""
        theta = self._checked(theta)
        m = self.signed_scores(theta)
        return -sigmoid(-m) @ self.Z / len(m) + self.penalty * theta

    def hessian(self, theta: Array) -> Array:
        """The Hessian at θ, of shape (d + 1, d + 1)."""
        m, size = self.signed_scores(theta), len(self.penalty)
        require_room(size**2, "the Hessian", "logistic.fit needs no such matrix")
        roots = np.sqrt(sigmoid(m) * sigmoid(-m) / len(m))
        total = np.diag(self.penalty)
        for rows in blocks(len(m), size, entries=4096 * size):
            weighted = self.Z[rows] * roots[rows, None]
            total += weighted.T @ weighted
        return total

    @property
    def smoothness(self) -> float:
        """L, the largest curvature anywhere. Steps below 2/L never raise the loss."""
        return float(np.linalg.eigvalsh(self.hessian(0 * self.penalty))[-1])

    def _checked(self, theta: ArrayLike) -> Array:
        return real_array("theta", theta, self.penalty.shape)


@dataclass(frozen=True)
class State:
    """Where a solver stands.

    Example:
        >>> from marginbook.logistic import LogisticLoss, gradient_descent
        >>> states = gradient_descent(LogisticLoss([[-1], [1]], [-1, 1]), step_size=1)
        >>> start, after = next(states), next(states)
        >>> after.step, after.theta.round(3).tolist()
        (1, [0.5, 0.0])
    """

    step: int
    """The number of steps taken."""
    theta: Array
    """w followed by b, of shape (d + 1,)."""
    loss: float
    """The loss at θ."""
    gradient_norm: float
    """The length of its gradient there."""


def gradient_descent(loss: LogisticLoss, step_size: float) -> Iterator[State]:
    """Yield the iterates of gradient descent from θ = 0, without end."""
    step_size = positive("step_size", step_size)
    theta = np.zeros(loss.Z.shape[1])
    for step in count():
        gradient = loss.gradient(theta)
        yield State(step, theta, loss.value(theta), float(np.linalg.norm(gradient)))
        theta = theta - step_size * gradient


def normalised_descent(loss: LogisticLoss, step_size: float) -> Iterator[State]:
    """Like `gradient_descent`, but every step has the length `step_size`."""
    step_size = positive("step_size", step_size)
    if loss.penalty.any():
        raise ValueError("normalised descent is for a loss with no penalty, C=np.inf")
    Z, theta = loss.Z, np.zeros(loss.Z.shape[1])
    longest = np.linalg.norm(Z, axis=1).max()
    for step in count():
        logs = -logistic_loss(-Z @ theta)  # log σ(−m), since σ(−m) soon underflows
        weights = np.exp(logs - logs.max())  # only their ratios matter
        downhill = weights @ Z / len(Z)
        length = float(np.linalg.norm(downhill))
        yield State(step, theta, loss.value(theta), length * np.exp(logs.max()))
        if length > 1e-12 * longest * weights.mean():  # or else θ is a minimiser
            theta = theta + step_size * (downhill / length)


def newton(loss: LogisticLoss) -> Iterator[State]:
    """Yield the iterates of Newton's method from θ = 0, without end."""
    theta = np.zeros(loss.Z.shape[1])
    value = loss.value(theta)
    for step in count():
        g = loss.gradient(theta)
        yield State(step, theta, value, float(np.linalg.norm(g)))
        # Solve H u = −g by least squares, since redundant features make H singular.
        u = np.linalg.lstsq(loss.hessian(theta), -g)[0]
        # Armijo backtracking: halve u until the loss falls by a quarter of −gᵀu.
        before = value * (1 + 1e-14)  # allow for rounding
        while (value := loss.value(theta + u)) > before + g @ u / 4:
            u = u / 2
        theta = theta + u


class _FewerHessians(LogisticLoss):
    """Speeds up `newton`, whose backtracking makes an inexact Hessian safe."""

    _scores: Array | float = np.inf

    def hessian(self, theta: Array) -> Array:
        m = self.signed_scores(theta)
        if np.abs(m - self._scores).max() > 0.1:  # if not, H is within about 10%
            self._scores, self._hessian = m, super().hessian(theta)
        # The curvature is greatest at θ = 0, so there try a step twice as long.
        return self._hessian if theta.any() else self._hessian / 2


@dataclass(frozen=True)
class Fit:
    """A fitted model, as `fit` returns it.

    Example:
        >>> from marginbook.logistic import fit
        >>> found = fit([[0], [0], [0], [1], [1]], [-1, 1, 1, -1, 1])
        >>> round(found.b, 3), found.converged  # the odds at x = 0 are 2, so b = log 2
        (0.693, True)
    """

    w: Array
    """The weights, of shape (d,)."""
    b: float
    """The intercept."""
    loss: float
    """The loss, with its penalty."""
    gradient_norm: float
    """The length of its gradient, on the standardised features."""
    steps: int
    """The number of steps taken."""
    converged: bool
    """Whether this is a minimiser, to tolerance."""


def fit(
    X: ArrayLike,
    y: ArrayLike,
    *,
    C: float = np.inf,
    solver: str = "newton",
    tol: float = 1e-10,
    max_steps: int | None = None,
) -> Fit:
    """Minimise `LogisticLoss` with `solver` ("newton", or "gd" with step 1/L).

    The solver works on standardised features, at most as many as there are examples.
    It stops once the gradient's norm there is below `tol` times the loss, and w and b
    come back in `X`'s units. `max_steps` defaults to 200 for Newton and 100,000 for
    gradient descent, and −1 goes on from there for as long as the steps help.

    Warns with `SeparationWarning` if there is no minimiser, and with scikit-learn's
    `ConvergenceWarning` if the steps run out.
    """
    X, y = two_classes(X, y)
    C, tol = positive("C", C, allow_infinity=True), positive("tol", tol)
    one_of("solver", solver, ["newton", "gd"])
    limit = 200 if solver == "newton" else 100_000
    if max_steps not in (None, -1):
        limit = whole("max_steps", max_steps, least=0)

    require_moderate(X)
    separated = bool(np.isinf(C)) and weakly_separable(X, y)
    endless = max_steps == -1 and not separated

    def minimise(X: Array, y: Array) -> Fit:
        features, centre, basis = standardise(X, C)
        loss = (_FewerHessians if solver == "newton" else LogisticLoss)(features, y, C)
        loss.penalty[:-1] *= np.sum(basis**2, axis=0)  # it is on the original w
        states = newton(loss)
        if solver == "gd":
            states = gradient_descent(loss, 1 / loss.smoothness)
        least = np.full(2, np.inf)  # the lowest loss and gradient so far
        for last in states:
            # A tiny loss has a tiny gradient even far from its minimum.
            flat = last.gradient_norm <= tol * (1 if separated else last.loss)
            latest = [last.loss, last.gradient_norm]
            go_on = endless and np.any(latest < least)
            if flat or (last.step >= limit and not go_on):
                break
            least = np.minimum(least, latest)
        w = basis @ last.theta[:-1]
        b = float(last.theta[-1] - w @ centre)
        converged = flat and not separated
        return Fit(w, b, last.loss, last.gradient_norm, last.step, converged)

    found = _without_distant_points(minimise, X, y) or minimise(X, y)
    if separated:
        warnings.warn(
            "the classes are separable (perhaps with points on the boundary), so the "
            "loss has no minimum and these weights are arbitrary; use a finite C",
            SeparationWarning,
            stacklevel=2,
        )
    elif not found.converged:
        warn_not_converged(
            f"the gradient's norm is {found.gradient_norm:.2g} after "
            f"{counted(found.steps, 'step')}"
        )
    return found


def _without_distant_points(
    minimise: Callable[[Array, Array], Fit], X: Array, y: Array
) -> Fit | None:
    """Fit the other points, and keep the fit if the distant ones add nothing to it.

    Near θ = 0 a distant point's curvature drowns the rest, and stalls either solver.
    """
    near = remoteness(X) <= 1
    if near.all() or len(set(y[near])) < 2:
        return None
    found = minimise(X[near], y[near])
    margins = y[~near] * (X[~near] @ found.w + found.b)
    if not found.converged or logistic_loss(margins).any():
        return None
    return replace(found, loss=found.loss * float(near.mean()))
