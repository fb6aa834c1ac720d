"""A step as a component sees it while its code is written."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from jobgen.code.assign import assigned_value
from jobgen.code.infer import Kind
from jobgen.code.lines import Block, Loop, Origin
from jobgen.code.literals import Python, literal
from jobgen.code.module import Function, without_defaults
from jobgen.code.rewrite import Rewritten, kind_of, rewrite
from jobgen.code.row import Row
from jobgen.code.scope import Scope
from jobgen.code.snippet import Snippet
from jobgen.components.api.bad_rows import switches_of_takers
from jobgen.components.api.planning import MAIN, Columns, PlannedStep
from jobgen.components.api.script import Script
from jobgen.components.api.templates import Template
from jobgen.components.api.user_code import Condition
from jobgen.definitions.faults import Location
from jobgen.runtime.counter import Counts
from jobgen.runtime.kept import keep_bad_rows
from jobgen.runtime.schema import Column, Schema

_DEEPEST_NESTING = 14  # CPython allows 20 blocks, and a step may still open a few
_FEW_ROWS = 4


class Call:
    """A call, or any function of the writer, that is written only once it is known where it stands."""

    def __init__(self, function: Callable[..., object], /, *arguments: object, **keywords: object) -> None:
        self.function = function
        self.arguments = arguments
        self.keywords = keywords


@dataclass
class Send:
    output: str
    row: Row
    place: Block


@dataclass
class Handover:
    statement: str
    row: Row
    takes_text: list[bool]


class StepWriter:
    def __init__(self, plan: PlannedStep, script: Script, function: Function, opening: Block | None = None) -> None:
        """`opening` is where it sets up, before the flow's first row. A lone step has none, and does so in place."""
        self.plan = plan
        self.id = plan.id
        self.script = script
        self.function = function
        self.row = Row((), ())
        self.scope = plan.job.scope
        self.sends: list[Send] = []
        self.receivers: dict[str, Python] = {}
        self.loaders: dict[str, Python] = {}
        self.row_code: list[tuple[Snippet, Scope]] = []
        """The user's code that it runs for each row."""
        self.setup_code: list[tuple[Snippet, Scope]] = []
        self.last_loop: Loop | None = None
        self.before_loop: Block | None = None
        """Of a source that can spare columns: the place to tell it so."""
        self.handover: Handover | None = None
        self.uses_handle = False
        self._block = function.body
        self._opening = opening
        self._per_row = False
        self._defined: dict[str, Python] = {}
        self._comment_due = False
        self._commented_opening = False
        self._reads: dict[str, str] = {}
        self._location: Location | None = None

    def start(self, block: Block, row: Row | None = None, *, comment: bool = True) -> None:
        """The flow has reached this step, at `block`."""
        self._block, self._per_row, self._comment_due = block, row is not None, comment
        self.row = row or Row((), ())
        self.scope = self.plan.job.scope.with_rows({"row": row} if row else {})

    # Values

    def columns(self, output: str = MAIN) -> Schema:
        return self.plan.outputs[output]

    def name(self, wish: str) -> Python:
        """A new local."""
        return Python(self.function.names.take(wish))

    def new_row(self, schema: Schema, prefix: str = "") -> Row:
        return Row(schema, tuple(self.name(f"{prefix}_{column.name}") for column in schema))

    def see(self, name: str, row: Row) -> None:
        """Let the user's code read `row` under this name, for the rest of the step."""
        self.scope = self.scope.with_rows({name: row})

    def kind_of(self, snippet: Snippet) -> Kind:
        return kind_of(snippet, self.scope)

    def expression(self, snippet: Snippet, *, operand: bool = False) -> Python:
        """The user's expression as code. The next line written is taken to be the one that uses it."""
        is_condition = isinstance(snippet, Condition)
        rewritten = rewrite(snippet, self.scope, self.script.module, self.function.names, condition=is_condition)
        self._note(snippet, rewritten)
        return rewritten.operand if operand else rewritten.code

    def _note(self, snippet: Snippet, rewritten: Rewritten) -> None:
        for state in rewritten.state:
            self.function.needs(state)
        (self.row_code if self._per_row else self.setup_code).append((snippet, self.scope))
        self._reads |= rewritten.reads
        self._location = self._location or snippet.location

    def compute(self, column: Column, snippet: Snippet) -> Python:
        """Write the code that gives a column its value, and give the local that holds it."""
        code = self.fitted(column, snippet)
        if code == "None" or any(row and code in row.values for row in self.scope.rows.values()):
            self._reads, self._location = {}, None
            return code
        self.write(f"{(local := self.name(column.name))} = {code}", column=column.name)
        return local

    def fitted(self, column: Column, snippet: Snippet) -> Python:
        """Like `expression`, for a value that must fit a column."""
        rewritten = assigned_value(column, snippet, self.scope, self.script.module, self.function.names)
        self._note(snippet, rewritten)
        return rewritten.code

    def value(self, value: object) -> Python:
        """Any setting, schema, constant or Call, as code."""
        return literal(self._resolve(value))

    def _resolve(self, value: Any) -> Any:
        """Constants stay as they are, so that they can be compared with a function's defaults."""
        module = self.script.module
        if isinstance(value, Template):
            return value.python(self)
        if isinstance(value, Snippet):
            return self.expression(value)
        if isinstance(value, Call):
            if inspect.ismethod(value.function):
                return self._resolve(value.function(*value.arguments, **value.keywords))
            return self.call(value.function, *value.arguments, **value.keywords)
        if isinstance(value, Columns):
            return module.schema(value.shared_name or f"{self.id}_schema", value.schema)
        if isinstance(value, Column):
            return module.column(value)
        if isinstance(value, tuple) and value and isinstance(value[0], Column):
            return module.schema(f"{self.id}_schema", value)
        if isinstance(value, list | tuple):
            return (list if isinstance(value, list) else tuple)(map(self._resolve, value))
        if isinstance(value, Mapping):
            return {key: self._resolve(item) for key, item in value.items()}
        if callable(value):
            return module.use(value)
        return value if isinstance(value, str | int | float | None) else module.value(value)

    def call(self, function: Callable[..., object], /, *arguments: object, **keywords: object) -> Python:
        """The code of a call. A keyword is left out if it repeats a default, or is a Call with only defaults."""
        positional = list(map(self._resolve, arguments))
        given = {key: self._resolve(value) for key, value in keywords.items() if not self._is_plain(value)}
        return self.script.module.call(function, positional, given)

    def _is_plain(self, value: object) -> bool:
        if not isinstance(value, Call) or value.arguments or not inspect.isclass(value.function):
            return False
        fixed = {
            key: each.constant if isinstance(each, Template) and not each.snippets else each
            for key, each in value.keywords.items()
        }
        return not without_defaults(value.function, fixed)

    # Setting up, before the first row

    @property
    def handle(self) -> Python:
        """The running step, which every stage takes first."""
        self.uses_handle = True
        if self._opening is None:
            return Python("step")
        code = Python(f"run.step({literal(self.id)})")
        return self.define("step", code) if self._per_row else code

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        """What is written inside runs once, before the flow's first row, and sees no row."""
        if self._opening is None or self._block is self._opening:
            yield
            return
        state = self._block, self.scope, self._per_row, self._comment_due, self._reads, self._location
        self._block, self.scope, self._per_row = self._opening, self.plan.job.scope, False
        self._comment_due, self._reads, self._location = not self._commented_opening, {}, None
        try:
            yield
        finally:
            self._commented_opening = not self._comment_due
            self._block, self.scope, self._per_row, self._comment_due, self._reads, self._location = state

    def define(self, purpose: str, value: object) -> Python:
        """A local that is set before the first row. Asking again for the same purpose gives the same local."""
        if purpose not in self._defined:
            with self.setting_up():
                code = self.value(value)
                self._defined[purpose] = local = self.name(f"{self.id}_{purpose}")
                self.write(f"{local} = {code}")
        return self._defined[purpose]

    def open(self, stage: Callable[..., object], /, *arguments: object, **keywords: object) -> Python:
        """Create the step's stage, as `stage(step, ...)`, and give the local that holds it."""
        with self.setting_up():
            return self.define("", Call(stage, self.handle, *arguments, **keywords))

    def counts(self, *names: str) -> Python:
        """Open a stage that only counts. Write `{counts}.NAME += 1`."""
        return self.open(Counts, *names)

    # Statements

    @property
    def label(self) -> str:
        options, location = self.plan.definition.options, self.plan.location
        component = "" if self.id.startswith(self.plan.definition.name) else f"{self.plan.definition.name}, "
        return f"{self.id} ({component}{location.file}:{location.line})\n{options.description}"

    def _origin(self, column: str | None = None) -> Origin:
        if self._comment_due:
            if self._block is self._opening:
                self._block.blank()
            self._block.comment(self.label)
        line = self._location.line if self._location and self._location.file else self.plan.location.line
        reads, self._reads, self._location, self._comment_due = self._reads, {}, None, False
        return (self.id, line, column, reads) if self._per_row else (self.id, line)

    def write(self, statement: str, *, column: str | None = None) -> None:
        self._block.write(statement, self._origin(column))

    def place(self) -> Block:
        """A place at this point, to be filled later."""
        return self._block.place()

    @contextmanager
    def block(self, header: str, *, optional: bool = False) -> Iterator[None]:
        """An `if`, `else` or other block. An optional one is left out if it stays empty."""
        outer, scope = self._block, self.scope
        self._block = outer.block(header, self._origin(), optional=optional)
        yield
        self._block, self.scope = outer, scope

    @contextmanager
    def repeat(self, header: str, sized: str = "") -> Iterator[None]:
        """A loop that may send many rows for one. Its body must assign no local from outside.

        `sized` is the list that it runs over, if there is one: a few rows can wait for the end of their block.
        """
        if self._block.nesting >= _DEEPEST_NESTING:
            rest = self.name(f"rest_of_{self.id}")
            with self.block(f"def {rest}():"), self.repeat(header, sized):
                yield
            self.write(f"{rest}()")
            return
        with self.block(header):
            yield
        with self.block(f"if len({sized}) > {_FEW_ROWS}:") if sized else nullcontext():
            self.write("run.unit.relieve()")

    @contextmanager
    def loop(self, rows: Python, schema: Schema) -> Iterator[Row]:
        """One of the flow's own loops, over numbered rows."""
        outer, scope, row = self._block, self.scope, self.new_row(schema)
        self._block = self.last_loop = outer.loop(row, rows, self._origin())
        self._per_row = True
        yield row
        self._block, self.scope, self._per_row = outer, scope, False

    # Outputs

    def send(self, row: Row, output: str = MAIN) -> None:
        """Give a row to the steps that take this output."""
        if self.plan.wanted(output):
            self.sends.append(Send(output, row, self.place()))

    def hand_over(self, stage: Python, takes_text: Callable[[Column], bool], row: Row | None = None) -> None:
        """Add the row to a stage. A column for which it `takes_text` may come spelled (see `values.spelled`).

        If the step then loops over the stage, that must give the same columns back.
        """
        row = row or self.row
        self.handover = Handover(f"{stage}.add({row.packed})", row, list(map(takes_text, row.schema)))
        self.write(self.handover.statement)

    def receiver(self, output: str = MAIN) -> Python | None:
        """A function that a stage calls with a row's number and values to send it. None if no step takes them."""
        if self.plan.wanted(output) and output not in self.receivers:
            self.receivers[output] = self.name(f"on_{self.id}_{output}")
        return self.receivers.get(output)

    def rejects(self) -> Python | None:
        """The receiver of bad rows, which takes errorCode and errorMessage last. None if one fails the job."""
        component: Any = self.plan.component
        if component.bad_rows != "keep":
            receiver = self.receiver(component.bad_output)
            taken = self._while_taken(component.bad_output)
            return Python(f"({receiver} if {taken} else None)") if taken else receiver
        names = [column.name for column in self.columns(component.bad_output)[:-2]]
        with self.setting_up():
            return self.define("keep", Call(keep_bad_rows, self.handle, names))

    def _while_taken(self, output: str) -> str:
        return " or ".join(f"run.steps[{literal(id)}].enabled" for id in switches_of_takers(self.plan, output))

    @contextmanager
    def guard(self, on_bad_row: str = "") -> Iterator[None]:
        """If the code inside raises, the input row is a bad row, and the rest of the enclosing block is skipped."""
        if not (reject := self.rejects()):
            yield
            return
        scope = self.scope
        with self.block("try:"):
            yield
            scope = self.scope
        problem = self._defined.get("problem") or self._defined.setdefault("problem", self.name("problem"))
        with self.block(f"except Exception as {problem}:"):
            if not reject.isidentifier():
                with self.block(f"if not {reject}:"):
                    self.write("raise")
            if on_bad_row:
                self.write(on_bad_row)
            self.write(f"{reject}({self.row.items}, *run.explain({problem}))")
        self._block, self.scope = self._block.block("else:", self._origin(), optional=True), scope
