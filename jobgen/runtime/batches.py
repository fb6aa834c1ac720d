"""Rows that outlive the flow that gave them: in memory while they are few, then in a temporary file."""

from __future__ import annotations

from jobgen.runtime.errors import BadValue, JobError
from jobgen.runtime.rows import BLOCK_ROWS, RowSource
from jobgen.runtime.values.format import column_formatter
from jobgen.runtime.values.spelled import is_spelled, unspeller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
    from typing import Any

    from jobgen.runtime.rows import Block
    from jobgen.runtime.schema import Column, Schema
    from jobgen.runtime.spool import Spool
    from jobgen.runtime.step import Step
    from jobgen.runtime.values.batch import ColumnFunction

    Columns = Sequence[Sequence[Any]]

VALUES_IN_MEMORY = 400_000


class Batch:
    """One or more rows, by column."""

    def __init__(self, schema: Schema, columns: Columns, spool: Spool | None = None) -> None:
        self.schema = schema
        self._spool = spool
        self._position = spool.put(packed(columns)) if spool else 0
        self._columns = () if spool else columns

    def columns(self) -> Columns:
        return unpacked(self._spool.get(self._position)) if self._spool else self._columns


def packed(columns: Columns) -> Any:
    from jobgen.runtime.rowwork.packing import packed_columns

    return packed_columns(columns)


def unpacked(columns: Any) -> Columns:
    from jobgen.runtime.rowwork.packing import unpacked_columns

    return unpacked_columns(columns)


class Shelf:
    """Makes batches. Its file goes when the last batch in it does."""

    def __init__(self) -> None:
        self._room = VALUES_IN_MEMORY
        self._spool: Spool | None = None

    def batch(self, schema: Schema, columns: Columns) -> Batch:
        self._room -= len(columns) * len(columns[0])
        # An object may be one that cannot be written to a file, or whose identity matters.
        if self._room >= 0 or any(
            column.type == "object" and _holds_objects(values) for column, values in zip(schema, columns, strict=True)
        ):
            return Batch(schema, columns)
        if not self._spool:
            from jobgen.runtime.spool import Spool

            self._spool = Spool()
        return Batch(schema, columns, self._spool)


def _holds_objects(values: Sequence[Any]) -> bool:
    plain = {"NoneType", "str", "int", "float", "bool", "bytes", "Decimal", "date", "datetime"}
    return any(kind.__name__ not in plain for kind in set(map(type, values)))


class RowQueue:
    """Rows that come one at a time, and are taken all together."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._shelf = Shelf()
        self._batches: list[Batch] = []
        self._rows: list[Sequence[Any]] = []

    def add(self, *values: Any) -> None:
        self._rows.append(values)
        if len(self._rows) >= BLOCK_ROWS:
            self._shelve()

    def _shelve(self) -> None:
        if self._rows:
            self._batches.append(self._shelf.batch(self.schema, list(zip(*self._rows, strict=True))))
            self._rows = []

    def take(self) -> list[Batch]:
        self._shelve()
        batches, self._batches, self._shelf = self._batches, [], Shelf()
        return batches


def match_columns(given: Schema, wanted: Schema) -> list[int]:
    """Where each wanted column is: by name if all the names are there, else by position, as in Talend."""
    names = [column.name for column in given]
    if all(column.name in names for column in wanted):
        return [names.index(column.name) for column in wanted]
    if len(wanted) > len(given):
        raise JobError(f"`schema` has {len(wanted)} columns, but the rows have only {', '.join(names)}")
    for index, column in enumerate(wanted):
        if column.name in names and names[index] != column.name:
            stranger = next(each.name for each in wanted if each.name not in names)
            raise JobError(f"the rows have no column {stranger}, and {column.name} is in another place in them")
    return list(range(len(wanted)))


def blocks_of(
    batches: Iterable[Batch], schema: Schema, place: Callable[[int], str], as_text: Collection[str] = ()
) -> Iterator[Block]:
    """The rows, numbered from 1, in the columns and types of `schema`. Those in `as_text` come spelled."""
    given: Schema = ()
    readers: list[tuple[int, _Reader]] = []
    start = 1
    for batch in batches:
        if batch.schema != given:
            given = batch.schema
            pairs = zip(match_columns(given, schema), schema, strict=True)
            readers = [(at, _Reader(given[at], each, len(schema), each.name in as_text)) for at, each in pairs]
        columns = batch.columns()
        numbers = range(start, start + len(columns[0]))
        yield numbers, [reader.read(columns[at], numbers, place) for at, reader in readers]
        start = numbers.stop


class _Reader:
    """Gives a batch's column, which may be spelled, as it is wanted."""

    def __init__(self, given: Column, wanted: Column, column_count: int, as_text: bool) -> None:
        self._given, self._wanted, self._column_count, self._as_text = given, wanted, column_count, as_text
        self._fits = _fits(given, wanted)
        self._keeps_text = as_text and self._fits and given.scale == wanted.scale and not wanted.pattern
        self._unspell: ColumnFunction | None = None
        self._spell: ColumnFunction | None = None

    def read(self, values: Sequence[Any], numbers: range, place: Callable[[int], str]) -> Sequence[Any]:
        if is_spelled(self._given, values):
            if self._keeps_text:
                return values
            self._unspell = self._unspell or unspeller(self._given, self._column_count)
            values = self._unspell(values)
        if not self._fits:
            values = _converted(values, self._wanted, numbers, place)
        if self._as_text:
            self._spell = self._spell or column_formatter(self._wanted, null=None)
            return self._spell(values)
        return values


def _fits(given: Column, wanted: Column) -> bool:
    same_size = wanted.length is None or (given.length, given.scale) == (wanted.length, wanted.scale)
    return given.type == wanted.type and same_size and (wanted.nullable or not given.nullable)


def _converted(values: Sequence[Any], column: Column, numbers: range, place: Callable[[int], str]) -> list[Any]:
    from jobgen.runtime.values.convert import converter

    convert = converter(column)
    converted: list[Any] = []
    try:
        converted.extend(map(convert, values))
    except BadValue as error:
        raise BadValue(error.message, place=place(numbers[len(converted)]), column=column.name) from None
    return converted


class BatchSource(RowSource):
    def __init__(self, step: Step, schema: Schema, batches: Sequence[Batch]) -> None:
        super().__init__(step, schema)
        self._batches = batches

    def blocks(self) -> Iterator[Block]:
        return blocks_of(self._batches, self.schema, self.place, self._as_text)

    def close(self) -> None:
        self._batches = ()
