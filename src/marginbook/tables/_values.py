"""From columns of cells to features and two classes. Every change is noted."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ._cells import Column, as_text, listing, quote, tidy
from ._numbers import is_number, parse

Label = str | int | float

_MISSING = {"", "?", "na", "n/a", "n.a.", "nan", "<na>", "null"}
_MISSING |= {"#n/a", "#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"}
# These are fair names for a class, as in "+" and "-", but never a measurement.
_MISSING_NUMBER = _MISSING | {"-", "–", "—", ".", "none"}
MOST_CATEGORIES = 50


@dataclass
class Survey:
    """What a column holds."""

    column: Column
    gaps: Any  # a bool for each row
    words: list[int]  # where it holds neither a number nor a gap
    kinds: Counter[str] = field(default_factory=Counter)  # if it has any words

    @classmethod
    def of(cls, column: Column, label: bool = False) -> "Survey":
        cells = enumerate(column.cells)
        texts = {
            i: as_text(cell).casefold() for i, cell in cells if not is_number(cell)
        }
        missing = _MISSING_NUMBER
        if label or (len(texts) == len(column.cells) and {*texts.values()} - missing):
            missing = _MISSING
        gaps = np.zeros(len(column.cells), dtype=bool)
        gaps[[i for i, text in texts.items() if text in missing]] = True
        survey = cls(column, gaps, [i for i in texts if not gaps[i]])
        if survey.words:
            survey.kinds.update(survey.texts().dropna())
        return survey

    def texts(self) -> "pd.Series[Any]":
        return pd.Series(map(as_text, self.column.cells), dtype=object).mask(self.gaps)

    def values(self, decimal: str) -> "pd.Series[Any]":
        if self.words:
            return self.texts()
        cells = [
            0.0 if gap else cell
            for cell, gap in zip(self.column.cells, self.gaps, strict=True)
        ]
        return pd.Series(parse(self.column._replace(cells=cells), decimal)).mask(
            self.gaps
        )

    @property
    def categorical(self) -> bool:
        """Among numbers, a word is a slip, unless like "5 or more" it is one of few."""
        if len(self.words) == self.kinds.total():
            return len(self.kinds) <= MOST_CATEGORIES
        return len(self.kinds) <= 10 and min(self.kinds.values()) > 1


def encoded(name: str, texts: "pd.Series[Any]", notes: list[str]) -> pd.DataFrame:
    """A column of 0 and 1 for each category, or a single one for two categories."""
    if set(texts.str.upper().dropna()) <= {"TRUE", "FALSE"}:
        texts = texts.str.upper()
    levels = sorted(set(texts.dropna()))
    notes.append(f"Encoded {quote(name)} as 0 and 1, from {listing(levels)}.")
    if len({level.casefold() for level in levels}) < len(
        levels
    ):  # as "Aa" and "AA" may
        notes.append("Some of those differ only in capitals, and are kept apart.")
    flags = pd.get_dummies(texts, name, "=", drop_first=len(levels) == 2, dtype=float)
    return flags.mask(texts.isna(), axis=0)


def as_label(value: Any) -> Label:
    whole = isinstance(value, float) and value.is_integer()
    return int(value) if whole else value if isinstance(value, str) else float(value)


def find_class(wanted: object, labels: "pd.Series[Any]") -> Label | None:
    """As it is written, or else in other capitals."""
    text = tidy(as_text(wanted) if isinstance(wanted, float) else str(wanted))
    names = {as_text(label): label for label in labels.unique()}
    alike = [name for name in names if name.casefold() == text.casefold()]
    chosen = [text] if text in names else alike
    return as_label(names[chosen[0]]) if len(chosen) == 1 else None
