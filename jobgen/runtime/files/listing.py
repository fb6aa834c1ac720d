"""Finds the files in a folder."""

from __future__ import annotations

import os

from jobgen.runtime import log
from jobgen.runtime.errors import JobError
from jobgen.runtime.files.input import absolute_path, exists, is_spared
from jobgen.runtime.files.staging import is_temporary
from jobgen.runtime.items import Items

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence
    from typing import Any

    from jobgen.runtime.step import Step

    Entry = os.DirEntry[str]
    Masks = str | Sequence[str]

_HIDDEN_STARTS = (".", "~$")  # Excel keeps ~$sales.xlsx beside a workbook that is open
_ORDERS: dict[str, Callable[[Entry], Any]] = {
    "path": lambda entry: os.path.normcase(entry.path),
    "name": lambda entry: (entry.is_file(), entry.name, entry.path),
    "size": lambda entry: (entry.is_file(), entry.is_file() and entry.stat().st_size, entry.name, entry.path),
    "modified": lambda entry: (entry.is_file(), entry.stat().st_mtime_ns, entry.name, entry.path),
}


def mask_test(mask: str | None, regex: bool = False, case_sensitive: bool = False) -> Callable[[str], object]:
    """Says whether a whole name fits the mask."""
    import re
    from fnmatch import translate

    if not mask:
        raise JobError("a mask is empty")
    if not regex and "/" in mask:
        raise JobError(f"the mask {mask!r} holds a /, but fits only a name; see `directory` and `recursive`")
    try:
        return re.compile(mask if regex else translate(mask), 0 if case_sensitive else re.IGNORECASE).fullmatch
    except re.error as error:
        raise JobError(f"the mask {mask!r} is not a regular expression: {error}") from None


def _listed(masks: Masks | None) -> Sequence[str]:
    return [masks or ""] if masks is None or isinstance(masks, str) else masks


class Selection:
    """Which names count. The arguments are named as the YAML settings are."""

    def __init__(
        self, *, mask: Masks = (), exclude: Masks = (), regex: bool = False, case_sensitive: bool = False
    ) -> None:
        self.masks = _listed(mask)
        self._wanted = [mask_test(each, regex, case_sensitive) for each in self.masks]
        self._unwanted = [mask_test(each, regex, case_sensitive) for each in _listed(exclude) if each]

    def takes(self, name: str) -> bool:
        wanted = not self._wanted or any(fits(name) for fits in self._wanted)
        return wanted and not any(fits(name) for fits in self._unwanted)

    def asks_for_hidden(self) -> bool:
        return any(mask.lstrip("\\").startswith(_HIDDEN_STARTS) and mask[:2] not in (".*", ".+") for mask in self.masks)


EVERYTHING = Selection()


def check_folder(path: str) -> str:
    if not os.path.isdir(path):
        raise JobError(f"{path} is not a folder" if exists(path) else f"the folder {path} does not exist")
    return path


def entries_in(folder: str, recursive: bool = True, hidden: bool = True, above: Sequence[str] = ()) -> Iterator[Entry]:
    """Its files and folders, by name. A link to a folder is followed, unless that would go in a circle."""
    above = [*above, os.path.realpath(folder)]
    with os.scandir(folder) as found:
        entries = sorted(found, key=lambda entry: entry.name)
    for entry in entries:
        if not is_temporary(entry.name) and (hidden or not entry.name.startswith(_HIDDEN_STARTS)):
            yield entry
            if recursive and entry.is_dir() and os.path.realpath(entry.path) not in above:
                yield from entries_in(entry.path, recursive, hidden, above)


def _with_single_separators(path: str) -> str:
    """As Java's File keeps a path."""
    drive, rest = os.path.splitdrive(path.replace("/", os.sep))
    return drive + os.sep * rest.startswith(os.sep) + os.sep.join(filter(None, rest.split(os.sep)))


class FileList(Items):
    """The list is made first, so that files which the body writes are not in it."""

    def __init__(
        self,
        step: Step,
        directory: str | None,
        selection: Selection = EVERYTHING,
        *,
        lists: str = "files",
        recursive: bool = False,
        hidden: bool = False,
        order_by: str = "path",
        descending: bool = False,
        forward_slashes: bool = False,
        paths_as_written: bool = False,
        optional: bool = False,
        fail_if_empty: bool = False,
    ) -> None:
        super().__init__(step)
        folder = self._folder = absolute_path(directory)
        self._written = _with_single_separators(str(directory)) if paths_as_written else folder
        self._start = os.getcwd() if paths_as_written else ""
        self._forward_slashes = forward_slashes
        self._entries: list[Entry] = []
        if is_spared(folder, optional):
            return
        for entry in entries_in(check_folder(folder), recursive, hidden or selection.asks_for_hidden()):
            if lists in ("both", "directories" if entry.is_dir() else "files") and selection.takes(entry.name):
                self._entries.append(entry)
        self._entries.sort(key=_ORDERS[order_by], reverse=descending)
        if not self._entries:
            message = f"{folder} holds nothing that fits {' or '.join(selection.masks) or '*'}"
            if fail_if_empty:
                raise JobError(f"{message}, and fail_if_empty is set")
            log.info(message)

    def values(self) -> dict[str, object]:
        return {"NB_FILE": self.taken}

    def label(self) -> str:
        return self._entries[self.taken - 1].path

    def identity(self) -> object:
        """A file that has changed is another item."""
        path = self.label()
        status = os.stat(path) if os.path.isfile(path) else None
        return path, status and (status.st_size, status.st_mtime_ns)

    def items(self) -> Iterator[Mapping[str, object]]:
        for entry in self._entries:
            written = os.path.join(self._written, entry.path[len(self._folder) :].lstrip(os.sep))
            path, folder = os.path.join(self._start, written), os.path.dirname(written)
            if self._forward_slashes:
                path, folder = path.replace(os.sep, "/"), folder.replace(os.sep, "/")
            _, point, extension = entry.name.rpartition(".")
            yield {
                "CURRENT_FILE": entry.name,
                "CURRENT_FILEPATH": path,
                "CURRENT_FILEDIRECTORY": folder,
                "CURRENT_FILEEXTENSION": extension if point and not entry.is_dir() else "",
            }
