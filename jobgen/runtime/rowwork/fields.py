"""Takes one text apart: into items of one kind, or into the fields of several columns."""

from __future__ import annotations

from operator import call, methodcaller

from jobgen.runtime.errors import BadValue, JobError
from jobgen.runtime.rowwork.conversion import text_reader
from jobgen.runtime.values.faults import shown
from jobgen.runtime.values.options import DEFAULT_OPTIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from jobgen.runtime.schema import Schema
    from jobgen.runtime.values.options import ParseOptions

    Split = Callable[[str], list[str]]


def splitter(separator: str | None, regex: bool = False, quote: str | None = None, escape: str | None = None) -> Split:
    if not separator:
        raise JobError("the separator is empty")
    if regex:
        return _regex_splitter(separator)
    if not quote:
        return methodcaller("split", separator)
    if len(separator) > 1 or separator in (quote, escape, "\n", "\r"):
        raise JobError(f"with `quote`, the separator is one other character, and no line break: not {separator!r}")
    import re

    mark, gap, escaped = re.escape(quote), re.escape(separator), re.escape(escape or quote)
    pair = f"{escaped}{mark}" if escape in (None, quote) else f"{escaped}."
    field = re.compile(f" *+{mark}((?:{pair}|[^{mark}])*+){mark} *?(?={gap}|\\Z)|(?! *{mark})([^{gap}]*)", re.DOTALL)
    unescape = re.compile(f"{escaped}([{escaped}{mark}])").sub

    def split(text: str) -> list[str]:
        if quote not in text:
            return text.split(separator)
        fields, position = [], 0
        while position <= len(text):
            if not (found := field.match(text, position)):
                raise BadValue(f"{shown(text)} has a quote that is not closed at the end of its field")
            fields.append(found[2] if found[1] is None else unescape(r"\1", found[1]))
            position = found.end() + 1
        return fields

    return split


def _regex_splitter(separator: str) -> Split:
    from jobgen.runtime.routines._regex import java_regex

    pattern = java_regex(separator)
    if pattern.match(""):
        raise JobError(f"the separator {separator!r} matches empty text; write \\ before a character such as | or *")
    return lambda text: pattern.split(text)[:: pattern.groups + 1]


def item_splitter(
    split: Split, trim: bool | str = False, empty_items: str = "keep"
) -> Callable[[str | None], Sequence[str | None]]:
    """Null is one item."""
    if trim == "ascii":
        from jobgen.runtime.values.java_parsing import JAVA_BLANKS  # which loads `re`

    def items_of(text: str | None) -> Sequence[str | None]:
        if text is None:
            return (None,)
        items = split(text)
        while empty_items == "skip_trailing" and items and not items[-1]:
            items.pop()
        if trim:
            items = [item.strip(JAVA_BLANKS) for item in items] if trim == "ascii" else list(map(str.strip, items))
        return list(filter(None, items)) if empty_items == "skip" else items

    return items_of


def delimited_fields(
    schema: Schema, split: Split, options: ParseOptions = DEFAULT_OPTIONS, ragged: bool = False
) -> Callable[[str | None], list[Any]]:
    readers, width = [text_reader(column, options) for column in schema], len(schema)

    def values_of(text: str | None) -> list[Any]:
        fields: list[Any] = split(text) if text else [text] * width
        if len(fields) != width:
            if not ragged:
                raise BadValue(f"{shown(text)} has {len(fields)} fields, not {width}; `ragged: true` allows that")
            fields += [""] * (width - len(fields))
        return list(map(call, readers, fields))

    return values_of


def regex_fields(
    schema: Schema,
    regex: str | None,
    options: ParseOptions = DEFAULT_OPTIONS,
    matches: str = "all",
    unmatched: str = "bad_row",
) -> Callable[[str | None], list[list[Any]]]:
    """A function that gives the values of each match in a text."""
    from jobgen.runtime.routines._regex import java_regex

    readers, pattern = [text_reader(column, options) for column in schema], java_regex(regex or "")
    if pattern.groups != len(schema):
        raise JobError(f"`regex` needs a group in ( ) for each of the {len(schema)} columns, but has {pattern.groups}")

    def rows_of(text: str | None) -> list[list[Any]]:
        if text is not None:
            found = pattern.finditer(text) if matches == "all" else filter(None, [pattern.search(text)])
            if (rows := [list(map(call, readers, each.groups())) for each in found]) or unmatched == "skip":
                return rows
            if unmatched == "bad_row":
                raise BadValue(f"{shown(text)} does not match {regex}")
        return [[read(None) for read in readers]]

    return rows_of
