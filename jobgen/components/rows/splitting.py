"""The components that take the text of one column apart."""

from contextlib import nullcontext
from typing import Annotated, Literal

from pydantic import Field

from jobgen.components.api import (
    BadRows,
    Call,
    Fault,
    PlannedStep,
    Python,
    Row,
    Schema,
    Settings,
    StepWriter,
    Template,
    Text,
    Touches,
    Transform,
    setting,
)
from jobgen.components.files.parsing import HasSchema, Separator, ValueParsing
from jobgen.components.rows.common import count_rows, faults_at, text_columns, with_changes
from jobgen.runtime.rowwork.fields import delimited_fields, item_splitter, regex_fields, splitter


class _Separated(Settings):
    separator: Separator = setting("What stands between the parts.", ",")
    regex: bool = setting("The separator is a Java regular expression, as it always is in Talend.", False)
    quote: str | None = setting("The character around a part that holds the separator.", None, max_length=1)
    escape: str | None = setting("What stands before a quote inside quotes. By default a quote.", None, max_length=1)

    def check_separator(self) -> None:
        if self.regex and self.quote:
            raise Fault(self.where("quote"), "`quote` cannot be used with `regex`")
        if self.escape and not self.quote:
            raise Fault(self.where("escape"), "`escape` needs `quote`")
        if not self.separator.snippets:
            with faults_at(self.where("separator")):
                splitter(self.separator.constant, self.regex, self.quote, self.escape)

    def splitter(self) -> Call:
        return Call(splitter, self.separator, regex=self.regex, quote=self.quote, escape=self.escape)


class Normalize(BadRows, _Separated, Transform):
    """Gives a row for each item of a list that one column holds as text. A null gives one row.

    ```yaml
    - tNormalize: {column: tags, separator: ";", trim: true}
    ```
    """

    name = "tNormalize"
    shorthand = "column"
    publishes = ("NB_LINE",)
    touches = Touches()

    column: Text = setting("The string column that holds the list, and then each item.")
    trim: Annotated[bool | Literal["ascii"], Field(union_mode="left_to_right")] = setting(
        "Take the spaces off both ends of each item. With `ascii` a no-break space stays, as in Talend.", False
    )
    empty_items: Literal["keep", "skip", "skip_trailing"] = setting(
        "Whether an empty item gives a row. A row that has no other items then gives none.", "keep"
    )
    distinct: bool = setting("Leave out a row if an equal one has been given.", False)

    def works_in_parts(self) -> bool:
        return not self.distinct

    def plan(self, step: PlannedStep) -> Schema:
        text_columns(step, self.column)
        self.check_separator()
        return tuple(column.replace(key=False, required=not column.nullable) for column in step.input)

    def emit(self, step: StepWriter) -> None:
        split = step.define("split", Call(item_splitter, self.splitter(), trim=self.trim, empty_items=self.empty_items))
        with step.guard():
            step.write(f"{(items := step.name('items'))} = {split}({step.row[self.column]})", column=str(self.column))
        item = step.name(self.column)
        row = Row(step.columns(), tuple(item if column.name == self.column else value for column, value in step.row))
        with step.repeat(f"for {item} in {items}:", items):
            if self.distinct:
                given, key = step.define("given", Python("set()")), step.name("key")
                with step.block(f"if ({key} := {step.value(row.values)}) in {given}:"):
                    step.write("continue")
                step.write(f"{given}.add({key})")
            count_rows(step)
            step.send(row)


class Extraction(BadRows, ValueParsing, HasSchema, Transform):
    """Its output is the input's columns, then those of `schema`, which replace any of the same name."""

    publishes = ("NB_LINE",)
    touches = Touches()

    column: Text = setting("The string column that holds the fields.")
    keep_column: bool = setting("Whether that column is passed on too.", True)
    skip_nulls: bool = setting("Give no row where that column is null, as Talend does, and not one of nulls.", False)

    def check_column(self, step: PlannedStep) -> None:
        text_columns(step, self.column)

    def plan(self, step: PlannedStep) -> Schema:
        self.check_column(step)
        self.check_parsing(step, self.columns.schema)
        gone = {column.name for column in self.columns.schema} | (set() if self.keep_column else {self.column})
        return (*(column for column in step.input if column.name not in gone), *self.columns.schema)

    def emit(self, step: StepWriter) -> None:
        with step.block(f"if {step.row[self.column]} is not None:") if self.skip_nulls else nullcontext():
            self.emit_fields(step, step.new_row(self.columns.schema))

    def emit_fields(self, step: StepWriter, fields: Row) -> None:
        raise NotImplementedError

    def send(self, step: StepWriter, fields: Row) -> None:
        count_rows(step)
        step.send(with_changes(step, fields))


class ExtractDelimitedFields(_Separated, Extraction):
    """Splits one column's text into more columns, and reads each as its type. Too few or too many make a bad row.

    ```yaml
    - tExtractDelimitedFields:
        column: size
        separator: x
        schema: {width: integer, height: integer}
    ```
    """

    name = "tExtractDelimitedFields"
    is_stateless = True

    separator: Separator = setting("What stands between the fields.", ";")
    ragged: bool = setting("Pad a text that has too few fields, and cut one that has too many, as Talend does.", False)

    def plan(self, step: PlannedStep) -> Schema:
        self.check_separator()
        return super().plan(step)

    def emit_fields(self, step: StepWriter, fields: Row) -> None:
        reader = Call(delimited_fields, self.columns, self.splitter(), options=self.parse_options(), ragged=self.ragged)
        read = step.define("fields", reader)
        with step.guard():
            step.write(f"{step.value(fields.values)} = {read}({step.row[self.column]})", column=str(self.column))
        self.send(step, fields)


class ExtractRegexFields(Extraction):
    """Gives a row for each match of a regular expression in one column, with its groups as more columns.

    ```yaml
    - tExtractRegexFields:
        column: email
        regex: '(.+)@(.+)'
        schema: {user: string, domain: string}
    ```
    """

    name = "tExtractRegexFields"
    is_stateless = True

    regex: Template = setting("A Java regular expression, with a group for each column of `schema`.")
    matches: Literal["all", "first"] = setting("Which matches in a text give a row.", "all")
    unmatched: Literal["bad_row", "nulls", "skip"] = setting(
        "What a text without a match gives. Talend skips it, unless there is a reject link.", "bad_row"
    )

    def plan(self, step: PlannedStep) -> Schema:
        if not self.regex.snippets:
            with faults_at(self.regex.location):
                regex_fields(self.columns.schema, self.regex.constant)
        return super().plan(step)

    def emit_fields(self, step: StepWriter, fields: Row) -> None:
        options = {"options": self.parse_options(), "matches": self.matches, "unmatched": self.unmatched}
        read = step.define("fields", Call(regex_fields, self.columns, self.regex, **options))
        with step.guard():
            step.write(f"{(found := step.name('matches'))} = {read}({step.row[self.column]})", column=str(self.column))
        with step.repeat(f"for {step.value(fields.values)} in {found}:", found):
            self.send(step, fields)
