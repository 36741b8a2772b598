"""Pages with the right names of their identifiers: from labels, and from hidden markup."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ibex.entities.extraction import Extraction, Gathered
from ibex.entities.names.clues import Clue
from ibex.entities.names.passages import Batch
from ibex.ids import BUILT_IN, load_types
from ibex.web import Page
from scripts.training.names.corpus import Label, Labels, fold_of, label_of, site_of, unparsed

_MARKUP = re.compile(
    rb"<script[^>]*ld\+json.*?</script>|<meta[^>]*(?:citation_|dc\.|prism\.)[^>]*>|item(?:prop|scope)"
    rb"|(?<=[?&;.])[ab]?title=",
    re.IGNORECASE | re.DOTALL,
)
_STATES_THE_NAME = (Clue.item_name | Clue.typed_item, Clue.link_query)
_MOST_A_PAGE = 12
STAND_IN = str(Path(__file__).with_name("stand_in_type.py"))


@dataclass
class Example:
    page: Gathered
    labels: dict[int, Label]  # By the subject's number on its page.
    origin: str  # "labelled", "case", "markup", "planted" or "invented".
    site: str
    fold: int


class Reader:
    def __init__(self) -> None:
        self._built_in = Extraction.of(list(load_types(BUILT_IN).values()))
        self._with_stand_in = Extraction.of(list(load_types([*BUILT_IN, STAND_IN]).values()))

    def read(self, page: Page, with_stand_in: bool = False) -> list[Gathered]:
        parts = (self._with_stand_in if with_stand_in else self._built_in)(page, Counter())
        return [part._replace(sources=None) for part in parts]  # Names need no facts, which take memory.

    def example(
        self, page: Page, labels: dict[str, Label], origin: str, site: str, fold: int
    ) -> Iterator[Example]:
        for read in self.read(page, with_stand_in=True) if labels else ():
            numbered = {n: labels[each.id] for n, each in enumerate(read.batch.subjects) if each.id in labels}
            if numbered:
                yield Example(read, numbered, origin, site, fold)


def real_examples(pages: Iterable[Page], labels: Labels, reader: Reader) -> Iterator[Example]:
    """Every page with an identifier gives one, since the reductions need the unlabelled ones too."""
    chance = random.Random(0)
    for page in unparsed(pages):
        site = site_of(page.url)
        taught: dict[str, Label] = {}
        for read in reader.read(page):
            subjects = read.batch.subjects
            known = {n: label for n, each in enumerate(subjects) if (label := labels.get(page.url, each.id))}
            yield Example(read, known, "labelled", site, fold_of(site))
            stated = _stated_names(read.batch)
            taught |= dict(chance.sample(sorted(stated.items()), min(len(stated), _MOST_A_PAGE)))
            taught |= {subjects[n].id: label for n, label in known.items() if subjects[n].id in stated}
        if taught := taught | _journals(page):
            hidden = Page(page.url, without_markup(page.source), "text/html; charset=utf-8")
            yield from reader.example(hidden, taught, "markup", site, fold_of(site))


def without_markup(body: bytes) -> bytes:
    return _MARKUP.sub(b"", body)


def _stated_names(batch: Batch) -> dict[str, Label]:
    stated, first = {}, 0
    for subject, size in zip(batch.subjects, batch.sizes, strict=True):
        is_own_paper = subject.kind.thing == "paper" and subject.traits and subject.traits.in_own_meta
        wanted = (Clue.citation_title,) if is_own_paper else _STATES_THE_NAME
        for text, clues, *_ in batch.passages[first : first + size]:
            is_firm = not clues & Clue.among_variants and (
                subject.kind.thing != "book" or not clues & Clue.link_query
            )
            if subject.kind.thing != "person" and is_firm and any(clues & each == each for each in wanted):
                stated.setdefault(subject.id, label_of(text))
        first += size
    return stated


def _journals(page: Page) -> dict[str, Label]:
    """An ISSN stands in for users' own types. It shows that a page's identifier need not be its subject."""
    meta = page.document.first_meta if b"citation_issn" in page.source else {}
    if "citation_journal_title" not in meta:
        return {}
    label = label_of(meta["citation_journal_title"], meta.get("citation_journal_abbrev"))
    return {value.strip(): label for name, value in page.document.meta if name == "citation_issn"}
