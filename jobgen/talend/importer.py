"""Turns the projects of a source into the files of one jobgen project, and a report."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import Element

from jobgen.bundled import render_template
from jobgen.definitions.project import JOBDEFS, Project
from jobgen.emit.compiler import Compiler
from jobgen.talend import java
from jobgen.talend.contexts import Contexts, context_name, definition_of, job_contexts, read_contexts
from jobgen.talend.design import read_design
from jobgen.talend.items import Item, TalendProject, find_projects
from jobgen.talend.job import job_text
from jobgen.talend.job_settings import add_hidden_nodes
from jobgen.talend.job_state import Child, JobState, SharedSchemas
from jobgen.talend.joblets import expand_joblets
from jobgen.talend.mappers.elt import fold_elt_maps
from jobgen.talend.mappers.record_sets import pair_record_sets
from jobgen.talend.naming import free_name
from jobgen.talend.report import JobReport
from jobgen.talend.rewiring import (
    add_missing_iterations,
    drop_what_never_runs,
    hold_rows_of_loops,
    make_flat_xml_maps_plain,
    start_flows_of_actions,
)
from jobgen.talend.routines import job_statements, project_routines
from jobgen.talend.source import Damaged, Source
from jobgen.talend.steps import StepWriter, needs_work
from jobgen.talend.text_documents import retype_documents
from jobgen.talend.timing import keep_order_of_events
from jobgen.talend.yaml_text import yaml_text

_RESERVED_FOLDERS = ("contexts", "schemas", "routines", "data")
_MOST_NODES = 3000


@dataclass
class Imported:
    files: dict[str, str] = field(default_factory=dict)
    """By their path from the project's root."""
    jobs: list[JobReport] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def import_source(source: Source) -> Imported:
    imported = _Importer(source).run()
    _check_jobs(imported)
    return imported


