"""The columns of a tMap that a translation writes."""

from jobgen.talend.columns import Column, Columns, by_name, names
from jobgen.talend.steps import Settings
from jobgen.talend.translation import Translation, given, member, selection
from jobgen.talend.yaml_text import Python

Values = list[tuple[Column, Python]]


def shape(step: Translation, values: Values, lookups: dict[str, Columns] | None = None) -> Settings:
    """An output's `keep` and `columns`. Its leading plain copies are in `keep`, and no copy repeats its type."""
    have, rows = by_name(step.input), {"row": step.input, **(lookups or {})}
    specs = {member(row, each.name): each.spec() for row, columns in rows.items() for each in columns}
    written: list[tuple[str, Python] | None] = []
    for column, value in values:
        step.check_types((column,))
        if specs.get(value) != column.spec():
            written.append((f"{column.name} {column.spec()}", value))
        else:
            written.append(None if value == member("row", column.name) else (column.name, value))
    order = [column.name for column, _ in values]
    run = next((index for index, name in enumerate(order) if name not in have), len(order))
    while run and written[run - 1] and order[:run] != list(have):
        run -= 1
    columns = dict(
        entry or (name, member("row", name))
        for index, (name, entry) in enumerate(zip(order, written, strict=True))
        if entry or index >= run
    )
    if not any(entry is None for entry in written[:run]):
        return given(columns=columns)
    return (selection(list(have), order[:run]) or given(keep=bool(columns) and "all")) | given(columns=columns)


def by_position(step: Translation, declared: Columns, wanted: Columns) -> Values:
    """As Talend copies rows in a few components, whatever the names. `declared` are the input's columns there."""
    reads = [member("row", name) for name in names(declared)]
    return [(each, reads[at] if at < len(reads) else step.expression("", each)) for at, each in enumerate(wanted)]


def copy_by_position(step: Translation, declared: Columns, wanted: Columns, purpose: str = "positions") -> None:
    """Write a step for that, unless copying by name comes to the same."""
    if names(declared[: len(wanted)]) != names(wanted):
        step.helper("tMap", purpose, shape(step, by_position(step, declared, wanted)), wanted)
