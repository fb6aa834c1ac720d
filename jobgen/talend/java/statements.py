"""Translates Java's statements to lines of Python, a method for each kind of node."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tree_sitter import Node

from jobgen.code.literals import comment
from jobgen.talend.java import effects, lambdas, own_classes
from jobgen.talend.java.analysis import is_new_array, relies_on_overflow
from jobgen.talend.java.catching import python_errors
from jobgen.talend.java.environment import Gap, Variable
from jobgen.talend.java.expressions import Expressions
from jobgen.talend.java.java_types import BOXES, arguments_of, class_of, unboxed
from jobgen.talend.java.loops import counted_range, element_of
from jobgen.talend.java.scope import Scope, declarable
from jobgen.talend.java.signatures import is_subclass
from jobgen.talend.java.syntax import (
    COMMENTS,
    assignments,
    children,
    comment_lines,
    dotted,
    modifiers,
    part,
    switch_cases,
    text_of,
    unsupported,
    unwrapped,
    walk,
)
from jobgen.talend.java.values import Value, assigned, built, constant_of, factor_of, opposite, required, settled

INDENT = "    "
MARKERS = ("__main_part__", "__end_part__")
"""Calls of these stand between tJavaFlex's parts, and become lines of their own."""

_VIEW = re.compile(r"\.(keySet|values|entrySet|subList)\(")
_TEMPLATE_COMMENT = re.compile(
    r"(?i)code gen|code généré|start part of your|here is the main part|a piece of code executed|loop$"
    r"|end of the component|\$NON-NLS|TODO Auto-generated"
    r"|code sample:$|multiply by 2 the row identifier$|output_row.id = input_row.id \* 2;$|lowercase the name$"
    r"|output_row.name = input_row.name.toLowerCase\(\);$"
)


def indented(lines: Sequence[str]) -> list[str]:
    is_empty = all(not line or line.startswith("#") for line in lines)
    return [line and INDENT + line for line in [*lines, *["pass"] * is_empty]]


