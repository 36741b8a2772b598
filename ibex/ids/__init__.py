"""Types of identifier: one small file each, and users' own."""

from ibex.ids.protocol import IdType
from ibex.ids.registry import BUILT_IN, installed_types, load_types, readings

__all__ = ["BUILT_IN", "IdType", "installed_types", "load_types", "readings"]
