"""Make the book whole again when pages have been taken out of `_toc.yml`."""

import posixpath
import re
from functools import cache
from pathlib import Path
from typing import Any

import nbformat

from .._course.contents import page_file, read_contents
from .._course.folder import course_source
from .._course.links import label_names

_LINK = re.compile(
    r"(?<!!)\[([^][]+)\]\(([\w./-]+)\.(?:ipynb|md)(?:#(?:cell-id=)?([\w-]+))?\)"
)
_ROLE = re.compile(r"\{(?:prf:ref|ref|eq)\}`([\w-]+)`")
_CITATION = re.compile(r" ?\{cite\}`([\w-]+)`")
_BIBLIOGRAPHY = "chapters/references"


@cache
def _text(folder: Path, page: str) -> str:
    path = page_file(folder, page)
    return path.read_text(encoding="utf-8-sig") if path else ""


class Omissions:
    """Only a page that exists, here or in the book, counts. A misspelt one warns."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.kept = {entry.name for entry in read_contents(folder)}
        self.dropped: dict[str, Path] = {}
        for course in (course_source(), folder):
            for path in (*course.glob("chapters/*.*"), *course.glob("labs/*.ipynb")):
                page = path.relative_to(course).with_suffix("").as_posix()
                if (
                    path.suffix in (".ipynb", ".md")
                    and page not in self.kept
                    and "." not in page
                ):
                    self.dropped[page] = path

    def _target(self, page: str, link: re.Match[str]) -> str:
        # A solution's links are written for the student copy, one folder up.
        folder = posixpath.dirname(page).removesuffix("/solutions")
        return posixpath.normpath(posixpath.join(folder, link[2]))

    def _is_dropped(self, target: str) -> bool:
        exists = target in self.dropped or page_file(self.folder, target)
        return bool(exists) and target not in self.kept

    def _link(self, page: str, link: re.Match[str]) -> str:
        target, label = self._target(page, link), link[3]
        if self._is_dropped(target):
            return link[1]
        if not (path := page_file(self.folder, target)):
            return link[0]
        # The user may have kept an older version of the page through an update.
        lacks = label and label not in _text(self.folder, target)
        older = lacks and label in _text(course_source(), target)
        return (
            f"[{link[1]}]({link[2]}{path.suffix})"
            if older or (path.suffix == ".md" and ".ipynb" in link[0])
            else link[0]
        )

    def _citation(self, page: str, citation: re.Match[str]) -> str:
        """This role needs a `bibliography` directive, which only release 0.1.0 had."""
        if any("{bibliography}" in _text(self.folder, kept) for kept in self.kept):
            return citation[0]
        if _BIBLIOGRAPHY not in self.kept:
            return ""
        path = posixpath.relpath(_BIBLIOGRAPHY, posixpath.dirname(page) or ".")
        known = f"({citation[1]})=" in _text(self.folder, _BIBLIOGRAPHY)
        return f" [(source)]({path}.ipynb#{citation[1]})" if known else citation[0]

    def _role(self, role: re.Match[str]) -> str:
        if any(
            re.search(rf"(label: |\(){role[1]}(?![\w-])", _text(self.folder, page))
            for page in self.kept
        ):
            return role[0]
        for page, path in self.dropped.items():
            if path.suffix == ".ipynb" and role[1] in path.read_text(
                encoding="utf-8-sig"
            ):
                names = label_names(page, nbformat.read(path, as_version=4))
                if role[1] in names:
                    return names[role[1]] or role[1]
        return role[0]

    def plain(self, page: str, text: str) -> str:
        """References to dropped pages become plain text."""
        text = _LINK.sub(lambda link: self._link(page, link), text)
        text = _CITATION.sub(lambda citation: self._citation(page, citation), text)
        return _ROLE.sub(self._role, text) if self.dropped else text

    def mapped(self, page: str, text: str) -> str:
        """The welcome page's tables lose their dropped entries, and then empty rows."""

        def entry(link: re.Match[str]) -> str:
            return "" if self._is_dropped(self._target(page, link)) else link[0]

        lines = []
        for line in text.split("\n"):
            if line.startswith("|") and _LINK.search(line):
                line = re.sub(
                    r"(?<=\|)( *<br>)+|(<br> *)+(?=\|)", "", _LINK.sub(entry, line)
                )
                if not _LINK.search(line):
                    continue
            lines.append(line)
        return "\n".join(lines)

    def hides(self, cell: Any) -> bool:
        """A cell with this tag speaks of the whole course."""
        parts = (
            page
            for page in self.dropped
            if re.match(r"chapters/(\d|interlude)|labs/", page)
        )
        return "whole-course" in cell["metadata"].get("tags", []) and any(parts)
