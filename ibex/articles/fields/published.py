"""Candidates for the day of publication."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from itertools import islice

import numpy as np

from ibex.articles.body.measures import DIGIT
from ibex.articles.fields.candidates import Candidate, Candidates, Choices, Ranked
from ibex.articles.hints import HINT
from ibex.articles.reading import Located
from ibex.learning.forest import Forest
from ibex.web import host_of
from ibex.web.dates import MAY_HOLD_DAY, Day, day_in_address, day_of, days_in

PUBLISHED_SIGNS = ("item published", "page published", "meta published", "marked published", "said published")
UPDATED_SIGNS = ("item updated", "meta updated", "marked updated", "said updated")
_OF_A_POST = ("item published", "meta published", "meta", "script")
_SIGNS = (
    *PUBLISHED_SIGNS,
    *UPDATED_SIGNS,
    "meta",
    "address",
    "script",
    "attribute",
    "shown",
    "alone",
    "joined",
)

_SAYS_UPDATED = re.compile(
    r"updat|modifi|edited|revis|reviewed|aktuali[sz]|geändert|bearbeitet|\bstand\b|mise? à jour|\bmàj"
    r"|a[ct]+ualiza|aggiorna|bijgewerkt|uppdater|обновл|оновл|güncel|更新|修改|수정|अपडेट|تحديث"
)
_SAYS_PUBLISHED = re.compile(
    r"publi[^s]|publish|posted|created|written|veröffentlich|erschienen|erstellt|pubblicat|postado"
    r"|geplaatst|опублик|yayın|发布|發布|发表|公開|投稿|입력|등록|प्रकाशित|نشر"
)
# The day on which a member of a forum joined it.
_SAYS_JOINED = re.compile(
    r"(?:join(?:ed| date)|regist[er]\w+|member since|(?:dabei|mitglied) seit|inscri\w+|регистр\w+|注册\w*)"
    r"\W*\w{0,3}\W*$"
)
_META_DAY = re.compile(r"date|time|publish|created|issued|modified|updated")
_META_PUBLISHED = re.compile(r"pub|creat|issued|release")
_META_OTHER = re.compile(r"expir|event|start|end|valid|upload|video|crawl|current|generat")
_QUOTE = rb"""(?:\\?["']|&quot;)"""
_AFTER_PUBLISH = re.compile(
    rb"(?:ed)?(?:_?(?i:date|at|on|time))?%s\s?:\s?%s?(\d{4}-\d\d-\d\d|1\d{9})" % (_QUOTE, _QUOTE)
)
_DAY_FIRST_ADDRESS = re.compile(r"/en[-_](?!us)[a-z]{2}/|/(?:uk|au|nz)/", re.IGNORECASE)
_DAY_FIRST_HOSTS = (".uk", ".au", ".nz", ".ie", ".in", ".za", ".eu")
_UNAMBIGUOUS = re.compile(
    r"(?<![\d/])(?=(?:1[3-9]|[23]\d)/[01]?\d/|[01]?\d/(?:1[3-9]|[23]\d)/)(\d+)/(\d+)/20\d\d"
)
_DOTTED = re.compile(r"\d\d?\.\d\d?\.\d+")
_DATED = HINT["date"] | HINT["published"] | HINT["updated"]
_AFTER_DATELINE = re.compile(r" ?[-–—|:]")
_FIRST_WEB_PAGE = "1991"
_SHORT = 160
_MAX_FAR = 8
_LEAST_CHANCE = 0.1


def date_of(page: Located, model: Forest, is_signed: bool, is_plain_article: bool) -> tuple[str | None, bool]:
    """The day, and whether the page gives it only as that of an update."""
    found = _candidates(page)
    # Content systems stamp every page with the days on which it was made and saved, which date no text.
    signs = ("address", *_OF_A_POST * (is_signed or is_plain_article), *["page published"] * is_signed)
    if not any(day.blocks or day.has(signs) for day in found):
        return None, False
    first = min(found, key=lambda day: day.value)
    # A declared day with no rival needs no model. That settles half of all pages.
    if first.has(PUBLISHED_SIGNS[:3]) and all(_is_only_update(day) for day in found if day is not first):
        return first.value, False
    return _pick(page, _choices(found).ranked(model))


def date_choices(page: Located) -> Choices:
    return _choices(_candidates(page))


def _candidates(page: Located) -> Candidates:
    month_first = _is_month_first(page)
    found = Candidates(page, _SIGNS)
    for value, sign in _declared(page):
        day = day_of(value, month_first) or ""
        found.add(day, day, [sign])
    if not any(each.has(PUBLISHED_SIGNS) for each in found):
        day = day_of(page.reading.in_source(b"ublish", _AFTER_PUBLISH)) or ""
        found.add(day, day, ["script"])
    for element, hints, block in page.reading.measures.marks:
        if hints & _DATED:
            value = element.get("datetime") or element.get("content") or element.get("title")
            if value and (marked := day_of(value.strip(), month_first)):
                found.add(marked, marked, ["attribute", *_marked(hints)], block)
    _add_shown(found, month_first)
    return found


def _choices(found: Candidates) -> Choices:
    declared = found.page.reading.declared
    days, picture = sorted(found.by_key), next(declared.in_meta("og:image"), "")
    stated = [each.value for each in found if each.has(PUBLISHED_SIGNS[:3])]
    changed = [each.value for each in found if each.has(UPDATED_SIGNS)]

    def describe(day: str, _: Candidate) -> list[float]:
        return [
            days.index(day),
            len(days) - days.index(day),
            *(_days_between(day, others[0]) if others else -1e5 for others in (stated, changed, days[-1:])),
            f"/{day[:4]}/{day[5:7]}/" in declared.url,
            day[:4] in declared.url,
            # Blog engines file a post's picture under the month of its upload.
            f"/{day[:4]}/{day[5:7]}/" in picture,
        ]

    return found.choices(describe)


def _pick(page: Located, ranked: Ranked) -> tuple[str | None, bool]:
    ranked = [(chance, each) for chance, each in ranked if _is_credible(page, chance, each)]
    if not ranked:
        return None, False
    confidence, best = ranked[0]
    for chance, other in ranked[1:]:
        if _is_truer(page, other, chance / confidence, best):
            best = other
            break
    return best.value, is_update(best)


def _is_month_first(page: Located) -> bool:
    """How to read 03/05/2024: as the page's other dates must be read, or else by its language and address."""
    declared, measures = page.reading.declared, page.reading.measures
    if match := _UNAMBIGUOUS.search("\n".join([text for text in measures.texts if "/20" in text])):
        return int(match[2]) > 12
    abroad = host_of(declared.url).endswith(_DAY_FIRST_HOSTS) or _DAY_FIRST_ADDRESS.search(declared.url)
    return declared.language in ("", "en", "en-us") and not abroad


def is_update(day: Candidate) -> bool:
    return day.has(UPDATED_SIGNS) and not day.has((*PUBLISHED_SIGNS, "address", "script"))


def _is_only_update(day: Candidate) -> bool:
    return is_update(day) and not day.blocks


def is_later_update(day: str | None, days: list[Candidate]) -> bool:
    """Whether the page calls this day an update's, and gives an earlier one of publication."""
    return any(each.value == day and is_update(each) for each in days) and any(
        each.value < (day or "") and each.has(PUBLISHED_SIGNS) for each in days
    )


def _is_credible(page: Located, chance: float, day: Candidate) -> bool:
    if day.has((*PUBLISHED_SIGNS[:3], "address", "script")):
        return chance >= _LEAST_CHANCE / 4
    if chance < _LEAST_CHANCE:
        return False
    if day.has(("meta", "said published", *UPDATED_SIGNS)):
        return True
    # A date with no label may be a comment's, a teaser's, or today's in the masthead.
    evidence, captured = page.reading.evidence, (page.reading.page.date or "9999")[:10]
    own = [block for block in day.blocks if not evidence.foreign[block] or block in page.margins]
    own = [block for block in own if not page.reading.is_within(block, "comment")]
    if day.value >= captured:
        own = [block for block in own if page.top <= block <= page.span[0] + 1]
    return day.value >= _FIRST_WEB_PAGE and any(chance >= 0.5 or block in page.margins for block in own)


def _is_truer(page: Located, other: Candidate, relative_chance: float, best: Candidate) -> bool:
    is_shown = any(block in page.margins for block in other.blocks) and not is_update(other)
    if other.value < best.value and is_update(best):
        return other.has((*PUBLISHED_SIGNS[:3], "said published", "address")) or (
            is_shown and relative_chance > 0.6
        )
    is_labelled = is_shown and "said published" in other.signs and relative_chance > 0.3
    if other.value < best.value and is_labelled and not best.has((*PUBLISHED_SIGNS, "address")):
        return True
    # Markup is often in UTC. The day that readers see is the publisher's own.
    next_to = abs(_days_between(other.value, best.value)) == 1 and relative_chance > 0.2
    return (
        next_to
        and is_shown
        and (not best.blocks or ("said published" in other.signs and "said published" not in best.signs))
    )


def _declared(page: Located) -> Iterator[tuple[str, str]]:
    declared = page.reading.declared
    for items, sign in (
        (declared.articles, "item published"),
        (declared.pages or declared.other_items, "page published"),
    ):
        values = list(declared.in_items(items, "datePublished")) or declared.in_items(items, "dateCreated")
        yield from ((value, sign) for value in values)
    for value in declared.in_items(declared.articles + declared.pages, "dateModified"):
        yield value, "item updated"
    for name, values in declared.meta.items():
        if meta_sign := _sign_of_meta(name):
            yield values[0].strip(), meta_sign
    if day := day_in_address(declared.url) or day_in_address(next(declared.in_meta("og:url"), "")):
        yield day, "address"


@lru_cache(maxsize=1024)  # Most sites use the same few dozen names.
def _sign_of_meta(name: str) -> str | None:
    if not _META_DAY.search(name) or _META_OTHER.search(name):
        return None
    if "modif" in name or "update" in name:
        return "meta updated"
    return "meta published" if _META_PUBLISHED.search(name) else "meta"


def _add_shown(found: Candidates, month_first: bool) -> None:
    page = found.page
    layout, texts = page.reading.layout, page.reading.measures.texts
    measures, margins = page.reading.measures, page.margins
    numbered = measures.kind_counts[DIGIT] >= 3
    places = [place for place in numbered.nonzero()[0].tolist() if place in margins]
    if not any(each.has(PUBLISHED_SIGNS[:3]) for each in found):
        aside = np.flatnonzero(numbered & (page.chances < 0.7) & (measures.size < _SHORT)).tolist()
        far = (place for place in aside if place not in margins and MAY_HOLD_DAY.search(texts[place]))
        places += islice(far, _MAX_FAR)
    for place in places:
        text = texts[place]
        if len(text) > _SHORT:
            text = f"{text[:70]} | {text[-50:]}"
        if not MAY_HOLD_DAY.search(text):
            continue
        days = sorted(days_in(text, month_first), key=lambda day: day.start)
        signs = ["shown"]
        if not days and len(text) < 12 and place in margins:
            # Calendar leaves put the day, the month and the year in boxes of their own.
            text, signs = " ".join(texts[max(place - 2, 0) : place + 1]), ["joined"]
            days = list(days_in(text, month_first))
        _, box, _, _, hints, _, _ = layout.blocks[place]
        if len(days) == 1:
            signs += _marked(hints | page.reading.measures.box_hints[box]) + ["alone"] * (len(text) < 32)
        start = 0
        for day in days:
            label = text[max(start, day.start - 40) : day.start]
            if not day.start and place and len(texts[place - 1]) < 25:
                label = texts[place - 1]
            start, label = day.end, label.lower()
            if _SAYS_JOINED.search(label):
                continue
            said = ["said updated"] if _SAYS_UPDATED.search(label) else []
            said = said or (["said published"] if _SAYS_PUBLISHED.search(label) else [])
            # In running text only a dateline counts. Other dates there belong to the story.
            is_dateline = (
                (day.start < 40 and place <= page.span[0] + 1)
                or (place >= page.span[1] and day.end > len(text) - 3)
                or (not day.start and _AFTER_DATELINE.match(text, day.end))
            )
            if len(text) > 80 and page.chances[place] > 0.5 and not said and not is_dateline:
                continue
            found.add(iso := _as_declared(day, text, found), iso, signs + said, place)


def _as_declared(day: Day, text: str, found: Candidates) -> str:
    """Numbers are read in the other order where that gives a day that the page has already."""
    year, month, number = day.iso.split("-")
    swapped = f"{year}-{number}-{month}"
    is_open = day.swapped or _DOTTED.fullmatch(text, day.start, day.end)
    return swapped if is_open and swapped in found.by_key and day.iso not in found.by_key else day.iso


def _marked(hints: int) -> list[str]:
    if hints & HINT["published"]:
        return ["marked published"]
    return ["marked updated"] if hints & HINT["updated"] else []


def _days_between(day: str, other: str) -> int:
    return (date.fromisoformat(day) - date.fromisoformat(other)).days
