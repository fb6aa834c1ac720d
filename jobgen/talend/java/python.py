"""Builds Python with libcst, from templates such as `$0.startswith($1)`, and adds the parentheses that it needs."""

from __future__ import annotations

import keyword
import math
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import libcst as cst

Code = cst.CSTNode
"""An expression, or a statement of one line."""

_CONDITIONAL, _OR, _AND, _NOT, _COMPARISON, _UNARY, _INTEGER, _ATOM = 1, 2, 3, 4, 5, 12, 13, 14
_BINARY: dict[type, int] = {cst.BitOr: 6, cst.BitXor: 7, cst.BitAnd: 8, cst.LeftShift: 9, cst.RightShift: 9}
_BINARY |= {cst.Add: 10, cst.Subtract: 10, cst.Multiply: 11, cst.Divide: 11, cst.FloorDivide: 11, cst.Modulo: 11}
_OPPOSITES: dict[type, type] = {cst.Equal: cst.NotEqual, cst.Is: cst.IsNot, cst.In: cst.NotIn}
_OPPOSITES |= {opposite: operator for operator, opposite in _OPPOSITES.items()}
_EMPTY = cst.Module([])


def source(code: Code) -> str:
    return _EMPTY.code_for_node(code)


def fill(template: str, *values: Code) -> Code:
    filled: Any = _parsed(template).visit(_Filler(values))
    return filled  # type: ignore[no-any-return]


def is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text) and unicodedata.normalize("NFKC", text) == text


def member(owner: str, name: str) -> Code:
    return cst.Attribute(cst.Name(owner), cst.Name(name)) if is_name(name) else fill(f"{owner}[$0]", literal(name))


def literal(value: object) -> Code:
    if isinstance(value, str):
        return cst.SimpleString(quoted(value))
    if isinstance(value, float) and not math.isfinite(value):
        return fill("math.nan" if value != value else "math.inf" if value > 0 else "-math.inf")
    return fill(repr(value))


def quoted(text: str) -> str:
    quote = "'" if '"' in text and "'" not in text else '"'
    if "\\" in text and text.isprintable() and quote not in text and not text.endswith("\\"):
        return f"r{quote}{text}{quote}"
    body = "".join(f"\\{each}" if each == quote else each if each in "'\"" else repr(each)[1:-1] for each in text)
    return f"{quote}{body}{quote}"


def negated(code: Code) -> Code:
    match code:
        case cst.Comparison(comparisons=[target]) if opposite := _OPPOSITES.get(type(target.operator)):
            return code.with_changes(comparisons=[target.with_changes(operator=opposite())])
    return fill("not $0", code)


@lru_cache(4096)
def _parsed(template: str) -> Code:
    line: Any = cst.parse_statement(re.sub(r"\$(\d+)", r"_hole\1", template))
    statement: Code = line.body[0]
    return statement.value if isinstance(statement, cst.Expr) else statement


def _binding(code: Any) -> int:
    """How tightly the expression holds together."""
    match code:
        case _ if code.lpar:
            return _ATOM
        case cst.IfExp():
            return _CONDITIONAL
        case cst.BooleanOperation():
            return _OR if isinstance(code.operator, cst.Or) else _AND
        case cst.Comparison():
            return _COMPARISON
        case cst.BinaryOperation():
            return _BINARY[type(code.operator)]
        case cst.UnaryOperation():
            return _NOT if isinstance(code.operator, cst.Not) else _UNARY
    return _INTEGER if isinstance(code, cst.Integer) else _ATOM


def _needs(code: Code) -> dict[str, int]:
    """How tightly each of its operands must hold together."""
    match code:
        case cst.IfExp():
            return {"body": _OR, "test": _OR}
        case cst.BooleanOperation():
            own = _OR if isinstance(code.operator, cst.Or) else _AND
            return {"left": own, "right": own}
        case cst.BinaryOperation():
            return {"left": _BINARY[type(code.operator)], "right": _BINARY[type(code.operator)] + 1}
        case cst.UnaryOperation():
            return {"expression": _COMPARISON + 1 if isinstance(code.operator, cst.Not) else _INTEGER}
        case cst.Comparison():
            return {"left": _COMPARISON + 1}
        case cst.ComparisonTarget():
            return {"comparator": _COMPARISON + 1}
        case cst.CompFor():
            return {"iter": _OR}
        case cst.CompIf():
            return {"test": _OR}
    return {"value": _ATOM} if isinstance(code, cst.Attribute | cst.Subscript | cst.StarredElement) else {}


class _Filler(cst.CSTTransformer):
    def __init__(self, values: Sequence[Code]) -> None:
        super().__init__()
        self.values = values

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        if isinstance(updated_node, cst.Name) and updated_node.value.startswith("_hole"):
            return self.values[int(updated_node.value.removeprefix("_hole"))]
        for name, least in _needs(updated_node).items():
            if _binding(operand := getattr(updated_node, name)) < least:
                bracketed = operand.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
                updated_node = updated_node.with_changes(**{name: bracketed})
        match updated_node:
            case cst.Call(args=[cst.Arg(cst.GeneratorExp() as items, keyword=None, star="")]):
                return updated_node.with_changes(args=[cst.Arg(items.with_changes(lpar=[], rpar=[]))])
        return updated_node
