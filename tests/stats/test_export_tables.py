import csv
import io
import json

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ibex
from ibex.stats import report
from ibex.stats.harvest import open_harvest
from ibex.stats.lines import write_lines
from ibex.stats.writing import write_csv
from ibex.web import host_of
from tests.stats.known import ENTITIES, MENTIONS, TOWERS, frame, save
from tests.warcs import write_warc

STORY = "<p>The herons came back to the salt marsh this week, and the wardens counted every nest.</p>"
VALUES = [
    ("https://books0.example/towers", "price", "-5", 0.9),
    ("https://www.bücher.example/a", "price", "=1+1", 0.6),
    ("https://xn--bcher-kva.example/b", "title", 'The "Two", Towers', 0.95),
]


def exported(folder, **options):
    file = io.StringIO()
    count = ibex.export(folder, file, format="jsonl", **options)
    rows = [json.loads(line) for line in file.getvalue().splitlines()]
    assert len(rows) == count
    return rows


def ids(folder, **options):
    return sorted(row["id"] for row in exported(folder, **options))


@pytest.fixture(scope="module")
def articles(tmp_path_factory):
    """A folder that holds no harvest."""
    folder = tmp_path_factory.mktemp("articles")
    head = '<title>=Herons return</title><meta name="keywords" content="herons, marsh">'
    pages = [(f"https://{host}/a", head + STORY * 900) for host in ("www.news.example", "goodnews.example")]
    write_warc(folder / "a.warc.gz", pages)
    ibex.articles.extract(folder / "a.warc.gz", out=folder / "out", workers=1)
    return folder / "out"


@pytest.fixture(scope="module")
def with_attributes(tmp_path_factory):
    folder = save(tmp_path_factory.mktemp("attributes"), entities=ENTITIES, mentions=MENTIONS)
    return save(folder, "attributes", attributes=frame("attributes", VALUES))


def test_mentions_lose_nothing(cli, harvest):
    from_csv = pd.read_csv(
        io.StringIO(cli("export", harvest, "--table", "mentions").stdout), dtype={"id": str}
    )
    for rows in (from_csv, pd.DataFrame(exported(harvest, table="mentions"))):
        assert list(rows) == list(MENTIONS)
        assert sorted(rows.values.tolist()) == sorted(MENTIONS.values.tolist())


def test_mentions_of_confident_names(harvest):
    sure = ENTITIES.query("type == 'gtin' and confidence >= 0.9").id
    rows = exported(harvest, table="mentions", type="gtin", min_confidence=0.9)
    assert [row["id"] for row in rows] == sorted(MENTIONS.id[MENTIONS.id.isin(sure)])


@pytest.mark.parametrize(
    ("domain", "hosts"),
    [
        ("shop.co.uk", {"www.shop.co.uk", "outlet.shop.co.uk"}),
        ("https://Outlet.shop.co.uk/sale", {"outlet.shop.co.uk"}),
        (".uk", {"www.shop.co.uk", "outlet.shop.co.uk", "rival.uk"}),
        (["laden.de", "lavka.рф,192.0.2.7"], {"laden.de", "lavka.xn--p1ai", "192.0.2.7"}),
        ("hop.co.uk", set()),
        ("mail.example", set()),
    ],
)
def test_a_domain_takes_its_subdomains_along(harvest, domain, hosts):
    there = MENTIONS[MENTIONS.url.map(host_of).isin(hosts)]
    assert ids(harvest, table="mentions", domain=domain) == sorted(there.id)
    assert ids(harvest, domain=domain) == sorted(set(there.id))


@pytest.mark.parametrize(
    ("name", "by", "column", "option"),
    [
        ("domains", "domain", "domain", "site"),
        ("domains", "host", "host", "host"),
        ("countries", "domain", "country", "country"),
        ("companies", "domain", "prefix", "company"),
    ],
)
def test_a_row_of_a_report_exports_what_it_counts(harvest, name, by, column, option):
    for row in report(harvest, name, by=by, top=2).to_dict("records"):
        assert len(exported(harvest, type=row["type"], **{option: row[column].upper()})) == row["entities"]


