"""Rows in a form that is quick to pickle: a column at a time, and with decimals and dates as text."""

from __future__ import annotations

import marshal
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

from jobgen.runtime.rows import columns_of
from jobgen.runtime.values.batch import around_nulls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    from jobgen.runtime.rows import Row

    Packed = list[tuple[type | None, Sequence[Any]]]

_READERS: dict[type, Callable[[str], object]] = {
    Decimal: Decimal,
    date: date.fromisoformat,
    datetime: datetime.fromisoformat,
}


def packed(rows: list[Row], objects: bool) -> Packed | bytes:
    if not objects:  # marshal would turn some of those into bytes
        with suppress(ValueError):  # it is quicker, but knows no decimals or dates
            return marshal.dumps(rows)
    return packed_columns([[row[0] for row in rows], *columns_of(rows)])


def packed_columns(given: Iterable[Sequence[Any]]) -> Packed:
    columns: Packed = []
    for values in given:
        kind = type(next((value for value in values if value is not None), None))
        if kind in _READERS and set(map(type, values)) <= {kind, type(None)}:
            columns.append((kind, _joined(around_nulls(_texts, values))))
        else:
            columns.append((None, _joined(values) if kind is str else values))
    return columns


def _texts(values: Sequence[Any]) -> list[str]:
    return list(map(str, values))


def _joined(values: Sequence[Any]) -> Sequence[Any]:
    """Texts as one, where that can be undone. Pickling notes the identity of each object, which is slow."""
    if set(map(type, values)) == {str} and (joined := "\0".join(values)).count("\0") == len(values) - 1:
        return joined
    return values


def unpacked(batch: Packed | bytes, rows_before: int) -> Iterable[Row]:
    rows: Iterable[Row] = (
        marshal.loads(batch) if isinstance(batch, bytes) else zip(*unpacked_columns(batch), strict=True)
    )
    return [(rows_before + row[0],) + row[1:] for row in rows] if rows_before else rows  # noqa: RUF005 - quicker


def unpacked_columns(columns: Packed) -> list[Sequence[Any]]:
    apart = ((kind, values.split("\0") if isinstance(values, str) else values) for kind, values in columns)
    return [_read(_READERS[kind], values) if kind else values for kind, values in apart]


def _read(reader: Callable[[str], object], texts: Sequence[str | None]) -> Sequence[object]:
    return around_nulls(lambda present: list(map(reader, present)), texts)
