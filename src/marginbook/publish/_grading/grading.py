"""Grade a class, and write its spreadsheet and feedback."""

import hashlib
import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jinja2
from joblib import Parallel, delayed

from .._course.folder import CourseError
from .._site.execution import library_fingerprint
from .arranging import Work, find_work
from .collecting import File, files_by_student
from .lab import Lab, find_lab
from .marking import Marks, mark, prepare_course
from .spreadsheet import (
    Row,
    computed_columns,
    entered_number,
    read_grades,
    write_grades,
)
from .submission import Unmarkable, read_submission
from .suspicion import suspicions

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
)


@dataclass
class _Student:
    name: str
    work: Work | None = None
    marks: Marks | None = None
    cause: str = ""  # why there are no marks
    flags: list[str] = field(default_factory=list)

    @property
    def page(self) -> str:
        """Any name but a plain one gets a digest, so that no two share a file."""
        plain = re.sub(r"[^a-z0-9_-]+", "-", self.name.lower()).strip("-")[:60]
        tail = "" if plain == self.name else f"-{_digest(self.name)[:6]}"
        return f"{plain or 'student'}{tail}.html"


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


def _student(name: str, files: list[File], lab: Lab) -> _Student:
    student = _Student(name.encode(errors="replace").decode())
    try:
        cells, student.flags = read_submission(files, lab)
        student.work = work = find_work(cells, lab)
        student.flags += [*work.flags, *suspicions(work, lab)]
    except (Unmarkable, RecursionError) as cause:
        student.work, student.cause = None, str(cause)
    return student


def _flag_second_files(students: list[_Student]) -> None:
    """In a flat folder, "ann (1)" is a second download of "ann"."""
    named = {student.name: student for student in students}
    for student in students:
        first = re.sub(r" ?\(\d\)$| - Copy$", "", student.name)
        if first != student.name and first in named:
            for one, other in (student, first), (named[first], student.name):
                one.flags.append(
                    f"may be one of two files from a student, with {other}"
                )


def _mark_safely(name: str, work: Work, lab: Lab, course: Path) -> tuple[str, Any]:
    try:
        return name, mark(work, lab, course)
    except Exception as error:  # one submission must never stop the rest
        return name, f"nbgrader failed on it ({error.__context__ or error!r})"


def _mark_all(students: list[_Student], lab: Lab, store: Path) -> Iterator[_Student]:
    """Marks are stored by the code that earned them, so a second run is quick."""
    version, waiting = (library_fingerprint(), lab.notebook), {}
    for student in students:
        if work := student.work:
            record = (
                store
                / f"{student.page}.{_digest(version, work.own, work.answers)}.json"
            )
            if not record.exists():
                waiting[student.name] = student, work, record
                continue
            student.marks = json.loads(record.read_bytes())
        yield student
    with TemporaryDirectory() as course:
        if waiting:
            prepare_course(lab, Path(course))
        jobs = (
            delayed(_mark_safely)(name, work, lab, Path(course))
            for name, (_, work, _) in waiting.items()
        )
        for name, result in Parallel(-1, batch_size=1, return_as="generator_unordered")(
            jobs
        ):
            student, _, record = waiting[name]
            if isinstance(result, str):
                student.cause = result
            else:
                student.marks = result
                record.with_suffix(".partial").write_text(json.dumps(result))
                record.with_suffix(".partial").replace(record)
            yield student


def _flag_changed_answer(student: _Student, old: Row, store: Path) -> None:
    """Until a mark is entered, keep a note of the answer that it will be for."""
    note, now = (
        store / f"{student.page}.written",
        _digest(student.work and student.work.written),
    )
    if not (old.get("written") and note.exists()):
        note.write_text(json.dumps([now, old.get("written", "")]))
        return
    marked, mark_then = json.loads(note.read_text())
    if mark_then not in ("", old["written"]):  # marked again
        marked = now
    note.write_text(json.dumps([marked, old["written"]]))
    if marked != now:
        student.flags.append("the written answer has changed since it was marked")


def _row(student: _Student, old: Row, lab: Lab) -> Row:
    row = old | dict.fromkeys(computed_columns(lab), "")
    points = student.marks["points"] if student.marks else {}
    row |= {f"task {name}": f"{value:g}" for name, value in points.items()}
    flags = [student.cause, *student.flags]
    reports = student.marks["reports"] if student.marks else {}
    flags += [
        f"task {name} was stopped" for name in reports if "was stopped" in reports[name]
    ]
    if student.work and not any([*student.work.answers.values(), *points.values()]):
        flags.append("no task is attempted")
    if student.marks or row.get("adjustment"):
        entered = sum(entered_number(row, name) for name in ("written", "adjustment"))
        row["score"] = f"{sum(points.values()) + entered:g}"
    return row | {
        "lab": lab.name,
        "student": student.name,
        "max_score": f"{lab.points:g}",
        "flags": "; ".join(filter(None, flags)),
        "feedback": student.page,
    }


def _write_page(path: Path, template: str, **values: Any) -> None:
    page = _TEMPLATES.get_template(template).render(unescape=html.unescape, **values)
    path.write_text(page, encoding="utf-8", errors="replace")


def grade(name: str, submissions: Path, out: Path) -> None:
    lab, grades, store = find_lab(name), out / "grades.csv", out / ".marked"
    if out.is_relative_to(submissions) or submissions.is_relative_to(out / "feedback"):
        raise CourseError("Choose a folder for --out that is outside the submissions.")
    read_grades(grades, lab)  # so that a slip in it is reported before the long wait
    with files_by_student(submissions) as files:
        students = [_student(who, theirs, lab) for who, theirs in files.items()]
    _flag_second_files(students)
    for folder in (store, out / "feedback"):
        folder.mkdir(parents=True, exist_ok=True)
    print(f"Marking against {lab.path}")
    for count, student in enumerate(_mark_all(students, lab, store), start=1):
        print(f"{count} of {len(students)}: {student.name!r}", flush=True)

    old, rows = read_grades(grades, lab), []  # marks may have been entered meanwhile
    for student in students:
        _flag_changed_answer(student, old.get(student.page, {}), store)
        rows.append(row := _row(student, old.pop(student.page, {}), lab))
        values = vars(student) | {"title": f"{lab.name}: {student.name}", "row": row}
        _write_page(out / "feedback" / student.page, "feedback.html", lab=lab, **values)
    rows += [
        row | {"flags": "not among this run's submissions"} for row in old.values()
    ]
    answers = [(s.name, s.work.written) for s in students if s.work]
    _write_page(
        out / "written.html",
        "written.html",
        title=f"{lab.name}: the written answers",
        lab=lab,
        answers=answers,
    )
    write_grades(grades, rows, lab)
    print(f"The marks are in {grades}. Flagged: {sum(bool(r['flags']) for r in rows)}.")
    print(f"The written answers are in {out / 'written.html'}.")
