"""Reads text a line at a time: whole, or cut at fixed positions."""

from __future__ import annotations

from itertools import accumulate, chain
from operator import itemgetter

from jobgen.runtime.errors import JobError
from jobgen.runtime.files.input import open_input
from jobgen.runtime.files.layout import BY_POSITION
from jobgen.runtime.files.splitter import NO_SEPARATOR, Splitter
from jobgen.runtime.files.table import Malformed, TextTable, apart_from_malformed
from jobgen.runtime.files.text import text_chunks
from jobgen.runtime.values.options import DEFAULT_OPTIONS, ParseOptions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from jobgen.runtime.files.input import InputFile
    from jobgen.runtime.files.layout import Layout
    from jobgen.runtime.rows import Block, Receiver
    from jobgen.runtime.schema import Schema
    from jobgen.runtime.step import Step

_AS_THEY_STAND = ParseOptions(keep_empty_text=True)


def line_blocks(opened: InputFile, encoding: str, row_separator: str | None) -> Iterator[Block]:
    """Raw blocks whose one field is the line."""
    row_separator = None if row_separator == "\n" else row_separator
    chunks = text_chunks(opened.read, encoding, row_separator)
    splitter = Splitter(NO_SEPARATOR, quote=None, row_separator=row_separator)
    return splitter.blocks(chunks, lambda number: f"{opened.path}, line {number}")


def count_rows(
    step: Step, file: str | None, *, row_separator: str | None = None, encoding: str = "utf-8", skip_empty: bool = False
) -> None:
    """As in Talend, the empty lines at the file's end never count."""
    opened = open_input(step.run.unit, file)
    assert opened
    filled = last_filled = 0
    for numbers, (lines,) in line_blocks(opened, encoding, row_separator):
        filled += len(lines) - lines.count("")
        last_filled = next((numbers[at] for at in reversed(range(len(lines))) if lines[at]), last_filled)
    opened.close()
    step.published["COUNT"] = filled if skip_empty else last_filled


class LineReader(TextTable):
    def __init__(
        self,
        step: Step,
        schema: Schema,
        file: str | None,
        *,
        row_separator: str | None = None,
        encoding: str = "utf-8",
        optional: bool = False,
        layout: Layout = BY_POSITION,
        options: ParseOptions = _AS_THEY_STAND,
        reject: Receiver | None = None,
    ) -> None:
        super().__init__(step, schema, file, reject, optional=optional, layout=layout, options=options)
        self.encoding = encoding
        if self.input:
            raw = chain.from_iterable(map(self.cut, line_blocks(self.input, encoding, row_separator)))
            self.data = self.start_table(raw, self.path, may_be_empty=optional)

    def cut(self, lines: Block) -> Iterator[Block]:
        yield lines


def read_widths(widths: str | None, column_count: int) -> list[slice]:
    """Each field's place in a line, from a text such as `5,10,*`."""
    *sizes, last = (each.strip() for each in (widths or "").split(","))
    sizes += [] if last == "*" else [last]
    if not all(size.isascii() and size.isdigit() and len(size) < 9 and int(size) for size in sizes):
        raise JobError(f"`widths` is {widths!r}, but takes numbers such as 5,10,8; the last may be *")
    starts = [0, *accumulate(map(int, sizes))]
    places = list(map(slice, starts, [*starts[1:], None] if last == "*" else starts[1:]))
    if len(places) != column_count:
        raise JobError(f"`widths` has {len(places)} fields, but the schema has {column_count} columns")
    return places


class PositionalReader(LineReader):
    def __init__(
        self,
        step: Step,
        schema: Schema,
        file: str | None,
        widths: str | None,
        *,
        units: str = "characters",
        encoding: str = "utf-8",
        optional: bool = False,
        options: ParseOptions = DEFAULT_OPTIONS,
        **rest: Any,
    ) -> None:
        self._places = read_widths(widths, len(schema))
        self._units = units
        super().__init__(step, schema, file, encoding=encoding, optional=optional, options=options, **rest)

    def cut(self, lines: Block) -> Iterator[Block]:
        numbers, (texts,) = lines
        last = self._places[-1]
        lengths = set(map(len, texts))
        is_regular = lengths == {last.stop} if last.stop else min(lengths) >= max(last.start, 1)
        if is_regular and (self._units == "characters" or self._is_one_byte_each("".join(texts))):
            yield numbers, [list(map(itemgetter(place), texts)) for place in self._places]
        else:
            yield from apart_from_malformed(numbers, list(map(self._fields, texts)))

    def _is_one_byte_each(self, text: str) -> bool:
        return len(self._bytes_of(text)) == len(text)

    def _bytes_of(self, text: str) -> bytes:
        return text.encode(self.encoding)[len("".encode(self.encoding)) :]

    def _fields(self, line: str) -> Sequence[str]:
        if not line:
            return [line]
        places = [*self._places, slice(self._places[-1].stop or 4 * len(line), None)]
        if self._units == "characters":
            length, (*fields, left_over) = len(line), [line[place] for place in places]
        else:
            data = self._bytes_of(line)
            try:
                length, (*fields, left_over) = len(data), [data[place].decode(self.encoding) for place in places]
            except UnicodeDecodeError:
                return [Malformed(line, "has a character that lies in two fields; check `widths` and `units`")]
        if not self.layout.ragged and (fault := self._fault(length, fields, left_over)):
            expected = f"has {length} {self._units} where `widths` gives {self._places[-1].stop or 'more'}"
            return [Malformed(line, f"{expected}, {fault}; set `ragged` to take such lines as they are")]
        return fields

    def _fault(self, length: int, fields: list[str], left_over: str) -> str | None:
        """Editors take the spaces off a line's end, which does no harm. But 12345 may have been cut to 123."""
        if left_over.strip():
            return f"so {left_over!r} is left over"
        for column, place, field in zip(self.schema, self._places, fields, strict=True):
            if column.type != "string" and length < (place.stop or 0) and field.strip():
                return f"so {column.name} may be cut short"
        return None
