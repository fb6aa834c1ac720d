"""Rows as a tree of XML elements, of which some repeat."""

from __future__ import annotations

from itertools import repeat

from jobgen.runtime.documents.output import Markup, column_texts
from jobgen.runtime.documents.xml_output import IN_ATTRIBUTE, IN_TEXT, declaration, escaping_speller, is_cdata
from jobgen.runtime.values.batch import around_nulls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

    from jobgen.runtime.schema import Schema
    from jobgen.runtime.values.batch import ColumnFunction

    Source = str | Mapping[str, str]
    """A column's name, or fixed text under `text`."""
    Texts = Sequence[str]
    """For one row, the markup of each path that has a source. It is empty for a null."""

_DOM4J_TEXT = {mark: IN_TEXT[mark] for mark in "&<>"}


class _Element:
    def __init__(self, name: str, depth: int) -> None:
        self.name, self.margin = name, "\n" + "  " * depth
        self.children: dict[str, _Element] = {}
        self.attributes: list[int] = []
        self.text: int | None = None

    def places(self, without: _Element | None = None) -> list[int]:
        """Where its texts and those below it are in a row's."""
        below = [place for child in self.children.values() if child is not without for place in child.places()]
        return [*self.attributes, *([] if self.text is None else [self.text]), *below]


class _Open:
    """An element around the loop. It keeps the row that began it, for what follows the loop."""

    def __init__(self, texts: Texts, is_written: bool = False) -> None:
        self.texts, self.is_written = texts, is_written


