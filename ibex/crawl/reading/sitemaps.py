"""The addresses in a sitemap: XML, a sitemap index, a feed or plain text, gzipped or not."""

import io
import re
from collections.abc import Iterator

from lxml import etree

from ibex.archive import Unreadable, decompress_as_sent
from ibex.errors import PageRefused

MAX_BYTES = 52_428_800  # The protocol's own limit.
MAX_URLS = 250_000  # Five times the protocol's.
_ROOT = re.compile(rb"[^<\w]*+(?:<\?[^>]*>|(?s:<!--.*?-->)|\s)*+<(?:\w+:)?(?:urlset|sitemapindex)[\s>]")


def looks_like_sitemap(body: bytes) -> bool:
    try:
        return _ROOT.match(_unzipped(body, 2048)) is not None
    except Unreadable:
        return False


def addresses_in(body: bytes) -> Iterator[tuple[str, bool]]:
    """Yield each address, and whether it is another sitemap. Raises PageRefused past the limits."""
    try:
        body = _unzipped(body, MAX_BYTES + 1)
    except Unreadable:
        raise PageRefused("the sitemap is wrongly compressed") from None
    if len(body) > MAX_BYTES:
        raise PageRefused(f"the sitemap is larger than {MAX_BYTES // 2**20} MB")
    body = body.lstrip(b"\xef\xbb\xbf \t\r\n")
    for count, found in enumerate(_in_xml(body) if body.startswith(b"<") else _in_text(body)):
        if count == MAX_URLS:
            raise PageRefused(f"the sitemap lists more than {MAX_URLS:,} addresses")
        yield found


def _unzipped(body: bytes, limit: int) -> bytes:
    return decompress_as_sent(body, "gzip" if body.startswith(b"\x1f\x8b") else "", limit)


def _in_text(body: bytes) -> Iterator[tuple[str, bool]]:
    for line in io.BytesIO(body):
        if line.startswith((b"http://", b"https://")):
            yield line.decode(errors="replace").strip(), False


def _in_xml(body: bytes) -> Iterator[tuple[str, bool]]:
    # A bare & is the commonest fault in sitemaps, and recovery would drop it from the address.
    body = re.sub(rb"(<!\[CDATA\[[^<>]*\]\]>)|&(?!#?\w+;)", lambda match: match[1] or b"&amp;", body)
    tags = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")
    try:
        for _, item in etree.iterparse(io.BytesIO(body), tag=tags, recover=True, resolve_entities=False):
            if address := _address_of(item):
                yield address, str(item.tag).endswith("sitemap")
            item.clear()
    except etree.XMLSyntaxError as error:
        raise PageRefused("the sitemap is not well-formed XML") from error


def _address_of(item: etree._Element) -> str:
    """An entry may also link to its translations, pictures, comments and feed, and do so first."""
    candidates = []
    for place in item.iterchildren("{*}loc", "{*}link", "{*}guid"):
        namespace, _, name = str(place.tag).rpartition("}")
        address = (place.text or "").strip() or place.get("href", "").strip()
        if name == "guid" and (place.get("isPermaLink") == "false" or not address.startswith("http")):
            continue
        if address and place.get("rel", "alternate") == "alternate":
            is_foreign = namespace != str(item.tag).rpartition("}")[0]
            rank = is_foreign, ("loc", "link", "guid").index(name), "html" not in place.get("type", "html")
            candidates.append(((*rank, "hreflang" in place.attrib), address))
    return min(candidates, key=lambda candidate: candidate[0], default=((), ""))[1]
