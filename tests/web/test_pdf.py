"""What a PDF's text layer becomes in the page model."""

import io
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

import ibex
from benchmarks.typesetting import BOLD, STYLES, Sheet
from ibex.errors import PageRefused
from ibex.web import Page

TITLE = "Tidal mixing shapes the growth of kelp in northern fjords"
PROSE = "The water of the outer basin was sampled at every tide of one year."
REFERENCES = [
    f"Berg A, Lund {'BCDE'[number % 4]}. {subject} along the coast{' of northern Norway' * (number % 3)}. "
    f"J Tidal Res. 2019;{number}:33-41. doi:10.5555/j.tidal-res.2019.{number:02}.x"
    for number, subject in enumerate(["Kelp forests in winter", "The return of the sea urchin"] * 45)
]


def text_of(element):
    return " ".join(" ".join(element.itertext()).split())


def page_of(sheet):
    return Page("https://a.example/a.pdf", sheet if isinstance(sheet, bytes) else sheet.pdf(), kind="pdf")


def blocks_of(sheet):
    blocks = page_of(sheet).document.blocks
    return [blocks.line(block) for block in range(len(blocks))]


def names_in(sheet):
    return {thing.id: thing.name for thing in ibex.harvest_page(page_of(sheet).body)}


def paper(stated_title="untitled", journal="Tidal Research", imprint="doi:10.5555/tides.2021.7"):
    sheet = Sheet(stated_title).lines(journal, size=20).lines(f"{journal} 12 (2021) 33-41", imprint, size=8)
    sheet.lines("Tidal mixing shapes the growth of kelp", "in northern fjords", size=17, font=BOLD)
    sheet.lines("Anna Berg, Ole Lund, Kari Moen and Per Vik", size=17)
    return sheet.lines("Introduction", size=12, font=BOLD).lines(*[PROSE] * 12)


@pytest.mark.parametrize("style", STYLES)
def test_each_reference_is_one_block_over_columns_and_pages(style):
    blocks = blocks_of(Sheet().references(REFERENCES, STYLES[style]))
    expected = [STYLES[style].marker.format(number) + text for number, text in enumerate(REFERENCES, 1)]
    assert [block for block in blocks if not block.startswith("Tidal Research")] == expected


def test_a_paper_names_its_own_doi_and_those_that_it_cites():
    names = names_in(paper().references(REFERENCES[:9], STYLES["numbered"]))
    assert len(names) == 10
    assert names["10.5555/tides.2021.7"] == TITLE
    assert names["10.5555/j.tidal-res.2019.03.x"] == "The return of the sea urchin along the coast"


@pytest.mark.parametrize("stated", ["", "untitled", "Microsoft Word - draft7.doc", "Introduction", TITLE])
@pytest.mark.parametrize("journal", ["Tidal Research", "Coastal and Estuarine Research in the Far North"])
def test_the_title_is_neither_the_journal_nor_the_authors_nor_a_file(stated, journal):
    page = page_of(paper(stated, journal))
    assert page.document.title == text_of(page.tree.find(".//h1")) == TITLE
    assert "Introduction" in map(text_of, page.tree.iter("h2"))


@pytest.mark.parametrize(
    ("end", "kept"),
    [
        ('<super size="10">1</super>', ""),
        ('<super size="10">a,*</super>', ""),
        (" [version 2; peer review: 2 approved]", ""),
        (' per km<super size="10">2</super>', " per km2"),
        (" with [Fe(CN)6]", " with [Fe(CN)6]"),
    ],
)
def test_a_title_has_no_footnote_mark_and_no_editors_note(end, kept):
    file, styles = io.BytesIO(), getSampleStyleSheet()
    body = [Paragraph(text, styles["Normal"]) for text in ("doi:10.5555/own1", PROSE * 8)]
    SimpleDocTemplate(file).build([Paragraph(TITLE + end, styles["Title"]), *body])
    assert page_of(file.getvalue()).document.title == TITLE + kept
    if not kept:
        assert names_in(file.getvalue()) == {"10.5555/own1": TITLE}


