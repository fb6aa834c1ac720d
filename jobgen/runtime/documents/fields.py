"""A document's fields to the values of a column."""

from __future__ import annotations

from jobgen.runtime.documents.selection import Missing, Unusable
from jobgen.runtime.errors import BadValue
from jobgen.runtime.rowwork.conversion import text_reader
from jobgen.runtime.values.batch import memo_entries
from jobgen.runtime.values.faults import null_for
from jobgen.runtime.values.parse import column_parser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from jobgen.runtime.documents.selection import Selection
    from jobgen.runtime.schema import Column
    from jobgen.runtime.values.options import ParseOptions

_NULLS = {type(None), Missing}


class FieldReader:
    """A column function. Text is parsed as in any file, and the selection converts the rest."""

    def __init__(self, column: Column, options: ParseOptions, selection: Selection) -> None:
        self._column = column
        self._selection = selection
        self.by_type = _ByType(column, options, selection)
        self._parse_all = column_parser(column, options, memo_entries(len(selection.schema)))
        self._has_nulls = bool(options.null_values)

    def __call__(self, fields: Sequence[Any]) -> Sequence[Any]:
        kinds = set(map(type, fields))
        if kinds == {str}:
            return self._parse_all(fields)
        if len(kinds) == 1 and not self._has_nulls and (quick := self._selection.quick_column(self._column, *kinds)):
            return quick(fields)
        if len(kinds - _NULLS) == 1 < len(kinds) and self._column.nullable:
            values = iter(self([field for field in fields if type(field) not in _NULLS]))
            return [None if type(field) in _NULLS else next(values) for field in fields]
        return [self.by_type[type(field)](field) for field in fields]


class _ByType(dict[type, "Callable[[Any], Any]"]):
    """For each type of field, the function that gives its value."""

    def __init__(self, column: Column, options: ParseOptions, selection: Selection) -> None:
        self._column, self._selection = column, selection
        self._nulls = frozenset(options.null_values)
        self[str] = text_reader(column, options)
        self[Unusable] = self._refuse
        self.update(dict.fromkeys(_NULLS, lambda _: null_for(column)))

    def _refuse(self, field: Unusable) -> None:
        raise BadValue(field.fault, column=self._column.name)

    def __missing__(self, kind: type) -> Callable[[Any], Any]:
        convert = self._selection.converter(self._column, kind, self[str])

        def unless_null(field: Any) -> Any:
            return null_for(self._column) if self._selection.text_of(field) in self._nulls else convert(field)

        return self.setdefault(kind, unless_null if self._nulls else convert)
