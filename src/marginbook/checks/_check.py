"""Run a student's function on a task's cases, and explain the first failure."""

import io
import os
import warnings
from contextlib import redirect_stderr, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _watchdog
from ._advice import for_error, for_values
from ._report import Report, describe, last_line, show, where
from ._task import Case, Function, Task, Wrong, find
from ._values import agree, misshapen, written

_Facts = list[tuple[str, str]]
ENDLESS: set[str] = set()  # the tasks whose latest check had to be stopped


def check(
    task: str, function: Function, *, strict: bool = False, seed: int | None = None
) -> None:
    """Try `function` as the answer to a task, such as "1.2", and show how it did.

    The inputs are new at every call, unless `seed` fixes them. With `strict=True`,
    a pass shows nothing, and anything else raises `AssertionError`.
    """
    report = judge(task, function, seed)
    # nbgrader's Validate button sees only exceptions, and no hidden tests.
    if report.sign != "✓" and (strict or "NBGRADER_VALIDATING" in os.environ):
        raise AssertionError(repr(report))
    if not strict:
        show(report)


def judge(task: str, function: Function, seed: int | None = None) -> Report:
    found = find(task)
    if not callable(function):
        raise ValueError("pass the function itself, with no brackets after its name")
    ENDLESS.discard(task)
    # A warning would reach stderr, for which nbgrader gives no marks.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        try:
            return _first_failure(task, found, function, np.random.default_rng(seed))
        except _Stopped as stopped:
            ENDLESS.add(task)
            headline = f"Task {task} was stopped after {_watchdog.SECONDS:g} seconds."
            advice = (
                "A loop here may never end. What has to change for it to stop, and "
                "does that change on this input?"
            )
            return Report("✗", headline, stopped.facts, advice)


class _Stopped(Exception):
    def __init__(self, facts: _Facts) -> None:
        self.facts = facts


class _Raised(Exception):
    """The student's code raised `error`, rather than ours."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


@dataclass
class _Attempt:
    value: Any = None
    fault: _Raised | Wrong | None = None
    printed: str = ""


def _first_failure(name: str, task: Task, function: Function, rng: Any) -> Report:
    cases = list(task.cases(rng))
    for case in cases:
        attempt = _attempt(task, function, case)
        if isinstance(attempt.fault, _Raised):
            error = attempt.fault.error
            if isinstance(error, NotImplementedError):
                return _not_attempted(name, function, error)
            verdict, facts = "raised an error", describe(error)
            hint = case.hint or for_error(error) or "Try that line on this input."
            if last_line(error) is None:
                hint = f"Its parameters should be ({task.parameters})."
        elif fault := _fault(task, function, attempt, case, cases):
            verdict, (facts, hint) = "is not right yet", fault
        else:
            continue
        facts = _inputs(task, case) + facts
        if attempt.printed:
            facts.append(("Printed", attempt.printed[:600].rstrip()))
        return Report("✗", f"Task {name} {verdict}.", facts, hint)
    return Report("✓", f"Task {name} passed.", advice=f"Right on {len(cases)} inputs.")


def _inputs(task: Task, case: Case) -> _Facts:
    inputs = zip(task.parameters.split(", "), case.arguments, strict=True)
    return [(key, written(value)) for key, value in inputs]


def _attempt(task: Task, function: Function, case: Case) -> _Attempt:
    def guarded(*arguments: Any) -> Any:
        copies = deepcopy(arguments)
        try:
            result = function(*copies)
        except (Exception, SystemExit) as error:
            raise _Raised(error) from error
        for before, after in zip(arguments, copies, strict=True):
            # Adding a step and taking it away again leaves a rounding error.
            if hasattr(before, "shape") and not agree(after, before, 1e-12, 1e-12):
                raise Wrong(
                    "the arguments left as they were",
                    f"one changed to\n{written(after)}",
                    "Work on a copy: += and its like change the caller's array.",
                )
        return result

    attempt, printed = _Attempt(), io.StringIO()
    with redirect_stdout(printed), redirect_stderr(printed):
        try:
            with _watchdog.time_limit(_watchdog.SECONDS):
                attempt.value = task.observe(guarded, *case.arguments)
        except _watchdog.TooSlow as stop:
            raise _Stopped(_inputs(task, case) + where(stop)) from None
        except (_Raised, Wrong) as fault:
            attempt.fault = fault
        except (TypeError, ValueError, IndexError, RuntimeError) as error:
            attempt.fault = Wrong(
                "what the docstring describes",
                f"something that cannot be used:\n{error}",
                "Compare the number and shapes of your results with the docstring.",
            )
    attempt.printed = printed.getvalue()
    return attempt


def _fault(
    task: Task, function: Function, attempt: _Attempt, case: Case, cases: list[Case]
) -> tuple[_Facts, str] | None:
    """What was expected, what came, and a hint; or None if the answer is right."""
    if isinstance(wrong := attempt.fault, Wrong):
        facts = [("Expected", wrong.expected), ("Actual", written(wrong.actual))]
        return facts, wrong.hint or case.hint or task.hint
    if task.reference is None:
        return None
    expected = task.observe(task.reference, *case.arguments)
    if expected is None or agree(attempt.value, expected, task.rtol, task.atol):
        return None
    facts = [("Compared", task.observed)] if task.observed else []
    facts += [("Expected", written(expected)), ("Actual", written(attempt.value))]
    return facts, _hint(task, function, case, cases, misshapen(attempt.value, expected))


def _hint(
    task: Task, function: Function, failed: Case, cases: list[Case], form: str
) -> str:
    """Name a mistake only if it explains the ordinary cases too: one could be luck."""
    evidence = [failed, *(case for case in cases if not case.hint)]
    values = [_attempt(task, function, case).value for case in evidence]
    for advice, mistaken in task.mistakes:
        imitations = (_attempt(task, mistaken, case).value for case in evidence)
        if all(
            imitation is not None and agree(value, imitation, task.rtol, task.atol)
            for value, imitation in zip(values, imitations, strict=True)
        ):
            return advice
    if failed.hint or form:
        return failed.hint or form
    expected = [task.observe(task.reference, *case.arguments) for case in evidence]
    return for_values(task, list(zip(values, expected, strict=True)))


def _not_attempted(name: str, function: Function, error: BaseException) -> Report:
    place = last_line(error)
    if place and place[0] != getattr(function, "__name__", place[0]):
        advice = f"It relies on {place[0]}, so write that first."
    else:
        advice = "Replace the raise line with your code, and run both cells again."
    return Report("○", f"Task {name}: not attempted.", advice=advice)
