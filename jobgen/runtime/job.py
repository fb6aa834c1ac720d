"""What a generated script declares about its job."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    from jobgen.runtime.catchers import Catchers
    from jobgen.runtime.run import Run

    Part = Callable[[Run], None]
    # From a script line on: (step, definition line), and for a row's code also (column set, {local: column read}).
    Origin = tuple[()] | tuple[str, int] | tuple[str, int, str | None, dict[str, str]]


class Variable:
    """A context variable. Its type is a column type, `password`, `file` or `directory`."""

    def __init__(
        self,
        name: str,
        type: str,
        *,
        description: str = "",
        required: bool = False,
        prompt: str | None = None,
        choices: Sequence[str] = (),
        pattern: str | None = None,
        persist: bool = False,
    ) -> None:
        self.name = name
        self.type = type
        self.description = description
        self.required = required
        self.prompt = prompt  # the question asked under --prompt
        self.choices = choices
        self.pattern = pattern
        self.persist = persist  # keeps its value between runs


class OnError:
    """An error branch. With `step`, it runs only when that step is the one that failed."""

    def __init__(self, branch: Part, *, step: str | None = None, recovers: bool = False) -> None:
        self.branch = branch
        self.step = step
        self.recovers = recovers


class Job:
    def __init__(
        self,
        *,
        name: str,
        version: str,
        project: str,
        definition: str,
        contexts: Sequence[str],
        default_context: str,
        steps: Mapping[str, str],
        origins: Mapping[int, Origin],
        purpose: str = "",
        variables: Sequence[Variable] = (),
        allow_extra_params: bool = False,
        exclusive: bool = False,
        declares_contexts: bool = True,
        load_context: Part | None = None,
        prejob: Part | None = None,
        subjobs: Sequence[Part] = (),
        on_error: OnError | None = None,
        postjob: Part | None = None,
        catchers: Catchers | None = None,
    ) -> None:
        self.name = name
        self.version = version
        self.project = project
        self.definition = definition  # the YAML file, from the project's root
        self.contexts = contexts
        self.default_context = default_context
        self.steps = steps  # each step's component, by id
        self.origins = origins
        self.purpose = purpose
        self.variables = variables
        self.allow_extra_params = allow_extra_params
        self.exclusive = exclusive  # two runs in one context must not overlap
        self.declares_contexts = declares_contexts  # else it has only Default, with its variables' defaults
        self.load_context = load_context  # Talend's implicit context load
        self.prejob = prejob
        self.subjobs = subjobs
        self.on_error = on_error
        self.postjob = postjob
        self.catchers = catchers

    def origin_of(self, script_line: int) -> Any:
        return self.origins.get(max((start for start in self.origins if start <= script_line), default=0))

    @property
    def saves_variables(self) -> bool:
        return any(variable.persist for variable in self.variables)


def contexts_folder(project: str, job: str, version: str) -> str:
    """Where a job's .properties files are, from the launcher's folder."""
    return f"{project.lower()}/{job.lower()}_{version.replace('.', '_')}/contexts"
