"""tWriteJSONField, as Python that builds its tree for each row or group of rows."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field

from jobgen.talend.columns import Column, by_name
from jobgen.talend.java import Gap
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.mappers.shapes import shape
from jobgen.talend.steps import Step
from jobgen.talend.translation import Translation, member
from jobgen.talend.yaml_text import Python, Statements


@dataclass
class _Element:
    column: str = ""
    text: str = ""
    order: int = 0
    is_loop: bool = False
    is_array: bool = False
    children: dict[str, _Element] = field(default_factory=dict)


def _tree(step: Translation) -> _Element:
    """The element above the root."""
    if step.table("GROUP"):
        raise step.unsupported("GROUP")
    top = last = _Element()
    for table in ("ROOT", "LOOP"):
        for number, row in enumerate(step.table(table)):
            path, column, text = (row.get(cell, "") for cell in ("PATH", "COLUMN", "VALUE"))
            if (row.get("ATTRIBUTE"), path, column, text) == ("attri", "class", "", "array"):
                last.is_array = True
                continue
            *above, name = path.removeprefix("/").split("/")
            parent: _Element | None = top
            for each in above:
                parent = parent and parent.children.get(each)
            is_plain = (
                row.get("ATTRIBUTE") in ("main", "branch") and ":" not in name and not re.search(r'[<&\\"]', text)
            )
            if not (is_plain and parent) or name in parent.children or parent.column or parent.text:
                raise step.unsupported(table)
            last = _Element(column, text, int(row.get("ORDER") or 0), table == "LOOP" and not number)
            parent.children[name] = last
    if len(top.children) != 1 or not step.table("LOOP") or any(each.is_loop for each in top.children.values()):
        raise step.unsupported("ROOT", "LOOP")
    return top


def _python(step: Translation, element: _Element, is_grouped: bool, in_array: bool = False) -> str:
    if not element.children:
        if element.is_array:
            raise Gap("tWriteJSONField: a value as an array", element.column)
        return _value(step, element.column, in_array) if element.column else json.dumps(element.text)
    members = ['"@class": "array"'] * element.is_array
    for name, child in sorted(element.children.items(), key=lambda pair: pair[1].order):
        repeats = child.is_loop and is_grouped
        value = _python(step, child, is_grouped, element.is_array or (repeats and len(element.children) == 1))
        members.append(f"{json.dumps(name)}: {f'[{value} for held in rows]' if repeats else value}")
    return "{" + ", ".join(members) + "}"


def _value(step: Translation, name: str, in_array: bool) -> Python:
    column = by_name(step.columns_of(step.links[0])).get(name)
    if not column:
        raise Gap("schema: a column that the input lacks", name)
    if column.default:
        raise Gap("tWriteJSONField: a column with a default", name)
    # Before this switch existed, every value was quoted.
    if step.on("QUOTE_ALL_VALUES", True) or column.type in ("string", "datetime", "object", "bytes"):
        return step.text_of(column)
    if in_array or column.type not in ("integer", "long", "boolean"):  # versions of Talend spell these differently
        raise Gap("tWriteJSONField: an unquoted fraction, or number in an array", name)
    return step.expression(f"{step.links[0].label}.{name}")


@mapper("tWriteJSONField", irrelevant="COMPACT_FORMAT QUOTE_ALL_VALUES", needs_rows=True)
def write_json_field(step: Translation) -> None:
    if not step.on("COMPACT_FORMAT", True):
        raise step.unsupported("COMPACT_FORMAT")
    step.choice("JSON_STANDARD", {"LEGACY": None}, "LEGACY")
    groups = {row["OUTPUT_COLUMN"]: row["INPUT_COLUMN"] for row in step.table("GROUPBYS")}
    row = "held" if groups else "row"
    step.see(step.links[0].label, row, step.columns_of(step.links[0]))
    tree = _python(step, _tree(step), is_grouped=bool(groups))
    step.job.imports.add("from jobgen.runtime.documents.json_field import talend_json")
    sources = {name: member(row, source) for name, source in groups.items()}
    root = "" if step.on("REMOVE_ROOT") else ", keep_root=True"
    sources[step.parameters.get("JSONFIELD")] = Python(f"talend_json({tree}{root})")
    values = [(each, sources.get(each.name) or step.expression("", each)) for each in step.node.columns]
    if groups:
        _write_groups(step, list(groups.values()), values)
    else:
        step.write("tMap", shape(step, values), step.node.columns)


def _write_groups(step: Translation, keys: list[str], values: list[tuple[Column, Python]]) -> None:
    """A group is a run of rows whose keys have the same text. Outside the loop, a column is its first row's."""
    have, rows = by_name(step.columns_of(step.links[0])), f'globalMap["{step.node.id}_rows"]'
    if missing := [name for name in keys if name not in have]:
        raise Gap("schema: a column that the input lacks", ", ".join(missing))
    key = ", ".join(step.text_of(have[name]) for name in keys)
    step.job.imports.add("from itertools import groupby")
    step.before_flow.append(Step("tPython", f"{step.node.id}_start", {"code": Statements(f"{rows} = []")}))
    step.helper("tPython", "hold", {"code": Statements(f"{rows}.append(row)")})
    step.rows = None
    lines = ["rows = list(group)", "held = rows[0]"]
    lines += [f"{member('output_row', column.name)} = {value}" for column, value in values]
    code = {
        "start": Statements(f"for _, group in groupby({rows}, lambda held: [{key}]):"),
        "main": Statements("\n".join(lines)),
    }
    step.write("tPythonFlex", {"schema": step.schema()} | code, step.node.columns)
