"""Records: the lines that belong with an identifier rather than with its neighbours.

An identifier's record is the largest subtree that holds no other identifier of its type, once each heading
owns its content. In `Lines`, that is the run of lines whose gaps are all narrower than the widest gap between
the identifier and either neighbour.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from ibex.entities.find.lines import Lines
from ibex.entities.find.sighting import Sighting
from ibex.entities.find.tables import row_of

_FAR = 60  # A neighbour further off than this many lines bounds nothing.
_DISTANCES = ("", "1", "2", "3", "4_6", "4_6", "4_6", "far")
_RISES = ("rises_0", "rises_1", "rises_2", "rises_3")

# Its number, whether it is past the record's edge, and the evidence.
Line = tuple[int, bool, tuple[str, ...]]


class Records:
    """Those of one type, in one stretch of a page."""

    def __init__(self, lines: Lines, sightings: Sequence[Sighting]) -> None:
        self.lines = lines
        self.ids_on: dict[int, set[str]] = {}
        for sighting in sightings:
            self.ids_on.setdefault(lines.number_at(sighting.start), set()).add(sighting.id)
        self._numbers = sorted(self.ids_on)

    def around(self, number: int, identifier: str, reach: tuple[int, int]) -> Iterator[Iterator[Line]]:
        """The lines before an identifier's own and then those after it, nearest first."""
        gaps = self.lines.gaps
        before, after = self._neighbour(number, identifier, -1), self._neighbour(number, identifier, 1)
        bound = max(
            -1.0 if before is None else min(gaps[before + 1 : number + 1]),
            -1.0 if after is None else min(gaps[number + 1 : after + 1]),
        )
        first = max(number - reach[0], 0 if before is None else before + 1)
        last = min(number + reach[1] + 1, len(gaps) if after is None else after)
        # Up to the first of the widest gaps, lines are closer to the identifier before than to this one.
        edge = 0 if before is None else min(range(before + 1, number + 1), key=gaps.__getitem__)
        yield self._side("before", number, range(number - 1, first - 1, -1), bound, edge)
        yield self._side("after", number, range(number + 1, last), bound, edge)

    def _side(self, side: str, number: int, others: range, bound: float, edge: int) -> Iterator[Line]:
        gaps, blocks = self.lines.gaps, self.lines.blocks
        level, rises = float("inf"), -1
        row = row_of(blocks[number]) if self.lines.has_table else None
        for distance, other in enumerate(others, start=1):
            gap = gaps[other + (other < number)]
            if gap < level:
                level, rises = gap, rises + 1
            if level < bound and (other > number or distance > 8):
                return
            place = (
                "outside" if level < bound else "beside" if level == bound else "in" if bound >= 0 else "open"
            )
            evidence: tuple[str, ...] = (
                f"{side}_{_DISTANCES[min(distance, 7)]}",
                f"{place}_record_{side}",
                _RISES[min(rises, 3)],
            )
            if other < number and gaps[other] <= bound < level:
                evidence += ("opens_record",)
            if other < edge:
                evidence += ("in_other_record",)
            if row is not None and (other_row := row_of(blocks[other])) is not None:
                if other_row is row:
                    evidence += ("same_row",)
                elif blocks[other].tag == "th" and len(other_row) > 1:
                    continue  # It heads a column, or labels another field.
                elif other_row.getparent() is row.getparent():
                    evidence += ("other_row",)
            yield other, level <= bound, evidence

    def _neighbour(self, number: int, identifier: str, step: int) -> int | None:
        """The nearest line on one side with another identifier and without this one."""
        index = bisect_right(self._numbers, number) if step > 0 else bisect_left(self._numbers, number) - 1
        while 0 <= index < len(self._numbers) and abs(self._numbers[index] - number) <= _FAR:
            if identifier not in self.ids_on[self._numbers[index]]:
                return self._numbers[index]
            index += step
        return None
