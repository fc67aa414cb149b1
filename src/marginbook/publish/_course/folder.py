"""Find the course that came with the library, and say what is in it."""

import os
from collections.abc import Iterator
from pathlib import Path

# pyproject.toml puts the same files into the wheel.
_FILES = ("_config.yml", "_toc.yml", "LICENSE", "LICENSE-TEXT", "constraints.txt")
_FOLDERS = ("chapters", "labs")
SOLUTIONS = Path("labs", "solutions")


class CourseError(RuntimeError):
    """A failure whose message is all that the user needs to see."""


def check_course(folder: Path) -> None:
    for name in ("_config.yml", "_toc.yml"):
        if not (folder / name).is_file():
            raise CourseError(
                f"There is no {name} in {folder}. "
                f'Write the course there with: marginbook copy "{folder}"'
            )


def course_source() -> Path:
    here = Path(__file__).resolve().parents[1]
    # An editable install runs from the checkout, which is the course.
    return here / "course" if (here / "course").is_dir() else here.parents[2]


def files_under(folder: Path) -> Iterator[Path]:
    """Relative to the folder, without hidden files, builds or environments."""
    for path in sorted(folder.iterdir()) if folder.is_dir() else []:
        litter = path.name.startswith((".", "__pycache__", "_build"))
        if litter or os.path.exists(path / "pyvenv.cfg"):
            continue
        if path.is_file():
            yield Path(path.name)
        elif not path.is_symlink():
            yield from (path.name / name for name in files_under(path))


def course_files(solutions: bool) -> Iterator[Path]:
    """The names of the files that came with the library."""
    source = course_source()
    yield from (Path(name) for name in _FILES if (source / name).is_file())
    for folder in _FOLDERS:
        for name in files_under(source / folder):
            if solutions or not (folder / name).is_relative_to(SOLUTIONS):
                yield folder / name
