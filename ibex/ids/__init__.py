"""Types of identifier: one small file each, and users' own."""

from ibex.ids.protocol import IdType
from ibex.ids.registry import ALL, BUILT_IN, OPTIONAL, installed_types, load_types, readings

__all__ = ["ALL", "BUILT_IN", "OPTIONAL", "IdType", "installed_types", "load_types", "readings"]
