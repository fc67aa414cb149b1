"""Say where a reference leads, and what it is called, from what Sphinx has read."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import quote

from docutils.nodes import make_id

from .copying import is_current
from .course import PAGE_SUFFIXES, Course, chapter_number, page_name
from .folder import SOLUTIONS, CourseError, course_source
from .markup import Reference
from .notebooks import read_page
from .numbers import NUMBER, stored_labels
from .reference_pages import BIBLIOGRAPHY, Result, read_works

_KINDS = (
    "algorithm|assumption|axiom|conjecture|corollary|criterion|definition|example|"
    "exercise|figure|lemma|notation|observation|property|proposition|remark|section|"
    "theorem"
)
_NAME = re.compile(rf"(?i:{_KINDS})\s{NUMBER}|\({NUMBER}\)")
_CHAPTER = re.compile(r"[Cc]hapter \d+|[Tt]he interlude")


class PageLabels(NamedTuple):
    """What we add to Sphinx's environment for each page."""

    file: str
    anchors: set[str]
    figures: dict[str, str]  # each figure's number, by its cell's tag
    results: list[Result]


class Place(NamedTuple):
    file: str  # the page, deck or download; empty if the site does not have it
    anchor: str = ""
    kind: str = ""  # such as "theorem", "equation" or "citation"
    number: str = ""  # such as "2.7", or a citation's year
    title: str = ""

    @property
    def name(self) -> str:
        """What a reference with no text of its own is shown as."""
        if self.kind == "citation":
            return self.number
        if self.kind == "equation" and self.number:
            return f"({self.number})"
        if self.number:
            return f"{self.kind.title()} {self.number}"
        return self.title or self.kind.title()

    def renewed(self, text: str) -> str:
        """A link's text, with this place's number in place of a stored one."""
        if not text:
            return self.title or self.name
        if self.kind == "citation":
            return re.sub(r"^\d{4}$", self.number, text)
        chapter = chapter_number(page_name(self.file))
        if self.anchor and chapter is not None and _CHAPTER.fullmatch(text):
            name = "The interlude" if chapter == "I" else f"Chapter {chapter}"
            return _in_case_of(text, name)
        if self.number and re.fullmatch(NUMBER, text):
            return self.number
        if self.number or (self.kind and not self.file):
            return _NAME.sub(lambda old: _in_case_of(old[0], self.name), text, count=1)
        return text


def _in_case_of(old: str, new: str) -> str:
    return new[0].lower() + new[1:] if old[0].islower() else new


