"""What a page says it is about: its title, h1 and meta tags, and how well they agree."""

import html
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ibex.entities.find.outline import MARKUP, Outline
from ibex.entities.names.candidate import Candidate
from ibex.entities.names.cleaning import Cleaned
from ibex.entities.names.model import Scorer
from ibex.web import Element, host_of, letters, meta_tags, parse_html, squeeze, text_of
from ibex.web.titles import is_site_name, title_parts, without_site_name

_MOST_H1, _MOST_HEADINGS = 4, 12
_LESSER_HEADING = re.compile(rb"<[hH][23][^<>]*+>(?:\s*+<\w[^<>]*+>){0,2}+([^<]{0,600}+)")
_H1_END = re.compile(rb"</h[1-6]", re.IGNORECASE)
_TITLE_END = re.compile(rb"</title", re.IGNORECASE)
_META = {
    "citation_title": "citation",
    "dc.title": "citation",
    "dcterms.title": "citation",
    "bepress_citation_title": "citation",
    "og:title": "og",
    "twitter:title": "og",
}
_WHOLES = ("is_h1", "is_og", "is_citation", "is_title")
_CONTAINERS = ("citation_journal_title", "citation_inbook_title", "citation_conference_title")
_HOME = re.compile(r"(?:https?://[^/]+)?/(?:index\.\w+)?|https?://[^/]+")
_LOGO = re.compile(r"(?i)logo|site-?(?:title|name)|blog-?title")
_LAST_BRACKET = re.compile(r"\s?[(\[（【][^()\[\]（）]+[)\]）】]$")
_BY_SOMEONE = re.compile(r"\s(?:by|von|par|door)\s(?=[A-ZÀ-Þ][\w.]*\s[A-ZÀ-Þ])")


class _Texts(NamedTuple):
    by_origin: dict[str, str]  # Of the title and the meta tags.
    h1: list[tuple[str, Element]]
    site: str | None
    page_type: str  # Its og:type, or "part" for an article or chapter of something larger.


_NO_TEXTS = _Texts({"title": ""}, [], None, "")


def _read(outline: Outline) -> _Texts:
    source, marks = outline.source, outline.marks
    pieces = [source[source.rfind(b"<", 0, end) : source.find(b"<", end)] for end in marks("meta")[:16]]
    for end in marks("title")[:1]:
        close = _TITLE_END.search(source, end, end + 2000)
        pieces.append(source[end - len("<title>") : close.start()] + b"</title>" if close else b"")
    for end in marks("h1")[:_MOST_H1]:
        close = _H1_END.search(source, end, end + 6000)
        pieces += [outline.markup(end - len("<h1>"), close.start()), b"</h1>"] if close else []
    tree = parse_html(b"".join(pieces).decode(errors="replace").encode())
    meta = meta_tags(tree)
    texts = {_META[name]: meta[name][0] for name in reversed(_META) if name in meta}
    return _Texts(
        {**texts, "title": next(map(text_of, tree.iter("title")), "")},
        [(text, h1) for h1 in tree.iter("h1") if (text := text_of(h1))],
        next(iter(meta.get("og:site_name") or meta.get("citation_journal_title") or []), None),
        "part" if any(name in meta for name in _CONTAINERS) else meta.get("og:type", [""])[0].lower(),
    )


def _is_logo(h1: Element) -> bool:
    link = next(h1.iter("a"), None)
    leads_home = link is not None and _HOME.fullmatch(link.get("href", ""))
    return bool(leads_home or _LOGO.search(f"{h1.get('class')} {h1.get('id')}"))


def opens_a_heading(name: str, outline: Outline) -> bool:
    """Many templates print the page's subject in an h2 or an h3, and have no h1."""
    for heading in islice(_LESSER_HEADING.finditer(outline.source), _MOST_HEADINGS):
        text = html.unescape(heading[1].decode(errors="replace"))
        if squeeze(text) == name and outline.region_at(heading.start())[0] == MARKUP:
            return True
    return False


def _overlaps(key: str, agreeing: dict[str, set[str]], origins: dict[str, set[str]]) -> tuple[str, ...]:
    """Whether a reading is longer, or shorter, than one that the headlines agree on."""
    agree, adds, cuts = agreeing[key], False, False
    for other, agree_on_other in agreeing.items():
        if other in key:
            adds |= len(agree_on_other) > len(agree) and not origins[other].isdisjoint(_WHOLES)
        elif key in other:
            cuts |= len(agree) > 1 and agree_on_other >= agree
    return ("adds_to_agreed",) * adds + ("cuts_agreed",) * cuts


