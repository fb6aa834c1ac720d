"""Reads text as Talend does. Each field is first held to Java's rules, and then read by the usual parser."""

from __future__ import annotations

import re

from jobgen.runtime.values.batch import has_only
from jobgen.runtime.values.faults import bad_value
from jobgen.runtime.values.fit import WHOLE_RANGES
from jobgen.runtime.values.numerals import NUMBER_TYPES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from jobgen.runtime.schema import Column
    from jobgen.runtime.values.batch import ColumnFunction
    from jobgen.runtime.values.options import ParseOptions

JAVA_BLANKS = "".join(map(chr, range(33)))
_FRACTION = r"([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)"
_SHAPES = dict.fromkeys(WHOLE_RANGES, r"([+-]?\d+)") | {"decimal": _FRACTION}
_FLOATING = rf"[\0- ]*{_FRACTION}[dDfF]?[\0- ]*"


def _usual(column: Column, options: ParseOptions) -> ParseOptions:
    marks = {"decimal_separator": ".", "thousands_separator": ""} if column.type in NUMBER_TYPES else {}
    return options.replace(java_parsing=False, trim=False, **marks)


def _cleaner(column: Column, options: ParseOptions) -> Callable[[str], str]:
    blanks = JAVA_BLANKS * options.trims(column.name)
    if column.type not in NUMBER_TYPES:
        return lambda text: text.strip(blanks)
    fits = re.compile(_SHAPES.get(column.type, _FLOATING), re.ASCII).fullmatch
    grouper, mark = options.thousands_separator or "", options.decimal_separator or "."

    def clean(text: str) -> str:
        text = text.strip(blanks)
        if not text or text in options.null_values:
            return text
        if found := fits(text.replace(grouper, "").replace(mark, ".")):
            return found[1]
        raise bad_value(column, text, f"is not a number that Java reads as {column.type}; see java_parsing")

    return clean


def java_parser(make: Callable[..., Any], column: Column, options: ParseOptions) -> Callable[[str], Any]:
    parse, clean = make(column, _usual(column, options)), _cleaner(column, options)
    return lambda text: parse(clean(text))


def java_column_parser(make: Callable[..., Any], column: Column, options: ParseOptions, entries: int) -> ColumnFunction:
    parse: ColumnFunction = make(column, _usual(column, options), entries)
    clean, is_number = _cleaner(column, options), column.type in NUMBER_TYPES
    if not is_number and not options.trims(column.name):
        return parse
    has_point = column.type not in WHOLE_RANGES and options.thousands_separator != "."
    plain = b"0123456789\n" + b"." * has_point

    def parse_column(texts: Sequence[str]) -> Sequence[Any]:
        lines = "\n" + "\n".join(texts) if is_number else ""
        is_plain = is_number and has_only(lines.replace("\n-", "\n"), plain) and lines.count("\n") == len(texts)
        return parse(texts if is_plain else list(map(clean, texts)))

    return parse_column
