"""Small pages with known answers. They are also among the model's training pages."""

import json
from pathlib import Path

import pandas as pd
import pytest

import ibex
from ibex.web import letters
from tests.entities.pages import found
from tests.warcs import write_warc

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])


@pytest.fixture(scope="module")
def harvested(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    write_warc(folder / "a.warc.gz", [(f"https://{case['case']}.example/", case["html"]) for case in CASES])
    ibex.harvest(folder / "a.warc.gz", out=folder / "out")
    return pd.read_parquet(folder / "out/entities").fillna({"name": ""})


@pytest.mark.parametrize("case", [pytest.param(case, id=case["case"]) for case in CASES])
def test_a_harvest_gives_each_identifier_its_name_and_finds_no_other(case, harvested):
    rows = harvested[harvested["url"] == f"https://{case['case']}.example/"]
    assert {(row.type, row.id): letters(row.name) for row in rows.itertuples()} == {
        (want["type"], want["id"]): letters(want["name"] or "") for want in case["expect"]
    }


@each_case
def test_the_gate_changes_nothing(case):
    assert found(case["html"]) == sorted(want["id"] for want in case["expect"])
