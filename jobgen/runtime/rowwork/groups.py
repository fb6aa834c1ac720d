"""Rows collected by key. A group is a list of slots, which the script's own loop fills."""

from __future__ import annotations

from collections import defaultdict
from operator import add, call
from types import NoneType

from jobgen.runtime.rows import BLOCK_ROWS
from jobgen.runtime.step import Stage
from jobgen.runtime.values.faults import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence
    from typing import Any

    from jobgen.runtime.step import Step

    Group = list[Any]

WAITING_DOUBLES = 256  # in a slot, before they are added up
_MANY_GROUPS = 100  # in the first rows of a file
_MOST_SHARED = 20_000


def _of_present(choose: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda earlier, later: earlier if later is None else later if earlier is None else choose(earlier, later)


def _joined_doubles(earlier: list[Any], later: list[Any]) -> list[Any]:
    doubles = [earlier[0] + later[0], *earlier[1:], *later[1:]]
    if len(doubles) > WAITING_DOUBLES:
        from jobgen.runtime.rowwork.totals import add_up

        add_up(doubles)
    return doubles


# For each kind of slot: how it starts, and how its values for earlier and for later rows become one.
_SLOTS: dict[str, tuple[Callable[[], Any], Callable[[Any, Any], Any]]] = {
    "count": (int, add),
    "total": (int, add),
    "doubles": ([0].copy, _joined_doubles),
    "min": (NoneType, _of_present(min)),
    "max": (NoneType, _of_present(max)),
    "first": (NoneType, _of_present(lambda earlier, _: earlier)),
    "last": (NoneType, _of_present(lambda _, later: later)),
    "list": (list, lambda earlier, later: earlier.extend(later) or earlier),
    "set": (set, lambda earlier, later: earlier.update(later) or earlier),
}


class Groups(Stage):
    """`by_key` is keyed by a value if there is one key column, else by a tuple. It iterates in first-seen order."""

    def __init__(
        self,
        step: Step,
        keys: Sequence[str],
        slots: Sequence[str],
        row_if_empty: bool = True,
        hashed_as: Sequence[str] = (),
    ) -> None:
        """With the keys' types in `hashed_as`, it iterates in Talend's order."""
        super().__init__(step)
        self._keys = keys
        self._slots = [_SLOTS[slot] for slot in slots]
        self._extremes = [at for at, slot in enumerate(slots) if slot in ("min", "max")]
        self._hashed_as = hashed_as
        self._given = 0
        self._ordered: list[Any] = []
        self.by_key: dict[Any, Group] = defaultdict(self._group_maker())
        self._texts: dict[str, str] = {}
        self.shared = self._texts.setdefault
        """`shared(text, text)` gives one copy of equal texts, which saves memory, and time in sets and parts."""
        if not keys and row_if_empty:
            self.by_key[()]

    def _group_maker(self) -> Callable[[], Group]:
        starts = [start for start, _ in self._slots]
        empty = [start() for start in starts]
        has_collections = any(isinstance(value, list | set) for value in empty)
        return (lambda: list(map(call, starts))) if has_collections else empty.copy

    def relieve(self) -> None:
        if len(self._texts) > _MOST_SHARED:
            self._texts.clear()

    def has_large_parts(self) -> bool:
        return len(self.by_key) > _MANY_GROUPS

    def take_part(self) -> dict[Any, Group]:
        part = dict(self.by_key)
        self.by_key.clear()
        # A NaN that comes first stays the lowest and the highest, and so hides the rest of the part from the job.
        if self.unit.worker and any(group[at] != group[at] for at in self._extremes for group in part.values()):
            self.unit.worker.leave()
        return part

    def add_part(self, part: Mapping[Any, Group], rows_before: int) -> None:
        for key, other in part.items():
            if key not in self.by_key:
                self.by_key[key] = other
                continue
            group = self.by_key[key]
            group[:] = [join(mine, theirs) for (_, join), mine, theirs in zip(self._slots, group, other, strict=True)]

    def values(self) -> dict[str, object]:
        return {"NB_LINE": self._given}

    def place(self, number: int) -> str:
        if not self._keys:
            return f"the result of {self.step.id}"
        key = self._ordered[number - 1]
        pairs = zip(self._keys, (key,) if len(self._keys) == 1 else key, strict=True)
        return "the group " + ", ".join(f"{name} = {'null' if each is None else shown(each)}" for name, each in pairs)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        self.unit.start_reading(self.place)
        self._ordered = list(self.by_key)
        if self._hashed_as:
            from jobgen.runtime.rowwork.hash_order import in_hash_order

            self._ordered = in_hash_order(self._ordered, self._hashed_as, width=len(self._keys))
        is_single = len(self._keys) == 1
        for number, key in enumerate(self._ordered, 1):
            self._given = number
            yield (number, key, self.by_key[key]) if is_single else (number, *key, self.by_key[key])
            if not number % BLOCK_ROWS:
                self.unit.relieve()
