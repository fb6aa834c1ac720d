"""The calls whose best translation depends on their arguments. One that gives None leaves the call to the library."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import libcst as cst

from jobgen.runtime.dates.letters import split_pattern
from jobgen.runtime.dates.reading import has_zone
from jobgen.runtime.errors import JobError
from jobgen.runtime.routines import TalendDate
from jobgen.runtime.routines._java_format import SPECIFIER
from jobgen.runtime.routines._regex import replacer
from jobgen.talend.java.environment import Gap
from jobgen.talend.java.java_types import BITS, BOXES, WHOLE, arguments_of, boxed, class_of, is_array, is_key, unboxed
from jobgen.talend.java.parameters import PARAMETERS
from jobgen.talend.java.values import Value, as_text, assigned, built, constant_of, holes, printable, required, settled

Shortcut = Callable[[Value | None, list[Value]], Value | None]
SHORTCUTS: dict[str, Shortcut] = {}

_PLAIN_REGEX = re.compile(r"(?:[^\\.$|()\[\]{}^?*+]|\\[^\w])+")
_COMPARED_BY_VALUE = {"String", "char", "boolean", "File", "UUID", *WHOLE}
_COMPARED_BY_VALUE |= {"Date", "LocalDate", "LocalDateTime", "DayOfWeek"}
_PROPERTIES = {
    "line.separator": "os.linesep",
    "file.separator": "os.sep",
    "path.separator": "os.pathsep",
    "user.dir": "os.getcwd()",
    "user.home": 'os.path.expanduser("~")',
    "user.name": "Java.userName()",
    "java.io.tmpdir": "Java.temporaryFolder()",
}
_ORACLE_LETTERS = (
    "Y y,RR yy,MONTH MMMM,MON MMM,WW w,W F,AM|A.M.|PM|P.M. a,DY E,DDD D,DD d,HH24 \0,HH hh,\0 HH,MS sss,MI mm,SS ss"
)


def _shortcut(*names: str) -> Callable[[Shortcut], Shortcut]:
    def register(function: Shortcut) -> Shortcut:
        SHORTCUTS.update(dict.fromkeys(names, function))
        return function

    return register


@_shortcut("Object.equals")
def _equals(receiver: Value | None, arguments: list[Value]) -> Value | None:
    if not receiver or len(arguments) != 1:
        return None
    one, other = settled(receiver), settled(arguments[0])
    types = {unboxed(one.type), unboxed(other.type)}
    if other.type == "null" or (len(types) == 2 and types <= {*BOXES, "String", "BigDecimal", "Date"}):
        # Such as a Long and an int, or a String and a char: Java's answer is false whatever they hold.
        return constant_of(False, "boolean") if "(" not in one.python + other.python else _no_equals(one, other)
    if types - {"Object"} == {"String"} or (len(types) == 1 and types <= _COMPARED_BY_VALUE):
        one, other = (other, one) if one.is_constant else (required(one) if other.nullable else one, other)
        return built("$0 == $1", "boolean", one, other)
    if types <= {"Object", "BigDecimal", "Date", *BOXES}:
        return built("Java.equals($0, $1)", "boolean", assigned(one, "Object"), assigned(other, "Object"))
    return None


def _no_equals(one: Value, other: Value) -> Value:
    if one.type == "String" and unboxed(other.type) != "char":
        return built("$0 == $1", "boolean", required(one) if other.nullable else one, other)
    raise Gap("java: equals between different types", f"{one.type} and {other.type}")


@_shortcut("Object.toString")
def _to_string(receiver: Value | None, arguments: list[Value]) -> Value | None:
    if not receiver or arguments:
        return None
    if receiver.type == "StringBuilder":
        return built("str($0)", "String", receiver)
    # A null must not become the word null, which would pass for a value.
    return replace(as_text(required(receiver)), constant=None, parts=())


@_shortcut("String.replaceAll")
def _replace_all(receiver: Value | None, arguments: list[Value]) -> Value | None:
    match [each.constant for each in arguments]:
        case [str(regex), str(replacement)] if receiver:
            PARAMETERS["regex"].prepare(arguments[0])
            try:
                replacer(regex, replacement)
            except JobError:
                raise Gap("java: regular expression", replacement) from None
            if _PLAIN_REGEX.fullmatch(regex) and not set(replacement) & set("$\\"):
                old = constant_of(re.sub(r"(?s)\\(.)", r"\1", regex), "String")
                return built("$0.replace($1, $2)", "String", receiver, old, arguments[1])
    return None


@_shortcut("SimpleDateFormat.format")
def _format_date(receiver: Value | None, arguments: list[Value]) -> Value | None:
    match receiver and receiver.code, arguments:
        case cst.Call(cst.Attribute(attr=cst.Name("SimpleDateFormat")), [pattern]), [Value(type="Date") as moment]:
            return built("TalendDate.formatDate($0, $1)", "String", Value(pattern.value, "String"), required(moment))
    return None


@_shortcut("TalendDate.parseDate")
def _parse_leniently(_: Value | None, arguments: list[Value]) -> Value | None:
    match arguments:
        case [Value(type="String") as pattern, Value(type="String") as text, Value(constant=True)]:
            pattern = PARAMETERS["datePattern"].prepare(pattern)
            return built("TalendDate.parseDate($0, $1, lenient=True)", "Date", pattern, required(text))
    return None


@_shortcut("NumberFormat.format")
def _format_number(receiver: Value | None, arguments: list[Value]) -> Value | None:
    match receiver and receiver.code, arguments:
        case cst.Call(cst.Attribute(attr=cst.Name("DecimalFormat")), [pattern]), [number]:
            if unboxed(number.type) in (*WHOLE, "double", "BigDecimal"):
                return built("Java.formatNumber($0, $1)", "String", Value(pattern.value, "String"), number)
    return None


@_shortcut("Calendar.getTime")
def _calendar_time(receiver: Value | None, _: list[Value]) -> Value | None:
    return built("TalendDate.getCurrentDate()", "Date") if receiver and receiver.python == "Java.Calendar()" else None


@_shortcut("TalendDate.getPartOfDate")
def _part_of_date(_: Value | None, arguments: list[Value]) -> Value | None:
    match arguments:
        case [Value(constant=str(name)), Value(type="Date") as moment]:
            try:
                TalendDate.getPartOfDate(name, None)
            except JobError:
                return constant_of(0, "int")  # Talend's answer for a part that it does not know
            template = "TalendDate.getPartOfDate($0, $1)" + " or 0" * moment.nullable
            return built(template, "int", *arguments, natural=name != "TIMEZONE")
    return None


def _java_pattern(oracle: str) -> Value:
    for rule in _ORACLE_LETTERS.split(","):
        old, new = rule.split(" ")
        oracle = re.sub(old, new, oracle)
    return PARAMETERS["datePattern"].prepare(constant_of(oracle, "String"))


@_shortcut("TalendDate.TO_DATE")
def _to_date(_: Value | None, arguments: list[Value]) -> Value | None:
    match arguments:
        case [Value(type="String") as text, Value(constant=str(pattern))] if pattern not in ("", "J"):
            template = "TalendDate.parseDate($1, $0 or None, lenient=True)"
            return built(template, "Date", text, _java_pattern(pattern), nullable=True)
    return None


@_shortcut("TalendDate.TO_CHAR")
def _to_char(_: Value | None, arguments: list[Value]) -> Value | None:
    match arguments:
        case [Value(type="Date") as moment, Value(constant=str(pattern))] if pattern not in ("", "J"):
            template = "TalendDate.formatDate($1, $0)"
            return built(template, "String", moment, _java_pattern(pattern), nullable=moment.nullable)
    return None


@_shortcut("BigDecimal.new")
def _decimal(_: Value | None, arguments: list[Value]) -> Value | None:
    match arguments:
        case [Value(constant=str(text)) as given] if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text):
            return built("Decimal($0)", "BigDecimal", given)
    return None


@_shortcut("System.getProperty")
def _property(_: Value | None, arguments: list[Value]) -> Value | None:
    template = _PROPERTIES.get(str(arguments[0].constant)) if len(arguments) == 1 else None
    return built(template, "String") if template else None


@_shortcut("PrintStream.println")
def _print_line(receiver: Value | None, arguments: list[Value]) -> Value | None:
    match arguments:
        case [value] if receiver and receiver.python == "sys.stdout" and value.type != "char[]":
            is_plain = unboxed(value.type) in WHOLE and not value.nullable
            return built("print($0)", "void", settled(value) if is_plain else as_text(value))
    return built("print()", "void") if receiver and receiver.python == "sys.stdout" and not arguments else None


@_shortcut("String.format")
def _hexadecimal(_: Value | None, arguments: list[Value]) -> Value | None:
    """A negative number in hexadecimal needs the width of its type, which `Java.format` cannot see."""
    match arguments:
        case [Value(constant=str(template)) as given, *values] if "$" not in template:
            letters = [each[5] for each in SPECIFIER.finditer(template) if each[5] not in ("n", "%")]
            if {"x", "X"} & set(letters) and len(letters) == len(values):
                PARAMETERS["format"].prepare(given)
                values = [
                    _unsigned(each) if letter in ("x", "X") else printable(each)
                    for letter, each in zip(letters, values, strict=True)
                ]
                return built(f"Java.format({', '.join(holes(len(arguments)))})", "String", given, *values)
    return None


def _unsigned(number: Value) -> Value:
    bits = BITS.get(unboxed(number.type))
    if not bits or number.natural:
        return printable(number)
    return built(f"{'$0 and ' * (number.nullable and '(' not in number.python)}$0 & {2**bits - 1:#x}", "long", number)


@_shortcut("Math.abs")
def _absolute(_: Value | None, arguments: list[Value]) -> Value | None:
    """The lowest int has no opposite, and a hash may be it."""
    match arguments:
        case [number] if unboxed(number.type) in ("int", "long") and (number.wide or number.is_constant):
            return settled(replace(built("abs($0)", unboxed(number.type), number), loose=True, wide=True))
    return None


def _exactly(method: str, receiver: Value | None, arguments: list[Value]) -> Value | None:
    """The digits of two doubles are more than a job's decimals keep."""
    if receiver and [each.type for each in arguments] == ["BigDecimal"] and (receiver.wide or arguments[0].wide):
        return replace(built(f"Java.unlimited().{method}($0, $1)", "BigDecimal", receiver, *arguments), wide=True)
    return None


