"""Identifiers in JSON-LD, shop scripts and JSON, with the names of the objects that hold them.

Nothing here parses JSON. Following the braces works as well on broken JSON, on JavaScript, and on JSON that
is escaped inside a string, and it needs only the part of a large script that is near an identifier.
"""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from ibex.entities.find.scanner import Scanner
from ibex.entities.find.sighting import Sighting, Stated
from ibex.entities.find.spans import Span, merged
from ibex.ids import IdType

_MARGIN = 260
_MOST_KEYS = 8
_OPENS, _CLOSES = b"{}"
_NAME_REACH = {"person": (600, 600), "paper": (2_000, 1_000)}
_DEFAULT_REACH = (16_000, 3_000)
_ESCAPE = re.compile(r"\\\\*+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([/\"'])|[nrt])")
_KEY = re.compile(
    r"""(?<![\w@$.-])([\w@$.-]++)["']?\s*+[:=]\s*+((?:\[\s*+)?+(?:["']?+[\w -]*+["']?+,\s*+)*?["']?"""
    r"""(?:[\w:/.-]*[:/])?)$"""
)
_PROPERTY_VALUE = re.compile(r"""["']([^"']{2,40})["']\s*,\s*["']?\w*[vV]alues?["']?\s*:\s*\[?["']?$""")
_NAME_KEY = (
    r"""[\s{,"'](?:name|title|headline|@type|titel|titre|titulo|titolo|bezeichnung|nom|nome|nombre|naam|nazwa"""
    r"""|title-group|(?:product|produkt|item|display|full|book|article|artikel|chemical|first|last|given|family)"""
    r"""[_-]?(?:name|title))\\*["']?\s?:"""
)
_KEY_ENDING = re.compile(rb"""(?<![\w@-])([\w@-]++)\\*["']?\s?:$""")
_HOLDER = re.compile(rb"""\b(\w++)\\*["']?\s*:\s*\[?\s*$""")
# The text may be wrapped, as in {"en": ...} or {"rendered": ...}.
_OPENING_QUOTE = re.compile(
    rb"""\s*\[?\s*(?:\{\s*\\*"(?i:rendered|@?value|(?:title)?text|article-title|(?!id)[a-z]{2}(?:[_-][a-z]{2})?)"""
    rb"""\\*":\s*)?(\\*)(["'])"""
)
_OTHER_THINGS = re.compile(rb"(?i)reference|citation|related|similar|recommend|accessor|sell")
_CITED = re.compile(r"""['"](?:(?:citations?|references?|isBasedOn|isPartOf)"\s*:\s*\[?|,)\s*"[\w:/.]*$""")
_PART_OF_A_NAME = re.compile(r"(?:(first|given)|last|family)[_-]?name")
_VARIANTS = re.compile(rb"(?i)variant|variation|offer|sku|size|option|attribute|combination|^\d+$")
_OF_A_PERSON = re.compile(r"(?i)person")
_NOT_THE_THING = re.compile(
    r"(?i)organi[sz]ation|brand|website|business|store|periodical|publication(?:issue|volume)|propertyvalue"
    r"|breadcrumb"
)


@dataclass(slots=True)
class _Object:
    parent: "_Object | None" = None
    start: int = 0
    first_sibling: int = 0  # Where the list that it is in starts, and so its key ends.
    keys: tuple[int, ...] = ()  # Where its first few names and its type stand.
    reading: "tuple[str, list[str], bytes] | None" = None


@cache
def _scanner() -> Scanner:
    return Scanner([["[{}]", f"(?i){_NAME_KEY}"]])


def in_data(kind: IdType, source: bytes, spans: Sequence[Span], first: int, last: int) -> list[Sighting]:
    """Search some spans of the script that runs from `first` to `last`."""
    found, fields = [], []
    for start, end in merged((max(first, start - _MARGIN), min(last, end + _MARGIN)) for start, end in spans):
        # Latin-1 keeps each character at the offset of its byte.
        raw = source[start:end].decode("latin-1")
        text, shifts = _unescaped(raw)
        for canonical, match in kind.find(text):
            if (start > first and match.start() < 2) or (end < last and match.end() > len(text) - 2):
                continue
            labelled, is_field = _context(kind, text, match)
            if labelled is not None:
                position = start + match.start() + shifts(match.start())
                found.append(Sighting(kind, canonical, match[0], "data", labelled, position))
                if is_field and kind.has_name(canonical):
                    fields.append(found[-1])
    before, after = _NAME_REACH.get(kind.thing, _DEFAULT_REACH)
    waiting = fields[::-1]
    for start, end in merged(
        (max(first, s.position - before), min(last, s.position + after)) for s in fields
    ):
        for sighting, holder in _holders(source, start, end, waiting):
            sighting.stated = list(_stated(source, holder, kind))
    return found


def _context(kind: IdType, text: str, match: re.Match[str]) -> tuple[bool | None, bool]:
    """Whether a match is labelled (None: it does not count), and whether it is the value of a field."""
    before = text[max(0, match.start() - 90) : match.start()]
    # Most values follow their key at once, and looking no further back than that is much faster.
    key = _KEY.search(before, max(0, len(before) - 28)) or _KEY.search(before)
    is_field = bool(key) and text[match.end() : match.end() + 1] in "\"',}] \n"
    if is_field and kind.thing == "paper" and _CITED.search(before):
        is_field = False
    named_value = _PROPERTY_VALUE.search(before) if key and "alue" in key[1] else None
    label = named_value[1] if named_value else f'{key[1]}" {key[2]}' if key else before[-14:]
    if kind.label and kind.label.search(label):
        return True, is_field
    if not kind.stands_alone(match[0]):
        return None, False
    if match[0].isdigit() and (
        not key or key[1].lower().endswith(("id", "ids")) or not key[2].endswith(("'", '"'))
    ):
        return None, False
    if "@" in match[0] and not before.endswith(("'", '"', ">")):
        return None, False  # A library's author, or the user in an address.
    return False, is_field


