"""Finds, in a flow that has been written, the columns of a source whose values it does not need."""

import re
from collections.abc import Collection
from enum import IntEnum

from jobgen.code.lines import Loop
from jobgen.code.literals import literal
from jobgen.code.row import Row
from jobgen.components.api import StepWriter
from jobgen.runtime.schema import Column
from jobgen.runtime.values.spelled import SPELLED_TYPES


class Need(IntEnum):
    NOTHING = 0
    TEXT = 1
    VALUE = 2


def spare_columns(source: StepWriter, writers: Collection[StepWriter]) -> None:
    if not (loop := source.last_loop) or not source.before_loop:
        return
    pairs = list(zip(loop.row.schema, _needs(loop, writers), strict=True))
    unread = [column.name for column, need in pairs if need == Need.NOTHING]
    as_text = [column.name for column, need in pairs if need == Need.TEXT and column.type in SPELLED_TYPES]
    arguments = [f"{key}={literal(names)}" for key, names in (("unread", unread), ("as_text", as_text)) if names]
    if arguments:
        source.before_loop.comment("No step needs the values of these columns, so they are only checked.")
        source.before_loop.write(f"{loop.stage}.spare({', '.join(arguments)})", loop.origin)
        loop.row = Row.of([(column, local) for column, local in loop.row if column.name not in unread])


def _needs(loop: Loop, writers: Collection[StepWriter]) -> list[Need]:
    """What a loop needs of each column. Any mention of its local, but to hand it over, needs the value."""
    statements = {line.text.strip() for line in loop.body() if line.origin is not None}
    columns = {local: column for column, local in loop.row}
    needs = dict.fromkeys(columns, Need.NOTHING)
    for taker in writers:
        if (handover := taker.handover) and handover.statement in statements:
            statements.remove(handover.statement)
            later = _needs(taker.last_loop, writers) if taker.last_loop else [Need.TEXT] * len(handover.takes_text)
            for (column, local), takes_text, then in zip(handover.row, handover.takes_text, later, strict=True):
                if local in needs:
                    is_text = takes_text and then < Need.VALUE and _spelled_alike(column, columns[local])
                    needs[local] = max(needs[local], Need.TEXT if is_text else Need.VALUE)
    code = "\n".join(statements)
    return [Need.VALUE if _mentions(code, local) else need for local, need in needs.items()]


def _mentions(code: str, local: str) -> bool:
    return local in code and bool(re.search(rf"(?<![\w.]){local}(?!\w)", code))


def _spelled_alike(one: Column, other: Column) -> bool:
    return (one.type, one.scale, one.pattern) == (other.type, other.scale, other.pattern)
