"""tChangeFileEncoding, tSetEnv and tAssert."""

import re
from dataclasses import replace

from jobgen.talend.design import Parameters
from jobgen.talend.java import Gap
from jobgen.talend.mappers.readers import encoding, path
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.secrets import is_secret_name
from jobgen.talend.translation import Translation, given

_MARKED = re.compile(r"utf[-_]?(16|32)|.*\$\{.*")  # Java's byte order and mark are not Python's


@mapper("tChangeFileEncoding", irrelevant="CREATE")
def change_file_encoding(step: Translation) -> None:
    if step.rows:
        raise Gap("link: rows into tChangeFileEncoding", step.links[0].label)
    if not step.on("USE_INENCODING"):
        raise Gap("tChangeFileEncoding: no encoding is named", "Talend takes the default of the server's Java")
    reading = replace(step.node, parameters=Parameters({"ENCODING": step.parameters.get("INENCODING")}))
    old, new = encoding(Translation(reading, step.job)) or "utf-8", encoding(step)
    if new and _MARKED.fullmatch(new):
        raise step.unsupported("ENCODING")
    file, to = path(step, "INFILE_NAME"), path(step, "OUTFILE_NAME")
    step.write("tChangeFileEncoding", given(file=file, encoding=old, to=to != file and to, to_encoding=new))


@mapper("tSetEnv")
def set_env(step: Translation) -> None:
    """It sets Java's properties, not the environment. A job that reads one without setting it has a gap there."""
    values = {}
    for row in step.table("PARAMS"):
        name = step.constant(row.get("NAME", ""), "NAME")
        if not re.fullmatch(r"\w+", name) or row.get("APPEND") == "true":  # a name with dots may steer Java itself
            raise step.unsupported("PARAMS")
        if is_secret_name(name):
            raise Gap("password: in code or a setting", name)
        key = f"property.{name}"
        values[key] = step.expression(row.get("VALUE", ""))
        step.environment.usage.keys_written.add(key)
        _respell(step, rf'\bSystem\s*\.\s*getProperty\s*\(\s*"{name}"\s*\)', f'((String) globalMap.get("{key}"))')
    step.write("tSetGlobalVar", {"values": values}) if values else step.write("tPython", {"code": "pass"})


def _respell(step: Translation, call: str, java: str) -> None:
    for node in step.job.design.nodes:
        rows = [row for table in node.parameters.tables.values() for row in table]
        elements = () if node.data is None else node.data.iter()
        for texts in (node.parameters.values, *rows, *(each.attrib for each in elements)):
            texts.update({name: re.sub(call, java, text) for name, text in texts.items()})


@mapper("tAssert", irrelevant="DESCRIPTION EXPRESSION")
def assertion(step: Translation) -> None:
    if any(node.component == "tAssertCatcher" for node in step.job.design.nodes):
        raise Gap("component: tAssert", step.node.id)
    step.job.report.note(f"{step.node.id} tests nothing, as in Talend, since the job has no tAssertCatcher.")
    step.write("tReplicate", {}) if step.rows else step.write("tPython", {"code": "pass"})
