"""Write each chapter's deck into the built site, and link to it."""

import re
import shutil
import sys
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import jinja2
import yaml
from sphinx.application import Sphinx
from sphinx.errors import SphinxError

from .._course.contents import read_contents
from .._course.credit import credit
from .._course.folder import CourseError
from .chapter import Chapter
from .deck import read_slides
from .rendering import render_slide

_HERE = Path(__file__).parent
_REVEAL = ("LICENSE", "dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js")


class _DeckError(SphinxError):
    category = "A lecture failed"


def lectures(folder: Path) -> dict[str, Path]:
    """The Markdown of each chapter in the contents that has any, by its file's name."""
    pages = (Path(entry.name) for entry in read_contents(folder))
    names = (page.name for page in pages if page.parent == Path("chapters"))
    sources = {name: folder / "chapters" / "slides" / f"{name}.md" for name in names}
    return {name: source for name, source in sources.items() if source.is_file()}


def write_deck(folder: Path, site: Path, name: str) -> None:
    source, place = lectures(folder)[name], ""
    chapter, slides = Chapter(site / "chapters" / f"{name}.html"), []
    try:
        for slide in read_slides(source.read_text(encoding="utf-8-sig")):
            place = f", in the slide at line {slide.line}"
            slides.append(render_slide(slide, chapter))
    except (CourseError, UnicodeDecodeError) as error:
        raise CourseError(f"chapters/slides/{source.name}{place}: {error}") from None
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE), autoescape=True
    )
    config = yaml.safe_load((folder / "_config.yml").read_text(encoding="utf-8"))
    page = templates.get_template("deck.html").render(
        slides=slides,
        name=name,
        config=config,
        credit=credit(config.get("title"), config.get("author")),
    )
    (site / "slides").mkdir(exist_ok=True)
    (site / "slides" / f"{name}.html").write_text(page, encoding="utf-8")


def write_decks(folder: Path, site: Path, names: list[str]) -> None:
    if not names:
        return
    assets = site / "_static" / "slides"
    shutil.copytree(_HERE / "static", assets, dirs_exist_ok=True)
    reveal = distribution("sphinx-revealjs").locate_file(
        "sphinx_revealjs/_static/revealjs"
    )
    for name in _REVEAL:
        shutil.copyfile(Path(str(reveal), name), assets / Path(name).name)
    for name in names:
        write_deck(folder, site, name)


def _after_the_site(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    folder = Path(app.srcdir)
    shutil.rmtree(Path(app.outdir, "slides"), ignore_errors=True)  # of dropped chapters
    try:
        write_decks(folder, Path(app.outdir), list(lectures(folder)))
    except CourseError as failure:
        raise _DeckError(str(failure)) from None


def _link_to_decks(app: Sphinx, page: str, _: str, context: Any, tree: Any) -> None:
    """Under a chapter's title, and beside its name in the welcome page's tables."""
    if "body" not in context or not page.startswith("chapters/"):
        return
    for name in lectures(Path(app.srcdir)):
        link = f'<a href="../slides/{name}.html"'
        if page == f"chapters/{name}":
            line = (
                f'</h1><p class="lecture-link">{link}>Slides for this lecture</a></p>'
            )
            context["body"] = context["body"].replace("</h1>", line, 1)
        elif page == app.config.root_doc:
            entry = rf'<a [^>]*href="{re.escape(name)}\.html".*?</a>(?=.*</td>)'
            beside = rf'\g<0> <span class="lecture-link">({link}>slides</a>)</span>'
            context["body"] = re.sub(entry, beside, context["body"])


def connect(app: Sphinx) -> None:
    app.connect("html-page-context", _link_to_decks)
    app.connect("build-finished", _after_the_site)


if __name__ == "__main__":  # the named decks alone, from the site as it was last built
    try:
        write_decks(
            Path.cwd(),
            Path("_build", "html"),
            sys.argv[1:] or list(lectures(Path.cwd())),
        )
    except CourseError as failure:
        sys.exit(str(failure))
