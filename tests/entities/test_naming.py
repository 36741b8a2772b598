"""Which text on a page names an identifier."""

import json
from collections import Counter

import pytest

from ibex import harvest_page
from ibex.entities.extraction import Extraction
from ibex.entities.names import model
from ibex.errors import UsageError
from ibex.ids import load_types
from ibex.web import Page
from tests.entities.example import isbn
from tests.entities.pages import read

DOI, ISBN, EAN = "10.4617/geo.77", "9781856524681", "4006381333931"
TITLE = "Silt transport in braided upland streams"


@pytest.mark.parametrize(
    "citation",
    [
        pytest.param(
            "Ferrow, T. J., & Ilves, M. (2017). {}. <i>Harbour Research</i>, 10(9), 942–950.", id="apa"
        ),
        pytest.param("Ferrow TJ, van der Ilves M, et al. {}. Harbour Res. 2015;8(3):311-9.", id="vancouver"),
        pytest.param("[3] T. Ferrow and M. Ilves, “{},” in Proc. Harbour Conf., 2019, pp. 1–9,", id="ieee"),
        pytest.param(
            "Ferrow, Tessa, and Mart Ilves. “{}.” <i>Harbour Research</i> 10.9 (2017): 942.", id="mla"
        ),
        pytest.param(
            "Ferrow, T. and Ilves, M., 2017. {}. Harbour Research, 10(9), pp.942-950.", id="harvard"
        ),
        pytest.param("Ferrow, T. & Ilves, M. {}. <i>Harb. Res.</i> <b>10</b>, 942–950 (2017).", id="nature"),
        pytest.param("Ferrow, T. J.; Ilves, M. {}. <i>J. Harb. Res.</i> <b>2017</b>, 10, 942.", id="acs"),
        pytest.param("T. J. Ferrow and M. Ilves, {}, Phys. Harb. B 396, 606 (1992).", id="aps"),
        pytest.param(
            "Tessa Ferrow, Mart Ilves, and Ola Strand. 2017. {}. In Proceedings of Harbours. ACM.", id="acm"
        ),
        pytest.param("Ferrow T, Ilves M (2017) {}. Harb Res 10:942–950.", id="springer"),
        pytest.param(
            "Ferrow, Tessa; Ilves, Mart: {}. In: Hafenforschung 10 (2017), S. 942–950.", id="german"
        ),
        pytest.param("Ferrow, Tessa (2017): {}, in: Hafenforschung 10, S. 942.", id="german-year"),
        pytest.param(
            "More information: Tessa J. L. Ferrow et al. {}, <i>Journal of the Harbours</i> (2019).",
            id="news",
        ),
        pytest.param('Ferrow, T. (May 2017). "{}". Harbour Research. 10 (9): 942.', id="wikipedia"),
        pytest.param("{}. T. Ferrow, M. Ilves. Harb. Res. 2017, 10, 942.", id="title-first"),
        pytest.param(
            "<div>T. Ferrow, M. Ilves</div><div>{}</div><div>Harb. Res., 10 (2017), pp. 942-950</div>",
            id="blocks",
        ),
    ],
)
@pytest.mark.parametrize("pointer", [f"doi:{DOI}", f'<a href="https://doi.org/{DOI}">Crossref</a>'])
def test_the_title_inside_a_citation(citation, pointer):
    other = (
        "<li>Orrel, M. (2011). Soils of the marsh and their uses. Fen Notes, 2, 4–9. doi:10.4617/fen.4</li>"
    )
    page = f"<title>Notes</title><h1>Notes</h1><ol>{other}<li>{citation.format(TITLE)} {pointer}</li></ol>"
    assert read(page)[DOI] == TITLE


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(
            "<li>B. Ferro, K. Osei, <i>Coast. Res. Lett.</i> <b>1988</b>, 7, 204. {}Crossref</a>",
            id="no-title",
        ),
        pytest.param(
            "<li>L. Ferro and A. Osei, Nature, 2001, 414, 353 {}CrossRef</a>", id="one-word-journal"
        ),
        pytest.param(
            "<h2>Set your own limits</h2><p>Tell your friends that you will be away from it. While people "
            "{}often expect an answer at once</a>, most of them are glad to wait for a while.</p>",
            id="running-text",
        ),
        pytest.param(
            "<p>A paper that came out last week in {}Frontiers in Harbour Ecology</a> says that the birds "
            "are coming back to the old docks at last.</p>",
            id="journal-in-running-text",
        ),
    ],
)
def test_a_reference_without_a_title_gets_no_name(source):
    page = "<title>Phones</title><h1>Phones</h1>" + source.format(f'<a href="https://doi.org/{DOI}">')
    assert read(page) == {DOI: None}


