"""Talend's text routines. Null gives null unless it says otherwise."""

from __future__ import annotations

from functools import lru_cache

from jobgen.runtime.errors import BadValue
from jobgen.runtime.pure import pure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_BLANKS = "".join(map(chr, range(33)))  # what Java trims: the space and the control characters below it


@pure
def UPCASE(text: str | None) -> str | None:
    return None if text is None else text.upper()


@pure
def DOWNCASE(text: str | None) -> str | None:
    return None if text is None else text.lower()


@pure
def TRIM(text: str | None) -> str | None:
    return None if text is None else text.strip(_BLANKS)


@pure
def FTRIM(text: str | None) -> str | None:
    """Trims the front."""
    return None if text is None else text.lstrip(_BLANKS)


@pure
def BTRIM(text: str | None) -> str | None:
    """Trims the back."""
    return None if text is None else text.rstrip(_BLANKS)


@pure
def LTRIM(text: str | None, characters: str | None = None) -> str | None:
    return text.lstrip(characters or _BLANKS) if text else None


@pure
def RTRIM(text: str | None, characters: str | None = None) -> str | None:
    return text.rstrip(characters or _BLANKS) if text else None


@pure
def DQUOTE(text: str | None) -> str | None:
    return None if text is None else f'"{text}"'


@pure
def SQUOTE(text: str | None) -> str | None:
    return None if text is None else f"'{text}'"


@pure
def LEFT(text: str | None, count: int) -> str | None:
    return None if text is None else text[: _not_negative(count)]


@pure
def RIGHT(text: str | None, count: int) -> str | None:
    return None if text is None else text[max(0, len(text) - _not_negative(count)) :]


@pure
def SUBSTR(text: str | None, start: int, length: int | None = None) -> str | None:
    """`start` counts from 1, or from the end if it is negative."""
    if not text:
        return None
    rest = text[start - 1 if start > 0 else start :]
    return rest if length is None else rest[: max(0, length)]


@pure
def LEN(text: str | None) -> int:
    """-1 for null."""
    return -1 if text is None else len(text)


@pure
def INDEX(text: str | None, part: str | None) -> int:
    """Counts from 0, and is -1 where the part is absent or either is null."""
    return -1 if text is None or part is None else text.find(part)


@pure
def COUNT(text: str | None, part: str | None) -> int:
    """Includes occurrences that overlap."""
    if not (text and part):
        return 0
    count, found = 0, text.find(part)
    while found >= 0:
        count, found = count + 1, text.find(part, found + 1)
    return count


@pure
def CHANGE(text: str | None, regex: str | None, replacement: str | None) -> str | None:
    """Replaces every match of a Java regular expression. In the replacement, $1 is the first group."""
    if text is None or regex is None or replacement is None:
        return text
    return _replacer(regex, replacement)(text)


@lru_cache(maxsize=256)
def _replacer(regex: str, replacement: str) -> Callable[[str], str]:
    from jobgen.runtime.routines._regex import replacer  # an import at each call would take longer than the work

    return replacer(regex, replacement)


@pure
def EREPLACE(text: str | None, regex: str | None, replacement: str | None) -> str | None:
    return CHANGE(text, regex, replacement)


@pure
def LPAD(text: str | None, length: int, padding: str | None = None) -> str | None:
    return _filler(text, length, padding) + text if text and length > 0 else None


@pure
def RPAD(text: str | None, length: int, padding: str | None = None) -> str | None:
    return text + _filler(text, length, padding) if text and length > 0 else None


@pure
def IS_ALPHA(text: str | None) -> bool:
    """Whether the text holds nothing but letters."""
    return text is not None and (text.isalpha() or not text)


@pure
def ALPHA(text: str | None) -> bool:
    """Whether the characters are in sorted order."""
    return text is not None and list(text) == sorted(text)


@pure
def SPACE(count: int) -> str:
    return " " * count


@pure
def STR(character: str, count: int) -> str:
    return character * count


def _filler(text: str, length: int, padding: str | None) -> str:
    missing = max(0, length - len(text))
    return ((padding or " ") * missing)[:missing]


def _not_negative(count: int) -> int:
    if count < 0:
        raise BadValue(f"cannot take {count} characters of a text")
    return count
