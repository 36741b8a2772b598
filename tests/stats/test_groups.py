import duckdb
from hypothesis import given, settings
from hypothesis import strategies as st

from ibex.stats.groups import HOST
from ibex.web import host_of

PIECES = ["https://", "FTP://", "a", "B.example", "ü", ".", "/", "@", ":80", "?", "#", "[::1]", " ", "1"]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=7).map("".join), min_size=1, max_size=20))
def test_sql_reads_a_host_as_python_does(ends):
    urls = [*ends, *(f"https://{end}" for end in ends)]
    rows = duckdb.execute(f"SELECT {HOST} FROM (SELECT unnest(?) AS url)", [urls]).fetchall()
    assert [host for (host,) in rows] == list(map(host_of, urls))
