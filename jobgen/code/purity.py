"""Tells whether user code can run in another process, on any part of the rows, with the same effect."""

import ast
import re
from collections.abc import Collection
from datetime import datetime, timedelta
from decimal import Decimal

from jobgen.code.check import RECORD_METHODS, member_of
from jobgen.code.routines import Routine
from jobgen.code.scope import Scope
from jobgen.code.snippet import Snippet

_FUNCTIONS = """abs all any ascii bin bool bytes chr dict divmod enumerate filter float format frozenset hex int
isinstance len list map max min oct ord pow print range repr reversed round set slice sorted str sum tuple zip Decimal
ROUND_HALF_UP date datetime timedelta math re json job Exception ValueError TypeError KeyError IndexError
ArithmeticError ZeroDivisionError"""
_PURE_NAMES = frozenset(_FUNCTIONS.split())
_UNCHANGING_TYPES = (str, bytes, int, float, Decimal, datetime, timedelta, re.Pattern, re.Match)
_PURE_ATTRIBUTES = {name for type in _UNCHANGING_TYPES for name in dir(type) if name[0] != "_"} | {*RECORD_METHODS}
_STATEMENTS_WITH_EFFECTS = (ast.Import, ast.ImportFrom, ast.With, ast.Delete, ast.ClassDef)
# Its calls are counted, and a worker's guess at the count is checked.
_PREDICTABLE = {("Numeric", "sequence")}
_CLOCKS = {"now", "today", "utcnow"}
_MAKERS_OF_CONSTANTS = {"pure", "cache", "lru_cache", "compile", "maketrans", "split", "keys", "values", "items"} | (
    _PURE_NAMES - {"print"}
)


def is_pure(snippet: Snippet, scope: Scope, running_steps: Collection[str]) -> bool:
    """`running_steps` are those whose values in globalMap change meanwhile."""
    if snippet.mode == "eval" and _reads_before_setting(snippet.tree, set(snippet.own_names)):
        return False
    rows, nodes = scope.rows, list(ast.walk(snippet.tree))
    parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
    objects = any(each.type == "object" for name in snippet.free_names for each, _ in rows.get(name) or ())
    reads_shared_values = objects or bool(snippet.free_names & {"context", "globalMap"})

    def name_is_pure(node: ast.Name) -> bool:
        name, use = node.id, parents[node]
        member = (member_of(use) or ("", ""))[1]
        if name in scope.imported:
            return False
        if name == "globalMap":
            key = _constant_key(use, parents.get(use))
            return key is not None and not key.startswith(tuple(f"{id}_" for id in running_steps))
        if name in scope.routines:
            return (name, member) in _PREDICTABLE or _is_marked_pure(scope.routines[name], member)
        if name == "json":
            return member in ("dumps", "loads")
        return name in rows or name in _PURE_NAMES or (name == "context" and bool(member))

    for node in nodes:
        owner = (member_of(node) or ("", ""))[0]
        match node:
            case ast.Name(name) if name in snippet.free_names:
                pure = name_is_pure(node)
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                pure = owner in rows
            case ast.Attribute(attr=name):
                pure = name in _PURE_ATTRIBUTES or owner in snippet.free_names
            case ast.AugAssign(ast.Name()):
                pure = not reads_shared_values  # the name may stand for a shared list
            case _:
                pure = not isinstance(node, _STATEMENTS_WITH_EFFECTS) and getattr(node, "arg", None) != "file"
        if not pure:
            return False
    return True


def _reads_before_setting(node: ast.AST, unset: set[str]) -> bool:
    """An expression's `:=` sets a local of the flow, so one that is read first holds an earlier row's value."""
    match node:
        case ast.Name(name):
            return name in unset
        case ast.NamedExpr(ast.Name(name), value):
            found = _reads_before_setting(value, unset)
            unset.discard(name)
            return found
        case ast.IfExp(first, body, orelse):
            branches = [[body], [orelse]]
        case ast.BoolOp(_, [first, *rest]):
            branches = [rest]
        case ast.ListComp(elt, loops) | ast.SetComp(elt, loops) | ast.GeneratorExp(elt, loops):
            first, branches = loops[0].iter, [[*(part for each in loops for part in (each.iter, *each.ifs)), elt]]
        case _:
            return any(_reads_before_setting(each, unset) for each in ast.iter_child_nodes(node))
    return _reads_before_setting(first, unset) or any(
        _reads_before_setting(ast.Tuple(branch), set(unset)) for branch in branches
    )


def is_repeatable(snippet: Snippet, scope: Scope) -> bool:
    """Whether pure code gives the same value at another time, as long as the variables and globalMap are the same."""
    attributes = {node.attr for node in ast.walk(snippet.tree) if isinstance(node, ast.Attribute)}
    return attributes.isdisjoint(_CLOCKS) and snippet.free_names.isdisjoint(scope.routines)


def only_defines(node: ast.AST) -> bool:
    """Whether importing a routine's module does nothing but define functions and constants."""
    match node:
        case ast.FunctionDef(decorator_list=decorators):
            calls = [each if isinstance(each, ast.Call) else ast.Call(each, [], []) for each in decorators]
            return all(map(only_defines, [node.args, *calls]))
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in _MAKERS_OF_CONSTANTS:
            pass
        case ast.Call() | ast.ClassDef():  # a class's variables could not be handed over
            return False
    return all(map(only_defines, ast.iter_child_nodes(node)))


def _constant_key(use: ast.AST, outer: ast.AST | None) -> str | None:
    match use, outer:
        case (ast.Subscript(slice=ast.Constant(str(key))), _) | (
            ast.Attribute(attr="get"),
            ast.Call(_, [ast.Constant(str(key)), *_]),
        ):
            return key
    return None


def _is_marked_pure(routine: Routine, name: str) -> bool:
    function = routine.function(name)
    return bool(function and function.decorator_list)
