"""Quoted fields as Talend reads them where a backslash escapes."""

from __future__ import annotations

from jobgen.runtime.files.splitter import Splitter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from re import Match
    from typing import Any

    from jobgen.runtime.rows import Block

_CONTROLS = dict(zip("nrtbfeva", "\n\r\t\b\f\x1b\v\a", strict=True))
_STAND_INS = 0xD810  # beyond those of Splitter


class JavaSplitter(Splitter):
    """An escape counts only inside quotes, and whatever follows a field's closing quote is dropped."""

    def __init__(self, separator: str, *, escape: str | None = None, **marks: Any) -> None:
        import re

        assert escape
        super().__init__(separator, **marks)
        specials = dict.fromkeys((escape, self.quote or "", "\n", "\r"))
        self._hidden = {each: chr(code) for code, each in enumerate(specials, _STAND_INS)}
        self._meanings |= {ord(stand_in): each for each, stand_in in self._hidden.items()}
        q, e, c = map(re.escape, (self.quote or "", escape, self._cut))
        inside, rest = f"(?:[^{q}{e}]++|{e}.)*+", f"(?:(?!{c})[^\\r\\n])*"
        self._field = re.compile(rf"(?s)(?:\A|(?<=[\r\n])|(?<={c})){q}({inside})({q}{rest}|{e}?\Z)")
        self._escaped = re.compile(f"(?s){e}(.)")

    def _split(self, text: str, is_last: bool) -> Generator[Block, None, str]:
        return (yield from super()._split(self._field.sub(self._plain, text), is_last))

    def _plain(self, field: Match[str]) -> str:
        """A field that is still open comes again with the next chunk, which changes nothing that was done."""
        return field[0][0] + self._escaped.sub(self._meant, field[1]) + field[2][:1]

    def _meant(self, escaped: Match[str]) -> str:
        character = _CONTROLS.get(escaped[1], escaped[1])
        return self._hidden.get(character, character)
