"""The example crawl, and ways to look at a harvest."""

import csv
from pathlib import Path

import pyarrow.parquet as pq
from click.testing import CliRunner

from ibex_cli.main import main

EXAMPLE = Path(__file__).parents[2] / "scripts/example"
TABLES = ("entities", "mentions", "candidates")


def example_pages():
    sites = EXAMPLE / "sites"
    return [
        (f"https://{path.relative_to(sites)}", path.read_bytes()) for path in sorted(sites.rglob("*.html"))
    ]


def expected_names():
    with (EXAMPLE / "names.tsv").open(encoding="utf-8") as file:
        return {(row["type"], row["id"]): row["name"] or None for row in csv.DictReader(file, delimiter="\t")}


def table(out, name="entities"):
    return pq.read_table(Path(out) / name).to_pylist()


def names(out):
    return {row["id"]: row["name"] for row in table(out)}


def isbn(number):
    body = f"97819{number + 2345000:07}"
    return body + str(-sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(body)) % 10)


def cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
