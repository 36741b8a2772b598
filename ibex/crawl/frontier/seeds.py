"""Seeds as users type them."""

import os
import re
from collections.abc import Iterable, Iterator

from ibex.userfiles import FilePath, ListKind, read_list
from ibex.web.links import normalize_url

_BARE_HOST = re.compile(r"(?:localhost|[^\s/:@]+\.[^\s/:@]+)(?::\d+)?(?:[/?#]|$)")
_LOCAL_HOST = re.compile(r"(?:localhost|[\d.]+)(?:[:/]|$)")
_LOGIN = re.compile(r"^((?:\w+://)?)[^/?]*@")
_PRICE_OR_DATE = re.compile(r"\d*(?:\.\d*){1,2}")  # A browser would take 4.5 for the address 4.0.0.5.
_HEADERS = ("url", "uri", "seed", "link", "website", "homepage", "domain", "host", "site", "address", "page")


class BadSeed(ValueError):
    """Its arguments are the seed, without any password, and the cause."""


def read_seeds(given: Iterable[str], path: FilePath | None) -> Iterator[str | BadSeed]:
    """A bad seed is yielded and not raised, so that it costs no other."""
    listed = read_list(path, ListKind(_HEADERS, _fit)) if path else ()
    for texts, place in ((given, ""), (listed, f" (in {path})")):
        for text in texts:
            try:
                if not place and os.path.isfile(text):
                    raise BadSeed(text, "a file; give a list of URLs with --seeds")
                yield seed_url(text)
            except BadSeed as error:
                yield BadSeed(error.args[0], error.args[1] + place)


def _fit(text: str) -> int:
    """A URL may hold a space or a quotation mark, but more often that is the start of something else."""
    try:
        seed_url(text)
    except BadSeed:
        return 0
    return 1 if re.search(r'[\s"]', text) else 2


def seed_url(text: str) -> str:
    """The normalised URL. `example.org/docs` stands for `https://example.org/docs`."""
    address = text.strip()
    if _LOGIN.match(address):
        raise BadSeed(_LOGIN.sub(r"\1***@", address), "addresses with a login are not supported")
    if _BARE_HOST.match(address) and not _PRICE_OR_DATE.fullmatch(address):
        address = ("http://" if _LOCAL_HOST.match(address) else "https://") + address
    url = normalize_url(address)
    if url is None or re.search(r"[,;]", url.split("/", 3)[2]):
        shown = re.sub(r"//.*@", "//***@", text)[:200].encode(errors="replace").decode()
        raise BadSeed(shown, "not an http or https address")
    if re.search(r"[\s,;]https?://|\t", address):
        raise BadSeed(url, "several addresses in one seed; give one a line")
    return url
