"""The dialect of MySQL and MariaDB."""

from __future__ import annotations

import re

from jobgen.runtime import log, process
from jobgen.runtime.db.mysql.literals import literal
from jobgen.runtime.db.mysql.results import MysqlResult
from jobgen.runtime.db.mysql.wire import DEFAULT_PORT, Wire
from jobgen.runtime.db.session import DatabaseError, Session, Table, TableColumn, gives_no_rows
from jobgen.runtime.errors import JobError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from jobgen.runtime.db.connection import Connection, Replacement
    from jobgen.runtime.db.loader import Loader, WritePlan
    from jobgen.runtime.db.session import Result
    from jobgen.runtime.db.settings import Database
    from jobgen.runtime.db.statements import Statement
    from jobgen.runtime.schema import Column

_A_DAY = 86400
_SETUP = (
    "SET autocommit = 0, sql_notes = 1, /*M! max_error_count = 1024, */ "
    "sql_mode = CONCAT(REPLACE(REPLACE(@@sql_mode, 'EMPTY_STRING_IS_NULL', ''), 'ALLOW_INVALID_DATES', ''), "
    "',STRICT_ALL_TABLES,NO_ZERO_DATE,NO_ZERO_IN_DATE,NO_AUTO_VALUE_ON_ZERO'), "
    # A job may be slow to take rows, or leave a connection idle for hours.
    f"net_write_timeout = {_A_DAY}, wait_timeout = CAST(GREATEST(@@wait_timeout, {_A_DAY}) AS UNSIGNED), "
    "lock_wait_timeout = ?, innodb_lock_wait_timeout = ?"
)
_NO_SUCH_TABLE = 1146
_NOT_UNDONE = 1196
_MOST_WARNINGS = 10  # that a connection logs
_COMMITTING = {
    *("alter", "analyze", "begin", "cache", "check", "create", "drop", "flush", "grant", "install", "lock"),
    *("optimize", "rename", "repair", "reset", "revoke", "start", "truncate", "uninstall", "unlock"),
}
_CHARACTER_SETS = {"character_set_client", "character_set_connection", "character_set_results"}
_KINDS = {
    "integer": ("tinyint", "smallint", "mediumint", "int", "bigint", "bit", "year"),
    "decimal": ("decimal",),
    "float": ("float",),
    "double": ("double",),
    "date": ("date",),
    "datetime": ("datetime", "timestamp"),
    "time": ("time",),
    "binary": ("binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob", "geometry", "point", "polygon"),
}
_TYPES = {
    "integer": "INT",
    "long": "BIGINT",
    "float": "DOUBLE",  # the server shows only 6 digits of a FLOAT
    "double": "DOUBLE",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "datetime": "DATETIME(6)",
    "object": "LONGTEXT",
}
_LONGEST_VARCHAR = 4000  # a row has room for only a few longer ones


