"""A sheet's cells, whichever library read them. An empty cell is empty text."""

from __future__ import annotations

from itertools import chain, islice, repeat

from jobgen.runtime.files.layout import is_empty
from jobgen.runtime.rows import BLOCK_ROWS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import Any

    from jobgen.runtime.rows import Block
    from jobgen.runtime.workbooks.survey import Position


class ErrorCell:
    """A cell that shows an error, such as #REF!. The reading library's own class has the same attribute."""

    def __init__(self, value: str) -> None:
        self.value = value


class UnknownFormat(ErrorCell):
    """A number that Talend reads as its format shows it, where that text is not known here."""


UNCOMPUTED = ErrorCell("=")
"""A formula that has no stored value."""


class Sheet:
    def __init__(self, name: str, rows: Callable[[], Iterable[list[Any]]], height: int, left: int, right: int) -> None:
        """`rows` gives the rows from the first on, each with the cells from column `left` to just before `right`."""
        self.name = name
        self.height = height
        self.width = right
        self.merged: Sequence[tuple[Position, Position]] = ()
        self.numbers: Sequence[int] | None = None
        """Those of its rows, from 1, if some are left out."""
        self._rows = rows
        self._left, self._right, self._stored_height = left, right, height
        self._corrections: dict[int, list[tuple[int, object]]] = {}

    def correct(self, cells: Mapping[Position, object]) -> None:
        """Puts these cells in the place of what the library read."""
        for (row, column), cell in cells.items():
            self._corrections.setdefault(row, []).append((column, cell))
            self.height, self.width = max(self.height, row + 1), max(self.width, column + 1)

    def rows(self, fill_merged: bool = False) -> Iterator[list[Any]]:
        """Every row from the first, with every cell from column A."""
        rows = iter(self._rows())
        if self._left or self.width > self._right:
            before, after = [""] * self._left, [""] * (self.width - self._right)
            rows = (before + row + after for row in rows)
        if self._corrections:
            below = ([""] * width for width in repeat(self.width, self.height - self._stored_height))
            rows = self._corrected(chain(rows, below))
        return self._filled(rows) if fill_merged and self.merged else rows

    def blocks(self, first_number: int, fill_merged: bool) -> Iterator[Block]:
        rows, done = self.rows(fill_merged), 0
        size = max(1, min(BLOCK_ROWS, 100 * BLOCK_ROWS // max(self.width, 1)))
        while batch := list(islice(rows, size)):
            numbers: Sequence[int] = range(first_number + done, first_number + done + len(batch))
            if self.numbers:
                numbers = [first_number - 1 + number for number in self.numbers[done : done + len(batch)]]
            yield numbers, list(zip(*batch, strict=True))
            done += len(batch)

    def _corrected(self, rows: Iterable[list[Any]]) -> Iterator[list[Any]]:
        for index, row in enumerate(rows):
            for column, cell in self._corrections.get(index, ()):
                row[column] = cell
            yield row

    def _filled(self, rows: Iterable[list[Any]]) -> Iterator[list[Any]]:
        """Repeats a cell that is merged downwards in each of its rows that has something of its own."""
        starts: dict[int, list[tuple[int, int]]] = {}
        for (top, column), (bottom, _) in self.merged:
            if bottom > top and column < self.width:
                starts.setdefault(top, []).append((column, bottom))
        open_cells: dict[int, tuple[Any, int]] = {}
        for index, row in enumerate(rows):
            open_cells = {column: cell for column, cell in open_cells.items() if cell[1] >= index}
            if open_cells and not all(map(is_empty, row)):
                for column, (value, _) in open_cells.items():
                    row[column] = value
            open_cells.update((column, (row[column], bottom)) for column, bottom in starts.get(index, ()))
            yield row
