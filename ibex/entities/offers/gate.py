"""Whether a page's bytes show signs of a shop. Other pages are not parsed for offers."""

import re
from functools import cache

from ibex.entities.offers.money import currency_signs
from ibex.entities.offers.scanner import Scanner
from ibex.entities.offers.words import BUY_WORDS, LIST_WORDS, PRICE_WORDS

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
_REACH = {"buy": (2000, 1000), "price class": (0, 1000), "price label": (20, 1000), "list": (0, 100_000)}
_MOST_CLUES = 200


def _with_capitals(words: str) -> str:
    """Hyperscan ignores case in ASCII only. Whole words in capitals would triple the scan's time."""
    others = (word.capitalize() for word in words.split("|") if not word[0].isascii() and word.islower())
    return "|".join([words, *others])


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
            (
                "price label",
                rf"(?i)>\s*(?:[a-z]+ )?(?:{_with_capitals(PRICE_WORDS)})(?:[^<>]{{0,16}}<| ?:)",
            ),
            ("price label", "(?:価格|价格|價格|가격)(?:<|:|：)"),  # No space sets off the word before it.
            ("buy", rf"""(?i)(?:>|(?:value|alt|label|title)=")[^<>"]*(?:{_with_capitals(BUY_WORDS)})"""),
        ],
        first_only=False,
    )


@cache
def _amounts() -> re.Pattern[bytes]:
    """It sees only short pieces, and Hyperscan would take a fifth of a second to compile it."""
    signs = currency_signs()
    symbol = "|".join([*(sign for sign in signs if len(sign) == 1 and not sign.isascii()), _ENTITY, r"\$"])
    words = (
        re.escape(sign) for sign in signs if sign[0].isalpha() and not (len(sign) == 1 and sign.isascii())
    )
    word = f"(?i:{'|'.join(words)})|[A-Z]{{3}}"
    patterns = (
        rf"[\d-](?:{_SPACE}?(?:{symbol})|{_SPACE}(?:{word})[\s.<,/*]|[.,](?:\d\d|-)(?:{word})?\s*<)",
        rf"(?:{symbol}){_SPACE}*[\d<]",
        rf"[>\s](?:{word}|R)\.?{_SPACE}\d",
        r"\A[^<>]*>\s*(?:<[^<>]*>\s*)?\d",  # The rest of a price's tag, and a bare number.
    )
    return re.compile("|".join(patterns).encode())


def may_sell(source: bytes) -> bool:
    """News and documentation often show one clue, but seldom with an amount beside it."""
    clues = _shop_clues().matches(source)
    if any(map({kind for kind, _ in clues}.issuperset, _ENOUGH)):
        return True
    weak = [(end, *_REACH[kind]) for kind, end in clues if kind in _REACH]
    around = (source[max(0, end - before) : end + after] for end, before, after in weak)
    return len(weak) > _MOST_CLUES or any(map(_amounts().search, around))
