"""How well PDFs are read, and what they cost.

A third of the files is sealed: their misses are never shown, and only their totals are known.
"""

import hashlib
import html
import re
import runpy
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
import pandas as pd
import psutil

import ibex
from benchmarks.measure import Check, report
from benchmarks.typesetting import BOLD, STYLES, Sheet
from ibex.archive import ReadLog, Selection, list_shards, read_pages
from ibex.entities.extraction import Extraction, named_rows
from ibex.ids import load_types
from ibex.web import letters

FLOORS = {"found": 0.96, "right": 0.88}
REFERENCE_FLOORS = {"found": 0.97, "named as on a web page": 0.93}
USUAL_SHARE = 0.01  # Of a crawl's records that are PDFs.
_REFERENCE = re.compile(r"(?:\[?\d+[.\]] ?)?([A-Z].{80,500}\b10\.\d{4,5}/\S+)")
_REFERENCES_A_PAGE = 40


def is_sealed(url: str) -> bool:
    return int(hashlib.sha256(url.rpartition("/")[2].encode()).hexdigest(), 16) % 3 == 0


def own_subjects(shared: Path) -> Iterator[Check]:
    score, data = runpy.run_path(str(shared / "tools/score.py")), shared / "data/pdf"
    with tempfile.TemporaryDirectory() as out:
        ibex.harvest(data / "crawl", out=out, pdf=True)
        rows, mentions = score["rows"](f"{out}/entities"), pd.read_parquet(f"{out}/mentions")
    gold, in_open_files = score["rows"](data / "gold.tsv"), set(mentions.id[~mentions.url.map(is_sealed)])
    sealed = [row for row in gold if row["id"] not in in_open_files]
    for name, labels, floors in (("all files", gold, FLOORS), ("sealed files", sealed, {})):
        figures = score["entities"](rows, labels)["all"]
        for each in ("found", "right", "accuracy"):
            yield Check(f"{name} ({len(labels)}): {each}", figures[each], floors.get(each))


def reference_lists(crawls: list[Path]) -> Iterator[list[str]]:
    """The references that web pages print with their DOIs, as far as PDF's standard fonts can show them."""
    for shard in list_shards(crawls):
        for page in read_pages(shard, ReadLog()):
            if page.kind == "html" and page.source.count(b"10.1") >= 10:
                blocks = page.document.blocks
                found = (_REFERENCE.match(blocks.line(block)) for block in range(len(blocks)))
                texts = [
                    each[1] for each in found if each and b"?" not in each[1].encode("cp1252", "replace")
                ]
                if len(texts) >= 10:
                    yield texts[:_REFERENCES_A_PAGE]


def _names(document: str | bytes) -> dict[str, str]:
    return {thing.id: letters(thing.name or "") for thing in ibex.harvest_page(document, types="doi")}


def cited_papers(data: Path) -> Iterator[Check]:
    """Each list is set in each style, and compared with the same text in HTML."""
    counts: Counter[str] = Counter()
    for entries in reference_lists([data / "sampled/crawl", data / "entities/sites/crawl"]):
        items = "".join(f"<p>{html.escape(entry)}</p>" for entry in entries)
        on_web = _names(f"<title>References</title><h1>References</h1>{items}")
        for style in STYLES.values():
            in_pdf = _names(Sheet().lines("References", size=16, font=BOLD).references(entries, style).pdf())
            counts.update(
                {
                    "cited": len(on_web),
                    "found": len(on_web.keys() & in_pdf.keys()),
                    "named as on a web page": len(on_web.items() & in_pdf.items()),
                    "false": len(in_pdf.keys() - on_web.keys()),
                }
            )
    for name in ("found", "named as on a web page", "false"):
        label = f"{counts['cited']:,} typeset references: {name}"
        yield Check(label, counts[name] / counts["cited"], REFERENCE_FLOORS.get(name))


def _cpu_seconds() -> float:
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def _seconds_a_page(crawl: Path) -> float:
    """The best of three times for reading, finding and naming."""
    extract, times = Extraction.of(list(load_types(None).values())), []
    for _ in range(3):
        started, shards = _cpu_seconds(), list_shards(crawl, selection=Selection(pdf=True))
        drafts = [extract(page, Counter()) for shard in shards for page in read_pages(shard, ReadLog())]
        named_rows([draft for each in drafts for draft in each])
        times.append((_cpu_seconds() - started) / len(drafts))
    return min(times)


def cost(data: Path) -> Iterator[Check]:
    page, pdf = (_seconds_a_page(data / name / "crawl") for name in ("general", "pdf"))
    yield Check("CPU ms for a general web page", 1000 * page, None)
    yield Check("CPU ms for a PDF", 1000 * pdf, None)
    yield Check("CPU time that 1% of PDFs add", USUAL_SHARE * pdf / ((1 - USUAL_SHARE) * page), None)


@click.command(help=__doc__)
@click.option(
    "--shared", required=True, type=click.Path(exists=True, path_type=Path), help="Holds data/ and tools/."
)
def main(shared: Path) -> None:
    report([*own_subjects(shared), *cited_papers(shared / "data"), *cost(shared / "data")])


if __name__ == "__main__":
    main()
