"""Facts and aliases. All cases are pages of one harvest, each on a site of its own."""

import csv
import io
import json
import random
import shutil

import pandas as pd
import pytest

import ibex
from ibex.entities.facts.citations import around_title, byline, in_source_line
from ibex.entities.facts.labels import labelled
from ibex.entities.facts.record import FIELDS_OF_THING, decoded, encoded
from ibex.entities.facts.sources import Places, Sources
from ibex.entities.facts.values import people_in, stated_authors, synonyms_in
from ibex.entities.facts.visible import VisibleText
from ibex.entities.schemas import FACTS
from ibex.ids import load_types
from tests.engine.samples import BOOKS, SAMPLES, unpack
from tests.entities.example import cli, isbn, table
from tests.entities.test_corrections import holders
from tests.warcs import write_warc

ANN, LYE, KIT, LENS, RED = (
    "ann@uni.example",
    "1310-73-2",
    "04006381333931",
    "05000159407236",
    "00036000291452",
)


def data(*items):
    return f'<script type="application/ld+json">{json.dumps(items)}</script>'


def titled(title, body):
    return f"<title>{title}</title><h1>{title}</h1>{body}"


def book(name, number, **fields):
    return {"@type": "Book", "name": name, "isbn": isbn(number), **fields}


def tags(**contents):
    return "".join(
        f'<meta name="citation_{name}" content="{each}">'
        for name, content in contents.items()
        for each in content.split("|")
    )


