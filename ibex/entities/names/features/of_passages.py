"""The features that a candidate has from its passage, its identifier and the page's other candidates."""

from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ibex.entities.names.candidates import Candidates, grouped, paired
from ibex.entities.names.clues import HEADLINE, NAMES, SOURCES
from ibex.entities.names.features.groups import DISTANCES, OWN_SOURCES, Columns
from ibex.entities.names.passages import FAR, SITE, Place, Traits
from ibex.entities.names.spans import SHAPES, WHOLE_TEXT
from ibex.entities.names.tokens import Ints, mixed
from ibex.ids.protocol import THINGS


def of_passages(candidates: Candidates) -> Columns:
    return chain(_of_clues(candidates), _of_place(candidates), _of_others(candidates))


def _of_clues(candidates: Candidates) -> Columns:
    # A clue about a line, such as being a filler, says less of a part of it.
    of_whole = candidates.shared(candidates.own_clues * ((candidates.spans.shapes & WHOLE_TEXT) > 0))
    yield from zip(NAMES, _bits(candidates.clues) + _bits(of_whole), strict=False)
    own = dict(zip(SOURCES, _bits(candidates.own_clues), strict=False))
    yield from ((f"from_{name}", own[name]) for name in OWN_SOURCES)
    yield from zip(SHAPES, _bits(candidates.shared(candidates.spans.shapes)), strict=False)

    yield from ((f"is_{thing}", candidates.things == number) for number, thing in enumerate(THINGS))
    traits = Traits(*candidates.subject_traits.T.take(candidates.subjects, axis=1))
    yield from ((f"id_{name}", values) for name, values in traits._asdict().items() if name != "thing")
    headlines = np.bitwise_count(of_whole & np.uint64(HEADLINE))
    is_own = np.greater(traits.in_own_meta + traits.in_address + traits.in_title, 0)
    yield "headlines", headlines
    yield "headlines_of_own", headlines * is_own
    yield "headlines_of_only", headlines * (traits.ids_on_page == 1)
    yield "headlines_of_other", headlines * ~is_own * traits.other_is_own


def _of_place(candidates: Candidates) -> Columns:
    passages = candidates.passages
    place = dict(zip(Place._fields, candidates.passage_places.T.take(passages, axis=1), strict=True))
    distance, between = place["distance"], _major_lines_between(candidates).take(passages)
    yield from place.items()
    yield from ((f"distance_{each}", distance == each) for each in DISTANCES)
    yield "lines_away", np.abs(distance)
    yield "major_lines_between", between
    yield "is_nearest_before", (between == 0) & (distance < 0)
    yield "is_heading", place["heading_rank"] > 0
    yield "is_header_cell", place["heading_rank"] > 6
    yield "has_place", place["rise"] < FAR
    yield "rank", passages - np.searchsorted(candidates.subject_of_passage, candidates.subjects)


def _major_lines_between(candidates: Candidates) -> Ints:
    """For each passage, how many that are nearer to the identifier on its side may be names."""
    distance = candidates.places("distance").astype(np.intp)
    is_major = (candidates.places("is_minor") == 0) & (candidates.places("repeats") > 0) & (distance != 0)
    side = (2 * candidates.subject_of_passage + (distance > 0)) << 32
    major = np.sort((side + np.abs(distance))[is_major])
    return np.searchsorted(major, side + np.abs(distance)) - np.searchsorted(major, side)


def _of_others(candidates: Candidates) -> Columns:
    tokens, page_of = candidates.tokens, candidates.page_of_subject
    pages = page_of.take(candidates.subjects)
    sources = np.bincount(candidates.spellings).take(candidates.spellings)
    yield "sources", sources
    codes = grouped(pages * len(THINGS) + candidates.things, candidates.keys)
    sharing = np.rint(np.bincount(codes, 1 / sources)).take(codes)
    yield "ids_with_it", sharing
    yield "share_of_ids", sharing / np.bincount(page_of).take(pages)
    # In a list, each identifier has a text of its own in the same place.
    slots = mixed(np.fromiter(map(hash, candidates.passage_slots), np.int64).view(np.uint64))
    slots = mixed(paired(candidates.places("distance").astype(np.intp), slots))
    codes = grouped(page_of.take(candidates.subject_of_passage), slots)
    yield "parallel", np.minimum(np.bincount(codes).take(codes).take(candidates.passages) / sharing, 4)
    # A host spells its site's name as one word.
    words = np.flatnonzero((candidates.cut_of_word == SITE) & ~tokens.is_edge)
    of_sites = paired(page_of.take(candidates.subject_of_word.take(words)), tokens.hashes.take(words))
    yield "is_site_name", np.isin(paired(pages, candidates.keys), of_sites)


def _bits(values: NDArray) -> NDArray:
    """[bit, value]"""
    octets = np.ascontiguousarray(values.astype("<u8").view(np.uint8).reshape(-1, 8).T)
    return (octets[:, None] >> np.arange(8, dtype=np.uint8)[:, None] & 1).reshape(64, -1)
