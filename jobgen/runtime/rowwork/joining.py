"""Several values as one text."""

from __future__ import annotations

from functools import cache

from jobgen.runtime.values.format import formatter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

    from jobgen.runtime.schema import Column

_formatter = cache(formatter)


def joined(values: Collection[Any], column: Column, separator: str = ",") -> str | None:
    """A null among the values is written as `null`. No values at all give a null."""
    if not values:
        return None
    if column.type == "string" and all(values):
        return separator.join(values)
    as_text = _formatter(column)
    return separator.join(["null" if value is None else as_text(value) for value in values])
