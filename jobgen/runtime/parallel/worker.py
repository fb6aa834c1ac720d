"""A process that runs items, one after another, each as a run of its own."""

from __future__ import annotations

import os
import pickle
import sys
from contextlib import suppress
from tempfile import TemporaryFile

from jobgen.runtime import console, secrets
from jobgen.runtime.child_process import stop_when_asked
from jobgen.runtime.errors import Interrupted
from jobgen.runtime.parallel.item import ItemRunner
from jobgen.runtime.parallel.manifest import read_manifest
from jobgen.runtime.pipes import listen, send
from jobgen.runtime.process import prepare_process
from jobgen.runtime.signals import shield

TYPE_CHECKING = False
if TYPE_CHECKING:
    from queue import SimpleQueue
    from typing import IO

    from jobgen.runtime.parallel.handover import Setup


def serve() -> int:
    """Its argument is the launcher's folder, in the export or in a copy of that."""
    home = sys.argv[1]
    requests = listen(at_end=stop_when_asked)
    with suppress(Interrupted, KeyboardInterrupt, BrokenPipeError), open(os.dup(1), "wb") as answers:
        printed, logged = _Capture(1), _Capture(2)
        _work(home, requests, answers, printed, logged)
    os._exit(0)  # there is nothing left to undo, and the job waits for this


def _work(home: str, requests: SimpleQueue[bytes | None], answers: IO[bytes], out: _Capture, err: _Capture) -> None:
    try:
        runner = _prepare(home, requests.get() or sys.exit(1))
    except (Exception, SystemExit) as error:
        reason = err.take().decode(errors="replace").strip() or f"{type(error).__name__}: {error}"
        requests.get()
        send(answers, pickle.dumps(secrets.mask(f"its process could not start: {reason}")))
        return

    def take_output() -> tuple[bytes, bytes]:
        console.flush_last_output()
        return out.take(), err.take()

    while item := requests.get():
        outcome = runner.run(item, take_output)
        with shield:
            outcome.printed, outcome.logged = take_output()
            send(answers, pickle.dumps(outcome))


def _prepare(home: str, request: bytes) -> ItemRunner:
    """The script puts its libraries on the path, and holds the functions that the setup names."""
    loader = sys.modules["__main__"].CachingLoader  # of start.py
    script = sys.modules["__main__"] = sys.modules["__script__"] = type(sys)("__script__")
    script.__file__ = os.path.join(home, read_manifest(home)[0])
    exec(loader("script", script.__file__).get_code("script"), vars(script))
    setup: Setup = pickle.loads(request)
    prepare_process(setup.options)
    secrets.known |= setup.known_secrets
    return ItemRunner(setup, home)


class _Capture:
    """Takes a descriptor's place, so that it also gets what the programs that an item starts write."""

    def __init__(self, descriptor: int) -> None:
        self._file = TemporaryFile(buffering=0)  # noqa: SIM115 - lives as long as the process
        os.dup2(self._file.fileno(), descriptor)

    def take(self) -> bytes:
        if not self._file.tell():
            return b""
        self._file.seek(0)
        content = self._file.read()
        self._file.seek(0)
        self._file.truncate()
        return content
