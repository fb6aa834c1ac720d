"""tFilterRow."""

import ast
import re
from contextlib import suppress

from jobgen.talend import java
from jobgen.talend.columns import NUMBERS, Column, Columns, by_name, names
from jobgen.talend.design import Link
from jobgen.talend.java import Gap
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.steps import Rows
from jobgen.talend.translation import Translation, member
from jobgen.talend.yaml_text import Python

_MESSAGE = Column("errorMessage")
_SUFFIXES = {"long": "L", "float": "f", "double": "d"}


@mapper("tFilterRow", irrelevant="ADVANCED_COND", needs_rows=True)
def filter_row(step: Translation) -> None:
    columns = by_name(step.columns_of(step.links[0]))
    step.see("input_row", "row", columns.values())
    tests = [_test(step, row, columns) for row in step.table("CONDITIONS")]
    if step.on("USE_ADVANCED"):
        tests.append((step.condition(step.parameters.get("ADVANCED_COND")), "advanced condition"))
    joiner = step.choice("LOGICAL_OP", {"&&": "and", "||": "or"}, "&&")
    parts = [_bracketed(test) if len(tests) > 1 else test for test, _ in tests]
    written = step.write("tFilterRow", {"condition": Python(f" {joiner} ".join(parts) or str(joiner == "and"))})
    passed = step.rows
    step.rows = Rows(written, (*_without_message(step.input), _MESSAGE), "reject")
    if any(link.connector == "REJECT" and _reads_message(link) for link in step.takers):
        reasons = [f"{reason} failed" for _, reason in tests]
        message = repr("|".join(reasons))
        if joiner == "and" and len(tests) > 1:
            choices = (f"    None if {part} else {reason!r},\n" for part, reason in zip(parts, reasons, strict=True))
            message = f'"|".join(filter(None, [\n{"".join(choices)}]))'
        step.helper("tMap", "reason", {"keep": "all", "columns": {"errorMessage": Python(message)}})
    step.outputs["REJECT"], step.rows = step.rows, passed


def _without_message(columns: Columns) -> Columns:
    return tuple(column for column in columns if column.name != _MESSAGE.name)


def _reads_message(link: Link) -> bool:
    target = link.target
    is_passed_on = target.data is None and _MESSAGE.name in names(target.columns)
    return is_passed_on or any(_MESSAGE.name in text for text in target.texts())


def _bracketed(test: str) -> str:
    return f"({test})" if isinstance(ast.parse(test, mode="eval").body, ast.BoolOp | ast.IfExp) else test


def _test(step: Translation, row: dict[str, str], columns: dict[str, Column]) -> tuple[str, str]:
    """One condition in Python, and as Talend's errorMessage words it."""
    name, operator, target = row.get("INPUT_COLUMN", ""), row.get("OPERATOR", "=="), row.get("RVALUE", "") or "null"
    if name not in columns:
        raise Gap("schema: a column that the input lacks", name)
    if function := row.get("FUNCTION"):

        def filled(template: str, source: str) -> str:
            parts = {"$source": source, "$target": target, "$operator": operator}
            return re.sub(r"\$(source|target|operator)", lambda found: parts[found[0]], template)

        return step.condition(filled(function, f"input_row.{name}")), filled(function.split(":", 1)[-1], name)
    column, read = columns[name], member("row", name)
    if target == "null" and operator in ("==", "!="):
        return f"{read} {'is' if operator == '==' else 'is not'} None", f"{name}{operator}null"
    value = _compared_value(step, column, target)
    if column.is_primitive:
        return f"{read} {operator} {value}", f"{name}{operator}{target}"
    test = f"{read} {operator} {value}"
    if operator == "!=":
        test = f"{read} not in (None, {value})"
    elif operator != "==":
        test = f"{read} is not None and {test}"
    return test, f"{name}.compareTo({target}) {operator} 0"


def _compared_value(step: Translation, column: Column, target: str) -> str:
    """Talend reads the value as the column's type, so "5" does for a number."""
    if column.type in NUMBERS and not column.is_primitive:
        with suppress(Gap):
            if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", text := str(java.constant(target))):
                target = (
                    f'new BigDecimal("{text}")' if column.type == "decimal" else text + _SUFFIXES.get(column.type, "")
                )
        if column.type == "decimal" and "BigDecimal" not in target:
            target = f"new BigDecimal(String.valueOf({target}))"
    value = step.expression(target) if column.is_primitive else step.converted(target, column)
    return (
        f"({value})" if isinstance(ast.parse(value, mode="eval").body, ast.BoolOp | ast.IfExp | ast.Compare) else value
    )
