"""The one-layer transformer in torch, written exactly as its formula."""

from ._extras import require

require("torch", __name__)

import torch
from torch import Tensor, nn

from .attention import model_size, positional_encodings

__all__ = ["OneLayerTransformer"]


class OneLayerTransformer(nn.Module):
    """f = vᵀ Z softmax(Zᵀ W Z) 1 for D tokens of d features, from v = 0 and W = 0.

    Attributes:
        v: The value vector, of shape (d + D,).
        W: The key-query matrix, of shape (d + D, d + D).

    Example:
        >>> from marginbook.transformer import OneLayerTransformer
        >>> OneLayerTransformer(d=2, D=3).W.shape
        torch.Size([5, 5])
    """

    P: Tensor
    """The fixed positional encodings, of shape (D, D)."""

    def __init__(self, d: int, D: int) -> None:
        super().__init__()
        size = model_size(d, D)
        self.v = nn.Parameter(torch.zeros(size, dtype=torch.float64))
        self.W = nn.Parameter(torch.zeros(size, size, dtype=torch.float64))
        self.register_buffer("P", torch.from_numpy(positional_encodings(D)))

    def forward(self, X: Tensor) -> Tensor:
        """Map tokens of shape (n, d, D) to n scores."""
        D = len(self.P)
        d = len(self.v) - D
        if X.shape[1:] != (d, D):
            raise ValueError(f"X must have shape (n, {d}, {D}), not {tuple(X.shape)}")
        Z = torch.cat([X, self.P.expand(len(X), D, D)], dim=1)  # (n, d + D, D)
        S = torch.softmax(Z.mT @ self.W @ Z, dim=1)  # (n, key, query)
        return torch.einsum("nk,nkj->n", self.v @ Z, S)
