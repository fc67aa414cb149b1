"""Copy the course out, and bring a copy up to the installed release.

A copy's `.marginbook.json` records the version of each file that it was given, which is
how a changed file is told from an old one. Release 0.1.0 wrote none, so we keep its.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from importlib.metadata import version
from itertools import count
from pathlib import Path

from .folder import SOLUTIONS, CourseError, course_files, course_source

RECORD = ".marginbook.json"
_FIRST_RELEASE = json.loads(Path(__file__).with_name("files-0.1.0.json").read_bytes())


def _digest_of(contents: bytes) -> str:
    """Git on Windows changes the line endings, which is no work of the user's."""
    return hashlib.sha256(contents.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _digest(path: Path) -> str:
    return _digest_of(path.read_bytes()) if path.is_file() else ""


def _encoded(given: dict[str, str], offered: dict[str, str]) -> bytes:
    record = {"format": 1, "given": given, "offered": offered}
    return json.dumps(record, indent=1, sort_keys=True).encode()


def record_of(files: dict[str, bytes]) -> bytes:
    """The record for a new copy of these files."""
    return _encoded({name: _digest_of(data) for name, data in files.items()}, {})


def _write(target: Path, contents: bytes) -> None:
    """Half a file, left by an interruption, would pass for the user's work."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.partial")
    partial.write_bytes(contents)
    partial.replace(target)


class _Copy:
    def __init__(self, folder: Path) -> None:
        self.folder, self.source = folder, course_source()
        self.given: dict[str, str] = {}  # what each of the user's files began as
        self.offered: dict[str, str] = {}  # what was last put beside it
        if (path := folder / RECORD).exists():
            try:
                record = json.loads(path.read_bytes())
                self.given, self.offered = (
                    dict(record["given"]),
                    dict(record["offered"]),
                )
            except (ValueError, KeyError, TypeError):
                raise CourseError(
                    f"{path} is damaged. Delete it and try again. No work will be "
                    "lost, but more files will count as changed."
                ) from None
        elif (folder / "_toc.yml").exists():
            solved = (folder / SOLUTIONS).is_dir()
            names = (n for n in _FIRST_RELEASE if solved or "/solutions/" not in n)
            self.given = {name: _FIRST_RELEASE[name] for name in names}

    def save(self) -> None:
        _write(self.folder / RECORD, _encoded(self.given, self.offered))

    def give(self, name: Path) -> None:
        if _digest(self.folder / name) != _digest(self.source / name):
            _write(self.folder / name, (self.source / name).read_bytes())
        self.given[name.as_posix()] = _digest(self.source / name)

    def is_current(self, name: Path) -> bool:
        """Whether the user's file is the installed one, or began as it."""
        known = _digest(self.folder / name), self.given.get(name.as_posix())
        return _digest(self.source / name) in known

    def is_untouched(self, name: Path) -> bool:
        known = (
            record.get(name.as_posix())
            for record in (self.given, self.offered, _FIRST_RELEASE)
        )
        path = self.folder / name
        return not path.is_symlink() and _digest(path) in known

    def predecessor(self, name: Path) -> Path:
        """Some pages were once Markdown, and Sphinx refuses two files for one page."""
        old = name.with_suffix(".md")
        once = old.as_posix() in self.given or (self.folder / old).exists()
        return old if name.suffix == ".ipynb" and once else name

    def lacks_chapter(self, name: Path) -> bool:
        """A deck needs the labels of the chapter that it was written for."""
        chapter = Path("chapters", f"{name.stem}.ipynb")
        return name.parent.name == "slides" and not self.is_current(chapter)

    def offer(self, name: Path) -> Iterator[str]:
        new = _digest(self.source / name)
        if self.offered.get(name.as_posix()) == new:
            return
        marks = (f"new-{version('marginbook')}{f'-{k}' * (k > 1)}" for k in count(1))
        names = (name.with_name(f"{name.stem}.{mark}{name.suffix}") for mark in marks)
        free = (
            n
            for n in names
            if not os.path.lexists(self.folder / n) or _digest(self.folder / n) == new
        )
        _write(self.folder / (beside := next(free)), (self.source / name).read_bytes())
        self.offered[name.as_posix()] = new
        yield beside.as_posix()


def copy_course(folder: Path, solutions: bool) -> tuple[list[Path], list[Path]]:
    """Write the missing files. Return them, and the ones that were found changed."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder for the course.")
    if solutions and not (course_source() / SOLUTIONS).is_dir():
        raise CourseError(
            "This library came from the site's zip, which has no solutions."
        )
    copy, written, kept = _Copy(folder), [], []
    copy.save()  # or an interrupted copy would pass for one of release 0.1.0
    for name in course_files(solutions):
        if (old := copy.predecessor(name)) != name and (folder / old).exists():
            kept.append(old)
        elif os.path.lexists(folder / name):
            if _digest(folder / name) == _digest(copy.source / name):
                copy.give(name)
            else:
                kept.append(name)
        elif not copy.lacks_chapter(name):
            copy.give(name)
            written.append(name)
    copy.save()
    return written, kept


def _add(copy: _Copy, name: Path) -> Iterator[str]:
    if not copy.lacks_chapter(name):
        copy.give(name)
        yield f"Added {name.as_posix()}"
    elif (copy.folder / "chapters" / f"{name.stem}.ipynb").exists():
        for beside in copy.offer(name):
            yield f"This deck needs the new version of its chapter: {beside}"


def _replace(copy: _Copy, old: Path, name: Path) -> Iterator[str]:
    renamed = old != name
    in_the_way = (
        renamed and os.path.lexists(copy.folder / name) and not copy.is_current(name)
    )
    if copy.is_untouched(old) and not (in_the_way or copy.lacks_chapter(name)):
        copy.give(name)
        if renamed:
            (copy.folder / old).unlink()
            copy.given.pop(old.as_posix(), None)
        yield f"Replaced {old.as_posix()}" + f" with {name.as_posix()}" * renamed
    elif renamed or not copy.is_current(name):
        for beside in copy.offer(name):
            yield f"Kept your {old.as_posix()}. The new one is {beside}"


def _update(copy: _Copy, name: Path) -> Iterator[str]:
    old = copy.predecessor(name)
    if (
        old != name
        and (copy.folder / name).exists()
        and not (copy.folder / old).exists()
    ):
        copy.given.pop(old.as_posix())  # it has been replaced already
        old = name
    if _digest(copy.folder / old) == _digest(copy.source / name):
        copy.give(name)
    elif os.path.lexists(copy.folder / old):
        yield from _replace(copy, old, name)
    elif old.as_posix() not in copy.given:
        yield from _add(copy, name)
    elif not copy.is_current(name):
        yield f"Left deleted: {old.as_posix()}"


def update_course(folder: Path) -> Iterator[str]:
    """Yield a line for each thing done. Stopped at any point, it can be run again."""
    copy = _Copy(folder)
    if copy.source == folder:
        raise CourseError("This is the library's own checkout. Update it with git.")
    for name in course_files(solutions=(folder / SOLUTIONS).is_dir()):
        done = list(_update(copy, name))
        copy.save()
        yield from done
