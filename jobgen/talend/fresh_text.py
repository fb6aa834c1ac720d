"""Java's `==` asks whether two texts are one object. Where one comes straight from a reader, the answer is known."""

import re

from jobgen.talend.design import LOOKUP, ROWS, Design, Node

_READER = re.compile(r"tFileInput(Delimited|Excel|Positional)|t(DB|Mysql|Postgresql|SQLite)Input")


def text_read_afresh(design: Design, node: Node, label: str) -> frozenset[str]:
    """The columns of the node's input that cannot hold one of the job's literals."""
    links = [each for each in design.into(node, ROWS, LOOKUP) if each.label == label]
    if node.component.startswith("tJava") or not links or not _READER.fullmatch(links[0].source.component):
        return frozenset()
    return frozenset(each.name for each in links[0].columns if each.java_type == "String" and not each.default)
