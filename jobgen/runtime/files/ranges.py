"""Cuts a file into ranges of whole lines, which any process can read without moving the file's position."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

SLICE_BYTES = 1 << 19
_SEARCH_BYTES = 1 << 12


def line_starts(descriptor: int, position: int, size: int) -> list[int]:
    """Offsets that follow a line feed, from `position` on and about SLICE_BYTES apart."""
    starts = []
    while position < size - SLICE_BYTES // 2 and (data := _read_at(descriptor, _SEARCH_BYTES, position)):
        if found := data.find(b"\n") + 1:
            starts.append(position + found)
        position += found + SLICE_BYTES if found else len(data)
    return starts


def range_reader(descriptor: int, start: int, end: int | None) -> Callable[[int], bytes]:
    def read(size: int) -> bytes:
        nonlocal start
        data = _read_at(descriptor, size if end is None else min(size, end - start), start)
        start += len(data)
        return data

    return read


def _read_at(descriptor: int, size: int, start: int) -> bytes:
    if hasattr(os, "pread"):
        return os.pread(descriptor, size, start)
    position = os.lseek(descriptor, 0, os.SEEK_CUR)  # Windows has no fork either, so no process shares it
    try:
        os.lseek(descriptor, start, os.SEEK_SET)
        return os.read(descriptor, size)
    finally:
        os.lseek(descriptor, position, os.SEEK_SET)
