"""Picks rows and fields from XML. Each step of a path is taken for a whole block of rows at once."""

from __future__ import annotations

from copy import copy
from importlib import import_module
from itertools import chain, islice, repeat
from operator import attrgetter
from xml.etree.ElementTree import tostring

from jobgen.runtime.documents.selection import MISSING, Selection, other_spellings
from jobgen.runtime.documents.xml_path import XmlPath
from jobgen.runtime.documents.xml_tree import Namespaces, chunks_of, growing_document
from jobgen.runtime.errors import JobError
from jobgen.runtime.rows import BLOCK_ROWS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from typing import Any

    from jobgen.runtime.documents.full_xpath import FullXPath
    from jobgen.runtime.documents.selection import Fields, Read
    from jobgen.runtime.schema import Schema

# Loaded by name, so that only an export which needs lxml holds it.
FULL_XPATH = "jobgen.runtime.documents.full_xpath"
_NIL = "{http://www.w3.org/2001/XMLSchema-instance}nil"
_tag, _text, _attributes = attrgetter("tag"), attrgetter("text"), attrgetter("attrib")


class _Children:
    """The children of a block's elements."""

    def __init__(self, parents: Sequence[Any]) -> None:
        self.parents = parents
        self.all = list(chain.from_iterable(parents))
        tags = list(map(_tag, self.all))
        self.tags = set(tags)
        # Where all have the same children in the same order, as nearly always, a column is a slice.
        first = tags[: len(parents[0])]
        self.shape = first if len(set(map(len, parents))) == 1 and tags == first * len(parents) else []

    def only(self, tags: set[str]) -> list[Any] | None:
        """The one child of each with such a tag, if that is plain to see."""
        places = [place for place, tag in enumerate(self.shape) if tag in tags]
        return self.all[places[0] :: len(self.shape)] if len(places) == 1 else None


