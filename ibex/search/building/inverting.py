"""The third pass: enter the words of every page that is shown."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ibex.engine import Progress
from ibex.search.building.analysis import Analyser
from ibex.search.building.collection import Collection
from ibex.search.entities import Entities
from ibex.search.store.document import FIELDS, Document, Incoming, site_labels
from ibex.search.store.folder import Manifest
from ibex.search.store.postings import Postings, entry, postings_writer
from ibex.search.store.records import Records
from ibex.search.store.tokens import TokenWriter, write_rarities
from ibex.search.text.languages import fallback_language, stop_word_test
from ibex.search.text.stemming import tag_of
from ibex.web import registrable_domain

_MOST_RARITIES = 300_000  # Of each language. Later terms are all rare.
# tantivy queues 10,000 pages, and works through them while the next batch is analysed.
_BATCH_CHARACTERS = 4_000_000
_Page = tuple[int, Sequence[str], list[str]]  # Its number, its fields, and its addresses.


def invert(
    collection: Collection, importance: NDArray[np.float64], place: Path, manifest: Manifest, progress: bool
) -> None:
    entities = Entities(place) if manifest.id_types else None
    shown = [number for number, original in enumerate(collection.shown_as) if number == original]
    usual = manifest.fallback_language = fallback_language(dict(collection.languages.most_common()))
    languages, analysers = Counter[str](), cache(Analyser)
    domain_numbers: dict[str, int] = {}
    domains = np.zeros(len(importance), np.int32)
    with (
        postings_writer(place) as writer,
        TokenWriter(place, len(importance)) as tokens,
        Progress("Indexing", enabled=progress, total=len(shown)) as bar,
    ):
        for language, pages in _batches(place, shown, usual):
            texts = [text for _, fields, _ in pages for text in fields]
            analysed, aliases, codes, lengths = analysers(tag_of(language)).analyse(texts)
            tokens.add([number for number, _, _ in pages], codes, lengths)
            for n, (number, _, urls) in enumerate(pages):
                own = slice(n * len(FIELDS), (n + 1) * len(FIELDS))
                labels = [f"language {language}", *set(" ".join(aliases[own]).split())]
                if urls:
                    labels += [f"site {site}" for site in {site for url in urls for site in site_labels(url)}]
                    labels += entities.keys_on(urls) if entities else ()
                    domain = registrable_domain(urls[0])
                    domains[number] = domain_numbers.setdefault(domain, len(domain_numbers) + 1)
                writer.add_document(entry(number, analysed[own], labels))
            languages[language] += len(pages)
            bar.update(languages.total(), languages.total())
    write_rarities(place, _rarities(Postings(place), sorted(set(map(tag_of, languages)))))
    # What links bring to a domain, and not how many pages it has.
    of_domains = 1 + np.bincount(domains, importance - 1)[domains]
    np.save(place / "importance.npy", np.log(np.stack([importance, of_domains], 1)).astype(np.float32))
    manifest.pages = len(shown)
    manifest.languages = dict(languages.most_common())
    manifest.field_lengths = tokens.usual_lengths()


def _rarities(postings: Postings, tags: Sequence[str]) -> Iterator[tuple[str, int]]:
    """The number of pages with each term that is on several, and 0 for stop words."""
    for tag in tags:
        is_stop_word, start = stop_word_test(tag), len(tag) + 1
        for term, pages in postings.commonest_terms(tag, _MOST_RARITIES):
            if is_stop_word(term[start:]):
                yield term, 0
            elif pages > 1:
                yield term, pages


def _batches(place: Path, shown: Sequence[int], usual: str) -> Iterator[tuple[str, list[_Page]]]:
    """Pages of one language at a time."""
    documents, incoming = Records(place / "documents.json"), Records(place / "incoming.json")
    waiting: dict[str, list[_Page]] = defaultdict(list)
    size = 0
    for number in shown:
        document, (anchors, copies) = Document(*documents[number]), Incoming(*incoming[number])
        urls = [document.url] if document.url else []
        urls += [url for _, url in copies if url] if copies else ()
        waiting[document.language or usual].append((number, document.fields(anchors), urls))
        size += len(document.text) + 100
        if size > _BATCH_CHARACTERS:
            yield from waiting.items()
            waiting, size = defaultdict(list), 0
            documents.release()
    yield from waiting.items()
