"""Find the header beneath any title, and cut the rows below it into columns."""

from difflib import get_close_matches
from itertools import dropwhile, zip_longest
from statistics import mode
from typing import NamedTuple

from ._cells import Column, Row, as_text, filled, letter, listing, matching, quote
from ._numbers import is_number

Key = str | int  # a column's name, or its position
SEARCHED_ROWS = 100


class Likeness(NamedTuple):
    """How much a row looks like the header. The earlier fields count for more."""

    has_target: bool = False
    is_split: bool = False
    words: int = 0  # a title or a label can repeat the target's name, but among fewer


def usual_width(rows: list[Row]) -> int:
    widths = [filled(row)[-1] + 1 for row in rows[:SEARCHED_ROWS] if filled(row)]
    return mode(widths or [0])


def likeliest_header(rows: list[Row], target: Key) -> tuple[Likeness, int]:
    """The best row's likeness and index. The first wins a tie."""
    scores = []
    for row in rows[:SEARCHED_ROWS]:
        names = [as_text(cell) for cell in row.cells if cell != ""]
        several = len(names) > 1
        if isinstance(target, int):  # a title is narrower than the rows beneath it
            named = several and len(names) >= usual_width(rows) - 1
        else:
            named = several and bool(matching(target, names))
        words = sum(not is_number(name) for name in names)
        scores.append(Likeness(named, several, words))
        if named and (words < len(names) or isinstance(target, int)):
            break  # the data have begun, and one of their rows may be wordier still
    best = max(scores, default=Likeness())
    return best, scores.index(best) if scores else 0


def numbered(rows: list[Row]) -> list[Row]:
    """Name the columns "0", "1" and so on, in place of any title."""
    body = list(dropwhile(lambda row: len(filled(row)) < 2, rows)) or rows
    width = max((filled(row)[-1] + 1 for row in body[:SEARCHED_ROWS]), default=0)
    return [Row(0, [str(j) for j in range(width)]), *body]


def split_columns(
    header: Row, body: list[Row], target: Key, ignore: list[Key], padded: bool
) -> tuple[list[Column], Column]:
    """The features and the labels. `padded`: a short row ends in empty cells."""
    labels = _find("target", target, header)
    width = max(len(row.cells) for row in body)
    widened = Row(header.number, header.cells + [""] * (width - len(header.cells)))
    ignored = {j for name in ignore for j in _find("ignore", name, widened)}
    if not padded:
        _check_widths(body, header, ignored)
    if ignored.intersection(labels):
        raise ValueError(f"{quote(str(target))} is the target. Take it out of ignore=.")
    columns = _columns(header, body, ignored)
    _check_names(columns, header)
    if len(labels) > 1:
        raise ValueError(
            f"target={quote(str(target))} could be any of "
            f"{listing([header.cells[j] for j in labels])}. Type its capitals exactly."
        )
    if labels[0] not in columns:
        raise ValueError(f"The column at target={target} is empty.")
    label = columns.pop(labels[0])
    return [*columns.values()], label


def lacks_first_name(header: Row, body: list[Row], commas: bool) -> bool:
    """Whether each row begins with its name, which R leaves out of the header."""
    width = len(header.cells) + 1
    if any(len(row.cells) != width or row.cells[-1] == "" for row in body):
        return False
    firsts = [row.cells[0] for row in body]
    if commas and any(map(is_number, firsts)):  # "0,5" may be the halves of one number
        return list(map(as_text, firsts)) == [str(k + 1) for k in range(len(body))]
    return are_row_names(firsts)


def are_row_names(cells: list[str | float]) -> bool:
    """Whether the cells all differ, and are all words or all whole numbers."""
    texts = set(map(as_text, cells)) - {""}
    alike = all(map(str.isdigit, texts)) or not any(map(is_number, texts))
    return alike and len(texts) == len(cells)


def header_and_body(rows: list[Row], target: Key, known: bool) -> tuple[Row, list[Row]]:
    """`known`: the header is the first row."""
    if not any(row.cells for row in rows):
        raise ValueError("The table is empty. Check that it was saved.")
    start = 0 if known else likeliest_header(rows, target)[1]
    header, body = rows[start], rows[start + 1 :]
    if len(filled(header)) < 2:
        raise ValueError(
            f"Row {header.number} has only one column, {listing(header.cells)}. "
            "Give the label and each feature a column, separated by commas, "
            "semicolons, tabs or spaces."
        )
    _find("target", target, header)
    _check_title(rows[:start], header)
    if not body:
        raise ValueError(
            f"There is no data below the header in row {header.number}. "
            "Put one example in each row beneath it."
        )
    return header, body


