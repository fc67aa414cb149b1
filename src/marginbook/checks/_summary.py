"""The table that ends a lab: which tasks pass, and their points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from ._check import judge
from ._report import Report, show
from ._task import Function, find

_VERDICTS = {"✓": "passed", "✗": "not right yet", "○": "not attempted"}
_WRITTEN = "A person marks the written answer, so it is not counted here."


def summary(
    answers: Mapping[str, Function | None], *, points: Sequence[float] | None = None
) -> None:
    """Check a lab's tasks afresh, and show a table of those passed.

    `answers` maps task ids to the reader's functions, or to None for one whose cell
    has not been run. `points` says what each is worth, in the same order.
    """
    if points is not None and len(points) != len(answers):
        raise ValueError(f"points must have {len(answers)} numbers, one for each task")
    rows, passes, notes = [["Task", "Result"]], [], []
    for task, function in answers.items():
        if function is None or not callable(function):
            report = Report("○", "")
            notes.append(f"Task {task}: run the cell that defines {find(task).name}.")
        else:
            report = judge(task, function)
        for _, place in report.loop:
            notes.append(f"{report.headline} It was {' '.join(place.split())}")
        rows.append([task, f"{report.sign} {_VERDICTS[report.sign]}"])
        passes.append(report.passed)
    rows.append(["Total", f"{sum(passes)} passed"])
    if points is not None:
        for row, text in zip(rows, _points_column(points, passes), strict=True):
            row.append(text)
    show(_Table(rows, [*notes, _WRITTEN]))


def _points_column(points: Sequence[float], passes: Sequence[bool]) -> list[str]:
    earned = [worth if ok else 0 for worth, ok in zip(points, passes, strict=True)]
    pairs = [*zip(earned, points, strict=True), (sum(earned), sum(points))]
    return ["Points", *(f"{got:g} of {worth:g}" for got, worth in pairs)]


@dataclass(frozen=True)
class _Table:
    rows: list[list[str]]  # the headings, the tasks and the total
    notes: list[str]

    def __repr__(self) -> str:
        lines = ("".join(cell.ljust(17) for cell in row) for row in self.rows[1:])
        return "\n".join([*map(str.rstrip, lines), *self.notes])

    def _repr_html_(self) -> str:
        def line(tag: str, cells: list[str]) -> str:
            look = 'style="text-align:left;padding:.2em 1.5em .2em .4em"'
            inside = "".join(f"<{tag} {look}>{escape(c)}</{tag}>" for c in cells)
            return f"<tr>{inside}</tr>"

        head, *tasks, total = self.rows
        body = "".join(line("td", task) for task in tasks)
        rows = line("th", head) + body + line("th", total)
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return f'<table style="width:auto;margin:0 0 .6em">{rows}</table>{notes}'