class XmlRows(Selection):
    def __init__(
        self,
        schema: Schema,
        loop: str,
        *,
        paths: Mapping[str, str] | None = None,
        several: str = "refuse",
        namespaces: Mapping[str, str] | None = None,
        as_xml: Sequence[str] = (),
    ) -> None:
        given = paths or {}
        whole = self._whole_loop = XmlPath("/" + loop if loop[:1].isalpha() else loop)
        if whole.attribute or whole.own_text or whole.climbs:
            raise JobError(f"the loop path {loop} must find elements, from the root on")
        self._loop = XmlPath(whole.text.partition("[")[0] or "/")  # its steps before any predicate
        self._paths = [
            XmlPath(given[column.name]) if column.name in given else XmlPath.of_name(column.stored_name)
            for column in schema
        ]
        super().__init__(schema, loop, [path.text for path in self._paths], several)
        self._by_name = {column.name for column in schema} - set(given)
        self._as_xml = as_xml
        self._namespaces = Namespaces(dict(namespaces or {}))
        self._document: Any = None
        self._parents: dict[Any, Any] = {}
        self._needs_parents = any(path.climbs for path in self._paths)
        self.needs_library = not whole.is_plain or any(not path.is_plain or path.anywhere for path in self._paths)
        self._full: FullXPath | None = None
        if self.needs_library:
            written = [path for column, path in zip(schema, self._paths, strict=True) if column.name in given]
            self._full = import_module(FULL_XPATH).FullXPath([whole, *written], self._namespaces)

    def _streamed_depth(self) -> int:
        """The depth of the elements that hold all that their rows need. An ancestor's attributes are always there."""
        if self._loop.anywhere or any(path.from_root for path in self._paths):
            return 0
        climbs = [path.climbs for path in self._paths if path.steps or not path.attribute]
        return len(self._loop.steps) - max(climbs, default=0)

    def from_file(self, read: Read, encoding: str | None) -> Iterator[Fields]:
        for nodes in self._nodes(chunks_of(read, encoding), self._streamed_depth()):
            for start in range(0, len(nodes), BLOCK_ROWS):
                yield self._fields(nodes[start : start + BLOCK_ROWS])

    def from_value(self, value: Any) -> Fields | None:
        if not isinstance(value, str | bytes):
            raise JobError(f"holds a {type(value).__name__}, not XML text")
        (nodes,) = self._nodes([value.lstrip()], 0)
        return self._fields(nodes) if nodes else None

    def _nodes(self, chunks: Iterable[bytes | str], depth: int) -> Iterator[list[Any]]:
        self._namespaces.forget()
        self._steps_found: set[str] = set()
        self._known_above: dict[XmlPath, dict[Any, Any]] = {}
        growth = [(self._full.parse(chunks), True)] if self._full else growing_document(chunks, self._namespaces)
        for self._document, is_whole in growth:
            self._parents = {}
            if is_whole:
                yield self._looped(self._document)
            elif depth > 1:
                yield self._take_finished(self._document, 0, depth)

    def _looped(self, document: Any) -> list[Any]:
        if self._full and not self._whole_loop.is_plain:
            nodes = self._full.find(self._whole_loop, document)
            if any(isinstance(node, str | tuple) for node in nodes):
                raise JobError(f"the loop path {self.loop} must find elements")
            if nodes:
                self._parents = dict(_with_parents(document.iter())) if self._needs_parents else {}
            else:
                self._by_steps(document)  # to learn whether a name is wrong
            return nodes
        return self._by_steps(document)

    def _by_steps(self, document: Any) -> list[Any]:
        if not self._loop.anywhere:
            return self._descend([document], 0)
        self._parents = dict(_with_parents(document.iter()))
        nodes = list(document.iter())[1:]
        pairs, tags = list(zip(nodes, nodes, strict=True)), set(map(_tag, nodes))
        for step in reversed(self._loop.steps):
            wanted = self._matching_in_loop(step, tags)
            pairs = [(node, self._parents[above]) for node, above in pairs if above.tag in wanted and above.tag]
        return [node for node, _ in pairs]

    def _take_finished(self, parent: Any, level: int, depth: int) -> list[Any]:
        """The rows below an element that is still being read. All of its children but the last are whole, and go."""
        finished = parent[:-1]
        del parent[:-1]
        nodes = self._descend(self._chosen([parent], finished, level), level + 1)
        for child in self._chosen([parent], parent[-1:], level) if level + 1 < depth else ():
            nodes += self._take_finished(child, level + 1, depth)
        return nodes

    def _descend(self, nodes: list[Any], start: int) -> list[Any]:
        for level in range(start, len(self._loop.steps)):
            nodes = self._chosen(nodes, list(chain.from_iterable(nodes)), level)
        return nodes

    def _chosen(self, parents: Sequence[Any], children: list[Any], level: int) -> list[Any]:
        """The children that a step of the loop path finds."""
        if self._needs_parents:
            self._parents.update(zip(children, repeat(parents[0])) if len(parents) == 1 else _with_parents(parents))
        tags = set(map(_tag, children))
        wanted = self._matching_in_loop(self._loop.steps[level], tags)
        return children if wanted == tags else [child for child in children if child.tag in wanted]

    def _matching_in_loop(self, step: str, tags: set[str]) -> set[str]:
        wanted = self._namespaces.matching(step, tags)
        if wanted:
            self._steps_found.add(step)
        if self.lacked and self.lacked[0] in self._steps_found:
            self.lacked = None
        if tags and step not in self._steps_found:
            self.lacked = self.lacked or (step, sorted(map(self._namespaces.spelt, tags - {""})))
        return wanted

    def _fields(self, nodes: list[Any]) -> Fields:
        children = _Children(nodes)
        fields: Fields = []
        for column, path in zip(self.schema, self._paths, strict=True):
            as_xml = column.name in self._as_xml
            if column.name in self._by_name:
                fields.append(self._by_loose_name(path, children, as_xml))
            elif self._full and (path.anywhere or not path.is_plain):
                fields.append([self._field(self._full.find(path, node), path, as_xml) for node in nodes])
            elif path.from_root or path.climbs:
                fields.append(self._from_above(path, nodes, as_xml))
            else:
                fields.append(self._followed(path, children, as_xml))
        return self.noted(fields, nodes[0])

    def _from_above(self, path: XmlPath, nodes: list[Any], as_xml: bool) -> list[Any]:
        """Rows share their ancestors, so each one's field is found once."""
        above = [self._document] * len(nodes) if path.from_root else nodes
        for _ in range(path.climbs):
            above = list(map(self._parents.get, above, repeat(self._document)))
        earlier = self._known_above.get(path, {})
        known = self._known_above[path] = {each: earlier[each] for each in earlier.keys() & above}
        if new := [each for each in dict.fromkeys(above) if each not in known]:
            known.update(zip(new, self._followed(path, _Children(new), as_xml), strict=True))
        return list(map(known.__getitem__, above))

    def _by_loose_name(self, path: XmlPath, children: _Children, as_xml: bool) -> list[Any]:
        """The child of the column's name or, failing that, the attribute."""
        row_tag = children.parents[0].tag
        fields = self._of_children(path, children, self._spelt_like(path.text, children.tags, row_tag), as_xml)
        if MISSING in fields:
            attributes = list(map(_attributes, children.parents))
            for key in sorted(self._spelt_like(path.text, set().union(*attributes), row_tag)):
                fields = [own.get(key, f) if f is MISSING else f for own, f in zip(attributes, fields, strict=True)]
        return fields

    def _spelt_like(self, name: str, tags: set[str], row_tag: str) -> set[str]:
        """The tags of about this name that have no prefix, or that of the row."""
        if tags.issubset(self.paths):  # each is some column's very name
            return tags & {name}
        row_space = row_tag.removesuffix(_local(row_tag))
        names = {name, *other_spellings(name, set(map(_local, tags)), self.paths)}
        unprefixed = (tag for each in names for tag in self._namespaces.matching(each, tags))
        return {*unprefixed, *tags.intersection(row_space + each for each in names)}

    def _of_children(self, path: XmlPath, children: _Children, tags: set[str], as_xml: bool) -> list[Any]:
        if not tags:
            return [MISSING] * len(children.parents)
        if elements := children.only(tags):
            return self._contents(elements, path, as_xml)
        found = [[child for child in parent if child.tag in tags] for parent in children.parents]
        return self._of_each(found, path, as_xml)

    def _followed(self, path: XmlPath, children: _Children, as_xml: bool) -> list[Any]:
        steps = list(path.steps)
        while steps and (elements := children.only(self._namespaces.matching(steps[0], children.tags))):
            if len(steps) == 1:
                return self._contents(elements, path, as_xml)
            children, steps = _Children(elements), steps[1:]
        found = [[parent] for parent in children.parents]
        for step in steps:
            tags = self._namespaces.matching(step, {child.tag for each in found for one in each for child in one})
            found = [[child for one in each for child in one if child.tag in tags] for each in found]
        return self._of_each(found, path, as_xml)

    def _of_each(self, found: list[list[Any]], path: XmlPath, as_xml: bool) -> list[Any]:
        """The fields of rows that may each have any number of elements."""
        contents = iter(self._contents(list(chain.from_iterable(found)), path, as_xml))
        return [
            next(contents)
            if len(each) == 1
            else self.one_of([field for field in islice(contents, len(each)) if field is not MISSING], path.text)
            for each in found
        ]

    def _contents(self, elements: Sequence[Any], path: XmlPath, as_xml: bool) -> list[Any]:
        if path.attribute:
            attributes = list(map(_attributes, elements))
            key = min(self._namespaces.matching(path.attribute, set().union(*attributes)), default="none found")
            return [own.get(key, MISSING) for own in attributes]
        if path.own_text:
            return ["".join(filter(None, [each.text, *(child.tail for child in each)])) for each in elements]
        texts = list(map(_text, elements))
        if as_xml or any(map(len, elements)):
            return [self._content(element, as_xml) for element in elements]
        return (
            texts if all(texts) else [text or self._content(each) for each, text in zip(elements, texts, strict=True)]
        )

    def _content(self, element: Any, as_xml: bool = False) -> Any:
        if not as_xml:
            return None if element.attrib.get(_NIL) in ("true", "1") else "".join(element.itertext())
        element = element if element.tag else element[0]
        if self._full:
            return self._full.markup(element)
        element = copy(element)
        element.tail = None
        return tostring(element, "unicode")

    def _field(self, found: list[Any], path: XmlPath, as_xml: bool) -> Any:
        return self.one_of(
            [each if isinstance(each, str) else self._content(each, as_xml) for each in found], path.text
        )

    def names_in(self, node: Any) -> Iterable[str]:
        spelt = self._namespaces.spelt
        return [*map(spelt, map(_tag, node)), *("@" + spelt(key) for key in node.attrib)]


def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


def _with_parents(parents: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    return ((child, parent) for parent in parents for child in parent)
