"""From the text of a node to a clean value."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from os.path import commonprefix
from typing import NamedTuple

# In English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH = (
    r"(?:j[aä]n|f[eé][bv]|m[aä]r|maa|a[bpv]r|ma[giy]|mei|ju[iln]|aug|ago|aoû|se[pt]|o[cktu]t|nov|d[eéi][cz]"
    r"|ene|gen|giu|lug)[a-zç]{0,6}\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_AMOUNT = r"\d{1,9}(?:[., ]\d{3}){0,4}(?:[.,]\d\d?)?"
# Kinds of value that look alike in every vertical, and unlike each other, however a site spells them.
KINDS = {
    "date": re.compile(
        rf"\b(?:(?:{_DAY}(?: de)?[ -])?{_MONTH}(?: {_DAY}| de)?,?[ -]\d{{4}}"
        r"|\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d{4}|\d\d))(?![\d-])",
        re.IGNORECASE,
    ),
    "money": re.compile(rf"(?:[$€£¥₹]|\b(?:USD|EUR|GBP|Rs\.?)) ?{_AMOUNT}|\b{_AMOUNT} ?(?:[€£]|USD|EUR|GBP)"),
    "phone": re.compile(
        r"(?<![\d-])(?:(?:\+?1[ .-])?\(?\d{3}(?:\) ?-?|[ ./-] ?)\d{3}[ .-]\d{4}"
        r"|\+\d[\d ().-]{7,16}\d)(?![\d-])"
    ),
    "address": re.compile(
        r"(?:https?://|\bwww\.)\S+|\b[a-z][\w.-]{1,60}\.(?:com|org|net|edu|gov)\b(?:/\S*)?"
    ),
}
# A quick test for each kind, since its pattern is slow to fail.
SIGNS = {
    "date": re.compile(r"\d\d(?:\d\d|[-/.]\d)|[-/.]\d\d"),
    "money": re.compile(r"[$€£¥₹]|USD|EUR|GBP|Rs"),
    "phone": re.compile(r"\d{3}[ .-]\d{4}|\+\d"),
    "address": re.compile(r"\.(?:com|org|net|edu|gov)|://|www"),
}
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
_LIST_SEPARATOR = re.compile(r"[,;|/•·](?! ?(?:Jr|Sr|Inc|Ltd|LLC|Ph\.?D|M\.?D|II|III)\b)| and | & ")
_EDGES = " :：,;|•·–—/»>*\u200b\u200e\u200f\ufeff"
_LOWER_BOUND = re.compile(r"[ :：]*(> ?)(?=\d)")
_EMAIL = re.compile(r"(?<!\S)(?=\S+?(?:[@＠]|%40)\S)\S+")  # The whole word, with whatever clings to it.
_MAX_CUT_LENGTH = 200  # Longer text is prose, whose punctuation says nothing about a template.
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
            match = KINDS[self.kind].search(text)
            text = match[0] if match else ""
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


def kind_of(values: Sequence[str]) -> str:
    """The kind that nearly all of the values wholly are, or ""."""
    for kind, pattern in KINDS.items():
        if sum(bool(pattern.fullmatch(value)) for value in values) >= 0.8 * len(values):
            return kind
    return ""


def split_list(value: str) -> list[str]:
    return [part for part in map(tidy, _LIST_SEPARATOR.split(value)) if part]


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
        if SIGNS[kind].search(values[0] + values[-1]) and KINDS[kind].search(joined):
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
