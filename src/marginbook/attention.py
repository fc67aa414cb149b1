"""One-layer self-attention in numpy, with its gradient derived by hand.

The model is f = vᵀ Z S 1, where Z stacks the tokens X on their positional encodings
P, and S = softmax(Zᵀ W Z) down each column. `X` has shape (n, d, D), `v` has shape
(d + D,) and `W` has shape (d + D, d + D).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from ._inputs import Array, examples, finite_array, one_of, positive, signs, whole
from ._numerics.memory import blocks, require_room
from .losses import logistic_loss, sigmoid

__all__ = [
    "State",
    "attention_matrix",
    "example_gradient",
    "loss_and_gradient",
    "positional_encodings",
    "score",
    "train",
]


def example_gradient(Z: Array, y: float, v: Array, W: Array) -> tuple[Array, Array]:
    """The gradients of ℓ(y f) in v and in W, for one example Z of shape (d + D, D)."""
    Z, y, v, W = _checked(Z, y, v, W)
    A = Z.T @ W @ Z  # the logits: A[k, j] is for key k and query j
    S = np.exp(A - A.max(axis=0))  # subtracting the largest prevents overflow
    S /= S.sum(axis=0)  # the softmax, down each column
    u = v @ Z  # each token's value
    m = u @ S  # what each query reads
    f = m.sum()
    g = -y * sigmoid(-y * f)  # the loss's derivative in f
    G = g * S * (u[:, None] - m)  # its derivative in each logit
    return g * (Z @ S.sum(axis=1)), Z @ G @ Z.T


def positional_encodings(D: int) -> Array:
    """P[k, j] = sin(jkπ / (D + 1)) for j, k = 1..D, so that PᵀP = (D + 1)/2 · I."""
    D = whole("D", D, least=1)
    require_room(D**2, "the encodings", "use fewer groups")
    index = np.arange(1, D + 1)
    return np.sin(np.outer(index, index) * np.pi / (D + 1))


def attention_matrix(X: ArrayLike, W: ArrayLike) -> Array:
    """S[sample, key, query], of shape (n, D, D). Each column sums to 1."""
    X = examples(X)
    n, d, D = X.shape
    require_room(n * D * D, "the attention matrices", "pass fewer examples at a time")
    return _attend(X, _for_one_hot(np.zeros(d + D), W, d, D)[1]).transpose(1, 0, 2)


def score(X: ArrayLike, v: ArrayLike, W: ArrayLike) -> Array:
    """The model's output f for each sample. Its sign is the predicted label."""
    X = examples(X)
    n, d, D = X.shape
    v, W, _ = _for_one_hot(v, W, d, D)
    parts = (X[rows] for rows in blocks(n, D * (d + D)))
    return np.concatenate(
        [np.einsum("sk,ksj->s", v[:d] @ x + v[d:], _attend(x, W)) for x in parts]
    )


def loss_and_gradient(
    X: ArrayLike, y: ArrayLike, v: ArrayLike, W: ArrayLike
) -> tuple[float, Array, Array]:
    """The mean logistic loss, and the means of `example_gradient`, found in batches."""
    X = examples(X)
    n, d, D = X.shape
    y = signs(y, n)
    v, W, B = _for_one_hot(v, W, d, D)
    loss, grad_v, grad_W = 0.0, np.zeros_like(v), np.zeros_like(W)
    for rows in blocks(n, D * (d + D)):
        x, label = X[rows], y[rows]
        S = _attend(x, W)  # [key, sample, query]
        u = (v[:d] @ x + v[d:]).T  # [key, sample]
        m = np.einsum("ks,ksj->sj", u, S)  # [sample, query]
        f = m.sum(axis=1)
        g = -label * sigmoid(-label * f) / n
        loss += logistic_loss(label * f).sum() / n

        weight = g * (S @ np.ones(D))  # [key, sample]: g times the attention received
        grad_v[:d] += np.einsum("sik,ks->i", x, weight)
        grad_v[d:] += weight.sum(axis=1)

        G = (g * u)[:, :, None] - g[:, None] * m
        G *= S
        tokens = x.transpose(0, 2, 1).reshape(-1, d)  # [(sample, query), feature]
        xG = x @ G.transpose(1, 0, 2)
        grad_W[:d, :d] += xG.transpose(1, 0, 2).reshape(d, -1) @ tokens
        grad_W[:d, d:] += xG.sum(axis=0)
        grad_W[d:, :d] += G.reshape(D, -1) @ tokens
        grad_W[d:, d:] += np.ones(len(x)) @ G
    return float(loss), B @ grad_v, B @ grad_W @ B.T


