"""What a dialect provides: a subclass of Session, which is one open link to a database."""

from __future__ import annotations

from importlib import import_module

from jobgen.runtime.db.statements import bind
from jobgen.runtime.errors import JobError
from jobgen.runtime.hints import suggestion
from jobgen.runtime.values.faults import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterator, Sequence
    from typing import Any

    from jobgen.runtime.db.connection import Connection, Replacement
    from jobgen.runtime.db.loader import Loader, WritePlan
    from jobgen.runtime.db.settings import Database
    from jobgen.runtime.db.statements import Statement
    from jobgen.runtime.schema import Column


class DatabaseError(JobError):
    """What a database refused. With `of_row`, a row's values are the cause, and the transaction can go on."""

    def __init__(
        self,
        message: str,
        *,
        state: str | None = None,
        number: int = 0,
        of_row: bool = False,
        column: str | None = None,
    ) -> None:
        super().__init__(message, column=column)
        self.state = state  # SQLSTATE
        self.number = number
        self.of_row = of_row


class Unreachable(JobError):
    """Connecting failed for a reason that may pass."""


class TableColumn:
    """A column of a real table. `kind` is integer, decimal, float, double, date, datetime, time, binary or text."""

    def __init__(
        self,
        name: str,
        declared: str,
        kind: str,
        scale: int | None = None,
        *,
        length: int | None = None,
        nullable: bool = True,
        has_default: bool = False,
        auto_increment: bool = False,
        indexed: bool = False,
    ) -> None:
        self.name = name
        self.declared = declared
        self.kind = kind
        self.scale = scale  # the digits that it keeps after the point, of a number or of seconds
        self.length = length  # the characters that it keeps, where the database may cut more without an error
        self.nullable = nullable
        self.has_default = has_default
        self.auto_increment = auto_increment
        self.indexed = indexed


class Table:
    def __init__(self, columns: Sequence[TableColumn], *, is_view: bool = False, transactional: bool = True) -> None:
        self.columns = columns
        self.is_view = is_view
        self.transactional = transactional

    def column(self, name: str) -> TableColumn:
        for column in sorted(self.columns, key=lambda each: each.name != name):
            if column.name.lower() == name.lower():
                return column
        known = [column.name for column in self.columns]
        raise JobError(f"the table has no column {name}; it has {', '.join(known)}.{suggestion(name, known)}")


def gives_no_rows() -> JobError:
    return JobError("the query gives no rows; run it with tDBRow")


class Result:
    """The rows of a query, still to be fetched."""

    names: Sequence[str] = ()

    def blocks(self, wanted: Sequence[Column | None]) -> Iterator[Sequence[Sequence[Any]]]:
        """Some rows at a time, as columns. A value may be of any type that converts to the one wanted for it."""
        raise NotImplementedError

    def close(self) -> None:
        """Give up the rows that were not fetched."""

    def discard(self) -> None:
        """The flow has failed, and a rollback follows."""


