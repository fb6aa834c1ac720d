"""Rows as JSON objects."""

from __future__ import annotations

from itertools import repeat
from json.encoder import encode_basestring

from jobgen.runtime.documents.json_text import json_text
from jobgen.runtime.documents.output import Markup, column_texts
from jobgen.runtime.values.batch import around_nulls, interleaved
from jobgen.runtime.values.faults import bad_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from re import Match
    from typing import Any

    from jobgen.runtime.schema import Column, Schema
    from jobgen.runtime.values.batch import ColumnFunction

_ESCAPED_BY_TALEND = r"\\u....|\\.|[/\x7f-\x9f\u2000-\u20ff]"
_UNQUOTED = ("integer", "long", "float", "double", "decimal", "boolean")


class JsonMarkup(Markup):
    errors = "backslashreplace"  # UTF-8 lacks only halves of characters, whose escape is the same in JSON

    def __init__(
        self,
        schema: Schema,
        *,
        lines: bool = False,
        root: str | None = None,
        nulls: str = "write",
        date_pattern: str | None = None,
    ) -> None:
        self.schema = schema
        self._lines = lines
        self._root = root
        self._omits_nulls = nulls == "omit"
        self._keys = [encode_basestring(column.stored_name) + ":" for column in schema]
        self._spellers = [_speller(column, column_texts(column, schema, date_pattern)) for column in schema]

    def head(self, encoding: str) -> str:
        return "" if self._lines else "[" if self._root is None else f"{{{encode_basestring(self._root)}:["

    def rows(self, columns: Sequence[Sequence[Any]], is_first: bool) -> str:
        texts = list(map(around_nulls, self._spellers, columns, repeat("null")))
        start, end = ("{", "}\n") if self._lines else (",\n{", "}")
        if self._omits_nulls:
            text = interleaved([start, end], [list(map(self._without_nulls, zip(*texts, strict=True)))])
        else:
            text = interleaved([start + self._keys[0], *("," + key for key in self._keys[1:]), end], texts)
        return text.removeprefix(",") if is_first else text

    def _without_nulls(self, texts: Sequence[str]) -> str:
        return ",".join([key + text for key, text in zip(self._keys, texts, strict=True) if text != "null"])

    def tail(self) -> str:
        return "" if self._lines else "\n]\n" if self._root is None else "\n]}\n"


class TalendJsonMarkup(JsonMarkup):
    """Byte for byte as Talend writes it: on one line, with the names in a Java hash table's order."""

    def __init__(self, schema: Schema, *, root: str | None = None, date_pattern: str | None = None) -> None:
        from jobgen.runtime.rowwork.hash_order import in_hash_order
        from jobgen.runtime.values.format import column_formatter

        super().__init__(schema, root=root, date_pattern=date_pattern)
        names = [column.stored_name for column in schema]
        self._order = list(map(names.index, in_hash_order(names, ["string"], alone=True)))
        self._template = "{" + ",".join(self._keys[at].replace("%", "%%") + "%s" for at in self._order) + "}"
        for at, column in enumerate(schema):
            if column.type in ("float", "double"):
                self._spellers[at] = column_formatter(column, "java")

    def rows(self, columns: Sequence[Sequence[Any]], is_first: bool) -> str:
        rows = zip(*(around_nulls(self._spellers[at], columns[at], "null") for at in self._order), strict=True)
        text = ("" if is_first else ",") + ",".join(map(self._template.__mod__, rows))
        return escaped_as_talend(text)

    def tail(self) -> str:
        return super().tail().replace("\n", "")


def escaped_as_talend(json: str) -> str:
    import re

    return re.sub(_ESCAPED_BY_TALEND, _as_talend_escapes, json)


def _as_talend_escapes(found: Match[str]) -> str:
    text = found[0]
    if len(text) > 1:  # an escape already, whose digits Talend writes in upper case
        return text[:2] + text[2:].upper()
    return "\\/" if text == "/" else f"\\u{ord(text):04X}"


def _speller(column: Column, texts: ColumnFunction) -> ColumnFunction:
    def nested(value: Any) -> str:
        try:
            return json_text(value)
        except ValueError as error:
            raise bad_value(column, value, f"cannot be written: {error}") from None
        except RecursionError:
            raise bad_value(column, "...", "holds itself, or is nested too deeply") from None

    if column.type == "object":
        return lambda values: list(map(nested, values))
    return texts if column.type in _UNQUOTED else lambda values: list(map(encode_basestring, texts(values)))
