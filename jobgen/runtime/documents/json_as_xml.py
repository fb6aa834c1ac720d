"""Picks rows and fields from JSON by XPath: a name is an element, once for each item if it holds a list."""

from __future__ import annotations

import re
from html import escape
from json import JSONDecoder

from jobgen.runtime.documents.json_stream import JsonStream, document_in
from jobgen.runtime.documents.json_text import json_text
from jobgen.runtime.documents.xml_path import NAME
from jobgen.runtime.documents.xml_rows import XmlRows
from jobgen.runtime.errors import JobError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

    from jobgen.runtime.documents.selection import Fields, Read
    from jobgen.runtime.schema import Schema

_DECODER = JSONDecoder(parse_float=str.encode, parse_constant=str.encode)
_is_name = re.compile(NAME).fullmatch


class JsonAsXmlRows(XmlRows):
    def __init__(
        self, schema: Schema, loop: str, *, paths: Mapping[str, str] | None = None, several: str = "refuse"
    ) -> None:
        if not loop.startswith("/"):
            raise JobError(f"{loop!r} is not an XPath from the root; an example is /orders/lines")
        paths = {name: _from_top(path) for name, path in (paths or {}).items()}
        super().__init__(schema, _from_top(loop), paths=paths, several=several)
        self.loop = loop

    def from_file(self, read: Read, encoding: str | None) -> Iterator[Fields]:
        documents = JsonStream(read, encoding or "utf-8", _DECODER).documents()
        return filter(None, map(self._rows_of, documents))

    def from_value(self, value: Any) -> Fields | None:
        return self._rows_of(document_in(value, _DECODER))

    def _rows_of(self, document: Any) -> Fields | None:
        try:
            markup = f"<root>{_elements('object', document)}</root>"
        except RecursionError:
            raise JobError("is nested too deeply") from None
        return super().from_value(markup)

    def _content(self, element: Any, as_xml: bool = False) -> Any:
        """An object has no text but its own."""
        return element.text or ""


def _from_top(path: str) -> str:
    return f"/root/object{path}".removesuffix("/") if path.startswith("/") else path


def _elements(name: str, value: Any) -> str:
    if isinstance(value, list):
        return "".join(_elements(name, item) for item in value)
    if not isinstance(value, dict):
        return f"<{name}>{_text(value)}</{name}>"
    attributes = "".join(
        f' {key[1:]}="{_text(item)}"' for key, item in value.items() if key[:1] == "@" and _is_name(key[1:])
    )
    children = "".join(_elements(key, item) for key, item in value.items() if _is_name(key))
    return f"<{name}{attributes}>{_text(value.get('$'))}{children}</{name}>"


def _text(value: Any) -> str:
    return "" if value is None else escape(value if isinstance(value, str) else json_text(value, parsed=True))
