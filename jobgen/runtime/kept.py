"""`bad_rows: keep`: saves a step's bad rows, with their place and reason, where an operator can find them."""

from __future__ import annotations

import os
import time

from jobgen.runtime import log, state
from jobgen.runtime.hints import counted
from jobgen.runtime.schema import Column
from jobgen.runtime.secrets import mask
from jobgen.runtime.unit import Participant
from jobgen.runtime.values.format import formatter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any, TextIO

    from jobgen.runtime.rows import Receiver
    from jobgen.runtime.step import Step

_as_text = formatter(Column("value", "object"))


def keep_bad_rows(step: Step, column_names: Sequence[str]) -> Receiver:
    """A reject flow's stand-in. It takes `(row_number, *values, errorCode, errorMessage)`."""
    return step.run.unit.shared((_KeptRows, step.id), lambda: _KeptRows(step, column_names)).add


class _KeptRows(Participant):
    """One CSV file for each pass that has a bad row. It gets its name when the unit commits."""

    def __init__(self, step: Step, column_names: Sequence[str]) -> None:
        self.step = step
        self._unit = step.run.unit
        self._header = [*column_names, "errorPlace", "errorCode", "errorMessage"]
        self._file: TextIO | None = None
        self._count = 0
        self._part: list[tuple[Any, ...]] | None = None  # only in a worker

    def take_part(self) -> object:
        part, self._part = self._part, []
        return part

    def add_part(self, part: Any, rows_before: int) -> None:
        for row_number, *items in part:
            self.add(rows_before + row_number, *items)

    def add(self, row_number: int, *items: Any) -> None:
        if self._part is not None:
            self._part.append((row_number, *items))
            return
        *values, code, message = items
        file = self._file or self._open()
        file.write(_line([*values, mask(self._unit.place(row_number)), code, message and mask(message)]))
        self._count += 1

    def _open(self) -> TextIO:
        run, step = self.step.run, self.step
        name = f"{time.strftime('%Y%m%d-%H%M%S')}_{run.info.pid}_{step.id}_{step.passes + 1}"
        # A caller's --pid may be any text, and may be the same for two runs.
        name = "".join(each if each.isalnum() or each == "-" else "_" for each in name)
        self._path = os.path.join(run.state_dir, "kept", f"{name}_{os.urandom(3).hex()}.csv")
        self._file = open(  # noqa: SIM115 - lives until close()
            self._path + ".part", "x", encoding="utf-8", errors="backslashreplace", newline="", opener=state.create
        )
        self._file.write(_line(self._header))
        return self._file

    def prepare(self) -> None:
        # Another step's prepare() can still refuse rows, so the file stays open until the commit.
        if self._file:
            self._file.flush()
            os.fsync(self._file.fileno())

    def commit(self) -> None:
        if self._file:
            self._file.close()
            os.replace(self._path + ".part", self._path)
            step, count = self.step, self._count
            step.run.kept.append({"step": step.id, "rows": count, "file": self._path})
            rows = counted(count, "bad row")
            log.warn(f"{step.id}: kept {rows} in {self._path}", step=step.id, rows=count, file=self._path)

    def abort(self) -> None:
        if self._file:
            try:
                self._file.close()
            finally:
                os.remove(self._path + ".part")


def _line(values: Iterable[Any]) -> str:
    return ",".join(map(_field, values)) + "\n"


def _field(value: Any) -> str:
    """Null is nothing, and so differs from empty text, which the csv module cannot write before Python 3.12."""
    if value is None:
        return ""
    text = value.decode(errors="backslashreplace") if isinstance(value, bytes) else _as_text(value)
    return text if text and not any(each in text for each in ',"\r\n') else '"' + text.replace('"', '""') + '"'
