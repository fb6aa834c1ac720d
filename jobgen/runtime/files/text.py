"""Bytes to text, in chunks of whole lines."""

from __future__ import annotations

import codecs

from jobgen.runtime.errors import JobError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

CHUNK_BYTES = 1 << 16
MAX_ROW_CHARACTERS = 32_000_000
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_CONTAINER_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class TextFault(JobError):
    """The text cannot be read on. Whoever numbers the chunks' lines adds `lines_ahead` to find its place."""

    def __init__(self, message: str, lines_ahead: int = 0) -> None:
        super().__init__(message)
        self.lines_ahead = lines_ahead


def check_encoding(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise JobError(f"{encoding!r} is not an encoding; examples are utf-8, utf-16 and windows-1252") from None
    return encoding


def _check_mark(start: bytes, encoding: str) -> None:
    """A one-byte encoding would read a Unicode file without complaint, and garble it."""
    for mark, name in _MARKS.items():
        if start.startswith(mark) and not codecs.lookup(encoding).name.startswith("utf"):
            raise TextFault(
                f"starts with the byte-order mark of {name}, so it is not {encoding}; set `encoding: {name}`"
            )


def count_lines(text: str, row_separator: str | None = None) -> int:
    return text.count(row_separator) if row_separator else text.count("\n") + text.count("\r") - text.count("\r\n")


def text_chunks(
    read: Callable[[int], bytes],
    encoding: str,
    row_separator: str | None = None,
    *,
    from_start: bool = True,
    size: int = CHUNK_BYTES,
) -> Iterator[str]:
    """Each chunk but the last ends with `row_separator` or, without one, with any line ending.

    `size` is for the chunks after a file's first, which must show how it is laid out.
    """
    decode = codecs.getincrementaldecoder(check_encoding(encoding))().decode
    rest = ""
    while True:
        # A long line is not copied once for each small read.
        data = read(max(CHUNK_BYTES if from_start else size, len(rest)))
        if from_start:
            _check_mark(data, encoding)
        try:
            text = rest + decode(data, final=not data)
        except UnicodeError as error:
            raise undecodable(error, rest, encoding, row_separator) from None
        if from_start and text:
            text, from_start = text.removeprefix("\ufeff"), False
        if not data:
            break
        end = _end_of_last_line(text, row_separator)
        rest = text[end:]
        if end:
            yield text[:end]
        if len(rest) > MAX_ROW_CHARACTERS:
            raise TextFault(f"is longer than {MAX_ROW_CHARACTERS:,} characters, the limit; check `row_separator`")
    if text:
        yield text


def _end_of_last_line(text: str, row_separator: str | None) -> int:
    if row_separator:
        return len(text) - len(text.split(row_separator)[-1])  # from the left, since a separator can overlap itself
    return text.rfind("\n") + 1 or text.rfind("\r", 0, -1) + 1  # a final CR may be half of a CRLF


def undecodable(error: UnicodeError, earlier: str, encoding: str, row_separator: str | None) -> TextFault:
    advice = "set `encoding` to the one that the file was saved in, such as windows-1252 or utf-16"
    if not isinstance(error, UnicodeDecodeError):
        return TextFault(f"is not {encoding} text ({error}); {advice}")
    if error.object.startswith(_CONTAINER_STARTS):
        return TextFault("is not text, but a workbook or a zip; read it with tFileInputExcel or tFileUnarchive")
    before = earlier + error.object[: error.start].decode(encoding, "replace")
    found = error.object[error.start : error.end].hex(" ").upper()
    return TextFault(f"is not {encoding} text (it has the bytes {found}); {advice}", count_lines(before, row_separator))
