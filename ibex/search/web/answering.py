"""What the server's worker processes do: search, mask addresses, and write the answer."""

import os
import re
import signal
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlencode

import jinja2
import orjson
from babel import Locale

from ibex.errors import IbexError, UsageError
from ibex.ids import orcid
from ibex.search.crosslang.translation import translator
from ibex.search.entities import MOST_NAMESAKES
from ibex.search.index import SearchIndex, open_index
from ibex.search.query import parse
from ibex.search.results import Results
from ibex.search.store.folder import MANIFEST, RANKER, index_folder
from ibex.search.web.masking import MASK, masked, masked_text
from ibex.stats import card_details

PAGE_SIZE = 10
MOST_HITS = 100
DEEPEST = 1000
_LANGUAGES_OFFERED = 30
_LONGEST_ADDRESS = 76


@dataclass(frozen=True)
class Site:
    folder: str
    translator: str | None


_open: dict[tuple, SearchIndex] = {}


def start_worker(server: int) -> None:
    def end_with_server() -> None:
        while os.getppid() == server:
            time.sleep(1)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the server stops us.
    threading.Thread(target=end_with_server, daemon=True).start()


def warm_up(site: Site) -> int:
    _index(site).search("warm up")
    if site.translator:
        translator(site.translator)
    _template()
    return os.getpid()


def answer(site: Site, parameters: Mapping[str, str], as_page: bool) -> tuple[int, bytes]:
    """The status and the body."""
    index, results, status, error = None, None, 200, None
    try:
        index = _index(site)
    except IbexError:  # The message names folders on the server.
        status, error = 503, "The index cannot be read."
    try:
        if index and (not as_page or parameters.get("q", "").strip()):
            results = _search(site, index, parameters)
    except UsageError as fault:
        status, error = 400, str(fault)
    if as_page:
        return status, _page(site, index, parameters, results, error).encode()
    return status, orjson.dumps(results or {"error": error})


def _index(site: Site) -> SearchIndex:
    """A new build or a new ranker is taken up at the next request."""
    files = [index_folder(site.folder) / name for name in (MANIFEST, RANKER)]
    version = tuple(
        (about.st_ino, about.st_mtime_ns) for file in files if file.exists() for about in [file.stat()]
    )
    if version not in _open:
        _open.clear()
        _open[version] = open_index(site.folder)
    return _open[version]


def _search(site: Site, index: SearchIndex, parameters: Mapping[str, str]) -> Results:
    if "q" not in parameters:
        raise UsageError("give the query as q")
    top = _number(parameters, "top", PAGE_SIZE, MOST_HITS)
    page = _number(parameters, "page", 1, DEEPEST // top)
    results = index.search(
        parameters["q"],
        top,
        offset=(page - 1) * top,
        lang=parameters.get("lang") or None,
        page_lang=parameters.get("page_lang") or None,
        fold=_is_on(parameters, "fold", "1"),
        summaries=_is_on(parameters, "summaries"),
        translator=site.translator if _is_on(parameters, "translate") else None,
        mask=masked_text,
    )
    results.query, results.entities, results.notes = masked([results.query, results.entities, results.notes])
    if results.suggestion != masked(results.suggestion):
        results.suggestion = None
    results.more &= page < DEEPEST // top
    for hit in results.hits:
        hit.id, hit.url, hit.translation = masked([hit.id, hit.url, hit.translation])
        hit.duplicates, hit.near_copies = masked([hit.duplicates, hit.near_copies])
    return results


def _number(parameters: Mapping[str, str], name: str, default: int, highest: int) -> int:
    text = parameters.get(name) or str(default)
    if not (len(text) < 9 and text.isdecimal() and 1 <= int(text) <= highest):
        raise UsageError(f"{name} must be a number from 1 to {highest}")
    return int(text)


def _is_on(parameters: Mapping[str, str], name: str, default: str = "") -> bool:
    return parameters.get(name, default).lower() in ("1", "on", "true", "yes")


def _page(
    site: Site,
    index: SearchIndex | None,
    parameters: Mapping[str, str],
    results: Results | None,
    error: str | None,
) -> str:
    kept = {
        name: parameters[name]
        for name in ("q", "lang", "page_lang", "fold", "top", "summaries", "translate")
        if parameters.get(name)
    }
    return _template().render(
        query=parameters.get("q", ""),
        lang=parameters.get("lang", ""),
        languages=index.retriever.interpreter.query_languages[:_LANGUAGES_OFFERED] if index else [],
        page_lang=parameters.get("page_lang", ""),
        page_languages=list(index.manifest.languages)
        if index and index.retriever.knows_page_languages
        else [],
        names=Locale("en").languages,
        summaries=_is_on(parameters, "summaries"),
        can_translate=bool(site.translator),
        translate=_is_on(parameters, "translate"),
        pages=index.manifest.pages if index else 0,
        has_entities=bool(index and index.manifest.id_types),
        page=int(parameters.get("page") or 1) if results else 1,
        link_to=lambda **changed: (
            "?" + urlencode({k: v for k, v in (kept | changed).items() if v is not None})
        ),
        has_operators=parse(parameters.get("q", "")).has_operators,
        most_namesakes=MOST_NAMESAKES,
        results=results,
        error=error,
    )


@cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader(__package__, "")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.tests["link"] = _is_link
    environment.filters |= {"short": _short, "sources": _sources, "details": card_details}
    return environment.get_template("page.html")


def _short(url: str) -> str:
    """Addresses differ in their hosts and their ends, so the scheme and the middle give way."""
    address = re.sub(r"^https?://(?:www\.)?", "", url)
    if len(address) <= _LONGEST_ADDRESS:
        return address
    return f"{address[: _LONGEST_ADDRESS // 2]}…{address[-_LONGEST_ADDRESS // 2 :]}"


def _sources(card: Mapping[str, Any]) -> list[tuple[str, str, str]]:
    """The address, title and host of each. Pages of one site with one title would look alike: one is kept."""
    found: dict[tuple[str, str], str] = {}
    for url, title in zip(card["sources"], card["source_titles"], strict=True):
        found.setdefault((title, _short(url).partition("/")[0]) if title else (_short(url), ""), url)
    return [(url, *label) for label, url in found.items()]


def _is_link(url: str | None) -> bool:
    return (
        url is not None
        and url.lower().startswith(("http://", "https://"))
        and not any(mask in url for mask in (MASK, orcid.MASK))
    )
