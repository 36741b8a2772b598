import io
import json
from collections import Counter
from urllib.parse import urlsplit

import pandas as pd
import pyarrow as pa
import pytest
from biip.gs1_prefixes import GS1Prefix
from stdnum import isbn

import ibex
from ibex.entities import FACT_TYPES
from ibex.stats import REPORTS, report
from ibex.stats.places import gs1_place, isbn_group
from scripts.maintenance.invented_harvest import SCHEMAS
from tests.stats.known import ENTITIES, MENTIONS, PRODUCTS, SITES, TYPES, save


def counts(frame, keys, column):
    assert not frame.duplicated(keys).any()
    return frame.set_index(keys)[column].to_dict()


def test_overview(harvest):
    rows = ibex.stats.report(harvest).set_index("type")
    assert list(rows.index) == TYPES
    for kind, found in ENTITIES.groupby("type"):
        seen = MENTIONS[MENTIONS.type == kind]
        confidence = pd.cut(found.confidence, [0.5, 0.7, 0.9, 2], right=False).value_counts(sort=False)
        sites = pd.cut(found.domains, [0, 1, 2, 9, 99]).value_counts(sort=False)
        named = found.name.notna()
        totals = [len(found), named.sum(), named.mean(), seen.url.nunique(), seen.domain.nunique()]
        assert list(rows.loc[kind]) == [*totals, *confidence[::-1], *sites[::-1]]


@pytest.mark.parametrize("by", ["domain", "host"])
def test_domains(harvest, by):
    sources = MENTIONS.assign(host=[urlsplit(url).hostname for url in MENTIONS.url]).groupby(["type", by])
    rows = report(harvest, "domains", by=by, top=0)
    assert counts(rows, ["type", by], "entities") == sources.id.nunique().to_dict()
    assert counts(rows, ["type", by], "pages") == sources.url.nunique().to_dict()
    assert list(rows.share) == list(rows.entities / rows.type.map(ENTITIES.type.value_counts()))


def test_top_keeps_the_head_of_each_ranking_and_says_so(harvest):
    whole = report(harvest, "domains", type="gtin", top=0)
    head = report(harvest, "domains", type="gtin", top=2)
    assert whole.entities.is_monotonic_decreasing
    assert head.equals(whole.head(2))
    assert head.attrs["notes"] == ["Top 2 of 8 domains for gtin."]


def test_email_domains(harvest):
    rows = report(harvest, "email-domains")
    assert rows.values.tolist() == [["uni.example", 5, 5 / 9], ["lab.example", 4, 4 / 9]]


def test_names(harvest):
    rows = counts(report(harvest, "names"), ["part", "name"], "addresses")
    assert {key: count for key, count in rows.items() if key[0] != "full"} == {
        ("first", "Ann"): 3,
        ("first", "Émile"): 1,
        ("last", "Lee"): 4,
        ("last", "van der Berg"): 1,
    }
    assert [count for (part, _), count in rows.items() if part == "full"] == [2, 1, 1, 1, 1]
    assert rows["full", "Ann Lee"] == 2


def test_countries(harvest):
    products = report(harvest, "countries", type="gtin")
    assert counts(products, "country", "entities") == Counter(country for _, country in PRODUCTS.values())
    assert report(harvest, "countries", type="isbn")[["code", "country", "entities"]].values.tolist() == [
        ["978-0 978-1", "English language", 10],
        ["978-3", "German language", 6],
        ["979-10", "France", 2],
        ["978-99937", "Macau", 1],
    ]


def test_companies(harvest):
    products = report(harvest, "companies", type="gtin")
    assert counts(products, "prefix", "entities") == Counter(p for p, _ in PRODUCTS.values() if p)
    assert list(products) == ["type", "prefix", "brand", "entities", "share"]
    assert products.brand.isna().all()
    documents = report(harvest, "companies", type="doi")
    assert counts(documents, "prefix", "entities") == {"10.1000": 5, "10.1001": 3, "10.1002": 3}


def test_a_prefix_is_named_by_what_most_of_its_pages_state(stated):
    rows = report(stated, "companies").fillna("")
    assert rows[["prefix", "brand", "entities"]].values.tolist() == [
        ["5000159", "", 5],
        ["4006381", "Stabilo", 4],
        ["0036000", "", 2],
        ["704461", "STABILO®", 2],
        ["10.1000", "Heron Press", 4],
        ["10.1001", "", 1],
    ]
    assert report(stated, "companies", type="gtin", top=1).attrs["notes"] == ["Top 1 of 4 company prefixes."]


def test_a_paper_that_is_only_cited_does_not_name_its_prefix(tmp_path, monkeypatch):
    facts = dict.fromkeys(FACT_TYPES, pa.string())
    monkeypatch.setitem(SCHEMAS, "entities", SCHEMAS["entities"] | facts)
    entities, mentions = (rows[rows.type == "doi"] for rows in (ENTITIES, MENTIONS))
    save(
        tmp_path,
        entities=entities.assign(**dict.fromkeys(facts, "Heron Press")),
        mentions=mentions.assign(own=mentions.id == "10.1000/xyz"),
    )
    assert list(report(tmp_path, "companies").brand.fillna("")) == ["Heron Press", "", ""]


