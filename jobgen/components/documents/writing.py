import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator

from jobgen.components.api import (
    BadRows,
    Call,
    Column,
    Does,
    FilePath,
    Flag,
    PlannedStep,
    Positive,
    Schema,
    Sink,
    StepWriter,
    Template,
    Text,
    Touches,
    setting,
)
from jobgen.components.files.parsing import DatePattern, Encoding
from jobgen.runtime.documents.json_output import JsonMarkup, TalendJsonMarkup
from jobgen.runtime.documents.output import DocumentOutput
from jobgen.runtime.documents.xml_output import TalendXmlMarkup, XmlMarkup
from jobgen.runtime.documents.xml_path import NAME


def name_fault(name: str) -> str | None:
    return None if re.fullmatch(NAME, name) else f"{name!r} cannot be a name in XML"


def _xml_name(name: str) -> str:
    if fault := name_fault(name):
        raise ValueError(fault)
    return name


_XmlName = Annotated[str, AfterValidator(_xml_name)]


class Output(BadRows, Sink):
    shorthand = "file"
    publishes = ("NB_LINE", "NB_LINE_REJECTED", "FILE_NAME")
    touches = Touches(file=Does.WRITES_FILE)

    file: FilePath = setting("The file to write. A name that ends in `.gz` is compressed.")
    date_pattern: DatePattern | None = setting("For date columns without a pattern. By default ISO 8601.", None)
    split_every: Positive | None = setting("Write numbered files of this many rows each.", None)
    fail_if_exists: bool = setting("Fail if the file exists.", False)
    create_folders: bool = setting("Create missing folders.", True)
    delete_if_empty: bool = setting("With no rows, leave no file.", False)

    def written(self, *keys: str) -> dict[str, Any]:
        return {key: getattr(self, key) for key in keys if self.given(key)}

    def markup(self, schema: Schema) -> Call:
        raise NotImplementedError

    def _writes_as_usual(self, column: Column, schema: Schema) -> bool:
        if column.type in ("date", "datetime"):
            return bool(column.pattern or (column.type == "date" and not self.date_pattern))
        return column.type != "double" or self.markup(schema).function not in (TalendJsonMarkup, TalendXmlMarkup)

    def emit(self, step: StepWriter) -> None:
        settings = self.written(
            "encoding", "append", "split_every", "fail_if_exists", "create_folders", "delete_if_empty"
        )
        writer = step.open(DocumentOutput, self.file, self.markup(step.row.schema), **settings, reject=step.rejects())
        step.hand_over(writer, lambda column: not step.rejects() and self._writes_as_usual(column, step.row.schema))
        step.send(step.row)


class FileOutputJSON(Output):
    """Writes each row as a JSON object, in UTF-8, and passes it on. The file changes only if the flow succeeds.

    Decimals keep all their digits, and an object column may hold nested lists and mappings. Unlike Talend's, it writes
    a plain list unless `root` is set, with the names in the schema's order.

    ```yaml
    - tFixedFlowInput:
        values: {city: "Cluj"}
    - tFileOutputJSON: out/cities.json
    ```
    """

    name = "tFileOutputJSON"

    root: Template | None = setting("Put the list in an object, under this name. Talend's is `data`.", None)
    lines: bool | None = setting(
        "Write JSON Lines: an object on each line, and no list. By default for a .jsonl or .ndjson file.", None
    )
    append: Flag = setting("Add to a file of JSON Lines.", "false")
    nulls: Literal["write", "omit"] = setting("Whether a null is written, or its name is left out.", "write")
    layout: Literal["rows", "talend"] = setting(
        "`talend` gives Talend's bytes: one line, with the names in the order of a Java hash table.", "rows"
    )

    def plan(self, step: PlannedStep) -> Schema:
        if self.lines is None and self.layout != "talend" and not self.root:
            self.lines = self.file.text.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson"))
        if self.layout == "talend" and (self.lines or self.nulls == "omit"):
            step.fault(self.where("layout"), "Talend's layout has neither `lines` nor `nulls: omit`")
        if self.lines and self.root:
            step.fault(self.where("root"), "JSON Lines have no `root`")
        if self.append.constant is not False and (not self.lines or self.split_every or self.fail_if_exists):
            step.fault(
                self.where("append"), "`append` needs `lines: true`, and neither `split_every` nor `fail_if_exists`"
            )
        return step.input

    def markup(self, schema: Schema) -> Call:
        if self.layout == "talend":
            return Call(TalendJsonMarkup, schema, **self.written("root", "date_pattern"))
        return Call(JsonMarkup, schema, lines=bool(self.lines), **self.written("root", "nulls", "date_pattern"))


class FileOutputXML(Output):
    """Writes each row as an XML element, and passes it on. The file changes only if the flow succeeds.

    Unlike Talend's, it writes UTF-8, leaves out a null, and always escapes text. A row with a control character that
    XML cannot hold is a bad row.

    ```yaml
    - tFixedFlowInput:
        values: {id: 1, city: "Cluj"}
    - tFileOutputXML:
        file: out/cities.xml
        root: shops
        row: shop
        attributes: [id]
    ```
    """

    name = "tFileOutputXML"

    root: _XmlName | list[_XmlName] = setting("The root element, or a list of nested ones.", "root")
    row: _XmlName = setting("Each row's element.", "row")
    attributes: list[Text] = setting("The columns that are attributes of it. The others are its children.", [])
    group_by: dict[Text, _XmlName] = setting(
        "As `column: attribute`: rows that follow each other with one value go in an element of the column's name, "
        "which holds the value in that attribute.",
        {},
    )
    namespace: str | None = setting("The URI of the elements' namespace.", None)
    nulls: Literal["omit", "empty"] = setting("Whether a null is left out or, as in Talend, written empty.", "omit")
    encoding: Encoding = setting("The file's encoding. A character that it lacks is written as a reference.", "utf-8")
    layout: Literal["indented", "talend"] = setting(
        "`talend` gives Talend's bytes: no indent, Java's doubles, and text that is a CDATA section left as one.",
        "indented",
    )

    def plan(self, step: PlannedStep) -> Schema:
        step.pick([*self.attributes, *self.group_by])
        if not self.root:
            step.fault(self.where("root"), "`root` cannot be empty")
        for name in self.attributes:
            if name in self.group_by:
                step.fault(name.location, f"{name} is in `group_by`, so it is no attribute of the row")
        for column in step.input:
            if fault := name_fault(column.stored_name):
                step.fault(self.where(), f'{fault}; give the column another with `as "NAME"`')
        return step.input

    def markup(self, schema: Schema) -> Call:
        settings = self.written("row", "attributes", "group_by", "namespace", "nulls", "date_pattern")
        markup = TalendXmlMarkup if self.layout == "talend" else XmlMarkup
        return Call(markup, schema, root=self.root if isinstance(self.root, list) else [self.root], **settings)
