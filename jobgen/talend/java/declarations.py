"""Finds the classes and members of a routine, and translates each member."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile

from tree_sitter import Node

from jobgen.talend.java import own_classes
from jobgen.talend.java.analysis import is_new_array, relies_on_overflow
from jobgen.talend.java.environment import Gap, Method, Routine, Variable
from jobgen.talend.java.expressions import Expressions
from jobgen.talend.java.java_types import BOXES, DEFAULTS, unboxed
from jobgen.talend.java.own_classes import INITIALISER
from jobgen.talend.java.python import fill, is_name, quoted
from jobgen.talend.java.scope import RESERVED, Scope, unused_name
from jobgen.talend.java.statements import Statements, indented
from jobgen.talend.java.syntax import assignments, children, comment_lines, modifiers, part, text_of
from jobgen.talend.java.values import Value, constant_of, factor_of

Key = tuple[str, str]
"""A routine, and a member's name in Python. That of an instance's method starts with its class and a point."""
STATIC_BLOCK = "static block"
_CLASSES = ("class_declaration", "enum_declaration")
_OF_ENUMS = ("constant", "ordinal", "named")


@dataclass
class Member:
    owner: Routine
    node: Node
    translate: Callable[[Scope], list[str]]
    is_function: bool = False
    lines: list[str] = field(default_factory=list)
    uses: set[Key] = field(default_factory=set)


def classes_in(routine: Routine, root: Node, scope: Scope) -> dict[Routine, Node]:
    """The routine's class and those inside it, which all need names before any member can be declared."""
    name = routine.name
    if not is_name(name) or name in RESERVED or name in sys.stdlib_module_names:
        raise Gap("java: routine with a name that Python uses", name)
    node = next((each for each in children(root) if each.type in _CLASSES and _name(each) == name), None)
    if not node or not part(node, "body").type.endswith("_body") or any(each.is_error for each in node.children):
        raise Gap("java: routine that is not a class", name)
    found = [(routine, node)]
    for outer, declaration in found:
        inside = _inside(declaration)
        if declaration.type == "enum_declaration":
            outer.constants = [_name(each) for each in inside if each.type == "enum_constant"]
        if outer.constants is not None or any(map(_is_of_instances, inside)):
            outer.class_name = scope.python_name(outer.name) if outer.outer else name
            routine.names.add(outer.class_name)
        for each in (each for each in inside if each.type in _CLASSES and not each.has_error):
            outer.nested[_name(each)] = inner = Routine(
                _name(each), gaps=routine.gaps, outer=outer, names=routine.names
            )
            found.append((inner, each))
    return dict(found)


def _name(node: Node) -> str:
    return text_of(part(node, "name"))


def _inside(declaration: Node) -> list[Node]:
    groups = (
        children(each) if each.type == "enum_body_declarations" else [each]
        for each in children(part(declaration, "body"))
    )
    return [each for group in groups for each in group]


def _is_of_instances(node: Node) -> bool:
    if node.type == "constructor_declaration":
        return bool(children(part(node, "body")) or children(part(node, "parameters")))
    return node.type in ("field_declaration", "method_declaration", "block") and "static" not in modifiers(node)


