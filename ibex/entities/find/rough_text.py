"""Text without parsing: enough to tell whether a stretch holds an identifier at all."""

import html
import re
from collections.abc import Sequence
from itertools import repeat

from ibex.web import BLOCK_TAGS

_TAG = re.compile(rb"<(?:/?([A-Za-z]\w*+)|[/!])[^<>]*+>")
# A tag in mixed case is read both ways, as any other is.
_LINE_ENDS = {spelling.encode(): b"\n" for tag in BLOCK_TAGS for spelling in (tag, tag.upper())}
# A tag between a word and a capital parts two words. Any other may be within an identifier.
_TAG_IN_A_WORD = re.compile(rb"\0(?:(?<=[^\s\0A-Za-z:]\0)\0*+[^\s\0]|(?<=[^\s\0]\0)\0*+[^\s\0A-Z])")
_UNSEEN = re.compile(rb"<(?i:svg|template|iframe)")
_WORD_ENDS = re.compile(r"[.,]?\s")
_OTHER_DIGIT = re.compile("[０-９۰-۹٠-٩]")
_PLAIN_DIGITS = str.maketrans("０１２３４５６７８９۰۱۲۳۴۵۶۷۸۹٠١٢٣٤٥٦٧٨٩－", "0123456789" * 3 + "-")


def with_plain_digits(text: str) -> str:
    """Full-width, Persian and Arabic digits as ASCII ones, each at the offset that it had."""
    return text.translate(_PLAIN_DIGITS) if not text.isascii() and _OTHER_DIGIT.search(text) else text


def stand_apart(markup: bytes, matches: Sequence[re.Match[str]]) -> bool:
    """Whether matches in the rough text are surely visible and whole, so that parsing adds nothing."""
    text = matches[0].string
    is_cut_in_a_tag = not markup.startswith(b"<") or "<" in text[: matches[-1].start()]
    return not (is_cut_in_a_tag or _UNSEEN.search(markup)) and all(
        text[match.start() - 1 : match.start()].isspace() and _WORD_ENDS.match(text, match.end())
        for match in matches
    )


def rough_text(markup: bytes) -> str:
    """A tag may part an identifier from its neighbour, or may interrupt it. This reads both ways."""
    parts = _TAG.split(markup)
    parts[1::2] = map(_LINE_ENDS.get, parts[1::2], repeat(b"\0"))
    text = b"".join(parts)
    if _TAG_IN_A_WORD.search(text):
        text += b"\0\n" + text.replace(b"\0", b"")
    decoded = html.unescape(text.decode(errors="replace").replace("&nbsp;", "\u00a0"))
    return with_plain_digits(decoded.replace("\u00ad", "").replace("\u200b", ""))
