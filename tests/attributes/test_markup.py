import pytest

from ibex.attributes.extraction.markup import stated_by
from ibex.web import Page


def item(name, text, properties="description"):
    return (
        f'<div itemscope itemtype="https://schema.org/Book"><h2 itemprop="name">{name}</h2>'
        f'<p itemprop="{properties}">{text}</p></div>'
    )


@pytest.mark.parametrize(
    ("properties", "expected"), [("description", ["On tides."]), ("description articleBody", None)]
)
def test_an_item_has_its_own_description(properties, expected):
    html = "<title>The Long Tide</title>" + item("Rye", "On bread.")
    html += item("The Long Tide", "On tides.", properties)
    assert stated_by(Page.from_text(html))[1].get("description") == expected
