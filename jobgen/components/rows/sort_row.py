import re
from dataclasses import dataclass
from sys import float_info

from pydantic import PrivateAttr

from jobgen.components.api import (
    BadRows,
    Blocking,
    Call,
    Column,
    Fault,
    FilePath,
    PlannedStep,
    Positive,
    Python,
    Row,
    Schema,
    StepWriter,
    Text,
    Touches,
    setting,
)
from jobgen.components.rows.common import unless_null
from jobgen.runtime.rowwork.conversion import conversion
from jobgen.runtime.rowwork.sorting import By, Sorter

_KEY = re.compile(
    r"(?P<name>.+?)(?: as (?P<kind>number|text))?(?P<ignore_case> ignore case)?"
    r"(?: (?P<order>asc|desc))?(?: nulls (?P<nulls>first|last))?",
    re.IGNORECASE,
)


@dataclass
class _Key:
    column: Column
    compared: Column
    ignore_case: bool
    descending: bool
    nulls_first: bool | None

    @property
    def fits_double(self) -> bool:
        """A double keeps the order of such decimals, and is much quicker to compare."""
        return self.compared.type == self.column.type == "decimal" and 0 < (self.column.length or 0) <= float_info.dig

    @property
    def sorts_spelled(self) -> bool:
        """Whether the order is the same if the column comes as text (see `values.spelled`)."""
        is_iso = self.column.type in ("date", "datetime") and not self.column.pattern
        return self.fits_double or (is_iso and self.compared.type == self.column.type)


class SortRow(BadRows, Blocking):
    """Sorts the rows. Equal rows keep their order, and what does not fit in memory waits on disk.

    A key is `COLUMN [as number | as text] [ignore case] [asc | desc] [nulls first | nulls last]`. Text is compared by
    its characters' codes, so `Z` comes before `a`. Null is lower than any value.

    ```yaml
    - tSortRow: [city ignore case, amount desc]
    ```
    """

    name = "tSortRow"
    shorthand = "by"
    publishes = ("NB_LINE",)
    touches = Touches()

    by: list[Text] = setting("The keys, the weightiest first.", min_length=1)
    memory_mb: Positive = setting("About how much memory the rows may take before they go to disk.", "40")
    temp_dir: FilePath | None = setting("Where they go. By default the system's temporary folder.", None)
    utf16_order: bool = setting("Compare text as Talend does, which puts emoji before U+E000 to U+FFFF.", False)

    _sorter: Python = PrivateAttr()
    _extra_items: int = PrivateAttr()
    _holds_objects: bool = PrivateAttr(True)

    def works_in_parts(self) -> bool:
        return not self._holds_objects  # which may be impossible to copy, or to compare

    def plan(self, step: PlannedStep) -> Schema:
        for key in self.by:
            _read_key(key, step)
        self._holds_objects = any(column.type == "object" for column in step.input)
        return step.input

    def emit(self, step: StepWriter) -> None:
        items, keys, read_keys = list(step.row.values), [], [_read_key(each, step.plan) for each in self.by]
        with step.guard():
            for key in read_keys:
                if (value := self._compared(key, step)) not in items:
                    items.append(value)
                keys.append(Call(By, items.index(value) + 1, descending=key.descending, nulls_first=key.nulls_first))
        self._sorter = step.open(
            Sorter, keys, memory_mb=self.memory_mb, temp_dir=self.temp_dir, objects=self._holds_objects
        )
        self._extra_items = len(items) - len(step.row.values)
        row = Row((*step.row.schema, *[Column("key", "object")] * self._extra_items), tuple(items))
        by_value = [key.column for key in read_keys if not key.sorts_spelled]
        step.hand_over(self._sorter, lambda column: column not in by_value, row)

    def _compared(self, key: _Key, step: StepWriter) -> Python:
        """The code for what is compared: the column's own local, if it can be."""
        column, methods = key.column, ".casefold()" * key.ignore_case
        if self.utf16_order and key.compared.type == "string":
            methods += ".encode('utf-16-be', 'surrogatepass')"
        convert = ""
        if key.compared.type != column.type:
            convert = step.define(f"{column.name}_as_{key.compared.type}", Call(conversion, column, key.compared))
        elif key.fits_double:
            return unless_null(step, column, "float({})".format)
        elif column.type in ("float", "double"):  # a computed NaN would leave the other rows out of order
            return Python(f"{(value := step.row[column.name])} if {value} == {value} else float('inf')")
        if not convert and not methods:
            return step.row[column.name]
        code = unless_null(step, column, lambda value: f"{convert}({value}){methods}")
        step.write(f"{(local := step.name(f'{column.name}_key'))} = {code}", column=column.name)
        return local

    def emit_results(self, step: StepWriter) -> None:
        schema = step.columns()
        with step.loop(self._sorter, (*schema, *[Column("key", "object")] * self._extra_items)) as row:
            step.send(Row(schema, row.values[: len(schema)]))


def _read_key(written: Text, step: PlannedStep) -> _Key:
    is_name = any(column.name == written for column in step.input)
    words = {} if is_name or not (match := _KEY.fullmatch(written)) else match.groupdict("")
    (column,) = step.pick([Text(words.get("name", written), written.location)])
    kind, order, nulls = (words.get(each, "").lower() for each in ("kind", "order", "nulls"))
    compared = column
    if kind == "text":
        compared = Column(column.name, "string")
    elif kind == "number" and column.type in ("string", "object"):
        compared = Column(column.name, "decimal")
    if words.get("ignore_case") and compared.type != "string":
        raise Fault(written.location, f"{column.name} is {compared.type}, which has no case")
    return _Key(column, compared, bool(words.get("ignore_case")), order == "desc", nulls == "first" if nulls else None)
