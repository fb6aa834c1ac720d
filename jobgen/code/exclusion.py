"""Tells whether at most one of some conditions can hold, so that they can be written as `if` and `elif`."""

import ast
from collections.abc import Sequence

from jobgen.code.check import member_of
from jobgen.code.scope import Scope
from jobgen.code.snippet import Snippet


def exclude_each_other(conditions: Sequence[Snippet], scope: Scope) -> bool:
    """They surely do where each compares the same column with texts or whole numbers that no other names."""
    choices = [_choice(condition.tree) for condition in conditions]
    members = {member_of(subject) for subject, _ in choices}
    if len(members) != 1 or not (member := members.pop()):
        return False
    row = scope.rows.get(member[0])
    if not row or member[1] not in row.columns or row.columns[member[1]].type == "object":
        return False
    nodes = [node for _, named in choices for node in named]
    values = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str | int)}
    return len(values) == len(nodes)


def _choice(tree: ast.AST) -> tuple[ast.AST, Sequence[ast.AST]]:
    """What a condition compares, and the values for which it holds."""
    match tree.body if isinstance(tree, ast.Expression) else tree:
        case ast.Compare(ast.Constant() as value, [ast.Eq()], [subject]) | ast.Compare(subject, [ast.Eq()], [value]):
            return subject, [value]
        case ast.Compare(subject, [ast.In()], [ast.Tuple(values) | ast.List(values) | ast.Set(values)]):
            return subject, values
    return ast.Pass(), []
