"""What a site repeats from page to page, such as menus, labels and recommendations, is worked out once.

Only the site in hand is remembered, which keeps the memory small. No result depends on it.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar
from weakref import WeakValueDictionary

_MOST_KEYS = 2048
_MOST_BYTES = 16 << 20  # Of pages between two clearings. Keys are cut from pages, and may be as long.
Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

_memos: WeakValueDictionary[int, Any] = WeakValueDictionary()
_site, _bytes_seen = "", 0


def remembered(function: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """For a function whose result depends on its argument alone, and is never changed by its caller."""
    memo = lru_cache(_MOST_KEYS)(function)
    _memos[id(memo)] = memo
    return memo


def turn_to(site: str, page_bytes: int) -> None:
    global _site, _bytes_seen
    _bytes_seen += page_bytes
    if site != _site or _bytes_seen > _MOST_BYTES:
        _site, _bytes_seen = site, page_bytes
        for reference in _memos.valuerefs():  # A copy, since another thread may add one.
            if memo := reference():
                memo.cache_clear()
