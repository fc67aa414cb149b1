"""Read a quiz's questions from its Markdown."""

import math
import re
from collections.abc import Mapping
from itertools import combinations
from textwrap import dedent
from typing import NamedTuple

_HEADING = re.compile(r"^ *## *([^#\s].*?) *$", re.MULTILINE)
_BULLET = r"(?:[-*+•–]|\(?\w{1,3}[.)])"
_OPTION = re.compile(
    rf"^[ \t]*(?:{_BULLET}[ \t]*)?\[ *([xX]?) *\](?![(\[]) *", re.MULTILINE
)
_BOXED = re.compile(rf"^[ \t]*{_BULLET} *\[.?\] .*", re.MULTILINE)  # as in - [?]
_UNINDENTED = re.compile(
    r"^(?:[-*+•–]|\(?(?:\d+|\w)[.)]) .*", re.MULTILINE
)  # and so not part of a reason


class Option(NamedTuple):
    right: bool
    text: str
    reason: str
    value: float | None  # in a numeric question, the number that earns this reason


class Question(NamedTuple):
    label: str
    text: str
    options: list[Option]

    @property
    def numeric(self) -> bool:
        return self.options[0].value is not None


def read_questions(markdown: str, values: Mapping[str, float]) -> list[Question]:
    before, *parts = _HEADING.split(dedent("\n".join(markdown.splitlines())))
    labels, bodies = parts[::2], parts[1::2]
    if before.strip() or not labels:
        raise ValueError('a quiz must begin with a line such as "## quiz-margin"')
    questions = []
    for label, body in zip(labels, bodies, strict=True):
        try:
            if not re.fullmatch(r"[\w-]+", label) or labels.count(label) > 1:
                raise ValueError("a label must be one word, and be used once")
            questions.append(_question(label, body, values))
        except ValueError as error:
            raise ValueError(f"In the question {label}, {error}") from None
    return questions


def _question(label: str, body: str, values: Mapping[str, float]) -> Question:
    text, *parts = _OPTION.split(body)
    options = [
        _option(mark, item, values)
        for mark, item in zip(parts[::2], parts[1::2], strict=True)
    ]
    if spoilt := _BOXED.search(text):
        raise _not_an_option(spoilt[0])
    if sum(option.right for option in options) != 1:
        raise ValueError('exactly one option must be marked right, with "- [x]"')
    numbers = [option.value for option in options if option.value is not None]
    if numbers and len(numbers) < len(options):
        raise ValueError('every option must begin with "=", or none')
    for a, b in combinations(numbers, 2):
        # A whole number is marked exactly, and any other to two figures.
        if math.isclose(a, b, rel_tol=0 if a % 1 == b % 1 == 0 else 0.1):
            raise ValueError(f"the values {a:g} and {b:g} are too close to tell apart")
    return Question(label, dedent(text).strip(), options)


def _option(mark: str, item: str, values: Mapping[str, float]) -> Option:
    reason = item.partition("\n")[2]
    if heading := re.search("^#.*", reason, re.MULTILINE):
        raise ValueError(f'"{heading[0]}" looks like a question. Begin it with "## "')
    if spoilt := _BOXED.search(reason) or _UNINDENTED.search(reason):
        raise _not_an_option(spoilt[0])
    text, *lines = [line.strip() for line in item.strip().splitlines()] or [""]
    if not lines:
        raise ValueError(f'the option "{text}" needs a reason on the line below it')
    value = None
    if text.startswith("="):
        name = text[1:].strip()
        if name not in values or not math.isfinite(values[name]):
            raise ValueError(f"{name} must be passed to Quiz as a finite number")
        # Rounded, so that a solver's 1.9999999999 is 2, but never within its units.
        value = float(values[name])
        value = float(f"{value:.7g}") if abs(value) < 1e4 else round(value, 3)
        text = f"{value:.0f}" if value % 1 == 0 or abs(value) > 999 else f"{value:.3g}"
        text = text.replace("-", "−")
    return Option(bool(mark), text, "\n".join(lines).strip(), value)


def _not_an_option(line: str) -> ValueError:
    return ValueError(
        f'"{line.strip()}" looks like an option. Begin it with "- [ ]", or with '
        '"- [x]" if it is right'
    )
