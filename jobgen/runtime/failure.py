"""Works out from an exception which step, definition line, row and column failed."""

from __future__ import annotations

import os

from jobgen.runtime.errors import Interrupted, JobError
from jobgen.runtime.secrets import mask
from jobgen.runtime.step import Stage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from jobgen.runtime.job import Job


class Failure(Exception):
    """Why a job failed. Error branches and the postjob see it as `error`."""

    def __init__(self, job: Job, cause: BaseException, place_of: Callable[[int], str] | None = None) -> None:
        self.__cause__ = cause
        self.job = job.name
        self.definition = job.definition
        self.step: str | None = None
        self.line: int | None = None
        self.place: str | None = None
        self.column: str | None = None
        self.interrupted = isinstance(cause, Interrupted)
        self.is_recoverable = not self.interrupted
        self.discarded: list[tuple[str, object]] = []  # the transactions that were rolled back for it
        self.passes: list[str] = []  # of the iterations that it happened in
        self.code = _exit_code(cause)
        self.message = _explain(cause)
        self._trace(job, cause, place_of)
        if isinstance(cause, JobError):
            self.place = cause.place or self.place
            self.column = cause.column or self.column
        self.message = mask(self.message)

    def _trace(self, job: Job, cause: BaseException, place_of: Callable[[int], str] | None) -> None:
        """Follow the traceback inwards; the last frame that belongs to a step decides."""
        nulls: list[str] = []
        traceback = cause.__traceback__
        while traceback:
            frame = traceback.tb_frame
            names = frame.f_locals
            if frame.f_globals.get("JOB") is job and (origin := job.origin_of(traceback.tb_lineno)):
                if origin[0] != self.step:
                    self.place = self.column = None
                self.step, self.line, *row_details = origin
                if row_details:
                    self.column = row_details[0]
                    nulls = [column for local, column in row_details[1].items() if names.get(local, 0) is None]
                    if place_of and "row_number" in names:
                        self.place = place_of(names["row_number"])
            elif (step_id := _step_of(names.get("self"), job)) and step_id != self.step:
                self.step, self.line = step_id, _first_line(job, step_id)
                self.place = self.column = None
            traceback = traceback.tb_next
        if nulls and isinstance(cause, TypeError | AttributeError):
            self.message = f"{' and '.join(nulls)} {'is' if len(nulls) == 1 else 'are'} null ({self.message})"

    @property
    def reason(self) -> str:
        """The message with its column, as a reject's errorMessage gives it."""
        return f"column {self.column}: {self.message}" if self.column else self.message

    def facts(self) -> dict[str, object]:
        """Where it happened, for programs that read the log or the report."""
        place = self.place and mask(self.place)
        return {
            "step": self.step,
            "definition": self.definition,
            "line": self.line,
            "place": place,
            "column": self.column,
        }

    def __str__(self) -> str:
        where = f" in {self.step} ({self.definition}:{self.line})" if self.step else ""
        place = f"{self.place}: " if self.place else ""
        passes = f" ({', '.join(self.passes)})" if self.passes else ""
        return f"{self.job} failed{where}: {place}{self.reason}{passes}"


def _step_of(owner: object, job: Job) -> str | None:
    step = getattr(owner, "step", None) if isinstance(owner, Stage) else None
    return step.id if step and step.run.job is job else None


def _first_line(job: Job, step_id: str) -> int | None:
    return min((origin[1] for origin in job.origins.values() if origin and origin[0] == step_id), default=None)


def _exit_code(cause: BaseException) -> int:
    if isinstance(cause, Interrupted):
        return 128 + cause.signal_number
    if isinstance(cause, SystemExit) and isinstance(cause.code, int) and 0 < cause.code < 256:
        return cause.code
    return cause.exit_code if isinstance(cause, JobError) else 1


def _explain(cause: BaseException) -> str:
    if isinstance(cause, JobError):
        return cause.message
    if isinstance(cause, Interrupted):
        return f"stopped by {cause.signal_name}"
    if isinstance(cause, SystemExit):
        return f"its code called exit({cause.code!r}) before the job's end"
    if isinstance(cause, OSError) and cause.strerror:
        path = f": {os.path.abspath(cause.filename)}" if isinstance(cause.filename, str) else ""
        return cause.strerror + path
    if isinstance(cause, ZeroDivisionError):
        return "division by zero"
    return f"{type(cause).__name__}: {cause}" if str(cause) else type(cause).__name__