@dataclass(frozen=True)
class State:
    """The parameters and their loss after `step` steps of training.

    Example:
        >>> from marginbook.attention import train
        >>> start = next(train([[[1, 0]], [[-1, 0]]], [1, -1], step_size=0.1))
        >>> start.W.shape, round(start.loss, 3)  # scores of 0 give a loss of log 2
        ((3, 3), 0.693)
    """

    step: int
    """The number of steps taken."""
    v: Array
    """The value vector, of shape (d + D,)."""
    W: Array
    """The key-query matrix, of shape (d + D, d + D)."""
    loss: float
    """The mean logistic loss."""


def train(X: ArrayLike, y: ArrayLike, step_size: float) -> Iterator[State]:
    """Yield the iterates of gradient descent from v = 0 and W = 0, without end.

    Raises `FloatingPointError` if the step is so large that the numbers overflow.
    """
    X, step_size = examples(X), positive("step_size", step_size)
    y, size = signs(y, len(X)), model_size(*X.shape[1:])
    v, W = np.zeros(size), np.zeros((size, size))
    for step in count():
        with np.errstate(over="ignore", invalid="ignore"):
            loss, grad_v, grad_W = loss_and_gradient(X, y, v, W)
            next_v, next_W = v - step_size * grad_v, W - step_size * grad_W
        if not all(np.isfinite(part).all() for part in (loss, next_v, next_W)):
            raise FloatingPointError(
                f"training diverged at step {step}; use a step_size below {step_size:g}"
            )
        yield State(step, v, W, loss)
        v, W = next_v, next_W


def model_size(d: int, D: int) -> int:
    """Return d + D, unless a W with that many rows would be too large to hold."""
    size = whole("d", d, least=1) + whole("D", D, least=1)
    require_room(size**2, "W", "use fewer or smaller groups")
    return size


def _checked(
    Z: ArrayLike, y: float, v: ArrayLike, W: ArrayLike
) -> tuple[Array, float, Array, Array]:
    """Check that one example and the parameters fit each other."""
    Z, y = finite_array("Z", Z, ("d + D", "D")), one_of("the label y", y, [-1.0, 1.0])
    size = len(Z)
    return Z, y, finite_array("v", v, (size,)), finite_array("W", W, (size, size))


def _for_one_hot(
    v: ArrayLike, W: ArrayLike, d: int, D: int
) -> tuple[Array, Array, Array]:
    """The v and W that give the same model with P = I, and the B with Z = B [X; I].

    A product with I is free, so the batches never form Z.
    """
    v, W = finite_array("v", v, (d + D,)), finite_array("W", W, (d + D, d + D))
    B = np.eye(d + D)
    B[d:, d:] = positional_encodings(D)
    return v @ B, B.T @ W @ B, B


def _attend(x: Array, W: Array) -> Array:
    """S[key, sample, query] for P = I. With keys first, the softmax adds up slabs."""
    n, d, D = x.shape
    S = np.empty((D, n, D))
    np.matmul(x.mT, W[:d, :d] @ x + W[:d, d:], out=S.transpose(1, 0, 2))
    S += (W[d:, :d] @ x.transpose(1, 0, 2).reshape(d, -1)).reshape(D, n, D)
    S += W[d:, None, d:]
    S -= S.max(axis=0)
    np.exp(S, out=S)
    S /= S.sum(axis=0)
    return S