@pytest.mark.parametrize(
    ("title", "field", "name"),
    [
        ("Dead by Dawn by Mina Orrel (Paperback)", f"ISBN {ISBN}", "Dead by Dawn"),
        ("Dead by Dawn (Hardcover)", f"ISBN {ISBN}", "Dead by Dawn"),
        ("The Long War, 1492-1793", f"ISBN {ISBN}", "The Long War, 1492-1793"),
        ("Kalte Asche : Roman / Mina Orrel", f"ISBN {ISBN}", "Kalte Asche"),
        ("1984", f"ISBN {ISBN}", "1984"),
        ("Buy Oak Ladle 30 cm online", f"EAN {EAN}", "Oak Ladle 30 cm"),
        ("Acetone, ACS reagent, ≥99.5%, 500 mL", "CAS 67-64-1", "Acetone"),
        ("Eisen(III)-chlorid wasserfrei 250 g", "CAS 7705-08-0", "Eisen(III)-chlorid"),
        ("1,4-Dioxane for synthesis", "CAS 123-91-1", "1,4-Dioxane"),
        ("WODA AMONIAKALNA 3% czysta", "CAS 1336-21-6", "WODA AMONIAKALNA"),
    ],
)
def test_a_name_is_the_things_own(title, field, name):
    assert list(read(f"<title>{title} | Corner Store</title><h1>{title}</h1><p>{field}</p>").values()) == [
        name
    ]


@pytest.mark.parametrize(
    ("source", "name"),
    [
        pytest.param("<p>Vellacourt, Priya</p><p>pv12@uni.example</p>", "Priya Vellacourt", id="last-first"),
        pytest.param(
            "<p>Prof. Dr. med. Jörg Müller<br>Leiter<br>jmueller@uni.example</p>", "Jörg Müller", id="umlaut"
        ),
        pytest.param(
            "<p>By Ines Calder</p>" + "<p>Text.</p>" * 500 + "ines.calder@uni.example",
            "Ines Calder",
            id="far",
        ),
        pytest.param(
            "<p>Ann Roe (ar@uni.example) and Bo Lind (bl@uni.example)</p>", "Ann Roe", id="two-in-a-line"
        ),
        pytest.param("<h3>山田 太郎</h3><p>t.yamada@uni.example</p>", "山田 太郎", id="other-script"),
        pytest.param(
            "<h2>Ines<br>Calder</h2><p>Partner</p><p>ines@uni.example</p>", "Ines Calder", id="two-lines"
        ),
        pytest.param(
            "<p>Berlin Von Ines Calder</p><p>ines.calder@uni.example</p>", "Ines Calder", id="after-a-place"
        ),
        pytest.param("<p>박선희 기자</p><p>shpark@uni.example</p>", "박선희", id="title-after"),
        pytest.param("<h3>Senior Research Fellow</h3><p>u77@uni.example</p>", None, id="job-title"),
        pytest.param("<p>Ines Calder</p><p>Lost property: umbrellas@uni.example</p>", None, id="misfit"),
        pytest.param("<h2>Happy Kitchen</h2><p>happykitchen@uni.example</p>", None, id="brand"),
    ],
)
def test_an_address_is_named_after_a_person_or_not_at_all(source, name):
    assert next(iter(read(source).values())) == name


