"""From a file or a data frame to columns of cells."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from . import _header
from ._cells import Column, Row, as_cell, tidy
from ._limits import MAX_BYTES, check_bytes, check_cells
from ._text import read_text
from ._workbook import read_workbook


def read_columns(
    path: Any, target: str | int, options: dict[str, Any], notes: list[str]
) -> tuple[list[Column], Column, bool]:
    """The features, the labels, and whether commas separated them."""
    frame, named = isinstance(path, pd.DataFrame), options["header"]
    if frame:
        rows, separator = _frame_rows(path), None
    else:
        rows, separator = _read(path, target if named else 0, options["sheet"])
        rows = rows if named else _header.numbered(rows)
    names, body = _header.header_and_body(rows, target, known=frame or not named)
    if "" not in options["ignore"]:
        whole, (names, body) = (
            body,
            _header.without_row_names(names, body, separator == ","),
        )
        if body is not whole:
            notes.append("Left out the first column, which names or numbers the rows.")
    features, label = _header.split_columns(
        names, body, target, options["ignore"], not separator
    )
    if named and not frame:
        wary = isinstance(target, int) or options["encode"]
        _header.check_header_is_not_data(features, label, names, wary)
    return features, label, separator == ","


def _frame_rows(frame: pd.DataFrame) -> list[Row]:
    """They are numbered as `iloc` counts them. The index is no feature."""
    check_cells(frame.size, len(frame))
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    names = [tidy(str(name)) for name in frame.columns]
    return [
        Row(0, [*names]),
        *(Row(k, [*map(as_cell, row)]) for k, row in enumerate(cells)),
    ]


def _read(
    path: str | os.PathLike[str], target: str | int, sheet: str | None
) -> tuple[list[Row], str | None]:
    """The rows, and the separator if the file is text."""
    with Path(path).expanduser().open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    check_bytes(len(data), "The file")
    # Contents decide the format, because renaming a file does not convert it.
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, sheet), None
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError(
            "The file is an old xls workbook, or has a password. "
            "Save it as xlsx or CSV UTF-8, with no password."
        )
    if sheet is not None:
        raise ValueError("The file is text, which has no sheets. Leave out sheet=.")
    return read_text(data, target)
