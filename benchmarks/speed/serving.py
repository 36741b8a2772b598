"""Clients of a search server."""

import asyncio
import random
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import aiohttp


@contextmanager
def server(command: Sequence[object]) -> Iterator[str]:
    """Start a server that prints its address, and give that."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def start_and_ask(command: Sequence[object], queries: list[str]) -> None:
    with server(command) as url:
        if float("inf") in latencies(url, iter(queries), 1):
            raise SystemExit("a query failed or found nothing")


def latencies(
    url: str, queries: Iterator[str], clients: int, seconds: float = float("inf"), pause: float = 0
) -> list[float]:
    """The time of each request; infinite for one that failed."""
    times: list[float] = []
    end, draws = time.monotonic() + seconds, random.Random(0)

    async def client(session: aiohttp.ClientSession) -> None:
        while time.monotonic() < end and (query := next(queries, None)):
            await asyncio.sleep(draws.expovariate(1 / pause) if pause else 0)
            started = time.perf_counter()
            try:
                async with session.get(f"{url}api/search", params={"q": query}) as response:
                    is_good = response.ok and bool((await response.json())["hits"])
            except aiohttp.ClientError:
                is_good = False
            times.append(time.perf_counter() - started if is_good else float("inf"))

    async def together() -> None:
        async with aiohttp.ClientSession() as session:
            await asyncio.gather(*(client(session) for _ in range(clients)))

    asyncio.run(together())
    return times
