"""A file that a unit writes. It changes when the unit succeeds, and stays as it was when the unit fails."""

from __future__ import annotations

import os
import stat
import sys
from io import BytesIO

from jobgen.runtime.errors import JobError
from jobgen.runtime.files.append import Append
from jobgen.runtime.files.input import absolute_path
from jobgen.runtime.files.staging import Staging
from jobgen.runtime.unit import Participant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

    from jobgen.runtime.files.append import LeadIn
    from jobgen.runtime.step import Step

_STANDARD_STREAMS = {"/dev/stdout": 1, "/dev/stderr": 2}
_DESCRIPTOR_FOLDERS = ("/dev/fd", "/proc/self/fd")
_MAX_LINKS = 40
_SAVING_BYTES = 1 << 20


def open_target(
    step: Step,
    path: str | os.PathLike[str] | None,
    *,
    append: bool = False,
    lead_in: LeadIn = lambda _file, _length: b"",
    fail_if_exists: bool = False,
    create_folders: bool = True,
    wanted: bool = True,
    mode: int = 0o666,
    staged_in: str | None = None,
) -> FileTarget:
    """Start writing a file in the current unit. Steps that append to one file share its target.

    `mode` is for a file that is new. The files of a whole tree are `staged_in` its top folder, under one lock.
    """
    path = absolute_path(path)
    fresh = FileTarget(step, path, append, wanted)
    target = step.run.unit.shared(("file", os.path.normcase(fresh.real_path)), lambda: fresh)
    if target is not fresh:
        target.writers.add(step.id)
        if target.is_stream:
            fresh.follow(target, lead_in)
            return fresh
        if append and target.append:
            target.wanted |= wanted
            return target
        raise JobError(f"{target.step.id} also writes {path} in this flow; give each its own file, or unite their rows")
    _pending(step).add(os.path.normcase(target.real_path))
    if fail_if_exists and os.path.isfile(path) and not target.is_stream:
        raise JobError(f"{path} already exists, and fail_if_exists is set")
    if not target.is_stream:
        check_room_for(target.real_path, create_folders, replaces=not append)
    target.start(lead_in, mode, staged_in)
    return target


class _Pending(Participant):
    def __init__(self) -> None:
        self.paths: set[str] = set()


def _pending(step: Step) -> set[str]:
    return step.run.unit.shared(_Pending, _Pending).paths


def check_not_pending(step: Step, path: str) -> None:
    """A step that reads, for each row, a file which its flow writes would get the old content."""
    if os.path.normcase(os.path.realpath(path)) in _pending(step):
        raise JobError(f"this flow also writes {path}, which is not in place until the flow has ended")


