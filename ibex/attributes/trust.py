"""How far to trust what markup states. Templates fill in defaults that the page itself does not show."""

from collections.abc import Callable, Mapping
from itertools import compress

from ibex.attributes.outline import H1, Outline
from ibex.attributes.templates import Found
from ibex.web import letters
from ibex.web.dates import day_of, days_in

# Shares of right values on the articles of the Web Content Extraction Benchmark.
USUAL = 0.9
UNSHOWN = {"name": 0.1, "author": 0.7, "date": 0.55}


def with_confidence(stated: Mapping[str, list[str]], page: Outline) -> Found:
    return {
        name: (values, USUAL if name not in _SHOWS or _SHOWS[name](page, values[0]) else UNSHOWN[name])
        for name, values in stated.items()
    }


def _shows_name(page: Outline, name: str) -> bool:
    headed = [flags & H1 for flags in page.place_flags]
    heading = "".join(compress(page.texts, map(headed.__getitem__, page.place_of)))
    key = letters(name)
    return any(
        text and (text in key or key in text) and 3 * min(len(key), len(text)) > max(len(key), len(text))
        for text in map(letters, (page.texts[0], heading))
    )


def _shows_text(page: Outline, text: str) -> bool:
    return text.lower() in " ".join(page.texts).lower()


def _shows_date(page: Outline, date: str) -> bool:
    if not (day := day_of(date)):
        return _shows_text(page, date)
    return any(
        day in (shown.iso, shown.swapped)
        for text in page.texts
        if day[2:4] in text
        for shown in days_in(text)
    )


# Other attributes, such as a currency or a stock status, are codes that a page has no reason to show.
_SHOWS: Mapping[str, Callable[[Outline, str], bool]] = {
    "name": _shows_name,
    "author": _shows_text,
    "date": _shows_date,
}
