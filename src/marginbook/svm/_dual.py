"""The dual quadratic program, by sequential minimal optimisation."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from .._inputs import Array, counted, positive, two_classes, whole
from .._numerics.scaling import middle_of
from .._numerics.separability import require_separable
from ..errors import NotSeparableError, warn_not_converged
from ._certificate import Solution, certify_hard_margin


def smo(X: ArrayLike, y: ArrayLike) -> Iterator[Array]:
    """Yield ever better multipliers from α = 0, ending only if no pair can improve."""
    X, y = two_classes(X, y)
    X = X - np.median(X, axis=0)  # the same dual, with less rounding error
    alpha = np.zeros(len(y))
    while True:
        yield alpha.copy()
        w = (alpha * y) @ X
        r = y - X @ w  # the intercept that gives each point a functional margin of 1
        # The maximal violating pair:
        i = np.argmax(np.where((y > 0) | (alpha > 0), r, -np.inf))
        j = np.argmin(np.where((y < 0) | (alpha > 0), r, np.inf))
        if r[i] <= r[j]:
            return
        curvature = np.sum((X[i] - X[j]) ** 2)
        if curvature == 0 and y[i] > y[j]:
            raise NotSeparableError(f"not separable: points {i} and {j} coincide")
        t = (r[i] - r[j]) / curvature if curvature else np.inf
        t = min(t, alpha[i] if y[i] < 0 else np.inf, alpha[j] if y[j] > 0 else np.inf)
        alpha[i] += y[i] * t
        alpha[j] -= y[j] * t


def solve_dual(
    X: ArrayLike, y: ArrayLike, *, tol: float = 1e-9, max_steps: int = 100_000
) -> Solution:
    """Maximise Σα − ½‖Σ α y x‖² subject to α ≥ 0 and Σ α y = 0, with `smo`.

    Stops once the duality gap and the error in w = Σ α y x are below `tol`, in
    relative terms. Raises `NotSeparableError` if the dual is unbounded, and warns with
    scikit-learn's `ConvergenceWarning` if the steps run out with the gap still open.
    """
    X, y = two_classes(X, y)
    tol, max_steps = positive("tol", tol), whole("max_steps", max_steps, least=0)
    require_separable(X, y)
    centred = X - middle_of(X)
    for step, alpha in enumerate(smo(X, y)):
        w = (alpha * y) @ centred
        solution = certify_hard_margin(X, y, w, alpha, tol, step)
        # The gap sees only the square of this distance, so it is checked apart.
        stationary = np.linalg.norm(solution.w - w) <= tol * np.linalg.norm(w)
        if (solution.converged and stationary) or step == max_steps:
            break
    if not solution.converged:
        warn_not_converged(
            f"the duality gap is {solution.duality_gap:.2g} after "
            f"{counted(step, 'step')}; SMO is slow when the margin is thin or the "
            "features differ in scale, so try solve_primal"
        )
    return solution
