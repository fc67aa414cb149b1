"""Read your own table, from a file or a data frame, as features and labels ±1."""

from .._extras import require

require("pandas", __name__)

from ._load import Table, load_table

__all__ = ["Table", "load_table"]
