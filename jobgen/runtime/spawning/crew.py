"""The new processes of one loop, as the job sees them. It runs slices itself while they start."""

from __future__ import annotations

import os
from contextlib import suppress
from time import perf_counter

from jobgen.runtime import log, pipes
from jobgen.runtime.boot import python_command
from jobgen.runtime.workers import roomy_pipe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import FrameType

    from jobgen.runtime.run import Run
    from jobgen.runtime.slices import Order

LEAST_SECONDS = 0.4  # of work that is left, for a new process to be worth its start
READY, NEW_ORDER = b"ready", b"new order"


class Crew:
    def __init__(self, run: Run, flow: FrameType, other_steps: Sequence[str], routines: Sequence[str]) -> None:
        self._what_to_hand_over = run, flow.f_code, flow.f_lineno, other_steps, routines
        self._seconds_loading = perf_counter() - run.open_units()[-1][1]  # copying the lookups takes about as long
        self._processes: list[Spawned] = []
        self._is_closed = False

    def grow(self, size: int, seconds_left: float) -> None:
        """Start processes, or replace those that have ended, if there is time for that."""
        for process in [each for each in self._processes if each.has_ended]:
            self._processes.remove(process)
            process.stop()
        if self._is_closed or len(self._processes) >= size or not self._is_worth_it(seconds_left):
            return
        from jobgen.runtime.spawning import worker
        from jobgen.runtime.spawning.handover import Handover

        try:
            handover = Handover(*self._what_to_hand_over).pack()
            while len(self._processes) < size:
                self._processes.append(Spawned(python_command(f"{worker.__name__}:serve"), handover))
        except Exception as error:
            self._give_up(str(error))

    def _is_worth_it(self, seconds_left: float) -> bool:
        return seconds_left > LEAST_SECONDS + 2 * self._seconds_loading

    def hire(self, order: Order, seconds_per_slice: float) -> Spawned | None:
        patience = seconds_per_slice / 2 if seconds_per_slice > LEAST_SECONDS / 2 else 0  # a long one is worth a wait
        for process in self._processes:
            if process.is_busy or not process.has_answered(patience):
                continue
            if process.answer != READY:
                self._give_up((process.answer or b"it ended at once").decode())
                return None
            process.assign(order)
            return process
        return None

    def _give_up(self, reason: str) -> None:
        """Those that are at work go on."""
        if not self._is_closed:
            log.debug(f"No other process can run this flow's slices: {reason}")
        self._is_closed = True

    def close(self) -> None:
        self._is_closed = True
        while self._processes:
            self._processes.pop().stop()


class Spawned:
    """All that it is told goes through its stdin, whose end also ends it."""

    def __init__(self, command: list[str], handover: bytes) -> None:
        from subprocess import DEVNULL, PIPE, Popen
        from threading import Thread

        self.answer: bytes | None = None  # READY, or why not
        self.is_busy = self.has_ended = self._is_behind = False
        reading, writing = roomy_pipe()
        self._results = open(reading, "rb")  # noqa: SIM115
        try:
            self._process = Popen(command, stdin=PIPE, stdout=writing, stderr=DEVNULL)
        finally:
            os.close(writing)
        self._starting = Thread(target=self._start, args=(handover,), daemon=True)
        self._starting.start()

    def _start(self, handover: bytes) -> None:
        self._send(handover)
        self.answer = pipes.receive(self._results)

    def _send(self, message: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError):  # it has ended, which its next answer shows
            pipes.send(self._process.stdin, message)

    def has_answered(self, within_seconds: float) -> bool:
        self._starting.join(within_seconds)
        return not self._starting.is_alive()

    def assign(self, order: Order) -> None:
        import pickle

        self._send(pickle.dumps(order))
        self.is_busy = self._is_behind = True

    def receive(self) -> bytes | None:
        while self._is_behind:  # results for an order that it was dismissed from may come first
            self._is_behind = pipes.receive(self._results) not in (NEW_ORDER, None)
        result = pipes.receive(self._results)
        self.has_ended = result is None
        return result

    def dismiss(self) -> None:
        """It guessed wrong, or met an error. A new order costs much less than a new process."""
        self.is_busy = self.has_ended

    def stop(self) -> None:
        """It must be gone before the flow ends, since Windows cannot replace or move a file that it has open."""
        assert self._process.stdin
        self._process.kill()
        self._starting.join()
        with suppress(OSError):
            self._process.stdin.close()
        with self._results:
            self._results.read()  # in a virtual environment on Windows, the worker is a child of that process
        self._process.wait()
