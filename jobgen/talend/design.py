"""A job as Talend's Studio shows it: nodes with their parameters and schemas, and the links between them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from jobgen.talend.columns import Columns, read_columns

Table = list[dict[str, str]]

ROWS, LOOKUP, ITERATE = "rows", "lookup", "iterate"
SUBJOB_OK, SUBJOB_ERROR, STEP_OK, STEP_ERROR, RUN_IF = "subjob ok", "subjob error", "ok", "error", "if"
PARALLEL, SYNCHRONIZE = "parallel", "synchronize"
TRIGGERS = (SUBJOB_OK, SUBJOB_ERROR, STEP_OK, STEP_ERROR, RUN_IF, PARALLEL, SYNCHRONIZE)
_LINE_STYLES = {"0": ROWS, "10": ROWS, "8": LOOKUP, "7": ITERATE, "1": SUBJOB_OK, "4": SUBJOB_ERROR} | {
    "3": STEP_OK,
    "5": STEP_ERROR,
    "6": RUN_IF,
    "12": SYNCHRONIZE,
    "13": PARALLEL,
}
_FOR_DISPLAY = ("LABEL", "TECHNICAL", "IMAGE", "EXTERNAL", "COLOR", "GUESS_SCHEMA", "MAPPING_TYPE", "BUTTON")


@dataclass
class Parameters:
    """It notes which have been read, so that none is passed over unnoticed."""

    values: dict[str, str] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    passwords: set[str] = field(default_factory=set)
    read: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, elements: Iterable[Element]) -> Parameters:
        found = cls()
        for element in elements:
            name, kind = element.get("name", ""), element.get("field")
            if kind == "TABLE":
                found.tables[name] = _table(element)
            elif name:
                found.values[name] = element.get("value", "")
            if kind == "PASSWORD":
                found.passwords.add(name)
            elif kind in _FOR_DISPLAY:
                found.read.add(name)
        return found

    def get(self, name: str, default: str = "") -> str:
        self.read.add(name)
        return self.values.get(name, default).strip()

    def on(self, name: str, default: bool = False) -> bool:
        return self.get(name, str(default)).lower() == "true"

    def table(self, name: str) -> Table:
        self.read.add(name)
        return self.tables.get(name, [])

    def ticked(self, table: str, box: str) -> list[str]:
        """In a table with a row for each column, the columns whose box is ticked."""
        return [row.get("SCHEMA_COLUMN", "") for row in self.table(table) if row.get(box) == "true"]

    def unread(self) -> list[str]:
        """Those that nothing has read, and that are not empty or switched off."""
        unread = [name for name, value in self.values.items() if value.strip() not in ("", '""', "false")]
        return [name for name in (*unread, *filter(self.tables.get, self.tables)) if name not in self.read]


def _table(element: Element) -> Table:
    rows: Table = []
    for cell in element.findall("elementValue"):
        name, value = cell.get("elementRef", ""), cell.get("value", "")
        if cell.get("hexValue") == "true":
            value = bytes.fromhex(value).decode(errors="replace")
        if not rows or name in rows[-1]:
            rows.append({})
        rows[-1][name] = value.strip()
    return rows


@dataclass
class Metadata:
    connector: str
    name: str
    columns: Columns
    label: str = ""


@dataclass(eq=False)
class Node:
    component: str
    id: str
    parameters: Parameters = field(default_factory=Parameters)
    schemas: list[Metadata] = field(default_factory=list)
    data: Element | None = None
    """tMap's tables."""

    @property
    def columns(self) -> Columns:
        main = [each for each in self.schemas if each.connector not in ("REJECT", "DUPLICATE")] or self.schemas
        return main[0].columns if main else ()

    def texts(self) -> Iterator[str]:
        """All that may be Java."""
        yield from self.parameters.values.values()
        yield from (cell for table in self.parameters.tables.values() for row in table for cell in row.values())
        for element in () if self.data is None else self.data.iter():
            yield from (element.get("expression", ""), element.get("expressionFilter", ""))


