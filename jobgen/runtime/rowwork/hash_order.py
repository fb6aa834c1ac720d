"""The order in which Talend gives its groups: that of a Java HashMap."""

from __future__ import annotations

import struct
from datetime import date, datetime, time
from functools import reduce

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

_32_BITS = 2**32 - 1


def in_hash_order(keys: list[Any], types: Sequence[str], alone: bool = False, width: int = 0) -> list[Any]:
    """Each key is a value if there is one type, else a tuple. With `alone`, Java has no object around that value.

    Keys may have a `width` beyond their types; the rest does not count.
    """
    buckets = 16
    while len(keys) > buckets * 0.75:
        buckets *= 2

    def bucket(key: Any) -> int:
        code = _combined(map(_hash_code, (key,) if (width or len(types)) == 1 else key, types), 0 if alone else 1)
        return (code ^ code >> 16) % buckets

    return sorted(keys, key=bucket)


def _combined(codes: Iterable[int], start: int = 0) -> int:
    return reduce(lambda result, code: (31 * result + code) & _32_BITS, codes, start)


def _hash_code(value: Any, type: str) -> int:
    if value is None:
        return 0
    if isinstance(value, bool):
        return 1231 if value else 1237
    if type == "integer":
        return int(value)
    if type == "float":
        return int.from_bytes(struct.pack(">f", value))
    if type == "decimal":
        sign, digits, exponent = value.as_tuple()
        unscaled = int("".join(map(str, digits)))
        words = _combined(unscaled >> shift & _32_BITS for shift in reversed(range(0, unscaled.bit_length(), 32)))
        return int(31 * (-words if sign else words) - exponent)
    if isinstance(value, date):
        value = round((value if isinstance(value, datetime) else datetime.combine(value, time.min)).timestamp() * 1000)
    elif isinstance(value, float):
        value = int.from_bytes(struct.pack(">d", value))
    if isinstance(value, int):
        return value ^ value >> 32
    return _combined(unit for (unit,) in struct.iter_unpack(">H", str(value).encode("utf-16-be", "surrogatepass")))
