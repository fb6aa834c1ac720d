"""A date pattern, which reads and writes dates."""

from __future__ import annotations

from functools import cached_property, lru_cache

from jobgen.runtime.dates.letters import bad_pattern, likely_slip, split_pattern
from jobgen.runtime.dates.writing import date_writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from datetime import date, datetime

    from jobgen.runtime.dates.letters import Names

LENIENT = "lenient:"
"""Before a pattern, asks for Java's own rules: 30 February rolls over, and text after the date is ignored."""
BY_POSITION = ("yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss")
"""When they are lenient, any character may stand between the numbers, as in Talend."""

_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
ENGLISH: Names = {
    "MMMM": _MONTHS.split(),
    "MMM": [name[:3] for name in _MONTHS.split()],
    "EEEE": _DAYS.split(),
    "EEE": [name[:3] for name in _DAYS.split()],
    "a": ["AM", "PM"],
    "G": ["BC", "AD"],
}


class DatePattern:
    """Raises BadValue for a bad pattern, and its readers do for a text that does not fit it."""

    def __init__(self, text: str, names: Names = ENGLISH) -> None:
        self.lenient = text.startswith(LENIENT)
        self.text = text.removeprefix(LENIENT)
        self.names = names
        self.parts = split_pattern(self.text, self.lenient)
        self.format: Callable[[date], str] = date_writer(self.parts, names)

    @cached_property
    def parse_with_zone(self) -> Callable[[str], datetime]:
        """Reads a text. The result has a time zone if the text gives one."""
        from jobgen.runtime.dates.reading import date_reader

        any_separator = self.lenient and self.text in BY_POSITION
        return date_reader(self.text, self.parts, self.names, self.lenient, any_separator)

    @cached_property
    def parse(self) -> Callable[[str], datetime]:
        """Reads a text as a moment in local time."""
        from jobgen.runtime.dates.reading import has_zone, in_local_time

        read = self.parse_with_zone
        return (lambda text: in_local_time(read(text))) if has_zone(self.parts) else read


@lru_cache(maxsize=512)
def date_pattern(text: str, language: str = "en", allow_slips: bool = False) -> DatePattern:
    """A slip is a pattern that Java takes but that is hardly ever meant, such as YYYY-mm-DD."""
    if language == "en":
        pattern = DatePattern(text)
    else:
        from jobgen.runtime.dates.languages import names_in

        pattern = DatePattern(text, names_in(language) or ENGLISH)
    if not (pattern.lenient or allow_slips) and (slip := likely_slip(text, pattern.parts)):
        raise bad_pattern(text, slip)
    return pattern
