"""The components that call jobs, iterate, hold rows, load contexts and report."""

import re
from contextlib import suppress

from jobgen.definitions.contexts import DEFAULT_CONTEXT
from jobgen.runtime.catchers import LOG_EVENTS, METER_EVENTS, STAT_EVENTS
from jobgen.runtime.schema import Schema
from jobgen.talend import java
from jobgen.talend.columns import DEFAULT_PATTERN, Column, Columns, names
from jobgen.talend.contexts import context_name
from jobgen.talend.design import Node
from jobgen.talend.java import Gap
from jobgen.talend.job_state import Child
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.mappers.shapes import copy_by_position
from jobgen.talend.mappers.writers import passing_rows_on
from jobgen.talend.secrets import is_secret_name
from jobgen.talend.steps import Settings
from jobgen.talend.translation import Translation, given, member
from jobgen.talend.yaml_text import Python

_LEVELS = dict(zip("123456", ("trace", "debug", "info", "warn", "error", "fatal"), strict=True))
_TALEND_TYPES = {"string": "String", "integer": "Integer", "long": "Long", "datetime": "Date"}
EVENTS = {"tLogCatcher": LOG_EVENTS, "tStatCatcher": STAT_EVENTS, "tFlowMeterCatcher": METER_EVENTS}


@mapper(
    "tRunJob",
    irrelevant="PROCESS CONTEXT_JOB CONTEXT_NAME DYNAMIC_CONTEXT TRANSMIT_ORIGINAL_CONTEXT USE_CHILD_JVM_SETTING "
    "USE_CUSTOM_JVM_SETTING JVM_ARGUMENTS USE_EXTRA_CLASSPATH EXTRA_CLASSPATH LOAD_CONTEXT_FROM_FILE USE_BASE64",
)
def run_job(step: Translation) -> None:
    is_dynamic = step.on("USE_DYNAMIC_JOB")
    children = [_child(step, id) for id in step.parameters.get("PROCESS:PROCESS_TYPE_PROCESS").split(";")]
    context = context_name(step.parameters.get("PROCESS:PROCESS_TYPE_CONTEXT"))
    if is_dynamic and (name := step.parameters.get("CONTEXT_NAME").strip('"')):
        context = context_name(name)
    if step.on("USE_DYNAMIC_CONTEXT"):
        context = step.text("DYNAMIC_CONTEXT")
    elif not children[0].contexts.variables and not is_dynamic:
        context = children[0].contexts.names[0]
    parameters: Settings = {}
    # Otherwise the child gets the values themselves, and Talend fails if one has another type there.
    as_texts = is_dynamic or step.on("USE_INDEPENDENT_PROCESS") or not step.on("TRANSMIT_ORIGINAL_CONTEXT", True)
    for name, variable in step.job.contexts.variables.items() if step.on("TRANSMIT_WHOLE_CONTEXT") and as_texts else ():
        if variable.type == "datetime" and any(";" in (text or "") for text in variable.values.values()):
            step.gap("child job: a date that travels in its own pattern", name)
        elif as_text := _by_way_of_text(step, children, name, f"context.{name}"):
            parameters[name] = step.value(as_text)
    for row in step.table("CONTEXTPARAMS"):
        name, source = row.get("PARAM_NAME_COLUMN", ""), row.get("PARAM_VALUE_COLUMN", "")
        is_secret = is_secret_name(name) or any(
            name in each.contexts.variables and each.contexts.variables[name].type == "password" for each in children
        )
        is_stored = is_secret and re.fullmatch(r'"[^"]+"', source)
        source = (as_texts and _by_way_of_text(step, children, name, source)) or source
        parameters[name] = step.secret(source, children[0].name, name) if is_stored else step.value(source)
    contexts = [step.job.contexts, *(each.contexts for each in children)]
    has_choice = {context, *(name for each in contexts for name in each.names)} != {DEFAULT_CONTEXT}
    gives_rows = bool(step.takers and step.node.columns)
    if not step.on("PROPAGATE_CHILD_RESULT") and gives_rows and step.rows:
        raise Gap("link: rows through tRunJob", step.takers[0].label)
    if gives_rows:
        _check_buffer(step, [written for child in children for written in child.buffers])
    settings = given(
        job=step.text("CONTEXT_JOB") if is_dynamic else children[0].name,
        jobs=is_dynamic and [child.name for child in children],
        context=has_choice and context,
        whole_context=step.on("TRANSMIT_WHOLE_CONTEXT"),
        parameters=parameters,
        independent=step.on("USE_INDEPENDENT_PROCESS") or is_dynamic,
        print_parameters=step.on("PRINT_PARAMETER"),
        schema=gives_rows and step.schema(),
    )
    settings |= {} if step.on("DIE_ON_CHILD_ERROR", True) else {"die_on_child_error": False}
    step.write("tRunJob", settings, step.node.columns if gives_rows else None)


