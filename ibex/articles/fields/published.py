"""Candidates for the day of publication."""

import re
from collections.abc import Iterator
from datetime import date

import numpy as np

from ibex.articles.body.measures import DIGIT
from ibex.articles.fields.calendar import MAY_HOLD_DAY, day_of, days_in
from ibex.articles.fields.candidates import Candidate, Candidates, Choices, Ranked
from ibex.articles.hints import HINT
from ibex.articles.reading import Located
from ibex.web import host_of

PUBLISHED_SIGNS = ("item published", "page published", "meta published", "marked published", "said published")
UPDATED_SIGNS = ("item updated", "meta updated", "marked updated", "said updated")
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
    r"updat|modifi|edited|revis|reviewed|aktuali[sz]|geändert|bearbeitet|\bstand\b|mise? à jour|\bmàj|a[ct]+ualiza"
    r"|aggiorna|bijgewerkt|uppdater|обновл|оновл|güncel|更新|修改|수정|अपडेट|تحديث"
)
_SAYS_PUBLISHED = re.compile(
    r"publi[^s]|publish|posted|created|written|veröffentlich|erschienen|erstellt|pubblicat|postado|geplaatst"
    r"|опублик|yayın|发布|發布|发表|公開|投稿|입력|등록|प्रकाशित|نشر"
)
_META_DAY = re.compile(r"date|time|publish|created|issued|modified|updated")
_META_PUBLISHED = re.compile(r"pub|creat|issued|release")
_META_OTHER = re.compile(r"expir|event|start|end|valid|upload|video|crawl|current|generat")
_IN_ADDRESS = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/_]?(\d\d)[-/_]?(\d\d)(?!\d)")
_IN_SCRIPT = re.compile(
    r"""(?:ed|Date|_date|edAt|ed_at|edDate|ed_date|ed_time)\\?["']\s?:\s?\\?["'](\d{4}-\d\d-\d\d)"""
)
_DAY_FIRST_HOSTS = (".uk", ".au", ".nz", ".ie", ".in", ".za", ".eu")
_DATED = HINT["date"] | HINT["published"] | HINT["updated"]
_SHORT = 160
_MAX_FAR = 8
_LEAST_CHANCE = 0.1


def date_choices(page: Located) -> Choices:
    declared = page.reading.declared
    month_first = declared.language in ("", "en", "en-us") and not host_of(declared.url).endswith(
        _DAY_FIRST_HOSTS
    )
    found = Candidates(page, _SIGNS)
    for value, sign in _declared(page):
        if day := day_of(value, month_first):
            found.add(day, day, [sign])
    if not any(each.has(PUBLISHED_SIGNS) for each in found):
        day = day_of(page.reading.in_scripts("ublish", _IN_SCRIPT) or "")
        found.add(day or "", day or "", ["script"])
    for element, hints, block in page.reading.layout.marks:
        if hints & _DATED:
            value = element.get("datetime") or element.get("content") or element.get("title")
            if value and (day := day_of(value.strip(), month_first)):
                found.add(day, day, ["attribute", *_marked(hints)], block)
    _add_shown(found, month_first)

    days = sorted(found.by_key)
    stated = [each.value for each in found if each.has(PUBLISHED_SIGNS[:3])]
    changed = [each.value for each in found if each.has(UPDATED_SIGNS)]

    def describe(day: str, _: Candidate) -> list[float]:
        return [
            days.index(day),
            len(days) - days.index(day),
            *(_days_between(day, others[0]) if others else -1e5 for others in (stated, changed, days[-1:])),
            f"/{day[:4]}/{day[5:7]}/" in declared.url,
            day[:4] in declared.url,
        ]

    return found.choices(describe)


def pick_date(ranked: Ranked) -> str | None:
    """Labels often give the day of an update, so the model is not left to decide between the two."""
    if not ranked or ranked[0][0] < _LEAST_CHANCE:
        return None
    best = ranked[0][1]
    if best.has(UPDATED_SIGNS):
        earlier = (each for chance, each in ranked if each.value < best.value and chance >= _LEAST_CHANCE / 2)
        if not best.has(PUBLISHED_SIGNS):
            best = next((each for each in earlier if each.has(PUBLISHED_SIGNS)), best)
    return best.value


def _declared(page: Located) -> Iterator[tuple[str, str]]:
    declared = page.reading.declared
    for items, sign in ((declared.articles, "item published"), (declared.pages, "page published")):
        yield from ((value, sign) for value in declared.in_items(items, "datePublished"))
    for value in declared.in_items(declared.articles + declared.pages, "dateModified"):
        yield value, "item updated"
    for name, values in declared.meta.items():
        if _META_DAY.search(name) and not _META_OTHER.search(name):
            if "modif" in name or "update" in name:
                yield values[0], "meta updated"
            else:
                yield values[0], "meta published" if _META_PUBLISHED.search(name) else "meta"
    if match := _IN_ADDRESS.search(declared.url):
        yield "".join(match.groups()), "address"


def _add_shown(found: Candidates, month_first: bool) -> None:
    page = found.page
    layout, texts = page.reading.layout, page.reading.measures.texts
    measures, margins = page.reading.measures, page.margins
    numbered = measures.kind_counts[DIGIT] >= 4
    aside = np.flatnonzero(numbered & (page.chances < 0.7) & (measures.size < _SHORT)).tolist()
    far = [place for place in aside if place not in margins and MAY_HOLD_DAY.search(texts[place])]
    for place in [place for place in margins if numbered[place]] + far[:_MAX_FAR]:
        text = texts[place]
        if len(text) > _SHORT:
            text = f"{text[:70]} | {text[-50:]}"
        days = sorted(days_in(text, month_first), key=lambda day: day.start)
        signs = ["shown"]
        if not days and len(text) < 12 and place in margins and MAY_HOLD_DAY.search(text):
            # Calendar leaves put the day, the month and the year in boxes of their own.
            text, signs = " ".join(texts[max(place - 2, 0) : place + 1]), ["joined"]
            days = list(days_in(text, month_first))
        _, box, _, _, hints = layout.blocks[place]
        if len(days) == 1:
            signs += _marked(hints | page.reading.measures.box_hints[box]) + ["alone"] * (len(text) < 32)
        start = 0
        for day in days:
            label = text[max(start, day.start - 40) : day.start]
            if not day.start and place and len(texts[place - 1]) < 25:
                label = texts[place - 1]
            start, label = day.end, label.lower()
            said = ["said updated"] if _SAYS_UPDATED.search(label) else []
            said = said or (["said published"] if _SAYS_PUBLISHED.search(label) else [])
            iso = day.swapped if day.swapped in found.by_key and day.iso not in found.by_key else day.iso
            found.add(iso or "", iso or "", signs + said, place)


def _marked(hints: int) -> list[str]:
    if hints & HINT["published"]:
        return ["marked published"]
    return ["marked updated"] if hints & HINT["updated"] else []


def _days_between(day: str, other: str) -> int:
    return (date.fromisoformat(day) - date.fromisoformat(other)).days
