"""The components that make rows, or change them one way."""

import re
from dataclasses import replace

from jobgen.runtime.errors import JobError
from jobgen.runtime.routines._regex import java_regex
from jobgen.talend.columns import NUMBERS, Column, Columns, by_name, names
from jobgen.talend.java import Gap
from jobgen.talend.mappers.readers import NUMBER_MARKS, parsing
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.mappers.shapes import copy_by_position, shape
from jobgen.talend.steps import Rows, Settings
from jobgen.talend.translation import Translation, given, member, selection
from jobgen.talend.yaml_text import Python

_UNSORTABLE = ("String", "Object", "List", "byte[]")  # as numbers
_REGEX_MARKS = r"\^$.|?*+()[]{}"


def values_for(step: Translation, sources: dict[str, str], *, declared: bool = False) -> Settings:
    """An expression for each of the node's columns. With `declared`, the keys have the types too."""
    step.check_types(step.node.columns)
    return {
        f"{column.name} {column.spec()}" if declared else column.name: step.expression(
            sources.get(column.name, ""), column
        )
        for column in step.node.columns
    }


def cells(step: Translation, table: str, cell: str) -> dict[str, str]:
    """From a table with a row for each column."""
    return {row.get("SCHEMA_COLUMN", ""): row.get(cell, "") for row in step.table(table)}


@mapper("tFixedFlowInput", irrelevant="USE_SINGLEMODE VALUES INTABLE ROWSEPARATOR FIELDSEPARATOR INLINECONTENT")
def fixed_flow_input(step: Translation) -> None:
    if step.rows:
        raise Gap("link: rows into tFixedFlowInput", step.links[0].label)
    repeat = given(repeat=step.number("NB_ROWS", unless="1"))
    if step.on("USE_INLINECONTENT"):
        settings = {"schema": step.schema(), "rows": _inline_rows(step)}
    elif step.on("USE_INTABLE"):
        settings = {
            "schema": step.schema(),
            "rows": [list(values_for(step, row).values()) for row in step.table("INTABLE")],
        }
    else:
        settings = {"values": values_for(step, cells(step, "VALUES", "VALUE"), declared=True)}
    step.write("tFixedFlowInput", settings | repeat, step.node.columns)


def _inline_rows(step: Translation) -> list[list[Python]]:
    """A text constant is converted to its column's type when the job is built."""
    between_rows, between_fields = step.fixed("ROWSEPARATOR"), step.fixed("FIELDSEPARATOR")
    content = step.parameters.values.get("INLINECONTENT", "").replace("\r\n", "\n")
    if not between_rows or not between_fields or re.search(r"\\|context\.|globalMap", content):
        raise step.unsupported("INLINECONTENT")

    def value(column: Column, text: str) -> Python:
        if column.type == "boolean" and text:
            return Python(text.lower() in ("true", "1"))
        return Python(repr(text)) if text or column.type == "string" else step.expression("", column)

    rows = [line.split(between_fields) for line in content.removesuffix(between_rows).split(between_rows)]
    return [list(map(value, step.node.columns, [*row, *[""] * len(step.node.columns)])) for row in rows]


@mapper("tRowGenerator")
def row_generator(step: Translation) -> None:
    sources = {name: _one_of(source) for name, source in cells(step, "VALUES", "ARRAY").items()}
    settings: Settings = {"rows": step.text("NB_ROWS", "100"), "columns": values_for(step, sources, declared=True)}
    step.write("tRowGenerator", settings, step.node.columns)


def _one_of(source: str) -> str:
    """Of several constants, tRowGenerator picks one at random."""
    constant = r'"(?:[^"\\]|\\.)*"|-?\d+|true|false'
    if not re.fullmatch(rf"({constant})(\s*,\s*({constant}))+", source):
        return source
    type, count = (
        {'"': "String", "t": "boolean", "f": "boolean"}.get(source[0], "int"),
        len(re.findall(constant, source)),
    )
    return f"new {type}[] {{{source}}}[Numeric.random(0, {count - 1})]"


