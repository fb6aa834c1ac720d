"""The settings that say where the rows and fields of a document are."""

from typing import Any, Literal

from jobgen.components.api import Call, PlannedStep, StepWriter, Text, setting
from jobgen.components.files.parsing import HasSchema
from jobgen.components.rows.common import faults_at
from jobgen.runtime.documents.json_as_xml import JsonAsXmlRows
from jobgen.runtime.documents.json_lists import JsonLists
from jobgen.runtime.documents.json_path import FULL_JSONPATH
from jobgen.runtime.documents.json_rows import JsonRows
from jobgen.runtime.documents.xml_rows import FULL_XPATH, XmlRows


class Paths(HasSchema):
    loop: Text
    paths: dict[Text, Text] = setting(
        "A column's path, from its row's node, as `column: path`. By default the column's name.", {}
    )

    @property
    def selection(self) -> type[JsonRows | XmlRows]:
        raise NotImplementedError

    def keywords(self) -> dict[str, Any]:
        return {"paths": self.paths or None}

    def check_paths(self, step: PlannedStep) -> None:
        schema = self.columns.schema
        with faults_at(self.where("loop")):
            self.selection(schema, self.loop)
        for column, path in zip(step.pick(self.paths, schema, step.id), self.paths.values(), strict=True):
            with faults_at(path.location):
                self.selection((column,), self.loop, paths={column.name: path})

    def selected(self, step: StepWriter) -> Call:
        if self.selection(self.columns.schema, self.loop, **self.keywords()).needs_library:
            step.script.module.loads.add(FULL_JSONPATH if self.selection is JsonRows else FULL_XPATH)
        return Call(self.selection, self.columns, self.loop, **self.keywords())


class JsonPaths(Paths):
    loop: Text = setting("The JSONPath of the rows. By default the document, or each item if it is a list.", "$")
    several: Literal["refuse", "first", "list"] = setting(
        "If a column's path finds several values: a bad row, or the first. With `list`, as in Talend, a path with a "
        "wildcard or filter always gives a list.",
        "refuse",
    )
    keep_empty_text: bool = setting('In a string column, `""` is empty text and not null.', True)
    read_by: Literal["jsonpath", "xpath", "lists"] = setting(
        "Talend's other ways to read, which hold each document in memory. With `xpath`, the paths are XPath. With "
        "`lists` there is no loop: each column's path finds a list, and a row takes one value of each.",
        "jsonpath",
    )

    @property
    def selection(self) -> type[JsonRows | XmlRows]:
        return JsonAsXmlRows if self.read_by == "xpath" else JsonLists if self.read_by == "lists" else JsonRows

    def keywords(self) -> dict[str, Any]:
        return super().keywords() | ({} if self.read_by == "lists" else {"several": self.several})

    def check_paths(self, step: PlannedStep) -> None:
        if self.read_by == "xpath" and self.several == "list":
            step.fault(self.where("several"), "`several: list` is only for JSONPath")
        for key in filter(self.given, ("loop", "several") if self.read_by == "lists" else ()):
            step.fault(self.where(key), f"`read_by: lists` has no `{key}`")
        super().check_paths(step)


class XmlPaths(Paths):
    loop: Text = setting("The XPath of the elements that are rows.")
    several: Literal["refuse", "first"] = setting(
        "If a column's path finds several values: a bad row or, as in Talend, the first.", "refuse"
    )
    namespaces: dict[str, str] = setting("The URI of each prefix in the paths. By default the document's own.", {})
    as_xml: list[Text] = setting("The string columns that take their element's markup, not its text.", [])

    @property
    def selection(self) -> type[XmlRows]:
        return XmlRows

    def keywords(self) -> dict[str, Any]:
        return super().keywords() | {
            "several": self.several,
            "namespaces": self.namespaces or None,
            "as_xml": self.as_xml,
        }

    def check_paths(self, step: PlannedStep) -> None:
        super().check_paths(step)
        for name, column in zip(self.as_xml, step.pick(self.as_xml, self.columns.schema, step.id), strict=True):
            if column.type not in ("string", "object", "bytes"):
                step.fault(name.location, f"{name} is {column.type}, which cannot hold markup")