@dataclass(eq=False)
class Link:
    kind: str
    source: Node
    target: Node
    label: str = ""
    connector: str = "FLOW"
    schema_name: str = ""
    parameters: Parameters = field(default_factory=Parameters)
    merge_order: int = 0
    source_label: str = ""
    """Its source's name for it, where that is not its label."""

    @property
    def output(self) -> str:
        return self.source_label or self.label

    @property
    def columns(self) -> Columns:
        fitting = [each for each in self.source.schemas if each.connector == self.connector] or self.source.schemas
        named = [each for name in (self.schema_name, self.output) for each in fitting if each.name == name]
        return (named or fitting)[0].columns if fitting else ()


@dataclass
class Design:
    nodes: list[Node]
    links: list[Link]
    parameters: Parameters
    titles: dict[str, str]
    """Of subjobs, by the id of their first node."""
    notes: list[str]

    def into(self, node: Node, *kinds: str) -> list[Link]:
        found = [link for link in self.links if link.target is node and link.kind in kinds]
        return sorted(found, key=lambda link: link.merge_order)

    def out_of(self, node: Node, *kinds: str) -> list[Link]:
        return [link for link in self.links if link.source is node and link.kind in kinds]

    def flow_of(self, node: Node) -> list[Node]:
        """Those that rows join to it, but not as a lookup."""
        return self.running_with(node, ())

    def running_with(self, node: Node, ends_of_flows: tuple[str, ...]) -> list[Node]:
        """The same, short of these components."""
        found = [node]
        for each in found:
            ends = [
                end for link in (*self.into(each, ROWS), *self.out_of(each, ROWS)) for end in (link.source, link.target)
            ]
            found += [end for end in dict.fromkeys(ends) if end not in found and end.component not in ends_of_flows]
        return found

    def reached_from(self, node: Node, *kinds: str) -> list[Node]:
        """It, and those that such links lead to."""
        found = [node]
        for each in found:
            found += [
                end for end in dict.fromkeys(link.target for link in self.out_of(each, *kinds)) if end not in found
            ]
        return found

    def node(self, id: str) -> Node | None:
        return next((node for node in self.nodes if node.id == id), None)

    def remove(self, nodes: Iterable[Node]) -> None:
        gone = set(nodes)
        self.nodes = [node for node in self.nodes if node not in gone]
        self.links = [link for link in self.links if link.source not in gone and link.target not in gone]


def read_design(process: Element) -> Design:
    nodes = {node.id: node for node in map(_node, [*process.findall("node"), *process.findall("jobletNodes")])}
    links = []
    for element in sorted(process.findall("connection"), key=lambda each: _order(each.get("outputId"))):
        source, target = nodes.get(element.get("source", "")), nodes.get(element.get("target", ""))
        parameters = Parameters.of(element.findall("elementParameter"))
        if source and target and parameters.on("ACTIVATE", True):
            connector = element.get("connectorName", "FLOW")
            kind = _LINE_STYLES.get(element.get("lineStyle", "0"), connector)
            label, schema, order = element.get("label", ""), element.get("metaname", ""), element.get("mergeOrder")
            links.append(Link(kind, source, target, label, connector, schema, parameters, _order(order)))
    boxes = [Parameters.of(element.findall("elementParameter")) for element in process.findall("subjob")]
    return Design(
        list(nodes.values()),
        links,
        Parameters.of(process.findall("parameters/elementParameter")),
        {box.get("UNIQUE_NAME"): box.get("SUBJOB_TITLE") for box in boxes if box.on("SHOW_SUBJOB_TITLE")},
        [text for note in process.findall("note") if (text := note.get("text", "").strip())],
    )


def _order(text: str | None) -> int:
    return int(text) if text and text.isdecimal() else 0


def _node(element: Element) -> Node:
    parameters = Parameters.of(element.findall("elementParameter"))
    schemas = [
        Metadata(each.get("connector", "FLOW"), each.get("name", ""), read_columns(each), each.get("label", ""))
        for each in element.findall("metadata")
    ]
    component = element.get("componentName", "")
    return Node(component, parameters.get("UNIQUE_NAME") or component, parameters, schemas, element.find("nodeData"))
