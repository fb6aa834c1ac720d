"""The components that look at neighbouring rows: those that group a sorted flow, and tMemorizeRows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from jobgen.talend import java
from jobgen.talend.columns import NUMBERS, Column, Columns, by_name
from jobgen.talend.java import Gap
from jobgen.talend.mappers.registry import generic_name, mapper
from jobgen.talend.steps import Settings, Step
from jobgen.talend.translation import Translation, given, member
from jobgen.talend.yaml_text import Python, Statements

_RUN = Column("run_number", "Long")
_WHOLE = ("integer", "long")
_COUNTABLE = ("string", "boolean", *_WHOLE)


@contextmanager
def _in_runs(step: Translation, keys: Columns) -> Iterator[None]:
    """Number each run of rows with one key, so that a key which comes back starts a new group, as in Talend."""
    source = step.parameters.get("ROW_COUNT")
    if source.isdecimal():  # Talend gives the last group at that row, however many there are
        raise Gap(f"{step.node.component}: a fixed count of rows", source)
    if odd := [each.name for each in keys if each.type not in (*_COUNTABLE, "datetime") or each.name == _RUN.name]:
        raise Gap(f"{step.node.component}: a key of this type", ", ".join(odd))
    if any(node.id.startswith("keep_") for node in step.job.design.flow_of(step.node)):
        raise Gap(f"{step.node.component}: a step reads an earlier row", step.node.id)
    key = ", ".join(member("row", each.name) for each in keys)
    main = [f"key = [{key}]", "runs += key != previous", "previous = key", "count += 1", "output_row.run_number = runs"]
    end = [
        f"expected = {step.expression(source)}",
        "if count and count != expected:",
        '    raise ValueError(f"expected {expected} rows, and got {count}")',
    ]
    code = {"start": ["previous, runs, count = None, 0, 0"], "main": main, "end": end}
    parts = {part: Statements("\n".join(lines)) for part, lines in code.items()}
    step.helper("tPythonFlex", "runs", {"add": {_RUN.name: _RUN.type}, **parts}, (*step.input, _RUN))
    yield
    step.arrange(step.node.columns)


@mapper("tAggregateSortedRow", needs_rows=True)
def aggregate_sorted_row(step: Translation) -> None:
    have, wanted = by_name(step.input), step.node.columns
    keys = {row["OUTPUT_COLUMN"]: row | {"FUNCTION": "first"} for row in step.table("GROUPBYS")}
    rows = {row["OUTPUT_COLUMN"]: row for row in step.table("OPERATIONS")} | keys
    if missing := [row["INPUT_COLUMN"] for row in rows.values() if row["INPUT_COLUMN"] not in have]:
        raise Gap("schema: a column that the input lacks", ", ".join(missing))
    columns: Settings = {
        f"{each.name} {each.spec()}": Python(_operation(row, have[row["INPUT_COLUMN"]], each))
        if (row := rows.get(each.name))
        else step.expression("", each)
        for each in wanted
    }
    settings: Settings = {"group_by": [_RUN.name], "columns": columns}
    added = [have[row["INPUT_COLUMN"]] for row in rows.values() if row.get("FUNCTION") in ("sum", "avg")]
    settings |= {"exact_doubles": False} if any(each.type == "double" for each in added) else {}
    with _in_runs(step, tuple(have[row["INPUT_COLUMN"]] for row in keys.values())):
        step.write("tAggregateRow", settings, (_RUN, *wanted))


def _operation(row: dict[str, str], source: Column, column: Column) -> str:
    """Talend adds numbers as doubles, and a group with no values has the sum and the mean 0."""
    function, read = row.get("FUNCTION"), member("row", source.name)
    skips_nulls = row.get("IGNORE_NULL") == "true"
    count, nulls = f"count({read * skips_nulls})", "" if skips_nulls or source.is_primitive else ", ignore_null=False"
    is_plain = source.type in (*_WHOLE, "double") and column.type in (*_WHOLE, "double")
    match function:
        case "first" | "last" if source.talend_type == column.talend_type:
            return f"{function}({read}{', ignore_null=True' * skips_nulls})"
        case "min" | "max" if source.talend_type == column.talend_type and source.type not in ("object", "bytes"):
            return f"{function}({read})"
        case "count" if column.type in NUMBERS and column.type != "decimal":
            return count
        case "distinct" if column.type in _WHOLE and source.type in _COUNTABLE:
            return f"count_distinct({read}{nulls})"
        case "list" if column.talend_type == "String" and source.type in _COUNTABLE and not skips_nulls:
            return f"list({read}{nulls})"
        case "sum" | "avg" if is_plain:
            value = f"sum({read}) or 0" if function == "sum" else f"(sum({read}) or 0) / ({count} or 1)"
            return (
                f"int({value})"
                if column.type in _WHOLE and (function, source.type in _WHOLE) != ("sum", True)
                else value
            )
        case "sum" if source.type == column.type == "decimal":
            return f'sum({read}) if first({read}) is not None else (sum({read}) or 0) + Decimal("0.0")'
    raise Gap(f"tAggregateSortedRow: {function} of {source.type} as {column.type}", column.name)


@mapper("tDenormalizeSortedRow", needs_rows=True)
def denormalize_sorted_row(step: Translation) -> None:
    rows = step.table("DENORMALIZE_COLUMNS")
    joined = {row["INPUT_COLUMN"]: step.template(row.get("DELIMITER", "")) for row in rows}
    merges = any(row.get("MERGE") == "true" for row in rows)  # Talend then drops the separator after an empty text
    if merges or len(joined) < len(rows):
        raise step.unsupported("DENORMALIZE_COLUMNS")
    if odd := [each.name for each in step.input if each.name in joined and each.type not in _COUNTABLE]:
        raise Gap("tDenormalizeSortedRow: a value of this type", ", ".join(odd))
    with _in_runs(step, tuple(each for each in step.input if each.name not in joined)):
        columns = tuple(Column(each.name) if each.name in joined else each for each in step.input)
        step.write("tDenormalize", given(columns=joined) | {"ignore_null": False}, columns)


@mapper("tMemorizeRows", needs_rows=True)
def memorize_rows(step: Translation) -> None:
    """Each column has a list in globalMap, with the latest value first. Java also knows it as `column_ID`."""
    id, flow = step.node.id, step.job.design.flow_of(step.node)
    for node in flow:  # the steps below these get a row only after later ones have come
        name = generic_name(node.component)
        if name == "tFlowToIterate" or (
            name == "tDBOutput" and any(link.source is node for link in step.job.design.links)
        ):
            raise Gap(f"tMemorizeRows: in a flow with {name}", node.id)
    kept, size = step.parameters.ticked("SPECIFY_COLS", "MEMORIZE_IT"), step.publishes("NB_LINE_ROWS")
    columns, texts = (
        step.columns_of(step.links[0]),
        "\n".join(text for node in step.job.design.nodes for text in node.texts()),
    )
    read = [each for each in columns if f"{id}_{each.name}" in texts or f"{each.name}_{id}" in texts]
    lists = {each.name: step.publishes(each.name) for each in columns if each.name in kept or each in read}
    start = [f"{size} = {step.expression(step.parameters.get('ROW_COUNT'))}"]
    start += [f"{place} = [None] * {size}" for place in lists.values()]
    step.before_flow.append(Step("tPython", f"{id}_start", {"code": Statements("\n".join(start))}))
    shifts = [f"{lists[name]}[:] = [{member('row', name)}, *{lists[name]}[:-1]]" for name in kept if name in lists]
    step.write("tPython", {"code": Statements("\n".join(shifts) or "pass")})
    if step.takers and step.node.columns:
        step.arrange(step.node.columns)
    arrays = {
        (node.id, f"{each.name}_{id}"): (f"{id}_{each.name}", f"{java.java_type(each.talend_type)}[]")
        for node in flow
        for each in read
    }
    step.job.environment = replace(step.job.environment, shared={**step.job.environment.shared, **arrays})
