"""Seeds as users type them."""

import os
import re
from collections.abc import Iterable, Iterator

from ibex.userfiles import iter_lines
from ibex.web.links import normalize_url

_BARE_HOST = re.compile(r"(?:localhost|[^\s/:@]+\.[^\s/:@]+)(?::\d+)?(?:[/?#]|$)")
_LOCAL_HOST = re.compile(r"(?:localhost|[\d.]+)(?:[:/]|$)")
_LOGIN = re.compile(r"^((?:\w+://)?)[^/?]*@")
# What a spreadsheet leaves of the cells beside an address: other columns, or their empty places.
_OTHER_CELLS = re.compile(r"\t.*|\s+#.*|[,;]+$")
_HEADER = re.compile(r'"?(?:url|seed|site|address|link)s?"?(?:[\t,;].*)?', re.I)


class BadSeed(ValueError):
    """Its arguments are the seed, without any password, and the cause."""


def read_seeds(given: Iterable[str], path: str | os.PathLike[str] | None) -> Iterator[str | BadSeed]:
    """A bad seed is yielded and not raised, so that it costs no other."""
    for texts, place in ((given, ""), (iter_lines(path) if path else (), f" (in {path})")):
        for number, text in enumerate(texts):
            try:
                if not place and os.path.isfile(text):
                    raise BadSeed(text, "a file; give a list of URLs with --seeds")
                yield seed_url(text)
            except BadSeed as error:
                is_filler = place and (not text.strip(',;"') or (number == 0 and _HEADER.fullmatch(text)))
                if not is_filler:
                    yield BadSeed(error.args[0], error.args[1] + place)


def seed_url(text: str) -> str:
    """The normalised URL. `example.org/docs` stands for `https://example.org/docs`."""
    address = _OTHER_CELLS.sub("", text.strip()).strip("\"'<> ")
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
