"""Finds a count that is read during its own flow. Talend's is still null then, and jobgen's is live."""

import re

from jobgen.talend.design import ITERATE, ROWS, RUN_IF, STEP_OK, Design, Node
from jobgen.talend.job_state import JobState

ENDS_A_FLOW = ("tAggregateRow", "tSortRow", "tDenormalize")
_COUNT = re.compile(r'globalMap\s*\.\s*get\s*\(\s*"((\w+?_\d+)_NB_(?:LINE\w*|UNIQUES|DUPLICATES))"')
_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/', re.S)


def without_comments(java: str) -> str:
    return _COMMENT.sub(r"\1", java)


def check_counts(job: JobState) -> None:
    design = job.design
    for node in design.nodes:
        at_end = node.parameters.values.get("CODE_END")
        own = [text for text in node.texts() if text != at_end]
        conditions = [link.parameters.values.get("CONDITION", "") for link in design.into(node, RUN_IF)]
        for texts, is_own in ((own, True), (conditions, False)):
            code = "\n".join(without_comments(text) for text in texts if "_NB_" in text)
            for key, owner in dict.fromkeys(_COUNT.findall(code)):
                running = design.running_with(node, ENDS_A_FLOW) if is_own else []
                if owner in (each.id for each in (*running, *_still_open(node, design))):
                    job.report.gap("globalMap: a count during its own flow", node.id, f"{key} is still null in Talend")


def _still_open(node: Node, design: Design) -> list[Node]:
    """The nodes of the flows that have started this one before their own end."""
    found, callers = [], [node]
    for each in callers:
        for link in (link for link in design.links if link.target is each):
            if link.kind == ITERATE and link.source.component == "tFlowToIterate":
                found += design.running_with(link.source, ENDS_A_FLOW)
            elif link.kind in (STEP_OK, RUN_IF):
                found += design.reached_from(link.source, ROWS)[1:]
            callers += [link.source] * (link.source not in callers)
    return found
