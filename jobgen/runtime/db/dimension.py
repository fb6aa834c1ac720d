"""Keeps a slowly changing dimension: a change overwrites a member's rows, or ends its version and starts another."""

from __future__ import annotations

from datetime import date, datetime, time
from operator import itemgetter

from jobgen.runtime.db.tables import checked_name, no_such_table, prepare_table
from jobgen.runtime.db.transaction import transaction
from jobgen.runtime.db.writer import TableWriter
from jobgen.runtime.errors import JobError
from jobgen.runtime.rows import RowStage
from jobgen.runtime.schema import Column
from jobgen.runtime.values.convert import column_converter
from jobgen.runtime.values.options import ParseOptions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from jobgen.runtime.db.settings import Database
    from jobgen.runtime.rows import Row
    from jobgen.runtime.schema import Schema
    from jobgen.runtime.step import Step

_ROLES = {"surrogate": "long", "start": "datetime", "end": "datetime", "version": "integer", "active": "boolean"}


class _Member:
    """What the table holds for one key."""

    __slots__ = ("end", "is_open", "start", "surrogates", "type1", "type2", "type3", "version")

    def __init__(self) -> None:
        self.surrogates: list[int | None] = []  # of each of its rows, where known; the latest is last
        self.type1: tuple[Any, ...] = ()
        self.type2: tuple[Any, ...] = ()
        self.type3: tuple[Any, ...] = ()
        self.start: datetime | None = None
        self.end: datetime | None = None
        self.version = 0
        self.is_open = False


