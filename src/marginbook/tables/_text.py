"""Rows from the bytes of a CSV or TSV file."""

import csv
import io
import json
import re
from contextlib import suppress
from itertools import islice

from .._extras import require
from ._cells import Row, tidy
from ._header import SEARCHED_ROWS, likeliest_header, usual_width
from ._limits import check_cells

_SEP_LINE = re.compile(r'"?sep=([^\n"])"?[,;\t ]*\n', re.IGNORECASE)


def read_text(data: bytes, target: str | int) -> tuple[list[Row], str]:
    """The rows that are not empty, and the separator."""
    text = _decode(data).replace("\r\n", "\n").replace("\r", "\n")
    if declared := _SEP_LINE.match(text):
        # Excel hides this line, so it has no row number.
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text, target)
    if separator == " " and not declared:
        text = _single_spaced(text)
    return _rows(_close_up_quotes(text, separator), separator), separator


def _decode(data: bytes) -> str:
    require("bs4", "load_table")
    from bs4 import UnicodeDammit

    # In any alphabet, a line break shows UTF-16 that has no byte-order mark.
    line_break = data[data.find(b"\n") // 2 * 2 :][:2]
    encodings = [json.detect_encoding(line_break), "cp1252"]
    text = UnicodeDammit(data or b"\n", user_encodings=encodings).unicode_markup or ""
    if re.search("[\x00-\x06]", text):
        raise ValueError(
            "The file is neither an xlsx workbook nor text in UTF-8, UTF-16 or "
            "Windows-1252. Open it in a spreadsheet and save it as xlsx or CSV UTF-8."
        )
    return text.lstrip("\ufeff").removesuffix("\x1a")  # Ctrl-Z, from old Windows


def _single_spaced(text: str) -> str:
    return "\n".join(" ".join(line.split()) for line in text.split("\n"))


def _first_rows(text: str, separator: str) -> list[Row]:
    start = _single_spaced(text[:500_000]) if separator == " " else text[:500_000]
    lines = csv.reader(io.StringIO(start), delimiter=separator, skipinitialspace=True)
    rows = []
    with suppress(csv.Error):  # the wrong separator can make one endless cell
        for cells in islice(filter(any, lines), SEARCHED_ROWS):
            rows.append(Row(0, [tidy(cell) for cell in cells]))
    return rows


def _separator(text: str, target: str | int) -> str:
    """Decimal commas and spaces within cells would mislead a mere count."""
    rows = {mark: _first_rows(text, mark) for mark in "\t;|, "}
    if isinstance(target, int):  # the first that splits every row alike, or else most
        widths = {mark: usual_width(rows[mark]) for mark in rows}
        splitting = [mark for mark in rows if widths[mark] > 1] or [","]
        ragged = len({len(row.cells) for row in rows["\t"]}) > 1
        padded = ragged or "  " in text[:1000]  # tabs may only be lining columns up
        spaced = (
            splitting[0] == "\t"
            and padded
            and len({len(r.cells) for r in rows[" "]}) == 1
        )
        return " " if spaced else splitting[0]
    fits = {m: likeliest_header(rows[m], target)[0] if rows[m] else () for m in rows}
    best = max(",;\t|", key=fits.__getitem__)
    spaced = fits[" "][:1] > fits[best][:1] and usual_width(rows[" "]) > 1
    unsplit = not any(fits[best][:2]) and usual_width(rows[" "]) > 1
    return " " if spaced or unsplit else best


def _close_up_quotes(text: str, separator: str) -> str:
    """Remove stray spaces round a quoted cell, which the parser would refuse."""
    if '"' not in text or separator == " ":
        return text
    inside = f"[^{re.escape(separator)}\n]"
    return re.sub(f'(?<!{inside}) *+("(?:[^"]++|"")*+") *+(?!{inside})', r"\1", text)


def _rows(text: str, separator: str) -> list[Row]:
    lines = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
    rows, number, used, widest = [], 0, 0, 0
    try:
        for number, cells in enumerate(lines, 1):
            widest = max(widest, len(cells))
            if any(cells):
                rows.append(Row(used := number, [tidy(cell) for cell in cells]))
            check_cells(max(used * widest, number), number)
    except csv.Error:
        raise ValueError(
            f'Row {number + 1} has a stray quotation mark (") or an enormous cell. '
            "Remove it in a text editor."
        ) from None
    return [row for row in rows if any(row.cells)]
