"""Reads the values at a path of a JSON file one by one, so that the file need not fit in memory."""

from __future__ import annotations

import codecs
import re
from json import JSONDecodeError

from jobgen.runtime.documents.json_path import EVERY
from jobgen.runtime.documents.json_text import json_text
from jobgen.runtime.documents.selection import decoded
from jobgen.runtime.errors import JobError
from jobgen.runtime.files.text import check_encoding
from jobgen.runtime.values.faults import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from json import JSONDecoder
    from typing import Any

    from jobgen.runtime.documents.json_path import Step
    from jobgen.runtime.documents.selection import Read

_CHUNK_BYTES = 1 << 17
_LONGEST_TOKEN = 32  # a fault this near the end of what has been read may only be a token that is cut
_NEXT_LINE = re.compile(r"\r?\n(?=\{)")
_SPACE = re.compile(r"[ \t\r\n]*")


class JsonStream:
    def __init__(self, read: Read, encoding: str, decoder: JSONDecoder) -> None:
        self._read = read
        self._encoding = encoding
        self._decode = codecs.getincrementaldecoder(check_encoding(encoding))().decode
        self._parse = decoder.raw_decode
        self._text, self._at = "", 0
        self._lines_before = self._columns_before = 0
        self._tried_until = 0  # where reading many items at once has been tried
        self._ended = False
        self.lacked: tuple[str, list[str]] | None = None
        self._read_more()
        self._text = self._text.removeprefix("\ufeff")

    def values(self, steps: Sequence[Step]) -> Iterator[list[Any]]:
        """Batches of what the steps find in each document of the file. They are names, then perhaps EVERY.

        A list that is found without EVERY gives its items too.
        """
        for _ in self._document_starts():
            yield from self._below(steps)
            if not steps:
                yield self._whole_lines()

    def documents(self) -> Iterator[Any]:
        return (self._value() for _ in self._document_starts())

    def _document_starts(self) -> Iterator[None]:
        if not self._peek():
            raise EOFError
        while self._peek():
            yield

    def _below(self, steps: Sequence[Step]) -> Iterator[list[Any]]:
        opening, step = self._peek(), steps[0] if steps else EVERY
        if opening == "[" and step is EVERY:
            for _ in self._entries("]"):
                yield self._some_items()
        elif opening == "[":
            for _ in self._entries("]"):
                yield from self._below(steps)
        elif opening == "{" and steps:
            yield from self._members(step, steps[1:])
        elif (value := self._value()) is not None and not steps:
            yield [value]

    def _members(self, step: Step, rest: Sequence[Step]) -> Iterator[list[Any]]:
        names, found = [], step is EVERY
        for _ in self._entries("}"):
            if self._peek() != '"':
                raise self._fault("Expecting property name enclosed in double quotes", self._at)
            name = self._value()
            self._expect(":")
            if step is EVERY:
                yield [self._value()]
            elif name == step:
                found = True
                yield from self._below(rest)
            else:
                names.append(name)
                for _ in self._below(()):
                    pass
        if not found:
            self.lacked = self.lacked or (str(step), names)

    def _entries(self, closing: str) -> Iterator[None]:
        """Stops at each entry of the list or object that starts here."""
        self._at += 1
        if self._peek() == closing:
            self._at += 1
            return
        yield
        while self._expect("," + closing) == ",":
            yield

    def _some_items(self) -> list[Any]:
        """The next item of a list and, in one call of the parser, the objects after it that have been read whole."""
        items = [self._value()]
        text, start = self._text, self._at + 1
        if text[start - 1 : start] == "," and start > self._tried_until:
            # The first name of an item tells the start of one from the start of most objects inside it.
            self._tried_until = len(text)
            end = text.rfind("," + text[start : text.find(":", start) + 1], start)
            try:
                more, stop = self._parse(f"[{text[start:end]}]") if end > start else ([], 0)
            except (ValueError, RecursionError):
                return items  # that was no item's start, or one of them is at fault
            if more:
                items, self._at = items + more, start + stop - 2
        return items

    def _whole_lines(self) -> list[Any]:
        """The objects that follow in JSON Lines, as far as they have been read."""
        objects, text, parse = [], self._text, self._parse
        try:
            while gap := _NEXT_LINE.match(text, self._at):
                value, self._at = parse(text, gap.end())
                objects.append(value)
        except (ValueError, RecursionError):
            pass  # it is cut, or at fault; the careful way finds out which
        return objects

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = self._parse(self._text, self._at)
                if self._ended or end + _LONGEST_TOKEN < len(self._text):
                    self._at = end
                    return value
            except JSONDecodeError as error:
                may_be_cut = error.pos + _LONGEST_TOKEN > len(self._text) or error.msg.startswith("Unterminated")
                if self._ended or not may_be_cut:
                    raise self._fault(error.msg, error.pos) from None
            except (ValueError, RecursionError):
                raise self._fault("Too long a number or too deep a nesting in the value", self._at) from None
            self._read_more()

    def _expect(self, marks: str) -> str:
        mark = self._peek()
        if not mark or mark not in marks:
            raise self._fault(f"Expecting {marks[0]!r} delimiter", self._at)
        self._at += 1
        return mark

    def _peek(self) -> str:
        """The next character that is no space, or nothing at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or self._ended:
                return self._text[self._at : self._at + 1]
            self._read_more()

    def _read_more(self) -> None:
        self._lines_before, self._columns_before = self._position(self._at)
        self._text, self._at, self._tried_until = self._text[self._at :], 0, 0
        data = self._read(max(_CHUNK_BYTES, 3 * len(self._text)))  # a long value is not parsed once for each chunk
        self._ended = not data
        self._text += decoded(self._decode, data, self._encoding)

    def _position(self, at: int) -> tuple[int, int]:
        line_start = self._text.rfind("\n", 0, at) + 1
        return self._lines_before + self._text.count("\n", 0, at), at - line_start + self._columns_before * (
            not line_start
        )

    def _fault(self, reason: str, at: int) -> JobError:
        line, column = self._position(at)
        return not_json(reason, line + 1, column + 1, self._text[at:])


def not_json(reason: str, line: int, column: int, rest: str) -> JobError:
    """`rest` is the text from the fault on."""
    place = f"line {line}, column {column}"
    if not rest or reason.startswith("Unterminated"):
        return JobError(f"the JSON is cut short ({place})")
    found = shown(rest[:_LONGEST_TOKEN].partition("\n")[0] or rest[0])
    return JobError(
        f"is not JSON: {reason[0].lower()}{reason[1:].removesuffix(' at')} at {place}, where it has {found}"
    )


def document_in(value: Any, decoder: JSONDecoder) -> Any:
    """The JSON that a column holds."""
    try:
        text = value.decode() if isinstance(value, bytes) else value if isinstance(value, str) else json_text(value)
        return decoder.decode(text.removeprefix("\ufeff"))
    except JSONDecodeError as error:
        raise not_json(error.msg, error.lineno, error.colno, error.doc[error.pos :]) from None
    except (ValueError, RecursionError) as error:
        raise JobError(f"is not JSON: {error}") from None
