"""A translated expression with what is known of it, and Java's conversions between types."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from jobgen.runtime.routines import Java
from jobgen.talend.java.environment import Gap, Traits, Variable
from jobgen.talend.java.java_types import (
    BITS,
    BOXES,
    NUMBERS,
    OWN,
    WHOLE,
    arguments_of,
    boxed,
    class_of,
    is_array,
    is_number,
    unboxed,
    widens,
)
from jobgen.talend.java.python import Code, fill, literal, negated, quoted, source
from jobgen.talend.java.signatures import is_subclass, lineage

_PLAIN = ("String", "char", *WHOLE)  # what Python writes as Java does
_CHANGEABLE = ("Collection", "Map", "CharSequence")
# In Python these are values of other types, and would pass for them.
_DISGUISED = re.compile(
    r"(?<![\w.])((Int|\w*put)?Stream|Optional|Local|Instant|Zone|Period|Duration|Time|Charset|Map\.Entry|java\.sql)"
)
_WITH_TEXT = "null Object String Number BigDecimal Date File Path UUID StringBuilder Exception Collection View Map"
_WITH_TEXT += " DayOfWeek"
_WRITTEN_BY = dict.fromkeys(("LocalDate", "LocalDateTime"), "JavaTime.text") | {
    "Instant": "JavaTime.instantText",
    "java.sql.Date": "JavaTime.dayText",
    "java.sql.Timestamp": "JavaTime.timestampText",
}


@dataclass(frozen=True)
class Value(Traits):
    code: Code
    type: str
    nullable: bool = False
    constant: object = None
    """Its value, if Java's compiler would know it. That of `null` is told by the type."""
    natural: bool = False
    """Whether it is a whole number that is never negative."""
    loose: bool = False
    """Whether it may have more bits than its type, until it is `settled`."""
    is_fresh: bool = False
    """Whether it is text that is never the same object as a literal."""
    parts: tuple[Value, ...] = ()
    """What it joins, if it is a concatenation."""

    @property
    def python(self) -> str:
        return source(self.code)

    @property
    def is_constant(self) -> bool:
        return self.constant is not None


NULL = Value(literal(None), "null", nullable=True)


def constant_of(value: object, type: str) -> Value:
    if value is None:
        return NULL
    if type == "float" and isinstance(value, float) and (short := float(Java.text(Java.Float(value)))) != value:
        return Value(fill("Java.toFloat($0)", literal(short)), type, constant=value)
    return Value(literal(value), type, constant=value, natural=isinstance(value, int) and value >= 0)


def built(template: str, type: str, *operands: Value, nullable: bool = False, natural: bool = False) -> Value:
    return Value(fill(template, *(each.code for each in operands)), type, nullable, natural=natural)


def value_of(variable: Variable, code: Code | None = None) -> Value:
    nullable = variable.nullable and variable.type not in BOXES
    value = Value(code or fill(variable.python), variable.type, nullable, variable.constant, variable.natural)
    factor = 1 if value.is_constant else variable.factor
    return replace(value, wide=variable.wide, factor=factor, writable=variable.writable)


def factor_of(first: Value) -> int:
    """For a variable with this first value. One that starts at 86400000 multiplies as that constant does."""
    return max(first.factor, abs(first.constant) if isinstance(first.constant, int) else 1)


def computed(template: str, type: str, *operands: Value, natural: bool = False) -> Value:
    """Like `built`, for an operator, whose value is known if those of its operands are."""
    value = built(template, type, *operands, natural=natural)
    if not all(each.is_constant for each in operands):
        return value
    names = {f"_{index}": each.constant for index, each in enumerate(operands)}
    try:  # only the translator's own template is evaluated
        return replace(value, constant=eval(template.replace("$", "_"), {"Java": Java}, names))
    except ArithmeticError:
        return value


def opposite(value: Value) -> Value:
    return Value(negated(value.code), "boolean", constant=(not value.constant) if value.is_constant else None)


def settled(value: Value) -> Value:
    if not value.loose:
        return value
    result = computed(f"Java.to{unboxed(value.type).capitalize()}($0)", value.type, value)
    return replace(result, wide=value.wide, factor=value.factor)


def required(value: Value) -> Value:
    return replace(built("Java.required($0)", value.type, value), wide=value.wide) if value.nullable else value


def conversion_cost(value: Value, target: str) -> int | None:
    """How far the value is from a parameter's type, so that the nearest overload wins. None if it does not fit."""
    have, want = class_of(value.type), class_of(target)
    if have in (want, "null"):
        return None if have == "null" and want in BOXES else 0
    if have == "void":
        return None
    boxing = 100 * ((have in BOXES) != (want in BOXES))  # Java first tries every overload without it
    if want == "Object" or (want == "Object[]" and have.endswith("[]") and have[:-2] not in BOXES):
        return boxing + 10
    if unboxed(have) == unboxed(want):
        return boxing
    if want in BOXES and widens(unboxed(have), want):
        return boxing + NUMBERS.index(want)
    return boxing + 1 + lineage(boxed(have)).index(want) if is_subclass(boxed(have), want) else None


def assigned(value: Value, target: str) -> Value:
    """The value as a variable or parameter of that type holds it."""
    have, want = unboxed(value.type), unboxed(target)
    fits = conversion_cost(value, target) is not None or widens(have, want)
    if not fits and not (value.is_constant and have in ("int", "char") and want in ("byte", "short", "char")):
        raise Gap("java: types do not match", f"{value.type} is given where {target} is needed")
    if want == "Object" and _DISGUISED.search(have):
        raise Gap(f"java: {class_of(have)} as an Object", value.python)
    if want == "Date" and have.startswith("java.sql."):  # it would still be written in its own way
        raise Gap(f"java: {have} as a Date", value.python)
    if is_number(have) and is_number(want):
        return replace(cast_number(value, want), type=target)
    value = settled(value)
    if have == "float":
        return built("Java.boxFloat($0)", target, value, nullable=value.nullable)
    return replace(value, type=target, constant=value.constant if have == want else None)


