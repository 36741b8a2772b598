"""Identifiers in the attributes of a tag: links, meta tags and data attributes."""

import html
import re
from collections.abc import Iterator
from urllib.parse import unquote, unquote_plus

from ibex.entities.find.in_data import in_data
from ibex.entities.find.sighting import Sighting, Stated, Where
from ibex.entities.words import FILLER
from ibex.ids import IdType
from ibex.web import letters

TAG = re.compile(rb"""<([A-Za-z][^\s/<>]*+)((?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+)>""")
_ATTRIBUTE = re.compile(r"""([^\s=/"']++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+))""")
_LINK_CONTENT = re.compile(rb"(?:[^<]++|<(?!/?[aA][\s>])){0,80}+")
_ALT = re.compile(rb"""\salt=(?:"([^"]++)"|'([^']++)')""")
_INNER_TAG = re.compile(rb"<(?:(/?(?:su[bp]|wbr|[ib]|em|mark)\b)|[^<>])[^<>]*+>")
_PAGE_ITSELF = re.compile(r"citation_(?!ref)|dc\.|dcterms\.|prism\.|og:|books?:|product:|bepress_|eprints\.")
_CITED_TITLE = re.compile(r"citation_title=([^;]+)")
_TITLE_PARAMETER = re.compile(r"[?&](?:(?:rft\.)?atitle=([^&]+)|title=([^&]++)(?!.*atitle=))")
_REFERENCE = re.compile(r"&(?:#\w+;?|\w+;)")
_ROW_NUMBER = re.compile(r"(?i)(?:id|variant|[?&][vt])[=/]$")
_MID_SENTENCE = re.compile(rb"[a-z,] (?:<(?:i|em|b|strong|u|span)\b[^<>]*>)*\Z")
_SENTENCE_GOES_ON = re.compile(rb"</a> (?!by |von |par )[a-z]")
_BLOCK_END = re.compile(rb"</(?:div|h[1-6]|p)>")
_TITLE_WITHIN = re.compile(rb"""<span class=["']?[\w -]*?(?<!sub)title["']?>([^<]++)</span>""")
_ABOUT_THE_LINK = re.compile(
    r"(?i)(?:(?:book |front |buch)?cover(?: image| art)?(?: of| for| von| zu|:| -)"
    r"|(?:image|picture) (?:of|for)"
    r"|(?:view |see |more )?(?:details|info(?:rmation)?) (?:for|of|about|on|zu)|read more about|couverture de"
    r"|portada de|copertina di) "
)
_COVER = re.compile(r"(?i) (?:(?:book|front|-) cover|cover (?:image|art))$")
_SMALL_WORD = re.compile(r" [a-z]{2}")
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


class TagFinder:
    """Asked in order of position, it reads no byte twice, however many hits one tag or text holds."""

    def __init__(self, source: bytes) -> None:
        self._source, self._searched = source, 0
        self._tag: re.Match[bytes] | None = None

    def at(self, position: int, floor: int) -> re.Match[bytes] | None:
        """The start tag that a position is within."""
        start = self._source.rfind(b"<", max(floor, self._searched), position + 1)
        self._searched = position + 1
        if start >= 0:
            self._tag = TAG.match(self._source, start)
        return self._tag if self._tag and position < self._tag.end() else None


def in_tag(kind: IdType, tag: re.Match[bytes], sites: tuple[str, str]) -> list[Sighting]:
    name, position = tag[1].lower(), tag.end(1)
    if name == b"img" and b"data-" not in tag[2]:
        return []
    pairs = _ATTRIBUTE.findall(tag[2].decode(errors="replace"))
    attributes = {key.lower(): double or single or bare for key, double, single, bare in pairs}
    found: list[Sighting] = []
    if "href" in attributes:
        if name in (b"a", b"area"):
            found += _in_address(kind, attributes["href"], "link", position)
            if len(found) == 1 and not found[0].stated:
                _name_from_link(found[0], tag, attributes, sites)
        elif "canonical" in attributes.get("rel", ""):
            found += _in_address(kind, attributes["href"], "meta", position)
    if "content" in attributes:
        key = attributes.get("name") or attributes.get("property") or attributes.get("itemprop") or ""
        found += _in_content(kind, key.lower(), html.unescape(attributes["content"]), position)
    for key, value in attributes.items():
        if len(value) < _SHORTEST_VALUE:
            continue
        if value[0] in "{[" and value.startswith(("{", "[{")):
            data = html.unescape(value).encode(errors="replace")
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


