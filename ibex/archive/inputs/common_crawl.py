"""A Common Crawl segment has its pages in `warc/`. The folders beside it repeat them, or hold none."""

import re
from collections.abc import Collection

_WITHOUT_PAGES = ("crawldiagnostics", "robotstxt", "wat")
_OTHER_SUBSET = re.compile("/subset=(?!warc/)")
_ENDING = r"(?:\.gz|\.zst)?$"
_WARC, _WET = re.compile(rf"\.warc{_ENDING}"), re.compile(rf"(?:\.warc)?\.wet{_ENDING}")


def derived_files(uris: Collection[str]) -> list[str]:
    """Those that add nothing to the others: the text of a WARC that is among them, and a segment's extras."""
    warcs = {_WARC.sub("", uri) for uri in uris if _WARC.search(uri)}
    places = {uri: _place(uri) for uri in uris}
    segments = {segment for segment, folder, _ in places.values() if folder in ("warc", "wet")}
    derived = []
    for uri, (segment, folder, name) in places.items():
        stem, is_wet = _WET.subn("", name)
        originals = {f"{segment}/{each}/{stem}" for each in (folder, "warc")} if is_wet else set()
        if (folder in _WITHOUT_PAGES and segment in segments) or not warcs.isdisjoint(originals):
            derived.append(uri)
    return derived


def without_index_extras(addresses: list[str]) -> list[str]:
    """Of a crawl's index listing, the summary stands for its blocks, and one subset has the pages."""
    summarised = {_place(each)[:2] for each in addresses if _place(each)[2].startswith("cluster.idx")}
    has_pages = any("/subset=warc/" in each for each in addresses)
    return [
        each
        for each in addresses
        if _place(each)[:2] not in summarised or _place(each)[2].startswith("cluster.idx")
        if not (has_pages and _OTHER_SUBSET.search(each))
        if not (summarised and _place(each)[2].startswith("metadata.yaml"))
    ]


def _place(uri: str) -> tuple[str, str, str]:
    above, _, name = uri.rpartition("/")
    segment, _, folder = above.rpartition("/")
    return segment, folder, name