@mapper("tSplitRow", needs_rows=True)
def split_row(step: Translation) -> None:
    rows = [values_for(step, row) for row in step.table("COL_MAPPING")]
    step.write("tSplitRow", {"schema": step.schema(), "rows": rows}, step.node.columns)


@mapper("tReplicate", needs_rows=True)
def replicate(step: Translation) -> None:
    if step.node.columns:
        copy_by_position(step, step.links[0].columns, step.node.columns)
    step.write("tReplicate", {})


@mapper("tUnite", needs_rows=True)
def unite(step: Translation) -> None:
    inputs = []
    for number, link in enumerate(step.links, 1):
        step.rows = step.job.rows.get(link)
        copy_by_position(step, link.columns, step.node.columns, f"positions_{number}")
        if set(names(step.input)) != set(names(step.node.columns)):
            step.arrange(step.node.columns)
            step.steps[-1].id += f"_{number}"
        inputs += [step.rows] if step.rows else []
    step.write("tUnite", {}, inputs[0].columns).inputs = inputs


@mapper("tFilterColumns", needs_rows=True)
def filter_columns(step: Translation) -> None:
    have, wanted = by_name(step.input), names(step.node.columns)
    if have.keys() >= set(wanted):
        step.write(
            "tFilterColumns", selection(list(have), wanted) or {"keep": wanted}, tuple(have[name] for name in wanted)
        )
        return
    values = [
        (each, member("row", each.name) if each.name in have else step.expression("", each))
        for each in step.node.columns
    ]
    step.write("tMap", shape(step, values), step.node.columns)


@mapper("tSampleRow", needs_rows=True)
def sample_row(step: Translation) -> None:
    step.write("tSampleRow", {"range": step.text("RANGE").strip()})


@mapper("tDenormalize", needs_rows=True)
def denormalize(step: Translation) -> None:
    rows = step.table("DENORMALIZE_COLUMNS")
    joined = {row["INPUT_COLUMN"]: step.template(row.get("DELIMITER", "")) for row in rows}
    distinct = [row["INPUT_COLUMN"] for row in rows if row.get("MERGE") == "true"]
    columns = tuple(Column(each.name) if each.name in joined else each for each in step.input)
    if any(each.name in joined and each.talend_type == "List" for each in step.node.columns):
        raise Gap("tDenormalize: a List column", ", ".join(joined))
    spelt = {
        f"{each.name} string": step.expression(f"String.valueOf({step.links[0].label}.{each.name})")
        for each in step.input
        if each.name in joined and each.type in ("float", "double", "decimal", "object")
    }
    if spelt:
        step.helper("tMap", "texts", {"keep": "all", "columns": spelt})
    _patterns_as_linked(step, list(joined))
    step.write("tDenormalize", given(columns=joined, distinct=distinct) | {"ignore_null": False}, columns)
    if len(columns) > len(joined):
        step.gap(
            "tDenormalize: the order of its rows", "Talend gives them in a hash table's order, and jobgen as first seen"
        )


@mapper("tSortRow", irrelevant="EXTERNAL TEMPFILE CREATEDIR EXTERNAL_SORT_BUFFERSIZE", needs_rows=True)
def sort_row(step: Translation) -> None:
    columns, have = step.input, by_name(step.input)
    keys: dict[str, str] = {}
    texts: Settings = {}
    for row in step.table("CRITERIA"):
        column = have.get(name := row.get("COLNAME", ""), Column(name))
        kind, order = row.get("SORT"), " desc" * (row.get("ORDER") == "desc")
        if name in keys:
            continue
        if column.talend_type in _UNSORTABLE if kind == "num" else kind != "alpha" and column.type != "datetime":
            raise Gap("tSortRow: a criterion that fails in Talend", f"{name} as {kind}")
        if kind != "alpha" or column.talend_type == "String":
            keys[name] = name + order
        elif column.type in ("integer", "long", "decimal"):  # a null is the text null, which follows the digits
            keys[name] = f"{name} as text{order}" + f" nulls {'first' if order else 'last'}" * (not column.is_primitive)
        else:
            texts[f"{name}_as_text"] = _sorted_text(step, by_name(step.node.columns).get(name, column))
            keys[name] = f"{name}_as_text{order}"
    if texts:
        step.helper("tMap", "keys", {"keep": "all", "columns": texts})
    has_text = any(have[name].talend_type == "String" for name in keys.keys() & have.keys())
    settings = given(by=list(keys.values()), utf16_order=has_text)
    step.write("tSortRow", settings) if keys else step.write("tReplicate", {})
    if texts:
        step.helper("tFilterColumns", "without_keys", {"drop": list(texts)}, columns)


