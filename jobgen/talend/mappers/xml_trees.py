"""tAdvancedFileOutputXML."""

import re

from jobgen.talend.columns import names
from jobgen.talend.java import Gap
from jobgen.talend.mappers.readers import encoding, path
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.mappers.spelling import java_texts
from jobgen.talend.mappers.writers import passing_rows_on
from jobgen.talend.steps import Settings
from jobgen.talend.translation import Translation, given

_TABLES = ("ROOT", "GROUP", "LOOP")


@mapper(
    "tAdvancedFileOutputXML",
    irrelevant="STREAMNAME DTD_VALID DTD_NAME DTD_SYSTEMID XSL_VALID XSL_TYPE XSL_HREF SPLIT_EVERY CREATE "
    "THOUSANDS_SEPARATOR DECIMAL_SEPARATOR XMLNODE_OPT_NUM ADD_DOCUMENT_AS_NODE",
    needs_rows=True,
)
def advanced_output(step: Translation) -> None:
    step.choice("GENERATION_MODE", {"Dom4j": None})
    if not re.fullmatch(r'"(UTF-8|ISO-8859-\d+|US-ASCII)"', step.parameters.get("ENCODING")):  # as it is declared
        raise step.unsupported("ENCODING")
    paths = _paths(step)
    groups, loops = (
        [row["PATH"][1:] for row in step.table(name) if row["ATTRIBUTE"] == "main"] for name in _TABLES[1:]
    )
    if len(loops) != 1:
        raise step.unsupported("LOOP")
    used = tuple(column for column in step.node.columns if column.name in paths.values())
    if defaults := [column.name for column in used if column.default]:
        raise Gap("tAdvancedFileOutputXML: a column with a default", ", ".join(defaults))
    settings = given(
        file=path(step, "FILENAME"),
        paths=paths,
        groups=groups,
        loop=loops[0],
        nulls=step.on("CREATE_EMPTY_ELEMENT") and "empty",
        encoding=encoding(step),
        layout="talend",
    )
    with passing_rows_on(step):
        if spelt := java_texts(step, used, rounds=True):
            step.helper("tMap", "text", {"keep": "all", "columns": spelt})
        step.write("tAdvancedFileOutputXML", settings)


def _paths(step: Translation) -> Settings:
    """The three tables hold parts of one tree, and ORDER says how those fit together."""
    found: list[tuple[int, str, object]] = []
    for name in _TABLES:
        element, start = "", len(found)
        for row in step.table(name):
            is_attribute, text = row["ATTRIBUTE"] == "attri", row.get("VALUE", "")
            if row["ATTRIBUTE"] == "ns" or ":" in row["PATH"]:
                raise Gap("tAdvancedFileOutputXML: a namespace", row["PATH"])
            column = row.get("COLUMN")
            if (column and column not in names(step.node.columns)) or (not column and re.search(r'["\\<&]', text)):
                raise step.unsupported(name)  # Talend reads such text as Java, and then as XML
            element = element if is_attribute else row["PATH"][1:]
            order = int(row.get("ORDER") or len(found) + 1)
            found.append((order, element + f"/@{row['PATH']}" * is_attribute, column or given(text=text) or None))
        if (orders := [order for order, _, _ in found[start:]]) != sorted(orders):
            raise step.unsupported(name)
    paths = {path: source for _, path, source in sorted(found, key=lambda each: each[0])}
    if len(paths) < len(found):
        raise Gap("tAdvancedFileOutputXML: two elements with one path", step.node.id)
    kept = {path: source for path, source in paths.items() if source or "/@" not in path}
    following = zip(kept, [*list(kept)[1:], ""], strict=True)
    shown = [path for path, after in following if kept[path] or not after.startswith(f"{path}/")]
    return {path: kept[path] or {"text": ""} for path in shown}
