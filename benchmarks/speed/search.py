"""Indexing and first-stage queries beside bm25s, and `ibex serve` under 16 clients.

Documents are made of sentences of Cranfield and CACM, with one word in twelve replaced by an invented one
from a Zipf distribution, so that the vocabulary grows as a real one does. The queries are the collections'
own, whole and cut to three words. No query is sent to the server twice.
"""

import json
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import orjson

import ibex
from benchmarks.measure import IBEX, Check, call, run
from benchmarks.speed import peers
from benchmarks.speed.bench import ALL_PAGES, Bench
from benchmarks.speed.serving import latencies, server

CLIENTS = 16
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


def serving(index: Path, data: Path, seconds: float) -> Iterator[Check]:
    whole, draws = texts(data, "queries.jsonl"), random.Random(1)
    words = [word for query in whole for word in query.split() if word.isalpha() and len(word) > 5]
    queries = (f"{draws.choice(whole)[:60]} {' '.join(draws.sample(words, 2))}" for _ in range(10**9))
    with server([IBEX, "serve", index, "--port", 0]) as url:
        latencies(url, queries, CLIENTS, seconds / 12)
        lone = float(np.median(latencies(url, queries, 1, seconds / 6)))
        paced = latencies(url, queries, CLIENTS, seconds, PAUSE_SECONDS)
        busy = latencies(url, queries, CLIENTS, seconds)
    yield Check("serve: lone query, median ms", 1000 * lone)
    yield Check("serve: errors", float(np.isinf(paced + busy).sum()), 0, at_least=False)
    # Clients that never pause queue for the cores, so their figure is about clients / cores at best.
    for load, times in ("pausing 1 s", paced), ("never pausing", busy):
        slowdown = np.percentile(times, 95, method="higher") / lone
        yield Check(f"serve, clients {load}: p95 / lone", slowdown, 5, at_least=False)
    yield Check("serve, clients never pausing: queries/s", len(busy) / seconds)


def real_texts(bench: Bench) -> Iterator[Check]:
    """The large corpus repeats its sentences, and both tools stem a word only once. These repeat nothing."""
    crawl = bench.distinct_crawl(ALL_PAGES, 16).folder
    write = partial(peers.write_main_texts, str(crawl), bench.workers)
    corpus = bench.kept(f"texts-{bench.scale:g}", lambda to: write(to / "corpus.jsonl")) / "corpus.jsonl"
    peer = json.loads(run(call(peers.bm25s_corpus, corpus, bench.out("peer"), {})).stdout)
    ours = run([IBEX, "index", corpus, "--out", bench.out()])
    yield Check("indexing real texts: bm25s, seconds", peer["seconds"])
    yield Check("indexing real texts: ibex, seconds", ours.seconds)
    yield Check("indexing real texts: times as fast as bm25s", peer["seconds"] / ours.seconds)


def large_index(bench: Bench) -> Iterator[Check]:
    data, count, index = bench.data / "search", bench.scaled(500_000), bench.out()
    folder = bench.kept(f"corpus-{count}", lambda to: write_corpus(data, to / "corpus.jsonl", count))
    corpus, queries = folder / "corpus.jsonl", query_sets(data)
    peer_run = run(call(peers.bm25s_corpus, corpus, bench.out("peer"), queries))
    peer, ours = json.loads(peer_run.stdout), run([IBEX, "index", corpus, "--out", index])
    yield Check("indexing: bm25s, seconds", peer["seconds"])
    yield Check("indexing: ibex, seconds", ours.seconds)
    yield Check("indexing: times as fast as bm25s", peer["seconds"] / ours.seconds, 2)
    yield Check("indexing: bm25s, peak MB", peer_run.peak_mb)
    yield Check("indexing: ibex, peak MB", ours.peak_mb, 2000, at_least=False)
    rank = partial(ibex.search.open_index(index).rank, top=peers.TOP, first_stage=True)
    for name, rate in peers.rates(lambda asked: list(map(rank, asked)), queries).items():
        yield Check(f"first stage, {name} queries: a second", rate)
        yield Check(f"first stage, {name} queries: times as fast as bm25s", rate / peer[name], 1)
    yield from serving(index, data, max(6, bench.scaled(60)))
