import pytest

import ibex

FIRST, SECOND = "café, cheap", '"solar panel"'
FORMS = {
    "json lines": '{"_id": 1, "text": "café, cheap"}\n\n{"id": "2", "text": "\\"solar panel\\""}\n',
    "table": 'My queries\nQuery ID;Query;Notes\n1;café, cheap;x\n2;"""solar panel""";\n',
    "one column": 'Query\ncafé, cheap\n"""solar panel"""\n',
    "tabs from a script": '1\tcafé, cheap\n2\t"solar panel"\n',
    "tabs from a spreadsheet": '"1"\t"café, cheap"\n2\t"""solar panel"""\n',
    "commas": '1,"café, cheap"\n2,"""solar panel"""\n',
    "list": '# To try\ncafé, cheap\n"solar panel"',
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_queries(tmp_path, form, encoding):
    (tmp_path / "queries").write_text(FORMS[form], encoding, newline="\r\n")
    assert ibex.search.read_queries(tmp_path / "queries") == {"1": FIRST, "2": SECOND}


def test_a_query_may_read_like_a_header_or_an_id(tmp_path):
    (tmp_path / "queries").write_text("1984, novel\ntext\n")
    assert ibex.search.read_queries(tmp_path / "queries") == {"1": "1984, novel", "2": "text"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no query"),
        ('[\n{"_id": "1", "text": "a"}\n]', "entry 1: a JSON array"),
        ('{"_id": "1"}', "entry 1: a query needs"),
        ("1\ta\nb\n", "entry 2: it lacks an ID"),
        ("id,text\n1,a\n1,b\n", "line 3: another query has the ID '1'"),
        ("id,text\n,a\n", "line 2: the query has no ID"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    (tmp_path / "queries").write_text(text)
    with pytest.raises(ibex.UsageError, match=message):
        ibex.search.read_queries(tmp_path / "queries")
