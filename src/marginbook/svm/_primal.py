"""The primal quadratic program, handed to a general-purpose solver."""

import numpy as np
from numpy.typing import ArrayLike

from .._inputs import Array, positive, signed_rows, two_classes
from .._numerics.memory import require_room
from .._numerics.scaling import middle_of
from .._numerics.separability import class_gap, require_separable
from .._numerics.span import in_span
from ..errors import warn_not_converged
from ._certificate import Solution, balanced, certify_hard_margin


def _slsqp(X: Array, y: Array, w: Array) -> tuple[Array, Array, int]:
    """Return w, the multipliers and the step count, starting from a feasible w."""
    from scipy.optimize import LinearConstraint, minimize, nnls

    Z = signed_rows(X, y)
    result = minimize(  # type: ignore[call-overload]
        lambda theta: theta[:-1] @ theta[:-1] / 2,
        x0=np.append(w, 1 - (X @ w)[y > 0].min()),
        jac=lambda theta: np.r_[theta[:-1], 0.0],
        constraints=LinearConstraint(Z, lb=1.0),
        method="SLSQP",
        options={"ftol": 1e-14, "maxiter": 500},
    )
    theta, alpha = result.x, result["multipliers"]
    # On badly scaled data SLSQP finds the support vectors, but leaves their functional
    # margins a little off 1.
    active = Z[alpha > 0]
    theta = theta + np.linalg.lstsq(active, 1 - active @ theta)[0]
    # Its multipliers suit its own estimate of the Hessian, and can be far out even
    # when θ is exact. So solve (w, 0) = Σ α y (x, 1) afresh, among the closest points.
    closest = (alpha > 0) | (Z @ theta < 1 + 1e-9)
    alpha = np.zeros(len(y))
    if closest.any():
        alpha[closest] = nnls(Z[closest].T, np.append(theta[:-1], 0.0))[0]
    return theta[:-1], np.where(alpha > 1e-12 * alpha.max(), alpha, 0.0), result.nit


def solve_primal(X: ArrayLike, y: ArrayLike, *, tol: float = 1e-6) -> Solution:
    """Minimise ½‖w‖² subject to y (wᵀx + b) ≥ 1, with SciPy's SLSQP.

    Raises `NotSeparableError` if no (w, b) is feasible. Warns with scikit-learn's
    `ConvergenceWarning` if the duality gap is above `tol` times the dual value.
    """
    X, y = two_classes(X, y)
    tol = positive("tol", tol)
    size = min(X.shape)
    require_room(size * (3 * len(X) + 9 * size), "SLSQP's workspace", "use SVM(np.inf)")
    start = require_separable(X, y)
    points, basis = in_span(X - middle_of(X))
    w, steps = start @ basis, 0
    # SLSQP's tolerance is absolute, so solve in units where the best margin so far
    # is 1. A poor first guess gives poor units, which a second pass mends.
    for _ in range(4):
        w = w / np.linalg.norm(w)
        unit = class_gap(points @ w, y) / 2
        found, alpha, used = _slsqp(points / unit, y, w)
        w, steps = found if class_gap(points @ found, y) > 0 else w, steps + used
        alpha = balanced(alpha, y) / unit**2
        solution = certify_hard_margin(X, y, basis @ w, alpha, tol, steps)
        if solution.converged:
            return solution
    warn_not_converged(
        f"the duality gap is {solution.duality_gap:.2g}; try rescaling the features"
    )
    return solution
