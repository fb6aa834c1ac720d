"""tAggregateRow."""

from jobgen.talend.columns import NUMBERS, Column, by_name, names
from jobgen.talend.java import Gap
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.steps import Settings
from jobgen.talend.translation import Translation, given, member
from jobgen.talend.yaml_text import Python

_WHOLE = ("integer", "long")


@mapper("tAggregateRow", irrelevant="LIST_DELIMITER CHECK_TYPE_OVERFLOW CHECK_ULP", needs_rows=True)
def aggregate_row(step: Translation) -> None:
    have, wanted = by_name(step.input), by_name(step.node.columns)
    keys = {row["OUTPUT_COLUMN"]: row["INPUT_COLUMN"] for row in step.table("GROUPBYS")}
    operations = {row["OUTPUT_COLUMN"]: row for row in step.table("OPERATIONS")}
    sources = [*keys.values(), *(row["INPUT_COLUMN"] for row in operations.values())]
    if missing := [name for name in sources if name not in have]:
        raise Gap("schema: a column that the input lacks", ", ".join(missing))
    retyped = [name for name, source in keys.items() if name in wanted and have[source].type != wanted[name].type]
    grouped = [name for name in names(step.columns_of(step.links[0])) if name in keys.values()]  # as Talend hashes them
    clashing = {name: f"{name}_result" for name in (*operations, *retyped) if name in grouped}
    columns: Settings = {}
    for name, column in wanted.items():
        if name in operations:
            value = _operation(step, operations[name], have[operations[name]["INPUT_COLUMN"]], column)
            columns[f"{clashing.get(name, name)} {column.spec()}"] = Python(value)
        elif name in retyped:
            columns[f"{clashing.get(name, name)} {column.spec()}"] = _retyped(step, have[keys[name]], column)
        elif keys.get(name) != name:
            columns[f"{name} {column.spec()}"] = (
                member("row", keys[name]) if name in keys else step.expression("", column)
            )
    settings = given(group_by=grouped, columns=columns, order=bool(grouped) and "talend")
    settings |= given(by_scale=any(have[name].type == "decimal" for name in grouped))
    settings |= {} if grouped else {"row_if_empty": False}
    settings |= {} if step.on("USE_FINANCIAL_PRECISION", True) else {"exact_doubles": False}
    computed = [column for name, column in wanted.items() if name in clashing or keys.get(name) != name]
    given_columns = (*(have[name] for name in grouped if name not in clashing), *computed)
    step.write("tAggregateRow", settings, given_columns)
    if clashing:
        step.helper(
            "tFilterColumns", "names", {"drop": list(clashing), "rename": {new: old for old, new in clashing.items()}}
        )


def _retyped(step: Translation, source: Column, column: Column) -> Python:
    """Talend parses the key's text, so a null becomes `null`."""
    if column.talend_type != "String" and column.type not in NUMBERS:
        raise Gap(f"tAggregateRow: a group's {source.type} as {column.type}", column.name)
    return step.converted(f"String.valueOf({step.links[0].label}.{source.name})", column)


def _operation(step: Translation, row: dict[str, str], source: Column, column: Column) -> str:
    function, skips_nulls = row.get("FUNCTION", ""), row.get("IGNORE_NULL") == "true"
    read, nulls = member("row", source.name), "" if skips_nulls or source.is_primitive else ", ignore_null=False"
    if not _is_allowed(function, source, column):
        step.job.report.note(f"{step.node.id} gives no value to {column.name}, as Talend refuses its types.")
        return step.expression("", column)
    if function == "count":
        return f"count({read if skips_nulls else ''})"
    if function == "distinct":
        return f"count_distinct({_as_text(step, source) if source.type == 'decimal' else read}{nulls})"
    if function == "list":
        separator = step.fixed("LIST_DELIMITER", '","')
        items = _as_text(step, source) if source.type in ("float", "double", "datetime") else read
        value = f"list({items}{nulls}{'' if separator == ',' else f', separator={separator!r}'})"
        return value + ' or ""' * (not nulls and not source.is_primitive)
    if function in ("first", "last", "min", "max"):
        value = f"{function}({read}{', ignore_null=True' * (skips_nulls and function in ('first', 'last'))})"
        return value + f" or {step.expression('', column)}" * (column.is_primitive and not source.is_primitive)
    is_financial = step.on("USE_FINANCIAL_PRECISION", True) and not {source.type, column.type} & set(_WHOLE)
    # Without financial precision, Talend's sum has the noise of the result's type or of the values'.
    is_exact = is_financial or source.type in _WHOLE or (source.type == column.type != "float")
    if function == "sum" and is_exact:
        value = f"sum({read})" + " or 0" * (column.is_primitive or not (skips_nulls or column.type == "decimal"))
        if column.type == "decimal" and column.precision:  # it starts from a zero of that scale
            return f'None if {value} is None else {value} + Decimal("0.{"0" * column.precision}")'
        return value
    if function == "avg" and is_exact:
        if is_financial or column.type == "decimal":
            value = f"avg({read}{nulls}, places={column.precision or 10})"
            return f"{value} if count({read}) else 0" if column.type == "decimal" else f"float({value} or 0)"
        return f"int(avg({read}{nulls}) or 0)" if column.type in _WHOLE else f"avg({read}{nulls}) or 0"
    raise Gap(
        f"tAggregateRow: {function} of {source.type} as {column.type}", f"{column.name} = {function}({source.name})"
    )


def _is_allowed(function: str, source: Column, column: Column) -> bool:
    """Otherwise Talend prints a warning, and leaves the column unset."""
    if function in ("count", "distinct"):
        return column.type in NUMBERS
    if function in ("sum", "avg"):
        return source.type in NUMBERS and column.type in NUMBERS
    if function in ("min", "max") and source.talend_type in ("List", "byte[]", "Boolean"):
        return False
    if function in ("first", "last", "min", "max"):
        return source.talend_type == column.talend_type
    return function != "list" or column.talend_type == "String"


def _as_text(step: Translation, source: Column) -> str:
    """As Java spells it."""
    read = f"{step.links[0].label}.{source.name}"
    return step.expression(f"{read} == null ? null : " * (not source.is_primitive) + f'"" + {read}')
