"""Translates Talend's Java to Python. Every function raises Gap for what has no exact translation.

The results are those of Java 17 in an English locale with UTF-8 as its default encoding, except that:

- a character beyond U+FFFF, such as an emoji, has a length of 1, not 2;
- a sum, a product of longs or one with a small constant grows where Java's would wrap round, except in a hash or
  beside a large constant such as a day's milliseconds;
- outside a `try`, some nulls that would stop a Talend job pass: `a.equals("x")` is false if `a` is null.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from jobgen.talend.java.classes import translate_routines
from jobgen.talend.java.environment import Environment, Gap, Routine, Row, Usage, java_type
from jobgen.talend.java.expressions import Expressions
from jobgen.talend.java.java_types import DEFAULTS, WHOLE, boxed, unboxed
from jobgen.talend.java.queries import hole, plain, query
from jobgen.talend.java.scope import Scope
from jobgen.talend.java.statements import INDENT, MARKERS, Statements
from jobgen.talend.java.syntax import parse, parse_expression, part, text_of
from jobgen.talend.java.values import NULL, Value, as_plain_date, as_text, constant_of, settled

__all__ = [
    "Environment", "Expression", "Flex", "Gap", "Routine", "Row", "Usage", "boxed", "condition", "constant",
    "expression", "flex", "java_type", "routines", "setting", "sql", "statements", "variables",
]  # fmt: skip


@dataclass(frozen=True)
class Expression:
    python: str
    type: str


@dataclass(frozen=True)
class Flex:
    """tJavaFlex's parts. If `start` opens a loop or another block, `main` is indented by `depth` levels in it."""

    start: str
    main: str
    end: str
    depth: int = 0


def expression(java: str, environment: Environment, target: str | None = None) -> Expression:
    """One line of Python. With `target`, a `java_type`, it gives the value that a column of that type would hold."""
    with _translating(java):
        code, node = Expressions(Scope(environment)), parse_expression(java)
        value = code.loose(node) if node else constant_of(DEFAULTS.get(target or ""), target or "")
        value = code.converted(as_plain_date(value) if target == "Date" else value, target) if target else value
        if value.type == "void":
            raise Gap("java: types do not match", java)
        # The column itself rounds to 32 bits, and refuses a whole number that has overflowed.
        is_checked = target and unboxed(target) in ("int", "long", "float") and not (value.is_constant or value.wide)
        return Expression((value if is_checked else settled(value)).python, value.type)


def condition(java: str, environment: Environment) -> str:
    if _value(java, environment) is NULL:
        raise Gap("java: syntax error", java)
    return expression(java, environment, "boolean").python


def constant(java: str, environment: Environment | None = None) -> str | int | float | bool | None:
    """The value of Java that is made only of literals. Blank Java is None."""
    value = _value(java, environment or Environment())
    if not isinstance(value.constant, str | int | float) and value.type != "null":
        raise Gap("java: not a constant", java)
    return value.constant  # type: ignore[return-value]


def setting(java: str, environment: Environment) -> str:
    """A setting's text, with `${...}` for what is computed. Blank Java and null are empty text."""
    text = ""
    with _translating(java):
        for each in _parts(java, environment):
            if each.is_constant:
                text += plain(str(each.constant))
                continue
            is_plain = unboxed(each.type) in ("String", "char", "boolean", *WHOLE)
            # A dollar sign before `${` would escape it.
            text = text[:-1] + hole('"$"') if text.endswith("$") else text
            text += hole((each if is_plain else as_text(each)).python)
    return text


def sql(java: str, environment: Environment, dialect: str = "", parameters: Sequence[str] = ()) -> str:
    """SQL, in which computed parts are bound values or quoted names where they can be, and otherwise `raw`.

    `dialect` is `mysql`, `postgresql` or `sqlite`, if it is known. It says what double quotes and backslashes mean.
    `parameters` is the Java for each `?` of a prepared statement.
    """
    with _translating(java):
        values = [_value(each, environment) for each in parameters]
        return query(_parts(java, environment), dialect, values, environment.routines)


def statements(java: str, environment: Environment) -> str:
    """The code of a tJava or tJavaRow, as lines of Python. It is empty if the Java has no statement."""
    with _translating(java):
        root = parse(java)
        lines = Statements(Scope(environment), root).sequence(root.named_children)
        code = _text(lines)
        return code if ast.parse(code).body else ""


def variables(java: str, environment: Environment) -> dict[str, str]:
    """The types of those that the code declares outside any block, with a value. It raises no Gap."""
    found: dict[str, str] = {}
    scope = Scope(environment)
    with suppress(Gap), _translating(java):
        for node in (each for each in parse(java).named_children if each.type == "local_variable_declaration"):
            for each in node.children_by_field_name("declarator"):
                if each.child_by_field_name("value"):
                    type = scope.type_of(part(node, "type"), each.child_by_field_name("dimensions"))
                    found[text_of(part(each, "name"))] = type
    return found


def flex(start: str, main: str, end: str, environment: Environment) -> Flex:
    with _translating("\n".join([start, main, end])):
        root = parse(f"{start}\n{MARKERS[0]}();\n{main}\n{MARKERS[1]}();\n{end}")
        lines = Statements(Scope(environment), root).sequence(root.named_children)
        ast.parse(_text(lines))
        found = [index for index, line in enumerate(lines) if line.strip() in MARKERS]
        margins = {len(lines[index]) - len(lines[index].lstrip()) for index in found}
        if len(found) != 2 or len(margins) != 1:
            raise Gap("java: a block that ends in tJavaFlex's main part", main)
        (first, last), margin = found, margins.pop()
        middle = lines[first + 1 : last]
        if any(line[:margin].strip() for line in middle):
            raise Gap("java: a block that ends in tJavaFlex's main part", main)
        texts = map(_text, (lines[:first], [line[margin:] for line in middle], lines[last + 1 :]))
        return Flex(next(texts), next(texts), next(texts), margin // len(INDENT))


def routines(sources: Mapping[str, str], job_code: str = "") -> dict[str, Routine]:
    """A project's own routine classes, by name, for `Environment.routines`. It raises no Gap.

    `job_code` is the jobs' own statements, which show the methods whose errors are caught.
    """
    return translate_routines(sources, job_code)


@contextmanager
def _translating(java: str) -> Iterator[None]:
    try:
        yield
    except (RecursionError, SyntaxError):  # Python's parser limits nesting too
        raise Gap("java: too deeply nested", java) from None


def _value(java: str, environment: Environment) -> Value:
    with _translating(java):
        node = parse_expression(java)
        return Expressions(Scope(environment)).value(node) if node else NULL


def _parts(java: str, environment: Environment) -> list[Value]:
    value = _value(java, environment)
    if value.type == "null":
        return []
    return [as_text(each) if each.is_constant else each for each in value.parts or [value]]


def _text(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines).strip("\n") + "\n" * any(lines)
