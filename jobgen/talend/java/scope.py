"""The names that Java code can see at one place: its variables and its classes."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path

from tree_sitter import Node

from jobgen.code.module import AUTO_IMPORTS, RUN_STATE
from jobgen.code.names import BUILTINS, identifier
from jobgen.code.routines import Routines
from jobgen.talend.java import oro
from jobgen.talend.java.environment import Environment, Gap, Routine, Variable
from jobgen.talend.java.java_types import OWN, boxed, class_of, is_key
from jobgen.talend.java.python import is_name
from jobgen.talend.java.signatures import classes
from jobgen.talend.java.syntax import children, text_of, unsupported
from jobgen.talend.java.values import Value

SYSTEM_ROUTINES = tuple(Routines(Path(), {}))
RESERVED = {*AUTO_IMPORTS, *SYSTEM_ROUTINES, *BUILTINS, *RUN_STATE, "row", "input_row", "output_row", "var", "each"}
_IMPORT = re.compile(r"(?m)(?:^|(?<=;))\s*import\s+(static\s+)?([\w.]+?)\.(\w+|\*)\s*(?=;)")
_KNOWN_PACKAGE = re.compile(r"(?:java\.(?!sql\.|awt\.)|routines\.|org\.apache\.commons\.lang3?\.)(?:[a-z]\w*\.)*")
_SAME_CLASSES = {"StringBuffer": "StringBuilder", "DateFormat": "SimpleDateFormat", "GregorianCalendar": "Calendar"}
_PRIMITIVE_NODES = ("integral_type", "floating_point_type", "boolean_type", "void_type")


def unused_name(name: str, taken: Collection[str], reserved: Collection[str] = ()) -> str:
    base = name if is_name(name) and not name.startswith(("_hole", "__")) else identifier(name).lstrip("_")
    wishes = chain([] if base in taken else [base, f"{base}_"], (f"{base or 'v'}_{number}" for number in count(2)))
    return next(each for each in wishes if is_name(each) and each not in taken and each not in reserved)


def declarable(type: str) -> str:
    """A stream runs when it is used. By then its lambdas' variables may have other values in Python."""
    if class_of(type) in ("Stream", "IntStream"):
        raise Gap("java: stream in a variable", type)
    return type


class Scope:
    def __init__(self, environment: Environment, routine: Routine | None = None) -> None:
        self.environment = environment
        self.routine = routine
        self.locals: ChainMap[str, Variable] = ChainMap()
        self.strict = environment.catches_errors
        """Whether a null must raise just where it does in Java, because the error is caught."""
        self.wraps = False
        """Whether the code relies on overflow, so that every sum must wrap round."""
        self.this: Value | None = None
        self.not_null: frozenset[str] = frozenset()
        self.assigned_fields: set[str] = set()
        self.imported: dict[str, str] = {}
        self.static_imports: list[tuple[str, str]] = []
        for static, owner, name in _IMPORT.findall(environment.imports):
            if static:
                self.static_imports.append((owner, name))
            elif (owner, name) == (oro.PACKAGE, "*"):
                self.imported = {each: f"{owner}.{each}" for each in oro.CLASSES} | self.imported
            else:
                self.imported[name] = f"{owner}.{name}"

    @contextmanager
    def block(self, *, strict: bool = False) -> Iterator[None]:
        before = self.locals, self.strict
        self.locals, self.strict = self.locals.new_child(), self.strict or strict
        try:
            yield
        finally:
            self.locals, self.strict = before

    @contextmanager
    def knowing(self, not_null: set[str]) -> Iterator[None]:
        before, self.not_null = self.not_null, self.not_null | not_null
        try:
            yield
        finally:
            self.not_null = before

    def class_with_field(self, name: str) -> Routine | None:
        return next((each for each in (self.routine.enclosing if self.routine else ()) if each.has_field(name)), None)

    def is_of_the_job(self, name: str) -> bool:
        """Whether it names a row, `context` or `globalMap`."""
        is_one = name in self.environment.rows or name in ("context", "globalMap")
        return is_one and not self.routine and name not in self.locals

    def is_own_method(self, name: str) -> bool:
        """Whether any class of the project has one of this name."""
        return any(each.has_method(name) for each in self._own_classes())

    def is_own_field(self, name: str) -> bool:
        return any(each.has_field(name) for each in self._own_classes())

    def _own_classes(self) -> list[Routine]:
        found = list(self.environment.routines.values())
        for each in found:
            found += each.nested.values()
        return found

    def own_class(self, type: str) -> Routine | None:
        """The project's class that `class_named` or `type_of` gave."""
        found, known = None, self.environment.routines
        for name in class_of(type).removeprefix(OWN).split(".") if type.startswith(OWN) else ():
            if not (found := known.get(name)):
                return None
            known = found.nested
        return found

    def python_name(self, name: str) -> str:
        """A name for a new variable or function, which hides nothing that the code may need."""
        taken = {each.python for each in self.locals.values()} | self.environment.routines.keys()
        taken |= {row.python for row in self.environment.rows.values()}
        return unused_name(name, taken | ({*self.routine.names, "self"} if self.routine else set()), RESERVED)

    def class_named(self, name: str) -> str:
        """Its name in the library, or in full if it comes from a package that the library does not cover."""
        first, point, rest = name.partition(".")
        for outer in self.routine.enclosing if self.routine else ():
            if first in outer.nested:
                return f"{outer.type}.{name}"
        name = self.imported.get(first, first) + point + rest
        if self.own_class(own := OWN + name.removeprefix(OWN)):
            return own
        if name in classes():
            return name
        name = name[match.end() :] if (match := _KNOWN_PACKAGE.match(name)) else name
        return _SAME_CLASSES.get(name, name)

    def type_of(self, node: Node, dimensions: Node | None = None) -> str:
        return declarable(self._type_of(node)) + "[]" * (text_of(dimensions).count("[") if dimensions else 0)

    def _type_of(self, node: Node) -> str:
        if node.has_error:
            raise Gap("java: syntax error", text_of(node))
        if node.type in _PRIMITIVE_NODES:
            return text_of(node)
        if node.type == "array_type":
            return self.type_of(*children(node))
        if node.type == "wildcard":
            return self._type_of(children(node)[-1]) if "extends" in text_of(node) else "Object"
        if node.type == "generic_type":
            name, given = children(node)
            arguments = [boxed(self._type_of(each)) for each in children(given)]
            base = self._type_of(name)
            if base.endswith(("Map", "Set")) and arguments and not is_key(arguments[0]):
                raise Gap(f"java: {class_of(arguments[0])} as a key", text_of(node))
            return f"{base}<{','.join(arguments)}>" if arguments else base
        if node.type not in ("type_identifier", "scoped_type_identifier"):
            raise unsupported(node)
        found = self.class_named("".join(text_of(node).split()))
        if found not in classes() and not self.own_class(found):
            raise Gap(f"java: class {found.rpartition('.')[2]}", text_of(node))
        return found