@pytest.mark.parametrize(
    ("source", "name"),
    [
        pytest.param(
            "<table><tr><th colspan=2>Niobium</th></tr>"
            + "<tr><th>Thermal expansion</th><td>7.3</td></tr>" * 40
            + "<tr><th>CAS number</th><td>7440-03-1</td></tr></table>",
            "Niobium",
            id="infobox",
        ),
        pytest.param(
            "<table><thead><tr><th>CAS-Nr.</th><th>Bezeichnung</th><th>Qualität</th></tr></thead>"
            "<tr><td>7757-79-1</td><td>Kaliumnitrat</td><td>reinst</td></tr></table>",
            "Kaliumnitrat",
            id="header-is-no-name",
        ),
        pytest.param(
            "<title>Details</title><h1>Town Library</h1><table><tr><td>Titel</td><td>Kalte Asche</td></tr>"
            f"<tr><td>Verlag</td><td>Tarn</td></tr><tr><td>ISBN</td><td>{ISBN}</td></tr></table>",
            "Kalte Asche",
            id="labelled-field",
        ),
        pytest.param(
            f'<title>Salt Road</title><h1>Salt Road</h1><p>ISBN {ISBN}</p><a href="https://shop.example/{ISBN}">'
            f'Big Shop</a> <a href="https://library.example/{ISBN}">Open Shelves</a>',
            "Salt Road",
            id="links-to-shops",
        ),
        pytest.param(
            f'<title>Big Shop</title><h1>Bestsellers</h1><a href="/book/{ISBN}"><img alt="Salt Road"></a>',
            "Salt Road",
            id="picture",
        ),
        pytest.param(
            f"<title>Big Shop | Oak Ladle</title><h1><a href=/>Big Shop</a></h1>"
            f"<h2>Oak Ladle</h2><p>EAN: {EAN}</p>",
            "Oak Ladle",
            id="logo-as-h1",
        ),
        pytest.param(
            f"<title>Oak Ladle</title><h1>Oak Ladle</h1><h2>Tuotetiedot</h2>"
            f"<p>Paino: 80 g</p><p>EAN: {EAN}</p>",
            "Oak Ladle",
            id="section-heading",
        ),
    ],
)
def test_the_layout_shows_the_name(source, name):
    assert list(read(source).values()) == [name]


@pytest.mark.parametrize(
    "citation",
    [
        pytest.param(
            'Orrel, Mina (2011). "Peat". In Vasko, Edwin (ed.). <i>{}</i>. Tarn Press. p. 4.', id="chapter"
        ),
        pytest.param("^ Orrel, Mina <i>{}</i>, Tarn-Verlag (1984),", id="no-initials"),
        pytest.param("Orrel, M. (2011). <i>{}</i>. <i>Fen Studies</i>. Tarn Press. pp. 1–9.", id="series"),
    ],
)
def test_a_cited_book_is_what_stands_in_italics(citation):
    title = "Marshes: Soils, Birds and Weather"
    assert read(f"<h1>Notes</h1><ol><li>{citation.format(title)} ISBN {ISBN}</li></ol>") == {ISBN: title}


@pytest.mark.parametrize(
    "card", ['<li data-ean="{code}">{}</li>', '<li><meta itemprop="gtin13" content="{code}">{}</li>']
)
def test_a_card_is_named_by_the_links_that_it_repeats(card):
    names = {EAN: "Oak Ladle 30 cm", "5901234123457": "Brindle Kettle 1.5 l"}
    inner = (
        '<p>New</p><p>-20%</p><a href="/p/{0}"><img src=a.jpg></a><p>Tarn</p><p>In stock</p>'
        '<p><a href="/p/{0}">{1}</a></p><p>12,90 €</p>'
    )
    cards = [card.format(inner.format(code[:3], name), code=code) for code, name in names.items()]
    assert list(read(f"<h1>Kitchen</h1><ul>{''.join(cards)}</ul>").values()) == list(names.values())


def test_a_deeply_indented_line_is_still_short():
    indent = "\n" + " " * 150
    card = "<li><div>{0}{1}{0}</div><div>{0}EAN: {2}{0}</div></li>"
    names = {EAN: "Oak Ladle 30 cm", "5901234123457": "Brindle Kettle 1.5 l"}
    cards = "".join(card.format(indent, name, code) for code, name in names.items())
    assert list(read(f"<h1>Kitchen</h1><ul>{cards}</ul>").values()) == list(names.values())


