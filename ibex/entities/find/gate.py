"""The spans of a page's source that may hold an identifier. Most pages have none."""

import re
from collections.abc import Iterable, Sequence

import hyperscan

from ibex.entities.find.scanner import Scanner
from ibex.errors import UsageError
from ibex.ids import IdType

Span = tuple[int, int]

_INTERRUPTION = r"(?:<[^<>]*>|\xc2\xad|\xe2\x80\x8b|&shy;|&#8203;)*"
_ENCODED_DIGIT = r"&#0*(?:4[89]|5[0-7])[^\d]|&#[xX]0*3\d[^\da-fA-F]"
_BEFORE_LABEL = 48  # For "4006381333931 (EAN)".
# However wordy the tags between a label and its value are, there are few of them.
_AFTER_LABEL = re.compile(rb"(?:[^<]{0,400}+<[^<>]*+>){0,10}+[^<]{0,400}")
_TABLE_EDGE = re.compile(rb"<(/?)table", re.IGNORECASE)
_CELL = re.compile(rb"<t[hd][\s>]", re.IGNORECASE)


class Gate:
    def __init__(self, types: Sequence[IdType]) -> None:
        self._ungated = [kind for kind in types if kind.clue is None]
        gated = [kind for kind in types if kind.clue is not None]
        patterns, self._meanings = [_ENCODED_DIGIT], [(gated, False)]
        for kind in gated:
            if kind.clue:
                patterns.append(kind.clue.replace("~", _INTERRUPTION))
                self._meanings.append(([kind], False))
            if kind.label and kind.needs_label:
                patterns.append("(?i)" * bool(kind.label.flags & re.IGNORECASE) + kind.label.pattern)
                self._meanings.append(([kind], True))
        try:
            self._scanner = Scanner(patterns)
        except hyperscan.error as error:
            raise UsageError(f"Hyperscan refuses the CLUE or LABEL of a type: {error}") from error

    def spans(self, source: bytes) -> dict[IdType, list[Span]]:
        """For each type that has any, its spans in order."""
        found: dict[IdType, list[Span]] = {kind: [(0, len(source))] for kind in self._ungated}
        table_end = 0
        for end, number in self._scanner.scan(source):
            kinds, is_label = self._meanings[number]
            span = (end - 2, end - 1)
            if is_label:
                reach = _AFTER_LABEL.match(source, end).end()  # type: ignore[union-attr]
                # The label may head a column.
                if _CELL.search(source, max(0, end - 500), end):
                    table_end = table_end if end < table_end else _table_end(source, end)
                    reach = max(reach, table_end)
                span = (max(0, end - _BEFORE_LABEL), reach)
            for kind in kinds:
                found.setdefault(kind, []).append(span)
        return {kind: merged(spans) for kind, spans in found.items()}


def merged(spans: Iterable[Span]) -> list[Span]:
    """The same bytes, in order and without overlaps."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result


def _table_end(source: bytes, position: int) -> int:
    depth = 1
    for edge in _TABLE_EDGE.finditer(source, position):
        depth += -1 if edge[1] else 1
        if not depth:
            return edge.start()
    return len(source)