PAGES = [
    data(
        book(
            "The Salt Year",
            1,
            author=[{"name": "Ann Quillfeather"}, "Marsh, Bob"],
            datePublished="2019-03-01",
        )
        | {"publisher": {"name": "=Heron Press"}, "workExample": {"@type": "Book", "isbn": isbn(2)}}
    ),
    titled(
        "Harbour at Dusk",
        f"<p>by Rosa Tan<p>Verlag: Nordlicht<p>Erscheinungsjahr: 2011<p>ISBN: {isbn(3)}"
        f"<p>Paperback ISBN: {isbn(4)}<p>ISBN: 9783161484100",
    ),
    tags(title="Tides of the inner sea", doi="10.1234/tides", author="Lee, Mia|Berg, Jon", date="2020/05/01")
    + tags(journal_title="Coastal Letters")
    + titled(
        "Tides of the inner sea",
        "<h2>References</h2><ol><li>Okafor CN, van der Berg J. Sediment transport in shallow tidal basins. "
        "J Coast Res. 2004;12(3):1998-2010. doi:10.1234/sediment</ol>",
    ),
    data(
        {"@type": "Product", "name": "Lumo K2 Camera Kit", "gtin14": KIT, "brand": {"name": "Lumo"}}
        | {"isRelatedTo": {"@type": "Product", "name": "Vista 50 mm Lens", "gtin14": LENS}}
    ),
    data(
        {"@type": "ProductGroup", "name": "Trail Sock", "brand": "Softex"}
        | {"hasVariant": [{"@type": "Product", "name": "Trail Sock Red", "gtin14": RED}]}
    ),
    data(book("Winter Bees", 5, author="Ida Holm", datePublished="2001", publisher="Old House")),
    data(book("Winter Bees", 5, datePublished="2015")),
    data(book("The Glass Orchard", 6, datePublished="2003")),
    data(book("The Glass Orchard", 6, author="Tom Reed", publisher="New House")),
    "<table><tr><th>Title<th>Author<th>Year<th>ISBN"
    f"<tr><td>A Field Guide to Fog<td>Eva Lind<td>1999<td>{isbn(7)}"
    f"<tr><td>The Last Ferry Home<td><td>2008<td>{isbn(8)}</table>",
    data(
        {
            "@type": "Review",
            "author": "Paul Critic",
            "datePublished": "2024",
            "itemReviewed": book("Low Tide", 9),
        }
    )
    + titled("Low Tide", "<p>by Paul Critic"),
    titled(
        "Night heat in northern towns",
        "<p>Urban Climate Letters<p>Urban Clim. Lett., 2012, 22, 71-79<p>DOI: 10.1234/heat",
    ),
    titled(
        "The Long Thaw",
        f"<p>A Novel<p>by Ida Holm<p>ISBN {isbn(10)}<p>Publisher Old House<p>Pub. date May 2024",
    ),
    tags(title="Why dunes move", author="Lee, Mia", inbook_title="The Coast Handbook", isbn=isbn(11))
    + tags(publisher="Old House", date="2016"),
    "<p>Home<p>Journal of Cold Rivers"
    + titled(
        "Ice jams on the lower Tana",
        "<p>Mia Lee, Ph.D. https://orcid.example/1 , Jon Berg jon@uni.example Authors Info"
        "<p>March 3, 2018<p>DOI: 10.1234/ice<p>© 2018 The Authors<p>© 2018 Northern Hydrology Society.",
    ),
    titled("1913", f"<p>ISBN {isbn(12)}"),
    "<p>Salt Marsh Studies<p>Volume 41, 2018 - Issue 9"
    + titled("Crabs and the creeks that they dig", "<p>Authors Lee M, Berg J, et al.<p>DOI: 10.1234/crabs"),
    titled(
        "Η σιωπή του φάρου",
        f"<p>Ida Holm<p>Translated by Eva Lind<p>Nordlicht Verlag, 2006<p>326 pages<p>ISBN {isbn(13)}",
    ),
    titled("Lumo Torch 300 with case", "<p>Shop all Lumo<p>EAN: 5012345678900"),
    titled("Sodium hydroxide", f"<p>CAS number: {LYE}<p>Synonyms: Caustic soda; Lye"),
    titled("Sodium hydroxide", f"<p>CAS number: {LYE}"),
    titled("Natriumhydroxid", f"<p>CAS-Nummer: {LYE}"),
    data(
        {"@type": "Person", "name": "Ann Quillfeather", "email": ANN, "alternateName": "Annie", "brand": "AQ"}
    ),
    data({"@type": "Person", "name": "Ann Thistlewood", "email": ANN}),
    data({"@type": "Person", "name": "Ann Quillfeather", "email": ANN}),
]
WRITERS = ["Ann Quillfeather", "Bob Marsh"]
CASES = {
    "its own item": (isbn(1), {"authors": WRITERS, "year": 2019, "publisher": "=Heron Press"}),
    "an edition in the item of another": (isbn(2), {"authors": WRITERS, "publisher": "=Heron Press"}),
    "a byline and labels": (isbn(3), {"authors": ["Rosa Tan"], "year": 2011, "publisher": "Nordlicht"}),
    "an edition on the page of another": (isbn(4), {"authors": ["Rosa Tan"], "publisher": "Nordlicht"}),
    "an edition of another publisher": ("9783161484100", {"authors": ["Rosa Tan"]}),
    "citation tags": (
        "10.1234/tides",
        {"authors": ["Mia Lee", "Jon Berg"], "year": 2020, "journal": "Coastal Letters"},
    ),
    "a cited paper": (
        "10.1234/sediment",
        {"authors": ["C. N. Okafor", "J. van der Berg"], "year": 2004, "journal": "J Coast Res"},
    ),
    "a product": (KIT, {"brand": "Lumo"}),
    "a related product": (LENS, {}),
    "a variant": (RED, {"brand": "Softex"}),
    "the fuller page": (isbn(5), {"authors": ["Ida Holm"], "year": 2001, "publisher": "Old House"}),
    "pages are not mixed": (isbn(6), {"authors": ["Tom Reed"], "publisher": "New House"}),
    "a row": (isbn(7), {"authors": ["Eva Lind"], "year": 1999}),
    "a row with an empty cell": (isbn(8), {"year": 2008}),
    "a reviewer is no author": (isbn(9), {}),
    "a masthead": ("10.1234/heat", {"year": 2012, "journal": "Urban Climate Letters"}),
    "labels without colons": (isbn(10), {"authors": ["Ida Holm"], "year": 2024, "publisher": "Old House"}),
    "the volume of a chapter": (isbn(11), {"year": 2016, "publisher": "Old House"}),
    "a crowded byline, a date and a copyright notice": (
        "10.1234/ice",
        {"authors": ["Mia Lee", "Jon Berg"], "year": 2018, "journal": "Journal of Cold Rivers"}
        | {"publisher": "Northern Hydrology Society"},
    ),
    "a title is no year": (isbn(12), {}),
    "a volume is no part of the journal, nor a label of the first author": (
        "10.1234/crabs",
        {"authors": ["M. Lee", "J. Berg"], "et_al": True, "year": 2018, "journal": "Salt Marsh Studies"},
    ),
    "no labels": (isbn(13), {"authors": ["Ida Holm"], "year": 2006, "publisher": "Nordlicht Verlag"}),
    "a link to the brand": ("05012345678900", {"brand": "Lumo"}),
    "a person": (ANN, {}),
}


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    pages = [(f"https://site{number}.example/", page) for number, page in enumerate(PAGES)]
    return write_warc(tmp_path_factory.mktemp("crawl") / "a.warc.gz", pages)


