"""Write the list of given names again from Faker's: `python -m ibex.articles.training.given_names`."""

import pkgutil
from importlib import import_module, metadata

from faker.providers import person

from ibex.articles.fields.given_names import FORMAT_LINE, PATH


def main() -> None:
    names: set[str] = set()
    for locale in pkgutil.iter_modules(person.__path__):
        provider = import_module(f"{person.__name__}.{locale.name}").Provider
        for key, values in vars(provider).items():
            if key.startswith("first_") and isinstance(values, tuple | list | dict):
                names |= {name.lower() for name in values if isinstance(name, str) and len(name) > 2}
    licence = metadata.distribution("faker").read_text("licenses/LICENSE.txt") or ""
    head = [f"Given names from Faker {metadata.version('faker')}, under this licence:", *licence.splitlines()]
    PATH.write_text(
        "\n".join(
            [
                FORMAT_LINE,
                *(f"# {line}".strip() for line in head),
                *sorted(name for name in names if " " not in name),
                "",
            ]
        ),
        "utf-8",
    )


if __name__ == "__main__":
    main()
