from typing import Literal

from jobgen.components.api import Count, PlannedStep, Python, Row, Schema, StepWriter, Text, Touches, setting
from jobgen.components.documents.paths import JsonPaths, Paths, XmlPaths
from jobgen.components.files.parsing import Encoding, ParsedInput
from jobgen.components.rows.common import with_changes
from jobgen.components.rows.splitting import Extraction
from jobgen.runtime.documents.extraction import DocumentExtraction
from jobgen.runtime.documents.input import DocumentInput


class _Input(Paths, ParsedInput):
    publishes = ("NB_LINE", "NB_LINE_REJECTED")

    optional: bool = setting(
        "A file that is missing, empty or without the loop path gives no rows, and no error.", False
    )
    encoding: Encoding | None = setting("The file's encoding. By default UTF-8, or the one that XML declares.", None)
    limit: Count | None = setting("Stop after this many rows, bad ones included.", None)

    def plan(self, step: PlannedStep) -> Schema:
        self.check_paths(step)
        return super().plan(step)

    def open(self, step: StepWriter) -> Python:
        return step.open(
            DocumentInput,
            self.file,
            self.selected(step),
            encoding=self.encoding,
            limit=self.limit,
            optional=self.optional,
            options=self.parse_options(),
            reject=step.rejects(),
        )


class FileInputJSON(JsonPaths, _Input):
    """Reads JSON or JSON Lines: a row for each value that the loop path finds. Numbers keep all their digits.

    Unlike Talend's, it fails on a missing file, a loop path that the file lacks, or a bad row. `reject` gives a bad
    row's fields as text. [json-and-xml.md](json-and-xml.md) has the rules.

    ```yaml
    - tFileInputJSON:
        file: in/orders.json
        loop: $.orders[*].lines[*]
        schema: {order_id: integer, sku: string, price: decimal}
        paths: {order_id: ../id}
    ```
    """

    name = "tFileInputJSON"


class FileInputXML(XmlPaths, _Input):
    """Reads XML: a row for each element that the loop path finds. It never reads an external entity or DTD.

    Unlike Talend's, it fails on a missing file, a loop path that the file lacks, or a bad row. `reject` gives a bad
    row's fields as text. [json-and-xml.md](json-and-xml.md) has the rules.

    ```yaml
    - tFileInputXML:
        file: in/orders.xml
        loop: /orders/order/line
        schema: {order_id: integer, sku: string, price: decimal}
        paths: {order_id: ../@id}
    ```
    """

    name = "tFileInputXML"


class _Extraction(Paths, Extraction):
    publishes = ("NB_LINE", "NB_LINE_REJECTED", "NB_LINE_EMPTY")  # type: ignore[assignment]
    touches = Touches()
    is_stateless = True

    column: Text = setting("The column that holds the document.")
    unmatched: Literal["bad_row", "nulls", "skip"] = setting(
        "What a document that lacks the loop path gives. Talend skips it.", "bad_row"
    )
    empty_lists: Literal["skip", "nulls"] = setting("What a document gives whose list of rows is empty.", "skip")

    def check_column(self, step: PlannedStep) -> None:
        (column,) = step.pick([self.column])
        if column.type not in ("string", "bytes", "object"):
            step.fault(self.column.location, f"{column.name} is {column.type}, which cannot hold a document")
        self.check_paths(step)

    def emit_fields(self, step: StepWriter, fields: Row) -> None:
        rules = {"unmatched": self.unmatched, "empty_lists": self.empty_lists, "options": self.parse_options()}
        extraction = step.open(DocumentExtraction, self.column, self.selected(step), **rules)
        with step.guard():
            found = step.name("found")
            step.write(f"{found} = {extraction}.rows({step.row[self.column]})", column=str(self.column))
        with step.repeat(f"for {step.value(fields.values)} in {found}:", found):
            step.send(with_changes(step, fields))


class ExtractJSONFields(JsonPaths, _Extraction):
    """Gives a row for each value that the loop path finds in one column's JSON, with the columns of `schema` added.

    If the JSON or one of its values is bad, the input row is a bad row, and none of its rows is given.
    [json-and-xml.md](json-and-xml.md) has the rules.

    ```yaml
    - tExtractJSONFields:
        column: body
        loop: $.results[*]
        schema: {id: integer, city: string}
        paths: {city: address.city}
    ```
    """

    name = "tExtractJSONFields"


class ExtractXMLField(XmlPaths, _Extraction):
    """Gives a row for each element that the loop path finds in one column's XML, with the columns of `schema` added.

    If the XML or one of its values is bad, the input row is a bad row, and none of its rows is given.
    [json-and-xml.md](json-and-xml.md) has the rules.

    ```yaml
    - tExtractXMLField:
        column: body
        loop: /customer/order
        schema: {number: integer, customer: string}
        paths: {customer: ../name}
    ```
    """

    name = "tExtractXMLField"
