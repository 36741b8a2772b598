"""What the identifiers of one page share while they are named."""

from collections.abc import Callable
from functools import partial

from ibex.entities.find.outline import Outline
from ibex.entities.names.candidate import Candidate
from ibex.entities.names.cleaning import Cleaned, cleaned
from ibex.entities.names.headline import Headline
from ibex.entities.names.model import Model
from ibex.entities.people.spotting import as_person
from ibex.ids import IdType

# A headline that scores this needs no support from the text; less will do if it holds the identifier.
_CLEAR, _CLEAR_BESIDE_ID = 2.0, 0.0


class PageNames:
    def __init__(self, url: str, model: Model) -> None:
        self.url, self.model = url, model
        self._headline: Headline | None = None
        self._headlines: dict[str, list[Candidate]] = {}
        self._cleaned: dict[tuple[str, str], Cleaned | None] = {}

    def cleaner(self, thing: str) -> Callable[[str], Cleaned | None]:
        return partial(self._clean, thing)

    def _clean(self, thing: str, text: str) -> Cleaned | None:
        key = thing, text
        if key not in self._cleaned:
            self._cleaned[key] = as_person(text) if thing == "person" else cleaned(text, thing)
        return self._cleaned[key]

    def headline(self, outline: Outline | None) -> Headline:
        self._headline = self._headline or Headline(outline, self.url)
        return self._headline

    def headlines(self, outline: Outline | None, thing: str) -> list[Candidate]:
        if thing not in self._headlines:
            self._headlines[thing] = self.headline(outline).candidates(
                self.cleaner(thing), self.model.scorer(thing)
            )
        return self._headlines[thing]

    def headline_is_clear(self, outline: Outline, kind: IdType) -> bool:
        best = max([each.score for each in self.headlines(outline, kind.thing)], default=-1)
        return best > _CLEAR or (best > _CLEAR_BESIDE_ID and any(kind.find(self.headline(outline).title)))
