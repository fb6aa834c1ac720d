"""Java's .properties format, in which an export keeps each context's values."""

from __future__ import annotations

import os

from jobgen.runtime.errors import JobError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

NULL = "<TALEND_NULL>"
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")  # what Notepad calls Unicode
_BLANKS = " \t\f"
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_ESCAPES = {"\\": "\\\\"} | {control: "\\" + letter for letter, control in _CONTROLS.items()}
_BACKSLASH_HINT = "write each backslash twice, or use / in a path"


def read_properties(path: str | os.PathLike[str], encoding: str = "utf-8") -> dict[str, str]:
    """The file's keys and values. Where Java would drop or decode a backslash that a person meant, this refuses."""
    # Talend writes values in ASCII but comments in Latin-1, so only values must decode.
    with open(path, "rb") as file:
        data = file.read()
    try:
        text = data.decode("utf-16" if data[:2] in _UTF_16_MARKS else encoding, "surrogateescape")
    except UnicodeError as error:
        raise JobError(f"{os.path.abspath(path)} is damaged {error.args[0]} text; save the file as UTF-8") from None
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    values = {}
    for number, entry in _entries(lines):
        try:
            entry.encode()
            key, value = _split(entry)
            if value[:1].isalpha() and value[1:3] == ":\\" and value[3:4] != "\\":
                raise ValueError(f"the value of {key} is a Windows path; {_BACKSLASH_HINT}")
            values[_unescape(key)] = _unescape(value)
        except ValueError as error:
            reason = "this is not UTF-8 text; save the file as UTF-8" if isinstance(error, UnicodeError) else error
            raise JobError(f"{os.path.abspath(path)}, line {number}: {reason}") from None
    return values


def properties_text(values: Mapping[str, str | None], comments: Mapping[str, str], header: str) -> str:
    """A file in ASCII that Java reads too. `comments` go above their keys, and None is written as Talend's null."""
    lines = _comment(header)
    for key, value in values.items():
        if comment := _comment(comments.get(key, "")):
            lines += ["", *comment]
        text = NULL if value is None else _escape(value)
        if text[:1] == " ":
            text = "\\" + text
        elif text[1:3] == ":\\":
            text = text[0] + "\\" + text[1:]
        lines.append(f"{_escape(key, also=' =:#!')}={text}")
    return "".join(line + "\n" for line in lines)


def _entries(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Each entry with the number of its first line; continued lines are joined."""
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        entry = line.lstrip(_BLANKS)
        if entry and entry[0] not in "#!":
            while (len(entry) - len(entry.rstrip("\\"))) % 2:
                entry = entry[:-1] + next(numbered, (0, ""))[1].lstrip(_BLANKS)
            yield number, entry


def _split(entry: str) -> tuple[str, str]:
    key, equals, value = entry.partition("=")
    if equals and key.replace(".", "_").isidentifier():
        return key, value.lstrip(_BLANKS)
    end = 0
    while end < len(entry) and entry[end] not in "=:" + _BLANKS:
        end += 2 if entry[end] == "\\" else 1
    rest = entry[end:].lstrip(_BLANKS)
    return entry[:end], rest[1:].lstrip(_BLANKS) if rest.startswith(("=", ":")) else rest


def _unescape(text: str) -> str:
    if "\\" not in text:
        return text
    parts = []
    while text:
        plain, _, text = text.partition("\\")
        letter, text = text[:1], text[1:]
        if letter == "u" and len(text) >= 4 and not text[:4].strip("0123456789abcdefABCDEF"):
            letter, text = chr(int(text[:4], 16)), text[4:]
        elif letter in _CONTROLS:
            letter = _CONTROLS[letter]
        elif letter and letter not in "\\ =:#!\"'":
            raise ValueError(f"a backslash here starts no escape; {_BACKSLASH_HINT}")
        parts += [plain, letter]
    # Java escapes a character beyond U+FFFF as two halves.
    return "".join(parts).encode("utf-16-le", "surrogatepass").decode("utf-16-le")


def _escape(text: str, also: str = "") -> str:
    return "".join("\\" + each if each in also else _ESCAPES.get(each) or _in_ascii(each) for each in text)


def _in_ascii(character: str) -> str:
    if " " <= character <= "~":
        return character
    return "\\u" + character.encode("utf-16-be").hex(" ", 2).upper().replace(" ", "\\u")


def _comment(text: str) -> list[str]:
    return [("# " + "".join(map(_in_ascii, line))).rstrip() for line in text.splitlines()]
