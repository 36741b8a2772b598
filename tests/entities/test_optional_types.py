"""The types that are harvested on request."""

import json
from pathlib import Path

import pytest

import ibex
from ibex.search.web.masking import masked_text
from ibex.stats.id_lists import parse_queries
from tests.entities.example import cli, example_pages, names
from tests.warcs import write_warc

ANN, BO = "0000-0002-1825-0097", "0000-0001-5109-3700"
TITLE = "Tidal marshes store more carbon than was thought"
CITED = "Salt tolerance of seedlings in a restored estuary"
PAPER = f'<title>{TITLE}</title><meta name="citation_title" content="{TITLE}"><h1>{TITLE}</h1>'
TEXT = "".join(f"<p>Core number {number} was cut into slices and dried.</p>" for number in range(70))


def tags(**contents):
    return "".join(f'<meta name="citation_{name}" content="{value}">' for name, value in contents.items())


def data(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


def icon(orcid):
    return f'<a href="https://orcid.org/{orcid}"><img src="id.png" alt="ORCID"></a>'


def reference(tail):
    return f"<h1>Reading</h1><p>Lind A (2019). {CITED}. <i>Estuary Notes</i> 12(3): 4-9. {tail}</p>"


LISTED = {f"2101.0000{n}": f"{CITED} of the {sea} Sea" for n, sea in enumerate(("Red", "North", "Black"), 1)}
OWNERS = {ANN: "Ann Lindqvist", BO: "Robert Okafor"}
CASES = {
    "orcid-tags": (
        PAPER
        + tags(author="Lindqvist, Ann", author_orcid=ANN)
        + tags(author="Maria Novak")
        + tags(author="Robert Okafor", author_orcid=f"https://orcid.org/{BO}"),
        OWNERS,
    ),
    "orcid-icons": (
        f"{PAPER}<p>Maria Novak<sup>a</sup>, Ann Lindqvist<sup>b,c</sup>{icon(ANN)}"
        f" and Robert Okafor {icon(BO)}",
        OWNERS,
    ),
    "orcid-data": (
        PAPER
        + data(
            {
                "author": [
                    {"@type": "Person", "name": name, "sameAs": f"https://orcid.org/{key}"}
                    for key, name in OWNERS.items()
                ]
            }
        ),
        OWNERS,
    ),
    "orcid-cards": (
        "<h1>Staff</h1>"
        + "".join(
            f"<div><h3>{name}</h3><p>Lecturer</p><p>ORCID: {key}</p></div>" for key, name in OWNERS.items()
        ),
        OWNERS,
    ),
    "orcid-profile": (
        f"<title>Ann Lindqvist</title><h1>Ann Lindqvist</h1><p>Lecturer in geography<p>Room 12<p>{icon(ANN)}",
        {ANN: "Ann Lindqvist"},
    ),
    "orcid-after-an-address": (
        f"<p>Ann Lindqvist [a@example.org; ORCID: https://orcid.org/{ANN}], Bath, UK."
        f" Robert Okafor [b@example.org; ORCID: {BO}]",
        OWNERS,
    ),
    "orcid-of-a-common-word": (
        tags(author="Stephen Floor", author_orcid=ANN) + f"{PAPER}<p>Maria Novak, {icon(ANN)}Stephen Floor",
        {ANN: "Stephen Floor"},
    ),
    "orcid-look-alikes": ("<p>ISNI 0000 0001 2146 438X, card 0000-0002-1825-0098", {}),
    "pmid-own": (PAPER + tags(pmid="31452104"), {"31452104": TITLE}),
    "pmid-label": (reference("PMID: 31452104. Epub 2019"), {"31452104": CITED}),
    "pmid-short": (reference("PMID 4217"), {"4217": CITED}),
    "pmid-link": (
        reference('<a href="https://pubmed.ncbi.nlm.nih.gov/31452104/">PubMed</a>'),
        {"31452104": CITED},
    ),
    "pmid-old-link": (
        reference(
            '<a href="/entrez/query.fcgi?db=PubMed&amp;dopt=Abstract&amp;list_uids=9071687">PubMed</a>'
        ),
        {"9071687": CITED},
    ),
    "pmid-look-alikes": (
        '<p>PubMed lists 31452104 papers. PMCID: PMC6712345 <a href="/ad?rpmid=12345">Buy</a>',
        {},
    ),
    "arxiv-own": (PAPER + tags(arxiv_id="2101.00001"), {"2101.00001": TITLE}),
    "arxiv-label": (reference("arXiv:2101.00001v3 [cs.CL]"), {"2101.00001": CITED}),
    "arxiv-old": (
        reference('<a href="https://arxiv.org/pdf/math.GT/0309136v2.pdf">PDF</a>'),
        {"math/0309136": CITED},
    ),
    "arxiv-list": (
        "<dl>"
        + "".join(
            f'<dt><a href="/abs/{key}">arXiv:{key}</a> <a href="https://arxiv.org/pdf/{key}">pdf</a></dt>'
            f"<dd><div>Title: {title}</div><div>Ann Lindqvist</div></dd>"
            for key, title in LISTED.items()
        ),
        LISTED,
    ),
    "arxiv-look-alikes": ("<p>It costs 2101.00001. arXiv:2113.00001 and arXiv:1201.00001", {}),
    "arxiv-cited-by-a-paper": (
        f'{PAPER}{TEXT}<p>Lind A (2021). <a href="https://arxiv.org/abs/2101.00001">Preprint</a>',
        {"2101.00001": None},
    ),
    "issn-tags": (PAPER + tags(journal_title="Nature", issn="0028-0836"), {"0028-0836": "Nature"}),
    "issn-footer": (
        f"{PAPER}{tags(journal_title='Nature')}<footer>ISSN 0028-0836</footer>",
        {"0028-0836": "Nature"},
    ),
    "issn-without-journal": (f"{PAPER}<p>ISSN 0028-0836", {"0028-0836": None}),
    "issn-data": (
        data(
            {
                "@type": "ScholarlyArticle",
                "name": TITLE,
                "isPartOf": {"@type": "Periodical", "name": "Nature", "issn": "00280836"},
            }
        ),
        {"0028-0836": "Nature"},
    ),
    "issn-of-an-article": (
        data({"@type": "ScholarlyArticle", "name": TITLE, "issn": "0028-0836"}),
        {"0028-0836": None},
    ),
    "issn-cited": (
        tags(journal_title="Nature") + reference("ISSN 2434-561x"),
        {"2434-561X": "Estuary Notes"},
    ),
    "issn-cited-plainly": (reference("ISSN 2434-561X").replace("i>", "span>"), {"2434-561X": None}),
    "issn-named-in-an-article": (
        f"{PAPER}{tags(journal_title='Nature')}<p>Estuary Notes (ISSN 2434-561X) is new.</p>{TEXT}",
        {"2434-561X": "Estuary Notes"},
    ),
    "issn-home-page": (
        "<title>Tidal Marsh Letters</title><h1>Tidal Marsh Letters</h1><p>eISSN 2434-561X",
        {"2434-561X": "Tidal Marsh Letters"},
    ),
    "issn-table": (
        "<table><tr><th>Title<th>ISSN<tr><td>Urban Trees Quarterly<td>0317-8471"
        "<tr><td>Canal History Review<td>1050-124X<tr><td>A Misprint<td>0317-8472</table>",
        {"0317-8471": "Urban Trees Quarterly", "1050-124X": "Canal History Review"},
    ),
    "issn-look-alikes": ("<p>The works of Meissner 1990-1992. ISSN 0000-0000", {}),
}


@pytest.mark.parametrize("case", CASES)
def test_a_page_gives_its_identifiers_and_names(case):
    html, expected = CASES[case]
    assert {thing.id: thing.name for thing in ibex.harvest_page(html, types="all")} == expected
    assert not ibex.harvest_page(html)


def test_a_number_in_a_title_is_no_pmid():
    html = "<title>Brick Crane 42146</title><h1>Brick Crane 42146</h1><p>EAN 4006381333931<p>PMID: 31452104"
    found = {thing.type: thing.name for thing in ibex.harvest_page(html, types="all")}
    assert found["gtin"] == "Brick Crane 42146"


def test_the_default_types_keep_their_names():
    for url, html in example_pages():
        found = [
            thing for thing in ibex.harvest_page(html, url, types="all") if thing.type in ibex.ids.BUILT_IN
        ]
        assert found == ibex.harvest_page(html, url)


@pytest.fixture
def harvest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chosen = ("orcid-tags", "pmid-label", "arxiv-own", "issn-tags")
    write_warc("crawl/a.warc.gz", [(f"https://{case}.example/", CASES[case][0]) for case in chosen])
    assert cli("harvest", "crawl", "--out", "ids", "--types", "all").exit_code == 0


def test_commands_know_every_spelling(harvest):
    spellings = {
        f"https://orcid.org/{ANN}": ANN,
        "PMID: 31452104": "31452104",
        "31452104": "31452104",
        "https://arxiv.org/abs/2101.00001v2": "2101.00001",
        "ISSN 00280836": "0028-0836",
    }
    for spelling, canonical in spellings.items():
        assert [match.id for match in ibex.lookup("ids", spelling)] == [canonical]
        assert ibex.explain("ids", spelling).id == canonical
    assert not ibex.lookup("ids", "order 31452104")

    Path("names.tsv").write_text("type\tid\tname\npmid\t31452104\tSalt\narxiv\tarXiv:2101.00001v1\tMarsh\n")
    ibex.correct("ids", "names.tsv")
    ibex.forget("ids", [f"orcid.org/{ANN}"])
    ibex.harvest("crawl", out="ids", types="all")
    found = names("ids")
    assert (found["31452104"], found["2101.00001"], found[BO]) == ("Salt", "Marsh", "Robert Okafor")
    assert ANN not in found


def test_a_harvest_without_orcids_keeps_no_corrected_one(harvest):
    Path("names.tsv").write_text(f"id\tname\n{BO}\tBob Okafor\n")
    ibex.correct("ids", "names.tsv")
    ibex.harvest("crawl", out="ids", types="pmid", replace=True)
    assert not [path for path in Path("ids").rglob("*.json") if "Okafor" in path.read_text()]
    with pytest.raises(ibex.IbexError, match="no identifier"):
        ibex.forget("ids", ["2101.00001"])


def test_a_list_has_pmids_only_under_their_header():
    assert parse_queries(b"title,pmid\nSalt,31452104\n", "list") == ["31452104"]
    assert parse_queries(b"order,isbn\n31452105,9780306406157\n", "list") == ["9780306406157"]


def test_search_finds_them_and_its_page_hides_orcids(harvest):
    ibex.search.build_index("crawl", out="index", harvest="ids")
    index = ibex.search.open_index("index")
    for query, name in {f"https://orcid.org/{ANN}": "Ann Lindqvist", "PMID 31452104": CITED}.items():
        assert [card["name"] for card in index.search(query).entities] == [name]
    assert masked_text(f"See orcid.org/{ANN}.") == "See orcid.org/[ORCID]."


@pytest.mark.parametrize(("types", "shown"), [(None, "[ORCID]"), (["isbn", "orcid"], "0000-0002-1825-0097")])
def test_an_orcid_in_a_url_is_masked_unless_it_is_harvested(tmp_path, types, shown):
    url = "https://uni.example/00000000-0000-0001-0000-000000000001/{}/books"
    page = url.format("0000-0002-1825-0097"), "<h1>The Salt Year</h1><p>ISBN 9783161484100"
    ibex.harvest(write_warc(tmp_path / "a.warc.gz", [page]), tmp_path / "out", types=types, workers=1)
    assert ibex.lookup(tmp_path / "out", "9783161484100")[0].sources == [url.format(shown)]
