"""Which types of identifier some bytes may hold. Most pages hold none, and are never parsed.

The gate only saves work: it finds nothing itself, and the same identifiers are found without it.
"""

import html
import re
import threading
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import unquote

import hyperscan
from stringzilla import rfind

from ibex.entities.find.digits import with_plain_digits
from ibex.errors import UsageError
from ibex.ids import IdType
from ibex.web import BLOCK_TAGS, Kind

_INTERRUPTION = r"(?:<[^<>]*>|\xc2\xad|\xe2\x80\x8b|&shy;|&#8203;)"
_ENCODED_DIGIT = r"&#0*(?:4[89]|5[0-7])[^\d]|&#[xX]0*3\d[^\da-fA-F]"
_REACH = 300  # Bytes on each side of a hit, in which its identifier must stand.
_FEW_CHECKS, _BYTES_A_CHECK = 30, 3000  # To parse so many bytes takes as long as a check.
_SPLIT_WORD = re.compile(r"[<&%\\\xad\u200b]")
_UNSEEN = re.compile(r"<[^<>]*>|[\xad\u200b]")
_BLOCK_TAG = re.compile(rf"(?i)</?(?:{'|'.join(sorted(BLOCK_TAGS))})\b[^<>]*>")
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|[nrt]|(?=[/\"']))")
_ENDS_AS_TEXT = re.compile(rb"[^<>{}=]{0,120}+<")
_ATTRIBUTE_BEFORE = re.compile(rb"[\s\"']([:@a-zA-Z][\w:.-]*+)\s?$")
_REST_OF_ATTRIBUTE = re.compile(rb"[\w-]{0,40}+=")


class Hits(NamedTuple):
    """Where the matches end."""

    clues: list[int]
    labels: list[int]


class Gate:
    def __init__(self, types: Sequence[IdType]) -> None:
        self._ungated = [kind for kind in types if kind.clues is None]
        self._gated = [kind for kind in types if kind.clues is not None]
        groups = [[_ENCODED_DIGIT]]
        for kind in self._gated:
            groups += _clues_of(kind), _labels_of(kind)
        patterns = [(pattern.encode(), number) for number, group in enumerate(groups) for pattern in group]
        self._database, self._threads = hyperscan.Database(), threading.local()
        try:
            self._database.compile([each for each, _ in patterns], ids=[number for _, number in patterns])
        except hyperscan.error as error:
            raise UsageError(f"Hyperscan refuses the CLUES or LABEL of a type: {error}") from error

    def _ends(self, source: bytes) -> list[tuple[int, int]]:
        if not hasattr(self._threads, "scratch"):
            self._threads.scratch = hyperscan.Scratch(self._database)
        ends: list[tuple[int, int]] = []
        self._database.scan(
            source,
            lambda number, _start, end, _flags, _context: ends.append((number, end)),
            scratch=self._threads.scratch,
        )
        return ends

    def may_hold(self, source: bytes) -> bool:
        return bool(self._ungated or self._ends(source))

    def _scan(self, source: bytes) -> dict[IdType, Hits]:
        ends: dict[int, list[int]] = {}
        for number, end in self._ends(source):
            ends.setdefault(number, []).append(end)
        hits = {}
        for number, kind in enumerate(self._gated if ends else ()):
            clues, labels = ends.get(2 * number + 1, []) + ends.get(0, []), ends.get(2 * number + 2, [])
            if clues or labels:
                hits[kind] = Hits(clues, labels)
        return hits

    def admitted(self, source: bytes, form: Kind) -> dict[IdType, Hits | None]:
        """The types to look for. One without clues has None, and must be looked for everywhere."""
        found: dict[IdType, Hits | None] = dict.fromkeys(self._ungated)
        for kind, hits in self._scan(source).items():
            if form != "html" or _is_confirmed(kind, source, hits, has_text=True):
                found[kind] = hits
        return found

    def admits_script(self, code: bytes, kinds: Collection[IdType]) -> bool:
        """Only the types that the whole page may hold are worth a check."""
        return bool(self._ungated) or any(
            kind in kinds and _is_confirmed(kind, code, hits, has_text=False)
            for kind, hits in self._scan(code).items()
        )

    def holding(self, texts: Sequence[str]) -> dict[IdType, Sequence[int]]:
        """For each type, the numbers of the texts that hold one of its clues or labels."""
        found: dict[IdType, Sequence[int]] = dict.fromkeys(self._ungated, range(len(texts)))
        source = "\n".join(texts).encode(errors="replace")
        if hits := self._scan(source):
            starts = list(accumulate(map(len, texts), lambda start, size: start + size + 1, initial=0))
            is_ascii = len(source) == starts[-1] - 1
            for kind, (clues, labels) in hits.items():
                ends = clues + labels if is_ascii else _in_characters(source, sorted(clues + labels))
                found[kind] = sorted({bisect_right(starts, end - 1) - 1 for end in ends})
        return found


def _in_characters(source: bytes, offsets: list[int]) -> list[int]:
    counts, done, count = [], 0, 0
    for offset in offsets:
        while offset < len(source) and source[offset] & 0xC0 == 0x80:  # Within a character.
            offset += 1
        count += len(source[done:offset].decode())
        done = max(done, offset)
        counts.append(count)
    return counts


def _is_confirmed(kind: IdType, source: bytes, hits: Hits, has_text: bool) -> bool:
    """Clues are loose, and a label may stand anywhere. The type's own pattern is cheaper than a parse."""
    if has_text and _heads_a_column(source, hits):
        return True
    return _are_too_many(source, hits) or any(_ids_near(kind, source, hits))


def unnamed_ids(kind: IdType, source: bytes, hits: Hits) -> set[str] | None:
    """All that a page may hold of a type, if that can be told, and none of it needs a name."""
    if kind.is_always_named or _heads_a_column(source, hits) or _are_too_many(source, hits):
        return None
    ids = set()
    for identifier in _ids_near(kind, source, hits):
        if identifier not in ids and kind.has_name(identifier):
            return None
        ids.add(identifier)
    return ids


def _heads_a_column(source: bytes, hits: Hits) -> bool:
    """In visible text, a label may stand any distance above its values."""
    return any(_ENDS_AS_TEXT.match(source, end - 1) for end in hits.labels)


def _are_too_many(source: bytes, hits: Hits) -> bool:
    return len(hits.clues) + len(hits.labels) > _FEW_CHECKS + len(source) // _BYTES_A_CHECK


def _ids_near(kind: IdType, source: bytes, hits: Hits) -> Iterator[str]:
    """As the source spells them, and as they would read without its escapes and tags."""
    ends, first = sorted(hits.clues + hits.labels), None
    for end, following in zip(ends, [*ends[1:], None], strict=True):
        first = max(0, end - _REACH) if first is None else first
        if following is not None and following - end < _REACH and end - first < 4 * _REACH:
            continue  # A link repeats its address as its text.
        text, first = source[first : end + _REACH].decode(errors="ignore"), None
        yield from (canonical for canonical, _ in kind.find(with_plain_digits(text)))
        if _SPLIT_WORD.search(text):
            text = unquote(html.unescape(html.unescape(_ESCAPE.sub(_character, text))))
            text = f"{text}\n{_UNSEEN.sub('', _BLOCK_TAG.sub(' ', text))}"
            yield from (canonical for canonical, _ in kind.find(with_plain_digits(text)))


def _character(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2]
    return chr(int(code, 16)) if code else " " if escape[0][-1] in "nrt" else ""


def attributes_near(source: bytes, hits: Hits) -> set[str]:
    """The names of the attributes that the hits may lie in, other than the addresses of links."""
    names = set()
    for end in hits.labels:
        if rest := _REST_OF_ATTRIBUTE.match(source, end - 1):
            names.add(_attribute_before(source, rest.end() - 1))
    done = 0
    for end in sorted(hits.clues + hits.labels):
        # Hits come in order, so no byte is searched twice.
        for opening in (b'="', b"='", b"="):
            equals = rfind(source, opening, done if len(opening) > 1 else max(done, end - 80), end)
            closing = opening[1:] or b" "
            if equals < 0 or source.find(closing, equals + 2, end - 1) >= 0:
                continue
            name = _attribute_before(source, equals)
            if name != "href" or not source.startswith((b"<a ", b"<A "), source.rfind(b"<", 0, equals)):
                names.add(name)
            if name:
                break
        done = end - 1
    return names - {""}


def _attribute_before(source: bytes, equals: int) -> str:
    name = _ATTRIBUTE_BEFORE.search(source, max(0, equals - 48), equals)
    return name[1].decode().lower() if name else ""


def _clues_of(kind: IdType) -> list[str]:
    return [
        clue.replace("~+", f"{_INTERRUPTION}+").replace("~", f"{_INTERRUPTION}*") for clue in kind.clues or ()
    ]


def _labels_of(kind: IdType) -> list[str]:
    if not (kind.label and kind.needs_label):
        return []
    return ["(?i)" * bool(kind.label.flags & re.IGNORECASE) + kind.label.pattern]
