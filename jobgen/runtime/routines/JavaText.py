"""Apache Commons' StringUtils, and Talend's rarer text routines, for imported jobs. Null gives null or false."""

from __future__ import annotations

from jobgen.runtime.pure import pure
from jobgen.runtime.routines import Java
from jobgen.runtime.routines._java_errors import IllegalArgumentException


@pure
def leftPad(text: str | None, length: int, padding: str | None = " ") -> str | None:
    return None if text is None else _filler(text, length, padding) + text


@pure
def rightPad(text: str | None, length: int, padding: str | None = " ") -> str | None:
    return None if text is None else text + _filler(text, length, padding)


def _filler(text: str, length: int, padding: str | None) -> str:
    return ((padding or " ") * length)[: max(0, length - len(text))]


@pure
def capitalize(text: str | None) -> str | None:
    return text and (text[0].title() if len(text[0].title()) == 1 else text[0]) + text[1:]


@pure
def uncapitalize(text: str | None) -> str | None:
    return text and text[0].lower()[0] + text[1:]


@pure
def swapCase(text: str | None) -> str | None:
    return text and "".join(Java.upperChar(each) if each.islower() else each.lower()[0] for each in text)


@pure
def reverse(text: str | None) -> str | None:
    return text and text[::-1]


@pure
def unlessBlank(text: str | None) -> str | None:
    return None if Java.isBlank(text or "") else text


@pure
def rotate(text: str | None, shift: int) -> str | None:
    return text and text[-shift % len(text) :] + text[: -shift % len(text)]


@pure
def repeat(text: str | None, count: int, separator: str | None = None) -> str | None:
    return None if text is None else (separator or "").join([text] * count)


@pure
def substring(text: str | None, start: int, end: int | None = None) -> str | None:
    return text and text[start:end]


@pure
def right(text: str | None, count: int) -> str | None:
    return text and text[max(0, len(text) - count) :]


@pure
def substringBefore(text: str | None, separator: str | None, last: bool = False) -> str | None:
    if not text or separator is None or (last and not separator) or separator not in text:
        return text
    return text[: text.rfind(separator) if last else text.find(separator)]


@pure
def substringAfter(text: str | None, separator: str | None, last: bool = False) -> str | None:
    if not text or separator is None or separator not in text:
        return text and ""
    return text[(text.rfind(separator) if last else text.find(separator)) + len(separator) :]


@pure
def substringBetween(text: str | None, start: str | None, end: str | None) -> str | None:
    if text is None or start is None or end is None or start not in text:
        return None
    rest = text[text.find(start) + len(start) :]
    return rest[: rest.find(end)] if end in rest else None


@pure
def replace(text: str | None, old: str | None, new: str | None) -> str | None:
    return text.replace(old, new) if text and old and new is not None else text


@pure
def countMatches(text: str | None, part: str | None) -> int:
    return text.count(part) if text and part else 0


@pure
def stripStart(text: str | None, characters: str | None) -> str | None:
    return text and (Java.strip(text, str.lstrip) if characters is None else text.lstrip(characters))


@pure
def stripEnd(text: str | None, characters: str | None) -> str | None:
    return text and (Java.strip(text, str.rstrip) if characters is None else text.rstrip(characters))


@pure
def deleteWhitespace(text: str | None) -> str | None:
    return text and "".join(each for each in text if not Java.isBlank(each))


@pure
def contains(text: str | None, part: str | None) -> bool:
    return text is not None and part is not None and part in text


@pure
def startsWith(text: str | None, part: str | None) -> bool:
    return text is part if text is None or part is None else text.startswith(part)


@pure
def endsWith(text: str | None, part: str | None) -> bool:
    return text is part if text is None or part is None else text.endswith(part)


@pure
def equalsIgnoreCase(text: str | None, other: str | None) -> bool:
    return other is None if text is None else Java.equalsIgnoreCase(text, other)


@pure
def INSTR(text: str | None, part: str | None, start: int | None, occurrence: int | None) -> int | None:
    """As in Talend, a forward search counts from `start`, and text of one character gives null."""
    if not text or not part or len(text) == 1:
        return None
    if occurrence is not None and occurrence <= 0:
        raise IllegalArgumentException("the occurrence must be above 0")
    start, found, position = start or 1, 0, 0
    text = Java.substring(text, 0, len(text) + start + 1) if start < 0 else Java.substring(text, start - 1)
    for _ in range(occurrence or 1):
        if not (found := (text.rfind(part) if start < 0 else text.find(part)) + 1):
            return 0
        text, position = (text[: found - 1], found) if start < 0 else (text[found:], position + found)
    return position


@pure
def TO_CHAR(number: object) -> str | None:
    """A number with no exponent, unless it is zero or far from 1."""
    if number is None:
        return None
    exact = Java.parseDecimal(Java.text(number))
    return f"{exact:f}" if Java.parseDecimal("1e-16") < abs(exact) < 10**16 else Java.text(number)
