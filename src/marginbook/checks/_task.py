"""What a task is: inputs to try, a way to judge the answers, and known mistakes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Function: TypeAlias = Callable[..., Any]
Rng: TypeAlias = np.random.Generator

# A classic mistake has one name in every lab.
LABELS = (
    "0/1 against ±1 labels. Your answers are those that labels of 0 and 1 would give, "
    "but this calls for −1 and +1."
)
SUM = "A sum for a mean. Your answers are totals, where averages are wanted."
BIAS = (
    "The sign of the bias. Your answers fit a score that subtracts b, but in this book "
    "the score adds it."
)
OVERFLOW = (
    "Overflow is the likely cause, since ordinary inputs pass and this one is large. "
    "The exponential of a big number is infinite to a computer. Can you rearrange the "
    "formula so that it never takes one?"
)
SOFTMAX_OVERFLOW = (
    f"{OVERFLOW} Shift each query by its own largest logit, or a whole column of "
    "weights may round to 0."
)
AXIS = (
    "Softmax over the wrong axis. Your weights add up to 1 along each row, but each "
    "query is a column, and shares its attention among the keys."
)
LEAKAGE = (
    "Scaling before the split. The held-out rows helped to set the mean and the "
    "standard deviation, so they are no longer unseen."
)


class Case(NamedTuple):
    """Arguments to try. An edge case has a hint for one who has passed the rest."""

    arguments: tuple[Any, ...]
    hint: str = ""


class Wrong(Exception):
    """An answer lacks a property that the task asks for."""

    def __init__(self, expected: str, actual: Any, hint: str = "") -> None:
        self.expected, self.actual, self.hint = expected, actual, hint


def _call(function: Function, *arguments: Any) -> Any:
    return function(*arguments)


@dataclass(frozen=True)
class Task:
    """A function to write, judged by what `observe` makes of it on each case.

    `observe(function, *arguments)` gives a value that must match the reference's.
    Where many answers are right, it raises `Wrong` or returns None, and a reference
    serves only for previews. Each of `mistakes` is some advice, and
    a function that needs it. A hint says how to find the answer. It sets no test,
    which a wrong answer might pass. `parts` has a hint for each of several results.
    """

    parameters: str
    cases: Callable[[Rng], Iterable[Case]]  # small ones first, edge cases last
    hint: str
    reference: Function | None = None
    mistakes: Sequence[tuple[str, Function]] = ()
    observe: Function = _call
    observed: str = ""  # what the value is, if not the function's own result
    rtol: float = 1e-6
    atol: float = 1e-9
    parts: Mapping[str, str] = field(default_factory=dict)


def slips(reference: Function, advice: dict[str, str]) -> list[tuple[str, Function]]:
    """A task's named mistakes, from a reference that can make each on request."""
    return [(text, partial(reference, slip=slip)) for slip, text in advice.items()]


def find(task: str) -> Task:
    if not isinstance(task, str):
        raise ValueError(f'name the task in quotation marks, as "1.2", not {task!r}')
    lab = task.partition(".")[0]
    if lab in set("123456789"):  # loaded on demand, since labs 5 and 8 need torch
        tasks: dict[str, Task] = import_module(f"._lab{lab}", __package__).TASKS
        if task in tasks:
            return tasks[task]
    raise ValueError(
        f"there is no task {task!r}; if a lab asks for it, update marginbook"
    )
