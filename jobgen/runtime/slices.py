"""Runs one loop over slices of its input in several processes, with the results of a serial run.

This process takes the slices in order. It either runs one, or adds what a worker made of it. A worker only guesses
that its slice starts at a row, and at which number each sequence stands. Where it guessed wrong, failed, or had
something to log, its work is dropped, and the slice is run here.

A worker is a fork, taken inside the loop. Where there is no fork, `spawning` brings a new process to that point.
"""

from __future__ import annotations

import os
import sys
from itertools import chain
from time import perf_counter

from jobgen.runtime import log
from jobgen.runtime.unit import Participant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from jobgen.runtime.files.delimited_input import DelimitedReader
    from jobgen.runtime.rows import Row
    from jobgen.runtime.spawning.crew import Crew, Spawned
    from jobgen.runtime.workers import Fork, Worker

    # The slices to run; and the sequences at the start of an earlier one, with their steps and that slice's index.
    Order = tuple[range, dict[str, int], dict[str, int], int]

_SEQUENCES = "jobgen.runtime.routines.Numeric"
_TRIAL_SLICES = 4  # before the workers are judged
_MOST_JOINED = 32  # slices, in a long one
_PLAIN_TYPES = {"str", "int", "float", "bool", "bytes", "NoneType", "Decimal", "date", "datetime", "timedelta"} | {
    "tuple",
    "list",
    "dict",
    "set",
    "frozenset",
    "Pattern",
    "Reference",
}
_MOST_HELD = 16 << 20


class Held(list[object]):
    """What a worker would have written. It gives up on a slice whose rows multiply past its memory."""

    size = 0

    def write(self, data: str | bytes) -> None:
        self.append(data)
        self.size += len(data)
        if self.size > _MOST_HELD:
            os._exit(0)

    def flush(self) -> None:
        pass


class _Leaving:
    """A worker's log. What is worth a line there is done again by the job."""

    def write(self, *_: object) -> None:
        os._exit(0)

    flush = write


def sliced(
    source: DelimitedReader, *, other_steps: Sequence[str] = (), routines: Sequence[str] = (), needs_fork: bool = False
) -> Iterable[Row]:
    """The source's rows, for a loop that the compiler has shown to touch no shared state.

    A worker that is no fork leaves out the flow's `other_steps`, and is given the variables of the user's `routines`.
    """
    if worker := source.unit.worker:
        return chain.from_iterable(_work(source, worker, worker.orders()))
    if not (count := source.cut()):
        return source
    slicer = _Slicer(source, count, other_steps)
    if slicer.lanes > 1 and not hasattr(os, "fork"):
        if needs_fork:
            slicer.lanes = 1
        else:
            from jobgen.runtime.spawning.crew import Crew

            slicer.crew = Crew(source.step.run, sys._getframe(1), other_steps, routines)
    return chain.from_iterable(slicer.blocks())


def _sequences() -> dict[str, int]:
    return getattr(sys.modules.get(_SEQUENCES), "_last_values", {})


def _work(source: DelimitedReader, worker: Worker, orders: Iterable[Order]) -> Iterator[Iterator[Row]]:
    """In a worker, and never returns."""
    import pickle

    sys.stderr = _Leaving()
    sequences, participants = _sequences(), source.unit.by_name()
    for indexes, standing, steps, reached in orders:
        sequences.update(standing)
        for participant in participants.values():
            participant.take_part()  # the job has that already
        for index in indexes:
            lines = sum(map(source.lines_in, range(reached, index))) if steps else 0
            for name, step in steps.items():
                sequences[name] += step * lines
            guessed, reached = sequences.copy(), index + 1
            source.splitter.next_line, source.splitter.unfinished = 1, ""
            sys.stdout = printed = Held()
            yield from source.rows_of(source.slice(index))
            source.unit.flush()
            ending = source.splitter.next_line - 1, source.splitter.unfinished, sequences
            parts = {name: participant.take_part() for name, participant in participants.items()}
            worker.send(pickle.dumps((guessed, list(printed), ending, parts), pickle.HIGHEST_PROTOCOL))
            if worker.has_new_order():
                break
    worker.leave()


