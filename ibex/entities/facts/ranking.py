"""The facts that a page prints of its own subject: a model chooses among the spans near its title."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ibex.entities.facts.labels import field_of
from ibex.entities.facts.spans import TITLE, Span, Window
from ibex.entities.facts.values import is_known_name
from ibex.entities.words import FILLER, names_a_format
from ibex.learning.bags import WordWeights, bags_of
from ibex.learning.forest import Floats, Forest
from ibex.learning.network import Network, chances, inputs_of
from ibex.learning.storing import save_arrays, stored_arrays
from ibex.web import letters
from ibex.web.lexicon import word_list
from ibex.web.titles import is_site_name

FORMAT = 1
SHIPPED = Path(__file__).with_name("model.npz")
FIELDS = ("authors", "year", "journal", "publisher")
RANKED = {"book": ("authors", "year", "publisher"), "paper": ("authors", "year", "journal")}
LEAST_CHANCE = 0.35
_MOST_RIVALS = 8
_FAR = 999
_CONTEXT = 40  # Characters.
_LABEL = re.compile(r"([^:：¦|·•,;()]*)[:：¦ ]*$")
_SIGNS = (":：", ",;", "(（[", ")）]", "|·•-–—/›»>", ".", TITLE, "0123456789", "¦")
_NUMBERS = re.compile(r"\d[ ,]*[:(,;]\s?e?\d")  # As a volume and its pages have them.
# Words that hashing by their start cannot tell.
_COMPOUND = re.compile(
    r"(?i)(?P<press>verlag|f[oö]rlag|kiadó|press|books|出版|書[房店院局]|社$|출판)|[誌志报報刊]$|학회지"
)


class Judge(NamedTuple):
    """Of one field. Trees and a network err in different ways, so their scores are averaged."""

    forest: Forest
    network: Network

    def best(self, spans: list[Span], table: Floats) -> Span | None:
        """Spans that say the same add up their chances."""
        scores = (self.forest.scores(table) + self.network.scores(inputs_of(table))) / 2
        shares = chances(scores, np.zeros(len(spans), np.intp))
        totals, best = Counter[str](), dict[str, Span]()
        for number in np.argsort(-shares, kind="stable")[:_MOST_RIVALS]:
            value = spans[number].value
            key = letters(value[0].split()[-1] if isinstance(value, list) else str(value))
            totals[key] += shares[number]
            best.setdefault(key, spans[number])
        [(key, chance)] = totals.most_common(1)
        return _widest(best[key], spans) if chance > LEAST_CHANCE else None


def _widest(span: Span, spans: list[Span]) -> Span:
    """The model judges a list of people by its first, so it may choose a piece of the list."""
    if not isinstance(span.value, list):
        return span
    wider = (each for each in spans if each.line == span.line and each.value[0] == span.value[0])
    return max(span, *wider, key=lambda each: len(each.value))


@dataclass(frozen=True)
class Model:
    words: WordWeights  # Of each word: which cues it is, and how much it belongs to each kind of name.
    judges: dict[str, Judge]

    def best_spans(self, window: Window, fields: Collection[str]) -> dict[str, Span]:
        tables = span_tables(window, fields, self.words)
        return {
            field: span for field, spans, table in tables if (span := self.judges[field].best(spans, table))
        }

    def save(self, path: Path) -> None:
        judges = {
            field: {"forest": forest.arrays(), "network": vars(network)}
            for field, (forest, network) in self.judges.items()
        }
        save_arrays(path, FORMAT, {"words": self.words.arrays(), **judges})


@cache
def load_model(path: Path = SHIPPED) -> Model:
    with stored_arrays(path, "a model of facts", FORMAT) as arrays:
        judges = {
            field: Judge(Forest.of_arrays(arrays[field]["forest"]), Network(**arrays[field]["network"]))
            for field in FIELDS
        }
        return Model(WordWeights(**arrays["words"]), judges)


def best_spans(window: Window, fields: Collection[str]) -> dict[str, Span]:
    return load_model().best_spans(window, fields)


def span_tables(
    window: Window, fields: Collection[str], words: WordWeights
) -> Iterator[tuple[str, list[Span], Floats]]:
    """For each field that has candidates: those, and their [feature, span] table."""
    of_lines = None
    for own, find in (FIELDS[:1], window.people), (FIELDS[1:2], window.years), (FIELDS[2:], window.names):
        if (wanted := [each for each in own if each in fields]) and (spans := find()):
            of_lines = _of_lines(window, words) if of_lines is None else of_lines
            rows = of_lines[[each.line for each in spans]]
            table = np.hstack([rows, _in_context(window, spans, words), _of_values(window, spans)])
            yield from ((field, spans, table.T.astype(np.float32)) for field in wanted)


def _weighed(texts: list[str], words: WordWeights) -> np.ndarray:
    """[text, output]: the sums over each text's words, and last their number."""
    bags = bags_of([text.lower() for text in texts])
    sums = np.zeros((len(texts), words.weights.shape[1] + 1), np.float32)
    np.add.at(sums[:, :-1], bags.texts, words.of(bags))
    sums[:, -1] = bags.sizes()
    return sums


