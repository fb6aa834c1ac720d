"""Translates routines to modules: a function for each static method, a variable for each static field, and classes."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from dataclasses import replace

from tree_sitter import Node

from jobgen.code.module import AUTO_IMPORTS
from jobgen.emit.layout import formatted
from jobgen.talend.java.declarations import STATIC_BLOCK, Declarations, Key, Member, classes_in
from jobgen.talend.java.environment import Environment, Gap, Routine, Usage
from jobgen.talend.java.own_classes import INITIALISER
from jobgen.talend.java.scope import SYSTEM_ROUTINES, Scope
from jobgen.talend.java.statements import indented
from jobgen.talend.java.syntax import parse_leniently, part, text_of, walk


def translate_routines(sources: Mapping[str, str], job_code: str) -> dict[str, Routine]:
    routines = {name: Routine(name) for name in sources}
    environments = {name: Environment(routines=routines, imports=java) for name, java in sources.items()}
    members: dict[Key, Member] = {}
    roots = {name: parse_leniently(java) for name, java in sources.items()}
    nodes: dict[Routine, Node] = {}
    for name, routine in routines.items():
        try:
            nodes |= classes_in(routine, roots[name], Scope(environments[name], routine))
        except Gap as gap:
            routine.gaps[""] = gap
    for routine, node in nodes.items():
        declared = Declarations(routine, Scope(environments[routine.module.name], routine), node)
        members |= {(routine.module.name, python): member for python, member in declared.members.items()}
    guarded = _called_in_try([*roots.values(), parse_leniently(job_code)], members)
    # Fields come first, since a method may need one's constant.
    for (name, python), member in sorted(members.items(), key=lambda item: item[1].is_function):
        environment = replace(environments[name], usage=Usage(), catches_errors=member.node in guarded)
        try:
            member.lines = member.translate(Scope(environment, member.owner))
            compile("\n".join(member.lines), name, "exec")
        except Gap as gap:
            routines[name].gaps[python] = gap
        except (RecursionError, SyntaxError):
            routines[name].gaps[python] = Gap("java: too deeply nested", python)
        routines[name].notes |= environment.usage.notes
        member.uses |= environment.usage.members
    _spread_gaps(routines, members)
    for name, routine in routines.items():
        if "" not in routine.gaps:
            routine.python = _module(routine, {key[1]: each for key, each in members.items() if key[0] == name})
    return routines


def _called_in_try(roots: list[Node], members: Mapping[Key, Member]) -> set[Node]:
    """The methods whose errors may be caught, by their names."""

    def called(node: Node) -> set[str]:
        fields = {"method_invocation": "name", "object_creation_expression": "type"}
        names = [text_of(part(each, fields[each.type])) for each in walk(node) if each.type in fields]
        names += [text_of(each).removesuffix("::new") for each in walk(node) if each.type == "method_reference"]
        return {re.split(r"\.|::", name)[-1] for name in names}

    tries = (each for root in roots for each in walk(root) if each.type.startswith("try_"))
    bodies = [each.child_by_field_name("body") or each for each in tries]
    functions = [each.node for each in members.values() if each.is_function]
    guarded: set[Node] = set()
    for body in bodies:
        names = called(body)
        new = [each for each in functions if each not in guarded and text_of(part(each, "name")) in names]
        guarded.update(new)
        bodies += new
    return guarded


def _spread_gaps(routines: Mapping[str, Routine], members: Mapping[Key, Member]) -> None:
    """What uses a member with a gap has one too. So has any field, if a static block that may set it has."""
    for member in members.values():
        if not member.is_function:
            member.uses |= {
                key for key, each in members.items() if each.owner is member.owner and STATIC_BLOCK in key[1]
            }
    spreading = True
    while spreading:
        spreading = False
        for (name, python), member in members.items():
            gap = next((gap for owner, used in sorted(member.uses) if (gap := routines[owner].gaps.get(used))), None)
            if gap and python not in routines[name].gaps:
                routines[name].gaps[python], spreading = gap, True


def _ordered(routine: Routine, members: Mapping[str, Member]) -> list[str]:
    """A field's first value may come from any method, so those that call one follow the functions and classes."""
    owners = {each.owner for each in members.values()}
    constants = {each.python for owner in owners for each in owner.fields.values() if each.constant is not None}
    fields = [python for python in members if python in constants]

    def start(owner: Routine) -> None:
        """As in Java, a class's fields are set when another first needs one of them."""
        started.add(owner)
        for python, each in members.items():
            if each.owner is owner and not each.is_function and python not in constants:
                for other in reached(each):
                    if members[other].owner not in started:
                        start(members[other].owner)
                fields.append(python)

    def reached(member: Member) -> list[str]:
        found: list[str] = []
        waiting = [member]
        for each in waiting:
            new = sorted(name for owner, name in each.uses if owner == routine.name and name in members.keys() - found)
            found += new
            waiting += [members[name] for name in new]
        return found

    started: set[Routine] = set()
    for member in members.values():
        if member.owner not in started:
            start(member.owner)
    early = 0
    while early < len(fields) and not any(members[each].is_function for each in reached(members[fields[early]])):
        early += 1
    functions = [
        line for python, each in members.items() if each.is_function and "." not in python for line in each.lines
    ]
    classes = [
        line
        for python, each in members.items()
        if python.endswith(f".{INITIALISER}")
        for line in _class(each.owner, members)
    ]
    before, after = (
        [line for name in names for line in members[name].lines] for names in (fields[:early], fields[early:])
    )
    return [*before, *classes, *functions, *after]


def _class(owner: Routine, members: Mapping[str, Member]) -> list[str]:
    own = [python for python in members if python.startswith(f"{owner.class_name}.")]
    lines = [line for each in sorted(own, key=lambda name: "init" not in name) for line in members[each].lines]
    lines += [f"__str__ = {each.python}" for each in owner.instance_methods.get("toString", []) if not each.parameters]
    return [f"class {owner.class_name}{'' if owner.constants is None else '(Java.Enum)'}:", *indented(lines)]


def _module(routine: Routine, members: Mapping[str, Member]) -> str:
    members = {python: each for python, each in members.items() if python not in routine.gaps}
    kept = members.values()
    body = "\n".join(_ordered(routine, members))
    used = {node.id for node in ast.walk(ast.parse(body)) if isinstance(node, ast.Name)}
    origins = {name: AUTO_IMPORTS[name] for name in sorted(used & AUTO_IMPORTS.keys())}
    standard = [f"import {name}" for name, origin in origins.items() if not origin]
    standard += sorted(f"from {origin} import {name}" for name, origin in origins.items() if origin)
    system = ", ".join(sorted(used & set(SYSTEM_ROUTINES)))
    others = sorted({owner for each in kept for owner, _ in each.uses} - {routine.name})
    groups = [
        standard,
        [f"from jobgen.runtime.routines import {system}"] * bool(system),
        [f"import {name}" for name in others],
        [f"# Not translated: {name} ({gap.kind})" for name, gap in routine.gaps.items()],
        [body],
    ]
    return formatted("\n\n".join("\n".join(group) for group in groups if group) + "\n")
