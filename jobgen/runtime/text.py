"""The values of settings that hold ${...}."""

from __future__ import annotations

from jobgen.runtime.errors import BadValue, JobError
from jobgen.runtime.schema import Column

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_formatters: dict[type, Callable[[object], str]] = {int: str}


def as_text(value: object) -> str | None:
    """A value as a file would hold it. Null stays null."""
    if value is None or isinstance(value, str):
        return value
    if type(value) not in _formatters:
        from jobgen.runtime.values.format import formatter

        _formatters[type(value)] = formatter(Column("value", "object"))
    return _formatters[type(value)](value)


def concat(*parts: object) -> str:
    """Join the parts of a setting. A null is refused: a path with a gap in it would name the wrong file."""
    texts = list(map(as_text, parts))
    joined = "".join("<null>" if text is None else text for text in texts)
    if None in texts:
        raise JobError(f"a part of {joined!r} is null")
    return joined


def message_text(*parts: object) -> str:
    return "".join("null" if part is None else str(as_text(part)) for part in parts)


def as_setting(value: object, type: str, name: str, least: float | None = None) -> Any:
    """A number or flag that the job computed. Null leaves the setting unset."""
    from jobgen.runtime.values.convert import converter

    try:
        converted = converter(Column(name, type))(value)
    except BadValue as error:
        raise JobError(f"`{name}`: {error.message}") from None
    if converted is not None and least is not None and converted < least:
        raise JobError(f"`{name}` is {converted}, but must be at least {least}")
    return converted
