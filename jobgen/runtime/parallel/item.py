"""Runs one item, in a worker's process: as a run of its own, with its own connections and transactions."""

from __future__ import annotations

import os
import pickle
import sys
import time
from tempfile import mkdtemp

from jobgen.runtime import console, launch, log, process
from jobgen.runtime.batches import Batch, unpacked
from jobgen.runtime.catchers import Events
from jobgen.runtime.errors import JobError
from jobgen.runtime.parallel.handover import frozen, thawed
from jobgen.runtime.parallel.manifest import MANIFEST
from jobgen.runtime.parallel.outcome import Outcome, rows_left_in
from jobgen.runtime.signals import shield
from jobgen.runtime.stores import store_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from jobgen.runtime.failure import Failure
    from jobgen.runtime.parallel.handover import Setup
    from jobgen.runtime.run import Run
    from jobgen.runtime.step import Step

_ATTEMPTS = 10
_FEW_ATTEMPTS = 4
_MADE_MEANWHILE = ("duplicate entry", "duplicate key", '" already exists')
_UNCHANGING = ("str", "int", "float", "bool", "bytes", "NoneType", "Decimal", "date", "datetime", "Reference")


class ItemRunner:
    def __init__(self, setup: Setup, copy: str) -> None:
        """`copy` is the launcher's folder that this process was started from."""
        process.avoids_gap_locks = True
        self.setup = setup
        self.job = sys.modules[setup.body.__module__].JOB
        self.home = setup.home if os.path.isfile(os.path.join(setup.home, MANIFEST)) else copy
        self.has_folder = os.path.isdir(setup.folder)
        if not self.has_folder:
            # In any other folder, a relative path would write where nobody looks. In a deleted one, it fails.
            os.chdir(nowhere := mkdtemp())
            os.rmdir(nowhere)
        self.hashes = {
            name: [Batch(schema, unpacked(columns)) for schema, columns in batches]
            for name, batches in setup.hashes.items()
        }
        shared = {f"context.{name}": value for name, value in setup.variables.items()}
        shared |= {f"globalMap[{key!r}]": value for key, value in setup.globals.items()}
        self.changeable = [
            (name, value, pickle.dumps(value))
            for name, value in shared.items()
            if type(value).__name__ not in _UNCHANGING
        ]

    def run(self, item: bytes, forget_output: Callable[[], object]) -> Outcome:
        for attempt in range(1, _ATTEMPTS + 1):
            forget_output()  # of the job's imports, or of an attempt that was undone
            outcome, run = Outcome(), self._new_run(item)
            with launch.Running(run):
                if attempt > 1:
                    log.info(
                        f"{self.setup.id}: item {run.iterations[-1].taken} runs again after a clash in the database"
                    )
                failure = self._execute(run, outcome)
            if self.setup.once or not failure or attempt >= _attempts_for(failure):
                break
            time.sleep(0.002 * 2**attempt * (1 + os.urandom(1)[0] / 256))
        outcome.collect(run, self.setup.is_remote)
        if failure:
            outcome.failure, outcome.rows = frozen(failure), b""
        return outcome

    def _new_run(self, item: bytes) -> Run:
        setup, moved = self.setup, self._moved
        number, values, own = pickle.loads(item)
        run = launch.new_run(self.job, self.home, setup.options)
        run.started -= time.time() - setup.started
        run.error = thawed(setup.error) if setup.error else None
        passes: Any = [_Pass(run.steps[id], taken) for id, taken in (*setup.passes, (setup.id, number))]
        run.iterations += passes
        variables = {name: moved(value) for name, value in setup.variables.items()}
        run.variables.restore(variables, setup.inherited, *setup.declared)
        run.globalMap.update({key: moved(value) for key, value in (setup.globals | own).items()})
        for id, published in (setup.published | {setup.id: values}).items():
            run.steps[id].published = {name: moved(value) for name, value in published.items()}
        for name, batches in self.hashes.items():
            store_of(run, name).batches += batches
        return run

    def _moved(self, value: Any) -> Any:
        """Where the export is not on shared storage, the path of a file that it ships is that of the copy."""
        original = self.setup.home + os.sep
        if self.home != self.setup.home and type(value) is str and value.startswith(original):
            copy = os.path.join(self.home, value.removeprefix(original))
            return copy if os.path.exists(copy) else value
        return value

    def _execute(self, run: Run, outcome: Outcome) -> Failure | None:
        if self.job.catchers:
            run.events = _Relay(run, self.job.catchers.subjobs, outcome)
        is_committed = False

        def work(run: Run) -> None:
            nonlocal is_committed
            if self.has_folder:
                os.chdir(self.setup.folder)
            for connection, facts in self.setup.connections:
                connection.open(run, facts, self._moved)
            self.setup.body(run)
            self._check_nothing_shared()
            outcome.rows = rows_left_in(run, self.hashes)
            console.flush_output()
            with shield:
                for resource in run.resources.values():
                    resource.commit()
                is_committed = True

        failure = run.outcome_of(work)
        if failure and not self.has_folder and isinstance(failure.__cause__, FileNotFoundError):
            log.error(f"This worker has no folder {self.setup.folder}, so a relative path leads nowhere")
        with shield:
            run.roll_back()
            for resource in run.resources.values():
                resource.close()
        return None if is_committed else failure

    def _check_nothing_shared(self) -> None:
        for name, value, before in self.changeable:
            if pickle.dumps(value) != before and value != pickle.loads(before):
                raise JobError(
                    f"the item changed {name}, of which each parallel item has only a copy. "
                    "Hand values back with tBufferOutput"
                )


def _attempts_for(failure: Failure) -> int:
    """A child job's failure has only its text. A key or table that exists may well be the item's own mistake."""
    text = failure.message.lower()
    if getattr(failure.__cause__, "state", None) == "40001" or "deadlock" in text:
        return _ATTEMPTS
    return _FEW_ATTEMPTS if any(words in text for words in _MADE_MEANWHILE) else 1


class _Pass:
    """Stands for an iteration that is under way in the job's own process."""

    def __init__(self, step: Step, taken: int) -> None:
        self.step = step
        self.taken = taken


class _Relay(Events):
    """Catchers run in the job's own process."""

    def __init__(self, run: Run, subjobs: Any, outcome: Outcome) -> None:
        super().__init__(run, subjobs)
        self._outcome = outcome

    def add(self, kind: str, origin: str | None, *, ago: float = 0, **facts: object) -> None:
        self._outcome.events.append((kind, origin, time.time() - ago, facts))
