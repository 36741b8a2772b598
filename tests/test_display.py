import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ibex.support.display import csv_cell, csv_column, json_text, printable, text_table


def test_printable_disarms_escapes_and_keeps_every_script():
    assert printable("a\x1b[2J\x9bb\r\nc\u202ed\ud800") == "a\ufffd[2J\ufffdb c\ufffdd\ufffd"
    assert printable("می\u200cخواهم 👩\u200d🎨") == "می\u200cخواهم 👩\u200d🎨"


@given(st.text())
def test_no_control_character_gets_through(text):
    assert all(unicodedata.category(c) != "Cc" for c in printable(text) + csv_cell(text) + json_text(text))
    assert json.loads(json_text(text)) == text


@pytest.mark.parametrize("text", ["=cmd()", "+1+1", "-2+3", "@SUM(A1)", "  =1", "＝1"])
def test_formulas_become_text(text):
    assert csv_cell(text) == f"'{text}"


@pytest.mark.parametrize("text", ["-1.5", "a=b", "0261", ""])
def test_other_cells_stay(text):
    assert csv_cell(text) == text


def test_a_table_aligns_numbers_and_wide_letters():
    lines = text_table(["name", "n"], [("日本語", 12345), (None, 0.5)]).splitlines()
    assert lines == ["name         n", "日本語  12,345", "          0.50"]


@given(st.lists(st.none() | st.integers() | st.text(' "=+-@＝|a1\n\x1b\u3000', max_size=4), max_size=4))
def test_a_column_is_made_as_safe_as_its_cells(cells):
    assert list(csv_column(cells)) == [csv_cell(cell) if type(cell) is str else cell for cell in cells]
