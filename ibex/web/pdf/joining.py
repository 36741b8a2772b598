"""Joins the lines of a paragraph, and mends the words and identifiers that their ends have broken."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from urllib.parse import unquote

from ibex.web.pdf.lines import Line, text_of
from ibex.web.pdf.text_layer import Word

_LONGEST_TOKEN = 300
_NO_GAP = 0.08  # Distances are in type sizes.
_INDENT = 4
_HYPHENS = "-‐‑"
_LETTERS = re.compile(r"[^\W\d_]+")
_WORDS = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_BROKEN_WORD = re.compile(r"- \S+")  # Its second half is no word.
_ADDRESS = re.compile(r"(?i)\b10\.\d{4}|\bhttps?:|\bwww\.|\bdoi[.:]\S|\w@")
_UNFINISHED = re.compile(r"(?:[/_(<=?&#@:–]|\b10\.\d{0,5}|\b(?:www|dx|doi)\.|/[a-z]\.|@[\w-]+\.?)$")
_WITHIN_DOI = re.compile(r"\b10\.\d{4,5}/|doi\.org/$")  # Other addresses may end with a slash.
_SICI = re.compile(r">\d\.\d\.[A-Z]{2};$")  # Such a DOI has its version and check digit after a semicolon.
_DOI_START = re.compile(r"10\.\d{4,5}/")
# What follows an address in a reference, and is no part of it.
_NEXT_FIELD = re.compile(
    r"(?i)https?:|www\.|doi\b|10\.\d{4,5}/|pmc?id|pmc\d|arxiv|is[bs]n|\(?(?:19|20)\d\d[a-z]?[).,;]*$|\["
)
_ADDRESS_PART = re.compile(r"[\w(-]*(?:\d|\w[./_]\w)|[./_-]\w|(?:com|org|net|edu|gov|html?|pdf|[b-z])\b")
_REST_OF_A_NUMBER = re.compile(r"-\d+-[\dX]")  # With one hyphen, it may be a negative one.
_REST_OF_A_HOST = re.compile(r"\w?\.[a-z][a-z-]+")
_UNSPACED_SCRIPT = re.compile(r"[\u2e80-\u9fff\uff00-\uffef]{2}")


class Joiner:
    def __init__(self, words: Iterable[Word]) -> None:
        text = text_of(words).lower()
        self._vocabulary = set(_WORDS.findall(" ".join(set(_BROKEN_WORD.sub(" ", text).split()))))

    def words_of(self, lines: list[Line]) -> list[Word]:
        """With `follows_space` and the hyphens set as if the paragraph were one line."""
        words = _without_false_spaces(lines[0]).copy()
        width = max(line.right - line.left for line in lines)
        for above, line in pairwise(lines):
            end, start, first = _last_token(words), line.text.partition(" ")[0], line.words[0]
            link = unquote(first.link).lower() if first.link == words[-1].link else ""
            if end[-1] in _HYPHENS and len(end) > 1:
                is_joined = start not in ("and", "or", "und", "oder")  # As in "pre- and post-war".
                if is_joined and self._is_added_hyphen(end[:-1], start, link):
                    words[-1] = replace(words[-1], text=words[-1].text[:-1])
            else:
                is_full = above.right - above.left > width - _INDENT * above.size
                is_joined = not first.is_raised and _is_one_token(end, start, link, is_full)
            words += [replace(first, follows_space=not is_joined), *_without_false_spaces(line)[1:]]
        return words

    def _is_added_hyphen(self, end: str, start: str, link: str) -> bool:
        """Whether only the end of the line put it there. The document's other words are the dictionary."""
        if link and f"{end[-8:]}{start[:3]}".lower() in link:
            return True
        before, after = _LETTERS.match(end[::-1]), _LETTERS.match(start)
        if not (before and after):
            return False
        head, tail, known = before[0][::-1].lower(), after[0].lower(), self._vocabulary
        if f"{head}-{tail}" in known or head + tail in known:
            return f"{head}-{tail}" not in known
        if _ADDRESS.search(end + start) or end[-1].isupper() != start[0].isupper():
            return False
        is_compound = min(len(head), len(tail)) > 3 and head in known and tail in known
        return not (is_compound or (start[after.end() :].startswith("-") and tail in known))


def _without_false_spaces(line: Line) -> list[Word]:
    """Typesetters mark where an address may be broken with a space that has no width."""
    if not _ADDRESS.search(line.text):
        return line.words
    words = line.words[:1]
    for word in line.words[1:]:
        is_touching = word.follows_space and abs(word.left - words[-1].right) < _NO_GAP * word.size
        is_within = is_touching and _ADDRESS.search(_last_token(words) + word.text)
        words.append(replace(word, follows_space=False) if is_within else word)
    return words


def _last_token(words: list[Word]) -> str:
    token = ""
    for word in reversed(words):
        token = word.text + token
        if word.follows_space or len(token) > _LONGEST_TOKEN:
            break
    return token


def _is_one_token(end: str, start: str, link: str, is_full: bool) -> bool:
    """Whether the end of one line and the start of the next belong together. `link` lies on both."""
    if not _ADDRESS.search(end):
        return bool(
            start[0] == "@"
            or (end[-1].isdigit() and _REST_OF_A_NUMBER.match(start))
            or _UNSPACED_SCRIPT.match(end[-1] + start[0])
            or (end.lstrip("([") in ("10.", "10") and _DOI_START.match(end.lstrip("([") + start))
            or link == f"mailto:{end}{start}".lower().rstrip(").,;")
            or (end[-1] in "–—" and end[-2:-1].isalnum())
        )
    if f"{end[-6:]}{start[:2]}".lower() in link:
        return True
    if link.endswith(end.lower().rstrip(".,;)")[-12:]) or "@" in start:
        return False
    if _UNFINISHED.search(end):
        return end[-1] != "/" or bool(_WITHIN_DOI.search(end) or _ADDRESS_PART.match(start))
    if "@" in end:
        return _REST_OF_A_HOST.match(end[-1] + start) is not None
    # Typesetters break an address at a mark, and elsewhere only if they must.
    is_closed = end[-1] in ",;" and not _SICI.search(end)
    may_be_broken = not is_closed and (is_full or not (end[-1] + start[0]).isalnum())
    return may_be_broken and not _NEXT_FIELD.match(start) and bool(_ADDRESS_PART.match(start))
