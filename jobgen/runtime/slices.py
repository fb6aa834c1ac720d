"""Runs one loop over slices of its input in several processes, with the results of a serial run.

This process takes the slices in order. It either runs one, or adds what a worker made of it. A worker only guesses
that its slice starts at a row, and at which number each sequence stands. Where it guessed wrong, failed, or had
something to log, its work is dropped, and the slice is run here.

Where there are many groups, a process takes a stretch of slices at a turn, so that the groups are merged less often.
The unit is still flushed after each slice, since that decides when a target's rejects and errors come.

A worker is a fork, taken inside the loop. Where there is no fork, `spawning` brings a new process to that point.
"""

from __future__ import annotations

import os
import sys
from itertools import chain, compress, cycle, islice
from time import perf_counter

from jobgen.runtime import log, secrets
from jobgen.runtime.signals import shield
from jobgen.runtime.unit import Participant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any, NoReturn

    from jobgen.runtime.files.delimited_input import DelimitedReader
    from jobgen.runtime.rows import Block, Row
    from jobgen.runtime.spawning.crew import Crew, Spawned
    from jobgen.runtime.workers import Fork, Worker

    # The stretches to run; and the sequences at the start of an earlier slice, with their steps and that slice's index.
    Order = tuple[list[range], dict[str, int], dict[str, int], int]

_SEQUENCES = "jobgen.runtime.routines.Numeric"
_TRIAL_SLICES = 4  # or stretches, before the workers are judged
_LONGEST_STRETCH = 32  # slices
_ADDS_AS_LONG_AS_A_RUN = 10  # of a slice, roughly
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


def _give_up(*_: object) -> NoReturn:
    """In a worker: leave its slice to the job."""
    os._exit(0)


class Held(list["Any"]):
    """What a worker would have written. It gives up on a slice whose rows multiply past its memory."""

    size = 0  # of all that hold something of this slice

    def write(self, data: Any) -> None:
        self.append(data)
        Held.size += len(data)
        if Held.size > _MOST_HELD:
            _give_up()

    def flush(self) -> None:
        pass