class _Slicer(Participant):
    def __init__(self, source: DelimitedReader, count: int, other_steps: Sequence[str]) -> None:
        from jobgen.runtime.files.target import FileTarget

        self.source = source
        self.count = count
        self.unit = source.unit
        # A worker's part has each step's output in one piece, where a serial run has them take turns.
        targets = [each for each in self.unit.participants if isinstance(each, FileTarget) and each.path != os.devnull]
        take_turns = any(len(each.writers.difference(other_steps)) > 1 for each in targets)
        self.writes_stream = any(each.is_stream and each.writers.difference(other_steps) for each in targets)
        self.lanes = 1 if take_turns else self._lanes()  # the first is this process's own
        self.crew: Crew | None = None  # where there is no fork
        self.workers: dict[int, Fork | Spawned] = {}
        self.sequences = _sequences()
        self.steps: dict[str, int] | None = None  # how far each sequence moves for a line, where that is regular
        self.added = self.dropped = 0
        self.seconds_to_run = self.seconds_to_add = 0.0
        self.unit.join(self)

    def _lanes(self) -> int:
        from jobgen.runtime.workers import usable_cores

        run = self.source.step.run
        # Even reading an object of another type may change it.
        shared = {type(value).__name__ for value in chain(run.globalMap.values(), run.variables.values.values())}
        if not shared <= _PLAIN_TYPES:
            return 1
        return min(run.options.workers or usable_cores(), self.count)

    def blocks(self) -> Iterator[Iterator[Row]]:
        self.unit.start_reading(self.source.place)
        yield from self._run(self.source.blocks())
        if self.lanes > 1 and any(each.has_large_parts() for each in self.unit.participants):
            rounds = -(-self.count // (self.lanes * _MOST_JOINED))  # so that all lanes end together
            self.count = self.source.lengthen(-(-self.count // (self.lanes * rounds)))
            self.seconds_to_run *= (1 / (self.source.progress() or 1) - 1) / self.count  # going by the first rows
        for index in range(self.count):
            if not index % self.lanes and self.steps is not None and self._workers_pay():
                if self.crew:
                    self.crew.grow(self.lanes - 1, seconds_left=self.seconds_to_run * (self.count - index))
                for lane in range(1, min(self.lanes, self.count - index)):
                    if lane not in self.workers:
                        indexes = range(index + lane, self.count, self.lanes)
                        yield from self._start(lane, (indexes, self.sequences.copy(), self.steps, index))
            if not self._add(index % self.lanes):
                yield from self._run(self.source.slice(index))
        self.close()
        log.debug(f"{self.source.step.id}: other processes ran {self.added} of {self.count} slices")

    def _workers_pay(self) -> bool:
        """They do not if their guesses fail, or if adding their work, such as very many groups, takes as long."""
        tried = self.added + self.dropped
        if tried < _TRIAL_SLICES or (self.dropped <= self.added and self.seconds_to_add < self.seconds_to_run):
            return True
        self.close()
        return False

    def _start(self, lane: int, order: Order) -> Iterator[Iterator[Row]]:
        """Give a lane a worker, if one can be had. In a fork, this goes on to yield its rows."""
        from jobgen.runtime.workers import Fork

        if self.crew:
            if spawned := self.crew.hire(order, self.seconds_to_run):
                self.workers[lane] = spawned
            return
        try:
            fork = self.workers[lane] = Fork(self.source.descriptor)
        except OSError:
            self.dropped += 1
            return
        if fork.worker:
            self.unit.worker = fork.worker
            yield from _work(self.source, fork.worker, [order])

    def _run(self, blocks: Any) -> Iterator[Iterator[Row]]:
        started, line, before = perf_counter(), self.source.splitter.next_line, self.sequences.copy()
        yield from self.source.rows_of(blocks)
        self.unit.flush()
        self.seconds_to_run = perf_counter() - started
        lines = max(self.source.splitter.next_line - line, 1)
        moves = {name: value - before[name] for name, value in self.sequences.items() if name in before}
        is_regular = len(moves) == len(self.sequences) and not any(move % lines for move in moves.values())
        self.steps = {name: move // lines for name, move in moves.items() if move} if is_regular else None

    def _add(self, lane: int) -> bool:
        """Add the next slice of this lane's worker, if there is one and it guessed right."""
        if lane not in self.workers:
            return False
        import pickle

        splitter, message = self.source.splitter, self.workers[lane].receive()
        started = perf_counter()
        result: Any = (message and pickle.loads(message)) or (None,) * 4
        guessed, printed, ending, parts = result
        if guessed != self.sequences or splitter.unfinished or (printed and self.writes_stream):
            self.workers.pop(lane).dismiss()
            self.dropped += 1
            return False
        lines, splitter.unfinished, sequences = ending
        participants = self.unit.by_name()
        for name, part in parts.items():
            participants[name].add_part(part, splitter.next_line - 1)
        splitter.next_line += lines
        self.sequences.update(sequences)
        sys.stdout.write("".join(printed))
        self.added += 1
        self.seconds_to_add += (perf_counter() - started - self.seconds_to_add) / min(self.added, _TRIAL_SLICES)
        return True

    def close(self) -> None:
        while self.workers:
            self.workers.popitem()[1].dismiss()
        if self.crew:
            self.crew.close()