def _by_way_of_text(step: Translation, children: list[Child], name: str, source: str) -> str | None:
    """The Java for the text that a child gets for a value, if jobgen would give it something else."""
    types = {each.contexts.variables[name].type for each in children if name in each.contexts.variables}
    if types not in ({"string"}, {"datetime"}) or "_CURRENT_FILE" in source:
        return None
    with suppress(Gap):
        type = java.expression(step.with_stand_ins(source), step.environment).type
        date, text = f'TalendDate.formatDate("yyyy-MM-dd HH:mm:ss", (Date) ({source}))', f"String.valueOf({source})"
        if type == "Date":
            return f"({source}) == null ? null : {date}"
        if type == "Object":
            return f"({source}) == null ? null : ({source}) instanceof Date ? {date} : {text}"
        if type in ("double", "float", "Double", "Float"):
            return text if type.islower() else f"({source}) == null ? null : {text}"
    return None


def _child(step: Translation, id: str) -> Child:
    id, label = id.rpartition(":")[2], step.parameters.get("PROCESS")
    if not (id or label):
        raise Gap("child job: none is chosen", step.node.id)
    if not (child := step.job.children.get(id) or step.job.children.get(label)):
        place = "in the recycle bin" if step.job.deleted & {id, label} else "not in the project"
        raise Gap(f"child job: {place}", label)
    if (version := step.parameters.get("PROCESS:PROCESS_TYPE_VERSION")) not in ("", "Latest", child.version):
        raise Gap("child job: an older version", f"{label} {version}")
    step.job.report.children.append(child.name)
    return child


_HASH_FILE = "DATA_WRITE_MODEL BASE_FILE_PATH MEMORY_HEAP_MAX_SIZE"


def _first_writer(step: Translation) -> Node:
    """The tHashOutput that owns the rows."""
    node, seen = step.node, set()
    while node.parameters.on("LINK_WITH", node.component == "tHashInput"):
        seen.add(node)
        if not (linked := step.job.design.node(node.parameters.get("LIST"))) or linked in seen:
            raise Gap("link: a hash that nothing writes", node.parameters.get("LIST"))
        node = linked
    if node.component != "tHashOutput":
        raise step.unsupported("LINK_WITH", "BASE_FILE_PATH")
    return node


@mapper("tHashOutput", irrelevant=f"{_HASH_FILE} LIST HASH_KEY_FROM_INPUT_CONNECTOR KEYS_MANAGEMENT", needs_rows=True)
def hash_output(step: Translation) -> None:
    owner = _first_writer(step)
    if owner.parameters.get("KEYS_MANAGEMENT", "KEEP_ALL") != "KEEP_ALL":
        raise step.unsupported("KEYS_MANAGEMENT")
    replaces = not step.on("APPEND", True) and owner is step.node
    settings = given(hash=owner is not step.node and owner.id) | ({"append": False} if replaces else {})
    with passing_rows_on(step):
        step.arrange(step.node.columns)
        copy_by_position(step, step.node.columns, owner.columns)
        step.write("tHashOutput", settings)


@mapper("tHashInput", irrelevant=_HASH_FILE)
def hash_input(step: Translation) -> None:
    owner = _first_writer(step)
    columns, settings = step.node.columns, given(hash=owner.id, clear=step.on("RELEASE_CACHE"))
    if names(columns) == names(owner.columns[: len(columns)]):
        step.write("tHashInput", settings | {"schema": step.schema()}, columns)
    else:
        step.write("tHashInput", settings | {"schema": step.schema(owner.columns)}, owner.columns)
        copy_by_position(step, owner.columns, columns)


