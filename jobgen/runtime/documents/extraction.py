"""The rows of the JSON or XML that a column holds."""

from __future__ import annotations

from jobgen.runtime.documents.fields import FieldReader
from jobgen.runtime.documents.selection import MISSING
from jobgen.runtime.errors import BadValue, JobError
from jobgen.runtime.step import Stage
from jobgen.runtime.values.options import DEFAULT_OPTIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from jobgen.runtime.documents.selection import Fields, Selection
    from jobgen.runtime.step import Step
    from jobgen.runtime.values.options import ParseOptions


class DocumentExtraction(Stage):
    counters = ("_given", "_rejected", "_empty")

    def __init__(
        self,
        step: Step,
        field: str,
        selection: Selection,
        *,
        unmatched: str = "bad_row",
        empty_lists: str = "skip",
        options: ParseOptions = DEFAULT_OPTIONS,
    ) -> None:
        super().__init__(step)
        self._field = field
        self._selection = selection
        self._unmatched = unmatched
        self._empty_lists = empty_lists
        self._readers = [FieldReader(column, options, selection) for column in selection.schema]
        self._by_types = [reader.by_type for reader in self._readers]
        self._given = self._rejected = self._empty = 0

    def values(self) -> dict[str, object]:
        counts = {"NB_LINE": self._given, "NB_LINE_REJECTED": self._rejected}
        return {**counts, **({"NB_LINE_EMPTY": self._empty} if self._empty else {})}

    def take_part(self) -> object:
        return super().take_part(), self._selection.findings()

    def add_part(self, part: Any, rows_before: int) -> None:
        counts, findings = part
        super().add_part(counts, rows_before)
        self._selection.add_findings(*findings)

    def rows(self, document: Any) -> list[Sequence[Any]]:
        """All of a document's rows or, if one of them is bad, none."""
        try:
            fields = self._fields(document)
            rows = self._typed(fields) if fields else []
        except JobError as error:
            self._rejected += 1
            raise BadValue(error.message, column=error.column or self._field) from None
        self._given += len(rows)
        self._empty += not rows
        return rows

    def _fields(self, document: Any) -> Fields | None:
        selection = self._selection
        selection.lacked = None
        is_blank = document is None or (isinstance(document, str | bytes) and not document.strip())
        if not is_blank and (fields := selection.from_value(document)):
            return fields
        rule = "nulls" if is_blank else self._unmatched if selection.lacked else self._empty_lists
        if rule == "bad_row":
            raise JobError(f"{selection.explain_lack()} If that may happen, set `unmatched`")
        return [[MISSING]] * len(self._readers) if rule == "nulls" else None

    def _typed(self, fields: Fields) -> list[Sequence[Any]]:
        if len(fields[0]) == 1:
            return [[by_type[type(field)](field) for by_type, (field,) in zip(self._by_types, fields, strict=True)]]
        return list(zip(*(reader(column) for reader, column in zip(self._readers, fields, strict=True)), strict=True))

    def prepare(self) -> None:
        self._selection.check_paths(f"the column {self._field}", optional=True)
