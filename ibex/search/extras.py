"""The optional parts of the install."""

from functools import cache
from importlib.util import find_spec

from ibex.errors import UsageError

_MODULES = {
    "search": ["anyascii", "lightgbm", "loky", "pycld2", "rapidfuzz", "regex", "scipy", "Stemmer", "tantivy"],
    "multilingual": ["sentence_transformers", "torch"],
}


@cache
def require(extra: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        raise UsageError(f"this needs the {extra} extra: pip install 'ibex-harvest[{extra}]'")
