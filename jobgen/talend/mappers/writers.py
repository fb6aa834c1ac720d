"""The components that print rows, or write them to text files and workbooks."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from openpyxl.utils import get_column_letter

from jobgen.talend.columns import Columns
from jobgen.talend.mappers.readers import NUMBER_MARKS, encoding, field_separator, number_marks, path, quoting
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.steps import Settings, Step
from jobgen.talend.translation import Translation, given, member
from jobgen.talend.yaml_text import Python

_FUNCTIONS = ("sum", "count", "min", "max", "first", "last")


@contextmanager
def passing_rows_on(step: Translation) -> Iterator[None]:
    """The steps below a writer take its rows as they were before they were shaped for it."""
    rows = step.rows
    yield
    if len([each for each in step.steps if each.id]) > 1:
        step.rows = rows


def _unless(value: object, default: object) -> object:
    return None if value == default else value


@mapper(
    "tLogRow",
    irrelevant="BASIC_MODE PRINT_UNIQUE PRINT_LABEL PRINT_UNIQUE_LABEL FIELDSEPARATOR PRINT_HEADER PRINT_UNIQUE_NAME "
    "PRINT_COLNAMES USE_FIXED_LENGTH LENGTHS PRINT_CONTENT_WITH_LOG4J",
    needs_rows=True,
)
def log_row(step: Translation) -> None:
    id = step.node.id
    if not step.node.columns and not any(
        map(step.on, ("TABLE_PRINT", "VERTICAL", "PRINT_HEADER", "PRINT_UNIQUE_NAME"))
    ):
        step.write("tPython", {"code": "print()"})
        return
    label = (step.parameters.get("LABEL") or id).replace("__UNIQUE_NAME__", id).replace("${", "$${")
    if step.on("TABLE_PRINT"):
        settings = given(mode="table", title=_unless(label, id))
    elif step.on("VERTICAL"):
        title = label if step.on("PRINT_LABEL") else f"{id}--{label}" if step.on("PRINT_UNIQUE_LABEL") else None
        settings = given(mode="vertical", title=_unless(title, id))
    else:
        separator = step.text("FIELDSEPARATOR", '"|"')
        settings = ({} if separator == "|" else {"separator": separator}) | given(
            header=step.on("PRINT_HEADER"),
            prefix=step.on("PRINT_UNIQUE_NAME"),
            column_names=step.on("PRINT_COLNAMES"),
            widths=step.on("USE_FIXED_LENGTH") and [row.get("LENGTH") for row in step.table("LENGTHS")],
        )
    with passing_rows_on(step):
        step.format_as_declared(as_text=True)
        if objects := {each.name: member("row", each.name) for each in step.input if each.type == "object"}:
            spelt = {
                f"{name} object": Python(f"Java.text({read}) if isinstance({read}, float) else {read}")
                for name, read in objects.items()
            }
            step.helper("tMap", "doubles", {"keep": "all", "columns": spelt})
        step.write("tLogRow", settings).shows_id = "mode" in settings or "prefix" in settings


def _delimited_text(step: Translation, columns: Columns) -> Settings:
    is_csv, (decimal, thousands) = step.on("CSV_OPTION"), number_marks(step)
    ending = step.text("ROWSEPARATOR", r'"\n"')
    if is_csv and "CSVROWSEPARATOR" in step.parameters.values:
        ending = step.text("CSVROWSEPARATOR")
        if ending in ("\n", "\r", "\r\n") and step.on("OS_LINE_SEPARATOR_AS_ROW_SEPARATOR", True):
            ending = "${os.linesep}"
    marks = quoting(step) if is_csv else {}
    return given(
        file=path(step, "FILENAME"),
        separator=_unless(field_separator(step, is_csv), ","),
        row_separator=_unless(ending, "\n"),
        encoding=encoding(step),
        quoting="values" if is_csv and marks.get("quote") != "none" else "none",
        **({} if marks.get("quote") == "none" else marks),
        decimal_separator=_unless(decimal, "."),
        thousands_separator=thousands,
        java_doubles=any(column.type in ("float", "double", "object") for column in columns),
        delete_if_empty=step.on("DELETE_EMPTYFILE"),
    )


_TEXT_FILE = f"{NUMBER_MARKS} ESCAPE_CHAR TEXT_ENCLOSURE CREATE ROWSEPARATOR CSVROWSEPARATOR"


@mapper(
    "tFileOutputDelimited",
    irrelevant=f"{_TEXT_FILE} OS_LINE_SEPARATOR_AS_ROW_SEPARATOR STREAMNAME SPLIT_EVERY FLUSHONROW FLUSHONROW_NUM "
    "ROW_MODE FILE_EXIST_EXCEPTION",
    needs_rows=True,
)
def delimited(step: Translation) -> None:
    appends = step.on("APPEND")
    settings = _delimited_text(step, step.node.columns) | ({} if step.on("INCLUDEHEADER") else {"header": False})
    settings |= given(
        append=appends,
        split_every=step.on("SPLIT") and step.text("SPLIT_EVERY"),
        fail_if_exists=not appends and step.on("FILE_EXIST_EXCEPTION"),
    )
    if str(settings["file"]).endswith(".gz"):
        step.gap("setting: plain text in a .gz file", step.original(["FILENAME"]))
    with passing_rows_on(step):
        step.format_as_declared(as_text=True)
        written = step.write("tFileOutputDelimited", settings)
    if step.on("COMPRESS") and not appends and "split_every" not in settings:
        _zip_afterwards(step, written)


def _zip_afterwards(step: Translation, written: Step) -> None:
    """Talend writes NAME.zip, which holds NAME.csv."""
    found = re.fullmatch(r"(.*[/\\])([^/\\{}]+)(\.\w+)", str(written.settings["file"]))
    if not found:
        raise step.unsupported("COMPRESS", "FILENAME")
    folder, name, ending = found.groups()
    written.settings["file"] = plain = f"{folder}{name}.unzipped/{name}{ending}"
    packing = given(file=plain, to=f"{folder}{name}.zip", fail_if_exists=written.settings.pop("fail_if_exists", None))
    if "delete_if_empty" in written.settings:
        raise step.unsupported("COMPRESS", "DELETE_EMPTYFILE")
    written.on_ok += [
        Step("tFileArchive", f"{written.id}_zip", packing),
        Step("tFileDelete", f"{written.id}_tidy", {"directory": f"{folder}{name}.unzipped"}),
    ]


@mapper("tPivotToColumnsDelimited", irrelevant=_TEXT_FILE, needs_rows=True)
def pivot(step: Translation) -> None:
    settings = given(
        group_by=[row.get("INPUT_COLUMN") for row in step.table("GROUPBYS")],
        pivot=step.parameters.get("PIVOT_COLUMN"),
        value=step.parameters.get("AGGREGATION_COLUMN"),
        function=step.choice("AGGREGATION_FUNCTION", {name: name for name in _FUNCTIONS}),
    )
    step.write("tPivotToColumnsDelimited", settings | _delimited_text(step, step.input))


@mapper(
    "tFileOutputExcel",
    irrelevant=f"{NUMBER_MARKS} STREAMNAME APPEND_SHEET FIRST_CELL_X FIRST_CELL_Y KEEP_CELL_FORMATING FONT CREATE "
    "IS_ALL_AUTO_SZIE AUTO_SZIE_SETTING ENCODING RECALCULATE_FORMULA FLUSHONROW FLUSHONROW_NUM PASSWORD "
    "STREAMING_APPEND USE_SHARED_STRINGS_TABLE",
    needs_rows=True,
)
def workbook(step: Translation) -> None:
    file, format = path(step, "FILENAME"), "xlsx" if step.on("VERSION_2007") else "xls"
    first_cell = None
    if step.on("FIRST_CELL_Y_ABSOLUTE"):
        x, y = step.fixed("FIRST_CELL_X", "0"), step.fixed("FIRST_CELL_Y", "0")
        if not re.fullmatch(r"\d{1,4} \d{1,7}", f"{x} {y}"):
            raise step.unsupported("FIRST_CELL_X", "FIRST_CELL_Y")
        if step.on("APPEND_FILE") and step.on("APPEND_SHEET"):
            step.gap("setting: a fixed cell in a sheet that is appended to", "Talend writes over the cells from there")
        first_cell = f"{get_column_letter(int(x) + 1)}{int(y) + 1}"
    settings = given(
        file=file,
        format=not file.endswith(f".{format}") and format,
        sheet=_unless(step.text("SHEETNAME", '"Sheet1"'), "Sheet1"),
        append=step.on("APPEND_FILE") and ("sheet" if step.on("APPEND_SHEET") else "workbook"),
        first_cell=_unless(first_cell, "A1"),
        inexact_values=any(column.type in ("long", "decimal", "datetime") for column in step.node.columns) and "round",
        delete_if_empty=step.on("DELETE_EMPTYFILE"),
    )
    with passing_rows_on(step):
        step.format_as_declared()
        if floats := [each.name for each in step.input if each.type == "float" and format == "xls"]:
            step.helper("tConvertType", "floats", {"columns": dict.fromkeys(floats, "double")})  # with their noise
        step.write("tFileOutputExcel", settings | ({} if step.on("INCLUDEHEADER") else {"header": False}))
