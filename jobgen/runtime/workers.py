"""Processes that work ahead of the job on slices of a file, and can change nothing outside themselves."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from jobgen.runtime import pipes

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Iterator
    from typing import IO, NoReturn

    from jobgen.runtime.slices import Order
else:
    import _signal as signal  # see `signals`

DEFAULT_MOST = 4  # servers are shared
_PIPE_BYTES = 1 << 20
_WATCH_SECONDS = 0.2


def usable_cores() -> int:
    """The cores that this process may use, by its affinity and its container's quota, up to DEFAULT_MOST."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError), open("/sys/fs/cgroup/cpu.max") as file:
        quota, period = map(int, file.read().split())
        cores = min(cores, max(round(quota / period), 1))
    return min(cores, DEFAULT_MOST)


def roomy_pipe() -> tuple[int, int]:
    """Room for a whole result lets a worker start on its next."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        ends = _winapi.CreatePipe(None, _PIPE_BYTES)
        return msvcrt.open_osfhandle(ends[0], os.O_NOINHERIT), msvcrt.open_osfhandle(ends[1], os.O_NOINHERIT)
    import fcntl

    reading, writing = os.pipe()
    with suppress(OSError, AttributeError):
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    return reading, writing


class Worker:
    """A worker as it sees itself."""

    def __init__(self, results: IO[bytes]) -> None:
        self._results = results

    def send(self, message: bytes) -> None:
        pipes.send(self._results, message)

    def orders(self) -> Iterator[Order]:
        """Those that the job sends. A fork has none but the one that it was made with."""
        return iter(())

    def has_new_order(self) -> bool:
        return False

    def leave(self, _error: BaseException | None = None) -> NoReturn:
        """End at once. Python's own exit would undo or finish the job's work."""
        os._exit(0)


class Fork:
    """A copy of this process. It returns in both, and in the copy has `worker`."""

    def __init__(self, needed_descriptor: int) -> None:
        job, (reading, writing) = os.getpid(), roomy_pipe()
        try:
            self._pid = os.fork()
        except OSError:
            os.close(reading)
            os.close(writing)
            raise
        self.worker: Worker | None = None
        if self._pid:
            os.close(writing)
            self._results = open(reading, "rb")  # noqa: SIM115
            return
        # It must not keep a lock, a connection or a pipe alive.
        low, high = sorted((writing, needed_descriptor))
        for start, end in ((0, low), (low + 1, high), (high + 1, max(high + 1, 1024))):
            os.closerange(start, end)
        self.worker = worker = Worker(open(writing, "wb"))  # noqa: SIM115
        # Its next result would show that the job is gone, but that may be long in coming.
        signal.signal(signal.SIGALRM, lambda *_: os.getppid() == job or worker.leave())
        signal.setitimer(signal.ITIMER_REAL, _WATCH_SECONDS, _WATCH_SECONDS)

    def receive(self) -> bytes | None:
        return pipes.receive(self._results)

    def dismiss(self) -> None:
        self._results.close()
        with suppress(ProcessLookupError, ChildProcessError):  # where the caller's shell ignores SIGCHLD
            os.kill(self._pid, 9)
            os.waitpid(self._pid, 0)
