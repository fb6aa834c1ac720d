"""Writes a flow's rows to a table in batches, and finds the very rows that are refused."""

from __future__ import annotations

from jobgen.runtime import log
from jobgen.runtime.db.connection import Tally
from jobgen.runtime.db.loader import Outcome, WritePlan
from jobgen.runtime.db.session import DatabaseError
from jobgen.runtime.db.tables import checked_name, no_such_table, no_transactions, prepare_table
from jobgen.runtime.db.transaction import transaction
from jobgen.runtime.errors import BadValue, JobError
from jobgen.runtime.rows import RowSink, columns_of
from jobgen.runtime.values.faults import shown
from jobgen.runtime.values.spelled import is_spelled, unspeller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from jobgen.runtime.db.connection import Replacement
    from jobgen.runtime.db.loader import Loader
    from jobgen.runtime.db.settings import Database
    from jobgen.runtime.rows import Receiver, Row
    from jobgen.runtime.schema import Schema
    from jobgen.runtime.step import Step
    from jobgen.runtime.values.batch import ColumnFunction

    Verdicts = list[tuple[Row, JobError | None]]

_PARTS = 8  # into which a refused batch is cut
_FIRST_BATCH_ROWS = 100  # until the size of a row is known


class TableWriter(RowSink):
    """Its table is left alone until the first rows are written, so that the flow's inputs all see the old one."""

    batch_rows = _FIRST_BATCH_ROWS

    def __init__(
        self,
        step: Step,
        schema: Schema,
        connection: str | Database,
        table: str,
        *,
        table_action: str = "none",
        action: str = "insert",
        update_columns: tuple[str, ...] | None = None,
        skip_unmatched: bool = False,
        match_null_keys: bool = False,
        exact: bool = True,
        atomic: bool = True,
        restart_ids: bool = False,
        commit_every: int | None = None,
        reject: Receiver | None = None,
        then: Receiver | None = None,
    ) -> None:
        self._transaction = transaction(step, connection)
        self._connection = self._transaction.connection  # or its side link, for a staged table
        self.table = table
        self.staged: Replacement | None = None
        self._table_action = table_action
        self._action = action
        self._plan_options: dict[str, Any] = {
            "update_columns": update_columns,
            "match_null_keys": match_null_keys,
            "exact": exact,
        }
        self._skip_unmatched = skip_unmatched
        self._atomic = atomic
        self._restart_ids = restart_ids
        self._commit_every = commit_every
        self._then = then
        self._loader: Loader
        self._parsers: dict[int, ColumnFunction] = {}
        self._opened = False
        self._sent: tuple[list[Row], Any] | None = None
        self._tally = Tally(step)
        self._counts = Outcome().counts
        self._since_commit = 0
        super().__init__(step, schema, reject)
        checked_name(table)
        self._earlier = list(self._transaction.writers)
        self._transaction.writers.append(self)

    def values(self) -> dict[str, object]:
        return {
            "NB_LINE": self.received - self.rejected - self._counts["SKIPPED"],
            "NB_LINE_REJECTED": self.rejected,
            "NB_LINE_COMMITTED": self._tally.committed,
            **{f"NB_LINE_{name}": count for name, count in self._counts.items()},
        }

    def open_all(self) -> None:
        """Carry out the table actions of all the flow's writers, since one may empty a table that another fills."""
        if self._opened:
            return
        writers = [each for each in self.unit.participants if isinstance(each, TableWriter) and not each._opened]
        staged: dict[object, TableWriter] = {}
        for writer in writers:
            writer._opened = True
            if writer._destination not in staged and writer._prepare_table():
                staged[writer._destination] = writer
        for writer in writers:
            writer._plan(staged.get(writer._destination))

    @property
    def _destination(self) -> object:
        return self._transaction.connection.location, self.table

    def _prepare_table(self) -> Replacement | None:
        work, action = self._transaction, self._table_action
        self.staged = prepare_table(work, self.table, action, self.schema, self._atomic, self._restart_ids)
        return self.staged

    def _plan(self, replacer: TableWriter | None) -> None:
        name = self.table
        if replacer and replacer.staged:
            self.staged, name = replacer.staged, replacer.staged.staging
            self._connection = replacer._transaction.connection.side
        session = self._connection.claim()
        table = self._connection.describe(name)
        if table is None:
            raise no_such_table(self.table)
        if self._atomic and not table.transactional:
            raise no_transactions(self.table)
        self._loader = session.loader(WritePlan(session, name, table, self.schema, self._action, **self._plan_options))

    def relieve(self) -> None:
        if len(self._held) >= self.batch_rows:
            self._send_held()

    def flush(self) -> bool:
        busy = bool(self._held or self._sent)
        self._send_held()
        if self._sent:
            self._connection.claim()
        return busy

    def _send_held(self) -> None:
        if not self._held:
            return
        self.open_all()
        # Rows that refer to another table's follow them in the flow, and must not overtake them.
        for writer in self._earlier:
            writer._send_held()
        rows = self._held.copy()
        self._held.clear()
        self._taken += len(rows)
        start = 0
        while start < len(rows):
            size = self.batch_rows if len(rows) - start > 2 * self.batch_rows else len(rows) - start
            if self._commit_every:
                size = min(size, self._commit_every - self._since_commit)
            self.write(rows[start : start + size])
            start += size
            self._since_commit += size
            if self._since_commit == self._commit_every:
                self._connection.commit()
                self._since_commit = 0

    def write(self, rows: list[Row]) -> None:
        try:
            batch = self._encode(rows)
        except (BadValue, DatabaseError) as error:
            self._connection.claim_to_write()
            self._pass_on(self._retry(rows, error))
        else:
            self._connection.claim_to_write()
            self._loader.send(batch)
            self._sent = rows, batch
            self._connection.occupy(self._settle)
        self.batch_rows = self._loader.batch_rows

    def _encode(self, rows: list[Row]) -> Any:
        return self._loader.encode([self._for_loader(at, values) for at, values in enumerate(columns_of(rows))])

    def _for_loader(self, at: int, values: Sequence[Any]) -> Sequence[Any]:
        check = self._loader.plan.checks.get(at)
        if not check or not is_spelled(self.schema[at], values) or (self._loader.takes_spelled and check.keeps(values)):
            return values
        return self._values(at, values)

    def _values(self, at: int, spelled: Sequence[Any]) -> Sequence[Any]:
        if at not in self._parsers:
            self._parsers[at] = unspeller(self.schema[at], len(self.schema))
        return self._parsers[at](spelled)

    def _shown(self, row: Row, at: int) -> str:
        field = [row[at + 1]]
        return shown(*self._values(at, field) if is_spelled(self.schema[at], field) else field)

    def _settle(self) -> None:
        if self._sent:
            (rows, batch), self._sent = self._sent, None
            try:
                outcome = self._loader.finish(batch)
            except (BadValue, DatabaseError) as error:
                self._pass_on(self._retry(rows, error))
            else:
                self._pass_on(self._record(rows, outcome))

    def _retry(self, rows: list[Row], error: JobError) -> Verdicts:
        if isinstance(error, DatabaseError) and not error.of_row:
            raise error
        if len(rows) == 1:
            return [self._refusal(rows[0], error)]
        verdicts: Verdicts = []
        size = -(-len(rows) // _PARTS)
        for start in range(0, len(rows), size):
            part = rows[start : start + size]
            try:
                batch = self._encode(part)
                self._loader.send(batch)
                outcome = self._loader.finish(batch)
            except (BadValue, DatabaseError) as part_error:
                verdicts += self._retry(part, part_error)
            else:
                verdicts += self._record(part, outcome)
        return verdicts

    def _record(self, rows: list[Row], outcome: Outcome) -> Verdicts:
        """Count a batch that was taken. Verdicts on good rows are given only if a step waits for them."""
        for name, count in outcome.counts.items():
            self._counts[name] += count
        self._tally.uncommitted += len(rows) - len(outcome.unmatched) - outcome.counts["SKIPPED"]
        if not self.staged:
            self._connection.record(self._tally)
        faults: dict[int, JobError | None] = dict.fromkeys(range(len(rows))) if self._then else {}
        if self._skip_unmatched:
            self._counts["SKIPPED"] += len(outcome.unmatched)
        else:
            for position in outcome.unmatched:
                faults[position] = self._refusal(rows[position], self._no_match(rows[position]))[1]
        return [(rows[position], fault) for position, fault in faults.items()]

    def _no_match(self, row: Row) -> JobError:
        key = ", ".join(f"{column.name} {self._shown(row, at)}" for at, column in enumerate(self.schema) if column.key)
        message = f"{self.table} has no row with {key} to update; use action: upsert, or set skip_unmatched: true"
        return DatabaseError(message, state="02000", of_row=True)

    def _refusal(self, row: Row, error: JobError) -> tuple[Row, JobError]:
        if isinstance(error, DatabaseError) and error.column:
            stored = error.column.lower()
            for at, column in enumerate(self.schema):
                if column.stored_name.lower() == stored:
                    error.column = column.name
                    error.message += "" if row[at + 1] is None else f"; the value is {self._shown(row, at)}"
                    break
        if self.reject is None:
            self.refuse(row, error)
        return row, error.with_traceback(None)

    def _pass_on(self, verdicts: Verdicts) -> None:
        """Only once a batch is done with, since the steps that follow may use the connection."""
        for row, fault in verdicts:
            if fault:
                self.refuse(row, fault, fault.state if isinstance(fault, DatabaseError) else "22000")
            elif self._then:
                self._then(*row)

    def prepare(self) -> None:
        self.open_all()
        if self.staged:
            self.staged.finish()
            self.staged.tallies.append(self._tally)
        if self._skip_unmatched and self._counts["SKIPPED"]:
            log.warn(f"{self.step.id} skipped {self._counts['SKIPPED']} rows that matched no row of {self.table}")

    def abort(self) -> None:
        self._connection.vacate(self._settle)
