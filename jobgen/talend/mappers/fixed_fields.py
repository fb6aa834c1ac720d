"""The components whose fields have fixed widths, or are the groups of a regular expression."""

import re
from itertools import accumulate

from jobgen.talend.columns import Column, names
from jobgen.talend.java import Gap
from jobgen.talend.mappers.readers import NUMBER_MARKS, encoding, path, row_separator
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.mappers.rows import extract
from jobgen.talend.mappers.writers import passing_rows_on
from jobgen.talend.translation import Translation, given
from jobgen.talend.yaml_text import Python

_ALIGNMENTS = {"'L'": "<", "'R'": ">", "'C'": "^"}


@mapper("tExtractPositionalFields", irrelevant=f"{NUMBER_MARKS} FORMATS", needs_rows=True)
def extract_positional_fields(step: Translation) -> None:
    """A field that would start beyond the end of the text is null."""
    field, widths = step.parameters.get("FIELD"), step.fixed("PATTERN").split(",")
    new = tuple(each for each in step.node.columns if each.name not in names(step.input))
    if not re.fullmatch(r"(\d+,)*(\d+|\*)", ",".join(widths)) or not 0 < len(new) <= len(widths):
        raise step.unsupported("PATTERN")
    if not step.on("IGNORE_SOURCE_NULL", "IGNORE_SOURCE_NULL" not in step.parameters.values):
        raise step.unsupported("IGNORE_SOURCE_NULL")
    groups = ["(.*)" if width == "*" else f"(.{{0,{width}}})" for width in widths[: len(new)]]
    later = zip(accumulate(map(int, widths[:-1])), groups[1:], strict=False)
    regex = f"(?s)^{groups[0]}" + "".join(f"(?:(?<=.{{{start}}}){group})?" for start, group in later)
    extract(
        step,
        "tExtractRegexFields",
        field,
        new,
        given(regex=regex, matches="first", skip_nulls=True, trim=step.on("TRIM")),
    )
    if field in names(step.node.columns):  # Talend does not copy it
        step.helper("tMap", "cleared", {"keep": "all", "columns": {f"{field} string": Python("None")}})


@mapper("tFileInputRegex", irrelevant="IGNORE_ERROR_MESSAGE")
def regex_input(step: Translation) -> None:
    """A line that does not match is skipped. The header does not count the empty lines that are left out."""
    columns, line = step.node.columns, Column(f"{step.node.id}_line")
    if step.is_linked("REJECT"):
        raise Gap("link: tFileInputRegex REJECT", "Talend rejects a line with none of its text.")
    if step.number("FOOTER") or step.number("LIMIT", unless="-1") or step.parameters.get("LIMIT") == "0":
        raise step.unsupported("FOOTER", "LIMIT")
    if any(f"{step.node.id}_NB_LINE" in text for node in step.job.design.nodes for text in node.texts()):
        raise Gap("globalMap: NB_LINE", "Talend counts the lines that do not match too.")
    reading = given(file=path(step, "FILENAME"), row_separator=row_separator(step), encoding=encoding(step))
    reading |= {"schema": {line.name: "string"}} | ({} if step.on("REMOVE_EMPTY_ROW") else {"skip_empty": False})
    step.helper("tFileInputFullRow", "lines", reading, (line,))
    if header := int(step.fixed("HEADER") or 0):
        step.helper("tSampleRow", "header", {"range": f"{header + 1}.."})
    settings = given(regex=step.text("REGEX"), matches="first", unmatched="skip", skip_nulls=True)
    extract(step, "tExtractRegexFields", line.name, columns, settings, keeps_empty_text=False)


@mapper(
    "tFileOutputPositional",
    irrelevant=f"{NUMBER_MARKS} STREAMNAME CREATE FLUSHONROW FLUSHONROW_NUM ROW_MODE",
    needs_rows=True,
)
def positional_output(step: Translation) -> None:
    if len(formats := step.table("FORMATS")) != len(step.node.columns):
        raise step.unsupported("FORMATS")
    fields, header = [], ""
    for column, row in zip(step.node.columns, formats, strict=True):
        size, padding, keep = row.get("SIZE", ""), row.get("PADDING_CHAR", ""), row.get("KEEP")
        is_plain = size.isdecimal() and int(size) and re.fullmatch(r"""'[^\\'"]'""", padding)
        if not is_plain or keep not in ("'A'", "'L'", "'R'") or row.get("ALIGN") not in _ALIGNMENTS:
            raise step.unsupported("FORMATS")
        spec = padding[1] + _ALIGNMENTS[row["ALIGN"]] + str(width := int(size))
        cuts = {"'A'": ("", column.name), "'L'": (f"[:{width}]", column.name[:width])}
        cut, title = cuts.get(keep, (f"[-{width}:]", column.name[-width:]))
        fields.append(f'format((({step.text_of(column)}) or ""){cut}, "{spec}")')
        header += format(title, spec)
    has_header, ending = step.on("INCLUDEHEADER"), step.text("ROWSEPARATOR", r'"\n"')
    settings = given(
        file=path(step, "FILENAME"),
        row_separator=ending != "\n" and ending,
        encoding=encoding(step),
        quoting="none",
        append=step.on("APPEND"),
        delete_if_empty=step.on("DELETE_EMPTYFILE"),
    )
    with passing_rows_on(step):
        step.format_as_declared()
        line = "line string" + f' as "{header}"' * has_header
        step.helper("tMap", "line", {"columns": {line: Python(" + ".join(fields))}}, (Column("line"),))
        step.write("tFileOutputDelimited", settings | ({} if has_header else {"header": False}))
