"""What the labs in torch share. Its default single precision sets the tolerances."""

from functools import partial
from typing import Any

from .._extras import require

require("torch", "This lab")

import torch
from torch import Tensor

from ._task import Function, Task, Wrong
from ._values import written

TorchTask = partial(Task, rtol=1e-3, atol=1e-4)


def tensor(value: Any) -> Tensor:
    return torch.tensor(value, dtype=torch.float32)


def compare_gradients(task: Task, function: Function, *arguments: Any) -> None:
    """Raise `Wrong` unless each argument gets the gradient that the reference gives."""
    assert task.reference
    inputs = dict(zip(task.parameters.split(", "), arguments, strict=True))
    actual = _gradients(function, inputs)
    for name, expected in _gradients(task.reference, inputs).items():
        # Rounding errors follow the largest entry, and not each entry's own size.
        if not (actual[name] - expected).norm() <= task.rtol * (1 + expected.norm()):
            raise Wrong(
                f"a gradient in {name}, for a weighted sum of the results, of\n"
                + written(expected),
                actual[name],
                f"Your values are right, but torch cannot differentiate them correctly "
                f"in {name}, so training would go wrong. It loses track at detach, "
                "item, numpy, no_grad, and a torch.tensor made from other tensors.",
            )


def _gradients(function: Function, inputs: dict[str, Any]) -> dict[str, Tensor]:
    """Differentiate a weighted sum of the results. A softmax's plain sum is flat."""
    tracked = {
        name: value.clone().requires_grad_()
        for name, value in inputs.items()
        if isinstance(value, Tensor) and value.is_floating_point()
    }
    results = function(*(inputs | tracked).values())
    parts = results if isinstance(results, tuple | list) else [results]
    entries = torch.cat([torch.as_tensor(part).flatten() for part in parts])
    total = (entries * torch.arange(len(entries)).cos()).sum()
    try:
        if total.requires_grad:
            total.backward()  # type: ignore[no-untyped-call]
    except RuntimeError:
        hint = "Torch needs the old values. Write a = a / b, not a /= b or a -= b."
        raise Wrong("a gradient", "an error from backward", hint) from None
    return {
        name: torch.zeros_like(value) if value.grad is None else value.grad
        for name, value in tracked.items()
    }
