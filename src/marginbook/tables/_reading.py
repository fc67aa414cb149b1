"""From a file or a data frame to columns of cells."""

from pathlib import Path
from typing import Any

import pandas as pd

from . import _header
from ._cells import Column, Row, as_cell, is_unnamed, tidy
from ._limits import MAX_BYTES, check_bytes, check_cells
from ._text import decode, read_text
from ._workbook import read_workbook

_ROW_NAMES = "Left out the first column, which names or numbers the rows."


def read_columns(
    path: Any, target: str | int, options: dict[str, Any], notes: list[str]
) -> tuple[list[Column], Column, bool]:
    """The features, the labels, and whether commas separated them."""
    frame, named = isinstance(path, pd.DataFrame), options["header"]
    if frame:
        rows, separator = _frame_rows(path), None
    else:
        rows, separator = _read(Path(path), target if named else 0, options, notes)
        rows = rows if named else _header.numbered(rows)
    names, body = _header.header_and_body(rows, target, known=frame or not named)
    commas, ignore = separator == ",", options["ignore"]
    if _header.lacks_first_name(names, body, commas):
        body = [Row(row.number, row.cells[1:]) for row in body]
        notes.append(_ROW_NAMES)
    features, label = _header.split_columns(names, body, target, ignore, not separator)
    unnamed = [c for c in features if c.position == 0 and is_unnamed(c.name)]
    if unnamed and _header.are_row_names(unnamed[0].cells):
        del features[0]
        notes.append(_ROW_NAMES)
    if not features:
        raise ValueError("No feature is left. Take a column of numbers out of ignore=.")
    if named and not frame:
        wary = isinstance(target, int) or options["encode"]
        _header.check_header_is_not_data(features, label, names, wary)
    return features, label, commas


def _frame_rows(frame: pd.DataFrame) -> list[Row]:
    """They are numbered as `iloc` counts them. The index is no feature."""
    check_cells(frame.size, len(frame))
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    header = Row(0, [tidy(str(name)) for name in frame.columns])
    return [header, *(Row(k, [*map(as_cell, row)]) for k, row in enumerate(cells))]


def _read(
    path: Path, target: str | int, options: dict[str, Any], notes: list[str]
) -> tuple[list[Row], str | None]:
    """The rows, and the separator if the file is text."""
    with path.expanduser().open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    check_bytes(len(data), "The file")
    # Contents decide the format, because renaming a file does not convert it.
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, options["sheet"], notes), None
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError(
            "The file is an old xls workbook, or has a password. "
            "Save it as xlsx or CSV UTF-8, with no password."
        )
    if options["sheet"] is not None:
        raise ValueError("The file is text, which has no sheets. Leave out sheet=.")
    return read_text(decode(data, options["encoding"], notes), target)
