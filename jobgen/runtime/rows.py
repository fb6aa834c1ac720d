"""Where rows enter and leave a flow's loop.

A row is a tuple: its number in its source, then its values. Sources parse, and sinks format, a block of rows at a
time and a column at a time, so that the work is done by C code and the loop holds only the job's own logic.
"""

from __future__ import annotations

from itertools import chain, compress

from jobgen.runtime.step import Stage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import Any

    from jobgen.runtime.errors import JobError
    from jobgen.runtime.schema import Column, Schema
    from jobgen.runtime.step import Step
    from jobgen.runtime.values.batch import ColumnFunction
    from jobgen.runtime.values.options import ParseOptions

    Row = tuple[Any, ...]
    # The rows' numbers (a range, list or tuple), and one sequence of values for each column.
    Block = tuple[Sequence[int], Sequence[Sequence[Any]]]
    # The steps that follow an output. They take a row's items as arguments; a reject adds errorCode and errorMessage.
    Receiver = Callable[..., None]

BLOCK_ROWS = 1000


class RowStage(Stage):
    """A stage that can meet a bad row."""

    counters: tuple[str, ...] = ("rejected",)

    def __init__(self, step: Step, schema: Schema, reject: Receiver | None = None) -> None:
        super().__init__(step)
        self.schema = schema
        self.reject = reject
        self.rejected = 0

    def refuse(self, row: Sequence[Any], error: JobError, code: str | None = None) -> None:
        """Send a bad row to the reject flow or, where there is none, fail the job with it."""
        if self.reject is None:
            error.place = error.place or self.unit.place(row[0])
            raise error
        self.rejected += 1
        self.reject(*row, code, f"column {error.column}: {error.message}" if error.column else error.message)


class RowSource(RowStage):
    """Iterates over rows. A subclass opens its input in `__init__`, so that a missing one fails before any target."""

    counters: tuple[str, ...] = ("rejected", "_handed_out")

    def __init__(self, step: Step, schema: Schema, reject: Receiver | None = None) -> None:
        super().__init__(step, schema, reject)
        self._handed_out = 0
        self._unread: Any = iter(())
        self._left_out: Sequence[str] = ()
        self._as_text: Sequence[str] = ()

    def spare(self, unread: Sequence[str] = (), as_text: Sequence[str] = ()) -> None:
        """Before the first row: leave some columns out, and give others spelled. Both are still checked."""
        self._left_out, self._as_text = unread, as_text

    def sparing(self, column: Column, options: ParseOptions, read: ColumnFunction) -> ColumnFunction:
        """What takes the place of a column's reader."""
        if column.name not in self._left_out and column.name not in self._as_text:
            return read
        from jobgen.runtime.values.spelled import column_speller

        return column_speller(column, options, read, len(self.schema), is_unread=column.name in self._left_out)

    def blocks(self) -> Iterable[Block]:
        """Yield the good rows, and call `refuse` for each bad one at its turn between them."""
        raise NotImplementedError

    def rejected_values(self, fields: Sequence[Any]) -> Iterable[Any]:
        """What a reject row carries for a bad row's fields."""
        return fields

    def around_faults(self, block: Block, faults: dict[int, JobError], fields: Sequence[Any]) -> Iterator[Block]:
        """For `blocks`: a block that was read from columns of `fields`, and whose bad rows `faults` has by index."""
        numbers, start = block[0], 0
        for bad in sorted(faults):
            if start < bad:
                yield part_of(block, start, bad)
            self.refuse((numbers[bad], *self.rejected_values([each[bad] for each in fields])), faults[bad])
            start = bad + 1
        if start < len(numbers):
            yield part_of(block, start) if start else block
        else:
            self.unit.relieve()

    def place(self, row_number: int) -> str:
        return f"row {row_number} of {self.step.id}"

    def progress(self) -> float | None:
        """The share of the input that has been read, where that is known."""
        return None

    @property
    def passed(self) -> int:
        """The rows that the loop has taken so far. Asking the iterator spares the loop a counter."""
        unread: int = self._unread.__length_hint__()
        return self._handed_out - unread

    def values(self) -> dict[str, object]:
        return {"NB_LINE": self.passed + self.rejected, "NB_LINE_REJECTED": self.rejected}

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(self._rows_by_block())

    def _rows_by_block(self) -> Iterator[Iterator[Row]]:
        self.unit.start_reading(self.place)
        yield from self.rows_of(self.blocks())

    def rows_of(self, blocks: Iterable[Block]) -> Iterator[Iterator[Row]]:
        given = [column.name not in self._left_out for column in self.schema]
        for numbers, columns in blocks:
            self._handed_out += len(numbers)
            self._unread = iter(numbers)
            yield zip(self._unread, *(compress(columns, given) if self._left_out else columns), strict=True)
            self.unit.relieve()


class RowSink(RowStage):
    """Takes rows through `add`, which is a list's own append, and writes them in batches."""

    batch_rows = BLOCK_ROWS
    counters: tuple[str, ...] = ("rejected", "_taken")

    def __init__(self, step: Step, schema: Schema, reject: Receiver | None = None) -> None:
        super().__init__(step, schema, reject)
        self._held: list[Row] = []
        self._taken = 0
        self.add = self._held.append

    def write(self, rows: list[Row]) -> None:
        raise NotImplementedError

    @property
    def received(self) -> int:
        return self._taken + len(self._held)

    def values(self) -> dict[str, object]:
        return {"NB_LINE": self.received - self.rejected, "NB_LINE_REJECTED": self.rejected}

    def relieve(self) -> None:
        if len(self._held) >= self.batch_rows:
            self.flush()

    def flush(self) -> bool:
        rows = self._held.copy()
        self._held.clear()
        self._taken += len(rows)
        for start in range(0, len(rows), self.batch_rows):
            self.write(rows[start : start + self.batch_rows])
        return bool(rows)


def columns_of(rows: Sequence[Row]) -> list[list[Any]]:
    """The values of one or more numbered rows, by column. It is quicker than `zip`."""
    flat: list[Any] = []
    for row in rows:
        flat += row
    return [flat[start :: len(rows[0])] for start in range(1, len(rows[0]))]


def part_of(block: Block, start: int, stop: int | None = None) -> Block:
    numbers, fields = block
    return numbers[start:stop], [values[start:stop] for values in fields]


def block_of(rows: Sequence[Row]) -> Block:
    """Turn one or more numbered rows into a block."""
    numbers, *columns = zip(*rows, strict=True)
    return numbers, columns


class ComputedRows(RowSource):
    """Rows that code makes. Each is made only when its turn comes, since making it may have effects."""

    def __init__(self, step: Step, schema: Schema, rows: Iterable[Sequence[Any]]) -> None:
        super().__init__(step, schema)
        self._rows = rows

    def __iter__(self) -> Iterator[Row]:
        self.unit.start_reading(self.place)
        for values in self._rows:
            self._handed_out += 1
            yield self._handed_out, *values
            if not self._handed_out % BLOCK_ROWS:
                self.unit.relieve()
