"""Reads library/*.txt, which say how the methods of Java's and Talend's classes are written in Python.

    class ArrayList<E> : List          a class, and those whose methods it has
    int+ size() = len($0)              $0 is the object, $1 the first argument, and $* the variable arguments
    static double PI = math.pi
    new (Collection) = list($1)

After a result, `?` says that it may be null, `~` that it is null only if an argument is, `+` that it is never
negative, and `!` that it is `wide`. After a parameter, `?` says that Java accepts null. A parameter's type in lower
case, such as `regex`, is one of those in parameters.py. One with a colon is a function: see lambdas.py.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from jobgen.talend.java.java_types import split_types

_CLASS = re.compile(r"class ([\w.]+)(?:<(.*)>)?(?: : (.*))?")
_MEMBER = re.compile(r"(static )?(?:(\S+?)([?~+!]?) )?([\w|]+) ?(?:\((.*?)\))? = (.*)")


@dataclass(frozen=True)
class Signature:
    owner: str
    static: bool
    result: str
    mark: str
    parameters: tuple[str, ...] | None
    """None for a field."""
    template: str

    @property
    def takes_function(self) -> bool:
        return ":" in "".join(self.parameters or ())


@dataclass
class JavaClass:
    variables: list[str]
    parents: list[str]
    members: dict[str, list[Signature]] = field(default_factory=dict)


@cache
def classes() -> dict[str, JavaClass]:
    found: dict[str, JavaClass] = {}
    owner = ""
    for path in sorted(Path(__file__).with_name("library").glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            if header := _CLASS.fullmatch(line):
                owner = header[1]
                found[owner] = JavaClass(split_types(header[2] or ""), split_types(header[3] or ""))
            elif line and not line.startswith("#"):
                member = _MEMBER.fullmatch(line)
                assert member, line
                static, result, mark, names, given, template = member.groups()
                parameters = None if given is None else tuple(split_types(given))
                signature = Signature(
                    owner, bool(static or names == "new"), result or owner, mark, parameters, template
                )
                for name in names.split("|"):
                    found[owner].members.setdefault(name, []).append(signature)
    return found


def lineage(name: str) -> list[str]:
    parents = classes()[name].parents if name in classes() else []
    return [name, *(each for parent in parents for each in lineage(parent))]


def is_subclass(name: str, parent: str) -> bool:
    return parent in lineage(name)


def members_of(name: str, member: str) -> list[Signature]:
    owners = [name] if member == "new" else lineage(name)
    return [each for owner in owners if owner in classes() for each in classes()[owner].members.get(member, [])]
