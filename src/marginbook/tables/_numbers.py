"""Read numbers written with a decimal point or a decimal comma, never by guessing."""

import math
import re
from collections.abc import Sequence

from ._cells import Cell, Column

_OTHER = {".": ",", ",": "."}


def _pattern(decimal: str) -> re.Pattern[str]:
    whole = rf"\d++|[1-9]\d{{0,2}}(?:(?:[{_OTHER[decimal]}]\d{{3}})+|(?:[ '’]\d{{3}})+)"
    digits = rf"(?:{whole})(?:[{decimal}]\d*+)?|[{decimal}]\d++"
    return re.compile(rf"[-+−]?(?:{digits})(?:[eE][-+−]?\d++)?", re.ASCII)


_FITS = {mark: _pattern(mark).fullmatch for mark in ".,"}
_TO_PYTHON = {
    mark: str.maketrans(mark + "−", ".-", _OTHER[mark] + " '’") for mark in ".,"
}


def is_number(cell: Cell) -> bool:
    """Whether it is a number with either decimal mark."""
    return isinstance(cell, float) or bool(_FITS["."](cell) or _FITS[","](cell))


def infer_decimal(columns: list[Column], comma_separated: bool) -> str:
    """The decimal mark that the numbers themselves prove."""
    proofs: dict[str, tuple[Column, int]] = {}  # by decimal mark: 2.5 proves "."
    doubts: dict[str, tuple[Column, int]] = {}  # by the mark within: 1,234 or 1.234
    grouped = False
    cells = ((column, *item) for column in columns for item in enumerate(column.cells))
    for column, i, text in cells:
        if not isinstance(text, str) or ("." not in text and "," not in text):
            continue
        marks = [mark for mark in ".," if _FITS[mark](text)]
        if len(marks) == 2:
            doubts.setdefault("." if "." in text else ",", (column, i))
        elif marks:  # a gap, such as "n.a.", fits neither
            proofs.setdefault(marks[0], (column, i))
            grouped |= _OTHER[marks[0]] in text
    if len(proofs) == 2:
        one, other = (column.holds(i) for column, i in proofs.values())
        raise ValueError(
            f"Decimal points and commas are mixed: {one}, but {other}. "
            "Use one decimal mark throughout."
        )
    decimal = next(iter(proofs), "." if comma_separated else None)
    for mark, (column, i) in doubts.items():
        # 2.5 elsewhere does not make 1,234 a thousand: it may be a pasted decimal.
        if mark != decimal and not grouped:
            advice = "use one mark throughout" if proofs else f"pass decimal={mark!r}"
            raise ValueError(
                f"A number is ambiguous: {column.holds(i)}. If its {mark!r} "
                f"separates thousands, pass decimal={_OTHER[mark]!r}. "
                f"If it is a decimal mark, {advice}."
            )
    return decimal or "."


def parse(column: Column, decimal: str, gaps: Sequence[bool]) -> list[float]:
    """The values of a column in which every cell `is_number`, with NaN in the gaps."""
    values = []
    for i, cell in enumerate(column.cells):
        if gaps[i]:
            cell = math.nan
        elif isinstance(cell, str):
            if not _FITS[decimal](cell):
                raise ValueError(
                    f"decimal={decimal!r} does not fit: {column.holds(i)}. "
                    f"Correct the cell, or pass decimal={_OTHER[decimal]!r}."
                )
            cell = float(cell.translate(_TO_PYTHON[decimal]))
        if math.isinf(cell):
            raise ValueError(
                f"A number is too large: {column.holds(i)}. "
                "Correct the cell, or delete the row."
            )
        values.append(cell)
    return values