def test_trade(harvest):
    offers = MENTIONS[MENTIONS.type == "gtin"]
    sold = {(gtin, SITES[url.split("/")[2]]) for gtin, url in zip(offers.id, offers.url, strict=True)}
    rows = counts(report(harvest, "trade", top=0), ["product_country", "site_country"], "products")
    assert rows == Counter((PRODUCTS[gtin][1], market) for gtin, market in sold)


def test_years(stated):
    rows = [["doi", 2021, 1, 0.2], ["doi", 2019, 2, 0.4], ["doi", 1998, 1, 0.2]]
    assert report(stated, "years").values.tolist() == rows
    head = report(stated, "years", top=1)
    assert (head.values.tolist(), head.attrs["notes"]) == ([rows[1]], ["Top 1 of 3 years for doi."])


def test_a_year_is_printed_without_a_comma(cli, stated):
    assert "2019" in cli("stats", stated, "years").stdout


def test_offers(stated):
    assert report(stated, "offers").values.tolist() == [
        ["socks.example", 12, 1, 12, 0, 12 / 25],
        ["pens.example", 9, 9, 9, 9, 9 / 25],
        ["rival.example", 4, 4, 4, 4, 4 / 25],
    ]
    head = report(stated, "offers", type="gtin", by="host", top=1)
    assert head.values.tolist() == [["www.pens.example", 9, 9, 9, 9, 9 / 13]]
    assert head.attrs["notes"] == ["Top 1 of 2 shops."]
    assert report(stated, "offers", type="doi").attrs["notes"] == ["No offers were found."]


@pytest.mark.parametrize(("name", "note"), [("years", "No years"), ("offers", "again with --offers")])
def test_what_a_harvest_lacks_is_a_note(cli, harvest, name, note):
    result = cli("stats", harvest, name)
    assert result.exit_code == 0 and note in result.stdout


def test_every_gs1_member_has_a_country():
    homeless = {GS1Prefix.extract(d) for d in map("{:04}1".format, range(10_000)) if not gs1_place(d).code}
    members = {prefix.usage for prefix in homeless if prefix and prefix.usage.startswith("GS1")}
    assert {usage for usage in members if "Global Office" not in usage and "coupon" not in usage} == set()


def test_isbn_groups_agree_with_another_library():
    for start in (*range(97800, 97895), *range(978950, 978990), 9798, 97910, 97911, 97912):
        digits = str(start).ljust(13, "1")
        prefix, group, *_ = isbn.split(digits)
        if group and start not in range(97860, 97870):  # Groups there are still being handed out.
            assert isbn_group(digits[:8])[0] == f"{prefix}-{group}"
    assert isbn_group("97990000") == (None, "unknown")


@pytest.mark.parametrize("name", REPORTS)
def test_every_format_holds_the_same_rows_and_no_address(cli, harvest, stated, name):
    harvest = stated if name in ("years", "offers") else harvest
    expected = report(harvest, name)
    text, as_csv, as_json = (cli("stats", harvest, name, "--format", f) for f in ("table", "csv", "json"))
    assert pd.DataFrame(json.loads(as_json.stdout)).astype(expected.dtypes).equals(expected)
    from_csv = pd.read_csv(io.StringIO(as_csv.stdout), dtype=expected.dtypes.to_dict())
    pd.testing.assert_frame_equal(from_csv, expected)
    assert expected.iloc[0, 0] in text.stdout
    for result in (text, as_csv, as_json):
        assert "@" not in result.output and "%40" not in result.output
        assert ("not where the product was made" in result.output) == (name in ("countries", "trade"))


def test_reports_without_their_type_are_empty_but_keep_their_columns(cli, harvest):
    several = json.loads(cli("stats", harvest, "names", "trade", "--type", "cas", "--format", "json").stdout)
    assert several == {"names": [], "trade": []}
    assert list(report(harvest, "names", type="cas")) == ["part", "name", "addresses", "share"]
    assert "Nothing to count" in cli("stats", harvest, "names", "--type", "cas").stdout


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [
        ("Lee, Ann", "Ann", "Lee"),
        ("DUPONT Marie", "Marie", "DUPONT"),
        ("Wang Wei", "Wei", "Wang"),
        ("Nagy István", "István", "Nagy"),
        ("Wei Wang", "Wei", "Wang"),
    ],
)
def test_the_family_name_may_come_first(tmp_path, name, first, last):
    entities, mentions = (rows[rows.id == "ann@uni.example"] for rows in (ENTITIES, MENTIONS))
    save(tmp_path, entities=entities.assign(name=name), mentions=mentions)
    assert list(report(tmp_path, "names").name) == [first, last, name]
