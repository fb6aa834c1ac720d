"""The components that read text files."""

import codecs
import re

from jobgen.talend.columns import NUMBERS, Column, Columns
from jobgen.talend.java import Gap
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.steps import Settings
from jobgen.talend.translation import Translation, given, member
from jobgen.talend.yaml_text import Python

NUMBER_MARKS = "THOUSANDS_SEPARATOR DECIMAL_SEPARATOR"


def encoding(step: Translation, default: str = '"ISO-8859-15"') -> str | None:
    """None for UTF-8."""
    source = step.parameters.get("ENCODING") or default
    name = source if re.fullmatch(r"[\w-]+", source) else step.template(source)
    try:
        return None if codecs.lookup(name).name == "utf-8" else name.lower()
    except (LookupError, ValueError):
        return re.sub(r"(?i)^(x-)?(windows-|ibm-?|ms)(?=\d)", "cp", name)


def number_marks(step: Translation) -> tuple[str, str]:
    """The decimal and the thousands separator."""
    if not step.on("ADVANCED_SEPARATOR"):
        return ".", ""
    return step.fixed("DECIMAL_SEPARATOR", '"."'), step.fixed("THOUSANDS_SEPARATOR", '","')


def parsing(step: Translation, columns: Columns, *, keeps_empty_text: bool = True) -> Settings:
    """How Talend reads values from text. Only what these columns need is said."""
    types = {column.type for column in columns}
    decimal, thousands = number_marks(step)
    trimmed = step.parameters.ticked("TRIMSELECT", "TRIM")
    trim = step.on("TRIMALL") or [column.name for column in columns if column.name in trimmed]
    has_numbers = bool(types & set(NUMBERS))
    if thousands == decimal:  # Talend takes that mark out, and then reads what Java does
        decimal = "," if thousands == "." else "."
    return given(
        trim=trim,
        keep_empty_text=keeps_empty_text and "string" in types,
        java_parsing=has_numbers or bool(trim),
        decimal_separator=has_numbers and (bool(thousands) or decimal != ".") and decimal,
        thousands_separator=has_numbers and thousands,
        true_values="boolean" in types and ["true", "1"],
        false_values="boolean" in types and ["*"],
    )


def row_range(step: Translation) -> Settings:
    limit = step.number("LIMIT", unless="-1")
    if limit and "${" in limit:  # a negative one is no limit
        source = step.parameters.get("LIMIT")
        limit = step.value(f"({source}) < 0 ? Long.MAX_VALUE : ({source})")
    return given(skip=step.number("HEADER"), footer=step.number("FOOTER"), limit=limit)


def finish_reading(step: Translation, *, defaults: bool = True, columns: Columns = ()) -> None:
    """What Talend's readers do that jobgen's do not: defaults for empty fields, and characters."""
    changes: Settings = {}
    for column in columns or step.node.columns:
        value = read = str(member("row", column.name))
        if column.talend_type == "Character":
            value = f"{read}[0] if {read} else {step.expression(column.default if defaults else '', column)}"
        elif defaults and column.default and column.type == "string":
            value = f"{read} or {step.expression(column.default, column)}"
        elif defaults and column.default:
            value = f"{step.expression(column.default, column)} if {read} is None else {read}"
        if value != read:
            changes[f"{column.name} {column.spec()}"] = Python(value)
    if changes:
        step.helper("tMap", "values", {"keep": "all", "columns": changes})


def read_file(
    step: Translation, name: str, settings: Settings, parameter: str = "FILENAME", columns: Columns = ()
) -> None:
    columns = columns or step.node.columns
    if not columns and not step.takers:
        step.job.report.note(f"{step.node.id} is left out, as it has no columns and no link.")
        step.parameters.read |= step.parameters.values.keys()
        return
    schema = step.schema(columns, from_text=True)
    step.write(name, {"file": path(step, parameter), **settings, "schema": schema}, columns)
    step.bad_rows(tuple(Column(column.name) for column in columns))
    finish_reading(step, columns=columns)


def path(step: Translation, parameter: str) -> str:
    if re.search(r"(?<![\w\"])\w*(In|Out)putStream\)", step.parameters.get(parameter)):
        raise Gap("setting: a stream in place of a file", step.parameters.get(parameter))
    if not (text := step.text(parameter)):
        raise Gap("setting: no file is named", parameter)
    return text


def row_separator(step: Translation, parameter: str = "ROWSEPARATOR") -> str | None:
    """None where Talend takes any line ending. In CSV mode only the first character counts."""
    separator = step.text(parameter, r'"\n"')
    if not separator:
        raise step.unsupported(parameter)
    if parameter == "CSVROWSEPARATOR" and "${" not in separator:
        separator = separator[0].replace("\r", "\n")
    return None if separator == "\n" else separator


