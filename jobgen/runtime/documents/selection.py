"""What JSON and XML share: a loop path picks the nodes that are rows, and a path for each column picks its field."""

from __future__ import annotations

from functools import lru_cache

from jobgen.runtime import log
from jobgen.runtime.errors import JobError
from jobgen.runtime.files.header import loose_name
from jobgen.runtime.files.text import undecodable
from jobgen.runtime.hints import suggestion

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
    from typing import Any

    from jobgen.runtime.schema import Column, Schema

    Read = Callable[[int], bytes]
    # For each column, the field of each row: text, None, MISSING, an Unusable or, from JSON, any other value.
    Fields = list[Sequence[Any]]

_NAMES_SHOWN = 30
_loose_name = lru_cache(1024)(loose_name)  # each document in a column has its names matched anew


class Unusable:
    """A field that no column can take."""

    def __init__(self, fault: str) -> None:
        self.fault = fault


class Missing:
    """The field of a path that finds nothing. It is null, but not a sign that the path is right."""


MISSING = Missing()


class Selection:
    """A subclass parses its format, and notes in `lacked` and `beside` why the loop found nothing."""

    def __init__(self, schema: Schema, loop: str, paths: Sequence[str], several: str) -> None:
        self.schema = schema
        self.loop = loop
        self.paths = paths
        self.several = several
        self.lacked: tuple[str, list[str]] | None = None
        """A name in the loop path that the document lacks, and the names that it has in that place."""
        self._unfound = set(range(len(schema)))
        self._names_in_rows: list[str] | None = None

    def from_file(self, read: Read, encoding: str | None) -> Iterator[Fields]:
        """Raises EOFError if the file holds nothing."""
        raise NotImplementedError

    def from_value(self, value: Any) -> Fields | None:
        """The rows of a document that a column holds, if it has any."""
        raise NotImplementedError

    def converter(self, column: Column, kind: type, parse: Callable[[str], Any]) -> Callable[[Any], Any]:
        """The function from a field of a type other than text to a value of the column. `parse` reads its texts."""
        raise NotImplementedError

    def quick_column(self, column: Column, kind: type) -> Callable[[Sequence[Any]], Sequence[Any]] | None:
        """A column function for fields that are all of one type other than text, where there is one."""
        return None

    def text_of(self, field: Any) -> str | None:
        """A field as a reject row carries it."""
        return field if isinstance(field, str) else None

    def names_in(self, node: Any) -> Iterable[str]:
        raise NotImplementedError

    def one_of(self, found: Sequence[Any], path: str) -> Any:
        if len(found) > 1 and self.several != "first":
            return Unusable(f"the path {path} finds {len(found)} values; loop over them, or set `several`")
        return found[0] if found else MISSING

    def noted(self, fields: Fields, first_node: Any) -> Fields:
        """Remembers which paths have found anything."""
        if self._unfound:
            if self._names_in_rows is None:
                self._names_in_rows = list(self.names_in(first_node))
            self._unfound = {index for index in self._unfound if fields[index].count(MISSING) == len(fields[index])}
        return fields

    def findings(self) -> tuple[set[int], list[str] | None]:
        """What `noted` has learnt, for the selection of another process."""
        return self._unfound, self._names_in_rows

    def add_findings(self, unfound: set[int], names_in_rows: list[str] | None) -> None:
        self._unfound &= unfound
        if self._names_in_rows is None:
            self._names_in_rows = names_in_rows

    def explain_lack(self) -> str:
        assert self.lacked
        name, others = self.lacked
        found = f"only {_listed(others)}" if others else "nothing"
        return f"the loop path {self.loop} finds no {name}; in its place there is {found}.{suggestion(name, others)}"

    def check_paths(self, source: str, optional: bool) -> None:
        """After the last row: a path that never found anything may be misspelt."""
        names = self._names_in_rows
        if not (names and self._unfound):
            return
        if len(self._unfound) == len(self.schema) and not optional:
            raise JobError(f"no row of {source} has any of the columns; the first has {_listed(names)}. Check `loop`")
        for index in sorted(self._unfound):
            hint = suggestion(self.paths[index], set(names) - set(self.paths))
            log.warn(f"No row of {source} has {self.paths[index]}, so {self.schema[index].name} is always null.{hint}")


def other_spellings(name: str, present: Iterable[str], taken: Collection[str]) -> list[str]:
    """The names that a header would match to `name`, but for those that are another column's."""
    wanted = _loose_name(name)
    return sorted(each for each in present if each not in taken and _loose_name(each) == wanted)


def _listed(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(map(repr, names[:_NAMES_SHOWN])) + (", ..." if len(names) > _NAMES_SHOWN else "")


def decoded(decode: Callable[[bytes, bool], str], data: bytes, encoding: str) -> str:
    try:
        return decode(data, not data)
    except UnicodeError as error:
        raise undecodable(error, "", encoding, None) from None
