"""Publish the files beside the pages: their sources, their pictures and the zip."""

import mimetypes
import os
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger

from .._course.archive import NAME, settings_files, write_archive
from .._course.course import DECKS, PAGE_SUFFIXES
from .._course.folder import SOLUTIONS, CourseError, write_file
from .._course.links import LinkWriter
from .._course.notebooks import page_text
from .._course.public import make_downloadable, notebook_to_run, notebook_to_show
from .._course.solutions import CODE_STUB, without_solutions
from .._course.student_labs import mark_unworked
from .._slides.deck import public_source
from .missing import how_to_list, missing_files, missing_names
from .state import Build, after_the_pages, build_of, on

RUNNING_PAGE = "chapters/running"
_log = getLogger(__name__)


def _copy_no_sources(app: Sphinx) -> None:
    """Sphinx would copy the instructor's own files."""
    app.builder.copysource = False  # type: ignore[attr-defined]


def _check_download_links(app: Sphinx, doctree: nodes.document) -> None:
    """Linking to a file does not publish it."""
    build, page = build_of(app), app.env.docname
    public = {*build.course.downloads, *(p.file for p in build.course.pages.values())}
    for link in list(doctree.findall(addnodes.download_reference)):
        if "://" in link["reftarget"]:
            continue
        name, path = app.env.relfn2path(link["reftarget"], page)
        if (file := Path(name).as_posix()) not in public and os.path.isfile(path):
            problem = f"{page} links to {file}, which is not published."
            build.notes.append(f"{problem} {how_to_list(file)}")
            link.replace_self(nodes.inline(text=link.astext()))


def _take_over_downloads(app: Sphinx, env: Any) -> None:
    env.marginbook_linked = {
        Path(file).as_posix(): name for file, (_, name) in env.dlfiles.items()
    }
    env.dlfiles.clear()


def _copy_html_pictures(app: Sphinx, doctree: nodes.document) -> None:
    """Sphinx does not look inside HTML, so its pictures would be left behind."""
    for raw in doctree.findall(nodes.raw):
        if "<img" not in raw.astext().lower():
            continue
        for image in BeautifulSoup(raw.astext(), "html.parser").select("img[src]"):
            if (url := urlsplit(str(image["src"]))).scheme or url.netloc:
                continue
            name, path = app.env.relfn2path(unquote(url.path))
            is_picture = (mimetypes.guess_type(name)[0] or "").startswith("image/")
            if is_picture and os.path.isfile(path) and ".." not in Path(name).parts:
                write_file(Path(app.outdir, name), Path(path).read_bytes())
                app.env.images.add_file(app.env.docname, name)
            else:
                _log.warning(f"image file not readable: {image['src']}", location=raw)


def _refuse_shown_solutions(app: Sphinx, doctree: nodes.document) -> None:
    """An included file or a printed listing can bring in a marked solution."""
    if Path(app.env.docname).is_relative_to(SOLUTIONS):
        return
    for node in doctree.findall(
        lambda n: isinstance(n, nodes.literal_block | nodes.title | nodes.raw)
    ):
        if "BEGIN SOLUTION" in node.astext():
            raise CourseError(
                f"{app.env.docname} shows a marked solution, from a file that it "
                "includes or in a cell's output. Remove it, or remove the markers."
            )


def _listed_file(build: Build, file: str) -> bytes:
    contents = (build.course.folder / file).read_bytes()
    if b"BEGIN " not in contents or not file.endswith((".py", ".txt", ".tex", ".R")):
        return contents
    try:
        return without_solutions(contents.decode(), CODE_STUB).encode()
    except ValueError as error:
        raise CourseError(f"Mend {file}: {error}") from None


def _public_files(app: Sphinx) -> dict[str, bytes]:
    """Every file that a reader may download, by its name in the course."""
    build = build_of(app)
    course, labels = build.course, build.labels
    notebooks = {labels.files[page]: stored for page, stored in build.notebooks.items()}
    files, decks = {}, set(course.decks.values())
    for file in course.downloads:
        if file.startswith(f"{DECKS}/") and file.endswith(".md"):
            decks.add(file)
        elif not file.endswith(PAGE_SUFFIXES):
            files[file] = _listed_file(build, file)
        elif file not in notebooks:
            notebooks[file] = notebook_to_run(course, file, build.notes.append)
    shown = {file: notebook_to_show(course, file, n) for file, n in notebooks.items()}
    LinkWriter(
        labels, {f: n for f, n in shown.items() if f.endswith(".ipynb")}, unlink=True
    ).renew()
    for file, notebook in shown.items():
        make_downloadable(notebook, course.folder / file)
        if "digest" in notebook.metadata.get("marginbook", {}):
            mark_unworked(notebook)
        files[file] = page_text(notebook, file).encode()
    for file in decks:
        files[file] = public_source(
            course.folder / file, course.publishes_notes
        ).encode()
    return files | settings_files(course)


def _write_downloads(app: Sphinx) -> None:
    build, site = build_of(app), Path(app.outdir)
    env: Any = app.env
    files = _public_files(app)
    for file in build.labels.files.values():
        write_file(site / "_sources" / file, files[file])
    for file in build.course.downloads:
        write_file(site / file, files[file])
    for file, name in env.marginbook_linked.items():
        write_file(site / "_downloads" / name, files[file])

    shown = (
        Path(f)
        for f, (pages, _) in env.images.items()
        if pages & build.course.pages.keys()
    )
    for path in (*shown, *map(Path, build.pictures)):
        is_the_courses = not path.is_absolute() and path.parts[0] not in (
            "..",
            "_build",
        )
        if is_the_courses and (build.course.folder / path).is_file():
            files[path.as_posix()] = (build.course.folder / path).read_bytes()
    write_archive(
        {f: c for f, c in files.items() if not Path(f).is_relative_to(SOLUTIONS)}, site
    )
    for page, entry in build.course.pages.items():
        build.notes += missing_files(entry.file, build.files_read.get(page, []), files)
        build.notes += missing_names(entry.file, build.notebooks[page])


def _link_to_running(app: Sphinx, page: str, _: str, context: Any, tree: Any) -> None:
    """Link to the zip, and say beside every download how to run what it gives."""
    if "body" not in context:
        return
    address = escape(context["pathto"](f"{NAME}.zip", 1))
    link = f'<a download href="{address}"><strong>{NAME}.zip</strong></a>'
    context["body"] = context["body"].replace(f"<strong>{NAME}.zip</strong>", link)
    if RUNNING_PAGE not in app.env.all_docs:
        return
    for group in context.get("header_buttons", []):
        if group.get("label") == "download-buttons":
            entry = {"type": "link", "text": "How to run it", "icon": "fas fa-play"}
            entry |= {"tooltip": "Running the notebooks", "label": "running-button"}
            group["buttons"].append(entry | {"url": context["pathto"](RUNNING_PAGE)})


def connect(app: Sphinx) -> None:
    on(app, "builder-inited", _copy_no_sources)
    on(app, "doctree-read", _check_download_links, priority=400)  # before Sphinx's
    on(app, "doctree-read", _copy_html_pictures)
    on(app, "doctree-read", _refuse_shown_solutions)
    on(app, "env-updated", _take_over_downloads)
    on(app, "html-page-context", _link_to_running, priority=600)
    after_the_pages(app, _write_downloads, priority=600)  # after the decks' pictures
