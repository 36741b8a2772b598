"""The files that users name: lists and tables as they really save them, and results written whole."""

from ibex.userfiles.encodings import assume_encoding
from ibex.userfiles.lists import ListKind, parse_list, parse_rows, read_lines, read_list
from ibex.userfiles.paths import utf8_path
from ibex.userfiles.saving import output_file, replacing
from ibex.userfiles.tables import UserTable, read_table, refuse_rounded
from ibex.userfiles.text import MAX_BYTES, FilePath

__all__ = [
    "MAX_BYTES",
    "FilePath",
    "ListKind",
    "UserTable",
    "assume_encoding",
    "output_file",
    "parse_list",
    "parse_rows",
    "read_lines",
    "read_list",
    "read_table",
    "refuse_rounded",
    "replacing",
    "utf8_path",
]
