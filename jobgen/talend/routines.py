"""A project's own routines, as Python modules."""

from contextlib import suppress
from xml.etree.ElementTree import Element

from jobgen.talend import java
from jobgen.talend.items import TalendProject
from jobgen.talend.secrets import without_secrets
from jobgen.talend.source import Damaged, Source


def job_statements(process: Element) -> list[str]:
    """A job's Java, in which a tMap that rejects a row on an error has its expressions inside a `try`."""
    found = [each.get("value", "") for each in process.iter("elementParameter") if each.get("field") == "MEMO_JAVA"]
    for node in process.findall("node/elementParameter[@name='DIE_ON_ERROR'][@value='false']/.."):
        sources = (each.get(name) for each in node.iter() for name in ("expression", "expressionFilter"))
        found[:0] = [f"try {{ Object value = {each}\n; }} finally {{}}" for each in sources if each and "(" in each]
    return found


def project_routines(
    source: Source, project: TalendProject, job_code: str, modules: dict[str, str], notes: list[str]
) -> dict[str, java.Routine]:
    """It adds each module's text to `modules`, which all the projects of an import share."""
    sources: dict[str, str] = {}
    for item in project.of_kind("routine"):
        with suppress(Damaged):
            sources |= {item.label: source.text(item.path)} if item.label.isidentifier() else {}
    routines = java.routines(sources, job_code)
    for name, routine in routines.items():
        text = without_secrets(routine.python)
        if text != routine.python:
            routine.gaps[""] = java.Gap("password: in a routine", name)
        if text and modules.setdefault(name, text) != text:
            routine.gaps[""] = java.Gap("routine: another project has one of its name", name)
        notes += [
            f"The routine {name} lacks {member or 'a translation'} ({gap.kind})."
            for member, gap in routine.gaps.items()
        ]
        notes += [f"In the routine {name}: {note}" for note in sorted(routine.notes)]
    return routines
