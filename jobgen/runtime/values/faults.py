"""How a bad value is found among many, and shown in a message."""

from __future__ import annotations

from jobgen.runtime.errors import BadValue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from jobgen.runtime.schema import Column
    from jobgen.runtime.values.batch import ColumnFunction

SHOWN_CHARACTERS = 60
_MOST_KNOWN = 500


def shown(value: object) -> str:
    if isinstance(value, int) and value.bit_length() > 4 * SHOWN_CHARACTERS:
        return f"a number of {value.bit_length()} bits"  # str() refuses the longest ones
    text = value if isinstance(value, str) else str(value)
    if len(text) > SHOWN_CHARACTERS:
        text = text[:SHOWN_CHARACTERS] + "..."
    return repr(text) if isinstance(value, str) else text


def bad_value(column: Column, value: object, fault: str) -> BadValue:
    return BadValue(f"{shown(value)} {fault}", column=column.name)


def null_for(column: Column) -> None:
    """Null, if the column takes it."""
    if not column.nullable:
        raise BadValue(f"has no value, but is {'a key' if column.key else 'required'}", column=column.name)


def values_or_errors(read: ColumnFunction, fields: Sequence[Any], known: dict[str, BadValue]) -> Sequence[Any]:
    """Each field's value, or else its error, found by narrowing down. `known` remembers the bad texts, which repeat."""
    if len(rest := [field for field in fields if type(field) is not str or field not in known]) < len(fields):
        errors = [type(field) is str and known.get(field) for field in fields]
        values = iter(values_or_errors(read, rest, known) if rest else ())
        return [error or next(values) for error in errors]
    try:
        return read(fields)
    except BadValue as error:
        if len(fields) == 1:
            if type(fields[0]) is str and len(fields[0]) <= SHOWN_CHARACTERS and len(known) < _MOST_KNOWN:
                known[fields[0]] = error
            return [error.with_traceback(None)]
    size = -(-len(fields) // 8)
    parts = (fields[start : start + size] for start in range(0, len(fields), size))
    return [value for part in parts for value in values_or_errors(read, part, known)]