class Headline:
    def __init__(self, outline: Outline | None, url: str) -> None:
        self._url = url
        self._texts, self._h1, self._site, self.page_type = _read(outline) if outline else _NO_TEXTS
        self.title, self.h1_count = self._texts["title"], len(self._h1)

    @cached_property
    def _keys(self) -> list[tuple[str, str]]:
        return [
            (origin, letters(text))
            for origin, text in [*self._texts.items(), *(("h1", text) for text, _ in self._h1)]
        ]

    def holds(self, key: str) -> bool:
        return len(key) > 3 and any(key in whole for _, whole in self._keys)

    def without_suffix(self, name: str) -> str:
        """Markup may copy the whole title, with the part after a bar that the h1 leaves out."""
        head = name.rpartition("|")[0]
        return (
            head if ("title", letters(name)) in self._keys and ("h1", letters(head)) in self._keys else name
        )

    def candidates(self, clean: Callable[[str], Cleaned | None], score: Scorer) -> list[Candidate]:
        """Scored for being the name of the page's subject, whatever that is."""
        found: dict[str, Candidate] = {}
        origins: dict[str, set[str]] = {}
        for text, origin, cut in self._readings(clean):
            if result := clean(text):
                name, key, traits = result
                if key not in found:
                    found[key], origins[key] = (
                        Candidate(name, key, ("headline", *traits, cut), f"{origin} {cut}", 0),
                        set(),
                    )
                origins[key].add(f"is_{origin}" if cut == "whole_headline" else f"part_of_{origin}")
        agreeing = {key: {origin for origin, whole in self._keys if key in whole} for key in found}
        suspects = self._suspects()
        for key, candidate in found.items():
            candidate.evidence += (
                *sorted(origins[key]),
                *self._agreement(agreeing[key]),
                *self._wording(candidate, *suspects),
                *_overlaps(key, agreeing, origins),
            )
            candidate.score = score(candidate.evidence)
        return list(found.values())

    def _agreement(self, agree: set[str]) -> list[str]:
        evidence = [f"headlines_agree_{min(len(agree), 3)}"]
        if self._h1 and "h1" not in agree:
            evidence.append("not_in_h1")
        if self.title and "title" not in agree:
            evidence.append("not_in_title")
        if "citation" in self._texts and "citation" not in agree:
            evidence.append("not_in_citation")
        return evidence

    def _suspects(self) -> tuple[set[str], list[str], str]:
        """What probably names the site: its logos, the labels of its host, and the end of the title."""
        parts = title_parts(self.title)
        ends_with_site = len(parts) > 1 and not is_site_name(parts[0], self._url, self._site)
        return (
            {letters(text) for text, h1 in self._h1 if _is_logo(h1)},
            [label for label in host_of(self._url).split(".")[:-1] if len(label) > 4],
            letters(parts[-1]) if ends_with_site else "",
        )

    def _wording(self, candidate: Candidate, logos: set[str], labels: list[str], last_part: str) -> list[str]:
        key, evidence = candidate.key, []
        if is_site_name(candidate.name, self._url, self._site):
            evidence.append("site_name")
        if key in logos:
            evidence.append("is_logo")
        if any(map(key.__contains__, labels)):
            evidence.append("holds_host")
        if key == last_part:
            evidence.append("ends_title")
        if "|" in candidate.name:
            evidence.append("has_bar")
        return evidence

    def _readings(self, clean: Callable[[str], Cleaned | None]) -> Iterator[tuple[str, str, str]]:
        """Each headline whole, and then in the parts that a name may be."""
        wholes = [(text, "h1") for text, _ in self._h1]
        wholes += [
            (without_site_name(text, self._url, self._site), origin) for origin, text in self._texts.items()
        ]
        wholes.sort(key=lambda whole: whole[1] != "citation")
        yield from ((text, origin, "whole_headline") for text, origin in wholes)
        for text, h1 in self._h1:
            # A heading often holds the format, the author or the brand in elements of their own.
            pieces = [piece for piece in [squeeze(h1.text or ""), *map(text_of, h1)] if piece]
            if len(pieces) > 1 and not text.startswith(pieces[0] + pieces[1][:1]):
                yield pieces[0], "h1", "first_element"
                yield from ((piece, "h1", "later_element") for piece in pieces[1:3])
        for text, origin in wholes:
            if origin == "citation":
                continue
            text = whole[0] if (whole := clean(text)) else text
            parts = title_parts(text)
            for end in range(1, min(len(parts), 6), 2):
                cut = (
                    "before_bar"
                    if "|" in parts[end]
                    else "before_colon"
                    if ":" in parts[end]
                    else "before_dash"
                )
                yield "".join(parts[:end]), origin, cut
            if origin != "h1":
                yield from ((part, origin, "later_part") for part in parts[2:6:2])
            if text.endswith((")", "]", "）", "】")) and (bracket := _LAST_BRACKET.search(text)):
                yield text[: bracket.start()], origin, "before_bracket"
            if by := _BY_SOMEONE.search(text):
                yield text[: by.start()], origin, "before_by"
