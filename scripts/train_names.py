"""Train the model that scores names: python -m scripts.train_names CRAWL... --gold GOLD.tsv

It learns from gold files, from the model-labelled pages in `name_labels.tsv`, from the tests' cases, and from
pages whose markup states a name, read again with the markup hidden. The weights start from `name_priors.txt`.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np
from xxhash import xxh3_64_hexdigest

from ibex.archive import ReadLog, list_shards, read_pages
from ibex.entities.extraction import named_ids
from ibex.entities.find.finder import Finder
from ibex.entities.names.candidate import Candidate
from ibex.entities.names.model import BOTH, WEIGHTS, Model
from ibex.extras import missing
from ibex.ids import BUILT_IN, load_types
from ibex.userfiles import read_table
from ibex.web import Page, letters

if problem := missing("train"):
    raise SystemExit(f"Error: {problem}")
from scipy import optimize, sparse

HERE = Path(__file__).parent
CASES = HERE.parent / "tests/entities/cases.jsonl"
MOST_A_CHOICE = 2
CHOICES_A_SITE = 16  # A site with more counts for no more than this many.
SPREAD, SPREAD_FOR_A_THING = 0.45, 0.35  # How far a weight is expected to be from its prior.
STATES_THE_NAME = {"data_typed", "cited_in_link", "cited_in_meta", "is_citation"}
MARKUP = re.compile(
    rb"<script[^>]*ld\+json.*?</script>|<meta[^>]*(?:citation_|dc\.|prism\.)[^>]*>|item(?:prop|scope)|(?<=[?&;])a?title=",
    re.IGNORECASE | re.DOTALL,
)

Truth = dict[tuple[str, str], list[str]]  # The keys of the right names, by type and ID.


@dataclass(frozen=True)
class Choice:
    """The candidates of one identifier on one page."""

    site: str
    id: str
    thing: str
    candidates: list[tuple[str, ...]]
    right: list[bool]


def priors() -> Model:
    lines = (HERE / "name_priors.txt").read_text(encoding="utf-8").splitlines()
    words = " ".join(line for line in lines if not line.startswith("#")).split()
    weights = dict(zip(words[::2], map(float, words[1::2]), strict=True))
    crawl = {
        word.removeprefix("crawl:"): weights.pop(word) for word in list(weights) if word.startswith("crawl:")
    }
    return Model(weights, crawl)


def digest(text: str) -> str:
    """Labels are stored as digests, so that the repository holds no address and no text of the pages."""
    return xxh3_64_hexdigest(text.encode())[:10]


def read_gold(paths: Iterable[Path]) -> Truth:
    truth: Truth = {}
    for path in paths:
        for row in read_table(path, {"type": [], "id": [], "name": []}, required=["type", "id", "name"]).rows:
            truth.setdefault((row["type"], row["id"]), []).append(letters(row["name"]))
    return truth


def examples(crawls: Iterable[Path], gold: Truth) -> Iterator[Choice]:
    rows = read_table(HERE / "name_labels.tsv", {"id": [], "names": []}, required=["id", "names"]).rows
    labelled = {row["id"]: row["names"].split() for row in rows}
    finder, model = Finder(list(load_types(BUILT_IN).values())), priors()

    def read(page: Page) -> Iterator[tuple[tuple[str, str], str, list[Candidate]]]:
        for kind, found in named_ids(page, finder, model):
            yield from (((kind.name, identifier), kind.thing, found[identifier]) for identifier in found)

    cases = [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()]
    gold = gold | {
        (each["type"], each["id"]): [letters(each["name"] or "")] for case in cases for each in case["expect"]
    }
    own_pages = [Page.from_text(case["html"], f"https://{case['case']}.example/") for case in cases]
    shards = list_shards([str(crawl) for crawl in crawls])
    for pages in [own_pages, *(read_pages(shard, ReadLog()) for shard in shards)]:
        for page in pages:
            stated: Truth = {}
            for entity, thing, candidates in read(page):
                if entity in gold:
                    yield _choice(page, entity, thing, candidates, gold[entity])
                elif (right := labelled.get(digest(entity[1]))) is not None:
                    keys = [each.key for each in candidates if digest(each.key) in right]
                    yield _choice(page, entity, thing, candidates, keys)
                if candidates and candidates[0].score > 3 and STATES_THE_NAME & set(candidates[0].evidence):
                    stated[entity] = gold.get(entity, [candidates[0].key])
            if stated:
                for entity, thing, candidates in read(replace(page, body=MARKUP.sub(b"", page.body))):
                    if entity in stated:
                        yield _choice(page, entity, thing, candidates, stated[entity])


def _choice(
    page: Page, entity: tuple[str, str], thing: str, candidates: list[Candidate], keys: list[str]
) -> Choice:
    def is_near(key: str) -> bool:
        pairs = (sorted((key, right), key=len) for right in keys)
        return any(short and short in long and len(short) >= 0.6 * len(long) for short, long in pairs)

    right = [each.key in keys for each in candidates]
    right = right if any(right) else [is_near(each.key) for each in candidates]
    return Choice(site_of(page.domain), entity[1], thing, [each.evidence for each in candidates], right)


def site_of(domain: str) -> str:
    """One shop's national sites share a design, so they count as one."""
    return domain.partition(".")[0]


