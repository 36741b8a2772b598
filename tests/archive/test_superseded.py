import gzip
from itertools import accumulate

import pytest

from ibex.archive import list_shards, superseded_captures, write_superseded
from tests.archive.making import response


@pytest.mark.parametrize("pack", [gzip.compress, bytes])
def test_outdated_copies_are_named_and_a_damaged_one_costs_only_itself(tmp_path, pack):
    records = [pack(response(b"<p>A page", f"http://a.example/{number}")) for number in range(4)]
    records[1] = records[1][:3] + b"\xff" * (len(records[1]) - 3)
    offsets = [0, *accumulate(map(len, records))]
    for folder in ("archives", "state"):
        (tmp_path / folder).mkdir()
    (archive := tmp_path / "archives" / "ibex-1.warc.gz").write_bytes(b"".join(records))
    write_superseded(tmp_path, {archive.name: [offsets[0], offsets[1], offsets[3], offsets[4]]})
    (shard,) = list_shards(archive)
    assert [url for url, _ in superseded_captures(shard)] == ["http://a.example/0", "http://a.example/3"]
