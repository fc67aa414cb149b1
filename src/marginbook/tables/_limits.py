"""The limits on size, which are checked before the work that they bound."""

MAX_BYTES = 20_000_000
# A small file can describe a huge, nearly empty rectangle.
MAX_CELLS = 2_000_000
MAX_ENCODED = 20_000_000

_SMALLER = "Copy fewer rows or columns into a new file."


def check_bytes(size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"{what} is over the limit of {MAX_BYTES / 1e6:g} MB. {_SMALLER}"
        )


def check_cells(count: int, row: int) -> None:
    if count > MAX_CELLS:
        raise ValueError(
            f"By row {row} the table is over the limit of {MAX_CELLS:,} cells, "
            f"counting empty ones. {_SMALLER}"
        )


def check_encoded(count: int) -> None:
    if count > MAX_ENCODED:
        raise ValueError(
            f"Once encoded, the table is over the limit of {MAX_ENCODED:,} numbers. "
            "Ignore the columns that have the most categories."
        )
