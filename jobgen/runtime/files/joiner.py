"""Turns rows into delimited text, a column at a time."""

from __future__ import annotations

from operator import call

from jobgen.runtime import log
from jobgen.runtime.files.marks import check_marks
from jobgen.runtime.rows import columns_of
from jobgen.runtime.values.batch import Memo, around_nulls, interleaved, memo_entries
from jobgen.runtime.values.format import column_formatter
from jobgen.runtime.values.numerals import NUMBER_TYPES, respelled
from jobgen.runtime.values.spelled import or_spelled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from jobgen.runtime.rows import Row
    from jobgen.runtime.schema import Column, Schema
    from jobgen.runtime.values.batch import ColumnFunction

_TEXT_TYPES = ("string", "object", "bytes")
_PLAIN_MARKS = frozenset(',;|\t\r\n"\\')  # no number, boolean or ISO date holds one
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Joiner:
    """The arguments are named as the YAML settings are."""

    def __init__(
        self,
        schema: Schema,
        *,
        separator: str = ",",
        row_separator: str = "\n",
        quoting: str = "needed",
        quote: str = '"',
        escape: str | None = None,
        null_text: str = "",
        date_pattern: str | None = None,
        decimal_separator: str = ".",
        thousands_separator: str = "",
        java_doubles: bool = False,
        guard_formulas: bool = False,
    ) -> None:
        check_marks(separator or "", row_separator or "", quote)
        self.separator = separator
        self.row_separator = row_separator
        self.quote = quote
        self._schema = schema
        self._quoting = "all" if quoting == "values" else quoting
        self._quotes_names = quoting == "all"
        self._escape = None if escape == quote else escape
        self._null_text = null_text
        self._date_pattern = date_pattern
        self._number_marks = decimal_separator, thousands_separator
        self._style = "java" if java_doubles else "file"
        self._guard_formulas = guard_formulas
        self._needing_quotes = {separator, row_separator, quote, self._escape or quote, "\n", "\r"}
        # At a value's edge, part of a long separator would run together with the real one.
        self._edges = "".join(mark for mark in (separator, row_separator) if len(mark) > 1) + "\ufeff"
        self._marks = set("".join(self._needing_quotes) + self._edges)
        self.has_warned = False
        self._gaps = ["", *[separator] * (len(schema) - 1), row_separator]
        self._writers = list(map(self._column_writer, schema))

    def header(self) -> str:
        names = [column.stored_name for column in self._schema]
        names = names if self._quoting == "none" else self._quoted(names, is_header=True)
        return self.separator.join(names) + self.row_separator

    def text(self, rows: Sequence[Row]) -> str:
        """The lines of numbered rows."""
        return interleaved(self._gaps, list(map(call, self._writers, columns_of(rows))))

    def _formatter(self, column: Column, null: str | None) -> ColumnFunction:
        return or_spelled(column, column_formatter(column, self._style, null, memo_entries(len(self._schema))), null)

    def _column_writer(self, column: Column) -> ColumnFunction:
        if column.type in ("date", "datetime") and not column.pattern:
            column = column.replace(pattern=self._date_pattern)
        entries, null = memo_entries(len(self._schema)), self._null_text
        is_respelled = column.type in NUMBER_TYPES and self._number_marks != (".", "")
        is_plain = not (column.type in _TEXT_TYPES or column.pattern or is_respelled or self._quoting == "all")
        if is_plain and self._marks - {"\ufeff"} <= _PLAIN_MARKS:
            return self._formatter(column, null)
        format_column = self._formatter(column, None)
        if not null and self._quoting == "all":
            null = self.quote * 2
        quote_each = Memo(self._quoted, entries)
        guards = self._guard_formulas and column.type in _TEXT_TYPES

        def finish(texts: Sequence[str]) -> Sequence[str]:
            if is_respelled:
                texts = [respelled(text, *self._number_marks) for text in texts]
            joined = "".join(texts)
            if guards:
                texts = ["'" + text if text.startswith(_FORMULA_STARTS) else text for text in texts]
            if self._quoting == "none":
                self._warn_if_split(column, joined)
            elif self._quoting == "all" or guards or any(mark in joined for mark in self._marks):
                return quote_each(texts)
            return texts

        def write(values: Sequence[Any]) -> Sequence[str]:
            if column.type == "string":
                try:
                    return finish(values if null or all(values) else [value or "" for value in values])
                except TypeError:
                    pass  # a null, or a value that is not text
            texts = format_column(values)
            return finish(texts) if all(texts) else around_nulls(finish, texts, null)

        return write

    def _quoted(self, texts: Sequence[str], is_header: bool = False) -> list[str]:
        quote, escape, edges = self.quote, self._escape, self._edges
        if self._quotes_names if is_header else self._quoting == "all":
            needing = set(texts)
        else:
            needing = {text for text in texts if text.strip(edges) != text}
            joined = "".join(texts)
            for mark in self._needing_quotes:
                if mark in joined:
                    needing.update([text for text in texts if mark in text])
        quoted_quote = (escape or quote) + quote
        return [
            f"{quote}{(text.replace(escape, escape * 2) if escape else text).replace(quote, quoted_quote)}{quote}"
            if text in needing
            else text
            for text in texts
        ]

    def _warn_if_split(self, column: Column, text: str) -> None:
        if not self.has_warned and len(self._schema) > 1 and (self.separator in text or self.row_separator in text):
            self.has_warned = True
            log.warn(f"A value of {column.name} holds a separator and quoting is none, so its row will not read back")
