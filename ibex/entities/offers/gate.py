"""Whether a page's bytes show any sign of a shop. Other pages are not parsed for offers."""

import threading

import hyperscan

from ibex.entities.offers.words import BUY_WORDS, LIST_WORDS, PRICE_WORDS

# Hyperscan ignores case in ASCII only.
_SPELLINGS = "|".join([PRICE_WORDS, *(word.title() for word in PRICE_WORDS.split("|") if not word.isascii())])
_CLUES = (
    r"""["'/](?:Product|ProductGroup|Offer|AggregateOffer)["']""",
    r"price:amount",
    rf"(?i)<(?:title|h[12])[^<>]*>[^<>]*(?:{LIST_WORDS}|Прайс)",
    r">(?:\w{1,6}:? )?(?:\$|€|£|&pound;|&euro;) ?\d[\d,.]{0,6}[.,]\d\d<",
    rf"""(?i)(?:class|id|itemprop)=["']?[^"'<>=]{{0,80}}(?:{PRICE_WORDS})""",
    rf"(?i)>\s*(?:[a-z]+ )?(?:{_SPELLINGS})(?:[^<>]{{0,16}}<| ?:)",
    rf"""(?i)[>"]\s*[^<>"]{{0,12}}(?:{BUY_WORDS})""",
)
_of_thread = threading.local()  # A database has one scratch space.


def may_sell(source: bytes) -> bool:
    if not hasattr(_of_thread, "database"):
        _of_thread.database = hyperscan.Database()
        _of_thread.database.compile(expressions=[clue.encode() for clue in _CLUES])
    try:
        _of_thread.database.scan(source, match_event_handler=lambda *_: True)
    except hyperscan.ScanTerminated:
        return True
    return False
