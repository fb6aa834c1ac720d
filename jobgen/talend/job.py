"""One job's definition, from its design."""

import re
from dataclasses import replace
from typing import cast

from jobgen.components.registry import components
from jobgen.definitions.contexts import DEFAULT_CONTEXT
from jobgen.talend import java
from jobgen.talend.design import ROWS
from jobgen.talend.earlier_rows import reach_earlier_rows
from jobgen.talend.early_counts import check_counts
from jobgen.talend.items import Item
from jobgen.talend.job_state import JobState
from jobgen.talend.layout import Layout, Subjob
from jobgen.talend.secrets import without_secrets
from jobgen.talend.shared_variables import share_variables
from jobgen.talend.steps import NEEDS_WORK, Settings, Step, StepWriter, needs_work, walk
from jobgen.talend.translation import given
from jobgen.talend.yaml_text import Block, Python, yaml_text


def job_text(item: Item, job: JobState, contexts: Settings, default_context: str) -> str:
    """`contexts` has the keys that declare its variables."""
    reach_earlier_rows(job)
    _prepare_java(job)
    share_variables(job)
    check_counts(job)
    found_before = list(job.report.gaps)
    layout = Layout(job)
    parts, subjobs = layout.parts, layout.subjobs
    if not (subjobs or parts["prejob"] or parts["postjob"]):
        subjobs["main"] = Subjob(steps=[Step("tPython", "tPython_1", {"code": "pass"})])
    inner = [each for subjob in subjobs.values() for each in (subjob.steps, subjob.on_ok, subjob.on_error)]
    lists = [parts["load_context"], parts["prejob"], *inner, parts["postjob"]]
    count = len(job.report.gaps)
    _check_step_values(job, [step for each in lists for step in walk(each)])
    for note in sorted(job.environment.usage.notes):
        job.report.note(note)
    unplaced = [
        *found_before,
        *job.report.gaps[count:],
        *(gap for gap in job.report.gaps if "nothing leads" in gap["kind"]),
    ]
    parts["prejob"][:0] = [needs_work(f"{gap['where']}, {gap['kind']}", gap["detail"]) for gap in unplaced]

    writer = StepWriter(lists)
    has_choice = len(job.contexts.names) > 1 and default_context != DEFAULT_CONTEXT
    head = given(version=item.version != "0.1" and item.version, purpose=_one_line(item.purpose), extra_params="allow")
    head |= given(default_context=has_choice and default_context, imports=Block("\n".join(sorted(job.imports))))
    notes = [text for text in (item.description, *job.design.notes) if text and text != item.purpose]
    return yaml_text(
        [
            head | contexts,
            *(given(**{name: writer.written(parts[name])}) for name in ("load_context", "prejob")),
            given(subjobs={name: _subjob(subjob, writer) for name, subjob in subjobs.items()}),
            given(postjob=writer.written(parts["postjob"])),
        ],
        list(map(without_secrets, notes)),
    )


def _one_line(text: str) -> str:
    return without_secrets(" ".join(text.split())).replace("${", "$ {")


def _subjob(subjob: Subjob, writer: StepWriter) -> object:
    lists = given(steps=subjob.steps, on_ok=subjob.on_ok, on_error=subjob.on_error)
    written = {key: writer.written(getattr(subjob, key)) for key in lists}
    return written if len(written) > 1 else written["steps"]


def _prepare_java(job: JobState) -> None:
    """Tell the translator the job's imports, and what its iterations put in globalMap."""
    types: dict[str, str] = {}
    for node in job.design.nodes:
        for link in job.design.into(node, ROWS) if node.component == "tFlowToIterate" else ():
            for column in link.columns if node.parameters.on("DEFAULT_MAP", True) else ():
                key, type = f"{link.label}.{column.name}", java.java_type(column.talend_type)
                types[key] = type
                job.stand_ins[key] = f'(({type}) globalMap.get("{key}"))'
        if node.component == "tFileList":
            types |= {f"{node.id}_CURRENT_FILE{name}": "String" for name in ("", "PATH", "DIRECTORY", "EXTENSION")}
        types |= {f"{node.id}_{name}": "Integer" for name in ("NB_LINE", "NB_FILE", "CURRENT_ITERATION")}
    imports = "\n".join(node.parameters.values.get("IMPORT", "") for node in job.design.nodes)
    job.environment = replace(job.environment, global_types=types, imports=imports)


def _check_step_values(job: JobState, steps: list[Step]) -> None:
    """A value that Talend's component publishes and jobgen's does not would be null with no sign of it."""
    usage, by_id = job.environment.usage, {step.id: step for step in steps}
    for key in sorted(usage.keys_read - usage.keys_written):
        owner = max((node.id for node in job.design.nodes if key.startswith(f"{node.id}_")), key=len, default=None)
        step = by_id.get(owner or "?")
        if owner and not (step and step.name == NEEDS_WORK):
            name = key[len(owner) + 1 :]
            if not step or name not in (*components()[step.name].publishes, "ERROR_MESSAGE"):
                job.report.gap(f"globalMap: {name}", owner, key)
        elif not owner and re.fullmatch(r"t[A-Z]\w+_\d+_[A-Z_]+", key):
            job.report.note(f"It reads {key} from globalMap, which is null since it has no such step.")
            for each in steps:
                each.settings = cast(Settings, _as_optional(each.settings, key))
                each.condition = cast(Python | None, _as_optional(each.condition, key))


def _as_optional(value: object, key: str) -> object:
    if isinstance(value, dict):
        return {name: _as_optional(each, key) for name, each in value.items()}
    if isinstance(value, list):
        return [_as_optional(each, key) for each in value]
    if isinstance(value, str):
        return type(value)(value.replace(f'globalMap["{key}"]', f'globalMap.get("{key}")'))
    return value
