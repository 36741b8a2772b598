"""The names that data and links tie to an identifier."""

import re
from functools import lru_cache
from itertools import islice
from urllib.parse import unquote, unquote_plus

from ibex.entities.find.in_values import is_label
from ibex.entities.find.sighting import Sighting
from ibex.entities.names.clues import Clue
from ibex.entities.names.lines import host_clue, without_indents
from ibex.entities.names.passages import BLANK, CUT, HERE, STYLES, WHOLE, Offered
from ibex.entities.names.surroundings import SHORTEST_PAPER, Surroundings
from ibex.entities.words import NAME_LABELS
from ibex.ids import IdType
from ibex.web import letters
from ibex.web.model import BREAK, SEAM, Document, Element, Item

_NAME_KEY = re.compile(
    r"(?i)name|title|headline|titel|titre|titulo|titolo|bezeichnung|nom|nome|nombre|naam|nazwa|title-group"
    r"|(?:data-)?(?:product|produkt|item|display|full|book|article|artikel|chemical|public|data)[_-]?(?:name|title)"
)
_VOLUME_KEY = re.compile(r"(?i)(?:journal|source|series|container|inbook|publication)[_-]?title")
_ADDRESS_KEYS = ("handle", "slug", "url")
_VARIANT_KEYS = ("color", "colour", "size")
_VARIANTS = re.compile(r"(?i)varia|offer|sku|size|option|attribute|combination|^\d+$")
CITED_KEY = re.compile(r"(?i)reference|citation|related|similar|recommend|accessor|sell|isBasedOn|isPartOf")
_OTHER_KIND = re.compile(
    r"(?i)organi[sz]ation|brand|website|webpage|business|store|periodical|publication(?:issue|volume)"
    r"|propertyvalue|breadcrumb|person"
)
_TITLE_PARAMETER = re.compile(r"[?&](?:rft\.)?([ab]?)(?:title|keywords)=([^&]+)")
_WORDY_FOLDER = re.compile(r"(?<=/)[^/?#=&]*?[^\W\d_]{2}[-_+][^/?#&]*[^\W\d_]{2}[^/?#&]*")
_WORD = re.compile(r"[^\W\d_]+")
_NO_WORD = re.compile(r"\.\w{2,5}$|[-_+]|\d{6,}[Xx]?")
_LONGEST = 400
_MOST_FIELDS = 12
_MOST_LINK_PARTS, _MOST_LINK_LINES = 24, 4
_DEFAULT_VARIANT = ("Default Title", "Title")  # Shopify's names for a product's only variant, and its option.


def names_of(item: Item) -> list[str]:
    keys = [key for key in item.fields if len(key) < 18 and _NAME_KEY.fullmatch(key)]
    return [name[:_LONGEST] for key in keys[:4] if (name := item.text(key)) and name not in _DEFAULT_VARIANT]


def offer_item(sighting: Sighting, offered: Offered, names: dict[Item, list[str]]) -> None:
    """The names of its item and of the nearest around it. `names` keeps them, as variants share one."""
    assert sighting.item is not None
    if sighting.where == "item" and sighting.value.count(" ", 0, _LONGEST) > 3:
        offered.add(with_mark(sighting), Clue.field_text, CUT, slot=sighting.key)
    inner: list[str] = []
    above = Clue.above_cited_item if CITED_KEY.search(sighting.key) else 0
    for item in sighting.item.lineage(4):
        if item not in names:
            names[item] = names_of(item)
        kind = item.type
        if _OTHER_KIND.search(kind):
            continue
        clues = above | Clue.typed_item * (bool(kind) or item.syntax == "meta")
        # In {"name": "EAN code", "value": ...} the name is a label.
        own = [name for name in names[item] if name.count(" ") > 2 or not is_label(sighting.kind, name)]
        is_holder = item is sighting.item
        if is_holder and not own and item.key == "citation":
            offered.add(item.text("text")[: 2 * _LONGEST], Clue.field_text, CUT, slot=item.key)
        elif is_holder and not own and item.syntax == "script" and sighting.kind.thing != "paper":
            # A shop's own data may call the name anything.
            for key in islice(item.fields, _MOST_FIELDS):
                if type(text := item.fields[key]) is str and " " in text and len(text) < _LONGEST // 3:
                    offered.add(text, above | Clue.field_text, slot=key)
        clues |= Clue.among_variants if _VARIANTS.search(item.key) else 0
        for name in own:
            is_part = any(name in other and name != other for other in own)
            source = (
                Clue.item_name if is_holder else Clue.outer_item_name | Clue.above_named_item * bool(inner)
            )
            offered.add(
                name,
                clues | source | Clue.part_of_item_name * is_part,
                CUT if sighting.kind.thing != "paper" else WHOLE,
                slot=item.key,
            )
        if sighting.kind.thing == "book":
            for key in filter(_VOLUME_KEY.fullmatch, item.fields):
                offered.add(item.text(key)[:_LONGEST], Clue.outer_item_name | Clue.citation_title, slot=key)
        if own and sighting.kind.thing == "product" and (not inner or _VARIANTS.search(sighting.item.key)):
            _offer_variant(sighting.item, own[0], inner, clues & ~Clue.among_variants, offered)
        if own and inner:
            return
        inner = inner or own
        above |= Clue.above_cited_item if CITED_KEY.search(item.key) else 0


