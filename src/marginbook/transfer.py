"""Learn a new task from a pre-trained W, and the group lasso that rivals it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ._inputs import Array, counted, examples, finite_array, positive, signs, whole
from .attention import example_gradient, positional_encodings
from .errors import warn_not_converged
from .losses import sigmoid

__all__ = ["group_lasso", "online_sgd"]


def online_sgd(
    X: ArrayLike, y: ArrayLike, W: ArrayLike, step_size: float
) -> Iterator[tuple[Array, Array]]:
    """Yield (v, W) at the start, where v = 0, and after one step on each example.

    Raises `FloatingPointError` if the step is so large that the numbers overflow.
    """
    X, step_size = examples(X), positive("step_size", step_size)
    n, d, D = X.shape
    y, W = signs(y, n), finite_array("W", W, (d + D, d + D))
    P, v = positional_encodings(D), np.zeros(d + D)
    yield v, W
    for tokens, label in zip(X, y, strict=True):
        with np.errstate(over="ignore", invalid="ignore"):
            grad_v, grad_W = example_gradient(np.concatenate([tokens, P]), label, v, W)
            v, W = v - step_size * grad_v, W - step_size * grad_W
            if not np.isfinite(v.sum() + W.sum()):
                raise FloatingPointError("online SGD diverged; lower step_size")
        yield v, W


def group_lasso(
    X: ArrayLike,
    y: ArrayLike,
    penalty: float,
    *,
    tol: float = 1e-3,
    max_steps: int = 20_000,
) -> Array:
    """Minimise the mean logistic loss plus `penalty` times the sum of the group norms.

    The weights have shape (d, D), and there is no intercept. FISTA, with restarts,
    stops once its gradient map is below `tol` times the penalty, and gives
    scikit-learn's `ConvergenceWarning` if the steps run out.
    """
    X, penalty, tol = examples(X), positive("penalty", penalty), positive("tol", tol)
    n, d, D = X.shape
    max_steps = whole("max_steps", max_steps, least=1)
    rows = signs(y, n)[:, None] * X.reshape(n, d * D)
    gram = rows @ rows.T if n < d * D else rows.T @ rows
    step = 4 * n / (np.linalg.eigvalsh(gram)[-1] or 1.0)
    weights = ahead = np.zeros((d, D))
    run = 0
    for _ in range(max_steps):
        gradient = -(sigmoid(-(rows @ ahead.ravel())) @ rows).reshape(d, D) / n
        new = _soft_threshold(ahead - step * gradient, step * penalty)
        if np.linalg.norm(new - ahead) <= tol * penalty * step:
            return new
        run = 0 if np.vdot(ahead - new, new - weights) > 0 else run + 1  # restart
        weights, ahead = new, new + run / (run + 3) * (new - weights)
    warn_not_converged(f"the group lasso needs more than {counted(max_steps, 'step')}")
    return weights


def _soft_threshold(weights: Array, amount: float) -> Array:
    """Shorten each column by `amount`, and to zero if it is shorter than that."""
    lengths = np.maximum(np.linalg.norm(weights, axis=0), amount)
    return np.asarray(weights * (1 - amount / lengths))
