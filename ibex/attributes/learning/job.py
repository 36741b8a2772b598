"""`ibex attributes learn`: from labelled pages to a model file."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from ibex.archive import ReadLog, list_shards, read_pages
from ibex.attributes.extraction.markup import stated_by
from ibex.attributes.labels import Label, address_key, read_labels
from ibex.attributes.learning.label_search import PageIndex, as_shown
from ibex.attributes.learning.seeds import Labelled, learn_seed
from ibex.attributes.model import Model, refuse_to_overwrite
from ibex.attributes.templates.flattening import nodes_of
from ibex.attributes.templates.nodes import PageNodes
from ibex.errors import PageRefused, UsageError
from ibex.support.display import printable, text_table
from ibex.userfiles import FilePath
from ibex.web import registrable_domain


@dataclass
class LearnSummary:
    path: str
    model: Model
    pages: int = 0
    labelled: Counter[str] = field(default_factory=Counter)  # Labels, by attribute.
    found: Counter[str] = field(default_factory=Counter)
    not_found: list[str] = field(default_factory=list)  # One line for each label or page.
    problems: list[str] = field(default_factory=list)  # With the archives.

    @property
    def exit_code(self) -> int:
        return 3 if self.problems else 0

    def warnings(self) -> list[str]:
        lost = [
            f"nothing was learnt about '{name}'"
            for name in self.labelled
            if name not in self.model.attributes
        ]
        return [printable(line) for line in (*self.problems, *self.not_found, *lost)]

    def __str__(self) -> str:
        examples = {
            name: profile.values[0] for seed in self.model.seeds for name, profile in seed.profiles.items()
        }
        rows = [
            (name, count, self.found[name], examples.get(name, "")[:60])
            for name, count in self.labelled.items()
        ]
        sites = ", ".join(seed.site or "saved files" for seed in self.model.seeds)
        return "\n".join(
            [
                printable(f"Learnt from {self.pages:,} {'page' if self.pages == 1 else 'pages'} of {sites}"),
                text_table(["attribute", "labels", "found", "example"], rows),
                printable(f"Model: {self.path}"),
            ]
        )


def learn(inputs: FilePath | Iterable[FilePath], *, labels: FilePath, model: FilePath) -> LearnSummary:
    """Learn from the pages in `inputs` that `labels` names, and write the model to the file `model`."""
    refuse_to_overwrite(model)
    by_page = defaultdict(list)
    for label in read_labels(labels):
        by_page[address_key(label.url)].append(label)
    summary = LearnSummary(os.fspath(model), Model([]))
    summary.labelled.update(label.attribute for group in by_page.values() for label in group)
    captures, example = _read(inputs, by_page, summary.problems)
    if not captures:
        cause = f"their pages have addresses such as {example}" if example else "they hold no HTML page"
        raise UsageError(
            f"{labels}: none of its pages is in the inputs: {'; '.join([cause, *summary.problems[:3]])}"
        )

    sites: dict[str, list[Labelled]] = defaultdict(list)
    for key, group in sorted(by_page.items()):
        if key not in captures:
            summary.not_found.append(f"{labels}, line {group[0].line}: no page {group[0].url} in the inputs")
            continue
        # Of several captures of a page, the labeller saw the one that has the most of the labels.
        index = max(
            map(PageIndex, captures[key]), key=lambda index: sum(bool(index.find(x.value)) for x in group)
        )
        sites[registrable_domain(index.page.url)].append((index.page, _locate(index, group, labels, summary)))
        summary.pages += 1
    summary.model.seeds = [seed for site, pages in sorted(sites.items()) if (seed := learn_seed(site, pages))]
    if not summary.model.seeds:
        raise UsageError(
            f"{labels}: no label could be learnt from its page. {'; '.join(summary.not_found[:3])}"
        )
    summary.model.save(model)
    return summary


def _read(
    inputs: FilePath | Iterable[FilePath], wanted: Collection[str], problems: list[str]
) -> tuple[dict[str, list[PageNodes]], str]:
    """The captures of the wanted pages, and the address of any page."""
    captures: dict[str, list[PageNodes]] = defaultdict(list)
    example = ""
    for shard in list_shards(inputs):
        log = ReadLog()
        for page in read_pages(shard, log):
            if page.kind != "html":
                continue
            example = example or page.url
            if (key := address_key(page.url)) in wanted:
                try:
                    captures[key].append(nodes_of(page, stated_by(page)[1]))
                except PageRefused as refusal:
                    problems.append(f"{shard.uri} ({page.url}): refused: {refusal}")
        problems += [f"{problem.uri}: {problem.kind}: {problem.cause}" for problem in log.problems]
    return captures, example


def _locate(
    index: PageIndex, labels: Sequence[Label], path: FilePath, summary: LearnSummary
) -> dict[str, list[str]]:
    values = defaultdict(list)
    for label in labels:
        value = as_shown(label.value, index)
        if index.find(value):
            values[label.attribute].append(value)
            summary.found[label.attribute] += 1
        else:
            texts = {text[:200] for text in index.page.texts}
            nearest = "".join(get_close_matches(label.value[:200], sorted(texts), n=1, cutoff=0))
            summary.not_found.append(
                f"{path}, line {label.line}: {label.attribute} {label.value[:80]!r} is not on {label.url}; "
                f"the nearest text is {nearest[:80]!r}"
            )
    return values
