"""What a Talend job gives its code: rows, the context, globalMap and the job's own name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from jobgen.talend.java.environment import Environment, Gap, Row
from jobgen.talend.java.java_types import BOXES, DEFAULTS, WHOLE, boxed, unboxed
from jobgen.talend.java.python import fill, member
from jobgen.talend.java.values import Value, assigned, built, constant_of

_JOB = {"jobName": "name", "jobVersion": "version", "projectName": "project", "contextStr": "context"}
_JOB |= {"pid": "pid", "fatherPid": "father_pid", "rootPid": "root_pid"}


def job_variable(name: str, environment: Environment) -> Value | None:
    if name == "currentComponent" and environment.step:
        return constant_of(environment.step, "String")
    if shared := environment.shared.get((environment.step, name)):
        key, type = shared
        return built("globalMap[$0]", type, constant_of(key, "String"), nullable=type not in BOXES)
    if (file_list := name.removeprefix("currentFilePath_")) + "_CURRENT_FILEPATH" in environment.global_types:
        return global_map_call("get", [constant_of(f"{file_list}_CURRENT_FILEPATH", "String")], environment)
    return Value(member("job", _JOB[name]), "String") if name in _JOB else None


def column(row: Row, name: str) -> Value:
    if name not in row.columns:
        raise Gap("java: no such column", f"{row.python}.{name}")
    type = row.columns[name]
    value = Value(member(row.python, row.renamed.get(name, name)), type, nullable=type not in BOXES)
    value = replace(value, is_fresh=name in row.read_afresh)
    return (
        built("$0 or $1", type, value, constant_of(DEFAULTS[type], type)) if row.optional and type in BOXES else value
    )


def context_variable(name: str, environment: Environment) -> Value:
    if name not in environment.context:
        raise Gap("java: no such context variable", f"context.{name}")
    environment.usage.variables.add(name)
    return Value(member("context", name), boxed(environment.context[name]), nullable=True)


def context_call(name: str, arguments: Sequence[Value], environment: Environment) -> Value:
    match name, arguments:
        case "getProperty", [Value(constant=str(variable))] if environment.context.get(variable) == "String":
            return context_variable(variable, environment)
        case "getProperty", [Value(constant=str(variable))] if unboxed(environment.context.get(variable, "")) in WHOLE:
            return built('"" if $0 is None else str($0)', "String", context_variable(variable, environment))
        case "synchronizeContext", []:  # there is only one copy of each variable here
            return Value(fill("pass"), "void")
    for variable in environment.context:
        if name == f"get{variable[0].upper()}{variable[1:]}" and not arguments:
            return context_variable(variable, environment)
    raise Gap(f"java: context.{name}", name)


def global_map_call(name: str, arguments: Sequence[Value], environment: Environment) -> Value:
    if (name, len(arguments)) not in (("get", 1), ("containsKey", 1), ("remove", 1), ("put", 2), ("getOrDefault", 2)):
        raise Gap(f"java: globalMap.{name}", name)
    key, *rest = arguments
    known = key.constant if isinstance(key.constant, str) else ""
    type = boxed(environment.global_types.get(known, "Object"))
    if known:
        (environment.usage.keys_written if name == "put" else environment.usage.keys_read).add(known)
        key = constant_of(environment.renamed_keys.get(known, known), "String")
    start = str(key.parts[0].constant or "") if key.parts else ""
    if start and any(old.startswith(start) and old != new for old, new in environment.renamed_keys.items()):
        raise Gap("java: computed key of a step's value", key.python)
    if name == "get":
        return built("globalMap[$0]", type, key, nullable=True)
    if name == "containsKey":
        return built("$0 in globalMap" if type == "Object" else "globalMap[$0] is not None", "boolean", key)
    if name == "remove":
        return built("globalMap.pop($0, None)", type, key, nullable=True)
    value = assigned(rest[0], "Object")
    if name == "put":
        return built("globalMap[$0] = $1", "void", key, value)
    return built("globalMap.get($0, $1)", "Object", key, value, nullable=True)