def _offer_variant(variant: Item, name: str, inner: list[str], clues: int, offered: Offered) -> None:
    """A variant may be called only "Red / XL", or only by its product's name."""
    key = letters(name)
    if any(key in letters(each) for each in inner):
        return
    options = inner[:1] or [variant.text(each) for each in _VARIANT_KEYS if each in variant.fields]
    if options := [each for each in options if letters(each) not in key]:
        offered.add(f"{name} - {' / '.join(options)}", clues | Clue.variant_name, slot="variant")


def with_mark(sighting: Sighting) -> str:
    """The value around the identifier, with a mark in its place."""
    text = sighting.value
    if (span := _spans(sighting.kind, text).get(sighting.id)) is None:
        return text[:_LONGEST]
    return text[max(0, span[0] - _LONGEST) : span[0]] + HERE + BLANK + text[span[1] : span[1] + _LONGEST // 2]


@lru_cache(maxsize=2)  # One value may hold thousands of identifiers.
def _spans(kind: IdType, text: str) -> dict[str, tuple[int, int]]:
    return {canonical: match.span() for canonical, match in reversed(kind.find(text))}


def offer_element(sighting: Sighting, around: Surroundings, offered: Offered) -> None:
    """What the link, picture or other element that holds the identifier says of itself."""
    assert sighting.element is not None
    if sighting.where == "link":
        offer_link(sighting.element, sighting.value, sighting.kind.thing, around, offered)
    elif sighting.node is not None:
        for name, value in sighting.node.attributes.items():
            if value and (name == "alt" or _NAME_KEY.fullmatch(name)) and name not in ("name", sighting.key):
                source = Clue.link_image if sighting.where == "image" else Clue.attribute
                offered.add(value[:_LONGEST], source, CUT, slot=name)
        if sighting.value.count(" ", 0, _LONGEST) > 3:
            offered.add(with_mark(sighting), Clue.field_text, CUT, slot=sighting.key)
    if not sighting.kind.is_checked:
        _offer_definition(sighting, around, offered)
    offered.add(title_in_query(sighting.value, sighting.kind.thing), Clue.link_query, slot="query")


def offer_link(
    link: Element, address: str, thing: str, around: Surroundings, offered: Offered, clues: int = 0
) -> None:
    """Its text, its tooltip and its pictures."""
    shortest, cut = (SHORTEST_PAPER, WHOLE) if thing == "paper" else (2, CUT)
    if link.end - link.start < _MOST_LINK_PARTS and around.length(link.start, link.end) >= shortest:
        # A link may wrap a whole card, whose title is any of its lines.
        whole = without_indents(around.marked(link.start, link.end)).rstrip(BREAK + SEAM + STYLES)
        lines = whole.split(BREAK, _MOST_LINK_LINES)[:_MOST_LINK_LINES] if len(whole) < _LONGEST else []
        for text in lines:
            own = Clue.link_text | host_clue(text, address) | Clue.near_line * (len(lines) > 1)
            offered.add(text, clues | own, cut, slot="a")
    if text := (link.get("title") or link.get("aria-label"))[:_LONGEST]:
        offered.add(text, clues | Clue.link_title | host_clue(text, address), CUT, slot="a title")
    for image in around.images_within(link) if thing != "paper" else ():
        text = (image.get("alt") or image.get("title"))[:_LONGEST]
        offered.add(text, clues | Clue.link_image | host_clue(text, address), CUT, slot="a img")


def _offer_definition(sighting: Sighting, around: Surroundings, offered: Offered) -> None:
    """In a definition list whose terms are identifiers, a definition that starts with "Title:" gives one."""
    assert sighting.element is not None
    term = next((each for each in islice(sighting.element.lineage(), 3) if each.tag == "dt"), None)
    if term and (block := around.blocks.block_of(term.end - 1) + 1) < len(around.blocks):
        label, _, name = around.blocks.line(block, 2 * _LONGEST).partition(":")
        if letters(label) in NAME_LABELS:
            offered.add(name.strip(), Clue.item_name | Clue.typed_item | Clue.name_label, slot="dd")


def title_in_query(address: str, thing: str) -> str:
    """OpenURL and search links spell out the title of what they cite."""
    if len(address) > 10 * _LONGEST or "=" not in address:
        return ""
    titles = dict(_TITLE_PARAMETER.findall(address))  # Of the article, the book, or either.
    return unquote_plus(titles.get("b" if thing == "book" else "a") or titles.get("", ""))[:_LONGEST]


def words_of_path(address: str) -> str:
    """The wordiest folder of an address, as in /book/the-salt-road/9781856524681."""
    path = unquote(address[:1000]).rpartition("://")[2]
    folders = [
        " ".join(_NO_WORD.sub(" ", each).split()) for each in _WORDY_FOLDER.findall(path.partition("?")[0])
    ]
    return max(folders, key=len, default="")


def words_of_item_address(holder: Item) -> str:
    """A shop's data files a product under the end of its address, or has that in a field."""
    for item in holder.lineage(4):
        for text in (*map(item.fields.get, _ADDRESS_KEYS), item.key if "-" in item.key else None):
            if type(text) is str and (words := words_of_path(f"/{text}")):
                return words
    return ""


def words_of_links(holders: list[Sighting], around: dict[Document, Surroundings]) -> str:
    """All words after the hosts of an identifier's links, and in the file names of their pictures."""
    paths = [each.value[:_LONGEST].split("/", 3)[-1] for each in holders if "/" in each.value]
    for each in holders[:2]:
        if each.where == "link" and each.element is not None:
            images = around[each.document].images_within(each.element)
            paths += [image.get("src").rpartition("/")[2][:100] for image in images]
    return " ".join(dict.fromkeys(_WORD.findall(unquote(" ".join(paths)))))
