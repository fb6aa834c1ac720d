"""Writes small Talend items, as Studio does."""

import json
from xml.etree.ElementTree import Element, SubElement, tostring

from jobgen.cli.importing import import_project

_STYLES = {"LOOKUP": 8, "MERGE": 10, "ITERATE": 7, "SUBJOB_OK": 1, "SUBJOB_ERROR": 4, "COMPONENT_OK": 3, "RUN_IF": 6}
_STYLES |= {"PARALLELIZE": 13, "SYNCHRONIZE": 12}
_PRIMITIVES = {"int": "Integer", "long": "Long", "double": "Double", "boolean": "Boolean"}


def text(value):
    """As a Java literal."""
    return json.dumps(str(value))


def _parameters(parent, values):
    for name, value in values.items():
        name = name.replace("__", ":")
        if isinstance(value, list):
            table = SubElement(parent, "elementParameter", field="TABLE", name=name)
            for key, cell in (pair for row in value for pair in row.items()):
                SubElement(table, "elementValue", elementRef=key, value=_stored(cell))
        else:
            field = "PASSWORD" if name.endswith(("PASS", "PASSWORD")) else "TEXT"
            SubElement(parent, "elementParameter", field=field, name=name, value=_stored(value))


def _stored(value):
    return str(value).lower() if isinstance(value, bool) else str(value)


def _schema(node, connector, name, columns):
    """`columns` is like `id int key=true, name, price BigDecimal precision=2`."""
    metadata = SubElement(node, "metadata", connector=connector, name=name)
    for column in filter(None, columns.split(", ")):
        label, type, *options = [*column.split(), "String"][: max(2, len(column.split()))]
        more = dict(option.split("=", 1) for option in options)
        more |= {"pattern": text(more["pattern"].replace("~", " "))} if "pattern" in more else {}
        nullable = _stored(type not in _PRIMITIVES)
        SubElement(metadata, "column", name=label, type=f"id_{_PRIMITIVES.get(type, type)}", nullable=nullable, **more)


class Job:
    def __init__(self, name="Job", version="0.1", folder="process", root="talendfile:ProcessType", **settings):
        self.name, self.version, self.folder = name, version, folder
        self.root = Element(root, defaultContext="Default")
        self.state = {}
        self._nodes = {}
        _parameters(SubElement(self.root, "parameters"), settings)

    def context(self, name="Default", group="", **values):
        """Each value is a text, or a type and a text."""
        context = SubElement(self.root, "context", name=name)
        for key, value in values.items():
            type, value = value if isinstance(value, tuple) else ("String", value)
            SubElement(context, "contextParameter", name=key, type=f"id_{type}", value=value, repositoryContextId=group)
        return self

    def node(self, id, columns="", component=None, tag="node", reject=None, **values):
        node = self._nodes[id] = SubElement(self.root, tag, componentName=component or id.rpartition("_")[0])
        _parameters(node, {"UNIQUE_NAME": id, **values})
        _schema(node, "FLOW", id, columns)
        if reject:
            _schema(node, "REJECT", "REJECT", reject)
        return self

    def schema(self, id, connector, columns):
        _schema(self._nodes[id], connector, connector, columns)
        return self

    def rows(self, id, columns, *rows):
        """A tFixedFlowInput, whose values are Java."""
        names = [column.split()[0] for column in columns.split(", ")]
        table = [dict(zip(names, row, strict=True)) for row in rows]
        return self.node(id, columns, USE_INTABLE=True, INTABLE=table)

    def prints(self, id, java):
        return self.node(id, CODE=f"System.out.println({java});")

    def table(self, id, kind, name, columns=None, entries=None, **attributes):
        """One of a tMap's tables."""
        node = self._nodes[id]
        data = node.find("nodeData")
        table = SubElement(
            SubElement(node, "nodeData") if data is None else data, f"{kind}Tables", attributes, name=name
        )
        for column, expression in (entries or {}).items():
            label, _, type = column.partition(" ")
            SubElement(
                table, "mapperTableEntries", name=label, expression=expression, type=f"id_{type}", nullable="true"
            )
        if columns:
            _schema(node, "FLOW", name, columns)
        return self

    def link(self, source, target, kind="FLOW", label=None, **values):
        label = label or f"row{len(self.root.findall('connection')) + 1}"
        connector = "FLOW" if kind in ("LOOKUP", "MERGE") else kind
        style = str(_STYLES.get(kind, 0))
        attributes = {"source": source, "target": target, "label": label, "metaname": label, "lineStyle": style}
        _parameters(SubElement(self.root, "connection", attributes, connectorName=connector), values)
        return self

    def chain(self, *ids, kind="FLOW"):
        for source, target in zip(ids, ids[1:], strict=False):  # noqa: RUF007
            self.link(source, target, kind)
        return self

    def files(self):
        stem, about = f"{self.folder}/{self.name}_{self.version}", Element("xmi:XMI")
        SubElement(about, "TalendProperties:Property", id=f"_{self.name}", label=self.name, version=self.version)
        SubElement(about, "TalendProperties:ItemState", self.state)
        return {f"{stem}.item": tostring(self.root), f"{stem}.properties": tostring(about)}


def write_items(project, *jobs, files=None):
    source = project.root.parent / "talend"
    for name, content in [*(pair for job in jobs for pair in job.files().items()), *(files or {}).items()]:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return source


def report_of(project):
    return {job["job"]: job for job in json.loads((project.root / "import-report.json").read_text())["jobs"]}


def imported(project, *jobs, files=None, ready=True):
    """Imports them, and gives the report's entries by job."""
    import_project(write_items(project, *jobs, files=files), project.root, overwrite=False)
    report = report_of(project)
    if ready:
        assert not [gap for job in report.values() for gap in job["gaps"]]
    return report


def definition(project, path="Job.yaml"):
    return (project.root / "jobdefs" / path).read_text("utf-8")
