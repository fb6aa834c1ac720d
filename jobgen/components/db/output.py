"""The components that make and fill tables."""

from typing import Literal

from jobgen.components.api import (
    Action,
    BadRows,
    Columns,
    Does,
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
from jobgen.components.db.access import UsesDatabase
from jobgen.runtime.db.tables import create_table
from jobgen.runtime.db.writer import TableWriter

_BY_KEY = ("update", "upsert", "delete")
_CREATING = ("create", "create_if_missing", "drop_and_create")
_ACTIONS_OF_SETTING = {
    "update_columns": ("update", "upsert", "on_duplicate_update"),
    "skip_unmatched": ("update",),
    "match_null_keys": _BY_KEY,
}


def as_list(names: list[Text] | Text) -> list[Text]:
    return names if isinstance(names, list) else [names]


class OnTable(UsesDatabase):
    table: Template = setting("The table's name, which may start with its database or schema and a dot.")


class _Creating(OnTable):
    column_sql: dict[Text, str] = setting(
        "For a table that it creates: a column's own SQL in place of the usual type, as `name: CHAR(2) NOT NULL`.", {}
    )

    def with_sql(self, step: PlannedStep, schema: Schema) -> Schema:
        step.pick(self.column_sql, schema, step.id)
        return tuple(column.replace(sql=self.column_sql.get(Text(column.name))) for column in schema)


class DbOutput(_Creating, BadRows, Sink):
    """Writes rows to a table, and passes on those that it wrote.

    Unlike Talend's, it changes the table only if the whole flow succeeds, even with `truncate` or `drop_and_create`,
    and it never cuts or rounds a value. Its `reject` output gets exactly the rows that were refused, with the SQLSTATE
    as errorCode, and batching stays on. NB_LINE counts the rows written, not those attempted.

    ```yaml
    - tDBOutput:
        url: jdbc:sqlite:shop.db
        table: sales
        table_action: create_if_missing
    ```
    """

    name = "tDBOutput"
    publishes = (
        *("NB_LINE", "NB_LINE_INSERTED", "NB_LINE_UPDATED", "NB_LINE_DELETED"),
        *("NB_LINE_SKIPPED", "NB_LINE_REJECTED", "NB_LINE_COMMITTED"),
    )
    touches = Touches(table=Does.WRITES_TABLE)

    table_action: Literal["none", "create", "create_if_missing", "drop_and_create", "clear", "truncate"] = setting(
        "What is done to the table first. `clear` and `truncate` empty it; only `clear` may cascade to other tables.",
        "none",
    )
    action: Literal["insert", "update", "upsert", "delete", "insert_ignore", "replace", "on_duplicate_update"] = (
        setting(
            "`update`, `upsert` (insert or update) and `delete` find rows by the key. The last three act when a row "
            "meets one of the table's own unique keys: they skip it, replace the old row, or update it.",
            "insert",
        )
    )
    key: list[Text] | Text = setting("The key's columns, in place of those that the schema marks.", [])
    update_columns: list[Text] = setting("The columns that an update sets. By default all but the key.", [])
    skip_unmatched: bool = setting("Skip a row that `update` finds no match for, as Talend does.", False)
    match_null_keys: bool = setting("Let a null in the key match a null in the table.", False)
    exact: bool = setting("With `false`, values are rounded to fit the table's columns, as in Talend.", True)
    atomic: bool = setting("With `false`, the table action is done at once, and MyISAM tables are allowed.", True)
    restart_ids: bool = setting(
        "With `truncate`, an auto-increment column counts from 1 again. MySQL must then empty such a table at once.",
        False,
    )
    commit_every: Positive | None = setting("Commit after this many rows. A failure then leaves those in place.", None)

    def plan(self, step: PlannedStep) -> Schema:
        keys = [column.name for column in self._schema(step) if column.key]
        if self.action in _BY_KEY and not keys:
            step.fault(self.where("action"), f"{self.action} needs a key: give `key`, or mark one in the schema")
        if self.key and self.action not in (*_BY_KEY, "on_duplicate_update") and self.table_action not in _CREATING:
            step.fault(self.where("key"), f"{self.action} uses no `key`, unless the step creates the table")
        if self.column_sql and self.table_action not in _CREATING:
            step.fault(self.where("column_sql"), "`column_sql` is for a `table_action` that creates the table")
        if self.restart_ids and self.table_action != "truncate":
            step.fault(self.where("restart_ids"), "`restart_ids` is for `table_action: truncate`")
        for key, actions in _ACTIONS_OF_SETTING.items():
            if self.given(key) and self.action not in actions:
                step.fault(self.where(key), f"`{key}` is for {', '.join(actions)}, not for {self.action}")
        step.pick(self.update_columns)
        return step.input

    def _schema(self, step: PlannedStep) -> Schema:
        keys = step.pick(as_list(self.key))
        schema = tuple(column.replace(key=column in keys) for column in step.input) if keys else step.input
        return self.with_sql(step, schema)

    def emit(self, step: StepWriter) -> None:
        reject = step.rejects()
        # Where a row may be left out, it goes on only once its batch has been written.
        waits = reject is not None or self.skip_unmatched
        options = ("table_action", "action", "skip_unmatched", "match_null_keys", "exact", "atomic", "commit_every")
        writer = step.open(
            TableWriter,
            self._schema(step.plan),
            self.target(step),
            self.table,
            **{key: getattr(self, key) for key in options},
            restart_ids=self.restart_ids,
            update_columns=tuple(self.update_columns) or None,
            reject=reject,
            then=step.receiver() if waits else None,
        )
        step.hand_over(writer, lambda column: not waits and not column.pattern)
        if not waits:
            step.send(step.row)


class CreateTable(_Creating, Action):
    """Creates a table from a schema, with its key as the primary key.

    ```yaml
    - tCreateTable:
        url: jdbc:sqlite:shop.db
        table: job_log
        schema: {id: integer key auto_increment, status: string(20)}
    ```
    """

    name = "tCreateTable"
    takes_rows = "never"
    touches = Touches(table=Does.WRITES_TABLE)

    columns: Columns = setting("The table's columns.", alias="schema")
    table_action: Literal["create", "create_if_missing", "drop_and_create"] = setting(
        "If the table exists, `create` fails, `create_if_missing` leaves it, and `drop_and_create` replaces it.",
        "create_if_missing",
    )

    def emit(self, step: StepWriter) -> None:
        columns = self.with_sql(step.plan, self.columns.schema) if self.column_sql else self.columns
        arguments = step.handle, columns, self.target(step), self.table
        step.write(step.call(create_table, *arguments, table_action=self.table_action))
