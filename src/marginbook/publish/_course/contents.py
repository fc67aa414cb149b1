"""The book's pages in reading order, as `_toc.yml` lists them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from sphinx_external_toc.api import FileItem, GlobItem
from sphinx_external_toc.parsing import parse_toc_data

_SUFFIXES = (".ipynb", ".md", ".rst")


class Entry(NamedTuple):
    name: str  # such as "chapters/04-duality"
    part: str | None


def _bare(path: Path) -> str:
    return (path.with_suffix("") if path.suffix in _SUFFIXES else path).as_posix()


def page_file(folder: Path, name: str) -> Path | None:
    paths = (folder / f"{name}{suffix}" for suffix in _SUFFIXES)
    return next(filter(Path.is_file, paths), None)


def toc_data(folder: Path) -> Any:
    """`_toc.yml`, less any part whose entries have all been removed."""
    data = yaml.safe_load((folder / "_toc.yml").read_bytes())
    if isinstance(data, dict) and "parts" in data:
        parts = data.pop("parts") or []
        if kept := [p for p in parts if not isinstance(p, dict) or p.get("chapters")]:
            data["parts"] = kept
    return data


def read_contents(folder: Path) -> list[Entry]:
    sitemap = parse_toc_data(toc_data(folder))

    def walk(name: str, part: str | None) -> Iterator[Entry]:
        yield Entry(_bare(Path(name)), part)
        for tree in sitemap[name].subtrees:
            for item in tree.items:
                if isinstance(item, FileItem):
                    yield from walk(item, tree.caption or part)
                elif isinstance(item, GlobItem):
                    found = [p for s in _SUFFIXES for p in folder.glob(f"{item}{s}")]
                    for path in sorted(found):
                        yield Entry(_bare(path.relative_to(folder)), tree.caption)

    return list(dict.fromkeys(walk(sitemap.root.docname, None)))


def chapter_number(name: str) -> int | str | None:
    """7 for "chapters/07-…", "I" for the interlude, and None for any other page."""
    if name == "chapters/interlude-attention":
        return "I"
    prefix = re.match(r"chapters/(\d+)-", name)
    return int(prefix[1]) if prefix else None
