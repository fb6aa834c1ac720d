"""A session on PostgreSQL."""

from __future__ import annotations

import re
from datetime import date, datetime
from decimal import Decimal

from jobgen.runtime.db.exact import text_of
from jobgen.runtime.db.postgresql.results import PostgresResult
from jobgen.runtime.db.postgresql.wire import DEFAULT_PORT, Wire
from jobgen.runtime.db.session import DatabaseError, Session, Table, TableColumn, gives_no_rows
from jobgen.runtime.errors import JobError
from jobgen.runtime.schema import Column

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from jobgen.runtime.db.loader import Loader, WritePlan
    from jobgen.runtime.db.session import Result
    from jobgen.runtime.db.settings import Database
    from jobgen.runtime.db.statements import Statement

_SETUP = (
    "SET DateStyle = ISO; SET extra_float_digits = 3; SET bytea_output = hex; SET standard_conforming_strings = on; "
    # A job may be slow to fill its next batch.
    "SET client_min_messages = warning; SET idle_in_transaction_session_timeout = 0; SET lock_timeout = '{}s'"
)
_COLUMNS = """
    SELECT a.attname, format_type(coalesce(nullif(t.typbasetype, 0), t.oid), greatest(a.atttypmod, t.typtypmod)),
        NOT a.attnotnull, a.attidentity <> '' OR coalesce(pg_get_expr(d.adbin, d.adrelid), '') LIKE 'nextval(%',
        EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary AND a.attnum = ANY (indkey)),
        c.relkind = 'v', c.relkind = 'v' OR c.relhasrules OR c.relrowsecurity
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid JOIN pg_type t ON t.oid = a.atttypid
        LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum
    WHERE c.oid = to_regclass(?) AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum"""
_KINDS = {"smallint": "integer", "integer": "integer", "bigint": "integer", "numeric": "decimal"} | {
    "money": "decimal",
    "real": "float",
    "double": "double",
    "date": "date",
    "timestamp": "datetime",
    "time": "time",
    "bytea": "binary",
}
_USUAL_SCALES = {"timestamp": 6, "time": 6, "money": 2}
_TYPES = {"long": "BIGINT", "float": "REAL", "double": "DOUBLE PRECISION", "datetime": "TIMESTAMP"} | {
    "bytes": "BYTEA",
    "object": "TEXT",
}
_ANY = Column("value", "object")


class PostgresTable(Table):
    primary_key: Sequence[str] = ()
    takes_copy = True


