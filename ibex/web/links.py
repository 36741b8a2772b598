"""The links of a page, their anchor text, and one spelling for each address."""

import re
import string
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import NamedTuple
from urllib.parse import quote

from ada_url import join_url
from selectolax.lexbor import LexborNode

from ibex.errors import PageRefused
from ibex.web.model import SEAM, Document
from ibex.web.model.blocks import plain_text
from ibex.web.text import squeeze

MAX_URL_LENGTH = 4096
MAX_ANCHOR_LENGTH = 200
MAX_LINKS = 250_000
_MOST_ANCHOR_PARTS = 200

_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}|%")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_LOGIN = re.compile(r"^(https?://)[^/]*@")
_PATH_SESSION = re.compile(
    r";(?:jsessionid|phpsessid|sessionid|sid)=[^/;]*|/\((?:[a-z]\([\w-]{20,}\))+\)", re.I
)
_NOISE_PARAMETER = re.compile(
    r"(?:utm_\w+|gclid|dclid|gbraid|wbraid|fbclid|msclkid|yclid|mc_[ce]id|_ga|_gl"
    r"|phpsessid|jsessionid|aspsessionid\w*|oscsid|zenid|cfid|cftoken)="
    # With a short value these often name content: a story, or a session of a conference.
    r"|(?:sid|sess|sessid|session|session[_-]?id)=[\w-]{16,}(?![^&])",
    re.I,
)
_NOISE_IN_QUERY = re.compile(f"&(?:&|$|{_NOISE_PARAMETER.pattern})", re.I)
# Most addresses are spelt so plainly that resolving and normalising would change nothing.
_PLAIN = re.compile(
    r"(?P<address>(?:(?P<origin>https?://(?:(?!xn--)[a-z0-9-]++\.)++[a-z]++)(?=/)|(?=/)|(?P<name>\w[\w.-]*+))"
    r"(?:/(?![./])[\w.~,+:=-]*+)*+"
    r"(?:\?(?P<query>(?:[\w.~,+:=/;@!$()*&-]++|%(?:2[0-9A-CF]|3[A-F]|[89A-F][0-9A-F]))++))?)(?:#.*)?",
    re.ASCII,
)
_REFRESH = re.compile(r"\s*+[\d.]*+\s*+[;,]\s*+(?:url\s*+=\s*+)?['\"]?([^'\"]+)", re.I)
# The other relations of <link> name style sheets, icons and the like.
_PAGE_RELATIONS = frozenset(
    """alternate author canonical chapter contents copyright first glossary help index last license next prev
    previous search section start top up""".split()  # noqa: SIM905
)


class Link(NamedTuple):
    url: str
    text: str = ""
    nofollow: bool = False


def absolute_url(address: str, base: str | None = None, keep_fragment: bool = False) -> str | None:
    """Resolve as a browser does, and drop the fragment and any login. None unless it is an HTTP(S) URL."""
    try:
        url = join_url(base or address, address)
    except ValueError:
        return None
    url = url if keep_fragment else url.partition("#")[0]
    if not url.startswith(("http://", "https://")) or len(url) > MAX_URL_LENGTH:
        return None
    return _LOGIN.sub(r"\1", url) if "@" in url else url


def normalize_url(address: str, base: str | None = None) -> str | None:
    """As `absolute_url`, with uniform escapes, and without session IDs and tracking parameters.

    Parameters keep their order, since servers and robots.txt rules may depend on it.
    """
    url = absolute_url(address, base)
    if url is None:
        return None
    if "%" in url:
        url = _ESCAPE.sub(_plain_escape, url)
    path, _, query = url.partition("?")
    if ";" in path or "(" in path:
        host_end = path.index("/", len("https://"))
        path = absolute_url(path[:host_end] + _PATH_SESSION.sub("", path[host_end:])) or path
    if query:
        query = "&".join(part for part in query.split("&") if part and not _NOISE_PARAMETER.match(part))
    return f"{path}?{query}" if query else path


def _plain_escape(match: re.Match[str]) -> str:
    if match[0] == "%":
        return "%25"
    character = chr(int(match[0][1:], 16))
    return character if character in _UNRESERVED else match[0].upper()


def links_of(document: Document, url: str, encoding: str = "utf-8") -> list[Link]:
    """The distinct links to other pages, normalised.

    First come `<link>` navigation and `<meta>` refreshes, then anchors and image maps, and then frames.
    As in a browser, a query is spelt in the page's `encoding`. Raises PageRefused past MAX_LINKS.
    """
    found = dict.fromkeys(_as_written(document))
    if len(found) > MAX_LINKS:
        raise PageRefused(f"more than {MAX_LINKS:,} links")
    base = (document.base_address and absolute_url(document.base_address, url)) or url
    resolve, own_url = _Resolver(base, encoding).resolve, normalize_url(url)
    links = {
        (target, text, relations is not None and "nofollow" in relations.lower()): None
        for address, text, relations in found
        if (target := resolve(address)) and target != own_url
    }
    return list(map(Link._make, links))


class _Resolver:
    """Gives what `normalize_url` does, and sooner for the many links of one page."""

    def __init__(self, base: str, encoding: str) -> None:
        self._base, self._encoding = base, encoding
        self._folder = normalize_url("./", base) or ""
        self._origin = "/".join(self._folder.split("/")[:3])

    def resolve(self, address: str) -> str | None:
        if self._folder and (plain := _PLAIN.fullmatch(address)):
            url, origin, name, query = plain.groups()
            url = url if origin else self._folder + url if name else self._origin + url
            if len(url) <= MAX_URL_LENGTH and not (query and _NOISE_IN_QUERY.search(f"&{query}")):
                return url
        if address[0] == "#" or len(address) > 2 * MAX_URL_LENGTH:
            return None
        if not address.isascii() and not self._encoding.startswith("utf"):
            path, mark, query = address.partition("?")
            address = path + mark + _BEYOND_ASCII.sub(lambda run: _escaped(run[0], self._encoding), query)
        return normalize_url(address.strip(), self._base)


def _escaped(text: str, encoding: str) -> str:
    return quote(text, encoding=encoding, errors="xmlcharrefreplace")


def _as_written(document: Document) -> Iterator[tuple[str, str, str | None]]:
    """The address, the text and the relations of each link."""
    blocks = document.blocks
    for node in blocks.data["link"]:
        given = node.attributes
        relations = (given.get("rel") or "").lower().split()
        names_page = "stylesheet" not in relations and not _PAGE_RELATIONS.isdisjoint(relations)
        if names_page and (address := given.get("href")):
            yield address, _label_of(node), given["rel"]
    for name, content in document.meta:
        if name == "refresh" and (match := _REFRESH.match(content)):
            yield match[1], "", None
    for link, following in zip_longest(blocks.links, blocks.links[1:]):
        given = link.node.attributes
        if (address := given.get("href")) and address[0] != "#":
            # One that holds another was never closed, and holds the rest of the page.
            most = 1 if following and following.start < link.end else _MOST_ANCHOR_PARTS
            parts = blocks.parts[link.start : min(link.end, link.start + most)]
            text = plain_text("".join(parts)[:MAX_URL_LENGTH].rstrip(SEAM))[:MAX_ANCHOR_LENGTH]
            yield address, text or _label_of(link.node), given.get("rel")
    for node in document.select("frame, iframe, svg a"):
        if address := node.attrs.get("href" if node.tag == "a" else "src"):
            text = squeeze(node.text()[:MAX_ANCHOR_LENGTH]) if node.tag == "a" else ""
            yield address, text or _label_of(node), node.attrs.get("rel")


def _label_of(link: LexborNode) -> str:
    """What stands for the text of a link that shows a picture."""
    for node in islice(link.traverse(), 10):
        given = node.attributes
        if label := given.get("alt") or given.get("aria-label") or given.get("title"):
            return squeeze(label)[:MAX_ANCHOR_LENGTH]
    return ""
