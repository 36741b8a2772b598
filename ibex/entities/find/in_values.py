"""Identifiers in one value: an address, or the text of an attribute, a meta tag or a field."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from ibex.entities.find.in_text import follows_label
from ibex.ids import IdType

Found = tuple[str, bool]  # The canonical form, and whether it is printed or labelled.

_FOLDER, _ENDING = 200, 8  # Characters.
_ROW_NUMBERS = tuple(key + mark for key in ("id", "variant", "?v", "&v", "?t", "&t") for mark in "=/")
_ADDRESS = re.compile(r"(?:https?:|mailto:)?/?/\S|mailto:|www\.|\S*\?\S*=", re.IGNORECASE)
_MAILTO = re.compile(r"(?i)mailto:([^?]*+)(?:\?(.*))?")
_COPIES = re.compile(r"(?i)(?:^|&)(?:to|b?cc)=([^&]*)")
# Under these keys an address is an example, a handle or a login.
_NO_ADDRESS_KEY = re.compile(r"(?i)placeholder|example|pattern|fediverse|mastodon|dsn")


def in_address(kind: IdType, address: str) -> Iterator[Found]:
    if mail := _MAILTO.search(address):
        receivers = " ".join([mail[1], *_COPIES.findall(mail[2] or "")])
        yield from ((canonical, True) for canonical, _ in kind.find(unquote(receivers)) if "@" in canonical)
        return
    path, mark, query = address.partition("?")
    if query:
        address = path + mark + query.replace("&", " &").replace("+", " ")
    if "%" in address:
        address = unquote(address)
        address = unquote(address) if "%" in address else address
    for canonical, match in kind.find(address):
        spelling, start = match[0], match.start()
        before = address[max(0, start - 14) : start]
        if "@" in canonical and before.strip():
            continue  # A user name or a tracking parameter, not an address that the page publishes.
        if kind.follows_label(before, spelling) or _is_implied(kind, match):
            # A folder called "doi" tells nothing about where the identifier ends.
            yield canonical, not before.lower().endswith(f"/{kind.name}/")
        elif kind.stands_alone(spelling) and not (
            spelling.isdigit() and before.lower().endswith(_ROW_NUMBERS)
        ):
            yield canonical, False


def _is_implied(kind: IdType, match: re.Match[str]) -> bool:
    address, start, end = match.string, *match.span()
    return kind.is_implied(address[max(0, start - _FOLDER) : end], address[end : end + _ENDING])


def in_value(kind: IdType, key: str, value: str, is_labelled: bool) -> Iterator[Found]:
    """`is_labelled` says that the key, or what stands for it, is the type's label."""
    if _ADDRESS.match(value) and " " not in value.partition("?")[0].strip():
        yield from in_address(kind, value)
        return
    for canonical, match in kind.find(value):
        spelling = match[0]
        if "@" in canonical and _NO_ADDRESS_KEY.search(key):
            continue
        is_row_number = spelling.isdigit() and key.lower().endswith(("id", "ids"))
        if (
            is_labelled
            or (kind.stands_alone(spelling) and not is_row_number)
            or follows_label(kind, value, spelling, match.start())
        ):
            yield canonical, True


def is_label(kind: IdType, key: str) -> bool:
    # The quotes end the word as a page's source does.
    return kind.label is not None and kind.label.search(f'"{key}"') is not None
