"""Choose the one notebook to mark from a student's files, and read its cells."""

import json
import re
from collections import Counter
from typing import Any, NamedTuple

from .code import defined_functions
from .collecting import File
from .lab import Lab

MOST_BYTES = 50_000_000


class Cell(NamedTuple):
    code: bool
    source: str
    label: str  # its id in the lab, if it has kept one
    last_run: int  # its execution count, or 0


class Unmarkable(Exception):
    """The message is the cause, for the instructor."""


def _cell(stored: dict[str, Any]) -> Cell:
    count, role = (
        stored.get("execution_count"),
        (stored.get("metadata") or {}).get("nbgrader"),
    )
    return Cell(
        code=stored["cell_type"] == "code",
        source="".join(stored.get("source", ""))
        .replace("\r\n", "\n")
        .encode(errors="replace")
        .decode(),
        label=str((role or {}).get("grade_id") or stored.get("id") or ""),
        last_run=count if isinstance(count, int) else 0,
    )


def _read(file: File, lab: Lab) -> list[Cell]:
    if file.size > MOST_BYTES:
        raise Unmarkable(f"is over the limit of {MOST_BYTES / 1e6:g} MB")
    try:
        data = file.read()
    except Exception as error:  # a zip's decompressors share no narrower class
        raise Unmarkable(f"is unreadable ({error})") from None
    try:
        cells = [_cell(stored) for stored in json.loads(data)["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        state = "cut short, damaged or not a notebook" if data.strip() else "empty"
        raise Unmarkable(f"is unreadable: it is {state}") from None
    code = "\n".join(cell.source for cell in cells if cell.code)
    labs = Counter(re.findall(r"""check\(\s*["'](\d+)\.\d""", code))
    named = [f"lab{number}" for number, _ in labs.most_common(1)]
    answered = set(defined_functions(code)) & {task.function for task in lab.tasks}
    if named not in ([], [lab.name]) and 2 * len(answered) < len(lab.tasks):
        raise Unmarkable(f"is the wrong lab: it is {named[0]}")
    if not named and not answered:
        raise Unmarkable(f"is the wrong lab: it has none of {lab.name}'s tasks")
    return cells


def read_submission(files: list[File], lab: Lab) -> tuple[list[Cell], list[str]]:
    """The cells to mark, and flags for the notebooks that were set aside."""
    # A browser or a mail program may have added a suffix.
    notebooks = [
        f for f in files if {".ipynb", ".json"} & {*map(str.lower, f.path.suffixes)}
    ]
    if not notebooks:
        sent = ", ".join(file.path.name for file in files[:5])
        raise Unmarkable(f"no notebook was handed in, only {sent}")
    found, flags = {}, []
    for file in notebooks:
        try:
            found[file.path] = _read(file, lab)
        except Unmarkable as cause:
            flags.append(f"the file {file.path.name} {cause}")
    if not found:
        raise Unmarkable("; ".join(flags))
    cells, *others = found.values()
    if others:
        names = ", ".join(map(str, found))
        if any(
            [c.source for c in other] != [c.source for c in cells] for other in others
        ):
            raise Unmarkable(f"two or more different notebooks: {names}. Keep only one")
        flags.append(f"two or more copies of one notebook: {names}")
    return cells, flags
