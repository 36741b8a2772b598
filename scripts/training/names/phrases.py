"""Phrases of known kinds: model-written ones for buttons, fields, shops and so on, and PubChem's names."""

import re
from functools import cache
from pathlib import Path
from random import Random

from chemicals.identifiers import get_pubchem_db

_CHEMICALS_LISTED = 6000
_PRINTABLE_NAME = re.compile(r"(?=.*[a-z]{5})[^<>&;{}]{5,60}(?<!\d)")


def options(text: str) -> list[str]:
    return [each.strip() for each in text.replace("\n", "|").split("|") if each.strip()]


def listed_phrases() -> dict[str, set[str]]:
    """By their kind in the lexicon."""
    paths = sorted(Path(__file__).with_name("wording").glob("*.txt"))
    phrases = {path.stem: set(options(path.read_text(encoding="utf-8"))) for path in paths}
    phrases["chemical"].update(chemical_names()[:_CHEMICALS_LISTED])
    return phrases | {"button": {*phrases["button"], *FORMATS, *SHOPS}}


@cache
def chemical_names() -> list[str]:
    """Those with the most synonyms come first, as pages mention them most."""
    compounds = get_pubchem_db()
    compounds.finish_loading()
    ranked = sorted(compounds, key=lambda each: (-len(each.synonyms), each.CAS))
    return [each.common_name for each in ranked if _PRINTABLE_NAME.fullmatch(each.common_name)]


def any_chemical(chance: Random) -> str:
    """Half are not in the lexicon, as on real pages."""
    name = chemical_names()[chance.randrange(2 * _CHEMICALS_LISTED)]
    return re.sub("[a-z](?=[a-z]{2})", lambda first: first[0].upper(), name, count=1)


FORMATS = options("""
    Paperback|Hardcover|Hardback|eBook|Kindle Edition|Audio CD|Audiobook|Large Print|Mass Market Paperback
    MP3 CD|Trade Paper|Audio Cassette|Spanish Edition|Library Binding|Taschenbuch|Gebunden|Broché|Poche
    Softcover Large Print|Audio Download|Audio, CD|Tapa blanda|Libro de bolsillo|Hörbuch|EPUB|Unabridged Audio
    Trade Paperback|French eBook|Compact Disc|Board Book|Spiral-bound
""")
SHOPS = options("""
    Amazon|Barnes & Noble|Bookshop|IndieBound|Buy now|Order here|Waterstones|Big Shop|Buy from Target|Indigo
    Thalia|Books-A-Million|Find in a library|Shop|Powell's|Get the book|Open Shelves|Pre-order|Kobo|Walmart
    Order this book from Blackwell's|Book Depository|Apple Books|Buy at Hive|Shop local bookstores|Booktopia
""")
