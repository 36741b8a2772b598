"""Every candidate of a batch as one column of numbers. All of it is work on arrays."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ibex.entities.names import tokens as t
from ibex.entities.names.cleaning import name_between
from ibex.entities.names.clues import HEADLINE, SOURCES, TRAITS, Clue
from ibex.entities.names.lexicon import KINDS, SCALE, Lexicon, phrase_buckets
from ibex.entities.names.network import Floats
from ibex.entities.names.passages import (
    CUT,
    FAR,
    HEADING,
    LINK_PATH,
    LINK_WORDS,
    PAGE_PATH,
    SITE,
    TITLE,
    Batch,
    Place,
    Traits,
)
from ibex.entities.names.spans import SHAPES, WHOLE_TEXT, Spans
from ibex.entities.names.tokens import Hashes, Ints, Tokens, mixed
from ibex.ids.protocol import THINGS

Columns = Iterator[tuple[str, NDArray]]

_REFERENCES = {"title": TITLE, "h1": HEADING, "page_path": PAGE_PATH, "site": SITE, "link_path": LINK_PATH}
_REFERENCES |= {"link_words": LINK_WORDS}
_SHARES = (
    "capital",
    "upper",
    "lower",
    "initial",
    "number",
    "year",
    "comma",
    "stop",
    "colon",
    "dash",
    "and",
    "by",
    "glued",
    "link",
    "italic",
    "bold",
    "echo",
)
_LEXICON = (*KINDS, "known")
_GAPS = {"stop": t.STOP, "comma": t.COMMA, "colon": t.COLON, "dash": t.DASH, "bar": t.BAR, "quote": t.QUOTE}
_GAPS |= {"opens": t.OPENS, "closes": t.CLOSES, "tag": t.STYLE}
_BESIDE = ("person", "organisation", "source", "label", "lower_case", "button")
_WINDOW = 3  # Words.
_OWN = ("item_name", "link_text", "link_image", "link_path", "same_line", "title", "h1")
_DISTANCES = (-2, -1, 0, 1)
_SIDES = ("words", "lower", "initial", "number", "year", "italic", "quote", "in")
_WORD_TRAITS = (
    "capital",
    "initial",
    "number",
    "year",
    "by",
    "in",
    "and",
    "book",
    "new_style",
    "edge",
    "lower_case",
    "source",
)

# The features, under the headings by which `explain` sums them up.
GROUPS = {
    "source": (*SOURCES, "sources", *(f"from_{name}" for name in _OWN), *TRAITS[:7]),
    "place": (
        *Place._fields,
        *(f"distance_{each}" for each in _DISTANCES),
        "lines_away",
        "major_lines_between",
        "is_nearest_before",
        "is_heading",
        "is_header_cell",
        "has_place",
        "words_from_id",
        "next_to_id",
        "words_to_id",
        "stops_to_id",
        "ids_to_id",
        "rank",
        *TRAITS[7:11],
    ),
    "wording": (
        *(
            "words",
            "one_word",
            "share_of_passage",
            "letters",
            "phrase_sites",
            "passage_sites",
            *(f"passage_like_{name}" for name in _LEXICON),
            *TRAITS[11:13],
            "first_word_person",
            "first_word_button",
            "last_word_person",
            "least_known",
        ),
        *(f"{name}_share" for name in _SHARES[:13]),
        *(f"like_{name}" for name in _LEXICON),
        *(
            f"{side}_word_{name}"
            for side in ("first", "last")
            for name in ("capital", "initial", "number", "lower_case")
        ),
    ),
    "setting": (
        *SHAPES,
        *(f"{name}_share" for name in _SHARES[13:16]),
        *(f"{side}_gap_{name}" for side in ("left", "right") for name in _GAPS),
        *(f"{side}_{name}" for side in ("before", "after") for name in _SIDES),
        *(f"{side}_word_{name}" for side in ("previous", "next") for name in _WORD_TRAITS),
        *(f"{side}_words_{name}" for side in ("previous", "next") for name in _BESIDE[:4]),
        *(
            f"{side}_line_{name}"
            for side in ("previous", "next", "id")
            for name in (*_BESIDE, "words", "year")
        ),
    ),
    "agreement": (
        *("echo_share", "ids_with_it", "share_of_ids", "is_site_name", "parallel", "headlines"),
        *("headlines_of_own", "headlines_of_only", "headlines_of_other"),
        *(f"{name}_{how}" for name in _REFERENCES for how in ("share", "covered")),
    ),
    "person": TRAITS[13:],
    "identifier": (*(f"is_{thing}" for thing in THINGS), *(f"id_{name}" for name in Traits._fields[1:])),
}
FEATURES = tuple(chain.from_iterable(GROUPS.values()))
_ROW = {name: number for number, name in enumerate(FEATURES)}


class Candidates:
    """One for each span of each passage, in the order of the subjects."""

    def __init__(self, pages: Sequence[Batch]) -> None:
        self.batch = batch = Batch.joined(pages)
        texts, clues, cuts, places, self._slots = zip(*batch.passages, strict=True)
        self.tokens = tokens = Tokens(texts)
        self._places = np.fromiter(chain.from_iterable(places), np.float32).reshape(len(texts), -1)
        blank = (0,) * len(Traits._fields)
        traits = chain.from_iterable([each.traits or blank for each in batch.subjects])
        self._traits = np.fromiter(traits, np.float32).reshape(len(batch.subjects), -1)
        self._pages = np.repeat(np.arange(len(pages)), [len(page.subjects) for page in pages])
        owners = self._owners = np.repeat(np.arange(len(batch.subjects)), batch.sizes)
        self._cuts = np.array(cuts)
        self._subject_of_word, self._cut_of_word = (
            owners.take(tokens.text_of),
            self._cuts.take(tokens.text_of),
        )
        self._in_reference, self._reference_sizes, self._echo = self._compared()
        things = self._traits[:, 0].take(self._subject_of_word)
        self._spans = spans = Spans(tokens, self._cut_of_word, things, self._in_reference["link_path"])

        self.first, self.end = spans.first, spans.end
        self.passages = tokens.text_of.take(self.first)
        self.subjects: Ints = owners.take(self.passages)
        self.things = self._traits[:, 0].take(self.subjects).astype(np.intp)
        self._keys = tokens.hashes_of(self.first, self.end)
        # The spans that spell one name for one subject share what is known of it.
        self.spellings = _grouped(self.subjects, self._keys)
        self._repeats = np.bincount(self.spellings).take(self.spellings)
        self._own_clues = np.array(clues, np.uint64).take(self.passages)
        self.clues = self._shared(self._own_clues)
        self._whole_clues = self._shared(self._own_clues * ((spans.shapes & WHOLE_TEXT) > 0))

    def _shared(self, bits: NDArray) -> NDArray:
        shared = np.zeros(len(bits), bits.dtype)
        np.bitwise_or.at(shared, self.spellings, bits)
        return shared.take(self.spellings)

    def slots(self, rows: Ints) -> list[str]:
        """A site's template is learnt from where a name is seen, even on a page whose markup states it."""
        is_unplaced = self._of_places("rise") >= FAR
        order = np.where(
            self._own_clues & np.uint64(Clue.h1 | Clue.title), 0, 1 + is_unplaced.take(self.passages)
        )
        first = np.full(len(self), np.iinfo(np.intp).max)
        np.minimum.at(first, self.spellings, order * len(self._slots) + self.passages)
        return [
            self._slots[each] for each in (first.take(self.spellings.take(rows)) % len(self._slots)).tolist()
        ]

    def _of_places(self, field: str) -> Floats:
        return self._places[:, Place._fields.index(field)]

    def __len__(self) -> int:
        return len(self.first)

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
        tokens, subjects, cuts = self.tokens, self._subject_of_word, self._cut_of_word
        pages, is_word = self._pages.take(subjects), ~tokens.is_edge
        on_page, of_subject = _grouped(pages, tokens.hashes), _grouped(subjects, tokens.hashes)
        held, sizes = {}, {}
        for name, kind in _REFERENCES.items():
            codes, owners = (of_subject, subjects) if kind >= LINK_PATH else (on_page, pages)
            members = np.flatnonzero((cuts == kind) & is_word)
            is_member = np.zeros(len(codes), bool)
            is_member[codes.take(members)] = True
            held[name] = is_member.take(codes)
            distinct = members.take(np.unique(codes.take(members), return_index=True)[1])
            size = np.bincount(owners.take(distinct), minlength=len(self._pages))
            sizes[name] = size if kind >= LINK_PATH else size.take(self._pages)
        counts = np.bincount(of_subject, (cuts <= CUT) & is_word).take(of_subject)
        return held, sizes, np.minimum(counts - 1, 3).astype(np.int8)

    def table(self, lexicon: Lexicon) -> Floats:
        """[feature, candidate]"""
        table = np.empty((len(FEATURES), len(self)), np.float32)
        for name, values in chain(self._of_passages(), self._of_words(lexicon), self._of_neighbours()):
            table[_ROW[name]] = values
        traits = np.vstack([self._traits[:, 0] == np.arange(len(THINGS))[:, None], self._traits.T[1:]])
        table[-len(traits) :] = traits.take(self.subjects, axis=1)
        headlines = table[_ROW["headlines"]] = np.bitwise_count(self._whole_clues & np.uint64(HEADLINE))
        is_own = table[[_ROW[f"id_{name}"] for name in ("in_own_meta", "in_address", "in_title")]].any(axis=0)
        table[_ROW["headlines_of_own"]] = headlines * is_own
        table[_ROW["headlines_of_only"]] = headlines * (table[_ROW["id_ids_on_page"]] == 1)
        table[_ROW["headlines_of_other"]] = headlines * ~is_own * table[_ROW["id_other_is_own"]]
        table[_ROW["phrase_sites"]] = lexicon.phrases.take(phrase_buckets(self._keys)) / SCALE
        return table

    def _of_passages(self) -> Columns:
        some, whole = (_bits(each) for each in (self.clues, self._whole_clues))
        yield from zip(SOURCES, some[: len(SOURCES)] + whole[: len(SOURCES)], strict=True)
        # A trait of a line, such as being a filler, says little of a part of it.
        yield from zip(TRAITS, some[len(SOURCES) :] + whole[len(SOURCES) :], strict=False)
        yield from zip(SHAPES, _bits(self._shared(self._spans.shapes).astype(np.uint64)), strict=False)
        yield from zip(Place._fields, self._places.T.take(self.passages, axis=1), strict=True)
        distance, rise = self._places.T[:2].take(self.passages, axis=1)
        yield "lines_away", np.abs(distance)
        between = self._major_lines_between().take(self.passages)
        yield "major_lines_between", between
        yield "is_nearest_before", (between == 0) & (distance < 0)
        yield from ((f"distance_{each}", distance == each) for each in _DISTANCES)
        yield "is_heading", (ranks := self._of_places("heading_rank").take(self.passages)) > 0
        yield "is_header_cell", ranks > 6
        yield "has_place", rise < FAR
        yield "sources", self._repeats
        own = _bits(self._own_clues)
        for name in _OWN:
            yield f"from_{name}", own[SOURCES.index(name)]
        yield "rank", self.passages - np.searchsorted(self._owners, self.subjects)
        pages = self._pages.take(self.subjects)
        codes = _grouped(pages * len(THINGS) + self.things, self._keys)
        sharing = np.rint(np.bincount(codes, 1 / self._repeats)).take(codes)
        yield "ids_with_it", sharing
        # In a list, each identifier has a text of its own in the same place.
        slots = mixed(np.fromiter(map(hash, self._slots), np.int64).view(np.uint64))
        slots = mixed(_paired(self._of_places("distance").astype(np.intp), slots))
        codes = _grouped(self._pages.take(self._owners), slots)
        yield "parallel", np.minimum(np.bincount(codes).take(codes).take(self.passages) / sharing, 4)
        yield "share_of_ids", sharing / np.bincount(self._pages).take(pages)
        # A host spells its site's name as one word.
        site_words = np.flatnonzero((self._cut_of_word == SITE) & ~self.tokens.is_edge)
        of_sites = _paired(
            self._pages.take(self._subject_of_word.take(site_words)), self.tokens.hashes.take(site_words)
        )
        yield "is_site_name", np.isin(_paired(pages, self._keys), of_sites)

    def _major_lines_between(self) -> Ints:
        """For each passage, how many that are nearer to the identifier on its side may be names."""
        distance = self._of_places("distance").astype(np.intp)
        is_major = (self._of_places("is_minor") == 0) & (self._of_places("repeats") > 0) & (distance != 0)
        side = (2 * self._owners + (distance > 0)) << 32
        major = np.sort((side + np.abs(distance))[is_major])
        return np.searchsorted(major, side + np.abs(distance)) - np.searchsorted(major, side)

    def _line_at(self, distances: Ints | int) -> Ints:
        """For each passage, its subject's line at some distance from the identifier, or -1."""
        start = self._owners << 32
        is_line = self._of_places("repeats") > 0
        lines = np.where(is_line, start + self._of_places("distance").astype(np.intp), -1 << 40)
        order = np.argsort(lines, kind="stable")
        found = order.take(np.searchsorted(lines.take(order), start + distances), mode="clip")
        return np.where(lines.take(found) == start + distances, found, -1)

    def _of_words(self, lexicon: Lexicon) -> Columns:
        tokens, spans, first, end = self.tokens, self._spans, self.first, self.end
        known = lexicon.of_words(tokens)
        flags, gaps = tokens.flags, tokens.gaps
        words = {
            "capital": spans.is_capital,
            "upper": ((flags & (t.UPPER | t.LOWER)) == t.UPPER) & (tokens.lengths > 2),
            "lower": (tokens.first_flags & t.LOWER) > 0,
            "initial": spans.is_initial,
            "number": (flags & t.DIGIT) > 0,
            "year": spans.is_year,
            "comma": (gaps & t.COMMA) > 0,
            "stop": spans.is_stop,
            "colon": (gaps & t.COLON) > 0,
            "dash": ((gaps & (t.DASH | t.BAR)) > 0) & ((gaps & t.SPACE) > 0),
            "and": spans.cues["and"],
            "by": spans.cues["by"],
            "glued": (gaps > 0) & ((gaps & (t.SPACE | t.STYLE)) == 0),  # As in a file's name.
            "link": tokens.styles & 1,
            "italic": tokens.styles >> 1 & 1,
            "bold": tokens.styles >> 2,
            "echo": self._echo,
            "quote": ((gaps & t.QUOTE) > 0) & ((gaps & (t.SPACE | t.STYLE)) > 0),
            "in": spans.cues["in"] & (spans.is_stop | ((gaps & (t.COMMA | t.QUOTE)) > 0) | spans.is_capital),
            "id": (gaps & t.ANY_ID) > 0,
            **self._in_reference,
            **{f"like_{name}": column for name, column in zip(_LEXICON, known.T, strict=True)},
        }
        sums = np.zeros((len(flags) + 1, len(words)), np.int32)
        for number, column in enumerate(words.values()):
            sums[1:, number] = column
        np.cumsum(sums, axis=0, out=sums)
        column_of = {name: number for number, name in enumerate(words)}
        before, after = sums.take(first, axis=0), sums.take(end, axis=0)
        size = end - first
        inside = dict(zip(words, (after - before).T.astype(np.float32, order="C"), strict=True))
        for name in ("comma", "stop", "colon", "dash"):  # The gap before the first word is not within.
            inside[name] -= words[name].take(first)
            inside[name] *= size  # These few are counted.
        yield "words", size
        yield "one_word", size == 1
        yield "letters", tokens.letter_starts.take(end) - tokens.letter_starts.take(first)
        share = (1 / size).astype(np.float32)
        for name in (*_SHARES, *_REFERENCES):
            yield f"{name}_share", inside[name] * share
        for name in _LEXICON:
            yield f"like_{name}", inside[f"like_{name}"] * share / SCALE
        for name, sizes in self._reference_sizes.items():
            total = sizes.take(self.subjects)
            yield f"{name}_covered", np.where(total, inside[name] / np.maximum(total, 1), -1)

        opening, closing = tokens.edges.take(self.passages) + 1, tokens.edges.take(self.passages + 1)
        whole = tokens.text_hashes()
        yield "passage_sites", lexicon.phrases.take(phrase_buckets(whole)).take(self.passages) / SCALE
        for name in _LEXICON:
            column = sums[:, column_of[f"like_{name}"]]
            yield (
                f"passage_like_{name}",
                (column.take(closing) - column.take(opening)) / (SCALE * (closing - opening)),
            )
        for side, low, high in (
            ("previous", np.maximum(opening, first - _WINDOW), first),
            ("next", end, np.minimum(closing, end + _WINDOW)),
        ):
            for name in _BESIDE[:4]:
                column = sums[:, column_of[f"like_{name}"]]
                yield (
                    f"{side}_words_{name}",
                    (column.take(high) - column.take(low)) / (SCALE * np.maximum(1, high - low)),
                )
        of_lines, counts = np.diff(sums.take(tokens.edges, axis=0), axis=0), np.diff(tokens.edges) - 1
        distance = self._of_places("distance").astype(np.intp)
        for side, wanted in (("previous", distance - 1), ("next", distance + 1), ("id", 0)):
            line = self._line_at(wanted).take(self.passages)
            count = counts.take(line) * (line >= 0)
            yield f"{side}_line_words", count
            yield f"{side}_line_year", of_lines[:, column_of["year"]].take(line) * (line >= 0)
            for name in _BESIDE:
                yield (
                    f"{side}_line_{name}",
                    of_lines[:, column_of[f"like_{name}"]].take(line)
                    * (line >= 0)
                    / (SCALE * np.maximum(1, count)),
                )
        yield "share_of_passage", size / (closing - opening)
        yield "before_words", first - opening
        yield "after_words", closing - end
        for name in _SIDES[1:]:
            column = sums[:, column_of[name]]
            yield f"before_{name}", before[:, column_of[name]] - column.take(opening)
            yield f"after_{name}", column.take(closing) - after[:, column_of[name]]

        marks = np.flatnonzero(gaps & t.AT_ID)
        here = np.full(len(tokens.edges), -1)
        here[tokens.text_of.take(marks - 1)] = marks
        here = here.take(self.passages)
        nearest = np.clip(here, first, end)
        yield "words_to_id", np.where(here < 0, 0, np.maximum(here - nearest, 0))
        yield "words_from_id", np.where(here < 0, 0, np.maximum(nearest - here, 0))
        yield "next_to_id", here == end
        low, high = np.minimum(nearest, here) + 1, np.maximum(nearest, here)
        for feature, name in (("stops_to_id", "stop"), ("ids_to_id", "id")):
            column = sums[:, column_of[name]]
            yield feature, np.where(here < 0, -1, np.maximum(0, column.take(high) - column.take(low)))

        lower_case, source = (known[:, KINDS.index(name)] for name in ("lower_case", "source"))
        for side, at, kind in (
            ("first", first, "person"),
            ("first", first, "button"),
            ("last", end - 1, "person"),
        ):
            yield f"{side}_word_{kind}", known[:, KINDS.index(kind)].take(at) / SCALE
        yield "least_known", np.minimum(known[:, -1].take(first), known[:, -1].take(end - 1)) / SCALE
        for side, at in (("first", first), ("last", end - 1), ("previous", first - 1), ("next", end)):
            yield f"{side}_word_lower_case", lower_case.take(at) / SCALE
            for name in ("capital", "initial", "number"):
                yield f"{side}_word_{name}", words[name].take(at)
            if side in ("previous", "next"):
                yield f"{side}_word_source", source.take(at) / SCALE

    def _of_neighbours(self) -> Columns:
        tokens, spans = self.tokens, self._spans
        for gap, side, at, word in (
            ("left", "previous", self.first, self.first - 1),
            ("right", "next", self.end, self.end),
        ):
            flags = tokens.gaps.take(at)
            for name, flag in _GAPS.items():
                yield f"{gap}_gap_{name}", (flags & flag) > 0
            yield f"{side}_word_new_style", spans.new_style.take(at)
            for name, mask in {"year": spans.is_year, "edge": tokens.is_edge, **spans.cues}.items():
                yield f"{side}_word_{name}", mask.take(word)


def _paired(owners: Ints, hashes: Hashes) -> Hashes:
    return hashes + mixed(owners.astype(np.uint64) + np.uint64(1))


def _grouped(owners: Ints, hashes: Hashes) -> Ints:
    """A number for each distinct pair."""
    return np.unique(_paired(owners, hashes), return_inverse=True)[1]


def _bits(values: Hashes) -> NDArray[np.uint8]:
    """[bit, value]"""
    return np.unpackbits(values.astype("<u8").view(np.uint8).reshape(-1, 8).T, axis=0, bitorder="little")
