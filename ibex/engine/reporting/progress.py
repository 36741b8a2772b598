"""A bar on a terminal, and a plain line now and then anywhere else."""

import os
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from typing import Any, Literal, Self

from ibex.support.display import printable

REDRAW_SECONDS = 0.2
FIRST_LINE_SECONDS = 2
LONGEST_SILENCE_SECONDS = 60


class Progress:
    def __init__(
        self,
        label: str,
        *,
        enabled: bool = True,
        total: int | None = None,
        unit: Literal["bytes", "pages", "shards"] = "pages",
        initial: tuple[int, int] = (0, 0),  # Units and pages of earlier runs, which say nothing of speed.
    ) -> None:
        self.label, self.total, self.unit = label, total, unit
        self._enabled, self._initial = enabled, initial
        self._done, self._pages = initial
        self._on_terminal = enabled and sys.stderr.isatty()
        self._started = time.monotonic()
        self._pause: float = REDRAW_SECONDS if self._on_terminal else FIRST_LINE_SECONDS
        self._shown_at = self._started
        self._note = ""
        self._last_line = ""
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def update(self, done: int, pages: int = 0, note: str = "") -> None:
        """Takes totals so far. Cheap enough to call for every page."""
        self._done, self._pages, self._note = done, pages, note
        if self._enabled and time.monotonic() - self._shown_at >= self._pause:
            self._show()
            if not self._on_terminal:
                self._pause = min(1.5 * self._pause, LONGEST_SILENCE_SECONDS)

    def close(self) -> None:
        if self._enabled and (self._last_line or (self._done, self._pages) != self._initial):
            self._show()
        if self._bar is not None:
            self._bar.close()
        self._enabled = False

    def line(self) -> str:
        return f"{self.label}: {self._facts(brief=False)}"

    def _facts(self, *, brief: bool) -> str:
        seconds = max(time.monotonic() - self._started, 1e-3)
        amount = byte_size if self.unit == "bytes" else "{:,}".format
        unit = "" if self.unit == "bytes" else f" {self.unit}"
        facts = []
        if self.total:
            share = min(self._done / self.total, 1)
            facts.append(f"{int(share * 100)}% ({amount(self._done)} of {amount(self.total)}{unit})")
        elif self._done:
            facts.append(amount(self._done) + unit)
        if self._pages:
            if self.unit != "pages" and not brief:
                facts.append(counted(self._pages, "page"))
            rate = (self._pages - self._initial[1]) / seconds
            facts.append(f"{rate:,.{0 if rate >= 10 else 1}f} pages/s")
        gained = self._done - self._initial[0]
        if self.total and gained > 0 and self._done < self.total:
            facts.append(f"{duration((self.total - self._done) * seconds / gained)} left")
        else:
            facts.append(duration(seconds))
        return ", ".join(filter(None, [*facts, printable(self._note)]))

    def _show(self) -> None:
        self._shown_at = time.monotonic()
        line = self.line()
        if self._on_terminal:
            self._draw()
        elif line != self._last_line:
            _write(f"{line}\n")
        self._last_line = line

    def _draw(self) -> None:
        done, facts = min(self._done, self.total or 0), self._facts(brief=True)
        if self._bar is None:
            layout = f"{self.label}: {'|{bar:10}| ' if self.total else ''}{{desc}}"
            options = {"desc": facts, "initial": done, "total": self.total, "bar_format": layout}
            size = {"dynamic_ncols": True} if _terminal_has_size() else {"ncols": 80, "nrows": 24}
            self._bar = _tqdm()(**options, **size)
        else:
            self._bar.n = done
            self._bar.set_description_str(facts)


def notice(message: str) -> None:
    """A line on standard error. On a terminal it goes above the bar."""
    if sys.stderr.isatty():
        _tqdm().write(printable(message), file=sys.stderr)
    else:
        _write(f"{printable(message)}\n")


@cache
def _tqdm() -> Any:
    from tqdm import tqdm

    class Bar(tqdm):
        monitor_interval = 0  # No thread of its own.

    Bar.set_lock(threading.RLock())  # The default is a semaphore that processes share.
    return Bar


def _write(text: str) -> None:
    with suppress(OSError):  # A closed terminal or pipe is no reason to stop a run.
        print(text, end="", file=sys.stderr, flush=True)


def _terminal_has_size() -> bool:
    """One that a script made may have none, and tqdm would then draw nothing."""
    with suppress(OSError):
        return all(os.get_terminal_size(sys.stderr.fileno()))
    return False


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def byte_size(count: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.{1 if count < 100 and unit != 'B' else 0}f} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"


def duration(seconds: float) -> str:
    if seconds < 59.5:
        return f"{seconds:.{1 if seconds < 10 else 0}f} s"
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes} min {seconds} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"
