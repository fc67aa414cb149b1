"""Make the student labs from their solutions: `python -m marginbook.publish.labs`.

The result is what nbgrader would release, cell for cell, but nbgrader is not needed.
"""

import argparse
import hashlib
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ._course.colab import CELL_ID

_FORMAT = 1
_CODE_STUB = ["# YOUR CODE HERE", "raise NotImplementedError()"]
_TEXT_STUB = ["YOUR ANSWER HERE"]


def _replace(lines: list[str], region: str, stub: list[str]) -> list[str]:
    kept, inside = [], False
    for line in lines:
        if f"BEGIN {region}" in line or f"END {region}" in line:
            if inside == (f"BEGIN {region}" in line):
                raise ValueError(f"{line.strip()!r} has no partner")
            inside = not inside
            indent = line[: len(line) - len(line.lstrip())]
            kept += [indent + text for text in stub if inside]
        elif not inside:
            kept.append(line)
    if inside:
        raise ValueError(f"BEGIN {region} has no partner")
    return kept


def student_source(cell: dict[str, Any]) -> str:
    source, role = "".join(cell["source"]), cell["metadata"].get("nbgrader", {})
    stub = _CODE_STUB if cell["cell_type"] == "code" else _TEXT_STUB
    for region, key in (("SOLUTION", "solution"), ("HIDDEN TESTS", "grade")):
        if f"BEGIN {region}" in source and not role.get(key):
            raise ValueError(f"BEGIN {region} needs nbgrader's {key!r} set to true")
    lines = _replace(source.split("\n"), "SOLUTION", stub)
    if role.get("solution") and "BEGIN SOLUTION" not in source:
        lines = stub
    return "\n".join(_replace(_replace(lines, "HIDDEN TESTS", []), "MARK SCHEME", []))


def _digest(notebook: dict[str, Any]) -> str:
    """Outputs, empty cells and the cell that `make colab` rewrites are not work."""
    cells = [cell for cell in notebook["cells"] if cell.get("id") != CELL_ID]
    sources = ["".join(cell["source"]) for cell in cells]
    return hashlib.sha256("\0".join(filter(None, sources)).encode()).hexdigest()[:16]


def _student_copy(solution: Path) -> str:
    notebook = json.loads(solution.read_text(encoding="utf-8"))
    if notebook["metadata"].get("marginbook", {}).get("format") != _FORMAT:
        raise ValueError(f'its metadata needs "marginbook": {{"format": {_FORMAT}}}')
    for number, cell in enumerate(notebook["cells"], start=1):
        try:
            cell["source"] = student_source(cell).splitlines(keepends=True)
        except ValueError as error:
            raise ValueError(f"in cell {number}, {error}") from None
        if "nbgrader" in cell["metadata"]:
            cell["metadata"]["deletable"] = False
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    notebook["metadata"].pop("widgets", None)  # saved figures would show the answers
    notebook["metadata"]["marginbook"]["digest"] = _digest(notebook)
    return json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def _holds_work(copy: Path) -> bool:
    try:
        notebook = json.loads(copy.read_text(encoding="utf-8"))
        return bool(notebook["metadata"]["marginbook"]["digest"] != _digest(notebook))
    except FileNotFoundError:
        return False
    except (ValueError, KeyError, TypeError):  # not one of ours, so not ours to replace
        return True


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m marginbook.publish.labs",
        description="Make the student labs from those in FOLDER/solutions.",
    )
    parser.add_argument("folder", nargs="?", type=Path, default=Path("labs"))
    parser.add_argument(
        "--force", action="store_true", help="overwrite labs that hold someone's work"
    )
    options = parser.parse_args(arguments)
    copies = {}
    for solution in sorted(options.folder.glob("solutions/*.ipynb")):
        try:
            copies[options.folder / solution.name] = _student_copy(solution)
        except (ValueError, KeyError) as error:
            sys.exit(f"Nothing was written. Mend {solution}: {error}")
    if not copies:
        sys.exit(
            f"There are no notebooks in {options.folder / 'solutions'}. Run this in "
            "the book's folder, or name the folder of labs."
        )
    if not options.force and (worked := [str(c) for c in copies if _holds_work(c)]):
        sys.exit(
            f"Nothing was written, because someone has worked in {', '.join(worked)}. "
            "Move that work elsewhere, or add --force to overwrite it."
        )
    for copy, text in copies.items():
        if not copy.exists() or copy.read_bytes() != text.encode():
            copy.write_bytes(text.encode())
            print(f"Wrote {copy}")


if __name__ == "__main__":
    main()