@pytest.fixture(scope="module")
def out(crawl, tmp_path_factory):
    ibex.harvest(crawl, out := tmp_path_factory.mktemp("facts"), workers=1)
    return out


def facts_in(out):
    return {row["id"]: {name: row[name] for name in FACTS.names if row.get(name)} for row in table(out)}


@pytest.mark.parametrize(("identifier", "expected"), CASES.values(), ids=CASES)
def test_a_fact_goes_to_the_thing_that_it_describes(out, identifier, expected):
    assert facts_in(out)[identifier] == expected


@pytest.mark.parametrize(
    "text",
    [
        "Lee, Mia, Berg, Jonas",
        "LEE, Mia; BERG, Jonas.",
        "Mia Lee (1) , Jonas Berg (2)",
        "Mia Lee *ab and Jonas Berg *c",
        "Mia Lee, Jonas Berg, Eva Kurz, (Translator)",
        "Mia Lee, Jonas Berg, Universidade Federal do Pará",
    ],
)
def test_marks_roles_and_affiliations_are_no_authors(text):
    assert people_in(text) == ["Mia Lee", "Jonas Berg"]


@pytest.mark.parametrize(
    ("identifier", "body"),
    [
        ("10.1234/m.4", "<p>Mia Lee<p>University of Kiel<p>Jonas Berg<p>Instituto Oceanográfico<p>DOI: {}"),
        ("10.1234/m.4", "<p><a href=/a>Mia Lee</a><sup>*</sup>, […], <a href=/b>Jonas Berg</a><p>DOI: {}"),
        (isbn(1), "<p>by <a href=/a>Mia Lee</a> <i>(Author),</i> <a href=/b>Jonas Berg</a><p>ISBN: {}"),
        (isbn(1), "<table><tr><td>Author<td>Lee, Mia<tr><td>Author<td>Berg, Jonas<tr><td>ISBN<td>{}</table>"),
    ],
)
def test_a_printed_list_of_authors_is_whole(tmp_path, identifier, body):
    html = titled("Salt marsh recovery after dike removal", body.format(identifier))
    warc = write_warc(tmp_path / "a.warc.gz", [("https://library.example/4", html)])
    ibex.harvest(warc, tmp_path / "out", workers=1)
    assert facts_in(tmp_path / "out")[identifier]["authors"] == ["Mia Lee", "Jonas Berg"]


def test_a_list_of_authors_that_was_cut_says_so(out):
    assert "author = {Lee, M. and Berg, J. and others}," in cli("export", out, "--format", "bibtex").stdout
    assert "M. Lee | J. Berg et al.\n" in cli("lookup", out, "10.1234/crabs").stdout


