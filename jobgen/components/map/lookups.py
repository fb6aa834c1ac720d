"""Joins each row to its matches in other steps' rows."""

import ast
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import Literal

from jobgen.code.assign import fit_function
from jobgen.code.check import RECORD_METHODS, member_of
from jobgen.code.snippet import Snippet
from jobgen.components.api import (
    Column,
    Condition,
    Expression,
    PlannedStep,
    Python,
    Row,
    Schema,
    Settings,
    StepWriter,
    Text,
    literal,
    setting,
)
from jobgen.runtime import lookups

# Values of two types in one set can be equal.
_COMPARABLE = ({"integer", "long", "decimal"}, {"integer", "long", "float", "double"})


class Matching(Settings):
    """How a row finds its matches."""

    join: Literal["left", "inner"] = setting(
        "A row with no match gets nulls with `left`, and is a miss with `inner`.", "left"
    )
    keys: dict[Text, Expression] = setting(
        "`lookup column: expression` for each key. With none, every row matches.", {}
    )
    match: Literal["unique", "first", "last", "all"] | None = setting(
        "Which rows of one key are used. `unique`, the default with keys, is `last` with a warning.", None
    )
    match_null_keys: bool = setting("A null key matches a null key, as in Talend.", False)

    @property
    def rows_used(self) -> str:
        return self.match or ("unique" if self.keys else "all")


class Lookup(Matching):
    """One of tMap's lookups."""

    source: Text | None = setting(
        "The step or output that gives its rows. By default the step of its name.", None, alias="from"
    )
    filter: Condition | None = setting("What a match must meet too. It can read the lookup's own columns.", None)
    failed_matches: Literal["ignore", "miss", "drop"] = setting(
        "With `match: all`, a row whose matches all fail `filter` is one miss. As in Talend, `miss` makes a miss of "
        "each match that fails, and `drop` makes none.",
        "ignore",
    )
    reload: dict[Text, Expression] | bool = setting(
        "Read the lookup again for each row, after setting these keys of globalMap.", False
    )

    @classmethod
    def describe(cls) -> str:
        return "a lookup"

    @property
    def reloads(self) -> bool:
        return self.reload is not False


def joined_columns(schema: Schema) -> Schema:
    """A lookup's columns as a joined row has them: null after a miss, and no longer a key."""
    return tuple(column.loosened() for column in schema)


def names_read(owner: str, snippets: Iterable[Snippet]) -> set[str] | None:
    """The columns of `owner` that the code reads, or None if it uses the row as a whole."""
    nodes = [node for snippet in snippets if owner in snippet.free_names for node in ast.walk(snippet.tree)]
    members = [member[1] for node in nodes if (member := member_of(node)) and member[0] == owner]
    uses = sum(isinstance(node, ast.Name) and node.id == owner for node in nodes)
    return None if uses > len(members) or set(RECORD_METHODS) & set(members) else set(members)