SHORTCUTS |= {f"BigDecimal.{each}": partial(_exactly, each) for each in ("add", "subtract", "multiply")}


@_shortcut("Objects.equals")
def _objects_equal(_: Value | None, arguments: list[Value]) -> Value | None:
    types = {boxed(each.type) for each in arguments}
    if len(types) == 2 and types <= {*BOXES.values(), "String"}:  # in Python a Long and an Integer are alike
        nullable = all(each.nullable for each in arguments)
        return built("$0 is None and $1 is None", "boolean", *arguments) if nullable else constant_of(False, "boolean")
    return None


@_shortcut("Collection.contains", "View.contains", "List.indexOf", "List.remove", "Map.containsValue")
def _search(_: Value | None, arguments: list[Value]) -> None:
    for each in arguments:
        if each.type == "BigDecimal" or is_array(each.type):  # to Python, 1.0 is 1.00, and two arrays may be equal
            raise Gap(f"java: {each.type} as a key", each.python)


@_shortcut("Stream.distinct", "Stream.collect")
def _as_keys(receiver: Value | None, arguments: list[Value]) -> None:
    for type in arguments_of(receiver.type if receiver else ""):
        if not is_key(type) and all(each.type == "Collector.Set" for each in arguments):
            raise Gap(f"java: {class_of(type)} as a key", type)


