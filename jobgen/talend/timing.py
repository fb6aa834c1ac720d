"""Talend runs a tFlowToIterate's passes, and a trigger from within a flow, before that flow has ended.

Here they wait for its end. So a flow is cut in two where that gives Talend's order, and otherwise it is a gap if the
steps that change places share something that one of them changes.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from jobgen.talend.design import ITERATE, LOOKUP, ROWS, RUN_IF, STEP_OK, TRIGGERS, Design, Node
from jobgen.talend.early_counts import ENDS_A_FLOW, without_comments
from jobgen.talend.mappers.iterations import ASSIGNED_VARIABLE
from jobgen.talend.mappers.registry import generic_name
from jobgen.talend.report import JobReport
from jobgen.talend.rewiring import BEFORE, hold_rows

_ANY = "*"
_MAKES_ROWS = re.compile("tNormalize|tSplitRow|tUnite|tJavaFlex|tRunJob|tParseRecordSet|tExtract(JSON|XML)")
_SQL_TARGET = re.compile(
    r"(?i)\b(?:into|update|delete\s+from|truncate(?:\s+table)?|table(?:\s+if[ a-z]+?exists)?)\s+(\S+)"
)
_SQL_SOURCE = re.compile(r"(?i)\b(?:from|join)\s+(\S+)")


@dataclass
class _Footprint:
    """What some nodes read and change, each as its kind and name."""

    reads: set[tuple[str, str]] = field(default_factory=set)
    changes: set[tuple[str, str]] = field(default_factory=set)

    @classmethod
    def of(cls, nodes: Iterable[Node], design: Design) -> "_Footprint":
        found = cls()
        for node in nodes:
            conditions = [link.parameters.values.get("CONDITION", "") for link in design.out_of(node, RUN_IF)]
            found._add_java(without_comments("\n".join([*node.texts(), *conditions])))
            found._add_settings(node)
        return found

    def _add_java(self, code: str) -> None:
        self.reads |= {("variable", name) for name in re.findall(r"\bcontext\.(\w+)", code)}
        self.changes |= {("variable", name) for name in ASSIGNED_VARIABLE.findall(code)}
        for call, key in re.findall(r'globalMap\s*\.\s*(\w+)\s*\(\s*(?:"([^"]*)"\s*[,)])?', code):
            (self.changes if call in ("put", "remove") else self.reads).add(("entry", key or _ANY))
        self.changes |= {("sequence", name or _ANY) for name in re.findall(r'[sS]equence\(\s*(?:"([^"]*)"\s*,)?', code)}

    def _add_settings(self, node: Node) -> None:
        name, values = generic_name(node.component), node.parameters.values
        self.changes |= {
            ("entry", row.get("KEY", "").strip('"')) for row in node.parameters.tables.get("VARIABLES", [])
        }
        if name == "tContextLoad":
            self.changes.add(("variable", _ANY))
        elif name in ("tRunJob", "tSystem"):
            self.changes |= {("table", _ANY), ("file", _ANY)}
        elif name in ("tDBOutput", "tDBSCD", "tCreateTable", "tDBBulkExec", "tDBOutputBulkExec"):
            self.changes.add(_table(values.get("TABLE", "")))
        elif name in ("tHashInput", "tHashOutput"):
            owner = (
                values.get("LIST", "")
                if values.get("LINK_WITH", str(name == "tHashInput")).lower() == "true"
                else node.id
            )
            (self.reads if name == "tHashInput" else self.changes).add(("hash", owner))
        query = values.get("QUERY", "")
        self.changes |= set(map(_table, _SQL_TARGET.findall(query)))
        self.reads |= set(map(_table, _SQL_SOURCE.findall(query)))
        if file := "".join(values.get("FILENAME", "").split()):
            is_read = name.startswith(("tFileInput", "tFileExist", "tFileProperties", "tFileRowCount"))
            (self.reads if is_read else self.changes).add(("file", file))

    def changed_for(self, other: "_Footprint") -> list[tuple[str, str]]:
        """What it changes that the other uses."""
        used = other.reads | other.changes
        return [
            (kind, each if name == _ANY else name)
            for kind, name in sorted(self.changes)
            for other_kind, each in sorted(used)
            if kind == other_kind and (name == each or _ANY in (name, each))
        ]

    def shared_with(self, other: "_Footprint") -> list[tuple[str, str]]:
        return self.changed_for(other) + other.changed_for(self)


def _table(text: str) -> tuple[str, str]:
    words = re.findall(r"\w+", text.partition("(")[0])
    return "table", _ANY if not words or re.search(r"\+|context|globalMap", text) else words[-1].lower()


def keep_order_of_events(design: Design, report: JobReport) -> None:
    for node in list(design.nodes):
        shared = _around_passes(design, node) if node.component == "tFlowToIterate" else []
        for kind, name in shared[:1]:
            report.gap("order: passes that run during their flow", node.id, f"Both use the {kind} {name}")
        shared = _around_trigger(design, node) if design.out_of(node, STEP_OK, RUN_IF) else []
        for kind, name in shared[:1]:
            report.gap("order: a trigger that fires during its flow", node.id, f"Both use the {kind} {name}")


def _started_by(design: Design, node: Node, *kinds: str) -> list[Node]:
    """All that its links of these kinds run."""
    found = list(dict.fromkeys(link.target for link in design.out_of(node, *kinds)))
    for each in found:
        onward = [link.target for link in design.out_of(each, ROWS, LOOKUP, ITERATE, BEFORE, *TRIGGERS)]
        feeding = [link.source for link in design.into(each, ROWS, LOOKUP)]
        found += [end for end in dict.fromkeys([*onward, *feeding]) if end not in found and end is not node]
    return found


def _around_passes(design: Design, loop: Node) -> list[tuple[str, str]]:
    flow = [each for each in _row_by_row(design, loop) if each is not loop]
    if all(_keeps_to_one_row(design, each) for each in design.flow_of(loop)):
        flow = [each for each in flow if loop not in design.reached_from(each, ROWS)]
    passes, rows = _Footprint.of(_started_by(design, loop, ITERATE), design), _Footprint.of(flow, design)
    # The values that a flow sets travel with each row to its pass.
    return passes.changed_for(rows) + [
        each for each in rows.changed_for(passes) if each[0] not in ("variable", "entry")
    ]


def _keeps_to_one_row(design: Design, node: Node) -> bool:
    if design.into(node, ROWS):
        return not _MAKES_ROWS.match(node.component) and not design.into(node, LOOKUP)
    values = node.parameters.values
    is_table = "true" in (values.get("USE_INTABLE"), values.get("USE_INLINECONTENT"))
    is_single = values.get("NB_ROWS", "1") == "1" and not is_table
    return node.component == "tFileProperties" or (node.component == "tFixedFlowInput" and is_single)


def _row_by_row(design: Design, loop: Node) -> Iterator[Node]:
    """The nodes that work on each row between two passes. A reader has taken its settings by then."""
    for node in design.running_with(loop, ENDS_A_FLOW):
        if design.into(node, ROWS) or node.component in ("tRowGenerator", "tFixedFlowInput"):
            yield node
        tables = () if node.data is None else node.data.findall("inputTables")
        reloaded = {each.get("name") for each in tables if each.get("lookupMode", "LOAD_ONCE") != "LOAD_ONCE"}
        for link in design.into(node, LOOKUP):
            yield from design.flow_of(link.source) if link.label in reloaded else ()


def _around_trigger(design: Design, source: Node) -> list[tuple[str, str]]:
    """A step that holds all its rows back gives them after the trigger. So do a tUnite's later inputs."""
    below = design.reached_from(source, ROWS)[1:]
    later = [each for each in below if _works_at_its_end(each)]
    for link in (link for each in (source, *below) for link in design.out_of(each, ROWS, ITERATE)):
        if link.target.component == "tUnite" and link is not design.into(link.target, ROWS)[-1]:
            later += [each for each in design.flow_of(link.target) if source not in design.reached_from(each, ROWS)]
        elif link.target.component == "tIterateToFlow":
            later += _started_by(design, link.target, ROWS)
    for holder in (each for each in below if each.component in ENDS_A_FLOW):
        if holder in design.reached_from(source, ROWS):
            rest = design.reached_from(holder, ROWS)
            # Talend has loaded all the subjob's lookups by then.
            loading = [
                end for each in rest for link in design.into(each, LOOKUP) for end in design.flow_of(link.source)
            ]
            later = [each for each in later if each not in rest] + loading
            hold_rows(design, design.into(holder, ROWS)[0], _head_of(design, source))
    triggered = _Footprint.of(_started_by(design, source, STEP_OK, RUN_IF), design)
    return triggered.shared_with(_Footprint.of(later, design))


def _works_at_its_end(node: Node) -> bool:
    """Talend's writers finish their file or last batch only then."""
    name = generic_name(node.component)
    return name in ("tJavaFlex", "tDBOutput") or name.startswith("tFileOutput")


def _head_of(design: Design, node: Node) -> Node:
    return next((each for each in design.flow_of(node) if not design.into(each, ROWS)), node)
