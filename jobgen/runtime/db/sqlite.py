"""SQLite, through Python's own module.

SQLite has no decimal, date or boolean type. Dates are kept as ISO text and booleans as 0 and 1. A decimal is kept as
a number while that is exact, so that SQL can compare it, and as text beyond 15 digits.
"""

from __future__ import annotations

import os
import sqlite3
from datetime import date, datetime
from decimal import Decimal
from functools import partial

from jobgen.runtime.db.exact import NULL, text_of
from jobgen.runtime.db.loader import Loader, Outcome, Savepoint
from jobgen.runtime.db.session import DatabaseError, Result, Session, Table, TableColumn, gives_no_rows
from jobgen.runtime.errors import JobError
from jobgen.runtime.signals import shield
from jobgen.runtime.values.batch import Memo, around_nulls, memo_entries
from jobgen.runtime.values.faults import bad_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterator, Sequence
    from typing import Any

    from jobgen.runtime.db.loader import WritePlan
    from jobgen.runtime.db.settings import Database
    from jobgen.runtime.db.statements import Statement
    from jobgen.runtime.schema import Column
    from jobgen.runtime.values.batch import ColumnFunction

_EXACT_DIGITS = 15  # that any 64-bit float keeps
_MEMORY = ":memory:"
_BLOCK_BYTES = 1 << 20
_TYPES = {
    "integer": "INTEGER",
    "long": "BIGINT",
    "float": "REAL",
    "double": "REAL",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "datetime": "DATETIME",
    "bytes": "BLOB",
    "object": "BLOB",
}


class SqliteSession(Session):
    name_quote = "`"  # an unknown name in double quotes would be taken for text
    null_safe_equals = "IS"
    embedded = True

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._path = str(self.location(database))
        self._link: sqlite3.Connection | None = None

    @classmethod
    def location(cls, database: Database) -> Hashable:
        if not database.database:
            raise JobError("the connection has no database; SQLite needs the path of a file")
        return _MEMORY if database.database == _MEMORY else os.path.abspath(database.database)

    def _open(self, create: bool) -> sqlite3.Connection:
        """The file is opened when it is first used, since only writing may create it."""
        path, read_only = self._path, self.database.read_only
        if path != _MEMORY and not os.path.exists(path):
            if read_only or not create:
                raise JobError(f"the database file {path} does not exist")
            os.makedirs(os.path.dirname(path), exist_ok=True)
        if read_only:
            from pathlib import Path

            path = Path(path).as_uri() + "?mode=ro"
        link = sqlite3.connect(path, timeout=self.database.lock_timeout, isolation_level=None, uri=read_only)
        link.execute("PRAGMA foreign_keys = ON")
        # Python handles a signal only between calls, so a long statement must ask.
        link.set_progress_handler(lambda: shield.waiting is not None and shield.depth == 1, 1_000_000)
        return link

    def call(self, work: Callable[[sqlite3.Connection], Any], create: bool = False) -> Any:
        try:
            self._link = self._link or self._open(create)
            with shield:
                return work(self._link)
        except (sqlite3.IntegrityError, sqlite3.DataError, UnicodeEncodeError) as error:
            state = "23000" if isinstance(error, sqlite3.IntegrityError) else "22000"
            # A table or trigger can ask for a conflict to roll back everything.
            raise DatabaseError(str(error), state=state, of_row=self.in_transaction) from None
        except sqlite3.Error as error:
            hint = "; another connection has uncommitted changes, or is reading" if "locked" in str(error) else ""
            raise DatabaseError(f"{error}{hint} ({self._path})") from None

    def run(self, sql: str, *values: Any) -> list[Any]:
        rows: list[Any] = self.call(lambda link: link.execute(sql, values).fetchall())
        return rows

    def literal(self, value: Any) -> Any:
        return _stored(value)

    def _cursor(self, statement: Statement, create: bool) -> Any:
        values = self.literals(statement)
        return self.call(lambda link: link.execute("?".join(statement.pieces), values), create)

    def execute(self, statement: Statement) -> int:
        cursor = self._cursor(statement, create=statement.verb != "select")
        while cursor.description and self.call(lambda _: cursor.fetchmany(1000)):
            pass
        return max(int(cursor.rowcount), 0)

    def query(self, statement: Statement) -> Result:
        return _Result(self, self._cursor(statement, create=False))

    def commits_implicitly(self, statement: Statement) -> bool:
        """These cannot run inside a transaction."""
        return statement.verb in ("vacuum", "attach", "detach", "begin", "end")

    @property
    def in_transaction(self) -> bool:
        return self._link is not None and self._link.in_transaction

    def begin(self) -> None:
        if not self.in_transaction:
            if self.database.read_only:
                raise JobError(f"{self._path} is shipped in the export, and cannot be changed")
            self.call(lambda link: link.execute("BEGIN IMMEDIATE"), create=True)

    def rollback(self) -> None:
        if self.in_transaction:
            super().rollback()

    def close(self) -> None:
        if self._link:
            self._link.close()

    def describe(self, table: str) -> Table | None:
        owner, name = self.split_name(table)
        rows = self.run("SELECT name, type, pk FROM pragma_table_info(?, ?)", name, owner)
        keys = [name for name, _, in_key in rows if in_key]
        columns = [
            TableColumn(name, declared, "text", auto_increment=keys == [name] and declared.upper() == "INTEGER")
            for name, declared, _ in rows
        ]
        is_view = self.run("SELECT 1 FROM sqlite_master WHERE type = 'view' AND name = ? COLLATE NOCASE", name)
        return Table(columns, is_view=bool(is_view)) if columns else None

    def children(self, table: str, cascading: bool) -> list[str]:
        rows = self.run(
            "SELECT DISTINCT m.name FROM sqlite_master m, pragma_foreign_key_list(m.name) f WHERE m.type = 'table' "
            "AND f.`table` = ? COLLATE NOCASE AND m.name <> f.`table` COLLATE NOCASE "
            "AND (NOT ? OR f.on_delete NOT IN ('NO ACTION', 'RESTRICT'))",
            self.split_name(table)[1],
            cascading,
        )
        return [name for (name,) in rows]

    def column_sql(self, column: Column) -> str:
        size = column.declared_type.removeprefix(column.type)
        if column.auto_increment:
            return "INTEGER"
        if column.type == "string":
            return f"VARCHAR{size}" if size else "TEXT"
        if column.type == "decimal":
            # "BLOB" in a type's name stops SQLite from turning long decimal text into a float.
            return f"DECIMAL{size}" if column.length and column.length <= _EXACT_DIGITS else f"DECIMAL_BLOB{size}"
        return _TYPES[column.type]

    def truncate_sql(self, table: str) -> str:
        return f"DELETE FROM {self.table_sql(table)}"

    def restart_ids(self, table: str) -> None:
        if self.run("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_sequence'"):
            self.run("DELETE FROM sqlite_sequence WHERE name = ? COLLATE NOCASE", self.split_name(table)[1])

    def loader(self, plan: WritePlan) -> Loader:
        return _Loader(self, plan)


