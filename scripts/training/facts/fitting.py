"""Fit the model that reads the printed facts of a page's subject.

A real page teaches by its labelled facts, or else by what its markup or a labelled field states: the model
never sees markup. The written pages teach by `labels.tsv`, which is model-labelled. There `-` says that the
page gives no such fact, `?` that it is not judged, and `;` parts right spellings.
"""

import csv
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ibex.entities.extraction import Extraction
from ibex.entities.facts.ranking import FIELDS, RANKED, Judge, Model, span_tables
from ibex.entities.facts.reading import FactReader
from ibex.entities.facts.values import abbreviates
from ibex.entities.names.model import load_model
from ibex.entities.names.ranking import rank
from ibex.ids import load_types
from ibex.learning.bags import BUCKETS, WordWeights, bags_of
from ibex.learning.boosting import Boosting, fit_forest
from ibex.learning.descent import Choices, Descent, fit_ranker
from ibex.learning.forest import Floats
from ibex.learning.linear import fit_logistic
from ibex.learning.network import inputs_of
from ibex.web import Page, letters
from ibex.web.model.blocks import plain_text
from scripts.training.facts.invented_pages import invented_pages
from scripts.training.names.corpus import pages_of, site_of, unparsed
from scripts.training.names.phrases import listed_phrases
from scripts.training.names.written import written_pages
from scripts.training.offers.fitting import all_pages

_FOLDER = Path(__file__).parent
_PAGES_OF_A_SITE, _INVENTED = 8, 1500
_KINDS = ("source", "organisation", "place", "label", "button")

Answers = dict[str, list[str]]  # The right spellings of each fact that is judged. Of authors, the first.


class Example(NamedTuple):
    site: str
    field: str
    table: Floats
    values: list
    merits: list[bool | None]  # None for a span that is nearly right.


@cache
def word_weights() -> WordWeights:
    """A column for each line of `cues.txt`, and one for each kind of the listed phrases."""
    cues = (_FOLDER / "cues.txt").read_text(encoding="utf-8").splitlines()
    cues.append("month: " + files("ibex.web.lexicon").joinpath("months.txt").read_text(encoding="utf-8"))
    bags = bags_of([line.partition(": ")[2] for line in cues])
    of_cues = np.zeros((BUCKETS, len(cues)))
    of_cues[bags.buckets, bags.texts] = 1
    phrases = [(kind, each.lower()) for kind in _KINDS for each in sorted(listed_phrases()[kind])]
    bags = bags_of([text for _, text in phrases])
    cases = sparse.csr_array((bags.shares(), (bags.texts, bags.buckets)), (len(phrases), BUCKETS))
    labels = np.array([[kind == each for each in _KINDS] for kind, _ in phrases], float)
    return WordWeights.of_table(np.hstack([of_cues, fit_logistic(cases, labels, np.ones(len(labels)), 0.3)]))


def _merit(field: str, value: object, right: list[str]) -> bool | None:
    if isinstance(value, list):
        own = set(map(letters, value[0].split()))
        for words in (list(map(letters, each.split())) for each in right):
            if own & {word for word in words if len(word) > 1}:
                return own <= {*words, *(word[:1] for word in words)} or None
        return False
    key, keys = letters(str(value)), list(map(letters, right))
    if key in keys or (field == "journal" and any(abbreviates(str(value), each) for each in right)):
        return True
    return None if any(key.removeprefix("the") == each.removeprefix("the") for each in keys) else False


def _examples(pages: Iterable[tuple[Page, Answers]]) -> Iterator[Example]:
    extract, counts = Extraction.of(list(load_types(["isbn", "doi"]).values())), Counter[str]()
    for page, labelled in pages:
        site = site_of(page.url)
        for found in extract(page, Counter())[:1] if labelled or counts[site] < _PAGES_OF_A_SITE else ():
            ranked = zip(found.batch.subjects, rank([found.batch], load_model()), strict=True)
            named = [(subject, names[0]) for subject, names in ranked if names]
            reader = FactReader(found.sources, named)
            for subject, name in [each for each in named if reader.is_shown(each[0])][:1]:
                counts[site] += 1
                stated = reader.stated(subject, name)
                answers = {field: [str(np.ravel(stated[field])[0])] for field in FIELDS if field in stated}
                answers |= labelled
                fields = [each for each in RANKED[subject.kind.thing] if answers.get(each, ["?"]) != ["?"]]
                window = reader.window(subject, name)
                for field, spans, table in span_tables(window, fields, word_weights()):
                    values = [each.value for each in spans]
                    merits = [_merit(field, each, answers[field]) for each in values]
                    if any(merits) or answers[field] == ["-"]:  # Otherwise the page may spell it differently.
                        yield Example(site, field, table, values, merits)


def real_pages(data: Path) -> Iterator[tuple[Page, Answers]]:
    gold: dict[str, Answers] = {}
    for file in sorted(data.glob("sampled/*gold.jsonl")):
        for row in map(json.loads, file.read_bytes().splitlines()):
            facts = {
                key.replace("author", "authors"): [str(each)] for key, each in row.get("facts", {}).items()
            }
            if facts and row["type"] in ("isbn", "doi"):  # Editions on one page disagree.
                gold[row["url"]] = {key: ["?"] for key in FIELDS} if row["url"] in gold else facts
    return ((page, gold.get(page.url, {})) for page in unparsed(all_pages(data)))


def labelled_written_pages() -> Iterator[tuple[Page, Answers]]:
    with (_FOLDER / "labels.tsv").open(encoding="utf-8") as file:
        labels = {row.pop("url"): row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)}
    for url, html, _ in written_pages():
        if url in labels:
            yield Page.from_text(html, url), {field: each.split(";") for field, each in labels[url].items()}


def _menus(crawl: Path) -> list[list[str]]:
    lines = (map(plain_text, page.document.blocks.texts[:150]) for page in unparsed(pages_of([crawl])[::3]))
    return [short for each in lines if (short := [line for line in each if len(line) < 60])]


def examples_of(data: Path) -> list[Example]:
    invented = invented_pages(_INVENTED, _menus(data / "general/crawl"))
    return list(_examples(chain(labelled_written_pages(), invented, real_pages(data))))


def _judge(examples: Sequence[Example]) -> Judge:
    """A site with many pages has one design, which must not drown the others."""
    sites, table = Counter(each.site for each in examples), np.hstack([each.table for each in examples])
    pages = np.repeat(range(len(examples)), [len(each.merits) for each in examples])
    weights = np.array(
        [sites[each.site] ** -0.5 / (1 + each.site.startswith("invented")) for each in examples]
    )[pages]
    merits = np.array([0.5 if merit is None else merit for each in examples for merit in each.merits], float)
    boosting = Boosting(200, rate=0.12, leaf_cases=10, feature_share=0.25, shrinkage=2, random_splits=True)
    choices = Choices(inputs_of(table).T, pages, merits, weights, np.zeros(len(pages), bool))
    descent = Descent(members=3, units=24, steps=700, dropout=np.full(len(table), 0.15, np.float32), batch=32)
    return Judge(
        fit_forest(table, merits, weights * (merits != 0.5), boosting), fit_ranker(choices, descent).judge
    )


def fit(examples: Sequence[Example]) -> Model:
    return Model(
        word_weights(),
        {field: _judge([each for each in examples if each.field == field]) for field in FIELDS},
    )
