"""Markdown with $ formulas, as HTML that MathJax will typeset."""

from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin


def _displayed_formula(tex: str, options: dict[str, Any]) -> str:
    return escape(rf"\[{tex}\]")


def _inline_formula(_: Any, tokens: list[Token], index: int, *rest: Any) -> str:
    """Browsers would otherwise start a line with the full stop after a formula."""
    tex, stop = escape(tokens[index].content), ""
    for after in tokens[index + 1 : index + 2]:
        if after.type == "text" and after.content.startswith(tuple(".,;:?)")):
            stop, after.content = after.content[0], after.content[1:]
    formula = rf'<span class="math">\({tex}\)</span>'
    return (
        f'<span style="white-space:nowrap">{formula}{stop}</span>' if stop else formula
    )


def markdown_parser() -> MarkdownIt:
    """HTML in the source stays text."""
    parser = MarkdownIt("commonmark", {"html": False, "typographer": True})
    parser.enable(["table", "smartquotes"])
    parser.use(dollarmath_plugin, renderer=_displayed_formula)
    parser.add_render_rule("math_inline", _inline_formula)
    return parser
