"""Indexing and first-stage queries beside bm25s, and `ibex serve` under 16 clients.

Documents are made of sentences of Cranfield and CACM, with one word in twelve replaced by an invented one
from a Zipf distribution, so that the vocabulary grows as a real one does. The queries are the collections'
own, whole and cut to three words. No query is sent to the server twice.
"""

import asyncio
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import aiohttp
import click
import numpy as np
import orjson

from benchmarks.measure import IBEX, Check, report, run

CLIENTS = 16
TOP = 10
PAUSE_SECONDS = 1.0
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def texts(data: Path, name: str) -> list[str]:
    files = [data / collection / name for collection in ("cranfield", "cacm")]
    return [orjson.loads(line)["text"] for file in files for line in file.read_bytes().splitlines()]


def write_corpus(data: Path, path: Path, count: int) -> None:
    pieces = [piece.split() for text in texts(data, "corpus.jsonl") for piece in text.split(". ")]
    pieces = [piece for piece in pieces if len(piece) > 5]
    draws, ranks = random.Random(0), np.random.default_rng(0)
    invented = ["".join(draws.choices(_SYLLABLES, k=draws.randint(2, 5))) for _ in range(1_000_000)]
    with path.open("wb") as file:
        for number in range(count):
            title, *sentences = draws.choices(pieces, k=draws.randint(3, 9))
            words = [word for sentence in sentences for word in (*sentence[:-1], f"{sentence[-1]}.")]
            words[::12] = [invented[rank % len(invented)] for rank in ranks.zipf(1.2, len(words[::12]))]
            document = {"_id": str(number), "title": " ".join(title[:10]), "text": " ".join(words)}
            file.write(orjson.dumps(document) + b"\n")


def query_sets(data: Path) -> dict[str, list[str]]:
    whole, draws = texts(data, "queries.jsonl"), random.Random(0)
    telling = [[word for word in query.split() if len(word) > 5] for query in whole]
    return {"whole": whole, "three-word": [" ".join(draws.sample(w, min(3, len(w)))) for w in telling]}


def rates(search: Callable[[list[str]], object], data: Path) -> dict[str, float]:
    found = {}
    for name, queries in query_sets(data).items():
        search(queries[:10])
        started = time.perf_counter()
        search(queries)
        found[name] = len(queries) / (time.perf_counter() - started)
    return found


def run_peer(data: Path, scratch: Path) -> dict[str, float]:
    """As bm25s's README uses it: English stop words, PyStemmer, and queries in one batch."""
    import bm25s
    import Stemmer

    def tokens(texts: list[str]) -> object:
        return bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, show_progress=False)

    started, stemmer, peer = time.perf_counter(), Stemmer.Stemmer("english"), bm25s.BM25()
    with (scratch / "corpus.jsonl").open("rb") as file:
        documents = [f"{each['title']} {each['text']}" for each in map(orjson.loads, file)]
    peer.index(tokens(documents), show_progress=False)
    peer.save(scratch / "peer", show_progress=False)
    seconds = time.perf_counter() - started
    return {"seconds": seconds} | rates(
        lambda qs: peer.retrieve(tokens(qs), k=TOP, show_progress=False), data
    )


async def latencies(
    url: str, queries: Iterator[str], clients: int, seconds: float, pause: float
) -> list[float]:
    """The time of each request; infinite for one that failed."""
    times: list[float] = []
    end, draws = time.monotonic() + seconds, random.Random(0)

    async def client(session: aiohttp.ClientSession) -> None:
        while time.monotonic() < end:
            await asyncio.sleep(draws.expovariate(1 / pause) if pause else 0)
            started = time.perf_counter()
            try:
                async with session.get(f"{url}api/search", params={"q": next(queries)}) as response:
                    is_good = response.ok and bool((await response.json())["hits"])
            except aiohttp.ClientError:
                is_good = False
            times.append(time.perf_counter() - started if is_good else float("inf"))

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(client(session) for _ in range(clients)))
    return times


def serving(index: Path, data: Path, seconds: float) -> Iterator[Check]:
    whole, draws = texts(data, "queries.jsonl"), random.Random(1)
    words = [word for query in whole for word in query.split() if word.isalpha() and len(word) > 5]
    queries = (f"{draws.choice(whole)[:60]} {' '.join(draws.sample(words, 2))}" for _ in range(10**9))
    with subprocess.Popen([IBEX, "serve", index, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            asyncio.run(latencies(url, queries, CLIENTS, seconds / 12, 0))
            lone = float(np.median(asyncio.run(latencies(url, queries, 1, seconds / 6, 0))))
            paced = asyncio.run(latencies(url, queries, CLIENTS, seconds, PAUSE_SECONDS))
            busy = asyncio.run(latencies(url, queries, CLIENTS, seconds, 0))
        finally:
            server.terminate()
    yield Check("serve: lone query, median ms", 1000 * lone)
    yield Check("serve: errors", float(np.isinf(paced + busy).sum()), 0, at_least=False)
    # Clients that never pause queue for the cores, so their figure is about clients / cores at best.
    for load, times in ("pausing 1 s", paced), ("never pausing", busy):
        slowdown = np.percentile(times, 95, method="higher") / lone
        yield Check(f"serve, clients {load}: p95 / lone", slowdown, 5, at_least=False)
    yield Check("serve, clients never pausing: queries/s", len(busy) / seconds)


@click.command()
@click.option("--shared", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--documents", default=500_000, show_default=True)
@click.option("--seconds", default=60.0, show_default=True, help="Of each load on the server.")
@click.option("--peer-in", type=click.Path(path_type=Path), hidden=True)
def main(shared: Path, documents: int, seconds: float, peer_in: Path | None) -> None:
    data = shared / "data" / "search"
    if peer_in:
        print(json.dumps(run_peer(data, peer_in)))
        return
    from ibex.search import open_index

    with tempfile.TemporaryDirectory() as scratch:
        corpus, index = Path(scratch) / "corpus.jsonl", Path(scratch) / "index"
        write_corpus(data, corpus, documents)
        peer_run = run([sys.executable, "-m", __spec__.name, "--shared", shared, "--peer-in", scratch])
        peer, ours = json.loads(peer_run.stdout), run([IBEX, "index", corpus, "--out", index])
        opened = open_index(index)
        first_stage = rates(lambda qs: [opened.rank(query, TOP, first_stage=True) for query in qs], data)
        checks = [
            Check("indexing: bm25s, s", peer["seconds"]),
            Check("indexing: ibex, s", ours.seconds),
            Check("indexing: ibex, CPU s", ours.cpu_seconds),
            Check("indexing: speed / bm25s", peer["seconds"] / ours.seconds, 2),
            Check("indexing: bm25s, peak MB", peer_run.peak_mb),
            Check("indexing: ibex, peak MB", ours.peak_mb, 2000, at_least=False),
        ]
        for name, rate in first_stage.items():
            checks.append(Check(f"first stage, {name} queries: a second", rate))
            checks.append(Check(f"first stage, {name} queries: speed / bm25s", rate / peer[name], 1))
        report([*checks, *serving(index, data, seconds)])


if __name__ == "__main__":
    main()