@pytest.mark.parametrize(
    "doi", ["10.5555/own1", "10.5555/(sici)1097-4571(199806)49:8<693::aid-a4>3.0.co;2-0"]
)
def test_the_own_doi_is_named_by_the_title_and_not_by_the_licence_beside_it(doi):
    licence = (
        "Tidal Research (2014), 26:1, 147-154. Tidal Society 2013. The online version of this paper may be",
        f"copied and shared under the conditions of an open licence for all readers. doi:{doi}",
    )
    sheet = Sheet().lines(*licence, size=8).lines(TITLE, size=17, font=BOLD).lines(*[PROSE] * 12)
    [item] = page_of(pdf := sheet.pdf()).document.items
    assert (item.text("name"), names_in(pdf)) == (TITLE, {doi: TITLE})


@pytest.mark.parametrize(
    ("line", "is_own"),
    [
        ("Kelp forests in winter. https://doi.org/10.5555/a1", False),
        ("Our data are stored at doi: 10.5555/a1", False),
        ("DOI: 10.5555/a1", True),
        ("To link to this article: http://dx.doi.org/10.5555/a1", True),
        ("Tidal Research 12 (2021) 33-41, doi:10.5555/a1", True),
    ],
)
def test_a_doi_in_the_body_of_the_title_page_may_be_another_works(line, is_own):
    sheet = Sheet().lines(TITLE, size=17, font=BOLD).lines(*[PROSE] * 5).lines(line)
    assert ("citation_doi" in page_of(sheet).document.first_meta) == is_own


def test_a_stated_title_decides_between_large_lines():
    sheet = Sheet(TITLE).lines("Papers from the spring meeting of the society", size=18)
    assert page_of(sheet.lines(TITLE, size=16).lines(*[PROSE] * 5)).document.title == TITLE


@pytest.mark.parametrize(
    ("imprint", "own"),
    [
        ("https://doi.org/10.5555/Own.1.", "10.5555/own.1"),
        ("doi:10.5555/own Figure doi:10.5555/own.g001", "10.5555/own"),
        ("A comment on Berg A, Lund B. Kelp in winter. doi:10.5555/other", None),
        ("doi:10.5555/one doi:10.5555/another", None),
    ],
)
def test_only_an_imprint_gives_the_own_doi(imprint, own):
    assert page_of(paper(imprint=imprint)).document.first_meta.get("citation_doi") == own


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("doi:10.5555/j.", "tides.2021.7 and", "doi:10.5555/j.tides.2021.7 and"),
        ("doi:10.", "5555/abc1", "doi:10.5555/abc1"),
        ("10.5555/", "ABC", "10.5555/ABC"),
        ("10.5555/annurev-", "marine-1", "10.5555/annurev-marine-1"),
        ("10.5555/tides.00", "12345", "10.5555/tides.0012345"),
        ("10.5555/abc1.", "Epub 2020", "10.5555/abc1. Epub 2020"),
        ("10.5555/abc1", "PMID: 123", "10.5555/abc1 PMID: 123"),
        ("10.5555/abc1", "and others", "10.5555/abc1 and others"),
        ("10.5555/abc1", "(2019).", "10.5555/abc1 (2019)."),
        ("ISBN 978-0-306-", "40615-7", "ISBN 978-0-306-40615-7"),
        ("CAS 7732-", "18-5", "CAS 7732-18-5"),
        ("CAS 7732", "-18-5", "CAS 7732-18-5"),
        ("from 12", "-18 degrees", "from 12 -18 degrees"),
        ("10.5555/(SICI)49:8<693::AID>3.0.CO;", "2-0", "10.5555/(SICI)49:8<693::AID>3.0.CO;2-0"),
        ("10.5555/abc1;", "2-4", "10.5555/abc1; 2-4"),
        ("anna.berg@", "uni.example", "anna.berg@uni.example"),
        ("anna@uni.", "example today", "anna@uni.example today"),
        ("anna@uni.ac.", "example", "anna@uni.ac.example"),
        ("anna@uni.example", "ole.lund@uni.example", "anna@uni.example ole.lund@uni.example"),
        ("anna@uni.example", "12 Quay Street", "anna@uni.example 12 Quay Street"),
        ("10.5555/abc1", "10.5555/abc2", "10.5555/abc1 10.5555/abc2"),
        ("tempera-", "ture", "temperature"),
        ("basin-", "water", "basin-water"),
        ("non-", "European", "non-European"),
        ("pre-", "and post-war", "pre- and post-war"),
    ],
)
def test_a_line_that_ends_within_a_word_or_an_identifier(end, start, joined):
    assert blocks_of(Sheet().lines(f"{PROSE[:-1]} {end}", start)) == [f"{PROSE[:-1]} {joined}"]


