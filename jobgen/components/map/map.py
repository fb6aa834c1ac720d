from collections.abc import Mapping
from contextlib import ExitStack

from jobgen.code.exclusion import exclude_each_other
from jobgen.code.module import RUN_STATE
from jobgen.code.snippet import Snippet
from jobgen.components.api import (
    MAIN,
    BadRows,
    Column,
    Condition,
    Expression,
    Fault,
    PlannedStep,
    Python,
    Row,
    Schema,
    StepWriter,
    Text,
    Touches,
    Transform,
    setting,
)
from jobgen.components.map.lookups import Joiner, Lookup, joined_columns, names_read
from jobgen.components.map.outputs import Output, Shape
from jobgen.definitions.settings import find

_Computed = list[tuple[Column, Expression]]
_RESERVED = ("row", "input_row", "var", *RUN_STATE)


class Map(BadRows, Shape, Transform):
    """Joins each row to its lookups, computes variables, and sends new rows to each output whose filter they pass.

    Expressions read `row`, each lookup by its name, and `var`. With one output, give `columns` alone. A row whose
    expression fails goes whole to the output `errors`, and to no other. With `match: all`, that holds for each match.

    ```yaml
    - tMap:
        lookups:
          regions:
            join: inner
            keys:
              city: row.city
        variables:
          net: row.quantity * row.unit_price
        outputs:
          large:
            filter: var.net > 1000
            keep: [sale_id]
            columns:
              region: regions.region
              total decimal(12,2): round(var.net * 1.19, 2)
          small:
            takes: rejects
          unknown:
            takes: lookup_misses
    ```
    """

    name = "tMap"
    is_stateless = True
    publishes = ("NB_LINE_MISSED", "NB_LINE_FILTERED", "NB_LINE_FAILED")
    touches = Touches()
    bad_output = "errors"

    filter: Condition | None = setting("What a row must meet to be joined and sent at all.", None)
    lookups: dict[Text, Lookup] = setting("By name, in the order joined. A key can read the lookups above it.", {})
    variables: dict[Text, Expression] = setting("Values computed once for each row, and read as `var.NAME`.", {})
    outputs: dict[Text, Output] = setting("Each output by name.", {})

    def output_names(self) -> tuple[str, ...]:
        return tuple(self.outputs) or (MAIN,)

    def lookup_names(self) -> dict[str, Text]:
        return {name: lookup.source or name for name, lookup in self.lookups.items()}

    def keys_set(self, step: PlannedStep) -> list[str]:
        return [key for lookup in self.lookups.values() if isinstance(lookup.reload, dict) for key in lookup.reload]

    def reloads(self, name: str) -> bool:
        return self.lookups[Text(name)].reloads

    def plan(self, step: PlannedStep) -> dict[str, Schema]:
        for name in self.lookups:
            if not name.isidentifier() or name in _RESERVED:
                raise Fault(
                    name.location, f"code cannot call a lookup {name}; give it another name, and `from: {name}`"
                )
        Joiner.check(step, {str(name): lookup for name, lookup in self.lookups.items()})
        for key in filter(self.given, Shape.model_fields.keys() | {"schema"} if self.outputs else ()):
            step.fault(self.where(key), f"with `outputs`, each output has its own `{key}`")
        for name, output in self.outputs.items():
            if problem := self._problem(name, output, step):
                step.fault(name.location, problem)
        return {name: tuple(column for column, _ in columns) for name, columns in self.computed_outputs(step).items()}

    def _problem(self, name: Text, output: Output, step: PlannedStep) -> str | None:
        ordinary = [each for each in self.outputs.values() if each.takes_rows("rows")]
        if name == self.bad_output or "." in name:
            return f"an output's name holds no point, and `{self.bad_output}` is that of the bad rows"
        if output.takes_rows("lookup_misses") and not any(each.join == "inner" for each in self.lookups.values()):
            return f"{name} would get no row, since no lookup has `join: inner`"
        if output.takes == "rejects" and not all(each.filter for each in ordinary):
            return f"{name} would get no row, since an output with no `filter` takes them all"
        if (
            not step.wanted(name)
            and not step.job.disabled
            and not any(each.is_broken for each in step.job.steps.values())
        ):
            return f"no step takes this output; give one `from: {step.id}.{name}`"
        return None

    def computed_variables(self, step: PlannedStep) -> _Computed:
        computed: _Computed = []
        for key, expression in self.variables.items():
            computed.append((step.column(key, expression, self._rows(step, computed)), expression))
        return computed

    def computed_outputs(self, step: PlannedStep) -> dict[str, _Computed]:
        rows = self._rows(step, self.computed_variables(step))
        shapes: Mapping[Text, Shape] = self.outputs or {Text(MAIN): self}
        return {name: shape.computed(step, rows) for name, shape in shapes.items()}

    def _rows(self, step: PlannedStep, variables: _Computed) -> dict[str, Schema]:
        lookups = {name: joined_columns(step.lookup(name)) for name in step.lookups}
        return {"row": step.input, **lookups, "var": tuple(column for column, _ in variables)}

    def joiner(self, step: StepWriter) -> Joiner:
        misses_are_taken = any(each.takes_rows("lookup_misses") for each in self.outputs.values())
        lookups = {str(name): lookup for name, lookup in self.lookups.items()}
        return Joiner(step, lookups, list(find(self, Snippet)), misses_are_taken)

    def emit_lookup(self, step: StepWriter, name: str) -> None:
        self.joiner(step).write_loading(name)

    def emit(self, step: StepWriter) -> None:
        _RowWriter(self, step).write()


