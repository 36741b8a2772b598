"""What labels teach, and what they must not."""

import pytest

import ibex
from ibex.attributes.learning.label_search import means_the_same
from ibex.attributes.learning.seeds import learn_seed
from ibex.attributes.model import Model
from tests.attributes.conftest import by_page, page_nodes
from tests.attributes.sites import Site
from tests.warcs import write_warc

PLAIN = ["Night Ferry", "Owls", "The Last Lamplighter", "A Quiet Year", "Winter Light"]
NAMES = ["Ann Lee", "Bo Wu", "Carla Ortiz", "Sam Patel", "Ines Vogel"]
HEADLINE = "<h1>{0}</h1>"
FIELD = "<h1>Item {1}</h1><p><b>Series:</b> {0}</p>"


def page(name, title, main):
    html = f"<title>{title} | Press</title><body><nav><a href='/'>Home</a></nav><main>{main}</main>"
    return f"https://a.example/{name}", html


def shop(values, shown, labels=None):
    pages = [
        page(
            number,
            value if shown.startswith(HEADLINE) else f"Item {number}",
            shown.format(value, number, value.lower())
            + f"<p class=by>by <a href='#'>{NAMES[number % 5]}</a></p><dl><dt>Code</dt><dd>X{number}9</dd>"
            f"<dt>Price</dt><dd>€1{number},50</dd><dt>Published</dt><dd>{number + 1} March 2024</dd></dl>",
        )
        for number, value in enumerate(values)
    ]
    return Site(pages, [(url, "name", x) for (url, _), x in zip(pages, labels or values, strict=True)])


@pytest.mark.parametrize(
    ("shown", "other"),
    [
        pytest.param(HEADLINE, "Rivers, Roads and Rails", id="headline-and-commas"),
        pytest.param(HEADLINE, "Rivers", id="headline"),
        pytest.param(FIELD, "Rivers, Roads and Rails", id="commas"),
    ],
)
def test_a_semicolon_copied_from_the_page_makes_no_list(carry, shown, other):
    seed = shop(["Moss; a History", other, *PLAIN], shown)
    given, right = carry(seed, shop(["Salt & Stone", "Moss; a History", other], shown), same_site=True)
    assert given == right


@pytest.mark.parametrize("separator", ["; ", ", "])
def test_semicolons_still_mark_a_list(carry, separator):
    seed = shop([f"Red{separator}Blue", *PLAIN], FIELD, ["Red; Blue", *PLAIN])
    given, _ = carry(seed, shop([f"Green{separator}Grey"], FIELD), same_site=True)
    assert given == {"https://a.example/0": {"name": ["Green", "Grey"]}}


@pytest.mark.parametrize("same_site", [True, False])
def test_a_chemical_name_in_a_list_keeps_its_comma(carry, same_site):
    seed = shop(["Aceton, Propanon", *PLAIN], FIELD, ["Aceton; Propanon", *PLAIN])
    given, _ = carry(seed, shop(["Sorbinsäure, 2,4-Hexadiensäure", *PLAIN], FIELD), same_site)
    assert given["https://a.example/0"] == {"name": ["Sorbinsäure", "2,4-Hexadiensäure"]}


def test_the_headline_is_learnt_and_other_templates_give_nothing(carry):
    shown = HEADLINE + "<p>A book about {2} and things number {1}.</p>"
    others = [
        page("inks", "Inks", "<h1>Our inks</h1><p>EAN: 4006381333931</p>"),
        page("sam", "Sam", "<h1>Sam Patel</h1><p>Write to Sam about kayaks.</p>"),
    ]
    target = shop(["Salt Marsh", "Lanterns"], shown) + Site(others, [])
    given, right = carry(shop(PLAIN, shown), target, same_site=True)
    assert given == right


@pytest.mark.parametrize(
    "shown",
    [
        pytest.param(FIELD + "<p>Rights: <i>rights{1}@press.example</i></p>", id="another-field"),
        pytest.param(FIELD + "<p>Ask 'tom{1}@press.example' about it.</p>", id="in-a-sentence"),
        pytest.param("<p>desk@press.example</p><p>{0}</p>", id="the-text-before"),
        pytest.param("<p>Ask desk@press.example for {0} or desk@press.example</p>", id="round-the-value"),
        pytest.param("<p><b>{0}</b> (desk@press.example)</p>", id="in-brackets-after"),
        pytest.param("<p id='desk@press.example'>{0}</p>", id="an-element's-name"),
    ],
)
def test_a_model_holds_no_address_that_was_not_labelled(carry, shown):
    site = shop(PLAIN, shown)
    labels = by_page(site.labels)
    seed = learn_seed("a.example", [(outline, labels[outline.url]) for outline in page_nodes(site)])
    assert b"@" not in Model([seed]).to_bytes()
    given, right = carry(site, shop(["Salt Marsh"], shown), same_site=True)
    assert given == right


def test_labelled_addresses_are_learnt(carry):
    seed = shop([f"desk{number}@press.example" for number in range(5)], FIELD)
    given, right = carry(seed, shop(["ann@press.example"], FIELD), same_site=True)
    assert given == right


@pytest.mark.parametrize(
    ("label", "value", "same"),
    [
        ("01/03/2024", "1 March 2024", True),
        ("2024-03-01", "March 1, 2024", True),
        ("02/03/2024", "1 March 2024", False),
        ("01/01/2000", "January", False),
        ("10.5", "€10,50", True),
        ("1299 USD", "$1,299.00", True),
        ("10.5", "€105", False),
        ("$10.5", "€10,50", False),
        ("12.0 kg", "12 lb", False),
        ("Owls", "", False),
    ],
)
def test_days_and_amounts_are_compared_by_meaning(label, value, same):
    assert means_the_same(label, value) is same


def test_evaluate_accepts_the_labels_that_learn_accepts(tmp_path):
    pages = shop(PLAIN, HEADLINE).pages
    crawl, labels = write_warc(tmp_path / "crawl.warc.gz", pages), tmp_path / "labels.csv"
    rows = [f"{url},1{number}.5,0{number + 1}/03/2024" for number, (url, _) in enumerate(pages)]
    labels.write_text("\n".join(["url,price,published", *rows]))
    ibex.attributes.learn(crawl, labels=labels, model=tmp_path / "m.json")
    ibex.attributes.extract(crawl, model=tmp_path / "m.json", out=tmp_path / "out", workers=1)
    evaluation = ibex.attributes.evaluate(tmp_path / "out", labels)
    assert (evaluation.f1, evaluation.whole) == (1, 1)
