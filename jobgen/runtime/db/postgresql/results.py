"""The rows of a query, from PostgreSQL's messages."""

from __future__ import annotations

import re

from jobgen.runtime.db.decoding import BYTES, TEXT, as_own_type, decoder, field_value, not_utf8
from jobgen.runtime.db.session import Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from jobgen.runtime.db.postgresql.wire import Wire
    from jobgen.runtime.schema import Column
    from jobgen.runtime.values.batch import ColumnFunction

_BYTEA, _TIMESTAMP_WITH_ZONE = 17, 1184
_OWN_TYPES = {16: "boolean", 20: "long", 21: "long", 23: "long", 26: "long", 700: "double", 701: "double"} | {
    1700: "decimal",
    1082: "date",
    1114: "datetime",
    _TIMESTAMP_WITH_ZONE: "datetime",
}
_OFFSET = re.compile(r"(?<=\d)[+-]\d\d(:\d\d)*$")

# A row is `D`, 4 bytes of length and 2 of count, then each field: 4 bytes of length, -1 for null, and its bytes.
_ROWS = """
from struct import Struct

def decode(data, length=Struct("!i").unpack_from):
    {lists} = columns = {empty_lists}
    start, end, letters = 0, len(data), data.decode("latin-1")
    while start + 5 < end and data[start] == 68:
        after = start + 1 + length(data, start + 1)[0]
        if after > end:
            break
        at = start + 7
{fields}
        start = after
    return columns, start
"""
_FIELD = """
        size, = length(data, at)
        at += 4
        c{index}.append(None if size < 0 else {value})
"""


def _value(type_id: int, column: Column | None) -> str:
    own_type = _OWN_TYPES.get(type_id, "string")
    if column and type_id == _BYTEA:
        return f"bytes.fromhex({TEXT}[2:])"
    if column and own_type == "boolean" and column.type != "string":
        return f"{BYTES} == b't'"
    return field_value(own_type, column)


def _amendments(type_id: int, column: Column | None) -> list[ColumnFunction]:
    """A moment with a zone is given as the session's clock shows it, which is also how one without is stored."""
    found = as_own_type(_OWN_TYPES.get(type_id, "string"), column)
    if type_id == _TIMESTAMP_WITH_ZONE and column and column.type not in ("string", "bytes"):
        return [lambda texts: [text and _OFFSET.sub("", text) for text in texts], *found]
    return found


class PostgresResult(Result):
    def __init__(self, wire: Wire, description: bytes) -> None:
        self._wire = wire
        fields = re.findall(rb"([^\0]*)\0.{6}(.{4}).{8}", description[2:], re.DOTALL)
        self.names = [name.decode() for name, _ in fields]
        self._types = [int.from_bytes(type_id) for _, type_id in fields]
        self._more = True

    def blocks(self, wanted: Sequence[Column | None]) -> Iterator[Sequence[Sequence[Any]]]:
        yield from self.rows(wanted)
        while not self._wire.idle:
            self._wire.message()

    def rows(self, wanted: Sequence[Column | None]) -> Iterator[Sequence[Sequence[Any]]]:
        """Like `blocks`, but leaves the replies that follow unread."""
        fields = list(zip(self._types, wanted, strict=True))
        decode = decoder(_ROWS, _FIELD, tuple(_value(*field) for field in fields))
        amendments = [(at, amend) for at, field in enumerate(fields) for amend in _amendments(*field)]
        try:
            while self._more and (columns := self._wire.read_rows(decode)):
                for at, amend in amendments:
                    columns[at] = amend(columns[at])
                yield columns
        except UnicodeDecodeError:
            raise not_utf8() from None
        self._more = False

    def close(self) -> None:
        if self._more:
            for _ in self.blocks([None] * len(self.names)):
                pass
