"""The rows of a query, from MySQL's packets."""

from __future__ import annotations

from jobgen.runtime import log
from jobgen.runtime.db.decoding import BYTES, as_own_type, decoder, field_value, not_utf8
from jobgen.runtime.db.session import Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from jobgen.runtime.db.mysql.session import MysqlSession
    from jobgen.runtime.schema import Column

# The protocol's type codes.
_CODES = {"long": (1, 2, 3, 8, 9, 13), "double": (4, 5), "decimal": (0, 246), "date": (10, 14), "datetime": (7, 12)}
_OWN_TYPES = {code: name for name, codes in _CODES.items() for code in codes}
_BIT = 16
_STRINGS = (15, 249, 250, 251, 252, 253, 254, 255)

# A packet is 3 bytes of length and 1 of sequence, then each field: its length and its bytes, or 251 for null.
# A packet that starts with 254 or 255 ends the result, unless it is too long to be read here anyway.
_ROWS = """
from struct import Struct

def long_field(data, at):
    start = at + 1 + (2, 3, 8)[data[at] - 252]
    return start, int.from_bytes(data[at + 1 : start], "little")

def decode(data, one_row=False, header=Struct("<I").unpack_from):
    {lists} = columns = {empty_lists}
    start, end, letters = 0, len(data), data.decode("latin-1")
    while start + 4 < end:
        at = start + 4
        size = header(data, start)[0] & 0xFFFFFF
        after = at + size
        if one_row:
            after = end
        elif after > end or data[at] > 253 or size == 0xFFFFFF:
            break
{fields}
        start = after
    return columns, start
"""
_FIELD = """
        size = data[at]
        if size < 251:
            at += 1
            c{index}.append({value})
        elif size == 251:
            at += 1
            c{index}.append(None)
        else:
            at, size = long_field(data, at)
            c{index}.append({value})
"""


def _value(code: int, binary: bool, column: Column | None) -> str:
    if code == _BIT and column and column.type != "bytes":
        return f"int.from_bytes({BYTES})"
    return field_value("bytes" if binary and code in _STRINGS else _OWN_TYPES.get(code, "string"), column)


class MysqlResult(Result):
    def __init__(self, session: MysqlSession, reply: Any) -> None:
        self._session = session
        self._fields = session.wire.fields(reply)
        self._more = True
        self.names = [name for name, _, _ in self._fields]

    def blocks(self, wanted: Sequence[Column | None]) -> Iterator[Sequence[Sequence[Any]]]:
        fields = [(code, binary, column) for (_, code, binary), column in zip(self._fields, wanted, strict=True)]
        decode = decoder(_ROWS, _FIELD, tuple(_value(*field) for field in fields))
        amendments = [
            (at, amend) for at, (code, _, column) in enumerate(fields) for amend in self._amendments(code, column)
        ]
        while self._more:
            try:
                columns, self._more = self._session.wire.read_rows(decode)
            except UnicodeDecodeError:
                raise not_utf8() from None
            if self._more:
                for at, amend in amendments:
                    columns[at] = amend(columns[at])
                yield columns
        self._finish()

    def _amendments(self, code: int, column: Column | None) -> Iterator[Any]:
        own_type = _OWN_TYPES.get(code, "string")
        if own_type in ("date", "datetime") and column and self._session.zero_dates_are_null:
            yield lambda texts: [None if text and text.startswith("0000-00-00") else text for text in texts]
        yield from as_own_type(own_type, column)

    def _finish(self) -> None:
        wire = self._session.wire
        if wire.idle and wire.warning_count:
            self._session.log_warnings()
        elif self._session.skip_replies()[1]:
            log.warn("The query gave more than one result, and only the first was read")

    def close(self) -> None:
        if self._more:
            for _ in self.blocks([None] * len(self._fields)):
                pass
