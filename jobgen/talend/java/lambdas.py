"""Calls that are given a lambda or a method reference.

In the library such a parameter is `E:boolean`, or `E&E:int` for two arguments. A result of R is whatever the function
gives. In the template, $8 and $9 are the function's variables, and the parameter's own hole is its body.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from tree_sitter import Node

from jobgen.talend.java.calls import bound
from jobgen.talend.java.environment import Gap, Variable
from jobgen.talend.java.java_types import BOXES, boxed, class_of
from jobgen.talend.java.scope import Scope
from jobgen.talend.java.signatures import members_of
from jobgen.talend.java.syntax import assignments, children, parse_expression, part, text_of, unsupported, walk
from jobgen.talend.java.values import NULL, Value, assigned, built, required, settled, value_of

Translate = Callable[[Node], Value]


def is_function(node: Node) -> bool:
    return node.type in ("lambda_expression", "method_reference")


def parts_of(function: Node, count: int, scope: Scope) -> tuple[list[str], list[Node]]:
    """The names of its variables, and its body. A method reference may mean either of two bodies."""
    if function.type == "lambda_expression":
        given = part(function, "parameters")
        names = [text_of(each.child_by_field_name("name") or each) for each in children(given) or [given]]
        if len(names) != count or (given.type == "formal_parameters" and not children(given)):
            raise unsupported(function)
        return names, [part(function, "body")]
    names = [scope.python_name(each) for each in ("item", "other")[:count]]
    if any(each.type in ("method_invocation", "object_creation_expression") for each in walk(function)):
        raise unsupported(function)  # Java evaluates its object only once
    owner, _, method = text_of(function).rpartition("::")
    static = f"new {owner}" if method.strip() == "new" else f"{owner}.{method}"
    calls = f"{static}({', '.join(names)})", f"{names[0]}.{method}({', '.join(names[1:])})"
    is_class = scope.own_class(named := scope.class_named(owner)) or members_of(named, method) or method == "toString"
    return names, [
        node for each in calls[: 2 if is_class and method != "new" else 1] if (node := parse_expression(each))
    ]


def declared(names: Sequence[str], types: Sequence[str], scope: Scope) -> list[Value]:
    for name, type in zip(names, types, strict=True):
        scope.locals[name] = Variable(scope.python_name(name), type)
    return [value_of(scope.locals[name]) for name in names]


def call_with_function(receiver: Value, name: str, given: Sequence[Node], translate: Translate, scope: Scope) -> Value:
    """The function is the last argument."""
    owner = class_of(receiver.type)
    found = [
        each for each in members_of(owner, name) if each.takes_function and len(each.parameters or ()) == len(given)
    ]
    if not found:
        raise Gap(f"java: {owner}.{name}", name)
    signature = bound(found[0], receiver.type, [])
    *fixed, function = signature.parameters or ()
    takes, _, gives = function.partition(":")
    arguments = [settled(assigned(translate(node), type)) for node, type in zip(given, fixed, strict=False)]
    with scope.block():
        names, bodies = parts_of(given[-1], takes.count("&") + 1, scope)
        variables = declared(names, takes.split("&"), scope)
        body = _body(bodies, translate)
    result = signature.result
    if "R" in (found[0].parameters or ("",))[-1].partition(":")[2]:
        result = found[0].result.replace("R", boxed(body.type))
        gives = body.type
        if class_of(gives) == "Optional" == owner:
            raise Gap("java: Optional in an Optional", text_of(given[-1]))
    body = settled(assigned(required(body) if gives in BOXES else body, gives))
    operands = [receiver, *arguments, body]
    operands += [NULL] * (8 - len(operands)) + variables
    return built(signature.template, result, *operands, nullable=signature.mark == "?", natural=signature.mark == "+")


def _body(choices: Sequence[Node], translate: Translate) -> Value:
    for node in choices[:-1]:
        with suppress(Gap):
            return translate(node)
    node = choices[-1]
    if node.type == "block" and [each.type for each in children(node)] == ["return_statement"]:
        node = next(iter(children(children(node)[0])), node)
    if node.type == "block" or any(assignments(node)) or (body := translate(node)).type == "void":
        raise Gap("java: lambda with statements", text_of(node))
    return body
