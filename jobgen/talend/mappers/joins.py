"""tMap and tJoin."""

import keyword
import re
from dataclasses import replace
from xml.etree.ElementTree import Element

from jobgen.code.module import AUTO_IMPORTS, RUN_STATE
from jobgen.code.names import BUILTINS
from jobgen.talend.columns import Column, Columns, read_column
from jobgen.talend.design import LOOKUP, ROWS, Link
from jobgen.talend.java import Gap
from jobgen.talend.mappers.registry import generic_name, mapper
from jobgen.talend.mappers.shapes import by_position, shape
from jobgen.talend.steps import Rows, Settings, Step
from jobgen.talend.translation import Translation, given, member
from jobgen.talend.yaml_text import Python, Statements

_MATCHES = {"UNIQUE_MATCH": None, "LAST_MATCH": "last", "FIRST_MATCH": "first", "ALL_MATCHES": "all", "ALL_ROWS": "all"}
_BLIND_TO_ORDER = ("tDBOutput", "tMap", "tFilterRow", "tFilterColumns", "tReplicate", "tConvertType", "tReplace")
_TAKEN_NAMES = {"row", "input_row", "var", *RUN_STATE, *AUTO_IMPORTS, *BUILTINS, *keyword.kwlist}


def _is_set(table: Element, attribute: str) -> bool:
    return table.get(attribute) == "true"


def _filter_of(table: Element) -> str:
    return table.get("expressionFilter", "").strip() if _is_set(table, "activateExpressionFilter") else ""


def _entries(table: Element) -> dict[str, str]:
    return {each.get("name", ""): each.get("expression", "").strip() for each in table.findall("mapperTableEntries")}


def _link_name(table: Element) -> str:
    """A join table is one more output, whose rows go along another table's link."""
    return table.get("isJoinTableOf") or table.get("name", "")


def _order_can_show(step: Translation) -> bool:
    below = step.job.design.reached_from(step.node, ROWS, LOOKUP)
    return any(
        generic_name(node.component) not in _BLIND_TO_ORDER
        or step.job.design.out_of(node, LOOKUP)
        or any("sequence" in text for text in node.texts())
        for node in below
    )


def _lookup_rows(step: Translation, link: Link) -> Rows:
    if not (rows := step.job.rows.get(link)):
        raise Gap("link: no rows to take", link.label)
    return rows


def _table_written_meanwhile(step: Translation, lookup: Link) -> str | None:
    """In Talend the lookup can find the rows that were just written. Here they wait in a batch."""
    design = step.job.design
    queries = " ".join(node.parameters.values.get("QUERY", "") for node in design.flow_of(lookup.source))
    writers = (node for node in design.flow_of(step.node) if generic_name(node.component) == "tDBOutput")
    tables = filter(None, (node.parameters.values.get("TABLE", "").strip('" ') for node in writers))
    return next((table for table in tables if re.search(rf"(?i)(?<!\w){re.escape(table)}(?!\w)", queries)), None)


@mapper(
    "tMap",
    irrelevant="LINK_STYLE TEMPORARY_DATA_DIRECTORY LKUP_PARALLELIZE ROWS_BUFFER_SIZE LEVENSHTEIN JACCARD "
    "ENABLE_AUTO_CONVERT_TYPE CHANGE_HASH_AND_EQUALS_FOR_BIGDECIMAL",
    needs_rows=True,
)
def map_(step: Translation) -> None:
    if step.node.data is None:
        raise Gap("tMap: saved by Talend 4 or older", step.node.id)
    _Map(step, step.node.data).write()