class Declarations:
    def __init__(self, routine: Routine, scope: Scope, node: Node) -> None:
        self.routine, self.scope, self.node = routine, scope, node
        self.members: dict[str, Member] = {}
        self._instance_names = set(_OF_ENUMS if routine.constants is not None else ())
        self._starts: list[Callable[[Scope], list[str]]] = []  # what sets an instance's fields
        self._refusal: Gap | None = None  # why there can be no instance
        self._has_hashes = relies_on_overflow(node)
        inside = _inside(node)
        for each in inside:
            is_static = "static" in modifiers(each)
            if each.type == "static_initializer":
                self._add(f"{STATIC_BLOCK} {each.start_point.row + 1}", each, partial(_block, children(each)[0]))
            elif each.type == "block":
                self._starts.append(partial(_block, each))
            elif each.type == "enum_constant":
                routine.fields[_name(each)] = variable = Variable(self._new_name(_name(each)), routine.type, False)
                self._add(variable.python, each, partial(_constant, each, routine))
            elif each.type == "method_declaration":
                self._method(each, is_static)
            elif each.type == "field_declaration":
                for declarator in each.children_by_field_name("declarator"):
                    self._field(each, declarator, is_static)
        if node.child_by_field_name("superclass"):
            self._refusal = routine.gaps[routine.gap_key("new()")] = Gap("java: extends", routine.name)
        elif routine.class_name:
            self._constructors([each for each in inside if each.type == "constructor_declaration"])

    def _add(self, key: str, node: Node, translate: Callable[[Scope], list[str]], is_function: bool = False) -> None:
        self.members[key] = Member(self.routine, node, translate, is_function)

    def _new_name(self, name: str, is_static: bool = True) -> str:
        python = self.scope.python_name(name) if is_static else unused_name(name, self._instance_names)
        (self.routine.names if is_static else self._instance_names).add(python)
        return python

    def _signature(self, node: Node, name: str, python: Callable[[], str]) -> Method | None:
        try:
            types = tuple(type for _, type in _parameters(node, self.scope))
            given = node.child_by_field_name("type")
            result = self.scope.type_of(given, node.child_by_field_name("dimensions")) if given else "void"
        except Gap as gap:
            self.routine.gaps[self.routine.gap_key(f"{name}()")] = gap
            return None
        variadic = any(each.type == "spread_parameter" for each in children(part(node, "parameters")))
        return Method(python(), types, result, variadic, self._is_hash(result))

    def _is_hash(self, type: str) -> bool:
        return self._has_hashes and unboxed(type.rstrip("[]")) in ("int", "long")

    def _method(self, node: Node, is_static: bool) -> None:
        name, routine = _name(node), self.routine
        if not is_static and name in ("equals", "hashCode", "compareTo"):  # collections would have to call them
            self._refusal = Gap(f"java: a class with its own {name}", routine.name)
        if method := self._signature(node, name, partial(self._new_name, name, is_static)):
            (routine.methods if is_static else routine.instance_methods).setdefault(name, []).append(method)
            key = method.python if is_static else f"{routine.class_name}.{method.python}"
            self._add(key, node, partial(_function, node, method, is_static), is_function=True)

    def _field(self, node: Node, declarator: Node, is_static: bool) -> None:
        name, routine = _name(declarator), self.routine
        try:
            type = self.scope.type_of(part(node, "type"), declarator.child_by_field_name("dimensions"))
        except Gap as gap:
            routine.gaps[routine.gap_key(name)] = gap
            self._refusal = self._refusal if is_static else gap
            return
        whole = self.node
        while whole.parent:
            whole = whole.parent
        is_replaced = any(text_of(children(each)[0]).split(".")[-1] == name for _, each in assignments(whole))
        writable = is_new_array(declarator.child_by_field_name("value")) and not is_replaced
        fields = routine.fields if is_static else routine.instance_fields
        fields[name] = variable = Variable(
            self._new_name(name, is_static), type, wide=self._is_hash(type), writable=writable
        )
        if is_static:
            self._add(variable.python, node, partial(_variable, node, declarator, fields))
        else:
            self._starts.append(partial(_variable, node, declarator, fields))

    def _constructors(self, nodes: list[Node]) -> None:
        routine, key = self.routine, f"{self.routine.class_name}.{INITIALISER}"
        only = nodes[0] if len(nodes) == 1 else None
        self._add(key, only or self.node, partial(self._initialiser, only), is_function=True)
        texts = (each for each in routine.instance_methods.get("toString", []) if not each.parameters)
        self.members[key].uses = {(routine.module.name, f"{routine.class_name}.{each.python}") for each in texts}
        found = routine.instance_methods["new"] = [] if nodes else [Method(INITIALISER, (), "void")]
        for node in nodes:
            if method := self._signature(node, "new", lambda: INITIALISER if only else self._new_name("init", False)):
                found.append(method)
            if method and not only:
                self._add(f"{routine.class_name}.{method.python}", node, partial(_constructor, node, method), True)

    def _initialiser(self, constructor: Node | None, scope: Scope) -> list[str]:
        if self._refusal:
            raise self._refusal
        _enter_instance(scope)
        starts = [line for start in self._starts for line in start(scope)]
        if constructor:
            return _function(constructor, Method(INITIALISER, (), "void"), False, scope, starts)
        return _definition(INITIALISER, ["self"], [], starts, scope) if starts else []


