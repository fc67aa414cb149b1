"""The course as it was released.

0.1.0 is `git archive` of its files at commit 37c2611, and 0.2.0 is what
`marginbook copy --solutions` wrote at commit a223da1.
"""

import zipfile
from pathlib import Path

import nbformat

ARCHIVE = zipfile.ZipFile(Path(__file__).with_name("course-0.1.0.zip"))
ARCHIVES = {
    "0.1.0": ARCHIVE,
    "0.2.0": zipfile.ZipFile(Path(__file__).with_name("course-0.2.0.zip")),
}


def text(name):
    return ARCHIVE.read(name).decode()


def notebook(name):
    return nbformat.reads(text(name), as_version=4)


def notebooks(folder):
    paths = map(Path, ARCHIVE.namelist())
    inside = (path for path in paths if path.parent == Path(folder))
    return sorted(path.as_posix() for path in inside if path.suffix == ".ipynb")
