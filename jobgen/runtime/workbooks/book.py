"""Opens a workbook of any format, which its content decides and not its name."""

from __future__ import annotations

import re
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from io import BytesIO
from threading import Thread
from zipfile import ZipFile

from jobgen.runtime import log
from jobgen.runtime.errors import JobError
from jobgen.runtime.workbooks.limits import DAY_ZERO, MAX_UNPACKED_MB
from jobgen.runtime.workbooks.package import Package
from jobgen.runtime.workbooks.sheet import UNCOMPUTED
from jobgen.runtime.workbooks.survey import Survey

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from jobgen.runtime.workbooks.by_calamine import CalamineReader
    from jobgen.runtime.workbooks.by_openpyxl import OpenpyxlReader
    from jobgen.runtime.workbooks.sheet import Sheet

_ZIP_MAGIC, _XLS_MAGIC = b"PK\3\4", b"\xd0\xcf\x11\xe0"
# An xls that is encrypted starts with the records BOF, perhaps WriteProtect, and FilePass.
_FILE_PASS = re.compile(rb"\x09\x08\x10\0\0\x06\x05\0.{12}(?:\x86\0\0\0)?\x2f\0", re.S)
_LOCKED = "it is protected by a password; save a copy without one"


class Book:
    def __init__(self, path: str, content: bytes, max_unpacked_mb: int = MAX_UNPACKED_MB) -> None:
        self.path = path
        self.content = content
        self.is_xls = content.startswith(_XLS_MAGIC)
        self.package: Package | None = None  # of an xlsx or xlsm
        self._archive: ZipFile | None = None
        with self.reading():
            self._check(max_unpacked_mb)
            self._reader = self._open_reader()
            self.sheet_names = self._reader.sheet_names
            self.visible_names = self._reader.visible_names

    def _refusal(self, reason: str) -> JobError:
        return JobError(f"cannot read the workbook {self.path}: {reason}")

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            kind = type(error).__name__
            # A panic in calamine is not an Exception.
            if isinstance(error, JobError | MemoryError) or not (isinstance(error, Exception) or "Panic" in kind):
                raise
            if "Cell limit" in str(error):
                reason = "a sheet spans over 100 million cells; look for a stray value far below or beside the table"
            else:
                reason = _LOCKED if kind == "PasswordError" else f"it is damaged or cut short ({error})"
            raise self._refusal(reason) from error

    def _check(self, max_unpacked_mb: int) -> None:
        content, size = self.content, len(self.content)
        if content.startswith(_ZIP_MAGIC):
            archive = self._archive = ZipFile(BytesIO(content))
            size = max(size, sum(entry.file_size for entry in archive.infolist()))
        if size > max_unpacked_mb << 20:
            raise self._refusal(f"it unpacks to more than {max_unpacked_mb} MB; raise max_unpacked_mb to allow that")
        if self._archive:
            names = {name.replace("\\", "/").lower() for name in self._archive.namelist()}
            if "xl/workbook.xml" in names:
                self.package = Package(self._archive)
            elif names.isdisjoint(("xl/workbook.bin", "content.xml")):
                raise self._refusal("it is a zip archive that holds no workbook")
            elif "meta-inf/manifest.xml" in names and b"encryption-data" in self._archive.read("META-INF/manifest.xml"):
                raise self._refusal(_LOCKED)
        elif not self.is_xls:
            is_markup = content[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
            advice = "it is a web page or XML" if is_markup else "if it is text, read it with tFileInputDelimited"
            raise self._refusal(f"it is not xlsx, xlsm, xlsb, xls or ods; {advice}" if content else "the file is empty")
        elif "EncryptedPackage".encode("utf-16-le") in content or _FILE_PASS.search(content):
            raise self._refusal(_LOCKED)

    def _open_reader(self) -> CalamineReader | OpenpyxlReader:
        try:
            from jobgen.runtime.workbooks.by_calamine import CalamineReader
        except ImportError as error:
            lack = "the export has no python-calamine that fits this server"
            if not self.package:
                raise self._refusal(f"{lack}, so it reads only xlsx and xlsm; build it with --target") from error
            from jobgen.runtime.workbooks.by_openpyxl import OpenpyxlReader

            log.warn(f"Reading {self.path} with openpyxl, which is slower: {lack} ({error})")
            return OpenpyxlReader(self.content, self.package)
        return CalamineReader(self.content)

    def sheet(self, name: str) -> Sheet:
        with self.reading():
            if self._is_ods:
                return self._ods_sheet(name)
            if not self.package:
                return self._reader.sheet(name, with_merged=True)
            # Unpacking and calamine both release the interpreter, so the survey takes no time of its own.
            outcome: list[Survey | Exception] = []
            surveyor = Thread(target=_survey, args=(self.package, name, outcome), daemon=True)
            surveyor.start()
            sheet = self._reader.sheet(name, with_merged=False)
            surveyor.join()
            if isinstance(survey := outcome[0], Exception):
                raise survey
            sheet.merged = survey.merged
            sheet.correct(dict.fromkeys(survey.uncomputed, UNCOMPUTED))
            return sheet

    @property
    def _is_ods(self) -> bool:
        return bool(self._archive and "content.xml" in self._archive.namelist())

    def _ods_sheet(self, name: str) -> Sheet:
        from jobgen.runtime.workbooks.ods import OdsSurvey

        assert self._archive
        sheet, survey = self._reader.sheet(name, with_merged=False), OdsSurvey(self._archive.read("content.xml"), name)
        sheet.merged = survey.merged
        sheet.correct(survey.corrections)
        return sheet

    @cached_property
    def day_zero(self) -> datetime | None:
        """The day that the number 0 stands for, if the workbook says."""
        if self.package:
            return DAY_ZERO[self.package.has_flag("workbookPr", "date1904")]
        if not self._archive:
            # The records Date1904 and CalcPrecision, which follow each other.
            found = re.search(rb"\x22\0\x02\0([\0\1])\0\x0e\0\x02\0", self.content)
            return DAY_ZERO[found[1] == b"\1"] if found else None
        if not self._is_ods:
            found = re.search(rb"\x99\x01[\x0c-\x7f](.)", self._archive.read("xl/workbook.bin"), re.S)  # BrtWbProp
            return DAY_ZERO[bool(found[1][0] & 1)] if found else None
        found = re.search(rb'null-date [^>]*date-value="([\d-]{10})', self._archive.read("content.xml"))
        return datetime.fromisoformat(found[1].decode()) if found else DAY_ZERO[False]


def _survey(package: Package, sheet: str, outcome: list[Survey | Exception]) -> None:
    try:
        outcome.append(Survey(package, sheet))
    except Exception as error:
        outcome.append(error)
