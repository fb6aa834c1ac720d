"""Opens a file for reading."""

from __future__ import annotations

import os
import stat

from jobgen.runtime import log
from jobgen.runtime.errors import JobError
from jobgen.runtime.unit import Participant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from io import BufferedIOBase, BufferedReader

    from jobgen.runtime.unit import Unit

_GZIP_MAGIC = b"\x1f\x8b\x08"


def absolute_path(path: str | os.PathLike[str] | None) -> str:
    if not path:
        raise JobError("the file's name is empty")
    if "\0" in os.fspath(path):
        raise JobError(f"the file's name holds a NUL character: {path!r}")
    return os.path.abspath(path)


class InputFile(Participant):
    """An open input, unpacked if it is gzip. Its unit closes it."""

    def __init__(self, path: str, stored: BufferedReader) -> None:
        self.path = path
        self._stored = stored
        status = os.fstat(stored.fileno())
        self.size = status.st_size if stat.S_ISREG(status.st_mode) else None  # as stored; a pipe has none
        self.version = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
        self.packed = stored.peek(len(_GZIP_MAGIC)).startswith(_GZIP_MAGIC)
        self.file: BufferedIOBase = stored
        self._faults: tuple[type[Exception], ...] = (OSError,)
        if self.packed:
            import gzip
            import zlib

            self.file = gzip.GzipFile(fileobj=stored)
            self._faults = (OSError, EOFError, zlib.error)

    def read(self, size: int = -1) -> bytes:
        try:
            return self.file.read(size)
        except self._faults as error:
            reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
            raise JobError(f"cannot read {self.path}: {reason}") from error

    def progress(self) -> float | None:
        return min(self._stored.tell() / self.size, 1.0) if self.size and not self._stored.closed else None

    def prepare(self) -> None:
        self.close()  # Windows cannot replace an open file, and a flow may write the one that it reads

    def close(self) -> None:
        self._stored.close()


def open_bytes(path: str) -> BufferedReader:
    try:
        return open(path, "rb")
    except FileNotFoundError:
        raise _missing(path) from None
    except OSError as error:
        raise JobError(f"cannot read {path}: {'it is a folder' if os.path.isdir(path) else error.strerror}") from error


def exists(path: str) -> bool:
    """Unlike os.path.exists, it fails where this user is not allowed to know."""
    try:
        os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def status_of(path: str) -> os.stat_result:
    if not exists(path):
        raise _missing(path)
    return os.stat(path)


def _missing(path: str) -> JobError:
    return JobError(f"the file {path} does not exist")


def is_spared(path: str, optional: bool) -> bool:
    """Whether an input is missing, and may be."""
    if spared := optional and not exists(path):
        log.info(f"{path} does not exist, and is optional")
    return spared


def open_input(unit: Unit, path: str | os.PathLike[str] | None, *, optional: bool = False) -> InputFile | None:
    """The open file, or None if it is missing and `optional`."""
    path = absolute_path(path)
    if is_spared(path, optional):
        return None
    opened = InputFile(path, open_bytes(path))
    unit.join(opened)
    return opened
