"""Offer the course's zip, and say beside every download how to run what it gives."""

from html import escape
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from .._course.download import NAME, write_download

RUNNING_PAGE = "chapters/running"


def _link_to_running(app: Sphinx, page: str, _: str, context: Any, tree: Any) -> None:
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


def _write_zip(app: Sphinx, error: Exception | None) -> None:
    if not error and app.builder.name == "html":
        write_download(Path(app.srcdir), Path(app.outdir))


def connect(app: Sphinx) -> None:
    app.connect("html-page-context", _link_to_running, priority=600)
    app.connect("build-finished", _write_zip)
