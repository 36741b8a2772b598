"""Records: the lines that belong with an identifier rather than with its neighbours.

An identifier's record is the largest subtree that holds no other identifier of its type, once each heading
owns its content. In `Lines`, that is the run of lines whose gaps are all narrower than the widest gap between
the identifier and either neighbour.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from ibex.entities.find.lines import Lines
from ibex.entities.find.sighting import Sighting

_LINES_BEFORE, _LINES_AFTER = 24, 6
_FAR = 60  # A neighbour further off than this many lines bounds nothing.
_DISTANCES = ("", "1", "2", "3", "4_6", "4_6", "4_6")


class Records:
    """Those of one type, in one stretch of a page."""

    def __init__(self, lines: Lines, sightings: Sequence[Sighting]) -> None:
        self.lines = lines
        self.ids_on: dict[int, set[str]] = {}
        for sighting in sightings:
            self.ids_on.setdefault(lines.number_at(sighting.start), set()).add(sighting.id)
        self._numbers = sorted(self.ids_on)

    def around(self, number: int, identifier: str) -> Iterator[tuple[int, tuple[str, ...]]]:
        """The lines around an identifier's own, nearest first, each with evidence of how it stands to it."""
        gaps = self.lines.gaps
        before, after = self._neighbour(number, identifier, -1), self._neighbour(number, identifier, 1)
        bound = max(
            -1.0 if before is None else min(gaps[before + 1 : number + 1]),
            -1.0 if after is None else min(gaps[number + 1 : after + 1]),
        )
        for side, step, reach, neighbour in (("before", -1, _LINES_BEFORE, before), ("after", 1, _LINES_AFTER, after)):
            level, rises = float("inf"), -1
            for distance in range(1, reach + 1):
                other = number + step * distance
                if not 0 <= other < len(gaps) or other == neighbour:
                    break
                gap = gaps[other + (step < 0)]
                if gap < level:
                    level, rises = gap, rises + 1
                if level < bound and (step > 0 or before is not None):
                    break
                place = "outside_record" if level < bound else "beside_record" if level == bound else ""
                far = _DISTANCES[distance] if distance < len(_DISTANCES) else "far"
                place = place or ("in_record" if bound >= 0 else "no_neighbours")
                yield other, (f"{side}_{far}", f"{place}_{side}", f"rises_{min(rises, 3)}")

    def _neighbour(self, number: int, identifier: str, step: int) -> int | None:
        """The nearest line on one side with another identifier and without this one."""
        index = bisect_right(self._numbers, number) if step > 0 else bisect_left(self._numbers, number) - 1
        while 0 <= index < len(self._numbers) and abs(self._numbers[index] - number) <= _FAR:
            if identifier not in self.ids_on[self._numbers[index]]:
                return self._numbers[index]
            index += step
        return None