class Session:
    """Never commits unasked. Each method raises DatabaseError for what the database refuses."""

    syntax = "standard"  # as `sql_tokens` names it
    name_quote = '"'
    null_safe_equals = "IS NOT DISTINCT FROM"
    default_port = 0
    url_options: tuple[str, ...] = ()
    embedded = False  # connections to one database block each other, even to read
    transactional_ddl = True
    errors_end_transaction = False  # unless the statement follows a savepoint
    savepoint_sql = ("SAVEPOINT {}", "ROLLBACK TO SAVEPOINT {}", "RELEASE SAVEPOINT {}")  # the last may be empty
    table_options = ""

    def __init__(self, database: Database) -> None:
        self.database = database

    @classmethod
    def location(cls, database: Database) -> Hashable:
        """Equal for connections to the same database."""
        return cls.__name__, database.host, database.port or cls.default_port, database.database

    def quote(self, name: str) -> str:
        return self.name_quote + name.replace(self.name_quote, 2 * self.name_quote) + self.name_quote

    def split_name(self, table: str) -> tuple[str | None, str]:
        """The database or schema, if one is named, and the table. Quotes around a name let it hold a dot."""
        if len(table) > 2 and table[0] == table[-1] and table[0] in '`"' and table.count(table[0]) == 2:
            return None, table[1:-1]
        owner, _, name = table.rpartition(".")
        return owner.strip('`"') or None, name.strip('`"')

    def table_sql(self, table: str) -> str:
        return ".".join(map(self.quote, filter(None, self.split_name(table))))

    def bind(self, sql: str, values: Sequence[Any] = ()) -> list[Statement]:
        return bind(sql, values, self.syntax, self.quote)

    def literal(self, value: Any) -> Any:
        """A value as a statement takes it. Raises ValueError for one that the database cannot hold."""
        return value

    def literals(self, statement: Statement) -> list[Any]:
        literals = []
        for value in statement.values:
            try:
                literals.append(self.literal(value))
            except ValueError as error:
                raise DatabaseError(f"{shown(value)} {error}", state="22000", of_row=True) from None
        return literals

    def spelt(self, statement: Statement) -> str:
        """The statement with its values in it, for a dialect whose literals are SQL."""
        return statement.text(self.literals(statement))

    @staticmethod
    def encoded(text: str) -> bytes:
        try:
            return text.encode()
        except UnicodeEncodeError:
            raise DatabaseError("there is text that is not valid Unicode", state="22000", of_row=True) from None

    def run(self, sql: str, *values: Any) -> list[Any]:
        """Run a statement of our own, and return its few rows."""
        raise NotImplementedError

    def execute(self, statement: Statement) -> int:
        """Run a user's statement, and return the number of rows that it found to change."""
        raise NotImplementedError

    def query(self, statement: Statement) -> Result:
        raise NotImplementedError

    def one_row(self, statement: Statement, wanted: Sequence[Column]) -> Sequence[Any]:
        result = self.query(statement)
        if len(result.names) != len(wanted):
            raise JobError(f"the call gives {len(result.names)} values, but the step takes {len(wanted)}")
        rows: list[Sequence[Any]] = [row for block in result.blocks(wanted) for row in zip(*block, strict=True)]
        if len(rows) != 1:
            raise JobError(f"the call gives {len(rows)} rows, not one; read them with tDBInput")
        return rows[0]

    def commits_implicitly(self, statement: Statement) -> bool:
        return False

    @property
    def in_transaction(self) -> bool:
        raise NotImplementedError

    def begin(self) -> None:
        """Open a transaction, unless one is open or the next statement opens one."""

    def write_mark(self) -> object:
        """Something that changes when the transaction first writes, as a query can by calling a function."""
        return None

    def commit(self) -> None:
        try:
            self.run("COMMIT")
        except DatabaseError as error:
            if (error.state or "").startswith("08"):  # the link was lost
                error.message += " at COMMIT, so check whether its changes were kept"
            raise

    def rollback(self) -> None:
        """If this raises, the session is closed, which rolls back too."""
        self.run("ROLLBACK")

    def close(self) -> None:
        raise NotImplementedError

    def describe(self, table: str) -> Table | None:
        raise NotImplementedError

    def find(self, table: str) -> Table | None:
        """Like `describe`, for a table that may be about to be made or replaced. It need not give the columns."""
        return self.describe(table)

    def children(self, table: str, cascading: bool) -> list[str]:
        """The other tables with a foreign key to this one; with `cascading`, those that a DELETE would change."""
        raise NotImplementedError

    def column_sql(self, column: Column) -> str:
        """The type that CREATE TABLE gives the column."""
        raise NotImplementedError

    def truncate_sql(self, table: str) -> str:
        return f"TRUNCATE TABLE {self.table_sql(table)}"

    def restarting_ids_commits(self, table: str) -> bool:
        return False

    def restart_ids(self, table: str) -> None:
        """Let a table that has been truncated number its rows from the start again, unless it does so anyway."""

    def loader(self, plan: WritePlan) -> Loader:
        from jobgen.runtime.db.loader import RowLoader

        return RowLoader(self, plan)

    def procedure_sql(self, name: str, modes: Sequence[str]) -> str:
        """Statements with a `?` for each argument whose mode is `in` or `inout`. The last gives those not `in`."""
        raise JobError(f"{self.database.driver} has no stored procedures")

    def replacement(self, connection: Connection, table: str, definition: str | None) -> Replacement:
        """A new, empty table, defined so or like the old one. Needed only where a rollback cannot undo everything."""
        raise NotImplementedError


def session_class(database: Database) -> type[Session]:
    found: type[Session] = import_module(database.dialect).SESSION
    return found
