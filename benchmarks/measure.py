"""What every benchmark shares: timing a whole command, making a large crawl, and judging figures."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

import psutil
from isal import igzip
from warcio.archiveiterator import ArchiveIterator

from ibex.web import registrable_domain

IBEX = Path(sys.executable).with_name("ibex")


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float
    peak_mb: float  # All its processes together.
    peak_process_mb: float  # The largest one.
    stdout: str


@dataclass(frozen=True)
class Check:
    name: str
    figure: float
    target: float | None = None
    at_least: bool = True

    @property
    def met(self) -> bool:
        if self.target is None:
            return True
        return self.figure >= self.target if self.at_least else self.figure <= self.target


def run(command: Sequence[object]) -> Measured:
    """Run a command to its end, and sample the memory of its process tree."""
    peak = peak_process = 0
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        before, start = os.times(), time.perf_counter()
        process = psutil.Popen([str(word) for word in command], stdout=stdout, stderr=stderr)
        with ThreadPoolExecutor(1) as pool:
            ended = pool.submit(lambda: (process.wait(), time.perf_counter()))
            while wait([ended], timeout=0.25).not_done:
                with contextlib.suppress(psutil.Error):
                    sizes = [each.memory_info().rss for each in [process, *process.children(recursive=True)]]
                    peak, peak_process = max(peak, sum(sizes)), max(peak_process, *sizes)
        (code, end), after = ended.result(), os.times()
        stdout.seek(0)
        stderr.seek(0)
        if code:
            sys.stderr.write(stderr.read()[-4000:])
            raise subprocess.CalledProcessError(code, process.args)
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        return Measured(end - start, cpu, peak / 1e6, peak_process / 1e6, stdout.read())


def report(checks: Iterable[Check]) -> None:
    """Print each figure beside its target, and exit with 1 if one is missed."""
    checks = list(checks)
    width = max(len(check.name) for check in checks)
    for check in checks:
        bound = "at least" if check.at_least else "at most"
        verdict = (
            "" if check.target is None else f"  {bound} {check.target:g}: {'met' if check.met else 'MISSED'}"
        )
        print(f"{check.name:{width}}  {check.figure:10.3f}{verdict}")
    if not all(check.met for check in checks):
        raise SystemExit(1)


def repeat_crawl(source: Path, target: Path, gigabytes: float, files: int) -> int:
    """Repeat the responses below `source`, each copy under sites of its own. Return the bytes of HTML."""
    responses = []
    for shard in sorted(Path(source).rglob("*.warc.gz")):
        with shard.open("rb") as stream:
            for record in ArchiveIterator(stream):
                if record.rec_type == "response":
                    url = record.rec_headers["WARC-Target-URI"]
                    responses.append((url, record.http_headers.to_bytes(), record.content_stream().read()))
    size = sum(len(body) for _, _, body in responses)
    total = max(files, round(gigabytes * 1e9 / size * len(responses)))
    Path(target).mkdir(parents=True, exist_ok=True)
    written = 0
    for file in range(files):
        with (Path(target) / f"part-{file:05}.warc.gz").open("wb") as stream:
            for number in range(file * total // files, (file + 1) * total // files):
                copy, place = divmod(number, len(responses))
                url, headers, body = responses[place]
                stream.write(_record(number, _moved(url, copy), headers + body))
                written += len(body)
    return written


def _moved(url: str, copy: int) -> str:
    domain = registrable_domain(url)
    return re.sub(re.escape(domain), lambda _: domain.replace(".", f"{copy}.", 1), url, count=1, flags=re.I)


def _record(number: int, url: str, block: bytes) -> bytes:
    head = (
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:uuid:{UUID(int=number)}>\r\n"
        f"WARC-Target-URI: {url}\r\nWARC-Date: 2026-01-01T00:00:00Z\r\n"
        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return igzip.compress(head.encode() + block + b"\r\n\r\n", compresslevel=2)
