"""tFileInputExcel."""

from dataclasses import replace

from jobgen.talend.mappers.readers import NUMBER_MARKS, parsing, read_file, row_range
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.steps import Settings
from jobgen.talend.translation import Translation, given

_JAVA_DATE = "EEE MMM dd HH:mm:ss zzz yyyy"


@mapper(
    "tFileInputExcel",
    irrelevant=f"{NUMBER_MARKS} ENCODING NOVALIDATE_ON_CELL SUPPRESS_WARN DATESELECT GENERATION_MODE PASSWORD "
    "INCLUDE_PHONETICRUNS FORMAT_DATE_CELLS CONFIGURE_INFLATION_RATIO INFLATION_RATIO READ_REAL_VALUE "
    "CONVERTDATETOSTRING",
)
def workbook(step: Translation) -> None:
    # An empty cell is 0 in a column that cannot be null.
    columns = tuple(
        replace(each, default=each.unset) if each.is_primitive and not each.default else each
        for each in step.node.columns
    )
    mode, sheets, rows = _mode(step), _sheets(step), row_range(step)
    first, last = step.fixed("FIRST_COLUMN"), step.fixed("LAST_COLUMN")
    stops, each_sheet = step.on("STOPREAD_ON_EMPTYROW"), step.on("AFFECT_EACH_SHEET")
    is_one_sheet = all(key in ("sheet", "sheet_number") and not isinstance(each, list) for key, each in sheets.items())
    if mode == "event":  # which has none of these, and takes sheets in the workbook's order
        last, stops, each_sheet = "", False, False
        rows.pop("footer", None)
        if any(isinstance(each, list) for each in sheets.values()):
            step.gap("setting: a list of sheets in event mode", "Talend reads them in the workbook's order")
    if stops and ("footer" in rows or (each_sheet and not is_one_sheet)):
        raise step.unsupported("STOPREAD_ON_EMPTYROW", "FOOTER", "AFFECT_EACH_SHEET")
    if stops and (first or "1").isdecimal():  # only the schema's columns count
        end = max(int(first or 1), 1) + len(columns) - 1
        last = str(min(int(last), end) if last.isdecimal() else end)
    texts = [each.name for each in columns if each.type == "string"] if mode == "user" else []
    dates = step.table("DATESELECT") if step.on("CONVERTDATETOSTRING") else []
    settings = given(
        **sheets,
        header="none",
        **rows,
        first_column=first not in ("1", "0") and first,
        last_column=last,
        ragged=True,
        empty_rows="stop" if stops else "keep",
        talend_mode=mode,
        merged_cells="first",
        error_cells="empty",
        date_pattern=bool(texts) and _JAVA_DATE,
        date_texts={
            row["SCHEMA_COLUMN"]: "lenient:" + step.template(row.get("PATTERN", ""))
            for row in dates
            if row.get("CONVERTDATE") == "true" and row.get("SCHEMA_COLUMN") in texts
        },
    )
    if not each_sheet and not is_one_sheet:
        settings["layout_per_sheet"] = False
    read_file(step, "tFileInputExcel", settings | parsing(step, columns, keeps_empty_text=False), columns=columns)


def _mode(step: Translation) -> str:
    if not step.on("VERSION_2007"):
        return "xls_real_values" if step.on("READ_REAL_VALUE") else "xls"
    return "event" if step.parameters.get("GENERATION_MODE") == "EVENT_MODE" else "user"


def _sheets(step: Translation) -> Settings:
    listed = step.table("SHEETLIST")
    if step.on("ALL_SHEETS"):
        return {"all_sheets": True, "hidden_sheets": True}
    chosen: dict[str, list[str]] = {}
    for row in listed:
        source = row.get("SHEETNAME", "")
        if source.isdecimal():
            chosen.setdefault("sheet_number", []).append(str(int(source) + 1))
        else:
            key = "sheet_pattern" if row.get("USE_REGEX") == "true" else "sheet"
            chosen.setdefault(key, []).append(step.template(source))
    if len(chosen) != 1:
        raise step.unsupported("SHEETLIST")
    settings: Settings = {key: each if len(each) > 1 else each[0] for key, each in chosen.items()}
    return settings | given(hidden_sheets="sheet_pattern" in chosen)
