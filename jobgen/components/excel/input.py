import re
from typing import Annotated, Literal, TypeAlias, TypeVar

from pydantic import AfterValidator, Field

from jobgen.components.api import (
    Call,
    Fault,
    PlannedStep,
    Positive,
    Python,
    Schema,
    StepWriter,
    Template,
    Text,
    setting,
)
from jobgen.components.files.parsing import DatePattern, TableInput
from jobgen.runtime.errors import JobError
from jobgen.runtime.workbooks.addresses import column_index, column_letters
from jobgen.runtime.workbooks.choice import matching
from jobgen.runtime.workbooks.input import ExcelInput
from jobgen.runtime.workbooks.limits import MAX_COLUMNS, MAX_UNPACKED_MB
from jobgen.runtime.workbooks.talend_modes import EventMode, UserMode
from jobgen.runtime.workbooks.talend_xls import RealValuesMode, XlsMode

_Item = TypeVar("_Item")
_OneOrMore: TypeAlias = _Item | Annotated[list[_Item], Field(min_length=1)] | None
_CHOICES = ("sheet", "sheet_number", "sheet_pattern")
_MODES = {"user": UserMode, "event": EventMode, "xls": XlsMode, "xls_real_values": RealValuesMode}


class SheetPattern(Template):
    def check(self) -> None:
        try:
            if not self.snippets:
                matching(self.constant)
        except JobError as error:
            raise Fault(self.location, error.message) from None


def _column(text: str) -> str:
    index = int(text) - 1 if re.fullmatch("[0-9]{1,5}", text) else -1
    if re.fullmatch("[A-Za-z]{1,3}", text):
        index = column_index(text)
    if not 0 <= index < MAX_COLUMNS["xlsx"]:
        raise ValueError(f"{text!r} is no column; write its letters, such as C, or its number from 1")
    return column_letters(index)


_SheetColumn = Annotated[str, AfterValidator(_column)]


def _listed(value: _OneOrMore[_Item]) -> list[_Item]:
    return value if isinstance(value, list) else [value] if value else []


class FileInputExcel(TableInput):
    """Reads the sheets of an xlsx, xlsm, xlsb, xls or ods workbook.

    Unlike Talend's, it finds the sheet and the header by the columns' names, and fails on a missing sheet or a bad
    row. An error cell, or a formula without a stored value, makes a bad row. `reject` gives its cells as text.
    [excel.md](excel.md) has the rules, and the settings that give Talend's results.

    ```yaml
    - tFileInputExcel:
        file: in/sales.xlsx
        sheet: Sales
        schema: {sale_id: integer key, city: string, sold: date}
    ```
    """

    name = "tFileInputExcel"
    can_spare = False  # cells are values already
    publishes = (*TableInput.publishes, "CURRENT_SHEET")

    sheet: _OneOrMore[Template] = setting(
        "The sheet's name, or a list. By default the one visible sheet that has the header.", None
    )
    sheet_number: _OneOrMore[Positive] = setting("The sheet's place from 1, or a list.", None)
    sheet_pattern: _OneOrMore[SheetPattern] = setting(
        "A regular expression for the whole names of visible sheets, or a list.", None
    )
    all_sheets: bool = setting("Read every visible sheet.", False)
    hidden_sheets: bool = setting("Count hidden sheets as visible.", False)
    layout_per_sheet: bool = setting(
        "The header, `skip` and `footer` apply to each sheet. Otherwise the sheets are one table, as in Talend.", True
    )
    first_column: _SheetColumn = setting("Leave out the columns before this one: its letters, or its number.", "A")
    last_column: _SheetColumn | None = setting("Leave out the columns after this one.", None)
    merged_cells: Literal["fill", "first"] = setting(
        "Whether each row of a cell that is merged downwards has its value, or only the first.", "fill"
    )
    error_cells: Literal["refuse", "empty"] = setting(
        "Whether an error, or a formula without a stored value, makes a bad row or is null.", "refuse"
    )
    date_texts: dict[Text, DatePattern] = setting("The pattern of date cells, for some of the string columns.", {})
    talend_mode: Literal["user", "event", "xls", "xls_real_values"] | None = setting(
        "Read cells as Talend does in this mode. In `event` and `xls`, a number is read as its format shows it.", None
    )
    max_unpacked_mb: Positive = setting("Refuse a workbook that unpacks to more megabytes.", str(MAX_UNPACKED_MB))

    def plan(self, step: PlannedStep) -> Schema:
        for key in filter(self.given, _CHOICES if self.all_sheets else ()):
            step.fault(self.where(key), f"`{key}` chooses sheets, but `all_sheets` reads them all")
        if self.hidden_sheets and (self.sheet or self.sheet_number) and not self.sheet_pattern:
            step.fault(self.where("hidden_sheets"), "a sheet that is chosen by name or number is read even if hidden")
        if self.empty_rows == "skip_lines":
            step.fault(self.where("empty_rows"), "`skip_lines` is for text files; a sheet takes skip, keep or stop")
        if self.talend_mode and (self.header != "none" or self.merged_cells != "first"):
            step.fault(self.where("talend_mode"), "`talend_mode` needs `header: none` and `merged_cells: first`")
        texts = tuple(column for column in self.columns.schema if column.type == "string")
        step.pick(self.date_texts, texts, "the string columns")
        if self.last_column:
            width, wanted = column_index(self.last_column) - column_index(self.first_column) + 1, self.columns.schema
            if width < (1 if self.ragged and self.header == "none" else len(wanted)):
                span = f"{self.first_column} to {self.last_column}"
                step.fault(self.where("last_column"), f"the schema's {len(wanted)} columns do not fit in {span}")
        return super().plan(step)

    def open(self, step: StepWriter) -> Python:
        patterns = [Call(matching, pattern) for pattern in _listed(self.sheet_pattern)]
        return step.open(
            ExcelInput,
            self.columns,
            self.file,
            sheets=[*_listed(self.sheet), *_listed(self.sheet_number), *patterns],
            all_sheets=self.all_sheets,
            hidden_sheets=self.hidden_sheets,
            layout_per_sheet=self.layout_per_sheet,
            first_column=self.first_column,
            last_column=self.last_column,
            merged_cells=self.merged_cells,
            error_cells=self.error_cells,
            date_texts=self.date_texts or None,
            mode=self.talend_mode and _MODES[self.talend_mode],
            max_unpacked_mb=self.max_unpacked_mb,
            **self.table_arguments(step),
        )