def test_a_link_around_a_whole_card_gives_its_title():
    card = f"<p>Earth sciences</p><h3>{TITLE}</h3><p>Tessa Ferrow, Mart Ilves</p>"
    assert read(f'<h1>Our work</h1><a href="https://doi.org/{DOI}">{card}</a>') == {DOI: TITLE}


def test_sizes_without_names_take_their_products():
    sizes = f'<script>var shop = {{"variation_gtins": {{"8": "{EAN}", "9": "5901234123457"}}}}</script>'
    assert set(read(f"<title>Oak Ladle - Big Shop</title><h1>Oak Ladle</h1>{sizes}").values()) == {
        "Oak Ladle"
    }


def test_another_products_code_does_not_take_the_headline():
    shop = {"oak-ladle-large": {"ean": EAN}, "salt-road-last-call": {"skus": {ISBN: {"stock": 3}}}}
    source = (
        f"<title>Oak Ladle Large</title><h1>Oak Ladle Large</h1><script>shop = {json.dumps(shop)}</script>"
    )
    assert read(source) == {EAN.zfill(14): "Oak Ladle Large", ISBN: None}


def test_a_piece_of_an_address_is_no_name():
    share = f"<a onclick=\"share('Look at this book', '/the-salt-road-mina-orrel/{ISBN}/')\">Share</a>"
    source = f"<title>The Salt Road: Mina Orrel</title><h1>The Salt Road</h1>{share}"
    assert read(source) == {ISBN: "The Salt Road"}


def test_a_link_may_name_a_volume():
    link = f'<a href="/book/{ISBN}" title="Salt Road. Vol. 3">Salt Ro...</a>'
    assert read(f"<title>Shop</title><h1>Bestsellers</h1>{link}") == {ISBN: "Salt Road. Vol. 3"}


@pytest.mark.parametrize(
    ("source", "name"),
    [
        pytest.param(
            '<script>[{"#name":"given-name","_":"Ines K."},{"#name":"surname","_":"Calder"},'
            '{"type":"email","_":"calderi@uni.example"}]</script>',
            "Ines K. Calder",
            id="two-objects",
        ),
        pytest.param(
            "<p>Jeffrey Calder</p>" + "<p>Text.</p>" * 99 + "jeff.calder@uni.example",
            "Jeffrey Calder",
            id="short-form",
        ),
        pytest.param(
            "<p>Ines Calder</p>" + "<p>Text.</p>" * 99 + "ikcalder@uni.example",
            "Ines Calder",
            id="middle-initial",
        ),
        pytest.param(
            "<p>Ines Calder</p>" + "<p>Text.</p>" * 99 + "ines@inescalder.example",
            "Ines Calder",
            id="own-domain",
        ),
        pytest.param(
            "<p>© 2010, I.Calder. Write to ines.calder@uni.example", "I. Calder", id="initial-touches"
        ),
        pytest.param(
            "<p>[서울] 이재원 기자 = 오늘은 맑겠다.</p>"
            + "<p>내일도 맑겠다.</p>" * 30
            + "jwlee@ilbo.example",
            "이재원",
            id="korean-byline",
        ),
        pytest.param(
            "<p>张敏，李建华等" + "<p>正文。</p>" * 30 + "lijianhua@daxue.example", "李建华", id="no-spaces"
        ),
        pytest.param(
            "<p>Ines Calder<sup>1</sup>, Tom Vale<sup>2</sup></p>"
            + "<p>Text.</p>" * 99
            + "icalder@uni.example",
            "Ines Calder",
            id="affiliation-mark",
        ),
        pytest.param(
            "<strong>Ines Calder</strong><span>Reporter</span> ines.calder@post.example",
            "Ines Calder",
            id="job-touches",
        ),
        pytest.param("<p>通讯作者：何刚，E-mail: hgang@daxue.example", "何刚", id="pinyin"),
    ],
)
def test_an_address_finds_its_owner_elsewhere_on_the_page(source, name):
    assert list(read(source).values()) == [name]


