"""Copies a text file into another encoding."""

from __future__ import annotations

import codecs

from jobgen.runtime.errors import JobError
from jobgen.runtime.files.input import absolute_path, open_bytes
from jobgen.runtime.files.target import check_not_pending, open_target
from jobgen.runtime.files.text import CHUNK_BYTES, check_encoding, undecodable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jobgen.runtime.step import Step


def recode(step: Step, file: str | None, to: str | None, encoding: str, to_encoding: str) -> None:
    path, line = absolute_path(file), 1
    check_not_pending(step, path)
    encode = codecs.getincrementalencoder(check_encoding(to_encoding))().encode
    with open_bytes(path) as source:
        target = open_target(step, to)
        try:
            for text in codecs.iterdecode(iter(lambda: source.read(CHUNK_BYTES), b""), check_encoding(encoding)):
                target.write(encode(text))
                line += text.count("\n")
        except UnicodeEncodeError as error:
            line, found = line + error.object.count("\n", 0, error.start), error.object[error.start]
            advice = "; if that is its byte-order mark, set `encoding: utf-8-sig`" * (found == "\ufeff")
            raise JobError(f"{path}, line {line}, has {found!r}, which {to_encoding} lacks{advice}") from None
        except UnicodeError as error:
            fault = undecodable(error, "", encoding, "\n")
            raise JobError(f"{path}, line {line + fault.lines_ahead}, {fault}") from None
    target.write(encode("", final=True))
    target.end()
