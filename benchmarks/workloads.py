"""Reads the workloads, and writes a project with a job for each."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent

import yaml

from benchmarks.inputs import INPUTS

HERE = Path(__file__).parent
SUITES = {"targets": "targets.yaml", "wide": "wide/*.yaml"}
_WORDS = {
    r"\b(IN|OUT)(/[\w.]+)": r'"${context.\1}\2"',
    r"\bDATABASE\b": 'url: "${context.URL}", password: env:DB_PASSWORD',
}
_VARIABLES = "variables: {IN: directory, OUT: directory, URL: string, ROWS: integer}\n"


@dataclass
class Workload:
    name: str
    suite: str
    title: str
    steps: str
    """The job. IN/ and OUT/ are its folders, and DATABASE the settings of a connection."""
    peers: list[str] = field(default_factory=lambda: ["pandas"])
    targets: dict[str, float] = field(default_factory=dict)
    """How many times as fast as a peer jobgen should be."""
    share: float = 1
    """Of the rows asked for, beyond the first 1,000."""
    repeats: int = 1
    """How many times as often to run it, since it is short."""
    table: str | None = None
    """What the table `sales` holds at the start: `empty`, `half` or `full`."""
    local_infile: bool = True
    server: str | None = None
    """One of `servers.py`."""

    @property
    def inputs(self) -> set[str]:
        return set(re.findall(r"\bIN/([\w.]+)", self.steps)) | ({"sales.csv"} if self.table else set())


def rows_for(size: int, share: float) -> int:
    return max(round(size * share), min(size, 1000)) if share else 0


def read_workloads() -> list[Workload]:
    return [
        Workload(name, suite, **settings)
        for suite, files in SUITES.items()
        for file in sorted(HERE.glob(files))
        for name, settings in yaml.safe_load(file.read_text("utf-8")).items()
    ]


def write_project(root: Path, jobs: dict[str, str]) -> None:
    """`jobs` holds each job's steps."""
    (root / "jobdefs/schemas").mkdir(parents=True, exist_ok=True)
    for name, source in INPUTS.items():
        (root / f"jobdefs/schemas/{name}.yaml").write_text(yaml.safe_dump(source.schema, sort_keys=False), "utf-8")
    for name, steps in jobs.items():
        for word, meaning in _WORDS.items():
            steps = re.sub(word, meaning, steps)
        (root / f"jobdefs/{name}.yaml").write_text(f"{_VARIABLES}subjobs:\n  main:\n{indent(steps, '    ')}", "utf-8")
