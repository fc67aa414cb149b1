"""The two pages that are written from other files: the results and the bibliography.

They are notebooks, since JupyterLab would open a Markdown file as source.
"""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import nbformat
from pybtex.database import parse_file
from pybtex.style.formatting.plain import Style

from .contents import chapter_number, page_file, read_contents
from .links import prose

_RESULT = re.compile(r"\{prf:\w+\} (.+) \*(proved|cited|observed)\*\n:label: (\S+)")
_RESULTS = """\
# Every result, and how we know it

The book has {proved} results that are **proved**, in full, on the page; {cited} that \
are **cited**, with their source; and {observed} that are **observed**, by an \
experiment on the page, for the data and settings given there.
"""
_DATA = """\
## Data

The Challenger temperatures come from the report of the Rogers Commission (1986), as \
analysed by Dalal, Fowlkes and Hoadley. The irises were measured by Edgar Anderson. \
The iris, breast cancer and digit data are the copies that come with scikit-learn."""


def _notebook(cells: dict[str, str]) -> Any:
    return nbformat.v4.new_notebook(
        cells=[
            nbformat.v4.new_markdown_cell(text, id=name) for name, text in cells.items()
        ],
        metadata={
            "kernelspec": {
                "display_name": "Python 3",
                "language": "python",
                "name": "python3",
            },
            "language_info": {"name": "python"},
            "mystnb": {"execution_mode": "off"},
        },
    )


def results_page(course: Path) -> Any:
    sections: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for page, _ in read_contents(course):
        number = chapter_number(page)
        if number is None or not (path := page_file(course, page)):
            continue
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix == ".ipynb":
            text = prose(nbformat.reads(text, as_version=4))
        if not _RESULT.search(text):
            continue
        title = [*re.findall(r"^# (.+)", text, re.MULTILINE), page][0]
        lines = [f"## {number}. {title}", ""]
        lines += ["| Result | What it says | Status |", "| --- | --- | --- |"]
        for name, status, label in _RESULT.findall(text):
            lines.append(f"| {{prf:ref}}`{label}` | {name} | {status} |")
            counts[status] += 1
        sections[f"chapter-{number}"] = "\n".join(lines)
    return _notebook({"title": _RESULTS.format_map(counts).strip(), **sections})


def bibliography_page(course: Path) -> Any:
    works = parse_file(course / "chapters" / "references.bib")
    entries = {
        entry.key: f"({entry.key})=\n{entry.text.render_as('markdown')}"
        for entry in Style().format_bibliography(works)
    }
    return _notebook({"title": "# Bibliography", **entries, "data": _DATA})
