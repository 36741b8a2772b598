"""Candidates for the title: headings, and declared titles without the site's name."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from ibex.articles.declared import Declared
from ibex.articles.fields.candidates import Candidate, Candidates, Choices
from ibex.articles.hints import HINT
from ibex.articles.reading import Located
from ibex.learning.forest import Forest
from ibex.web import letters
from ibex.web.titles import TITLE_SEPARATOR, without_site_name

_SIGNS = ("h1", "h2", "heading", "styled", "line", "headline", "title", "og", "meta", "item", "part", "cut")
_STRONG_SEPARATOR = re.compile(r"\s*[|｜]\s*|\s(?:[-–—·•»›/]|::)\s")
_WORD = re.compile(r"\w+")
_RANK = re.compile(r"#?\d{1,3}[.)]?")
_MAX_LENGTH = 300


def title_of(page: Located, model: Forest) -> str | None:
    if agreed := _agreed_title(page):
        return agreed
    return next((candidate.value for _, candidate in title_choices(page).ranked(model)), None)


def _agreed_title(page: Located) -> str | None:
    """A headline that the markup repeats needs no model. That settles most pages."""
    reading, declared = page.reading, page.reading.declared
    if reading.headline is None or reading.measures.kind[reading.headline] != 1:
        return None
    text = reading.measures.texts[reading.headline]
    if _STRONG_SEPARATOR.search(text) or declared.likeness_to_site(letters(text)) >= 0.5:
        return None
    titles = (*declared.in_meta("og:title"), *declared.in_items(declared.articles, "headline"))
    if text in titles:
        return text
    agree = all(_trimmed(title, declared) == text for title in {declared.title, *titles})
    return text if agree else None


def _trimmed(title: str, declared: Declared) -> str:
    for site_name in declared.site_names:
        title = without_site_name(title, declared.url, site_name)
    return title


def title_choices(page: Located) -> Choices:
    declared = page.reading.declared
    found = Candidates(page, _SIGNS)
    sources = {
        "item": list(declared.in_items(declared.articles, "headline"))[:2],
        "og": list(declared.in_meta("og:title"))[:2],
        "meta": list(declared.in_meta("twitter:title", "title", "dc.title", "citation_title", "headline"))[
            :3
        ],
        "title": [declared.title],
    }
    for text, signs, block in _shown(page):
        found.add(letters(text), text, signs, block)
    short = {title: _trimmed(title, declared) for title in dict.fromkeys(chain(*sources.values()))}
    for sign, titles in sources.items():
        for title in titles:
            found.add(letters(short[title]), short[title], [sign] if short[title] == title else [sign, "cut"])
    for title in short.values():
        for part in _parts(title):
            found.add(letters(part), part, ["part"])

    keys = [letters(short[titles[0]]) if titles else "" for titles in sources.values()]
    words = [_words(declared.title), _words(" ".join(sources["og"])), _words(declared.url.split("/", 3)[-1])]
    headline = (
        "" if page.reading.headline is None else letters(page.reading.measures.texts[page.reading.headline])
    )

    def describe(key: str, candidate: Candidate) -> list[float]:
        own = _words(candidate.value)
        return [
            len(candidate.value.encode()),
            len(_STRONG_SEPARATOR.findall(candidate.value)),
            ": " in candidate.value,
            declared.likeness_to_site(key),
            *(_containment(key, other) for other in (*keys, headline)),
            *(len(own & other) / max(len(own), 1) for other in words),
            *(len(own & other) / max(len(other), 1) for other in words),
        ]

    return found.choices(describe)


def _shown(page: Located) -> Iterator[tuple[str, list[str], int]]:
    """Every h1, and whatever looks like a heading at the article's start."""
    measures, headline, first = page.reading.measures, page.reading.headline, page.span[0]
    starts = measures.box_first
    near = (starts >= first - 12) & (starts <= first + 1) | (starts == headline)
    for box in np.flatnonzero(
        (near | (measures.box_kind == 1)) & (measures.span <= 3) & (measures.span > 0)
    ).tolist():
        (_, tag, hints, _), start = page.reading.layout.boxes[box], int(starts[box])
        lines = measures.texts[start : measures.box_end[box]]
        if tag in ("h1", "h2", "h3", "h4"):
            sign = tag if tag < "h3" else "heading"
        elif len(lines) == 1 and (hints | measures.inline_hints[start]) & HINT["title"]:
            if _RANK.fullmatch(lines[0]):
                continue
            sign = "styled"
        else:
            continue
        if sum(map(len, lines)) <= _MAX_LENGTH:
            yield " ".join(lines), [sign, "headline"] if start == headline else [sign], start
            if len(lines) > 1:
                yield max(lines, key=len), ["line"], start


def _parts(title: str) -> list[str]:
    """What is left when a section or a site that the page does not name is cut from either end."""
    cuts = list(_STRONG_SEPARATOR.finditer(title)) or list(TITLE_SEPARATOR.finditer(title))
    if not cuts:
        return []
    parts = [title[: cuts[0].start()], title[: cuts[-1].start()], title[cuts[0].end() :]]
    return [part for part in dict.fromkeys(parts) if 4 * len(part) > len(title)]


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _containment(key: str, other: str) -> float:
    """Below 1 for a part of the other, above 1 when it holds the other, 0 for neither, -1 with no other."""
    if not other:
        return -1
    return len(key) / len(other) if key in other or other in key else 0
