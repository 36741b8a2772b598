import random
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.archive.making import PACKINGS, bodies_of, read, response, responses, site

SITE = site(12, 400)
BY_RECORD = ["plain", "gzip", "zstd", "unchecked-zstd"]


def layout(packing, bodies=SITE):
    """The file, and where each page's record starts and ends."""
    members = [PACKINGS[packing]([each]) for each in responses(bodies)]
    ends = list(accumulate(map(len, members)))
    return b"".join(members), dict(zip(bodies, zip([0, *ends], ends, strict=False), strict=False))


def untouched(spans, start, end):
    return {url: SITE[url] for url, (first, last) in spans.items() if last <= start or first >= end}


@pytest.mark.parametrize("packing", BY_RECORD)
def test_a_cut_gives_every_whole_record_and_says_so(read_bytes, packing):
    data, spans = layout(packing)
    start, end = spans["http://a.example/5"]
    for cut in range(start + 1, end):
        pages, log = read_bytes(data[:cut])
        assert untouched(spans, cut, len(data)).items() <= bodies_of(pages).items() <= SITE.items()
        if len(pages) == 5:
            assert (log.status, [each.offset for each in log.problems]) == ("damaged", [start])
            assert "cut short" in log.problems[0].cause


@pytest.mark.parametrize("packing", BY_RECORD)
def test_a_crawler_that_died_and_then_appended(read_bytes, packing):
    data, spans = layout(packing)
    start, end = spans["http://a.example/5"]
    for cut in range(start + 1, end):
        pages, log = read_bytes(data[:cut] + data[end:])
        assert untouched(spans, cut, end).items() <= bodies_of(pages).items(), cut
        assert bodies_of(pages) == SITE or log.status == "damaged", cut


@pytest.mark.parametrize("packing", BY_RECORD)
@pytest.mark.parametrize("fill", ["random", "zeros"])
def test_corruption_costs_only_the_records_that_it_touches(read_bytes, packing, fill):
    (data, spans), chance = layout(packing), random.Random(1)
    for at in [*range(20), *(chance.randrange(len(data)) for _ in range(300))]:
        size = min(chance.choice([1, 8, 600]), len(data) - at)
        junk = chance.randbytes(size) if fill == "random" else bytes(size)
        pages, log = read_bytes(data[:at] + junk + data[at + size :])
        assert untouched(spans, at, at + size).items() <= bodies_of(pages).items(), (at, size)
        assert [page.body for page in pages] == list(SITE.values()) or log.problems, (at, size)
        if packing in ("gzip", "zstd"):
            assert bodies_of(pages).items() <= SITE.items()


def test_a_frame_without_checksum_may_run_on_over_the_next(read_bytes):
    long = PACKINGS["unchecked-zstd"]([response(random.Random(0).randbytes(9000), "http://a.example/long")])
    pages, log = read_bytes(long[:1000] + long[4000:] + layout("unchecked-zstd")[0])
    assert (bodies_of(pages).items() >= SITE.items(), log.status) == (True, "damaged")


def test_the_message_names_file_offset_cause_and_where_reading_went_on(read_bytes):
    data, spans = layout("gzip")
    start, end = spans["http://a.example/5"]
    _, log = read_bytes(data[: end - 8] + b"????" + data[end - 4 :])
    (problem,) = log.problems
    assert (log.status, problem.kind, problem.offset) == ("damaged", "damaged", start)
    assert problem.uri.endswith("crawl.warc")
    assert problem.url == "http://a.example/5"
    assert (
        problem.cause
        == f"the gzip data is corrupt (incorrect checksum found); reading went on at byte {end:,}"
    )


@pytest.mark.parametrize("packing", ["plain", "gzip", "whole-gzip"])
@pytest.mark.parametrize("length", [900, 3_000_000, 10**15, "many"])
def test_a_wrong_length_does_not_swallow_the_next_records(read_bytes, packing, length):
    pages, log = read_bytes(PACKINGS[packing]([response(b"<p>", Content_Length=length), *responses(SITE)]))
    assert (bodies_of(pages), len(log.problems)) == (SITE, 1)


@pytest.mark.parametrize("packing", ["whole-gzip", "whole-zstd", "wacz"])
def test_other_packings_never_lose_a_page_silently(read_bytes, packing):
    data, chance = PACKINGS[packing](responses(SITE)), random.Random(2)
    for at in [chance.randrange(len(data)) for _ in range(200)] + list(range(len(data) - 200, len(data))):
        for changed in (data[:at], data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :]):
            pages, log = read_bytes(changed)
            assert [(page.url, page.body) for page in pages] == list(SITE.items()) or log.problems, at


@pytest.mark.parametrize("packing", ["whole-gzip", "wacz"])
@pytest.mark.parametrize("rest", [b"", b"\xff" * 2000], ids=["cut", "overwritten"])
def test_records_before_the_damage_are_kept_in_any_packing(read_bytes, packing, rest):
    bodies = site(300)
    data = PACKINGS[packing](responses(bodies))
    pages, log = read_bytes(data[: len(data) // 2] + rest)
    assert len(bodies_of(pages).items() & bodies.items()) > 135
    assert log.status == "damaged"


FRAGMENTS = [
    *responses(site(2, 9)),
    b"WARC/1.0\r\n",
    b"Content-Length: 5\r\n",
    b"\r\n",
    b"\x1f\x8b\x08",
    b"PK\3\4",
]
FRAGMENTS += [
    b"\x28\xb5\x2f\xfd",
    b"\x5d\x2a\x4d\x18",
    b"http://a/ 1 20080430204826 a/b 3\n",
    b"HTTP/1.1 200\n",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=9)), st.sampled_from(list(PACKINGS)))
def test_any_bytes_are_accounted_for(tmp_path_factory, fragments, packing):
    path = tmp_path_factory.getbasetemp() / "any.warc"
    path.write_bytes(PACKINGS[packing](fragments))
    pages, log = read(path)
    assert pages or log.problems or log.counters
