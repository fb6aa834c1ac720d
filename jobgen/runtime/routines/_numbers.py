"""Numbers as Java reads them."""

from __future__ import annotations

import re

from jobgen.runtime.errors import BadValue

_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)


def number_text(value: object) -> str:
    """The value as text that float and Decimal can read. On their own they would also take 1_000 and nan."""
    text = str(value).strip()
    if not (text.isdecimal() and text.isascii()) and not _NUMBER.fullmatch(text):
        raise BadValue(f"{value!r} is not a number")
    return text
