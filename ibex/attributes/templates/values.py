"""From the text of a node to a clean value."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from os.path import commonprefix
from typing import NamedTuple

from ibex.attributes.templates.kinds import kind_of, values_in
from ibex.web.people import clean_person

_PIECES = re.compile(r" [|•·–—/»>-]+ |[;|•·()\[\]]")
# Looks ahead, so that "Big Press List price:" yields each of the labels that might end there.
_INLINE_LABEL = re.compile(
    r"(?<![\w\u0900-\u0dff-])"  # That range has the vowel signs of Indic scripts, which \w lacks.
    r"(?=((?:[A-Z][\w.]{0,20} (?:[\w.]{1,20} )?)?[^\W\d_][\w\u0900-\u0dff#/.-]{0,20} ?[:：])(?!//))"
)
_LONGEST_INLINE_LABEL = 66
_LEAD_IN = re.compile(
    r"(?:\D[^:：]{0,39}+(?<! \d)(?<! \d\d)[:：](?!//)|(?:\w++ ){0,2}(?:[Bb]y|BY|on|from|von|par|por) )"
)
_TRAILER = re.compile(r" [|•·–—:-]+ .*")
_LOCANT = r"(?:\d{1,3}[a-zA-Z]?|[^\W\d_]|cis|trans|alpha|beta)['′’″]*"
# The first two branches pass over commas inside a value, as in "2,4-diene", "(2E,4E)-", "12,5 %" or "1,200".
_LIST_SEPARATOR = re.compile(
    rf"(?<!\w){_LOCANT}(?:,{_LOCANT}){{1,20}}[)\]]?[-‐‑–]"
    r"|(?<!\d)(?<!\d,)(?:\d{1,3}(?:,\d{3})++|\d++,\d{1,3}+)(?!,?\d)"
    r"|(?P<separator>[,;|/•·](?! ?(?:Inc|Ltd|LLC|III?)\b)| and | & )"
)
_EDGES = " :：,;|•·–—/»>*\u200b\u200e\u200f\ufeff"
_LOWER_BOUND = re.compile(r"[ :：]*(> ?)(?=\d)")
_EMAIL = re.compile(r"(?<!\S)(?=\S+?(?:[@＠]|%40)\S)\S+")  # The whole word, with whatever clings to it.
_MAX_CUT_LENGTH = 200  # Longer text is prose, whose punctuation says nothing about a template.
_LONGEST_SUFFIX = 6
_NO_VALUE = frozenset({"", "n/a", "not available", "not specified", "not reported"})


class Cut(NamedTuple):
    """Which part of a node's text is the value. The steps apply in this order."""

    join: int = 0  # Take in up to so many following nodes; -1 is the rest of the line.
    after: str = ""
    before: str = ""
    piece: int | None = None  # Among the parts between separators such as " | " and brackets.
    separator: str = ""  # In place of those.
    kind: str = ""

    def apply(self, text: str) -> str:
        if self.after:
            _, found, rest = text.partition(self.after)
            # A lead-in such as "by " may be missing on some pages; a label or separator may not.
            text = rest if found else text if self.after[-2:-1].isalpha() and self.after[-1] == " " else ""
        if self.before:
            text = text.partition(self.before)[0]
        if self.piece is not None:
            pieces = text.split(self.separator) if self.separator else _pieces(text)
            text = pieces[self.piece] if -len(pieces) <= self.piece < len(pieces) else ""
        if self.kind:
            text = next(values_in(text, self.kind), "")
        return tidy(text)


WHOLE = Cut()


def shared_start(texts: Sequence[str]) -> str:
    return commonprefix(texts)  # noqa: RUF071


def shared_end(texts: Sequence[str]) -> str:
    return shared_start([text[::-1] for text in texts])[::-1]


def tidy(text: str) -> str:
    """Drop the punctuation that joined a value to its neighbours."""
    if ">" in text and (bound := _LOWER_BOUND.match(text)):
        return bound[1] + tidy(text[bound.end() :])
    if text[:1].isalnum() and text[-1].isalnum():
        return text
    text = text.strip(_EDGES).removeprefix("- ").removesuffix(" -")
    if text[:1] == "(" and text.find(")") in (-1, len(text) - 1):
        text = text[1:].removesuffix(")")
    elif text[-1:] == "(" or (text[-1:] == ")" and "(" not in text):
        text = text[:-1].rstrip(_EDGES)
    return text


def is_placeholder(value: str) -> bool:
    return len(value) < 16 and value.lower() in _NO_VALUE


