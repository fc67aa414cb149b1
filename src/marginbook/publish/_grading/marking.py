"""Run nbgrader. Each student gets a course of their own, so none can stop another."""

import logging
import os
import re
import shutil
import sysconfig
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypedDict

import nbformat
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import Execute
from traitlets.config.loader import Config, PyFileConfigLoader

from .._course.folder import course_source
from .._site.execution import private_connection
from .arranging import Work, source_notebook, submitted_notebook
from .lab import Lab

_PICTURE = re.compile(r'<img src="data:image/png;base64,([\w+/=]+)" alt="([^"]*)"')


class Marks(TypedDict):
    points: dict[str, float]  # by task
    reports: dict[str, str]  # by task: why it failed
    figures: list[tuple[str, str]]  # a PNG in base 64, and its description


class _ExecutePastCrashes(Execute):  # type: ignore[misc]
    """If a cell kills or hangs the kernel, start again with that cell as an error."""

    def preprocess(self, notebook: Any, resources: Any) -> Any:
        self._fatal: dict[str, str] = {}
        self._running = ""
        while True:
            try:
                self.km = self.kc = None
                return super().preprocess(notebook, resources)
            except (CellTimeoutError, DeadKernelError) as error:
                if self._running in self._fatal:
                    raise
                slow = isinstance(error, CellTimeoutError)
                cause = (
                    f"ran for over {self.timeout} seconds" if slow else "crashed Python"
                )
                self._fatal[self._running] = f"Your code {cause}, and was stopped."

    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> Any:
        if cause := self._fatal.get(cell.source):
            details = {"ename": "Stopped", "evalue": cause, "traceback": []}
            cell.outputs = [nbformat.v4.new_output("error", **details)]
            return cell, resources
        self._running = cell.source
        return super().preprocess_cell(cell, resources, index)

    def output(self, outputs: Any, message: Any, display: Any, index: int) -> Any:
        """Printing may never end, and nbgrader gives nothing to a cell that warns."""
        kind = message["msg_type"]
        if kind == "error" or (kind != "stream" and len(outputs) < 20):
            return super().output(outputs, message, display, index)
        return None


def _convert(converter: Any, course: Path, **settings: Any) -> CourseDirectory:
    file = course_source() / "labs" / "nbgrader_config.py"
    config = PyFileConfigLoader(str(file)).load_config()
    config.merge(private_connection(str(course)))
    config.Execute.update(interrupt_on_timeout=False, shutdown_kernel="immediate")
    config.GenerateAssignment.create_assignment = True
    directory = CourseDirectory(root=str(course), assignment_id="lab")
    quiet = logging.Logger("nbgrader", logging.CRITICAL)
    with warnings.catch_warnings(action="ignore"):  # SQLAlchemy's, about nbgrader
        converter(directory, config=Config(config), log=quiet, **settings).start()
    return directory


def _write(notebook: Any, folder: Path) -> None:
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / "lab.ipynb")


def prepare_course(lab: Lab, course: Path) -> None:
    # nbgrader runs the program alembic, which only an active environment can find.
    os.environ["PATH"] = os.pathsep.join(
        [sysconfig.get_path("scripts"), os.environ["PATH"]]
    )
    _write(source_notebook(lab), course / "source" / "lab")
    _convert(GenerateAssignment, course)


def mark(work: Work, lab: Lab, prepared: Path) -> Marks:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        course = Path(shutil.copytree(prepared, scratch, dirs_exist_ok=True))
        _write(submitted_notebook(work, lab), course / "submitted" / "student" / "lab")
        steps = Autograde.autograde_preprocessors.default()
        steps = [_ExecutePastCrashes if step is Execute else step for step in steps]
        directory = _convert(Autograde, course, autograde_preprocessors=steps)
        with Gradebook(directory.db_url) as gradebook:
            grades = gradebook.find_submission_notebook("lab", "lab", "student").grades
            points = {grade.name: float(grade.score) for grade in grades}
        marked = nbformat.read(
            course / "autograded/student/lab/lab.ipynb", as_version=4
        )
    cells = {cell.id: cell for cell in marked.cells}
    return Marks(
        points={task.name: points[task.check.id] for task in lab.tasks},
        reports={
            t.name: _report(cells[t.answer.id], cells[t.check.id]) for t in lab.tasks
        },
        figures=[
            picture
            for cell in marked.cells
            for output in cell.outputs
            if cell.id.startswith("figure-")
            if (page := output.get("data", {}).get("text/html", "")).startswith("<img")
            for picture in _PICTURE.findall(page)
        ],
    )


def _report(answer: Any, check: Any) -> str:
    """The errors' messages. Their tracebacks would show the hidden seeds."""
    errors = [o for c in (answer, check) for o in c.outputs if o.output_type == "error"]
    names = (
        "" if e.ename in ("AssertionError", "Stopped") else f"{e.ename}: "
        for e in errors
    )
    texts = (
        name + error.evalue[:4000] for name, error in zip(names, errors, strict=True)
    )
    return "\n\n".join(dict.fromkeys(texts))
