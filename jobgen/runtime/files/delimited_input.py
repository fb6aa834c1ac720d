"""Reads a delimited file, and finds its separator where none is set."""

from __future__ import annotations

import codecs
from itertools import chain, islice

from jobgen.runtime.errors import JobError
from jobgen.runtime.files.header import Header
from jobgen.runtime.files.java_escapes import JavaSplitter
from jobgen.runtime.files.layout import DEFAULT_LAYOUT, is_empty
from jobgen.runtime.files.ranges import line_starts, range_reader
from jobgen.runtime.files.splitter import NO_SEPARATOR, Splitter
from jobgen.runtime.files.table import HEADER_SEARCH_ROWS, TextTable
from jobgen.runtime.files.text import CHUNK_BYTES, TextFault, count_lines, text_chunks
from jobgen.runtime.values.options import DEFAULT_OPTIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any

    from jobgen.runtime.files.layout import Layout
    from jobgen.runtime.rows import Block, Receiver
    from jobgen.runtime.schema import Schema
    from jobgen.runtime.step import Step
    from jobgen.runtime.values.options import ParseOptions

USUAL_SEPARATORS = ",;\t|"
_ONE_BYTE_ENCODINGS = ("ascii", "iso8859", "cp125")  # as in UTF-8, the byte of a line feed is always one


