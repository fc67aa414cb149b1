"""Find the earlier answers that an answer calls, and swap them for the book's."""

import dis
import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import CodeType
from typing import Any

from ._task import Function, find, tasks_before


def answers_called(task: str, function: Function) -> dict[str, Function]:
    """Return the lab's earlier answers that `function` uses, by their task ids."""
    namespace, used = _namespace(function), _names_used(function)
    names = {earlier: find(earlier).name for earlier in tasks_before(task)}
    return {
        earlier: namespace[name]
        for earlier, name in names.items()
        if name in used and callable(namespace.get(name))
    }


@contextmanager
def book_answers(tasks: Mapping[str, Function], caller: Function) -> Iterator[None]:
    """Within the block, `caller` finds the book's answers under these tasks' names."""
    namespace = _namespace(caller)
    for task in map(find, tasks):
        if task.reference:
            namespace[task.name] = task.reference
    try:
        yield
    finally:
        for task_id, own in tasks.items():
            namespace[find(task_id).name] = own


def _namespace(function: Any) -> dict[str, Any]:
    return getattr(inspect.unwrap(function), "__globals__", {})


def _names_used(function: Function) -> set[str]:
    """Return the globals that it reads, itself or through the notebook's functions."""
    namespace = _namespace(function)
    used: set[str] = set()
    unread = [function] if namespace else []
    while unread:
        names = set(_globals_read(inspect.unwrap(unread.pop()).__code__)) - used
        used |= names
        values = filter(callable, map(namespace.get, names))
        unread += [value for value in values if _namespace(value) is namespace]
    return used


def _globals_read(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):  # a lambda or an inner function
            yield from _globals_read(instruction.argval)
