import lxml.html
import pytest

from ibex.stats import report, write_html
from ibex.stats.page.figures import Scale, world_map
from ibex.stats.page.privacy import link_to
from ibex.stats.places import gs1_place
from tests.stats.known import ENTITIES, HOSTILE, MENTIONS, TYPES, save


@pytest.fixture(scope="module")
def page(harvest, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    write_html(harvest, path)
    return path


def test_the_page_shows_the_counts(page, harvest):
    tree = lxml.html.fromstring(page.read_text())
    named = f"{ENTITIES.name.notna().mean():.1%}"
    assert tree.xpath("//dd/text()") == [str(len(ENTITIES)), named, str(MENTIONS.domain.nunique()), "1"]
    assert tree.xpath("//*[@id='map-DE']/title/text()") == ["Germany: 31"]
    assert [tree.get_element_by_id(f"map-{code}").get("class") for code in ("DE", "FR")] == ["s5", "s0"]
    cells = [cell.get("title") for cell in tree.xpath("//*[@class='matrix']//td[text()]")]
    flows = report(harvest, "trade", top=0).replace("unknown", "Unknown").itertuples()
    assert sorted(cells) == sorted(f"{f.product_country} → {f.site_country}: {f.products}" for f in flows)


def test_the_page_holds_no_address_and_loads_nothing(page):
    text = page.read_text()
    tree = lxml.html.fromstring(text)
    assert "@" not in text.replace("@media", "").replace("@container", "") and "%40" not in text
    assert HOSTILE["7732-18-5"] in tree.xpath("//bdi/text()")
    assert not tree.xpath("//@src | //*[not(self::a)]/@href") and "url(" not in text


def test_every_choice_of_type_gives_a_page_even_one_with_no_rows(tmp_path):
    for kind in TYPES:
        entities, mentions = (rows[rows.type == kind][:1] for rows in (ENTITIES, MENTIONS))
        save(tmp_path / kind, entities=entities, mentions=mentions)
        for chosen, count in ((None, "1"), (TYPES[TYPES.index(kind) - 1], "0")):
            write_html(tmp_path / kind, tmp_path / "a.html", type=chosen)
            assert lxml.html.parse(tmp_path / "a.html").xpath("//dd/text()")[0] == count


def test_every_gs1_country_is_on_the_map():
    world = world_map([])
    codes = {gs1_place(f"{prefix:03}99").code for prefix in range(1000)}
    assert codes - set(world["shapes"]) - set(world["points"]) == {None}


def test_shades():
    assert list(map(Scale.up_to(5000).shade, [0, 1, 99, 100, 2999, 5000])) == [0, 1, 1, 2, 4, 5]


@pytest.mark.parametrize(
    ("url", "is_link"),
    [
        ("HTTP://a.example/b?c=d&e", True),
        ("https://blog.example/@ann/a-post", True),
        ("https://social.example/@ann@uni.example", False),
        ("https://a.example/?to=ann%2540uni.example", False),
        ("https://a.example/?to=ann%ef%bc%a0uni.example", False),
        ("https://ann:secret@a.example/", False),
        ("https://a.example/people/0000-0002-1825-009x", False),
        ("https://orcid.org/0000000218250097", False),
        ("https://a.example/\u202e", False),
        ("javascript://a.example/%0Aalert(1)", False),
        ("file:///home/ann/page.html", False),
        (None, False),
    ],
)
def test_a_link_is_a_web_address_that_names_nobody(url, is_link):
    assert link_to(url) == (url if is_link else None)
