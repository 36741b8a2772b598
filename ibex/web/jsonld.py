"""JSON-LD, which is often slightly broken. A bad block costs only itself."""

import html
import json
import re
from typing import Any

import orjson

from ibex.web.tree import Element

Item = dict[str, Any]

_STRING_OR_NOISE = re.compile(
    r'("(?:[^"\\]++|\\.)*+"?)'
    r"|,(?=(?:\s|/\*[^*]*+\*/|//[^\n]*+)*+[}\]])|/\*.*?(?:\*/|\Z)|//[^\n]*",
    re.DOTALL,
)
_BAD_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')
_START = re.compile(r"(?<!<!)(?<!CDATA)[{\[]")
_lenient = json.JSONDecoder(strict=False)


def parse_json(text: str) -> Any:
    """Read JSON despite comments, trailing commas, raw line breaks and trailing text. None if hopeless."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        pass
    if '"' not in text:
        text = html.unescape(text)
    start = _START.search(text)
    if not start:
        return None
    text = _BAD_ESCAPE.sub(r"\1", _STRING_OR_NOISE.sub(r"\1", text[start.start() :]))
    try:
        return _lenient.raw_decode(text)[0]
    except (ValueError, RecursionError):
        return None


def json_ld(tree: Element) -> list[Item]:
    """The top-level items of every block, with `@graph` opened."""
    found: list[Item] = []
    for script in tree.iter("script"):
        if "ld+json" in script.get("type", "").lower():
            for item in _dicts(parse_json(script.text or "")):
                found += _dicts(item.get("@graph")) or [item]
    return found


def _dicts(value: Any) -> list[Item]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
