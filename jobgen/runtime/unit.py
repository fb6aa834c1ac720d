"""The unit of safety: one flow or one lone action, whose targets change together or not at all."""

from __future__ import annotations

from jobgen.runtime import log
from jobgen.runtime.signals import shield

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable
    from typing import Any, TypeVar

    from jobgen.runtime.workers import Worker

    Shared = TypeVar("Shared", bound="Participant")


class Participant:
    """Something that a unit finishes or undoes: a file being written, a transaction, an open input."""

    # Transactions go first: a commit can still be refused, where a rename hardly can.
    commits_first = False
    counters: tuple[str, ...] = ()
    """The attributes that count rows, which add up over slices."""

    def relieve(self) -> None:
        """Pass on held rows if they fill a batch."""

    def flush(self) -> bool:
        """Pass on all held rows, and say whether there were any."""
        return False

    def share(self) -> object:
        """What its like in a worker that is no fork cannot get from its settings, such as a lookup's rows."""
        return None

    def adopt(self, shared: Any) -> None:
        """In such a worker, take that over."""

    def has_large_parts(self) -> bool:
        """Whether, going by the rows so far, even a short slice would give a part that takes long to add."""
        return False

    def take_part(self) -> object:
        """In a worker (see `slices`): give what a slice has added to it, and forget that."""
        part = [getattr(self, name) for name in self.counters]
        for name in self.counters:
            setattr(self, name, 0)
        return part

    def add_part(self, part: Any, rows_before: int) -> None:
        """Add a worker's part, whose row numbers start again from 1."""
        for name, count in zip(self.counters, part, strict=True):
            setattr(self, name, getattr(self, name) + count)

    def prepare(self) -> None:
        """The rows have ended. Do everything that can still fail, without making it visible."""

    def commit(self) -> None:
        """Make the work visible and lasting."""

    def abort(self) -> None:
        """Undo the work. Called on every participant that has not committed."""

    def close(self) -> None:
        """Release what is held. Always called, last."""


class Unit:
    def __init__(self) -> None:
        self.participants: list[Participant] = []
        self._shared: dict[Hashable, Any] = {}
        self._committed: set[Participant] = set()
        self.place: Callable[[int], str] = "row {}".format
        """Says where the row with a given number came from."""
        self.context_loader: str | None = None
        """The tContextLoad that its rows go to. Any of them may hold a password that is not yet known as one."""
        self.worker: Worker | None = None
        """Set in a worker (see `slices`), which must open no target, and neither finish nor undo the unit."""

    def join(self, participant: Participant) -> None:
        self.participants.append(participant)

    def shared(self, key: Hashable, create: Callable[[], Shared]) -> Shared:
        """The participant that steps of this unit share under `key`, such as one connection's transaction."""
        if key not in self._shared:
            self._shared[key] = create()
            self.join(self._shared[key])
        found: Shared = self._shared[key]
        return found

    def by_name(self) -> dict[tuple[str, str, int], Participant]:
        """Its participants by step, class and number, which stay the same in a worker that has only some steps."""
        kinds: dict[tuple[str, str], list[Participant]] = {}
        for each in self.participants:
            kinds.setdefault((getattr(getattr(each, "step", None), "id", ""), type(each).__name__), []).append(each)
        return {(*kind, number): each for kind, alike in kinds.items() for number, each in enumerate(alike)}

    def start_reading(self, place: Callable[[int], str]) -> None:
        """Rows come from somewhere else now. Those still held are passed on while their numbers can be placed."""
        self.flush()
        self.place = place

    def relieve(self) -> None:
        for participant in self.participants:
            participant.relieve()

    def flush(self) -> None:
        # One writer's rejects may be another's rows.
        while sum(participant.flush() for participant in self.participants):
            pass

    def clear(self) -> None:
        """In a worker: drop every participant, so that the flow can open its stages again."""
        while self.participants:
            self.participants.pop().close()
        self._shared.clear()

    def finish(self) -> None:
        self.flush()
        for participant in self.participants:
            participant.prepare()
        with shield:
            for participant in sorted(self.participants, key=lambda each: not each.commits_first):
                participant.commit()
                self._committed.add(participant)

    def release(self) -> None:
        """Undo whatever was not committed, then close everything. An error here must not hide the first one."""
        undo = [each.abort for each in reversed(self.participants) if each not in self._committed]
        with shield:
            for action in undo + [each.close for each in reversed(self.participants)]:
                try:
                    action()
                except Exception as error:
                    log.warn(f"Could not clean up: {error}")
