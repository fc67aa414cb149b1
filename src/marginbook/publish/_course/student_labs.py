"""Make a student lab from its solution, and undo the work that someone did in one."""

import hashlib
from copy import deepcopy
from itertools import pairwise
from pathlib import Path

from .folder import SOLUTIONS, CourseError, course_source
from .notebooks import COLAB_CELL, Cell, Notebook, clear_outputs, is_chosen, read_page
from .solutions import is_answer, student_source

_FORMAT = 1


def _digest(lab: Notebook) -> str:
    """Outputs, empty cells and the cell that `make colab` rewrites are not work."""
    sources = [cell.source for cell in lab.cells if cell.id != COLAB_CELL]
    return hashlib.sha256("\0".join(filter(None, sources)).encode()).hexdigest()[:16]


def mark_unworked(lab: Notebook) -> None:
    lab.metadata.marginbook["digest"] = _digest(lab)


def is_unworked(lab: Notebook) -> bool:
    return bool(lab.metadata.get("marginbook", {}).get("digest") == _digest(lab))


def student_copy(solution: Notebook, path: Path) -> Notebook:
    """What nbgrader would release, cell for cell. `path` is for error messages."""
    if solution.metadata.get("marginbook", {}).get("format") != _FORMAT:
        raise CourseError(
            f'Mend {path}: its metadata needs "marginbook": {{"format": {_FORMAT}}}'
        )
    lab = deepcopy(solution)
    for number, cell in enumerate(lab.cells, start=1):
        role = cell.metadata.get("nbgrader", {})
        try:
            for region, key in (("SOLUTION", "solution"), ("HIDDEN TESTS", "grade")):
                if f"BEGIN {region}" in cell.source and not role.get(key):
                    raise ValueError(f"BEGIN {region} needs nbgrader's {key!r} set")
            cell.source = student_source(cell)
        except ValueError as error:
            raise CourseError(f"Mend {path}: in cell {number}, {error}") from None
        if role:
            cell.metadata["deletable"] = False
    clear_outputs(lab)
    mark_unworked(lab)
    return lab


def _original(folder: Path, name: str) -> Notebook | None:
    """The lab as the course in this folder would hand it out."""
    if (path := folder / SOLUTIONS / name).is_file():
        solution = read_page(path)
        if "marginbook" in solution.metadata:
            return student_copy(solution, path)
    # The library in a site's zip has the labs, but not their solutions.
    if folder == course_source() and (path := folder / "labs" / name).is_file():
        return lab if is_unworked(lab := read_page(path)) else None
    return None


def handed_out(folder: Path, file: str, lab: Notebook) -> tuple[Notebook, str]:
    """The lab without anyone's work, and a note of what was left out, if anything."""
    if not any(map(is_answer, lab.cells)) and "marginbook" not in lab.metadata:
        return lab, ""
    name = Path(file).name
    own = _original(folder, name)
    if is_unworked(lab):
        clear_outputs(lab)
        return own or lab, ""
    if not (original := own or _original(course_source(), name)):
        return lab, ""  # it is published like any page, without its answer cells' work
    cells = _restored(lab.cells, original.cells, keep_text=own is None)
    published = {cell.source for cell in cells}
    left_out = [
        str(number)
        for number, cell in enumerate(lab.cells, start=1)
        if cell.source.strip() and cell.source not in published
    ]
    original.cells = cells
    clear_outputs(original)
    note = (
        f"{file} is published as it is handed out, without your changes to cell "
        f"{', '.join(left_out)}. To publish a cell that is not an answer, give it "
        "the tag publish."
    )
    return original, note if left_out else ""


def _restored(cells: list[Cell], original: list[Cell], keep_text: bool) -> list[Cell]:
    """The original's cells, with the instructor's wording and chosen cells."""
    restored = {cell.id: [cell] for cell in original}  # each, with those added after it
    # An answer is easily typed into the question that stands above its own cell.
    questions = {
        question.id
        for question, answer in pairwise(original)
        if is_answer(answer) and answer.cell_type == "markdown"
    }
    opening: list[Cell] = []
    group = opening
    for cell in cells:
        if cell.id in restored:
            group = restored[cell.id]
            is_text = cell.cell_type == group[0].cell_type == "markdown"
            is_wording = keep_text and is_text and cell.id not in questions
            if (is_wording or is_chosen(cell)) and not is_answer(group[0]):
                group[0] = cell
        elif is_chosen(cell):
            group.append(cell)
    return opening + [cell for group in restored.values() for cell in group]
