"""A new process that opens the stages of one loop, without their targets, and runs the slices that it is ordered to."""

from __future__ import annotations

import os
import pickle

from jobgen.runtime import pipes
from jobgen.runtime.spawning.crew import NEW_ORDER, READY
from jobgen.runtime.spawning.handover import Handover
from jobgen.runtime.workers import Worker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import NoReturn

    from jobgen.runtime.run import Run
    from jobgen.runtime.slices import Order


def serve() -> NoReturn:
    _SpawnedWorker().serve()


class _SpawnedWorker(Worker):
    def __init__(self) -> None:
        self._messages = pipes.listen(at_end=lambda _: os._exit(0))
        super().__init__(open(pipes.take_over(1), "wb"))  # noqa: SIM115
        self._is_ready = False

    def serve(self) -> NoReturn:
        try:
            self._handover = Handover.unpack(self._messages.get() or self.leave())
            self._run = self._handover.new_run()
            self._run.flow(self._flow)
        except BaseException as error:
            self.leave(error)
        self.leave()

    def _flow(self, run: Run) -> None:
        run.unit.worker = self
        flow = self._handover.load_flow()
        while True:
            try:
                flow(run)
            except Exception:  # most often because a slice began inside a row
                if not self._is_ready:
                    raise
            self._is_ready = False
            self.send(pickle.dumps(None))
            run.unit.clear()

    def orders(self) -> Iterator[Order]:
        """The flow has reached its loop."""
        for name, participant in self._run.unit.by_name().items():
            participant.adopt(self._handover.shared[name])
        self._is_ready = True
        self.send(READY)
        while order := self._messages.get():
            self.send(NEW_ORDER)
            yield pickle.loads(order)

    def has_new_order(self) -> bool:
        return not self._messages.empty()

    def leave(self, error: BaseException | None = None) -> NoReturn:
        try:
            if error and not self._is_ready:
                self.send(f"{type(error).__name__}: {error}".encode(errors="replace"))
        finally:
            os._exit(0)
