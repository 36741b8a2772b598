"""Sentences, for snippets, summaries and the sentence model."""

import re

LONGEST = 400
_SHORTEST = 25
_END = re.compile(r"(?<=[.!?؟])\s+|(?<=[।॥。！？])\s*|\n+")


def sentences(text: str) -> list[str]:
    """Short pieces, such as initials and headings, join the next. Overlong ones are cut between words."""
    found, waiting = [], ""
    for piece in _END.split(text):
        waiting = " ".join([*waiting.split(), *piece.split()])
        start = 0
        while len(waiting) - start > LONGEST:
            gap = waiting.rfind(" ", start + LONGEST // 2, start + LONGEST)
            found.append(waiting[start : gap if gap > 0 else start + LONGEST])
            start = gap + 1 if gap > 0 else start + LONGEST
        waiting = waiting[start:]
        if len(waiting) >= _SHORTEST:
            found.append(waiting)
            waiting = ""
    return [*found, waiting] if waiting else found
