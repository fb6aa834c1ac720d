"""The kinds of parameter that the library names in lower case. Each checks or prepares its argument."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from zoneinfo import available_timezones

from jobgen.runtime.dates.languages import names_in
from jobgen.runtime.dates.pattern import LENIENT, date_pattern
from jobgen.runtime.errors import JobError
from jobgen.runtime.routines import JavaTime
from jobgen.runtime.routines._java_dates import SETTABLE
from jobgen.runtime.routines._java_format import SPECIFIER, number_pattern
from jobgen.runtime.routines._regex import java_regex
from jobgen.talend.java.environment import Gap
from jobgen.talend.java.oro import as_java_regex
from jobgen.talend.java.values import Value, as_text, built, constant_of, printable

_CHARSETS = {"utf8": "utf-8", "iso88591": "latin-1", "iso885915": "iso-8859-15", "usascii": "ascii", "ascii": "ascii"}
_CHARSETS |= {"windows1252": "cp1252", "cp1252": "cp1252", "utf16le": "utf-16-le", "utf16be": "utf-16-be"}
_DIGESTS = ("MD5", "md5", "SHA", "SHA1", "SHA-1", "SHA-256", "SHA-384", "SHA-512")


@dataclass(frozen=True)
class Parameter:
    type: str
    prepare: Callable[[Value], Value]


def _checked(kind: str, is_good: Callable[[str], object], *, needs_constant: bool = False) -> Callable[[Value], Value]:
    """What a constant holds is checked now. Any other value is checked when the job runs, or is a gap."""

    def prepare(value: Value) -> Value:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                if is_good(str(value.constant)) if value.is_constant else not needs_constant:
                    return value
        except (JobError, Warning):
            pass
        raise Gap(f"java: {kind}", value.python)

    return prepare


def _is_format(template: str) -> bool:
    return all(match[5] for match in SPECIFIER.finditer(template))


def _is_zone(name: str) -> bool:
    """Java has its own meanings for short names such as EST."""
    return name in ("UTC", "GMT") or ("/" in name and name in available_timezones())


def _charset(value: Value) -> Value:
    if value.type == "Charset" and not value.is_constant:
        return value
    name = _CHARSETS.get(re.sub("[-_]", "", str(value.constant).lower()))
    if not name:
        raise Gap("java: character set", value.python)
    return constant_of(name, "String")


def _language(value: Value) -> Value:
    value = _checked("language", lambda name: name.lower() == "en" or names_in(name), needs_constant=True)(value)
    return constant_of(str(value.constant).lower(), "String")


def _index(value: Value) -> Value:
    return value if value.natural else built("Java.index($0)", "int", value)


def _since_1970(value: Value) -> Value:
    return built("$0 or Java.Date(0)", "Date", value) if value.nullable else value


PARAMETERS = {
    "text": Parameter("Object", as_text),
    "any": Parameter("Object", lambda value: value),
    "digest": Parameter("String", _checked("digest", _DIGESTS.__contains__)),
    "printable": Parameter("Object", printable),
    "index": Parameter("int", _index),
    "dateOr1970": Parameter("Date", _since_1970),
    "charset": Parameter("String", _charset),
    "language": Parameter("String", _language),
    "regex": Parameter("String", _checked("regular expression", java_regex)),
    "oroRegex": Parameter("String", as_java_regex),
    "format": Parameter("String", _checked("format", _is_format)),
    "datePattern": Parameter("String", _checked("date pattern", lambda text: date_pattern(LENIENT + text).parse)),
    "numberPattern": Parameter("String", _checked("number pattern", number_pattern, needs_constant=True)),
    "zone": Parameter("String", _checked("time zone", _is_zone, needs_constant=True)),
    "timePattern": Parameter("String", _checked("date pattern", JavaTime.Formatter, needs_constant=True)),
    "settable": Parameter("Calendar.Field", _checked("calendar field", SETTABLE.__contains__, needs_constant=True)),
    "dayOfMonth": Parameter("Calendar.Field", _checked("calendar field", "DAY_OF_MONTH".__eq__, needs_constant=True)),
}
