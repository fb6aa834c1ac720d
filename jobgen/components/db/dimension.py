from collections import Counter
from typing import Literal

from jobgen.components.api import Does, Expression, Fault, PlannedStep, Schema, Sink, StepWriter, Text, Touches, setting
from jobgen.components.db.output import OnTable, as_list
from jobgen.runtime.db.dimension import Dimension

_ROLES = {"surrogate_key": "surrogate"} | {f"{role}_column": role for role in ("start", "end", "version", "active")}


class DbDimension(OnTable, Sink):
    """Keeps a slowly changing dimension up to date, and passes its input on.

    A row with a new key is inserted. A change in a `type1` column overwrites it in all the key's rows. A change in a
    `type2` column ends the current row and inserts a new version. A change in a `type3` column overwrites it in the
    current row, where another column keeps the value before. The table changes only if the whole flow succeeds.

    ```yaml
    - tDBSCD:
        url: jdbc:sqlite:shop.db
        table: dim_shop
        table_action: create_if_missing
        key: id
        type2: [city]
        surrogate_key: shop_key
        start_column: valid_from
        end_column: valid_to
    ```
    """

    name = "tDBSCD"
    publishes = ("NB_LINE", "NB_LINE_INSERTED", "NB_LINE_UPDATED")
    touches = Touches(table=Does.WRITES_TABLE)

    table_action: Literal["none", "create_if_missing"] = setting("Whether a missing table is made.", "none")
    key: list[Text] | Text = setting("The columns that tell members apart. By default the schema's key.", [])
    type0: list[Text] = setting("Columns whose changes are ignored.", [])
    type1: list[Text] = setting("Columns whose changes are overwritten.", [])
    type2: list[Text] = setting("Columns whose changes start a new version.", [])
    type3: dict[Text, Text] = setting("Columns whose value before a change is kept, as `column: other column`.", {})
    surrogate_key: Text | None = setting(
        "The table's own key. Unless it auto-increments, each new row gets the highest so far plus one.", None
    )
    start_column: Text | None = setting("The table's column for when a version starts.", None)
    end_column: Text | None = setting("The table's column for when a version ends.", None)
    version_column: Text | None = setting("The table's column that numbers a key's versions from 1.", None)
    active_column: Text | None = setting("The table's column that is true for the current version.", None)
    valid_from: Expression | None = setting("When a row's version starts. By default when the step starts.", None)
    open_end: Expression | None = setting("The end of a current version, such as 9999-12-31. By default null.", None)
    exact: bool = setting(
        "With `false`, values are rounded to fit, as in Talend. One that is rounded then differs in every run.", True
    )

    def _key(self, step: PlannedStep) -> list[str]:
        return [column.name for column in step.pick(as_list(self.key)) or [each for each in step.input if each.key]]

    def plan(self, step: PlannedStep) -> Schema:
        if not (key := self._key(step)):
            raise Fault(self.where(), "tDBSCD needs a key: give `key`, or mark one in the schema")
        typed = step.pick([*self.type0, *self.type1, *self.type2, *self.type3])
        uses = Counter([*key, *(column.name for column in typed)])
        if odd := [column.name for column in step.input if uses[column.name] != 1]:
            step.fault(
                self.where(), f"put {', '.join(odd)} in exactly one of `key`, `type0`, `type1`, `type2` and `type3`"
            )
        filled = [(name, getattr(self, name)) for name in filter(self.given, _ROLES)]
        for name, column in (*filled, *(("type3", other) for other in self.type3.values())):
            if uses[column]:
                step.fault(self.where(name), f"{column} is in the input or has another role, but this step fills it")
            uses[column] += 1
        if self.type2 and not (self.end_column or self.active_column):
            step.fault(self.where("type2"), "`type2` needs `end_column` or `active_column`, to mark old versions")
        if self.open_end and not self.end_column:
            step.fault(self.where("open_end"), "`open_end` needs `end_column`")
        if self.valid_from and not (self.start_column or self.end_column):
            step.fault(self.where("valid_from"), "`valid_from` needs `start_column` or `end_column`")
        return step.input

    def emit(self, step: StepWriter) -> None:
        dimension = step.open(
            Dimension,
            step.row.schema,
            self.target(step),
            self.table,
            key=self._key(step.plan),
            type1=self.type1,
            type2=self.type2,
            type3=self.type3 or None,
            roles={role: getattr(self, name) for name, role in _ROLES.items() if getattr(self, name)} or None,
            open_end=self.open_end,
            exact=self.exact,
            table_action=self.table_action,
        )
        arguments = [step.row.packed, *([step.expression(self.valid_from)] if self.valid_from else [])]
        step.write(f"{dimension}.add({', '.join(arguments)})")
        step.send(step.row)
