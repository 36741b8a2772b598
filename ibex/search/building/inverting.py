"""The third pass: enter the words of every page that is shown."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ibex.engine import Progress
from ibex.search.building.collection import RELEASE_EVERY, Collection
from ibex.search.entities import Entities
from ibex.search.store.document import FIELDS, Document, Incoming, site_labels
from ibex.search.store.folder import Manifest
from ibex.search.store.postings import entry, postings_writer
from ibex.search.store.records import Records
from ibex.search.text.stemming import tag_of
from ibex.search.text.words import Memo, terms
from ibex.web import registrable_domain

_LENGTH_SAMPLE = 20_000


def invert(
    collection: Collection, importance: NDArray[np.float64], place: Path, manifest: Manifest, progress: bool
) -> None:
    documents, incoming = Records(place / "documents.json"), Records(place / "incoming.json")
    entities = Entities(place, manifest.id_types) if manifest.id_types else None
    shown = [number for number, original in enumerate(collection.shown_as) if number == original]
    # Pages that are too short to tell are taken to be in the commonest language.
    usual = next((language for language, _ in collection.languages.most_common() if language), "en")
    languages = Counter({usual: 0})
    analysers = cache(lambda tag: Memo(partial(_joined_terms, tag)).__getitem__)
    domain_numbers: dict[str, int] = {}
    domains = np.zeros(len(documents), np.int32)
    lengths, step = [], len(shown) // _LENGTH_SAMPLE + 1
    with postings_writer(place) as writer, Progress("Indexing", enabled=progress, total=len(shown)) as bar:
        for done, number in enumerate(shown):
            document, (anchors, copies) = Document(*documents[number]), Incoming(*incoming[number])
            languages[language := document.language or usual] += 1
            fields = _analysed(document.fields(anchors), analysers(tag_of(language)))
            labels = []
            if document.url or copies:
                urls = [document.url, *(url for _, url in copies)]
                labels = [f"site {site}" for site in {site for url in urls for site in site_labels(url)}]
                labels += entities.keys_on(urls) if entities else ()
                domains[number] = domain_numbers.setdefault(
                    registrable_domain(urls[0]), len(domain_numbers) + 1
                )
            writer.add_document(entry(number, fields, labels))
            if done % step == 0:
                lengths.append([len(field.split()) for field in fields])
            if done % RELEASE_EVERY == 0:
                documents.release()
                bar.update(done, done)
        bar.update(len(shown), len(shown))
    # What links bring to a domain, and not how many pages it has.
    of_domains = 1 + np.bincount(domains, importance - 1)[domains]
    np.save(place / "importance.npy", np.log(np.stack([importance, of_domains], 1)).astype(np.float32))
    manifest.pages, manifest.languages = (
        len(shown),
        {usual: languages[usual], **dict(languages.most_common())},
    )
    sample = np.reshape(lengths, (-1, len(FIELDS)))
    manifest.field_lengths = np.maximum(
        sample.sum(0) / np.maximum(np.count_nonzero(sample, 0), 1), 1
    ).tolist()


def _joined_terms(tag: str, chunk: str) -> str:
    return " ".join(terms(chunk, tag))


def _analysed(fields: Sequence[str], analyse: Callable[[str], str]) -> list[str]:
    return [text and " ".join(map(analyse, text.split())) for text in fields]
