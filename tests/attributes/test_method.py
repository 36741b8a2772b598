import re

import pytest

from tests.attributes.sites import (
    LAYOUTS,
    Site,
    book,
    car,
    other_pages,
    person,
    player,
    restaurant,
    site,
)


@pytest.mark.parametrize("layout", [layout for layout in LAYOUTS if layout != "bare"])
@pytest.mark.parametrize(("vertical", "style"), [(book, 1), (player, 2), (restaurant, 1), (car, 1)])
def test_carries_attributes_to_another_layout_and_wording(carry, vertical, style, layout):
    given, right = carry(site(vertical, "a.example", "table"), site(vertical, "b.example", layout, style))
    assert given == right


@pytest.mark.parametrize("vertical", [player, restaurant])
def test_needs_no_labels_on_the_other_site(carry, vertical):
    given, right = carry(site(vertical, "a.example", "table"), site(vertical, "b.example", "bare", 1))
    assert given == right


def test_attribute_names_need_no_meaning(carry):
    def renamed(made):
        return Site(
            made.pages, [(url, f"x{len(name)}{name[::-1]}", value) for url, name, value in made.labels]
        )

    given, right = carry(*(renamed(site(restaurant, f"{n}.example", n, 1)) for n in ("table", "breaks")))
    assert given == right


@pytest.mark.parametrize("layout", LAYOUTS)
def test_reads_the_rest_of_the_seed_site(carry, layout):
    whole = site(restaurant, "a.example", layout, count=40)
    given, right = carry(whole, whole + other_pages(restaurant, "a.example"), same_site=True)
    assert given == right


@pytest.mark.parametrize("lists", [1, 6, 60])
def test_lists_and_prose_give_nothing(carry, lists):
    target = site(book, "b.example", "breaks", 1) + other_pages(book, "b.example", lists)
    target.pages.sort(key=lambda page: page[0][::-1])
    given, right = carry(site(book, "a.example", "table"), target)
    assert given == right


def test_each_template_of_a_site_gets_its_own_rules(carry):
    old = site(restaurant, "b.example", "inline", 1, count=30, path="old")
    new = site(restaurant, "b.example", "terms", 2, count=8, path="new", name_tag="h2")
    given, right = carry(site(restaurant, "a.example", "table"), old + new)
    assert given == right


@pytest.mark.parametrize("lacking", ["author", "publisher", "date"])
def test_an_attribute_that_the_site_lacks_gives_nothing(carry, lacking):
    given, right = carry(
        site(book, "a.example", "table"), site(book, "b.example", "breaks", 1, lacking=[lacking])
    )
    assert given == right


@pytest.mark.parametrize("layout", ["table", "inline", "cells", "breaks"])
@pytest.mark.parametrize("same_site", [False, True])
def test_a_page_that_lacks_an_attribute_does_not_get_its_neighbour(carry, layout, same_site):
    full = site(restaurant, "b.example", layout, count=20)
    short = site(restaurant, "b.example", layout, count=3, lacking=["address"])
    short = Site(
        [(f"{url}x", html) for url, html in short.pages], [(f"{u}x", a, v) for u, a, v in short.labels]
    )
    given, right = carry(
        full if same_site else site(restaurant, "a.example", "terms"), short + full, same_site
    )
    assert given == right


def test_a_site_of_another_kind_gives_nothing(carry):
    assert carry(site(car, "a.example", "table"), site(player, "b.example", "breaks"))[0] == {}


def test_a_single_page_is_enough(carry):
    given, right = carry(site(player, "a.example", "table"), site(player, "b.example", "breaks", count=1))
    assert given == right


def pages_of(pattern, rows, names):
    made = Site([], [])
    for number, row in enumerate(rows):
        url = f"https://a.example/{number}"
        made.pages.append((url, f"<title>Shop</title><div class=main>{pattern.format(*row)}</div>"))
        made.labels += [(url, name, value) for name, value in zip(names, row, strict=True)]
    return made


ROWS = [
    (f"{a} {b}", f"{c} House")
    for a in ("Red", "Old", "Tall")
    for b, c in [("Fox", "Elm"), ("Sea Wall", "Oak")]
]
ROWS = [(f"{first} {number}", second) for number in range(3) for first, second in ROWS]


