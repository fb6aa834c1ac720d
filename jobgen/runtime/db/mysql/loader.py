"""Batches for MySQL: by LOAD DATA where the server allows it, else by statements, with the same result.

LOAD DATA LOCAL turns errors into warnings, and even INSERT only notes some losses. So each batch follows a savepoint,
and one with any warning is rolled back and tried again in parts, until a single INSERT names the fault.
"""

from __future__ import annotations

from jobgen.runtime import log
from jobgen.runtime.db.exact import NULL
from jobgen.runtime.db.loader import SAVEPOINT, Loader, Outcome
from jobgen.runtime.db.mysql.literals import MysqlTexts
from jobgen.runtime.db.mysql.wire import refusal
from jobgen.runtime.db.session import DatabaseError
from jobgen.runtime.db.texts import BATCH_BYTES, fill, lines, row_count, rows_at, tuples
from jobgen.runtime.errors import BadValue
from jobgen.runtime.values.batch import memo_entries

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    from jobgen.runtime.db.loader import WritePlan
    from jobgen.runtime.db.mysql.session import MysqlSession
    from jobgen.runtime.db.statements import Statement
    from jobgen.runtime.db.texts import Values

_FEWEST_TO_LOAD = 20
_FEWEST_TO_JOIN = 200
_LISTED_WARNINGS = 1000  # each skipped duplicate is one
_DUPLICATE = 1062
_LOAD_IS_OFF = (1148, 3948, 4166)
_HARMLESS = (1287, 1592)  # deprecated syntax; unsafe for a binary log of statements
_INCOMING = "jobgen_incoming"
_POSITION = "jobgen_position"


class Batch:
    """Statements to send at once, the bytes for the LOAD DATA among them, and how to read their replies."""

    def __init__(
        self, values: Values, statements: list[str], read: Callable[[Batch, list[Any]], Outcome], data: bytes = b""
    ) -> None:
        self.values = values
        self.rows = row_count(values)
        self.statements = statements
        self.read = read
        self.data = data
        self.sql = b""
        self.replies: list[Any] = []
        self.error: DatabaseError | None = None
        self.variables: list[bytes] = []  # statements that set what is too long to send with the rest


