"""Whether a page's bytes show signs of a shop. Other pages are not parsed for offers."""

import re
from functools import cache

from ibex.entities.offers.money import currency_signs
from ibex.entities.offers.scanner import Scanner
from ibex.entities.offers.words import BUY_WORDS, LIST_WORDS, PRICE_WORDS

# Hyperscan ignores case in ASCII only.
_SPELLINGS = "|".join([PRICE_WORDS, *(word.title() for word in PRICE_WORDS.split("|") if not word.isascii())])
_PRICE_CLASS = rf"""(?i)(?:class|id|itemprop)=["']?[^"'<>=]*(?:{PRICE_WORDS})"""
_SPACE = r"(?:\s|&nbsp;|&#160;|&#[xX][aA]0;|\xc2\xa0|\xe2\x80[\x89\xaf])"
_ENTITY = r"&(?:euro|pound|yen|dollar|#0*(?:36|16[35]|83\d\d)|#[xX]0*(?:24|[aA][35]|20[abAB]\w));"
_ENOUGH = (
    {"price tag"},
    {"product"},
    {"offers", "terms"},
    {"buy", "terms"},
    {"price class", "price label"},
)
# In bytes before and after a weaker clue: where an amount must stand.
_REACH = {"buy": (2000, 1000), "price class": (100, 1000), "price label": (100, 1000), "list": (0, 100_000)}
_MOST_CLUES = 200


@cache
def _shop_clues() -> Scanner:
    return Scanner(
        [
            ("product", r"""(?:@type["']\s*:[\s\[]*["']|typeof=["']|org\\?/|schema:)\w*(?:Product|Offer)"""),
            ("offers", r"""["'][Oo]ffers["']"""),
            ("terms", r"""(?i)["':](?:(?:low|min)?price|availability)["']"""),
            ("price tag", r"price:amount"),
            ("price tag", r">(?:\w{1,6}:? )?(?:\$|€|£|&pound;|&euro;) ?\d[\d,.]{0,6}[.,]\d\d<"),
            ("list", rf"(?i)<(?:title|h[12])[^<>]*>[^<>]*(?:{LIST_WORDS}|Прайс)"),
            ("price class", _PRICE_CLASS),
            ("price label", rf"(?i)>\s*(?:[a-z]+ )?(?:{_SPELLINGS})(?:[^<>]{{0,16}}<| ?:)"),
            ("buy", rf"""(?i)(?:>|(?:value|alt|label|title)=")[^<>"]*(?:{BUY_WORDS})"""),
        ],
        first_only=False,
    )


@cache
def _amounts() -> Scanner:
    signs = currency_signs()
    symbol = "|".join([*(sign for sign in signs if len(sign) == 1 and not sign.isascii()), _ENTITY])
    words = (re.escape(sign) for sign in signs if sign[0].isalpha() and len(sign) > 1)
    word = "|".join([f"(?i:{'|'.join(words)})", "[A-Z]{3}"])
    patterns = (
        rf"(?:{symbol}|[>\sA-Z]\$){_SPACE}?\d|\d{_SPACE}?(?:{symbol})|>\s*(?:{symbol}|\$){_SPACE}*<",
        rf"[\d-]{_SPACE}(?:{word}|\$)[\s.<,/*]",
        rf"[>\s](?:{word}|R)\.?{_SPACE}\d",
        r"\d[.,](?:\d\d|-)\s*<",
        rf"{_PRICE_CLASS}[^<>]*>\s*(?:<[^<>]*>\s*)?\d",
    )
    return Scanner([("amount", each) for each in patterns])


def may_sell(source: bytes) -> bool:
    """News and documentation often show one clue, but seldom with an amount beside it."""
    clues = _shop_clues().matches(source)
    if any(map({kind for kind, _ in clues}.issuperset, _ENOUGH)):
        return True
    weak = [(end, *_REACH[kind]) for kind, end in clues if kind in _REACH]
    around = (source[max(0, end - before) : end + after] for end, before, after in weak)
    return len(weak) > _MOST_CLUES or any(_amounts().matches(each) for each in around)
