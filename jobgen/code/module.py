"""The parts of a script while it is being written: imports, constants and functions."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from jobgen.code.lines import Block, Origin
from jobgen.code.literals import Python, literal
from jobgen.code.names import Names
from jobgen.runtime.schema import Column, Schema

RUN_STATE = {"context": "run.context", "globalMap": "run.globalMap", "error": "run.error", "job": "run.info"}
AUTO_IMPORTS: dict[str, str | None] = {
    "Decimal": "decimal",
    "ROUND_HALF_UP": "decimal",
    "date": "datetime",
    "datetime": "datetime",
    "timedelta": "datetime",
    "Path": "pathlib",
    "json": None,
    "math": None,
    "os": None,
    "re": None,
    "sys": None,
}
"""What user code may use without importing it: a name, and the module that it comes from unless it is one."""
_FIXED_NAMES = ("run", "step", "row_number", "JOB", "ORIGINS", "use_libraries", *RUN_STATE, *AUTO_IMPORTS)


@dataclass
class Function:
    name: str
    names: Names
    prelude: Block
    body: Block

    def needs(self, state: str) -> None:
        """Make `context`, `globalMap`, `error` or `job` a local."""
        line = f"{state} = {RUN_STATE[state]}"
        if not any(each.text == line for each in self.prelude.lines()):
            self.prelude.write(line)


class Module:
    def __init__(self, users_names: Iterable[str], users_imports: Iterable[str]) -> None:
        self.users_imports = set(users_imports)
        self.names = Names(reserved=(*_FIXED_NAMES, *users_names, *self.users_imports))
        self.constants = Block()
        self.functions = Block()
        self.loads: set[str] = set()
        """The modules that the script needs without importing them at its top."""
        self._imports: dict[tuple[str | None, str], Python] = {}
        self._constants: dict[object, Python] = {}

    def use(self, thing: Callable[..., object]) -> Python:
        """Import a class or function, and give its name in the script."""
        return self.imported(thing.__module__, thing.__name__)

    def imported(self, module: str | None, name: str, *, exactly: bool = False, wish: str = "") -> Python:
        if (module, name) not in self._imports:
            is_reserved = exactly or (AUTO_IMPORTS.get(name, "") == module and name not in self.users_imports)
            self._imports[module, name] = Python(name if is_reserved else self.names.take(wish or name))
        return self._imports[module, name]

    @property
    def imported_modules(self) -> set[str]:
        return self.loads | {f"{module}.{name}" if module else name for module, name in self._imports}

    def import_groups(self, leaving_out: Iterable[str] = ()) -> list[list[str]]:
        """Import statements: the standard library's, the runtime's, then routines and child jobs."""
        by_module: dict[str, list[str]] = {}
        groups: list[list[str]] = [[], [], []]
        for (module, name), alias in sorted(self._imports.items(), key=lambda item: (item[0][0] or "", item[0][1])):
            spelt = name if alias == name else f"{name} as {alias}"
            if module:
                by_module.setdefault(module, []).append(spelt)
            elif name not in leaving_out:
                groups[_group_of(name)].append(f"import {spelt}")
        for module, names in by_module.items():
            groups[_group_of(module)].append(f"from {module} import {', '.join(names)}")
        return [group for group in groups if group]

    def constant(self, wish: str, code: str, *, upper: bool = True) -> Python:
        """The name of a module-level constant. Equal ones share it."""
        if code not in self._constants:
            self._constants[code] = name = Python(self.names.take(wish.upper() if upper else wish))
            if "\n" in code:
                self.constants.blank()
            self.constants.write(f"{name} = {code}")
            if "\n" in code:
                self.constants.blank()
        return self._constants[code]

    def function(self, name: str, parameters: str = "run", origin: Origin = (), note: str = "") -> Function:
        """Add a function, under a name that has been taken from `names`."""
        self.functions.blank()
        self.functions.comment(note)
        block = self.functions.block(f"def {name}({parameters}):", origin)
        prelude = block.place()
        return Function(name, Names(self.names), prelude, block)

    def value(self, value: object) -> Python:
        """A constant of any column's type."""
        if isinstance(value, Decimal):
            wish = "decimal_" + str(value).replace("-", "minus_")
            return self.constant(wish, f"{self.use(Decimal)}({literal(str(value))})")
        if isinstance(value, date):
            parts: tuple[int, ...] = (value.year, value.month, value.day)
            if isinstance(value, datetime):
                parts += (value.hour, value.minute, value.second, *([value.microsecond] if value.microsecond else []))
            return self.constant(f"{type(value).__name__}_{value}", f"{self.use(type(value))}{parts}")
        return literal(value)

    def column(self, column: Column) -> Python:
        size = [number for number in (column.length, column.scale) if number is not None]
        options = {key: value for key, value in vars(column).items() if key not in ("name", "type", "length", "scale")}
        return self.call(Column, [column.name, column.type, *size], options)

    def schema(self, wish: str, schema: Schema) -> Python:
        return self.constant(wish, "(\n" + "".join(f"{self.column(column)},\n" for column in schema) + ")")

    def call(self, function: Callable[..., object], arguments: Iterable[Any], keywords: Mapping[str, Any]) -> Python:
        """A call with constants and code as arguments. Keywords that repeat the function's defaults are left out."""
        given = [f"{key}={literal(value)}" for key, value in without_defaults(function, keywords).items()]
        return Python(f"{self.use(function)}({', '.join([*map(literal, arguments), *given])})")


def without_defaults(function: Callable[..., object], keywords: Mapping[str, Any]) -> dict[str, Any]:
    called = function.__init__ if inspect.isclass(function) else function  # a stage's metaclass would hide it
    parameters = inspect.signature(called).parameters if keywords else {}

    def is_default(key: str, value: object) -> bool:
        default = parameters[key].default if key in parameters else None
        if isinstance(value, list | tuple) and isinstance(default, list | tuple):
            return list(value) == list(default)
        return not isinstance(value, Python) and value == default

    return {key: value for key, value in keywords.items() if not is_default(key, value)}


def _group_of(module: str) -> int:
    package = module.partition(".")[0]
    return 0 if package in sys.stdlib_module_names else 1 if package == "jobgen" else 2