def _columns(header: Row, body: list[Row], ignored: set[int]) -> dict[int, Column]:
    """By position, each column that has a name or a value and is not ignored."""
    numbers = [row.number for row in body]
    stacks = zip_longest(header.cells, *(row.cells for row in body), fillvalue="")
    return {
        j: Column(as_text(stack[0]), numbers, list(stack[1:]), j)
        for j, stack in enumerate(stacks)
        if j not in ignored and any(cell != "" for cell in stack)
    }


def _find(argument: str, wanted: Key, header: Row) -> list[int]:
    names = [as_text(cell) for cell in header.cells]
    if isinstance(wanted, int):
        width = len(header.cells) if argument == "ignore" else filled(header)[-1] + 1
        if not -width <= wanted < width:
            raise ValueError(
                f"{argument}={wanted} is not a position from 0 to {width - 1}."
            )
        if str(wanted) in names and names[wanted % width] != str(wanted):
            raise ValueError(
                f"{argument}={wanted} is one column's position and another's name. Put "
                f"the name in quotation marks or, if row {header.number} holds no "
                "names, pass header=False."
            )
        return [wanted % width]
    if found := matching(wanted, names):
        return found
    # A wide table's list is cut short, so the likeliest name goes first.
    close = get_close_matches(wanted[:40], [name[:40] for name in names], n=1)
    shown = sorted(filter(None, names), key=lambda name: name[:40] not in close)
    raise ValueError(
        f"There is no column {quote(wanted)}. Row {header.number} has "
        f"{listing(shown)}. Give {argument}= one of these "
        "or, if they are not names, pass header=False and a position, such as -1."
    )


def _check_title(above: list[Row], header: Row) -> None:
    """Sorting a sheet can move the header down. The rows above it are no title."""
    for row in above:
        numbers = sum(map(is_number, row.cells))
        if numbers > 1 or (numbers and len(filled(row)) >= len(filled(header))):
            raise ValueError(
                f"Row {row.number} looks like data, but the target's name is below "
                f"it, in row {header.number}. Put a row of names above all the data, "
                f"or delete row {row.number} if it is a title."
            )


def _check_widths(body: list[Row], header: Row, ignored: set[int]) -> None:
    needed, allowed = filled(header)[-1] + 1, len(header.cells)
    # A spare separator at the end is harmless, unless 1,200 may have split in two
    # and pushed its second half into a last column that nothing reads.
    wary = needed - 1 in ignored and len({len(row.cells) for row in body}) > 1
    for row in body:
        if len(row.cells) < needed:
            advice = "Fill in what is missing, or delete the row."
        elif any(row.cells[allowed:]) or (wary and len(row.cells) > allowed):
            advice = (
                "Name every column, remove any spare separator, and put quotation "
                'marks round any value that contains one, as in "1,5".'
            )
        else:
            continue
        raise ValueError(
            f"Row {row.number} does not match the header in row {header.number}: "
            f"the header has {needed} cells and the row has {len(row.cells)}. {advice}"
        )


def _check_names(columns: dict[int, Column], header: Row) -> None:
    seen: dict[str, int] = {}
    for j, (name, *_) in columns.items():
        if name and seen.setdefault(name, j) != j:
            raise ValueError(
                f"Columns {letter(seen[name])} and {letter(j)} are both named "
                f"{quote(name)} in row {header.number}. Rename or delete one."
            )


def check_header_is_not_data(
    features: list[Column], label: Column, header: Row, wary: bool
) -> None:
    """With no header, taking a label for a name would cost the first example."""
    suspect = wary or all(is_number(column.name) for column in features)
    if suspect and matching(label.name, [as_text(cell) for cell in label.cells]):
        raise ValueError(
            f"Row {header.number} looks like data, since {quote(label.name)} is one of "
            f"the labels. Pass header=False and target={label.position}."
        )
