"""What a piece of Java may change, where Python would evaluate it in another order or a copy would go stale."""

from __future__ import annotations

from dataclasses import replace

import libcst as cst
from tree_sitter import Node

from jobgen.talend.java.analysis import not_null_if
from jobgen.talend.java.python import fill
from jobgen.talend.java.scope import Scope
from jobgen.talend.java.syntax import assignments, children, dotted, part, text_of, walk
from jobgen.talend.java.values import Value

_ADVANCING = ("next", "nextToken", "readLine", "find", "add", "remove", "sequence")
_CHANGING_MAPS = ("put", "remove", "clear")
_CHANGING_LISTS = ("add", "remove", "clear", "set", "sort", "reverse")


def _calls(node: Node) -> list[Node]:
    return [each for each in walk(node) if each.type == "method_invocation"]


def _name(call: Node) -> str:
    return text_of(part(call, "name"))


def has_effects(node: Node, scope: Scope) -> bool:
    """Whether it calls what may give another result the second time."""
    return any(_name(each) in _ADVANCING or scope.is_own_method(_name(each)) for each in _calls(node))


def assigns_what_is_read(one: Node, other: Node) -> bool:
    pairs = (one, other), (other, one)
    return any(name in map(dotted, walk(read)) for changed, read in pairs for name, _ in assignments(changed))


def order_matters(nodes: list[Node], scope: Scope) -> bool:
    def reads_state(node: Node) -> bool:
        names = (text_of(each) for each in walk(node) if each.type == "identifier")
        return bool(_calls(node)) or any(name not in scope.locals and scope.is_own_field(name) for name in names)

    return any(
        assigns_what_is_read(one, other) or (has_effects(one, scope) and reads_state(other))
        for one in nodes
        for other in nodes
        if one != other
    )


def left_to_right(value: Value) -> Value:
    """Python evaluates the `v` of `m[k] = v` and of `v in m` first."""
    match value.code:
        case cst.Assign([cst.AssignTarget(cst.Subscript(items, [cst.SubscriptElement(cst.Index(key))]))], item):
            return replace(value, code=fill("Java.put($0, $1, $2)", items, key, item))
        case cst.Comparison(item, [cst.ComparisonTarget(cst.In(), items)]):
            return replace(value, code=fill("Java.contains($0, $1)", items, item))
    return value


def stays_not_null(test: Node, outcome: bool, region: Node, scope: Scope) -> set[str]:
    """A method of the project may set any field to null again."""
    names = not_null_if(test, outcome, region)
    fields = {name for name in names - scope.locals.keys() if not scope.is_of_the_job(name.partition(".")[0])}
    return names - fields if fields and any(scope.is_own_method(_name(each)) for each in _calls(region)) else names


def may_go_stale(view: Node, root: Node, scope: Scope) -> bool:
    """Whether the collection that it is a view of may change later."""
    owner = text_of(view).rpartition(".")[0]
    changing = _CHANGING_LISTS if ".subList" in text_of(view) else _CHANGING_MAPS

    def may_change(call: Node) -> bool:
        can_reach = owner not in scope.locals or owner in map(dotted, children(part(call, "arguments")))
        return _name(call).startswith(changing) or (can_reach and scope.is_own_method(_name(call)))

    return any(may_change(each) for each in _calls(root) if each.start_byte > view.end_byte)


def reads_a_replaced_entry(loop: Node) -> bool:
    """Whether a loop over a map's entries puts a value in that map, and then reads the entry's."""
    items, calls = text_of(part(loop, "value")), _calls(part(loop, "body"))
    puts = [each.end_byte for each in calls if text_of(each).startswith(items.replace("entrySet()", "put("))]
    return any(_name(each) == "getValue" and each.start_byte > end for each in calls for end in puts)