def test_links_italics_and_marks_of_a_flowed_document():
    file, style = io.BytesIO(), getSampleStyleSheet()["Normal"]
    text = 'On <i>Laminaria</i> &lt;b&gt;<super size="6">2</super> <a href="https://doi.org/10.5555/a1">Crossref</a>'
    SimpleDocTemplate(file).build([Paragraph(text, style)])
    assert page_of(file.getvalue()).text.endswith(
        '<p>On <i>Laminaria</i> &lt;b&gt;<sup>2</sup> <a href="https://doi.org/10.5555/a1">Crossref</a></p>'
    )


def test_an_accent_that_is_drawn_apart_from_its_letter():
    assert blocks_of(Sheet().row([(50, "Sundstr¨om")])) == ["Sundström"]
    sheet = Sheet().row([(50, "Munoz and Berg"), (64.5, "˜")])
    assert blocks_of(sheet) == ["Muñoz and Berg"]


def test_a_turned_page_is_read_along_its_text():
    sheet = Sheet()
    sheet.canvas.rotate(90)
    sheet.y = -100
    assert blocks_of(sheet.lines(PROSE[:-1], "and of the next.")) == [f"{PROSE[:-1]} and of the next."]


def test_a_turned_page_has_its_title():
    sheet = Sheet()
    sheet.canvas.rotate(90)
    sheet.y = -100
    assert page_of(sheet.lines(TITLE, size=17).lines(*[PROSE] * 4)).document.title == TITLE


@pytest.mark.parametrize("alignment", ["TOP", "MIDDLE"])
def test_the_cells_of_a_row_may_differ_in_height(alignment):
    rows = [
        ["Component", "CAS No", "Share"],
        ["Sodium lauryl ether sulfate", "68585-34-2", "10"],
        ["Water", "7732-<br/>18-5", "70"],
        ["Methanol", "67-56-1", "less than one part in a hundred"],
    ]
    file, style = io.BytesIO(), getSampleStyleSheet()["Normal"]
    cells = [[Paragraph(text, style) for text in row] for row in rows]
    SimpleDocTemplate(file).build(
        [Table(cells, [90, 90, 70], style=[("VALIGN", (0, 0), (-1, -1), alignment)])]
    )
    read = [list(map(text_of, row)) for row in page_of(file.getvalue()).tree.iter("tr")]
    assert read == [[text.replace("<br/>", "") for text in row] for row in rows]


def test_a_table_keeps_its_header_on_each_page():
    file, rows = io.BytesIO(), [["Component", "CAS No", "Share"], *[["Toluene", "108-88-3", "10"]] * 60]
    SimpleDocTemplate(file).build([Table([*rows, ["Methanol", "67-56-1", ""]], 150, repeatRows=1)])
    tables = page_of(file.getvalue()).tree.findall(".//table")
    assert [text_of(table.find(".//tr")) for table in tables] == ["Component CAS No Share"] * 2
    assert names_in(file.getvalue()) == {"108-88-3": "Toluene", "67-56-1": "Methanol"}


