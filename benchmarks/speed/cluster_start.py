"""Time to start local workers, imports included, and to stop them."""

import statistics
import sys

import click

from benchmarks.measure import Check, report, run

DRIVER = """
import sys, time
began = time.perf_counter()
from ibex.engine.cluster import Cluster, connect
with connect(Cluster(workers=int(sys.argv[1])), "") as session:
    while len(session.client.nthreads()) < session.slots:
        session.check()
        time.sleep(0.01)
    session.client.submit(abs, -1).result()
    ready = time.perf_counter()
print(ready - began, time.perf_counter() - ready)
"""


@click.command()
@click.option("--workers", default=2, show_default=True)
@click.option("--repeats", default=7, show_default=True)
def main(workers: int, repeats: int) -> None:
    """Print the median of several runs, each in a new process."""
    runs = [run([sys.executable, "-c", DRIVER, workers]).stdout.split() for _ in range(repeats)]
    start, stop = (statistics.median(map(float, column)) for column in zip(*runs, strict=True))
    report(
        [
            Check("Seconds until all workers have joined and a task is done", start, 1.5, at_least=False),
            Check("Seconds to stop", stop, 0.2, at_least=False),
        ]
    )


if __name__ == "__main__":
    main()
