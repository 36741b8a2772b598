"""What a site repeats from page to page, such as menus, labels and recommendations, is worked out once.

Only the site in hand is remembered, which keeps the memory small. No result depends on it.
"""

from collections.abc import Callable, Sized
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

_MOST_KEYS, _LONGEST_KEY = 2048, 1000
Key = TypeVar("Key", bound=Sized)
Value = TypeVar("Value")


class _Memo(dict[Key, Value], Generic[Key, Value]):
    def __init__(self, function: Callable[[Key], Value]) -> None:
        self._function = function

    def __missing__(self, key: Key) -> Value:
        value = self._function(key)
        if len(key) <= _LONGEST_KEY:
            if len(self) >= _MOST_KEYS:
                self.clear()
            self[key] = value
        return value


_memos: WeakValueDictionary[int, _Memo] = WeakValueDictionary()
_site = ""


def remembered(function: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """For a function whose result depends on its argument alone, and is never changed by its caller."""
    memo = _Memo(function)
    _memos[id(memo)] = memo
    return memo.__getitem__


def turn_to(site: str) -> None:
    global _site
    if site != _site:
        _site = site
        for reference in _memos.valuerefs():  # A copy, since another thread may add one.
            if memo := reference():
                memo.clear()