class _Importer:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.result = Imported()
        self.schemas = SharedSchemas()
        self.projects = find_projects(source)
        self.group_names: set[str] = set()
        self.children: dict[Item, Child] = {}
        self.statements: dict[TalendProject, list[str]] = {project: [] for project in self.projects}
        taken: set[str] = set()
        for item in (item for project in self.projects for item in project.of_kind("job")):
            taken.add((name := free_name(item.label, taken)).lower())
            process = self._root(item, report=False)
            contexts = read_contexts([] if process is None else process.findall("context"), name, {})
            writers = () if process is None else process.findall("node[@componentName='tBufferOutput']")
            buffers = [[each.get("name", "") for each in writer.iter("column")] for writer in writers]
            self.children[item] = Child(name, item.version, contexts, buffers)
            self.statements[item.project] += [] if process is None else job_statements(process)

    def _write(self, path: str, text: str) -> None:
        self.result.files[f"{JOBDEFS}/{path}"] = text

    def _root(self, item: Item, report: bool = True) -> Element | None:
        try:
            if report and self.source.has_conflict(item.path):
                raise Damaged("it holds the conflicts of an unfinished merge")
            return self.source.xml(item.path)
        except Damaged as error:
            self.result.notes += [f"{item.path} is left out: {error}."] * report
            return None

    def run(self) -> Imported:
        largest = max(self.projects, key=lambda project: len(project.of_kind("job")), default=TalendProject())
        self._write("project.yaml", render_template("project.yaml.j2", name=free_name(largest.name or "LOCAL_PROJECT")))
        modules: dict[str, str] = {}
        for project in self.projects:
            routines = project_routines(
                self.source, project, "\n".join(self.statements[project]), modules, self.result.notes
            )
            groups = self._groups(project)
            self.result.notes += [f"{item.path} is left out: it is in the recycle bin." for item in project.deleted]
            for item in project.of_kind("job"):
                self._job(item, groups, routines)
        for name, text in modules.items():
            self._write(f"routines/{name}.py", text)
        for name, columns in self.schemas.by_name.items():
            self._write(f"schemas/{name}.yaml", yaml_text([columns], []))
        return self.result

    def _groups(self, project: TalendProject) -> dict[str, tuple[str, Contexts]]:
        groups = {}
        for item in project.of_kind("group"):
            if (root := self._root(item)) is not None and (
                contexts := read_contexts(list(root.iter("ContextType")), item.label, {})
            ).variables:
                self.group_names.add((name := free_name(item.label, self.group_names)).lower())
                groups[item.id] = name, contexts
                self._write(f"contexts/{name}.yaml", yaml_text([definition_of(contexts)], []))
        return groups

    def _job(self, item: Item, groups: dict[str, tuple[str, Contexts]], routines: dict[str, java.Routine]) -> None:
        name = self.children[item].name
        folders = [
            free_name(folder, () if index else _RESERVED_FOLDERS) for index, folder in enumerate(item.folders[:20])
        ]
        path = str(PurePosixPath(*folders, f"{name}.yaml"))
        report = JobReport(name, item.path, f"{JOBDEFS}/{path}")
        if name != item.label:
            report.note(f"It was called {item.label}, which is taken or is no valid name.")
        try:
            text = self._job_text(item, report, groups, routines)
            if self.source.has_conflict(item.path):
                if text != self._job_text(item, JobReport(name, item.path), groups, routines, side=2):
                    raise Damaged("it holds the conflicts of an unfinished merge")
                report.note("Its file holds the conflicts of an unfinished merge, but both sides give this job.")
        except (Damaged, RecursionError, LookupError, ValueError, SyntaxError) as error:
            # Studio writes none of the items that lead here, but one that was merged or edited by hand may be anything.
            reason = str(error) if isinstance(error, Damaged) else f"its content is not as Talend writes it ({error!r})"
            report.gap("file: cannot be read", item.path, reason)
            steps = [needs_work(f"{PurePosixPath(item.path).name} is not translated", reason)]
            text = yaml_text([{"prejob": StepWriter([steps]).written(steps)}], [])
        self._write(path, text)
        self.result.jobs.append(report)

    def _job_text(
        self,
        item: Item,
        report: JobReport,
        groups: dict[str, tuple[str, Contexts]],
        routines: dict[str, java.Routine],
        side: int = 1,
    ) -> str:
        process, project = self.source.xml(item.path, side), item.project
        if project.language != "java":
            raise Damaged(f"its project's code is {project.language}, not Java")
        if process.tag != "ProcessType" or process.get("jobType", "Standard") != "Standard":
            raise Damaged("it is no standard job")
        design = read_design(process)
        joblets = expand_joblets(design, lambda label: self._joblet(project, label))
        if len(design.nodes) > _MOST_NODES:
            raise Damaged(f"it has more than {_MOST_NODES} components")
        group_names = {each.id: each.label for each in project.of_kind("group")}
        contexts = read_contexts(process.findall("context"), item.label, group_names)
        for joblet in joblets:
            contexts.add_missing(read_contexts(joblet.findall("context"), item.label, group_names))
        add_hidden_nodes(design, project, report)
        drop_what_never_runs(design, report)
        add_missing_iterations(design)
        pair_record_sets(design)
        fold_elt_maps(design)
        make_flat_xml_maps_plain(design)
        retype_documents(design)
        start_flows_of_actions(design)
        hold_rows_of_loops(design)
        keep_order_of_events(design, report)
        environment = java.Environment(context=contexts.java_types(), routines=routines)
        labels = {each.id: each.label for each in project.of_kind("metadata")}
        job = JobState(design, contexts, environment, report, self.schemas, self._callable_from(project), labels)
        job.deleted = {name for each in project.deleted for name in (each.id, each.label)}
        default = context_name(process.get("defaultContext", ""))
        return job_text(
            item,
            job,
            job_contexts(contexts, groups, report),
            default if default in contexts.names else contexts.names[0],
        )

    def _joblet(self, project: TalendProject, label: str) -> Element | None:
        item = next((each for each in project.of_kind("joblet") if each.label == label), None)
        return next(self.source.xml(item.path).iter("JobletProcess"), None) if item else None

    def _callable_from(self, project: TalendProject) -> dict[str, Child]:
        """Its own project's jobs win. A label counts only there, and only if one job has it."""
        own = project.of_kind("job")
        labels = [item.label for item in own]
        by_label = {item.label: self.children[item] for item in own if labels.count(item.label) == 1}
        return by_label | {item.id: self.children[item] for item in (*self.children, *own)}


def _check_jobs(imported: Imported) -> None:
    """A job is ready only if it passes `check`, and so do those that it calls."""
    with TemporaryDirectory(prefix="jobgen-import-") as folder:
        for path, text in imported.files.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_text(text, "utf-8")
        compiler = Compiler(Project(Path(folder)))
        files = {job.file for job in imported.jobs}
        for job in (each for each in imported.jobs if not each.gaps):
            for fault in compiler.compile(job.job).faults:
                if fault.location.file == job.file or fault.location.file not in files:
                    job.gap("check: a fault in the definition", str(fault.location), fault.message)
    unready = [job for job in imported.jobs if job.gaps]
    for child in unready:
        for parent in (job for job in imported.jobs if child.job in job.children):
            unready += [] if parent.gaps else [parent]
            parent.gap("child job: needs work", "tRunJob", child.job)
