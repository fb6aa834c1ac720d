"""A step while its job runs, and the values that it publishes in globalMap."""

from __future__ import annotations

from jobgen.runtime.unit import Participant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from jobgen.runtime.run import Run


class Step:
    """Lasts for the whole run. Each pass of an iteration gives it a new stage."""

    def __init__(self, run: Run, id: str, component: str) -> None:
        self.run = run
        self.id = id
        self.component = component
        self.enabled = True  # what its `if:` last gave
        self.passes = 0
        self.seconds = 0.0  # steps of one flow run as one loop, so each has the flow's time
        self.stage: Stage | None = None
        self.published: dict[str, object] = {}
        """Values for globalMap that are not counted live, by name without the step's id."""
        self.earlier_counts: dict[str, int] = {}

    def values(self) -> dict[str, object]:
        return self.published | self.stage.values() if self.stage else self.published

    def counts(self) -> dict[str, int]:
        """Its NB_ counters, summed over all passes."""
        counts = dict(self.earlier_counts)
        for name, value in self.values().items():
            if name.startswith("NB_") and isinstance(value, int):
                counts[name] = counts.get(name, 0) + value
        return counts

    def reset(self) -> None:
        """Forget the last pass, so that its counters cannot be taken for those of the next."""
        if self.stage or self.published:
            self.earlier_counts = self.counts()
            self.stage = None
            self.published = {}


class _StageType(type):
    def __call__(cls, step: Step, /, *arguments: Any, **keywords: Any) -> Any:
        """A stage is its step's only once it is built: one that failed to open has no values."""
        stage = step.stage = super().__call__(step, *arguments, **keywords)
        return stage


class Stage(Participant, metaclass=_StageType):
    """A step's working state in one unit. An error raised inside one of its methods is blamed on its step."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.unit = step.run.unit
        self.unit.join(self)

    def values(self) -> dict[str, object]:
        """Its values for globalMap, as of now."""
        return {}


class GlobalMap(dict[str, object]):
    """The job's shared values. `<step id>_<NAME>` is read live from the step, and a missing key is null."""

    def __init__(self, steps: dict[str, Step]) -> None:
        self._steps = steps

    def __missing__(self, key: str) -> Any:
        default = None
        step_id = key if isinstance(key, str) else ""
        while step_id := step_id.rpartition("_")[0]:
            if step := self._steps.get(step_id):
                name, values = key[len(step_id) + 1 :], step.values()
                if name in values:
                    return values[name]
                if name.startswith("NB_"):
                    default = 0
        return default

    def get(self, key: str, default: Any = None) -> Any:
        value = self[key]
        return default if value is None else value

    def put(self, key: str, value: object) -> None:
        self[key] = value
