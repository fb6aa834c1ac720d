"""The rules of tReplace."""

from __future__ import annotations

import re
from functools import lru_cache, partial

from jobgen.runtime.errors import JobError
from jobgen.runtime.routines._regex import java_regex, replacer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


@lru_cache(maxsize=256)
def replacement(
    search: str | None, by: str | None, match: str = "part", ignore_case: bool | str = False
) -> Callable[[str | None], str | None]:
    """One rule, as a function of a value. A null takes the place only of a whole value."""
    if search is None:
        return lambda text: by if text is None else text
    if not search and match != "whole":
        raise JobError("`search` is empty; to replace empty values, add `match: whole`")
    if match == "whole" and not ignore_case:
        return lambda text: by if text == search else text
    if match == "regex":
        search = f"(?i){search}" if ignore_case else search
        pattern = java_regex(search)
    else:
        from fnmatch import translate

        flags = re.IGNORECASE * bool(ignore_case) | re.ASCII * (ignore_case == "ascii")
        pattern = re.compile(translate(search) if match == "glob" else re.escape(search), flags)
    if by is None or match in ("whole", "glob"):
        return lambda text: by if text is not None and pattern.fullmatch(text) else text
    replace = replacer(search, by) if match == "regex" else partial(pattern.sub, by.replace("\\", "\\\\"))
    return lambda text: None if text is None else replace(text)
