from collections import defaultdict

import pytest

from ibex.attributes.extraction.sites import read_site
from ibex.attributes.learning.seeds import learn_seed
from ibex.attributes.likeness.knowledge import Knowledge
from ibex.attributes.likeness.ranking import shipped_weights
from ibex.attributes.model import Model
from ibex.attributes.templates.flattening import nodes_of
from ibex.web import Page


def page_nodes(site):
    return [nodes_of(Page.from_text(html, url), {}) for url, html in site.pages]


def by_page(labels):
    pages = defaultdict(dict)
    for url, attribute, value in labels:
        pages[url].setdefault(attribute, []).append(value)
    return dict(pages)


@pytest.fixture(scope="session")
def carry():
    """Learn from ten pages of one site, read another, and return what was given and what is right."""

    def run(seed_site, target, same_site=False):
        labels = by_page(seed_site.labels)
        seed = learn_seed("seed", [(page, labels[page.url]) for page in page_nodes(seed_site)[:10]])
        known = Knowledge(Model([seed]))
        read = read_site("seed" if same_site else "other", page_nodes(target), [known], shipped_weights())
        given = {page.url: {name: values for name, (values, _) in found.items()} for page, found in read}
        return given, by_page(target.labels)

    return run
