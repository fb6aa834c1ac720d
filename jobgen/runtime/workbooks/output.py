"""Writes rows into a sheet. They wait on disk, and the workbook is put together when its flow has ended."""

from __future__ import annotations

import os
from importlib import import_module
from zlib import crc32

from jobgen.runtime import log
from jobgen.runtime.errors import BadValue, JobError
from jobgen.runtime.files.input import absolute_path
from jobgen.runtime.files.locks import remove_locked, wait_for_lock
from jobgen.runtime.files.target import open_target
from jobgen.runtime.rows import RowSink, block_of
from jobgen.runtime.unit import Participant
from jobgen.runtime.workbooks.addresses import cell_position
from jobgen.runtime.workbooks.content import Section, SheetContent
from jobgen.runtime.workbooks.limits import sheet_name_fault
from jobgen.runtime.workbooks.storing import CellMaker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from io import BufferedRandom

    from jobgen.runtime.files.target import FileTarget
    from jobgen.runtime.rows import Receiver, Row
    from jobgen.runtime.schema import Schema
    from jobgen.runtime.step import Step

# These are loaded by name, so that an export holds only the ones, and the libraries, that its job needs.
WRITERS = {"xlsx": "jobgen.runtime.workbooks.xlsx", "xls": "jobgen.runtime.workbooks.xls"}
APPENDING = "jobgen.runtime.workbooks.appending"


def format_of(path: str) -> str:
    extension = os.path.splitext(path)[1].lower()
    if extension in (".ods", ".xlsb", ".csv"):
        raise JobError(f"cannot write a {extension} file; name it .xlsx or .xls")
    return "xls" if extension == ".xls" else "xlsx"


class ExcelOutput(RowSink):
    def __init__(
        self,
        step: Step,
        schema: Schema,
        file: str | None,
        *,
        sheet: str = "Sheet1",
        header: bool = True,
        append: str | None = None,
        format: str | None = None,
        first_cell: str = "A1",
        inexact_values: str = "text",
        values_only: bool = False,
        fail_if_exists: bool = False,
        create_folders: bool = True,
        delete_if_empty: bool = False,
        reject: Receiver | None = None,
    ) -> None:
        path = self.path = absolute_path(file)
        super().__init__(step, schema, reject)
        if fault := sheet_name_fault(sheet):
            raise JobError(f"cannot write the sheet {sheet!r}: {fault}")
        self._makers = [CellMaker(column, inexact_values) for column in schema]
        kind = format or format_of(path)

        def start() -> _Workbook:
            target = open_target(step, path, wanted=False, fail_if_exists=fail_if_exists, create_folders=create_folders)
            return _Workbook(target, kind, bool(append))

        self._book = self.unit.shared(("workbook", os.path.normcase(os.path.realpath(path))), start)
        self._book.target.wanted |= not delete_if_empty
        self._book.values_only |= values_only
        top, left = cell_position(first_cell)
        self._section = Section(schema, left)
        self._sheet = self._book.take(SheetContent(sheet, header=header, append=append == "sheet", top=top))
        if (kind, bool(append)) != (self._book.format, self._book.append):
            raise JobError(f"{self._book.target.step.id} writes {path} in this flow with another `append` or `format`")
        self._sheet.join(self._section)
        self._sheet.check_size(kind)

    def values(self) -> dict[str, object]:
        return super().values() | {"FILE_NAME": self.path}

    def write(self, rows: list[Row]) -> None:
        counts = [maker.as_text for maker in self._makers]
        try:
            columns = [make(values) for make, values in zip(self._makers, block_of(rows)[1], strict=True)]
        except BadValue as error:
            for maker, count in zip(self._makers, counts, strict=True):
                maker.as_text = count
            if len(rows) == 1:
                self.refuse(rows[0], error)
            else:
                self.write(rows[: len(rows) // 2])
                self.write(rows[len(rows) // 2 :])
            return
        self._section.add(columns)
        self._sheet.check_size(self._book.format)
        self._book.target.wanted = True

    def prepare(self) -> None:
        for maker in self._makers:
            if maker.as_text:
                log.warn(
                    f"{self.step.id} wrote {maker.as_text:,} of the values of {maker.column.name} as text, "
                    "since a spreadsheet's numbers and dates cannot hold them exactly; see inexact_values"
                )
        self._book.prepare()  # here, so that a failure is blamed on a step


class _Workbook(Participant):
    """A workbook that one or more steps of a unit write."""

    def __init__(self, target: FileTarget, format: str, append: bool) -> None:
        self.target = target
        self.format = format
        self.append = append
        self.values_only = False
        self._sheets: dict[str, SheetContent] = {}
        self._written = False
        self._lock: tuple[BufferedRandom, str] | None = None

    def take(self, sheet: SheetContent) -> SheetContent:
        """The sheet, or the one of its name that an earlier step appends to."""
        known = self._sheets.setdefault(sheet.name.casefold(), sheet)
        if known is not sheet and not (known.append and sheet.append):
            raise JobError(
                f"another step also writes the sheet {sheet.name}; name another, or give both `append: sheet`"
            )
        return known

    def prepare(self) -> None:
        if self._written:
            return
        self._written = True
        target, sheets, earlier = self.target, list(self._sheets.values()), None
        with target as file:
            if self.append and not target.is_stream:
                # Two runs that add to one workbook take turns, or the later one would undo the other's rows.
                folder, name = os.path.split(target.real_path)
                lock_path = os.path.join(folder, f".jobgen-book-{crc32(os.fsencode(name.lower())):x}.lock")
                self._lock = wait_for_lock(lock_path), lock_path
                if os.path.exists(target.path) and os.path.getsize(target.path):
                    target.wanted = True
                    earlier = import_module(APPENDING).earlier_workbook(target.path, self.format, sheets)
            if not earlier and target.path.lower().endswith(".xlsm"):
                raise JobError(f"cannot create {target.path}: an .xlsm file can only be appended to")
            if earlier and self.format == "xls" and not self.values_only:
                import_module(WRITERS["xls"]).check_plain(earlier)
            if target.wanted:
                import_module(WRITERS[self.format]).write_workbook(file, sheets, earlier)
        target.prepare()

    def close(self) -> None:
        for sheet in self._sheets.values():
            for section in sheet.sections:
                section.spool.close()
        if self._lock:
            remove_locked(*self._lock)