class FileTarget(Participant):
    """Write with `write`, or inside `with target as file:`, which turns a failed write into a message with the path.

    The bytes go to a temporary file beside the target. A pipe or a device is written directly and cannot be undone.
    """

    def __init__(self, step: Step, path: str, append: bool, wanted: bool) -> None:
        self.step = step
        self.path = path
        self.append = append
        self.wanted = wanted  # if false at the end, no file is left; one that was to be appended to stays
        self.real_path = os.path.realpath(path)
        self._descriptor = _descriptor_named(path)
        is_device = os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)
        self.is_stream = self._descriptor is not None or is_device
        self.temporary_path = ""
        self.writers = {step.id}
        self._lead_ins: set[bytes] = set()
        self._due = b""
        self._file: BinaryIO = BytesIO()
        self._appending: Append | None = None
        self._unsaved = 0

    def start(self, lead_in: LeadIn, mode: int, staged_in: str | None) -> None:
        self._lead_in = lead_in
        with self:
            self._file = self._open_stream() if self.is_stream else self._open_temporary(mode, staged_in)
        if self.is_stream or not self.append:
            self._lead_ins.add(data := lead_in(BytesIO(), 0))
            self.write(data)

    def follow(self, first: FileTarget, lead_in: LeadIn) -> None:
        """Write to a stream that another step has opened. A header that it lacks goes before this one's first row."""
        self._file = first._file
        self.step.run.unit.join(self)
        if (data := lead_in(BytesIO(), 0)) not in first._lead_ins:
            first._lead_ins.add(data)
            self._due = data

    def _open_stream(self) -> BinaryIO:
        return open(self.path if self._descriptor is None else os.dup(self._descriptor), "wb")

    def _open_temporary(self, mode: int, staged_in: str | None) -> BinaryIO:
        if os.path.isdir(self.path):
            raise JobError(f"cannot write {self.path}: it is a folder")
        old = os.stat(self.path) if os.path.lexists(self.real_path) else None
        if old and not os.access(self.path, os.W_OK):
            raise JobError(f"cannot write {self.path}: it is read-only")
        folder = os.path.realpath(staged_in) if staged_in else os.path.dirname(self.real_path)
        self.temporary_path = self.step.run.unit.shared(("staging", folder), lambda: Staging(folder)).new_path()
        mode = stat.S_IMODE(old.st_mode) if old else mode
        file = open(self.temporary_path, "xb", opener=lambda path, flags: os.open(path, flags, mode))  # noqa: SIM115
        if old:
            _copy_ownership(old, file.fileno())
        return file

    def __enter__(self) -> BinaryIO:
        return self._file

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, OSError):
            raise JobError(f"cannot write {self.path}: {error.strerror or error}") from error

    def write(self, data: bytes) -> None:
        with self as file:
            if self.is_stream:
                sys.stdout.flush()  # what the job has printed comes first
                data, self._due = self._due + data, b""
            file.write(data)
            if self.is_stream:
                file.flush()
            elif not self.append:
                self._start_saving(file, len(data))

    def _start_saving(self, file: BinaryIO, added: int) -> None:
        """On this advice Linux writes pages out while the job goes on, so the last fsync has little to wait for."""
        self._unsaved += added
        if self._unsaved >= _SAVING_BYTES and sys.platform == "linux":
            os.posix_fadvise(file.fileno(), file.tell() - self._unsaved, self._unsaved, os.POSIX_FADV_DONTNEED)
            self._unsaved = 0

    def end(self) -> None:
        """Nothing more will be written."""
        if self._file.closed:
            return
        if self.is_stream:  # which stays open for other steps
            self.write(b"")
            return
        with self as file, file:
            file.flush()
            if not self.append:
                os.fsync(file.fileno())

    def prepare(self) -> None:
        """A step may call this from its own `prepare`, so that a failure is blamed on it."""
        self.end()
        if self.append and self.wanted and not (self.is_stream or self._appending):
            with self:
                self._appending = Append(self.real_path)
                self._appending.add(self.temporary_path, self._lead_in)

    def commit(self) -> None:
        with self:
            if self._appending:
                self._appending.keep()
            elif self.is_stream or self.append:
                return
            elif self.wanted:
                os.makedirs(os.path.dirname(self.real_path), exist_ok=True)
                os.replace(self.temporary_path, self.real_path)
            elif os.path.exists(self.real_path):
                os.remove(self.real_path)

    def abort(self) -> None:
        if self._appending:
            self._appending.undo()
        self.close()

    def close(self) -> None:
        try:  # noqa: SIM105 - contextlib is slow to import
            self._file.close()
        except OSError:
            pass  # the bytes that a full disk refused are not wanted any more


def check_room_for(path: str, create_folders: bool = True, replaces: bool = True) -> None:
    """Whether this user can create or remove `path`, and the folders above it that are missing."""
    folder = os.path.dirname(path)
    if not create_folders and not os.path.lexists(folder):
        raise JobError(f"the folder {folder} does not exist, and create_folders is off")
    while not os.path.lexists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    if not os.path.isdir(folder):
        raise JobError(f"cannot write {path}: {folder} is not a folder")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise JobError(f"cannot change {path}: the folder {folder} is read-only")
    status = os.stat(folder)
    is_guarded = replaces and status.st_mode & stat.S_ISVTX and os.path.lexists(path)  # as in /tmp
    if sys.platform != "win32" and is_guarded and os.geteuid() not in (0, status.st_uid, os.lstat(path).st_uid):
        raise JobError(f"cannot change {path}: it is another user's, and {folder} has the sticky bit")


def _descriptor_named(path: str) -> int | None:
    """The descriptor that a path stands for. /dev/stdout may lead to a regular file, which must not be replaced."""
    for _ in range(_MAX_LINKS):
        folder, name = os.path.split(path)
        if folder in _DESCRIPTOR_FOLDERS and name.isdecimal():
            return int(name)
        if path in _STANDARD_STREAMS or not os.path.islink(path):
            break
        path = os.path.normpath(os.path.join(folder, os.readlink(path)))
    return _STANDARD_STREAMS.get(path)


def _copy_ownership(old: os.stat_result, descriptor: int) -> None:
    """Give a new file the group, owner and permissions of the one it replaces, as far as this user may."""
    if sys.platform == "win32":
        return
    for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
        try:
            os.fchown(descriptor, owner, group)
        except OSError:
            break
    if os.fstat(descriptor).st_mode != old.st_mode:
        os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
