"""A lab's solution notebook, as the grader sees it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import nbformat

from .._course.folder import CourseError, course_source
from .statements import Statement, calls, needed_for, split_cell


class Task(NamedTuple):
    name: str  # such as "1.2"
    title: str
    function: str
    test: list[Statement]  # these raise an error unless the answer is right
    points: float


@dataclass(frozen=True)
class Lab:
    path: Path
    notebook: Any
    tasks: list[Task]
    written: Any  # the cell that holds the model written answer
    setup: list[Statement]
    code: list[Statement]  # the setup, the given code and the model answers

    @property
    def name(self) -> str:
        return self.path.stem.partition("-")[0]

    @property
    def written_points(self) -> float:
        return float(self.written.metadata.nbgrader.points)

    @property
    def points(self) -> float:
        return self.written_points + sum(task.points for task in self.tasks)

    @property
    def functions(self) -> list[str]:
        return [task.function for task in self.tasks]

    @property
    def is_the_librarys(self) -> bool:
        return self.path.is_relative_to(course_source())

    def code_for(self, names: set[str]) -> tuple[str, ...]:
        """Return the setup, and as much of the lab's own code as these names need."""
        needed, _ = needed_for(names, lambda n: (s for s in self.code if n in s.binds))
        return tuple(s.source for s in sorted({*self.setup, *needed}))


def find_lab(name: str, used_before: Path | None = None) -> Lab:
    """Find a lab: the one used before, the current folder's, or else the library's."""
    if not (number := re.fullmatch(r"(?i)lab[ _-]?(\d+)(-.*)?", name)):
        raise CourseError(f"{name} is not a lab. Name one as in: marginbook grade lab1")
    pattern = f"labs/solutions/lab{int(number[1])}-*.ipynb"
    paths = sorted(Path.cwd().glob(pattern))
    if not (used_before and used_before.match(pattern)):
        paths += sorted(course_source().glob(pattern))
    elif used_before.is_file():
        paths = [used_before]
    elif not paths:  # a course may have its own seeds, points and tests
        raise CourseError(
            f"These marks came from {used_before}, which is no longer there. "
            "Run the command in that course's folder."
        )
    if not paths:
        raise CourseError(
            f"There is no {name} in labs/solutions, here or in the library. The book "
            "has lab1 to lab9, but the site's zip leaves their solutions out."
        )
    try:
        return _read(paths[0])
    except (ValueError, KeyError, AttributeError) as error:
        raise CourseError(
            f"{paths[0]} lacks a part of a lab's format: {error!r}"
        ) from None


def _read(path: Path) -> Lab:
    notebook = nbformat.read(path, as_version=4)
    cells = {cell.id: cell for cell in notebook.cells}
    code = {
        cell.id: split_cell(cell.source, number)
        for number, cell in enumerate(notebook.cells)
        if cell.cell_type == "code"
    }
    tasks = []
    for key in re.findall(r"\bcheck-(\d+-\d+)", " ".join(cells)):
        title = re.search(r"Task [\d.]+: (.*)", cells[f"task-{key}"].source)
        answer = code[f"answer-{key}"]
        function, *_ = (s.name for s in answer if s.name and not s.is_import)
        # The bare call shows the student a report. The hidden test gives the mark.
        test = [s for s in code.pop(f"check-{key}") if not calls(s, "check")]
        if not test:
            raise ValueError(f"the cell check-{key} has no hidden test")
        points = float(cells[f"check-{key}"].metadata.nbgrader.points)
        name = key.replace("-", ".")
        tasks.append(Task(name, title[1] if title else "", function, test, points))
    given = [statement for cell in code.values() for statement in cell]
    return Lab(path, notebook, tasks, cells["interpretation"], code["setup"], given)
