"""What a fork would have inherited: the state of the job's own process at the start of the loop."""

from __future__ import annotations

import _imp
import io
import locale
import pickle
import sys
from copy import copy

from jobgen.runtime import launch, secrets
from jobgen.runtime.errors import JobError
from jobgen.runtime.process import prepare_process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType
    from typing import Any

    from jobgen.runtime.job import Part
    from jobgen.runtime.run import Run

MOST_BYTES = 64 << 20  # in memory they take about ten times as much, in each worker


class Handover:
    def __init__(
        self, run: Run, flow: CodeType, line: int, other_steps: Sequence[str], routines: Sequence[str]
    ) -> None:
        """`line` is that of the loop, in the function `flow`."""
        self.script, self.function, self.line = flow.co_filename, flow.co_qualname, line
        self.other_steps = other_steps
        self.script_key = getattr(globals()["__loader__"], "keys", {}).get(self.script)  # see start.py
        if not self.script_key:
            raise JobError("the script was not started by its launcher")
        job = self.job = copy(run.job)
        job.load_context = job.prejob = job.postjob = job.on_error = job.catchers = None
        job.subjobs = ()
        self.home, self.info, self.options = run.home, run.info, run.options
        self.known_secrets = secrets.known
        self.variables = run.variables.contents()
        self.context = vars(run.context)  # with the passwords that have been looked up
        self.globals = dict(run.globalMap)
        self.published = {id: step.values() for id, step in run.steps.items()}
        self.routines = {name: _variables_of(sys.modules[name]) for name in routines if name in sys.modules}
        self.decimals = sys.modules["decimal"].getcontext() if "decimal" in sys.modules else None
        self.locale = locale.setlocale(locale.LC_ALL)
        self.shared = {name: each.share() for name, each in run.unit.by_name().items() if name[0] not in other_steps}

    def pack(self) -> bytes:
        pickle.dump(self, packed := _Limited(), pickle.HIGHEST_PROTOCOL)
        return packed.getvalue()

    @staticmethod
    def unpack(packed: bytes) -> Handover:
        handover: Handover = _Unpickler(io.BytesIO(packed)).load()
        return handover

    def new_run(self) -> Run:
        """In the worker."""
        prepare_process(self.options)
        secrets.known |= self.known_secrets
        locale.setlocale(locale.LC_ALL, self.locale)
        if self.decimals:
            sys.modules["decimal"].setcontext(self.decimals)
        run = launch.new_run(self.job, self.home, self.options)
        run.info = self.info
        run.variables.restore(*self.variables)
        vars(run.context).update(self.context)
        run.globalMap.update(self.globals)
        for id, values in self.published.items():
            run.steps[id].published = values
        return run

    def load_flow(self) -> Part:
        """In the worker."""
        from jobgen.runtime.spawning.excerpt import excerpt

        with open(self.script, "rb") as file:
            source = file.read()
        if _imp.source_hash(sys.hexversion, source).hex() != self.script_key:
            raise JobError(f"{self.script} has changed since the job started")
        names: dict[str, Any] = {"JOB": self.job}
        exec(excerpt(source, self.script, self.job, self.function, self.line, self.other_steps), names)
        for name, variables in self.routines.items():
            vars(__import__(name)).update(variables)
        flow: Part = names[self.function]
        return flow


def _variables_of(module: object) -> dict[str, object]:
    """Earlier steps may have changed them. What the module has only defined or imported knows its own name."""
    return {
        name: value
        for name, value in vars(module).items()
        if not (name.startswith("__") and name.endswith("__"))
        and not isinstance(value, type(sys))
        and getattr(value, "__name__", None) != name
    }


class _Limited(io.BytesIO):
    def write(self, data: Any, /) -> int:
        if self.tell() > MOST_BYTES:
            raise JobError(f"its lookups and variables take more than {MOST_BYTES >> 20} MB")
        return super().write(data)


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """Importing any other module could repeat something that the job has done."""
        if module.partition(".")[0] not in ("jobgen", *sys.stdlib_module_names):
            raise JobError(f"the job holds a {module}.{name}")
        return super().find_class(module, name)
