"""The lines of CDX and CDXJ files, and the JSON lines that a CDX server answers with."""

import re
from collections.abc import Iterable

import orjson

from ibex.archive.formats.headers import url_text
from ibex.archive.indexes.rows import BadRow, Row, Rows, row_of

START = re.compile(
    rb'\s*CDX [A-Za-z] |(?:!.*\n)*(?:\S+ \d{14,17} |\{(?=.*"filename": ?")(?=.*"offset": ?["\d]))'
)
_JSON_FIELDS = ("filename", "offset", "length", "url", "status", "mime", "languages")
_LETTERS = "gVSasm"  # Those of the same fields in a CDX file's header. None stands for the languages.
# Without a header, the number of fields tells, as it does to pywb.
_USUAL_LETTERS = {len(letters): letters for letters in ("NbamskrMSVg", "NbamskrMVg", "NbamskrVg")}


def read_cdx(lines: Iterable[bytes]) -> Rows:
    letters = ""
    for number, line in enumerate(lines, start=1):
        line = line.removeprefix(b"\xef\xbb\xbf").strip()
        if line.startswith(b"CDX "):
            letters = "".join(line.decode("latin-1").split()[1:])
        elif line and not line.startswith(b"!"):
            yield parse_line(line, f"line {number:,}", letters)


def parse_line(line: bytes, where: str, letters: str = "") -> Row | BadRow:
    text = url_text(line)
    rest = text if text.startswith("{") else text.split(" ", 2)[-1]
    if rest.startswith("{"):
        try:
            return row_of(where, *map(orjson.loads(rest).get, _JSON_FIELDS))
        except orjson.JSONDecodeError:
            return BadRow(f"{where} is cut short, or is not valid JSON")
    values = text.split(" ")
    letters = letters or _USUAL_LETTERS.get(len(values), "")
    if len(values) > len(letters) > 0 and letters.endswith("g"):  # The file's name holds a space.
        values = text.split(" ", len(letters) - 1)
    if len(values) != len(letters):
        return BadRow(f"{where} does not have the fields of a CDX line")
    return row_of(where, *map(dict(zip(letters, values, strict=True)).get, _LETTERS), None)
