import csv
import io
import json
import shutil

import pytest

import ibex
from ibex.engine.folder import JobFolder
from ibex.engine.store import Store
from ibex.web import registrable_domain
from tests.stats.known import ENTITIES, TOWERS, frame, save
from tests.warcs import write_warc

OTHER = "50-00-0"
# page -> (attribute, value, confidence)
PAGES = {
    **{f"https://s{n}.big.example/": [("publisher", "Wrong", 1.0)] for n in range(5)},
    "https://odd.big.example/": [("price", "7.00", 0.1)],
    "https://a.example/": [
        ("publisher", "Harper Collins", 0.6),
        ("author", "Ann", 0.9),
        ("author", "Bo", 0.8),
        ("note", "=1+1", 0.5),
    ],
    "https://b.example/": [
        ("publisher", "HARPER  COLLINS.", 0.5),
        ("author", "Ann", 0.9),
        ("price", "9.99", 0.9),
    ],
    "https://c.example/": [("author", "Zed", 1.0), ("price", "99.9", 0.5)],
    "https://d.example/1": [("format", "Hardback", 1.0), ("note", "=1+1", 0.5)],
    "https://d.example/2": [("format", "Paperback", 0.5)],
    "https://d.example/3": [("format", "Paperback", 0.5)],
    "https://review.example/": [("reviewer", "Cy", 1.0)],
}
VOTED = {"author": ["Ann", "Bo"], "note": ["=1+1"], "publisher": ["Harper Collins"]}


@pytest.fixture(scope="module")
def joined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("joined")
    mentions = [("isbn", TOWERS, url, registrable_domain(url), "review" not in url) for url in PAGES]
    mentions.append(("cas", OTHER, "https://a.example/", "a.example", False))
    save(folder, entities=ENTITIES, mentions=frame("mentions", mentions * 2))
    values = [(url, *value) for url, of_page in PAGES.items() for value in of_page]
    return save(folder, "attributes", attributes=frame("attributes", values))


def test_a_site_has_one_voice_and_only_through_its_own_pages(cli, joined):
    assert [match.attributes for match in ibex.lookup(joined, [TOWERS, OTHER])] == [VOTED, {}]
    assert "  author      Ann | Bo\n" in cli("lookup", joined, TOWERS).stdout


def test_export_gives_attributes_to_the_right_entity(cli, joined):
    records = map(json.loads, cli("export", joined, "--format", "jsonl").stdout.splitlines())
    assert {record["id"]: record["attributes"] for record in records if record["attributes"]} == {
        TOWERS: VOTED
    }


@pytest.mark.parametrize("command", [["export"], ["lookup", TOWERS]])
def test_csv_has_a_column_for_each_attribute(cli, joined, command):
    rows = csv.DictReader(io.StringIO(cli(command[0], joined, *command[1:], "--format", "csv").stdout))
    [row] = [row for row in rows if row["id"] == TOWERS]
    assert [column for column in row if "." in column and row[column]] == [
        f"attributes.{name}" for name in VOTED
    ]
    assert (row["attributes.author"], row["attributes.note"]) == ("Ann | Bo", "'=1+1")


def test_of_several_editions_only_the_one_that_the_page_spells_gets_its_values(tmp_path):
    other, url = (
        next(each for each in ENTITIES.query("type == 'isbn'").id if each != TOWERS),
        "https://a.example/",
    )
    mentions = [("isbn", each, url, "a.example", True) for each in (TOWERS, other)]
    save(tmp_path, entities=ENTITIES, mentions=frame("mentions", mentions))
    values = [(url, "isbn", "0-261-10236-2", 0.9), (url, "year", "1999", 0.9)]
    save(tmp_path, "attributes", attributes=frame("attributes", values))
    found = [match.attributes for match in ibex.lookup(tmp_path, [TOWERS, other])]
    assert found == [{"isbn": ["0-261-10236-2"], "year": ["1999"]}, {}]


def test_from_archives_to_a_voted_attribute(tmp_path):
    def shop(publisher):
        book = {
            "@context": "https://schema.org",
            "@type": "Book",
            "name": "The Two Towers",
            "isbn": TOWERS,
            "publisher": publisher,
        }
        return f'<script type="application/ld+json">{json.dumps(book)}</script><h1>The Two Towers</h1>'

    pages = [(f"https://big.example/{n}", shop("Wrong Press")) for n in range(3)]
    pages += [(f"https://{site}.example/", shop("Harper")) for site in "ab"]
    crawl = write_warc(tmp_path / "shops.warc.gz", pages)
    ibex.harvest(crawl, out=tmp_path / "ids")
    ibex.attributes.extract(crawl, out=tmp_path / "ids")
    [match] = ibex.lookup(tmp_path / "ids", "0-261-10236-2")
    assert (match.name, match.domains, match.attributes["publisher"]) == ("The Two Towers", 3, ["Harper"])


@pytest.mark.parametrize("command", [["lookup", TOWERS], ["export"]])
def test_attributes_that_are_older_than_the_harvest_are_pointed_out(cli, joined, tmp_path, command):
    assert "older" not in cli(command[0], joined, *command[1:]).stderr
    folder = shutil.copytree(joined, tmp_path / "out")
    harvest = JobFolder(Store.at(folder), "harvest")
    harvest.write_record(harvest.read_record())
    result = cli(command[0], folder, *command[1:])
    assert result.stderr.count(f"Warning: the attributes in {folder} are older than its harvest") == 1
    assert "Ann" in result.stdout


def test_a_later_harvest_of_the_same_inputs_leaves_attributes_up_to_date(cli, tmp_path):
    def crawl(price):
        page = f'<h1>Towers</h1><p>ISBN {TOWERS}<meta property="og:price:amount" content="{price}">'
        return write_warc(tmp_path / "a.warc.gz", [("https://shop.example/", page)])

    archive, out = crawl(5), tmp_path / "out"
    cli("attributes", "extract", archive, "--out", out, "--workers", 1)
    ibex.harvest(archive, out, workers=1)
    assert "older" not in cli("export", out).stderr
    ibex.harvest(crawl(1234.5), out, workers=1)
    assert "older" in cli("export", out).stderr
