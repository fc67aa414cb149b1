"""Check a student's function, and explain the first failure."""

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from . import _watchdog
from ._advice import ENDLESS_LOOP, for_error, for_wrong_value
from ._earlier import answers_called, book_answers
from ._report import Report, describe, error_stack, last_line, listed, show, where
from ._task import Case, Function, Task, find
from ._trial import Stopped, Trial, expected_value, first_failure
from ._values import written


def check(
    task: str, function: Function, *, strict: bool = False, seed: int | None = None
) -> None:
    """Try `function` as the answer to a task, such as "1.2", and show how it did.

    The inputs are new at every call, unless `seed` fixes them. With `strict=True`,
    a pass shows nothing, and anything else raises `AssertionError`. If the function
    fails only because it calls a wrong answer to an earlier task, it passes.
    """
    report = judge(task, function, seed)
    # nbgrader's Validate button sees only exceptions, and no hidden tests.
    if not report.passed and (strict or "NBGRADER_VALIDATING" in os.environ):
        raise AssertionError(repr(report))
    if not strict:
        show(report)


def judge(task: str, function: Function, seed: int | None = None) -> Report:
    """Report on an answer, without blaming it for an earlier one that it calls."""
    report = judge_as_written(task, function, seed)
    if report.passed:
        return report
    faulty = {
        earlier: answer
        for earlier, answer in answers_called(task, function).items()
        if not judge(earlier, answer, seed).passed
    }
    if not faulty:
        return report
    names = listed([f"{find(earlier).name} (task {earlier})" for earlier in faulty])
    with book_answers(faulty, function):
        retried = judge_as_written(task, function, seed)
    if retried.passed:
        advice = (
            f"Your code here is right. It calls {names}, which you still have to get "
            "right, so this check used the book's version."
        )
        return replace(retried, advice=advice)
    # A student's version may take other arguments, so this failure proves nothing.
    headline = f"Task {task} does not pass yet."
    advice = f"It calls {names}. Get that right first, and then run this check again."
    return replace(report, headline=headline, advice=advice)


def judge_as_written(name: str, function: Function, seed: int | None = None) -> Report:
    """Report on an answer together with everything that it calls."""
    task = find(name)
    if not callable(function):
        raise ValueError("pass the function itself, with no brackets after its name")
    cases = list(task.cases(np.random.default_rng(seed)))
    try:
        if failure := first_failure(task, function, cases):
            return _explain(name, function, failure, cases)
    except Stopped as stop:
        headline = f"Task {name} was stopped after {_watchdog.SECONDS:g} seconds."
        loop = where(stop.stack)
        return Report(
            "✗", headline, _inputs(task, stop.case) + loop, ENDLESS_LOOP, loop
        )
    return Report("✓", f"Task {name} passed.", advice=f"Right on {len(cases)} inputs.")


def _explain(
    name: str, function: Function, failure: Trial, cases: Sequence[Case]
) -> Report:
    task, case, error = find(name), failure.case, failure.error
    if isinstance(error, NotImplementedError):
        return _not_attempted(name, function, error)
    verdict, facts = "is not right yet", _inputs(task, case)
    if error:
        verdict, facts = "raised an error", facts + describe(error)
        hint = case.hint or for_error(error) or "Try that line on this input."
        if last_line(error_stack(error)) is None:
            hint = f"Its parameters should be ({task.parameters})."
    elif wrong := failure.wrong:
        facts += [("Expected", wrong.expected), ("Actual", written(wrong.actual))]
        hint = wrong.hint or case.hint or task.hint
    else:
        if task.observed:
            facts.append(("Compared", task.observed))
        facts.append(("Expected", written(expected_value(task, case))))
        facts.append(("Actual", written(failure.value)))
        hint = for_wrong_value(task, function, failure, cases)
    if failure.printed:
        facts.append(("Printed", failure.printed))
    return Report("✗", f"Task {name} {verdict}.", facts, hint)


def _inputs(task: Task, case: Case) -> list[tuple[str, str]]:
    names = [*task.parameters.split(", "), *task.extra_inputs]
    return list(zip(names, map(written, case.arguments), strict=True))


def _not_attempted(name: str, function: Function, error: BaseException) -> Report:
    place = last_line(error_stack(error))
    if place and place.function != getattr(function, "__name__", place.function):
        advice = f"It relies on {place.function}, so write that first."
    else:
        advice = "Replace the raise line with your code, and run both cells again."
    return Report("○", f"Task {name}: not attempted.", advice=advice)
