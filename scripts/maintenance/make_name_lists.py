"""Write the lists of given names, family names and common words that tell a person from a brand.

The words are those of the Faker library's locales (MIT licence, copyright Daniele Faraglia and contributors).
"""

import gzip
import pkgutil
from importlib import import_module
from pathlib import Path

from ibex.web.lexicon import plain

TARGET = Path(__file__).parents[2] / "ibex/web/lexicon"


def words(provider: str, *prefixes: str) -> list[str]:
    package = import_module(f"faker.providers.{provider}")
    found = set()
    for locale in pkgutil.iter_modules(package.__path__):
        fields = import_module(f"{package.__name__}.{locale.name}").Provider
        for field in dir(fields):
            values = getattr(fields, field)
            if field.startswith(prefixes) and isinstance(values, list | tuple | dict):
                if field == "parts_of_speech":
                    values = [word for group in values.values() for word in group]
                found |= {plain(word) for word in values if isinstance(word, str)}
    return sorted(word for word in found if word.isalpha() and (len(word) > 2 or not word.isascii()))


if __name__ == "__main__":
    lists = {
        "given": words("person", "first_names", "first_romanized_names"),
        "family": words(
            "person", "last_names", "last_romanized_names", "unisex_last_names", "male_last_names"
        ),
        "common": [
            word
            for word in words("lorem", "word_list", "parts_of_speech")
            if word.isascii() and len(word) > 3
        ],
    }
    for kind, listed in lists.items():
        (TARGET / f"{kind}.txt.gz").write_bytes(gzip.compress("\n".join(listed).encode(), mtime=0))
        print(len(listed), kind)