class DelimitedReader(TextTable):
    """Bytes become rows through `text_chunks`, `splitter.blocks` and `typed`, each of which can take part of a file."""

    counters = (*TextTable.counters, "empty_rows_skipped")

    def __init__(
        self,
        step: Step,
        schema: Schema,
        file: str,
        *,
        separator: str | None = None,
        row_separator: str | None = None,
        quote: str | None = '"',
        escape: str | None = None,
        java_escapes: bool = False,
        comment: str | None = None,
        last_takes_rest: bool = False,
        encoding: str = "utf-8",
        optional: bool = False,
        layout: Layout = DEFAULT_LAYOUT,
        options: ParseOptions = DEFAULT_OPTIONS,
        reject: Receiver | None = None,
    ) -> None:
        super().__init__(step, schema, file, reject, optional=optional, layout=layout, options=options)
        self.encoding = encoding
        self.row_separator = None if row_separator == "\n" else row_separator
        # A chunk's fields should fit the processor's cache, but each column has a fixed cost for each chunk.
        self._chunk_bytes = min(max(3000 * len(schema), CHUNK_BYTES // 2), 2 * CHUNK_BYTES)
        self._position = 0  # how far the file has been read
        self._starts: list[int] = []  # of its slices
        if not self.input:
            return

        def splitter(separator: str, padded: bool = False) -> Splitter:
            return (JavaSplitter if java_escapes else Splitter)(
                separator,
                quote=quote,
                escape=escape,
                comment=comment,
                row_separator=self.row_separator,
                last_field=len(schema) if last_takes_rest else None,
                padded=padded,
            )

        chunks = text_chunks(self._read_head, encoding, self.row_separator, size=self._chunk_bytes)
        head = self._head(chunks)
        first_line = 1
        if (declared := _declared_separator(head)) and separator in (None, declared):
            separator = declared
            if not layout.skip:  # whoever counts the rows to skip counts this one too
                head, first_line = head.partition("\n")[2], 2
        self.splitter = splitter(separator) if separator else self._find_splitter(head, splitter)
        if self.splitter.separator == ";":  # spreadsheets choose it where the comma is the decimal separator
            self.options = options.replace(presume_point=False)
        raw = self.splitter.blocks(chain([head] if head else [], chunks), self.place, first_line)
        self.data = self.start_table(raw, self.path, may_be_empty=optional)
        if layout.empty_rows in ("skip", "skip_lines") and layout.limit is None:
            self.splitter.count_empty = self._count_empty

    def _read_head(self, size: int) -> bytes:
        """Reads the file up to its first slice, if it has been cut."""
        assert self.input
        data = self.input.read(min(size, self._starts[0] - self._position) if self._starts else size)
        self._position += len(data)
        return data

    def cut(self) -> int:
        """Cut what has not been read into slices, if it can be, and give their number. `blocks` then ends early."""
        layout, file = self.layout, self.input
        if not file or file.packed or (file.size or 0) <= self._position or self.row_separator:
            return 0
        is_whole = not layout.footer and layout.limit is None and layout.empty_rows != "stop"
        name = codecs.lookup(self.encoding).name
        if is_whole and (name == "utf-8" or name.startswith(_ONE_BYTE_ENCODINGS)):
            self.descriptor = file.file.fileno()
            self._starts = line_starts(self.descriptor, self._position, file.size or 0)
            self.splitter.more_follows = bool(self._starts)
        return len(self._starts)

    def share(self) -> object:
        return self.input and self.input.version, self._starts

    def adopt(self, shared: Any) -> None:
        version, self._starts = shared
        if not self.input or self.input.version != version:
            raise JobError(f"{self.path} has changed since the job opened it")
        self.descriptor = self.input.file.fileno()

    def slice(self, index: int) -> Iterator[Block]:
        self._position, self.splitter.more_follows = self._starts[index], index + 1 < len(self._starts)
        chunks = text_chunks(self._slice_reader(index), self.encoding, from_start=False, size=self._chunk_bytes)
        return self.typed(self.filled(self.splitter.blocks(chunks, self.place, self.splitter.next_line)))

    def lines_in(self, index: int) -> int:
        read = self._slice_reader(index)
        return sum(data.count(b"\n") for data in iter(lambda: read(CHUNK_BYTES), b""))

    def _slice_reader(self, index: int) -> Callable[[int], bytes]:
        end = self._starts[index + 1] if index + 1 < len(self._starts) else None
        return range_reader(self.descriptor, self._starts[index], end)

    def progress(self) -> float | None:
        size = self.input.size if self.input and self._starts else None
        return self._position / size if size else super().progress()

    def _head(self, chunks: Iterator[str]) -> str:
        """The first chunks, which reach past the rows to skip."""
        head: list[str] = []
        lines = 0
        try:
            while lines <= self.layout.skip + 1 and (chunk := next(chunks, "")):
                head.append(chunk)
                lines += count_lines(chunk, self.row_separator)
        except TextFault as fault:
            fault.place = self.place(1 + lines + fault.lines_ahead)
            raise
        return "".join(head)

    def _find_splitter(self, head: str, splitter: Callable[..., Splitter]) -> Splitter:
        present = sorted((each for each in USUAL_SEPARATORS if each in head), key=head.count, reverse=True)
        samples = ((separator, self._first_rows(head, splitter(separator))) for separator in present)
        if not self.layout.has_header:
            return splitter(self._separator_by_width(dict(samples)))
        best, fewest_missing = splitter(present[0] if present else NO_SEPARATOR), len(self.schema)
        for separator, rows in samples:
            for row in rows:
                if (missing := len(Header(self.schema, row).missing)) < fewest_missing:
                    padded = len(row) > 1 and all(name.startswith(" ") for name in row[1:])
                    best, fewest_missing = splitter(separator, padded), missing
                if not missing:
                    return best if len(row) > 1 else splitter(NO_SEPARATOR)
        return best

    def _first_rows(self, head: str, splitter: Splitter) -> Iterator[Sequence[str]]:
        rows = (row for _, fields in splitter.blocks([head], self.place) for row in zip(*fields, strict=True))
        filled = (row for row in islice(rows, self.layout.skip, None) if not all(map(is_empty, row)))
        return islice(filled, HEADER_SEARCH_ROWS)

    def _separator_by_width(self, samples: dict[str, Iterator[Sequence[str]]]) -> str:
        width = len(self.schema)
        if width == 1 or not samples:
            return NO_SEPARATOR
        fitting = {separator: sum(len(row) == width for row in rows) for separator, rows in samples.items()}
        best = [separator for separator, count in fitting.items() if count == max(fitting.values())]
        if len(best) > 1:
            choices = " or ".join(map(repr, best))
            raise JobError(f"the fields of {self.path} could be separated by {choices}; set `separator`")
        return best[0]


def _declared_separator(head: str) -> str | None:
    """Excel reads a first line such as `sep=;` as the separator."""
    line = head[:8].partition("\n")[0].rstrip("\r")
    return line[4:] if line[:4] == "sep=" and len(line) == 5 and line[4] in USUAL_SEPARATORS else None