def split_list(value: str) -> list[str]:
    marks = [match for match in _LIST_SEPARATOR.finditer(value) if match["separator"]]
    starts, ends = [0, *(mark.end() for mark in marks)], [*(mark.start() for mark in marks), len(value)]
    items: list[tuple[int, int]] = []
    for start, end in zip(starts, ends, strict=True):
        if items and value[start - 1] == "," and _is_suffix(value[slice(*items[-1])], value[start:end]):
            start = items.pop()[0]
        items.append((start, end))
    return [item for start, end in items if (item := tidy(value[start:end]))]


def _is_suffix(name: str, word: str) -> bool:
    """Whether the word is a degree, "Jr." or the like, and belongs to the name before it."""
    if not 1 < len(word := word.strip()) <= _LONGEST_SUFFIX or not (person := clean_person(name)):
        return False
    return clean_person(f"{name} {word}") == person or clean_person(f"{name}, {word}") == f"{person} {word}"


def around_emails(text: str) -> list[str]:
    """The parts of a text before, between and after its email addresses."""
    return _EMAIL.split(text)


def has_email(text: str) -> bool:
    return bool(_EMAIL.search(text))


def plain_cut(texts: Sequence[str]) -> Cut:
    """The cut that leaves out only the label in front and the trailer behind, where all texts share them."""
    lead_in = _LEAD_IN.match(shared_start(texts)) if texts[0][:1] == texts[-1][:1] else None
    after = lead_in[0] if lead_in else ""
    before = ""
    if texts[0][-1:] == texts[-1][-1:] and texts[0] != texts[-1]:
        trailer = _TRAILER.search(shared_end(texts))
        before = trailer[0] if trailer and len(trailer[0]) > 3 else ""
    return Cut(after=after, before=before) if after or before else WHOLE


def finer_cuts(texts: Sequence[str], plain: Cut, kinds: Collection[str]) -> Iterator[Cut]:
    """Cuts for nodes that hold more than one thing, as in "Vintage (June 2009)" or "Age: 3 Size: L"."""
    if max(map(len, texts)) > _MAX_CUT_LENGTH:
        return
    most = 0.75 * len(texts)
    values = texts if plain is WHOLE else [plain.apply(text) for text in texts]
    joined = "\n".join(values)
    if joined.count(":") >= most:
        seen = Counter(label for value in values for label in dict.fromkeys(_inline_labels(value)))
        labels = [label for label, count in seen.items() if count >= most]
        labels = [label for label in labels if not any(other.endswith(f" {label}") for other in labels)]
        if labels:
            for after, before in zip([plain.after, *labels], [*labels, plain.before], strict=True):
                yield Cut(after=after, before=before)
            return
    if len(_PIECES.findall(joined)) >= most:
        counts = sorted(len(_pieces(value)) for value in values)
        usual = counts[len(counts) // 4]
        if usual > 1 and not kind_of(values):
            steady = usual == counts[-1 - len(counts) // 4]
            yield from (plain._replace(piece=at) for at in (range(min(usual, 6)) if steady else (0, -1)))
    else:
        # Commas and slashes also stand inside values, so only a steady pair counts, as in "6-7, 220 lbs".
        for separator in (", ", "/"):
            if (
                joined.count(separator) == len(values)
                and len(joined) < 50 * len(values)
                and not kind_of(values)
            ):
                yield from (plain._replace(piece=at, separator=separator) for at in (0, 1))
    for kind in kinds:
        if any(values_in(values[0], kind)) or (len(values) > 1 and any(values_in(values[-1], kind))):
            yield plain._replace(kind=kind)
    if plain is WHOLE and len(set(texts)) > 2:
        first_words = shared_start(texts).rpartition(" ")[0]
        if first_words[:1].isalpha() and first_words.count(" ") < 3:
            yield Cut(after=first_words + " ")


def captions_in(text: str) -> list[str]:
    """The captions that share this text with their values, as in "by Ann Lee" or "Age: 3 Size: L"."""
    if len(text) > _MAX_CUT_LENGTH:
        return []
    lead_in = _LEAD_IN.match(text)
    captions = [lead_in[0]] if lead_in else []
    return captions + _inline_labels(text) if text.count(":") > len(captions) else captions


def _inline_labels(text: str) -> list[str]:
    """The pattern is slow, so it reads only the stretch that has colons."""
    if "：" in text:
        return _INLINE_LABEL.findall(text)
    return _INLINE_LABEL.findall(text, text.find(":") - _LONGEST_INLINE_LABEL, text.rfind(":") + 3)


def _pieces(text: str) -> list[str]:
    return [piece for piece in _PIECES.split(text) if piece.strip()]
