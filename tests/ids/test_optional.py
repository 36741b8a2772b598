import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import isni as their_isni
from stdnum import issn as their_issn

from ibex.ids import BUILT_IN, OPTIONAL, issn, load_types, orcid, readings

TYPES = load_types("all")
CHECKS = "0123456789X"


def test_all_adds_the_optional_types_to_the_default():
    assert tuple(load_types()) == BUILT_IN
    assert tuple(TYPES) == tuple(load_types("doi,ALL")) == (*BUILT_IN, *OPTIONAL)


@settings(max_examples=50, derandomize=True)
@given(st.integers(1, 1_234_566))
def test_issns_are_checked_as_stdnum_does(number):
    for candidate in (f"{number * 8:07}{check}" for check in CHECKS):
        assert bool(issn.normalize(candidate)) == their_issn.is_valid(candidate)


@settings(max_examples=50, derandomize=True)
@given(st.integers(1, 10**12))
def test_orcids_are_checked_as_stdnum_does(number):
    for candidate in (f"{number:015}{check}" for check in CHECKS):
        assert bool(orcid.normalize(candidate)) == their_isni.is_valid(candidate)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("eISSN 2434–561x", [("issn", "2434-561X")]),
        ("https://orcid.org/0000-0002-1694-233x", [("orcid", "0000-0002-1694-233X")]),
        ("https://www.ncbi.nlm.nih.gov/pubmed/?term=4217", [("pmid", "4217")]),
        ("PubMed ID 31452105", [("pmid", "31452105")]),
        ("20000 leagues", []),
        ("arXiv:hep-th/9901001v2", [("arxiv", "hep-th/9901001")]),
        ("0706.0001", [("arxiv", "0706.0001")]),
        ("arXiv:0612.0001", []),
        ("arXiv:hep-th/1001001", []),
        ("only 1012.5000 left", []),
    ],
)
def test_a_users_text_is_read(text, expected):
    assert readings(text, TYPES) == expected
