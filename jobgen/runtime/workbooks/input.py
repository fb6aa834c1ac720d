"""The rows of a workbook."""

from __future__ import annotations

from itertools import chain

from jobgen.runtime.errors import JobError
from jobgen.runtime.files.input import open_input
from jobgen.runtime.files.layout import DEFAULT_LAYOUT, is_empty
from jobgen.runtime.files.table import TableSource
from jobgen.runtime.values.options import DEFAULT_OPTIONS
from jobgen.runtime.workbooks.addresses import column_index, column_letters
from jobgen.runtime.workbooks.book import Book
from jobgen.runtime.workbooks.cells import CellReader, cell_text
from jobgen.runtime.workbooks.choice import EVERY_SHEET, named_sheets, only_sheet
from jobgen.runtime.workbooks.limits import MAX_UNPACKED_MB

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from typing import Any

    from jobgen.runtime.errors import BadValue
    from jobgen.runtime.files.layout import Layout
    from jobgen.runtime.rows import Block, Receiver
    from jobgen.runtime.schema import Column, Schema
    from jobgen.runtime.step import Step
    from jobgen.runtime.values.batch import ColumnFunction
    from jobgen.runtime.values.options import ParseOptions
    from jobgen.runtime.workbooks.choice import Wanted
    from jobgen.runtime.workbooks.sheet import Sheet
    from jobgen.runtime.workbooks.talend_modes import Mode

_NUMBERS_PER_SHEET = 10**8  # so that a row's number also says which sheet it is on


class ExcelInput(TableSource):
    def __init__(
        self,
        step: Step,
        schema: Schema,
        file: str | None,
        reject: Receiver | None = None,
        *,
        sheets: Sequence[Wanted] = (),
        all_sheets: bool = False,
        hidden_sheets: bool = False,
        layout_per_sheet: bool = True,
        first_column: str = "A",
        last_column: str | None = None,
        merged_cells: str = "fill",
        error_cells: str = "refuse",
        date_texts: Mapping[str, str] | None = None,
        mode: type[Mode] | None = None,
        optional: bool = False,
        max_unpacked_mb: int = MAX_UNPACKED_MB,
        layout: Layout = DEFAULT_LAYOUT,
        options: ParseOptions = DEFAULT_OPTIONS,
    ) -> None:
        super().__init__(step, schema, reject, layout=layout, options=options)
        self._layout_per_sheet = layout_per_sheet
        self._left = column_index(first_column)
        self._right = column_index(last_column) + 1 if last_column else None
        self._fill_merged = merged_cells == "fill"
        self._errors_as_null = error_cells == "empty"
        self._date_texts = date_texts or {}
        self._optional = optional
        self._names: list[str] = []
        self._heights: list[int] = []
        self._loaded: Sheet | None = None
        self._numbers: Sequence[int] = ()
        opened = open_input(self.unit, file, optional=optional)
        if not opened:
            return
        # Reading takes the room that it is asked for, so a size that is known comes first.
        most = (max_unpacked_mb << 20) + 1
        content = opened.read(most if opened.packed or opened.size is None else min(most, opened.size))
        if optional and not content:
            return
        self._book = Book(opened.path, content, max_unpacked_mb)
        types = {self._left + at: column.type for at, column in enumerate(schema)}
        self._read_sheet = mode(self._book, types, options.decimal_separator == ",").sheet if mode else self._book.sheet
        if sheets or all_sheets:
            self._names = named_sheets(self._book, sheets or [EVERY_SHEET], hidden=hidden_sheets, optional=optional)
        else:
            self._loaded = only_sheet(self._book, schema if layout.has_header else None, hidden=hidden_sheets)
            self._names, self._loaded = [self._loaded.name], None if mode else self._loaded

    def blocks(self) -> Iterator[Block]:
        if not self._names:
            return
        tables: Iterable[Iterable[Block]] = map(self._raw_blocks, range(len(self._names)))
        if not self._layout_per_sheet:
            tables = [chain.from_iterable(tables)]
        several = self._layout_per_sheet and len(self._names) > 1
        for name, raw in zip(self._names, tables, strict=False):
            title = f"the sheet {name} of {self._book.path}"
            for block in self.read_table(raw, title, may_be_empty=self._optional or several):
                self._numbers = block[0]
                yield block
        if several and self.layout.has_header and not (self._optional or any(self._heights)):
            raise JobError(f"the chosen sheets of {self._book.path} are all empty. If that may happen, set `optional`")

    def _raw_blocks(self, index: int) -> Iterator[Block]:
        sheet, self._loaded = self._loaded or self._read_sheet(self._names[index]), None
        self._heights.append(sheet.height)
        least = 1 if self.layout.has_header and self._layout_per_sheet else len(self.schema)
        for numbers, fields in sheet.blocks(index * _NUMBERS_PER_SHEET + 1, self._fill_merged):
            chosen = list(fields[self._left : self._right])
            yield numbers, chosen + [("",) * len(numbers)] * (least - len(chosen))

    def column_reader(self, column: Column, options: ParseOptions) -> ColumnFunction:
        if column.name in self._date_texts:
            options = options.replace(date_pattern=self._date_texts[column.name])
        return CellReader(column, options, super().column_reader(column, options), self._book, self._errors_as_null)

    def field_text(self, field: Any) -> str | None:
        return cell_text(field) or None

    def place(self, row_number: int) -> str:
        index, row = divmod(row_number, _NUMBERS_PER_SHEET)
        return f"{self._book.path}, sheet {self._names[index]}, row {row}"

    def locate(self, error: BadValue, row_number: int, position: int) -> BadValue:
        index, row = divmod(row_number, _NUMBERS_PER_SHEET)
        error.message += f" (cell {self._names[index]}!{column_letters(self._left + position)}{row})"
        if row == self._heights[index] and not self.layout.footer and "`footer`" not in error.message:
            error.message += ". If this last row is a total, set `footer: 1`"
        return error

    def _explain_width(self, row: Sequence[Any]) -> str:
        last = max(position for position, cell in enumerate(row) if not is_empty(cell))
        first, end, found = (column_letters(self._left + at) for at in (0, len(self.schema) - 1, last))
        return f"has a value in column {found}, but the schema covers {first} to {end}; set first_column or last_column"

    def _current(self) -> tuple[int, int]:
        """The sheet and the row that the flow has reached."""
        taken = len(self._numbers) - (self._handed_out - self.passed)
        return divmod(self._numbers[max(taken - 1, 0)], _NUMBERS_PER_SHEET) if self._numbers else (0, 0)

    def progress(self) -> float | None:
        index, row = self._current()
        return (index + row / self._heights[index]) / len(self._names) if row else None

    def values(self) -> dict[str, object]:
        return super().values() | {"CURRENT_SHEET": self._names[self._current()[0]] if self._names else None}
