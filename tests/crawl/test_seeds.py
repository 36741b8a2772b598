import pytest

from ibex import UsageError
from ibex.crawl.frontier.seeds import read_seeds

SITE = "https://a.example/"


def paths_in(file, *lines):
    file.write_text("".join(f"{SITE}{line}\n" for line in lines))
    return [seed.removeprefix(SITE) for seed in read_seeds([], file)]


@pytest.mark.parametrize(
    ("name", "lines", "paths"),
    [
        ("seeds.txt", ["q?city=Paris, France"], ["q?city=Paris,%20France"]),
        ("seeds.txt", ["q?city=Albany, New York"], ["q?city=Albany,%20New%20York"]),
        ("seeds.txt", ["wiki/Amazon.com,_Inc."], ["wiki/Amazon.com,_Inc."]),
        ("seeds.txt", ["7,114883,title.html"], ["7,114883,title.html"]),
        ("seeds.txt", ["Paris,France", "b"], ["Paris,France", "b"]),
        ("seeds.txt", ["a.html,Shop", "b.html,Blog"], ["a.html", "b.html"]),
        ("seeds.txt", ["a/; Shop", "b; Blog"], ["a/", "b"]),
        ("seeds.txt", ["a.html,Shop", "b.html"], ["a.html", "b.html"]),
        ("seeds.csv", ["a.html,Shop", "b.html,Blog"], ["a.html", "b.html"]),
        ("seeds.csv", ["about,Shop", "q?id=1,7"], ["about", "q?id=1"]),
        ("seeds.csv", ["about,Shop", "news"], ["about", "news"]),
        ("seeds.csv", ["q?ids=1,2", "news"], ["q?ids=1,2", "news"]),
    ],
)
def test_a_comma_is_part_of_an_address_or_ends_it(tmp_path, name, lines, paths):
    assert paths_in(tmp_path / name, *lines) == paths


def test_lines_that_may_be_either_are_refused(tmp_path):
    with pytest.raises(UsageError, match=r"seeds\.txt: .*about, Shop' may be one address or a row"):
        paths_in(tmp_path / "seeds.txt", "about, Shop", "wiki/Paris, France")
