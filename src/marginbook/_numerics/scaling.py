"""Changes of units, each given as a centre and a basis.

The new features are (X − centre) @ basis, and weights u on them mean w = basis @ u.
"""

import numpy as np

from .._inputs import Array
from .span import in_span


def centre_of(X: Array) -> Array:
    """The mean row, exact in constant columns so that they centre to true zeros."""
    return np.asarray(X[0] + (X - X[0]).mean(axis=0))


def middle_of(X: Array) -> Array:
    """A central point that a few distant ones cannot drag away from the rest."""
    return np.asarray(np.median(X[:: max(1, len(X) // 100)], axis=0))


def require_moderate(X: Array) -> None:
    """Refuse features whose squares would overflow or vanish inside a solver."""
    low, high = X.min(axis=0), X.max(axis=0)
    for j in np.flatnonzero(np.maximum(high, -low) > 1e50)[:1]:
        raise ValueError(f"column {j} of X has values beyond 1e50; rescale it")
    for j in np.flatnonzero((low < high) & (high - low < 1e-50))[:1]:
        raise ValueError(f"column {j} of X varies by less than 1e-50; rescale it")


def principal_axes(X: Array, units: Array) -> tuple[Array, Array]:
    """The principal axes of X / units as a basis, and the deviation along each.

    Directions in which the points differ only by rounding are left out.
    """
    units = np.where(units > 0, units, np.inf)
    _, sizes, axes = np.linalg.svd((X - centre_of(X)) / units, full_matrices=False)
    rounding = 1e-15 * np.sqrt(len(X)) * (np.abs(axes) @ (np.abs(X).max(0) / units))
    kept = sizes > rounding + 1e-14 * sizes[0]
    kept[len(X) - 1 :] = False  # n centred points span at most n − 1 dimensions
    if not kept.any():  # every feature is constant
        return np.zeros((X.shape[1], 1)), np.ones(1)
    return (axes[kept] / units).T, sizes[kept] / np.sqrt(len(X))


def whitening(X: Array) -> Array:
    """A basis in which the features are uncorrelated, with variance 1."""
    basis, deviations = principal_axes(X, np.abs(X - centre_of(X)).max(axis=0))
    return basis / deviations


def standardise(X: Array, C: float) -> tuple[Array, Array, Array]:
    """Features, centre and basis in which a small gradient means a good logistic fit.

    If C is finite, the basis is orthogonal, so that ‖w‖² stays a sum of squares.
    """
    n, d = X.shape
    if d > n and np.isfinite(C):
        middle = middle_of(X)
        coordinates, span = in_span(X - middle)
        features, centre, basis = standardise(coordinates, C)
        return features, middle + span @ centre, span @ basis
    typical = winsorise(X)
    # Any central point will do, and if some rows are not collinear, nor are all.
    sample = typical[:: max(1, n // (1000 + 20 * d))]
    centre = centre_of(sample)
    features = X - centre
    centred = features if typical is X else typical - centre
    scale = np.sqrt((np.einsum("ij,ij->j", centred, centred) + 1 / C) / n)
    scale[scale == 0] = 1.0
    if d <= n:  # rescaling is enough, unless some features are nearly collinear
        gram = (sample - centre).T @ (sample - centre) + np.eye(d) / C
        if np.linalg.eigvalsh(gram / np.outer(scale, scale))[0] > 1e-6 * n:
            return np.divide(features, scale, out=features), centre, np.diag(1 / scale)
    basis = whitening(typical) if np.isinf(C) else _penalised_whitening(typical, C)
    # What is left of exactly collinear features is rounding: do not fit it.
    rounding = 1e-15 * np.abs(typical).max(axis=0) @ np.abs(basis)
    return features @ basis * ((centred @ basis).std(0) >= rounding), centre, basis


def _penalised_whitening(X: Array, C: float) -> Array:
    """An orthogonal basis in which (XᵀX + I/C) / n is the identity, for centred X."""
    stacked = np.vstack([X - centre_of(X), np.eye(X.shape[1]) / np.sqrt(C)])
    inverse = np.linalg.inv(np.linalg.qr(stacked / np.sqrt(len(X)), mode="r"))
    return np.asarray(inverse @ np.linalg.svd(inverse)[2].T)


def winsorise(X: Array) -> Array:
    """Move very distant points towards the rest, for the choice of units only.

    In units set by one such point, the gradient due to all the others looks like zero.
    """
    distance = remoteness(X)[:, None]
    if distance.max() <= 1:
        return X
    anchor = X[distance.argmin()]  # a real point, so collinear features stay collinear
    return np.asarray(anchor + (X - anchor) / np.maximum(distance, 1))


def remoteness(X: Array) -> Array:
    """Measure each row, so that above 1 is a thousand times as far out as is usual."""
    sample = X[:: max(1, len(X) // 100)]
    middle = np.median(sample, axis=0)
    offsets = np.sort(np.abs(sample - middle), axis=0)
    # The median of the offsets that are not zero, since a column may be mostly zeros.
    ranks = (np.sum(offsets == 0, axis=0) + len(sample) - 1) // 2
    reach = 1e3 * offsets[ranks, np.arange(X.shape[1])]
    reach[reach == 0] = np.inf
    if max(X.max() - middle.min(), middle.max() - X.min()) <= reach.min():
        return np.zeros(len(X))  # the usual case, found cheaply
    return np.asarray(np.max(np.abs(X - middle) / reach, axis=1))
