"""Streams the rows of a query."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from jobgen.runtime.db.session import Result
from jobgen.runtime.db.transaction import transaction
from jobgen.runtime.errors import BadValue, JobError
from jobgen.runtime.rows import RowSource
from jobgen.runtime.values.batch import memo_entries
from jobgen.runtime.values.convert import column_converter
from jobgen.runtime.values.faults import values_or_errors
from jobgen.runtime.values.numerals import NULL_ADVICE
from jobgen.runtime.values.options import ParseOptions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from jobgen.runtime.db.settings import Database
    from jobgen.runtime.rows import Block, Receiver
    from jobgen.runtime.schema import Column, Schema
    from jobgen.runtime.spool import Spool
    from jobgen.runtime.step import Step
    from jobgen.runtime.values.batch import ColumnFunction

# In an iteration, making these anew would take longer than a small query does.
_FUNCTIONS: WeakKeyDictionary[Step, tuple[list[ColumnFunction], list[ColumnFunction]]] = WeakKeyDictionary()


class QueryReader(RowSource):
    """If another step needs the connection meanwhile, the rest of the result moves to a temporary file."""

    def __init__(
        self,
        step: Step,
        schema: Schema,
        connection: str | Database,
        query: str,
        values: Sequence[Any] = (),
        *,
        by_position: bool = False,
        trim: bool | Sequence[str] = False,
        exact: bool = True,
        reject: Receiver | None = None,
    ) -> None:
        self._connection = transaction(step, connection, reading=True).connection
        self._spool: Spool | None = None
        self._result = Result()
        self._exact = exact
        super().__init__(step, schema, reject)
        step.published["QUERY"] = query
        *preamble, statement = self._connection.claim().bind(query, values)
        for each in preamble:
            self._connection.execute(each)
        reads = statement.only_reads or statement.verb == "call"
        session = self._connection.claim_to_read() if reads else self._connection.claim_to_write()
        if session.commits_implicitly(statement):
            raise JobError(f"{statement.verb.upper()} is not a query; run it with tDBRow")
        self._result = session.query(statement)
        names = self._result.names
        self._positions = _by_position(schema, names) if by_position else _by_name(schema, names)
        wanted = dict(zip(self._positions, schema, strict=True))
        self._fetched = self._result.blocks([wanted.get(position) for position in range(len(names))])
        self._trim = trim
        self._connection.occupy(self._set_aside)

    def _set_aside(self) -> None:
        from jobgen.runtime.spool import Spool

        self._spool = Spool()
        for block in self._fetched:
            self._spool.put(block)
        self._fetched = iter(self._spool)

    def _functions(self) -> tuple[list[ColumnFunction], list[ColumnFunction]]:
        """For each column, what converts it, and what gives it as the flow needs it."""
        options = ParseOptions(decimal_separator=".", trim=self._trim)
        converters = [_converter(column, options, memo_entries(len(self.schema))) for column in self.schema]
        pairs = zip(self.schema, converters, strict=True)
        readers = [read if column.pattern else self.sparing(column, options, read) for column, read in pairs]
        return converters, readers if self._exact else list(map(_or_fitted, self.schema, readers))

    def blocks(self) -> Iterator[Block]:
        if self.step not in _FUNCTIONS:
            _FUNCTIONS[self.step] = self._functions()
        self._converters, self._readers = _FUNCTIONS[self.step]
        first = 1
        while fetched := next(self._fetched, None):
            numbers = range(first, first + len(fetched[0]))
            first = numbers.stop
            nulls = [None] * len(numbers)
            yield from self._converted(numbers, [nulls if at is None else fetched[at] for at in self._positions])
        self._connection.vacate(self._set_aside)

    def _converted(self, numbers: range, columns: list[Sequence[Any]]) -> Iterator[Block]:
        converted = []
        faults: dict[int, JobError] = {}
        for read, values in zip(self._readers, columns, strict=True):
            try:
                converted.append(read(values))
            except BadValue:
                converted.append(values_or_errors(read, values, {}))
                for at, error in enumerate(converted[-1]):
                    if type(error) is BadValue:
                        error.message = error.message.replace(NULL_ADVICE, "use NULLIF in the query")
                        faults.setdefault(at, error)
        return self.around_faults((numbers, converted), faults, columns)

    def rejected_values(self, fields: Sequence[Any]) -> Iterator[Any]:
        for convert, field in zip(self._converters, fields, strict=True):
            try:
                yield convert([field])[0]
            except BadValue:
                yield None

    def prepare(self) -> None:
        self._connection.vacate(self._set_aside)
        self._result.close()

    def close(self) -> None:
        if self._spool:
            self._spool.close()

    def abort(self) -> None:
        self._connection.vacate(self._set_aside)
        self._result.discard()


def _converter(column: Column, options: ParseOptions, entries: int) -> ColumnFunction:
    """A database spells its dates as ISO does, whatever the column's pattern. That is for dates kept as other text."""
    plain = column_converter(column.replace(pattern=None), options, entries)
    if not column.pattern or column.type not in ("date", "datetime"):
        return plain
    by_pattern = column_converter(column, options, entries)

    def convert(values: Sequence[Any]) -> Sequence[Any]:
        sample = next(filter(None, values), None)
        is_iso = not isinstance(sample, str) or (sample[4:8:3] == "--" and sample[:4].isdecimal())
        return plain(values) if is_iso else by_pattern(values)

    return convert


def _or_fitted(column: Column, read: ColumnFunction) -> ColumnFunction:
    def read_or_fit(values: Sequence[Any]) -> Sequence[Any]:
        try:
            return read(values)
        except BadValue:
            return read([_fitted(column, value) for value in values])

    return read_or_fit


def _fitted(column: Column, value: Any) -> Any:
    """As Java's drivers make it fit."""
    import re

    text = format(value, "f") if isinstance(value, float) and abs(value) < 1e-4 else str(value)
    if column.type in ("integer", "long") and (number := re.fullmatch(r"(-?\d+)\.\d*", text)):
        return int(number[1])
    if column.type == "boolean" and isinstance(value, int):
        return value != 0
    if column.type == "datetime" and re.fullmatch(r"\d\d:\d\d:\d\d(\.\d+)?", text):
        return f"1970-01-01 {text}"
    if column.type == "datetime" and re.fullmatch(r"\d{4}", text):  # MySQL's YEAR
        return f"{text}-01-01"
    return value


def _by_position(schema: Schema, names: Sequence[str]) -> list[int | None]:
    return [position if position < len(names) else None for position in range(len(schema))]


def _by_name(schema: Schema, names: Sequence[str]) -> list[int | None]:
    """Where names are missing, as those of computed columns are, the order decides if nothing contradicts it."""
    found = [name.casefold() for name in names]
    wanted = [column.stored_name.casefold() for column in schema]
    positions = [found.index(name) if found.count(name) == 1 else None for name in wanted]
    if None not in positions and len(set(positions)) == len(positions):
        return positions
    if len(found) == len(wanted) and all(at in (None, index) for index, at in enumerate(positions)):
        return _by_position(schema, names)
    raise JobError(
        f"the query gives the columns {', '.join(names)}, but the schema has "
        f"{', '.join(column.stored_name for column in schema)}. Name them alike, or set match_columns: position"
    )
