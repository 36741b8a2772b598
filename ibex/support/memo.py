"""A function's results. A hit is only a look-up in a dict, which takes half the time of `lru_cache`."""

from collections.abc import Callable
from typing import AnyStr, Generic, TypeVar

Value = TypeVar("Value")
_LONGEST_KEY = 500  # Keys are cut from pages, and may be as long.


class Memo(dict[AnyStr, Value], Generic[AnyStr, Value]):
    def __init__(self, function: Callable[[AnyStr], Value], limit: int = 1 << 16) -> None:
        self._function: Callable[[AnyStr], Value] = function
        self._limit = limit

    def __missing__(self, key: AnyStr) -> Value:
        if len(self) >= self._limit:
            self.clear()
        value = self._function(key)
        if len(key) < _LONGEST_KEY:
            self[key] = value
        return value
