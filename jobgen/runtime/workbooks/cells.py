"""Cells to the values of a column. Text is parsed as in any file; a cell of another kind is converted without loss."""

from __future__ import annotations

from datetime import date, datetime, time, timedelta
from decimal import Decimal

from jobgen.runtime.errors import BadValue, JobError
from jobgen.runtime.values.batch import Memo
from jobgen.runtime.values.faults import bad_value, null_for
from jobgen.runtime.values.fit import WHOLE_RANGES, column_fitter, fitter
from jobgen.runtime.values.format import formatter
from jobgen.runtime.values.numerals import NUMBER_TYPES
from jobgen.runtime.values.parse import parser
from jobgen.runtime.workbooks.limits import EXACT_BELOW
from jobgen.runtime.workbooks.sheet import UNCOMPUTED, UnknownFormat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from jobgen.runtime.schema import Column
    from jobgen.runtime.values.batch import ColumnFunction
    from jobgen.runtime.values.options import ParseOptions
    from jobgen.runtime.workbooks.book import Book

_as_shown = "%.15g".__mod__
_NOISE_PLACES = 7  # a difference this many places beyond a column's last one comes from binary arithmetic
# A plain number outside the years 1927 to 2173 is more likely a year or a compact date than a count of days.
_LIKELY_DAYS = (10_000, 100_000)
_VALUE_TYPES = (str, float, int, bool, date, datetime, time, timedelta)


def cell_text(cell: Any) -> str:
    """A cell much as a spreadsheet shows it without a format."""
    if type(cell) is float:
        return f"{Decimal(_as_shown(cell + 0.0)):f}"
    if type(cell) is timedelta:
        minutes, rest = divmod(abs(cell), timedelta(minutes=1))
        return f"{'-' * (cell.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{str(rest)[5:]}"
    return str(cell).lower() if type(cell) is bool else str(cell if type(cell) in _VALUE_TYPES else cell.value)


class CellReader:
    """A column function. It takes the cells of one column of a block."""

    def __init__(
        self, column: Column, options: ParseOptions, parse_texts: ColumnFunction, book: Book, errors_as_null: bool
    ) -> None:
        self._column = column
        self._parse_texts = parse_texts
        self._book = book
        self._errors_as_null = errors_as_null
        self._nulls = frozenset(options.null_values)
        self._pattern = column.pattern or options.date_pattern
        self._parse = parser(column, options)
        self._fit, self._fit_all = fitter(column), column_fitter(column)
        self._numbers: ColumnFunction = self._quick_numbers
        if column.type not in ("integer", "long", "double"):
            self._numbers = Memo(self._quick_numbers)

    def __call__(self, cells: Sequence[Any]) -> Sequence[Any]:
        kinds = set(map(type, cells))
        if kinds == {str}:
            return self._parse_texts(cells)
        if str in kinds:
            texts = iter(self._parse_texts([cell for cell in cells if type(cell) is str]))
            others = iter(self([cell for cell in cells if type(cell) is not str]))
            return [next(texts if type(cell) is str else others) for cell in cells]
        if kinds == {float}:
            return self._numbers(cells)
        if kinds <= {date, datetime} and self._column.type in ("date", "datetime") and not self._nulls:
            return self._fit_all(cells)
        return list(map(self._value, cells))

    def _quick_numbers(self, numbers: Sequence[float]) -> Sequence[Any]:
        kind = self._column.type
        if kind in NUMBER_TYPES and not self._nulls and _exact(numbers):
            try:
                if kind == "decimal":
                    return self._fit_all(list(map(Decimal, map(_as_shown, numbers))))
                if kind not in WHOLE_RANGES:
                    return self._fit_all(numbers)
                if all(map(float.is_integer, numbers)):
                    return self._fit_all(list(map(int, numbers)))
            except BadValue:
                pass  # perhaps only noise, which the careful way removes
        return list(map(self._value, numbers))

    def _value(self, cell: Any) -> Any:
        column, text = self._column, cell_text(cell)
        if text in self._nulls:
            return null_for(column)
        if type(cell) not in _VALUE_TYPES:
            return self._error(cell)
        if column.type == "object":
            return cell
        if type(cell) in (float, int):
            return self._number(cell, text)
        if column.type in ("string", "bytes"):
            if isinstance(cell, date) and self._pattern:
                text = formatter(column.replace(type="datetime", pattern=self._pattern))(cell)
            return self._parse(text)
        if isinstance(cell, time) and column.type == "datetime" and set("yd").isdisjoint(self._pattern or "y"):
            return datetime.combine(date(1970, 1, 1), cell)  # as the pattern reads the same time from text
        if isinstance(cell, time | timedelta):
            raise bad_value(column, cell, "is a time without a date; read it into a string column")
        return self._fit(int(cell) if isinstance(cell, bool) and column.type in NUMBER_TYPES else cell)

    def _error(self, cell: Any) -> None:
        if type(cell) is UnknownFormat:
            advice = "give the cells a plain format, or remove `talend_mode`"
            raise JobError(f"cannot tell how Talend would read {cell.value} of {self._book.path}; {advice}")
        if self._errors_as_null:
            return null_for(self._column)
        if cell is UNCOMPUTED:
            fault = "holds a formula that has no stored value; open the workbook in a spreadsheet and save it"
        else:
            fault = f"holds the error {cell.value}; if that means no value, add it to null_values"
        raise BadValue(fault, column=self._column.name)

    def _number(self, number: float, text: str) -> Any:
        column = self._column
        if column.type in ("date", "datetime"):
            return self._number_as_date(number, text)
        if column.type in ("float", "double"):
            return self._fit(float(number))
        if not abs(number) < EXACT_BELOW:
            fault = "has more than the 15 digits that a spreadsheet keeps of a number; store it as text"
            raise bad_value(column, Decimal(text), fault)
        if column.type not in NUMBER_TYPES:
            return self._parse(text)
        places = 0 if column.type in WHOLE_RANGES else column.scale
        if places is not None and abs(number - round(number, places)) < 10 ** -(places + _NOISE_PLACES):
            text = cell_text(round(number, places))
        return self._fit(Decimal(text))

    def _number_as_date(self, number: float, text: str) -> Any:
        if self._pattern and self._pattern.removeprefix("lenient:").isalpha():
            width = len(self._pattern.removeprefix("lenient:"))
            if width - 1 <= len(text) <= width:
                return self._parse(text.zfill(width))  # a number has no leading zero
        day_zero = self._book.day_zero
        if day_zero and _LIKELY_DAYS[0] <= number < _LIKELY_DAYS[1]:
            return self._fit(day_zero + timedelta(milliseconds=round(number * 86_400_000)))
        if len(text) == 8 and text.isdecimal():
            return self._parse(text)
        raise bad_value(self._column, Decimal(text), "is a plain number; format the cell as a date, or set a pattern")


def _exact(numbers: Sequence[float]) -> bool:
    return min(numbers) > -EXACT_BELOW and max(numbers) < EXACT_BELOW
