"""A wrong glob or an unmounted disk must not wipe out days of work."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain

from ibex.archive import OPEN_SUFFIX
from ibex.engine.folder import Record
from ibex.engine.journal import Done
from ibex.engine.progress import counted
from ibex.engine.store import Store
from ibex.errors import UsageError

Inputs = Mapping[str, Sequence[str]]  # The address of each shard, with those of the saved pages in it.


class LossGuard:
    def __init__(self, out: Store, record: Record | None, earlier: Iterable[Done]) -> None:
        self._out, self._record = out, record or {}
        finished = [entry for entry in earlier if entry.status != "failed"]
        self._finished = {entry.uri for entry in finished}
        self._finished |= {s["uri"] for s in self._record.get("shards", ()) if s["status"] != "failed"}
        # Saved pages are judged one by one, since their batches change with the pages round them.
        self._batches = {entry.uri for entry in finished if entry.saved_pages}
        self._pages = {page for entry in finished for page in entry.saved_pages}

    def check_inputs(self, inputs: Inputs, covers: Collection[str]) -> None:
        losses = []
        absent = self._finished.difference(self._batches, inputs)
        if shards := {uri for uri in absent if uri.removesuffix(OPEN_SUFFIX) not in inputs}:
            losses.append(f"{self._share(shards)} (first: {min(shards)})")
        if pages := self._pages.difference(chain.from_iterable(inputs.values())):
            losses.append(
                f"{counted(len(pages), 'saved page')} of {len(self._pages):,} (first: {min(pages)})"
            )
        if self._finished and (
            types := [name for name in self._record.get("covers", ()) if name not in covers]
        ):
            losses.append(f"{counted(len(types), 'type')} ({', '.join(types)})")
        if losses:
            self._refuse(" and ".join(losses))

    def check_work(self, entries: list[Done]) -> None:
        """A listing or a link still names a file that is gone, so that shows only once it is read."""
        self._check_merged(entries)
        causes = {
            entry.uri: problem["cause"]
            for entry in entries
            for problem in entry.problems
            if problem["kind"] == "unreachable" and entry.uri in self._finished
        }
        if lost := causes.keys() - {entry.uri for entry in entries if entry.pages}:
            self._refuse(f"{self._share(lost)} (first: {min(lost)}: {causes[min(lost)]})")

    def _check_merged(self, entries: list[Done]) -> None:
        """A merge may hold several crawls that had one name, and only one of them can be read again."""
        before = Counter(s["uri"] for s in self._record.get("shards", ()) if s["status"] != "failed")
        now = Counter(entry.uri for entry in entries if entry.index == 0)
        if lost := Counter({uri: count for uri, count in before.items() if count > 1}) - now:
            self._refuse(
                f"{counted(lost.total(), 'merged shard')} of the same name as another (first: {min(lost)})"
            )

    def _share(self, shards: Collection[str]) -> str:
        return f"{counted(len(shards), 'finished shard')} of {len(self._finished):,}"

    def _refuse(self, losses: str) -> None:
        raise UsageError(
            f"this run would drop {losses} from {self._out}: "
            "pass --replace if that is meant, or use another --out"
        )
