"""A job's variables and contexts. Those that came from a group stay in it, where that changes no value."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element

from jobgen.definitions.contexts import DEFAULT_CONTEXT
from jobgen.runtime.errors import JobError
from jobgen.runtime.job import Variable as Declared
from jobgen.runtime.variables import parse_variable
from jobgen.talend import java
from jobgen.talend.columns import TYPES
from jobgen.talend.report import JobReport
from jobgen.talend.secrets import is_empty_password, is_secret_name, is_vague, reference, without_secrets

_TYPES = TYPES | {"Password": "password", "File": "file", "Directory": "directory"}
_TEXT_TYPES = ("string", "file", "directory", "object")
_ESCAPES = {"n": "\n", "b": "\b", "f": "\f", "r": "\r", "t": "\t", '"': '"', "\\": "\\"}


@dataclass
class Variable:
    talend_type: str
    type: str
    description: str
    prompt: str
    group_id: str
    values: dict[str, str | None] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)
    """The contexts in which its text is not of its type, so that Talend would make it null."""


@dataclass
class Contexts:
    names: list[str]
    variables: dict[str, Variable]

    def add_missing(self, joblet: "Contexts") -> None:
        for name, variable in joblet.variables.items():
            values = {each: variable.values.get(each, variable.values[joblet.names[0]]) for each in self.names}
            self.variables.setdefault(name, replace(variable, values=values))

    def java_types(self) -> dict[str, str]:
        return {name: java.java_type(variable.talend_type) for name, variable in self.variables.items()}


def context_name(stored: str) -> str:
    return re.sub(r"^\W|[^\w.-]", "_", stored) or DEFAULT_CONTEXT


def read_contexts(elements: list[Element], owner: str, group_names: Mapping[str, str]) -> Contexts:
    """`owner` is their job or group, and `group_names` has each group's name by its id."""
    names = list(dict.fromkeys(context_name(element.get("name", "")) for element in elements)) or [DEFAULT_CONTEXT]
    variables: dict[str, Variable] = {}
    for context in elements:
        for each in context.findall("contextParameter"):
            talend_type = each.get("type", "").removeprefix("id_")
            prompt = each.get("prompt", "") if each.get("promptNeeded") == "true" else ""
            group_id, comment = each.get("repositoryContextId", ""), each.get("comment", "").strip()
            new = Variable(talend_type, _TYPES.get(talend_type, "string"), comment, prompt, group_id)
            variable = variables.setdefault(each.get("name", ""), new)
            variable.values[context_name(context.get("name", ""))] = each.get("value", "")
    for name, variable in variables.items():
        _settle(name, variable, names, group_names.get(variable.group_id, owner))
    return Contexts(names, variables)


def _settle(name: str, variable: Variable, contexts: list[str], owner: str) -> None:
    """Turn the stored texts into those that a job would have had in its .properties."""
    stored = {context: text for context in contexts if (text := variable.values.get(context)) is not None}
    looks_secret = is_secret_name(name) or any(without_secrets(text) != text for text in stored.values())
    if variable.type in _TEXT_TYPES and looks_secret:
        variable.type = "password"
    variable.values = dict.fromkeys(contexts)
    for context, text in stored.items():
        if variable.type == "password":
            place = reference(context if len(contexts) > 1 else "", owner if is_vague(name) else "", name)
            variable.values[context] = "" if is_empty_password(text) or text == "null" else place
        elif variable.type in _TEXT_TYPES:
            variable.values[context] = _unquoted(text)
        elif variable.type == "boolean":
            variable.values[context] = str(_unquoted(text).lower() in ("true", "1")).lower()
        elif (text := _unquoted(text).strip()) not in ("", "null"):
            try:
                parse_variable(Declared(name, variable.type), text)
                variable.values[context] = text
            except JobError:
                variable.unreadable.append(context)


def _unquoted(text: str) -> str:
    """Studio replaces one escape after the other, so the `\\t` of a doubled backslash before `temp` is a tab too."""
    if len(text) < 2 or text[0] not in "'\"" or text[-1] != text[0]:
        return text.removeprefix('"') if len(text) > 1 else text
    text = text[1:-1]
    for letter, character in _ESCAPES.items():
        text = text.replace(f"\\{letter}", character)
    text = re.sub(r"\\u([0-9A-Fa-f]{4})", lambda found: chr(int(found[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16")


def definition_of(contexts: Contexts, overrides: dict[str, dict[str, str | None]] | None = None) -> dict[str, object]:
    """The keys `variables` and `contexts`. A value that all contexts have is written once, as the default."""
    declared: dict[str, object] = {}
    values = {context: dict((overrides or {}).get(context, {})) for context in contexts.names}
    for name, variable in contexts.variables.items():
        about = {"type": variable.type, "description": variable.description, "prompt": variable.prompt}
        about = {key: without_secrets(text).replace("${", "$ {") for key, text in about.items() if text}
        distinct = set(variable.values.values())
        if len(distinct) == 1 < len(contexts.names):
            about |= {} if (text := distinct.pop()) is None else {"default": text}
        else:
            for context, text in variable.values.items():
                values[context] |= {} if text is None else {name: text}
        declared[name] = about if len(about) > 1 else variable.type
    is_needed = contexts.names != [DEFAULT_CONTEXT] or any(values.values())
    return ({"variables": declared} if declared else {}) | ({"contexts": values} if is_needed else {})


def job_contexts(own: Contexts, groups: dict[str, tuple[str, Contexts]], report: JobReport) -> dict[str, object]:
    """`groups` has each group's name and content, by its id."""
    left, used = dict(own.variables), []
    overrides: dict[str, dict[str, str | None]] = {context: {} for context in own.names}
    for id in dict.fromkeys(variable.group_id for variable in own.variables.values()):
        if id not in groups:
            continue
        group_name, group = groups[id]
        fits = all(name in left and left[name].type == each.type for name, each in group.variables.items())
        if not fits or set(group.names) != set(own.names):
            report.note(f"Its variables or contexts are not those of the group {group_name}, so it keeps its own copy.")
            continue
        used.append(group_name)
        for name, shared in group.variables.items():
            for context, text in left.pop(name).values.items():
                if text != shared.values[context]:
                    overrides[context][name] = text
                    report.note(f"Its value of {name} differs from that in the group {group_name}, and is kept.")
    for name, variable in own.variables.items():
        for context in variable.unreadable:
            report.note(f"{name} is null in the context {context}, since its stored text is no {variable.type}.")
        for context, text in variable.values.items():
            if variable.type == "password" and text:
                report.password(text, f"variable {name} in the context {context}")
    return ({"context_groups": used} if used else {}) | definition_of(replace(own, variables=left), overrides)
