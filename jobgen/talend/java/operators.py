"""Java's operators, by the types of their operands."""

from __future__ import annotations

from dataclasses import replace

import libcst as cst

from jobgen.talend.java.environment import Gap
from jobgen.talend.java.java_types import BITS, BOXES, OWN, WHOLE, boxed, class_of, is_number, promoted, unboxed
from jobgen.talend.java.python import fill, source
from jobgen.talend.java.signatures import lineage
from jobgen.talend.java.values import (
    Value,
    assigned,
    built,
    cast_number,
    computed,
    concatenation,
    constant_of,
    opposite,
    required,
    settled,
)

_ORDERINGS = ("<", "<=", ">", ">=")
_LOGICAL = {"&&": "and", "||": "or", "&": "&", "|": "|", "^": "!="}
_NONE_IS_A_VALUE = ("Optional", "ZoneId", "TimeZone")
# A reader may pass on the very literals that Java's own classes hold, as for a boolean cell.
_JAVAS_LITERALS = ("", "true", "false", "null")
# Past these, a constant factor or term makes an overflow likely enough to be part of the job's result.
_SMALL_FACTOR, _SMALL_TERM = 100, 2**24
_LARGE_FACTOR = 2**20  # even a sum of such multiples may overflow, as with hours in milliseconds


def binary(operator: str, left: Value, right: Value, strict: bool) -> Value:
    if operator == "+" and "String" in (left.type, right.type):
        return concatenation([left, right])
    if operator in ("==", "!="):
        equal = _equality(left, right, strict)
        return equal if operator == "==" else opposite(equal)
    if strict and (operator in _ORDERINGS or operator in _LOGICAL):
        left, right = required(left), required(right)
    if operator == "||" and (one_of := _one_of(left, right)):
        return one_of
    if operator in _LOGICAL and unboxed(left.type) == unboxed(right.type) == "boolean":
        return computed(f"$0 {_LOGICAL[operator]} $1", "boolean", left, right)
    if not (is_number(left.type) and is_number(right.type)) or operator in ("&&", "||"):
        raise _mismatch(operator, left, right)
    if operator in _ORDERINGS:
        return computed(f"$0 {operator} $1", "boolean", *_compared(left, right))
    type = promoted(left.type) if operator in ("<<", ">>", ">>>") else promoted(left.type, right.type)
    if operator in ("+", "-", "*") and type in WHOLE:
        return _whole_arithmetic(operator, cast_number(left, type), cast_number(right, type))
    left, right = _operand(left, type), _operand(right, type)
    if type in WHOLE:
        return _whole_operation(operator, left, right, type)
    if operator not in ("+", "-", "*", "/", "%"):
        raise _mismatch(operator, left, right)
    plain = operator in "+-*" or (operator == "/" and right.constant)
    template = f"$0 {operator} $1" if plain else "Java.divide($0, $1)" if operator == "/" else "Java.remainder($0, $1)"
    return replace(computed(template, type, left, right), loose=type == "float")


def _one_of(left: Value, right: Value) -> Value | None:
    """`a == 1 or a == 2` as `a in (1, 2)`."""
    subjects: list[cst.BaseExpression] = []
    choices: list[cst.BaseExpression] = []
    for each in left, right:
        match each.code:
            case cst.Comparison(
                subject, [cst.ComparisonTarget(cst.Equal(), cst.SimpleString() | cst.Integer() as one)]
            ):
                choices.append(one)
            case cst.Comparison(subject, [cst.ComparisonTarget(cst.In(), cst.Tuple(items))]):
                choices += [item.value for item in items]
            case _:
                return None
        subjects.append(subject)
    if source(subjects[0]) != source(subjects[1]) or "(" in source(subjects[0]):
        return None
    return Value(fill("$0 in $1", subjects[0], cst.Tuple(list(map(cst.Element, choices)))), "boolean")


def _mismatch(operator: str, left: Value, right: Value) -> Gap:
    return Gap("java: types do not match", f"{left.type} {operator} {right.type}")


def _operand(value: Value, type: str) -> Value:
    """Python turns a whole number beside a double into a double as Java does, so only floats and chars need help."""
    if type == "float" and unboxed(value.type) in WHOLE:
        is_small = isinstance(value.constant, int) and abs(value.constant) <= _SMALL_TERM
        return value if is_small else settled(cast_number(value, type))
    return cast_number(value, "int") if unboxed(value.type) == "char" else settled(value)


def _compared(left: Value, right: Value) -> tuple[Value, Value]:
    if unboxed(left.type) == unboxed(right.type) == "char":
        return left, right
    type = promoted(left.type, right.type)
    return _operand(left, type), _operand(right, type)


def _whole_arithmetic(operator: str, left: Value, right: Value) -> Value:
    type = left.type
    result = computed(
        f"$0 {operator} $1", type, left, right, natural=operator != "-" and left.natural and right.natural
    )
    if isinstance(result.constant, int):
        fits = -(2 ** (BITS[type] - 1)) <= result.constant < 2 ** (BITS[type] - 1)
        return replace(result, loose=not fits, natural=fits and result.constant >= 0)
    known = max((abs(each.constant) for each in (left, right) if isinstance(each.constant, int)), default=None)
    factor = left.factor * right.factor * (known or 1) if operator == "*" else max(left.factor, right.factor)
    if wide := left.wide or right.wide:
        may_overflow = known != 1
    elif type == "long":
        may_overflow = factor > 2**32 or (known or 0) > 2**62
    elif operator == "*":
        may_overflow = known is None or factor > _SMALL_FACTOR
    else:
        may_overflow = (known or 0) > _SMALL_TERM or factor > _LARGE_FACTOR
    loose = may_overflow or left.loose or right.loose
    return replace(result, loose=loose, wide=wide, factor=factor, natural=result.natural and not loose)


