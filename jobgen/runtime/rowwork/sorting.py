"""A stable sort of any number of rows in bounded memory."""

from __future__ import annotations

import os
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cmp_to_key
from heapq import heappop, heappush
from itertools import chain, count
from math import isqrt
from operator import itemgetter
from sys import getsizeof

from jobgen.runtime.errors import JobError
from jobgen.runtime.rows import BLOCK_ROWS, RowSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import Any

    from jobgen.runtime.rows import Row
    from jobgen.runtime.spool import Spool
    from jobgen.runtime.step import Step

    Run = Iterator[Iterable[Row]]

_FAN_IN = 700  # the runs that are merged at once
_RUN_BYTES = 6 << 20  # rows that fit the processor's cache are sorted and packed far more quickly
_WORTH_PILING = 1000  # rows
_REPEATS_IN_SAMPLE = 40  # which 2 * sqrt(n) of n rows show if each value has about 20 rows
_MEASURED_EVERY = 100  # rows
_FEWEST_IN_ROUND = 16  # batches
_SMALLEST_BATCH = 2000  # bytes
_SAMPLES = 8  # of the rows that have come since the last look at their size


class By:
    """One key: an item of the row. Nulls are lowest unless `nulls_first` says otherwise."""

    def __init__(self, index: int, descending: bool = False, nulls_first: bool | None = None) -> None:
        self.index = index
        self.descending = descending
        self.nulls_first = not descending if nulls_first is None else nulls_first

    def sorted(self, rows: list[Row]) -> list[Row]:
        index = self.index
        nulls = [row for row in rows if row[index] is None]
        if nulls:
            rows = [row for row in rows if row[index] is not None]
        rows.sort(key=itemgetter(index), reverse=self.descending)
        return rows if not nulls else nulls + rows if self.nulls_first else rows + nulls

    def repeats_in(self, rows: list[Row]) -> bool:
        """Whether a sample suggests that each value has many rows."""
        sample = [row[self.index] for row in rows[:: max(isqrt(len(rows)) // 2, 1)]]
        try:
            return len(sample) - len(set(sample)) > _REPEATS_IN_SAMPLE
        except TypeError:  # such as lists in an object column
            return False

    def piles(self, rows: list[Row]) -> list[list[Row]]:
        """The rows of each value, in the values' order. No two rows need to be compared for that."""
        index, by_value = self.index, defaultdict(list)
        for row in rows:
            by_value[row[index]].append(row)
        return [by_value[first[index]] for first in self.sorted([pile[0] for pile in by_value.values()])]

    def compare(self, one: Row, other: Row) -> int:
        mine, theirs = one[self.index], other[self.index]
        if mine == theirs:
            return 0
        if mine is None or theirs is None:
            return -1 if (mine is None) == self.nulls_first else 1
        return -1 if (mine < theirs) != self.descending else 1


def _sorted(rows: list[Row], keys: Sequence[By]) -> list[Row]:
    if keys and len(rows) > _WORTH_PILING and keys[0].repeats_in(rows):
        return list(chain.from_iterable(_sorted(pile, keys[1:]) for pile in keys[0].piles(rows)))
    # A pass for each key compares plain values, which is several times quicker than comparing tuples.
    for key in reversed(keys):
        rows = key.sorted(rows)
    return rows


def _read_run(spool: Spool, positions: Iterable[int], rows_before: int) -> Run:
    from jobgen.runtime.rowwork.packing import unpacked

    return (unpacked(spool.get(position), rows_before) for position in positions)


class Sorter(RowSource):
    """Takes rows through `add`. It packs them in sorted runs, which go to disk once they outgrow its memory."""

    def __init__(
        self, step: Step, keys: Sequence[By], memory_mb: float = 40, temp_dir: str | None = None, objects: bool = False
    ) -> None:
        """Rows with `objects`, which may be impossible to pack, stay as they are for as long as they fit."""
        super().__init__(step, ())
        if temp_dir and not os.path.isdir(temp_dir):
            raise JobError(f"the folder {os.path.abspath(temp_dir)} does not exist")
        self._keys = keys
        self._memory = memory_mb * 2**20
        self._run_bytes = self._memory if objects else min(self._memory, _RUN_BYTES)
        self._temp_dir = temp_dir
        self._objects = objects
        self._held: list[Row] = []
        self._measured = self._bytes = 0
        self._batch_rows = BLOCK_ROWS
        self._levels: list[list[Run]] = []  # the runs, by the number of merges that made them
        self._spools: dict[int, Spool] = {}  # one for each level
        self._places: list[Callable[[int], str]] = []
        self._takes_parts = False
        self.add = self._held.append

    def relieve(self) -> None:
        if len(self._held) - self._measured >= _MEASURED_EVERY:
            self._measure()
        if self._bytes >= self._run_bytes and not self.unit.worker:  # `flush` measures too, however few rows came
            self._spill()
        elif self._bytes >= self._memory and self.unit.worker:
            self.unit.worker.leave()  # a worker has no file, so it leaves a slice that is too large to the job

    def flush(self) -> bool:
        self._measure()
        if self._takes_parts:  # the next slice is a worker's
            self._spill()
        return False

    def _measure(self) -> None:
        if new := len(self._held) - self._measured:
            samples = self._held[self._measured :: max(new // _SAMPLES, 1)]
            self._bytes += new * sum(map(getsizeof, chain(samples, *samples))) // len(samples)
            self._measured = len(self._held)
            self._note_place()

    def _note_place(self) -> None:
        if self.unit.place not in self._places:
            self._places.append(self.unit.place)

    def _compare(self, one: Row, other: Row) -> int:
        for key in self._keys:
            if order := key.compare(one, other):
                return order
        return 0

    def _take_held(self) -> list[Row]:
        rows = self._held.copy()
        self._held.clear()
        self._measured = self._bytes = 0
        return _sorted(rows, self._keys)

    def _take_batches(self) -> Iterator[Any]:
        self._measure()
        if self._held:  # a merge holds a batch or two of each run
            batch_bytes = max(self._memory / (2 * _FAN_IN), _SMALLEST_BATCH)
            self._batch_rows = int(len(self._held) * batch_bytes / self._bytes) or 1
        return self._batches([self._take_held()])

    def _batches(self, parts: Iterable[list[Row]]) -> Iterator[Any]:
        from jobgen.runtime.rowwork.packing import packed

        size = self._batch_rows
        return (packed(rows[at : at + size], self._objects) for rows in parts for at in range(0, len(rows), size))

    def take_part(self) -> object:
        self._takes_parts = False
        return list(self._take_batches()), self._batch_rows

    def add_part(self, part: Any, rows_before: int) -> None:
        batches, batch_rows = part
        if batches:
            self._spill()
            self._note_place()
            self._batch_rows, self._takes_parts = batch_rows, True
            self._add_run(batches, rows_before)

    def _spill(self) -> None:
        if self._held:
            self._add_run(self._take_batches())

    def _add_run(self, batches: Iterable[Any], rows_before: int = 0, level: int = 0) -> None:
        from jobgen.runtime.spool import Spool

        if level == len(self._levels):
            self._levels.append([])
        runs = self._levels[level]
        if not runs:
            self._spools[level] = Spool(self._temp_dir, 1 if level else int(self._memory - self._run_bytes) // 2 + 1)
        spool = self._spools[level]
        try:
            runs.append(_read_run(spool, array("q", map(spool.put, batches)), rows_before))
        except OSError as error:
            raise JobError(f"cannot write the sort's temporary file: {error.strerror}; see `temp_dir`") from None
        if len(runs) == _FAN_IN:
            self._add_run(self._batches(self._merged(runs)), level=level + 1)
            runs.clear()
            spool.close()

    def _merged(self, sources: Iterable[Run]) -> Iterator[list[Row]]:
        """Each round reads on in the runs that are furthest behind, and sorts the rows that no unread one precedes."""
        order, runs = cmp_to_key(self._compare), list(sources)
        taken = [list(next(run)) for run in runs]
        behind = sorted((order(rows[-1]), number) for number, rows in enumerate(taken))  # a heap
        while behind:
            for _ in range(max(len(runs) // 2, _FEWEST_IN_ROUND)):
                if behind:
                    _, number = heappop(behind)
                    if batch := list(next(runs[number], ())):
                        taken[number] += batch
                        heappush(behind, (order(batch[-1]), number))
            ready: list[Row] = []
            for number, rows in enumerate(taken):
                end = len(rows)
                if behind:  # among equal rows, those of an earlier run come first
                    bound, lowest = behind[0]
                    end = (bisect_right if number <= lowest else bisect_left)(rows, bound, key=order)
                ready += rows[:end]
                del rows[:end]
            yield _sorted(ready, self._keys)

    def values(self) -> dict[str, object]:
        return {"NB_LINE": self.passed}

    def _rows_by_block(self) -> Iterator[Iterator[Row]]:
        self.unit.flush()
        # Rows of one source keep their numbers, so that a later failure can still name a row's line.
        numbers = count(1) if len(self._places) != 1 else None
        self.unit.start_reading(self.place if numbers else self._places[0])
        if self._levels:
            self._spill()
        for rows in self._merged(chain(*reversed(self._levels))) if self._levels else [self._take_held()]:
            for start in range(0, len(rows), BLOCK_ROWS):
                block = rows[start : start + BLOCK_ROWS]
                self._handed_out += len(block)
                self._unread = iter([(next(numbers), *row[1:]) for row in block] if numbers else block)
                yield self._unread
                self.unit.relieve()

    def close(self) -> None:
        self._held.clear()
        for spool in self._spools.values():
            spool.close()
