"""The data that web frameworks send in a flat form, with references in place of nesting."""

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import orjson

_PUSH = "self.__next_f.push("
_ROW = re.compile(rb"([0-9a-f]*):(?:T([0-9a-f]{1,8}),)?")
_REFERENCE = re.compile(r"\$L?([0-9a-f]+)")
_TAG = re.compile(r"[a-z][a-z0-9]*")
_UNREAD = frozenset({"script", "style", "svg", "head", "title", "nav", "aside", "footer", "dialog", "form"})
_FALLBACKS = frozenset({"notFound", "forbidden", "unauthorized", "error", "loading", "fallback"})
_LONGEST_SHARED = 300  # Characters. A title may stand in many places.
_MOST_LEVELS = 150


def unflattened(values: Any) -> Any:
    """Nuxt 3 writes one list, whose objects and lists hold places in it. Other data is returned as it is."""
    objects = [each for each in values if type(each) is dict] if type(values) is list else []
    if not objects or any(type(place) is not int for each in objects for place in each.values()):
        return values
    taken = {0}

    def value_at(place: Any) -> Any:
        if type(place) is not int or not 0 <= place < len(values) or place in taken:
            return None
        if type(value := values[place]) is not str or len(value) > _LONGEST_SHARED:
            taken.add(place)  # Each stands once, so that the result is a tree, and no larger than the list.
        return value

    for holder in values:
        if type(holder) is dict:
            holder.update({key: value_at(place) for key, place in holder.items()})
        elif type(holder) is list:
            holder[:] = map(value_at, holder)
    return values[0]


def react_values(scripts: Iterable[str]) -> list[Any]:
    """React's server components send numbered rows of text and JSON, cut up among many scripts."""
    pieces = []
    for code in scripts:
        if code.startswith(_PUSH):
            with suppress(ValueError, TypeError):
                kind, piece = orjson.loads(code[len(_PUSH) :].rstrip("); \n"))
                pieces += [piece.encode()] if kind == 1 and type(piece) is str else []
    rows = dict(_rows_of(b"".join(pieces)))

    def joined(value: Any, levels: int) -> Any:
        if not levels:
            return None
        if type(value) is list:
            return [joined(each, levels - 1) for each in value]
        if type(value) is dict:
            return {key: joined(each, levels - 1) for key, each in value.items() if key not in _FALLBACKS}
        if type(value) is not str or not value.startswith("$") or value == "$":
            return value
        if reference := _REFERENCE.fullmatch(value):
            row = rows.pop(reference[1], None)  # Each stands once, so that the result is a tree.
            return row if type(row) is str else joined(row, levels - 1)
        return value[1:] if value.startswith("$$") else None

    # A row has a higher number than the one that refers to it.
    names = sorted((name for name in rows if type(rows[name]) is not str), key=lambda name: (len(name), name))
    return [joined(rows.pop(name), _MOST_LEVELS) for name in names if name in rows]


def react_articles(value: Any) -> Iterator[str]:
    """The HTML of each article, and of each element that has paragraphs or HTML for its children."""
    tag, props = _element(value)
    if tag in _UNREAD:
        return
    if _inner_html(props) or (props and _has_paragraph(props.get("children"))):
        yield _rendered(value)
        return
    if tag in ("article", "main"):  # Its paragraphs may be shared among sections.
        yield _rendered(value)
    for each in value if type(value) is list else value.values() if type(value) is dict else ():
        if type(each) in (list, dict):
            yield from react_articles(each)


def _rows_of(stream: bytes) -> Iterator[tuple[str, Any]]:
    position = 0
    while row := _ROW.match(stream, position):
        if row[2]:  # A text has its length in bytes before it, and no line break after it.
            position = row.end() + int(row[2], 16)
            yield row[1].decode(), stream[row.end() : position].decode(errors="replace")
            continue
        position = stream.find(b"\n", row.end()) + 1 or len(stream)
        with suppress(ValueError):  # Other rows name modules and style sheets.
            yield row[1].decode(), orjson.loads(stream[row.end() : position])


def _element(value: Any) -> tuple[str, dict[str, Any]]:
    """The tag and the properties of ["$", tag, key, properties]. A component has no tag."""
    if type(value) is list and len(value) >= 4 and value[0] == "$" and type(value[3]) is dict:
        return value[1] if type(value[1]) is str and _TAG.fullmatch(value[1]) else "", value[3]
    return "", {}


def _has_paragraph(children: Any) -> bool:
    tag, props = _element(children)
    return tag == "p" if tag or props else type(children) is list and any(map(_has_paragraph, children))


def _inner_html(props: dict[str, Any]) -> str:
    given = props.get("dangerouslySetInnerHTML")
    return inner if type(given) is dict and type(inner := given.get("__html")) is str else ""


def _rendered(value: Any) -> str:
    tag, props = _element(value)
    if not tag and not props:
        if type(value) is list:
            return "" if value[:1] == ["$"] else "".join(map(_rendered, value))
        return html.escape(str(value)) if type(value) in (str, int, float) else ""
    if tag in _UNREAD or tag == "h1":
        return ""
    inner = _inner_html(props) or _rendered(props.get("children"))
    if type(address := props.get("href")) is str:
        return f'<a href="{html.escape(address)}">{inner}</a>'
    return "<br>" if tag == "br" else f"<{tag}>{inner}</{tag}>" if tag else inner
