"""Salted digests, by which a secret is known again without being kept."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

# Enough to pass over nearly all texts at numpy's speed, and too few to single one out.
_HINT_BITS = 20
_SHIFT = 64 - _HINT_BITS


class Digests:
    """Each entry is "hint salt digest" in hexadecimal. The hint is the start of a quick 64-bit hash."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
        self._by_hint: dict[int, set[tuple[bytes, bytes]]] = defaultdict(set)
        for entry in entries:
            hint, salt, digest = entry.split()
            self._by_hint[int(hint, 16)].add((bytes.fromhex(salt), bytes.fromhex(digest)))

    def __bool__(self) -> bool:
        return bool(self._by_hint)

    def entries(self) -> list[str]:
        return sorted(
            f"{hint:05x} {salt.hex()} {digest.hex()}"
            for hint, pairs in self._by_hint.items()
            for salt, digest in pairs
        )

    def add(self, quick_hash: int, secret: bytes) -> None:
        if not self.holds(quick_hash, secret):
            salt = secrets.token_bytes(16)
            self._by_hint[quick_hash >> _SHIFT].add((salt, _digest(salt, secret)))

    def holds(self, quick_hash: int, secret: bytes) -> bool:
        pairs = self._by_hint.get(quick_hash >> _SHIFT, ())
        return any(_digest(salt, secret) == digest for salt, digest in pairs)

    def suspects(self, quick_hashes: np.ndarray) -> list[int]:
        """The positions of the hashes that are worth a call of `holds`."""
        is_hint = np.zeros(1 << _HINT_BITS, bool)
        is_hint[list(self._by_hint)] = True
        return np.flatnonzero(is_hint[quick_hashes >> np.uint64(_SHIFT)]).tolist()


def _digest(salt: bytes, secret: bytes) -> bytes:
    return hashlib.blake2b(secret, key=salt, digest_size=16).digest()
