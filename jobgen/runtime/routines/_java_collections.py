"""Java's StringBuilder, and its maps and sets, which give their items in Java's order."""

from __future__ import annotations

from array import array

from jobgen.runtime.errors import BadValue
from jobgen.runtime.pure import pure
from jobgen.runtime.routines._java_errors import IndexOutOfBoundsException

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any


def check_span(text: str | list[Any], start: int, end: int) -> None:
    if not 0 <= start <= end <= len(text):
        raise IndexOutOfBoundsException(f"begin {start}, end {end}, length {len(text)}")


class StringBuilder:
    def __init__(self, text: str = "") -> None:
        self._parts = [text]

    def __str__(self) -> str:
        self._parts = ["".join(self._parts)]
        return self._parts[0]

    def append(self, text: str) -> StringBuilder:
        self._parts.append(text)
        return self

    def replace(self, start: int, end: int, text: str) -> StringBuilder:
        old = str(self)
        check_span(old, start, min(end, len(old)))
        self._parts = [old[:start], text, old[end:]]
        return self

    def insert(self, index: int, text: str) -> StringBuilder:
        return self.replace(index, index, text)

    def deleteCharAt(self, index: int) -> StringBuilder:
        check_span(str(self), index, index + 1)
        return self.replace(index, index + 1, "")

    def setCharAt(self, index: int, character: str) -> None:
        self.deleteCharAt(index).insert(index, character)

    def setLength(self, length: int) -> None:
        check_span("", 0, min(length, 0))
        self._parts = [str(self)[:length].ljust(length, "\0")]

    def reverse(self) -> StringBuilder:
        self._parts = [str(self)[::-1]]
        return self


@pure
def indexOf(items: list[Any], item: object) -> int:
    return items.index(item) if item in items else -1


def remove(items: list[Any], item: object) -> bool:
    if found := item in items:
        items.remove(item)
    return found


@pure
def hashCode(text: str) -> int:
    code = 0
    for unit in memoryview(text.encode("utf-16", "surrogatepass")).cast("H")[1:]:
        code = (31 * code + unit) & 0xFFFFFFFF
    return code - (code >> 31 << 32)


def _spread_hash(key: Any) -> int:
    if isinstance(key, str):
        code = hashCode(key)
    elif isinstance(key, bool):
        code = 1231 if key else 1237
    elif isinstance(key, int) and -(2**31) <= key < 2**31:
        code = key
    elif hasattr(key, "toordinal") and not hasattr(key, "hour"):  # a LocalDate
        code = (key.year & ~0x7FF) ^ ((key.year << 11) + (key.month << 6) + key.day)
    else:
        code = (bits := _long_bits(key)) ^ bits >> 32
    code &= 0xFFFFFFFF
    return code ^ code >> 16


def _long_bits(key: Any) -> int:
    if key is None or (hasattr(key, "__dict__") and not isinstance(key, float)):
        return 0  # Java gives a project's objects and enums in no fixed order
    if type(key) is float:
        return memoryview(array("d", [key])).cast("B").cast("q")[0]
    if hasattr(key, "timestamp"):
        return round(float(key.timestamp()) * 1000)
    if isinstance(key, int):
        return key
    raise BadValue(f"Java's order is not known for keys like {key!r}; use a dict, or sort them")


class _Ordered(dict["Any", "Any"]):
    """A dict whose order is that of its `__iter__`."""

    def keys(self) -> Any:
        return list(self)

    def values(self) -> Any:
        return [self[key] for key in self]

    def items(self) -> Any:
        return [(key, self[key]) for key in self]


class TreeMap(_Ordered):
    def __iter__(self) -> Iterator[Any]:
        return iter(sorted(dict.keys(self)))


class HashMap(_Ordered):
    """Its order is that of Java's buckets, whose number grows with the most items that it has held."""

    _first_buckets, _most = 16, 0

    def __iter__(self) -> Iterator[Any]:
        buckets = self._first_buckets
        while max(self._most, len(self)) > buckets * 0.75:
            buckets *= 2
        return iter(sorted(dict.keys(self), key=lambda key: _spread_hash(key) % buckets))

    def update(self, items: Any) -> None:  # type: ignore[override]
        if items and not (self or self._most or isinstance(self, LinkedHashSet)):  # Java sizes a new map to fit
            self._first_buckets = 1 << (len(items) * 4 // 3).bit_length()
        super().update(items)

    def pop(self, *arguments: Any) -> Any:
        self._most = max(self._most, len(self))
        return super().pop(*arguments)

    def clear(self) -> None:
        self._most = max(self._most, len(self))
        super().clear()


class LinkedHashSet(dict["Any", "Any"]):
    def __init__(self, items: Iterable[Any] = ()) -> None:
        super().__init__((item, True) for item in items)

    def add(self, item: object) -> bool:
        is_new = item not in self
        self[item] = True
        return is_new


class TreeSet(LinkedHashSet, TreeMap):
    pass


class HashSet(LinkedHashSet, HashMap):
    def __init__(self, items: Iterable[Any] = ()) -> None:
        given = list(items)
        super().__init__(given)
        self._most = len(given) + 1 if len(given) >= 12 else 0  # Java sizes it for them all, with one to spare
