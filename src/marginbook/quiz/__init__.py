"""Self-marking questions, live in a notebook and on a static page."""

from .._extras import require

require("mdit_py_plugins", __name__)

from ._page import Quiz

__all__ = ["Quiz"]