class MysqlLoader(Loader):
    takes_spelled = True

    def __init__(self, session: MysqlSession, plan: WritePlan) -> None:
        super().__init__(plan)
        self._session = session
        self._wire = session.wire
        entries = memo_entries(len(plan.schema))
        self._texts = {at: MysqlTexts(check, entries, session.wire) for at, check in plan.checks.items()}
        self._can_join = not plan.match_null_keys and not plan.table.is_view
        self._has_index = any(plan.targets[at].indexed for at in plan.keys if at in plan.targets)
        has_whole_rows = set(plan.keys + plan.updated) == set(plan.names)
        self._inserts_incoming = plan.action == "upsert" and self._has_index and has_whole_rows
        self._most_rows = _LISTED_WARNINGS if plan.action in ("insert_ignore", "delete") else Loader.batch_rows
        self._variables: list[bytes] | None = None
        unwritten = [column for column in plan.table.columns if column not in plan.targets.values()]
        self._fills_table = all(column.nullable or column.has_default for column in unwritten)

    def encode(self, columns: Sequence[Sequence[Any]]) -> Batch:
        plan = self.plan
        values = {at: check(columns[at]) for at, check in plan.checks.items()}
        if row_count(values) > 1 and not plan.table.transactional:
            raise _retry_in_parts()
        for at, (_, types) in values.items():
            # MariaDB would store the current time.
            if NULL in types and not plan.targets[at].nullable and plan.targets[at].declared.startswith("timestamp"):
                raise BadValue("has no value, but the table's column is NOT NULL", column=plan.schema[at].name)
        if plan.action in ("update", "upsert"):
            joins = self._can_join and row_count(values) >= _FEWEST_TO_JOIN
            return self._sized(self._join if joins else self._each_by_key, values)
        return self._sized(self._delete if plan.action == "delete" else self._insert, values)

    def _sized(self, make: Callable[[Values], Batch], values: Values) -> Batch:
        """Make a batch that the server's limit on packets allows."""
        limit = self._session.packet_limit
        try:
            batch = make(values)
            batch.sql = ";".join([f"SAVEPOINT {SAVEPOINT}", *batch.statements]).encode()
        except UnicodeEncodeError:
            raise DatabaseError("the row has text that is not valid Unicode", state="22000", of_row=True) from None
        size = len(batch.sql) + len(batch.data)
        self.batch_rows = max(1, min(self._most_rows, batch.rows * min(BATCH_BYTES, limit // 3) // size))
        if size <= limit:
            return batch
        if batch.rows > 1:
            raise _retry_in_parts()
        if self._variables is not None:
            raise DatabaseError(f"the row is too long for max_allowed_packet ({limit} bytes)", of_row=True)
        self._variables = []
        try:
            batch = self._sized(make, values)
            batch.variables = self._variables
        finally:
            self._variables = None
        return batch

    def _literals(self, values: Values, columns: Iterable[int]) -> list[Sequence[Any]]:
        return [self._as_variable(at, values[at][0][0]) or self._texts[at].literals(*values[at]) for at in columns]

    def _as_variable(self, at: int, value: object) -> list[str] | None:
        """In a row that is too long for one packet, long values are sent beforehand, in pieces."""
        if self._variables is None or not isinstance(value, str | bytes) or len(value) < 1000:
            return None
        data, limit = value.encode() if isinstance(value, str) else value, self._session.packet_limit
        if len(data) > limit:
            fault = f"has {len(data)} bytes, more than the server's max_allowed_packet allows ({limit})"
            raise BadValue(fault, column=self.plan.schema[at].name)
        name, step = f"@jobgen_{at}", limit // 3
        for start in range(0, len(data), step):
            so_far = name if start else "X''"
            self._variables.append(f"SET {name} = CONCAT({so_far}, X'{data[start : start + step].hex()}')".encode())
        return [name if self._texts[at].is_binary else f"CONVERT({name} USING utf8mb4)"]

    def _loadable(self, values: Values, columns: Iterable[int]) -> bool:
        # LOAD DATA can turn a null into 0 or '' without a warning.
        nulls = [self.plan.targets[at] for at in columns if NULL in values[at][1]]
        takes_nulls = all(target.nullable or target.auto_increment for target in nulls)
        return self._session.can_load and takes_nulls and row_count(values) >= _FEWEST_TO_LOAD

    def _load(self, table: str, values: Values, columns: Sequence[int], numbered: bool = False) -> tuple[str, bytes]:
        fields: list[Sequence[Any]] = [self._texts[at].fields(*values[at]) for at in columns]
        names, conversions = [], []
        for at in columns:
            name, variable = self.plan.names[at], f"@jobgen_{at}"
            if self._texts[at].is_binary:
                conversions.append(f"{name} = UNHEX({variable})")
            elif self.plan.targets[at].declared.startswith("bit"):
                conversions.append(f"{name} = CAST({variable} AS UNSIGNED)")
            else:
                variable = name
            names.append(variable)
        if numbered:
            names.append(_POSITION)
            fields.append(range(row_count(values)))
        sql = (
            f"LOAD DATA LOCAL INFILE 'rows' INTO TABLE {table} CHARACTER SET utf8mb4 "
            f"FIELDS TERMINATED BY X'09' ESCAPED BY X'5C' LINES TERMINATED BY X'0A' ({', '.join(names)})"
        )
        data = lines(fields).encode()
        return sql + (f" SET {', '.join(conversions)}" if conversions else ""), data

    def _insert(self, values: Values) -> Batch:
        plan, columns = self.plan, list(self.plan.names)
        replaces = plan.action in ("replace", "on_duplicate_update")
        if not replaces and self._fills_table and self._loadable(values, columns):
            sql, data = self._load(plan.table_sql, values, columns)
            return Batch(values, [sql], self._inserted, data)
        ignores = plan.action == "insert_ignore" and row_count(values) > 1
        verb = "REPLACE" if plan.action == "replace" else "INSERT IGNORE" if ignores else "INSERT"
        sql = f"{verb} INTO {plan.table_sql} ({plan.name_list(columns)}) VALUES "
        sql += tuples(self._literals(values, columns))
        if plan.action == "on_duplicate_update":
            changes = ", ".join(f"{plan.names[at]} = VALUES({plan.names[at]})" for at in plan.updated)
            sql += f" ON DUPLICATE KEY UPDATE {changes or f'{plan.names[0]} = {plan.names[0]}'}"
        return Batch(values, [sql], self._inserted)

    def _inserted(self, batch: Batch, replies: list[Any]) -> Outcome:
        ignores = self.plan.action == "insert_ignore"
        self._check_warnings(replies, (*_HARMLESS, _DUPLICATE) if ignores else _HARMLESS)
        inserted = min(replies[0].affected_rows, batch.rows)
        if inserted < batch.rows and batch.data and not ignores:
            raise _retry_in_parts()
        return Outcome(inserted=inserted, skipped=batch.rows - inserted)

    def _delete(self, values: Values) -> Batch:
        plan = self.plan
        if plan.match_null_keys:
            return Batch(values, self._each(plan.delete(), values), self._deleted)
        keys = self._literals(values, plan.keys)
        condition = f"({plan.name_list(plan.keys)}) IN ({tuples(keys)})"
        if len(plan.keys) > 1:  # MariaDB would scan the whole table for a list of pairs
            condition = fill(
                " AND ".join(f"{plan.names[at].replace('%', '%%')} = %s" for at in plan.keys), keys, " OR "
            )
        return Batch(values, [f"DELETE FROM {plan.table_sql} WHERE {condition}"], self._deleted)

    def _deleted(self, batch: Batch, replies: list[Any]) -> Outcome:
        self._check_warnings(replies, (*_HARMLESS, 3170))  # too many keys to plan by ranges
        return Outcome(deleted=sum(reply.affected_rows for reply in replies))

    def _each(self, statement: Statement, values: Values) -> list[str]:
        template = "%s".join(piece.replace("%", "%%") for piece in statement.pieces)
        return list(map(template.__mod__, zip(*self._literals(values, statement.values), strict=True)))

    def _each_by_key(self, values: Values) -> Batch:
        """One statement for each row, all sent at once. It is right whatever keys repeat."""
        plan = self.plan
        statements = self._each(plan.update(), values)
        if plan.action == "upsert" and row_count(values) > 1:
            start = f"INSERT INTO {plan.table_sql} ({plan.name_list(plan.names)}) SELECT "
            rows = zip(statements, *self._literals(values, plan.names), strict=True)
            end = " FROM DUAL WHERE ROW_COUNT() = 0"
            statements = [f"{update};{start}{','.join(map(str, row))}{end}" for update, *row in rows]
        return Batch(values, statements, self._updated_each)

    def _updated_each(self, batch: Batch, replies: list[Any]) -> Outcome:
        self._check_warnings(replies, _HARMLESS)
        updates = replies[:: len(replies) // batch.rows]
        missing = [position for position, reply in enumerate(updates) if not reply.affected_rows]
        if batch.rows == 1:
            self._insert_missing(batch, missing)
        return Outcome.of_update(self.plan.action, batch.rows, missing)

    def _join(self, values: Values) -> Batch:
        """Update from a temporary table, whose unique index refuses a batch in which a key repeats."""
        plan = self.plan
        columns = list(dict.fromkeys(plan.keys + plan.updated))
        names = plan.name_list(columns)
        if self._loadable(values, columns):
            filling, data = self._load(_INCOMING, values, columns, numbered=True)
        else:
            rows = tuples([*self._literals(values, columns), range(row_count(values))])
            filling, data = f"INSERT INTO {_INCOMING} ({names}, {_POSITION}) VALUES {rows}", b""
        same_key = " AND ".join(f"t.{plan.names[at]} = i.{plan.names[at]}" for at in plan.keys)
        # Left to itself, the server may scan the whole table for each batch, going by statistics from before a load.
        join = "STRAIGHT_JOIN" if self._has_index else "JOIN"
        joined = f"{_INCOMING} i {join} {plan.table_sql} t ON {same_key}"
        changes = ", ".join(f"t.{plan.names[at]} = i.{plan.names[at]}" for at in plan.updated)
        statements = [
            f"DROP TEMPORARY TABLE IF EXISTS {_INCOMING}",
            f"CREATE TEMPORARY TABLE {_INCOMING} ({_POSITION} INT, UNIQUE ({plan.name_list(plan.keys)})) "
            f"SELECT {names} FROM {plan.table_sql} LIMIT 0",
            filling,
            f"SELECT i.{_POSITION} FROM {joined} FOR UPDATE",
            *([f"UPDATE {joined} SET {changes}"] if changes else []),
        ]
        if self._inserts_incoming:  # the server then needs nothing more, and works while the next batch is made
            statements.append(
                f"INSERT INTO {plan.table_sql} ({names}) SELECT {', '.join(f'i.{plan.names[at]}' for at in columns)} "
                f"FROM {_INCOMING} i LEFT JOIN {plan.table_sql} t ON {same_key} "
                f"WHERE t.{plan.names[plan.keys[0]]} IS NULL ORDER BY i.{_POSITION}"
            )
        return Batch(values, statements, self._updated_by_join, data)

    def _updated_by_join(self, batch: Batch, replies: list[Any]) -> Outcome:
        _, _, filled, matched, *_ = replies
        if filled.affected_rows != batch.rows:
            raise _retry_in_parts()
        self._check_warnings(replies[2:], _HARMLESS)
        missing = sorted(set(range(batch.rows)).difference(position for (position,) in matched.rows))
        if not self._inserts_incoming:
            self._insert_missing(batch, missing)
        elif replies[-1].affected_rows != len(missing):  # another session has added one of the keys meanwhile
            raise _retry_in_parts()
        return Outcome.of_update(self.plan.action, batch.rows, missing)

    def _insert_missing(self, batch: Batch, missing: list[int]) -> None:
        if missing and self.plan.action == "upsert":
            rest = self._sized(self._insert, rows_at(batch.values, missing))
            rest.sql = rest.sql.partition(b";")[2]  # it stays under the batch's savepoint
            self._send(rest, before_load=0)
            self._read(rest)

    def _check_warnings(self, replies: list[Any], harmless: tuple[int, ...]) -> None:
        if any(reply.warning_count for reply in replies[:-1]):
            raise _retry_in_parts()
        if replies[-1].warning_count:
            listed = self._session.run("SHOW WARNINGS")
            for _, number, message in listed:
                if number not in harmless:
                    raise refusal(number, message, "22000")
            if len(listed) < replies[-1].warning_count:
                raise _retry_in_parts()

    def send(self, batch: Batch) -> None:
        self._send(batch, before_load=3 if batch.read == self._updated_by_join else 1)

    def _send(self, batch: Batch, before_load: int) -> None:
        try:
            for statement in batch.variables:
                self._wire.send(statement)
                self._wire.replies()
            self._wire.send(batch.sql)
            if batch.data:
                batch.replies = [self._wire.reply() for _ in range(before_load)]
                self._wire.send_file(batch.data)
        except DatabaseError as error:
            batch.error = error

    def _read(self, batch: Batch) -> Outcome:
        if batch.error:
            raise batch.error
        replies = batch.replies + self._wire.replies()
        return batch.read(batch, replies[batch.sql.startswith(b"SAVEPOINT") :])

    def finish(self, batch: Batch) -> Outcome:
        try:
            return self._read(batch)
        except (DatabaseError, BadValue) as error:
            another_way = self._another_way(batch, error)
            if another_way or not isinstance(error, DatabaseError) or error.of_row:
                self._session.run(f"ROLLBACK TO SAVEPOINT {SAVEPOINT}")
            if batch.rows == 1 and self.plan.action == "insert_ignore" and getattr(error, "number", 0) == _DUPLICATE:
                return Outcome(skipped=1)
            if not another_way:
                raise
        batch = self._sized(another_way, batch.values)
        self.send(batch)
        return self.finish(batch)

    def _another_way(self, batch: Batch, error: Exception) -> Callable[[Values], Batch] | None:
        """How else to make a batch whose way failed, if the way may be the cause."""
        if not isinstance(error, DatabaseError):
            return None
        joined = batch.read == self._updated_by_join
        if batch.data and error.number in _LOAD_IS_OFF:
            if self._session.can_load:
                log.info("The server does not allow LOAD DATA LOCAL (local_infile), so rows are sent by INSERT")
            self._session.can_load = False
            return self._join if joined else self._insert
        # A lost link, a deadlock or a long wait for a lock would be no different.
        if not joined or error.state in ("08S01", "40001", "70100") or error.number == 1205:
            return None
        if not error.of_row:
            log.debug(f"Updating row by row, since a temporary table cannot be used: {error.message}")
            self._can_join = False
        return self._each_by_key


def _retry_in_parts() -> DatabaseError:
    return DatabaseError("the server warned that it would change or skip the row", state="22000", of_row=True)
