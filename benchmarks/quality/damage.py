"""Cut and corrupt a real archive at seeded points. No page may go missing or change without a message.

python -m benchmarks.quality.damage --shared PATH
"""

import gzip
import io
import random
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path

import click
import warcio

from benchmarks.measure import Check, report
from benchmarks.quality.archives import READERS, Reading
from ibex.archive import ReadLog, list_shards, read_pages, split_shard
from ibex.archive.formats.compression import zstd
from ibex.support.display import text_table

Span = tuple[int, int]


def packings(source: Path, pages: int) -> Iterator[tuple[str, bytes, list[Span]]]:
    """The same records in each packing, and where each one lies if it can be read alone."""
    stored = source.read_bytes()
    iterator = warcio.ArchiveIterator(io.BytesIO(stored))
    offsets = [iterator.get_record_offset() for _ in iterator][: pages + 1]
    members = [stored[start:end] for start, end in pairwise(offsets)]
    records = [gzip.decompress(member) for member in members]
    frames = [zstd.compress(each, options={zstd.CompressionParameter.checksum_flag: 1}) for each in records]
    for name, parts in {"gzip by record": members, "zstd by record": frames, "plain": records}.items():
        yield name, b"".join(parts), list(pairwise(accumulate(map(len, parts), initial=0)))
    yield "gzip as a whole", gzip.compress(b"".join(records), mtime=0), []
    with zipfile.ZipFile(package := io.BytesIO(), "w") as wacz:
        wacz.writestr(zipfile.ZipInfo("archive/data.warc.gz"), b"".join(members))
    yield "WACZ", package.getvalue(), []


def harms(data: bytes, points: int) -> Iterator[tuple[bytes, Span]]:
    chance = random.Random(0)
    for _ in range(points):
        at = chance.randrange(1, len(data))
        yield data[:at], (at, len(data))
    for _ in range(points):
        size = chance.choice([1, 16, 4096])
        at = chance.randrange(len(data) - size)
        junk = bytes(byte ^ chance.randint(1, 255) for byte in data[at : at + size])
        yield data[:at] + junk + data[at + size :], (at, at + size)


def read_in_pieces(path: Path) -> list[tuple[str, bytes]]:
    (shard,) = list_shards(path)
    pieces = split_shard(shard, (shard.size or 0) // 3 + 1)
    return [
        (page.url, page.body)
        for each in pieces
        for page in read_pages(each, ReadLog())
        if page.kind == "html"
    ]


def judge(reading: Reading, clean: Reading, spans: list[Span], harm: Span) -> Counter[str]:
    untouched = [
        page
        for page, span in zip(clean.pages, spans, strict=False)
        if span[1] <= harm[0] or span[0] >= harm[1]
    ]
    # A file that is cut exactly between two records is a sound, shorter file.
    is_sound = harm in [(start, spans[-1][1]) for start, _ in spans]
    return Counter(
        silent=reading.pages != clean.pages and not reading.message and not is_sound,
        lost=len(set(untouched) - set(reading.pages)),
    )


@click.command(help=__doc__)
@click.option("--shared", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--points", default=300, help="Cuts, and as many corruptions, for each packing.")
@click.option("--pages", default=20, help="Pages in the archive.")
def main(shared: Path, points: int, pages: int) -> None:
    if not (source := shared / "data/web/crawl/part-0.warc.gz").exists():
        raise click.UsageError(f"--shared {shared} holds no data/web")
    rows, ours = [], Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "harmed.warc"
        for packing, data, spans in packings(source, pages):
            path.write_bytes(data)
            cleans = {name: reader(path) for name, reader in READERS.items()}
            totals = {name: Counter[str]() for name, clean in cleans.items() if len(clean.pages) == pages}
            for harmed, harm in harms(data, points):
                path.write_bytes(harmed)
                readings = {name: READERS[name](path) for name in totals}
                for name, reading in readings.items():
                    totals[name].update(judge(reading, cleans[name], spans, harm))
                ours["split"] += read_in_pieces(path) != readings["ibex"].pages
            ours.update(totals["ibex"])
            rows += [
                [packing, name, each["silent"], each["lost"] if spans else None]
                for name, each in totals.items()
            ]
    print(
        text_table(["packing", "reader", f"silent cases of {2 * points}", "untouched pages lost"], rows),
        end="\n\n",
    )
    report(
        [
            Check("cases with a page lost or changed in silence", ours["silent"], 0, at_least=False),
            Check("untouched pages lost", ours["lost"], 0, at_least=False),
            Check("cases where pieces give other pages than the whole", ours["split"], 0, at_least=False),
        ]
    )


if __name__ == "__main__":
    main()
