"""Writes a delimited file, or a numbered series of them."""

from __future__ import annotations

import os

from jobgen.runtime.errors import BadValue, JobError
from jobgen.runtime.files.header import loose_name
from jobgen.runtime.files.input import absolute_path
from jobgen.runtime.files.joiner import Joiner
from jobgen.runtime.files.names import is_packed, numbered_path, packed_for
from jobgen.runtime.files.target import open_target
from jobgen.runtime.files.text import CHUNK_BYTES, check_encoding
from jobgen.runtime.rows import RowSink
from jobgen.runtime.values.faults import bad_value, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

    from jobgen.runtime.files.target import FileTarget
    from jobgen.runtime.rows import Receiver, Row
    from jobgen.runtime.schema import Schema
    from jobgen.runtime.slices import Held
    from jobgen.runtime.step import Step

_FEWEST_TO_WRITE = 100


class DelimitedWriter(RowSink):
    """`encode` gives bytes that depend on nothing but their rows. `spelling` holds the settings of a Joiner."""

    def __init__(
        self,
        step: Step,
        schema: Schema,
        file: str,
        *,
        header: bool = True,
        encoding: str = "utf-8",
        append: bool = False,
        fail_if_exists: bool = False,
        create_folders: bool = True,
        delete_if_empty: bool = False,
        split_every: int | None = None,
        reject: Receiver | None = None,
        **spelling: Any,
    ) -> None:
        self.path = absolute_path(file)
        super().__init__(step, schema, reject)
        self.encoding = check_encoding(encoding)
        self.split_every = split_every
        self._joiner = Joiner(schema, **spelling)
        self._header = self._joiner.header() if header else ""
        self._byte_order_mark = "".encode(encoding)
        self._append = append
        self._opening: dict[str, Any] = {"fail_if_exists": fail_if_exists, "create_folders": create_folders}
        self._delete_if_empty = delete_if_empty
        self._written = 0
        self._targets: list[FileTarget] = []
        self._part: Held | None = None  # only in a worker
        if not self.unit.worker:
            self._open_next()

    def values(self) -> dict[str, object]:
        return super().values() | {"FILE_NAME": self.path}

    def relieve(self) -> None:
        """Values are quickest to write while the processor still has them at hand. Packing needs more at once."""
        if len(self._held) >= (self.batch_rows if is_packed(self.path) else _FEWEST_TO_WRITE):
            self.flush()

    def encode(self, rows: list[Row]) -> bytes:
        return packed_for(self.path, self._bytes_of(self._joiner.text(rows)))

    def put(self, data: bytes, row_count: int) -> None:
        """Add encoded rows to the current file."""
        if self._part is not None:
            self._part.write(data)
            return
        self._targets[-1].write(data)
        self._targets[-1].wanted = True
        self._written += row_count

    def share(self) -> object:
        return self.path, self._joiner.has_warned  # the path may tell the time, and says whether to pack

    def adopt(self, shared: Any) -> None:
        self.path, self._joiner.has_warned = shared

    def take_part(self) -> object:
        from jobgen.runtime.slices import Held

        part, self._part = self._part, Held()
        return super().take_part(), list(part or ())

    def add_part(self, part: Any, rows_before: int) -> None:
        counts, pieces = part
        super().add_part(counts, rows_before)
        for data in pieces:
            self.put(data, 0)  # the count matters only to `split_every`, which is never sliced

    def write(self, rows: list[Row]) -> None:
        while rows:
            room = self.split_every - self._written % self.split_every if self.split_every else len(rows)
            self._write_to_one_file(rows[:room])
            rows = rows[room:]

    def _write_to_one_file(self, rows: list[Row]) -> None:
        try:
            data = self.encode(rows)
        except (BadValue, UnicodeEncodeError) as error:
            if len(rows) == 1:
                self.refuse(rows[0], error if isinstance(error, BadValue) else self._unencodable(rows[0], error))
            else:
                self._write_to_one_file(rows[: len(rows) // 2])
                self._write_to_one_file(rows[len(rows) // 2 :])
            return
        if self.split_every and self._written == self.split_every * len(self._targets):
            self._targets[-1].end()
            self._open_next()
        self.put(data, len(rows))

    def prepare(self) -> None:
        # Parts of an earlier, longer series would pass for parts of this one.
        while self.split_every and not self._append and os.path.isfile(self._next_path()):
            self._open_next(wanted=False)
            self._targets[-1].end()
        for target in self._targets:
            target.prepare()

    def _next_path(self) -> str:
        return numbered_path(self.path, len(self._targets)) if self.split_every else self.path

    def _open_next(self, wanted: bool = True) -> None:
        path = self._next_path()
        wanted = wanted and not self._delete_if_empty
        self._targets.append(
            open_target(self.step, path, append=self._append, lead_in=self._lead_in, wanted=wanted, **self._opening)
        )

    def _lead_in(self, existing: BinaryIO, length: int) -> bytes:
        if not length:
            try:
                return packed_for(self.path, self._byte_order_mark + self._bytes_of(self._header))
            except UnicodeEncodeError as error:
                raise JobError(f"the header {self._explain(error)}") from None
        if is_packed(self.path):
            return b""
        existing.seek(0)
        self._check_header(existing.read(CHUNK_BYTES).decode(self.encoding, "replace"))
        row_end = self._joiner.row_separator
        ends = tuple(map(self._bytes_of, ("\n", "\r") if row_end.isspace() else (row_end,)))
        existing.seek(max(length - max(map(len, ends)), 0))
        return b"" if existing.read().endswith(ends) else self._bytes_of(row_end)

    def _check_header(self, start: str) -> None:
        """Rows must not go under a header that has their columns in another order, or with another separator."""
        joiner = self._joiner
        line = start.partition(joiner.row_separator)[0].partition("\n")[0].strip()
        found, expected = (loose_name(text.replace(joiner.quote, "")) for text in (line, self._header))
        cells = set(found.translate(dict.fromkeys(map(ord, ",;|" + joiner.separator), " ")).split())
        cells.update(map(loose_name, line.split("\t")))
        names = [loose_name(column.stored_name) for column in self.schema]
        is_header = 2 * len(cells.intersection(names)) > len(names)
        if self._header and is_header and found != expected.removesuffix(loose_name(joiner.row_separator)):
            raise JobError(
                f"cannot append to {self.path}: its header is {shown(line)}, but the rows are "
                f"{shown(self._header.strip())}. To append them all the same, set `header: false`"
            )

    def _bytes_of(self, text: str) -> bytes:
        return text.encode(self.encoding)[len(self._byte_order_mark) :]

    def _unencodable(self, row: Row, error: UnicodeEncodeError) -> BadValue:
        character = error.object[error.start]
        for column, value in zip(self.schema, row[1:], strict=True):
            if character in str(value):
                return bad_value(column, value, self._explain(error))
        return BadValue(f"the row {self._explain(error)}")

    def _explain(self, error: UnicodeEncodeError) -> str:
        return f"has the character {error.object[error.start]!r}, which {self.encoding} lacks; see `encoding`"
