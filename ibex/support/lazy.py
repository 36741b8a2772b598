"""Public names that load on first use, so that a command pays only for the libraries it needs."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

from ibex.support.cycle_collector import rare_collections


def lazy_names(package: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """Return a module `__getattr__`. `homes` maps each name to the module that defines it, or is it."""

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        with rare_collections():
            module = import_module(homes[name], package)
        return module if module.__name__ == f"{package}.{name}" else getattr(module, name)

    return load
