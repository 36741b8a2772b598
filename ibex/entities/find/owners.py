"""The people on a page whom its email addresses spell out. Finding one in full saves parsing for a name."""

from collections.abc import Sequence

from ibex.entities.find.sighting import Stated
from ibex.entities.people.lookup import names_fitting
from ibex.ids import IdType

_MOST_ADDRESSES = 60  # Each takes a pass over the page. A longer list has its names beside it.


class Owners:
    def __init__(self, kind: IdType, source: bytes) -> None:
        self._kind, self._source = kind, source
        self.found: dict[str, list[Stated]] = {}

    def of(self, identifier: str, position: int) -> Sequence[Stated]:
        is_new = identifier not in self.found and len(self.found) < _MOST_ADDRESSES
        if is_new and "@" in identifier and self._kind.has_name(identifier):
            names = self.found[identifier] = []
            for name, how in names_fitting(identifier, self._source, position):
                names.append(
                    Stated(
                        name,
                        ("on_page", "later_on_page" if names else "nearest_on_page"),
                        how == "fits_in_full" or (how == "fits_initial_and_name" and not names),
                    )
                )
                if names[-1].is_firm:
                    break
        return self.found.get(identifier, ())
