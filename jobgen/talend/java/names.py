"""Translates the expressions that name something: variables, fields, and calls of methods."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import replace

from tree_sitter import Node

from jobgen.talend.java import effects, job_names, lambdas, own_classes
from jobgen.talend.java.calls import call_library, library_field
from jobgen.talend.java.environment import Gap
from jobgen.talend.java.java_types import arguments_of, boxed, is_array
from jobgen.talend.java.scope import Scope
from jobgen.talend.java.signatures import classes, members_of
from jobgen.talend.java.syntax import children, dotted, part, text_of, unwrapped
from jobgen.talend.java.values import Value, built, value_of


class Names(ABC):
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.environment = scope.environment

    @abstractmethod
    def value(self, node: Node) -> Value: ...

    def _identifier(self, node: Node) -> Value:
        name, scope = text_of(node), self.scope
        if name in scope.locals:
            return value_of(scope.locals[name])
        if owner := scope.class_with_field(name):
            return own_classes.field(owner, name, scope.this if owner is scope.routine else None, scope)
        if not scope.routine and (value := job_names.job_variable(name, self.environment)):
            return value
        if name in self.environment.rows or name in ("context", "globalMap"):
            raise Gap(f"java: {'a row' if name in self.environment.rows else name} as a whole", name)
        raise Gap("java: unknown name", name)

    def _this(self, _: Node) -> Value:
        if not self.scope.this:
            raise Gap("java: this", "this")
        return self.scope.this

    def _job_object(self, node: Node) -> str | None:
        """The name of the row, `context` or `globalMap` that the node is."""
        name = dotted(unwrapped(node)) or ""
        return name if self.scope.is_of_the_job(name) else None

    def _class(self, node: Node) -> str | None:
        """The class that the node names, if it is not a value."""
        name = dotted(node) or ""
        first = name.partition(".")[0]
        if not name or first in self.scope.locals or self.scope.class_with_field(first):
            return None
        if first in self.environment.rows:
            return None
        if (found := self.scope.class_named(name)) in classes() or self.scope.own_class(found):
            return found
        is_field = node.type == "field_access" and self._class(part(node, "object"))
        is_column = name.count(".") == 1 and first != "routines" and first[0].islower()
        is_variable = is_column or first in ("context", "globalMap", "Var")
        return found if name.rpartition(".")[2][0].isupper() and not is_field and not is_variable else None

    def _field_access(self, node: Node) -> Value:
        owner, name = part(node, "object"), text_of(part(node, "field"))
        if owner.type == "this" and not self.scope.routine and (own := job_names.job_variable(name, self.environment)):
            return own
        if (job_object := self._job_object(owner)) == "context":
            return job_names.context_variable(name, self.environment)
        if job_object and job_object in self.environment.rows:
            return job_names.column(self.environment.rows[job_object], name)
        if found := self._class(owner):
            routine = self.scope.own_class(found)
            return own_classes.field(routine, name, None, self.scope) if routine else library_field(found, name)
        try:
            value = self.value(owner)
        except Gap as gap:
            gap.is_placed = gap.is_placed and gap.kind != "java: unknown name"
            raise
        if name == "length" and is_array(value.type):
            return built("len($0)", "int", value, natural=True)
        if routine := self.scope.own_class(value.type):
            return own_classes.field(routine, name, value, self.scope)
        raise Gap("java: unknown name", text_of(node))

    def _method_invocation(self, node: Node) -> Value:
        value, owner = self._call(node), node.child_by_field_name("object")
        ordered = effects.left_to_right(value)
        operands = [*filter(None, [owner]), *children(part(node, "arguments"))]
        return ordered if ordered is not value and effects.order_matters(operands, self.scope) else value

    def _call(self, node: Node) -> Value:
        owner, name, scope = node.child_by_field_name("object"), text_of(part(node, "name")), self.scope
        found = self._class(owner) if owner else self._class_with(name)
        routine = scope.own_class(found) if found else None
        if found and found not in classes() and not routine:
            raise Gap(f"java: class {found.rpartition('.')[2]}", text_of(node))
        job_object = self._job_object(owner) if owner else None
        receiver = self.value(owner) if owner and not found and job_object not in ("context", "globalMap") else None
        given = children(part(node, "arguments"))
        if receiver and given and lambdas.is_function(given[-1]):
            return lambdas.call_with_function(receiver, name, given, self.value, scope)
        if found == "Collections" and name == "sort" and given and lambdas.is_function(given[-1]):
            return lambdas.call_with_function(self.value(given[0]), name, given[1:], self.value, scope)
        arguments = list(map(self.value, given))
        if routine := routine or (scope.own_class(receiver.type) if receiver else None):
            receiver = scope.this if not owner and routine is scope.routine else receiver
            return own_classes.call(routine, name, receiver, arguments, scope)
        if receiver:
            return call_library(receiver.type, name, receiver, arguments, scope)
        if not found:
            call = job_names.context_call if job_object == "context" else job_names.global_map_call
            return call(name, arguments, self.environment)
        return call_library(found, name, None, arguments, scope)

    def _class_with(self, method: str) -> str:
        """The class of a method that is called by its name alone."""
        for routine in self.scope.routine.enclosing if self.scope.routine else ():
            if routine.has_method(method):
                return routine.type
        for owner, name in self.scope.static_imports:
            other = self.scope.own_class(found := self.scope.class_named(owner))
            if name == method or (name == "*" and (method in other.methods if other else members_of(found, method))):
                return found
        raise Gap("java: unknown name", f"{method}()")

    def _object_creation_expression(self, node: Node) -> Value:
        if any(each.type == "class_body" for each in node.children):
            raise Gap("java: anonymous class", text_of(node))
        type = self.scope.type_of(part(node, "type"))
        arguments = list(map(self.value, children(part(node, "arguments"))))
        if routine := self.scope.own_class(type):
            return replace(own_classes.created(routine, arguments, self.scope), nullable=False)
        if text_of(part(node, "type")).endswith("<>") and arguments and (given := arguments_of(arguments[0].type)):
            type += f"<{','.join(map(boxed, given))}>"
        return call_library(type, "new", None, arguments, self.scope)
