"""What the translations of one job's nodes share."""

from __future__ import annotations

from dataclasses import dataclass, field

from jobgen.talend import java
from jobgen.talend.contexts import Contexts
from jobgen.talend.design import Design, Link, Node
from jobgen.talend.naming import free_name
from jobgen.talend.report import JobReport
from jobgen.talend.steps import Rows, Settings


@dataclass(frozen=True)
class Child:
    name: str
    version: str
    contexts: Contexts
    buffers: list[list[str]]
    """The names of each tBufferOutput's columns."""


@dataclass
class SharedSchemas:
    """The files of jobdefs/schemas. Copies of one schema that have come to differ each get a name."""

    by_name: dict[str, Settings] = field(default_factory=dict)
    _names: dict[tuple[str, str], str] = field(default_factory=dict)

    def name_for(self, id: str, label: str, columns: Settings) -> str:
        key = id, repr(columns)
        if key not in self._names:
            self._names[key] = free_name(label, {name.lower() for name in self.by_name})
            self.by_name[self._names[key]] = columns
        return self._names[key]


@dataclass
class JobState:
    design: Design
    contexts: Contexts
    environment: java.Environment
    report: JobReport
    schemas: SharedSchemas
    children: dict[str, Child]
    """The jobs that it can call, by id and by label."""
    stored_labels: dict[str, str]
    """The names of the project's stored files and connections, by id."""
    deleted: set[str] = field(default_factory=set)
    """The ids and labels of the items in the recycle bin."""
    stand_ins: dict[str, str] = field(default_factory=dict)
    """The Java for each `row1.city` that an iteration has put in globalMap."""
    aliases: dict[Node, list[str]] = field(default_factory=dict)
    """For a node, the links further up whose columns its own input still has as they were."""
    imports: set[str] = field(default_factory=set)
    rows: dict[Link, Rows | None] = field(default_factory=dict)
    """What each link carries, once its source has been translated."""
