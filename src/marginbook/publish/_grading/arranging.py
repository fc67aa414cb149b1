"""Rebuild a submission as the notebook that nbgrader expects.

Cells are known by what they hold, since students move them and editors drop their
metadata. The lab's own code runs first, then the student's in their order. Then each
answer runs once more, just before its check, in case a later cell took its name.
"""

import re
from copy import deepcopy
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from nbformat.v4 import new_code_cell, new_notebook

from ..labs import student_source
from .code import calls, defined_functions, is_stub, parse
from .lab import Lab, Task
from .submission import Cell

# IPython's own exit would stop the kernel a moment later, in some innocent cell.
_BEFORE = "from sys import exit, exit as quit"
# Whatever the student's cells did to the checks is forgotten.
_AFRESH = """import sys as _sys
for _name in [_n for _n in _sys.modules if _n.startswith("marginbook.checks")]:
    del _sys.modules[_name]
"""
_IMPORT = "from marginbook.checks import check, explore\n"
# A line such as `!pip install`, from Colab, must not change the instructor's machine.
_SHELL = re.compile(r"^([ \t]*)(?:![A-Za-z]|%(?:pip|conda|cd)\b).*", re.MULTILINE)
_PROMPT = "YOUR ANSWER HERE"


class Work(NamedTuple):
    own: list[str]  # the code cells that the student wrote or changed
    answers: dict[str, str]  # by task: the cell that counts, or nothing
    written: str
    flags: list[str]


def _is_figure(source: str) -> bool:
    return any(calls(statement, "explore") for statement in parse(source).body)


def _given(lab: Lab) -> list[Any]:
    """The lab's code that is neither an answer nor a check."""
    code = (cell for cell in lab.notebook.cells if cell.cell_type == "code")
    return [c for c in code if "nbgrader" not in c.metadata and c.id != "summary"]


def _is_own(cell: Cell, lab: Lab) -> bool:
    if not cell.code or cell.source.strip() in {c.source.strip() for c in _given(lab)}:
        return False
    if tasks := [t for t in lab.tasks if t.function in defined_functions(cell.source)]:
        stub = all(is_stub(cell.source, task.function) for task in tasks)
        return not stub or len(defined_functions(cell.source)) > len(tasks)
    only_checks = all(
        calls(line, "check", "summary") for line in parse(cell.source).body
    )
    return not (only_checks or _is_figure(cell.source))


def _versions(task: Task, own: list[Cell]) -> list[Cell]:
    """The last of these is the one that the student's kernel held."""
    found = (c for c in own if task.function in defined_functions(c.source))
    written = (cell for cell in found if not is_stub(cell.source, task.function))
    return sorted(written, key=lambda cell: cell.last_run)


def _written_answer(cells: list[Cell], lab: Lab) -> str:
    """The answer's cell, and any text between the question and our next cell."""
    ours = [cell.source for cell in lab.notebook.cells]
    place = lab.notebook.cells.index(lab.written)

    def resembles(cell: Cell, text: str) -> bool:  # releases differ a little in wording
        return (
            SequenceMatcher(None, cell.source.split(), text.split(), False).ratio()
            > 0.6
        )

    chosen = {k for k, cell in enumerate(cells) if cell.label == lab.written.id}
    asked = (k for k, cell in enumerate(cells) if resembles(cell, ours[place - 1]))
    for k in range(next(asked, len(cells)) + 1, len(cells)):
        if cells[k].code or any(
            resembles(cells[k], text) for text in ours[place + 1 :]
        ):
            break
        chosen.add(k)
    texts = (cells[k].source.replace(_PROMPT, "").strip() for k in sorted(chosen))
    return "\n\n".join(dict.fromkeys(filter(None, texts)))


def find_work(cells: list[Cell], lab: Lab) -> Work:
    own = [
        cell._replace(source=_SHELL.sub(r"\1pass", cell.source))
        for cell in cells
        if _is_own(cell, lab)
    ]
    answers, flags = {}, []
    for task in lab.tasks:
        versions = [cell.source for cell in _versions(task, own)]
        answers[task.name] = versions[-1] if versions else ""
        if len(set(versions)) > 1:
            flags.append(
                f"task {task.name} has several versions, and the last to run counts"
            )
    sources = list(dict.fromkeys(cell.source for cell in own))
    return Work(sources, answers, _written_answer(cells, lab), flags)


def _checked(task: Task) -> Any:
    """Importing the check anew defeats a cell that has redefined it."""
    cell = deepcopy(task.check)
    cell.source = _IMPORT + cell.source
    return cell


def _notebook(cells: list[Any], lab: Lab) -> Any:
    return new_notebook(
        cells=cells, metadata={"kernelspec": lab.notebook.metadata.kernelspec}
    )


def source_notebook(lab: Lab) -> Any:
    """What nbgrader takes the hidden tests from."""
    return _notebook([_checked(task) for task in lab.tasks], lab)


def submitted_notebook(work: Work, lab: Lab) -> Any:
    given = [cell.source for cell in _given(lab) if not _is_figure(cell.source)]
    stubs = [student_source(task.answer) for task in lab.tasks]
    sources = [_BEFORE, *given, *stubs, *work.own, _AFRESH]
    cells = [new_code_cell(source) for source in sources]
    for task in lab.tasks:
        cells += [
            new_code_cell(work.answers[task.name], id=task.answer.id),
            _checked(task),
        ]
    figures = (cell for cell in _given(lab) if _is_figure(cell.source))
    cells += [new_code_cell(cell.source, id=f"figure-{cell.id}") for cell in figures]
    return _notebook(cells, lab)
