import ast
from dataclasses import dataclass
from typing import Literal

from pydantic import PrivateAttr

from jobgen.code.check import member_of
from jobgen.code.names import BUILTINS
from jobgen.code.snippet import Snippet
from jobgen.components.api import (
    BadRows,
    Blocking,
    Column,
    Expression,
    Fault,
    PlannedStep,
    Python,
    Row,
    Schema,
    StepWriter,
    Text,
    Touches,
    literal,
    setting,
    unknown,
)
from jobgen.components.rows.aggregates import FUNCTIONS, Aggregate, calls_in, read_aggregate, result_code
from jobgen.components.rows.grouping import Slots
from jobgen.definitions.columns import read_declared_column


@dataclass
class _Output:
    column: Column
    expression: Snippet
    """It reads the keys, and the result of each aggregate, as columns of `row`."""
    aggregates: list[Aggregate]


class AggregateRow(BadRows, Blocking):
    """Gives one row for each group: its `group_by` columns, then its `columns`, in first-seen order.

    The functions are `count()`, and `count`, `count_distinct`, `sum`, `avg`, `min`, `max`, `first`, `last`, `std_dev`,
    `population_std_dev`, `list` and `list_object` of any expression. Python may stand around them, as in
    `int(avg(row.age) or 0)`. `list(row.name, separator=";")` joins values into text; `list_object` gives a Python list.

    As in SQL, nulls are left out, except by `first` and `last`, and a group with no values gives null. With
    `ignore_null=False` a function counts them, as Talend's do by default. Sums are exact and never wrap. A mean or
    deviation is a double unless the values or the column are decimal; then it is rounded half up, to the column's scale
    or to 10 places. `avg(row.price, places=2)` is a decimal of so many places.

    ```yaml
    - tAggregateRow:
        group_by: [city]
        columns:
          orders: count()
          total: sum(row.amount)
          mean decimal(10,2): avg(row.amount)
    ```
    """

    name = "tAggregateRow"
    own_functions = FUNCTIONS
    publishes = ("NB_LINE",)
    touches = Touches()

    group_by: list[Text] = setting("The columns whose values make a group. Null is a value like any other.", [])
    columns: dict[Text, Expression] = setting("Each result, as `name: expression` or `name TYPE: expression`.", {})
    row_if_empty: bool = setting(
        "Without `group_by`, give a row even if none came, as SQL does. Talend does not.", True
    )
    exact_doubles: bool = setting(
        "Add doubles as they are written, so that 0.1 + 0.2 is 0.3: Talend's financial precision.", True
    )
    by_scale: bool = setting("Put the decimals 1.0 and 1.00 in two groups, as Talend does.", False)
    order: Literal["first_seen", "talend"] = setting(
        "The order of the groups. `talend` is that of a Java hash table, as in Talend.", "first_seen"
    )

    _outputs: list[_Output] = PrivateAttr()
    _slots: Slots = PrivateAttr()
    _values: dict[tuple[str, str], Python] = PrivateAttr()

    def works_in_parts(self) -> bool:
        return self.exact_doubles  # other sums of doubles depend on their order

    def plan(self, step: PlannedStep) -> Schema:
        if not self.group_by and not self.columns:
            raise Fault(self.where(), "tAggregateRow needs `group_by`, `columns` or both")
        if self.group_by and self.given("row_if_empty"):
            step.fault(self.where("row_if_empty"), "`row_if_empty` is for a step without `group_by`")
        keys = step.pick(self.group_by)
        if self.by_scale and all(key.type != "decimal" for key in keys):
            step.fault(self.where("by_scale"), "`by_scale` is for a decimal in `group_by`")
        self._outputs, faults = [], []
        for key, expression in self.columns.items():
            try:
                self._outputs.append(_read_output(key, expression, keys, step))
            except Fault as fault:
                faults.append(fault)
        step.job.faults.keep(*faults)
        if faults:
            raise faults[0]
        return (*keys, *(output.column for output in self._outputs))

    def emit(self, step: StepWriter) -> None:
        aggregates = [each for output in self._outputs for each in output.aggregates]
        values: dict[tuple[str, str], Python] = {}
        with step.guard():  # before anything is added, so that a bad row counts nowhere
            for each in aggregates:
                if each.argument and (source := (each.argument.source, each.operand.type)) not in values:
                    values[source] = step.compute(each.operand.replace(name=f"{each.label}_value"), each.argument)
        keys = step.plan.pick(self.group_by)
        self._slots, self._values = Slots(step, keys, self.by_scale), values
        for each in aggregates:
            self._result(each, step)
        self._slots.collect(
            row_if_empty=self.row_if_empty, hashed_as=[key.type for key in keys if self.order == "talend"]
        )

    def _result(self, aggregate: Aggregate, step: StepWriter) -> Python:
        value = self._values[aggregate.argument.source, aggregate.operand.type] if aggregate.argument else Python("")
        return result_code(aggregate, value, self._slots, step, self.exact_doubles)

    def emit_results(self, step: StepWriter) -> None:
        with self._slots.results() as keys:
            values = list(keys.values)
            for output in self._outputs:
                seen = list(keys)
                for each in output.aggregates:
                    local = step.name(each.label)
                    step.write(f"{local} = {self._result(each, step)}", column=output.column.name)
                    seen.append((each.result, local))
                step.see("row", Row.of(seen))
                values.append(step.compute(output.column, output.expression))
            step.send(Row(step.columns(), tuple(values)))


def _read_output(key: Text, expression: Expression, keys: Schema, step: PlannedStep) -> _Output:
    declared, calls = read_declared_column(key), list(calls_in(expression.tree))
    label = declared.name if declared else str(key)
    _check_outside(expression, calls, keys, step)
    source = expression.source
    aggregates: list[Aggregate] = []
    for call in calls:
        written = ast.get_source_segment(expression.source, call) or ""
        is_alone = isinstance(expression.tree, ast.Expression) and expression.tree.body is call
        name = f"{written} in {label}"
        if all(each.result.name != name for each in aggregates):
            aggregates.append(read_aggregate(call, expression, name, label, declared if is_alone else None, step))
    for call in sorted(calls, key=lambda each: (each.lineno, each.col_offset), reverse=True):
        written = ast.get_source_segment(expression.source, call) or ""
        start = _offset_of(call, expression.source)
        source = f"{source[:start]}row[{literal(f'{written} in {label}')}]{source[start + len(written) :]}"
    outer = Snippet(source, expression.text)
    column = step.column(key, outer, {"row": (*keys, *(each.result for each in aggregates))})
    return _Output(column, outer, aggregates)


def _offset_of(node: ast.expr, source: str) -> int:
    *before, line = source.split("\n")[: node.lineno]
    return sum(len(each) + 1 for each in before) + len(line.encode()[: node.col_offset].decode())


def _check_outside(expression: Expression, calls: list[ast.Call], keys: Schema, step: PlannedStep) -> None:
    """Outside a function, only the keys have one value for the whole group."""
    inside = {node for call in calls for node in ast.walk(call)}
    ungrouped = {column.name for column in step.input if column not in keys}
    for node in ast.walk(expression.tree):
        owner, name = member_of(node) or ("", "")
        if node not in inside and owner in ("row", "input_row") and name in ungrouped:
            match expression.tree:
                case ast.Expression(ast.Call(ast.Name(function))) if not calls and function not in BUILTINS:
                    raise Fault(expression.location, unknown("aggregate function", function, FUNCTIONS))
            assert isinstance(node, ast.expr)
            message = f"{name} is not in `group_by`, so it needs a function, such as first({ast.unparse(node)})"
            raise Fault(expression.locate(node), message)