class Labels:
    """The labels of a course that Sphinx has read into `env`, and numbered."""

    def __init__(self, course: Course, env: Any) -> None:
        self.course = course
        self.files = {page: env.marginbook_pages[page].file for page in env.all_docs}
        self._env = env
        # Only a figure's label, which is its cell's tag, may be on several pages.
        self._places: dict[str, dict[str, Place]] = defaultdict(dict)
        for label, page, place in self._read_by_sphinx():
            self._places[label.lower()][page] = place
        for label, page, place in self._left_out():
            if place.kind == "figure" or label.lower() not in self._places:
                self._places[label.lower()].setdefault(page, place)

    def _read_by_sphinx(self) -> Iterator[tuple[str, str, Place]]:
        """Where a label comes twice, the later place says more."""
        env, domains = self._env, self._env.domaindata

        def at(
            label: str, page: str, anchor: str, kind: str = "", series: str = ""
        ) -> Any:
            number = env.toc_fignumbers.get(page, {}).get(series, {}).get(anchor, ())
            file = self.files.get(page, "")
            return label, page, Place(file, anchor, kind, ".".join(map(str, number)))

        for name, entry in domains["py"]["objects"].items():
            yield at(name, entry.docname, entry.node_id)
        for label, (page, anchor) in domains["std"]["anonlabels"].items():
            title = domains["std"]["labels"].get(label, ("", "", ""))[2]
            number = env.toc_secnumbers.get(page, {}).get(f"#{anchor}") or ()
            place = Place(self.files.get(page, f"{page}.html"), anchor, "section")
            yield (
                label,
                page,
                place._replace(number=".".join(map(str, number)), title=str(title)),
            )
        for label, result in getattr(env, "proof_list", {}).items():
            kind, series = result["realtype"], result["countertype"]
            yield at(label, result["docname"], label, kind, series)
        for label, entry in getattr(env, "sphinx_exercise_registry", {}).items():
            anchor = entry["node"]["ids"][0]
            yield at(label, entry["docname"], anchor, entry["type"], "exercise")
        for label, (page, _) in domains["math"]["objects"].items():
            yield at(
                label, page, make_id(f"equation-{label}"), "equation", "displaymath"
            )
        for page, read in env.marginbook_pages.items():
            for label, number in read.figures.items():
                yield label, page, Place(read.file, label, "figure", number)
        for key, work in read_works(self.course).entries.items():
            anchor = make_id(key) if make_id(key) in self._anchors(BIBLIOGRAPHY) else ""
            file, year = self.files.get(BIBLIOGRAPHY, ""), work.fields.get("year", key)
            yield key, BIBLIOGRAPHY, Place(file, anchor, "citation", year)

    def _left_out(self) -> Iterator[tuple[str, str, Place]]:
        """The labels of dropped pages, and of later versions of kept ones."""
        folder = self.course.folder
        for home in dict.fromkeys([folder, course_source()]):
            for path in sorted(home.glob("chapters/*.ipynb")):
                name = path.relative_to(home)
                is_dropped = (page := page_name(name.as_posix())) not in self.files
                if is_dropped or (home != folder and not is_current(folder, name)):
                    try:
                        found = list(stored_labels(read_page(path)))
                    except CourseError:  # a draft that is not in the contents
                        continue
                    for label, _, kind, number in found:
                        # A later version's number would name some other result here.
                        if is_dropped and number:
                            yield label, page, Place("", "", kind, number)
                        else:
                            title = f"{kind.title()} (not in this course)"
                            yield label, page, Place("", "", kind, title=title)

    def _anchors(self, page: str) -> set[str]:
        read = self._env.marginbook_pages.get(page)
        return read.anchors if read and page in self.files else set()

    def number(self, page: str, label: str) -> str:
        return self._places.get(label.lower(), {}).get(page, Place("")).number

    def resolve(self, origin: str, reference: Reference) -> Place | None:
        """Where a reference in the file `origin` leads. A label follows its target.

        A link to some other web page gives None. A broken one raises `CourseError`.
        """
        # A solution's links are written for the student copy, one folder up.
        folder = posixpath.dirname(origin)
        folder = "labs" if folder == SOLUTIONS.as_posix() else folder
        file = posixpath.normpath(posixpath.join(folder, reference.path)).lstrip("/")
        path = PurePosixPath(file if reference.path else origin)
        page, label = str(path.with_suffix("")), reference.label
        if path.parent.name == "slides":
            page = f"chapters/{path.stem}"
            if reference.path and page in self.course.decks:
                return Place(self.course.decks[page], label, "deck", title="Slides")
        places = self._places.get(label.lower(), {})
        if page in places:
            return places[page]
        if label in self._anchors(page):
            return Place(self.files[page], label, title=label)
        on_site = [place for place in places.values() if place.file]
        if len(on_site) > 1:
            raise CourseError(
                f"{label} is on several pages. Write a link that names one, such as "
                f"[]({posixpath.relpath(on_site[0].file, folder)}#{label})"
            )
        if places:
            return (on_site or list(places.values()))[0]
        if page in self.files and not label and path.parent.name != "slides":
            return Place(self.files[page], title=self._env.titles[page].astext())
        if file in self.course.downloads:
            return Place(file, kind="download", title=path.name)
        if page not in self.files and self._exists(page):
            return Place("", title=path.stem)
        if (
            path.suffix == ".html"
            and path.parent.name != "slides"
            and page not in self.files
        ):
            return None
        raise CourseError(f"reference not found: {reference.source}")

    def _exists(self, page: str) -> bool:
        """Whether a page that is not in the contents was dropped, and not misspelt."""
        homes = self.course.folder, course_source()
        return any((h / f"{page}{s}").is_file() for h in homes for s in PAGE_SUFFIXES)


def site_address(place: Place) -> str:
    """The place's address from the root of the site."""
    path = PurePosixPath(place.file)
    if place.kind == "deck":
        path = PurePosixPath("slides", path.name)
    file = str(path if place.kind == "download" else path.with_suffix(".html"))
    return f"{quote(file)}#{place.anchor}" if place.anchor else quote(file)
