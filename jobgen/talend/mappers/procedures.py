"""tMysqlSP."""

from jobgen.talend.columns import Column, by_name, names
from jobgen.talend.java import Gap
from jobgen.talend.mappers.databases import procedure_target
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.mappers.shapes import shape
from jobgen.talend.translation import Translation, given, member
from jobgen.talend.yaml_text import Python

_PLAIN_TYPES = ("String", "Integer", "Long", "Short", "Float", "Double", "BigDecimal", "Boolean")


@mapper("tDBSP", irrelevant="RETURN")
def procedure(step: Translation) -> None:
    target, columns, taken = procedure_target(step), by_name(step.node.columns), step.input if step.rows else ()
    is_function, listed = step.on("IS_FUNCTION"), [(row["COLUMN"], row["TYPE"]) for row in step.table("SP_ARGS")]
    returned = [(step.parameters.get("RETURN"), "OUT")] * is_function
    for name, mode in (*returned, *listed):
        if name not in columns or mode not in ("IN", "OUT", "INOUT") or ("IN" in mode and name not in names(taken)):
            raise step.unsupported("SP_ARGS", "RETURN")
        if columns[name].talend_type not in _PLAIN_TYPES:
            raise Gap("tDBSP: a date, a character or an object", name)
    given_back = {name: f"{name} {columns[name].type}" for name, mode in (*returned, *listed) if "OUT" in mode}
    if any(name in given_back and mode == "IN" for name, mode in listed):
        raise step.unsupported("SP_ARGS", "RETURN")
    settings = target | given(
        **{"function" if is_function else "procedure": step.text("SP_NAME")},
        arguments=[
            given(**{"in": "IN" in mode and member("row", name)}, out="OUT" in mode and given_back[name])
            for name, mode in listed
        ],
        returns=is_function and given_back[returned[0][0]],
    )
    results = {name: Column(name, columns[name].talend_type) for name in given_back}
    step.write("tDBSP", settings, tuple((by_name(taken) | results).values()))

    def value(column: Column) -> Python:
        if column.name not in names(step.input):
            return step.expression("", column)
        read = member("row", column.name)
        is_zeroed = column.is_primitive and column.name in results
        return Python(f"{read} or {step.expression('', column)}") if is_zeroed else read

    if step.takers and (shaped := shape(step, [(column, value(column)) for column in step.node.columns])):
        step.helper("tMap", "values", shaped, step.node.columns)
