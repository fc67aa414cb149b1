"""What every format is read into, and how a message points at a part of it."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from .._inputs import scalar

# Only a workbook holds floats. All else stays text until the decimal mark is known.
Cell = str | float
UNSAVED = "a formula with no saved result"

# Pasted text and joined files carry these, and nobody can see them to remove them.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it: from 1, counting empty rows
    cells: list[Cell]


class Column(NamedTuple):
    name: str
    rows: list[int]
    cells: list[Cell]
    position: int

    @property
    def key(self) -> str | int:
        """What to type in ignore=."""
        typable = len(self.name) <= 40 and self.name.isprintable()
        return self.name if typable else self.position

    def at(self, i: int) -> str:
        return f"row {self.rows[i]} of column {quote(self.name)}"

    def holds(self, i: int) -> str:
        return f"{self.at(i)} holds {quote(self.cells[i])}"


def tidy(text: str) -> str:
    """Make text that looks the same in a spreadsheet compare the same."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def as_cell(value: object) -> Cell:
    """From a value in a workbook or a data frame."""
    if (value := scalar(value)) is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()  # as the spreadsheet shows it, and saves it in CSV
    if isinstance(value, int | float) and abs(value) < 1e308:
        return float(value)
    return tidy(str(value))


def as_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else repr(float(cell)).removesuffix(".0")


def is_unnamed(name: str) -> bool:
    """Whether a name is blank, or is what pandas puts in place of a blank."""
    return name == "" or name.startswith("Unnamed: ")


def filled(row: Row) -> list[int]:
    return [j for j, cell in enumerate(row.cells) if cell != ""]


def matching(wanted: str, names: Sequence[str]) -> list[int]:
    """Where `wanted` is. Case counts only if it is needed to tell names apart."""
    wanted = tidy(wanted)
    exact = [j for j, name in enumerate(names) if name == wanted]
    folded = wanted.casefold()
    return exact or [j for j, name in enumerate(names) if name.casefold() == folded]


def letter(j: int) -> str:
    """A spreadsheet's name for column j: A, B, ..., Z, AA, ..."""
    return (letter(j // 26 - 1) if j >= 26 else "") + chr(ord("A") + j % 26)


def quote(cell: Cell) -> str:
    """The user's text, short, and with no control character to upset a terminal."""
    text = as_text(cell)
    shown = "".join(c if c.isprintable() else "?" for c in text[:40])
    return repr(shown + "..." if len(text) > 40 else shown)


def listing(cells: Sequence[Cell]) -> str:
    more = f" and {len(cells) - 8} more" if len(cells) > 8 else ""
    return ", ".join(map(quote, cells[:8])) + more
