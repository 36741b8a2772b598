import pytest

from ibex.attributes.templates.kinds import kind_of
from ibex.attributes.templates.values import captions_in, tidy
from tests.attributes.conftest import by_page
from tests.attributes.sites import FAMILY, Site, site


def wine(r, style):
    day, month, year = r.randint(1, 28), r.choice([3, 5, 10]), r.randint(2015, 2024)
    spelt = {3: "März", 5: "Mai", 10: "Oktober"}[month]
    grapes = r.sample(["Riesling", "Silvaner", "Müller-Thurgau", "Kerner"], r.choice([1, 2, 3]))
    wanted = {
        "Name": (
            None,
            f"{r.choice(['Ürziger', 'Binger', 'Forster'])} {r.choice(['Sonnenuhr', 'Kalb'])} {day}",
        ),
        "Weingut": (["Weingut", "Erzeuger"], f"Weingut {r.choice(FAMILY)}"),
        "Rebsorten": (["Rebsorten", "Rebsorte"], grapes),
        "Alkohol %": (["Alkohol", "Alkoholgehalt"], f"{r.randint(9, 14)},{r.choice([0, 5])} % vol"),
        "Abfüllung": (
            ["Abfüllung", "Abgefüllt am"],
            [f"{day}. {spelt} {year}", f"{day}.{month}.{year}"][style],
        ),
    }
    return wanted, {"Artikelnummer": r.randint(10000, 99999)}


@pytest.mark.parametrize("count", [1, 10])
def test_a_german_vertical(carry, count):
    given, right = carry(site(wine, "a.example", "table"), site(wine, "b.example", "terms", 1, count))
    assert given == right


def test_semicolons_in_a_label_mark_a_list_that_the_page_joins_with_commas(carry):
    made = site(wine, "a.example", "inline", count=20)
    cells = [
        (url, name, "; ".join(x)) for url, page in by_page(made.labels).items() for name, x in page.items()
    ]
    given, right = carry(Site(made.pages, cells), made, same_site=True)
    assert given == right


@pytest.mark.parametrize(
    "date",
    [
        "4. März 2020",
        "1er février 2021",
        "5 de enero de 2019",
        "3 giugno 2018",
        "2024年3月5日",
        "5 марта 2024",
        "maja 2020",
        "June 5, 1850",
        "January 1, 1970",
    ],
)
def test_months_in_other_languages(date):
    assert kind_of([date]) == "date"


def test_captions_with_vowel_signs():
    assert captions_in("विभाग: कृषि | राशि: ₹500")[-1] == "राशि:"


@pytest.mark.parametrize(
    ("text", "value"), [(": > 12 V", "> 12 V"), (">99% |", ">99%"), ("> Books", "Books")]
)
def test_a_lower_bound_keeps_its_sign(text, value):
    assert tidy(text) == value
