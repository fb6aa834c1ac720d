from typing import Literal

from jobgen.components.api import Positive, Sink, StepWriter, Template, Touches, setting
from jobgen.runtime.printing import LinePrinter, TablePrinter, VerticalPrinter

_BASIC_ONLY = ("separator", "header", "column_names", "prefix", "widths")


class LogRow(Sink):
    """Prints rows on standard output, as Talend's does, and passes them on.

    ```yaml
    - tLogRow: table
    ```
    """

    name = "tLogRow"
    shorthand = "mode"
    publishes = ("NB_LINE",)
    touches = Touches()

    mode: Literal["basic", "table", "vertical"] = setting(
        "`basic` prints `1|Ann`; `table` one table, when the flow ends; `vertical` a table for each row.", "basic"
    )
    separator: Template = setting("What stands between values, in basic mode.", "|")
    header: bool = setting("Start with a line of the columns' names, in basic mode.", False)
    column_names: bool = setting("Put `name: ` before each value, in basic mode.", False)
    prefix: bool = setting("Start each line with `[TITLE] `, in basic mode.", False)
    widths: list[Positive] = setting("For each column, the width in which it is right-aligned, in basic mode.", [])
    title: Template | None = setting("The table's title or the line's prefix. By default the step's id.", None)

    def works_in_parts(self) -> bool:
        return self.mode == "basic" and not self.header

    def emit(self, step: StepWriter) -> None:
        schema, fault = step.row.schema, step.plan.fault
        if self.mode == "basic":
            if self.widths and len(self.widths) != len(schema):
                fault(self.where("widths"), f"`widths` needs a number for each of the {len(schema)} columns")
            if self.title is not None and self.given("prefix") and not self.prefix:
                fault(self.where("prefix"), "in the basic mode `title` is the prefix; take out one of the two")
            options = {key: getattr(self, key) for key in _BASIC_ONLY}
            options["prefix"] |= self.title is not None
            printer = step.open(LinePrinter, schema, title=self.title, **options)
        else:
            for key in filter(self.given, _BASIC_ONLY):
                fault(self.where(key), f"`{key}` is for the basic mode, not for {self.mode}")
            printer = step.open(TablePrinter if self.mode == "table" else VerticalPrinter, schema, title=self.title)
        step.hand_over(printer, lambda column: column.type != "double")  # a log spells those otherwise than a file
        step.send(step.row)
