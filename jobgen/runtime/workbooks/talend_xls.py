"""An xls as Talend reads it. xlrd, unlike calamine, tells each cell's format."""

from __future__ import annotations

from functools import cached_property
from io import StringIO

from jobgen.runtime.errors import JobError
from jobgen.runtime.workbooks.java_formats import all_digits, is_jxl_date, jxl_format, jxl_moment
from jobgen.runtime.workbooks.limits import DAY_ZERO
from jobgen.runtime.workbooks.sheet import Sheet
from jobgen.runtime.workbooks.talend_modes import Mode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NUMBER, _DATE, _BOOLEAN, _ERROR = 2, 3, 4, 5  # xlrd's types of cell
_FIRST_OWN_FORMAT = 50


class XlsMode(Mode):
    """Each cell is the text that it shows, but for a date in a date column."""

    real_values = False

    @cached_property
    def _workbook(self) -> Any:
        import xlrd  # type: ignore[import-untyped]

        if not self.book.is_xls:
            raise JobError(f"{self.book.path} is not an xls workbook, which this `talend_mode` is for")
        return xlrd.open_workbook(
            file_contents=self.book.content, logfile=StringIO(), formatting_info=True, on_demand=True
        )

    def sheet(self, name: str) -> Sheet:
        with self.book.reading():
            cells = self._workbook.sheet_by_name(name)
        return Sheet(
            name, lambda: (self._row(cells, index) for index in range(cells.nrows)), cells.nrows, 0, cells.ncols
        )

    def _row(self, cells: Any, index: int) -> list[Any]:
        row: list[Any] = cells.row_values(index)
        for at, kind in enumerate(cells.row_types(index)):
            if kind in (_NUMBER, _DATE) and at in self.types:
                row[at] = self._number(row[at], self._workbook.xf_list[cells.cell_xf_index(index, at)].format_key, at)
            elif kind in (_BOOLEAN, _ERROR):
                row[at] = f"ERROR {row[at]}" if kind == _ERROR else "true" if row[at] else "false"
        return row

    def _number(self, number: float, key: int, column: int) -> object:
        own = self._workbook.format_map.get(key) if key >= _FIRST_OWN_FORMAT else None
        code, zero = own.format_str if own else "", DAY_ZERO[bool(self._workbook.datemode)]
        is_date = is_jxl_date(key, code) and -600_000 < number < 2_900_000
        if is_date and self.types[column] in ("date", "datetime"):
            return jxl_moment(number, zero)
        if self.real_values:
            return f"{jxl_moment(number, zero):%d-%m-%Y}" if is_date else self.shown(all_digits, "", number, column)
        return self.shown(jxl_format(key, code, zero), code or f"number {key}", number, column)


class RealValuesMode(XlsMode):
    """A number has all its digits."""

    real_values = True
