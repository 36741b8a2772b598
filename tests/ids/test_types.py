import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import casrn, ean, isbn

from ibex import UsageError
from ibex.ids import BUILT_IN, load_types, readings

TYPES = load_types(BUILT_IN)


def found(name, text):
    return [identifier for identifier, _ in TYPES[name].find(text)]


def digits(count):
    return st.text("0123456789", min_size=count, max_size=count)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("isbn", "ISBN-10 0 7554 4941 X", ["9780755449415"]),
        ("isbn", "ISBN978-1-85652-468-1", ["9781856524681"]),
        ("isbn", "09781856524681", ["9781856524681"]),
        ("isbn", "0.9781856524681 a9781856524681f", []),
        ("isbn", "0000000000 9780000000002 123456789X", []),
        ("isbn", "9790275700279", []),
        ("gtin", "036000291452", ["00036000291452"]),
        ("gtin", "9781856524681 0000000000000 1234567890128 2337652967985 492111865225", []),
        ("cas", "50-00-0, 000058-08-2", ["50-00-0", "58-08-2"]),
        ("cas", "CAS7732-18-5", ["7732-18-5"]),
        ("cas", "AB-7732-18-5 7732-18-4 601-017-00-1", []),
        ("doi", "(see doi:10.1000/A(1)B).", ["10.1000/a(1)b"]),
        ("doi", "/doi/10.1000%2Fabc/full?x=1", ["10.1000/abc"]),
        ("doi", "/content/10.1101/2020.03.22.002386v3.full.pdf", ["10.1101/2020.03.22.002386"]),
        ("doi", "10.1073/pnas.1;article:article", ["10.1073/pnas.1"]),
        (
            "doi",
            "10.32614/CRAN.package.png 10.5281/zenodo.12.svg",
            ["10.32614/cran.package.png", "10.5281/zenodo.12"],
        ),
        (
            "doi",
            "/view/10.1093/re/9781856524681.001.0001/re-9781856524681-e-2",
            ["10.1093/re/9781856524681.001.0001"],
        ),
        ("isbn", "10.1093/oso/9781856524681.003.0004", []),
        ("isbn", "10.1093/oso/9781856524681.001.0001", ["9781856524681"]),
        ("doi", "192.168.10.1000/24", []),
        ("doi", "10.5555/p&d.1, 10.5555/é.2 10.5555/a\\_b", ["10.5555/p&d.1", "10.5555/é.2", "10.5555/a_b"]),
        ("gtin", "04252614 01234565 07384617", ["00042100005264", "00012345000065", "00073100008467"]),
        ("email", "Write to Ann.O'Neil@Uni.AC.uk.", ["ann.o'neil@uni.ac.uk"]),
        ("email", "*ann@uni.edu, a**n@uni.edu, Email-bo@uni.edu", ["ann@uni.edu", "bo@uni.edu"]),
        ("email", "ann@uni.edu.Phone: 12", ["ann@uni.edu"]),
        (
            "doi",
            "10.1073/pnas.12/-/DCSupplemental 10.1073/pnas.13Received",
            ["10.1073/pnas.12", "10.1073/pnas.13"],
        ),
        ("email", "logo@2x.png slider@1.2.3 a@b.invalid", []),
        ("email", "https://key@o1.ingest.host.io/5", []),
    ],
)
def test_spellings(name, text, expected):
    assert found(name, text) == expected


@given(
    digits(9).filter(lambda body: len(set(body)) > 1 and body not in "0123456789"),
    st.sampled_from("0123456789X"),
)
def test_isbn_10_agrees_with_stdnum(body, check):
    assert found("isbn", body + check) == (
        [isbn.to_isbn13(body + check)] if isbn.is_valid(body + check) else []
    )


@given(st.sampled_from(["30", "50", "87", "93"]), digits(11))
def test_gtin_agrees_with_stdnum(prefix, rest):
    assert found("gtin", prefix + rest) == ([f"0{prefix}{rest}"] if ean.is_valid(prefix + rest) else [])


@given(st.integers(10, 9_999_999), digits(2), digits(1))
def test_cas_agrees_with_stdnum(first, second, check):
    number = f"{first}-{second}-{check}"
    assert found("cas", number) == ([number] if casrn.is_valid(number) else [])


@given(st.text("ab1./()[]-;%2F:", max_size=20))
def test_a_canonical_doi_stays_as_it_is(suffix):
    for doi in found("doi", f"10.1000/abc{suffix.replace('%', '')}"):
        assert TYPES["doi"].normalize(doi) == doi


@pytest.mark.parametrize(
    ("address", "has_name"),
    [
        ("info@a.example", False),
        ("press.uk@a.example", False),
        ("citydesk@a.example", False),
        ("ann@a.example", True),
        ("bishop@a.example", True),
        ("j.borders@a.example", True),
    ],
)
def test_roles_have_no_name(address, has_name):
    assert TYPES["email"].has_name(address) is has_name


def test_any_spelling_can_be_looked_up():
    assert readings("0-261-10236-2", TYPES) == [("isbn", "9780261102361")]
    assert readings("https://doi.org/10.1000%2FABC", TYPES) == [("doi", "10.1000/abc")]


def test_an_unknown_type_is_named_with_the_choices():
    with pytest.raises(UsageError, match=r"'isin'.*isbn, gtin"):
        load_types("isbn,isin")
