"""Java's enums, iterators and arrays, and what its streams need."""

from __future__ import annotations

from functools import cmp_to_key as byComparing
from itertools import islice

from jobgen.runtime.pure import pure
from jobgen.runtime.routines._java_collections import HashSet, LinkedHashSet, check_span
from jobgen.runtime.routines._java_errors import IllegalArgumentException, RuntimeException

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

__all__ = ["byComparing"]


class Enum:
    def named(self, constant: str, ordinal: int) -> Enum:
        self.constant, self.ordinal = constant, ordinal
        return self

    def __str__(self) -> str:
        return self.constant

    def __lt__(self, other: Enum) -> bool:
        return self.ordinal < other.ordinal


@pure
def constantNamed(constants: list[Enum], name: str) -> Enum:
    for each in constants:
        if each.constant == name:
            return each
    raise IllegalArgumentException(f"No enum constant {name}")


class Iterator:
    def __init__(self, items: Iterable[Any]) -> None:
        self._items, self._taken = items if isinstance(items, list) else list(items), 0

    def hasNext(self) -> bool:
        return self._taken < len(self._items)

    def next(self) -> Any:
        if not self.hasNext():
            raise RuntimeException("there is no next item")
        self._taken += 1
        return self._items[self._taken - 1]


def put(items: Any, key: object, value: object) -> None:
    """`items[key] = value`, where the key must be evaluated before the value."""
    items[key] = value


@pure
def contains(items: Any, item: object) -> bool:
    """`item in items`, where the items must be evaluated first."""
    return item in items


def insert(items: list[Any], at: int, item: object) -> None:
    check_span(items, at, at)
    items.insert(at, item)


@pure
def distinct(items: Iterable[Any]) -> Iterable[Any]:
    return filter(LinkedHashSet().add, items)


@pure
def first(items: Iterable[Any], count: int) -> Iterable[Any]:
    return islice(items, count)


@pure
def skip(items: Iterable[Any], count: int) -> Iterable[Any]:
    return islice(items, count, None)


@pure
def present(value: object) -> Any:
    """An Optional's `get`."""
    if value is None:
        raise RuntimeException("No value present")
    return value


def arraycopy(source: Any, start: int, target: Any, at: int, count: int) -> None:
    check_span(source, start, start + count)
    check_span(target, at, at + count)
    target[at : at + count] = source[start : start + count]


def putIfAbsent(items: dict[Any, Any], key: object, value: object) -> None:
    if items.get(key) is None:
        items[key] = value


@pure
def collectedSet(items: Iterable[Any]) -> HashSet:
    """It starts small and grows, so its order may differ from that of a set made from a list."""
    found = HashSet()
    for item in items:
        found.add(item)
    return found


@pure
def subList(items: list[Any], start: int, end: int) -> list[Any]:
    check_span(items, start, end)
    return items[start:end]


@pure
def cast(value: object, kind: type) -> Any:
    if value is not None and (not isinstance(value, kind) or isinstance(value, bool) != (kind is bool)):
        raise RuntimeException(f"{value!r} is not of type {kind.__name__}")
    return value


def toArray(items: Iterable[Any], given: list[Any]) -> list[Any]:
    """Java fills the array that it is given, if that is long enough."""
    found = list(items)
    if len(found) > len(given):
        return found
    given[: len(found) + 1] = [*found, None][: len(given)]
    return given


def tokens(text: str, separators: str = " \t\n\r\f") -> Iterator:
    """A StringTokenizer."""
    marked = text.translate(dict.fromkeys(map(ord, separators), separators[:1]))
    return Iterator(filter(None, marked.split(separators[0]) if separators else [text]))


@pure
def orElse(value: object, otherwise: object) -> Any:
    return otherwise if value is None else value


@pure
def isSameObject(text: str | None, literal: str) -> bool:
    """Java's `==` between a literal and text that was read, which is false even if they are equal."""
    return False
