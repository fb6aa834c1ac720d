"""One node on its way to becoming steps. A mapper reads its parameters through this, and writes the steps."""

from __future__ import annotations

import json
import keyword
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from jobgen.talend import java
from jobgen.talend.columns import Column, Columns, by_name, converting, names
from jobgen.talend.design import LOOKUP, ROWS, Link, Node
from jobgen.talend.fresh_text import text_read_afresh
from jobgen.talend.java import Gap
from jobgen.talend.job_state import JobState
from jobgen.talend.secrets import is_empty_password, is_secret_name, reference, without_secrets
from jobgen.talend.steps import Rows, Settings, Step, needs_work
from jobgen.talend.yaml_text import Block, Python, Statements

ERROR_COLUMNS = (Column("errorCode"), Column("errorMessage"))
_AS_JAVA_PRINTS = "EEE MMM dd HH:mm:ss zzz yyyy"
_NOT_CODE = r'"(?:[^"\\\n]|\\.)*"|\'(?:[^\'\\\n]|\\.)*\'|//[^\n]*|/\*.*?\*/'
_MEMBER = re.compile(rf"(?s){_NOT_CODE}|(?<![\w.$])([\w$]+\.[\w$]+)")


def member(row: str, column: str) -> Python:
    is_plain = column.isidentifier() and not keyword.iskeyword(column)
    return Python(f"{row}.{column}" if is_plain else f'{row}["{column}"]')


def members_in(source: str) -> set[str]:
    """Each `row1.city` in Java."""
    return set(filter(None, _MEMBER.findall(source)))


def given(**settings: object) -> Settings:
    """Without those that are None, false or empty."""
    return {key: value for key, value in settings.items() if value is not False and value not in (None, "", [], {})}