class Joiner:
    """Writes the code of a step's lookups. Only the columns that `readers` use are kept in memory."""

    def __init__(
        self, step: StepWriter, matchings: Mapping[str, Matching], readers: list[Snippet], misses_are_taken: bool
    ) -> None:
        self.step = step
        self.matchings = matchings
        self.readers = readers
        self.stage = step.open(lookups.Joins, misses_are_taken=misses_are_taken)
        self.joined: Python | None = None
        """What is null once an inner join has missed."""

    @staticmethod
    def check(step: PlannedStep, matchings: Mapping[str, Matching]) -> None:
        for name, matching in matchings.items():
            step.pick(matching.keys, step.lookup(name), name)
            if matching.match_null_keys and not matching.keys:
                step.fault(matching.where("match_null_keys"), f"{name} has no `keys`, so leave this out")
            filters_all = isinstance(matching, Lookup) and matching.filter and matching.rows_used == "all"
            if matching.given("failed_matches") and not filters_all:
                step.fault(matching.where("failed_matches"), "`failed_matches` needs `filter` and `match: all`")

    def _index(self, name: str) -> Python:
        options = [name, self.matchings[name].rows_used, *([True] if self.matchings[name].match_null_keys else [])]
        return self.step.define(name, Python(f"{self.stage}.index({', '.join(map(literal, options))})"))

    def _kept(self, name: str) -> Schema:
        read = names_read(name, self.readers)
        return joined_columns(tuple(each for each in self.step.plan.lookup(name) if read is None or each.name in read))

    def write_loading(self, name: str) -> None:
        row = self.step.row
        key = _key([row[column] for column in self.matchings[name].keys])
        self.step.write(f"{self._index(name)}.add({key}, {literal(row.pick(self._kept(name)).values)})")

    def write_joins(self, blocks: ExitStack) -> None:
        """After this the user's code can read each lookup. `blocks` holds the loops over matches open."""
        for name, matching in self.matchings.items():
            if isinstance(matching, Lookup) and matching.reloads:
                self._reload(name, matching)
            self._join(name, matching, blocks)

    def guard(self, snippets: Iterable[Snippet | None]) -> ExitStack:
        """A guard for bad rows, unless the code only copies columns."""
        stack = ExitStack()
        if any(each and not self.step.kind_of(each).source for each in snippets):
            stack.enter_context(self.step.guard(on_bad_row=f"{self.stage}.failed += 1"))
        return stack

    def _reload(self, name: str, lookup: Lookup) -> None:
        step, values = self.step, lookup.reload if isinstance(lookup.reload, dict) else {}
        with self.guard(values.values()), self._unless_missed():
            for key, expression in values.items():
                step.function.needs("globalMap")
                step.scope.global_keys.written.add(key)
                step.write(f"globalMap[{literal(key)}] = {step.expression(expression)}")
        with self._unless_missed():
            step.write(f"{self._index(name)}.clear()")
            step.write(f"run.flow({step.loaders[name]})")

    def _unless_missed(self) -> ExitStack:
        stack = ExitStack()
        if self.joined:
            stack.enter_context(self.step.block(f"if {self.joined} is not None:", optional=True))
        return stack

    def _join(self, name: str, matching: Matching, blocks: ExitStack) -> None:
        step, every = self.step, matching.rows_used == "all"
        find = step.define(f"find_{name}", Python(f"{self._index(name)}.find"))
        match, kept = step.name(f"{name}_match"), step.new_row(self._kept(name), name)
        found = step.name(f"{name}_matches") if every else match
        condition = matching.filter if isinstance(matching, Lookup) else None
        failed = matching.failed_matches if isinstance(matching, Lookup) else "ignore"
        candidates = step.name("candidates") if condition and every else None
        row = kept.pick(joined_columns(step.plan.lookup(name)))
        with self.guard([*matching.keys.values(), condition]):
            key = _key([self._key_part(name, column, each) for column, each in matching.keys.items()])
            step.write(f"{found} = {find}({key})" + (f" if {self.joined} is not None else None" if self.joined else ""))
            if condition:
                step.see(name, row)
                self._filter(found, kept, condition, candidates, keeps_misses=failed == "miss")
        if every:
            no_match = step.script.module.imported(lookups.__name__, "NO_MATCH")
            turns = f"{found} if {candidates} else {no_match}" if failed == "drop" else f"{found} or {no_match}"
            blocks.enter_context(step.repeat(f"for {match} in {turns}:"))
        if kept.values:
            step.write(f"{_targets(kept)} = {match} or {literal((None,) * len(kept.values))}")
        step.see(name, Row(row.schema, row.values, found=match))
        if matching.join == "inner":
            self.joined = match

    def _filter(
        self, found: Python, kept: Row, condition: Condition, candidates: Python | None, keeps_misses: bool
    ) -> None:
        step = self.step
        if candidates:
            step.write(f"{candidates}, {found} = {found} or (), []")
            with step.block(f"for {_targets(kept) or '()'} in {candidates}:"):
                with step.block(f"if {step.expression(condition)}:"):
                    step.write(f"{found}.append({literal(kept.values)})")
                if keeps_misses:
                    with step.block("else:"):
                        step.write(f"{found}.append(None)")
            return
        with step.block(f"if {found} is not None:"):
            if kept.values:
                step.write(f"{_targets(kept)} = {found}")
            with step.block(f"if not {step.expression(condition, operand=True)}:"):
                step.write(f"{found} = None")

    def _key_part(self, name: str, column_name: Text, expression: Expression) -> Python:
        """Values of different types are never equal, so every row would miss, and nothing would say why."""
        step = self.step
        (column,) = step.plan.pick([column_name], step.plan.lookup(name), name)
        kind = step.kind_of(expression)
        types = {kind.type, column.type}
        if not ("object" in types or len(types) == 1 or any(types <= each for each in _COMPARABLE)):
            message = (
                f"this is {kind.type}, which never equals {name}.{column.name}, of type {column.type}; convert one"
            )
            step.plan.fault(expression.location, message)
        if column.type == "object" or (kind.certain and kind.type != "object"):
            return step.expression(expression)
        fit = fit_function(Column(column.name, "long" if column.type == "integer" else column.type), step.script.module)
        return Python(f"{fit}({step.expression(expression)})")


def _key(parts: list[Python]) -> Python:
    return parts[0] if len(parts) == 1 else literal(tuple(parts))


def _targets(row: Row) -> str:
    return ", ".join(row.values) + ("," if len(row.values) == 1 else "")
