"""The table that ends a lab: which tasks pass, and their points."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape

from ._check import judge
from ._report import show
from ._task import Function

_VERDICTS = {"✓": "passed", "✗": "not right yet", "○": "not attempted"}
_WRITTEN = "The written answer is worth 3 more, and a person marks it."


def summary(answers: Mapping[str, Function]) -> None:
    """Check a lab's tasks afresh, and show a table of those passed and their points.

    `answers` maps task ids to the reader's functions. The points are the book's: 3 for
    a task, and 2 for the sixth.
    """
    rows, earned, possible = [], 0, 0
    for task, function in answers.items():
        sign = judge(task, function).sign
        worth = 2 if task.endswith(".6") else 3
        points = worth * (sign == "✓")
        rows.append((task, f"{sign} {_VERDICTS[sign]}", f"{points} of {worth}"))
        earned, possible = earned + points, possible + worth
    passed = sum(verdict.startswith("✓") for _, verdict, _ in rows)
    show(_Table([*rows, ("Total", f"{passed} passed", f"{earned} of {possible}")]))


@dataclass(frozen=True)
class _Table:
    rows: list[tuple[str, str, str]]

    def __repr__(self) -> str:
        return "\n".join([*("{:7}{:17}{}".format(*row) for row in self.rows), _WRITTEN])

    def _repr_html_(self) -> str:
        def line(tag: str, cells: tuple[str, ...]) -> str:
            look = 'style="text-align:left;padding:.2em 1.5em .2em .4em"'
            inside = "".join(f"<{tag} {look}>{escape(c)}</{tag}>" for c in cells)
            return f"<tr>{inside}</tr>"

        *tasks, total = self.rows
        head = line("th", ("Task", "Result", "Points"))
        body = "".join(line("td", task) for task in tasks) + line("th", total)
        table = f'<table style="width:auto;margin:0 0 .6em">{head}{body}</table>'
        return f"{table}<p>{_WRITTEN}</p>"
