"""A job's named sets of rows: its hashes, and its buffer, which its parent can read."""

from __future__ import annotations

from jobgen.runtime.batches import Batch, BatchSource, Shelf
from jobgen.runtime.errors import JobError
from jobgen.runtime.rows import RowSink, columns_of
from jobgen.runtime.unit import Participant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from jobgen.runtime.rows import Row
    from jobgen.runtime.run import Run
    from jobgen.runtime.schema import Schema
    from jobgen.runtime.step import Step

BUFFER = "the buffer"  # no hash can have this name


class Store:
    def __init__(self) -> None:
        self.is_written = False
        self.early_reader: str | None = None
        self.clear()
        self.was_cleared = False

    def begin_writing(self, name: str) -> None:
        if reader := self.early_reader:
            raise JobError(
                f"{reader} has read {name} before any flow wrote it, and so got no rows. "
                "Put that step after this flow, or give it `optional: true`."
            )
        self.is_written = True

    def clear(self) -> None:
        self.was_cleared = True
        self.shelf = Shelf()
        self.batches: list[Batch] = []
        self.keys: set[object] = set()


def store_of(run: Run, name: str) -> Store:
    if name not in run.stores:
        run.stores[name] = Store()
    store: Store = run.stores[name]
    return store


class _Change(Participant):
    """What one flow does to a store, which shows only if the flow succeeds."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.clears = False
        self.batches: list[Batch] = []
        self.keys: set[object] = set()

    def commit(self) -> None:
        if self.clears:
            self.store.clear()
        self.store.batches += self.batches
        self.store.keys |= self.keys


def _change_of(step: Step, name: str) -> _Change:
    store = store_of(step.run, name)
    return step.run.unit.shared(store, lambda: _Change(store))


class StoreWriter(RowSink):
    def __init__(
        self, step: Step, schema: Schema, name: str = BUFFER, *, append: bool = True, unique_by: Sequence[str] = ()
    ) -> None:
        super().__init__(step, schema)
        self._change = _change_of(step, name)
        self._change.clears |= not append
        names = [column.name for column in schema]
        self._key_indexes = [names.index(each) + 1 for each in unique_by]
        self._duplicates = 0
        self._change.store.begin_writing(name)

    def write(self, rows: list[Row]) -> None:
        if rows := list(filter(self._is_first, rows)) if self._key_indexes else rows:
            self._change.batches.append(self._change.store.shelf.batch(self.schema, columns_of(rows)))

    def _is_first(self, row: Row) -> bool:
        change, key = self._change, tuple(map(row.__getitem__, self._key_indexes))
        if key in change.keys or (key in change.store.keys and not change.clears):
            self._duplicates += 1
            return False
        change.keys.add(key)
        return True

    def values(self) -> dict[str, object]:
        return {"NB_LINE": self.received - self._duplicates, "NB_DUPLICATES": self._duplicates}


class StoreReader(BatchSource):
    """Gives the rows of the flows that have ended."""

    def __init__(
        self, step: Step, schema: Schema, name: str = BUFFER, *, clear: bool = False, optional: bool = False
    ) -> None:
        change = _change_of(step, name)
        super().__init__(step, schema, change.store.batches)
        change.clears |= clear
        # A store may rightly stay unwritten, as after a loop over no files. The mistake shows if a writer comes later.
        if not change.store.is_written and not optional:
            change.store.early_reader = step.id
