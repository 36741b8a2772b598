"""The check that every stored format shares. Each format keeps its number beside the code that writes it."""

from ibex.errors import UsageError


def require_format(source: object, found: object, known: int, remedy: str = "upgrade ibex") -> None:
    if found != known:
        raise UsageError(
            f"{source} has format {found}, and this version of ibex reads format {known}: {remedy}"
        )
