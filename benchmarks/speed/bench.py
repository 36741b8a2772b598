"""What each part of the speed benchmark is given."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.crawls import distinct_pages, repeat_crawl, write_crawl

# Over 5,000 pages, of sites of every kind.
ALL_PAGES = "general+web+sampled+offers+articles+entities+archives"


@dataclass(frozen=True)
class Crawl:
    folder: Path
    megabytes: float  # Of HTML.


@dataclass(frozen=True)
class Bench:
    shared: Path
    inputs: Path  # Lasts for the whole run, or longer.
    scratch: Path  # Lasts for one part.
    scale: float
    workers: int
    features: tuple[str, ...]  # To time at three sizes; all if empty.

    @property
    def data(self) -> Path:
        return self.shared / "data"

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def out(self, name: str = "out") -> Path:
        """A path with nothing at it, so that no run builds on another's work."""
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        return self.scratch / name

    def kept(self, name: str, make: Callable[[Path], object]) -> Path:
        """A folder of input that is made once."""
        folder, draft = self.inputs / name, self.inputs / f"{name}.draft"
        if not folder.exists():
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            make(draft)
            draft.rename(folder)
        return folder

    def crawl(self, pages: str, gigabytes: float, files: int) -> Crawl:
        """Evaluation sets, joined by "+", and repeated."""
        gigabytes *= self.scale
        write = partial(repeat_crawl, self.sets(pages), gigabytes=gigabytes, files=files)
        return self._kept_crawl(f"{pages}-{gigabytes:g}GB-{files}-files", write)

    def distinct_crawl(self, pages: str, files: int) -> Crawl:
        """Each page once, for the features that remember words or class names from page to page."""

        def write(target: Path) -> int:
            found = distinct_pages(self.sets(pages))
            return write_crawl(found, min(self.scaled(len(found)), len(found)), target, files)

        return self._kept_crawl(f"{pages}-{self.scale:g}-once-{files}-files", write)

    def sets(self, pages: str) -> tuple[Path, ...]:
        return tuple(self.data / each for each in pages.split("+"))

    def _kept_crawl(self, name: str, write: Callable[[Path], int]) -> Crawl:
        folder = self.kept(
            name.replace("/", "-"), lambda to: (to / "bytes").write_text(str(write(to / "crawl")))
        )
        return Crawl(folder / "crawl", int((folder / "bytes").read_text()) / 1e6)
