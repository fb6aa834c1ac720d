from typing import Literal

from jobgen.components.api import Call, Fault, PlannedStep, Schema, Settings, Text, setting
from jobgen.components.documents.writing import Output, name_fault
from jobgen.components.files.parsing import Encoding
from jobgen.runtime.documents.xml_nesting import NestedXmlMarkup, TalendNestedXmlMarkup


class _Fixed(Settings):
    text: str = setting("Fixed text, in place of a column.")


class AdvancedFileOutputXML(Output):
    """Writes rows as nested XML, and passes them on. The file changes only if the flow succeeds.

    Each row gives one `loop` element. An element of `groups` starts again when one of its own values changes, so sort
    the rows by those. Any other element outside the loop takes its values from the first row that it covers.

    ```yaml
    - tFixedFlowInput:
        values: {order_id: 1, item: "tea", quantity: 2}
    - tAdvancedFileOutputXML:
        file: out/orders.xml
        paths:
          orders/@version: {text: "1.0"}
          orders/order/@id: order_id
          orders/order/lines/line/item: item
          orders/order/lines/line/quantity: quantity
        groups: [orders/order]
        loop: orders/order/lines/line
    ```
    """

    name = "tAdvancedFileOutputXML"

    paths: dict[Text, Text | _Fixed] = setting(
        "The elements and `@attributes`, in order, each with its column or fixed text.", min_length=1
    )
    loop: Text = setting("The path of the element that repeats for each row.")
    groups: list[Text] = setting("The paths of the elements around it that repeat for each group of rows.", [])
    nulls: Literal["omit", "empty"] = setting(
        "Whether an element with nothing in it is left out or written empty. A null attribute is left out.", "omit"
    )
    encoding: Encoding = setting("The file's encoding. A character that it lacks is written as a reference.", "utf-8")
    layout: Literal["indented", "talend"] = setting(
        "`talend` gives Talend's bytes: line breaks in attributes and CDATA sections stay as they are, and with no "
        "rows the file is empty.",
        "indented",
    )

    def plan(self, step: PlannedStep) -> Schema:
        step.pick(dict.fromkeys(source for source in self.paths.values() if isinstance(source, Text)))
        root, owners = self.loop.partition("/")[0], [path.partition("/@")[0] for path in self.paths]
        if self.loop == root or not any(f"{owner}/".startswith(f"{self.loop}/") for owner in owners):
            raise Fault(self.loop.location, "`loop` must be an element of `paths`, below the root")
        for group in self.groups:
            if group == root or not self.loop.startswith(f"{group}/"):
                step.fault(group.location, f"{group} is not an element between the root and `loop`")
        for path, owner in zip(self.paths, owners, strict=True):
            names = [*owner.split("/"), *path.split("/@", 1)[1:]]
            if fault := next(filter(None, map(name_fault, names)), None):
                step.fault(path.location, fault)
            elif names[0] != root:
                step.fault(path.location, f"a document has one root, and that of `loop` is {root}")
            elif any(other.startswith(f"{path}/") for other in owners):
                step.fault(path.location, f"{path} holds elements, so it cannot hold text too")
        return step.input

    def markup(self, schema: Schema) -> Call:
        paths = {path: {"text": each.text} if isinstance(each, _Fixed) else each for path, each in self.paths.items()}
        markup = TalendNestedXmlMarkup if self.layout == "talend" else NestedXmlMarkup
        return Call(markup, schema, paths, self.loop, **self.written("groups", "nulls", "date_pattern"))