def test_a_video_is_no_doi():
    assert read('<a href="https://media.example/10.7554/886/771b/video1.mp4">Download</a>') == {}


@pytest.mark.parametrize(
    "declaration",
    ['<base href="https://www.shop.example/">', '<link href="https://shop.example/new" rel=canonical>'],
)
def test_a_mirrored_page_trusts_the_links_to_its_own_site(declaration):
    source = f'{declaration}<h1>New</h1><p><a href="https://www.shop.example/book/{ISBN}">The Salt Road</a>'

    mirrored, original = (
        harvest_page(source, f"https://{host}.example/new") for host in ("mirror", "www.shop")
    )
    assert mirrored == original
    assert mirrored[0].name == "The Salt Road"


@pytest.mark.parametrize(
    ("printed", "name"),
    [
        ("Hochdruckreiniger »K 3 Full Control«", "Hochdruckreiniger »K 3 Full Control«"),
        ("Lampe « Brume »", "Lampe « Brume »"),
        ("»Brume« Tischlampe", "»Brume« Tischlampe"),
        ("Copper kettle »", "Copper kettle"),
    ],
)
def test_a_guillemet_keeps_its_partner(printed, name):
    assert read(f"<title>{printed}</title><h1>{printed}</h1><p>EAN {EAN}") == {f"0{EAN}": name}


def test_a_link_may_spell_a_doi_with_references():
    link = "https://doi.org/10.1002/(SICI)1097-4571(199806)49:8&lt;693::AID-ASI4&gt;3.0.CO;2-0"
    assert list(read(f'<a href="{link}">Full text</a>')) == [
        "10.1002/(sici)1097-4571(199806)49:8<693::aid-asi4>3.0.co;2-0"
    ]


OTHER_ISBN = "9781999930417"
OWN_PAGE = f"https://shop.example/book/{ISBN}"


def test_a_link_named_after_a_format_leads_to_the_pages_own_book():
    source = f"""<title>The Salt Road</title><h1>The Salt Road</h1><h2>Staff Favourites</h2>
        <p>ISBN {ISBN}<p><a href="/book/{OTHER_ISBN}">Paperback</a>"""
    assert read(Page.from_text(source, OWN_PAGE)) == {ISBN: "The Salt Road", OTHER_ISBN: "The Salt Road"}


def test_in_a_list_a_link_named_after_a_format_takes_its_records_name():
    source = f"""<title>Our reading list</title><h1>Our reading list</h1>
        <div><h2>The Salt Road</h2><a href="/book/{ISBN}">Paperback</a></div>
        <div><h2>A Year of Tides</h2><a href="/book/{OTHER_ISBN}">Paperback</a></div>"""
    assert read(source) == {ISBN: "The Salt Road", OTHER_ISBN: "A Year of Tides"}


@pytest.mark.parametrize(
    ("title", "body"),
    [
        pytest.param("The Salt Road", "<h2>The Salt Road<span> (Hardcover)</span></h2>", id="as-an-h2"),
        pytest.param("Harbour Lane", "<h2>Welcome</h2><p>Title: The Salt Road", id="not-repeated"),
        pytest.param("Harbour Lane", "<!-- <h2>Harbour Lane</h2> --><p>Title: The Salt Road", id="hidden"),
    ],
)
def test_a_title_needs_a_heading_to_outweigh_the_text(title, body):
    source = f"<title>{title}</title>{body}<p>ISBN {ISBN}"
    assert read(Page.from_text(source, OWN_PAGE)) == {ISBN: "The Salt Road"}


def test_a_model_of_another_format_is_refused(tmp_path, monkeypatch):
    shipped, path = model.load_model(), tmp_path / "model.npz"
    shipped.save(path)
    assert (model.load_model.__wrapped__(path).things.judge.weights == shipped.things.judge.weights).all()
    monkeypatch.setattr(model, "FORMAT", 99)
    with pytest.raises(UsageError, match=r"model\.npz has format 5, .* reads format 99"):
        model.load_model.__wrapped__(path)


