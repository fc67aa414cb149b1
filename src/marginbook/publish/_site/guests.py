"""Take a notebook as Jupyter saved it, and warn of what would break on the site."""

import os
import re
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.logging import getLogger

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_WIDGET = "application/vnd.jupyter.widget-view+json"
# Jupyter allows these inside $$. Sphinx would nest them in an environment of its own.
_NESTED = re.compile(
    r"\$\$\s*(\\begin\{(align|equation|gather|multline|eqnarray)(\*?)\}.*?\\end\{\2\3\})\s*\$\$",
    re.DOTALL,
)
_ENVIRONMENT = re.compile(
    r"(?<=\S)\n(?=\\begin\{(align|equation|gather|multline|eqnarray)\*?\})"
)
_log = getLogger(__name__)


def use_this_python(notebook: dict[str, Any]) -> None:
    """The kernel that it names, such as conda-env-ml, is on its author's machine."""
    metadata = notebook.setdefault("metadata", {})
    language = metadata.get("kernelspec", {}).get("language")
    if (
        str(language or metadata.get("language_info", {}).get("name", "python"))
        .lower()
        .startswith("python")
    ):
        metadata["kernelspec"] = dict(_KERNEL)


def from_jupyter(cell: dict[str, Any]) -> str:
    """A text cell, with its pasted pictures and displayed environments."""
    text = _NESTED.sub(r"\n\n\1\n\n", "".join(cell["source"]))
    text = _ENVIRONMENT.sub("\n\n", text)
    for name, bundle in cell.get("attachments", {}).items():
        for kind, data in bundle.items():
            address = f"data:{kind};base64,{''.join(''.join(data).split())}"
            for spelling in (name, quote(name)):
                text = text.replace(f"attachment:{spelling}", address)
    return text


def _allow_jupyters_maths(app: Sphinx, config: Config) -> None:
    config.myst_enable_extensions = sorted({*config.myst_enable_extensions, "amsmath"})
    config.myst_dmath_double_inline = True


def _copy_pictures(app: Sphinx, doctree: nodes.document) -> None:
    """Sphinx does not look inside HTML, so its pictures would be left behind."""
    folder = Path(app.env.doc2path(app.env.docname)).parent
    for raw in doctree.findall(nodes.raw):
        if not re.search(
            r"""(?i)<img\b[^>]*\bsrc\s*=\s*(?!["']?data:)""", text := raw.astext()
        ):
            continue
        for image in BeautifulSoup(text, "html.parser").select("img[src]"):
            if (address := urlsplit(str(image["src"]))).scheme in (
                "http",
                "https",
                "data",
            ) or address.netloc:
                continue
            path = Path(os.path.normpath(folder / unquote(address.path)))
            if os.path.isfile(path) and path.is_relative_to(app.srcdir):
                target = Path(app.outdir, path.relative_to(app.srcdir))
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)
            else:
                _log.warning(f"image file not readable: {image['src']}", location=raw)


def _name_dead_controls(app: Sphinx, doctree: nodes.document) -> None:
    for bundle in list(doctree.findall(nodes.container)):
        if bundle.get("nb_element") == "mime_bundle":
            kinds = {face["mime_type"] for face in bundle.children}
            if _WIDGET in kinds and kinds <= {_WIDGET, "text/plain"}:
                _log.warning(
                    "an ipywidgets control is dead on a static site",
                    location=bundle.parent,
                )
                note = "This control works only in a running notebook."
                bundle.replace_self(nodes.paragraph("", "", nodes.emphasis(text=note)))


def connect(app: Sphinx) -> None:
    app.connect("config-inited", _allow_jupyters_maths)
    app.connect("doctree-read", _copy_pictures)
    app.connect("doctree-read", _name_dead_controls)
