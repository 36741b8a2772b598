"""`harvest` and `merge`, from archives to tables."""

import json
import random

import duckdb
import pandas as pd
import pytest
from warcio.archiveiterator import ArchiveIterator

import ibex
from ibex.engine.resume import spans
from ibex.entities.elect import graph
from ibex.entities.schemas import CANDIDATES, ENTITIES, MENTIONS
from tests.entities.example import EXAMPLE, TABLES, cli, example_pages, expected_names, isbn, names, table
from tests.warcs import write_warc

WORDS = "Amber Birch Cedar Dusk Ember Fern Gale Heath Iris Juniper Kestrel Larch".split()  # noqa: SIM905


def write_shards(folder, pages, count):
    return [write_warc(folder / f"{number}.warc.gz", pages[number::count]) for number in range(count)]


def tables(out):
    """All but where each page is stored."""
    rows = {name: table(out, name) for name in TABLES}
    rows["mentions"] = [{**row, "shard": None, "offset": None} for row in rows["mentions"]]
    return rows


def book(url, title, number):
    return url, f"<title>{title}</title><h1>{title}</h1><p>ISBN {isbn(number)}"


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    return ibex.harvest(write_shards(folder / "crawl", example_pages(), 3), out=folder / "out").out


@pytest.fixture
def harvested(tmp_path):
    def harvest(pages, name="out", **options):
        return ibex.harvest(write_warc(tmp_path / f"{name}.warc", pages, **options), out=tmp_path / name).out

    return harvest


def test_the_example_crawl_gets_its_names_and_no_other_id(example):
    assert {(row["type"], row["id"]): row["name"] for row in table(example)} == expected_names()


def test_the_command_prints_a_summary_without_addresses(tmp_path):
    result = cli("harvest", EXAMPLE / "sites", "--out", tmp_path)
    assert result.exit_code == 0
    assert f"{len(example_pages())} pages" in result.stdout
    assert all(f"\n{kind} " in result.stdout for kind, _ in expected_names())
    assert not any(address in result.output for kind, address in expected_names() if kind == "email")


def test_rows_lead_back_to_their_pages(example):
    mentions = [row for row in table(example, "mentions") if row["id"] == "9781999930417"]
    assert [(row["domain"], row["own"]) for row in mentions] == [
        ("lesezeichen.example", False),
        ("heronbooks.example", True),
    ]
    for row in mentions:
        with open(row["shard"], "rb") as stream:
            stream.seek(row["offset"])
            assert next(ArchiveIterator(stream)).rec_headers["WARC-Target-URI"] == row["url"]
        assert row["date"] == "2026-03-01T12:00:00Z"
    assert all((row["name"] is None) == (row["confidence"] is None) for row in table(example))


def test_workers_and_the_order_of_pages_change_nothing(example, tmp_path):
    pages = example_pages()
    random.Random(1).shuffle(pages)
    ibex.harvest(write_shards(tmp_path / "crawl", pages, 5)[::-1], out=tmp_path / "out", workers=2)
    assert tables(tmp_path / "out") == tables(example)


@pytest.mark.parametrize("group_rows", [graph.GROUP_ROWS, 100])
def test_partitions_change_nothing(tmp_path, monkeypatch, group_rows):
    monkeypatch.setattr(graph, "GROUP_ROWS", group_rows)
    shop = [book(f"https://big.example/{n}", f"Atlas of Region {n % 400}", n % 400) for n in range(500)]
    pages = example_pages() + [(url, f"{html}<h2>Staff Favourite</h2>") for url, html in shop]
    ibex.harvest(write_shards(tmp_path / "one", pages, 1), out=tmp_path / "whole")
    monkeypatch.setattr(graph, "PARTITION_ROWS", 200)
    monkeypatch.setattr(spans, "PARTITION_BYTES", 1)
    ibex.harvest(write_shards(tmp_path / "many", pages[::-1], 7), out=tmp_path / "cut")
    assert tables(tmp_path / "cut") == tables(tmp_path / "whole")


def test_a_merge_gives_what_one_harvest_would(example, tmp_path):
    shards = write_shards(tmp_path / "crawl", example_pages(), 3)
    ibex.harvest(shards[:2], out=tmp_path / "january")
    ibex.harvest(shards[1:], out=tmp_path / "february")
    for shard in shards:
        shard.unlink()
    assert cli("merge", tmp_path / "february", tmp_path / "january", "--out", tmp_path / "all").exit_code == 0
    assert tables(tmp_path / "all") == tables(example)


