"""A Document column can as well be text if it is null, or holds only the XML that tRESTClient makes of JSON."""

import re
from dataclasses import replace

from jobgen.talend.design import LOOKUP, ROWS, TRIGGERS, Design, Node

# Java that makes a Document has no translation, so these only pass on the one that they take.
_PASSING = re.compile(
    "t(JavaRow|JavaFlex|LogRow|FilterRow|FilterColumns|Replicate|FlowToIterate|Unite|FileOutputDelimited|Die|Warn"
    "|WriteJSONField)"
)


def gives_document(client: Node, design: Design) -> bool:
    """Whether a tRESTClient's answer goes on in `body`, and not as text in `string`."""
    is_taken = any(link.connector == "RESPONSE" for link in design.out_of(client, ROWS, LOOKUP))
    converts = client.parameters.on("CONVERT_RESPONSE_TO_DOM", True)
    return is_taken and converts and client.parameters.get("ACCEPT_TYPE") != "*/*"


def retype_documents(design: Design) -> None:
    if any(_needs_document(node, name, design) for node in design.nodes for name in _documents(node)):
        return
    for schema in (schema for node in design.nodes for schema in node.schemas):
        schema.columns = tuple(
            replace(each, talend_type="String") if each.talend_type == "Document" else each for each in schema.columns
        )


def _documents(node: Node) -> set[str]:
    return {each.name for schema in node.schemas for each in schema.columns if each.talend_type == "Document"}


def _needs_document(node: Node, column: str, design: Design) -> bool:
    if node.component == "tRESTClient":
        is_json = node.parameters.get("ACCEPT_TYPE") == "application/json"
        makes_other = not (is_json and node.parameters.on("WRAP_JSON_RESPONSE", True))
        return gives_document(node, design) and (makes_other or _leads_to_request(node, design))
    if node.component == "tMap" and node.data is not None:
        copy = "" if node.parameters.on("ENABLE_AUTO_CONVERT_TYPE") else r"|\w+\.\w+"
        entries = (each for each in node.data.iter("mapperTableEntries") if each.get("name") == column)
        return not all(re.fullmatch(f"|null{copy}", each.get("expression", "").strip()) for each in entries)
    if node.component in ("tFixedFlowInput", "tExtractJSONFields", "tExtractXMLField"):
        rows = [row for table in node.parameters.tables.values() for row in table]
        sources = [row.get("VALUE", row.get("QUERY")) for row in rows if row.get("SCHEMA_COLUMN") == column]
        sources += [row.get(column) for row in rows]
        return node.parameters.values.get("USE_INLINECONTENT") == "true" or bool(set(sources) - {None, "", "null"})
    return not _PASSING.fullmatch(node.component)


def _leads_to_request(client: Node, design: Design) -> bool:
    """Whether its Document may become the body of another request."""
    reached = [client]
    for node in reached:
        for link in (each for each in design.links if each.source is node):
            if link.target.component == "tRESTClient" and any(each.talend_type == "Document" for each in link.columns):
                return True
            reached += [] if link.target in reached or link.kind in TRIGGERS else [link.target]
    return False
