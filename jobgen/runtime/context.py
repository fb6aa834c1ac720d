"""A run's context variables: the plain object that user code sees, and the store that fills and checks it."""

from __future__ import annotations

import os

from jobgen.runtime import log, secrets
from jobgen.runtime.errors import BadValue, JobError
from jobgen.runtime.hints import suggestion
from jobgen.runtime.job import Variable
from jobgen.runtime.variables import PATH_TYPES, TEXT_TYPES, check_variable, column_of, format_variable, parse_variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from jobgen.runtime.job import Job

COMMAND_LINE = "--context_param"
PROMPT = "the prompt"
CODE = "the job's code"
SAVED = "the last successful run"
_SECRET_WORDS = ("passw", "pwd", "secret", "token")


class Reference(str):
    """Where a password is kept, such as `env:NAME`. It is followed when the variable is first read."""


class Context:
    """`context.Host` and `context["Host"]`. It has no `__getattr__`, so a read is a plain attribute's."""

    __store__: ContextStore

    def __setattr__(self, name: str, value: object) -> None:
        self.__store__.assign(name, value)

    __setitem__ = __setattr__

    def __getitem__(self, name: str) -> Any:
        return getattr(self, self.__store__.variable(name).name)

    def __delattr__(self, name: str) -> None:
        raise JobError(f"context.{name} cannot be deleted; assign None to it")

    def __iter__(self) -> Iterator[str]:
        return iter(self.__store__.variables)

    def __repr__(self) -> str:
        return f"context({', '.join(f'{name}={self.__store__.describe(name)}' for name in self)})"


class _Unresolved:
    """Stands in the context's class for a password that is a reference. The instance's own value hides it."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, context: Context, _owner: object) -> str:
        try:
            secret = secrets.resolve(context.__store__.values[self.name])
        except JobError as error:
            raise JobError(f"context.{self.name}: {error.message}") from None
        object.__setattr__(context, self.name, secret)
        return secret


class ContextStore:
    def __init__(self, job: Job, home: str) -> None:
        self.job = job
        self.home = home
        self.variables: dict[str, Variable] = {}
        self.values: dict[str, Any] = {}
        self.sources: dict[str, str] = {}
        """Where each value came from. One that is still the .properties file's has no entry."""
        self.inherited: dict[str, Any] = {}
        """A parent's variables that this job does not declare, kept for its own children."""
        self.secret_names: set[str] = set()
        self._fitters: dict[str, Callable[[object], Any]] = {}
        self.context: Context = type("Context", (Context,), {"__store__": self})()
        for variable in job.variables:
            self.declare(variable)

    def declare(self, variable: Variable) -> None:
        self.variables[variable.name] = variable
        if variable.type == "password":
            self.secret_names.add(variable.name)
        self.put(variable.name, None, None)

    def variable(self, name: str) -> Variable:
        if name not in self.variables:
            raise JobError(f"{self.job.name} has no variable {name!r}.{suggestion(str(name), self.variables)}")
        return self.variables[name]

    def admit(self, name: str, source: str) -> None:
        """Make sure that a name from outside is a variable's, adding it if the job allows undeclared ones."""
        if name not in self.variables and self.job.allow_extra_params and not name.startswith("__"):
            log.info(f"{name}, from {source}, is not declared in {self.job.name}; it is kept as given", variable=name)
            secret = name in self.secret_names or any(word in name.lower() for word in _SECRET_WORDS)
            self.declare(Variable(name, "password" if secret else "object"))
        try:
            self.variable(name)
        except JobError as error:
            raise JobError(f"{source}: {error.message}") from None

    def parse(self, name: str, text: str, source: str) -> Any:
        """The value that a text from outside the job gives a variable."""
        self.admit(name, source)
        variable = self.variables[name]
        if name in self.secret_names and not secrets.is_reference(text):
            secrets.remember(text)
        try:
            value = parse_variable(variable, text)
        except BadValue as error:
            raise BadValue(f"{source}: {name} ({variable.type}): {error.message}") from None
        if value and variable.type == "password" and secrets.is_reference(value):
            return Reference(value)
        if value and variable.type in PATH_TYPES and value.startswith("resource:"):
            return resource_path(self.home, value.removeprefix("resource:"))
        return value

    def set_text(self, name: str, text: str, source: str) -> None:
        self.put(name, self.parse(name, text, source), source)

    def convert(self, name: str, value: object, source: str) -> Any:
        """Like `parse`, for a value of any type, as a table or a parent job gives it."""
        if isinstance(value, str):
            return self.parse(name, value, source)
        self.admit(name, source)
        variable = self.variables[name]
        if value is not None and variable.type in TEXT_TYPES:
            value = format_variable(Variable(name, "object"), value)
        return self._fit(variable, value, f"{source}: {name}")

    def assign(self, name: str, value: object, source: str = CODE) -> None:
        """Set a variable to a value that code computed."""
        self.put(name, self._fit(self.variable(name), value, f"context.{name}"), source)

    def _fit(self, variable: Variable, value: object, label: str) -> Any:
        name = variable.name
        if name not in self._fitters:
            from jobgen.runtime.values.fit import fitter

            self._fitters[name] = fitter(column_of(variable))
        if variable.type in PATH_TYPES and isinstance(value, os.PathLike):
            value = os.fspath(value)
        try:
            return check_variable(variable, self._fitters[name](value))
        except BadValue as error:
            reason = f"a password is text, not {type(value).__name__}" if name in self.secret_names else error.message
            raise BadValue(f"{label} ({variable.type}): {reason}") from None

    def put(self, name: str, value: Any, source: str | None) -> None:
        """Set a variable to a value that has been checked."""
        self.values[name] = value
        if source:
            self.sources[name] = source
        if isinstance(value, Reference):
            vars(self.context).pop(name, None)
            setattr(type(self.context), name, _Unresolved(name))
            return
        if isinstance(value, str):
            (secrets.remember if name in self.secret_names else secrets.remember_url)(value)
        object.__setattr__(self.context, name, value)

    def contents(self) -> tuple[Any, ...]:
        """What `restore` takes, in another process."""
        return self.values, self.inherited, self.variables, self.sources, self.secret_names

    def restore(self, *contents: Any) -> None:
        values, self.inherited, self.variables, self.sources, self.secret_names = (each.copy() for each in contents)
        for name, value in values.items():
            self.put(name, value, None)

    def shown(self, name: str) -> str | None:
        """A variable's value as text that may be logged or dumped. No reference is followed for it."""
        value = self.values[name]
        if value is None:
            return None
        if name in self.secret_names:
            return secrets.MASK
        text = format_variable(self.variables[name], value)
        return secrets.mask(text) if self.variables[name].type in ("string", "object", *PATH_TYPES) else text

    def describe(self, name: str) -> str:
        """A variable's value on one line, for an operator, who also needs to see where a password is looked for."""
        value, text = self.values[name], self.shown(name)
        if isinstance(value, Reference) and not value.startswith("enc:"):
            return f"{text} ({value})"
        if text is None:
            return "<null>"
        return text if text and text == text.strip() and text.isprintable() else repr(text)

    def source_of(self, name: str) -> str:
        return self.sources.get(name, "the context's file")

    def unset_but_required(self) -> list[str]:
        return [
            name for name, variable in self.variables.items() if variable.required and self.values[name] in (None, "")
        ]


def resource_path(home: str, path: str) -> str:
    return os.path.join(home, *path.split("/"))
