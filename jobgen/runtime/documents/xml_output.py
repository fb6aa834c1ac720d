"""Rows as XML elements."""

from __future__ import annotations

import os
import re
from itertools import repeat

from jobgen.runtime.documents.output import Markup, column_texts
from jobgen.runtime.errors import JobError
from jobgen.runtime.values.batch import around_nulls
from jobgen.runtime.values.faults import bad_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

    from jobgen.runtime.schema import Column, Schema
    from jobgen.runtime.values.batch import ColumnFunction

_FORBIDDEN = re.compile("[\0-\b\v\f\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# A parser would turn a bare CR into LF and, in an attribute, a tab or line break into a space.
IN_TEXT = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
IN_ATTRIBUTE = IN_TEXT | {'"': "&quot;", "\n": "&#10;", "\t": "&#9;"}
_AS_TALEND = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "'": "&apos;", '"': "&quot;"}


class XmlMarkup(Markup):
    errors = "xmlcharrefreplace"
    _level, _newline = "  ", "\n"

    def __init__(
        self,
        schema: Schema,
        *,
        root: Sequence[str] = ("root",),
        row: str = "row",
        attributes: Sequence[str] = (),
        group_by: Mapping[str, str] | None = None,
        namespace: str | None = None,
        nulls: str = "omit",
        date_pattern: str | None = None,
    ) -> None:
        self.schema = schema
        self._root, self._row, self._namespace = root, row, namespace
        groups, places = group_by or {}, {column.name: place for place, column in enumerate(schema)}
        self._groups = [places[name] for name in groups]
        self._attributes = [places[name] for name in places if name in attributes]
        self._elements = [places[name] for name in places if name not in attributes and name not in groups]
        self._open_groups: Sequence[str] = ()
        self._indent = self._level * (len(root) + len(groups))
        self._spellers, self._nulls = [], []
        for place, column in enumerate(schema):
            name, is_element = groups.get(column.name, column.stored_name), place in self._elements
            element = f"{self._indent}{self._level}<{name}>", f"</{name}>{self._newline}"
            before, after = element if is_element else (f' {name}="', '"')
            texts = column_texts(column, schema, date_pattern)
            self._spellers.append(self._speller(column, texts, before, after, is_element))
            self._nulls.append(before + after if nulls == "empty" else "")

    def _speller(
        self, column: Column, texts: ColumnFunction, before: str, after: str, is_element: bool
    ) -> ColumnFunction:
        return escaping_speller(column, texts, before, after, IN_TEXT if is_element else IN_ATTRIBUTE)

    def head(self, encoding: str) -> str:
        names = (*self._root, self._row, *(column.stored_name for column in self.schema))
        lines = [f"{self._level * depth}<{tag}>{self._newline}" for depth, tag in enumerate(self._root)]
        if self._namespace:
            uri = self._namespace.translate(str.maketrans(IN_ATTRIBUTE))
            lines[0] = f'<{self._root[0]} xmlns="{uri}">{self._newline}'
        return declaration(encoding, names) + self._newline + "".join(lines)

    def rows(self, columns: Sequence[Sequence[Any]], is_first: bool) -> str:
        texts = list(map(around_nulls, self._spellers, columns, self._nulls))
        if is_first:
            self._open_groups = ()
        parts: list[Any] = [repeat(f"{self._indent}<{self._row}", len(columns[0]))]
        parts += [texts[place] for place in self._attributes]
        if self._elements:
            parts += [repeat(">" + self._newline), *(texts[place] for place in self._elements)]
        parts.append(repeat(f"{self._indent}</{self._row}>{self._newline}" if self._elements else "/>" + self._newline))
        if self._groups:
            parts.insert(0, map(self._enter, zip(*(texts[place] for place in self._groups), strict=True)))
        return "".join(map("".join, zip(*parts, strict=False)))

    def _enter(self, groups: Sequence[str]) -> str:
        """Ends the groups that a row is no longer in, and starts its own."""
        if groups == self._open_groups:
            return ""
        pairs = enumerate(zip(groups, self._open_groups, strict=False))
        kept = next((level for level, (new, old) in pairs if new != old), 0)
        text, self._open_groups = self._leave(kept), groups
        starts = (f"{self._group_tag(level, '<')}{groups[level]}>" for level in range(kept, len(groups)))
        return text + "".join(start + self._newline for start in starts)

    def _leave(self, kept: int) -> str:
        return "".join(
            self._group_tag(level, "</") + ">" + self._newline
            for level in reversed(range(kept, len(self._open_groups)))
        )

    def _group_tag(self, level: int, start: str) -> str:
        return f"{self._level * (len(self._root) + level)}{start}{self.schema[self._groups[level]].stored_name}"

    def tail(self) -> str:
        return self._leave(0) + "".join(
            f"{self._level * at}</{tag}>{self._newline}" for at, tag in reversed(list(enumerate(self._root)))
        )


class TalendXmlMarkup(XmlMarkup):
    """Byte for byte as Talend writes it: with no indent, and with an element's CDATA section left as it is."""

    _level, _newline = "", os.linesep

    def _speller(
        self, column: Column, texts: ColumnFunction, before: str, after: str, is_element: bool
    ) -> ColumnFunction:
        from jobgen.runtime.values.format import column_formatter

        spell = column_formatter(column, "java") if column.type in ("float", "double") else texts
        table = str.maketrans(_AS_TALEND)

        def escaped(values: Sequence[Any]) -> list[str]:
            return [text if is_element and is_cdata(text) else text.translate(table) for text in spell(values)]

        return escaping_speller(column, escaped, before, after, {})


def declaration(encoding: str, names: Iterable[str]) -> str:
    """A name cannot be written with references, so the encoding must have all of its characters."""
    for name in names:
        if name.encode(encoding, "replace").decode(encoding) != name:
            raise JobError(f"the name {name} has a character that {encoding} lacks; see `encoding`")
    declared = encoding.upper().replace("_", "-").removesuffix("-SIG").replace("UTF8", "UTF-8")
    return f'<?xml version="1.0" encoding="{declared}"?>'


def is_cdata(text: str) -> bool:
    """One section, and nothing after it that could be markup."""
    return text.startswith("<![CDATA[") and text.find("]]>") == len(text) - 3


def escaping_speller(
    column: Column, spell: ColumnFunction, before: str, after: str, escapes: dict[str, str]
) -> ColumnFunction:
    table = str.maketrans(escapes)

    def speller(values: Sequence[Any]) -> Sequence[str]:
        texts = spell(values)
        joined = "".join(texts)
        if not joined.isprintable() and (found := _FORBIDDEN.search(joined)):
            value = next(text for text in texts if found[0] in text)
            raise bad_value(column, value, f"has the character {found[0]!r}, which XML cannot hold")
        if any(mark in joined for mark in escapes):
            texts = [text.translate(table) for text in texts]
        return [f"{before}{text}{after}" for text in texts]

    return speller
