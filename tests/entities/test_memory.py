"""What is remembered from page to page."""

import pickle

from ibex.entities.memory import remembered, turn_to
from ibex.entities.names.model import load_model


def recorded():
    calls = []
    return calls, remembered(lambda text: calls.append(text) or text.upper())


def test_a_text_is_worked_out_once_for_each_run_of_a_sites_pages():
    calls, upper = recorded()
    for site in ("a.example", "a.example", "b.example", "a.example"):
        turn_to(site, 1000)
        assert upper("menu") == "MENU"
    assert calls == ["menu"] * 3


def test_old_texts_are_not_kept():
    calls, upper = recorded()
    for text in ["first", *map(str, range(10_000)), "first"]:
        upper(text)
    assert calls.count("first") == 2


def test_what_came_from_many_megabytes_of_one_site_is_dropped():
    calls, upper = recorded()
    for _ in range(4):
        turn_to("large.example", 6 << 20)
        upper("menu")
    assert calls == ["menu"] * 2


def test_a_model_that_has_scored_can_still_be_sent_to_workers():
    model = load_model()
    score = model.scorer("book")(("headline", "is_h1"))
    assert pickle.loads(pickle.dumps(model)).scorer("book")(("headline", "is_h1")) == score != 0
