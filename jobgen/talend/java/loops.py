"""What a loop goes through: a collection, or a `range` if it only counts."""

from __future__ import annotations

from dataclasses import replace

from tree_sitter import Node

from jobgen.talend.java.expressions import Expressions
from jobgen.talend.java.java_types import arguments_of, class_of, is_array, unboxed
from jobgen.talend.java.signatures import is_subclass
from jobgen.talend.java.syntax import assignments, children, dotted, part, text_of, unsupported, walk
from jobgen.talend.java.values import Value, built, constant_of

_RESIZING = ("add", "addAll", "remove", "clear", "put", "append", "insert", "replace", "setLength", "delete", "retain")
_STOPS = {("<", 1): 0, ("<=", 1): 1, (">", -1): 0, (">=", -1): -1}  # how far past its limit the range ends


def element_of(items: Value, otherwise: str, loop: Node) -> tuple[Value, str]:
    """What Python goes through, and the type of each item."""
    if is_array(items.type):
        element = items.type[:-2]
        return built("map(Java.toByte, $0)", "", items) if element == "byte" else items, element
    if not any(is_subclass(class_of(items.type), each) for each in ("Collection", "View", "Stream")):
        raise unsupported(loop)
    return items, next(iter(arguments_of(items.type)), otherwise)


def counted_range(loop: Node, code: Expressions) -> tuple[str, Value] | None:
    """The counter's name and its range, which is `natural` if the counter is."""
    starts, updates = loop.children_by_field_name("init"), loop.children_by_field_name("update")
    test = loop.child_by_field_name("condition")
    if len(starts) != 1 or len(updates) != 1 or not test or test.type != "binary_expression":
        return None
    declared = starts[0].children_by_field_name("declarator")
    if len(declared) != 1 or text_of(part(starts[0], "type")) != "int":
        return None
    name, limit = text_of(part(declared[0], "name")), part(test, "right")
    step = {f"{name}++": 1, f"++{name}": 1, f"{name}--": -1, f"--{name}": -1}.get("".join(text_of(updates[0]).split()))
    past = _STOPS.get((part(test, "operator").type, step or 0))
    changed = {each for each, _ in assignments(part(loop, "body"))}
    if past is None or dotted(part(test, "left")) != name or name in changed:
        return None
    if not _is_fixed(limit, changed | {name}, part(loop, "body"), code):
        return None
    start, stop = code.typed(part(declared[0], "value"), "int"), code.value(limit)
    if unboxed(stop.type) not in ("int", "long"):
        return None
    natural = start.natural if step == 1 else stop.natural
    if isinstance(stop.constant, int) and past:
        stop = constant_of(stop.constant + past, "int")
    elif past:
        stop = built("$0 + 1" if past > 0 else "$0 - 1", "int", stop)
    template = "range($0, $1, -1)" if step == -1 else "range($1)" if start.constant == 0 else "range($0, $1)"
    return name, replace(built(template, "int[]", start, stop), natural=natural)


def _is_fixed(node: Node, changed: set[str | None], body: Node, code: Expressions) -> bool:
    """Whether the body cannot change the node's value."""
    if node.type.endswith("_literal"):
        return True
    if name := dotted(node):
        owner = name.removesuffix(".length")
        is_own = owner in code.scope.locals or owner.partition(".")[0] in code.environment.rows
        return is_own and owner not in changed
    if node.type == "method_invocation" and text_of(node).endswith((".size()", ".length()")):
        called = {text_of(part(each, "name")) for each in walk(body) if each.type == "method_invocation"}
        owner_node = part(node, "object")
        if not _is_fixed(owner_node, changed, body, code):
            return False
        given = (each for group in walk(body) if group.type == "argument_list" for each in children(group))
        is_handed_on = dotted(owner_node) in map(dotted, given)
        is_resized = is_handed_on or any(
            each.startswith(_RESIZING) or code.scope.is_own_method(each) for each in called
        )
        return code.value(owner_node).type == "String" or not is_resized
    is_sum = node.type in ("binary_expression", "parenthesized_expression")
    return is_sum and all(_is_fixed(each, changed, body, code) for each in children(node))
