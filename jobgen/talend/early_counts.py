"""Finds a count that is read during its own flow. Talend's is still null then, and jobgen's is live."""

import re

from jobgen.talend.design import ROWS, Design, Node
from jobgen.talend.job_state import JobState

_COUNT = re.compile(r'globalMap\s*\.\s*get\s*\(\s*"((\w+?_\d+)_NB_(?:LINE\w*|UNIQUES|DUPLICATES))"')
_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/', re.S)
_ENDS_A_FLOW = ("tAggregateRow", "tSortRow", "tDenormalize")


def check_counts(job: JobState) -> None:
    for node in job.design.nodes:
        at_end = node.parameters.values.get("CODE_END")
        code = "\n".join(_COMMENT.sub(r"\1", text) for text in node.texts() if "_NB_" in text and text != at_end)
        for key, owner in dict.fromkeys(_COUNT.findall(code)):
            if owner in (each.id for each in _running_with(node, job.design)):
                job.report.gap("globalMap: a count during its own flow", node.id, f"{key} is still null in Talend")


def _running_with(node: Node, design: Design) -> list[Node]:
    found = [node]
    for each in found:
        links = (*design.into(each, ROWS), *design.out_of(each, ROWS))
        ends = dict.fromkeys(end for link in links for end in (link.source, link.target))
        found += [end for end in ends if end not in found and end.component not in _ENDS_A_FLOW]
    return found
