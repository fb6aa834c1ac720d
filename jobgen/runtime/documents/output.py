"""What the writers of JSON and XML share: a head, the rows' texts and a tail, in one file or a numbered series."""

from __future__ import annotations

import codecs
import os

from jobgen.runtime.errors import BadValue
from jobgen.runtime.files.input import absolute_path
from jobgen.runtime.files.names import is_packed, numbered_path, packed_for
from jobgen.runtime.files.target import open_target
from jobgen.runtime.files.text import check_encoding
from jobgen.runtime.rows import RowSink, block_of
from jobgen.runtime.values.batch import memo_entries
from jobgen.runtime.values.format import column_formatter
from jobgen.runtime.values.spelled import or_spelled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, BinaryIO

    from jobgen.runtime.files.target import FileTarget
    from jobgen.runtime.rows import Receiver, Row
    from jobgen.runtime.schema import Column, Schema
    from jobgen.runtime.step import Step
    from jobgen.runtime.values.batch import ColumnFunction


class Markup:
    """How one format spells rows."""

    schema: Schema
    errors: str
    """The codec's handler that escapes a character which the encoding lacks."""

    def head(self, encoding: str) -> str:
        raise NotImplementedError

    def rows(self, columns: Sequence[Sequence[Any]], is_first: bool) -> str:
        """Raises BadValue, and then changes nothing."""
        raise NotImplementedError

    def tail(self) -> str:
        raise NotImplementedError


class DocumentOutput(RowSink):
    def __init__(
        self,
        step: Step,
        file: str | None,
        markup: Markup,
        *,
        encoding: str = "utf-8",
        append: bool = False,
        split_every: int | None = None,
        fail_if_exists: bool = False,
        create_folders: bool = True,
        delete_if_empty: bool = False,
        reject: Receiver | None = None,
    ) -> None:
        self.path = absolute_path(file)
        super().__init__(step, markup.schema, reject)
        self._markup = markup
        self._encoding = check_encoding(encoding)
        self._split_every = split_every
        self._opening: dict[str, Any] = {
            "append": append,
            "fail_if_exists": fail_if_exists,
            "create_folders": create_folders,
        }
        self._targets: list[FileTarget] = []
        self._open_next(wanted=not delete_if_empty)

    def values(self) -> dict[str, object]:
        return super().values() | {"FILE_NAME": self.path}

    def write(self, rows: list[Row]) -> None:
        while rows:
            room = self._split_every - self._count % self._split_every if self._split_every else len(rows)
            self._write_to_one_file(rows[:room])
            rows = rows[room:]

    def _write_to_one_file(self, rows: list[Row]) -> None:
        is_full = self._count == self._split_every
        tail = self._markup.tail() if is_full else ""
        try:
            text = self._markup.rows(block_of(rows)[1], is_first=is_full or not self._count)
        except BadValue as error:
            if len(rows) == 1:
                self.refuse(rows[0], error)
            else:
                self._write_to_one_file(rows[: len(rows) // 2])
                self._write_to_one_file(rows[len(rows) // 2 :])
            return
        if is_full:
            self._end(tail)
            self._open_next(wanted=True)
        self._put(text)
        self._targets[-1].wanted = True
        self._count += len(rows)

    def prepare(self) -> None:
        self._end(self._markup.tail())
        # Parts of an earlier, longer series would pass for parts of this one.
        while self._split_every and os.path.isfile(self._next_path()):
            self._open_next(wanted=False)
            self._end("")
        for target in self._targets:
            target.prepare()

    def _next_path(self) -> str:
        return numbered_path(self.path, len(self._targets)) if self._split_every else self.path

    def _open_next(self, wanted: bool) -> None:
        self._targets.append(
            open_target(self.step, self._next_path(), lead_in=self._line_end, wanted=wanted, **self._opening)
        )
        self._encode = codecs.getincrementalencoder(self._encoding)(self._markup.errors).encode
        self._count = 0
        self._put(self._markup.head(self._encoding))

    def _put(self, text: str) -> None:
        self._targets[-1].write(packed_for(self.path, self._encode(text)))

    def _end(self, tail: str) -> None:
        if tail:
            self._put(tail)
        if not self._targets[-1].append:
            self._targets[-1].end()

    def _line_end(self, existing: BinaryIO, length: int) -> bytes:
        """What the lines so far lack, before more are appended."""
        existing.seek(max(length - 1, 0))
        return b"" if existing.read(1) in (b"", b"\n") or is_packed(self.path) else b"\n"


def column_texts(column: Column, schema: Schema, date_pattern: str | None) -> ColumnFunction:
    """Takes values that are not null."""
    if column.type == "string":
        return lambda values: values
    if column.type in ("date", "datetime"):
        column = column.replace(pattern=column.pattern or date_pattern)
        if column.type == "datetime" and not column.pattern:
            return lambda values: [value.isoformat() for value in values]
    return or_spelled(column, column_formatter(column, memo_entries=memo_entries(len(schema))))
