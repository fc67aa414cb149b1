"""grades.csv, which the grader writes and the instructor adds to."""

import csv
import io
import math
import re
from pathlib import Path

from ...tables._text import read_text
from .._course.folder import CourseError
from .lab import Lab

Row = dict[str, str]
_FORMULA = r"\s*[=+\-@\t\r]"
_NUMBER = r"-?\d*[.,]?\d+"


def computed_columns(lab: Lab) -> list[str]:
    tasks = [f"task {task.name}" for task in lab.tasks]
    return ["lab", "student", "score", "max_score", "flags", *tasks, "feedback"]


def entered_number(row: Row, column: str) -> float:
    return float(row.get(column, "").replace(",", ".") or 0)


def read_grades(path: Path, lab: Lab) -> dict[str, Row]:
    """The rows by their feedback page, since a spreadsheet may respell 007 as 7."""
    if not path.exists():
        return {}
    try:
        header, *lines = read_text(path.read_bytes(), "feedback")[0]
    except ValueError as error:
        raise CourseError(
            f"{path} cannot be read, and is left alone: {error}"
        ) from None
    rows: dict[str, Row] = {}
    for line in lines:
        cells = (re.sub(f"^'(?={_FORMULA})", "", str(cell)) for cell in line.cells)
        row = dict(zip(map(str, header.cells), cells, strict=False))
        place = f"Row {line.number} of {path}"
        if row.get("lab") != lab.name or row.get("feedback", "") in ("", *rows):
            raise CourseError(
                f"{place} was not written for {lab.name}, or has lost its lab or "
                "feedback column. Restore it, or choose another folder for --out."
            )
        ranges = {
            "written": (0, lab.written_points),
            "adjustment": (-lab.points, lab.points),
        }
        for column, (least, most) in ranges.items():
            typed = row.get(column, "").removeprefix("+")
            number = (
                entered_number(row, column)
                if re.fullmatch(f"({_NUMBER})?", typed)
                else math.nan
            )
            if not least <= number <= most:
                raise CourseError(
                    f"{place} has {typed!r} under {column}, "
                    f"which takes a number from {least:g} to {most:g}."
                )
        rows[row["feedback"]] = row
    return rows


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell such as =1+1, but shows one after a quote."""
    return (
        f"'{cell}"
        if re.match(_FORMULA, cell) and not re.fullmatch(_NUMBER, cell)
        else cell
    )


def write_grades(path: Path, rows: list[Row], lab: Lab) -> None:
    *first, last = computed_columns(lab)
    named = [*first, "written", "adjustment", "comment", last]
    columns = list(dict.fromkeys([*named, *(name for row in rows for name in row)]))
    writer = csv.writer(text := io.StringIO())
    writer.writerows(
        [_as_text(row.get(name, "")) for name in columns]
        for row in [dict(zip(columns, columns, strict=True)), *rows]
    )
    draft = path.with_name(f".{path.name}.partial")
    draft.write_bytes(text.getvalue().encode("utf-8-sig"))  # or Excel garbles accents
    if path.exists():
        path.with_suffix(".previous.csv").write_bytes(path.read_bytes())
    draft.replace(path)
