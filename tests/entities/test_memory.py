"""What is remembered from page to page."""

from ibex.entities.memory import remembered, turn_to


def recorded():
    calls = []
    return calls, remembered(lambda text: calls.append(text) or text.upper())


def test_a_text_is_worked_out_once_for_each_run_of_a_sites_pages():
    calls, upper = recorded()
    for site in ("a.example", "a.example", "b.example", "a.example"):
        turn_to(site)
        assert upper("menu") == "MENU"
    assert calls == ["menu"] * 3


def test_long_texts_and_old_ones_are_not_kept():
    calls, upper = recorded()
    long = "x" * 5000
    for text in [long, long, "first", *map(str, range(10_000)), "first"]:
        upper(text)
    assert (calls.count(long), calls.count("first")) == (2, 2)