@mapper("tBufferOutput", needs_rows=True)
def buffer_output(step: Translation) -> None:
    # Talend's buffer holds text, so a date keeps only what its pattern shows.
    dates = [each for each in step.node.columns if each.type == "datetime" and "SSS" not in (each.pattern or "")]
    step.check_types(tuple(dates))
    cut = {
        f"{each.name} {each.spec()}": Python(
            f"{read} and TalendDate.parseDate({shown}, TalendDate.formatDate({shown}, {read}))"
        )
        for each in dates
        for read, shown in [(member("row", each.name), each.spec().partition(" ")[2])]
    }
    with passing_rows_on(step):
        step.arrange(step.node.columns)
        if cut:
            step.helper("tMap", "dates", {"keep": "all", "columns": cut})
        step.write("tBufferOutput", {})


def _check_buffer(step: Translation, writers: list[list[str]]) -> None:
    """Talend reads a buffer by position, and jobgen by name where all the names are there."""
    wanted = names(step.node.columns)
    if any(set(wanted) <= set(written) and written[: len(wanted)] != wanted for written in writers):
        step.gap("schema: a buffer's columns in another order", ", ".join(wanted))


@mapper("tBufferInput", irrelevant="THOUSANDS_SEPARATOR DECIMAL_SEPARATOR ENCODING")
def buffer_input(step: Translation) -> None:
    _check_buffer(step, [names(node.columns) for node in step.job.design.nodes if node.component == "tBufferOutput"])
    step.write("tBufferInput", {"schema": step.schema()}, step.node.columns)


@mapper("tContextLoad", needs_rows=True)
def context_load(step: Translation) -> None:
    levels = {"Warning": "ignore" if step.on("DISABLE_WARNINGS", True) else "warn"}
    levels["Info"] = "ignore" if step.on("DISABLE_INFO", True) else "info"
    failing = "fail" if step.on("DIEONERROR") else "error"
    levels["Error"] = "ignore" if step.on("DISABLE_ERROR") else failing
    unknown, unloaded = (
        step.choice(name, levels, "Warning") for name in ("LOAD_NEW_VARIABLE", "NOT_LOAD_OLD_VARIABLE")
    )
    if {"key", "value"} <= set(names(step.input)) and names(step.input)[:2] != ["key", "value"]:
        step.arrange((Column("key"), Column("value")))
    settings = given(
        unknown_keys=unknown != "fail" and unknown,
        unloaded_variables=unloaded != "ignore" and unloaded,
        print_operations=step.on("PRINT_OPERATIONS"),
    )
    step.write("tContextLoad", settings)


@mapper("tContextDump", irrelevant="HIDE_PASSWORD")
def context_dump(step: Translation) -> None:
    has_secret = any(variable.type == "password" for variable in step.job.contexts.variables.values())
    step.write("tContextDump", {}, (Column("key"), Column("value")))
    if has_secret and not step.on("HIDE_PASSWORD"):
        step.gap("setting: tContextDump shows passwords", "HIDE_PASSWORD: false")
    step.job.report.note(f"{step.node.id} gives the variables' current values, in the order of their declaration.")


@mapper("tDie", "tWarn", irrelevant="EXIT_JVM")
def message(step: Translation) -> None:
    code, priority = ("4", "error") if step.node.component == "tDie" else ("42", "warn")
    level = step.choice("PRIORITY", _LEVELS | {"": priority})
    settings = {"message": step.text("MESSAGE")} | given(
        code=step.number("CODE", code), priority=level != priority and level
    )
    step.write(step.node.component, settings)


@mapper("tMsgBox", irrelevant="TITLE BUTTONS ICON QUESTION_LABEL QUESTION_TITLE ANSWER_MASK")
def message_box(step: Translation) -> None:
    """A job that reads its answer has a gap there."""
    step.write("tWarn", {"message": step.text("MESSAGE"), "priority": "info"})


