"""What every reader of tables shares: from blocks of raw fields to typed rows, with bad rows refused at their turn."""

from __future__ import annotations

from itertools import chain

from jobgen.runtime.errors import BadValue, JobError
from jobgen.runtime.files.header import Header
from jobgen.runtime.files.input import absolute_path, open_input
from jobgen.runtime.files.layout import (
    DEFAULT_LAYOUT,
    after_first,
    before_last,
    is_empty,
    raw_blocks,
    without_empty_rows,
)
from jobgen.runtime.rows import RowSource, part_of
from jobgen.runtime.values.batch import memo_entries
from jobgen.runtime.values.faults import values_or_errors
from jobgen.runtime.values.numerals import NUMBER_TYPES, decimal_marks
from jobgen.runtime.values.options import DEFAULT_OPTIONS
from jobgen.runtime.values.parse import column_parser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from jobgen.runtime.files.layout import Layout
    from jobgen.runtime.rows import Block, Receiver
    from jobgen.runtime.schema import Column, Schema
    from jobgen.runtime.step import Step
    from jobgen.runtime.values.batch import ColumnFunction
    from jobgen.runtime.values.options import ParseOptions

HEADER_SEARCH_ROWS = 100
SAMPLE_ROWS = 1000  # the first rows, which show how a table spells its numbers and ends its rows


class Malformed(str):
    """The text of a row that cannot be cut into fields. A reader gives it as the only field of a block of one row."""

    fault: str

    def __new__(cls, text: str, fault: str = "") -> Malformed:
        malformed = super().__new__(cls, text)
        malformed.fault = fault
        return malformed


def apart_from_malformed(numbers: Sequence[int], rows: Sequence[Sequence[str]]) -> Iterator[Block]:
    start = 0
    for index, row in enumerate(rows):
        if len(row) == 1 and isinstance(row[0], Malformed):
            yield from raw_blocks(numbers[start:index], rows[start:index])
            yield [numbers[index]], [row]
            start = index + 1
    yield from raw_blocks(numbers[start:], rows[start:])


