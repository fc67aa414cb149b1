"""Write the students' feedback, and the page of written answers."""

from pathlib import Path
from typing import Any

import jinja2

from .lab import Lab
from .spreadsheet import Row
from .students import Student

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
)


def write_feedback(folder: Path, student: Student, row: Row, lab: Lab) -> None:
    title = f"{lab.name}: {student.name}"
    values = {"student": student, "row": row, "lab": lab, "title": title}
    _write(folder / student.page, "feedback.html", values)


def write_written_answers(path: Path, students: list[Student], lab: Lab) -> None:
    answers = [(s.name, s.work.written) for s in students if s.work]
    title = f"{lab.name}: the written answers"
    _write(path, "written.html", {"answers": answers, "lab": lab, "title": title})


def _write(path: Path, template: str, values: dict[str, Any]) -> None:
    page = _TEMPLATES.get_template(template).render(values)
    path.write_text(page, encoding="utf-8", errors="replace")
