"""Find the course that came with the library, and copy it out."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

# pyproject.toml puts the same files into the wheel.
_FILES = ("_config.yml", "_toc.yml", "LICENSE", "LICENSE-TEXT")
_FOLDERS = ("chapters", "labs")
_SOLUTIONS = Path("labs", "solutions")


class CourseError(RuntimeError):
    """A failure whose message is all that the user needs to see."""


def check_course(folder: Path) -> None:
    for name in ("_config.yml", "_toc.yml"):
        if not (folder / name).is_file():
            raise CourseError(
                f"There is no {name} in {folder}. "
                f'Write the course there with: marginbook copy "{folder}"'
            )


def copy_course(folder: Path, solutions: bool) -> tuple[list[Path], list[Path]]:
    """Write the missing files. Return them, and the ones that were found changed."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder for the course.")
    source, written, kept = course_source(), [], []
    for name in _contents(source):
        if name.is_relative_to(_SOLUTIONS) and not solutions:
            continue
        original, target = source / name, folder / name
        if name.suffix == ".ipynb" and target.with_suffix(".md").exists():
            kept.append(name.with_suffix(".md"))  # Sphinx refuses two files for a page
        elif not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            # Half a file, left by an interruption, would pass for the user's work.
            partial = target.with_name(f".{target.name}.partial")
            shutil.copyfile(original, partial)
            partial.replace(target)
            written.append(name)
        elif not target.is_file() or target.read_bytes() != original.read_bytes():
            kept.append(name)
    return written, kept


def course_source() -> Path:
    here = Path(__file__).resolve().parents[1]
    # An editable install runs from the checkout, which is the course.
    return here / "course" if (here / "course").is_dir() else here.parents[2]


def _contents(source: Path) -> Iterator[Path]:
    yield from map(Path, _FILES)
    for folder in _FOLDERS:
        for path in sorted((source / folder).rglob("*")):
            name = path.relative_to(source)
            litter = any(part.startswith((".", "__pycache__")) for part in name.parts)
            if path.is_file() and not litter:
                yield name
