"""Translates Java's expressions, a method for each kind of node."""

from __future__ import annotations

import re
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

import libcst as cst
from tree_sitter import Node

from jobgen.runtime.routines import Java
from jobgen.talend.java import effects, operators
from jobgen.talend.java.analysis import spelling
from jobgen.talend.java.environment import Gap
from jobgen.talend.java.java_types import BOXES, DEFAULTS, WHOLE, class_of, is_array, is_number, unboxed
from jobgen.talend.java.names import Names
from jobgen.talend.java.parameters import PARAMETERS
from jobgen.talend.java.python import fill, source
from jobgen.talend.java.signatures import is_subclass
from jobgen.talend.java.syntax import (
    assignments,
    children,
    dotted,
    part,
    quoted_text,
    text_of,
    unsupported,
    unwrapped,
)
from jobgen.talend.java.values import (
    NULL,
    Value,
    as_plain_date,
    assigned,
    built,
    cast_number,
    concatenation,
    constant_of,
    listed,
    required,
    settled,
)

_INSTANCES = {"String": "str", "BigDecimal": "Decimal", "Date": "date", "Boolean": "bool", "List": "list"}
_KINDS = _INSTANCES | {"boolean": "bool", "double": "float"} | dict.fromkeys(WHOLE, "int")
_RADIXES = {"hex": 16, "octal": 8, "binary": 2, "decimal": 10}
_SAME_OBJECT = "Its Java compares text with ==, which is never true there. Java.isSameObject keeps that result."
_AUGMENTED = (cst.Add, cst.Subtract, cst.Multiply, cst.Divide, cst.FloorDivide, cst.Modulo, cst.BitAnd, cst.BitOr)


