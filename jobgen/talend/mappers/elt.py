"""tELTMap with its inputs and its output, which together are one INSERT ... SELECT."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from jobgen.talend.design import Design, Link, Node
from jobgen.talend.java import Gap
from jobgen.talend.mappers.database_access import ADDRESS, target_of
from jobgen.talend.mappers.registry import DRIVERS, mapper
from jobgen.talend.translation import Translation

_MAPS = {f"tELT{vendor}Map": DRIVERS[vendor] for vendor in ("Mysql", "Postgresql")}
_TABLE = "TABLE"
_JOINS = {f"{kind}_JOIN" for kind in ("INNER", "LEFT_OUTER", "RIGHT_OUTER", "FULL_OUTER", "CROSS")}
_COMPARISON = re.compile(r"[<>!]?=|<>?|>|(NOT )?(LIKE|IN|BETWEEN)|IS( NOT)? NULL")
_PIECE = re.compile(r"'[^']*'|\w+(\.\w+)*")


@dataclass(eq=False)
class _Statement(Node):
    """A map that has taken in the nodes around it. It has its output's id, which names the counts in globalMap."""

    sources: dict[str, Node] = field(default_factory=dict)
    """By the name of their link, which is their table's."""
    target: Link | None = None


def fold_elt_maps(design: Design) -> None:
    for node in [each for each in design.nodes if each.component in _MAPS]:
        inputs, outputs = design.into(node, _TABLE), design.out_of(node, _TABLE)
        sources, kind = {link.label: link.source for link in inputs}, node.component.removesuffix("Map")
        others = [link for link in design.links if link not in inputs and link not in outputs]
        if (
            [link.target.component for link in outputs] != [f"{kind}Output"]
            or {each.component for each in sources.values()} != {f"{kind}Input"}
            or any(end in sources.values() for link in others for end in (link.source, link.target))
            or any(link.target is outputs[0].target for link in others)
        ):
            continue
        output = outputs[0].target
        folded = _Statement(node.component, output.id, node.parameters, output.schemas, node.data, sources, outputs[0])
        folded.parameters.values |= output.parameters.values
        folded.parameters.tables |= output.parameters.tables
        folded.parameters.read |= output.parameters.read
        design.nodes[design.nodes.index(node)] = folded
        for link in others:
            link.source, link.target = (folded if end in (node, output) else end for end in (link.source, link.target))
        design.remove([node, output, *sources.values()])


@mapper(*_MAPS, irrelevant=f"{ADDRESS} LINK_STYLE PREVIEW WHERE_CLAUSE DIFFERENT_TABLE_NAME ELT_SCHEMA_NAME")
def elt_map(step: Translation) -> None:
    node = step.node
    if not isinstance(node, _Statement) or not node.target or node.data is None:
        raise Gap("tELTMap: not one output from plain tables", node.id)
    step.choice("DATA_ACTION", {"INSERT": None})
    step.choice("TABLE_ACTION", {"NONE": None}, "NONE")
    if any(f'{node.id}_NB_LINE"' in text for each in step.job.design.nodes for text in each.texts()):
        raise Gap("globalMap: NB_LINE", "Talend counts the rows, and tDBRow its statements. Read NB_LINE_INSERTED.")
    outputs = [each for each in node.data.findall("OutputTables") if each.get("tableName") == node.target.label]
    if len(outputs) != 1 or not node.columns:
        raise Gap("tELTMap: not one output from plain tables", node.id)
    sql = _Sql(node, node.data.findall("InputTables"))
    if step.on("USE_DIFFERENT_TABLE"):
        step.parameters.read.add("ELT_TABLE_NAME")
        table = sql.in_schema(node, step.parameters.get("DIFFERENT_TABLE_NAME"))
    else:
        table = sql.table(node, node.target.label)
    columns = ", ".join(sql.name(column.stored_name) for column in node.columns)
    query = r"\n".join([f"insert into {table} ({columns})", *sql.select(outputs[0])])
    step.write("tDBRow", target_of(step, sql.driver) | {"query": step.sql(f'"{query}"', sql.driver)})
    step.job.report.note(f"{node.id} does not print its statement and its count of rows, as Talend does.")


