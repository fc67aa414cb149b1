"""A quiz as HTML. It needs no kernel, so the site and a notebook show the same one."""

from pathlib import Path
from string import ascii_uppercase

import jinja2
from markupsafe import Markup

from .._markdown import markdown_parser
from ._questions import read_questions


class Quiz:
    """Questions that mark themselves. Display one as a cell's value.

    In `markdown`, each question is a line `## label`, its text, and its options. An
    option is a line that begins `- [x]` if it is right and `- [ ]` if not, and then
    indented lines that say why. Options written `= name` make the question numeric:
    the reader types a number, which is compared with those keywords' `values`.

    Example:
        >>> from marginbook.quiz import Quiz
        >>> text = ["## quiz-half", "What is 1/2?", "- [x] = half", "  Divide 1 by 2."]
        >>> Quiz(chr(10).join(text), half=1 / 2)
        <Quiz: quiz-half>
    """

    def __init__(self, markdown: str, /, **values: float) -> None:
        self._questions = read_questions(markdown, values)

    def __repr__(self) -> str:
        return f"<Quiz: {', '.join(question.label for question in self._questions)}>"

    def _repr_html_(self) -> str:
        loader, parser = (
            jinja2.FileSystemLoader(Path(__file__).parent),
            markdown_parser(),
        )
        templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
        return templates.get_template("quiz.html").render(
            questions=self._questions,
            letters=ascii_uppercase,
            block=lambda text: Markup(parser.render(text)),
            inline=lambda text: Markup(parser.renderInline(text)),
        )
