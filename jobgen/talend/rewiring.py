"""Changes a design until each of its parts has a counterpart in a definition."""

from jobgen.talend.columns import names
from jobgen.talend.design import ITERATE, LOOKUP, ROWS, Design, Link, Metadata, Node, Parameters
from jobgen.talend.mappers import needs_rows
from jobgen.talend.mappers.registry import generic_name
from jobgen.talend.report import JobReport

BEFORE = "before"
"""The kind of link from a loop to the flow that needs all its rows."""
_ACTIONS = ("tDBRow", "tSetGlobalVar", "tWarn", "tMsgBox", "tSleep", "tFileCopy", "tFileDelete", "tSendMail")
_READERS = ("tDBInput", "tFixedFlowInput", "tRowGenerator", "tHashInput", "tFileInput")
_TMAP_TAGS = {"inputTrees": "inputTables", "outputTrees": "outputTables", "nodes": "mapperTableEntries"}


def make_node(component: str, id: str, schema: Metadata | None = None, **values: str) -> Node:
    return Node(component, id, Parameters(values), [schema] if schema else [])


def drop_what_never_runs(design: Design, report: JobReport) -> None:
    off = [node for node in design.nodes if not node.parameters.on("ACTIVATE", True)]
    for node in off:
        for link in design.into(node, ROWS)[:1]:
            for onward in design.out_of(node, ROWS, LOOKUP):
                if set(names(onward.columns)) <= set(names(link.columns)):  # Talend passes the rows through it
                    onward.source, onward.connector, onward.schema_name = link.source, link.connector, link.schema_name
                    onward.source_label = link.source_label or link.label
                elif onward.target not in off and link.source not in off:
                    report.gap("link: rows through a deactivated step", node.id, onward.label)
    design.remove(off)
    while starved := [node for node in design.nodes if needs_rows(node) and not design.into(node, ROWS)]:
        off += starved
        design.remove(starved)
    if off:
        report.note(f"Left out, as they are deactivated or get no rows: {', '.join(node.id for node in off)}.")


def make_flat_xml_maps_plain(design: Design) -> None:
    """A tXMLMap with no Document, lookup or error output does what a tMap does."""
    for node in design.nodes:
        if node.component != "tXMLMap" or node.data is None or node.data.find("outputTrees") is None:
            continue
        has_more = any(each.get("type") == "id_Document" or each.get("errorReject") for each in node.data.iter())
        if has_more or len(node.data.findall("inputTrees")) != 1:
            continue
        node.component = "tMap"
        node.parameters.get("KEEP_ORDER_FOR_DOCUMENT")
        for each in node.data.iter():
            each.tag = _TMAP_TAGS.get(each.tag, each.tag)
            each.attrib.setdefault("nullable", "true")


def add_missing_iterations(design: Design) -> None:
    """An iterate link from a reader fires for each of its rows."""
    for node in list(design.nodes):
        loops = design.out_of(node, ITERATE)
        if loops and generic_name(node.component).startswith(_READERS) and not design.out_of(node, ROWS, LOOKUP):
            iteration = make_node("tFlowToIterate", f"{node.id}_rows")
            design.nodes.append(iteration)
            design.links.append(Link(ROWS, node, iteration, node.id))
            for link in loops:
                link.source = iteration


def start_flows_of_actions(design: Design) -> None:
    """An action at the head of a flow runs once, and gives one row of unset values."""
    for node in list(design.nodes):
        gives_rows = node.columns and design.out_of(node, ROWS, LOOKUP) and not design.into(node, ROWS)
        if gives_rows and generic_name(node.component) in _ACTIONS:
            source = make_node("tFixedFlowInput", f"{node.id}_row", Metadata("FLOW", "", node.columns))
            design.nodes.insert(design.nodes.index(node), source)
            for link in design.links:
                link.target = source if link.target is node else link.target
            design.links.append(Link(ROWS, source, node, source.id))


def hold_rows_of_loops(design: Design) -> None:
    """A tUnite takes the rows of all the passes of a loop above it, so they wait for it in a hash."""
    for unite in [node for node in design.nodes if node.component == "tUnite"]:
        for link in design.into(unite, ROWS):
            if loop := _outermost_loop(design, link.source):
                hold_rows(design, link, loop)


def hold_rows(design: Design, link: Link, first: Node) -> None:
    """The link's rows go on only when all that `first` starts has ended."""
    schema, id = Metadata("FLOW", "", link.columns), f"{link.target.id}_{link.label}"
    writer = make_node("tHashOutput", id, schema)
    reader = make_node("tHashInput", f"{id}_all", schema, LIST=id, RELEASE_CACHE="true")
    design.nodes += [writer, reader]
    design.links += [
        Link(ROWS, reader, link.target, link.label, merge_order=link.merge_order),
        Link(BEFORE, first, reader),
    ]
    link.target = writer


def _outermost_loop(design: Design, node: Node) -> Node | None:
    """The first node of the chain that leads here, if that chain has an iterate link."""
    seen, is_loop = {node}, False
    while (links := design.into(node, ROWS, ITERATE)) and node.component not in ("tUnite", "tIterateToFlow"):
        is_loop |= links[0].kind == ITERATE
        if (node := links[0].source) in seen:
            return None
        seen.add(node)
    return node if is_loop else None
