"""Which of Python's errors stand for the exception that a `catch` names."""

from __future__ import annotations

import re

from tree_sitter import Node

from jobgen.talend.java.environment import Gap
from jobgen.talend.java.scope import Scope
from jobgen.talend.java.syntax import children, part, text_of, walk

_CAUGHT = {
    "Exception": ["Exception"],
    "Throwable": ["Exception"],
    "IllegalArgumentException": ["Java.IllegalArgumentException"],
    "NumberFormatException": ["Java.NumberFormatException"],
    "ParseException": ["Java.ParseException"],
    "DateTimeParseException": ["JavaTime.DateTimeParseException"],
    "DateTimeException": ["JavaTime.DateTimeException"],
    "NullPointerException": ["AttributeError", "TypeError"],
    "ArithmeticException": ["ArithmeticError"],
    "IndexOutOfBoundsException": ["IndexError"],
    "IOException": ["OSError"],
    "FileNotFoundException": ["FileNotFoundError", "PermissionError", "IsADirectoryError"],
    # What the library never raises:
    **{name: [] for name in ("InterruptedException", "NoSuchAlgorithmException", "UnsupportedEncodingException")},
    "org.apache.oro.text.regex.MalformedPatternException": [],
}
# Python has one IndexError, so these serve only where the code cannot raise the other kind.
_INDEX_ERRORS = {
    "ArrayIndexOutOfBoundsException": r"\.(substring|charAt|get)\b",
    "StringIndexOutOfBoundsException": r"\[|\.get\b",
}
_CHECKED_CALL = re.compile(r"parse$|TO_DATE|ADD_TO_DATE|read|write|close|flush|newLine|create|load|size|getCanon")


def python_errors(kind: Node, statement: Node, scope: Scope) -> list[str]:
    name = scope.class_named(text_of(kind))
    guarded = [each for each in children(statement) if each.type in ("block", "resource_specification")]
    if name in _INDEX_ERRORS and not re.search(_INDEX_ERRORS[name], " ".join(map(text_of, guarded))):
        name = "IndexOutOfBoundsException"
    if name == "RuntimeException" and not any(_may_be_checked(node, scope) for each in guarded for node in walk(each)):
        name = "Exception"
    if name not in _CAUGHT:
        raise Gap(f"java: catch {name.rpartition('.')[2]}", text_of(kind))
    return _CAUGHT[name]


def _may_be_checked(node: Node, scope: Scope) -> bool:
    """Whether it may throw what is not a RuntimeException."""
    if node.type == "object_creation_expression":
        name = scope.class_named(text_of(part(node, "type")))
        return bool(scope.own_class(name)) or name.endswith(("Reader", "Writer", "Stream"))
    if node.type != "method_invocation":
        return node.type == "throw_statement"
    name = text_of(part(node, "name"))
    return bool(_CHECKED_CALL.match(name)) or scope.is_own_method(name)