def as_plain_date(value: Value) -> Value:
    """For a column or a method of the library, which only take the moment of a java.sql date."""
    return replace(value, type="Date") if value.type in ("java.sql.Date", "java.sql.Timestamp") else value


def cast_number(value: Value, target: str) -> Value:
    have = unboxed(value.type)
    if have == target:
        return replace(value, type=target)
    if target == "float" and have in ("char", *WHOLE):
        value, have = cast_number(value, "double"), "double"
    value = settled(value)
    if have == "char":
        value, have = computed("ord($0)", "int", value, natural=True), "int"
    if target == "float":
        rounded = computed("Java.toFloat($0)", target, value)
        return constant_of(rounded.constant, target) if value.is_constant else replace(value, type=target, loose=True)
    if target == "double" and have != "float":
        result = computed("float($0)", target, value)
        return constant_of(result.constant, target) if value.is_constant and value.python.isdigit() else result
    if target == "double" and re.match(r"[^\W\d]\w*(\[|$|\.get\()", value.python):  # it may be a Java.Float
        return computed("float($0)", target, value)
    if target == "double" or (have in WHOLE and BITS[have] <= BITS.get(target, 0)):
        return replace(value, type=target, wide=False, factor=1)
    result = computed(f"Java.to{target.capitalize()}($0)", target, value)
    return constant_of(result.constant, target) if value.is_constant else result


def has_text(type: str) -> bool:
    """Whether `Java.text` writes its values as Java does."""
    known = unboxed(type) in BOXES or any(is_subclass(class_of(type), each) for each in _WITH_TEXT.split())
    known = (known and not _DISGUISED.match(type)) or (type.startswith(OWN) and not is_array(type))
    return known and all(has_text(each) and each != "Float" for each in arguments_of(type))


def printable(value: Value) -> Value:
    """The value as one that `Java.text` and `Java.concat` can take."""
    if not has_text(value.type):
        raise Gap(f"java: {class_of(value.type)} as text", value.python)
    return assigned(value, "Object") if unboxed(value.type) == "float" else settled(value)


def is_text(value: Value) -> bool:
    return unboxed(value.type) in ("String", "char") and not value.nullable


def as_text(value: Value) -> Value:
    if value.type in _WRITTEN_BY and not value.is_constant:
        written = f'Java.unlessNull({_WRITTEN_BY[value.type]}, $0) or "null"' if value.nullable else ""
        return built(written or f"{_WRITTEN_BY[value.type]}($0)", "String", value)
    if value.type == "null" or ((value := settled(value)).is_constant and has_text(value.type)):
        is_float = unboxed(value.type) == "float" and isinstance(value.constant, float)
        return constant_of(Java.text(Java.boxFloat(value.constant) if is_float else value.constant), "String")  # type: ignore[arg-type]
    if is_text(value):
        return replace(value, type="String")
    is_plain = unboxed(value.type) in (*WHOLE, "StringBuilder") and not value.nullable
    return built("str($0)" if is_plain else "Java.text($0)", "String", printable(value))


def concatenation(operands: Sequence[Value]) -> Value:
    parts: list[Value] = []
    for each in (inner for operand in operands for inner in operand.parts or [settled(operand)]):
        each = as_text(each) if each.type == "null" or (each.is_constant and not _is_variable(each)) else each
        # What can change is written at once, before a later part changes it.
        can_change = lineage(class_of(each.type))[-1] in _CHANGEABLE or each.type.startswith(OWN)
        each = as_text(each) if (can_change and each.type != "String") or each.type in _WRITTEN_BY else each
        if _is_written(each) and parts and _is_written(parts[-1]):
            parts[-1] = constant_of(f"{parts[-1].constant}{each.constant}", "String")
        elif not (_is_written(each) and each.constant == ""):
            parts.append(each)
    if len(parts) < 2:
        return replace(as_text(parts[0]), parts=tuple(parts)) if parts else constant_of("", "String")
    known = "".join(str(as_text(each).constant) for each in parts) if all(each.is_constant for each in parts) else None
    return Value(_joined(parts), "String", constant=known, parts=tuple(parts))


def _is_variable(value: Value) -> bool:
    return re.fullmatch(r"(?!True|False)[^\W\d][\w.]*", value.python) is not None


def _is_written(value: Value) -> bool:
    return value.is_constant and not _is_variable(value)


def _joined(parts: list[Value]) -> Code:
    names = [each for each in parts if not _is_written(each)]
    if all(_is_variable(each) and not each.nullable and unboxed(each.type) in _PLAIN for each in names):
        braces = {ord("{"): "{{", ord("}"): "}}"}
        pieces = (str(each.constant).translate(braces) if _is_written(each) else f"{{{each.python}}}" for each in parts)
        text = "".join(pieces)
        if "$" not in text and "\\" not in text:
            return fill("f" + quoted(text))
    if len(parts) <= 8 and all(map(is_text, parts)):
        return built(" + ".join(holes(len(parts))), "String", *parts).code
    return built(f"Java.concat({', '.join(holes(len(parts)))})", "String", *map(printable, parts)).code


def holes(count: int, start: int = 0) -> list[str]:
    return [f"${index}" for index in range(start, start + count)]


def listed(values: Sequence[Value], type: str) -> Value:
    return built(f"[{', '.join(holes(len(values)))}]", type, *values)