class _Sql:
    """Writes what stands between the quotes of a Java string, as Talend's map does."""

    def __init__(self, node: _Statement, inputs: list[Element]) -> None:
        self._sources, self._inputs = node.sources, inputs
        self.driver = _MAPS[node.component]
        columns = [column for each in node.sources.values() for column in each.columns]
        if renamed := [column.name for column in columns if column.stored_name != column.name]:
            raise Gap("tELTMap: a column with another name in its table", ", ".join(renamed))
        self._names = {column.stored_name for column in (*columns, *node.columns)}
        self._names |= {part for each in inputs for part in each.get("name", "").split(".")}

    def name(self, name: str) -> str:
        return rf"\"{name}\"" if self.driver == "postgresql" else name

    def in_schema(self, node: Node, table: str) -> str:
        """`table` is Java."""
        schema = node.parameters.get("ELT_SCHEMA_NAME")
        parts = [table] if schema in ("", '""') else [schema, table]
        return ".".join(self.name(f'" + ({each}) + "') for each in parts)

    def table(self, node: Node, label: str) -> str:
        """Talend takes the name from the link or from the node, by its version, so the two must agree."""
        table, schema = (node.parameters.get(f"ELT_{part}_NAME") for part in ("TABLE", "SCHEMA"))
        if table == '""' and re.fullmatch(r"\w+", label):  # which works only where the link names it
            table = f'"{label}"'
        if label not in (table.strip('"'), ".".join(each.strip('"') for each in (schema, table))):
            raise Gap("tELTMap: a link and its table have different names", f"{label}, {table}")
        return self.in_schema(node, table)

    def select(self, output: Element) -> Iterator[str]:
        values = [self._expression(each.get("expression", "")) for each in output.findall("DBMapperTableEntries")]
        if not all(values):
            raise Gap("tELTMap: a column with no expression", output.get("name", ""))
        yield "select " + r",\n  ".join(values)
        yield from self._tables()
        filters = [(each.get("filterKind"), each.get("expression", "")) for each in output.findall("FilterEntries")]
        texts = [(kind == "OTHER_FILTER", self._expression(text)) for kind, text in filters if text.strip()]
        tests = [test for each in self._inputs for test in self._tests(each, joining=False)]
        tests += [text for is_other, text in texts if not is_other]
        joined = [text for text in tests if re.match(r"(?i)(and|or)\b", text)]  # Talend puts these last, as they are
        if tests:
            yield r"\n  ".join(["where " + r"\n  and ".join(each for each in tests if each not in joined), *joined])
        yield from (text for is_other, text in texts if is_other)

    def _tables(self) -> Iterator[str]:
        declared = list(map(self._declared, self._inputs))
        joins = [each.get("joinType") or "NO_JOIN" for each in self._inputs[1:]]
        if set(joins) <= {"NO_JOIN"}:
            yield f"from {', '.join(declared)}"
            return
        yield f"from {declared[0]}"
        for join, table, element in zip(joins, declared[1:], self._inputs[1:], strict=True):
            tests = " and ".join(self._tests(element, joining=True))
            if join not in _JOINS or bool(tests) == (join == "CROSS_JOIN"):
                raise Gap("tELTMap: a join that Talend cannot write", element.get("name", ""))
            yield f"{join.lower().replace('_', ' ')} {table}{tests and f' on {tests}'}"

    def _declared(self, table: Element) -> str:
        if not (source := self._sources.get(label := table.get("tableName", ""))):
            raise Gap("tELTMap: not one output from plain tables", label)
        alias = table.get("alias")
        return self.table(source, label) + (f" {self.name(alias)}" if alias else "")

    def _tests(self, table: Element, *, joining: bool) -> Iterator[str]:
        for entry in table.findall("DBMapperTableEntries"):
            if (operator := entry.get("operator", "").strip()) and (entry.get("join") == "true") == joining:
                if not _COMPARISON.fullmatch(operator):
                    raise Gap("tELTMap: an operator", operator)
                column = self._expression(f"{table.get('name')}.{entry.get('name')}")
                yield f"{column} {operator.lower()} {self._expression(entry.get('expression', ''))}".strip()

    def _expression(self, text: str) -> str:
        if re.search(r'["\\]|--|#|globalMap', text):  # each version escapes these in its own way, on one line
            raise Gap("tELTMap: Java or a comment in an expression", text)
        return _PIECE.sub(self._piece, re.sub(r"[\r\n]", " ", text.strip()))

    def _piece(self, found: re.Match[str]) -> str:
        text = found[0]
        if self.driver == "mysql":
            return re.sub(r"\bcontext\.\w+", r'" + \g<0> + "', text)
        # For PostgreSQL, Talend puts quotes around each name that it knows, even inside a text, and around a variable.
        if "context." in text or (text[0] == "'" and self._names & set(re.findall(r"\w+", text))):
            raise Gap("tELTMap: a variable, or a name inside a text", text)
        return ".".join(self.name(part) if part in self._names else part for part in text.split("."))