@mapper("tSleep")
def sleep(step: Translation) -> None:
    step.write("tSleep", {"seconds": step.text("PAUSE", "1")})


@mapper("tChronometerStart", irrelevant="CAPTION")
def chronometer_start(step: Translation) -> None:
    step.write("tChronometerStart", {})


@mapper(
    "tChronometerStop", irrelevant="SINCE_BEGINNING STARTER CAPTION DISPLAY_COMPONENT_NAME DISPLAY_READABLE_DURATION"
)
def chronometer_stop(step: Translation) -> None:
    settings = given(since=step.on("SINCE_STARTER") and step.parameters.get("STARTER"))
    if step.on("DISPLAY", True):
        settings |= given(caption=step.text("CAPTION"), show_seconds=step.on("DISPLAY_READABLE_DURATION"))
        settings |= {} if step.on("DISPLAY_COMPONENT_NAME", True) else {"show_id": False}
    else:
        settings["show"] = False
    step.write("tChronometerStop", settings).shows_id = True


def event_columns(events: Schema) -> Columns:
    return tuple(
        Column(
            each.name,
            _TALEND_TYPES[each.type],
            length=each.length or 255,
            pattern_source=f'"{each.pattern or DEFAULT_PATTERN}"',
        )
        for each in events
    )


@mapper(*EVENTS, irrelevant="CATCH_TACTIONFAILURE")
def catcher(step: Translation) -> None:
    settings: Settings = {}
    if step.node.component == "tLogCatcher":
        switches = {"warn": "CATCH_TWARN", "die": "CATCH_TDIE", "failure": "CATCH_JAVA_EXCEPTION"}
        caught = [event for event, parameter in switches.items() if step.on(parameter, True)]
        settings = given(
            catch=len(caught) < len(switches) and caught, failure_type="failure" in caught and "Java Exception"
        )
    elif step.node.component == "tStatCatcher":
        settings = given(steps=[node.id for node in step.job.design.nodes if node.parameters.on("TSTATCATCHER_STATS")])
    step.write(step.node.component, settings, event_columns(EVENTS[step.node.component]))


@mapper("tFlowMeter", irrelevant="METTERLABEL CONNECTIONS", needs_rows=True)
def flow_meter(step: Translation) -> None:
    step.choice("ABSOLUTE", {"Absolute": None}, "Absolute")
    step.write(
        "tFlowMeter", {"label": step.links[0].label if step.on("USEROWLABEL", True) else step.text("METTERLABEL")}
    )


@mapper("tParallelize", irrelevant="WAIT_FOR SLEEPTIME DIE_ON_ERROR")
def parallelize(step: Translation) -> None:
    step.job.report.note(f"The branches of {step.node.id} run one after another.")


@mapper("tPrejob", "tPostjob", "tImplicitLoad")
def start(step: Translation) -> None:
    """It only says when its links fire."""


@mapper("tSystem", irrelevant="DIRECTORY COMMAND ARRAY_COMMAND USE_SINGLE_COMMAND")
def system(step: Translation) -> None:
    if step.on("USE_ARRAY_COMMAND"):
        command = [step.template(row.get("VALUE", "")) for row in step.table("ARRAY_COMMAND")]
    else:
        command = step.text("COMMAND").split()  # as Java does, whatever the quotes
        if "${" in "".join(command):
            command = [f"${{({step.expression(step.parameters.get('COMMAND'))}).split()}}"]
    ways = {"OUTPUT_TO_CONSOLE": None, "RETRIEVE_OUTPUT": "capture", "OUTPUT_TO_CONSOLE_AND_RETRIVE_OUTPUT": "both"}
    settings = given(
        command=command,
        directory=step.on("ROOTDIR") and step.text("DIRECTORY"),
        output=step.choice("OUTPUT", ways, "OUTPUT_TO_CONSOLE"),
        environment={step.constant(row["NAME"], "NAME"): step.template(row["VALUE"]) for row in step.table("PARAMS")},
        errors=step.choice("ERROROUTPUT", ways, "OUTPUT_TO_CONSOLE"),
    )
    step.write("tSystem", settings | {"die_on_error": False})
