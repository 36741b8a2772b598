"""Seeds as users type them."""

import csv
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from ibex.userfiles import iter_lines
from ibex.web.links import normalize_url

_BARE_HOST = re.compile(r"(?:localhost|[^\s/:@]+\.[^\s/:@]+)(?::\d+)?(?:[/?#]|$)")
_LOCAL_HOST = re.compile(r"(?:localhost|[\d.]+)(?:[:/]|$)")
_LOGIN = re.compile(r"^((?:\w+://)?)[^/?]*@")
# What a spreadsheet leaves of the cells beside an address: other columns, or their empty places.
_OTHER_CELLS = re.compile(r"\t.*|\s+#.*|[,;]+$")
_RANK = re.compile(r"^\d+[\t,;]")  # As lists of popular sites have it.
# The headers of a column of seeds, the surest first.
_HEADERS = ("url", "seed", "link", "website", "homepage", "domain", "host", "site", "address")


class BadSeed(ValueError):
    """Its arguments are the seed, without any password, and the cause."""


def read_seeds(given: Iterable[str], path: str | os.PathLike[str] | None) -> Iterator[str | BadSeed]:
    """A bad seed is yielded and not raised, so that it costs no other."""
    for texts, place in ((given, ""), (_seed_column(iter_lines(path)) if path else (), f" (in {path})")):
        for text in texts:
            try:
                if not place and os.path.isfile(text):
                    raise BadSeed(text, "a file; give a list of URLs with --seeds")
                yield seed_url(text)
            except BadSeed as error:
                if not place or text.strip(',;"'):
                    yield BadSeed(error.args[0], error.args[1] + place)


def _seed_column(lines: Iterator[str]) -> Iterator[str]:
    """The lines of a list or, where the first is a header, the cells of the column that it names."""
    first = next(lines, "")
    separator = max("\t;,", key=first.count)
    headers = [cell.strip('" ').lower() for cell in first.split(separator)]
    columns = [headers.index(name) for word in _HEADERS for name in (word, f"{word}s") if name in headers]
    if not columns or "://" in first:
        yield from chain([first], lines)
    elif len(headers) == 1:
        yield from lines
    else:
        for line in lines:
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator))
            # A row that lacks the cell is handed on whole, to be read or reported.
            yield cells[columns[0]] if columns[0] < len(cells) else line


def seed_url(text: str) -> str:
    """The normalised URL. `example.org/docs` stands for `https://example.org/docs`."""
    address = _OTHER_CELLS.sub("", _RANK.sub("", text.strip())).strip("\"'<> ")
    if _LOGIN.match(address):
        raise BadSeed(_LOGIN.sub(r"\1***@", address), "addresses with a login are not supported")
    if _BARE_HOST.match(address):
        address = ("http://" if _LOCAL_HOST.match(address) else "https://") + address
    url = normalize_url(address)
    if url is None or re.search(r"[,;]", url.split("/", 3)[2]):
        shown = re.sub(r"//.*@", "//***@", text)[:200].encode(errors="replace").decode()
        raise BadSeed(shown, "not an http or https address")
    if re.search(r"[\s,;]https?://", address):
        raise BadSeed(url, "several addresses in one seed; give one a line")
    return url
