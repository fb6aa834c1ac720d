"""The settings that all readers of text share: how values are spelt, and which rows of a table are data."""

from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, Field

from jobgen.components.api import (
    BadRows,
    Call,
    Column,
    Columns,
    Count,
    Does,
    Fault,
    FilePath,
    PlannedStep,
    Schema,
    Settings,
    Source,
    StepWriter,
    Template,
    Text,
    Touches,
    setting,
)
from jobgen.definitions.columns import check_pattern
from jobgen.runtime.errors import JobError
from jobgen.runtime.files.layout import Layout
from jobgen.runtime.files.text import check_encoding
from jobgen.runtime.values.options import ParseOptions


class DatePattern(Template):
    """A Java date pattern."""

    def check(self) -> None:
        if not self.snippets:
            check_pattern(self.text)


class Encoding(Template):
    """The name of a character encoding."""

    def check(self) -> None:
        try:
            if not self.snippets:
                check_encoding(self.constant)
        except JobError as error:
            raise Fault(self.location, error.message) from None


class Separator(Template):
    """One or more characters. A tab or line break is written in double quotes."""

    def check(self) -> None:
        if not self.parts:
            raise Fault(self.location, "a separator cannot be empty")
        if self.text in (r"\t", r"\n", r"\r", r"\r\n") and self.text.style != '"':
            raise Fault(self.location, f'this is a backslash and a letter; write "{self.text}" in double quotes')


def _check_grouper(text: str) -> str:
    if len(text) > 1 or text.isalnum() or text in ("+", "-"):
        raise ValueError(f"{text!r} cannot group digits; examples are a comma, a point and a space")
    return text


DecimalMark = Literal[".", ","]
Grouper = Annotated[str, AfterValidator(_check_grouper)]


def check_number_marks(settings: Settings, decimal: str | None, thousands: str | None) -> None:
    if decimal and decimal == thousands:
        message = f"the decimal separator is {decimal!r} too; set `decimal_separator` to the other mark"
        raise Fault(settings.where("thousands_separator"), message)


def as_raw_text(schema: Schema) -> Schema:
    """The columns of a row whose fields could not be read."""
    return tuple(Column(column.name, "string", stored_as=column.stored_as) for column in schema)


class ValueParsing(Settings):
    """For a component that reads values from text. Call `check_parsing` in `plan`, and pass on `parse_options()`."""

    decimal_separator: DecimalMark | None = setting("By default the numbers themselves must settle it.", None)
    thousands_separator: Grouper | None = setting(
        'The only mark that may group digits, or `""` for none. By default any usual one may.', None
    )
    date_pattern: DatePattern | None = setting("The pattern of the date columns that have none of their own.", None)
    true_values: list[str] = setting("The spellings of true, in any case, in place of the usual ones.", [])
    false_values: list[str] = setting('The spellings of false. `"*"` stands for all that are not true.', [])
    null_values: list[str] = setting("Texts that mean null, beside the empty one.", [])
    trim: Annotated[bool | list[Text], Field(union_mode="left_to_right")] = setting(
        "Take the spaces off both ends of text: `true` for all columns, or a list of them.", False
    )
    keep_empty_text: bool = setting("An empty field of a string column is empty text, as in Talend, not null.", False)
    java_parsing: bool = setting(
        "As in Talend, take only numbers that Java reads, so not ` 7` or `7.0` as an integer, and leave a no-break "
        "space untrimmed. In tConvertType, empty text is then no number or boolean either.",
        False,
    )

    def check_parsing(self, step: PlannedStep, schema: Schema) -> None:
        """`schema` holds the columns that are read from text."""
        if isinstance(self.trim, list):
            step.pick(self.trim, schema, step.id)
        check_number_marks(self, self.decimal_separator, self.thousands_separator)
        if both := {text.casefold() for text in self.true_values} & {text.casefold() for text in self.false_values}:
            raise Fault(self.where("false_values"), f"{min(both)!r} is in `true_values` too")

    def parse_options(self) -> Call:
        return Call(ParseOptions, **{key: getattr(self, key) for key in ValueParsing.model_fields})


class RowRange(Settings):
    skip: Count = setting("How many rows to leave out at the start, empty ones included.", "0")
    footer: Count = setting("How many rows to leave out at the end.", "0")
    limit: Count | None = setting("Stop after this many rows, bad ones included.", None)

    def layout(self, **fixed: object) -> Call:
        return Call(Layout, **fixed, **{key: getattr(self, key) for key in RowRange.model_fields})


class TableLayout(RowRange):
    """Which rows of a file or sheet are data. Pass on `layout()`."""

    header: Literal["names", "none"] = setting(
        "`names` finds the header and matches its names to the columns; `none` takes fields by position.", "names"
    )
    ragged: Annotated[bool | Literal["nulls"], Field(union_mode="left_to_right")] = setting(
        "Pad short rows and cut long ones. Otherwise both are bad rows. With `nulls`, a missing field is null in spite "
        "of `keep_empty_text`.",
        False,
    )
    empty_rows: Literal["skip", "skip_lines", "keep", "stop"] = setting(
        "`skip` leaves out rows without any value, and `skip_lines` only those without a separator too; "
        "`keep` reads them as nulls; `stop` ends the table at the first.",
        "skip",
    )

    def layout(self, **fixed: object) -> Call:
        return super().layout(header=self.header, ragged=self.ragged, empty_rows=self.empty_rows, **fixed)


class FileSource(Settings):
    file: FilePath = setting("The file to read.")
    optional: bool = setting("A missing or empty file gives no rows. Otherwise it fails the job.", False)


class Lines(Settings):
    """How a file's bytes become lines."""

    row_separator: Separator | None = setting("What ends a row. By default any line ending.", None)
    encoding: Encoding = setting("The file's encoding.", "utf-8")

    def line_arguments(self) -> dict[str, object]:
        return {"row_separator": self.row_separator, "encoding": self.encoding}


class HasSchema(Settings):
    columns: Columns = setting("The columns.", alias="schema")


class ParsedInput(BadRows, ValueParsing, HasSchema, FileSource, Source):
    """A reader of a file whose fields are text. Its bad rows hold them as they were."""

    touches = Touches(file=Does.READS_FILE)
    can_spare = True

    publishes: ClassVar[tuple[str, ...]] = ("NB_LINE", "NB_LINE_REJECTED", "NB_LINE_EMPTY")

    def plan(self, step: PlannedStep) -> Schema:
        self.check_parsing(step, self.columns.schema)
        return self.columns.schema

    def bad_row_columns(self, step: PlannedStep) -> Schema:
        return as_raw_text(self.columns.schema)


class TableInput(TableLayout, ParsedInput):
    """A reader whose stage is a TableSource. Give that `**self.table_arguments(step)`."""

    def table_arguments(self, step: StepWriter) -> dict[str, object]:
        return {
            "optional": self.optional,
            "layout": self.layout(),
            "options": self.parse_options(),
            "reject": step.rejects(),
        }
