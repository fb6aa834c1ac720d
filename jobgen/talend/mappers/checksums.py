"""tAddCRCRow."""

from jobgen.talend.columns import by_name
from jobgen.talend.java import Gap
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.mappers.shapes import shape
from jobgen.talend.translation import Translation, member
from jobgen.talend.yaml_text import Python


@mapper("tAddCRCRow", needs_rows=True)
def add_crc(step: Translation) -> None:
    """Of the chosen columns' texts, joined with nothing between them."""
    step.choice("CRC_TYPE", {"crc32": None})
    have = by_name(step.input)
    chosen = [name for name in step.parameters.ticked("IMPLICATION", "USE_IN_CRC") if name != "CRC"]
    if missing := [each.name for each in step.node.columns if each.name not in (*have, "CRC")]:
        raise Gap("schema: a column that the input lacks", ", ".join(missing))
    if not chosen or any(name not in have or have[name].type in ("datetime", "bytes", "object") for name in chosen):
        raise step.unsupported("IMPLICATION")
    text = step.expression(" + ".join(['""', *(f"{step.links[0].label}.{name}" for name in chosen)]))
    step.job.imports.add("from zlib import crc32")
    crc = Python(f"crc32(str.encode({text}))")
    values = [(each, crc if each.name == "CRC" else member("row", each.name)) for each in step.node.columns]
    step.write("tMap", shape(step, values), step.node.columns)