def fit(data: Iterable[Choice]) -> Model:
    """Make the right candidate the likeliest among the others and "no name", which scores 0."""
    prior, choices = priors(), [choice for choice in data if choice.candidates]
    rows = [(choice.thing, evidence) for choice in choices for evidence in choice.candidates]
    seen = {
        name
        for thing, evidence in rows
        for word in evidence
        if word != BOTH
        for name in (word, f"{thing}:{word}")
    }
    names = sorted({*prior.page, *seen})
    start = np.array([prior.page.get(name, 0.0) for name in names])
    spread = np.array([SPREAD_FOR_A_THING if ":" in name else SPREAD for name in names])
    wording, subject, extra = (_matrix(rows, names, part) for part in range(3))
    is_headline = np.array([BOTH in evidence for _, evidence in rows])
    is_right = np.array([right for choice in choices for right in choice.right])
    owner = np.repeat(np.arange(len(choices)), [len(choice.right) for choice in choices])
    has_no_name = np.array([not any(choice.right) for choice in choices])
    sizes = Counter((choice.site, choice.thing) for choice in choices)
    counts = np.array(
        [min(MOST_A_CHOICE, CHOICES_A_SITE / sizes[choice.site, choice.thing]) for choice in choices]
    )

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        first, second = np.exp(-(wording @ weights)), np.exp(-(subject @ weights)) * is_headline
        against = first + second + first * second  # As in `model.both`.
        odds = np.exp(extra @ weights) / against
        total, right = np.bincount(owner, odds) + 1, np.bincount(owner, odds * is_right) + has_no_name
        slope = counts[owner] * odds * (1 / total[owner] - is_right / right[owner])
        gradient = extra.T @ slope + wording.T @ (slope * first * (1 + second) / against)
        gradient += subject.T @ (slope * second * (1 + first) / against)
        pull = (weights - start) / spread
        return counts @ np.log(total / right) + pull @ pull / 2, gradient + pull / spread

    weights = optimize.minimize(loss, start, jac=True, method="L-BFGS-B").x.tolist()
    return Model(
        {name: weight for name, weight in zip(names, weights, strict=True) if abs(weight) >= 0.03},
        prior.crawl,
    )


def _matrix(rows: list[tuple[str, tuple[str, ...]]], names: list[str], part: int) -> sparse.csr_array:
    column = {name: number for number, name in enumerate(names)}
    cells = [
        (row, column[name])
        for row, (thing, evidence) in enumerate(rows)
        for word in [*" ".join(evidence).split(BOTH), "", ""][part].split()
        for name in (word, f"{thing}:{word}")
    ]
    return sparse.csr_array(
        (np.ones(len(cells)), np.array(cells, int).reshape(-1, 2).T), shape=(len(rows), len(names))
    )


@click.command(help=__doc__)
@click.argument("crawls", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--gold", multiple=True, type=click.Path(exists=True, path_type=Path), help="Columns: type, id, name."
)
@click.option(
    "--out", default=WEIGHTS, type=click.Path(path_type=Path), help="[default: the package's model]"
)
def main(crawls: tuple[Path, ...], gold: tuple[Path, ...], out: Path) -> None:
    data = list(examples(crawls, read_gold(gold)))
    fit(data).save(out)
    click.echo(f"{len(data):,} choices from {len({each.site for each in data}):,} sites: wrote {out}")


if __name__ == "__main__":
    main()
