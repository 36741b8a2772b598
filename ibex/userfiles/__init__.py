"""Lists and tables that users write, read as editors and spreadsheets really save them."""

from ibex.userfiles.lists import ListKind, parse_lines, parse_list, read_lines, read_list
from ibex.userfiles.tables import UserTable, read_table
from ibex.userfiles.text import MAX_BYTES, FilePath

__all__ = [
    "MAX_BYTES",
    "FilePath",
    "ListKind",
    "UserTable",
    "parse_lines",
    "parse_list",
    "read_lines",
    "read_list",
    "read_table",
]
