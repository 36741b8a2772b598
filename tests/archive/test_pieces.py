import gzip
import random

import pytest

from ibex.archive import ReadLog, list_shards, read_pages, split_shard
from tests.archive.making import PACKINGS, bodies_of, read, response, responses, site, wacz

SITE = site(150, 9000)
SPLITTABLE = ["plain", "gzip", "zstd", "unchecked-zstd", "wacz"]


def download(content):
    return response(content, "http://a.example/download", "Content-Type: application/warc")


def stored_as_it_is(data, packing):
    """What compressors do with data that does not compress."""
    if "zstd" not in packing:
        return data if packing == "plain" else gzip.compress(data, 0)
    blocks = [data[at : at + 2**17] for at in range(0, len(data), 2**17)]
    raw = [(len(block) << 3 | (block is blocks[-1])).to_bytes(3, "little") + block for block in blocks]
    return b"\x28\xb5\x2f\xfd\x00\x58" + b"".join(raw)


def outcome(pages, log):
    return [(page.url, page.offset, page.body) for page in pages], log.problems, log.counters, log.status


@pytest.mark.parametrize("packing", SPLITTABLE)
def test_pieces_share_the_work(tmp_path, packing):
    data = PACKINGS[packing](responses(SITE))
    (tmp_path / "a.warc").write_bytes(data)
    (shard,) = list_shards(tmp_path)
    pieces = split_shard(shard, len(data) // 4 + 1)
    logs = [ReadLog() for _ in pieces]
    shares = [list(read_pages(piece, log)) for piece, log in zip(pieces, logs, strict=True)]
    assert [25 < len(share) < 50 for share in shares] == [True] * 4
    assert bodies_of([page for share in shares for page in share]) == SITE
    assert {piece.uri for piece in pieces} == {shard.uri}
    assert sum(log.bytes_read for log in logs) == len(data)


@pytest.mark.parametrize("packing", ["whole-gzip", "whole-zstd"])
def test_a_file_compressed_as_a_whole_is_not_split(tmp_path, packing):
    (tmp_path / "a.warc").write_bytes(PACKINGS[packing](responses(SITE)))
    (shard,) = list_shards(tmp_path)
    assert split_shard(shard, 50_000) == [shard]


@pytest.mark.parametrize("packing", SPLITTABLE)
def test_an_archive_in_a_payload_stays_a_payload(read_bytes, packing):
    chance = random.Random(0)
    inner = [response(chance.randbytes(3000), "http://inner.example/") for _ in range(120)]
    records = responses(SITE)
    pack = PACKINGS["gzip" if packing == "wacz" else packing]
    outer = stored_as_it_is(download(pack(inner)), packing)
    assert sum(pack([each]) in outer for each in inner) > 30
    data = pack(records[:40]) + outer + pack(records[40:])
    data = wacz({"archive/a.warc.gz": data}) if packing == "wacz" else data
    whole = outcome(*read_bytes(data))
    assert [url for url, _, _ in whole[0]] == list(SITE)
    for piece_bytes in (20_011, 150_000):
        assert outcome(*read_bytes(data, piece_bytes)) == whole


@pytest.mark.parametrize("packing", SPLITTABLE)
def test_damage_at_a_border_gives_what_the_whole_file_gives(read_bytes, packing):
    data, chance = PACKINGS[packing](responses(SITE)), random.Random(3)
    for _ in range(25):
        changed, count = bytearray(data), chance.randint(2, 7)
        for _ in range(chance.randint(1, 3)):
            border = len(data) * chance.randrange(1, count) // count
            at = border + chance.choice([0, -1, chance.randint(-9000, 9000), chance.randint(0, 70_000)])
            size = chance.choice([1, 300, 20_000])
            changed[at : at + size] = chance.choice([bytes(size), chance.randbytes(size), b""])
        assert outcome(*read_bytes(changed, len(changed) // count + 1)) == outcome(*read_bytes(changed))


@pytest.mark.parametrize("packing", ["gzip", "zstd", "wacz"])
def test_a_remote_file_is_split_as_a_local_one(server, read_bytes, packing):
    records = responses(site(60, 150_000))
    records[30:30] = [download(b"".join(responses(site(100, host="inner.example"))))]
    data = server.files["/a.warc"] = PACKINGS[packing](records)
    pieces = split_shard(list_shards(f"{server.url}/a.warc")[0], len(data) // 3 + 1)
    assert len(pieces) == 3
    assert len(list(read_pages(pieces[1], ReadLog()))) > 10
    assert outcome(*read(f"{server.url}/a.warc", len(data) // 7)) == outcome(*read_bytes(data))


def test_a_long_warc_in_a_remote_plain_file_stays_a_payload(server):
    server.files["/a.warc"] = download(b"".join(responses(site(70, 100_000)))) + response(b"<p>")
    pages, log = read(f"{server.url}/a.warc", 2**22)
    assert ([page.body for page in pages], log.problems) == ([b"<p>"], [])


def test_a_server_without_ranges_gives_one_piece(server):
    server.files["/a.warc"], server.ranges = PACKINGS["gzip"](responses(SITE)), False
    assert len(split_shard(list_shards(f"{server.url}/a.warc")[0], 50_000)) == 1