class NestedXmlMarkup(Markup):
    errors = "xmlcharrefreplace"
    _in_text, _in_attribute = IN_TEXT, IN_ATTRIBUTE

    def __init__(
        self,
        schema: Schema,
        paths: Mapping[str, Source],
        loop: str,
        *,
        groups: Sequence[str] = (),
        nulls: str = "omit",
        date_pattern: str | None = None,
    ) -> None:
        self.schema, self._paths, self._date_pattern = schema, paths, date_pattern
        self._keeps_empty = nulls == "empty"
        self._document = _Element("", 0)
        self._sources: list[tuple[int, ColumnFunction] | str] = []
        for path, source in paths.items():
            owner, _, attribute = path.partition("/@")
            self._add(self._lineage(owner)[-1], attribute, source)
        *self._around, self._loop = lineage = self._lineage(loop)
        grouping = [self._lineage(path)[-1] for path in groups]
        self._keys, self._before, self._after = [], [], []
        for element, inner in zip(self._around, lineage[1:], strict=True):
            children = list(element.children.values())
            self._keys.append(element.places(without=inner) if element in grouping else [])
            self._before.append(children[: children.index(inner)])
            self._after.append(children[children.index(inner) + 1 :])
        self._open: list[_Open] = []

    def _lineage(self, path: str) -> list[_Element]:
        found = [self._document]
        for depth, name in enumerate(path.split("/")):
            found.append(found[-1].children.setdefault(name, _Element(name, depth)))
        return found[1:]

    def _add(self, element: _Element, attribute: str, source: Source) -> None:
        if source == {"text": ""} and not attribute:
            return
        if attribute:
            element.attributes.append(len(self._sources))
        else:
            element.text = len(self._sources)
        before, after = (f' {attribute}="', '"') if attribute else (">", f"</{element.name}>")
        escapes = self._in_attribute if attribute else self._in_text
        if not isinstance(source, str):
            self._sources.append(before + source["text"].translate(str.maketrans(escapes)) + after)
            return
        place = [column.name for column in self.schema].index(source)
        spell = column_texts(self.schema[place], self.schema, self._date_pattern)
        self._sources.append((place, self._speller(place, spell, before, after, escapes)))

    def _speller(
        self, place: int, spell: ColumnFunction, before: str, after: str, escapes: dict[str, str]
    ) -> ColumnFunction:
        return escaping_speller(self.schema[place], spell, before, after, escapes)

    def head(self, encoding: str) -> str:
        return declaration(encoding, self._paths)

    def rows(self, columns: Sequence[Sequence[Any]], is_first: bool) -> str:
        count = len(columns[0])
        spelt: list[Iterable[str]] = [
            repeat(each, count) if isinstance(each, str) else around_nulls(each[1], columns[each[0]], "")
            for each in self._sources
        ]
        if is_first:
            self._open = []
        parts: list[str] = []
        grouped = [(depth, place) for depth, key in enumerate(self._keys) for place in key]
        for texts in zip(*spelt, strict=True) if spelt else repeat((), count):
            for depth, place in grouped if self._open else ():
                if texts[place] != self._open[depth].texts[place]:
                    self._close(self._open, depth, parts)
                    break
            for depth in range(len(self._open), len(self._around)):
                self._open.append(_Open(texts))
                self._put(self._open, self._elements(self._before[depth], texts), parts)
            self._put(self._open, self._element(self._loop, texts), parts)
        return "".join(parts)

    def tail(self) -> str:
        parts: list[str] = []
        self._close([_Open(each.texts, each.is_written) for each in self._open], 0, parts)
        return ("".join(parts) or f"\n<{self._around[0].name}/>") + "\n"

    def _close(self, stack: list[_Open], kept: int, parts: list[str]) -> None:
        for depth in reversed(range(kept, len(stack))):
            element = self._around[depth]
            self._put(stack, self._elements(self._after[depth], stack[depth].texts), parts)
            last = stack.pop()
            if last.is_written:
                parts.append(f"{element.margin}</{element.name}>")
            else:
                self._put(stack, self._tag(element, last.texts, ""), parts)

    def _put(self, stack: list[_Open], content: str, parts: list[str]) -> None:
        """An element around the loop is written only once it has content, since an empty one may be left out."""
        if content and stack and not stack[-1].is_written:
            for element, each in zip(self._around, stack, strict=False):
                if not each.is_written:
                    each.is_written = True
                    parts.append(self._tag(element, each.texts, ">"))
        parts.append(content)

    def _elements(self, elements: Iterable[_Element], texts: Texts) -> str:
        return "".join([self._element(each, texts) for each in elements])

    def _element(self, element: _Element, texts: Texts) -> str:
        if element.text is not None:
            return self._tag(element, texts, texts[element.text])
        content = self._elements(element.children.values(), texts)
        return self._tag(element, texts, content and f">{content}{element.margin}</{element.name}>")

    def _tag(self, element: _Element, texts: Texts, rest: str) -> str:
        """`rest` follows its attributes, and is empty if it has no content."""
        attributes = "".join([texts[place] for place in element.attributes]) if element.attributes else ""
        if rest or attributes or self._keeps_empty:
            return f"{element.margin}<{element.name}{attributes}{rest or '/>'}"
        return ""


class TalendNestedXmlMarkup(NestedXmlMarkup):
    """Byte for byte as Talend writes it with dom4j. With no rows, that is an empty file."""

    _in_text, _in_attribute = _DOM4J_TEXT, _DOM4J_TEXT | {'"': "&quot;"}

    def _speller(
        self, place: int, spell: ColumnFunction, before: str, after: str, escapes: dict[str, str]
    ) -> ColumnFunction:
        table, keeps_cdata = str.maketrans(escapes), escapes is self._in_text

        def escaped(values: Sequence[Any]) -> list[str]:
            return [text if keeps_cdata and is_cdata(text) else text.translate(table) for text in spell(values)]

        return super()._speller(place, escaped, before, after, {})

    def head(self, encoding: str) -> str:
        self._declaration = super().head(encoding) + "\n"
        return ""

    def rows(self, columns: Sequence[Sequence[Any]], is_first: bool) -> str:
        return self._declaration * is_first + super().rows(columns, is_first)

    def tail(self) -> str:
        return super().tail() if self._open else ""