def test_lookup_finds_aliases_and_shows_facts(out):
    for query in ("Natriumhydroxid", "caustic soda", "hydroxid"):
        [match] = ibex.lookup(out, query)
        assert (match.id, match.name) == (LYE, "Sodium hydroxide")
    assert sorted(match.aliases) == ["Caustic soda", "Lye", "Natriumhydroxid"]
    assert (
        "authors     Ann Quillfeather | Bob Marsh\n  year        2019" in cli("lookup", out, isbn(1)).stdout
    )


@pytest.mark.parametrize("command", [["export"], ["lookup", isbn(1)]])
def test_csv_has_the_facts_as_harmless_cells(out, command):
    rows = csv.DictReader(io.StringIO(cli(command[0], out, *command[1:], "--format", "csv").stdout))
    row = next(row for row in rows if row["id"] == isbn(1))
    assert (row["authors"], row["year"], row["publisher"]) == (" | ".join(WRITERS), "2019", "'=Heron Press")


@pytest.mark.filterwarnings("ignore::pandas.errors.Pandas4Warning")
def test_fastparquet_reads_the_lists(out):
    rows = pd.read_parquet(out / "entities", engine="fastparquet").set_index("id")
    assert (rows.authors[isbn(1)], rows.year[isbn(1)], rows.authors[LENS]) == (WRITERS, 2019, None)


def test_a_forgotten_person_is_no_author_and_the_others_stay(out, crawl, tmp_path):
    copy = shutil.copytree(out, tmp_path / "out")
    ibex.forget(copy, ANN, names=["Caustic Soda"])
    for _ in ("in place", "after a rerun"):
        facts = facts_in(copy)
        assert facts[isbn(1)] == {"authors": ["Bob Marsh"], "year": 2019, "publisher": "=Heron Press"}
        assert sorted(facts[LYE]["aliases"]) == ["Lye", "Natriumhydroxid"]
        assert holders(copy) == holders(copy, "caustic") == set()
        ibex.harvest(crawl, copy, replace=True, workers=1)


def test_a_released_harvest_has_null_facts_beside_new_ones(out, tmp_path):
    old = unpack(SAMPLES / "harvest-1-rows-1.zip", tmp_path) / "out"
    [match] = ibex.lookup(old, "salt marsh")
    assert (match.id, match.authors, match.year) == (min(BOOKS), None, None)
    ibex.merge([old, out], tmp_path / "merged", workers=1)
    assert facts_in(tmp_path / "merged") == facts_in(out) | {min(BOOKS): {}}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lee, M. A., & de la Cruz, J.-P.", ["M. A. Lee", "J.-P. de la Cruz"]),
        ("M. Lee, J.P. O'Neill and K. Łoś", ["M. Lee", "J. P. O'Neill", "K. Łoś"]),
        ("Lee MA, Berg J, et al.", ["M. A. Lee", "J. Berg", "et al."]),
        ("Mia Lee, MD, MPH, Jon Berg, Ph.D.", ["Mia Lee", "Jon Berg"]),
        ("View PDF", []),
        ("Lee, Mia; Berg, Jon", ["Mia Lee", "Jon Berg"]),
        ("Mia Lee1,2, Jon Berg* (Author), Eva Lind (Translator)", ["Mia Lee", "Jon Berg"]),
        ("As we showed in", []),
    ],
)
def test_lists_of_people(text, expected):
    assert people_in(text) == expected


def test_synonyms_end_at_the_next_label_on_their_line():
    assert synonyms_in(["Natronlauge, Ätznatron Gehalt: 50%, zur Analyse"]) == ["Natronlauge", "Ätznatron"]


def test_an_author_is_never_an_address_or_a_placeholder():
    texts = ["ann@uni.example", "https://social.example/ann", "Unknown", "Tide Survey Consortium"]
    assert stated_authors(texts) == ["Tide Survey Consortium"]


