"""Identifiers in the attributes of a tag: links, meta tags and data attributes."""

import html
import re
from collections.abc import Iterator
from urllib.parse import unquote, unquote_plus

from ibex.entities.find.in_data import in_data
from ibex.entities.find.sighting import Sighting, Stated, Where
from ibex.ids import IdType

TAG = re.compile(rb"""<([A-Za-z][^\s/<>]*+)((?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+)>""")
_ATTRIBUTE = re.compile(r"""([^\s=/"']++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+))""")
_PAGE_ITSELF = re.compile(r"citation_(?!ref)|dc\.|dcterms\.|prism\.|og:|books?:|product:|bepress_|eprints\.|^(?:doi|isbn|ean)")
_CITED_TITLE = re.compile(r"citation_title=([^;]+)")
_TITLE_PARAMETER = re.compile(r"[?&](?:(?:rft\.)?atitle=([^&]+)|title=([^&]++)(?!.*atitle=))")
_ROW_NUMBER = re.compile(r"(?i)(?:id|variant|[?&]v|[?&]t)[=/]$")


def attributes_of(tag: re.Match[bytes]) -> dict[str, str]:
    pairs = _ATTRIBUTE.findall(tag[2].decode(errors="replace"))
    return {name.lower(): double or single or bare for name, double, single, bare in pairs}


def in_tag(kind: IdType, tag: re.Match[bytes]) -> Iterator[Sighting]:
    name, position, attributes = tag[1].lower(), tag.start(), attributes_of(tag)
    for attribute, value in attributes.items():
        if len(value) < 6:
            continue
        if attribute == "href":
            if name in (b"a", b"area"):
                yield from _in_address(kind, value, "link", position)
            elif "canonical" in attributes.get("rel", ""):
                yield from _in_address(kind, value, "meta", position)
        elif attribute == "content":
            key = attributes.get("name") or attributes.get("property") or attributes.get("itemprop") or ""
            yield from _in_content(kind, key.lower(), html.unescape(value), position)
        elif value.startswith(("{", "[{")):
            data = html.unescape(value).encode(errors="replace")
            for sighting in in_data(kind, data, [(0, len(data))], 0, len(data)):
                sighting.position = position
                yield sighting
        elif kind.needs_label and kind.label and kind.label.search(attribute):
            for canonical, _ in kind.find(value):
                yield Sighting(kind, canonical, "attribute", True, position)


def _in_address(kind: IdType, address: str, where: Where, position: int) -> Iterator[Sighting]:
    if "&" in address:
        address = html.unescape(address)
    is_mail = address.lstrip()[:7].lower() == "mailto:"
    # OpenURL and search links spell out the title of what they cite.
    title = _TITLE_PARAMETER.search(address) if "title=" in address and kind.thing == "paper" else None
    stated = [Stated(unquote_plus(title[1] or title[2]), ("cited_in_link",))] if title else []
    if "%" in address:
        address = unquote(address)
    if is_mail:
        address = address.partition("?")[0]
    for canonical, match in kind.find(address):
        before = address[max(0, match.start() - 12) : match.start()]
        if "@" in canonical and not is_mail and before:
            continue  # A user name or a tracking parameter, not an address that the page publishes.
        labelled = is_mail or bool(kind.label and kind.label.search(before))
        if labelled or (kind.stands_alone(match[0]) and not (match[0].isdigit() and _ROW_NUMBER.search(before))):
            yield Sighting(kind, canonical, where, labelled, position, stated)


def _in_content(kind: IdType, key: str, content: str, position: int) -> Iterator[Sighting]:
    if content.startswith(("http:", "https:", "/")):
        if "image" not in key:
            yield from _in_address(kind, content, "meta" if _PAGE_ITSELF.search(key) else "attribute", position)
        return
    is_own = _PAGE_ITSELF.search(key) and "description" not in key and kind.thing != "person"
    title = _CITED_TITLE.search(content)
    for canonical, match in kind.find(content):
        context = f"{key} {content[max(0, match.start() - 12) : match.start()]}"
        labelled = bool(kind.label and kind.label.search(context))
        if labelled or kind.stands_alone(match[0]):
            stated = [Stated(title[1], ("cited_in_meta",))] if title else []
            yield Sighting(kind, canonical, "meta" if is_own else "attribute", labelled, position, stated)