def _sorted_text(step: Translation, column: Column) -> Python:
    read = f"{step.links[0].label}.{column.name}"
    if column.type == "bytes":
        raise Gap("tSortRow: bytes as text", column.name)
    if column.type != "datetime":
        return step.expression(f"String.valueOf({read})")
    step.check_types((column,))
    return step.expression(f'{read} == null ? "null" : TalendDate.formatDate("{column.pattern}", {read})')


@mapper("tUniqRow", irrelevant="IS_VIRTUAL_COMPONENT BUFFER_SIZE TEMP_DIRECTORY", needs_rows=True)
def uniq_row(step: Translation) -> None:
    keys, exact = (step.parameters.ticked("UNIQUE_KEY", box) for box in ("KEY_ATTRIBUTE", "CASE_SENSITIVE"))
    columns = [column for column in step.input if column.name in keys]
    if not columns:  # Talend then takes every row for unique
        if step.is_linked("DUPLICATE"):
            raise step.unsupported("UNIQUE_KEY")
        step.parameters.read |= step.parameters.values.keys()
        step.write("tReplicate", {})
        return
    if not step.on("CHANGE_HASH_AND_EQUALS_FOR_BIGDECIMAL") and any(column.type == "decimal" for column in columns):
        step.gap("tUniqRow: a decimal key compared with its scale", "1.0 differs from 1.00")
    texts = [column.name for column in columns if column.type == "string"]
    folded = [column.name for column in columns if column.talend_type == "String" and column.name not in exact]
    settings = given(
        keys=keys,
        ignore_case=bool(folded) and (folded == texts or folded),
        duplicates_once=step.on("ONLY_ONCE_EACH_DUPLICATED_KEY") and step.is_linked("DUPLICATE"),
    )
    step.outputs["DUPLICATE"] = Rows(step.write("tUniqRow", settings), step.input, "duplicates")


@mapper("tReplace", irrelevant="SUBSTITUTIONS ADVANCED_SUBST", needs_rows=True)
def replace_(step: Translation) -> None:
    rules: list[Settings] = []
    is_strict = step.on("STRICT_MATCH")
    for row in step.table("SUBSTITUTIONS") if step.on("SIMPLE_MODE", True) else ():
        is_whole, search = row.get("WHOLE_WORD") == "true", step.value(row.get("SEARCH_PATTERN", ""))
        if row.get("USE_GLOB") == "true" or (is_whole and not is_strict):
            raise step.unsupported("SUBSTITUTIONS")
        match = "whole" if is_whole else None if is_strict else "regex"
        rule = {"column": row.get("INPUT_COLUMN"), "search": search, "with": step.value(row.get("REPLACE_STRING", ""))}
        folds: bool | str = row.get("CASE_SENSITIVE") != "true"
        if folds and not match:
            folds = bool(re.search("[A-Za-z]", search)) and "ascii"
        rules.append(rule | given(match=match, ignore_case=folds))
    for row in step.table("ADVANCED_SUBST") if step.on("ADVANCED_MODE") else ():
        search, by = step.value(row.get("SEARCH_COLUMN", "")), step.value(row.get("REPLACE_COLUMN", ""))
        rules.append({"column": row.get("INPUT_COLUMN"), "search": search, "with": by, "match": "regex"})
    step.write("tReplace", {"rules": rules}) if rules else step.write("tReplicate", {})


