"""What a piece of Java can see, and what is said when it has no translation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from jobgen.talend.java.java_types import OWN

_PRIMITIVES = {"Integer": "int", "Character": "char"} | {
    name: name.lower() for name in ("Long", "Short", "Byte", "Float", "Double", "Boolean")
}
_OTHER_TYPES = dict.fromkeys(("", "Password", "File", "Directory", "List Of Value", "Resource"), "String")


class Gap(Exception):
    """Java with no translation. `kind` is short and countable, and `detail` is the original text."""

    def __init__(self, kind: str, detail: str = "") -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail
        self.is_placed = False
        """Whether `detail` is final. Until then, the expression around it puts its own text there."""

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}"


def java_type(talend_type: str, nullable: bool = True) -> str:
    """The Java type of a column or variable: `id_Integer` is `Integer`, or `int` if it cannot be null."""
    name = talend_type.removeprefix("id_")
    name = _OTHER_TYPES.get(name, name)
    return name if nullable else _PRIMITIVES.get(name, name)


@dataclass(frozen=True)
class Row:
    """A row, a lookup or tMap's Var: its name in Python, and each column's `java_type`.

    A Date's value is a datetime, a Character's is text, and a Short's or Byte's is an integer.
    """

    python: str
    columns: Mapping[str, str]
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The columns that have another name in Python."""
    read_afresh: frozenset[str] = frozenset()
    """The columns whose text was made by a reader, and so is never the same object as a literal."""
    optional: bool = False
    """Whether it is a lookup that may find nothing. Java then reads 0 or false from a column that cannot be null."""


@dataclass(frozen=True)
class Method:
    python: str
    parameters: tuple[str, ...]
    result: str
    variadic: bool = False
    is_hash: bool = False


@dataclass(frozen=True, kw_only=True)
class Traits:
    """What a variable keeps of its value."""

    wide: bool = False
    """Whether it is likely to fill its type: a hash, or a BigDecimal with all the digits of a double."""
    factor: int = 1
    """The product of the constants that it has been multiplied by."""
    writable: bool = False
    """Whether it is a bytearray or one of its bytes. Other arrays of bytes cannot change."""


@dataclass(frozen=True)
class Variable(Traits):
    """A local variable, or a routine's field."""

    python: str
    type: str
    nullable: bool = True
    natural: bool = False
    constant: object = None


@dataclass(eq=False)
class Routine:
    """A routine class as a Python module. What has a gap is left out of `python`, and is a gap for its callers.

    A class inside it is a Routine too, with the same module and `gaps`. Static members belong to the module.
    """

    name: str
    python: str = ""
    methods: dict[str, list[Method]] = field(default_factory=dict)
    fields: dict[str, Variable] = field(default_factory=dict)
    gaps: dict[str, Gap] = field(default_factory=dict)
    """By the Python name of the method or field; under `name()` for a signature, and "" for the whole class."""
    notes: set[str] = field(default_factory=set)
    outer: Routine | None = None
    nested: dict[str, Routine] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    """All that the module defines."""
    class_name: str = ""
    """Python's name for the class of its instances."""
    instance_fields: dict[str, Variable] = field(default_factory=dict)
    instance_methods: dict[str, list[Method]] = field(default_factory=dict)
    """The constructors are under `new`."""
    constants: list[str] | None = None
    """Those of an enum."""

    @property
    def enclosing(self) -> list[Routine]:
        return [self, *(self.outer.enclosing if self.outer else ())]

    @property
    def module(self) -> Routine:
        return self.enclosing[-1]

    @property
    def type(self) -> str:
        return f"{self.outer.type}.{self.name}" if self.outer else OWN + self.name

    def gap_key(self, member: str) -> str:
        """Where `gaps` has a member that could not even be declared."""
        return f"{self.name}.{member}" if self.outer else member

    def has_field(self, name: str) -> bool:
        is_refused = self.gap_key(name) in self.gaps and name not in self.names
        return name in self.fields or name in self.instance_fields or is_refused

    def has_method(self, name: str) -> bool:
        is_an_enums = self.constants is not None and name in ("values", "valueOf", "name", "ordinal")
        is_declared = name in self.methods or name in self.instance_methods
        return is_an_enums or is_declared or self.gap_key(f"{name}()") in self.gaps


@dataclass
class Usage:
    """What the translations have touched so far."""

    keys_read: set[str] = field(default_factory=set)
    keys_written: set[str] = field(default_factory=set)
    """Keys of globalMap, by their names in Java."""
    routines: set[str] = field(default_factory=set)
    members: set[tuple[str, str]] = field(default_factory=set)
    """Routines' methods and fields: the routine, and the name in Python."""
    variables: set[str] = field(default_factory=set)
    notes: set[str] = field(default_factory=set)
    """What the job's owner should know, though it is no gap."""


@dataclass
class Environment:
    """Use `dataclasses.replace` to give a step its rows. The copies share one `usage`."""

    rows: Mapping[str, Row] = field(default_factory=dict)
    """By their names in Java: `row1`, `input_row`, `Var`."""
    context: Mapping[str, str] = field(default_factory=dict)
    """Each variable's `java_type`."""
    global_types: Mapping[str, str] = field(default_factory=dict)
    """The `java_type` of the keys of globalMap that are known, by their names in Java."""
    renamed_keys: Mapping[str, str] = field(default_factory=dict)
    routines: Mapping[str, Routine] = field(default_factory=dict)
    imports: str = ""
    """Java's import statements, from tLibraryLoad and from the steps' import sections."""
    step: str = ""
    """The step's id, which Java knows as `currentComponent`."""
    shared: Mapping[tuple[str, str], tuple[str, str]] = field(default_factory=dict)
    """For a step's id and the name of another step's variable, its key in globalMap and its type."""
    catches_errors: bool = False
    """Whether an error is an ordinary result, as with tMap's ErrorReject. A null then raises wherever Java's would."""
    usage: Usage = field(default_factory=Usage)
