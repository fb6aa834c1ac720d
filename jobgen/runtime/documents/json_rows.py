"""Picks rows and fields from JSON."""

from __future__ import annotations

from itertools import chain, islice, repeat, takewhile
from json import JSONDecoder

from jobgen.runtime.documents.json_path import EVERY, JsonPath, follow
from jobgen.runtime.documents.json_stream import JsonStream, document_in
from jobgen.runtime.documents.json_text import Fraction, json_text
from jobgen.runtime.documents.json_values import column_converter, value_converter
from jobgen.runtime.documents.selection import MISSING, Selection, Unusable, other_spellings
from jobgen.runtime.rows import BLOCK_ROWS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import Any

    from jobgen.runtime.documents.json_path import Node, Step
    from jobgen.runtime.documents.selection import Fields, Read
    from jobgen.runtime.schema import Column, Schema
    from jobgen.runtime.values.batch import ColumnFunction


class JsonRows(Selection):
    def __init__(
        self, schema: Schema, loop: str = "$", *, paths: Mapping[str, str] | None = None, several: str = "refuse"
    ) -> None:
        given = paths or {}
        self._loop = JsonPath(loop)
        self._by_name = [column.name not in given for column in schema]
        self._paths = [
            JsonPath(given[column.name]) if column.name in given else JsonPath.of_name(column.stored_name)
            for column in schema
        ]
        super().__init__(schema, loop, [path.text for path in self._paths], several)
        self.needs_library = any(path.search for path in (self._loop, *self._paths))
        self._names = set(self.paths) if all(self._by_name) else set()
        self._climbs = max(path.climbs for path in self._paths)
        self._needs_root = any(path.from_root for path in self._paths)
        number = Fraction if self.needs_library else str.encode
        self._decoder = JSONDecoder(parse_float=number, parse_constant=number)

    def _streamed_steps(self) -> list[Step] | None:
        """The start of the loop path, if what it finds can be taken one by one."""
        steps = self._loop.steps
        start: list[Step] = list(takewhile(lambda step: isinstance(step, str), steps))
        if steps[len(start) : len(start) + 1] == [EVERY]:
            start.append(EVERY)
        elif start != steps or self._loop.search:
            return None
        depth = sum(isinstance(step, str) for step in steps[len(start) :])
        return None if self._needs_root or self._climbs > depth else start

    def from_file(self, read: Read, encoding: str | None) -> Iterator[Fields]:
        stream, start = JsonStream(read, encoding or "utf-8", self._decoder), self._streamed_steps()
        if start is None:
            nodes: Iterable[list[Node]] = map(self._nodes, stream.documents())
        elif (rest := self._loop.steps[len(start) :]) or self._loop.search:
            nodes = (self._followed(list(zip(batch, repeat(()))), rest) for batch in stream.values(start))
        else:
            yield from (self._fields(values, repeat(())) for values in _in_blocks(stream.values(start)))
            nodes = ()
        yield from (self._fields(*zip(*block, strict=True)) for block in _in_blocks(nodes))
        self.lacked = self.lacked or stream.lacked

    def from_value(self, value: Any) -> Fields | None:
        nodes = self._nodes(document_in(value, self._decoder))
        return self._fields(*zip(*nodes, strict=True)) if nodes else None

    def _nodes(self, document: Any) -> list[Node]:
        # The document comes first among the objects around a value, for the paths that start from it.
        return self._followed([(document, (document,))], self._loop.steps)

    def _followed(self, nodes: list[Node], steps: Sequence[Step]) -> list[Node]:
        """A path that ends in a name stands for the items of a list there, and for nothing if it finds null."""
        for step in steps:
            before, nodes = nodes, follow(nodes, [step])
            if not nodes and isinstance(step, str) and (names := [n for v, _ in before for n in self.names_in(v)]):
                self.lacked = self.lacked or (step, names)
        if self._loop.search or (steps and not isinstance(steps[-1], str)):
            return self._loop.searched(nodes)
        lists = (
            (value if isinstance(value, list) else [value], around) for value, around in nodes if value is not None
        )
        return [(item, around) for items, around in lists for item in items]

    def _fields(self, values: Sequence[Any], around: Iterable[tuple[Any, ...]]) -> Fields:
        are_objects = set(map(type, values)) == {dict}
        if are_objects and len(values) == 1 and self._names and values[0].keys() >= self._names:
            return self.noted([(values[0][name],) for name in self.paths], values[0])  # as a column mostly holds
        fields: Fields = []
        for path, by_name in zip(self._paths, self._by_name, strict=True):
            starts = values
            if path.climbs:
                starts = [each[-path.climbs] if len(each) >= path.climbs else MISSING for each in around]
            elif path.from_root:
                starts = [each[0] for each in around]
            if by_name and are_objects:
                fields.append(self._by_loose_name(path.text, values))
            else:
                fields.append(self._found(path, starts))
        return self.noted(fields, values[0])

    def _by_loose_name(self, name: str, objects: Sequence[Any]) -> list[Any]:
        fields = list(map(dict.get, objects, repeat(name), repeat(MISSING)))
        if MISSING in fields:
            for other in other_spellings(name, set().union(*objects), self.paths):
                fields = [each.get(other, f) if f is MISSING else f for each, f in zip(objects, fields, strict=True)]
        return fields

    def _found(self, path: JsonPath, starts: Sequence[Any]) -> Sequence[Any]:
        if path.is_definite:
            fields = starts
            try:
                for step in path.steps:
                    fields = list(map(dict.get, fields, repeat(step), repeat(MISSING)))
                return fields
            except TypeError:
                pass  # something on the way is no object
        found = map(path.find, starts)
        if self.several == "list":
            return [each if len(each) > 1 or not path.is_definite else self.one_of(each, path.text) for each in found]
        return [self.one_of(each, path.text) for each in found]

    def names_in(self, node: Any) -> Iterable[str]:
        if isinstance(node, list):
            return [name for item in node if isinstance(item, dict) for name in item]
        return node if isinstance(node, dict) else ()

    def text_of(self, field: Any) -> str | None:
        if field is None or field is MISSING or isinstance(field, Unusable):
            return None
        return field if isinstance(field, str) else json_text(field, parsed=True)

    def converter(self, column: Column, kind: type, parse: Callable[[str], Any]) -> Callable[[Any], Any]:
        return value_converter(column, kind, parse)

    def quick_column(self, column: Column, kind: type) -> ColumnFunction | None:
        return column_converter(column, kind)


def _in_blocks(batches: Iterable[list[Any]]) -> Iterator[list[Any]]:
    items = chain.from_iterable(batches)
    while block := list(islice(items, BLOCK_ROWS)):
        yield block
