"""The names of the features, in the order in which the networks read them."""

from collections.abc import Iterator
from itertools import chain

from numpy.typing import NDArray

from ibex.entities.names import tokens as t
from ibex.entities.names.clues import OF_LINE, OF_PERSON, OF_SOURCE, OF_TEXT, SOURCES
from ibex.entities.names.lexicon import KINDS
from ibex.entities.names.passages import REFERENCES, Place, Traits
from ibex.entities.names.spans import SHAPES
from ibex.ids.protocol import THINGS

Columns = Iterator[tuple[str, NDArray]]  # Each feature's name, and its value for each candidate.

OWN_SOURCES = ("item_name", "link_text", "link_image", "link_path", "same_line", "title", "h1")
DISTANCES = (-2, -1, 0, 1)
LEXICON = (*KINDS, "known")
WORD_SHAPES = ("capital", "upper", "lower", "initial", "number", "year")
PUNCTUATION = ("comma", "stop", "colon", "dash", "currency")
JOINTS = ("and", "by", "glued")
TYPEFACES = ("link", "italic", "bold")
GAPS = {"stop": t.STOP, "comma": t.COMMA, "colon": t.COLON, "dash": t.DASH, "bar": t.BAR, "quote": t.QUOTE}
GAPS |= {"opens": t.OPENS, "closes": t.CLOSES, "tag": t.STYLE}
ON_EACH_SIDE = ("lower", "initial", "number", "year", "italic", "quote", "in")
KINDS_BESIDE = ("person", "organisation", "source", "label")
KINDS_OF_LINES = (*KINDS_BESIDE, "lower_case", "button")
_OF_NEIGHBOUR = ("capital", "initial", "number", "year", "by", "in", "and", "book", "new_style", "edge")

# Under these headings `explain` sums them up.
GROUPS = {
    "source": (*SOURCES, "sources", *(f"from_{name}" for name in OWN_SOURCES), *OF_SOURCE),
    "place": (
        *Place._fields,
        *(f"distance_{each}" for each in DISTANCES),
        *("lines_away", "major_lines_between", "is_nearest_before", "is_heading", "is_header_cell"),
        *("has_place", "words_from_id", "next_to_id", "words_to_id", "stops_to_id", "ids_to_id", "rank"),
        *OF_LINE,
    ),
    "wording": (
        *("words", "one_word", "share_of_passage", "letters", "phrase_sites", "passage_sites"),
        *(f"passage_like_{name}" for name in LEXICON),
        *OF_TEXT,
        *("first_word_person", "first_word_button", "last_word_person", "least_known"),
        *("first_word_chemical", "last_word_chemical"),
        *(f"{name}_share" for name in (*WORD_SHAPES, *PUNCTUATION, *JOINTS)),
        *(f"like_{name}" for name in LEXICON),
        *(
            f"{side}_word_{name}"
            for side in ("first", "last")
            for name in ("capital", "initial", "number", "lower_case")
        ),
    ),
    "setting": (
        *SHAPES,
        *(f"{name}_share" for name in TYPEFACES),
        *(f"{side}_gap_{name}" for side in ("left", "right") for name in GAPS),
        *(f"{side}_{name}" for side in ("before", "after") for name in ("words", *ON_EACH_SIDE)),
        *(
            f"{side}_word_{name}"
            for side in ("previous", "next")
            for name in (*_OF_NEIGHBOUR, "lower_case", "source", "chemical")
        ),
        *(f"{side}_words_{name}" for side in ("previous", "next") for name in KINDS_BESIDE),
        *(
            f"{side}_line_{name}"
            for side in ("previous", "next", "id")
            for name in (*KINDS_OF_LINES, "words", "year")
        ),
    ),
    "agreement": (
        *("echo_share", "ids_with_it", "share_of_ids", "is_site_name", "parallel", "headlines"),
        *("headlines_of_own", "headlines_of_only", "headlines_of_other"),
        *(f"{name}_{how}" for name in REFERENCES for how in ("share", "covered")),
    ),
    "person": OF_PERSON,
    "identifier": (*(f"is_{thing}" for thing in THINGS), *(f"id_{name}" for name in Traits._fields[1:])),
}
FEATURES = tuple(chain.from_iterable(GROUPS.values()))
