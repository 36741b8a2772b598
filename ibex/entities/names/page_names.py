"""What the identifiers of one page share while they are named."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter

from ibex.entities.find.outline import Outline
from ibex.entities.memory import remembered
from ibex.entities.names.candidate import Candidate
from ibex.entities.names.cleaning import Cleaned, cleaned
from ibex.entities.names.headline import Headline, opens_a_heading
from ibex.entities.names.model import Model
from ibex.entities.people.spotting import as_person
from ibex.ids import IdType
from ibex.ids.protocol import THINGS

# A headline that scores this needs no support from the text. Less will do if it holds the identifier, or if
# a heading repeats it.
_CLEAR, _CLEAR_BESIDE_ID, _CLEAR_AS_HEADING = 2.0, 0.0, -0.5
CLEANERS: dict[str, Callable[[str], Cleaned | None]] = {
    thing: remembered(as_person if thing == "person" else partial(cleaned, thing=thing)) for thing in THINGS
}


class PageNames:
    def __init__(self, url: str, model: Model) -> None:
        self.url, self.model = url, model
        self._headline: Headline | None = None
        self._headlines: dict[str, list[Candidate]] = {}

    def headline(self, outline: Outline | None) -> Headline:
        self._headline = self._headline or Headline(outline, self.url)
        return self._headline

    def headlines(self, outline: Outline | None, thing: str) -> list[Candidate]:
        if thing not in self._headlines:
            self._headlines[thing] = self.headline(outline).candidates(
                CLEANERS[thing], self.model.scorer(thing)
            )
        return self._headlines[thing]

    def headline_is_clear(self, outline: Outline, kind: IdType) -> bool:
        best = max(self.headlines(outline, kind.thing), key=attrgetter("score"), default=None)
        if best is None or best.score > _CLEAR:
            return best is not None
        headline = self.headline(outline)
        return (best.score > _CLEAR_BESIDE_ID and bool(kind.find(headline.title))) or (
            best.score > _CLEAR_AS_HEADING and not headline.h1_count and opens_a_heading(best.name, outline)
        )
