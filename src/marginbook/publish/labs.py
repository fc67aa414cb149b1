"""Make the student labs from their solutions: `python -m marginbook.publish.labs`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ._course.folder import CourseError, write_file
from ._course.notebooks import page_text, read_page
from ._course.student_labs import is_unworked, student_copy


def _holds_work(copy: Path) -> bool:
    try:
        return copy.exists() and not is_unworked(read_page(copy))
    except CourseError:  # not one of ours, so not ours to replace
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
    try:
        copies = {
            options.folder / path.name: student_copy(read_page(path), path)
            for path in sorted(options.folder.glob("solutions/*.ipynb"))
        }
    except CourseError as error:
        sys.exit(f"Nothing was written. {error}")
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
    for path, lab in copies.items():
        if write_file(path, page_text(lab, path.name).encode()):
            print(f"Wrote {path}")


if __name__ == "__main__":
    main()