class _RowWriter:
    def __init__(self, settings: Map, step: StepWriter) -> None:
        self.map = settings
        self.step = step
        self.joiner = settings.joiner(step)
        self.stage = self.joiner.stage
        self.variables = settings.computed_variables(step.plan)
        self.columns = settings.computed_outputs(step.plan)
        self.ready: list[tuple[Python, str, Row]] = []  # the rows that wait until all the others are computed

    def write(self) -> None:
        step, condition = self.step, self.map.filter
        with ExitStack() as blocks:
            if condition:
                with self.joiner.guard([condition]):
                    step.write(f"{(wanted := step.name('wanted'))} = {step.expression(condition)}")
                with step.block(f"if not {wanted}:"):
                    step.write(f"{self.stage}.filtered += 1")
                blocks.enter_context(step.block("else:"))
            self.joiner.write_joins(blocks)
            self.flags = step.place()
            with step.guard(on_bad_row=f"{self.stage}.failed += 1"):
                self._route()
            for flag, name, row in self.ready:
                with step.block(f"if {flag}:", optional=True):
                    step.send(row, name)

    def _route(self) -> None:
        step, joined = self.step, self.joiner.joined
        late = self._needing_a_match() if joined else []
        self._compute([each for each in self.variables if each not in late])
        if not joined:
            self._joined_outputs()
            return
        with step.block(f"if {joined} is not None:"):
            self._compute(late)
            self._joined_outputs()
        with step.block("else:"):
            step.write(f"{self.stage}.missed += 1")
            names = self._outputs_for("lookup_misses")
            self._compute([each for each in self._read_by(names) if each in late])
            for name in names:
                self._output(name)

    def _needing_a_match(self) -> _Computed:
        """The variables that read an inner lookup or a later one. A miss computes only those that it uses."""
        names = list(self.map.lookups)
        missing = set(names[min(index for index, name in enumerate(names) if self.map.lookups[name].join == "inner") :])
        late: _Computed = []
        for column, expression in self.variables:
            read = names_read("var", [expression])
            if missing & expression.free_names or any(read is None or each.name in read for each, _ in late):
                late.append((column, expression))
        return late

    def _read_by(self, names: list[str]) -> _Computed:
        readers = [each for name in names for each in find(self.map.outputs[Text(name)], Snippet)]
        needed: _Computed = []
        for column, expression in reversed(self.variables):
            if (read := names_read("var", readers)) is None or column.name in read:
                needed.insert(0, (column, expression))
                readers.append(expression)
        return needed

    def _compute(self, variables: _Computed) -> None:
        step = self.step
        known = list(step.scope.rows.get("var") or ())
        for column, expression in variables:
            step.see("var", Row.of(known))
            known.append((column, step.compute(column, expression)))
        if self.variables:
            step.see("var", Row.of(known))

    def _outputs_for(self, kind: str) -> list[str]:
        return [name for name, output in self.map.outputs.items() if output.takes_rows(kind)]

    def _joined_outputs(self) -> None:
        step, ordinary = self.step, self._outputs_for("rows") if self.map.outputs else [MAIN]
        filters = [each for each in map(self._filter_of, ordinary) if each]
        if len(filters) < len(ordinary):
            for name in ordinary:
                self._output(name)
            return
        if len(filters) == 1 or exclude_each_other(filters, step.scope):
            for index, name in enumerate(ordinary):
                self._output(name, keyword="elif" if index else "if")
            rest = "else:"
        else:
            step.write(f"{(taken := step.name('taken'))} = False")
            for name in ordinary:
                self._output(name, taken)
            rest = f"if not {taken}:"
        with step.block(rest):
            for name in self._outputs_for("rejects"):
                self._output(name)
            if not self._outputs_for("rejects"):
                step.write(f"{self.stage}.filtered += 1")

    def _filter_of(self, name: str) -> Condition | None:
        return self.map.outputs[Text(name)].filter if self.map.outputs else None

    def _output(self, name: str, taken: Python | None = None, keyword: str = "if") -> None:
        step = self.step
        with ExitStack() as blocks:
            if condition := self._filter_of(name):
                blocks.enter_context(step.block(f"{keyword} {step.expression(condition)}:"))
            if taken:
                step.write(f"{taken} = True")
            row = Row.of([(column, step.compute(column, expression)) for column, expression in self.columns[name]])
            if not step.rejects():
                step.send(row, name)
                return
            self.flags.write(f"{(flag := step.name(f'to_{name}'))} = False")
            step.write(f"{flag} = True")
            self.ready.append((flag, name, row))
