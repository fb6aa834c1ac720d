"""Whole messages over a pipe between two processes."""

from __future__ import annotations

import _thread
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from queue import SimpleQueue
    from typing import IO

_SIZE_BYTES = 8


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_SIZE_BYTES))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """The next message, or None if the other side ended without a whole one."""
    size = int.from_bytes(pipe.read(_SIZE_BYTES))
    message = pipe.read(size)
    return message if size and len(message) == size else None


def take_over(descriptor: int) -> int:
    """Move stdin or stdout to a descriptor that the job's code does not know, and leave the null device there."""
    moved = os.dup(descriptor)
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    return moved


def listen(at_end: Callable[[int], None]) -> SimpleQueue[bytes | None]:
    """The messages on stdin, then None. Its end says that the parent is gone, and a thread then calls `at_end`."""
    from queue import SimpleQueue

    messages: SimpleQueue[bytes | None] = SimpleQueue()

    def read(descriptor: int) -> None:
        with open(descriptor, "rb", closefd=False) as pipe:
            while message := receive(pipe):
                messages.put(message)
        messages.put(None)
        at_end(descriptor)

    _thread.start_new_thread(read, (take_over(0),))
    return messages
