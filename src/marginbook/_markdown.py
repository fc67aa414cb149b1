"""Markdown with $ formulas, as HTML that MathJax will typeset."""

import re
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.myst_role import myst_role_plugin

_PRICE = re.compile(
    r"""
    \$ (?= \d [^$]* (          # $5, if the next dollar sign
        \$\d | \s\$[\w\\(]     # opens another price, or a formula,
        | \s[a-z]{2,}\s\d+\$   # or ends one, as in "or 6$"
    ))
    | (?<=\d) \$ (?= [\s.,;)] )  # 5$
    """,
    re.VERBOSE,
)


def _price(state: StateInline, silent: bool) -> bool:
    """Take the dollar sign of a price as text, before it can open a formula."""
    if not _PRICE.match(state.src, state.pos):
        return False
    if not silent:
        state.pending += "$"
    state.pos += 1
    return True


def formulas_and_roles(parser: MarkdownIt, **options: Any) -> None:
    """A plugin for $ formulas, which leaves prices alone, and for MyST's roles."""
    parser.use(dollarmath_plugin, **options).use(myst_role_plugin)
    parser.inline.ruler.before("math_inline", "price", _price)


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


def _role(_: Any, tokens: list[Token], index: int, *rest: Any) -> str:
    """Show a reference as its label. The build gives it its number and its page."""
    role, label = escape(tokens[index].meta["name"]), escape(tokens[index].content)
    return f'<a data-role="{role}" href="#{label}">{label}</a>'


def markdown_parser() -> MarkdownIt:
    """The parser of quizzes and slides. HTML in the source stays text."""
    parser = MarkdownIt("commonmark", {"html": False, "typographer": True})
    parser.enable(["table", "smartquotes"])
    parser.use(formulas_and_roles, renderer=_displayed_formula)
    parser.add_render_rule("math_inline", _inline_formula)
    parser.add_render_rule("myst_role", _role)
    return parser
