"""Turn one slide's Markdown into HTML."""

import re
from html import escape
from typing import NamedTuple

from markdown_it.token import Token
from markupsafe import Markup

from ..._markdown import markdown_parser
from .._course.folder import CourseError
from .chapter import Chapter, listing
from .deck import Slide, split_at

_PARSER = markdown_parser()


class Rendered(NamedTuple):
    slide: Slide
    title: Markup
    columns: list[list[Markup]]  # in each, what shows at first and after each pause
    notes: Markup


def _derivation(source: str) -> str:
    """Each line is `left & right % reason`, and all but the first wait for a click."""
    rows: list[str] = []
    for line in filter(str.strip, source.splitlines()):
        formula, _, reason = line.partition(" % ")
        left, _, right = formula.partition("&")
        sides = (rf"\(\displaystyle {{}}{escape(side)}{{}}\)" for side in (left, right))
        cells = [f'<span class="math">{side}</span>' for side in sides]
        cells.append(f'<span class="reason">{_PARSER.renderInline(reason)}</span>')
        kind = "fragment" if rows else "first"
        rows.append(f'<div class="{kind}">{"".join(cells)}</div>')
    return f'<div class="derivation">{"".join(rows)}</div>'


def _fence(tokens: list[Token], index: int, *_: object) -> str:
    kind, source = tokens[index].info.strip(), tokens[index].content
    return _derivation(source) if kind == "derivation" else listing(source)


_PARSER.add_render_rule("fence", lambda _renderer, *given: _fence(*given))


def render_slide(slide: Slide, chapter: Chapter) -> Rendered:
    notes = [_PARSER.render(slide.notes)]

    def render(text: str) -> Markup:
        parts = []
        for _, request, prose in split_at(r"\s*\{\{\s*(\S.*?)\s*\}\}", text):
            if request:
                excerpt = chapter.excerpt(request[1])
                parts.append(excerpt.markup)
                notes.append(excerpt.notes)
            if stray := re.search(
                r"\{\{ *[\w-]+.*?\}\}", re.sub(r"(?s)([$`]+).*?\1", "", prose)
            ):
                raise CourseError(f"{stray[0]} must stand on a line of its own")
            parts.append(_PARSER.render(prose))
        return Markup("".join(parts))

    columns = [
        [render(step) for _, _, step in split_at(r"\. ?\. ?\.", column)]
        for _, _, column in split_at(r"\|\|", slide.body)
    ]
    title = Markup(_PARSER.renderInline(slide.title))
    return Rendered(slide, title, columns, Markup("".join(notes)))