@pytest.mark.parametrize(
    ("before", "after", "thing", "expected"),
    [
        (
            "Lee, M. (2004). ",
            ". Coastal Letters, 12(3), 1-9.",
            "paper",
            {"year": 2004, "journal": "Coastal Letters"},
        ),
        (
            "[3] M. Lee, “",
            ",” Tide Res., vol. 2, pp. 1999–2005, 2011.",
            "paper",
            {"year": 2011, "journal": "Tide Res"},
        ),
        ("Lee M. ", ". Tide Res e1002. Retrieved 3 May 2021", "paper", {"journal": "Tide Res"}),
        ("Lee, M.: ", ". Leeds: Heron Press, 1987. ISBN", "book", {"year": 1987, "publisher": "Heron Press"}),
    ],
)
def test_citations(before, after, thing, expected):
    assert around_title(before, after, thing) == {"authors": ["M. Lee"], **expected}


def test_prose_around_a_title_gives_nothing():
    assert around_title("Last week we read ", ", and in 2019 we saw the film.", "book") == {}


def test_any_text_is_read_without_an_error():
    chance = random.Random(0)
    pieces = [
        *"(),.;:&|/ \x1f\ud800é王",
        "Lee",
        "M.",
        "by ",
        "2004",
        "Author",
        "Published",
        " et al",
        "Vol",
        "\n",
    ]
    for number in range(1500):
        lines = ["".join(chance.choices(pieces, k=chance.randrange(12))) for _ in range(3)]
        for thing in ("paper", "book"):
            found = around_title(lines[0], lines[1], thing) | in_source_line(lines[2], thing)
            found |= labelled(lines, range(3), FIELDS_OF_THING[thing]) | {"authors": byline(lines[0])}
            assert decoded(encoded(found)).keys() <= FIELDS_OF_THING[thing]
        if number % 10 == 0:
            body = "".join(f"<p>{line}" for line in lines).encode(errors="replace").decode()
            things = ibex.harvest_page(titled("Harbour at Dusk", f"{body}<p>ISBN {isbn(1)}"))
            assert [each.id for each in things] == [isbn(1)]


def test_a_cited_paper_takes_no_publisher_from_the_links_beside_it(tmp_path):
    entry = (
        "<li><b>Crab burrows change how salt marshes drain</b><br>Ann Roe, Bo Lind<br>"
        "<i>Journal of Tidal Marshes</i>, 2019<br><a href=https://doi.org/10.4617/j.{}>Publisher</a>"
        "<br>PDF Slides</li>"
    )
    page = titled("Publications", "<ul>" + entry.format(101) + entry.format(102).replace("Crab", "Worm"))
    ibex.harvest(write_warc(tmp_path / "a.warc", [("https://lab.example/", page)]), tmp_path / "out")
    rows = pd.read_parquet(tmp_path / "out/entities")
    assert rows["name"].notna().tolist() == [True, True]
    assert rows["publisher"].isna().all()


@pytest.mark.parametrize(
    ("before", "after", "publisher"),
    [
        ("Holm, Ida (2006). ", ". Lonely Heron. ISBN 978", "Lonely Heron"),
        ("Zum Buch: Ida Holm: ", ". Nordlicht, München 2006. 280 Seiten. ISBN 978", "Nordlicht"),
        ("As she says in ", " (Harbour University Press, 2006), it", "Harbour University Press"),
        ("Holm, Ida (2006). ", ". London. ISBN 978", None),
    ],
)
def test_the_publisher_in_a_citation(before, after, publisher):
    facts = around_title(before, after, "book")
    assert (facts["publisher"], facts["year"]) == (publisher, 2006)


def test_a_link_is_no_author():
    assert byline("Author Guidelines") == people_in("Cited By") == []


def test_a_caption_has_no_journal():
    assert around_title("", ". Larvae were imaged for 70 s.", "paper") == {}


@pytest.mark.parametrize(("above", "year"), [("Versions", 2021), ("May 2, 2022", False)])
def test_a_versions_date_is_below_it_unless_dates_come_first(above, year):
    lines = [above, "10.1234/v2", "March 1, 2021", "10.1234/v1"]
    text = VisibleText(Sources("", lines, [], [], "", [], [], [], {}, {"doi": [1, 3]}))
    assert text.date_below(load_types(["doi"])["doi"], Places([1])) == {"year": year}
