"""Writes the code that collects rows by key, for the components that give one row for each group."""

from collections.abc import Iterator
from contextlib import contextmanager

from jobgen.components.api import Column, Python, Row, Schema, StepWriter
from jobgen.runtime.rowwork.groups import WAITING_DOUBLES, Groups
from jobgen.runtime.rowwork.totals import add_up

_COMPARISONS = {"min": "<", "max": ">"}
_UPDATES = {"count": "{} += 1", "total": "{} += {}", "last": "{} = {}", "list": "{}.append({})", "set": "{}.add({})"}


class Slots:
    """What a step keeps for each group. Results that need the same thing share a slot."""

    def __init__(self, step: StepWriter, keys: Schema, by_scale: bool = False) -> None:
        self._step = step
        self._keys = keys
        self._scaled = tuple(key for key in keys if by_scale and key.type == "decimal")
        self._scales = tuple(Column(f"{key.name}_exponent", "integer") for key in self._scaled)
        self._group = step.name("group")
        # Each is its kind, the value that it takes, and the test that a row must pass to be taken.
        self._slots: list[tuple[str, str, str]] = []
        self._stage = Python("")

    def claim(self, kind: str, value: str, unless_null: str | None = None) -> str:
        """The code that reads a slot of this kind, which takes `value` from each row."""
        return self._claim(kind, value, f"{unless_null} is not None" if unless_null else "")

    def count(self, unless_null: str | None = None) -> str:
        """The code for the number of rows, or of those with a value. Counting the nulls is less work."""
        rows = self._claim("count", "", "")
        return f"({rows} - {self._claim('count', '', f'{unless_null} is None')})" if unless_null else rows

    def _claim(self, *slot: str) -> str:
        kind, value, test = slot
        if slot not in self._slots:
            self._slots.append((kind, value, test))
        return f"{self._group}[{self._slots.index((kind, value, test))}]"

    def collect(self, **options: object) -> None:
        """Write the code that adds the step's row to its group."""
        step = self._step
        names = [column.name for column in (*self._keys, *self._scales)]
        self._stage = step.open(Groups, names, [kind for kind, _, _ in self._slots], **options)
        by_key = step.define("groups", Python(f"{self._stage}.by_key"))
        scales = [f"{each} is not None and {each}.as_tuple().exponent" for each in step.row.pick(self._scaled).values]
        step.write(f"{self._group} = {by_key}[{', '.join([*step.row.pick(self._keys).values, *scales]) or '()'}]")
        tests = dict.fromkeys(test for _, _, test in self._slots)
        self._update("")
        for value in dict.fromkeys(test.partition(" is ")[0] for test in tests if test):
            present, null = f"{value} is not None", f"{value} is None"
            if present in tests:
                with step.block(f"if {present}:"):
                    self._update(present)
            with step.block("else:" if present in tests else f"if {null}:", optional=True):
                self._update(null)

    def _update(self, wanted_test: str) -> None:
        step = self._step
        for kind, value, test in self._slots:
            slot = self._claim(kind, value, test)
            if test != wanted_test:
                continue
            if kind in ("list", "set") and any(each == value and column.type == "string" for column, each in step.row):
                value = f"{step.define('shared', Python(f'{self._stage}.shared'))}({value}, {value})"
            if kind in _UPDATES:
                step.write(_UPDATES[kind].format(slot, value))
            elif kind == "doubles":
                step.write(f"{slot}.append({value})")
                with step.block(f"if len({slot}) > {WAITING_DOUBLES}:"):
                    step.write(step.call(add_up, Python(slot)))
            else:
                better = f" or {value} {_COMPARISONS[kind]} {slot}" if kind in _COMPARISONS else ""
                with step.block(f"if {slot} is None{better}:"):
                    step.write(f"{slot} = {value}")

    @contextmanager
    def results(self) -> Iterator[Row]:
        """The loop over the groups. It gives the row of their keys, and slots can be claimed again to read them."""
        with self._step.loop(self._stage, (*self._keys, *self._scales, Column("group", "object"))) as row:
            *keys, self._group = row.values
            yield Row(self._keys, tuple(keys[: len(self._keys)]))
