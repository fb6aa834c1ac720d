"""The lookups of tMap and tJoin, and what a user should hear about them."""

from __future__ import annotations

from jobgen.runtime import log
from jobgen.runtime.hints import counted
from jobgen.runtime.step import Stage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from jobgen.runtime.step import Step

NO_MATCH = (None,)
"""What a row with no match loops over, so that it has one turn too."""


class Index:
    """A lookup's rows by key. `find` gives a row's values, or with `match="all"` a list of rows, or None."""

    def __init__(self, name: str, match: str, match_null_keys: bool) -> None:
        self.name = name
        self.match = match
        self.repeats = 0
        self._rows: dict[object, Any] = {}
        self._match_null_keys = match_null_keys
        self.find = self._rows.get
        self.clear = self._rows.clear

    def add(self, key: Any, values: tuple[object, ...]) -> None:
        if (key is None or (type(key) is tuple and None in key)) and not self._match_null_keys:
            return
        if key not in self._rows:
            self._rows[key] = [values] if self.match == "all" else values
        elif self.match == "all":
            self._rows[key].append(values)
        elif self.match != "first":
            self.repeats += self.match == "unique"
            self._rows[key] = values


class Joins(Stage):
    counters = ("missed", "filtered", "failed")

    def __init__(self, step: Step, *, misses_are_taken: bool = False) -> None:
        super().__init__(step)
        self.missed = 0
        self.filtered = 0
        self.failed = 0
        self._misses_are_taken = misses_are_taken
        self._indexes: list[Index] = []

    def index(self, name: str, match: str = "unique", match_null_keys: bool = False) -> Index:
        self._indexes.append(Index(name, match, match_null_keys))
        return self._indexes[-1]

    def share(self) -> object:
        return [index._rows for index in self._indexes]

    def adopt(self, shared: Any) -> None:
        for index, rows in zip(self._indexes, shared, strict=True):
            index._rows.update(rows)

    def values(self) -> dict[str, object]:
        return {"NB_LINE_MISSED": self.missed, "NB_LINE_FILTERED": self.filtered, "NB_LINE_FAILED": self.failed}

    def commit(self) -> None:
        id = self.step.id
        for index in self._indexes:
            if index.repeats:
                log.warn(
                    f"{id}: the lookup {index.name} has {counted(index.repeats, 'row')} whose key came before, "
                    "and the last of each key was used. Set `match` to first, last or all to say what is meant",
                    step=id,
                    rows=index.repeats,
                )
        if self.missed and not self._misses_are_taken:
            message = f"{id}: {counted(self.missed, 'row')} had no match in an inner join, and no output took them"
            log.warn(message, step=id, rows=self.missed)

    def close(self) -> None:
        for index in self._indexes:
            index.clear()
