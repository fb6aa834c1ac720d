from typing import Annotated, Literal

from pydantic import Field

from jobgen.components.api import (
    BadRows,
    Call,
    PlannedStep,
    Python,
    Row,
    Schema,
    Settings,
    StepWriter,
    Template,
    Text,
    Touches,
    Transform,
    literal,
    setting,
)
from jobgen.components.rows.common import checked, count_rows, faults_at, reads_row, text_columns
from jobgen.runtime.rowwork.replacing import replacement


class Rule(Settings):
    column: Annotated[Text | list[Text], Field(union_mode="left_to_right")] = setting("A string column, or a list.")
    search: Template = setting("What to look for. `${None}` finds nulls.")
    by: Template = setting("What takes its place. `${None}` makes a value null if all of it matches.", alias="with")
    match: Literal["part", "whole", "glob", "regex"] = setting(
        "`part` replaces each occurrence; `whole` and `glob` the whole value; `regex` each match of a Java regular "
        "expression, with `$1` for a group.",
        "part",
    )
    ignore_case: Annotated[bool | Literal["ascii"], Field(union_mode="left_to_right")] = setting(
        "Whether upper and lower case match each other. With `ascii` only A to Z do, as in Talend's parts.", False
    )

    @classmethod
    def describe(cls) -> str:
        return "a rule"

    @property
    def names(self) -> list[Text]:
        return self.column if isinstance(self.column, list) else [self.column]

    @property
    def is_constant(self) -> bool:
        return not self.search.snippets and not self.by.snippets

    def applied(self, value: Python, number: int, step: StepWriter) -> str:
        if self.is_constant and self.match == "part" and not self.ignore_case and value != "None":
            return f"{value} and {value}.replace({literal(self.search.constant)}, {literal(self.by.constant)})"
        rule = Call(replacement, self.search, self.by, match=self.match, ignore_case=self.ignore_case)
        function = step.value(rule) if reads_row(self.search, self.by) else step.define(f"rule_{number}", rule)
        return f"{function}({value})"


class Replace(BadRows, Transform):
    """Replaces text in string columns. Each rule works on the result of those before it.

    A result that no longer fits its column is a bad row. Talend's defaults are `match: whole` and `ignore_case: true`.

    ```yaml
    - tReplace:
        - {column: phone, search: " ", with: ""}
        - {column: [city, county], search: n/a, with: unknown, match: whole}
    ```
    """

    name = "tReplace"
    is_stateless = True
    shorthand = "rules"
    publishes = ("NB_LINE",)
    touches = Touches()

    rules: list[Rule] = setting("The replacements, in order.", min_length=1)

    def plan(self, step: PlannedStep) -> Schema:
        for rule in self.rules:
            text_columns(step, *rule.names)
            if rule.is_constant:
                with faults_at(rule.search.location):
                    replacement(rule.search.constant, rule.by.constant, rule.match, rule.ignore_case)
        return step.input

    def emit(self, step: StepWriter) -> None:
        count_rows(step)
        values = {column.name: value for column, value in step.row}
        last_rules = {name: rule for rule in self.rules for name in rule.names}
        with step.guard():
            for number, rule in enumerate(self.rules, 1):
                for name in rule.names:
                    code = rule.applied(values[name], number, step)
                    if last_rules[name] is rule:
                        code = checked(step, step.row.columns[name], code)
                    if values[name] == step.row[name]:
                        values[name] = step.name(name)
                    step.write(f"{values[name]} = {code}", column=str(name))
        step.send(Row(step.columns(), tuple(values.values())))
