"""Table actions: what is done to a table before rows are written to it."""

from __future__ import annotations

from jobgen.runtime.db.transaction import transaction
from jobgen.runtime.errors import JobError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jobgen.runtime.db.connection import Replacement
    from jobgen.runtime.db.session import Session, Table
    from jobgen.runtime.db.settings import Database
    from jobgen.runtime.db.transaction import Transaction
    from jobgen.runtime.schema import Schema
    from jobgen.runtime.step import Step

_EMPTYING = ("clear", "truncate")


def create_table(
    step: Step, schema: Schema, connection: str | Database, table: str, table_action: str = "create_if_missing"
) -> None:
    work = transaction(step, connection)
    atomic = table_action == "drop_and_create"
    if replacement := prepare_table(work, checked_name(table), table_action, schema, atomic):
        replacement.finish()


def checked_name(table: str | None) -> str:
    if not table or not table.strip():
        raise JobError("the table has no name")
    return table


def prepare_table(
    work: Transaction, table: str, action: str, schema: Schema, atomic: bool, restart_ids: bool = False
) -> Replacement | None:
    """Carry out a table action. Where it could not be rolled back, return a new table that the rows go to instead."""
    connection = work.connection
    if action == "none":
        return None
    embedded = connection.dialect.embedded
    session = connection.claim_to_write() if embedded else connection.claim()
    old = session.find(table)
    if old and action == "create_if_missing":
        return None
    # A table without transactions is replaced, which restarts its ids too.
    if restart_ids and old and old.transactional and session.restarting_ids_commits(table):
        atomic = False
    if old and old.is_view and atomic and not old.transactional:
        raise no_transactions(table)
    if old:
        _check_existing(session, table, old, action, atomic or embedded)
    elif action in _EMPTYING:
        raise no_such_table(table)
    definition = None if action in _EMPTYING else _definition(session, schema)
    can_roll_back = session.transactional_ddl if definition else old and old.transactional
    if atomic and not can_roll_back and action != "create_if_missing":
        work.replacements.append(session.replacement(connection, table, definition))
        return work.replacements[-1]
    name = session.table_sql(table)
    if definition:
        if old:
            connection.define(f"DROP TABLE {name}")
        connection.define(f"CREATE TABLE {'IF NOT EXISTS ' * (action == 'create_if_missing')}{name} {definition}")
    elif action == "truncate" and (session.transactional_ddl or not atomic):
        connection.define(session.truncate_sql(table))
        if restart_ids:
            session.restart_ids(table)
    else:
        connection.claim_to_write().run(f"DELETE FROM {name}")
    return None


def no_such_table(table: str) -> JobError:
    return JobError(f"the table {table} does not exist; to have it made, set table_action: create_if_missing")


def no_transactions(table: str) -> JobError:
    return JobError(
        f"the engine of {table} has no transactions, so a failed load would leave some of its rows. "
        "Change the table to InnoDB, or set atomic: false"
    )


def _check_existing(session: Session, table: str, old: Table, action: str, guard_children: bool) -> None:
    if action == "create":
        raise JobError(f"the table {table} exists already; use table_action: create_if_missing or drop_and_create")
    if old.is_view and action != "clear":
        raise JobError(f"{table} is a view, which table_action: {action} cannot be used on")
    if guard_children and action != "clear" and (children := session.children(table, action == "truncate")):
        raise JobError(
            f"table_action: {action} is refused, since {', '.join(children)} refers to {table} by a foreign key. "
            "With table_action: clear, its rows are deleted and that key's ON DELETE rule applies"
        )


def _definition(session: Session, schema: Schema) -> str:
    keys = [column for column in schema if column.key] or [column for column in schema if column.auto_increment]
    lines = [
        f"{session.quote(column.stored_name)} {column.sql or session.column_sql(column)}"
        + (" NOT NULL" if not column.sql and (column in keys or not column.nullable) else "")
        for column in schema
    ]
    for column in schema:
        if column.auto_increment and keys != [column]:
            if session.embedded:
                raise JobError(f"{column.name} can only auto-increment in this database if it is the table's one key")
            lines.append(f"UNIQUE ({session.quote(column.stored_name)})")
    if keys:
        lines.append(f"PRIMARY KEY ({', '.join(session.quote(column.stored_name) for column in keys)})")
    return f"({', '.join(lines)}){session.table_options}"
