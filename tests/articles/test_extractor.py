import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ibex import UsageError
from ibex.articles import Extractor, reading
from ibex.articles.job import SCHEMA
from ibex.articles.models import SHIPPED
from ibex.errors import PageRefused
from tests.articles.pages import TITLE, article

PAGE = article(byline="<p>By Zoë Müller</p>")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252"])
def test_bytes_give_what_text_gives(encoding):
    html = PAGE.replace("utf-8", encoding)
    assert Extractor().extract(html.encode(encoding)) == Extractor().extract(html)
    assert Extractor().extract(html)["authors"] == ["Zoë Müller"]


def test_the_threshold_decides_on_authors():
    confidence = Extractor().extract(PAGE)["author_confidence"]
    assert Extractor(author_prob_threshold=confidence - 0.01).extract(PAGE)["authors"] == ["Zoë Müller"]
    assert Extractor(author_prob_threshold=min(confidence + 0.01, 1)).extract(PAGE)["authors"] == []
    with pytest.raises(UsageError, match="from 0 to 1"):
        Extractor(author_prob_threshold=50)


def test_callbacks_run_in_order_and_never_overwrite():
    def meddle(html, result):
        result["authors"].append("Intruder")
        return {"source": "third", "seen": (result["source"], result["title"]), "free": True}

    extractor = Extractor(
        meta_postprocess=[
            lambda html: {"source": "first", "title": "Other", "date": "2020-01-01", "free": False},
            lambda html: {"source": "second", "html": html},
            lambda html: None,
        ],
        postprocess=[meddle, lambda html, result: {"seen": "again", "last": "seen" in result}],
    )
    found = extractor.extract(PAGE.encode())
    assert found == Extractor().extract(PAGE) | {
        "date": "2020-01-01",
        "source": "first",
        "free": False,
        "html": PAGE,
        "seen": ("first", TITLE),
        "last": True,
    }


def test_extraction_loads_no_heavy_library():
    code = "import sys, ibex.articles as a; a.Extractor().extract('<p>x'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "numpy" in loaded.split()
    assert not {"lightgbm", "pandas", "dask", "sklearn"} & set(loaded.split())


def test_limits(monkeypatch):
    assert Extractor().extract("<div>" * 2000 + "Deep down.")["content"] == "Deep down."
    with pytest.raises(PageRefused, match="nested"):
        Extractor().extract("<div>" * 60_000)
    monkeypatch.setattr(reading, "MAX_BLOCKS", 100)
    with pytest.raises(PageRefused, match="more than 100 blocks"):
        Extractor().extract("<p>a" * 101)


MARKUP = """<p> </p> <h1> </h1> <h2> <pre> </pre> <br> <td> <tr> <table> <li> <nav> </div> <title> <time> <b>
</a> <div_class=author> <span_class=byline> <a_href=/author/x> <a_href=/tag/x_rel=tag> <div_class=title>
<h1_hidden> By by: Author: Ann Lee , and & | - — ( ) 2024-03-05 5 May 2024 Updated 作者： İ ß \xad \u200b
&nbsp; _ . Editor <sup> <code> <math> <msup> <mi> <ol> <blockquote> <script_type="math/tex"> </script>"""
PIECES = st.sampled_from([piece.replace("_", " ") for piece in MARKUP.split()])


@given(st.lists(PIECES | st.text(max_size=4), max_size=40), st.sampled_from(["", " "]))
def test_any_markup_gives_a_row(pieces, space):
    assert list(Extractor(markdown=True).extract(space.join(pieces))) == [*SCHEMA.names[:-3], "markdown"]


VALUES = st.recursive(
    st.none()
    | st.integers()
    | st.text(max_size=5)
    | st.sampled_from(["Article", "Ann Lee", "2024-13-45", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "@id", "@type"]), inner)
    ),
    max_leaves=5,
)
KEYS = ("author", "headline", "datePublished", "keywords", "publisher", "articleBody", "@id")


@given(st.dictionaries(st.sampled_from(KEYS), VALUES))
def test_any_json_ld_gives_text_that_can_be_stored(item):
    found = Extractor().extract(
        f'<script type="application/ld+json">{json.dumps({"@type": "Article", **item})}'
    )
    assert json.dumps(found, ensure_ascii=False).encode()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        pytest.param({"format": 99}, "has format 99", id="newer"),
        pytest.param({"body.values": np.zeros((3, 3))}, "damaged", id="shape"),
        pytest.param({"body.values": np.array([print], object)}, "damaged", id="pickle"),
        pytest.param({"padding": np.zeros(13_000_000)}, "at most", id="huge"),
    ],
)
def test_a_bad_model_is_refused(tmp_path, change, message):
    np.savez_compressed(tmp_path / "model.npz", **{**np.load(SHIPPED), **change})
    with pytest.raises(UsageError, match=f"model.npz.*{message}"):
        Extractor(model=tmp_path / "model.npz")


def test_a_model_of_other_features_is_refused(tmp_path):
    arrays = dict(np.load(SHIPPED))
    np.savez(tmp_path / "model.npz", **arrays | {"body.features": arrays["body.features"] + 1000})
    with pytest.raises(UsageError, match="damaged"):
        Extractor(model=tmp_path / "model.npz").extract(PAGE)


def test_invalid_utf8_costs_only_its_own_characters():
    found = Extractor().extract(b"\xef\xbb\xbf" + PAGE.encode().replace(b"Tuesday", b"Tue\xffday"))
    assert found == Extractor().extract(PAGE.replace("Tuesday", "Tue\ufffdday"))
    assert found["content"].endswith("have been counted.")


def test_a_wrong_callback_is_named():
    with pytest.raises(TypeError, match="postprocess must be a list of functions"):
        Extractor(postprocess=print)
    with pytest.raises(TypeError, match="must return a dictionary"):
        Extractor(meta_postprocess=[str.upper]).extract(PAGE)
