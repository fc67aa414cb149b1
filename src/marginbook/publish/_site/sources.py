"""The notebooks' text is written for JupyterLab. Turn it into what Sphinx expects."""

import inspect
import json
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from docutils import nodes
from myst_parser.mocking import MockRSTParser
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective, new_document
from sphinx.util.inspect import stringify_signature

from .._course.links import for_the_site
from .._course.reference_pages import results_page
from .guests import from_jupyter, use_this_python
from .omissions import Omissions

_omissions = cache(Omissions)
# JupyterLab has no autodoc, so the API page keeps its directives in comments.
_AUTODOC = re.compile(r"^% \.\. automodule::.*(?:\n% .*)*", re.MULTILINE)


class _ReStructuredText(SphinxDirective):
    """MyST's `eval-rst` would first parse 10,000 blank lines for each earlier cell."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        document = new_document(self.get_location(), self.state.document.settings)
        MockRSTParser().parse("\n".join(self.content), document)
        for node in document.children:
            if node["names"]:
                self.state.document.note_explicit_target(node, node)
        return list(document.children)


def _uncomment(comment: re.Match[str]) -> str:
    directive = "\n".join(line[2:] for line in comment[0].splitlines())
    return f"```{{marginbook-rst}}\n{directive}\n```"


def _translate(app: Sphinx, page: str, source: list[str]) -> None:
    omissions = _omissions(Path(app.srcdir))

    def translated(text: str) -> str:
        if page == app.config.root_doc:
            text = omissions.mapped(page, text)
        return omissions.plain(page, text)

    suffix = Path(app.env.doc2path(page)).suffix
    if suffix == ".md":
        source[0] = translated(source[0])
    if suffix != ".ipynb":
        return
    if page == "chapters/results":  # so that it follows the contents
        source[0] = json.dumps(results_page(Path(app.srcdir)))
    notebook = json.loads(source[0])
    use_this_python(notebook)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            text = "" if omissions.hides(cell) else translated(from_jupyter(cell))
            cell["source"] = _AUTODOC.sub(_uncomment, for_the_site(page, text))
    source[0] = json.dumps(notebook)


def _note_contents(app: Sphinx, config: Config) -> None:
    """When this setting changes, Sphinx reads every page again."""
    config.marginbook_pages = sorted(_omissions(Path(app.srcdir)).kept)
    if not find_spec("torch"):
        config.autodoc_mock_imports = ["torch"]


def _offer_labels(app: Sphinx, doctree: nodes.document) -> None:
    """MyST checks a link to `page.ipynb#name` against this, which has only headings."""
    known = app.env.metadata[app.env.docname].setdefault("myst_slugs", {})
    for node in doctree.findall(nodes.Element):
        for anchor in node["ids"]:
            known.setdefault(anchor.removeprefix("equation-"), (0, anchor, ""))


def _constructor_signature(
    app: Sphinx, what: str, name: str, documented: Any, *_: Any
) -> tuple[str, None] | None:
    """For a widget, autodoc would show the `(*args, **kwargs)` of its `__new__`."""
    if what != "class" or not name.startswith("marginbook.widgets."):
        return None
    _self, *parameters = inspect.signature(documented.__init__).parameters.values()
    signature = inspect.Signature(parameters)
    return stringify_signature(signature, show_annotation=False), None


def connect(app: Sphinx) -> None:
    app.add_config_value("marginbook_pages", [], "env")
    app.connect("config-inited", _note_contents)
    app.add_directive("marginbook-rst", _ReStructuredText)
    app.connect("source-read", _translate)
    app.connect("doctree-read", _offer_labels)
    app.connect("autodoc-process-signature", _constructor_signature)
