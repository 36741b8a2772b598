"""The cards above the results: one for each ID that was asked for, or for each type among namesakes."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from ibex.search.entities import Entities, name_key
from ibex.search.ranking.retrieval import Request, Retriever
from ibex.search.store.document import without_cut_word
from ibex.search.text.words import words
from ibex.web import host_of

MOST_CARDS = 3
VARIANTS_LISTED = 20
SOURCES = 5


def cards_for(request: Request, entities: Entities, retriever: Retriever) -> list[dict[str, Any]]:
    groups = [[each.key] for each in request.ids if each.is_harvested]
    if request.namesakes:
        by_type = defaultdict(list)
        for key in request.namesakes.keys:
            by_type[key.partition(" ")[0]].append(key)
        groups = list(by_type.values())
    asked = request.namesakes.name if request.namesakes else ""
    return [_card(keys, asked, entities, retriever) for keys in groups[:MOST_CARDS]]


def _card(keys: list[str], asked: str, entities: Entities, retriever: Retriever) -> dict[str, Any]:
    listed = [entities.card(key) for key in keys[: VARIANTS_LISTED + 1]]
    # A whole name comes before one that goes on.
    card, *others = sorted(listed, key=lambda each: name_key(words(each["name"] or "")) != asked)
    key = f"{card['type']} {card['id']}"
    sources = _by_turns(filter(None, [card.pop("url"), *entities.urls(key, 4 * SOURCES)]))[:SOURCES]
    pages = [retriever.page_at(url, key) for url in sources]
    return card | {
        "sources": sources,
        "source_titles": [without_cut_word(page.title) or None if page else None for page in pages],
        "variants": len(keys),
        "other_variants": [{"id": each["id"], "name": each["name"]} for each in others],
    }


def _by_turns(urls: Iterable[str]) -> list[str]:
    """Each site gets a turn."""
    by_host = defaultdict(list)
    for url in dict.fromkeys(urls):
        by_host[host_of(url)].append(url)
    return [url for turn in zip_longest(*by_host.values()) for url in turn if url]