@pytest.mark.parametrize(
    "field",
    [
        [[(50, "Product name"), (180, ":"), (200, "Ethyl acetate")]],
        [[(50, "Product identifier"), (200, "Ethyl acetate")]],
        [[(50, "1.1 Product identifier")], [(50, "Trade name: Ethyl acetate")]],
        [[(50, "Chemical name: N/A")], [(50, "Proper shipping name: Ethyl acetate")]],
        [[(50, "Revision: 3 Product name: Ethyl acetate Product code: 1234")]],
        [[(50, "1. PRODUCT NAME AND COMPANY")], [(50, "Product Name Ethyl acetate")]],
        [[(50, "TRADE NAME AND SYNONYMS ........ Ethyl acetate")]],
        [[(50, "Name: Heron Ltd")], [(50, "Identity (as on the label): Ethyl acetate")]],
        [[(50, "Trade name"), (200, "Synonyms")], [(50, "Ethyl acetate"), (200, "Acetic ester")]],
        [
            [(50, "1.1 Product identifier")],
            [(50, "Product form"), (200, "Substance")],
            [(50, "Name"), (200, "Ethyl acetate")],
        ],
    ],
)
def test_a_data_sheet_has_its_product_as_its_title(field):
    sheet = Sheet().lines("SAFETY DATA SHEET", size=18, font=BOLD)
    for row in field:
        sheet.row(row)
    page = page_of(sheet.skip().lines(*[PROSE] * 3).row([(50, "CAS number:"), (200, "141-78-6")]))
    assert page.document.title == "Ethyl acetate"
    assert blocks_of(page.body)[-1] == "CAS number: 141-78-6"
    assert names_in(page.body) == {"141-78-6": "Ethyl acetate"}


@pytest.mark.parametrize(
    ("kind", "product"),
    [
        ("Safety data sheet according to Regulation (EC) No. 1907/2006 (REACH)", "Na-EDTA"),
        ("S A F E T Y  D A T A  S H E E T", "No. 2 fuel oil"),
        ("MSDS", "Nitric acid 1:1"),
    ],
)
def test_a_data_sheet_is_known_however_it_is_headed(kind, product):
    sheet = Sheet().lines(kind, size=14).lines(f"Product name: {product}").lines(*[PROSE] * 3)
    assert page_of(sheet).document.title == product


@pytest.mark.parametrize(
    ("title", "imprint"), [("SDS-PAGE of kelp proteins", "2021"), ("Kelp cells in SDS", "doi:10.5555/own1")]
)
def test_a_paper_on_sds_is_no_data_sheet(title, imprint):
    sheet = Sheet().lines(title, size=17).lines(imprint, size=8).lines(*[PROSE] * 5)
    assert page_of(sheet.lines("Substance: Glycine")).document.title == title


def test_a_data_sheet_without_such_a_field_has_its_product_in_large_type():
    sheet = Sheet().lines("Heron", size=24).lines("Safety data sheet", size=18).lines("Acetone", size=14)
    sheet.lines("Supplier: Heron Ltd").lines(*[PROSE] * 3, "Acetone is flammable.")
    assert page_of(sheet).document.title == "Acetone"


def test_a_form_that_draws_its_labels_first():
    sheet = Sheet().lines("Colour:", "Odour:")
    sheet.y += 36
    assert blocks_of(sheet.line("none", x=200).line("sweet", x=200)) == ["Colour: none", "Odour: sweet"]


WORDS = st.sampled_from(["a", "-", "1.", "[2]", "Name:", ":", "10.5555/", "¨", "x@", "Kelp", "<", PROSE])
PLACED = st.tuples(WORDS, st.integers(0, 50), st.integers(0, 12), st.sampled_from([0.01, 6, 10, 10, 20]))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(PLACED, max_size=30))
def test_text_in_any_place_is_read(placed):
    sheet = Sheet().line("Start")
    for text, x, y, size in placed:
        sheet.y = 700 - 6 * y
        sheet.line(text, size, x=10 * x)
    assert "Start" in blocks_of(sheet)[0]


def test_changed_bytes_give_text_or_a_refusal_but_no_crash():
    noise, whole = (
        random.Random(1),
        Sheet(pageCompression=0).references(REFERENCES[:5], STYLES["hanging"]).pdf(),
    )
    for _ in range(100):
        damaged = bytearray(whole)
        for _ in range(10):
            damaged[noise.randrange(len(whole))] = noise.choice(b"0123456789-. ()/\xff")
        try:
            assert page_of(bytes(damaged)).text.startswith("<!doctype html>")
        except PageRefused as refusal:
            assert "crashed" not in str(refusal)
