"""Bibliographies are read back with pandoc and with a BibTeX parser."""

import io
import json
import re
import subprocess

import bibtexparser
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ibex
from ibex.stats import export
from ibex.stats.bibtex import write_bibtex
from ibex.stats.csl import write_csl
from ibex.stats.works import Author, Work
from tests.entities.example import cli, example_pages
from tests.warcs import write_warc

HOSTILE = r"50% of C# & DNA_1, note = {\input{secret}} $x^2$ ~ <b -- a|b @book{x}, Müller 中"
SICI = "10.1002/(sici)1097-4636(199823)43:3<338::aid-jbm16>3.0.co;2-#"
AUTHORS = ["Ann van der Berg", "Émile Lee Jr.", "Lind AB", "Food and Drug Administration"]
PAPER = Work("doi", SICI, HOSTILE, list(map(Author.of, AUTHORS)), 1998, "R&D Notes", "Lind and Sons")


def written(write, *works):
    write(works, file := io.StringIO())
    return file.getvalue()


def pandoc(text, *options):
    done = subprocess.run(["pandoc", *options], input=text, capture_output=True, text=True, check=True)
    assert not done.stderr
    return done.stdout


@pytest.mark.parametrize(("write", "format"), [(write_bibtex, "bibtex"), (write_csl, "csljson")])
def test_pandoc_reads_every_field_as_it_was(write, format):
    [item] = json.loads(pandoc(written(write, PAPER), "--from", format, "--to", "csljson"))
    assert re.sub("</?span[^>]*>", "", item["title"]) == HOSTILE
    assert (item["id"], item["type"], item["DOI"]) == (PAPER.key, "article-journal", SICI)
    assert (item["container-title"], item["publisher"]) == ("R&D Notes", "Lind and Sons")
    assert item["issued"] == {"date-parts": [[1998]]}
    berg, lee, lind, agency = item["author"]
    assert (berg["given"], berg["family"].split()[-1]) == ("Ann", "Berg")
    assert lee == {"given": "Émile", "family": "Lee", "suffix": "Jr."}
    assert (lind["family"], agency) == ("Lind", {"literal": AUTHORS[-1]})


def test_markdown_can_cite_a_key(tmp_path):
    (tmp_path / "a.bib").write_text(written(write_bibtex, PAPER), encoding="utf-8")
    text = pandoc(f"[@{PAPER.key}]", "--citeproc", "--bibliography", tmp_path / "a.bib", "--to", "plain")
    assert "et al. 1998)" in text


@pytest.mark.parametrize(("write", "ending"), [(write_bibtex, "bib"), (write_csl, "json")])
def test_further_authors_are_printed_as_et_al(tmp_path, write, ending):
    file = tmp_path / f"a.{ending}"
    file.write_text(written(write, PAPER._replace(authors=[Author("Lee", "Mia")], et_al=True)), "utf-8")
    assert "Lee, Mia et al." in pandoc(
        f"[@{PAPER.key}]", "--citeproc", "--bibliography", file, "--to", "plain"
    )


@settings(max_examples=100, derandomize=True)
@given(st.text('\\{}$%#^~_&@,=" and', min_size=1))
def test_no_text_leaves_its_field_or_starts_a_command(text):
    work = Work("doi", f"10.1/{text}", text, [Author(text), Author(text, text)], None, text, text)
    source = written(write_bibtex, work)
    library = bibtexparser.parse_string(source)
    [entry] = library.blocks
    assert (entry.key, list(entry.fields_dict)) == (
        work.key,
        ["author", "title", "journal", "publisher", "doi"],
    )
    assert set(re.findall(r"\\([a-z]+|.)", source)) <= {
        *"#$%&_{}",
        *(f"text{name}" for name in ("backslash", "braceleft", "braceright", "asciitilde", "asciicircum")),
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("works")
    return ibex.harvest(write_warc(folder / "a.warc.gz", example_pages()), out=folder / "ids").out


def test_books_and_papers_are_exported_and_replace_an_earlier_export(folder, tmp_path):
    table = pd.read_parquet(f"{folder}/entities").query("type in ('doi', 'isbn')")
    for _ in range(2):
        assert (
            export(folder, tmp_path / "a.bib")
            == export(folder, tmp_path / "a.json", format="csl")
            == len(table)
        )
    entries = bibtexparser.parse_file(str(tmp_path / "a.bib")).entries
    assert [entry[entry.key.partition(":")[0]] for entry in entries] == list(table["id"])
    items = json.loads((tmp_path / "a.json").read_text(encoding="utf-8"))
    assert [item.get("title", "") for item in items] == list(table["name"].fillna(""))


def test_filters_hold(folder):
    result = cli("export", folder, "--format", "csl", "--domain", "repository.uni-aldermoor.example")
    assert [item["DOI"] for item in json.loads(result.stdout)] == ["10.5555/urb.2024.0009"]
    assert json.loads(cli("export", folder, "--format", "csl", "--domain", "none.example").stdout) == []


@pytest.mark.parametrize(
    ("options", "message"), [(["--type", "isbn,gtin"], "and not gtin"), (["--table", "mentions"], "as csv")]
)
def test_what_cannot_be_cited_is_refused(folder, options, message):
    result = cli("export", folder, "--format", "bibtex", *options)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_users_own_bibliography_is_kept(folder, tmp_path):
    (tmp_path / "mine.bib").write_text("@book{lind2019, title = {Salt}}")
    with pytest.raises(ibex.UsageError, match="did not write it"):
        export(folder, tmp_path / "mine.bib")