class _Map:
    def __init__(self, step: Translation, data: Element) -> None:
        self.step = step
        self.data = data
        self.inputs = {table.get("name", ""): table for table in data.findall("inputTables")}
        self.links = {link.label: link for link in step.job.design.into(step.node, LOOKUP)}
        self.has_inner_join = False
        self.lookup_columns: dict[str, Columns] = {}
        step.environment = replace(step.environment, catches_errors=not step.on("DIE_ON_ERROR", True))
        self.value = step.converted if step.on("ENABLE_AUTO_CONVERT_TYPE") else step.expression

    def write(self) -> None:
        step = self.step
        linked = {link.output: link for link in step.takers}
        tables = [table for table in self.data.findall("outputTables") if _link_name(table) in linked]
        if errors := [table.get("name", "") for table in tables if _is_set(table, "isErrorRejectTable")]:
            raise Gap("tMap: isErrorRejectTable", errors[0])
        if linked.keys() - set(map(_link_name, tables)) or self.links.keys() - self.inputs.keys():
            raise Gap("tMap: a link without its table", ", ".join([*linked, *self.links]))
        main = self.inputs.get(step.links[0].label)
        main_filter = "" if main is None else _filter_of(main)
        takes_misses = any(_is_set(table, "rejectInnerJoin") for table in tables)
        settings = given(
            filter=main_filter and step.condition(main_filter),
            lookups=dict(self._lookup(self.links[name], takes_misses) for name in self.inputs if name in self.links),
            variables=self._variables(takes_misses),
        )
        outputs = {table.attrib["name"]: self._output(table, linked[_link_name(table)], tables) for table in tables}
        is_simple = len(outputs) == 1 and not {"filter", "takes"} & next(iter(outputs.values())).keys()
        renamed = {name: "" if is_simple else name + "_" * (name in ("errors", "main")) for name in outputs}
        settings |= (
            outputs[next(iter(outputs))]
            if is_simple
            else given(outputs={renamed[name]: each for name, each in outputs.items()})
        )
        written = step.write("tMap", settings | given(bad_rows=not step.on("DIE_ON_ERROR", True) and "keep"))
        for name, link in linked.items():
            parts = [
                Rows(written, link.columns, renamed[each.attrib["name"]]) for each in tables if _link_name(each) == name
            ]
            if len(parts) > 1:
                step.steps.append(Step("tUnite", f"{written.id}_{name}", inputs=parts))
                parts = [Rows(step.steps[-1], link.columns)]
            step.outputs[name] = parts[0]

    def _lookup(self, link: Link, takes_misses: bool) -> tuple[str, Settings]:
        step, table, columns = self.step, self.inputs[link.label], self.step.columns_of(link)
        name = link.label.replace("$", "_") + "_" * (link.label in _TAKEN_NAMES)
        sources = _entries(table)
        keys = [column for column in columns if sources.get(column.name)]
        if any(key.type == "decimal" for key in keys) and not step.on("CHANGE_HASH_AND_EQUALS_FOR_BIGDECIMAL"):
            step.gap("tMap: a decimal key compared with its scale", f"{link.label}: 1.0 does not match 1.00")
        mode = table.get("matchingMode", "UNIQUE_MATCH" if keys else "ALL_ROWS")
        if mode not in _MATCHES or (mode == "ALL_ROWS") == bool(keys):
            raise Gap("tMap: a match model that does not fit the keys", f"{link.label}: {mode}")
        if keys and _is_set(table, "persistent") and _order_can_show(step):
            step.gap("tMap: the order of rows after a stored lookup", f"Talend sorts them by the keys of {link.label}")
        is_inner = _is_set(table, "innerJoin")
        self.has_inner_join |= is_inner
        reload: object = None
        if table.get("lookupMode", "LOAD_ONCE") != "LOAD_ONCE":
            if written := _table_written_meanwhile(step, link):
                step.gap("tMap: a reloaded lookup of a table that its flow writes", f"{link.label} reads {written}")
            pairs = table.findall("globalMapKeysValues")
            reload = {
                step.constant(each.get("name", ""), "globalMap key"): step.expression(each.get("expression", ""))
                for each in pairs
            } or True
        settings = {"from": str(_lookup_rows(step, link))} | given(
            join=is_inner and "inner",
            keys={key.name: self._key(sources[key.name], key) for key in keys},
            match=bool(keys) and _MATCHES[mode],
            match_null_keys=any(not key.is_primitive for key in keys),
            reload=reload,
        )
        step.see(link.label, name, columns, optional=not is_inner)
        if condition := _filter_of(table):
            settings["filter"] = step.condition(condition)
            if _MATCHES[mode] == "all" and (takes_misses or not is_inner):
                settings["failed_matches"] = "miss" if keys or is_inner else "drop"
        self.lookup_columns[name] = _lookup_rows(step, link).columns
        return name, settings

    def _key(self, source: str, key: Column) -> Python:
        if key.type == "float" and not self.step.on("ENABLE_AUTO_CONVERT_TYPE"):
            return self.step.expression(source)  # which rounds to 32 bits, as no column does that for a key
        return self.value(source, key)

    def _expect_misses(self) -> None:
        """Let the Java that follows read a lookup that found nothing, even if it is an inner join."""
        for name, lookup in self.links.items():
            self.step.see(name, self.step.environment.rows[name].python, self.step.columns_of(lookup), optional=True)

    def _variables(self, sees_misses: bool) -> Settings:
        known: list[Column] = []
        written: Settings = {}
        usual = self.step.environment.rows
        if sees_misses:
            self._expect_misses()
        for table in self.data.findall("varTables"):
            for entry in table.findall("mapperTableEntries"):
                column = read_column(entry)
                self.step.check_types((column,))
                written[f"{column.name} {column.type}"] = self.value(entry.get("expression", ""), column)
                known.append(column)
                self.step.see(table.get("name", "Var"), "var", known)
        self.step.environment = replace(self.step.environment, rows={**self.step.environment.rows, **usual})
        return written

    def _output(self, table: Element, link: Link, tables: list[Element]) -> Settings:
        step = self.step
        is_reject, is_for_misses = _is_set(table, "reject"), _is_set(table, "rejectInnerJoin")
        # One without a link counts too.
        counted = [each for each in self.data.findall("outputTables") if each in tables or _entries(each)]
        kinds = ("reject", "rejectInnerJoin", "isErrorRejectTable")
        ordinary = [each for each in counted if not any(_is_set(each, kind) for kind in kinds)]
        takes = ["rejects"] * (is_reject and all(map(_filter_of, ordinary)))
        takes += ["lookup_misses"] * (is_for_misses and self.has_inner_join)
        usual = step.environment
        if is_for_misses:
            self._expect_misses()
        condition = _filter_of(table) and step.condition(_filter_of(table))
        if (is_reject or is_for_misses) and not takes:
            condition = Python("False")
            step.job.report.note(f"The output {link.label} of {step.node.id} never gets a row, as in Talend.")
        sources = _entries(table)
        values = [(column, self.value(sources.get(column.name, ""), column)) for column in link.columns]
        step.environment = usual
        settings = given(takes=takes[0] if len(takes) == 1 else takes, filter=condition)
        return settings | shape(step, values, self.lookup_columns)


