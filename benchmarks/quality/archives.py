"""The HTML pages that ibex, warcio and FastWARC get from real archives, and the speed of ibex's reader.

python -m benchmarks.quality.archives --shared PATH
"""

import contextlib
import io
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import click
import fastwarc
import warcio
from isal import igzip

from benchmarks.measure import Check, report
from ibex.archive import ReadLog, list_shards, read_pages
from ibex.support.display import text_table

Found = tuple[str, bytes]  # A page's URL and body.
PINNED_PAGES, CLUEWEB_PAGES = 505, 100


@dataclass
class Reading:
    pages: list[Found] = field(default_factory=list)
    message: str = ""

    @property
    def urls(self) -> Counter[str]:
        return Counter(url for url, _ in self.pages)


def with_ibex(path: Path) -> Reading:
    log = ReadLog()
    pages = [page for shard in list_shards(path) for page in read_pages(shard, log)]
    found = [(page.url, page.body) for page in pages if page.kind == "html"]
    return Reading(found, log.problems[0].cause if log.problems else "")


def warcio_pages(path: Path) -> Iterator[Found]:
    with path.open("rb") as file:
        for record in warcio.ArchiveIterator(file, arc2warc=True):
            http = record.http_headers
            if record.rec_type == "resource":
                is_page = "html" in (record.content_type or "")
            else:
                is_ok = record.rec_type == "response" and http and http.get_statuscode().startswith("2")
                is_page = is_ok and "html" in http.get_header("Content-Type", "")
            if is_page:
                yield record.rec_headers["WARC-Target-URI"], record.content_stream().read()


def fastwarc_pages(path: Path) -> Iterator[Found]:
    types = fastwarc.WarcRecordType
    with path.open("rb") as file:
        wanted = types.response | types.resource
        # Its most forgiving settings: decoding bodies makes it stop at a stale Content-Encoding header.
        for record in fastwarc.ArchiveIterator(file, wanted, auto_decode="none", quirks_mode=True):
            http = record.http_headers
            if record.record_type == types.resource:
                is_page = "html" in record.headers.get("Content-Type", "")
            else:
                is_page = (
                    http and 200 <= (http.status_code or 0) < 300 and "html" in http.get("Content-Type", "")
                )
            if is_page:
                yield record.headers["WARC-Target-URI"].strip("<>"), record.reader.read()


def with_peer(pages: Callable[[Path], Iterator[Found]], path: Path) -> Reading:
    """A warning on standard error counts as a message, as an exception does."""
    reading = Reading()
    with contextlib.redirect_stderr(io.StringIO()) as warnings:
        try:
            for url, body in pages(path):
                reading.pages += [(url, body)] if body else []
        except Exception as error:
            print(repr(error), file=warnings)
    reading.message = warnings.getvalue()
    return reading


READERS: dict[str, Callable[[Path], Reading]] = {
    "ibex": with_ibex,
    "warcio": lambda path: with_peer(warcio_pages, path),
    "FastWARC": lambda path: with_peer(fastwarc_pages, path),
}


def time_against_decompression(folder: Path, rounds: int) -> float:
    shards = list_shards(folder)

    def decompress() -> None:
        for shard in shards:
            with igzip.open(shard.uri) as file:
                while file.read(2**20):
                    pass

    def read() -> None:
        for shard in shards:
            for _ in read_pages(shard, ReadLog()):
                pass

    def seconds(action: Callable[[], None]) -> float:
        start = time.process_time()
        action()
        return time.process_time() - start

    alone, reading = zip(*((seconds(decompress), seconds(read)) for _ in range(rounds)), strict=True)
    return min(reading) / min(alone)


@click.command(help=__doc__)
@click.option("--shared", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--rounds", default=30, help="Timed rounds, of which the fastest counts.")
def main(shared: Path, rounds: int) -> None:
    if not (shared / "data/archives").is_dir():
        raise click.UsageError(f"--shared {shared} holds no data/archives")
    totals = {name: Counter[str]() for name in READERS}
    rows, differing_bodies, clueweb = [], 0, 0
    for path in sorted((shared / "data/archives").glob("*/*")):
        readings = {name: reader(path) for name, reader in READERS.items()}
        ours, by_any = readings["ibex"], Counter[str]()
        for reading in readings.values():
            by_any |= reading.urls
        for name, reading in readings.items():
            is_short = bool(by_any - reading.urls)
            totals[name].update(
                pages=len(reading.pages),
                whole=not is_short,
                said=is_short and bool(reading.message),
                silent=is_short and not reading.message,
            )
        theirs = readings["warcio"].pages + readings["FastWARC"].pages
        shared_urls = {url for url, _ in theirs}
        differing_bodies += sum(page[0] in shared_urls and page not in theirs for page in ours.pages)
        clueweb += len(ours.pages) if path.name.startswith("ClueWeb09") else 0
        if ours.message or any(reading.urls != by_any for reading in readings.values()):
            counts = [f"{len(each.pages)}{'!' if each.message else ''}" for each in readings.values()]
            rows.append([f"{path.parent.name}/{path.name}", *counts, ours.message])
    print(text_table(["file (! marks a message)", *READERS, "what ibex says"], rows), end="\n\n")
    header = ["reader", "pages", "files with all pages", "short, with a message", "short, in silence"]
    print(text_table(header, [[name, *total.values()] for name, total in totals.items()]), end="\n\n")
    ratio = time_against_decompression(shared / "data/web", rounds)
    report(
        [
            Check("HTML pages", totals["ibex"]["pages"], PINNED_PAGES),
            Check("pages of the ClueWeb09 sample", clueweb, CLUEWEB_PAGES),
            Check("files that ibex reads short in silence", totals["ibex"]["silent"], 0, at_least=False),
            Check("bodies that differ from both other readers'", differing_bodies),
            Check("reader's CPU time / isal alone, on data/web", ratio, 1.2, at_least=False),
        ]
    )


if __name__ == "__main__":
    main()
