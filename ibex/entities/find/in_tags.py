"""Identifiers in the attributes of a tag: links, meta tags and data attributes."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from urllib.parse import unquote, unquote_plus

from ibex.entities.find.in_data import in_data
from ibex.entities.find.link_names import name_from_link
from ibex.entities.find.sighting import Sighting, Stated, Where
from ibex.ids import IdType

# Most tags that hold an identifier are links with no other attribute that could.
_INERT = rb"""(?:\s++(?:class|id|name|rel|target|style)="[^"{]*+")*+"""
_OF_PLAIN_LINK = rb"""(?<=<[aA])%b\s++(?:href|HREF)="([^"]++)"%b(?:\s++title="([^"{]*+)"%b)?\s*+""" % (
    (_INERT,) * 3
)
_OF_ANY_TAG = rb"""(?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+"""
# Its name and its attributes, and for a plain link its address and its tooltip.
TAG = re.compile(rb"<([A-Za-z][^\s/<>]*+)(%b|%b)>" % (_OF_PLAIN_LINK, _OF_ANY_TAG))
_ATTRIBUTE = re.compile(r"""([^\s=/"']++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+))""")
_PAGE_ITSELF = re.compile(r"citation_(?!ref)|dc\.|dcterms\.|prism\.|og:|books?:|product:|bepress_|eprints\.")
_CITED_TITLE = re.compile(r"citation_title=([^;]+)")
_TITLE_PARAMETER = re.compile(r"[?&](?:(?:rft\.)?atitle=([^&]+)|title=([^&]++)(?!.*atitle=))")
_REFERENCE = re.compile(r"&(?:#\w+;?|\w+;)")
_ROW_NUMBERS = tuple(key + mark for key in ("id", "variant", "?v", "&v", "?t", "&t") for mark in "=/")
_NUMBER_WITHIN = re.compile(rb"(?:\s*+<\w[^<>]*+>){0,2}+\s*+([0-9][0-9X -]{6,20}+)\s*+<")
_LABELLING_ATTRIBUTES = (
    "class",
    "id",
    "itemprop",
    "name",
    "data-th",
    "data-label",
    "data-title",
    "data-testid",
)
_SHORTEST_VALUE = 4
_NAMING_ATTRIBUTES = ("title", "data-name", "data-title", "data-product-name")


def in_tag(kind: IdType, tag: re.Match[bytes], is_of_site: Callable[[str], bool]) -> list[Sighting]:
    if tag[3]:
        tooltip = tag[4].decode("utf-8", "replace") if tag[4] else ""
        if found := _in_link(kind, tag, tag[3].decode("utf-8", "replace"), tooltip, is_of_site):
            return found
    name, position = tag[1].lower(), tag.end(1)
    if name == b"img" and b"data-" not in tag[2]:
        return []
    attributes = {}
    for key, double, single, bare in _ATTRIBUTE.findall(tag[2].decode(errors="replace")):
        attributes[key.lower()] = double or single or bare
    found = []
    if href := attributes.get("href"):
        if name in (b"a", b"area"):
            found = _in_link(kind, tag, href, attributes.get("title", ""), is_of_site)
        elif "canonical" in attributes.get("rel", ""):
            found = _in_address(kind, href, "meta", position)
    if "content" in attributes:
        key = attributes.get("name") or attributes.get("property") or attributes.get("itemprop") or ""
        found += _in_content(kind, key.lower(), _unescaped(attributes["content"]), position)
    for key, value in attributes.items():
        if len(value) < _SHORTEST_VALUE:
            continue
        if value[0] in "{[" and value.startswith(("{", "[{")):
            data = _unescaped(value).encode(errors="replace")
            found += in_data(kind, data, [(0, len(data))], 0, len(data))
        elif "-" in key and kind.label and kind.label.search(key):
            stated = _named_by_attributes(attributes)
            found += [
                Sighting(kind, each, match[0], "attribute", True, position, stated)
                for each, match in kind.find(value)
            ]
    if found:
        return found
    if number := _NUMBER_WITHIN.match(tag.string, tag.end()):
        found += _labelled_by_tag(kind, number[1].decode(), attributes, position)
    elif name == b"input":
        found += _labelled_by_tag(kind, attributes.get("value", ""), attributes, position)
    return found


def _in_link(
    kind: IdType, tag: re.Match[bytes], address: str, tooltip: str, is_of_site: Callable[[str], bool]
) -> list[Sighting]:
    found = _in_address(kind, address, "link", tag.end(1))
    if len(found) == 1 and not found[0].stated and kind.has_name(found[0].id):
        name_from_link(found[0], tag, address, tooltip, is_of_site)
    return found


def _labelled_by_tag(
    kind: IdType, value: str, attributes: dict[str, str], position: int
) -> Iterator[Sighting]:
    """As in <span class="ean">. What needs no label is found in the text."""
    for canonical, match in kind.find(value):
        if not kind.stands_alone(match[0]) and kind.label and match[0] == value.strip():
            labels = "".join([f'"{attributes.get(key, "")}"' for key in _LABELLING_ATTRIBUTES])
            if kind.label.search(labels):
                yield Sighting(kind, canonical, match[0], "attribute", True, position)


def _in_address(kind: IdType, address: str, where: Where, position: int) -> list[Sighting]:
    if ";" in address and address.count("&") == address.count("&amp;"):
        address = address.replace("&amp;", "&")
    elif "&" in address:
        # Only whole references: `html.unescape` alone would read the parameter "&copy=1" as one.
        address = _REFERENCE.sub(lambda reference: html.unescape(reference[0]), address)
    is_mail = not address.startswith(("h", "/")) and address.lstrip()[:7].lower() == "mailto:"
    stated: Sequence[Stated] = ()
    # OpenURL and search links spell out the title of what they cite.
    if kind.thing == "paper" and "doi=" in address and (title := _TITLE_PARAMETER.search(address)):
        stated = [Stated(unquote_plus(title[1] or title[2]), ("markup", "cited_in_link"), True)]
    if "%" in address:
        address = unquote(address)
    if is_mail:
        address = address.partition("?")[0]
    found = []
    for canonical, match in kind.find(address):
        spelling, start = match[0], match.start()
        before = address[start - 12 if start > 12 else 0 : start]
        if "@" in canonical and not is_mail and before:
            continue  # A user name or a tracking parameter, not an address that the page publishes.
        labelled = is_mail or bool(kind.label and kind.label.search(before))
        if labelled or (
            kind.stands_alone(spelling) and not (spelling.isdigit() and before.lower().endswith(_ROW_NUMBERS))
        ):
            found.append(Sighting(kind, canonical, spelling, where, labelled, position, stated))
    return found


def _unescaped(value: str) -> str:
    """JSON in an attribute is mostly quotes, and `html.unescape` makes a call for each."""
    return html.unescape(value.replace("&quot;", '"'))


def _named_by_attributes(attributes: dict[str, str]) -> list[Stated]:
    return [
        Stated(html.unescape(attributes[key]), ("markup", "data_untyped"))
        for key in _NAMING_ATTRIBUTES
        if key in attributes
    ]


def _in_content(kind: IdType, key: str, content: str, position: int) -> Iterator[Sighting]:
    is_own = _PAGE_ITSELF.match(key) and "description" not in key and kind.thing != "person"
    where: Where = "meta" if is_own else "attribute"
    if content.startswith(("http:", "https:", "/")):
        if "image" not in key:
            yield from _in_address(kind, content, where, position)
        return
    title = _CITED_TITLE.search(content)
    stated = [Stated(title[1], ("markup", "cited_in_meta"), True)] if title else []
    for canonical, match in kind.find(content):
        context = f"{key} {content[max(0, match.start() - 12) : match.start()]}"
        labelled = bool(kind.label and kind.label.search(context))
        if labelled or kind.stands_alone(match[0]):
            yield Sighting(kind, canonical, match[0], where, labelled, position, stated)