def _of_lines(window: Window, words: WordWeights) -> np.ndarray:
    titles, own, rows = window.titles, window.places.lines, []
    printed = own[: window.places.printed]
    classed = {line: FIELDS.index(field) for field, line in window.sources.classed if field in FIELDS}
    top = titles[0] if titles else own[0] if own else 0
    others_above = window.others_before(top)
    for number, text, _, _ in window.lines:
        others = window.others_before(number)
        rows.append([
            window.subject.kind.thing == "book",
            min(number, 0),
            number - top if number >= 0 else _FAR,
            *(min((number - n for n in lines), key=abs, default=_FAR) for lines in (titles, own, printed)),
            any((number - top) * (number - line) <= 0 for line in printed[:1]),
            others - others_above,
            window.others_before(number + 1) - others,
            classed.get(number, -1),
            len(text),
            TITLE in text,
            "¤" in text,
            sum(map(str.isdigit, text)),
            bool(_NUMBERS.search(text)),
        ])  # fmt: skip
    said = _weighed([line.text for line in window.lines], words)
    # The first cues start another part of the page, such as its references, if they stand as a heading.
    passed = np.cumsum(said[:, :2] * (said[:, -1:] < 7), axis=0)
    passed -= passed[min(sum(line.number < top for line in window.lines), len(passed) - 1)]
    return np.hstack([rows, said, passed])


def _in_context(window: Window, spans: list[Span], words: WordWeights) -> np.ndarray:
    rows, texts = [], []
    for span in spans:
        _, text, above, below = window.lines[span.line]
        left, right = text[: span.start].rstrip(), text[span.end :].lstrip()
        before, after = (left or above)[-_CONTEXT:], (right if right.strip(".,") else below)[:_CONTEXT]
        label = _LABEL.search(before)[1]  # type: ignore[index]
        field = field_of(label)
        texts += [text[span.start : span.end], " ".join(before.split()[-3:]), " ".join(after.split()[:2])]
        rows.append([
            len(left),
            len(right),
            span.cuts,
            *(field == each for each in FIELDS),
            letters(label) in FILLER,
            len(label),
            *(sign in signs for sign in (before[-1:] or "?", after[:1] or "?") for signs in _SIGNS),
            span.start - text.rfind(TITLE, 0, span.start) if TITLE in left else _FAR,
            right.find(TITLE) % (_FAR + 1),
            bool(_NUMBERS.search(after)),
            after.lstrip(" ,.(;")[:4].isdigit(),
            after.lstrip(" ,.(;")[:1].isdigit(),
        ])  # fmt: skip
    said = _weighed(texts, words).reshape(len(spans), 3, -1)
    said[:, 0, :-1] /= np.maximum(said[:, 0, -1:], 1) ** 0.5
    return np.hstack([rows, said.reshape(len(spans), -1)])


def _of_values(window: Window, spans: list[Span]) -> list[list[float]]:
    url, (title, site, description) = window.sources.url, (letters(each.text) for each in window.lines[:3])
    values, identifier = [each.value for each in spans], window.subject.id
    if isinstance(values[0], int):
        counts, latest = Counter(values), max(values)
        return [
            [n, counts[year], counts[year] / len(values), len(counts), latest - year, year < 1950]
            + [str(year) in each for each in (identifier, url, title, description)]
            for n, year in enumerate(values)
        ]
    names = [each[0] if isinstance(each, list) else each for each in values]
    keys, name_key, address = list(map(letters, names)), letters(window.name), letters(url + identifier)
    text, common, rows = letters(" ".join(each.text for each in window.lines[3:])), word_list("common"), []
    starts = Counter(map(_initials, set(names)))  # A journal is often both spelt out and abbreviated.
    for number, (value, name, key) in enumerate(zip(values, names, keys, strict=True)):
        parts = name.split()
        row = [
            len(key),
            text.count(key),
            *(key in each for each in (title, site, description, name_key, address)),
            is_site_name(name, url),
            sum(each.lower() in common for each in parts) / len(parts),
            sum(map(str.islower, parts)),
            name.isupper(),
            name.count("."),
        ]
        if isinstance(value, list):
            family = letters(parts[-1])
            row += [
                number,
                spans[number].line - spans[number - 1].line,
                len(value),
                len(parts),
                sum(map(is_known_name, value[:3])) / len(value[:3]),
            ]
            row += [is_known_name(name), text.count(family), family in title, family in address]
        else:
            found = _COMPOUND.search(name)
            initials = _initials(name)
            row += [bool(found and found["press"]), bool(found), "," in name, ":" in name]
            row += [len(parts) < 5 and is_known_name(name), names_a_format(name)]
            row += [len(initials) > 2 and initials in address, starts[initials] - 1, key == site]
        rows.append(row)
    return rows


def _initials(name: str) -> str:
    return "".join(each[0] for each in name.split() if not each.islower()).lower()
