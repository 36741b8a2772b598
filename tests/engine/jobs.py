"""A small page job, and crawls to run it on."""

import os
import re
import signal
import time
from pathlib import Path

import pyarrow as pa

from ibex.engine import Job, Table
from ibex.errors import PageRefused
from tests.warcs import write_warc

WORDS = pa.schema({"type": pa.string(), "word": pa.string(), "url": pa.string()})
COUNTS = pa.schema({"word": pa.string(), "pages": pa.int64()})


def find_words(page, counters):
    for word in re.findall(r"<b>(.*?)</b>", page.text):
        if word == "raise":
            raise ValueError("a bad page")
        if word == "refuse":
            raise PageRefused("nested too deeply")
        if word == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        if word.startswith("wait:"):
            gate = Path(word.removeprefix("wait:"))
            gate.with_suffix(".reached").write_text(str(os.getpid()))
            while not gate.exists():
                time.sleep(0.02)
        counters["words"] += 1
        yield "words", ("number" if word.isdigit() else "text", word, page.url)


def count_words(parts):
    words = parts.read("words")
    counts = words.groupby("word").size().rename("pages").reset_index()
    return {
        "words": Table(words, WORDS, ["word"], "type", ["number", "text", "unused"]),
        "counts": Table(counts, COUNTS, ["word"]),
    }


JOB = Job("words", find_words, {"words": WORDS}, count_words, tables=("words", "counts"))


def shard(path, *pages):
    """Each page is a string of words."""
    path.parent.mkdir(parents=True, exist_ok=True)
    html = ["<html><body>" + "".join(f"<b>{word}</b>" for word in page.split()) for page in pages]
    return write_warc(path, [(f"https://{path.name}.example/{n}", page) for n, page in enumerate(html)])


def crawl(folder, shards=3, pages=4):
    for number in range(shards):
        shard(folder / f"{number:03}.warc.gz", *(f"all s{number} {page}" for page in range(pages)))
    return folder


def save_pages(folder, **pages):
    folder.mkdir(exist_ok=True)
    for name, words in pages.items():
        (folder / f"{name}.html").write_text("<html>" + "".join(f"<b>{word}</b>" for word in words.split()))
    return folder


def tables(out):
    """Every row, in the order of the files."""
    import pyarrow.dataset as ds  # It loads pandas.

    return {name: ds.dataset(out / name, partitioning="hive").to_table().to_pylist() for name in JOB.tables}


def counts(out):
    return {row["word"]: row["pages"] for row in tables(out)["counts"]}
