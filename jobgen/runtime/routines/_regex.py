"""Java's regular expressions, where they differ from Python's."""

from __future__ import annotations

import re
from functools import cache, lru_cache, partial

from jobgen.runtime.errors import BadValue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_TOKEN = re.compile(r"\\Q(?P<quoted>.*?)(?:\\E|\Z)|\\[pP](?P<property>\{\w+\}|\w)|\(\?<(?=\w)|\\.|\[\^?\]?|&&|.", re.S)
_REPLACEMENT_TOKEN = re.compile(r"\\(.)|\$(\d+)|\$\{(\w+)\}|([\\$])", re.S)
_RANGES = {
    "Lower": "a-z",
    "Upper": "A-Z",
    "Alpha": "a-zA-Z",
    "Digit": "0-9",
    "Alnum": "a-zA-Z0-9",
    "XDigit": "0-9a-fA-F",
    "Punct": r"!-/:-@\[-`{-~",
    "Graph": "!-~",
    "Print": " -~",
    "Blank": r" \t",
    "Space": r"\s",
    "Cntrl": r"\x00-\x1f\x7f",
    "ASCII": r"\x00-\x7f",
    "InCombiningDiacriticalMarks": r"\u0300-\u036f",
}
_LINE_ENDS = r"\n\r\x85\u2028\u2029"
_NOT_IN_CRLF = r"(?!(?<=\r)\n)"
_END = rf"(?=(?:\r\n|[{_LINE_ENDS}])?\Z){_NOT_IN_CRLF}"
_MULTILINE = {"$": rf"(?![^{_LINE_ENDS}]){_NOT_IN_CRLF}", "^": rf"(?<![^{_LINE_ENDS}]){_NOT_IN_CRLF}(?!\Z)"}
_OUTSIDE_SETS = {
    "(?<": "(?P<",
    ".": f"[^{_LINE_ENDS}]",
    "$": _END,
    r"\b": r"(?u:\b)",
    r"\B": r"(?u:\B)",
    r"\z": r"\Z",
    r"\Z": _END,
    r"\R": r"(?:\r\n|[\n-\r\x85\u2028\u2029])",
    r"\v": r"[\n-\r\x85\u2028\u2029]",
    r"\h": r"[ \t\xa0\u2000-\u200a\u202f\u205f\u3000]",
}


def java_regex(regex: str) -> re.Pattern[str]:
    try:
        return re.compile(_translated(regex), re.ASCII)
    except (re.error, OverflowError, ValueError) as error:
        raise BadValue(f"{regex!r} is not a valid regular expression: {error}") from None


@lru_cache(maxsize=256)
def replacer(regex: str, replacement: str) -> Callable[[str], str]:
    """Java's replaceAll, as a function of the text."""
    pattern = java_regex(regex)
    try:
        template = _REPLACEMENT_TOKEN.sub(partial(_replacement_part, pattern.groups), replacement)
        pattern.sub(template, "")  # finds a missing group now, and not at the first row that matches
    except (re.error, IndexError) as error:
        raise BadValue(f"cannot replace the regular expression {regex!r} with {replacement!r}: {error}") from None
    return partial(pattern.sub, template)


def _translated(regex: str) -> str:
    result, in_set = "", False
    flags = "".join(re.findall(r"\(\?([a-z]+)[:)]", regex))
    outside_sets = _OUTSIDE_SETS | ({".": "."} if "s" in flags else {}) | (_MULTILINE if "m" in flags else {})
    for match in _TOKEN.finditer(regex):
        token = match[0]
        if match["quoted"] is not None:
            token = re.escape(match["quoted"])
        elif match["property"]:
            negated, ranges = token[1] == "P", _ranges(match["property"].strip("{}"))
            if in_set and negated:
                raise re.error(f"{token} cannot be used inside [ ]")
            token = ranges if in_set else f"[{'^' * negated}{ranges}]"
        elif in_set:
            if token[0] == "[" or token == "&&":
                raise re.error("sets inside sets are not supported; write \\[ for the character itself")
            in_set = token != "]"
            if token == "-" and re.search(r"(?<!\\)\\[dswDSW]\Z", result):  # [\w-.] holds a hyphen, not a range
                token = r"\-"
        else:
            in_set, token = token[0] == "[", outside_sets.get(token, token)
        result += token
    return result


@cache
def _ranges(name: str) -> str:
    """The characters of a named class, or of a Unicode category such as L or Nd."""
    if name in _RANGES:
        return _RANGES[name]
    from unicodedata import category

    members = bytes(category(chr(code)).startswith(name.removeprefix("Is")) for code in range(0x20000))
    if not any(members):
        raise re.error(f"the character class {name} is not supported")
    return "".join(rf"\U{run.start():08x}-\U{run.end() - 1:08x}" for run in re.finditer(b"\1+", members))


def _replacement_part(groups: int, match: re.Match[str]) -> str:
    escaped, digits, name, stray = match.groups()
    if stray:
        raise re.error(f"write \\{stray} for the character {stray}")
    if escaped:
        return escaped.replace("\\", "\\\\")
    if name:
        return rf"\g<{name}>"
    length = 2 if len(digits) > 1 and int(digits[:2]) <= groups else 1
    return rf"\g<{digits[:length]}>{digits[length:]}"
