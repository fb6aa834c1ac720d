"""Decides whether a loop that has been written may run over slices of its input, on several cores."""

import ast
import sys
from collections.abc import Mapping

from jobgen.code.purity import is_pure, is_repeatable, only_defines
from jobgen.code.routines import Routine, modules_imported_by
from jobgen.code.snippet import Snippet
from jobgen.components.api import Blocking, FilePath, StepWriter
from jobgen.components.api.planning import PlannedStep
from jobgen.definitions.faults import Faults
from jobgen.definitions.settings import find
from jobgen.plan.model import Unit
from jobgen.plan.steps import snippets_of

_Writers = Mapping[PlannedStep, StepWriter]


def slicing_of(source: PlannedStep, unit: Unit, writers: _Writers) -> dict[str, object] | None:
    """The keywords for `sliced`, or None if the loop must stay in one process."""
    if not (reached := _steps_of_loop(source, unit, writers)):
        return None
    code = [snippet for step in reached for snippet in _code_of(step)]
    known = source.job.scope.routines
    routines = sorted(known.needed_for({name for each in code for name in each.free_names}, Faults()))
    loads_alike = all(_loads_alike(known[name], routines) for name in routines)
    if not loads_alike or not all(_opens_alike(step, unit, writers) for step in reached):
        return {"needs_fork": True}
    return {"other_steps": [step.id for step in unit.steps if step not in reached], "routines": routines}


def _steps_of_loop(source: PlannedStep, unit: Unit, writers: _Writers) -> list[PlannedStep] | None:
    """The source, and the steps that its rows reach in its own loop, if each of them keeps to itself."""
    waiting = {root.step for root in unit.roots if root.held} | {taker.step for taker in unit.reloads}
    running = [step.id for step in unit.steps]
    reached = [source]
    for step in reached:
        component = step.component
        if not component or step not in writers or step in waiting or not component.works_in_parts():
            return None
        if not all(is_pure(snippet, scope, running) for snippet, scope in writers[step].row_code):
            return None
        for output, takers in step.takers.items():
            if isinstance(component, Blocking) and output in component.output_names() and not step.condition:
                continue  # these come in a later loop
            if any(taker.lookup for taker in takers):
                return None
            reached += [taker.step for taker in takers if taker.step not in reached]
    return reached


def _loads_alike(routine: Routine, others: list[str]) -> bool:
    """Whether a new process can import it once more. Earlier steps may have configured a library that it uses."""
    tree = routine.tree(Faults()) or ast.Pass()
    packages = {name.partition(".")[0] for name in modules_imported_by(tree)}
    return only_defines(tree) and packages <= {"jobgen", *others, *sys.stdlib_module_names}


def _opens_alike(step: PlannedStep, unit: Unit, writers: _Writers) -> bool:
    """Whether a new process can open the step once more, with no effect, and get the same settings."""
    if not type(step.component).__module__.startswith("jobgen."):
        return False  # nothing says what a plug-in's stage does when it opens
    scope, running = step.job.scope, [each.id for each in unit.steps]
    code = [snippet for snippet, _ in writers[step].setup_code]
    code += [step.condition] if step.condition and step is not unit.gate else []
    paths = [snippet for path in find(step.component, FilePath) for snippet in path.snippets]
    settings = [snippet for snippet in code if snippet not in paths]  # the job tells a worker its files
    if any(each.free_names & {"context", "globalMap"} for each in settings) and _may_set_values(unit, writers):
        return False
    return all(is_pure(each, scope, running) for each in code) and all(is_repeatable(each, scope) for each in settings)


def _may_set_values(unit: Unit, writers: _Writers) -> bool:
    """Whether variables or globalMap may change between the opening of the flow's steps and its loop."""
    if unit.reloads or any(step.component and list(step.component.keys_set(step)) for step in writers):
        return True
    return any(
        each.free_names & {"context", "globalMap"} and not is_pure(each, writers[step].scope, ())
        for step in writers
        for each in _code_of(step)
    )


def _code_of(step: PlannedStep) -> list[Snippet]:
    return [*snippets_of(step.component), *filter(None, [step.condition])]
