"""JSON as pages write it, which is often slightly broken."""

import html
import json
import re
from typing import Any

import orjson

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