@_shortcut("Collections.sort", "Collections.max", "Collections.min", "Stream.sorted")
def _natural_order(receiver: Value | None, arguments: list[Value]) -> None:
    if any("<DayOfWeek>" in each.type for each in (receiver, *arguments) if each):  # each is its name
        raise Gap("java: sorting DayOfWeek", "compareTo")


@_shortcut("Arrays.asList", "List.of", "Stream.of")
def _as_list(_: Value | None, arguments: list[Value]) -> None:
    if len(arguments) == 1 and is_array(arguments[0].type) and arguments[0].type[:-2] in BOXES:
        raise Gap("java: Arrays.asList", arguments[0].type)  # Java's list has one item, the array


@_shortcut("System.arraycopy")
def _copy_array(_: Value | None, arguments: list[Value]) -> Value | None:
    if len(arguments) != 5 or not is_array(arguments[2].type) or arguments[0].type != arguments[2].type:
        return None
    can_change = arguments[2].type != "byte[]" or arguments[2].writable
    return built("Java.arraycopy($0, $1, $2, $3, $4)", "void", *arguments) if can_change else None


@_shortcut("Arrays.fill")
def _fill(_: Value | None, arguments: list[Value]) -> Value | None:
    match arguments:
        case [array, item] if is_array(array.type) and array.type != "byte[]" and "(" not in array.python:
            return built("$0[:] = [$1] * len($0)", "void", array, settled(assigned(item, array.type[:-2])))
    return None


@_shortcut("TalendDate.formatDate")
def _format_in_its_zone(_: Value | None, arguments: list[Value]) -> None:
    """Some versions of Talend write a date in the zone that it was read with, and others in the local one."""
    match arguments[-1].code if arguments else None:
        case cst.Call(
            cst.Attribute(attr=cst.Name("parseDate" | "parseDateInUTC")), [cst.Arg(cst.SimpleString() as pattern), *_]
        ):
            if has_zone([each for each in split_pattern(str(pattern.evaluated_value), True) if each[0] != "X"]):
                raise Gap("java: a date that keeps its time zone", arguments[-1].python)


_ADDED_UNITS = {
    "yyyy": "Y YY YYY YYYY",
    "MM": "MM MON MONTH",
    "HH": "HH HH12 HH24",
    "mm": "MI",
    "ss": "SS",
    "SSS": "MS",
}


@_shortcut("TalendDate.ADD_TO_DATE")
def _add_to_date(_: Value | None, arguments: list[Value]) -> Value | None:
    match arguments:
        case [Value(type="Date") as moment, Value(constant=str(name)), amount]:
            units = [f'$1, "{unit}"' for unit, names in _ADDED_UNITS.items() if name in names.split()]
            units += ['$1 * 24, "HH"'] * (name in ("D", "DD", "DDD", "DAY", "DY"))  # whatever the clock does
            for unit in units:
                template = f"TalendDate.addDate($0, {unit})"
                return built(template, "Date", moment, assigned(amount, "int"), nullable=moment.nullable)
    return None