def test_a_merged_harvest_is_extended_without_reading_anything_twice(tmp_path):
    shards = write_shards(tmp_path / "crawl", example_pages(), 3)
    ibex.merge([ibex.harvest(shard, out=tmp_path / shard.stem).out for shard in shards[:2]], tmp_path / "all")
    assert ibex.harvest(shards, out=tmp_path / "all").shards_read == 1


def test_harvests_of_different_types_are_not_merged(example, tmp_path):
    books = ibex.harvest(EXAMPLE / "sites", out=tmp_path / "books", types="isbn").out
    result = cli("merge", example, books, "--out", tmp_path / "all")
    assert result.exit_code == 2
    assert "types" in result.stderr


def test_a_sites_clear_pages_settle_an_unclear_one(harvested):
    def page(number, title=None):
        name = f"The {WORDS[number]} Road"
        html = f"<title>{title or name}</title><h1>{name}</h1><p>{title or name}<p>ISBN {isbn(number)}"
        return f"https://shop.example/{number}", html

    unclear, clear = page(0, "Spring Reading Offers"), map(page, range(1, 12))
    alone = ibex.explain(harvested([unclear], "alone"), isbn(0)).candidates
    taught = ibex.explain(harvested([unclear, *clear]), isbn(0))
    assert taught.name == "The Amber Road"
    assert taught.confidence > next(each.confidence for each in alone if each.name == taught.name)
    assert taught.candidates[0].evidence["its place in the site's template"] > 0.5


def test_markup_teaches_where_a_site_puts_its_names(harvested):
    def page(number, has_markup=True):
        name = f"The {WORDS[number]} Road"
        item = f'{{"@type":"Book","name":"{name}","isbn":"{isbn(number)}"}}'
        markup = f'<script type="application/ld+json">{item}</script>'
        text = f"<h2>{name}</h2><h2 class=a>Poems for {WORDS[number]} Days</h2><div>ISBN {isbn(number)}</div>"
        return f"https://shop.example/{number}", markup * has_markup + text

    def confidence(pages, name):
        candidates = ibex.explain(harvested(pages, name), isbn(0)).candidates
        return next(each.confidence for each in candidates if each.name == "The Amber Road")

    alone, taught = [page(0, False)], [page(0, False), *map(page, range(1, 12))]
    assert confidence(taught, "taught") > max(0.5, confidence(alone, "alone"))


def test_a_shops_name_as_every_headline_gives_way_to_each_pages_own(harvested):
    def page(number):
        text = f"<h2>The {WORDS[number]} Road</h2><h3>Tekniset tiedot</h3><p>ISBN {isbn(number)}"
        return f"https://a.example/{number}", f"<title>Reading World</title><h1>Reading World</h1><div>{text}"

    assert names(harvested(map(page, range(12)))) == {isbn(n): f"The {WORDS[n]} Road" for n in range(12)}


def test_a_sites_boilerplate_names_nothing(harvested):
    def page(number):
        return book(f"https://shop.example/{number}", "Great Reads for Less", number)

    assert names(harvested([page(0)], "alone")) == {isbn(0): "Great Reads for Less"}
    assert set(names(harvested(map(page, range(30)))).values()) == {None}


def test_editions_keep_the_name_that_they_share(harvested):
    editions = [book(f"https://shop.example/{n}", "The Salt Cartographer", n) for n in range(4)]
    others = [book(f"https://shop.example/{word}", f"The {word} Road", 9 + n) for n, word in enumerate(WORDS)]
    found = names(harvested(editions + others))
    assert [found[isbn(n)] for n in range(4)] == ["The Salt Cartographer"] * 4


def test_links_that_shorten_a_title_do_not_outvote_its_own_page(harvested):
    titles = {
        n: f"The {word} Road: A Walk Along the Coast of Norway" for n, word in enumerate(["Salt", "Ice"])
    }
    pages = [book(f"https://shop.example/book/{isbn(n)}", title, n) for n, title in titles.items()]
    links = "".join(
        f"<li><a href=/book/{isbn(n)}>{title.partition(':')[0]}</a>" for n, title in titles.items()
    )
    pages += [(f"https://list{n}.example/", f"<h1>Our picks</h1><ul>{links}</ul>") for n in range(5)]
    assert names(harvested(pages)) == {isbn(n): title for n, title in titles.items()}


