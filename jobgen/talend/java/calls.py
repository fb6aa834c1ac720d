"""Chooses among a method's overloads as Java does, and writes the call."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from jobgen.talend.java.environment import Gap
from jobgen.talend.java.java_types import arguments_of, boxed, class_of, is_array
from jobgen.talend.java.parameters import PARAMETERS
from jobgen.talend.java.python import fill
from jobgen.talend.java.scope import Scope
from jobgen.talend.java.shortcuts import SHORTCUTS
from jobgen.talend.java.signatures import Signature, classes, lineage, members_of
from jobgen.talend.java.values import (
    NULL,
    Value,
    as_plain_date,
    assigned,
    built,
    conversion_cost,
    holes,
    required,
    settled,
)

_VARIADIC = 10_000  # Java tries variable arguments last
_LOCAL = {"format": r"%[-+\d$.]*(,|f|t[Bb])", "numberPattern": "[.,]"}
_LOCAL |= dict.fromkeys(("datePattern", "timePattern"), r"^(?:[^']|'[^']*')*?(MMM|[EwW])")


def call_library(owner: str, name: str, receiver: Value | None, arguments: Sequence[Value], scope: Scope) -> Value:
    """A method of the library, or with the name `new`, a constructor. `owner` may have type arguments."""
    base = "Array" if is_array(owner) else class_of(boxed(owner))
    if receiver and scope.strict and base != "Optional":
        receiver = required(receiver)
    for each in [*lineage(base), *(["Object"] if receiver else [])]:
        if (shortcut := SHORTCUTS.get(f"{each}.{name}")) and (value := shortcut(receiver, list(arguments))):
            return value
    found = [each for each in members_of(base, name) if each.parameters is not None and (receiver or each.static)]
    found = [each for each in found if not each.takes_function]
    chosen = choose([bound(each, owner, arguments) for each in found], arguments)
    if not chosen:
        what = f"new {base}" if name == "new" else f"{base}.{name}"
        raise Gap(f"java: {what}", f"{what}({', '.join(each.type for each in arguments)})")
    scope.environment.usage.notes |= _locale_notes(chosen, arguments)
    fixed, rest = prepared(chosen, arguments, scope.strict)
    template = chosen.template.replace("$*", ", ".join(holes(len(rest), len(fixed) + 1))).replace(", )", ")")
    nullable = chosen.mark == "?" or (chosen.mark == "~" and any(each.nullable for each in fixed))
    result = owner if name == "new" else chosen.result
    operands = [receiver or NULL, *fixed, *rest]
    if re.fullmatch(r"\$\d", template) and chosen.result != "void":
        given = operands[int(template[1])]
        given = given if nullable or class_of(result) == "Optional" else required(given)
        return replace(given, type=result, parts=(), constant=None, is_fresh=False)
    value = built(template, result, *operands, nullable=nullable, natural=chosen.mark == "+")
    return replace(value, wide=chosen.mark == "!")


def _locale_notes(signature: Signature, arguments: Sequence[Value]) -> set[str]:
    """Java follows the server's locale, which an import cannot know."""
    given = dict(zip((each.removesuffix("?") for each in signature.parameters or ()), arguments, strict=False))
    if any(each.startswith(("Locale", "language")) for each in given):
        return set()
    return {
        f"The pattern {value.python} is applied as in English. In Talend it followed the server's locale."
        for kind, value in given.items()
        if kind in _LOCAL and value.is_constant and re.search(_LOCAL[kind], str(value.constant))
    }


def library_field(owner: str, name: str) -> Value:
    for each in members_of(owner, name):
        if each.parameters is None:
            is_literal = re.fullmatch(r'-?[\d.]+(e[-+]?\d+)?|".*"', each.template)
            known = ast.literal_eval(each.template) if is_literal else None
            return Value(fill(each.template), each.result, constant=known, natural=each.template.isdigit())
    raise Gap(f"java: {owner}.{name}" if owner in classes() else f"java: class {owner.rpartition('.')[2]}", name)


def bound(signature: Signature, owner: str, arguments: Sequence[Value]) -> Signature:
    """The signature with types for its variables: the class's from the object, and T from the first argument."""
    names = classes()[signature.owner].variables
    given = [owner[:-2]] if is_array(owner) else arguments_of(owner)
    types = dict.fromkeys([*names, "T"], "Object") | dict(zip(names, given, strict=False))
    for parameter, argument in zip(signature.parameters or (), arguments, strict=False):
        if re.search(r"\bT\b", parameter):
            inner = [argument.type[:-2]] if is_array(argument.type) else arguments_of(argument.type)
            is_item = parameter in ("T", "T?", "T...")
            same = {boxed(each.type) for each in arguments} - {"null"} if is_item else set(inner[:1])
            types["T"] = same.pop() if len(same) == 1 else "Object"
            break
    parameters = tuple(substituted(each, types) for each in signature.parameters or ())
    return replace(signature, result=substituted(signature.result, types), parameters=parameters)


def substituted(type: str, types: Mapping[str, str]) -> str:
    return re.sub(r"\b[A-Z]\b", lambda match: types.get(match[0], "Object"), type)


def _spread(signature: Signature, count: int) -> list[str]:
    parameters = list(signature.parameters or ())
    if parameters and parameters[-1].endswith("..."):
        parameters[-1:] = [parameters[-1].removesuffix("...")] * (count - len(parameters) + 1)
    return parameters


def _is_variadic(signature: Signature) -> bool:
    return "".join(signature.parameters or ()).endswith("...")


def _declared(parameter: str) -> str:
    name = parameter.removesuffix("?")
    return PARAMETERS[name].type if name in PARAMETERS else name


def choose(candidates: Sequence[Signature], arguments: Sequence[Value]) -> Signature | None:
    ranked = []
    for order, each in enumerate(candidates):
        if len(parameters := _spread(each, len(arguments))) == len(arguments):
            costs = list(map(conversion_cost, arguments, map(_declared, parameters)))
            if None not in costs:
                ranked.append((sum(filter(None, costs)) + _VARIADIC * _is_variadic(each), order))
    return candidates[min(ranked)[1]] if ranked else None


def prepared(signature: Signature, arguments: Sequence[Value], strict: bool) -> tuple[list[Value], list[Value]]:
    """The fixed arguments and the variable ones, each as its parameter holds it."""
    values = []
    for parameter, value in zip(_spread(signature, len(arguments)), arguments, strict=True):
        special = PARAMETERS.get(parameter.removesuffix("?"))
        if strict and not parameter.endswith("?") and _declared(parameter) != "Object":
            value = required(value)
        if not (special and special.type == "Object") and not (special and value.type == "Charset"):
            is_read = _declared(parameter) == "Date" and signature.owner and not classes()[signature.owner].variables
            value = settled(assigned(as_plain_date(value) if is_read else value, _declared(parameter)))
        values.append(special.prepare(value) if special else value)
    count = len(signature.parameters or ()) - _is_variadic(signature)
    return values[:count], values[count:]
