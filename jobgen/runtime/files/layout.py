"""Which rows of a file are data. These functions work on raw blocks: row numbers, and a sequence for each field."""

from __future__ import annotations

from itertools import compress, groupby

from jobgen.runtime.rows import part_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import Any

    from jobgen.runtime.rows import Block


class Layout:
    """The arguments are named as the YAML settings are."""

    def __init__(
        self,
        *,
        header: str = "names",
        skip: int = 0,
        footer: int = 0,
        limit: int | None = None,
        ragged: bool | str = False,
        empty_rows: str = "skip",
    ) -> None:
        self.has_header = header != "none"
        self.skip = skip
        self.footer = footer
        self.limit = limit
        self.ragged = ragged  # short rows are padded and long ones cut
        self.empty_rows = empty_rows  # skip, skip_lines (not rows of separators), keep or stop


DEFAULT_LAYOUT = Layout()
BY_POSITION = Layout(header="none")


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def raw_blocks(numbers: Sequence[int], rows: Sequence[Sequence[Any]]) -> Iterator[Block]:
    """Turn rows into blocks, one for each run of rows with the same number of fields."""
    start = 0
    for _, run in groupby(rows, len):
        alike = list(run)
        yield numbers[start : start + len(alike)], list(zip(*alike, strict=True)) or [[""] * len(alike)]
        start += len(alike)


def after_first(blocks: Iterable[Block], count: int) -> Iterator[Block]:
    for block in blocks:
        if count < len(block[0]):
            yield part_of(block, count) if count > 0 else block
        count -= len(block[0])


def before_last(blocks: Iterable[Block], count: int) -> Iterator[Block]:
    held: list[Block] = []
    spare = -count
    for block in blocks:
        held.append(block)
        spare += len(block[0])
        while held and len(held[0][0]) <= spare:
            spare -= len(held[0][0])
            yield held.pop(0)
    if spare > 0:
        yield part_of(held[0], 0, spare)


def without_empty_rows(blocks: Iterable[Block], rule: str, count_skipped: Callable[[int], None]) -> Iterator[Block]:
    for block in blocks:
        numbers, fields = block
        if rule == "keep" or (rule == "skip_lines" and len(fields) > 1) or _surely_filled(fields):
            yield block
            continue
        filled = [cell not in ("", None) for cell in fields[0]] if rule == "skip_lines" else _filled(fields)
        if all(filled):
            yield block
        elif rule == "stop":
            if filled[0]:
                yield part_of(block, 0, filled.index(False))
            return
        else:
            count_skipped(filled.count(False))
            if any(filled):
                yield list(compress(numbers, filled)), [list(compress(values, filled)) for values in fields]


def _surely_filled(fields: Sequence[Sequence[Any]]) -> bool:
    """Whether some field is filled in every row, as nearly always. It is asked of each block, so it must be quick."""
    for values in fields:
        try:
            if all(map(str.strip, values)):
                return True
        except TypeError:
            if all(values) and str not in set(map(type, values)):
                return True
    return False


def _filled(fields: Sequence[Sequence[Any]]) -> list[bool]:
    return [not all(map(is_empty, row)) for row in zip(*fields, strict=True)]
