"""Uses of the classes that a project's routines define."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import libcst as cst

from jobgen.talend.java.calls import choose, prepared
from jobgen.talend.java.environment import Gap, Method, Routine
from jobgen.talend.java.java_types import BOXES
from jobgen.talend.java.python import fill
from jobgen.talend.java.scope import Scope
from jobgen.talend.java.signatures import Signature
from jobgen.talend.java.values import Value, built, holes, listed, required, value_of

INITIALISER = "__init__"
_OF_AN_ENUM = {
    ("name", 0): ("$0.constant", "String"),
    ("toString", 0): ("$0.constant", "String"),
    ("ordinal", 0): ("$0.ordinal", "int"),
    ("compareTo", 1): ("$0.ordinal - $1.ordinal", "int"),
}


def use(routine: Routine, name: str, scope: Scope) -> str:
    """How the code spells something that the routine's module defines."""
    module = routine.module
    if gap := module.gaps.get("") or module.gaps.get(name):
        inherited = Gap(gap.kind, f"in the routine {module.name}.{name}: {gap.detail}")
        inherited.is_placed = True
        raise inherited
    scope.environment.usage.routines.add(module.name)
    scope.environment.usage.members.add((module.name, name))
    return name if scope.routine and scope.routine.module is module else f"{module.name}.{name}"


def field(routine: Routine, name: str, instance: Value | None, scope: Scope) -> Value:
    if instance and (variable := routine.instance_fields.get(name)):
        return value_of(variable, fill(f"$0.{variable.python}", instance.code))
    variable = routine.fields.get(name)
    spelled = use(routine, variable.python if variable else routine.gap_key(name), scope)
    if not variable:
        raise Gap("java: unknown name", f"{routine.name}.{name}")
    return value_of(variable, fill(spelled))


def call(routine: Routine, name: str, instance: Value | None, arguments: Sequence[Value], scope: Scope) -> Value:
    statics = routine.methods.get(name, [])
    chosen = _chosen([*statics, *routine.instance_methods.get(name, [])], arguments)
    if not chosen:
        use(routine, routine.gap_key(f"{name}()"), scope)
        return _inherited(routine, name, instance, arguments, scope)
    method, given = chosen
    if method in statics and (not instance or isinstance(instance.code, cst.Name) or instance.python == "object()"):
        function = Value(fill(use(routine, method.python, scope)), "")
    elif instance and method not in statics:
        use(routine, f"{routine.class_name}.{method.python}", scope)
        function = built(f"$0.{method.python}", "", instance)
    else:
        raise Gap("java: no such method in a routine", f"{routine.name}.{name}")
    return replace(_applied(function, given, method.result), wide=method.is_hash)


def created(routine: Routine, arguments: Sequence[Value], scope: Scope) -> Value:
    """With several constructors, each is a method that gives the instance back."""
    if not (chosen := _chosen(routine.instance_methods.get("new", []), arguments)):
        use(routine, routine.gap_key("new()"), scope)
        if not (routine.class_name or arguments):
            return Value(fill("object()"), routine.type)
        raise Gap("java: no such method in a routine", f"new {routine.name}")
    method, given = chosen
    for each in INITIALISER, method.python:
        use(routine, f"{routine.class_name}.{each}", scope)
    maker = use(routine, routine.class_name, scope) + ("" if method.python == INITIALISER else f"().{method.python}")
    return _applied(Value(fill(maker), ""), given, routine.type)


def _applied(function: Value, arguments: Sequence[Value], result: str) -> Value:
    template = f"$0({', '.join(holes(len(arguments), 1))})"
    return built(template, result, function, *arguments, nullable=result not in BOXES)


def _chosen(methods: Sequence[Method], arguments: Sequence[Value]) -> tuple[Method, list[Value]] | None:
    """The overload that Java takes, and what it is given."""
    plain = {Signature("", True, each.result, "", each.parameters, each.python): each for each in methods}
    spread = {
        replace(signature, parameters=(*each.parameters[:-1], each.parameters[-1][:-2] + "...")): each
        for signature, each in plain.items()
        if each.variadic
    }
    if not (signature := choose([*plain, *spread], arguments)):
        return None
    fixed, rest = prepared(signature, arguments, strict=False)
    given = [required(each) if each.type in BOXES else each for each in fixed]
    return (plain | spread)[signature], given + [listed(rest, "Object[]")] * (signature in spread)


def _inherited(routine: Routine, name: str, instance: Value | None, arguments: Sequence[Value], scope: Scope) -> Value:
    """A method of Java's Object or Enum."""
    call = name, len(arguments)
    if instance and call == ("equals", 1):
        return built("$0 is $1", "boolean", required(instance), *arguments)
    if routine.constants is not None and instance and call in _OF_AN_ENUM:
        return built(*_OF_AN_ENUM[call], instance, *arguments)
    if routine.constants is not None and call in (("values", 0), ("valueOf", 1)):
        every = listed([field(routine, each, None, scope) for each in routine.constants], f"{routine.type}[]")
        return (
            built("Java.constantNamed($0, $1)", routine.type, every, *map(required, arguments)) if arguments else every
        )
    raise Gap("java: no such method in a routine", f"{routine.name}.{name}")
