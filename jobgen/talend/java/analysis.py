"""What can be told of Java from its syntax alone."""

from __future__ import annotations

import re

from tree_sitter import Node

from jobgen.talend.java.syntax import assignments, children, dotted, part, text_of, unwrapped, walk

_OF_HASHES = re.compile(r"<<=?|>>>=?|\^=?|hashCode|0[xX][0-9a-fA-F]{7,}[lL]?")


def not_null_if(test: Node, outcome: bool, region: Node) -> set[str]:
    """What is known not to be null once the test has this outcome, and is not assigned in the region."""
    found = _not_null_if(test, outcome)
    changed = tuple(f"{name}." for name, _ in assignments(region)) if found else ()
    return {name for name in found if not f"{name.removeprefix('this.')}.".startswith(changed)}


def _not_null_if(test: Node, outcome: bool) -> set[str]:
    test = unwrapped(test)
    if test.type == "unary_expression":
        return _not_null_if(part(test, "operand"), not outcome)
    if test.type == "method_invocation" and spelling(test).startswith("Relational.ISNULL(") and not outcome:
        return {spelling(each) for each in children(part(test, "arguments")) if dotted(unwrapped(each))}
    if test.type != "binary_expression":
        return set()
    operator, sides = part(test, "operator").type, [unwrapped(part(test, name)) for name in ("left", "right")]
    if operator == ("&&" if outcome else "||"):
        return _not_null_if(sides[0], outcome) | _not_null_if(sides[1], outcome)
    if operator == ("!=" if outcome else "==") and any(each.type == "null_literal" for each in sides):
        return {spelling(each) for each in sides if dotted(each)}
    return set()


def spelling(node: Node) -> str:
    return "".join(text_of(unwrapped(node)).split())


def relies_on_overflow(code: Node) -> bool:
    """Whether it looks like a hash or a checksum: it mixes bits, or multiplies a variable that it keeps changing."""
    changes = [(name, each) for name, each in assignments(code) if each.type == "assignment_expression"]
    changed = {spelling(children(each)[0]) for name, each in changes if name and _feeds_itself(each, code)}
    for node in walk(code):
        is_operation = node.type in ("binary_expression", "assignment_expression")
        word = text_of(part(node, "operator") if is_operation else node) if is_operation or not node.children else ""
        if _OF_HASHES.fullmatch(word) or word == "*=":
            return True
        if word == "*" and any(spelling(each) in changed for factor in children(node) for each in walk(factor)):
            return True
    return False


def _feeds_itself(assignment: Node, code: Node) -> bool:
    """Whether the value that it stores may be that from which the next is computed."""
    node: Node | None = assignment
    while node and node != code and not node.type.endswith(("for_statement", "while_statement", "do_statement")):
        node = node.parent
    name = spelling(children(assignment)[0])
    is_repeated = node is not None and node != code
    return is_repeated or any(spelling(each) == name for each in walk(part(assignment, "right")))


def is_new_array(node: Node | None) -> bool:
    return node is not None and node.type in ("array_creation_expression", "array_initializer")
