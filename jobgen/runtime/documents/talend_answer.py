"""The XML that Talend's tRESTClient makes of an answer in JSON."""

from __future__ import annotations

import json
import re
from html import escape

from jobgen.runtime.documents.json_stream import document_in
from jobgen.runtime.documents.xml_path import NAME
from jobgen.runtime.errors import JobError
from jobgen.runtime.schema import Column
from jobgen.runtime.values.format import column_formatter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DECODER = json.JSONDecoder()
_JAVA_DOUBLES = column_formatter(Column("number", "double"), "java")


def talend_document(answer: str) -> str:
    document = document_in(answer, _DECODER) if answer else None
    if isinstance(document, list):
        document = {"root": document}
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + _elements("root", document)


def java_double(value: float) -> str:
    return str(_JAVA_DOUBLES([value])[0])


def _elements(name: str, value: Any) -> str:
    if not re.fullmatch(NAME, name):
        raise JobError(f"the answer has the name {name!r}, which XML cannot have")
    if isinstance(value, list):
        return "".join(_elements(name, item) for item in value)
    if isinstance(value, dict):
        content = "".join(map(_elements, value, value.values())) or None
    elif isinstance(value, float):
        content = java_double(value)
    else:
        text = value if isinstance(value, str) else json.dumps(value)
        content = None if text == "null" else escape(text, quote=False)
    return f"<{name}/>" if content is None else f"<{name}>{content}</{name}>"