class Translation:
    def __init__(self, node: Node, job: JobState) -> None:
        self.node = node
        self.job = job
        self.parameters = node.parameters
        self.on = node.parameters.on
        self.table = node.parameters.table
        self.links = job.design.into(node, ROWS)
        self.takers = job.design.out_of(node, ROWS, LOOKUP)
        self.rows = job.rows.get(self.links[0]) if self.links else None
        """The rows that the next step to be written takes."""
        self.outputs: dict[str, Rows] = {}
        """By connector or, for tMap, by table. Links that are not named here get `rows`."""
        self.steps: list[Step] = []
        self.before_flow: list[Step] = []
        self.main: Step | None = None
        self.environment = replace(job.environment, step=node.id)
        if self.links and self.rows:
            self.see(self.links[0].label, "row", self.columns_of(self.links[0]))
            for label in job.aliases.get(node, ()):
                self.see(label, "row", self.columns_of(self.links[0]))

    # Writing steps

    def write(self, name: str, settings: Settings, columns: Columns | None = None) -> Step:
        """The step that has the node's id. `columns` are those that it gives, if not those that it takes."""
        self.main = self._add(Step(name, self.node.id, settings), columns)
        return self.main

    def helper(self, name: str, purpose: str, settings: Settings, columns: Columns | None = None) -> Step:
        """Another step, before or after that one."""
        return self._add(Step(name, f"{self.node.id}_{purpose}", settings), columns)

    def _add(self, step: Step, columns: Columns | None) -> Step:
        step.inputs = [self.rows] if self.rows else []
        if columns is not None or self.rows:
            self.rows = Rows(step, self.input if columns is None else columns)
        self.steps.append(step)
        return step

    def bad_rows(self, columns: Columns | None = None, *, dies: bool | None = None) -> None:
        """Send them along the reject link or, where Talend would drop them, keep them."""
        assert self.main
        dies = self.on("DIE_ON_ERROR") if dies is None else dies
        if not self.is_linked("REJECT"):
            self.main.settings |= {} if dies else {"bad_rows": "keep"}
        elif dies:
            self.gap("link: a reject link that gets no rows", "DIE_ON_ERROR: true")
        if columns is None:
            columns = self.main.inputs[0].columns if self.main.inputs else ()
        self.outputs["REJECT"] = Rows(self.main, (*columns, *ERROR_COLUMNS), "reject")

    def gap(self, kind: str, original: str) -> None:
        """Mark something that the steps leave out."""
        self.job.report.gap(kind, self.node.id, original)
        self.steps.insert(0, needs_work(f"{self.node.id}, {kind}", original))

    def unsupported(self, *parameters: str) -> Gap:
        return Gap(f"setting: {self.node.component} {parameters[0]}", self.original(parameters))

    def original(self, parameters: Iterable[str]) -> str:
        lines = []
        for name in parameters:
            is_secret = name in self.parameters.passwords or re.search("PASS|PWD|TOKEN|SECRET|(?<!_)PROPERTIES", name)
            if name in self.parameters.tables:
                rows = self.parameters.tables[name]
                lines += [
                    f"{name}: " + "; ".join(f"{key} {value}" for key, value in _shown(row).items()) for row in rows
                ]
            elif is_secret or is_secret_name(name):
                lines.append(f"{name}: (not copied)")
            else:
                lines.append(f"{name}: {self.parameters.values.get(name, '')}")
        return "\n".join(lines)

    # Rows and columns

    @property
    def input(self) -> Columns:
        if not self.rows:
            raise Gap("link: no rows to take", self.node.id)
        return self.rows.columns

    def is_linked(self, connector: str) -> bool:
        return any(link.connector == connector for link in self.takers)

    def columns_of(self, link: Link) -> Columns:
        """As the link declares them, except where its rows have another type here, as a reader's rejects do."""
        rows = self.job.rows.get(link)
        actual = by_name(rows.columns if rows else ())
        return tuple(
            each if actual.get(each.name, each).type == each.type else actual[each.name] for each in link.columns
        )

    def see(self, name: str, python: str, columns: Iterable[Column], *, optional: bool = False) -> None:
        """Let Java read a row."""
        row = java.Row(python, {column.name: column.java_type for column in columns}, optional=optional)
        row = replace(row, read_afresh=text_read_afresh(self.job.design, self.node, name))
        self.environment = replace(self.environment, rows={**self.environment.rows, name: row})

    def schema(self, columns: Columns | None = None, *, from_text: bool = False) -> object:
        """The node's columns or some of them, as the `schema` setting."""
        chosen = self.node.columns if columns is None else columns
        self.check_types(chosen)
        lenient = from_text and not self.on("CHECK_DATE") and self.parameters.values.get("CHECK_FIELDS_NUM") != "true"
        written: Settings = {column.name: column.spec(required=from_text, lenient=lenient) for column in chosen}
        if not written:
            raise Gap("schema: no columns", self.node.id)
        stored = self.parameters.values.get("SCHEMA:REPOSITORY_SCHEMA_TYPE", "")
        if (
            names(chosen) != names(self.node.columns)
            or self.parameters.values.get("SCHEMA:SCHEMA_TYPE") != "REPOSITORY"
        ):
            return written
        id, _, label = stored.partition(" - ")
        if label in ("", "metadata"):
            label = self.job.stored_labels.get(id.rpartition(":")[2], f"{self.job.report.job}_{self.node.id}")
        return self.job.schemas.name_for(id, label, written)

    def check_types(self, columns: Columns) -> None:
        for column in columns:
            if column.type == "object" and column.talend_type not in ("Object", "List"):
                raise Gap(f"type: {column.talend_type}", column.name)
            if column.type == "datetime" and (not column.pattern or '"' in column.pattern):
                raise Gap("schema: a computed date pattern", f"{column.name}: {column.pattern_source}")

    def arrange(self, columns: Columns, rename: Mapping[str, str] | None = None) -> None:
        """Give the next step just these columns of its input, in this order."""
        have = by_name(self.input)
        if missing := [name for name in names(columns) if name not in have]:
            raise Gap("schema: a column that the input lacks", ", ".join(missing))
        if not columns:
            raise Gap("schema: no columns", self.node.id)
        rename = rename or {}
        if list(have) != names(columns) or rename:
            arranged = tuple(replace(have[name], name=rename.get(name, name)) for name in names(columns))
            self.helper(
                "tFilterColumns", "columns", selection(list(have), names(columns)) | given(rename=rename), arranged
            )

    def format_as_declared(self, *, as_text: bool = False) -> None:
        """Talend writes values by the writer's own schema: its order, its date patterns and its decimal places."""
        self.arrange(self.node.columns)
        changes = {}
        for column, actual in zip(self.node.columns, self.input, strict=True):
            if actual.type == column.type == "datetime" and as_text and not column.pattern_source.strip():
                changes[column.name] = f'datetime "{_AS_JAVA_PRINTS}"'
            elif actual.type == column.type == "datetime" and actual.pattern != column.pattern:
                self.check_types((column,))
                changes[column.name] = column.spec()
            elif actual.type == column.type == "decimal" and column.precision is not None:
                changes[column.name] = decimal_spec(column.precision)
        if changes:
            rounds = any(spec.startswith("decimal") for spec in changes.values())
            self.helper("tConvertType", "format", given(columns=changes, excess=rounds and "round"))

    # Java

    def _translated(self, source: str, translate: Callable[[str], str], in_text: bool = False) -> str:
        """A gap stays in its place, as a call that `check` refuses."""
        try:
            return translate(self.with_stand_ins(source))
        except Gap as gap:
            self.job.report.gap(gap.kind, self.node.id, gap.detail or source)
            call = f"needs_work({without_secrets(source.strip().replace(chr(13), ''))!r})"
            return f"${{{call}}}" if in_text else call

    def with_stand_ins(self, source: str) -> str:
        stand_ins = {
            key: value
            for key, value in self.job.stand_ins.items()
            if key.partition(".")[0] not in self.environment.rows
        }
        return _MEMBER.sub(lambda found: stand_ins.get(found[1] or "", found[0]), source) if stand_ins else source

    def expression(self, source: str, column: Column | None = None) -> Python:
        """With `column`, blank Java is what that column holds when it is not set."""
        source = source.strip() or (column.unset if column else "null")
        target = column.java_type if column else None
        return Python(self._translated(source, lambda each: java.expression(each, self.environment, target).python))

    def converted(self, source: str, column: Column) -> Python:
        """As tMap's "auto-convert types" gives it to the column."""
        with suppress(Gap):
            type = java.expression(self.with_stand_ins(source), self.environment).type
            source = converting(source, type, column)
        return self.expression(source, column)

    def text_of(self, column: Column) -> Python:
        """A column of the input as Talend's writers spell it, or null."""
        value = f"{self.links[0].label}.{column.name}"
        self.check_types((column,))
        if column.type in ("object", "bytes"):
            raise Gap(f"{self.node.component}: an object or bytes", column.name)
        if column.talend_type == "String":
            return self.expression(value)
        date = f"TalendDate.formatDate({json.dumps(column.pattern)}, {value})"
        text = {"datetime": date, "decimal": f"{value}.toPlainString()"}.get(column.type, f"String.valueOf({value})")
        return self.expression(text if column.is_primitive else f"{value} == null ? null : {text}")

    def publishes(self, name: str) -> str:
        """The Python for an entry of globalMap that this node's own code sets."""
        self.environment.usage.keys_written.add(key := f"{self.node.id}_{name}")
        return f'globalMap["{key}"]'

    def condition(self, source: str) -> Python:
        return Python(self._translated(source, lambda each: java.condition(each, self.environment)))

    def statements(self, source: str) -> Statements:
        try:
            return Statements(self._with_references(java.statements(self.with_stand_ins(source), self.environment)))
        except Gap as gap:
            self.job.report.gap(gap.kind, self.node.id, gap.detail or source)
            lines = without_secrets(source).expandtabs(4).strip().splitlines()
            return Statements("\n".join([f"needs_work({gap.kind!r})", *(f"# {line}".rstrip() for line in lines)]))

    def _with_references(self, code: str) -> str:
        """`token = "abc"` becomes a read of the environment."""

        def replaced(found: re.Match[str]) -> str:
            if without_secrets(found[0]) == found[0] or not is_secret_name(found[2]):
                return found[0]
            place = self.job.report.password(reference(self.job.report.job, found[2]), self.node.id)
            return f'{found[1]}os.environ["{place.removeprefix("env:")}"]'

        return re.sub(r'(?m)^( *(?:context\.)?(\w+) = )r?"(?:[^"\\\n]|\\.)+"$', replaced, code)

    def template(self, source: str) -> str:
        """Text with `${...}`."""
        source = '"\\""' if source == '"""' else source  # as Studio stores a lone quote
        return self._translated(source, lambda each: java.setting(each, self.environment), in_text=True)

    def text(self, parameter: str, default: str = "") -> str:
        return self.template(self.parameters.get(parameter, default))

    def value(self, source: str) -> str:
        """For a setting whose one `${...}` keeps its type."""
        try:
            if isinstance(java.constant(source), str):
                return self.template(source)
        except Gap:
            pass
        return f"${{{self.expression(source)}}}"

    def sql(self, source: str, dialect: str, values: Sequence[str] = ()) -> Block:
        values = list(map(self.with_stand_ins, values))
        text = self._translated(source, lambda each: java.sql(each, self.environment, dialect, values), in_text=True)
        return Block(_without_trailing_spaces(text.replace("\r\n", "\n").strip()))

    def number(self, parameter: str, unless: str = "0") -> str | None:
        text = self.text(parameter)
        return None if text in ("", unless) else text

    def fixed(self, parameter: str, default: str = "") -> str:
        """A value that must be known now."""
        source = self.parameters.get(parameter, default)
        return self.constant('"\\""' if source == '"""' else source, parameter)

    def constant(self, source: str, parameter: str) -> str:
        try:
            value = java.constant(source, self.environment)
        except Gap:
            raise Gap(f"setting: a computed {parameter}", source) from None
        return "" if value is None else str(value)

    def choice(self, parameter: str, choices: Mapping[str, str | None], default: str = "") -> str | None:
        if (value := self.parameters.get(parameter) or default) not in choices:
            raise self.unsupported(parameter)
        return choices[value]

    def password(self, parameter: str, *owner: str, user: str = "") -> str | None:
        """A reference to it. `owner` makes the name of its environment variable."""
        return self.secret(self.parameters.get(parameter), *owner, user=user)

    def secret(self, stored: str, *owner: str, user: str = "") -> str | None:
        if is_empty_password(stored):
            return None
        if re.fullmatch(r"context\.\w+", stored):
            return self.template(stored)
        # Talend encrypts `context.db_Password` too, but a `context.db_Login` beside it gives it away.
        if login := re.fullmatch(r"(?i)\$\{context\.(\w*?)(?:login|user_?name|user)\}", user):
            twins = (
                name
                for name in self.job.contexts.variables
                if re.fullmatch(f"(?i){login[1]}(passw(or)?d|pass|pwd)", name)
            )
            if twin := next(twins, None):
                self.job.report.note(f"The password of {self.node.id} is taken to be the variable {twin}.")
                return f"${{context.{twin}}}"
        is_named = owner and not any("${" in part for part in owner)
        name = reference(*(owner if is_named else (self.job.report.job, self.node.id)), "password")
        return self.job.report.password(name, self.node.id)


def _without_trailing_spaces(sql: str) -> str:
    """Unless a line may end inside quotes."""
    lines = sql.split("\n")
    is_open = any(re.search(r"""['"`\\]|\$\w*\$""", re.sub(r"""(['"`])[^'"`\\]*\1""", "", line)) for line in lines)
    return sql if is_open else "\n".join(line.rstrip(" \t") for line in lines)


def _shown(row: dict[str, str]) -> dict[str, str]:
    """A table's row, without its value if that is a secret's."""
    is_secret = any(is_secret_name(text.strip('"')) for key, text in row.items() if re.search("NAME|KEY", key))
    return {
        key: "(not copied)" if is_secret_name(key) or (is_secret and "VALUE" in key) else text
        for key, text in row.items()
    }


def selection(have: list[str], wanted: list[str]) -> Settings:
    """The shorter of `keep` and `drop`."""
    dropped = [name for name in have if name not in wanted]
    if [name for name in have if name in wanted] == wanted and len(dropped) < len(wanted):
        return given(drop=dropped)
    return {"keep": wanted}


def decimal_spec(places: int) -> str:
    return f"decimal({38 + places},{places})"
