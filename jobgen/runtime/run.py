"""One run of one job: its order of parts, its units, and what happens when one fails."""

from __future__ import annotations

import os
import sys
from time import perf_counter

from jobgen.runtime import console, log
from jobgen.runtime.arguments import Options
from jobgen.runtime.context import ContextStore, resource_path
from jobgen.runtime.errors import UsageError
from jobgen.runtime.failure import Failure
from jobgen.runtime.secrets import mask_quoted
from jobgen.runtime.signals import shield
from jobgen.runtime.step import GlobalMap, Step
from jobgen.runtime.unit import Participant, Unit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from jobgen.runtime.catchers import Events
    from jobgen.runtime.items import Items
    from jobgen.runtime.job import Job, OnError, Part

_PID_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"


class Resource:
    """Something that outlives a unit: a named connection."""

    def uncommitted(self) -> object | None:
        """None if nothing waits for a commit, else a token that stays the same until the transaction ends."""
        return None

    def commit(self) -> None:
        """Make what is uncommitted lasting."""

    def rollback(self) -> None:
        """Discard what is uncommitted. It must not raise, even on a lost connection."""

    def close(self) -> None:
        """Called at the job's end. Raises JobError if that would lose uncommitted work."""


class RunInfo:
    """What user code sees as `job`. The three pids are Talend's run identifiers, not the system's."""

    def __init__(
        self, job: Job, context: str, pid: str | None = None, father_pid: str | None = None, root_pid: str | None = None
    ) -> None:
        self.name = job.name
        self.version = job.version
        self.project = job.project
        self.context = context
        self.pid = pid or "".join(_PID_CHARACTERS[byte % len(_PID_CHARACTERS)] for byte in os.urandom(6))
        self.father_pid = father_pid or self.pid
        self.root_pid = root_pid or self.pid


class Run:
    def __init__(
        self,
        job: Job,
        context: Any = None,
        *,
        home: str,
        state_dir: str,
        info: RunInfo | None = None,
        options: Options | None = None,
        parent: Run | None = None,
    ) -> None:
        self.job = job
        self.context: Any = ContextStore(job, home).context if context is None else context
        self.info = info or RunInfo(job, job.default_context)
        self.options = options or Options()
        self.parent = parent  # the run that called this one, if that is in this process
        self.home = home  # the launcher's folder
        self.state_dir = state_dir  # this project's, job's and context's own; may not exist yet
        self.steps = {id: Step(self, id, component) for id, component in job.steps.items()}
        self.globalMap = GlobalMap(self.steps)
        self.resources: dict[str, Resource] = {}
        self.stores: dict[object, Any] = {}  # what a step leaves for a later one, such as the rows of a hash
        self.events: Events | None = None  # set while a job with catchers runs
        self.iterations: list[Items] = []  # those under way, outermost first
        self.error: Failure | None = None
        self.kept: list[dict[str, Any]] = []  # the files of bad rows, for the report
        self.children: dict[str, list[dict[str, Any]]] = {}  # the summaries of child jobs, by calling step
        self.saves: dict[str, dict[str, str | None]] = {}  # saved variables by file, to be written if all succeeds
        self.started = perf_counter()
        self._passes: list[_Pass] = []
        self._steps_of_flow: dict[Part, list[Step]] = {}

    @property
    def variables(self) -> ContextStore:
        store: ContextStore = self.context.__store__
        return store

    @property
    def unit(self) -> Unit:
        return self._passes[-1].unit

    def open_units(self) -> list[tuple[Unit, float]]:
        """The units under way, outermost first, each with its start by `perf_counter`."""
        return [(each.unit, each.started) for each in self._passes]

    def resource(self, path: str) -> str:
        """The absolute path of a file that was shipped in the export."""
        return resource_path(self.home, path)

    def step(self, id: str) -> Step:
        """The step with this id, which from now on belongs to the current unit."""
        step, steps = self.steps[id], self._passes[-1].steps
        if step not in steps:
            steps.append(step)
        return step

    def enable(self, id: str, condition: object) -> bool:
        """Record what a step's `if:` gave, for its triggers."""
        self.steps[id].enabled = bool(condition)
        return bool(condition)

    def flow(self, function: Part) -> None:
        """Run a flow as one unit."""
        with _Pass(self, self._steps_of_flow.setdefault(function, [])):
            function(self)

    def action(self, id: str) -> _Action:
        """A `with` block that runs one lone step as a unit."""
        return _Action(self, [self.steps[id]])

    def items(self, id: str) -> Any:
        """What an iterating step has found. Taking each item puts it in globalMap."""
        return self.steps[id].stage

    def guard(self, *branches: OnError) -> Guard:
        return Guard(self, branches)

    def explain(self, error: Exception) -> tuple[None, str]:
        """The errorCode and errorMessage for a row whose code raised `error`."""
        return None, Failure(self.job, error).reason

    def fail(self, error: BaseException) -> Failure:
        """Describe and log an error, unless that has been done."""
        shield.unanswered = None
        if isinstance(error, Failure):
            return error
        failure = Failure(self.job, error, self.unit.place if self._passes else None)
        failure.passes = [f"pass {each.taken} of {each.step.id}" for each in self.iterations]
        loader = self.unit.context_loader if self._passes else None
        if hides_values := loader not in (None, failure.step):
            failure.message = mask_quoted(failure.message)
        log.error(str(failure), **failure.facts())
        if log.shows("debug") and not hides_values:
            from traceback import format_exception

            log.debug("".join(format_exception(error)).rstrip())
        if failure.step:
            self.steps[failure.step].published["ERROR_MESSAGE"] = failure.message
        if self.events:
            self.events.failed(failure)
        return failure

    def outcome_of(self, part: Part) -> Failure | None:
        try:
            part(self)
        except BaseException as error:
            return self.fail(error)
        return None

    def roll_back(self) -> None:
        with shield:
            for resource in self.resources.values():
                resource.rollback()

    def run_catchers(self) -> Failure | None:
        return self.events.deliver() if self.events and not self._passes else None

    def execute(self) -> Failure | None:
        """Run the whole job, and return its first failure that nothing recovered from."""
        job = self.job
        branches = [job.on_error] if job.on_error else []
        self.events = job.catchers.listen(self) if job.catchers else None
        failure = self.outcome_of(job.load_context) if job.load_context else None
        if not failure and (missing := self.variables.unset_but_required()):
            return self.fail(_missing_values(missing, self))
        self.error = self._attempt([job.prejob, _start_catchers, *job.subjobs], branches, failure)
        failures = [self.error, self._attempt([job.postjob], [] if self.error else branches)]
        if self.events:
            failures.append(self.events.job_ended(failed=any(failures)))
        failures += [self._close(resource) for resource in self.resources.values()]
        return next(filter(None, failures), None)

    def _attempt(
        self, parts: list[Part | None], branches: list[OnError], earlier: Failure | None = None
    ) -> Failure | None:
        """Run the parts or, after an `earlier` failure, only the error branches."""
        try:
            with self.guard(*branches):
                if earlier:
                    raise earlier
                for part in filter(None, parts):
                    part(self)
        except BaseException as error:
            return self.fail(error)
        return None

    def _close(self, resource: Resource) -> Failure | None:
        try:
            resource.close()
        except Exception as error:
            return self.fail(error)
        return None


