"""Find each student's files in a folder or a zip. Nothing is unpacked or written."""

import re
import unicodedata
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from .._course.folder import CourseError

MOST_UNZIPPED, MOST_FILES = 2_000_000_000, 20_000
_MOODLE = re.compile(r"(.+)_(\d+)_assignsubmission_.*")
_CANVAS = re.compile(r"(.+?)_(?:(?i:late)_)?(\d+)_\d+_.+")


class File(NamedTuple):
    path: PurePosixPath
    size: int
    read: Callable[[], bytes]


@contextmanager
def files_by_student(submissions: Path) -> Iterator[dict[str, list[File]]]:
    """The files can be read until the block ends."""
    if submissions.is_dir():
        yield _group(list(_in_folder(submissions)), zipped=False)
        return
    try:
        archive = zipfile.ZipFile(submissions)
    except (OSError, zipfile.BadZipFile):
        state = (
            "is neither a folder nor a whole zip"
            if submissions.exists()
            else "does not exist"
        )
        raise CourseError(f"{submissions} {state}.") from None
    with archive:
        yield _group(_in_zip(archive), zipped=True)


def _is_litter(path: PurePosixPath) -> bool:
    hidden = (
        part.startswith((".", "__MACOSX")) and part != ".." for part in path.parts
    )
    return any(hidden) or path.name.lower() in ("thumbs.db", "desktop.ini")


def _in_folder(folder: Path) -> Iterator[File]:
    for path in sorted(folder.rglob("*")):
        name = PurePosixPath(path.relative_to(folder).as_posix())
        if _is_litter(name):
            continue
        if path.is_file():
            yield File(name, path.stat().st_size, path.read_bytes)
        elif path.parent == folder and path.is_dir() and not any(path.iterdir()):
            yield File(name / "nothing", 0, bytes)  # so that the student is flagged


def _in_zip(archive: zipfile.ZipFile) -> list[File]:
    members = [member for member in archive.infolist() if not member.is_dir()]
    if len(members) > MOST_FILES or sum(m.file_size for m in members) > MOST_UNZIPPED:
        raise CourseError(
            f"The zip is over the limit of {MOST_UNZIPPED / 1e9:g} GB unzipped, or of "
            f"{MOST_FILES:,} files. Unzip it yourself, and name the folder."
        )
    files = []
    for member in members:
        path = PurePosixPath(
            member.filename.replace("\\", "/").lstrip("/") or "unnamed"
        )
        if not _is_litter(path):
            files.append(File(path, member.file_size, partial(archive.read, member)))
    # Zipping a folder of submissions puts that folder round them all.
    while sum(file.path.suffix == ".ipynb" for file in files) > 1:
        tops = {file.path.parts[0] for file in files}
        nested = all(len(file.path.parts) > 1 for file in files)
        if len(tops) > 1 or not nested or _MOODLE.fullmatch(top := tops.pop()):
            break
        files = [file._replace(path=file.path.relative_to(top)) for file in files]
    return files


def _identity(path: PurePosixPath, zipped: bool) -> tuple[str, str]:
    """The student's name, and their number if Moodle or Canvas gives one."""
    top, flat = unicodedata.normalize("NFC", path.parts[0]), len(path.parts) == 1
    if match := _MOODLE.fullmatch(top) or (zipped and flat and _CANVAS.fullmatch(top)):
        return match[1], match[2]
    return PurePosixPath(top).stem.removesuffix(".ipynb") if flat else top, ""


def _group(files: list[File], zipped: bool) -> dict[str, list[File]]:
    if not files:
        raise CourseError("There are no submissions there.")
    groups = defaultdict(list)
    for file in files:
        groups[_identity(file.path, zipped)].append(file)
    uses = Counter(name for name, _ in groups)
    return {
        f"{name} ({number})" if uses[name] > 1 and number else name: group
        for (name, number), group in sorted(groups.items())
    }
