"""The notebooks' text is written for JupyterLab. Turn it into what Sphinx expects."""

import inspect
import json
import re
from typing import Any

from docutils import nodes
from myst_parser.mocking import MockRSTParser
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective, new_document
from sphinx.util.inspect import stringify_signature

from .._course.links import for_the_site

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
    if not str(app.env.doc2path(page)).endswith(".ipynb"):
        return
    notebook = json.loads(source[0])
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            text = for_the_site(page, "".join(cell["source"]))
            cell["source"] = _AUTODOC.sub(_uncomment, text)
    source[0] = json.dumps(notebook)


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
    app.add_directive("marginbook-rst", _ReStructuredText)
    app.connect("source-read", _translate)
    app.connect("doctree-read", _offer_labels)
    app.connect("autodoc-process-signature", _constructor_signature)
