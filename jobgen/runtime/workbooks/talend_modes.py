"""A sheet as each of Talend's ways of reading gives it: most cells become text, which their columns then parse."""

from __future__ import annotations

import re
from datetime import datetime, time, timedelta
from functools import cache
from xml.etree import ElementTree

from jobgen.runtime.errors import JobError
from jobgen.runtime.values.numerals import NUMBER_TYPES
from jobgen.runtime.workbooks.addresses import column_index
from jobgen.runtime.workbooks.cells import cell_text
from jobgen.runtime.workbooks.java_formats import all_digits, poi_format
from jobgen.runtime.workbooks.limits import DAY_ZERO
from jobgen.runtime.workbooks.sheet import UNCOMPUTED, Sheet, UnknownFormat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

    from jobgen.runtime.workbooks.book import Book
    from jobgen.runtime.workbooks.java_formats import Show
    from jobgen.runtime.workbooks.package import Package

_ROW = re.compile(rb"""<(?:\w+:)?row\b[^>]*?\sr=["'](\d+)""")
_CELL = rb"""<(?:\w+:)?c\b(?=[^>]*?\sr=["']([A-Z]+)(\d+))"""
_FORMULA = re.compile(_CELL + rb"[^>]*>\s*<(?:\w+:)?f\b")
_NUMBER = re.compile(
    _CELL + rb"""(?![^>]*?\st=["'][^n])(?:[^>]*?\ss=["'](\d+))?[^>]*>\s*"""
    rb"(?:<(?:\w+:)?f\b[^>]*>(?:[^<]*</(?:\w+:)?f>)?\s*)?<(?:\w+:)?v>([^<]+)"
)
_TIME_ZERO = datetime(1899, 12, 31)
_SWAPPED_MARKS = str.maketrans(".,", ",.")
_index = cache(lambda letters: column_index(letters.decode()))


class Mode:
    """`types` are those of the step's columns, by their places in the sheet."""

    def __init__(self, book: Book, types: Mapping[int, str], decimal_comma: bool) -> None:
        self.book = book
        self.types = types
        self._swapped = {at for at, kind in types.items() if decimal_comma and kind in NUMBER_TYPES}

    def sheet(self, name: str) -> Sheet:
        raise NotImplementedError

    def shown(self, show: Show | None, code: object, number: float, column: int) -> object:
        """Where the step expects a decimal comma, Talend ran in a locale that has one."""
        try:
            text = show and show(number)
        except (ArithmeticError, ValueError):
            text = None
        if text is None:
            return UnknownFormat(f"{cell_text(number)} in the format {code}")
        return text.translate(_SWAPPED_MARKS) if column in self._swapped else text

    @property
    def package(self) -> Package:
        if not self.book.package:
            raise JobError(f"{self.book.path} is not an xlsx workbook, which this `talend_mode` is for")
        return self.book.package

    def pieces(self, name: str) -> Iterator[bytes]:
        return self.package.whole_rows(self.package.sheet_parts[name])


class UserMode(Mode):
    """A cell's own value has all its digits, and a formula's has 15. Rows that are only formatted count too."""

    def sheet(self, name: str) -> Sheet:
        last = 0
        formulas: dict[int, list[int]] = {}
        for xml in self.pieces(name):
            last = max([last, *map(int, _ROW.findall(xml, max(xml.rfind(b"<row"), 0)))])
            for letters, row in _FORMULA.findall(xml) if b"<f" in xml or b":f" in xml else ():
                formulas.setdefault(int(row) - 1, []).append(_index(letters))
        stored = self.book.sheet(name)
        if last > stored.height:
            stored.correct({(last - 1, 0): ""})
        return Sheet(name, lambda: self._rows(stored, formulas), stored.height, 0, stored.width)

    def _rows(self, stored: Sheet, formulas: Mapping[int, list[int]]) -> Iterator[list[Any]]:
        types = {at: kind for at, kind in self.types.items() if at < stored.width}
        as_text = {at for at, kind in types.items() if kind in ("string", "object", "decimal", "long")}
        changed = [at for at, kind in types.items() if at in as_text or kind == "datetime"]
        for index, row in enumerate(stored.rows()):
            for at in formulas.get(index, ()):
                if at in types and type(row[at]) is float:
                    row[at] = float(cell_text(row[at]))
            for at in changed:
                if (kind := type(row[at])) is str:
                    continue
                if kind is float and at in as_text:
                    row[at] = self.shown(all_digits, "", row[at], at)
                elif kind is time:
                    row[at] = datetime.combine(_TIME_ZERO, row[at])
                elif kind is timedelta:
                    row[at] = _TIME_ZERO + row[at]
            yield row


class EventMode(Mode):
    """Each cell is the text that it shows. A row that the file does not list is left out."""

    def sheet(self, name: str) -> Sheet:
        numbers = [int(row) for xml in self.pieces(name) for row in _ROW.findall(xml)]
        stored = self.book.sheet(name)
        if stored.height and not numbers:
            raise JobError(f"the sheet {name} of {self.book.path} does not number its rows; remove `talend_mode`")
        if numbers and numbers[-1] > stored.height:
            stored.correct({(numbers[-1] - 1, 0): ""})
        sheet = Sheet(name, lambda: self._rows(stored, set(numbers)), stored.height, 0, stored.width)
        sheet.numbers = numbers
        return sheet

    def _formats(self) -> list[tuple[Show | None, object]]:
        """For each style, what shows a number, and the format's name."""
        part = self.package.related("styles")
        styles = ElementTree.fromstring(self.package.read(part) if part else b"<none/>")
        codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
        keys = [each.get("numFmtId", "0") for each in styles.iterfind("{*}cellXfs/{*}xf")] or ["0"]
        zero = self.book.day_zero or DAY_ZERO[False]
        return [(poi_format(int(key), codes.get(key, ""), zero), codes.get(key, f"number {key}")) for key in keys]

    def _rows(self, stored: Sheet, listed: set[int]) -> Iterator[list[Any]]:
        formats, places = self._formats(), [at for at in self.types if at < stored.width]
        cells = (cell for xml in self.pieces(stored.name) for cell in _NUMBER.findall(xml))
        cell = next(cells, None)
        for number, row in enumerate(stored.rows(), 1):
            while cell and int(cell[1]) <= number:
                if (at := _index(cell[0])) in self.types and at < stored.width:
                    style = int(cell[2] or 0)
                    row[at] = self.shown(*formats[style if style < len(formats) else 0], float(cell[3]), at)
                cell = next(cells, None)
            for at in places:
                if type(row[at]) is bool:
                    row[at] = str(row[at]).upper()
                elif hasattr(row[at], "value") and row[at] is not UNCOMPUTED and type(row[at]) is not UnknownFormat:
                    row[at] = f"ERROR:{row[at].value}"
            if number in listed:
                yield row
