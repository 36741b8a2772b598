"""Text without parsing: enough to tell whether a stretch holds an identifier at all."""

import html
import re

from ibex.web import BLOCK_TAGS

_BLOCK_TAG = re.compile(rf"</?(?:{'|'.join(sorted(BLOCK_TAGS))})\b[^<>]*+>".encode(), re.IGNORECASE)
_ANY_TAG = re.compile(rb"<[A-Za-z/!][^<>]*+>")
# A tag between a word and a capital parts two words. Any other may be within an identifier.
_TAG_IN_A_WORD = re.compile(rb"\0(?:(?<=[^\s\0A-Za-z:]\0)\0*+[^\s\0]|(?<=[^\s\0]\0)\0*+[^\s\0A-Z])")


def rough_text(markup: bytes) -> str:
    """A tag may part an identifier from its neighbour, or may interrupt it. This reads both ways."""
    text = _ANY_TAG.sub(b"\0", markup)
    if _TAG_IN_A_WORD.search(text):
        text += b"\n" + _ANY_TAG.sub(b"", _BLOCK_TAG.sub(b"\n", markup))
    return html.unescape(text.decode(errors="replace")).replace("\u00ad", "").replace("\u200b", "")