def test_each_site_has_one_vote_and_spellings_vote_together(harvested):
    loud = [book(f"https://host{n}.loud.example/{n}", "Mystery Bundle Deal", 1) for n in range(30)]
    spellings = ["The Salt Cartographer", "The salt cartographer", "The Salt-Cartographer"]
    others = [book(f"https://shop{n}.example/", title, 1) for n, title in enumerate(spellings)]
    [row] = table(harvested(loud + others + others))
    assert row["name"] in spellings
    assert (row["pages"], row["domains"]) == (33, 4)
    assert row["url"] == others[spellings.index(row["name"])][0]


@pytest.mark.parametrize(
    ("name", "schema"), [("entities", ENTITIES), ("mentions", MENTIONS), ("candidates", CANDIDATES)]
)
@pytest.mark.filterwarnings("ignore::pandas.errors.Pandas4Warning")
@pytest.mark.parametrize("is_empty", [False, True])
def test_every_reader_opens_every_table(example, harvested, name, schema, is_empty):
    out = harvested([("https://a.example/", "<p>Nothing here")]) if is_empty else example
    query = f"FROM read_parquet('{out}/{name}/*/*.parquet', hive_partitioning = true)"
    frames = [pd.read_parquet(f"{out}/{name}", engine=engine) for engine in ("pyarrow", "fastparquet")]
    ids = [row["id"] for row in table(out, name)]
    assert bool(ids) != is_empty
    for frame in [*frames, duckdb.sql(query).df()]:
        assert set(frame.columns) | {"type"} == set(schema.names)
        assert sorted(frame["id"]) == sorted(ids)


def test_types_chooses_what_is_looked_for(tmp_path):
    harvest = ["harvest", EXAMPLE / "sites", "--out", tmp_path, "--types"]
    assert cli(*harvest, "ISBN, doi").exit_code == 0
    assert set(names(tmp_path)) == {each for kind, each in expected_names() if kind in ("isbn", "doi")}
    refused = cli(*harvest, "isbn")
    assert (refused.exit_code, "--replace" in refused.stderr) == (2, True)
    assert cli(*harvest, "isbn", "--replace").exit_code == 0
    assert [path.name for path in (tmp_path / "entities").iterdir()] == ["type=isbn"]


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        ("application/json", json.dumps({"items": [{"title": "The Amber Road", "isbn": isbn(1)}]})),
        (
            "application/xml",
            f"<books><book><title>The Amber Road</title><isbn>{isbn(1)}</isbn></book></books>",
        ),
        ("text/plain", f"Title: The Amber Road\nISBN: {isbn(1)}\n"),
    ],
    ids=["json", "xml", "text"],
)
def test_documents_other_than_html(harvested, content_type, body):
    out = harvested([("https://shop.example/feed", body)], content_type=content_type)
    assert names(out) == {isbn(1): "The Amber Road"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["harvest", "missing.warc"], "missing.warc"),
        (["harvest", "empty"], "empty"),
        (["harvest", EXAMPLE / "sites", "--types", "isin"], "unknown identifier type 'isin'"),
        (["harvest", EXAMPLE / "sites", "--types", "missing.py"], "missing.py"),
        (["merge", "empty"], "holds no result"),
    ],
)
def test_wrong_usage_gets_one_line_and_writes_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    result = cli(*arguments, "--out", "out")
    [line] = result.stderr.splitlines()
    assert (result.exit_code, message in line, (tmp_path / "out").exists()) == (2, True, False)


def test_a_users_own_files_are_not_overwritten(tmp_path):
    (tmp_path / "entities").mkdir()
    (tmp_path / "entities/notes.txt").write_text("mine")
    assert cli("harvest", EXAMPLE / "sites", "--out", tmp_path).exit_code == 2
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_a_cut_archive_costs_only_its_last_page(tmp_path):
    pages = [book(f"https://shop.example/{n}", f"The {WORDS[n]} Road", n) for n in range(3)]
    shard = write_warc(tmp_path / "cut.warc.gz", pages)
    shard.write_bytes(shard.read_bytes()[:-200])
    result = cli("harvest", shard, "--out", tmp_path / "out")
    assert (result.exit_code, "cut.warc.gz" in result.stderr) == (3, True)
    assert names(tmp_path / "out") == {isbn(0): "The Amber Road", isbn(1): "The Birch Road"}
