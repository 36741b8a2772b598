"""How every command prints: results to standard output, and all else to standard error."""

import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn, Protocol, TextIO

import click

from ibex.errors import EncodingGuessed, IbexError


class Summary(Protocol):
    @property
    def exit_code(self) -> int: ...


@contextmanager
def standard_output() -> Iterator[TextIO]:
    """Writes UTF-8 in any locale. A reader that has had enough, such as `head`, ends the command quietly."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        yield sys.stdout
        sys.stdout.flush()
    except OSError as error:
        # Python flushes once more as it exits, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise IbexError(f"cannot write to standard output: {error.strerror}") from error


def show(result: object, format: str = "table") -> None:
    from ibex.support.display import json_text

    with standard_output() as stdout:
        print(json_text(result, indent=True) if format == "json" else result, file=stdout)


def note(line: str) -> None:
    from ibex.support.display import printable

    click.echo(printable(line), err=True)


@contextmanager
def noting_guesses() -> Iterator[None]:
    """Show ibex's own warnings, such as that of a guessed encoding, as plain lines, and each once."""
    show_other, noted = warnings.showwarning, set()

    def show_warning(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if not category.__module__.startswith("ibex."):
            show_other(message, category, *place, **more)
        elif str(message) not in noted:
            noted.add(str(message))
            note(f"Warning: {message}")

    with warnings.catch_warnings(action="always", category=EncodingGuessed):
        warnings.showwarning = show_warning
        yield


def finish(summary: Summary) -> NoReturn:
    """Name the problems, print the summary, and exit with its code."""
    for line in getattr(summary, "warnings", list)():
        note(f"Warning: {line}")
    show(summary)
    raise SystemExit(summary.exit_code)