class PostgresSession(Session):
    syntax = "postgresql"
    default_port = DEFAULT_PORT
    url_options = ("currentschema", "applicationname")
    errors_end_transaction = True

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        for name in ("host", "username"):
            if not getattr(database, name):
                raise JobError(f"the connection has no {name}")
        self.wire = Wire(database)
        self._send(_SETUP.format(database.lock_timeout), begin=False)
        self.replies()
        if database.read_only:
            self._send("SET default_transaction_read_only = on", begin=False)
            self.replies()
        if path := database.options.get("currentschema"):
            self._send(f"SELECT set_config('search_path', {quoted(path)}, false)", begin=False)
            self.replies()

    def literal(self, value: object) -> str:
        if value is None or isinstance(value, bool):
            return "NULL" if value is None else str(value)
        if isinstance(value, bytes | bytearray):
            return f"decode('{value.hex()}', 'hex')"
        text = text_of(value)
        if isinstance(value, date):
            return f"('{text}'::{'timestamp' if isinstance(value, datetime) else 'date'})"
        if not isinstance(value, int | float | Decimal):
            return quoted(text)
        return f"({text})" if text.startswith("-") else text

    def _send(self, sql: str, begin: bool = True) -> None:
        """Outside a transaction the server would commit each statement, and even a SELECT can write."""
        if "\0" in sql:
            raise DatabaseError("PostgreSQL cannot hold the character U+0000 in text", state="22021", of_row=True)
        self.wire.send(b"BEGIN;" * (begin and not self.in_transaction) + self.encoded(sql))

    def replies(self, keep_rows: bool = True) -> tuple[list[Any], list[int]]:
        """Read all that is due: the rows, and how many each statement changed, if it is one that counts them."""
        rows: list[Any] = []
        counts = []
        while not self.wire.idle:
            kind, body = self.wire.message()
            if kind == b"T":
                result = PostgresResult(self.wire, body)
                for columns in result.rows([_ANY if keep_rows else None] * len(result.names)):
                    rows += zip(*columns, strict=True) if keep_rows else ()
                    counts += [len(columns[0])]
            elif kind == b"C" and (count := body[:-1].rpartition(b" ")[2]).isdigit():
                counts.append(int(count))
        return rows, counts

    def run(self, sql: str, *values: Any) -> list[Any]:
        self._send(self.spelt(*self.bind(sql, values)) if values else sql)
        return self.replies()[0]

    def execute(self, statement: Statement) -> int:
        self._send(self.spelt(statement), begin=not self.commits_implicitly(statement))
        return sum(self.replies(keep_rows=False)[1])

    def query(self, statement: Statement) -> Result:
        self._send(self.spelt(statement))
        while not self.wire.idle:
            kind, body = self.wire.message()
            if kind == b"T":
                return PostgresResult(self.wire, body)
        raise gives_no_rows()

    def commits_implicitly(self, statement: Statement) -> bool:
        """These end a transaction, or cannot run inside one."""
        verb, words = statement.verb, statement.words
        if verb in ("create", "drop", "alter"):
            return "concurrently" in words[:4] or not {"database", "tablespace", "system"}.isdisjoint(words[1:2])
        return verb in ("vacuum", "reindex", "begin", "start", "end")

    @property
    def in_transaction(self) -> bool:
        return self.wire.status != b"I"

    def write_mark(self) -> object:
        return self.run("SELECT txid_current_if_assigned()")[0][0] if self.in_transaction else None

    def commit(self) -> None:
        if self.wire.status == b"E":  # the server would roll back, and call that a success
            raise DatabaseError("cannot commit, since an earlier error has ended the transaction", state="25P02")
        super().commit()

    def rollback(self) -> None:
        if not self.wire.idle:
            self.wire.cancel()
        super().rollback()

    def close(self) -> None:
        self.wire.close()

    def describe(self, table: str) -> Table | None:
        rows = self.run(_COLUMNS, self.table_sql(table))
        if not rows:
            return None
        found = PostgresTable([_column(*row[:4]) for row in rows], is_view=rows[0][5])
        found.primary_key, found.takes_copy = [row[0] for row in rows if row[4]], not rows[0][6]
        return found

    def children(self, table: str, cascading: bool) -> list[str]:
        rows = self.run(
            "SELECT DISTINCT conrelid::regclass::text FROM pg_constraint WHERE confrelid = to_regclass(?) "
            "AND conrelid <> confrelid AND (NOT ? OR confdeltype NOT IN ('a', 'r'))",
            self.table_sql(table),
            cascading,
        )
        return [name for (name,) in rows]

    def column_sql(self, column: Column) -> str:
        size = column.declared_type.removeprefix(column.type)
        if column.type == "string":
            return f"VARCHAR{size}" if size else "TEXT"
        if column.type == "decimal":
            return f"NUMERIC{size}"
        identity = " GENERATED BY DEFAULT AS IDENTITY" * column.auto_increment
        return _TYPES.get(column.type, column.type.upper()) + identity

    def restart_ids(self, table: str) -> None:
        self.run(f"{self.truncate_sql(table)} RESTART IDENTITY")

    def loader(self, plan: WritePlan) -> Loader:
        from jobgen.runtime.db.postgresql.loader import PostgresLoader

        return PostgresLoader(self, plan)

    def procedure_sql(self, name: str, modes: Sequence[str]) -> str:
        return f"CALL {self.table_sql(name)}({', '.join('NULL' if mode == 'out' else '?' for mode in modes)})"


def quoted(text: str) -> str:
    """Right whatever standard_conforming_strings is set to."""
    text = text.replace("'", "''")
    return " E'" + text.replace("\\", "\\\\") + "'" if "\\" in text else f"'{text}'"


def _column(name: str, declared: str, nullable: bool, auto_increment: bool) -> TableColumn:
    base = "array" if declared.endswith("]") else re.split(r"\W", declared)[0]
    size = [int(number) for number in re.findall(r"-?\d+", declared)]
    kind = _KINDS.get(base, "text")
    return TableColumn(
        name,
        declared,
        kind,
        size[-1] if size and kind != "text" else _USUAL_SCALES.get(base),
        length=size[0] if size and base == "character" else None,
        nullable=nullable,
        auto_increment=auto_increment,
    )


SESSION = PostgresSession
