"""Talend's routines for XML text, accents, padding and random text. Null gives null."""

from __future__ import annotations

from functools import cache
from os import urandom

from jobgen.runtime.pure import pure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_ALPHANUMERIC_BYTES = (bytes(filter(lambda code: bytes([code]).isalnum(), range(128))) * 5)[:256]
_SURPLUS_BYTES = bytes(range(4 * 62, 256))  # which would make some characters likelier than others
_PLAIN_LATIN_1 = "AAAAAA?CEEEEIIIIDNOOOOO*0UUUUY_Baaaaaa?ceeeeiiiidnooooo/0uuuuy_y"
_ACCENTS = dict(enumerate(_PLAIN_LATIN_1, ord("À"))) | {ord("Æ"): "AE", ord("æ"): "ae"}


@pure
def replaceSpecialCharForXML(text: str | None) -> str | None:
    if text is None:
        return None
    tagless = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return tagless.replace("'", "&apos;").replace('"', "&quot;")


@pure
def checkCDATAForXML(text: str | None) -> str | None:
    """Escapes the text, unless it is a CDATA section."""
    return text if text and text.startswith("<![CDATA[") and text.endswith("]]>") else replaceSpecialCharForXML(text)


@pure
def removeAccents(text: str | None) -> str | None:
    """Covers À to ÿ only, and as Talend does: Ø gives 0 and ß gives B."""
    return text if text is None or text.isascii() else text.translate(_ACCENTS)


@pure
def talendTrim(text: str | None, padding: str, align: int) -> str | None:
    """A positive `align` strips the front, a negative one the back, and 0 both."""
    if text is None:
        return None
    text = text.lstrip(padding) if align >= 0 else text
    return text.rstrip(padding) if align <= 0 else text


@pure
def addEscapeChars(text: str | None, escape: str) -> str | None:
    """Puts `escape` before each character that is not a letter, a digit, an underscore or white space."""
    return text and "".join(each if each.isalnum() or each.isspace() or each == "_" else escape + each for each in text)


@pure
def unionString(separator: str, *values: object) -> str:
    """Joins the values as Java writes them, so null is the word null."""
    as_text = _java_formatter()
    return separator.join(["null" if value is None else as_text(value) for value in values])


@cache
def _java_formatter() -> Callable[[object], str]:
    from jobgen.runtime.schema import Column
    from jobgen.runtime.values.format import formatter

    return formatter(Column("value", "object"), "java")


@pure
def getAsciiRandomString(length: int) -> str:
    """Random letters and digits."""
    text = b""
    while len(text) < length:
        text += urandom(length + 4).translate(_ALPHANUMERIC_BYTES, _SURPLUS_BYTES)
    return text[:length].decode()