def _holders(source: bytes, start: int, end: int, waiting: list[Sighting]) -> list[tuple[Sighting, _Object]]:
    """Follow the braces of one window, and take from `waiting` the sightings in it."""
    current, held = _Object(), []
    last_closed, closed_at = current, -1
    (offsets,) = _scanner().scan(source[start:end])
    for offset in offsets:
        offset += start
        while waiting and waiting[-1].position < offset:
            held.append((waiting.pop(), current))
        token = source[offset - 1]
        if token == _OPENS:
            follows = offset - closed_at < 40 and source[closed_at : offset - 1].strip() == b","
            current = _Object(current, offset, last_closed.first_sibling if follows else offset - 1)
        elif token == _CLOSES:
            current.parent = current.parent or _Object()
            last_closed, closed_at, current = current, offset, current.parent
        elif len(current.keys) < _MOST_KEYS:
            current.keys += (offset,)
    while waiting and waiting[-1].position <= end:
        held.append((waiting.pop(), current))
    return held


def _stated(source: bytes, holder: _Object, kind: IdType) -> Iterator[Stated]:
    """The names of the object, and of the nearest one around it that has any."""
    owner: _Object | None = holder
    inner: list[str] = []
    is_variant, for_person = False, kind.thing == "person"
    for _ in range(4):
        if owner is None:
            return
        # Each variant of a product asks for the product's names.
        schema_type, names, key = owner.reading = owner.reading or _read(source, owner, kind)
        in_variants = bool(_VARIANTS.search(key))
        for name in names:
            evidence = ["data_typed" if schema_type else "data_untyped"]
            if inner:
                evidence.append("data_above_variant" if is_variant else "data_above_named")
            elif owner is not holder:
                evidence.append("data_above")
            elif in_variants and not schema_type.endswith(("Product", "Book")):
                longest = name == max(names, key=len) and len(names) > 1
                evidence.append("data_variant_full_name" if longest else "data_variant")
            elif in_variants:
                evidence.append("data_variant_full_name")
            if _OF_A_PERSON.search(schema_type):
                evidence.append("data_person")
            is_firm = evidence in (
                ["data_typed", "data_person"],
                ["data_typed"],
            ) and not schema_type.endswith("Page")
            yield Stated(name, ("markup", *evidence), is_firm and for_person == ("data_person" in evidence))
        if (inner and names) or _OTHER_THINGS.search(key):
            return
        inner, is_variant, owner = (
            inner or names,
            is_variant or (in_variants and not schema_type.endswith(("Product", "Book"))),
            owner.parent,
        )


def _read(source: bytes, owner: _Object, kind: IdType) -> tuple[str, list[str], bytes]:
    """An object's type, its names, and the key that it stands under."""
    values = dict(_field(source, position) for position in reversed(owner.keys))
    schema_type = values.pop("@type", "")
    key = _HOLDER.search(source, max(0, owner.first_sibling - 40), owner.first_sibling)
    return (
        schema_type,
        [] if _NOT_THE_THING.search(schema_type) else _names(values, kind),
        key[1] if key else b"",
    )


def _names(values: dict[str, str], kind: IdType) -> list[str]:
    """Without the label in {"name": "EAN code", "value": ...}, and with a person's two names joined."""
    names, parts = [], ["", ""]
    for key, name in values.items():
        if part := _PART_OF_A_NAME.match(key):
            parts[not part[1]] = name
        elif name and not (
            name.count(" ") < 3 and kind.needs_label and kind.label and kind.label.search(name)
        ):
            names.append(name)
    return [*names, " ".join(parts)] if all(parts) and kind.thing == "person" else names


def _field(source: bytes, position: int) -> tuple[str, str]:
    """The key that ends at a position, and its text value."""
    key = _KEY_ENDING.search(source, max(0, position - 24), position)
    quote = _OPENING_QUOTE.match(source, position)
    if not key or not quote:
        return "", ""
    # Inside a string, quotes carry more backslashes than the ones around it.
    closing = _closing(quote[1] + quote[2]).search(source, quote.end(), position + 2000)
    value = source[quote.end() : closing.start()].decode(errors="replace") if closing else ""
    if "\\" in value:
        value = _ESCAPE.sub(_character, value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return key[1].decode().lower(), html.unescape(html.unescape(value))


@lru_cache(maxsize=16)
def _closing(quote: bytes) -> re.Pattern[bytes]:
    """The guard stands after the quote, which lets the search skip quickly to it."""
    return re.compile(re.escape(quote) + rb"(?<!\\" + re.escape(quote) + b")")


def _character(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2]
    return chr(int(code, 16)) if code else escape[3] or " "


def _unescaped(raw: str) -> tuple[str, Callable[[int], int]]:
    """The text without escapes, and a function that tells how much they had moved an offset in it."""
    offsets, shifts = [0], [0]

    def replace(escape: re.Match[str]) -> str:
        shifts.append(shifts[-1] + len(escape[0]) - 1)
        offsets.append(escape.end() - shifts[-1])
        return _character(escape)

    text = _ESCAPE.sub(replace, raw) if "\\" in raw else raw
    return text, lambda offset: shifts[bisect_right(offsets, offset) - 1]
