"""The components that load a table from a file, and that write such a file."""

import json
import re

from jobgen.talend.columns import Column, Columns
from jobgen.talend.design import STEP_ERROR, Node
from jobgen.talend.java import Gap
from jobgen.talend.mappers.database_access import ADDRESS, CREATING, driver_of, table_of, target_of
from jobgen.talend.mappers.readers import encoding, path
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.mappers.spelling import java_texts
from jobgen.talend.mappers.table_sql import column_sql
from jobgen.talend.steps import Settings, Step
from jobgen.talend.translation import Translation, given, member
from jobgen.talend.yaml_text import Python

_TABLE_ACTIONS = CREATING | {"NONE": None, "CLEAR": "clear", "TRUNCATE": "truncate"}
# LOAD DATA LOCAL skips a row whose key is taken, with or without IGNORE.
_ACTIONS = {"INSERT": "insert_ignore", "IGNORE": "insert_ignore", "REPLACE": "replace"}
# Talend tells MySQL that both are its latin1.
_AS_MYSQL_READS = {'"UTF-8"': None, '"ISO-8859-1"': "windows-1252", '"ISO-8859-15"': "windows-1252"}
_WRITERS_MARKS = ("FIELDSEPARATOR", "ROWSEPARATOR", "TEXT_ENCLOSURE", "ESCAPE_CHAR")
_LOADERS_MARKS = ("FIELDS_TERMINATED_BY", "LINES_TERMINATED_BY", "ENCLOSED_BY", "ESCAPED_BY")
_WRITING = "CREATE FLUSHONROW FLUSHONROW_NUM CHECK_DISK_SPACE ESCAPE_CHAR"


def _marks(step: Translation, parameters: tuple[str, ...]) -> Settings:
    separator, ending, quote = (step.fixed(name) for name in parameters[:3])
    is_escaped = step.on("RECORDS_CONTAIN_NULL_VALUE") or step.fixed(parameters[3]) == "\\"
    if not (separator and is_escaped) or ending not in ("\n", "\r\n") or quote not in ('"', "'"):
        raise step.unsupported(*parameters)
    return given(separator=separator, row_separator=ending != "\n" and ending, quote=quote != '"' and quote)


def _write_file(step: Translation) -> Step:
    if driver_of(step) != "mysql":
        raise Gap("component: tDBOutputBulk", step.node.component)
    step.arrange(step.node.columns)
    flags = {each.name: member("row", each.name) for each in step.node.columns if each.type == "boolean"}
    spelt = java_texts(step, step.node.columns, rounds=False)
    spelt |= {f"{name} integer": Python(f"None if {read} is None else int({read})") for name, read in flags.items()}
    if spelt:
        step.helper("tMap", "text", {"keep": "all", "columns": spelt})
    marks = _marks(step, _WRITERS_MARKS)
    quote = marks.get("quote", '"')
    settings = given(file=path(step, "FILENAME"), **marks, encoding=encoding(step), append=step.on("APPEND"))
    settings |= {"header": False, "quoting": "values", "escape": "\\", "null_text": rf"{quote}\N{quote}"}
    return step.write("tFileOutputDelimited", settings)


def _loading(step: Translation, marks: Settings, columns: Columns) -> list[Step]:
    """The steps that read a file which `_write_file` wrote from these columns, as LOAD DATA would."""
    if odd := [each.name for each in columns if each.pattern and not each.pattern.startswith("yyyy-MM-dd")]:
        raise Gap("tDBBulkExec: a date pattern that MySQL misreads", ", ".join(odd))
    own = step.node.columns
    if [each.type for each in own] != [each.type for each in columns]:
        raise Gap("tDBBulkExec: other columns than its file's", step.node.id)
    kept = ("integer", "long", "boolean")
    read = tuple(Column(each.stored_name, each.talend_type if each.type in kept else "String") for each in own)
    reading = given(file=path(step, "FILENAME"), **marks, encoding=step.choice("ENCODING", _AS_MYSQL_READS))
    reading |= {"header": "none", "escape": "\\", "null_values": [r"\N"], "keep_empty_text": True}
    reading["empty_rows"] = "keep"
    table_action = step.choice("TABLE_ACTION", _TABLE_ACTIONS, "NONE")
    creates = table_action in CREATING.values()
    writing = target_of(step) | given(
        table=table_of(step),
        table_action=table_action,
        action=step.choice("DATA_ACTION", _ACTIONS, "INSERT"),
        key=creates and [each.stored_name for each in own if each.key],
    )
    writing |= {"exact": False} | given(column_sql=creates and column_sql(own, "mysql"))
    writing |= given(restart_ids=table_action == "truncate")
    flow = Translation(step.node, step.job)
    flow.rows = None
    flow.helper("tFileInputDelimited", "file", reading | {"schema": {each.name: each.type for each in read}}, read)
    flow.helper("tDBOutput", "load", writing)
    return flow.steps


