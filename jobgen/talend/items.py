"""Finds the jobs, joblets, context groups and routines of each Talend project: the latest version of each."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element

from jobgen.talend.source import PROJECT_FILE, Damaged, Source

_TOP_FOLDERS = ("process", "joblets", "context", "code", "metadata")
_NOT_JOBS = ("process_mr", "process_storm", "routes", "routelets")
_KINDS = {b"JobletProcess": "joblet", b"ProcessType": "job", b"ContextType": "group"}
_ROOT = re.compile(rb"<(?:\w+:)?(%s)\b" % b"|".join(_KINDS))
_FILE_NAME = re.compile(r"(.*?)(?:_(\d+\.\d+))?")


@dataclass(eq=False)
class Item:
    path: str
    kind: str  # job, joblet, group, routine or metadata
    project: "TalendProject"
    id: str
    label: str
    version: str
    folders: tuple[str, ...]
    purpose: str = ""
    description: str = ""


@dataclass(eq=False)
class TalendProject:
    name: str = ""
    language: str = "java"
    settings: dict[str, Element] = field(default_factory=dict)
    """Those for the implicit context load and for stats and logs, which a job may use in place of its own."""
    items: dict[str, Item] = field(default_factory=dict)
    deleted: list[Item] = field(default_factory=list)
    """Those in the recycle bin."""

    def of_kind(self, kind: str) -> list[Item]:
        return [item for item in self.items.values() if item.kind == kind]


def find_projects(source: Source) -> list[TalendProject]:
    projects: dict[PurePosixPath, TalendProject] = {}
    for path in map(PurePosixPath, source.paths):
        if path.name == PROJECT_FILE:
            projects[path.parent] = _read_project(source, str(path))
    marked = set(projects)
    for name in source.paths:
        if name.endswith(".item") and (kind := _kind_of(source, name)):
            root, folders = _place_of(PurePosixPath(name), marked)
            project = projects.setdefault(root, TalendProject())
            if item := _read_item(source, name, kind, project, folders):
                rival = project.items.setdefault(item.id, item)
                if _numbers(item.version) > _numbers(rival.version):
                    project.items[item.id] = item
    return [project for project in projects.values() if project.items]


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d{1,9}", version)]


def _place_of(path: PurePosixPath, marked: set[PurePosixPath]) -> tuple[PurePosixPath, tuple[str, ...]]:
    """An item's project, and the user's folders around it."""
    root = next((folder for folder in path.parents if folder in marked), PurePosixPath(path.anchor))
    parts = path.parent.relative_to(root).parts
    top = next((index for index, part in enumerate(parts) if part in _TOP_FOLDERS), None)
    return (root, ()) if top is None else (root.joinpath(*parts[:top]), parts[top + 1 :])


def _kind_of(source: Source, path: str) -> str | None:
    """By content, since items are found outside their usual folders."""
    folders = PurePosixPath(path).parts[:-1]
    if "routines" in folders and "process" not in folders:
        return None if "system" in folders[folders.index("routines") :] else "routine"
    if "metadata" in folders and "process" not in folders:
        return "metadata"
    if "process" not in folders and set(folders) & set(_NOT_JOBS):
        return None
    try:
        start = source.read(path, 2000)
    except Damaged:
        start = b""
    if found := _ROOT.search(start):
        return _KINDS[found[1]]
    is_something_else = re.search(rb"<\w+:\w+ |\b(package|class) ", start)
    return "job" if "process" in folders and not is_something_else else None  # and it will be reported as damaged


def _read_project(source: Source, path: str) -> TalendProject:
    try:
        root = source.xml(path)
    except Damaged:
        return TalendProject()
    about = next(root.iter("Project"), root)
    settings = {each.tag: each for each in about if each.tag in ("implicitContextSettings", "statAndLogsSettings")}
    return TalendProject(about.get("technicalLabel", ""), about.get("language", "java"), settings)


def _read_item(source: Source, path: str, kind: str, project: TalendProject, folders: tuple[str, ...]) -> Item | None:
    """None if it is in the recycle bin."""
    named = _FILE_NAME.fullmatch(PurePosixPath(path).stem.replace("\n", " "))
    assert named
    about = {"id": f"{kind} {'/'.join(folders)}/{named[1]}", "label": named[1], "version": named[2] or "0.1"}
    root = Element("")
    if (properties := path.removesuffix(".item") + ".properties") in source:
        with suppress(Damaged):
            root = source.xml(properties)
            if _is_deleted(root):  # after an unfinished merge, only if both sides say so
                root = source.xml(properties, side=2)
    about |= {key: value for key, value in next(root.iter("Property"), root).items() if value}
    texts = about.get("purpose", ""), about.get("description", "")
    item = Item(path, kind, project, about["id"], about["label"], about["version"], folders, *texts)
    if not _is_deleted(root):
        return item
    project.deleted.append(item)
    return None


def _is_deleted(properties: Element) -> bool:
    return any(state.get("deleted") == "true" for state in properties.iter("ItemState"))