def _separator(text: str) -> Settings:
    """Talend's is a regular expression, though most need not be."""
    plain = re.sub(r"\\(\W)", r"\1", text)
    is_plain = "${" not in text and not set(re.sub(r"\\\W", "", text)) & set(_REGEX_MARKS)
    return {"separator": plain} if is_plain else {"separator": text, "regex": True}


@mapper("tNormalize", irrelevant="ESCAPE_CHAR TEXT_ENCLOSURE", needs_rows=True)
def normalize(step: Translation) -> None:
    settings = {"column": step.parameters.get("NORMALIZE_COLUMN")} | _separator(step.text("ITEMSEPARATOR"))
    settings |= given(
        trim=step.on("TRIM") and "ascii",
        empty_items=step.on("DISCARD_TRAILING_EMPTY_STR") and "skip_trailing",
        distinct=step.on("DEDUPLICATE"),
    )
    step.write("tNormalize", settings)


def extract(
    step: Translation, name: str, column: str, new: Columns, settings: Settings, keeps_empty_text: bool = True
) -> None:
    """Write a step that adds the columns `new` from the text of another."""
    kept = tuple(each for each in step.input if each.name not in names(new))
    settings = (
        {"column": column}
        | settings
        | parsing(step, new, keeps_empty_text=keeps_empty_text)
        | {"schema": step.schema(new, from_text=True)}
    )
    step.write(name, settings, (*kept, *new))
    step.bad_rows()
    if any(each.default or each.talend_type == "Character" for each in new):
        step.gap("schema: a default or a character in an extracted column", ", ".join(names(new)))


def _new_columns(step: Translation) -> Columns:
    return tuple(column for column in step.node.columns if column.name not in names(step.input))


@mapper("tExtractDelimitedFields", irrelevant=f"{NUMBER_MARKS} CHECK_DATE", needs_rows=True)
def extract_delimited_fields(step: Translation) -> None:
    settings = _separator(step.text("FIELDSEPARATOR")) | given(
        ragged=not step.on("CHECK_FIELDS_NUM"), skip_nulls=step.on("IGNORE_SOURCE_NULL", True), trim=step.on("TRIM")
    )
    settings |= given(java_parsing=step.on("TRIM"))
    extract(step, "tExtractDelimitedFields", step.parameters.get("FIELD"), _new_columns(step), settings)


@mapper("tExtractRegexFields", irrelevant="REGEX_HELP CHECK_FIELDS_NUM", needs_rows=True)
def extract_regex_fields(step: Translation) -> None:
    settings = given(regex=step.text("REGEX"), skip_nulls=True, unmatched=not step.is_linked("REJECT") and "skip")
    new = _new_columns(step)
    if "${" not in (regex := str(settings.get("regex"))):
        try:
            groups = java_regex(regex).groups
        except JobError:
            raise step.unsupported("REGEX") from None
        settings["regex"] = regex if groups or new else f"({regex})"
        new += tuple(Column(f"{step.node.id}_group{number + 1}") for number in range(len(new), groups or 1))
    extract(step, "tExtractRegexFields", step.parameters.get("FIELD"), new, settings)


