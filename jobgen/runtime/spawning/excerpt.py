"""Cuts a script down to one flow's loop and what that needs, so that nothing else of the job can run a second time."""

from __future__ import annotations

import ast

from jobgen.runtime.errors import JobError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from types import CodeType

    from jobgen.runtime.job import Job


def excerpt(source: bytes, path: str, job: Job, function: str, line: int, other_steps: Collection[str]) -> CodeType:
    """A module that defines `function` up to its loop at `line`, without those steps. Its lines keep their numbers."""
    script = ast.parse(source, path)
    (flow,) = (each for each in script.body if isinstance(each, ast.FunctionDef) and each.name == function)
    had = _locals_of(flow)
    flow.body = [each for each in flow.body if each.lineno <= line and _steps_in(each, job).isdisjoint(other_steps)]
    if lost := (had - _locals_of(flow)).intersection(_names_in(flow)):  # a NameError could pass for a bad row
        raise JobError(f"the loop needs {min(lost)}, which belongs to another step")
    definitions = {name: each for statement in script.body for name, each in _definitions(statement)}
    needed, names = set(), [function]
    for name in names:
        if (statement := definitions.get(name)) and statement not in needed:
            needed.add(statement)
            names += _names_in(statement)
    script.body = sorted(needed, key=lambda each: each.lineno)
    return compile(script, path, "exec", dont_inherit=True)


def _names_in(statement: ast.stmt) -> list[str]:
    return [node.id for node in ast.walk(statement) if isinstance(node, ast.Name)]


def _locals_of(function: ast.FunctionDef) -> set[str]:
    return {name for node in ast.walk(function) for name, _ in _definitions(node)}


def _steps_in(statement: ast.stmt, job: Job) -> set[str]:
    first, last = statement.lineno, statement.end_lineno or 0
    origins = [job.origin_of(first), *(origin for line, origin in job.origins.items() if first < line <= last)]
    return {origin[0] for origin in origins if origin}


def _definitions(statement: ast.AST) -> list[tuple[str, ast.stmt]]:
    match statement:
        case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]):
            return [(name, statement)]
        case ast.Import(aliases) | ast.ImportFrom(_, aliases):
            return [(alias.asname or alias.name, statement) for alias in aliases]
    return []