class Dimension(RowStage):
    """`roles` names the table's own columns: any of surrogate, start, end, version and active."""

    def __init__(
        self,
        step: Step,
        schema: Schema,
        connection: str | Database,
        table: str,
        *,
        key: Sequence[str],
        type1: Sequence[str] = (),
        type2: Sequence[str] = (),
        type3: dict[str, str] | None = None,
        roles: dict[str, str] | None = None,
        open_end: date | None = None,
        exact: bool = True,
        table_action: str = "none",
    ) -> None:
        super().__init__(step, schema)
        work = transaction(step, connection)
        self._connection, self._table = work.connection, checked_name(table)
        self._now = datetime.now().replace(microsecond=0)
        self._open_end = open_end and _as_moment(open_end)
        columns = {column.name: column.replace(key=False, required=not column.nullable) for column in schema}
        self._key, self._type1, self._type2 = ([columns[name] for name in names] for names in (key, type1, type2))
        self._type3 = [columns[name] for name in type3 or ()]
        self._previous = [
            columns[name].replace(name=other, stored_as=None, required=False) for name, other in (type3 or {}).items()
        ]
        self._own = {role: Column(name, _ROLES[role]) for role, name in (roles or {}).items()}
        self._surrogate = self._own.get("surrogate")
        prepare_table(work, table, table_action, self._table_schema([*columns.values(), *self._previous]), atomic=True)
        self._describe()
        self._members: dict[tuple[Any, ...], _Member] = {}
        self._last_surrogate = 0
        self._load()
        self._key_of, self._type1_of, self._type2_of, self._type3_of = (
            self._getter([list(columns).index(name) + 1 for name in names], [columns[name] for name in names])
            for names in (key, type1, type2, list(type3 or ()))
        )
        self._unsent: set[tuple[Any, ...]] = set()
        self._counts = dict.fromkeys(("NB_LINE", "NB_LINE_INSERTED", "NB_LINE_UPDATED"), 0)
        given = [role for role in self._own if role != "surrogate" or not self._is_numbered]
        self._given_of = _picker([list(_ROLES).index(role) for role in given])
        self._kept_of = _picker([at if role in self._own else -1 for at, role in enumerate(_ROLES)])

        def writer(action: str, keys: list[Column], others: list[Column]) -> TableWriter:
            written = (*(each.replace(key=True) for each in keys), *others)
            by_null = not self._surrogate and any(each.nullable for each in keys)
            return TableWriter(step, written, connection, table, action=action, match_null_keys=by_null, exact=exact)

        self._ending = [role for role in ("end", "active") if role in self._own]
        ending = [self._own[role] for role in self._ending]
        # Without a surrogate key, the current row is known by its key and by what marks it as current.
        any_row = [self._surrogate] if self._surrogate else self._key
        current_row = any_row if self._surrogate else [*any_row, *ending[:1]]
        # They send their rows in this order, so a version has ended before the next is there.
        self._ender = writer("update", current_row, ending)
        self._overwriter = writer("update", any_row, self._type1)
        self._shifters = [
            writer("update", current_row, [*pair]) for pair in zip(self._type3, self._previous, strict=True)
        ]
        self._inserter = writer("insert", [], [*columns.values(), *map(self._own.__getitem__, given)])

    def values(self) -> dict[str, object]:
        return dict(self._counts)

    def _table_schema(self, columns: list[Column]) -> Schema:
        own = [column for column in self._own.values() if column is not self._surrogate]
        if self._surrogate:
            return self._surrogate.replace(key=True, auto_increment=True), *columns, *own
        key = [] if self._type2 and "version" not in self._own else [*self._key, self._own.get("version")]
        return tuple(column.replace(key=column in key) for column in (*columns, *own))

    def _describe(self) -> None:
        table = self._connection.claim().describe(self._table)
        if table is None:
            raise no_such_table(self._table)
        self._targets = {
            column.name: table.column(column.stored_name) for column in (*self.schema, *self._own.values())
        }
        start = self._own.get("start") or self._own.get("end")
        self._is_numbered = bool(self._surrogate and self._targets[self._surrogate.name].auto_increment)
        self._keeps_days = bool(start and self._targets[start.name].declared.lower() == "date")

    def _getter(self, positions: list[int], columns: list[Column]) -> Callable[[Row], tuple[Any, ...]]:
        """Gives the values at these positions. A CHAR column pads its text, which is no change."""
        padded = [self._targets[each.name].declared.lower().startswith(("char(", "character(")) for each in columns]
        if not any(padded):
            return _picker(positions)
        pairs = list(zip(positions, padded, strict=True))
        return lambda row: tuple(row[at].rstrip(" ") if pad and type(row[at]) is str else row[at] for at, pad in pairs)

    def _load(self, only: tuple[Any, ...] | None = None) -> None:
        """Read the whole table, or again the rows of one key."""
        session = self._connection.claim()
        groups = [self._key, self._type1, self._type2, self._type3]
        columns = list({each.name: each for group in (*groups, self._own.values()) for each in group}.values())
        names = {each.name: session.quote(self._targets[each.name].name) for each in columns}
        at = {name: position for position, name in enumerate(names)}
        sql = f"SELECT {', '.join(names.values())} FROM {session.table_sql(self._table)}"
        if only:
            tests = zip(self._key, only, strict=True)
            sql += " WHERE " + " AND ".join(names[c.name] + (" IS NULL" if v is None else " = ?") for c, v in tests)
        if order := [names[self._own[role].name] for role in ("version", "start", "surrogate") if role in self._own]:
            sql += f" ORDER BY {', '.join(order)}"
        key_of, type1_of, type2_of, type3_of = (self._getter([at[c.name] for c in each], each) for each in groups)
        # A role that the table lacks is read from a null that follows each row.
        own_of = itemgetter(*(at[self._own[role].name] if role in self._own else -1 for role in _ROLES))
        loose = [each.replace(required=False, pattern=None, length=None, scale=None) for each in columns]
        converters = [column_converter(column, ParseOptions(decimal_separator=".")) for column in loose]
        result = session.query(*session.bind(sql, [value for value in only or () if value is not None]))
        for block in result.blocks(loose):
            converted = (convert(values) for convert, values in zip(converters, block, strict=True))
            for row in zip(*converted, [None] * len(block[0]), strict=True):
                if only in (None, key := key_of(row)):
                    self._remember(key, (type1_of(row), type2_of(row), type3_of(row)), own_of(row))

    def _remember(self, key: Row, values: tuple[Row, Row, Row], own: Row) -> None:
        """`own` has a value for each of _ROLES, which is null where the table has no such column."""
        surrogate, start, end, version, active = own
        member = self._members.get(key) or self._members.setdefault(key, _Member())
        is_open = active is not False and (end is None or end == self._open_end or end > self._now)
        if surrogate and surrogate > self._last_surrogate:
            self._last_surrogate = surrogate
        if version and version > member.version:
            member.version = version
        if member.is_open and not is_open:
            member.surrogates.insert(0, surrogate)
        else:
            member.surrogates.append(surrogate)
            (member.type1, member.type2, member.type3), member.is_open = values, is_open
            member.start, member.end = start, end

    def add(self, row: Row, valid_from: date | None = None) -> None:
        self._counts["NB_LINE"] += 1
        key, type1, type2 = self._key_of(row), self._type1_of(row), self._type2_of(row)
        member = self._members.get(key)
        type3 = self._type3_of(row) if self._type3 else ()
        if member and member.is_open and member.type1 == type1 and member.type2 == type2 and member.type3 == type3:
            return
        if member and key in self._unsent:
            member = self._as_stored(key, member)
        self._unsent.add(key)
        earlier = member.type3 if member and member.is_open else type3
        if member and member.type1 != type1:
            member.type1 = type1
            self._counts["NB_LINE_UPDATED"] += len(member.surrogates)
            for identity in zip(member.surrogates) if self._surrogate else [key]:
                self._overwriter.add((row[0], *identity, *type1))
        if not member or not member.is_open or member.type2 != type2:
            self._start_version(row, member, _as_moment(valid_from or self._now))
            if member and earlier != type3:
                member = self._as_stored(key, member)
        if member and earlier != type3:
            self._shift(row, member, earlier)

    def _shift(self, row: Row, member: _Member, earlier: Row) -> None:
        """Each type 3 value that has changed moves to its other column in the current row."""
        member.type3 = self._type3_of(row)
        self._counts["NB_LINE_UPDATED"] += 1
        for writer, new, old in zip(self._shifters, member.type3, earlier, strict=True):
            if new != old:
                writer.add((row[0], *self._current_row(self._key_of(row), member), new, old))

    def _current_row(self, key: Row, member: _Member) -> Sequence[object]:
        marker = member.end if "end" in self._own else True
        return member.surrogates[-1:] if self._surrogate else [*key, *[marker] * bool(self._ending)]

    def _as_stored(self, key: Row, member: _Member) -> _Member:
        """A key changes again. Its earlier changes go first, which also gives its new row a number."""
        for writer in (self._ender, self._overwriter, *self._shifters, self._inserter):
            writer.flush()
        if member.surrogates[-1] is None and self._is_numbered:
            del self._members[key]
            self._load(only=key)
        return self._members[key]

    def _start_version(self, row: Row, member: _Member | None, start: datetime) -> None:
        key = self._key_of(row)
        if self._keeps_days:
            start = datetime.combine(start, time.min)
        if member and member.is_open:
            if member.start and start < member.start:
                fault = f"its version would start at {start}, before the one that it follows, of {member.start}"
                self.refuse(row, JobError(f"{fault}; sort the rows by their dates"))
            ending = {"end": start, "active": False}
            self._ender.add((row[0], *self._current_row(key, member), *map(ending.get, self._ending)))
            self._counts["NB_LINE_UPDATED"] += 1
            member.is_open = False
        number = None if self._is_numbered else self._last_surrogate + 1
        version = (member.version if member else 0) + 1
        own = self._kept_of((number, start, self._open_end, version, True, None))
        self._inserter.add(row + self._given_of(own))
        self._counts["NB_LINE_INSERTED"] += 1
        self._remember(key, (self._type1_of(row), self._type2_of(row), self._type3_of(row)), own)


def _picker(positions: list[int]) -> Callable[[Row], Row]:
    if len(positions) > 1:
        return itemgetter(*positions)
    return itemgetter(slice(positions[0], positions[0] + 1) if positions else slice(0))  # a slice is always a tuple


def _as_moment(value: object) -> datetime:
    if not isinstance(value, date):
        raise JobError(f"{value!r} is not a date, so it cannot start or end a version")
    return value if isinstance(value, datetime) else datetime.combine(value, time.min)
