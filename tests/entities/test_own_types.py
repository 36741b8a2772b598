"""Runs the example of docs/id-types.md."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import ibex
from ibex.ids import load_types
from tests.entities.example import cli, isbn, names
from tests.warcs import write_warc

BLOCKS = re.findall(r"```\w+\n(.*?)```", (Path(__file__).parents[2] / "docs/id-types.md").read_text(), re.S)
SOURCE, COMMAND, CLUES, ENTRY_POINT = BLOCKS
PAGES = [
    (
        "https://a.example/",
        "<title>Tidal Marsh Holdings</title><h1>Tidal Marsh Holdings</h1><p>ISIN US0378331005",
    ),
    (
        "https://b.example/",
        "<table><tr><th>Name<th>ISIN<tr><td>Urban Trees Fund<td>GB0002634946"
        "<tr><td>Canal Freight Group<td>AU0000XVGZA3<tr><td>A Misprint<td>GB0002634947</table>",
    ),
    ("https://c.example/", f"<h1>Lost Canals</h1><p>ISBN {isbn(1)}<p>Order DE0007164600"),
]
SECURITIES = {
    "US0378331005": "Tidal Marsh Holdings",
    "GB0002634946": "Urban Trees Fund",
    "AU0000XVGZA3": "Canal Freight Group",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, page in enumerate(PAGES):
        write_warc(f"crawl/{number}.warc.gz", [page])
    Path("isin.py").write_text(SOURCE)


def run(*arguments, **environment):
    command = [sys.executable, "-c", "from ibex_cli.main import main; main()", *arguments]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_file_works_on_workers():
    run(*COMMAND.split()[1:], "--workers", "2")
    assert names("ids") == SECURITIES | {isbn(1): "Lost Canals"}


def test_a_type_is_not_sure_of_a_name_without_evidence():
    title = "Highly accurate folding of paper boats"
    html = f'<meta name="citation_title" content="{title}"><h1>{title}</h1><p>ISIN DE0007164600'
    [thing] = ibex.harvest_page(html, types="isin.py")
    assert (thing.id, (thing.confidence or 0) < 0.8) == ("DE0007164600", True)


def test_clues_change_nothing_but_speed():
    Path("isin.py").write_text(SOURCE + CLUES)
    assert names(ibex.harvest("crawl", out="ids", types="isin.py").out) == SECURITIES


def test_an_installed_type_is_harvested_by_default_on_workers(tmp_path):
    points = tomllib.loads(ENTRY_POINT)["project"]["entry-points"]
    record = tmp_path / "packages/my_types-1.0.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: my-types\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(
        "".join(f"[{group}]\n{n} = {module}\n" for group in points for n, module in points[group].items())
    )
    Path("isin.py").rename(record.parent / "isin.py")
    run("harvest", "crawl", "--out", "ids", "--workers", "2", PYTHONPATH=str(record.parent))
    assert names("ids") == SECURITIES | {isbn(1): "Lost Canals"}
    assert "Tidal Marsh Holdings" in run("explain", "ids", "ISIN US0378331005", PYTHONPATH=str(record.parent))


def test_a_users_type_outranks_an_optional_one(tmp_path, monkeypatch):
    Path("mine.py").write_text(SOURCE + "NAME = 'pmid'")
    assert load_types("all,mine.py")["pmid"].find("US0378331005")
    record = tmp_path / "packages/my_types-1.0.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: my-types\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[ibex.ids]\npmid = my_pmid\n")
    Path("mine.py").rename(record.parent / "my_pmid.py")
    monkeypatch.syspath_prepend(record.parent)
    for specs in (None, "all", "PMID"):
        assert load_types(specs)["pmid"].find("US0378331005")


def test_a_moved_file_keeps_the_work_and_an_edited_one_does_not(tmp_path):
    assert ibex.harvest("crawl", out="ids", types="isin.py").shards_read == 3
    assert "isin.py" not in Path("ids/run.json").read_text()
    moved = Path("isin.py").rename("securities.py")
    assert ibex.harvest("crawl", out="ids", types=[moved]).shards_read == 0
    moved.write_text(SOURCE + "def has_name(identifier): return False\n")
    assert names(ibex.harvest("crawl", out="ids", types=[moved]).out) == dict.fromkeys(SECURITIES)


def test_a_harvest_is_read_and_merged_without_the_file():
    for number in range(2):
        ibex.harvest(f"crawl/{number}.warc.gz", out=f"ids{number}", types="isin.py")
    Path("isin.py").unlink()
    assert names(ibex.merge(["ids0", "ids1"], out="ids").out) == SECURITIES
    assert [match.name for match in ibex.lookup("ids", "US0378331005")] == ["Tidal Marsh Holdings"]
    assert ibex.explain("ids", "US0378331005").name == "Tidal Marsh Holdings"
    Path("gold.tsv").write_text(
        "type\tid\tname\nisin\tUS0378331005\tTidal Marsh Holdings\nisin\tDE0007164600\tAldermoor Bank\n"
    )
    assert ibex.evaluate("ids", "gold.tsv").types["isin"].phases["by ID"].recall.value == 0.5


def test_a_file_that_a_harvest_names_is_never_run(tmp_path):
    ibex.harvest("crawl", out="ids", types="isbn")
    (tmp_path / "named.py").write_text(SOURCE + "open('ran', 'w').close()\n")
    for path in Path("ids").rglob("run.json"):
        record = json.loads(path.read_text())
        for listed in record["settings"].values():
            listed.append(str(tmp_path / "named.py"))
        path.write_text(json.dumps(record))
    Path("gold.tsv").write_text(f"id\tname\n{isbn(1)}\tLost Canals\n")
    assert ibex.explain("ids", isbn(1)).name == "Lost Canals"
    assert ibex.evaluate("ids", "gold.tsv").total.found == 1
    assert ibex.merge(["ids"], out="merged").entities["isbn"] == 1
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("NAME = 'isin'", "must define PATTERN, normalize"),
        ("def broken(:", "SyntaxError"),
        (SOURCE + "NAME = 'My Type'", "NAME must be"),
        (SOURCE + "NAME = 'isbn'", "another type is already called isbn"),
        (SOURCE + "PATTERN = '('", "cannot load this type"),
        (SOURCE + "CLUES = ['(?<=a)b']", "Hyperscan refuses"),
    ],
    ids=["incomplete", "syntax", "name", "name-taken", "pattern", "clues"],
)
def test_a_faulty_file_gets_one_line(source, message):
    Path("isin.py").write_text(source)
    result = cli(*COMMAND.split()[1:])
    assert result.exit_code == 2
    assert message in result.stderr.splitlines()[-1]