class Expressions(Names):
    def loose(self, node: Node) -> Value:
        """The node's value, which may not be `settled` yet."""
        if node.type.endswith("integer_literal"):
            return _whole_number(node)
        translate = getattr(self, f"_{node.type}", None)
        if not translate:
            raise unsupported(node)
        try:
            value: Value = translate(node)
        except Gap as gap:
            if not gap.is_placed:
                gap.detail, gap.is_placed = text_of(node), True
            raise
        if self.scope.wraps and unboxed(value.type) in ("int", "long") and not (value.natural or value.is_constant):
            value = replace(value, wide=True)
        if value.nullable and self.scope.not_null and spelling(node) in self.scope.not_null:
            return replace(value, nullable=False)
        return value

    def value(self, node: Node) -> Value:
        return settled(self.loose(node))

    def typed(self, node: Node, type: str) -> Value:
        if node.type == "array_initializer" and is_array(type):
            items = [self.stored(each, type[:-2]) for each in children(node)]
            if type == "byte[]":
                return built("bytearray($0)", type, listed(list(map(_unsigned, items)), type))
            return listed(items, type)
        return settled(self.converted(self.loose(node), type))

    def stored(self, node: Node, type: str) -> Value:
        """Like `typed`, for a variable. One of a primitive type is trusted from then on, so it must refuse a null."""
        value = self.typed(node, type)
        return required(value) if type in BOXES else value

    def converted(self, value: Value, type: str) -> Value:
        return assigned(required(value) if self.scope.strict and type in BOXES else value, type)

    def given(self, test: Node, outcome: bool, region: Node) -> AbstractContextManager[None]:
        """For code in the region that runs only if the test has this outcome."""
        return self.scope.knowing(effects.stays_not_null(test, outcome, region, self.scope))

    def _true(self, node: Node) -> Value:
        return constant_of(node.type == "true", "boolean")

    _false = _true

    def _null_literal(self, _: Node) -> Value:
        return NULL

    def _string_literal(self, node: Node) -> Value:
        return constant_of(quoted_text(node), "String")

    def _character_literal(self, node: Node) -> Value:
        if len(text := quoted_text(node)) != 1:
            raise Gap("java: syntax error", text_of(node))
        return constant_of(text, "char")

    def _decimal_floating_point_literal(self, node: Node) -> Value:
        text = text_of(node).lower().replace("_", "")
        number = float(text.rstrip("df"))
        return constant_of(Java.toFloat(number), "float") if text.endswith("f") else constant_of(number, "double")

    def _parenthesized_expression(self, node: Node) -> Value:
        return self.loose(unwrapped(node))

    def _array_creation_expression(self, node: Node) -> Value:
        given = node.children_by_field_name("dimensions")
        type = self.scope.type_of(part(node, "type")) + "[]" * sum(
            1 if each.type == "dimensions_expr" else text_of(each).count("[") for each in given
        )
        if initializer := node.child_by_field_name("value"):
            return self.typed(initializer, type)
        sizes = [self.typed(children(each)[0], "int") for each in given if each.type == "dimensions_expr"]
        element = type[: -2 * len(sizes)]
        template = "bytearray($1)" if element == "byte" else "[$0] * $1"
        array = built(template, type, constant_of(DEFAULTS.get(element), element), sizes.pop())
        for size in reversed(sizes):
            array = built("[$0 for _ in range($1)]", type, array, size)
        return array

    def _array_access(self, node: Node) -> Value:
        array = self.value(part(node, "array"))
        if not is_array(array.type):
            raise Gap("java: types do not match", text_of(node))
        index, element = PARAMETERS["index"].prepare(self.typed(part(node, "index"), "int")), array.type[:-2]
        is_piece = array.python.startswith("Java.split(")
        template = "Java.toByte($0[$1])" if element == "byte" else "$0[$1]"
        value = built(template, element, array, index, nullable=element not in BOXES and not is_piece)
        return replace(value, writable=array.writable, wide=array.wide)

    def _cast_expression(self, node: Node) -> Value:
        type, value = self.scope.type_of(part(node, "type")), self.loose(part(node, "value"))
        if type in BOXES and self.scope.strict:
            value = required(value)
        if is_number(value.type) and type in BOXES and is_number(type):
            return cast_number(value, type)
        is_narrowing = value.type == "Object" or is_subclass(class_of(type), class_of(value.type))
        if value.type == "Object" and self.scope.strict and (kind := _KINDS.get(unboxed(type))):
            return built(f"Java.cast($0, {kind})", type, value, nullable=value.nullable)
        if is_narrowing and not is_number(value.type):
            return replace(value, type=type, constant=value.constant if value.type == type else None)
        if is_number(value.type) and is_number(type) and unboxed(value.type) != unboxed(type):
            raise Gap("java: types do not match", text_of(node))
        return assigned(value, type)

    def _instanceof_expression(self, node: Node) -> Value:
        value, type = self.value(part(node, "left")), class_of(self.scope.type_of(part(node, "right")))
        if node.child_by_field_name("name") is None and is_subclass(class_of(value.type), type):
            return built("$0 is not None", "boolean", value)
        if node.child_by_field_name("name") or type not in _INSTANCES:
            raise unsupported(node)
        return built(f"isinstance($0, {_INSTANCES[type]})", "boolean", value)

    def _unary_expression(self, node: Node) -> Value:
        return operators.unary(part(node, "operator").type, self.loose(part(node, "operand")), self.scope.strict)

    def _binary_expression(self, node: Node) -> Value:
        operator, left, right = part(node, "operator").type, part(node, "left"), part(node, "right")
        if operator == "+":
            return self._sum(node)
        if operator in ("==", "!=") and right.type == "null_literal" and self._job_object(left):
            return constant_of(operator == "!=", "boolean")  # a lookup that finds nothing gives a row of nulls
        first = self.loose(left)
        with self.given(left, operator == "&&", node) if operator in ("&&", "||") else nullcontext():
            second = self.loose(right)
        if operator in ("==", "!=") and second.constant == 0 and first.type in WHOLE:
            match first.code:  # whether a remainder is zero does not depend on its sign
                case cst.Call(cst.Attribute(cst.Name("Java"), cst.Name("remainder")), [dividend, divisor]):
                    first = replace(first, code=fill("$0 % $1", dividend.value, divisor.value))
        result = operators.binary(operator, first, second, self.scope.strict)
        if operator in ("==", "!=") and "Java.isSameObject(" in result.python:
            self.environment.usage.notes.add(_SAME_OBJECT)
        return result

    def _sum(self, node: Node) -> Value:
        """In a loop, since a query may join hundreds of parts."""
        terms = []
        while node.type == "binary_expression" and part(node, "operator").type == "+":
            terms.append(part(node, "right"))
            node = part(node, "left")
        total, rest = self.loose(node), [self.loose(each) for each in reversed(terms)]
        while rest and "String" not in (total.type, rest[0].type):
            total = operators.binary("+", total, rest.pop(0), self.scope.strict)
        return concatenation([total, *rest]) if rest else total

    def _ternary_expression(self, node: Node) -> Value:
        test, branches = part(node, "condition"), []
        for name, outcome in ("consequence", True), ("alternative", False):
            with self.given(test, outcome, node):
                branches.append(self.loose(part(node, name)))
        return operators.conditional(self.typed(test, "boolean"), branches[0], branches[1], self.scope.strict)

    def _assignment_expression(self, node: Node) -> Value:
        target, value = self.change(node)
        if re.fullmatch(r"context\.\w+", target.python):
            name = constant_of(target.python.partition(".")[2], "String")
            return built("setattr(context, $0, $1) or $2", target.type, name, value, target, nullable=value.nullable)
        if not isinstance(target.code, cst.Name):
            raise Gap("java: assignment inside an expression", text_of(node))
        return built("($0 := $1)", target.type, target, value, nullable=value.nullable)

    def _update_expression(self, node: Node) -> Value:
        value = self._assignment_expression(node)
        if node.children[0].type in ("++", "--"):
            return value
        if unboxed(value.type) not in ("int", "long"):
            raise Gap("java: assignment inside an expression", text_of(node))
        return built("$0 - 1" if node.children[-1].type == "++" else "$0 + 1", value.type, value)

    def effect(self, node: Node) -> list[str]:
        """The statements for an expression whose value is not used."""
        if node.type not in ("assignment_expression", "update_expression"):
            if node.type not in ("method_invocation", "object_creation_expression"):
                raise Gap("java: syntax error", text_of(node))
            return [self.value(node).python]
        inner = unwrapped(children(node)[-1])
        is_chain = inner.type == "assignment_expression" and part(node, "operator").type == "="
        place = unwrapped(children(node)[0])
        if is_chain and dotted(part(inner, "left")) and dotted(place) and not _depends_on_order(place, inner):
            target = self._target(place)
            return [*self.effect(inner), f"{target.python} = {self.stored(part(inner, 'left'), target.type).python}"]
        target, value = self.change(node)
        if isinstance(target.code, cst.Call):  # Python's bytes have no sign
            target, value = replace(target, code=target.code.args[0].value), _unsigned(value)
        code = value.code
        if isinstance(code, cst.BinaryOperation) and isinstance(code.operator, _AUGMENTED) and code.left is target.code:
            right = code.right.with_changes(lpar=[], rpar=[]) if ":=" not in value.python else code.right
            return [f"{target.python} {source(code.operator).strip()}= {source(right)}"]
        is_plain = node.type == "assignment_expression" and part(node, "operator").type == "="
        if not is_plain and effects.has_effects(place, self.scope):  # it would be evaluated twice
            raise Gap("java: assignment", text_of(node))
        stored = built("$0 = $1", "void", target, value)
        if place.type == "array_access" and effects.order_matters([place, inner], self.scope):
            stored = effects.left_to_right(stored)
        return [stored.python]

    def change(self, node: Node) -> tuple[Value, Value]:
        """What an assignment, `++` or `--` changes, and its new value."""
        place = unwrapped(children(node)[0])
        target = self._target(place)
        if node.type == "update_expression":
            operator, operand = "+" if any(each.type == "++" for each in node.children) else "-", constant_of(1, "int")
        else:
            operator, operand = part(node, "operator").type[:-1], self.loose(part(node, "right"))
        if (operator and any(assignments(place))) or _depends_on_order(place, children(node)[-1]):
            raise Gap("java: assignment inside an expression", text_of(node))
        value = operators.binary(operator, target, operand, self.scope.strict) if operator else operand
        if operator and is_number(target.type) and is_number(value.type):
            value = cast_number(value, unboxed(target.type))
        elif operator == "+" and target.type == "String" and not target.nullable:
            value = built("$0 + $1", "String", target, concatenation([operand]))
        is_column = self.scope.is_of_the_job((dotted(place) or "").partition(".")[0])
        value = self.converted(as_plain_date(value) if is_column and target.type == "Date" else value, target.type)
        return target, required(settled(value)) if target.type in BOXES else settled(value)

    def _target(self, node: Node) -> Value:
        target = replace(self.loose(node), constant=None)
        is_place = isinstance(target.code, cst.Name | cst.Attribute | cst.Subscript)
        if not (is_place or target.writable) or target.python.startswith(("job.", "var.")):
            raise Gap("java: assignment", text_of(node))
        if isinstance(target.code, cst.Name) and text_of(node) not in self.scope.locals:
            self.scope.assigned_fields.add(target.python)
        return target


