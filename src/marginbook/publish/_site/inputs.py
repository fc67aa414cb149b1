"""Which files of the course a notebook may read, so that an edit runs it again."""

import hashlib
import re
from pathlib import Path
from typing import Any

from .._course.folder import course_source, files_under

# In a checkout, these are the project's and not the course's.
_PROJECT = {
    "src",
    "tests",
    "docs",
    "benchmarks",
    "Makefile",
    "pyproject.toml",
    "biome.json",
}
_SETTINGS = {"_config.yml", "_toc.yml"}
_PAGES = {".ipynb", ".md", ".bib"}


def data_digests(course: Path) -> dict[Path, str]:
    skipped = _SETTINGS | (_PROJECT if course == course_source() else set())
    digests = {}
    for name in files_under(course):
        if name.parts[0] not in skipped:
            with open(course / name, "rb") as file:
                digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests


def inputs_digest(digests: dict[Path, str], notebook: Any) -> str:
    """The book's own notebooks read only the files that they name. Any other may read
    anything but the pages, by a pattern or through a module of its own.
    """
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    ours = any(cell.get("id") == "colab-setup" for cell in notebook.cells)
    searches = not ours or re.search(
        r"\b(glob|rglob|listdir|iterdir|open|read_\w+|load|loadtxt|load_table)\(", code
    )
    read = [
        f"{name.as_posix()} {digest}"
        for name, digest in digests.items()
        if name.name in code
        or (
            name.suffix == ".py"
            and re.search(rf"(import|from) {re.escape(name.stem)}\b", code)
        )
        or (searches and name.suffix not in _PAGES)
    ]
    return hashlib.sha256("\n".join(read).encode(errors="replace")).hexdigest()[:16]
