"""Model-written phrases: what pages call buttons, fields, shops, formats and so on."""

from pathlib import Path


def options(text: str) -> list[str]:
    return [each.strip() for each in text.replace("\n", "|").split("|") if each.strip()]


def listed_phrases() -> dict[str, set[str]]:
    """By their kind in the lexicon."""
    paths = sorted(Path(__file__).with_name("wording").glob("*.txt"))
    phrases = {path.stem: set(options(path.read_text(encoding="utf-8"))) for path in paths}
    return phrases | {"button": {*phrases["button"], *FORMATS, *SHOPS}}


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
