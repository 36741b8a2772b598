import csv
import io
import json

import pytest

import ibex
from tests.entities.example import cli
from tests.entities.test_offers import SMALL, offer, page, product
from tests.warcs import write_warc


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("offers")
    pages = [
        ("https://a.example/kettle", page(data=product(offer("24.08"), gtin14=SMALL))),
        ("https://b.example/kettle", page(data=product(offer("19.90"), sku="=1+1"))),
    ]
    ibex.harvest(write_warc(folder / "a.warc.gz", pages), out=folder / "with", offers=True)
    ibex.harvest(folder / "a.warc.gz", out=folder / "without")
    return folder


def test_offers_are_exported_as_csv(folder):
    rows = csv.DictReader(io.StringIO(cli("export", folder / "with", "--table", "offers").stdout))
    assert [(row["id"], row["sku"], row["price"], row["currency"]) for row in rows] == [
        (SMALL, "", "24.08", "EUR"),
        ("", "'=1+1", "19.9", "EUR"),
    ]


@pytest.mark.parametrize(
    ("filters", "prices"),
    [({"type": "gtin"}, [24.08]), ({"domain": "b.example"}, [19.9]), ({"min_confidence": 1}, [])],
)
def test_filters_hold_and_an_earlier_export_is_replaced(folder, filters, prices):
    ibex.export(folder / "with", folder / "a.jsonl", table="offers", **filters)
    assert [json.loads(line)["price"] for line in (folder / "a.jsonl").read_text().splitlines()] == prices


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [("without", [], "--offers"), ("with", ["--type", "ean"], "no type 'ean'")],
)
def test_what_the_harvest_lacks_is_named(folder, name, options, message):
    result = cli("export", folder / name, "--table", "offers", *options)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_an_export_without_the_columns_of_facts_is_replaced(folder, tmp_path):
    (tmp_path / "ids.csv").write_text("type,id,name,confidence,pages,domains,url\n")
    assert ibex.stats.export(folder / "without", tmp_path / "ids.csv") == 1
    assert SMALL in (tmp_path / "ids.csv").read_text()


def test_offers_without_any_identifier_are_reported(tmp_path):
    pages = [("https://b.example/kettle", page(data=product(offer("19.90"))))]
    ibex.harvest(write_warc(tmp_path / "a.warc.gz", pages), out=tmp_path / "out", offers=True)
    assert ibex.stats.report(tmp_path / "out", "offers")["domain"].tolist() == ["b.example"]
