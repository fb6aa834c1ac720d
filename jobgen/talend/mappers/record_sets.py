"""A tDBRow that hands its result to a tParseRecordSet: a query for each row, which is a lookup that reloads."""

import re
from dataclasses import replace

from jobgen.talend import java
from jobgen.talend.columns import Column, names
from jobgen.talend.design import LOOKUP, ROWS, Design, Node
from jobgen.talend.java import Gap
from jobgen.talend.mappers.databases import ROW_TUNING, prepared_query
from jobgen.talend.mappers.registry import generic_name, mapper, vendor_of
from jobgen.talend.mappers.shapes import shape
from jobgen.talend.steps import Rows, Settings, Step
from jobgen.talend.translation import Translation, given, member, members_in
from jobgen.talend.yaml_text import Python

# Talend parses the driver's text, which for the other types differs from what tDBInput reads.
_SAME_FROM_TEXT = ("String", "Integer", "Long", "Short", "Float", "Double", "BigDecimal")


def pair_record_sets(design: Design) -> None:
    """Make each such tDBRow a tDBRecordSet."""
    for node in design.nodes:
        takers, column = design.out_of(node, ROWS, LOOKUP), node.parameters.values.get("RECORD_SET_COLUMN")
        if (
            generic_name(node.component) == "tDBRow"
            and [(link.connector, link.target.component) for link in takers] == [("FLOW", "tParseRecordSet")]
            and column
            and column == takers[0].target.parameters.values.get("RECORDSET_FIELD")
            and node.parameters.on("PROPAGATE_RECORD_SET")
        ):
            node.component = f"t{vendor_of(node.component)}RecordSet"
            for link in design.into(node, ROWS):
                _forget(link.source, link.output, column, f"{takers[0].label}.{column}")


def _forget(node: Node, output: str, column: str, itself: str) -> None:
    """A tMap may fill the result's column from the link below, to no effect, since the query overwrites it."""
    for table in () if node.data is None else node.data.findall("outputTables"):
        for entry in table if table.get("name") == output else ():
            if entry.get("name") == column and entry.get("expression", "").strip() == itself:
                entry.set("expression", "")


@mapper("tDBRecordSet", irrelevant=ROW_TUNING)
def record_set(step: Translation) -> None:
    parser = step.takers[0].target
    fields = {row.get("SCHEMA_COLUMN", ""): row.get("VALUE", "") for row in parser.parameters.table("ATTRIBUTE_TABLE")}
    read = tuple(_as_read(step, each, fields[each.name]) for each in parser.columns if fields.get(each.name))
    if len(set(names(read))) < len(read) or fields.keys() != set(names(parser.columns)):
        raise Gap("setting: tParseRecordSet ATTRIBUTE_TABLE", parser.id)
    reload = _hand_row_to_query(step)
    settings = prepared_query(step)
    if not re.match(r"(?i)\s*select\b", query := str(settings["query"])):
        raise Gap("setting: a record set from a statement that is no query", query)
    settings |= given(trim=any(each.type == "string" for each in read))
    reader = step.main = Step("tDBInput", step.node.id, settings | {"schema": step.schema(read)})
    step.steps.append(reader)
    have, row, stored = names(step.input) if step.rows else [], "record" if step.rows else "row", iter(read)
    copied = set(have) & set(names(step.node.columns)) - {step.parameters.get("RECORD_SET_COLUMN")}

    def value(column: Column) -> Python:
        if fields[column.name]:
            found = member(row, next(stored).name)
            return Python(f"{found} or {step.expression('', column)}") if column.is_primitive else found
        if column.name not in copied:
            raise Gap("schema: a column that the input lacks", column.name)
        return member("row", column.name)

    lookups: Settings = {}
    if step.rows:
        lookups = {"record": {"from": reader.id, "join": "inner", "reload": reload or True}}
    else:
        step.rows = Rows(reader, read)
    values = [(column, value(column)) for column in parser.columns]
    shaped: Settings = shape(step, values) or {"keep": "all"}
    step.helper("tMap", "records", given(lookups=lookups) | shaped, parser.columns)


def _as_read(step: Translation, column: Column, field: str) -> Column:
    name = java.constant(field)
    if column.talend_type not in _SAME_FROM_TEXT or column.default:
        raise Gap("tParseRecordSet: a date, a boolean, an object or a default", column.name)
    if not (isinstance(name, str) and name.isidentifier()):
        raise Gap("setting: tParseRecordSet ATTRIBUTE_TABLE", field)
    return Column(name, column.talend_type)


def _hand_row_to_query(step: Translation) -> Settings:
    """The columns that the query reads, which reach it by way of globalMap."""
    values: Settings = {}
    stand_ins = dict(step.job.stand_ins)
    for read in sorted({each for text in step.node.texts() for each in members_in(text)}):
        label, _, name = read.partition(".")
        if (row := step.environment.rows.get(label)) and name in row.columns:
            values[read] = step.expression(read)
            type = java.boxed(row.columns[name])
            stand_ins[read] = f'(({type}) globalMap.get("{read}"))'
    step.job = replace(step.job, stand_ins=stand_ins)  # for this step alone
    step.environment = replace(step.environment, rows={})
    return values


@mapper("tParseRecordSet", irrelevant="RECORDSET_FIELD ATTRIBUTE_TABLE", needs_rows=True)
def parse_record_set(step: Translation) -> None:
    """The step above has done its work."""
    if generic_name(step.links[0].source.component) != "tDBRecordSet":
        raise Gap("component: tParseRecordSet", "Its rows do not come straight from a query.")
