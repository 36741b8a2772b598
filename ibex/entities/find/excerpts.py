"""The stretches of a page's source around some places, as a small page of their own."""

from stringzilla import rfind

_REACH = 200  # Bytes on each side.
# Their content is code or unseen, so it is read rightly only with its opening.
_ENCLOSURES = (
    (b"<script", b"</script>"),
    (b"<SCRIPT", b"</SCRIPT>"),
    (b"<!--", b"-->"),
    (b"<style", b"</style>"),
    (b"<svg", b"</svg>"),
    (b"<template", b"</template>"),
)


def excerpts(source: bytes, places: list[int]) -> bytes:
    spans: list[list[int]] = []
    for place in sorted(places):
        done = spans[-1][1] if spans else 0
        if place + _REACH // 2 > done:
            start = _outside(source, done, max(done, source.rfind(b"<", 0, max(0, place - _REACH))))[0]
            end = source.find(b"<", place + _REACH)
            end = _outside(source, start, end)[1] if end > 0 else len(source)
            if spans and start == done:
                spans[-1][1] = end
            else:
                spans.append([start, end])
    return b"<hr>".join([source[start:end] for start, end in spans])


def _outside(source: bytes, since: int, place: int) -> tuple[int, int]:
    """The start and the end of what encloses a place. With nothing, both are the place."""
    start = end = place
    for opening, closing in _ENCLOSURES:
        at = rfind(source, opening, since, place) if since < place else -1
        if at >= 0 and (after := (source.find(closing, at) + 1 or len(source)) + len(closing) - 1) > place:
            start, end = min(start, at), max(end, after)
    return start, end
