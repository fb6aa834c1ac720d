"""The functions of tAggregateRow: how each is read, what it keeps for a group, and how that becomes its result."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from jobgen.code.snippet import Snippet
from jobgen.components.api import Column, Fault, PlannedStep, Python, StepWriter, Text
from jobgen.components.rows.grouping import Slots
from jobgen.runtime.process import DECIMAL_DIGITS
from jobgen.runtime.rowwork.joining import joined
from jobgen.runtime.rowwork.totals import MEAN_PLACES, add_up, deviation, double_as_written, float_as_written, mean

_STATISTICS = ("avg", "std_dev", "population_std_dev")
_ARITHMETIC = ("sum", *_STATISTICS)
FUNCTIONS = ("count", "count_distinct", "min", "max", "first", "last", "list", "list_object", *_ARITHMETIC)
_SUM_TYPES = {
    **dict.fromkeys(("boolean", "integer", "long"), "long"),
    **dict.fromkeys(("float", "double"), "double"),
    **dict.fromkeys(("decimal", "object"), "decimal"),
}


@dataclass
class Aggregate:
    label: str
    """The name of the column that it is for."""
    function: str
    argument: Snippet | None
    operand: Column
    """What the argument must fit."""
    result: Column
    ignore_null: bool
    separator: str
    places: int | None
    """Of a statistic that is a decimal."""


def calls_in(node: ast.AST) -> Iterator[ast.Call]:
    """The outermost calls of aggregate functions. With several arguments, `min` and `max` are Python's own."""
    match node:
        case ast.Call(ast.Name(name), arguments) if name in FUNCTIONS and (
            name not in ("min", "max") or len(arguments) < 2
        ):
            yield node
        case _:
            for child in ast.iter_child_nodes(node):
                yield from calls_in(child)


def read_aggregate(
    call: ast.Call, whole: Snippet, name: str, label: str, target: Column | None, step: PlannedStep
) -> Aggregate:
    """`target` is the declared column that the call alone fills."""
    function, where = ast.unparse(call.func), whole.locate(call)
    if len(call.args) > 1 or not (call.args or function == "count"):
        raise Fault(where, f"{function} takes one value, as in {function}(row.amount)")
    if inner := next((each for argument in call.args for each in calls_in(argument) if _is_only_ours(each)), None):
        raise Fault(whole.locate(inner), "an aggregate function cannot stand inside another")
    options = _options(call, whole, function)
    argument = whole.part(call.args[0]) if call.args else None
    operand = step.column(Text("value"), argument) if argument else Column("value", "long", required=True)
    operand = operand.replace(key=False, auto_increment=False, required=not operand.nullable)
    result, places = operand.replace(required=False), None
    if function in _ARITHMETIC:
        if operand.type not in _SUM_TYPES:
            raise Fault(where, f"{function} needs numbers, but this is {operand.type}; convert it with tConvertType")
        result = Column(name, _SUM_TYPES[operand.type])
        if function == "sum" and operand.type == "decimal" and operand.length:
            result.length, result.scale = min(max(operand.length + 12, 38), DECIMAL_DIGITS), operand.scale
        if function in _STATISTICS:
            result.type = "decimal" if (target or result).type == "decimal" else "double"
            if result.type == "decimal":
                places = (target.scale or 0) if target and target.length else max(MEAN_PLACES, operand.scale or 0)
        if isinstance(wanted := options.get("places"), int) and wanted >= 0:
            result.type, places = "decimal", wanted
        if operand.type == "object":
            operand = operand.replace(type="decimal")
    elif function in ("count", "count_distinct"):
        result = Column(name, "long", required=True)
    elif function in ("list", "list_object"):
        result = Column(name, "string" if function == "list" else "object")
    return Aggregate(
        label,
        function,
        argument,
        operand,
        result.replace(name=name, stored_as=None),
        bool(options["ignore_null"]),
        str(options.get("separator")),
        places,
    )


def _is_only_ours(call: ast.Call) -> bool:
    return ast.unparse(call.func) not in ("min", "max", "sum", "list")


def _options(call: ast.Call, whole: Snippet, function: str) -> dict[str, object]:
    options: dict[str, object] = {"ignore_null": function not in ("first", "last")}
    allowed: dict[str, object] = {"separator": ","} if function == "list" else {}
    allowed |= {"places": -1} if function == "avg" else {}
    options |= allowed
    counts_nulls = call.args and function not in ("sum", "min", "max")
    names = [*allowed, *(["ignore_null"] if counts_nulls else [])]
    for keyword in call.keywords:
        if keyword.arg not in names:
            known = f"; it has {' and '.join(names)}" if names else ""
            raise Fault(whole.locate(keyword), f"{function} has no option {keyword.arg}{known}")
        value = keyword.value.value if isinstance(keyword.value, ast.Constant) else None
        if type(value) is not type(options[keyword.arg]):
            expected = {"separator": "text in quotes", "places": "a count"}.get(keyword.arg, "True or False")
            raise Fault(whole.locate(keyword.value), f"{keyword.arg} takes {expected}")
        options[keyword.arg] = value
    return options


def result_code(aggregate: Aggregate, value: Python, slots: Slots, step: StepWriter, exact_doubles: bool) -> Python:
    """Claim the slots that a function needs, and give the code that makes its result from them."""
    function, operand, skip = aggregate.function, aggregate.operand, aggregate.ignore_null
    nullable = operand.nullable

    def slot(kind: str, of: str = value, *, skip_nulls: bool = True) -> str:
        return slots.claim(kind, of, unless_null=value if nullable and skip_nulls else None)

    if function in ("min", "max"):
        return Python(slot(function))
    if function in ("first", "last"):
        if skip or not nullable:
            return Python(slot(function))
        # Wrapped in a tuple, a null is told from a slot that is still empty.
        wrapped = slot(function, f"({value},)", skip_nulls=False)
        return Python(f"{wrapped} and {wrapped}[0]")
    if function == "count_distinct":
        return Python(f"len({slot('set', skip_nulls=skip)})")
    if function == "list_object":
        return Python(slot("list", skip_nulls=skip))
    if function == "list":
        return step.call(joined, Python(slot("list", skip_nulls=skip)), operand, separator=aggregate.separator)
    count = Python(slots.count(value if nullable and skip else None))
    if function == "count":
        return count
    is_double = operand.type in ("float", "double")
    as_written = (
        step.call(float_as_written if operand.type == "float" else double_as_written, value)
        if is_double and (function not in ("sum", "avg") or (exact_doubles and operand.type == "float"))
        else value
    )
    if function not in ("sum", "avg"):
        total, squares = (Python(slot("total", each)) for each in (as_written, f"{as_written} ** 2"))
        return step.call(deviation, total, squares, count, places=aggregate.places, of_sample=function == "std_dev")
    if not (is_double and exact_doubles):
        total = Python(slot("total"))
    elif operand.type == "double":
        total = step.call(add_up, Python(slot("doubles")))
    else:
        total = Python(slot("total", as_written))
    if function == "avg":
        return step.call(mean, total, count, places=aggregate.places)
    return Python(f"{f'float({total})' if is_double else total} if {count} else None")
