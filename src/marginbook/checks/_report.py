"""Tell the reader what happened, in words, as text and as HTML."""

import linecache
import sys
import textwrap
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

from ._watchdog import Stack

# A sign and words carry the verdict; the colour only repeats it.
_COLOURS = {"✓": "#009e73", "✗": "#d55e00", "○": "#888888"}
_BOX = "border-left:4px solid {};background:#8881;padding:.5em .8em;margin:.3em 0"
_NOT_THE_READERS = "marginbook.", "contextlib"
_PRE = (
    "margin:.5em 0;padding:0;border:0;background:none;color:inherit;"
    "white-space:pre;overflow-x:auto;font-size:.85em;line-height:1.4"
)


@dataclass(frozen=True)
class Report:
    sign: str
    headline: str
    facts: Sequence[tuple[str, str]] = ()
    advice: str = ""
    loop: Sequence[tuple[str, str]] = ()  # where the code was, if it had to be stopped

    @property
    def passed(self) -> bool:
        return self.sign == "✓"

    def _table(self) -> str:
        width = max((len(name) for name, _ in self.facts), default=0) + 2
        return "\n".join(
            name.ljust(width) + value.replace("\n", "\n" + " " * width)
            for name, value in self.facts
        )

    def __repr__(self) -> str:
        parts = f"{self.sign} {self.headline}", self._table(), self.advice
        return "\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        table = f'<pre tabindex="0" style="{_PRE}">{escape(self._table())}</pre>'
        return (
            f'<div class="mb-report" style="{_BOX.format(_COLOURS[self.sign])};'
            'line-height:1.5;box-sizing:border-box;width:100%">'
            f"<strong>{self.sign} {escape(self.headline)}</strong> "
            f"{table if self.facts else ''}{escape(self.advice)}</div>"
        )


def show(thing: Any) -> None:
    if "IPython" in sys.modules:
        from IPython.display import display

        display(thing)
    else:
        print(repr(thing))


def listed(words: Sequence[str]) -> str:
    """Join words as in "a, b and c"."""
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last


class Place(NamedTuple):
    function: str
    number: int
    text: str


def error_stack(error: BaseException) -> Stack:
    return list(traceback.walk_tb(error.__traceback__))


def last_line(stack: Stack) -> Place | None:
    """Find the innermost line of the reader's own that the checks have called."""
    notebook, place = None, None
    for frame, number in stack:
        if frame.f_globals.get("__name__", "").startswith(_NOT_THE_READERS):
            continue
        notebook = notebook or frame.f_globals
        if frame.f_globals is notebook:
            text = linecache.getline(frame.f_code.co_filename, number).strip()
            place = Place(frame.f_code.co_name, number, text)
    return place


def where(stack: Stack) -> list[tuple[str, str]]:
    if not (place := last_line(stack)):
        return []
    name, number, text = place
    return [("Where", f"in {name}, on line {number} of its cell:\n{text}")]


def describe(error: BaseException) -> list[tuple[str, str]]:
    text = textwrap.fill(f"{type(error).__name__}: {error}"[:600], 64)
    return [("Error", text), *where(error_stack(error))]
