"""`ibex attributes` beside reading and parsing the same pages with warcio and lxml. No page comes twice."""

from collections.abc import Iterator

from benchmarks.measure import IBEX, Check, call, run
from benchmarks.speed import peers
from benchmarks.speed.bench import ALL_PAGES, Bench

# Rules are worked out once a site, so a crawl of small sites is the hard case.
CRAWLS = {  # The pages, and whether the model of books is used.
    "Book sites": ("attributes/book+entities/books", True),
    "Sites of every kind": (ALL_PAGES, True),
    "Sites of every kind, with no model": (ALL_PAGES, False),
}


def beside_parsing(bench: Bench) -> Iterator[Check]:
    for vertical in ("book", "camera"):
        seed = bench.data / "attributes" / vertical / "amazon"
        labelled = [f"{seed}.warc.gz", "--labels", f"{seed}.tsv"]
        learn = run([IBEX, "attributes", "learn", *labelled, "--model", bench.scratch / vertical])
        yield Check(f"Seconds to learn ten {vertical} pages", learn.seconds, 5, at_least=False)
    for name, (pages, has_model) in CRAWLS.items():
        crawl = bench.distinct_crawl(pages, 16)
        flags = ["--workers", bench.workers, *(["--model", bench.scratch / "book"] if has_model else [])]
        parse = run(call(peers.parse, crawl.folder, bench.workers))
        extract = run([IBEX, "attributes", "extract", crawl.folder, "--out", bench.out(), *flags])
        yield Check(f"{name}: MB of HTML a second", crawl.megabytes / extract.seconds)
        yield Check(f"{name}: time against parsing", extract.seconds / parse.seconds, 3, at_least=False)
        yield Check(f"{name}: largest process, MB", extract.peak_process_mb)