def _labelled_by_tag(
    kind: IdType, value: str, attributes: dict[str, str], position: int
) -> Iterator[Sighting]:
    """As in <span class="ean">. What needs no label is found in the text."""
    for canonical, match in kind.find(value):
        if not kind.stands_alone(match[0]) and kind.label and match[0] == value.strip():
            labels = "".join([f'"{attributes.get(key, "")}"' for key in _LABELLING_ATTRIBUTES])
            if kind.label.search(labels):
                yield Sighting(kind, canonical, match[0], "attribute", True, position)


def _in_address(kind: IdType, address: str, where: Where, position: int) -> Iterator[Sighting]:
    if "&" in address:
        # Only whole references: `html.unescape` alone would read the parameter "&copy=1" as one.
        address = _REFERENCE.sub(lambda reference: html.unescape(reference[0]), address)
    is_mail = address.lstrip()[:7].lower() == "mailto:"
    # OpenURL and search links spell out the title of what they cite.
    title = _TITLE_PARAMETER.search(address) if kind.thing == "paper" and "title=" in address else None
    stated = (
        [Stated(unquote_plus(title[1] or title[2]), ("markup", "cited_in_link"), True)]
        if title and "doi=" in address
        else []
    )
    if "%" in address:
        address = unquote(address)
    if is_mail:
        address = address.partition("?")[0]
    for canonical, match in kind.find(address):
        before = address[max(0, match.start() - 12) : match.start()]
        if "@" in canonical and not is_mail and before:
            continue  # A user name or a tracking parameter, not an address that the page publishes.
        labelled = is_mail or bool(kind.label and kind.label.search(before))
        if labelled or (
            kind.stands_alone(match[0]) and not (match[0].isdigit() and _ROW_NUMBER.search(before))
        ):
            yield Sighting(kind, canonical, match[0], where, labelled, position, stated)


def _name_from_link(
    sighting: Sighting, tag: re.Match[bytes], attributes: dict[str, str], sites: tuple[str, str]
) -> None:
    """A link's text, tooltip or picture often names what it leads to."""
    thing, address = sighting.kind.thing, attributes["href"]
    if not sighting.kind.has_name(sighting.id):
        return
    content = _LINK_CONTENT.match(tag.string, tag.end(), tag.end() + 4000)[0]  # type: ignore[index]
    goes_on = _SENTENCE_GOES_ON.match(tag.string, tag.end() + len(content))
    names = [("link_tooltip", attributes.get("title", ""))]
    is_card = False
    if b"<" in content:
        if alt := _ALT.search(content):
            names.append(("link_picture", (alt[1] or alt[2]).decode(errors="replace")))
        is_card = bool(_BLOCK_END.search(content))
        if not is_card and (title := _TITLE_WITHIN.search(content)):
            content = title[1]
        content = b"" if is_card else _INNER_TAG.sub(lambda inner: b"" if inner[1] else b" ", content)
    names.insert(0, ("link_text", content.decode(errors="replace").strip()))
    leads_to_it = sighting.spelling in address.partition("?")[0] or "%" in address.partition("?")[0]
    evidence: tuple[str, ...] = ("link_to_it",) if leads_to_it else ("link_about_it",)
    # A link to a shop or a library is as often called after that as after the book.
    target = address[:80].partition("?")[0]
    is_outbound = (
        thing not in ("paper", "person")
        and "//" in address[:8]
        and sites[0] not in target
        and sites[1] not in target
    )
    evidence += ("outbound_link",) * is_outbound
    sighting.wraps_card = is_card and leads_to_it and thing != "person"
    if goes_on or (
        tag.string[tag.start() - 1] in b" >"
        and _MID_SENTENCE.search(tag.string, max(0, tag.start() - 40), tag.start())
    ):
        evidence += ("mid_sentence",)
    stated = []
    for origin, text in names:
        text = html.unescape(text) if "&" in text else text
        head = tail = None
        if text and origin != "link_text":
            head, tail = _ABOUT_THE_LINK.match(text), _COVER.search(text, max(0, len(text) - 12))
            text = text[head.end() if head else 0 : tail.start() if tail else None]
        if (
            len(text) > 2
            and sighting.spelling not in text
            and (len(text) > 28 or letters(text) not in FILLER)
        ):
            stated.append(
                Stated(text, ("link_name", origin, *evidence, *("link_described",) * bool(head or tail)))
            )
            is_whole = not text.endswith(("...", "…")) and (
                thing != "paper" or len(_SMALL_WORD.findall(text)) > 3
            )
            if leads_to_it and is_whole and not is_outbound and thing != "person":
                sighting.link_text = text
                break
    sighting.stated = stated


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
