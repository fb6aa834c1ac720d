"""The settings that say how a file spells its values."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

OTHER_MARK = {".": ",", ",": "."}


class ParseOptions:
    """How text becomes values. The arguments are named as the YAML settings are."""

    def __init__(
        self,
        *,
        decimal_separator: str | None = None,
        thousands_separator: str | None = None,
        date_pattern: str | None = None,
        true_values: Sequence[str] = (),
        false_values: Sequence[str] = (),
        null_values: Sequence[str] = (),
        trim: bool | Sequence[str] = False,
        keep_empty_text: bool = False,
        java_parsing: bool = False,
        presume_point: bool = True,
    ) -> None:
        self.decimal_separator = decimal_separator or OTHER_MARK.get(thousands_separator or "")
        if java_parsing and not self.decimal_separator:
            self.decimal_separator = "."
        self.thousands_separator = thousands_separator
        self.date_pattern = date_pattern  # for the date columns that have no pattern of their own
        self.true_values = true_values
        self.false_values = false_values
        self.null_values = null_values
        self.trim = trim  # all string columns, or those named
        self.keep_empty_text = keep_empty_text  # in a string column, "" is not null
        self.java_parsing = java_parsing
        self.presume_point = presume_point  # without a decimal separator, 1.234 is a fraction and not ambiguous

    def replace(self, **changes: Any) -> ParseOptions:
        return ParseOptions(**(vars(self) | changes))

    def trims(self, column_name: str) -> bool:
        return self.trim if isinstance(self.trim, bool) else column_name in self.trim


DEFAULT_OPTIONS = ParseOptions()