@mapper("tIntervalMatch", needs_rows=True)
def interval_match(step: Translation) -> None:
    """As a tMap. The intervals do not overlap, so a value has at most one match."""
    source = str(_only_lookup(step))
    low, high, value = (member("ranges", step.parameters.get(f"LOOKUP_{name}")) for name in ("MIN", "MAX", "COLUMN"))
    key = member("row", step.parameters.get("MAIN_COLUMN"))
    above, below = ("<=" if step.on(f"LOOKUP_{name}_BOUNDS") else "<" for name in ("MIN", "MAX"))
    tests = f"({low} is None or {low} {above} {key}) and ({high} is None or {key} {below} {high})"
    lookup = {"from": source, "filter": Python(f"{key} is not None and {tests}")}
    values = [(each, value if each.name == "LOOKUP" else member("row", each.name)) for each in step.node.columns]
    step.write("tMap", {"lookups": {"ranges": lookup}} | shape(step, values), step.node.columns)
    step.job.report.note(f"{step.node.id} gives a row for each match, so its intervals must not overlap.")


@mapper("tReplaceList", needs_rows=True)
def replace_list(step: Translation) -> None:
    """Each of the lookup's pairs in turn replaces a part of the text."""
    chosen, lookup = step.parameters.ticked("COLUMN_OPTIONS", "REPLACE"), _only_lookup(step)
    pair = [step.parameters.get(f"LOOKUP_{name}_COLUMN") for name in ("SEARCH", "REPLACEMENT")]
    columns = [
        *(each for each in step.input if each.name in chosen),
        *(each for each in lookup.columns if each.name in pair),
    ]
    if (
        not chosen
        or step.parameters.ticked("COLUMN_OPTIONS", "CASE_INSENSITIVE")
        or {each.type for each in columns} != {"string"}
    ):
        raise step.unsupported("COLUMN_OPTIONS")
    pairs, (search, by) = f'globalMap["{step.node.id}_pairs"]', (member("row", name) for name in pair)
    step.before_flow.append(Step("tPython", f"{step.node.id}_start", {"code": Statements(f"{pairs} = {{}}")}))
    loading = Statements(f'if {search}:\n    {pairs}[{search}] = {by} or ""')
    step.steps.append(Step("tPython", f"{step.node.id}_list", {"code": loading}, [lookup]))
    places = [member("output_row", name) for name in chosen]
    lines = [f"    {place} = {place} and {place}.replace(search, by)" for place in places]
    step.write("tPythonRow", {"code": Statements("\n".join([f"for search, by in {pairs}.items():", *lines]))})


