"""Markdown with $ formulas, as HTML that MathJax will typeset."""

from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin


def _delimit(tex: str, options: dict[str, Any]) -> str:
    return escape(rf"\[{tex}\]" if options["display_mode"] else rf"\({tex}\)")


def markdown_parser() -> MarkdownIt:
    """HTML in the source stays text."""
    parser = MarkdownIt("commonmark", {"html": False, "typographer": True})
    parser.enable(["table", "smartquotes"])
    return parser.use(dollarmath_plugin, renderer=_delimit)
