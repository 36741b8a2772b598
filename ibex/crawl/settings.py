"""What a user can choose about a crawl."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from ibex.errors import UsageError
from ibex.support.politeness import PAGE_DELAY_SECONDS

Reach = Literal["site", "domain", "any"]
MAX_CONCURRENCY = 500


@dataclass(frozen=True)
class Settings:
    """The keywords of `ibex.crawl.fetch`. Sizes are in MB, and times in seconds."""

    depth: int | None = None
    max_pages: int | None = None
    top: int | None = None
    scope: Reach = "site"
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    part: tuple[int, int] = (1, 1)
    sitemaps: bool = True
    refresh: bool = False
    agent: str = "ibex"
    contact: str | None = None
    proxy: str | None = field(default=None, repr=False)
    delay: float = PAGE_DELAY_SECONDS
    concurrency: int = 32
    per_host: int = 1
    timeout: float = 60.0
    max_size: float = 20.0
    archive_size: float = 1000.0

    def __post_init__(self) -> None:
        self._check_numbers()
        if self.scope not in get_args(Reach):
            raise UsageError(f"--scope must be one of {', '.join(get_args(Reach))}")
        for name in ("include", "exclude"):
            object.__setattr__(self, name, _checked_patterns(name, getattr(self, name)))
        if not re.fullmatch(r"[A-Za-z][ -~]*", self.agent):
            raise UsageError("--agent must start with a letter and be plain ASCII, such as MyLabBot/1.0")
        if self.contact is not None and not re.fullmatch(r"[ -~]+", self.contact):
            raise UsageError("--contact must be a URL or an email address, in plain ASCII")

    def _check_numbers(self) -> None:
        lowest = {"depth": 0, "delay": 0, "max_pages": 1, "top": 1, "concurrency": 1, "per_host": 1}
        for name, least in (lowest | dict.fromkeys(("timeout", "max_size", "archive_size"), 0.001)).items():
            value = getattr(self, name)
            if value is not None and not least <= value < math.inf:
                raise UsageError(f"--{name.replace('_', '-')} must be at least {least}, not {value}")
        if self.concurrency > MAX_CONCURRENCY:
            raise UsageError(f"--concurrency must be at most {MAX_CONCURRENCY}; divide the crawl with --part")
        if not 1 <= self.part[0] <= self.part[1]:
            raise UsageError("--part K/N needs a K from 1 to N")

    @property
    def product(self) -> str:
        """The name by which robots.txt and robots meta tags address this crawler."""
        return re.split(r"[^\w-]", self.agent)[0].lower()

    @property
    def user_agent(self) -> str:
        return f"{self.agent} (+{self.contact})" if self.contact else self.agent


def _checked_patterns(name: str, patterns: str | Sequence[str]) -> tuple[str, ...]:
    patterns = (patterns,) if isinstance(patterns, str) else tuple(patterns)
    for pattern in patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            raise UsageError(f"--{name} '{pattern}' is not a regular expression: {error}") from error
    return patterns
