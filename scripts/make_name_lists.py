"""Write the lists of given and family names that help to tell a person from a job title.

The names are those of the Faker library's locales (MIT licence, copyright Daniele Faraglia and contributors).
"""

import gzip
import pkgutil
from importlib import import_module
from pathlib import Path

import faker.providers.person

from ibex.entities.people.lexicon import plain

TARGET = Path(__file__).parent.parent / "ibex/entities/people"


def names(*prefixes: str) -> list[str]:
    found = set()
    for locale in pkgutil.iter_modules(faker.providers.person.__path__):
        provider = import_module(f"faker.providers.person.{locale.name}").Provider
        for field in dir(provider):
            values = getattr(provider, field)
            if field.startswith(prefixes) and isinstance(values, list | tuple | dict):
                found |= {plain(name) for name in values if isinstance(name, str) and " " not in name}
    return sorted(name for name in found if name.isalpha() and (len(name) > 2 or not name.isascii()))


if __name__ == "__main__":
    lists = {
        "given": names("first_names", "first_romanized_names"),
        "family": names("last_names", "last_romanized_names", "unisex_last_names", "male_last_names"),
    }
    for kind, words in lists.items():
        (TARGET / f"{kind}_names.txt.gz").write_bytes(gzip.compress("\n".join(words).encode(), mtime=0))
        print(len(words), kind, "names")
