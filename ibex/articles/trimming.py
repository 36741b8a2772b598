"""Cut from a page's source what the walk would pass over anyway, as parsing it takes time.

Whatever is in doubt stays, and is merely parsed.
"""

import re

from stringzilla import contains, count, find

# Comments are looked for too, so that a tag inside one is not taken for an opening.
# Most scripts and comments are too short to cut and hold no tag, and the pattern itself passes over those.
_OPENING = re.compile(
    rb"<(s(?:cript(?![^<]{0,190}+</script>)|tyle|vg|elect)(?=[ >])|nav(?=[ >])|!--(?![^<>]{0,190}+(?<=--)>))"
)
_PAGE_TEXT = re.compile(rb"<(?:h1|time|meta|[pP][ >]|nav|main|article)")
_LEAST_LINKS = 4
_LEAST_BYTES = 200  # Less is parsed as fast as it is cut.


def trimmed(source: bytes) -> bytes:
    """The source without scripts, styles, drawings and plain menus. JSON-LD stays."""
    kept: list[bytes] = []
    start = at = 0
    while opening := _OPENING.search(source, at):
        name, (begin, inside) = opening[1], opening.span()
        closing = b"-->" if name == b"!--" else b"</%s>" % name
        if (end := find(source, closing, begin)) < 0:
            break
        at = end + len(closing)
        if (
            end - begin >= _LEAST_BYTES
            and _follows_tag(source, begin)
            and _is_unread(name, source[inside:end])
        ):
            kept += (source[start:begin], b"<nav></nav>" if name == b"nav" else b"")
            start = at
    return b"".join([*kept, source[start:]])


def _follows_tag(source: bytes, place: int) -> bool:
    """Anywhere else, an opening may be a word in an attribute."""
    return source[max(place - 100, 0) : place].rstrip().endswith(b">")


def _is_unread(name: bytes, inside: bytes) -> bool:
    # Then it is nested, or was closed in another spelling.
    if (
        contains(inside, b"<" + name)
        or contains(inside, b"</" + name)
        or contains(inside, b"</" + name.upper())
    ):
        return False
    if name == b"script":
        return b"ld+json" not in inside[: inside.find(b">")].lower()
    if name == b"nav" and count(inside, b"<a ") < _LEAST_LINKS:
        return False
    # The end that was found may lie inside a comment.
    return not _PAGE_TEXT.search(inside) and count(inside, b"<!--") == count(inside, b"-->")
