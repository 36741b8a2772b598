"""The candidate names of a batch of pages, as arrays."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ibex.entities.names.cleaning import name_between
from ibex.entities.names.clues import Clue
from ibex.entities.names.passages import CUT, FAR, LINK_PATH, REFERENCES, Batch, Place, Traits
from ibex.entities.names.spans import Spans
from ibex.entities.names.tokens import Hashes, Ints, Tokens, mixed
from ibex.ids.protocol import THINGS
from ibex.learning.forest import Floats


class Candidates:
    """One for each span of each passage, in the order of the subjects."""

    def __init__(self, pages: Sequence[Batch]) -> None:
        self.batch = batch = Batch.joined(pages)
        blank = (0,) * len(Traits._fields)
        traits = chain.from_iterable([each.traits or blank for each in batch.subjects])
        self.subject_traits = np.fromiter(traits, np.float32).reshape(len(batch.subjects), -1)
        self.page_of_subject = np.repeat(np.arange(len(pages)), [len(page.subjects) for page in pages])
        things = self.subject_traits[:, 0].astype(np.intp)

        texts, clues, cuts, places, self.passage_slots = zip(*batch.passages, strict=True)
        self.passage_places = np.fromiter(chain.from_iterable(places), np.float32).reshape(len(texts), -1)
        self.subject_of_passage = np.repeat(np.arange(len(batch.subjects)), batch.sizes)

        self.tokens = tokens = Tokens(texts)
        self.subject_of_word = self.subject_of_passage.take(tokens.text_of)
        self.cut_of_word = np.array(cuts).take(tokens.text_of)
        self.in_reference, self.reference_sizes, self.echo = self._compared()
        self.spans = Spans(
            tokens, self.cut_of_word, things.take(self.subject_of_word), self.in_reference["link_path"]
        )

        # These have a value for each candidate.
        self.first, self.end = self.spans.first, self.spans.end
        self.passages = tokens.text_of.take(self.first)
        self.subjects: Ints = self.subject_of_passage.take(self.passages)
        self.things = things.take(self.subjects)
        self.keys = tokens.hashes_of(self.first, self.end)
        self.spellings = grouped(self.subjects, self.keys)
        self.own_clues = np.array(clues, np.uint64).take(self.passages)
        self.clues = self.shared(self.own_clues)

    def __len__(self) -> int:
        return len(self.first)

    def shared(self, bits: NDArray) -> NDArray:
        """The spans that spell one name for one subject share what is known of it."""
        shared = np.zeros(len(bits), bits.dtype)
        np.bitwise_or.at(shared, self.spellings, bits)
        return shared.take(self.spellings)

    def places(self, field: str) -> Floats:
        """For each passage."""
        return self.passage_places[:, Place._fields.index(field)]

    def slots(self, rows: Ints) -> list[str]:
        """A site's template is learnt from where a name is seen, even on a page whose markup states it."""
        count, is_unplaced = len(self.passage_slots), (self.places("rise") >= FAR).take(self.passages)
        order = np.where(self.own_clues & np.uint64(Clue.h1 | Clue.title), 0, 1 + is_unplaced)
        best = np.full(len(self), np.iinfo(np.intp).max)
        np.minimum.at(best, self.spellings, order * count + self.passages)
        return [self.passage_slots[each] for each in (best.take(self.spellings.take(rows)) % count).tolist()]

    def names(self, rows: Ints) -> list[str]:
        tokens, text, first, end = self.tokens, self.tokens.text, self.first.take(rows), self.end.take(rows)
        columns = (
            tokens.ends.take(first - 1),
            tokens.starts.take(first),
            tokens.ends.take(end - 1),
            tokens.starts.take(end),
        )
        return [
            name_between(text[before:start], text[start:stop], text[stop:after], THINGS[thing])
            for thing, before, start, stop, after in np.column_stack(
                [self.things.take(rows), *columns]
            ).tolist()
        ]

    def _compared(self) -> tuple[dict[str, NDArray], dict[str, NDArray], NDArray]:
        """Which words the title, the heading and so on hold, how many they have, and which words recur."""
        tokens, subjects, cuts = self.tokens, self.subject_of_word, self.cut_of_word
        pages, is_word = self.page_of_subject.take(subjects), ~tokens.is_edge
        on_page, of_subject = grouped(pages, tokens.hashes), grouped(subjects, tokens.hashes)
        held, sizes = {}, {}
        for name, kind in REFERENCES.items():
            codes, owners = (of_subject, subjects) if kind >= LINK_PATH else (on_page, pages)
            members = np.flatnonzero((cuts == kind) & is_word)
            is_member = np.zeros(len(codes), bool)
            is_member[codes.take(members)] = True
            held[name] = is_member.take(codes)
            distinct = members.take(np.unique(codes.take(members), return_index=True)[1])
            size = np.bincount(owners.take(distinct), minlength=len(self.page_of_subject))
            sizes[name] = size if kind >= LINK_PATH else size.take(self.page_of_subject)
        counts = np.bincount(of_subject, (cuts <= CUT) & is_word).take(of_subject)
        return held, sizes, np.minimum(counts - 1, 3).astype(np.int8)


def paired(owners: Ints, hashes: Hashes) -> Hashes:
    return hashes + mixed(owners.astype(np.uint64) + np.uint64(1))


def grouped(owners: Ints, hashes: Hashes) -> Ints:
    """A number for each distinct pair."""
    return np.unique(paired(owners, hashes), return_inverse=True)[1]