def _depends_on_order(place: Node, value: Node) -> bool:
    """Java finds the place first, and Python the value."""
    if place.type == "field_access":
        return effects.assigns_what_is_read(part(place, "object"), value)
    return place.type == "array_access" and place != value and effects.assigns_what_is_read(place, value)


def _unsigned(byte: Value) -> Value:
    if isinstance(byte.constant, int):
        return constant_of(byte.constant & 0xFF, "int")
    match byte.code:
        case cst.Call(cst.Attribute(cst.Name("Java"), cst.Name("toByte")), [whole]) if "&" in byte.python:
            is_masked = isinstance(whole.value, cst.BinaryOperation) and source(whole.value).lower().endswith("& 0xff")
            return replace(byte, code=whole.value) if is_masked else built("$0 & 0xFF", "int", byte)
    return built("$0 & 0xFF", "int", byte)


def _whole_number(node: Node) -> Value:
    text, radix = text_of(node).lower().replace("_", ""), _RADIXES[node.type.partition("_")[0]]
    type = "long" if text.endswith("l") else "int"
    number = int(re.sub("^0[xbo]" if radix != 16 else "^0x", "", text.rstrip("l")), radix)
    if number > 2 ** (63 if type == "long" else 31) * (1 if radix == 10 else 2):
        raise Gap("java: syntax error", text)
    value = constant_of(number if radix == 10 else Java.toLong(number) if type == "long" else Java.toInt(number), type)
    return replace(value, code=fill(text.rstrip("l"))) if radix == 16 and value.natural else value