def _start_catchers(run: Run) -> None:
    """Catchers wait for the prejob, which may open the connection that they write to."""
    if run.events:
        run.events.are_due = True
        _run_catchers(run)


def _run_catchers(run: Run) -> None:
    if failure := run.run_catchers():
        raise failure from failure.__cause__


def _missing_values(names: list[str], run: Run) -> UsageError:
    are, them = ("is", "it") if len(names) == 1 else ("are", "them")
    is_child = run.info.father_pid != run.info.pid
    remedy = f"Pass {them} from the parent job." if is_child else f"Give --context_param {names[0]}=VALUE."
    return UsageError(f"{' and '.join(names)} {are} required, and not set in context {run.info.context}. {remedy}")


class _PrintedOutput(Participant):
    """What a unit printed is one of its targets: if that cannot be written, the others do not change."""

    def prepare(self) -> None:
        console.flush_output()


class _Pass:
    """One unit from start to end."""

    def __init__(self, run: Run, steps: list[Step]) -> None:
        self.run = run
        self.steps = steps
        self.unit = Unit()
        self.started = perf_counter()

    def __enter__(self) -> Any:
        for step in self.steps:
            step.reset()
        self.run._passes.append(self)

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if self.unit.worker:
            self.unit.worker.leave(error)
        succeeded = False
        try:
            if shield.unanswered and shield.unanswered is not sys.exception():
                raise shield.unanswered
            if error:
                raise error
            if self.unit.participants:
                self.unit.join(_PrintedOutput())
                self.unit.finish()
            else:  # most lone steps, which a loop may run a million times
                console.flush_output()
            succeeded = True
        except BaseException as cause:
            failure = self.run.fail(cause)
            raise failure from failure.__cause__
        finally:
            self.run._passes.pop()
            if self.unit.participants:
                self.unit.release()
            seconds = perf_counter() - self.started
            for step in self.steps:
                step.passes += 1
                step.seconds += seconds
            if self.run.events:
                self.run.events.unit_ended(self.steps, seconds, succeeded)
        if self.run.events and self.run.events.are_due:
            _run_catchers(self.run)


class _Action(_Pass):
    def __enter__(self) -> Step:
        super().__enter__()
        return self.steps[0]


class Guard:
    """A `with` block that runs error branches when its body fails. The failure goes on unless one recovers."""

    def __init__(self, run: Run, branches: tuple[OnError, ...]) -> None:
        self.run = run
        self.branches = branches
        self.succeeded = False

    def __enter__(self) -> Guard:
        self._earlier_work = self._uncommitted()
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> bool:
        if error is None:
            self.succeeded = True
            return False
        run = self.run
        failure = run.fail(error)
        # An inner guard may have rolled back already, so the failure carries what has been discarded.
        failure.discarded += self._uncommitted()
        run.roll_back()
        branches = [branch for branch in self.branches if branch.step in (None, failure.step)]
        outer_error, run.error = run.error, failure
        try:
            catcher_failed = run.run_catchers()  # before a branch can close the connection that a catcher writes to
            for branch in branches:
                branch.branch(run)
        except BaseException as second_error:
            run.fail(second_error)
            run.roll_back()
        else:
            if any(branch.recovers for branch in branches) and not catcher_failed and self._can_recover(failure):
                log.warn(f"{run.job.name} recovered from that failure and goes on")
                return True
        finally:
            run.error = outer_error
        raise failure from failure.__cause__

    def _uncommitted(self) -> list[tuple[str, object]]:
        tokens = ((name, resource.uncommitted()) for name, resource in self.run.resources.items())
        return [(name, token) for name, token in tokens if token is not None]

    def _can_recover(self, failure: Failure) -> bool:
        lost = [name for name, token in self._earlier_work if (name, token) in failure.discarded]
        if lost:
            log.error(
                f"Cannot recover: rolling back {', '.join(lost)} also discarded the work of earlier steps. "
                "Commit that work first, or set auto_commit."
            )
        return not lost and failure.is_recoverable
