"""The links of a page, their anchor text, and one spelling for each address."""

import re
import string
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote

from ada_url import join_url

from ibex.errors import PageRefused
from ibex.web.text import squeeze, text_of
from ibex.web.tree import Element

MAX_URL_LENGTH = 4096
MAX_ANCHOR_LENGTH = 200
MAX_LINKS = 250_000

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
    r"|(?:sid|sess|sessid|session|session[_-]?id)=[\w-]{16,}$",
    re.I,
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


# The pages of one folder share most of their links.
_normalize_cached = lru_cache(maxsize=16384)(normalize_url)


def links_of(tree: Element, url: str, encoding: str = "utf-8") -> list[Link]:
    """The distinct links to other pages, normalised, in document order.

    They come from anchors, image maps, frames, `<link>` navigation and `<meta>` refreshes.
    As in a browser, a query is spelt in the page's `encoding`. Raises PageRefused past MAX_LINKS.
    """
    found: dict[tuple[str, str, str | None], None] = {}
    declared_base = None
    for element in tree.iter("a", "area", "link", "frame", "iframe", "meta", "base"):
        tag = element.tag
        address = element.get("href") if tag == "a" else _address_in(element)
        if not address or address[0] == "#" or len(address) > 2 * MAX_URL_LENGTH:
            continue
        if tag == "base":
            declared_base = declared_base or address
        else:
            found[address.partition("#")[0], _anchor_text(element), element.get("rel")] = None
            if len(found) > MAX_LINKS:
                raise PageRefused(f"more than {MAX_LINKS:,} links")

    base = (declared_base and absolute_url(declared_base, url)) or url
    folder = base.partition("?")[0].rpartition("/")[0] + "/" if base.count("/") > 2 else base
    own_url = normalize_url(url)
    links: dict[Link, None] = {}
    for address, text, relations in found:
        address = address.strip()
        if not address.isascii() and not encoding.startswith("utf"):
            path, mark, query = address.partition("?")
            address = path + mark + _BEYOND_ASCII.sub(lambda run: _escaped(run[0], encoding), query)
        needs_file_name = not address or "?" in address or address[-1] == ":"
        target = _normalize_cached(address, base if needs_file_name else folder)
        if target and target != own_url:
            links[Link(target, text, relations is not None and "nofollow" in relations.lower())] = None
    return list(links)


def _escaped(text: str, encoding: str) -> str:
    return quote(text, encoding=encoding, errors="xmlcharrefreplace")


def _address_in(element: Element) -> str | None:
    if element.tag == "meta":
        refresh = element.get("http-equiv", "").lower() == "refresh"
        match = _REFRESH.match(element.get("content", "")) if refresh else None
        return match[1] if match else None
    if element.tag == "link":
        relations = element.get("rel", "").lower().split()
        names_page = "stylesheet" not in relations and not _PAGE_RELATIONS.isdisjoint(relations)
        return element.get("href") if names_page else None
    return element.get("src" if element.tag in ("frame", "iframe") else "href")


def _anchor_text(element: Element) -> str:
    if element.tag != "a":
        text = ""
    elif len(element) and next(element.iterdescendants("a"), None) is not None:
        text = squeeze(element.text or "")  # It was never closed, and holds the rest of the page.
    else:
        text = text_of(element)
    if not text:
        nodes = islice(element.iter(), 10)
        labels = (node.get("alt") or node.get("aria-label") or node.get("title") for node in nodes)
        text = squeeze(next(filter(None, labels), ""))
    return text[:MAX_ANCHOR_LENGTH]
