"""A lab's solution notebook, as the grader sees it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import nbformat

from .._course.folder import CourseError, course_source
from .code import defined_functions


class Task(NamedTuple):
    name: str  # such as "1.2"
    title: str
    function: str
    answer: Any  # the cell that holds the model answer
    check: Any
    points: float


@dataclass(frozen=True)
class Lab:
    path: Path
    notebook: Any
    tasks: list[Task]
    written: Any  # the cell that holds the model written answer

    @property
    def name(self) -> str:
        return self.path.stem.partition("-")[0]

    @property
    def written_points(self) -> float:
        return float(self.written.metadata.nbgrader.points)

    @property
    def points(self) -> float:
        return self.written_points + sum(task.points for task in self.tasks)


def find_lab(name: str) -> Lab:
    """A course in the current folder may have its own seeds, so it comes first."""
    if not (number := re.fullmatch(r"(?i)lab[ _-]?(\d+)(-.*)?", name)):
        raise CourseError(f"{name} is not a lab. Name one as in: marginbook grade lab1")
    for course in (Path.cwd(), course_source()):
        for path in sorted(course.glob(f"labs/solutions/lab{int(number[1])}-*.ipynb")):
            try:
                return _read(path)
            except (ValueError, KeyError, AttributeError) as error:
                raise CourseError(
                    f"{path} lacks a part of a lab's format: {error!r}"
                ) from None
    raise CourseError(
        f"There is no {name} in labs/solutions, here or in the library. The book has "
        "lab1 to lab9, but the site's zip leaves their solutions out."
    )


def _read(path: Path) -> Lab:
    notebook = nbformat.read(path, as_version=4)
    cells, tasks = {cell.id: cell for cell in notebook.cells}, []
    for key in re.findall(r"\bcheck-(\d+-\d+)", " ".join(cells)):
        answer, check, name = (
            cells[f"answer-{key}"],
            cells[f"check-{key}"],
            key.replace("-", "."),
        )
        title = re.search(r"Task [\d.]+: (.*)", cells[f"task-{key}"].source)
        function, *_ = defined_functions(answer.source)
        points = float(check.metadata.nbgrader.points)
        tasks.append(
            Task(name, title[1] if title else "", function, answer, check, points)
        )
    return Lab(path, notebook, tasks, cells["interpretation"])
