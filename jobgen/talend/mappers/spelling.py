"""Values as text, for the writers that leave the spelling to Java's `toString`."""

from jobgen.talend.columns import Columns
from jobgen.talend.steps import Settings
from jobgen.talend.translation import Translation


def java_texts(step: Translation, columns: Columns, *, rounds: bool) -> Settings:
    """A tMap's `columns`, for those that jobgen would spell otherwise. `rounds` gives a decimal its schema's places."""
    spelt: Settings = {}
    for column in columns:
        if column.type == "decimal":
            value = f"{step.links[0].label}.{column.name}"
            scaling = f".setScale({column.precision}, java.math.RoundingMode.HALF_UP)"
            scaling *= rounds and column.precision is not None
            spelt[f"{column.name} string"] = step.expression(f"{value} == null ? null : {value}{scaling}.toString()")
        elif column.type not in ("string", "integer", "long", "boolean"):
            spelt[f"{column.name} string"] = step.text_of(column)
    return spelt