def test_other_books_on_a_books_page_keep_their_names_beside_a_link_named_after_a_format():
    others = {isbn(n): f"The {word} Orchard Keeper" for n, word in enumerate(["Red", "Old", "Far"])}
    source = f"<title>The Salt Road</title><h1>The Salt Road</h1><p>ISBN {ISBN}<h2>By the same author</h2>"
    source += "".join(
        f'<div><h3>{name}</h3><a href="/book/{code}">Paperback</a></div>' for code, name in others.items()
    )
    assert read(Page.from_text(source, OWN_PAGE)) == {ISBN: "The Salt Road", **others}


@pytest.mark.parametrize("title", ["<h3>{}</h3>", '<div class="title">{}</div>', "<cite>{}</cite>"])
def test_a_lone_card_with_a_link_named_after_a_format_is_not_the_pages_own_book(title):
    card = f'<div>{title.format("A Year of Tides")}<a href="/book/{OTHER_ISBN}">Paperback</a></div>'
    source = f"<title>The Salt Road</title><h1>The Salt Road</h1><p>ISBN {ISBN}<h2>Also bought</h2>{card}"
    assert read(Page.from_text(source, OWN_PAGE)) == {ISBN: "The Salt Road", OTHER_ISBN: "A Year of Tides"}


def test_names_in_columns_of_preformatted_text_stay_apart():
    source = "<pre>Helena Marsh        Tobias Renwick\nhmarsh@zip.example    trenwick@uni.example</pre>"
    assert read(source) == {"hmarsh@zip.example": "Helena Marsh", "trenwick@uni.example": "Tobias Renwick"}


def test_a_publishers_desk_does_not_take_the_name_of_its_book():
    source = (
        "<title>Day Ferry</title><h1>Day Ferry</h1><dl><dt>Rights</dt><dd>rights7@press.example</dd></dl>"
    )
    assert read(source) == {"rights7@press.example": None}


def test_the_text_that_is_ranked_at_once_is_bounded():
    heading = "<h2>" + "word " * 20_000 + "<br>a<br>b<br>c</h2>"
    covers = "".join(f'<b>word</b><img src="/{isbn(number)}.jpg">' for number in range(400))
    page = Page.from_text(f"{heading}<p>ISBN {ISBN}<p>Hi {covers}", "https://site.example/")
    parts = Extraction.of(list(load_types(["isbn"]).values()))(page, Counter())
    assert sum(len(part.batch.subjects) for part in parts) == 401
    assert max(len(passage[0]) for part in parts for passage in part.batch.passages) < 1500
    assert max(part.batch.characters for part in parts) < 130_000


@pytest.mark.parametrize(
    ("printed", "name"),
    [
        ("Hexane, 2,2,5-trimethyl-", "Hexane, 2,2,5-trimethyl"),
        ("Benzenamine, N-phenyl-", "Benzenamine, N-phenyl"),
        ("Oleic acid, zinc salt, 98%", "Oleic acid, zinc salt"),
        ("Copper(II) sulfate, pentahydrate", "Copper(II) sulfate, pentahydrate"),
        ("Methyl (R)-lactate, 98%", "Methyl (R)-lactate"),
        ("Ethanol, 200 proof, 4-liter bottle", "Ethanol"),
    ],
)
def test_a_chemical_is_not_cut_to_the_name_of_another(printed, name):
    assert read(f"<table><tr><th>Name<th>CAS No.<tr><td>{printed}<td>64-17-5</table>") == {"64-17-5": name}


@pytest.mark.parametrize(
    "name", ["imipramine hydrochloride", "1,2,3-tribromopropane", "hexafluorotitanic acid"]
)
def test_a_chemical_in_a_sentence_is_whole(name):
    assert read(f"<p>The samples were then treated with {name} (CAS 64-17-5) for a day.") == {"64-17-5": name}


@pytest.mark.parametrize("title", ["Dry Season: Inside the Long Drought", "Ruth: A Woman of Grit and Grace"])
def test_a_short_title_is_not_taken_for_the_label_of_its_subtitle(title):
    assert read(f"<title>{title}</title><h1>{title}</h1><p>by Ann Vale<p>ISBN {ISBN}") == {ISBN: title}