class Statements:
    def __init__(self, scope: Scope, root: Node, result: str | None = None) -> None:
        """`result` is the type that a method returns. A step's code cannot return."""
        self.scope = scope
        self.root = root
        self.result = result
        self.code = Expressions(scope)
        scope.wraps = relies_on_overflow(root)
        self._changes = list(assignments(root))
        self._before_continue: list[str] | None = None  # None outside a loop
        self._can_break = False

    def sequence(self, nodes: Iterable[Node]) -> list[str]:
        lines: list[str] = []
        previous = None
        for node in nodes:
            new = self.statement(node)
            if new and lines and previous and node.start_point.row > previous.end_point.row + 1:
                lines.append("")
            is_trailing = node.type in COMMENTS and previous and previous.end_point.row == node.start_point.row
            if is_trailing and len(new) == 1 and lines and not lines[-1].strip().startswith(("#", *MARKERS)):
                lines[-1] += f"  {new.pop()}"
            lines, previous = lines + new, node
        return lines

    def statement(self, node: Node) -> list[str]:
        if node.type in COMMENTS:
            return comment("\n".join(line for line in comment_lines(node) if not _TEMPLATE_COMMENT.match(line)))
        if node.type == ";":
            return []
        translate = getattr(self, f"_{node.type}", None)
        if not translate:
            raise unsupported(node)
        lines: list[str] = translate(node)
        return lines

    def declare(self, name: str, type: str, value: Value | None = None, *, final: bool = False) -> Variable:
        """`value` is the first that it holds, if that is known."""
        changes = [change for changed, change in self._changes if changed == name]
        grows = all(any(sign.type == "++" for sign in each.children) for each in changes)
        earlier = self.scope.locals.maps[0].get(name)  # a case that others fall into is translated for each
        variable = self.scope.locals[name] = Variable(
            earlier.python if earlier else self.scope.python_name(name),
            type,
            nullable=not value or value.nullable or not all(map(_never_gives_null, changes)),
            natural=bool(value and value.natural and grows and type in ("int", "long")),
            constant=value.constant if value and final and (type in BOXES or type == "String") else None,
            wide=bool(value and value.wide),
            factor=factor_of(value) if value else 1,
            writable=bool(value and value.writable and not changes),
        )
        return variable

    def _block(self, node: Node) -> list[str]:
        with self.scope.block():
            return self.sequence(node.named_children)

    _constructor_body = _block

    def _explicit_constructor_invocation(self, node: Node) -> list[str]:
        given, scope = list(map(self.code.value, children(part(node, "arguments")))), self.scope
        if part(node, "constructor").type == "super" or not scope.routine:
            return []  # a class that extends another has no instances
        return [own_classes.call(scope.routine, "new", scope.this, given, scope).python]

    def _expression_statement(self, node: Node) -> list[str]:
        marker = text_of(node).removesuffix("();")
        if marker in MARKERS:
            return [marker]
        call = children(node)[0]
        if call.type == "method_invocation" and text_of(part(call, "name")) == "forEach":
            return self._for_each(call)
        return self.code.effect(call)

    def _for_each(self, call: Node) -> list[str]:
        items, given = self.code.value(part(call, "object")), children(part(call, "arguments"))
        if len(given) != 1 or not lambdas.is_function(given[0]):
            raise Gap("java: forEach", text_of(call))
        if is_subclass(class_of(items.type), "Map"):
            items, types = built("$0.items()", "", items), arguments_of(items.type) or ["Object"] * 2
        else:
            items, element = element_of(items, "Object", call)
            types = [element]
        outer = self.result, self._before_continue, self._can_break
        self.result, self._before_continue, self._can_break = None, None, False  # `return` would leave the method
        with self.scope.block():
            names, (body, *_) = lambdas.parts_of(given[0], len(types), self.scope)
            variables = ", ".join(each.python for each in lambdas.declared(names, types, self.scope))
            lines = self.statement(body) if body.type == "block" else self.code.effect(body)
        self.result, self._before_continue, self._can_break = outer
        return [f"for {variables} in {items.python}:", *indented(lines)]

    def _local_variable_declaration(self, node: Node) -> list[str]:
        if text_of(node) == 'String foo = "bar";' and sum(text_of(each) == "foo" for each in walk(self.root)) == 1:
            return []  # what a new tJava holds
        lines = []
        for declarator in node.children_by_field_name("declarator"):
            first = declarator.child_by_field_name("value")
            type = self._declared_type(node, declarator, first)
            value = replace(self.code.stored(first, type), writable=is_new_array(first)) if first else None
            variable = self.declare(text_of(part(declarator, "name")), type, value, final="final" in modifiers(node))
            lines += [f"{variable.python} = {value.python}"] if value else []
        return lines

    def _declared_type(self, node: Node, declarator: Node, first: Node | None) -> str:
        is_inferred = text_of(part(node, "type")) == "var"
        if first and (is_inferred or _VIEW.search(text_of(first))):
            given = self.code.value(first).type
            if class_of(given) == "View" and effects.may_go_stale(first, self.root, self.scope):  # it is a copy
                raise Gap("java: a view of a collection that changes", text_of(node))
            if is_inferred or class_of(given) == "View":
                return declarable(given)
        return self.scope.type_of(part(node, "type"), declarator.child_by_field_name("dimensions"))

    def _test(self, node: Node) -> Value:
        return self.code.typed(node, "boolean")

    def _if_statement(self, node: Node) -> list[str]:
        test, other = part(node, "condition"), node.child_by_field_name("alternative")
        header = f"if {self._test(test).python}:"
        with self.code.given(test, True, node):
            lines = [header, *indented(self.statement(part(node, "consequence")))]
        with self.code.given(test, False, node):
            rest = self.statement(other) if other else []
        if other and other.type == "if_statement":
            return [*lines, f"el{rest[0]}", *rest[1:]]
        return [*lines, "else:", *indented(rest)] if rest else lines

    def _loop_body(self, node: Node, before_continue: Sequence[str] = ()) -> list[str]:
        outer = self._before_continue, self._can_break
        self._before_continue, self._can_break = list(before_continue), True
        lines = self.statement(part(node, "body"))
        self._before_continue, self._can_break = outer
        return [*lines, *before_continue]

    def _while_statement(self, node: Node) -> list[str]:
        return [f"while {self._test(part(node, 'condition')).python}:", *indented(self._loop_body(node))]

    def _do_statement(self, node: Node) -> list[str]:
        leave = [f"if {opposite(self._test(part(node, 'condition'))).python}:", f"{INDENT}break"]
        return ["while True:", *indented(self._loop_body(node, leave))]

    def _for_statement(self, node: Node) -> list[str]:
        with self.scope.block():
            if counted := counted_range(node, self.code):
                name, numbers = counted
                self.scope.locals[name] = counter = Variable(
                    self.scope.python_name(name), "int", natural=numbers.natural
                )
                return [f"for {counter.python} in {numbers.python}:", *indented(self._loop_body(node))]
            lines = []
            for start in node.children_by_field_name("init"):
                lines += self.statement(start) if start.type.endswith("declaration") else self.code.effect(start)
            test = node.child_by_field_name("condition")
            updates = [line for each in node.children_by_field_name("update") for line in self.code.effect(each)]
            header = f"while {self._test(test).python if test else True}:"
            return [*lines, header, *indented(self._loop_body(node, updates))]

    def _enhanced_for_statement(self, node: Node) -> list[str]:
        items, type = self.code.value(part(node, "value")), self.scope.type_of(part(node, "type"))
        items, element = element_of(items, type, node)
        if class_of(element) == "Map.Entry" and effects.reads_a_replaced_entry(node):
            raise Gap("java: a view of a collection that changes", text_of(node))
        with self.scope.block():
            name = self.declare(text_of(part(node, "name")), type).python
            item = settled(assigned(built(name, element, nullable=element not in BOXES), type)).python
            conversion = [] if item == name else [f"{name} = {item}"]
            return [f"for {name} in {items.python}:", *indented([*conversion, *self._loop_body(node)])]

    def _break_statement(self, node: Node) -> list[str]:
        if children(node) or not self._can_break:
            raise Gap("java: break", text_of(node))
        return ["break"]

    def _continue_statement(self, node: Node) -> list[str]:
        if children(node) or self._before_continue is None:
            raise Gap("java: continue", text_of(node))
        return [*self._before_continue, "continue"]

    def _return_statement(self, node: Node) -> list[str]:
        if self.result is None:
            raise Gap("java: return", text_of(node))
        return [f"return {self.code.stored(each, self.result).python}" for each in children(node)] or ["return"]

    def _throw_statement(self, node: Node) -> list[str]:
        return [f"raise {self.code.typed(children(node)[0], 'Exception').python}"]

    def _switch_expression(self, node: Node) -> list[str]:
        subject = self.code.value(part(node, "condition"))
        subject = required(subject) if self.scope.strict else subject
        if is_enum := self.scope.own_class(subject.type) is not None:
            subject = built("$0.constant", "String", subject)
        is_enum = is_enum or subject.type == "DayOfWeek"
        leaves_early = any(map(_breaks_from_within, (each for _, body in switch_cases(node) for each in body)))
        cases, outer = [], (self._can_break, self._before_continue)
        self._can_break, self._before_continue = leaves_early, None if leaves_early else self._before_continue
        with self.scope.block():
            for labels, body in sorted(switch_cases(node), key=lambda case: None in case[0]):
                known = [
                    constant_of(text_of(label), "String") if is_enum else self.code.typed(label, unboxed(subject.type))
                    for label in filter(None, labels)
                ]
                if not all(each.is_constant for each in known):
                    raise Gap("java: case that is not a constant", text_of(node))
                pattern = "_" if None in labels else " | ".join(constant_of(each.constant, "").python for each in known)
                cases += [f"case {pattern}:", *indented(self.sequence(body))]
        self._can_break, self._before_continue = outer
        lines = [f"match {subject.python}:", *indented(cases)] if cases else []
        return ["for _ in range(1):  # a break leaves the match", *indented(lines)] if leaves_early else lines

    def _try_statement(self, node: Node) -> list[str]:
        clauses = [each for each in children(node) if each.type == "catch_clause"]
        last = [children(each)[0] for each in children(node) if each.type == "finally_clause"]
        if last and self._before_continue and any(each.type == "continue_statement" for each in walk(node)):
            raise Gap("java: continue", text_of(node))
        rest = [line for clause in clauses for line in self._catch(clause, node)]
        with self.scope.block(strict=bool(rest)):
            opened = node.child_by_field_name("resources")
            resources = [self._resource(each) for each in children(opened)] if opened else []
            body = self.statement(part(node, "body"))
        body = [f"with {', '.join(resources)}:", *indented(body)] if resources else body
        rest += ["finally:", *indented(self.statement(last[0]))] if last else []
        return ["try:", *indented(body), *rest] if rest else body

    _try_with_resources_statement = _try_statement

    def _resource(self, node: Node) -> str:
        type = self.scope.type_of(part(node, "type"))
        value = self.code.typed(part(node, "value"), type)
        return f"{value.python} as {self.declare(text_of(part(node, 'name')), type, value).python}"

    def _catch(self, clause: Node, statement: Node) -> list[str]:
        parameter, body = children(clause)[0], part(clause, "body")
        caught: list[str] = []
        for kind in children(next(each for each in parameter.children if each.type == "catch_type")):
            caught += python_errors(kind, statement, self.scope)
        with self.scope.block():
            name = text_of(part(parameter, "name"))
            error = self.declare(name, "Exception", built("error", "Exception")).python
            naming = f" as {error}" if any(dotted(each) == name for each in walk(body)) else ""
            kinds = caught[0] if len(caught) == 1 else f"({', '.join(caught)})"
            return [f"except {kinds}{naming}:", *indented(self.statement(body))] if caught else []

    def _synchronized_statement(self, node: Node) -> list[str]:
        return self.statement(part(node, "body"))


def _breaks_from_within(node: Node) -> bool:
    is_left_itself = node.type.endswith(("for_statement", "while_statement", "do_statement", "switch_expression"))
    return node.type == "break_statement" or (not is_left_itself and any(map(_breaks_from_within, children(node))))


def _never_gives_null(change: Node) -> bool:
    if change.type == "update_expression" or part(change, "operator").type != "=":
        return True
    return unwrapped(part(change, "right")).type in (
        "string_literal",
        "binary_expression",
        "object_creation_expression",
    )