def test_articles(cli, articles):
    stored = pd.read_parquet(articles / "articles").iloc[0]
    [row] = exported(articles, table="articles", domain="news.example")
    assert list(row) == list(stored.index)
    assert (row["url"], row["content"], row["keywords"]) == (stored.url, stored.content, ["herons", "marsh"])
    text = cli("export", articles, "--table", "articles").stdout
    cells = pd.read_csv(io.StringIO(text)).iloc[0]
    assert (cells.title, cells.keywords) == ("'=Herons return", "herons | marsh")
    assert cells.content.split() == stored.content.split() and len(text.splitlines()) == 3


def test_attributes(cli, with_attributes):
    text = cli("export", with_attributes, "--table", "attributes", "--domain", "bücher.example").stdout
    assert [row["value"] for row in csv.DictReader(io.StringIO(text))] == ["'=1+1", 'The "Two", Towers']
    rows = exported(with_attributes, table="attributes", min_confidence=0.9)
    assert [tuple(row.values()) for row in rows] == [VALUES[0], VALUES[2]]


def test_filtered_entities_keep_their_attributes(with_attributes):
    [row] = exported(with_attributes, domain="books3.example", country="English language")
    assert (row["id"], row["attributes"]) == (TOWERS, {"price": ["-5"]})


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_each_table_replaces_its_own_export_and_no_other_file(articles, with_attributes, tmp_path, name):
    for table in ("articles", "attributes", "mentions"):
        folder, out = articles if table == "articles" else with_attributes, tmp_path / f"{table}-{name}"
        assert ibex.export(folder, out, table=table) == ibex.export(folder, out, table=table) > 0
        out.write_text('{"url":"https://a.example/","title":"Mine"}\n' if "json" in name else "url,title\n")
        with pytest.raises(ibex.UsageError, match="did not write it"):
            ibex.export(folder, out, table=table)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--table articles", "holds no result of `ibex articles`"),
        ("--table attributes --type isbn", "--type chooses among entities or mentions"),
        ("--table articles --country Norway", "--country chooses among entities or mentions"),
        ("--table articles --min-confidence 0.5", "articles have no confidence"),
        ("--domain a'b", "is not a domain"),
        ("--country Deutschland --type gtin", "it has Germany, Norway, United Kingdom, United States"),
    ],
)
def test_wrong_usage_is_named(cli, harvest, options, message):
    result = cli("export", harvest, *options.split())
    assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr


@pytest.fixture(scope="module")
def database(harvest):
    with open_harvest(harvest) as opened:
        yield opened


TEXTS = st.none() | st.text() | st.text('a5é ,"=+-@＝\n\0\x7f\xa0\u202e\u2028', max_size=4)


@given(st.lists(st.tuples(TEXTS, TEXTS, st.none() | st.floats(0.001, 1)), min_size=1, max_size=30))
def test_duckdb_writes_what_python_would(database, rows):
    records = [dict(zip("abc", row, strict=True)) for row in rows]
    table = pa.Table.from_pylist(records, pa.schema({"a": pa.string(), "b": pa.string(), "c": pa.float64()}))
    database._connection.from_arrow(table).create_view("given")
    as_csv, as_json, expected = io.StringIO("a,b,c\n"), io.StringIO(), io.StringIO()
    as_csv.seek(0, io.SEEK_END)
    assert write_lines(database, "FROM given", "csv", as_csv) == write_csv(expected, "abc", rows)
    assert as_csv.getvalue() == expected.getvalue()
    write_lines(database, "FROM given", "jsonl", as_json)
    assert [json.loads(line) for line in as_json.getvalue().splitlines()] == records
    assert not set(as_json.getvalue()) & set("\0\x7f\u202e\u2028")