@mapper("tDBOutputBulk", irrelevant=_WRITING, needs_rows=True)
def output_bulk(step: Translation) -> None:
    rows = step.rows
    _write_file(step)
    step.rows = rows


@mapper("tDBOutputBulkExec", irrelevant=f"{ADDRESS} {_WRITING}", needs_rows=True)
def output_bulk_exec(step: Translation) -> None:
    if step.job.design.out_of(step.node, STEP_ERROR):
        raise Gap("link: an error link from tDBOutputBulkExec", step.node.id)
    _write_file(step).on_ok += _loading(step, _marks(step, _WRITERS_MARKS), step.node.columns)


@mapper("tDBBulkExec", irrelevant=f"{ADDRESS} ESCAPED_BY ESCAPE_CHAR TEXT_ENCLOSURE STANDARD_CONFORMING_STRING")
def bulk_exec(step: Translation) -> None:
    if driver_of(step) == "postgresql":
        _copy(step)
        return
    marks, writers = _marks(step, _LOADERS_MARKS), _writers_of_its_file(step)
    if len(writers) != 1 or writers[0].parameters.on("APPEND"):
        raise Gap("tDBBulkExec: a file that the job does not write", step.parameters.get("FILENAME"))
    if _marks(Translation(writers[0], step.job), _WRITERS_MARKS) != marks:
        raise step.unsupported(*_LOADERS_MARKS)
    step.steps += _loading(step, marks, writers[0].columns)


def _writers_of_its_file(step: Translation) -> list[Node]:
    """MySQL has rules of its own for stray quotes, backslashes and short rows, which such a file never has."""
    file = step.parameters.get("FILENAME")
    writers = [node for node in step.job.design.nodes if node.component == "tMysqlOutputBulk"]
    return [node for node in writers if node.parameters.get("FILENAME") == file]


def _copy(step: Translation) -> None:
    """The server reads the file, as in Talend."""

    def literal(parameter: str) -> str:
        if "'" in (text := step.fixed(parameter)):
            raise step.unsupported(parameter)
        return f"'{text}'"

    step.choice("DATA_ACTION", {"INSERT": None}, "INSERT")
    is_csv = step.choice("FILETYPE", {"CSVFILE": "csv", "TXTFILE": None})
    options = [f"delimiter {literal('FIELDS_TERMINATED_BY')}", f"null {literal('NULLSTRING')}"]
    has_header, forced = step.on("HEADER"), step.parameters.ticked("FORCENOTNULL", "FORCENOTNULL")
    if is_csv:
        options = ["format csv", *["header"] * has_header, *options]
        options += [f"quote {literal('TEXT_ENCLOSURE')}", f"escape {literal('ESCAPE_CHAR')}"]
        options += [f"force_not_null ({_quoted(forced)})"] * bool(forced)
        if "\\" in "".join(options) and not step.on("STANDARD_CONFORMING_STRING"):  # Talend then doubles it
            raise step.unsupported("STANDARD_CONFORMING_STRING")
    table, columns, target = table_of(step), step.node.columns, target_of(step)
    if not re.fullmatch(r"[\w .]+", table):
        raise Gap("setting: a computed TABLE", table)
    quoted = ".".join(_quoted([part]) for part in table.split("."))
    action = step.choice("TABLE_ACTION", CREATING | {"NONE": None, "CLEAR": "delete from", "TRUNCATE": "truncate"})
    if action in CREATING.values():
        schema = {column.stored_name: column.type + " key" * column.key for column in columns}
        creating = given(table=table, table_action=action, schema=schema, column_sql=column_sql(columns, "postgresql"))
        step.helper("tCreateTable", "table", target | creating)
    start = f"{action} {quoted};\n" if action and action not in CREATING.values() else ""
    start += f"copy {quoted}{f' ({_quoted([each.stored_name for each in columns])})' * bool(columns)}\nfrom '"
    file, end = step.parameters.get("FILENAME"), f"'\nwith ({', '.join(options)})"
    if "'" in (name := path(step, "FILENAME")) or "${" in name:  # COPY takes no bound values
        file = f"""({file}).replace("'", "''")"""
    query = step.sql(f"{json.dumps(start)} + {file} + {json.dumps(end)}", "postgresql")
    step.write("tDBRow", target | {"query": query})


def _quoted(names: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
