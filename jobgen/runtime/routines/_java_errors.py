"""The exceptions that translated Java throws and catches by name."""

from __future__ import annotations

from jobgen.runtime.errors import BadValue, JobError
from jobgen.runtime.pure import pure


class Thrown(JobError):
    """Java's Exception."""

    def __init__(self, cause: object = None) -> None:
        self.java_message = error_text(cause) if isinstance(cause, Exception) else cause and str(cause)
        super().__init__(type(self).__name__ if cause is None else str(self.java_message))


class RuntimeException(Thrown):
    pass


class IllegalStateException(Thrown):
    pass


class IllegalArgumentException(Thrown):
    pass


class NumberFormatException(IllegalArgumentException, BadValue):
    pass


class ParseException(Thrown, BadValue):
    pass


class NullPointerException(Thrown, TypeError):
    pass


class IndexOutOfBoundsException(Thrown, IndexError):
    pass


@pure
def message(error: Exception) -> object:
    """getMessage. An error that Python raises has Python's words."""
    if isinstance(error, Thrown):
        return error.java_message
    return "/ by zero" if isinstance(error, ZeroDivisionError) else str(error)


def error_text(error: Exception) -> str:
    name = {Thrown: "Exception", ZeroDivisionError: "ArithmeticException", OSError: "IOException"}.get(type(error))
    name = name or type(error).__name__
    package = {"ParseException": "text", "IOException": "io", "DateTimeParseException": "time.format"}.get(name, "lang")
    name = f"java.{package}.{name}" if name.endswith("Exception") else name
    return name if message(error) is None else f"{name}: {message(error)}"
