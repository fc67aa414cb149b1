"""Write numbers and links into the notebooks, so that JupyterLab can show them.

JupyterLab numbers results and equations in its own way. It cannot follow a role such as
`{eq}` to another notebook, or to a cell that it has yet to draw. It can scroll only to
a cell's id.
"""

import posixpath
import re
from collections import Counter
from typing import Any, NamedTuple

from .contents import chapter_number
from .folder import CourseError

_FRONT_MATTER = "---\nnumbering:\n  equation: false\n---\n"
_QUIZ = "# The quiz"
_NUMBER_LINE = re.compile(r"^:enumerator: .*\n|^\\tag\{.*\}\n(?=\$\$ \()", re.MULTILINE)
_BLOCK = re.compile(r"\{(?:prf:(\w+)|exercise)\}.*\n:label: (\S+)\n")
_EQUATION = re.compile(r"\$\$ \(([\w-]+)\)")
_TARGET = re.compile(r"^\(([\w-]+)\)=$", re.MULTILINE)
_ROLE = re.compile(r"\{(prf:ref|ref|eq|cite)\}`([\w-]+)`")
_NUMBERED = r"[A-Z]\w+ \w+\.\d+|\(\w+\.\d+\)"
_NEAR_LINK = re.compile(rf"\[({_NUMBERED})\]\(#([\w-]+)\)")
_FAR_LINK = re.compile(r"\[([^][]+)\]\([\w./-]*#cell-id=([\w-]+)\)")


class _Place(NamedTuple):
    page: str
    cell: Any
    name: str  # such as "Theorem 2.7" or "(2.1)"; empty for a plain target


def _text_cells(notebook: Any) -> list[Any]:
    return [cell for cell in notebook.cells if cell.cell_type == "markdown"]


def prose(notebook: Any) -> str:
    return "\n".join(cell.source for cell in _text_cells(notebook))


def _without_numbers(text: str) -> str:
    return _NUMBER_LINE.sub("", text.removeprefix(_FRONT_MATTER))


def for_the_site(page: str, text: str) -> str:
    """Sphinx does its own numbering, and links to labels in place of cells."""
    here = f"{posixpath.basename(page)}.ipynb"
    text = _NEAR_LINK.sub(lambda link: f"[{link[1]}]({here}#{link[2]})", text)
    if page.startswith("labs/solutions/"):
        text = text.replace("](../chapters/", "](../../chapters/")
    return _without_numbers(text).replace(".ipynb#cell-id=", ".ipynb#")


def _number(page: str, notebook: Any) -> dict[str, _Place]:
    """Give the page the site's numbers, and say where each of its labels is."""
    chapter = chapter_number(page)
    places: dict[str, _Place] = {}
    counts: Counter[str] = Counter()

    def next_number(series: str) -> str:
        counts[series] += 1
        return f"{chapter}.{counts[series]}"

    cells = _text_cells(notebook)
    for cell in cells:
        places |= {
            name: _Place(page, cell, "") for name in _TARGET.findall(cell.source)
        }
        if chapter is None:
            continue
        cell.source = _without_numbers(cell.source)
        for label in _EQUATION.findall(cell.source):
            number, end = next_number("equation"), f"$$ ({label})"
            places[label] = _Place(page, cell, f"({number})")
            cell.source = cell.source.replace(end, f"\\tag{{{number}}}\n{end}")
        for block in list(_BLOCK.finditer(cell.source)):
            kind, label = block.groups(default="exercise")
            number = next_number("exercise" if kind == "exercise" else "result")
            places[label] = _Place(page, cell, f"{kind.title()} {number}")
            numbered = f"{block[0]}:enumerator: {number}\n"
            cell.source = cell.source.replace(block[0], numbered)
    if chapter is not None:
        cells[0].source = _FRONT_MATTER + cells[0].source
    return places


def label_names(page: str, notebook: Any) -> dict[str, str]:
    """What each of the page's labels is called, such as "Theorem 2.7"."""
    return {label: place.name for label, place in _number(page, notebook).items()}


def renew_links(notebooks: dict[str, Any]) -> None:
    """Update the notebooks, which are named as pages, such as "chapters/04-duality"."""
    places: dict[str, _Place] = {}
    for page, notebook in notebooks.items():
        places |= _number(page, notebook)
    named: dict[int, str] = {}  # the label that each linked cell takes as its id
    drawn: set[int] = set()

    def link(page: str, text: str, label: str) -> str:
        if label not in places:
            raise CourseError(f"{page} refers to {label}, but nothing has that label")
        home, cell, name = places[label]
        if not text or re.fullmatch(_NUMBERED, text):
            text = name or label
        if home == page and id(cell) in drawn and text == name:
            return f"[{text}](#{label})"
        if named.setdefault(id(cell), label) != label:
            raise CourseError(
                f"In {home}, split the cell that holds both {label} and "
                f"{named[id(cell)]}. A link can point only to a whole cell."
            )
        cell.id = label
        # A solution's links are written for the student copy, one folder up.
        folder = posixpath.dirname(page).removesuffix("/solutions")
        return f"[{text}]({posixpath.relpath(home, folder)}.ipynb#cell-id={label})"

    def renewed(page: str, text: str) -> str:
        for pattern in (_NEAR_LINK, _FAR_LINK):
            text = pattern.sub(lambda old: link(page, old[1], old[2]), text)
        return _ROLE.sub(lambda role: link(page, _year(*role.groups()), role[2]), text)

    for page, notebook in notebooks.items():
        for cell in _text_cells(notebook):
            drawn.add(id(cell))
            cell.source = renewed(page, cell.source)
        drawn.clear()  # a link in a cell's output has to name its notebook
        for cell in notebook.cells:
            if cell.source.startswith(_QUIZ):
                cell.source = renewed(page, cell.source)


def _year(role: str, label: str) -> str:
    """A citation shows the year that is in its key."""
    return "".join(re.findall(r"\d{4}", label)) if role == "cite" else ""
