"""Offer each lab for download, and publish the solutions only when asked to."""

import shutil
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError
from sphinx_external_toc.api import Document, FileItem, TocTree

from .downloads import RUNNING_PAGE

_SOLUTIONS = "labs/solutions"


def _choose_pages(app: Sphinx, config: Config) -> None:
    # Look at what was written, since Sphinx turns the text "false" into True.
    if not isinstance(config.overrides.get("marginbook_solutions", False), bool):
        raise ConfigError("marginbook_solutions must be true or false, without quotes")
    if not config.marginbook_solutions:
        config.exclude_patterns = [*config.exclude_patterns, _SOLUTIONS]
        # Sphinx never deletes the pages of an earlier build.
        for folder in (Path(app.outdir), Path(app.outdir, "_sources")):
            if (folder / _SOLUTIONS).exists():
                shutil.rmtree(folder / _SOLUTIONS)
        return
    files = sorted(Path(app.srcdir, _SOLUTIONS).glob("*.ipynb"))
    contents = config.external_site_map
    pages = [f"{_SOLUTIONS}/{f.stem}" for f in files if f"labs/{f.stem}" in contents]
    if not pages:
        return
    unlisted = {f"{page}.ipynb" for page in pages}
    config.exclude_patterns = [p for p in config.exclude_patterns if p not in unlisted]
    for page in pages:
        contents[page] = Document(page)
    part = TocTree([FileItem(page) for page in pages], caption="Solutions to the labs")
    contents.root.subtrees.append(part)


def _introduce(app: Sphinx, doctree: nodes.document) -> None:
    """Only the site needs this: a reader of the notebook already has it."""
    folder, _, name = app.env.docname.rpartition("/")
    title = doctree.next_node(nodes.title)
    if title is None:
        return
    if folder == _SOLUTIONS:
        title += nodes.Text(" (solution)")
    elif folder == "labs" and Path(app.srcdir, folder, f"{name}.ipynb").exists():
        link = addnodes.download_reference(reftarget=f"{name}.ipynb")
        link += nodes.strong(text="Download this lab")
        note = nodes.paragraph()
        note += [link, nodes.Text(" to work on it. It needs the book's library")]
        if RUNNING_PAGE in app.env.found_docs:
            page = addnodes.pending_xref(
                refdomain="std",
                reftype="doc",
                reftarget=f"/{RUNNING_PAGE}",
                refdoc=app.env.docname,
                refexplicit=False,
            )
            page += nodes.inline(text="Running the notebooks")
            note += [nodes.Text(": see "), page]
        note += nodes.Text(".")
        title.parent.insert(title.parent.index(title) + 1, note)


def connect(app: Sphinx) -> None:
    app.add_config_value("marginbook_solutions", False, "env", bool)
    app.connect("config-inited", _choose_pages, priority=950)  # after _toc.yml is read
    app.connect("doctree-read", _introduce, priority=400)  # before links are collected
