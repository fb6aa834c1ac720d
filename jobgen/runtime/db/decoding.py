"""Decodes a result's rows with a function written for its columns, which is several times faster than a general one."""

from __future__ import annotations

from functools import lru_cache

from jobgen.runtime.errors import JobError
from jobgen.runtime.values.fit import WHOLE_RANGES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from jobgen.runtime.schema import Column
    from jobgen.runtime.values.batch import ColumnFunction

BYTES = "data[at:(at := at + size)]"
TEXT = f"{BYTES}.decode()"
_ASCII = "letters[at:(at := at + size)]"  # of the whole data as Latin-1, which spares a call for each field


@lru_cache(maxsize=64)
def decoder(rows: str, field: str, values: tuple[str, ...]) -> Any:
    """The function `decode` that the template `rows` defines, with the template `field` filled in for each value."""
    source = rows.format(
        lists="".join(f"c{index}, " for index in range(len(values))),
        empty_lists=f"[{'[], ' * len(values)}]",
        fields="".join(field.format(index=index, value=value) for index, value in enumerate(values)),
    )
    names: dict[str, Any] = {}
    exec(source, names)
    return names["decode"]


def field_value(own_type: str, column: Column | None) -> str:
    """The expression for a field that is sent as text. Most stay text, which the column parses or passes on."""
    if column is None or own_type == "bytes" or column.type == "bytes":
        return BYTES
    if own_type == "long" and column.type not in ("string", "decimal", *WHOLE_RANGES):
        return f"int({BYTES})"
    if own_type == "double" and column.type not in ("string", "decimal", "double"):
        return f"float({BYTES})"
    return TEXT if own_type == "string" else _ASCII


def as_own_type(own_type: str, column: Column | None) -> list[ColumnFunction]:
    """What parses a field's text, if its column takes any type and so would leave it as text."""
    if not column or column.type != "object" or own_type not in ("decimal", "date", "datetime"):
        return []
    from jobgen.runtime.values.convert import column_converter

    return [column_converter(column.replace(type=own_type, pattern=None))]


def not_utf8() -> JobError:
    return JobError("the server sent text that is not UTF-8; does the job change its character set?")