@pytest.mark.parametrize(
    "pattern",
    [
        pytest.param("<p>{} ({})</p>", id="brackets"),
        pytest.param("<p>{}, {}</p>", id="comma"),
        pytest.param("<p>Read {} from {} today</p>", id="in-a-sentence"),
        pytest.param("<p>Name: {} Maker: {}</p>", id="two-labels-in-a-node"),
        pytest.param("<h1>{}</h1><p><b>Maker</b>: {}</p>", id="colon-in-the-value-node"),
    ],
)
def test_values_that_share_a_node_come_out_clean(carry, pattern):
    made = pages_of(pattern, ROWS, ["name", "maker"])
    given, right = carry(made, made, same_site=True)
    assert given == right


def test_a_value_may_run_over_several_nodes(carry):
    made = pages_of("<h1>{}</h1><p>{}</p>", ROWS, ["name", "maker"])
    made.pages[:] = [(url, html.replace(" House", " <i>House</i>")) for url, html in made.pages]
    given, right = carry(made, made, same_site=True)
    assert given == right


def test_a_caption_copied_into_the_label_is_left_out(carry):
    made = pages_of("<h1>{}</h1><p>Maker: {}</p>", ROWS, ["name", "maker"])
    copied = [
        (url, name, f"Maker: {value}" if name == "maker" else value) for url, name, value in made.labels
    ]
    given, right = carry(Site(made.pages, copied), made, same_site=True)
    assert given == right


def test_other_scripts(carry):
    rows = [
        (f"山の本 第{number}巻", f"Издательство {name}") for number in range(7) for name in ("Мир", "Наука")
    ]
    made = pages_of("<h1>{}</h1><p>出版社：{}</p>", rows, ["書名", "出版社"])
    given, right = carry(made, made, same_site=True)
    assert given == right


def test_a_lone_headline_keeps_its_subtitle(carry):
    target = site(book, "b.example", "breaks", count=1)
    (url, html), (_, _, title) = target.pages[0], target.labels[0]
    given, _ = carry(
        site(book, "a.example", "table"), Site([(url, html.replace(title, f"{title}: A Novel"))], [])
    )
    assert given[url]["title"] == [f"{title}: A Novel"]


def test_a_label_that_matches_by_chance_teaches_nothing(carry):
    made = pages_of("<h1>{}</h1><p>{}</p>", ROWS, ["name", "maker"])
    stray = [(url, "colour", "Elm House" if url.endswith("/0") else "Mauve") for url, _ in made.pages]
    given, right = carry(Site(made.pages, made.labels + stray), made, same_site=True)
    assert given == right


@pytest.mark.parametrize("pattern", [r"<b>Ht/Wt:</b> \1/\2<br>", r"<p>\1, \2</p>"])
def test_two_attributes_in_one_node_of_another_site(carry, pattern):
    target = site(player, "b.example", "breaks", 1)
    for number, (url, html) in enumerate(target.pages):
        height, weight = (re.search(f"<b>{label}:</b> (.*?)<br>", html) for label in ("Ht", "Wt"))
        both = re.sub("(.*)@(.*)", pattern, f"{height[1]}@{weight[1]}")
        target.pages[number] = url, html.replace(height[0], both).replace(weight[0], "")
    given, right = carry(site(player, "a.example", "table", 2), target)
    assert given == right


def recipe(r, style):
    minutes = r.choice([20, 25, 30, 45, 50])
    dish = [["Roast", "Spicy", "Baked"], ["Chicken", "Lentil", "Salmon"], ["Soup", "Pie", "Curry"]]
    wanted = {
        "dish": (None, " ".join(map(r.choice, dish))),
        "cook": (["Recipe by", "Chef"], person(r)),
        "total_time": (["Total time", "Takes"], [f"{minutes} minutes", f"0 h {minutes} m"][style]),
        "servings": (["Servings", "Yield"], f"{r.choice([2, 4, 4, 6])}{['', ' portions'][style]}"),
    }
    return wanted, {} if style else {"Prep time": f"{r.randint(5, 15)} minutes"}


def test_a_value_that_shortens_a_known_one_beats_a_value_of_the_same_shape(carry):
    given, right = carry(site(recipe, "a.example", "table", 1), site(recipe, "b.example", "cells"))
    assert given == right