def _stored(value: Any) -> Any:
    if value is None or isinstance(value, str | bytes | bytearray):
        return value
    if isinstance(value, int | Decimal):
        text = text_of(value)
        if -(2**63) <= value < 2**63 and value == int(value):
            return int(value)
        return float(text) if len(text.replace(".", "").strip("-0")) <= _EXACT_DIGITS and len(text) < 300 else text
    text = text_of(value)
    return value if isinstance(value, float) else text


def _rows_per_block(row: Sequence[Any], most: int) -> int:
    size = sum(len(value) if isinstance(value, str | bytes) else 0 for value in row) + 16 * len(row)
    return max(1, min(most, _BLOCK_BYTES // size))


class _Result(Result):
    def __init__(self, session: SqliteSession, cursor: sqlite3.Cursor) -> None:
        if cursor.description is None:
            raise gives_no_rows()
        self._session = session
        self._cursor = cursor
        self.names = [column[0] for column in cursor.description]

    def blocks(self, wanted: Sequence[Column | None]) -> Iterator[Sequence[Sequence[Any]]]:
        decimals = [(at, column.scale) for at, column in enumerate(wanted) if column and column.type == "decimal"]
        self._cursor.arraysize = 16
        while rows := self._session.call(lambda _: self._cursor.fetchmany()):
            self._cursor.arraysize = _rows_per_block(rows[-1], 1000)
            columns: list[Sequence[Any]] = list(zip(*rows, strict=True))
            for at, scale in decimals:
                columns[at] = around_nulls(partial(_decimal_texts, scale=scale), columns[at])
            yield columns

    def close(self) -> None:
        self._cursor.close()

    discard = close


def _decimal_texts(values: Sequence[Any], scale: int | None) -> list[Any]:
    if set(map(type, values)) <= {int, float}:
        texts = list(map(repr, values))
        if max(map(len, texts)) <= 13:  # too short to hold noise
            return texts
    return [_decimal_text(value, scale) for value in values]


def _decimal_text(value: Any, scale: int | None) -> Any:
    if type(value) is float:
        # SQL adds decimals as floats, which leaves noise beyond the digits that a float keeps.
        if scale is not None and abs((near := round(value, scale)) - value) <= abs(value) * 1e-13:
            value = near
        return repr(value)
    return str(value) if type(value) is int else value


class _Loader(Loader):
    def __init__(self, session: SqliteSession, plan: WritePlan) -> None:
        super().__init__(plan)
        self._session = session
        self._encoders = {at: self._encoder(plan.schema[at], target, at) for at, target in plan.targets.items()}
        self._insert = "?".join(plan.insert().pieces)
        if plan.action == "replace":
            self._insert = self._insert.replace("INSERT", "REPLACE", 1)
        if plan.action == "on_duplicate_update" and plan.updated:
            changes = ", ".join(f"{plan.names[at]} = excluded.{plan.names[at]}" for at in plan.updated)
            self._insert += f" ON CONFLICT DO UPDATE SET {changes}"
        elif plan.action in ("insert_ignore", "on_duplicate_update"):
            self._insert += " ON CONFLICT DO NOTHING"  # OR IGNORE would also skip rows that break other rules

    def _encoder(self, column: Column, target: TableColumn, at: int) -> ColumnFunction:
        """Follows SQLite's rules for what a column's declared type does to the values put in it."""
        declared = target.declared.upper()
        is_whole = "INT" in declared
        is_text = not is_whole and any(word in declared for word in ("CHAR", "CLOB", "TEXT"))
        is_number = is_whole or not (is_text or "BLOB" in declared or not declared)
        is_real = is_number and not is_whole and any(word in declared for word in ("REAL", "FLOA", "DOUB"))
        check = self.plan.checks[at]
        as_they_are = {NULL, bytes, bool} | (set() if is_number else {str})
        if column.type != "object":
            as_they_are |= (set() if is_text else {float}) | (set() if is_real else {int})

        def encode_value(value: Any) -> Any:
            try:
                if is_text and not isinstance(value, bytes):
                    return text_of(value)
                stored = _stored(value)
            except ValueError as error:
                raise bad_value(column, value, str(error)) from None
            if is_number and _loses_digits(stored, is_real):
                check.lose(value, "digits")
            return stored

        def encode_values(values: Sequence[Any]) -> Sequence[Any]:
            return around_nulls(lambda present: list(map(encode_value, present)), values)

        if column.type in ("date", "datetime"):
            encode_values = Memo(lambda values: around_nulls(_texts, values), memo_entries(len(self.plan.schema)))
        elif column.type == "decimal" and not is_text and 0 < (column.length or 0) <= _EXACT_DIGITS:
            encode_values = lambda values: [None if value is None else float(value) for value in values]  # noqa: E731

        def encode(values: Sequence[Any]) -> Sequence[Any]:
            values, types = check(values)
            return values if types <= as_they_are else encode_values(values)

        return encode

    def encode(self, columns: Sequence[Sequence[Any]]) -> dict[int, Sequence[Any]]:
        self.batch_rows = _rows_per_block([values[-1] for values in columns], Loader.batch_rows)
        return {at: encode(columns[at]) for at, encode in self._encoders.items()}

    def finish(self, batch: dict[int, Sequence[Any]]) -> Outcome:
        with Savepoint(self._session):
            outcome: Outcome = self._session.call(lambda link: self._write(link.cursor(), batch))
        return outcome

    def _write(self, cursor: sqlite3.Cursor, batch: dict[int, Sequence[Any]]) -> Outcome:
        action, count = self.plan.action, len(next(iter(batch.values())))
        rows = zip(*batch.values(), strict=True)
        if action not in ("update", "upsert", "delete"):
            inserted = cursor.executemany(self._insert, rows).rowcount
            return Outcome(inserted=inserted, skipped=0 if self.plan.table.is_view else count - inserted)
        statement = self.plan.delete() if action == "delete" else self.plan.update()
        sql, by_key = "?".join(statement.pieces), zip(*(batch[at] for at in statement.values), strict=True)
        if action == "delete":
            return Outcome(deleted=cursor.executemany(sql, by_key).rowcount)
        missing = []
        for position, (values, row) in enumerate(zip(by_key, rows, strict=True)):
            if not cursor.execute(sql, values).rowcount:
                missing.append(position)
                if action == "upsert":
                    cursor.execute(self._insert, row)
        return Outcome.of_update(action, count, missing)


def _texts(values: Sequence[date | datetime]) -> list[str]:
    return list(map(str, values))


def _loses_digits(stored: Any, is_real: bool) -> bool:
    """Whether a column of numbers would turn this into a float that is another number."""
    if not (isinstance(stored, str) and len(stored) > _EXACT_DIGITS) and not (is_real and isinstance(stored, int)):
        return False
    try:
        number = Decimal(stored)
    except ArithmeticError:
        return False
    if not number.is_finite() or (not is_real and str(stored).strip("+- ").isdecimal() and abs(number) < 2**63):
        return False
    return Decimal(repr(float(number))) != number


SESSION = SqliteSession
