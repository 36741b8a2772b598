import json
import shutil
from collections import Counter

import lxml.html
import pytest

from ibex.stats import report, write_html
from ibex.stats.page.figures import Scale, world_map
from ibex.stats.places import gs1_place
from tests.stats.browser import chromium
from tests.stats.known import ENTITIES, MENTIONS, PEOPLE, PRODUCTS, TYPES, save

# Shows the report in a frame of a phone's width, clicks in it, and writes down what it saw.
DRIVER = """<pre id="seen"></pre><script>
function look(page) {
  const table = page.querySelector("#products .chart"), buttons = table.querySelectorAll("button");
  const after = (column) => {
    buttons[column].click();
    return [...table.tBodies[0].rows].map((row) => row.cells[column].textContent);
  };
  seen.textContent = JSON.stringify({
    sorted: [after(0), after(1), after(1)],
    title: page.title,
    images: page.images.length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    mapWidth: page.querySelector(".map").clientWidth,
  });
}
</script><iframe src="report.html" width="360" onload="look(this.contentDocument)"></iframe>"""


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
    assert "@" not in text.replace("@media", "") and "%40" not in text
    assert PEOPLE["x@uni.example"] in tree.xpath("//bdi/text()")
    assert not tree.xpath("//@src | //@href") and "url(" not in text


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


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_a_browser_tables_sort_names_do_nothing_and_a_phone_is_wide_enough(page):
    driver = page.with_name("driver.html")
    driver.write_text(DRIVER)
    dom = chromium(driver, "--allow-file-access-from-files", "--dump-dom")
    seen = json.loads(lxml.html.fromstring(dom).get_element_by_id("seen").text)
    countries = Counter(country for _, country in PRODUCTS.values())
    rising = list(map(str, sorted(countries.values())))
    assert seen["sorted"] == [sorted(countries, key=str.lower), rising[::-1], rising]
    assert seen["title"].endswith("ibex harvest report")
    assert (seen["images"], seen["overflow"]) == (0, 0)
    assert seen["mapWidth"] > 250
