"""Runs a child job in a process of its own.

The request, with its secrets, goes through the child's stdin, and the outcome comes back through another pipe. The
first pipe then stays open as a lifeline: a byte on it asks the child to stop, and its end says that the parent is gone.
"""

from __future__ import annotations

import _thread
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module

from jobgen.runtime import console, launch, pipes, secrets, state
from jobgen.runtime.batches import packed, unpacked
from jobgen.runtime.boot import python_command
from jobgen.runtime.children import in_this_process
from jobgen.runtime.errors import Interrupted, JobError
from jobgen.runtime.process import prepare_process
from jobgen.runtime.signals import ignore_signals, shield
from jobgen.runtime.stores import BUFFER, store_of
from jobgen.runtime.summary import summarise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import IO, Any

    from jobgen.runtime.run import Run
    from jobgen.runtime.summary import Summary

_SIZE_BYTES = 8
ORPHAN_SECONDS = 10  # for its error branches and postjob, once the parent is gone


def in_own_process(child: Run, script: ModuleType) -> tuple[Summary, bool]:
    request = _request(child, script)
    console.flush_output()
    answers, answering = os.pipe()
    with open(answers, "rb") as answer_pipe:
        try:
            process = _start(answering)
        finally:
            os.close(answering)
        console.terminal_lent = True
        try:
            answer = _converse(process, request, answer_pipe, child)
        finally:
            console.terminal_lent = False
    if answer is None:
        return summarise(child, child.fail(_sudden_end(process.returncode))), False
    summary, refused, child.saves, new_secrets, items = answer
    if child.options.items is not None:
        child.options.items |= items
    secrets.known |= new_secrets
    return summary, refused


def _request(child: Run, script: ModuleType) -> bytes:
    store = child.variables
    for name, value in (store.values | store.inherited).items():
        try:
            pickle.dumps(value)
        except Exception:
            kind = type(value).__name__
            raise JobError(f"{name} holds a value of type {kind}, which cannot go to an independent process") from None
    child.options.pid = child.info.pid
    values = store.contents()
    return pickle.dumps((script.__name__, child.home, child.options, child.saves, state.locks, secrets.known, values))


def _start(answering: int) -> subprocess.Popen[bytes]:
    command = python_command("jobgen.runtime.child_process:serve")
    if sys.platform == "win32":
        import msvcrt

        handle = msvcrt.get_osfhandle(answering)
        os.set_handle_inheritable(handle, True)
        startup = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})
        return subprocess.Popen([*command, str(handle)], stdin=subprocess.PIPE, startupinfo=startup)
    return subprocess.Popen([*command, str(answering)], stdin=subprocess.PIPE, pass_fds=[answering])


def _converse(process: subprocess.Popen[bytes], request: bytes, answer_pipe: IO[bytes], child: Run) -> Any:
    """The child's answer, or None if it ended without one. It has ended when this returns or raises."""
    try:
        try:
            with shield:
                _send(process, len(request).to_bytes(_SIZE_BYTES) + request)
            answer = _read_answer(answer_pipe, child)
            process.wait()
        except Interrupted:
            _send(process, b"\0")
            _read_answer(answer_pipe, child)
            process.wait()
            raise
    finally:
        process.kill()  # only a second signal leaves it running
        process.communicate()
    return answer


def _send(process: subprocess.Popen[bytes], data: bytes) -> None:
    assert process.stdin
    with suppress(OSError):  # the child has ended, and its exit code tells why
        process.stdin.write(data)
        process.stdin.flush()


def _read_answer(pipe: IO[bytes], child: Run) -> Any:
    """The batches of the child's buffer come first, each as a list."""
    buffer = store_of(child, BUFFER)
    try:
        while isinstance(message := pickle.load(pipe), list):
            buffer.batches.append(buffer.shelf.batch(message[0], unpacked(message[1])))
        return message
    except (EOFError, pickle.UnpicklingError):
        return None


def _sudden_end(code: int) -> JobError:
    if code < 0:
        return JobError(f"its process was killed by signal {-code}", exit_code=128 - code)
    return JobError(f"its process ended with code {code} before the job's end", exit_code=code if 0 < code < 256 else 1)


def serve() -> int:
    """The child's process."""
    answering = int(sys.argv[1])
    if sys.platform == "win32":
        import msvcrt

        answering = msvcrt.open_osfhandle(answering, 0)
    os.set_inheritable(answering, False)
    lifeline = pipes.take_over(0)
    child = _run_of(_read_request(lifeline))
    _thread.start_new_thread(stop_when_asked, (lifeline,))
    with launch.Running(child):
        summary, refused = in_this_process(child)
        ignore_signals()
        console.flush_last_output()
        with suppress(OSError), open(answering, "wb") as answer_pipe:
            if not summary["error"] and (failure := child.outcome_of(lambda run: _send_buffer(run, answer_pipe))):
                summary = summarise(child, failure)
            pickle.dump((summary, refused, child.saves, secrets.known, child.options.items), answer_pipe)
    code: int = summary["exit_code"]
    return code


def _send_buffer(child: Run, pipe: IO[bytes]) -> None:
    for batch in store_of(child, BUFFER).batches:
        try:
            message = pickle.dumps([batch.schema, packed(batch.columns())])
        except Exception as error:
            raise JobError(f"its buffer holds an object that cannot leave an independent process: {error}") from None
        pipe.write(message)


def _read_request(lifeline: int) -> Any:
    """Unbuffered, so that a byte behind the request is left for `stop_when_asked`."""
    size = int.from_bytes(os.read(lifeline, _SIZE_BYTES))
    request = bytearray()
    while part := os.read(lifeline, size - len(request)):
        request += part
    return pickle.loads(request) if request else sys.exit(1)  # the parent is gone already


def _run_of(request: Any) -> Run:
    module, home, options, saves, locks, known_secrets, values = request
    prepare_process(options)
    secrets.known |= known_secrets
    state.locks |= dict.fromkeys(locks)
    child = launch.new_run(import_module(module).JOB, home, options)
    child.saves = saves
    child.variables.restore(*values)
    return child


def stop_when_asked(lifeline: int) -> None:
    os.read(lifeline, 1)
    if sys.platform == "win32":
        _thread.interrupt_main(signal.SIGTERM)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)  # which also ends a wait
    while os.read(lifeline, 1):
        pass
    time.sleep(ORPHAN_SECONDS)
    os._exit(128 + signal.SIGTERM)
