"""tLogRow's three layouts. A row is printed at its turn, so that it keeps its place among other output."""

from __future__ import annotations

import sys
from itertools import chain

from jobgen.runtime.rows import BLOCK_ROWS
from jobgen.runtime.step import Stage
from jobgen.runtime.values.format import formatter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from jobgen.runtime.rows import Row
    from jobgen.runtime.schema import Schema
    from jobgen.runtime.spool import Spool
    from jobgen.runtime.step import Step


class _Printer(Stage):
    counters = ("count",)

    def __init__(self, step: Step, schema: Schema, *, title: str | None = None) -> None:
        super().__init__(step)
        self.title = step.id if title is None else title
        self.names = [column.name for column in schema]
        self.count = 0
        self._formatters = [(at, formatter(each, "log")) for at, each in enumerate(schema) if each.type != "string"]

    def texts(self, row: Row) -> list[Any]:
        """Nulls stay None. A column may come spelled."""
        self.count += 1
        _, *texts = row
        for at, format in self._formatters:
            if type(value := texts[at]) is not str and value is not None:
                texts[at] = format(value)
        return texts

    def values(self) -> dict[str, object]:
        return {"NB_LINE": self.count}


class LinePrinter(_Printer):
    def __init__(
        self,
        step: Step,
        schema: Schema,
        *,
        title: str | None = None,
        separator: str = "|",
        header: bool = False,
        column_names: bool = False,
        prefix: bool = False,
        widths: Sequence[int] = (),
    ) -> None:
        super().__init__(step, schema, title=title)
        self._separator = separator
        self._start = f"[{self.title}] " if prefix else ""
        self._header_due = header
        self._labels = [f"{name}: " if column_names else "" for name in self.names]
        self._widths = widths or [0] * len(schema)
        self._is_plain = not (column_names or widths)

    def add(self, row: Row) -> None:
        if self._header_due:
            self.prepare()
        texts = self.texts(row)
        if not self._is_plain:
            cells = zip(self._labels, texts, self._widths, strict=True)
            texts = ["" if text is None else label + text.rjust(width) for label, text, width in cells]
        elif not all(texts):
            texts = [text or "" for text in texts]
        sys.stdout.write(f"{self._start}{self._separator.join(texts)}\n")

    def prepare(self) -> None:
        if self._header_due:
            self._header_due = False
            print(self._start + "\t".join(self.names))


class TablePrinter(_Printer):
    """Holds its rows, on disk if they are many, since the widths are known only at the end."""

    def __init__(self, step: Step, schema: Schema, *, title: str | None = None) -> None:
        super().__init__(step, schema, title=title)
        self._widths = list(map(len, self.names))
        self._rows: list[list[str]] = []
        self._spool: Spool | None = None

    def add(self, row: Row) -> None:
        self._rows.append(self.texts(row))

    def relieve(self) -> None:
        if len(self._rows) >= BLOCK_ROWS:
            from jobgen.runtime.spool import Spool

            self._measure()
            self._spool = self._spool or Spool()
            self._spool.put(self._rows)
            self._rows = []

    def _measure(self) -> None:
        for index, texts in enumerate(zip(*self._rows, strict=True)):
            self._widths[index] = max(self._widths[index], *map(len, filter(None, texts)), 0)

    def prepare(self) -> None:
        self._measure()
        inside = "+".join("-" * width for width in self._widths)
        rule = f"|={inside[1:-1]}=|"
        print(f".{inside}.", f"|{_centred(self.title, len(inside))}|", rule, self._line(self.names), rule, sep="\n")
        for rows in chain(self._spool or (), [self._rows]):
            sys.stdout.write("".join(f"{self._line(row)}\n" for row in rows))
        print(f"'{inside}'\n")

    def _line(self, texts: Iterable[str | None]) -> str:
        cells = zip(texts, self._widths, strict=True)
        return "|" + "".join(("null" if text is None else text).ljust(width) + "|" for text, width in cells)

    def close(self) -> None:
        if self._spool:
            self._spool.close()


class VerticalPrinter(_Printer):
    def add(self, row: Row) -> None:
        texts = ["null" if text is None else text for text in self.texts(row)]
        title = f"#{self.count}. {self.title}"
        key_width, value_width = max(map(len, ["key", *self.names])), max(map(len, ["value", *texts]))
        width = key_width + value_width + 5
        rule = f"+{'-' * (key_width + 2)}+{'-' * (value_width + 2)}+"
        pairs = [("key", "value"), *zip(self.names, texts, strict=True)]
        heading, *lines = (f"| {key:{key_width}} | {text:{value_width}} |" for key, text in pairs)
        print(f".{'-' * width}.", f"|{_centred(title, width)}|", rule, heading, rule, *lines, rule, "", sep="\n")


def _centred(text: str, width: int) -> str:
    return (" " * ((width - len(text)) // 2) + text).ljust(width)