class TableSource(RowSource):
    """A subclass has `place`, and its `blocks` passes the raw blocks of each file or sheet through `read_table`.

    A raw block is never empty, and all of its rows have the same number of fields: see `layout.raw_blocks`.
    """

    def __init__(
        self,
        step: Step,
        schema: Schema,
        reject: Receiver | None = None,
        *,
        layout: Layout = DEFAULT_LAYOUT,
        options: ParseOptions = DEFAULT_OPTIONS,
    ) -> None:
        super().__init__(step, schema, reject)
        self.layout = layout
        self.options = options
        self.positions = list(range(len(schema)))  # each column's field
        self._rows_left = layout.limit  # over all tables
        self.empty_rows_skipped = 0

    def values(self) -> dict[str, object]:
        return super().values() | ({"NB_LINE_EMPTY": self.empty_rows_skipped} if self.empty_rows_skipped else {})

    def column_reader(self, column: Column, options: ParseOptions) -> ColumnFunction:
        """Turns one field of a block into the column's values. Override it where fields are not all text."""
        if column.name in self._left_out and column.type == "string" and column.nullable and column.length is None:
            return lambda fields: fields  # any text will do
        return column_parser(column, options, memo_entries(len(self.schema)))

    def field_text(self, field: Any) -> str | None:
        """A raw field as a reject row carries it."""
        return None if field is None or field == "" else str(field)

    def locate(self, error: BadValue, row_number: int, position: int) -> BadValue:
        """Override to add to a bad value's error where its field is, such as a cell's name."""
        return error

    def read_table(self, raw: Iterable[Block], name: str, *, may_be_empty: bool = False) -> Iterator[Block]:
        """The good rows of one table. `name` says which file or sheet it is."""
        return self.typed(self.start_table(raw, name, may_be_empty=may_be_empty))

    def start_table(self, raw: Iterable[Block], name: str, *, may_be_empty: bool = False) -> Iterator[Block]:
        """Read the header and a sample, which makes `typed` ready, and return the raw blocks of the data rows."""
        layout = self.layout
        blocks = after_first(raw, layout.skip) if layout.skip else iter(raw)
        self._least_width = self._header_width = len(self.schema)
        if layout.has_header:
            blocks = self._below_header(blocks, name, may_be_empty)
        blocks = self.filled(blocks)
        if layout.footer:
            blocks = before_last(blocks, layout.footer)
        if layout.limit is not None:
            blocks = self._within_limit(blocks)
        head: list[Block] = []
        sample: list[Block] = []
        wanted = SAMPLE_ROWS
        while wanted > 0 and (block := next(blocks, None)):
            head.append(block)
            sample.append(part_of(block, 0, wanted))
            wanted -= len(block[0])
        self._learn([block for block in sample if len(block[1]) >= self._least_width])
        return chain(head, blocks)

    def filled(self, raw: Iterable[Block]) -> Iterator[Block]:
        """Raw blocks without the rows that `empty_rows` leaves out."""
        return without_empty_rows(raw, self.layout.empty_rows, self._count_empty)

    def _count_empty(self, count: int) -> None:
        self.empty_rows_skipped += count

    def _below_header(self, blocks: Iterator[Block], name: str, may_be_empty: bool) -> Iterator[Block]:
        best: tuple[Header, int] | None = None
        tried = 0
        for block in blocks:
            for index, (number, *cells) in enumerate(zip(block[0], *block[1], strict=True)):
                if all(map(is_empty, cells)):
                    continue
                header = Header(self.schema, cells)
                if not best or len(header.missing) < len(best[0].missing):
                    best = header, number
                tried += 1
                if not header.missing or tried == HEADER_SEARCH_ROWS:
                    self.positions = best[0].positions(self.place(best[1]))
                    self._header_width = len(cells)
                    self._least_width = max(position for position, name in enumerate(header.names, 1) if name)
                    return chain(after_first([block], index + 1), blocks)
        if best:
            best[0].positions(self.place(best[1]))
        if not may_be_empty:
            raise JobError(f"{name} is empty: it has not even a header. If that may happen, set `optional`")
        return blocks

    def _within_limit(self, blocks: Iterator[Block]) -> Iterator[Block]:
        while self._rows_left and (block := next(blocks, None)):
            block = part_of(block, 0, self._rows_left)
            self._rows_left -= len(block[0])
            yield block

    def _learn(self, sample: list[Block]) -> None:
        options = self.options
        if not options.decimal_separator:
            numbers = [
                (column, [text for _, fields in sample for text in fields[position] if isinstance(text, str)])
                for column, position in zip(self.schema, self.positions, strict=True)
                if column.type in NUMBER_TYPES
            ]
            marks = decimal_marks(numbers, options)
            if len(marks) == 1:
                options = options.replace(decimal_separator=marks.pop())
            elif marks:
                options = options.replace(presume_point=False)
        self._spelling = options
        self._known_errors: dict[int, dict[str, BadValue]] = {}  # by column, and then by field
        self._readers: list[ColumnFunction] = []  # made for the first rows, when it is known which columns to spare
        widths = [len(fields) for numbers, fields in sample for _ in numbers]
        self._usual_width = max(sorted(set(widths)), key=widths.count, default=0)
        self._ends_empty = any(any(map(is_empty, fields[self._least_width - 1])) for _, fields in sample)

    def typed(self, raw: Iterable[Block]) -> Iterator[Block]:
        """The good rows of raw blocks of data rows."""
        for numbers, fields in raw:
            self._readers = self._readers or list(map(self._reader, self.schema))
            faults = self._shape_faults(fields)
            padding = [""] * len(numbers) if len(fields) < self._least_width else ()
            picked = [fields[position] if position < len(fields) else padding for position in self.positions]
            columns = [self._read(index, numbers, values, faults) for index, values in enumerate(picked)]
            if padding and self.layout.ragged == "nulls":
                columns = [
                    [None] * len(numbers) if values is padding and column.nullable else read
                    for column, values, read in zip(self.schema, picked, columns, strict=True)
                ]
            yield from self.around_faults((numbers, columns), faults, picked)

    def rejected_values(self, fields: Sequence[Any]) -> Iterable[Any]:
        return map(self.field_text, fields)

    def _reader(self, column: Column) -> ColumnFunction:
        return self.sparing(column, self._spelling, self.column_reader(column, self._spelling))

    def _read(
        self, index: int, numbers: Sequence[int], fields: Sequence[Any], faults: dict[int, JobError]
    ) -> Sequence[Any]:
        """One column's values. The error of a bad one is put in `faults` by its index."""
        try:
            return self._readers[index](fields)
        except BadValue:
            values = values_or_errors(self._readers[index], fields, self._known_errors.setdefault(index, {}))
        for at, error in enumerate(values):
            if type(error) is BadValue and at not in faults:
                own = BadValue(error.message, column=error.column)
                faults[at] = self.locate(own, numbers[at], self.positions[index])
        return values

    def _shape_faults(self, fields: Sequence[Sequence[Any]]) -> dict[int, JobError]:
        width, first = len(fields), fields[0][0]
        if isinstance(first, Malformed):
            return {0: JobError(first.fault)}
        if self.layout.ragged or self._least_width <= width <= self._header_width:
            return {}
        # Where rows may end in an empty field, one that is longer than the rest may have a separator in a value.
        may_trail = width > self._header_width and (width == self._usual_width or not self._ends_empty)
        if may_trail and all(all(map(is_empty, values)) for values in fields[self._header_width :]):
            return {}
        return {
            index: JobError(self._explain_width(row))
            for index, row in enumerate(zip(*fields, strict=True))
            if not all(map(is_empty, row[self._header_width :] if may_trail else row))
        }

    def _explain_width(self, row: Sequence[Any]) -> str:
        found = f"has {len(row)} field{'s' if len(row) > 1 else ''} where {self._least_width} are expected"
        if len(row) < self._least_width:
            return f"{found}; set `ragged` to pad short rows, or `footer` to leave out the last rows"
        extra = ", ".join(repr(self.field_text(field) or "") for field in row[self._header_width :])
        return f"{found} (left over: {extra}); quote a value that holds the separator, or set `ragged` to cut long rows"


class TextTable(TableSource):
    """The one table of a text file. Where there is an `input`, a subclass sets `data` to what `start_table` gives."""

    def __init__(
        self, step: Step, schema: Schema, file: str | None, reject: Receiver | None, *, optional: bool, **table: Any
    ) -> None:
        super().__init__(step, schema, reject, **table)
        self.path = absolute_path(file)
        self.input = open_input(self.unit, self.path, optional=optional)
        self.data: Iterable[Block] = ()

    def blocks(self) -> Iterable[Block]:
        return self.typed(self.data)

    def place(self, row_number: int) -> str:
        return f"{self.path}, line {row_number}"

    def progress(self) -> float | None:
        return self.input.progress() if self.input else None
