"""Every feature as a whole process, on a small input, a usual one and ten times that."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from benchmarks.measure import Check, Measured, run
from benchmarks.speed.bench import Bench
from benchmarks.speed.feature_commands import FEATURES
from benchmarks.speed.samples import Sample

GROWTH = 10
_SHORT_SECONDS = 3


def at_three_sizes(bench: Bench) -> Iterator[Check]:
    sample = cache(partial(Sample, bench))
    for feature in FEATURES:
        if bench.features and feature.name not in bench.features:
            continue
        usual = max(feature.small, bench.scaled(feature.usual))
        seconds: dict[str, list[float]] = {"command": [], "Python": []}
        for size in (feature.small, usual, GROWTH * usual):
            label = f"{feature.name}, {size:,} {feature.unit}"
            with feature.ways(sample(size, feature.may_repeat), bench.out()) as ways:
                for way, command in zip(seconds, (ways.cli, ways.python), strict=True):
                    measured = _best(bench, command)
                    seconds[way].append(measured.seconds)
                    yield Check(f"{label}: {way}, seconds", measured.seconds)
                    yield Check(f"{label}: {way}, peak MB", measured.peak_mb)
                if ways.peer:
                    ratio = _best(bench, ways.peer).seconds / seconds["command"][-1]
                    yield Check(f"{label}: times as fast as {feature.peer}", ratio)
        for way, (_, tenth, whole) in seconds.items():
            name = f"{feature.name}: {way}, times as long on {GROWTH} times the input"
            yield Check(name, whole / tenth, GROWTH, at_least=False)


def _best(bench: Bench, command: Sequence[object]) -> Measured:
    """A short run is made twice, since a cold disk cache would be much of it."""
    runs: list[Measured] = []
    while not runs or (len(runs) < 2 and runs[0].seconds < _SHORT_SECONDS):
        bench.out()
        runs.append(run(command))
    return min(runs, key=lambda each: each.seconds)
