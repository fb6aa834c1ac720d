"""Arranges a design's nodes as subjobs and lists of steps, in the order in which Talend runs them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from jobgen.components.api import Iteration
from jobgen.components.registry import components
from jobgen.talend import design as kinds
from jobgen.talend.design import ITERATE, LOOKUP, ROWS, TRIGGERS, Link, Node
from jobgen.talend.job_settings import IMPLICIT_LOAD
from jobgen.talend.job_state import JobState
from jobgen.talend.mappers import translate
from jobgen.talend.naming import free_name, subjob_name
from jobgen.talend.rewiring import BEFORE
from jobgen.talend.steps import NEEDS_WORK, Step, needs_work
from jobgen.talend.translation import Translation

PARTS = {IMPLICIT_LOAD: "load_context", "tPrejob": "prejob", "tPostjob": "postjob"}
_AFTER_STEP = (kinds.STEP_OK, kinds.RUN_IF)


@dataclass
class Subjob:
    description: str = ""
    steps: list[Step] = field(default_factory=list)
    on_ok: list[Step] = field(default_factory=list)
    on_error: list[Step] = field(default_factory=list)


def _reached(starts: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """Depth first."""
    found: dict[Node, None] = {}
    waiting = list(starts)[::-1]
    while waiting:
        if (node := waiting.pop()) not in found:
            found[node] = None
            waiting += list(neighbours(node))[::-1]
    return list(found)


class Layout:
    def __init__(self, job: JobState) -> None:
        self.job = job
        self.design = design = job.design
        self.parts: dict[str, list[Step]] = {name: [] for name in PARTS.values()}
        self.subjobs: dict[str, Subjob] = {}
        self._names: dict[Node, str] = {}
        self._done: set[Node] = set()
        self._group_of: dict[Node, list[Node]] = {}
        for node in design.nodes:
            if node not in self._group_of:
                group = self._joined(node, ROWS, LOOKUP, ITERATE, BEFORE)
                self._group_of |= dict.fromkeys(group, group)
        starts = dict.fromkeys(map(self._start_of, design.nodes))
        for start in (node for node in design.nodes if node in starts and not self._callers(node)):
            if start.component in PARTS:
                self.parts[PARTS[start.component]] += self._in_line(start)
            else:
                self._subjob(start)
        for node in design.nodes:
            if node not in self._done:
                job.report.gap("link: a step that nothing leads to", node.id, node.component)

    def _joined(self, node: Node, *link_kinds: str) -> list[Node]:
        def neighbours(each: Node) -> list[Node]:
            links = [*self.design.into(each, *link_kinds), *self.design.out_of(each, *link_kinds)]
            return [end for link in links for end in (link.source, link.target)]

        return _reached([node], neighbours)

    def _callers(self, start: Node) -> list[Link]:
        return [link for node in self._group_of[start] for link in self.design.into(node, *TRIGGERS)]

    def _start_of(self, node: Node) -> Node:
        """Where the main rows of its subjob come from, or its outermost loop."""
        group = self._group_of[node]
        loading = self._loading(group)
        node, seen = (
            next(
                (each for each in group if each not in loading and not self.design.out_of(each, ROWS, ITERATE)),
                group[0],
            ),
            set(),
        )
        while node not in seen and (links := self.design.into(node, ROWS, ITERATE, BEFORE)):
            seen.add(node)
            node = links[0].source
        return node

    def _loading(self, nodes: list[Node]) -> set[Node]:
        """Those that are joined to a lookup's source by rows."""
        sources = [link.source for node in nodes for link in self.design.into(node, LOOKUP)]
        return {each for source in sources for each in self._joined(source, ROWS, ITERATE, BEFORE)}

    # Subjobs

    def _subjob(self, start: Node) -> str:
        if start not in self._names:
            title = self.design.titles.get(start.id, "")
            taken = {name.lower() for name in (*self.subjobs, *components())}
            name = self._names[start] = free_name(subjob_name(title, self._group_of[start]), taken)
            subjob = self.subjobs[name] = Subjob()
            subjob.steps = self._body(start) or [Step("tPython", f"{start.id}_nothing", {"code": "pass"})]
            subjob.on_ok = self._calls(self._from_group(start, kinds.SUBJOB_OK))
            subjob.on_error = self._calls(self._from_group(start, kinds.SUBJOB_ERROR))
        return self._names[start]

    def _from_group(self, start: Node, kind: str) -> list[Link]:
        return [link for link in self.design.links if link.kind == kind and link.source in self._group_of[start]]

    def _body(self, start: Node) -> list[Step]:
        after = self.design.out_of(start, BEFORE)
        outer = start
        while after:  # a loop's rows are united, and that flow may itself feed a loop's
            outer = after[0].target
            after = [link for node in self._joined(outer, ROWS) for link in self.design.out_of(node, BEFORE)]
        return self._flow(outer)

    def _in_line(self, start: Node) -> list[Step]:
        return [*self._body(start), *self._calls(self._from_group(start, kinds.SUBJOB_OK))]

    def _calls(self, links: list[Link]) -> list[Step]:
        steps = []
        for link in links:
            start = self._start_of(link.target)
            is_simple = (
                len(self._group_of[start]) == 1 == len(self._callers(start)) and start.id not in self.design.titles
            )
            is_simple |= link.source.component == IMPLICIT_LOAD
            if is_simple and link.kind != kinds.RUN_IF and not self._from_group(start, kinds.SUBJOB_ERROR):
                steps += self._in_line(start)
                continue
            call = Step(self._subjob(start))
            if link.kind == kinds.RUN_IF:
                asker = Translation(Node(link.source.component, link.source.id), self.job)
                call.condition = asker.condition(link.parameters.get("CONDITION"))
            steps.append(call)
        return steps

    # Flows

    def _flow(self, first: Node) -> list[Step]:
        """The steps of the nodes that rows join to this one, and of whatever they iterate or trigger."""
        nodes = self._in_order(self._joined(first, ROWS, LOOKUP))
        if self._done & set(nodes):
            return [self._gap("link: a loop that joins another flow", first)]
        self._done.update(nodes)
        steps = [step for node in nodes for link in self.design.into(node, BEFORE) for step in self._flow(link.source)]
        translated = [translate(node, self.job) for node in nodes]
        steps += [step for each in reversed(translated) for step in each.before_flow]
        steps += [step for each in translated for step in each.steps]
        loading = self._loading(nodes)
        for each in translated:
            steps += self._iterations(each)
            if each.node in loading and self.design.out_of(each.node, *_AFTER_STEP):
                steps.append(self._gap("link: a trigger from a lookup", each.node))
        for each in translated:
            steps += self._triggers(each, is_alone=len(nodes) == 1)
        return steps

    def _in_order(self, nodes: list[Node]) -> list[Node]:
        """Lookups first, and each node after those whose rows it takes."""
        design, loading = self.design, self._loading(nodes)
        sources = [node for node in design.nodes if node in nodes and not design.into(node, ROWS)]
        main = _reached(
            sorted(sources, key=lambda node: node in loading),
            lambda node: [link.target for link in design.out_of(node, ROWS)],
        )
        ordered: dict[Node, None] = {}
        seen = set()

        def place(node: Node) -> None:
            if node not in seen:
                seen.add(node)
                for link in (*design.into(node, LOOKUP), *design.into(node, ROWS)):
                    place(link.source)
                ordered[node] = None

        lookups = [link.source for node in main if node not in loading for link in design.into(node, LOOKUP)]
        for node in (*lookups, *main, *nodes):
            place(node)
        return list(ordered)

    def _iterations(self, step: Translation) -> list[Step]:
        """Fill the step's `each`, and give the steps that follow it."""
        links = self.design.out_of(step.node, ITERATE)
        kind = components().get(step.main.name) if step.main else None
        iterates = bool(kind and (issubclass(kind, Iteration) or (links and kind.name == NEEDS_WORK)))
        if any(link.parameters.on("ENABLE_PARALLEL") for link in links):
            self.job.report.note(f"The passes of {step.node.id} run one after another.")
        collected = [link for link in links if link.target.component == "tIterateToFlow"]
        body = [each for link in links if link not in collected for each in self._body(link.target)]
        after = [each for link in collected for each in self._body(link.target)]
        if step.main and iterates:
            step.main.each += body or ([] if after else [Step("tPython", f"{step.node.id}_nothing", {"code": "pass"})])
            return after
        if links and (after or step.links or step.takers):
            return [self._gap(f"link: iterate from {step.node.component}", step.node), *body, *after]
        return body  # it runs once, and so do they

    def _triggers(self, step: Translation, is_alone: bool) -> list[Step]:
        """Give the step its triggers, or give them as the steps that follow it, which comes to the same."""
        on_ok = self._calls(
            [link for kind in (kinds.PARALLEL, kinds.SYNCHRONIZE) for link in self.design.out_of(step.node, kind)]
        )
        on_ok += self._calls(self.design.out_of(step.node, *_AFTER_STEP))
        on_error = self._calls(self.design.out_of(step.node, kinds.STEP_ERROR))
        known = (ROWS, LOOKUP, ITERATE, BEFORE, *TRIGGERS)
        strange = [link for link in self.design.links if link.source is step.node and link.kind not in known]
        gaps = [self._gap(f"link: {link.kind}", step.node) for link in strange]
        if not step.main:
            return (
                gaps
                + on_ok
                + ([self._gap("link: an error link without a step", step.node), *on_error] if on_error else [])
            )
        step.main.on_error = on_error
        if is_alone and not on_error:
            return gaps + on_ok
        step.main.on_ok += on_ok
        return gaps

    def _gap(self, kind: str, node: Node) -> Step:
        self.job.report.gap(kind, node.id, node.component)
        return needs_work(f"{node.id}, {kind}")