class MysqlSession(Session):
    name_quote = "`"
    default_port = DEFAULT_PORT
    null_safe_equals = "<=>"
    url_options = ("zerodatetimebehavior", "sessionvariables")
    transactional_ddl = False
    table_options = " ENGINE=InnoDB DEFAULT CHARSET=utf8mb4"

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        if not database.host:
            raise JobError("the connection has no host")
        self.wire = Wire(database)
        self.can_load = True
        self.zero_dates_are_null = "null" in database.options.get("zerodatetimebehavior", "").lower()
        self._warnings_logged = 0
        if process.avoids_gap_locks:
            self.run("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED")
        if variables := database.options.get("sessionvariables"):
            self.run(f"SET {variables}")
        if database.read_only:
            self.run("SET SESSION TRANSACTION READ ONLY")
        setup = _SETUP.replace("?", str(database.lock_timeout))
        self.wire.send(f"{setup}; SELECT @@max_allowed_packet".encode())
        self.packet_limit: int = self.wire.replies()[-1].rows[0][0] - 16  # less the packet's own bytes

    @property
    def syntax(self) -> str:  # type: ignore[override]
        return "mysql" if self.wire.escapes_backslashes else "mysql without escapes"

    def literal(self, value: object) -> str:
        return literal(value, self.wire.escapes_backslashes)

    def _send(self, statement: Statement) -> None:
        sql = self.encoded(self.spelt(statement))
        if len(sql) > self.packet_limit:
            fault = f"the query has {len(sql)} bytes, more than max_allowed_packet allows ({self.packet_limit})"
            raise DatabaseError(fault, state="22000", of_row=True)
        self.wire.send(sql)

    def run(self, sql: str, *values: Any) -> list[Any]:
        if values:
            self._send(*self.bind(sql, values))
        else:
            self.wire.send(sql.encode())
        return list(self.wire.replies()[-1].rows or ())

    def execute(self, statement: Statement) -> int:
        if statement.verb == "set" and "autocommit" in statement.words:
            raise JobError("SET autocommit would make failed loads impossible to undo; use auto_commit: true instead")
        if statement.verb == "set" and _changes_character_set(statement):
            raise JobError("a connection always uses utf8mb4, and the server converts to each table's character set")
        self._send(statement)
        changed, _ = self.skip_replies()
        if self.wire.get_autocommit():  # a procedure has set it
            self.run("SET autocommit = 0")
        return changed

    def skip_replies(self) -> tuple[int, int]:
        """Read what is still due. Returns the number of rows changed, and of results passed over."""
        changed = results = 0
        while not self.wire.idle:
            reply = self.wire.reply(stream=True)
            if reply.field_count:
                results += 1
                MysqlResult(self, reply).close()
            else:
                changed += reply.affected_rows
                if reply.warning_count and self.wire.idle:
                    self.log_warnings()
        return changed, results

    def log_warnings(self) -> None:
        if self._warnings_logged < _MOST_WARNINGS:
            for level, number, message in self.run("SHOW WARNINGS LIMIT 3"):
                if level != "Note" or number in (1265, 1292):  # these notes say that a value was cut
                    self._warnings_logged += 1
                    log.warn(f"The server warns: {message} ({number})")

    def query(self, statement: Statement) -> Result:
        self._send(statement)
        reply = self.wire.reply(stream=True)
        if not reply.field_count:
            raise gives_no_rows()
        return MysqlResult(self, reply)

    def commits_implicitly(self, statement: Statement) -> bool:
        words = statement.words
        return statement.verb in _COMMITTING and "temporary" not in words[1:4] and words[1:2] != ["not"]

    @property
    def in_transaction(self) -> bool:
        return True  # the status in a streamed result's last packet is not kept, and asking costs as much as COMMIT

    def write_mark(self) -> object:
        return self.run("SHOW SESSION STATUS WHERE Variable_name REGEXP '^Com_(insert|update|delete|replace)'")

    def rollback(self) -> None:
        if not self.wire.idle:
            self.wire.interrupt()
        self.wire.send(b"ROLLBACK")
        if self.wire.replies()[-1].warning_count and any(row[1] == _NOT_UNDONE for row in self.run("SHOW WARNINGS")):
            log.warn("Changes to a table without transactions, such as a MyISAM one, could not be rolled back")

    def close(self) -> None:
        self.wire.close()

    def describe(self, table: str) -> Table | None:
        if found := self.find(table):
            found.columns = [_column(*row) for row in self.run(f"SHOW COLUMNS FROM {self.table_sql(table)}")]
        return found

    def find(self, table: str) -> Table | None:
        """On MySQL 8, SHOW COLUMNS locks the name until the transaction ends, even against our own second link."""
        if found := self._listed(*self.split_name(table)):
            return found
        try:
            self.run(f"SHOW CREATE TABLE {self.table_sql(table)}")
        except DatabaseError as error:
            if error.number == _NO_SUCH_TABLE:
                return None
            raise
        return Table(())  # a temporary one

    def restarting_ids_commits(self, table: str) -> bool:
        """Only a real TRUNCATE does it. A table that numbers nothing can still be emptied by DELETE."""
        columns = "information_schema.columns WHERE table_schema = COALESCE(?, DATABASE()) AND table_name = ?"
        return bool(self.run(f"SELECT 1 FROM {columns} AND extra LIKE ?", *self.split_name(table), "%auto_increment%"))

    def _listed(self, owner: str | None, name: str) -> Table | None:
        facts = self.run(
            "SELECT table_type, (SELECT transactions FROM information_schema.engines e WHERE e.engine = t.engine) "
            "FROM information_schema.tables t WHERE table_schema = COALESCE(?, DATABASE()) AND table_name = ?",
            owner,
            name,
        )
        if not facts:
            return None
        kind, transactions = facts[0]
        if kind != "VIEW":
            return Table((), transactional=transactions != "NO")
        views = "information_schema.views WHERE table_schema = COALESCE(?, DATABASE()) AND table_name = ?"
        ((definition,),) = self.run(f"SELECT view_definition FROM {views}", owner, name)
        names = re.findall(r"(?:from|join) \(*`([^`]+)`\.`([^`]+)`", definition or "")
        tables = filter(None, (self._listed(*each) for each in names))
        return Table((), is_view=True, transactional=all(each.transactional for each in tables))

    def children(self, table: str, cascading: bool) -> list[str]:
        rows = self.run(
            "SELECT DISTINCT table_name FROM information_schema.referential_constraints "
            "WHERE unique_constraint_schema = COALESCE(?, DATABASE()) AND referenced_table_name = ? "
            "AND (table_name <> referenced_table_name OR constraint_schema <> unique_constraint_schema) "
            "AND (NOT ? OR (@@foreign_key_checks AND delete_rule NOT IN ('NO ACTION', 'RESTRICT')))",
            *self.split_name(table),
            cascading,
        )
        return [name for (name,) in rows]

    def column_sql(self, column: Column) -> str:
        if column.type in ("string", "bytes"):
            short, long = ("VARCHAR", "LONGTEXT") if column.type == "string" else ("VARBINARY", "LONGBLOB")
            length = column.length or (255 if column.key else None)
            return f"{short}({length})" if length and length <= _LONGEST_VARCHAR else long
        if column.type == "decimal":
            return f"DECIMAL({column.length}, {column.scale or 0})" if column.length else "DECIMAL(65, 30)"
        return _TYPES[column.type] + " AUTO_INCREMENT" * column.auto_increment

    def loader(self, plan: WritePlan) -> Loader:
        from jobgen.runtime.db.mysql.loader import MysqlLoader

        return MysqlLoader(self, plan)

    def replacement(self, connection: Connection, table: str, definition: str | None) -> Replacement:
        from jobgen.runtime.db.mysql.replacement import RenamedTable

        return RenamedTable(self, connection, table, definition)

    def procedure_sql(self, name: str, modes: Sequence[str]) -> str:
        variables = [f"@jobgen_{at}" for at in range(len(modes))]
        inputs = [f"{each} = ?" for each, mode in zip(variables, modes, strict=True) if mode != "out"]
        outputs = [each for each, mode in zip(variables, modes, strict=True) if mode != "in"]
        sql = f"SET {', '.join(inputs)}; " * bool(inputs) + f"CALL {self.table_sql(name)}({', '.join(variables)})"
        return sql + f"; SELECT {', '.join(outputs)}" * bool(outputs)


def _changes_character_set(statement: Statement) -> bool:
    words = statement.words
    names_one = words[1:2] in (["names"], ["charset"], ["character"])
    return (names_one or not _CHARACTER_SETS.isdisjoint(words)) and "utf8" not in "".join(statement.pieces).lower()


def _column(name: str, declared: str | bytes, null: str, key: str, default: object, extra: str) -> TableColumn:
    declared = declared.decode() if isinstance(declared, bytes) else declared
    base = re.split(r"\W", declared)[0]
    kind = next((kind for kind, bases in _KINDS.items() if base in bases), "text")
    scale = re.search(r"\((\d+)\)" if kind in ("datetime", "time") else r",(\d+)\)", declared)
    return TableColumn(
        name,
        declared,
        kind,
        int(scale[1]) if scale else None,
        nullable=null == "YES",
        has_default=default is not None or bool(extra),
        auto_increment="auto_increment" in extra,
        indexed=bool(key),
    )


SESSION = MysqlSession
