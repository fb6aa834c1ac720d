"""Reads JSON with no loop, as Talend can: each column's path finds a list, and a row takes one value of each."""

from __future__ import annotations

from itertools import zip_longest
from json import JSONDecoder
from json.encoder import encode_basestring

from jobgen.runtime.documents.json_output import escaped_as_talend
from jobgen.runtime.documents.json_path import EVERY
from jobgen.runtime.documents.json_rows import JsonRows
from jobgen.runtime.documents.json_stream import JsonStream, document_in
from jobgen.runtime.documents.json_text import json_text
from jobgen.runtime.documents.selection import MISSING
from jobgen.runtime.documents.talend_answer import java_double
from jobgen.runtime.errors import JobError
from jobgen.runtime.rowwork.hash_order import in_hash_order

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

    from jobgen.runtime.documents.json_path import Step
    from jobgen.runtime.documents.selection import Fields, Read
    from jobgen.runtime.schema import Schema

_DECODER = JSONDecoder()


class JsonLists(JsonRows):
    def __init__(self, schema: Schema, loop: str = "$", *, paths: Mapping[str, str] | None = None) -> None:
        super().__init__(schema, loop, paths=paths)
        if harder := [path.text for path in self._paths if path.search or path.climbs]:
            raise JobError(f"with `read_by: lists`, {harder[0]} may only have names, indexes and *")

    def from_file(self, read: Read, encoding: str | None) -> Iterator[Fields]:
        return filter(None, map(self._rows_of, JsonStream(read, encoding or "utf-8", _DECODER).documents()))

    def from_value(self, value: Any) -> Fields | None:
        return self._rows_of(document_in(value, _DECODER))

    def _rows_of(self, document: Any) -> Fields | None:
        lists = []
        for path in self._paths:
            found = [document]
            for step in path.steps:
                found = [each for value in found for each in _below(value, step)]
            lists.append([each if each is None or isinstance(each, str) else _text(each) for each in found])
        if not any(lists):
            return None
        return self.noted(list(zip(*zip_longest(*lists, fillvalue=MISSING), strict=True)), document)


def _names(members: dict[str, Any]) -> list[str]:
    return in_hash_order(list(members), ["string"], alone=True)


def _below(value: Any, step: Step) -> list[Any]:
    if isinstance(value, dict):
        return [value[name] for name in (_names(value) if step is EVERY else [step]) if name in value]
    if not isinstance(value, list) or isinstance(step, str):
        return []
    return value if step is None else value[step : step + 1 or None]


def _text(value: Any) -> str:
    if isinstance(value, str):
        return escaped_as_talend(encode_basestring(value))
    if isinstance(value, dict):
        return "{" + ",".join(f"{_text(name)}:{_text(value[name])}" for name in _names(value)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_text, value)) + "]"
    if isinstance(value, float):  # it has been through JavaScript, where 2.0 is 2
        return str(int(value)) if value.is_integer() and abs(value) < 1e21 else java_double(value)
    return json_text(value)