def quoting(step: Translation) -> Settings:
    """In CSV mode. Any escape but a backslash means a doubled quote."""
    quote = step.fixed("TEXT_ENCLOSURE", '"""')[:1]
    escape = step.fixed("ESCAPE_CHAR", '"""')
    return given(quote=quote != '"' and (quote or "none"), escape=bool(quote) and escape == "\\" and escape)


def field_separator(step: Translation, is_csv: bool) -> str:
    separator = step.text("FIELDSEPARATOR", '";"')
    return separator[:1] if is_csv and "${" not in separator else separator


@mapper(
    "tFileInputDelimited",
    irrelevant=f"{NUMBER_MARKS} ROWSEPARATOR CSVROWSEPARATOR ESCAPE_CHAR TEXT_ENCLOSURE TEMP_DIR NB_RANDOM CHECK_DATE "
    "DECODE_COLS DESTINATION SPLITRECORD USE_HEADER_AS_IS",
)
def delimited(step: Translation) -> None:
    is_csv = step.on("CSV_OPTION")
    settings = given(
        separator=field_separator(step, is_csv),
        row_separator=row_separator(step, "CSVROWSEPARATOR" if is_csv else "ROWSEPARATOR"),
        encoding=encoding(step),
        **(quoting(step) if is_csv else {"quote": "none"}),
        header="none",
        **row_range(step),
        ragged=not step.on("CHECK_FIELDS_NUM") and ("nulls" if is_csv else True),
        empty_rows="skip_lines" if step.on("REMOVE_EMPTY_ROW", True) else "keep",
    )
    if "separator" not in settings:  # Talend then reads each line as one field
        if is_csv or len(step.node.columns) > 1:
            raise step.unsupported("FIELDSEPARATOR")
        settings["last_takes_rest"] = True
    if "escape" in settings:
        settings["java_escapes"] = True
    read_file(step, "tFileInputDelimited", settings | parsing(step, step.node.columns))


def _lines(step: Translation) -> Settings:
    settings = given(row_separator=row_separator(step), encoding=encoding(step)) | row_range(step)
    return settings | ({} if step.on("REMOVE_EMPTY_ROW", True) else {"skip_empty": False})


@mapper("tFileInputFullRow", irrelevant="NB_RANDOM")
def full_row(step: Translation) -> None:
    read_file(step, "tFileInputFullRow", _lines(step))


@mapper("tFileInputPositional", irrelevant=f"{NUMBER_MARKS} FORMATS PROCESS_LONG_ROW CHECK_DATE")
def positional(step: Translation) -> None:
    settings = {"widths": step.text("PATTERN"), "ragged": True} | given(units=step.on("USE_BYTE") and "bytes")
    read_file(
        step, "tFileInputPositional", settings | _lines(step) | {"trim": False} | parsing(step, step.node.columns)
    )


@mapper("tFileInputProperties", irrelevant="RETRIVE_MODE SECTION_NAME ENCODING")
def properties(step: Translation) -> None:
    step.choice("FILE_FORMAT", {"PROPERTIES_FORMAT": None})
    settings: Settings = {"file": path(step, "FILENAME"), "format": "properties", "encoding": "iso-8859-1"}
    step.write("tFileInputProperties", settings, (Column("key"), Column("value")))
    step.job.report.note(f"{step.node.id} gives its entries in the file's order, where Talend has no set order.")


@mapper("tImplicitFile")
def implicit_file(step: Translation) -> None:
    """The file of an implicit context load, whose lines are cut at the first separator."""
    settings = given(file=path(step, "FILENAME"), separator=step.text("FIELDSEPARATOR"), encoding=encoding(step))
    settings |= {"header": "none", "last_takes_rest": True, "ragged": True, "keep_empty_text": True}
    step.write("tFileInputDelimited", settings | {"schema": step.schema()}, step.node.columns)


@mapper("tFileInputRaw", irrelevant="DIE_ON_ERROR")
def raw(step: Translation) -> None:
    if not step.on("AS_STRING", True) or len(step.node.columns) != 1:
        raise step.unsupported("AS_STRING")
    file, name = step.expression(step.parameters.get("FILENAME")), step.fixed("ENCODING", '"ISO-8859-15"')
    content = Python(f'Path({file}).read_bytes().decode("{name}")')
    step.write("tFixedFlowInput", {"values": {step.node.columns[0].name: content}}, step.node.columns)
