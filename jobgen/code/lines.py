"""Generated statements as a tree, so that any part can still be added to. It alone knows about indentation."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile

from jobgen.code.literals import Python, comment
from jobgen.code.row import Row

# (step, definition line), and for a row's code also (column set, {local: column read}).
Origin = tuple[()] | tuple[str, int] | tuple[str, int, str | None, dict[str, str]]

_COUNTED_BLOCKS = ("for ", "while ", "with ", "try:", "except ")


@dataclass
class Line:
    text: str  # one logical line; only its start is indented, so that a string of several lines is not changed
    origin: Origin | None = None  # None for a comment or a blank line


@dataclass
class Block:
    """The statements under a header or, without one, a place among its parent's."""

    header: Line | None = None
    optional: bool = False  # left out if it stays empty
    indent: int = 0
    nesting: int = 0  # of the blocks that CPython allows only 20 of
    items: list["Line | Block"] = field(default_factory=list)

    def write(self, text: str, origin: Origin = ()) -> None:
        self.items.append(Line(text, origin))

    def comment(self, text: str) -> None:
        self.items += map(Line, comment(text))

    def verbatim(self, comment_or_nothing: str) -> None:
        self.items.append(Line(comment_or_nothing))

    def blank(self) -> None:
        self.verbatim("")

    def place(self) -> "Block":
        self.items.append(block := Block(indent=self.indent, nesting=self.nesting))
        return block

    def block(self, header: str, origin: Origin = (), *, optional: bool = False) -> "Block":
        nesting = 0 if header.startswith("def ") else self.nesting + header.startswith(_COUNTED_BLOCKS)
        self.items.append(block := Block(Line(header, origin), optional, self.indent + 1, nesting))
        return block

    def loop(self, row: Row, stage: Python, origin: Origin) -> "Loop":
        loop = Loop(indent=self.indent + 1, nesting=self.nesting + 1, row=row, stage=stage, rows=stage, origin=origin)
        self.items.append(loop)
        return loop

    @property
    def is_empty(self) -> bool:
        return not any(line.origin is not None for line in self.lines())

    def lines(self) -> Iterator[Line]:
        body = [line for item in self.items for line in (item.lines() if isinstance(item, Block) else [item])]
        if self.header is None:
            yield from body
            return
        if not any(line.origin is not None for line in body):
            if self.optional:
                return
            body.append(Line("pass", self.header.origin))
        yield self.header
        for line in dropwhile(lambda line: not line.text, body):
            yield Line(f"    {line.text}" if line.text else "", line.origin)


@dataclass(kw_only=True)
class Loop(Block):
    """A loop over numbered rows. What it unpacks and runs over can be changed until its lines are asked for."""

    row: Row
    stage: Python  # that the rows come from
    rows: Python  # that stage, or a call around it
    origin: Origin

    def body(self) -> Iterator[Line]:
        return super().lines()

    def lines(self) -> Iterator[Line]:
        header = f"for {self.row.items}{'' if self.row.values else ','} in {self.rows}:"
        return Block(Line(header, self.origin), items=self.items).lines()