@mapper("tConvertType", needs_rows=True)
def convert_type(step: Translation) -> None:
    have = by_name(step.input)
    pairs = {row["OUTPUT_COLUMN"]: row["INPUT_COLUMN"] for row in step.table("MANUALTABLE")}
    if step.on("AUTOCAST"):
        pairs = {name: name for name in have}
    taken = [column for column in step.node.columns if column.name in pairs]
    changed = []
    for column in taken:
        source = have.get(pairs[column.name])
        if not source or source.name != column.name:
            raise step.unsupported("MANUALTABLE")
        if source.type != column.type:
            types = {source.type, column.type}
            is_noisy = source.type in ("float", "double") and column.type == "decimal"
            if is_noisy or (types & {"datetime", "boolean"} and not types & {"string", "object"}):
                raise Gap(f"tConvertType: {source.type} to {column.type}", column.name)
            if "Character" in (source.talend_type, column.talend_type):  # which Talend takes as its code
                raise Gap(f"tConvertType: {source.talend_type} to {column.talend_type}", column.name)
            changed.append(column)
    step.check_types(tuple(changed))
    _patterns_as_linked(step, [column.name for column in changed if column.type == "string"])
    types = {column.type for column in changed}
    parsed = {column.type for column in changed if have[column.name].type in ("string", "object")}
    settings = given(
        columns={column.name: column.spec(lenient=True) for column in changed},
        excess=any(each.type in ("integer", "long") and have[each.name].type != "string" for each in changed) and "cut",
        empty_as_null=step.on("EMPTYTONULL"),
        java_doubles=any(have[column.name].type in ("float", "double") for column in changed) and "string" in types,
        java_parsing=bool(parsed & {*NUMBERS, "boolean"}),
        true_values="boolean" in parsed and ["true"],
        false_values="boolean" in parsed and ["false"],
    )
    if settings.get("empty_as_null"):
        settings["columns"] = {
            each.name: each.spec(lenient=True)
            for each in taken
            if "string" in (each.type, have[each.name].type) or each in changed
        }
    if settings.get("columns"):
        step.write("tConvertType", settings, tuple((have | by_name(tuple(changed))).values()))
        step.bad_rows(dies=step.on("DIEONERROR"))
    else:
        step.parameters.read.add("DIEONERROR")
        step.write("tReplicate", {})
    zeros = {
        f"{each.name} {each.type}": Python(f"{member('row', each.name)} or {step.expression('', each)}")
        for each in taken
        if each.is_primitive and not have[each.name].is_primitive
    }
    if left_out := tuple(each for each in step.node.columns if each not in taken):
        step.check_types(left_out)
        step.job.report.note(f"{step.node.id} gives no value to {', '.join(names(left_out))}, as in Talend.")
    values = zeros | {f"{each.name} {each.spec()}": step.expression("", each) for each in left_out}
    if values:
        columns = tuple((by_name(step.input) | by_name(left_out)).values())
        step.helper("tMap", "values", {"keep": "all", "columns": values}, columns)


def _patterns_as_linked(step: Translation, chosen: list[str]) -> None:
    """A date becomes text by the pattern on the incoming link, which need not be the one that it was read with."""
    have = by_name(step.input)
    dates = tuple(
        each
        for each in step.columns_of(step.links[0])
        if each.name in chosen and each.type == "datetime" and each.pattern != have[each.name].pattern
    )
    if dates:
        step.check_types(dates)
        step.helper("tConvertType", "patterns", {"columns": {each.name: each.spec() for each in dates}})


@mapper(
    "tSchemaComplianceCheck",
    irrelevant="CHECKCOLS FAST_DATE_CHECK STRICT_DATE_CHECK IGNORE_TIMEZONE EMPTY_NULL_TABLE CHECK_ALL EMPTY_IS_NULL",
    needs_rows=True,
)
def schema_compliance_check(step: Translation) -> None:
    rules = step.node.columns
    if step.on("CHECK_ANOTHER"):
        other = next((each.columns for each in step.node.schemas if each.connector == "OTHER"), ())
        rules = tuple(replace(rule, name=column.name) for rule, column in zip(other, rules, strict=False))
    have, checked = by_name(step.input), {}
    for rule in rules:
        source = have.get(rule.name, rule)
        if rule.length and source.type == "decimal":
            raise Gap("tSchemaComplianceCheck: the size of a decimal", rule.name)
        if rule.length and source.type in ("integer", "long"):  # whose digits Talend counts
            rule = replace(rule, talend_type="String")
        size = f"({rule.length})" * bool(rule.length and rule.type == "string" and source.type != "datetime")
        checked[rule.name] = rule.spec().replace(rule.type, rule.type + size, 1) + " required" * (not rule.nullable)
    settings = given(cut_text=step.on("SUB_STRING"), keep_empty_text=not step.on("ALL_EMPTY_ARE_NULL", True))
    step.write("tSchemaComplianceCheck", {"talend_messages": True} | settings | {"schema": checked})
    step.bad_rows(dies=False)