def _whole_operation(operator: str, left: Value, right: Value, type: str) -> Value:
    natural = left.natural and right.natural
    if operator in ("/", "%"):
        plain, careful = ("$0 // $1", "quotient") if operator == "/" else ("$0 % $1", "remainder")
        return computed(plain if natural else f"Java.{careful}($0, $1)", type, left, right, natural=natural)
    if operator in "&|^":
        natural = natural or (operator == "&" and (left.natural or right.natural))
        result = computed(f"$0 {operator} $1", type, left, right, natural=natural)
        return replace(result, wide=not natural and (left.wide or right.wide))
    if unboxed(right.type) not in WHOLE:
        raise _mismatch(operator, left, right)
    distance = computed(f"$0 & {BITS[type] - 1}", "int", right)
    distance = constant_of(distance.constant, "int") if distance.is_constant else distance
    template = f"($0 & {2 ** BITS[type] - 1:#x}) >> $1" if operator == ">>>" else f"$0 {operator} $1"
    loose = operator == "<<" or (operator == ">>>" and not distance.constant)
    return replace(
        computed(template, type, left, distance), loose=loose, wide=operator == "<<" and not left.is_constant
    )


def _equality(left: Value, right: Value, strict: bool) -> Value:
    if "null" in (left.type, right.type):
        other = right if left.type == "null" else left
        if other.type in BOXES:
            raise _mismatch("==", left, right)
        if class_of(other.type) in _NONE_IS_A_VALUE:
            raise Gap(f"java: {class_of(other.type)} == null", other.python)
        return constant_of(False, "boolean") if other.is_constant else built("$0 is None", "boolean", other)
    types = {unboxed(left.type), unboxed(right.type)}
    if left.type in BOXES or right.type in BOXES:
        left, right = (required(left), required(right)) if strict else (left, right)
        if all(map(is_number, types)):
            return computed("$0 == $1", "boolean", *_compared(left, right))
        if "Object" in types:  # Java unboxes it
            return built("$0 == $1", "boolean", settled(left), settled(right))
        if types != {"boolean"}:
            raise _mismatch("==", left, right)
    is_unboxed = left.type in BOXES or right.type in BOXES
    if types == {"boolean"} and right.is_constant and not left.is_constant and is_unboxed:
        return assigned(left, "boolean") if right.constant else opposite(left)
    if types in ({"boolean"}, {"byte"}, {"DayOfWeek"}) or (
        left.is_constant and right.is_constant and types == {"String"}
    ):
        return computed("$0 == $1", "boolean", left, right)
    if left.type.startswith(OWN) or right.type.startswith(OWN):
        return built("$0 is $1", "boolean", left, right)
    for text, other in (left, right), (right, left):
        if text.is_fresh and isinstance(other.constant, str) and other.constant.lower() not in _JAVAS_LITERALS:
            return built("Java.isSameObject($0, $1)", "boolean", text, other)
    if left.type == right.type and types <= set(WHOLE) and _are_apart(left, right):
        return built("Java.identical($0, $1)", "boolean", left, right)
    # Java asks whether they are one object, which depends on where each came from.
    raise Gap(f"java: == on {'text' if 'String' in types else 'objects'}", f"{left.type} == {right.type}")


def _are_apart(left: Value, right: Value) -> bool:
    """Whether they are columns of two inputs, which are read one by one and so are never one object."""
    owners = [each.python.split(".") for each in (left, right)]
    names = {owner[0] for owner in owners if len(owner) == 2 and "".join(owner).isidentifier()}
    return len(names - {"var", "output_row"}) == 2


def unary(operator: str, operand: Value, strict: bool) -> Value:
    if operator == "!":
        return opposite(assigned(required(operand) if strict else operand, "boolean"))
    if not is_number(operand.type):
        raise Gap("java: types do not match", f"{operator}{operand.type}")
    operand = cast_number(operand, promoted(operand.type))
    return (
        operand if operator == "+" else replace(computed(f"{operator}$0", operand.type, operand), loose=operand.loose)
    )


def conditional(test: Value, chosen: Value, other: Value, strict: bool) -> Value:
    type = _common_type(chosen, other)
    if strict and type in BOXES:
        chosen, other = required(chosen), required(other)
    chosen, other = settled(assigned(chosen, type)), settled(assigned(other, type))
    result = computed("$1 if $0 else $2", type, test, chosen, other, natural=chosen.natural and other.natural)
    return replace(result, nullable=chosen.nullable or other.nullable, wide=chosen.wide or other.wide)


def _common_type(one: Value, other: Value) -> str:
    if one.type == other.type:
        return one.type
    if "null" in (one.type, other.type):
        return boxed(other.type if one.type == "null" else one.type)
    if unboxed(one.type) == unboxed(other.type):
        return unboxed(one.type)
    if is_number(one.type) and is_number(other.type):
        for small, number in (one, other), (other, one):
            type = unboxed(small.type)
            limits = {"byte": range(-128, 128), "short": range(-32768, 32768), "char": range(65536)}.get(type)
            if limits and number.type == "int" and isinstance(number.constant, int) and number.constant in limits:
                return type
        both = {unboxed(one.type), unboxed(other.type)}
        return "short" if both == {"byte", "short"} else promoted(*both)
    shared = [each for each in lineage(class_of(one.type)) if each in lineage(class_of(other.type))]
    return next(iter(shared), "Object")