def _enter_instance(scope: Scope) -> None:
    scope.this = Value(fill("self"), scope.routine.type) if scope.routine else None


def _parameters(method: Node, scope: Scope) -> list[tuple[str, str]]:
    found = []
    for node in children(_checked(part(method, "parameters"))):
        if node.type == "spread_parameter":
            *_, type, declarator = children(node)
            found.append((text_of(part(declarator, "name")), scope.type_of(type) + "[]"))
        else:
            dimensions = node.child_by_field_name("dimensions")
            found.append((text_of(part(node, "name")), scope.type_of(part(node, "type"), dimensions)))
    return found


def _checked(node: Node) -> Node:
    if node.has_error:
        raise Gap("java: syntax error", text_of(node))
    return node


def _function(node: Node, method: Method, is_static: bool, scope: Scope, first: Sequence[str] = ()) -> list[str]:
    if not is_static:
        _enter_instance(scope)
    is_constructor = node.type == "constructor_declaration"
    statements = Statements(scope, _checked(node), None if is_constructor else method.result)
    names = ["self"] * (not is_static) + [statements.declare(*each).python for each in _parameters(node, scope)]
    body = statements.statement(part(node, "body"))
    return _definition(method.python, names, _docstring(node), [*_still_needed(first, body), *body], scope)


def _still_needed(starts: Sequence[str], body: list[str]) -> list[str]:
    """What sets an instance's fields, less the defaults that the constructor replaces before they can be read."""
    if any("self" in line.partition(" = ")[2] or not line.startswith("self.") or " = " not in line for line in starts):
        return list(starts)
    copies = takewhile(bool, (re.fullmatch(r"(self\.\w+) = (?!self)\w+", line) for line in body))
    replaced = {each[1] for each in copies if each}
    return [line for line in starts if "(" in line or line.partition(" = ")[0] not in replaced]


def _definition(name: str, parameters: list[str], docstring: list[str], body: list[str], scope: Scope) -> list[str]:
    shared = [f"global {', '.join(sorted(scope.assigned_fields))}"] if scope.assigned_fields else []
    return [f"def {name}({', '.join(parameters)}):", *indented([*docstring, *shared, *body])]


def _constructor(node: Node, method: Method, scope: Scope) -> list[str]:
    return [*_function(node, method, False, scope), *indented(["return self"])]


def _variable(node: Node, declarator: Node, fields: dict[str, Variable], scope: Scope) -> list[str]:
    name, first = _name(declarator), _checked(declarator).child_by_field_name("value")
    variable = fields[name]
    value = Expressions(scope).typed(first, variable.type) if first else constant_of(DEFAULTS.get(variable.type), "")
    fields[name] = variable = replace(variable, factor=factor_of(value))
    if first and "final" in modifiers(node):
        known = value.constant if variable.type in BOXES or variable.type == "String" else None
        fields[name] = replace(variable, nullable=value.nullable, natural=value.natural, constant=known)
        fields[name] = replace(fields[name], wide=variable.wide and known is None)
    return [f"{'self.' * bool(scope.this)}{variable.python} = {value.python}"]


def _constant(node: Node, enum: Routine, scope: Scope) -> list[str]:
    if _checked(node).child_by_field_name("body"):
        raise Gap("java: anonymous class", text_of(node))
    given = node.child_by_field_name("arguments")
    value = own_classes.created(
        enum, [Expressions(scope).value(each) for each in children(given)] if given else [], scope
    )
    name = _name(node)
    return [f"{enum.fields[name].python} = {value.python}.named({quoted(name)}, {(enum.constants or []).index(name)})"]


def _block(node: Node, scope: Scope) -> list[str]:
    return Statements(scope, _checked(node)).statement(node)


def _docstring(node: Node) -> list[str]:
    """The comment's prose, without the tags that Talend's editor reads, or its sample text."""
    above = node.prev_named_sibling
    lines = comment_lines(above) if above and above.type == "block_comment" else []
    prose = " ".join(re.split(r"(?m)^[@{]", "\n".join(lines))[0].split())
    is_usable = prose.isprintable() and not set(prose) & set('"\\') and not prose.startswith("helloExample:")
    return [f'"""{prose}"""'] if prose and is_usable else []