def _only_lookup(step: Translation) -> Rows:
    if len(links := step.job.design.into(step.node, LOOKUP)) != 1:
        raise Gap("link: no rows to take", "a lookup")
    return _lookup_rows(step, links[0])


@mapper("tJoin", needs_rows=True)
def join(step: Translation) -> None:
    """As a tMap, which can rename the lookup's columns."""
    is_inner = step.on("USE_INNER_JOIN")
    lookup = {"from": str(_only_lookup(step))} | given(
        join=is_inner and "inner",
        keys={
            row["LOOKUP_COLUMN"].rpartition(".")[2]: member("row", row["INPUT_COLUMN"])
            for row in step.table("JOIN_KEY")
        },
        match="last",
        match_null_keys=bool(step.table("JOIN_KEY")),
    )
    added = {row["OUTPUT_COLUMN"]: row["LOOKUP_COLUMN"].rpartition(".")[2] for row in step.table("LOOKUP_COLS")}
    added = added if step.on("USE_LOOKUP_COLS") else {}

    copies = {each.name: read for each, read in by_position(step, step.links[0].columns, step.node.columns)}

    def output(columns: Columns, sources: dict[str, str]) -> Settings:
        def value(column: Column) -> Python:
            if column.name not in sources:
                return (column.name not in added and copies.get(column.name)) or step.expression("", column)
            read = member("lookup", sources[column.name])
            return Python(f"{read} or {step.expression('', column)}") if column.is_primitive else read

        return shape(step, [(column, value(column)) for column in columns], {"lookup": _only_lookup(step).columns})

    settings: Settings = {"lookups": {"lookup": lookup}}
    rejects = next((link for link in step.takers if link.connector == "REJECT"), None)
    if not rejects:
        step.write("tMap", settings | output(step.node.columns, added), step.node.columns)
        return
    unmatched = given(takes=is_inner and "lookup_misses", filter=not is_inner and Python("False"))
    outputs = given(matched=step.is_linked("FLOW") and {"takes": "rows"} | output(step.node.columns, added))
    written = step.write(
        "tMap", settings | {"outputs": outputs | {"unmatched": unmatched | output(rejects.columns, {})}}
    )
    step.outputs = {
        "FLOW": Rows(written, step.node.columns, "matched"),
        "REJECT": Rows(written, rejects.columns, "unmatched"),
    }
