"""From columns of cells to features and two classes. Every change is noted."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ._cells import UNSAVED, Column, as_cell, as_text, listing, matching, quote
from ._numbers import is_number, parse

Label = str | int | float

_MISSING = {"", "?", "na", "n/a", "n.a.", "nan", "<na>", "null", UNSAVED}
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
        texts = {i: str(cell).casefold() for i, cell in cells if not is_number(cell)}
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
        return pd.Series(parse(self.column, decimal, self.gaps))

    def unify_capitals(self, notes: list[str]) -> None:
        """Give yes, Yes and YES their commonest spelling. AA, Aa and aa stay apart."""
        usual: dict[str, str] = {}
        for text, _ in self.kinds.most_common():
            usual.setdefault(text.casefold(), text)
        if 1 < len(usual) < len(self.kinds):
            cells = self.column.cells
            for i in self.words:
                cells[i] = usual[as_text(cells[i]).casefold()]
            self.kinds = Counter(self.texts().dropna())
            notes.append(f"Ignored capitals in column {quote(self.column.name)}.")

    @property
    def categorical(self) -> bool:
        """Amounts, such as 5 or "5 kg", are categories only if few and all repeated."""
        units = {re.sub(r"^[-−$€£ ]*\d[\d.,]*", "", text) for text in self.kinds}
        if len(self.words) == self.kinds.total() and len(units) > 1:
            return len(self.kinds) <= MOST_CATEGORIES
        return len(self.kinds) <= 10 and min(self.kinds.values()) > 1


def encoded(texts: "pd.Series[Any]", notes: list[str]) -> pd.DataFrame:
    """A column of 0 and 1 for each category, or a single one for two categories."""
    name = str(texts.name)
    if set(texts.str.upper().dropna()) <= {"TRUE", "FALSE"}:
        texts = texts.str.upper()
    levels = sorted(set(texts.dropna()))
    notes.append(f"Encoded {quote(name)} as 0 and 1, from {listing(levels)}.")
    flags = pd.get_dummies(texts, name, "=", drop_first=len(levels) == 2, dtype=float)
    return flags.mask(texts.isna(), axis=0)


def as_label(value: Any) -> Label:
    if isinstance(value, str):
        return value
    return int(value) if value.is_integer() else float(value)


def find_class(wanted: object, labels: "pd.Series[Any]") -> Label | None:
    """As it is written, or else in other capitals."""
    classes = labels.unique()
    found = matching(as_text(as_cell(wanted)), [as_text(label) for label in classes])
    return as_label(classes[found[0]]) if len(found) == 1 else None
