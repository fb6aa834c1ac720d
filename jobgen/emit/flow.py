"""Writes one flow as a function: its stages are opened, then its loops run."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from jobgen.code.assign import always_fits, kind_of_column
from jobgen.code.lines import Block
from jobgen.code.literals import Python, literal
from jobgen.code.module import Function
from jobgen.code.row import Row
from jobgen.components.api import MAIN, Action, Blocking, Sink, Source, StepWriter
from jobgen.components.api.planning import Link, PlannedStep
from jobgen.components.api.script import Script
from jobgen.components.api.writing import Send
from jobgen.definitions.faults import Fault
from jobgen.emit.slices import slicing_of
from jobgen.emit.sparing import spare_columns
from jobgen.plan.model import Root, Unit
from jobgen.runtime.held import HeldRows
from jobgen.runtime.slices import sliced

# Past these, the rest of a branch becomes a function of its own. CPython allows 20 blocks and 100 indents.
_DEEPEST_NESTING = 10
_DEEPEST_INDENT = 24


class FlowWriter:
    def __init__(self, unit: Unit, script: Script, function: Function) -> None:
        self.unit = unit
        self.script = script
        self.function = function
        self.written: set[PlannedStep] = set()
        self.switches: dict[PlannedStep, Python] = {}
        self.held: dict[PlannedStep, Python] = {}
        self.entries: dict[PlannedStep, Python] = {}  # the functions through which merged rows reach a step
        self.defined: set[Link] = set()
        self.waiting: list[Callable[[], None]] = []
        body = function.body
        self.conditions = body.place()
        self.receivers = body.place()
        # Inputs open first, so that a missing one fails before any target is touched.
        steps = sorted(unit.own_steps, key=lambda step: bool(step.inputs))
        self.writers = {step: StepWriter(step, script, function, self._opening(step)) for step in steps}

    def _opening(self, step: PlannedStep) -> Block:
        if not step.condition or step is self.unit.gate:
            return self.function.body.place()
        writer = StepWriter(step, self.script, self.function)
        writer.start(self.conditions, comment=False)
        self.switches[step] = switch = writer.name(f"{step.id}_enabled")
        writer.write(f"{switch} = run.enable({literal(step.id)}, {writer.expression(step.condition)})")
        return self.function.body.block(f"if {switch}:", optional=True)

    def write(self) -> None:
        for taker, unit in self.unit.reloads.items():
            self._write_loader(self.writers[taker.step], str(taker.lookup), unit)
        for root in self.unit.roots:
            if root.held:
                self.held[root.step] = self.writers[root.step].define(
                    "held", Python(f"{self.script.module.use(HeldRows)}(run.unit)")
                )
        for root in self.unit.roots:
            self.function.body.blank()
            self._loop(root)
            while self.waiting:
                self.waiting.pop()()
            self._slice_if_possible(root.step)
        for root in self.unit.roots:
            spare_columns(self.writers[root.step], self.writers.values())

    def _slice_if_possible(self, step: PlannedStep) -> None:
        loop = self.writers[step].last_loop
        if loop and not step.inputs and (slicing := slicing_of(step, self.unit, self.writers)):
            loop.rows = self.script.module.call(sliced, [loop.stage], slicing)

    def _write_loader(self, taker: StepWriter, lookup: str, unit: Unit) -> None:
        taker.loaders[lookup] = name = taker.name(f"load_{lookup}")
        self.receivers.blank()
        inner = FlowWriter(unit, self.script, replace(self.function, body=self.receivers.block(f"def {name}(run):")))
        inner.writers[taker.plan] = taker
        inner.write()
        self.written |= inner.written

    def _loop(self, root: Root) -> None:
        step, writer, block = root.step, self.writers[root.step], self.function.body.place()
        component = step.component
        assert component
        if step in self.switches:
            block = block.block(f"if {self.switches[step]}:", optional=True)
        if root.held:
            writer.start(block, comment=False)
            with writer.loop(self.held[step], step.input) as row:
                inside = writer.place()
            self._emit(step, inside, row, component.emit)
        elif isinstance(component, Blocking):
            self._emit(step, block, None, component.emit_results)
        else:
            self._emit(step, block, None, component.emit)

    def _emit(self, step: PlannedStep, block: Block, row: Row | None, emit: Callable[[StepWriter], None]) -> None:
        writer, component = self.writers[step], step.component
        writer.start(block, row, comment=not isinstance(component, Source | Sink))
        try:
            emit(writer)
            if row and isinstance(component, Action) and not component.sends_rows:
                writer.send(row)
        except Fault as fault:
            step.keep(fault)
        self.written.add(step)
        self._follow(step)

    def _follow(self, step: PlannedStep) -> None:
        """Write what takes the rows that a step has sent: in place where it can be, else once, as a function."""
        writer = self.writers[step]
        sends, writer.sends = writer.sends, []
        for send in reversed(sends):
            too_deep = send.place.nesting > _DEEPEST_NESTING or send.place.indent > _DEEPEST_INDENT
            if too_deep or sum(other.output == send.output for other in sends) > 1:
                writer.receiver(send.output)
            if receiver := writer.receivers.get(send.output):
                send.place.write(f"{receiver}({send.row.items})", (step.id, step.location.line, None, {}))
            else:
                self._deliver(step, send)
        for output, receiver in writer.receivers.items():
            if Link(step, output) not in self.defined:
                self.defined.add(Link(step, output))
                row = writer.new_row(step.outputs[output])
                self._deliver(step, Send(output, row, self._receiver(receiver, row)))

    def _receiver(self, name: Python, row: Row) -> Block:
        self.receivers.blank()
        return self.receivers.block(f"def {name}({row.items}):")

    def _deliver(self, step: PlannedStep, send: Send) -> None:
        row = Row(step.outputs[send.output], send.row.values)
        takers = [(each, send.place.place()) for each in step.takers[send.output] if each.step in self.writers]
        # Last in, first out: a branch is written to its end, so that its locals get the plainest names.
        self.waiting += [partial(self._take, *taker, place, row) for taker, place in reversed(takers)]

    def _take(self, step: PlannedStep, lookup: str | None, place: Block, row: Row) -> None:
        component = step.component
        assert component
        if lookup:
            place = place.block(f"if {self.switches[step]}:", optional=True) if step in self.switches else place
            self.writers[step].start(place, row, comment=False)
            component.emit_lookup(self.writers[step], lookup)
        elif len(step.inputs) == 1:
            self._enter(step, place, row)
        else:
            if step not in self.entries:
                self.entries[step] = self.writers[step].name(f"into_{step.id}")
                merged = self.writers[step].new_row(step.input)
                self._enter(step, self._receiver(self.entries[step], merged), merged)
            place.write(f"{self.entries[step]}({row.pick(step.input).items})", (step.id, step.location.line, None, {}))

    def _enter(self, step: PlannedStep, place: Block, row: Row) -> None:
        assert step.component
        if step in self.switches:
            outer, place = place, place.block(f"if {self.switches[step]}:")
            self._bypass(step, outer, row)
        if step in self.held:
            place.write(f"{self.held[step]}.add({row.packed})")
        else:
            self._emit(step, place, row, step.component.emit)

    def _bypass(self, step: PlannedStep, place: Block, row: Row) -> None:
        """While a step's `if` is false, rows go past it, as they do past a disabled one."""
        assert step.component and step.condition
        output = next(iter(step.component.output_names()), MAIN)
        if not (receiver := self.writers[step].receiver(output)):
            return
        for column in step.outputs[output]:
            if column.name not in row.columns or not always_fits(kind_of_column(row.columns[column.name]), column):
                needed = f"{column.name}, as {column.declared_type}"
                step.fault(step.condition.location, f"if this is false, rows go past {step.id}, so they need {needed}")
        place.block("else:").write(f"{receiver}({row.pick(step.outputs[output]).items})")
