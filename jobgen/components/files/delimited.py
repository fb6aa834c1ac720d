from typing import Any, Literal

from jobgen.components.api import (
    BadRows,
    Column,
    Does,
    Fault,
    FilePath,
    Flag,
    PlannedStep,
    Positive,
    Python,
    Schema,
    Settings,
    Sink,
    StepWriter,
    Template,
    Touches,
    setting,
)
from jobgen.components.files.parsing import (
    DatePattern,
    DecimalMark,
    Encoding,
    Grouper,
    Lines,
    Separator,
    TableInput,
    check_number_marks,
)
from jobgen.runtime.errors import JobError
from jobgen.runtime.files.delimited_input import DelimitedReader
from jobgen.runtime.files.delimited_output import DelimitedWriter
from jobgen.runtime.files.marks import check_marks


def _check_marks(settings: Settings, separator: Template | None, row_end: Template | None, **marks: str | None) -> None:
    """What the running job would refuse, as far as it is known already."""
    for key, mark in marks.items():
        if mark is not None and (len(mark) != 1 or mark in "\r\n"):
            raise Fault(settings.where(key), f"`{key}` takes one character, not {mark!r}")
    try:
        check_marks(separator.constant if separator else None, row_end.constant if row_end else None, marks["quote"])
    except JobError as error:
        key = next(filter(settings.given, ("separator", "row_separator")), "quote")
        raise Fault(settings.where(key), error.message) from None


class FileInputDelimited(Lines, TableInput):
    """Reads CSV or other delimited text, plain or gzip.

    Unlike Talend's, it finds the separator, matches the header by name, reads quoted fields, and fails on a missing
    file or a bad row. `reject` gives a bad row's fields as text. [files.md](files.md) has the rules, and the settings
    that give Talend's results.

    ```yaml
    - tFileInputDelimited:
        file: in/sales.csv
        schema: {sale_id: integer key, city: string, sold: date}
    ```
    """

    name = "tFileInputDelimited"

    separator: Separator | None = setting("What separates fields. By default a comma, semicolon, tab or bar.", None)
    quote: str = setting("The character around a quoted field, or `none`.", '"')
    escape: str | None = setting("The character before a quote inside a quoted field. By default another quote.", None)
    java_escapes: bool = setting("Inside quotes, `escape` before n or t is a line break or tab, as in Talend.", False)
    comment: Separator | None = setting("Lines that start with this are left out.", None)
    last_takes_rest: bool = setting("The last column takes the rest of the line, and quotes are ordinary text.", False)

    @property
    def _quote(self) -> str | None:
        return None if self.quote == "none" else self.quote

    def works_in_parts(self) -> bool:
        return True

    def plan(self, step: PlannedStep) -> Schema:
        quote = None if self.last_takes_rest else self._quote
        if self.last_takes_rest and self.given("quote") and self._quote:
            step.fault(self.where("quote"), "with `last_takes_rest`, quotes are ordinary text")
        if self.escape is not None and not quote:
            step.fault(self.where("escape"), "`escape` is for quoted fields, and here quotes are ordinary text")
        if self.java_escapes and self.escape in (None, quote):
            step.fault(self.where("java_escapes"), "`java_escapes` needs an `escape` other than the quote")
        _check_marks(self, self.separator, self.row_separator, quote=quote, escape=self.escape)
        return super().plan(step)

    def open(self, step: StepWriter) -> Python:
        return step.open(
            DelimitedReader,
            self.columns,
            self.file,
            separator=self.separator,
            quote=self._quote,
            escape=self.escape,
            java_escapes=self.java_escapes,
            comment=self.comment,
            last_takes_rest=self.last_takes_rest,
            **self.line_arguments(),
            **self.table_arguments(step),
        )


class DelimitedFormat(Settings):
    """How a delimited file is written."""

    file: FilePath = setting("The file to write. A name that ends in `.gz` is compressed.")
    separator: Separator = setting("What separates fields.", ",")
    row_separator: Separator = setting("What ends a row.", "\n")
    header: Flag = setting("Start with the columns' names.", "true")
    encoding: Encoding = setting("The file's encoding. `utf-8-sig` starts with a byte-order mark.", "utf-8")
    quoting: Literal["needed", "all", "values", "none"] = setting(
        "Which fields are quoted. `values` is all but the header's, as in Talend's CSV mode.", "needed"
    )
    quote: str = setting("The character around a quoted field.", '"')
    escape: str | None = setting("The character before a quote inside a quoted field. By default another quote.", None)
    null_text: str = setting("What is written for null.", "")
    date_pattern: DatePattern | None = setting("For date columns without a pattern. By default ISO 8601.", None)
    decimal_separator: DecimalMark = setting("What stands before a number's fraction.", ".")
    thousands_separator: Grouper = setting("What groups a number's digits.", "")
    java_doubles: bool = setting("Write very large and small doubles as Talend does: `1.0E7`.", False)
    guard_formulas: bool = setting("Put `'` before text that a spreadsheet would take for a formula.", False)
    fail_if_exists: bool = setting("Fail if the file exists.", False)
    create_folders: bool = setting("Create missing folders.", True)
    delete_if_empty: bool = setting("With no rows, leave no file.", False)

    def check_format(self, step: PlannedStep) -> None:
        for key in filter(self.given, ("quote", "escape") if self.quoting == "none" else ()):
            step.fault(self.where(key), f"`{key}` does not apply, since `quoting` is none")
        check_number_marks(self, self.decimal_separator, self.thousands_separator)
        _check_marks(self, self.separator, self.row_separator, quote=self.quote, escape=self.escape)

    def format_arguments(self) -> dict[str, Any]:
        """The keywords of a DelimitedWriter that differ from their defaults."""
        return {key: getattr(self, key) for key in DelimitedFormat.model_fields if key != "file" and self.given(key)}


class FileOutputDelimited(BadRows, DelimitedFormat, Sink):
    """Writes CSV or other delimited text, and passes the rows on. The file changes only if the whole flow succeeds.

    Unlike Talend's, it writes UTF-8 with commas and a header, quotes a value that needs it, and replaces an existing
    file. A row with a character that the encoding lacks is a bad row. [files.md](files.md) has the rules, and the
    settings that give Talend's results.

    ```yaml
    - tFixedFlowInput:
        values: {city: "Cluj"}
    - tFileOutputDelimited: out/cities.csv
    ```
    """

    name = "tFileOutputDelimited"
    shorthand = "file"
    publishes = ("NB_LINE", "NB_LINE_REJECTED", "FILE_NAME")
    touches = Touches(file=Does.WRITES_FILE)

    append: Flag = setting("Add to the file. The header is written only if it is empty.", "false")
    split_every: Positive | None = setting("Write numbered files of this many rows each.", None)

    def works_in_parts(self) -> bool:
        return not self.given("split_every")

    def plan(self, step: PlannedStep) -> Schema:
        self.check_format(step)
        if self.append.constant and self.fail_if_exists:
            step.fault(self.where("fail_if_exists"), "`fail_if_exists` leaves nothing for `append` to add to")
        return step.input

    def emit(self, step: StepWriter) -> None:
        writer = step.open(
            DelimitedWriter,
            step.row.schema,
            self.file,
            append=self.append,
            split_every=self.split_every,
            **self.format_arguments(),
            reject=step.rejects(),
        )
        step.hand_over(writer, lambda column: not step.rejects() and self._writes_as_usual(column))
        step.send(step.row)

    def _writes_as_usual(self, column: Column) -> bool:
        if column.type in ("date", "datetime"):
            return bool(column.pattern or not self.date_pattern)
        return not (self.java_doubles and column.type == "double")
