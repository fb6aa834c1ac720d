"""Hashes and the buffer: rows that one flow keeps for others."""

from collections.abc import Iterable

from jobgen.components.api import (
    Column,
    Columns,
    Fault,
    PlannedStep,
    Python,
    Schema,
    Sink,
    Source,
    StepWriter,
    Text,
    Touches,
    setting,
    unknown,
)
from jobgen.runtime.batches import match_columns
from jobgen.runtime.errors import JobError
from jobgen.runtime.stores import BUFFER, StoreReader, StoreWriter


class _Output(Sink):
    touches = Touches()

    def store(self, step: PlannedStep) -> str:
        return BUFFER

    def options(self, step: StepWriter) -> dict[str, object]:
        return {}

    def takes_text(self, column: Column) -> bool:
        return not column.pattern  # which may leave out a part of the value

    def emit(self, step: StepWriter) -> None:
        writer = step.open(StoreWriter, step.row.schema, name=self.store(step.plan), **self.options(step))
        step.hand_over(writer, self.takes_text)
        step.send(step.row)


def _writers(step: PlannedStep) -> dict[str, list[PlannedStep]]:
    """The job's steps that write a store, by its name."""
    found: dict[str, list[PlannedStep]] = {}
    for each in step.job.steps.values():
        if isinstance(each.component, _Output):
            found.setdefault(each.component.store(each), []).append(each)
    return found


class _Input(Source):
    can_spare = True
    publishes = ("NB_LINE",)
    touches = Touches()

    columns: Columns | None = setting(
        "The columns, matched by name or else by position, and converted. By default those of the first writer.",
        None,
        alias="schema",
    )
    clear: bool = setting("Forget the rows once this flow has succeeded.", False)
    optional: bool = setting("It may run before the first flow that writes, and then gives no rows.", False)

    def store(self) -> str:
        return BUFFER

    def unwritten(self, step: PlannedStep) -> Fault:
        return Fault(step.location, "the job has no tBufferOutput")

    def planned_after(self, step: PlannedStep) -> Iterable[PlannedStep]:
        return [] if self.columns else _writers(step).get(self.store(), [])[:1]

    def plan(self, step: PlannedStep) -> Schema:
        if not (writers := _writers(step).get(self.store())):
            raise self.unwritten(step)
        return self.columns.schema if self.columns else writers[0].input

    def open(self, step: StepWriter) -> Python:
        schema = step.columns()
        for writer in _writers(step.plan)[self.store()]:
            if not writer.is_broken:
                self._check_against(writer, step.plan, schema)
        return step.open(
            StoreReader, self.columns or schema, name=self.store(), clear=self.clear, optional=self.optional
        )

    def _check_against(self, writer: PlannedStep, step: PlannedStep, schema: Schema) -> None:
        names = [{column.name for column in each} for each in (schema, writer.input)]
        if not self.columns and (odd := sorted(names[0] ^ names[1])):
            message = (
                f"only some of the steps that write these rows give {', '.join(odd)}; say in `schema` what to read"
            )
            step.fault(step.location, message)
            return
        try:
            match_columns(writer.input, schema)
        except JobError as error:
            step.fault(self.where("schema"), f"this does not fit {writer.id}: {error.message}")


class HashOutput(_Output):
    """Keeps rows under a name, for tHashInput in a later flow, and passes them on.

    The rows show once their flow has succeeded. Past 400,000 values, they go to a temporary file.

    ```yaml
    - tHashOutput: customers
    ```
    """

    name = "tHashOutput"
    shorthand = "hash"
    publishes = ("NB_LINE", "NB_DUPLICATES")

    hash: Text | None = setting("The name of the rows, which several steps may add to. By default the step's id.", None)
    append: bool = setting("Add to the rows of earlier flows and passes, and do not replace them.", True)
    unique_by: list[Text] = setting("Keep only the first row for each value of these columns.", [])

    def store(self, step: PlannedStep) -> str:
        return str(self.hash or step.id)

    def plan(self, step: PlannedStep) -> Schema:
        if self.hash is not None and not self.hash.isidentifier():
            step.fault(self.hash.location, "a hash's name is made of letters, digits and _, and starts with a letter")
        step.pick(self.unique_by)
        return step.input

    def options(self, step: StepWriter) -> dict[str, object]:
        return {"append": self.append, "unique_by": self.unique_by}

    def takes_text(self, column: Column) -> bool:
        return super().takes_text(column) and column.name not in self.unique_by


class HashInput(_Input):
    """Gives the rows that tHashOutput steps have kept under a name, in the order in which they came.

    If none has run, as after a loop over no files, it gives no rows; the job fails if one runs only afterwards.

    ```yaml
    - tHashOutput: customers
    - tHashInput: customers
    - tLogRow:
    ```
    """

    name = "tHashInput"
    shorthand = "hash"

    hash: Text = setting("The name that tHashOutput gave the rows.")

    def store(self) -> str:
        return str(self.hash)

    def unwritten(self, step: PlannedStep) -> Fault:
        return Fault(self.hash.location, unknown("hash", self.hash, _writers(step).keys() - {BUFFER}))


class BufferOutput(_Output):
    """Adds rows to the job's buffer, for tBufferInput or for the tRunJob that called this job, and passes them on.

    The rows show once their flow has succeeded. Values keep their types, where Talend turns them into text and back.

    ```yaml
    - tBufferOutput:
    ```
    """

    name = "tBufferOutput"
    publishes = ("NB_LINE",)


class BufferInput(_Input):
    """Gives the rows that tBufferOutput steps have put in the job's buffer, as tHashInput gives those of a hash.

    ```yaml
    - tBufferOutput:
    - tBufferInput:
    - tLogRow:
    ```
    """

    name = "tBufferInput"