class _Leaving:
    """A worker's log. What is worth a line there is done again by the job."""

    write = flush = _give_up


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
    """In a worker, and never returns. It sends how a stretch began and ended, then a part for each of its slices."""
    import pickle

    sys.stderr = _Leaving()
    secrets.resolve = _give_up  # type: ignore[assignment]  # the job could not mask a password that only it had read
    sequences, splitter, participants = _sequences(), source.splitter, source.unit.by_name()

    def take_part(printed: Held, with_large: bool) -> bytes:
        due = (item for item in participants.items() if with_large or not item[1].has_large_parts())
        return pickle.dumps(("".join(printed), {name: each.take_part() for name, each in due}), pickle.HIGHEST_PROTOCOL)

    for stretches, standing, steps, reached in orders:
        sequences.update(standing)
        for participant in participants.values():
            participant.take_part()  # the job has that already
        for stretch in stretches:
            lines = sum(map(source.lines_in, range(reached, stretch.start))) if steps else 0
            for name, step in steps.items():
                sequences[name] += step * lines
            guessed, has_printed = sequences.copy(), False
            splitter.next_line, splitter.unfinished = 1, ""
            parts: list[bytes] = []
            for index in stretch:
                sys.stdout = printed = Held()
                Held.size, reached = 0, index + 1
                yield from source.rows_of(source.slice(index))
                source.unit.flush()
                has_printed |= bool(printed)
                parts.append(take_part(printed, with_large=reached == stretch.stop))
                if reached < stretch.stop and sum(map(len, parts)) > _MOST_HELD:  # the job runs the rest
                    parts.append(take_part(Held(), with_large=True))
                    break
            ending = reached, splitter.next_line - 1, splitter.unfinished, sequences
            worker.send(pickle.dumps((guessed, has_printed, ending, len(parts))))
            while parts:
                worker.send(parts.pop(0))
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
        self.seconds_to_run = self.seconds_to_add = 0.0  # for one slice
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
        yield from self._run([self.source.blocks()])
        stretches = self._stretches()
        owners = self._owners(len(stretches))
        for turn, (stretch, owner) in enumerate(zip(stretches, owners, strict=True)):
            if not owner and self.steps is not None and self._workers_pay():
                if self.crew:
                    self.crew.grow(self.lanes - 1, seconds_left=self.seconds_to_run * (self.count - stretch.start))
                for lane in range(1, min(self.lanes, len(stretches) - turn)):
                    if lane not in self.workers:
                        own = list(compress(stretches[turn:], map(lane.__eq__, owners[turn:])))
                        yield from self._start(lane, (own, self.sequences.copy(), self.steps, stretch.start))
            if rest := self._add(owner, stretch):
                yield from self._run(map(self.source.slice, rest), len(rest))
        self.close()
        log.debug(f"{self.source.step.id}: other processes ran {self.added} of {len(stretches)} slices")

    def _stretches(self) -> list[range]:
        length = 1
        if self.lanes > 1 and any(each.has_large_parts() for each in self.unit.participants):
            rounds = -(-self.count // (self.lanes * _LONGEST_STRETCH))  # so that all lanes end together
            length = -(-self.count // (self.lanes * rounds))
            self.seconds_to_run *= (1 / (self.source.progress() or 1) - 1) / self.count  # going by the first rows
        return [range(start, min(start + length, self.count)) for start in range(0, self.count, length)]

    def _owners(self, count: int) -> list[int]:
        """The lane of each stretch. This process sits out a round of short ones now and then, since it also adds."""
        lanes = list(range(self.lanes))
        if self.lanes > 1 and count == self.count:
            lanes = lanes * max(_ADDS_AS_LONG_AS_A_RUN // (self.lanes - 1), 1) + lanes[1:]
        return list(islice(cycle(lanes), count))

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
            if spawned := self.crew.hire(order, self.seconds_to_run * len(order[0][0])):
                self.workers[lane] = spawned
            return
        with shield:  # a fork that stopped before it knew itself for one would undo the unit, and run the postjob
            try:
                fork = self.workers[lane] = Fork(self.source.descriptor)
            except OSError:
                self.dropped += 1
                return
            self.unit.worker = fork.worker
        if fork.worker:
            yield from _work(self.source, fork.worker, [order])

    def _run(self, slices: Iterable[Iterable[Block]], count: int = 1) -> Iterator[Iterator[Row]]:
        started, line, before = perf_counter(), self.source.splitter.next_line, self.sequences.copy()
        for blocks in slices:
            yield from self.source.rows_of(blocks)
            self.unit.flush()
        self.seconds_to_run = (perf_counter() - started) / count
        lines = max(self.source.splitter.next_line - line, 1)
        moves = {name: value - before[name] for name, value in self.sequences.items() if name in before}
        is_regular = len(moves) == len(self.sequences) and not any(move % lines for move in moves.values())
        self.steps = {name: move // lines for name, move in moves.items() if move} if is_regular else None

    def _add(self, lane: int, stretch: range) -> range:
        """Add the work of this lane's worker, if there is one and it guessed right. Give the slices that are left."""
        if not (worker := self.workers.get(lane)):
            return stretch
        import pickle

        splitter, message = self.source.splitter, worker.receive()
        summary: Any = (message and pickle.loads(message)) or (None,) * 4
        guessed, has_printed, ending, count = summary
        fits = guessed == self.sequences and not splitter.unfinished and not (has_printed and self.writes_stream)
        parts = [part for _ in range(count) if (part := worker.receive())] if fits else []
        if not fits or len(parts) < count:
            self.workers.pop(lane).dismiss()
            self.dropped += 1
            return stretch
        started, participants = perf_counter(), self.unit.by_name()
        while parts:
            printed, by_name = pickle.loads(parts.pop(0))
            for name, part in by_name.items():
                participants[name].add_part(part, splitter.next_line - 1)
            sys.stdout.write(printed)
        reached, lines, splitter.unfinished, sequences = ending
        splitter.next_line += lines
        self.sequences.update(sequences)
        self.added += 1
        seconds = (perf_counter() - started) / (reached - stretch.start)
        self.seconds_to_add += (seconds - self.seconds_to_add) / min(self.added, _TRIAL_SLICES)
        return range(reached, stretch.stop)

    def close(self) -> None:
        while self.workers:
            self.workers.popitem()[1].dismiss()
        if self.crew:
            self.crew.close()
