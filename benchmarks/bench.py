"""Runs a workload with each tool in turn, from the same start."""

import os
import shutil
import subprocess
import sys
import venv
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from statistics import median_low

import pymysql

from benchmarks.inputs import make_input
from benchmarks.report import Measure
from benchmarks.results import difference
from benchmarks.servers import SERVERS
from benchmarks.workloads import HERE, Workload, write_project
from tests.mysql_server import PASSWORD, Database, running_server

JOBGEN = (sys.executable, "-m", "jobgen")
_SERVER_OPTIONS = ("--innodb-buffer-pool-size=1G", "--innodb-log-file-size=512M")
_TABLE = """create table sales (
    id int primary key, sold date, city varchar(40), product varchar(40),
    quantity int, price decimal(10,2), discount double, customer int)"""


class Bench(ExitStack):
    """`folder` keeps the inputs and the peers' environment from one run to the next."""

    def __init__(self, folder: Path, repeats: int) -> None:
        super().__init__()
        self.folder = folder
        self.repeats = repeats
        self._urls: dict[str, str] = {}
        # No tool should have to compile its modules on each run.
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")} | {
            "JOBGEN_PYTHON": sys.executable,
            "JOBGEN_STATE_DIR": str(folder / "state"),
            "DB_PASSWORD": PASSWORD,
        }

    @cached_property
    def database(self) -> Database:
        return self.enter_context(running_server(*_SERVER_OPTIONS)).new_database()

    @cached_property
    def peers_python(self) -> Path:
        home, wanted = self.folder / "peers", HERE / "peers/requirements.txt"
        python, installed = home / "bin/python", home / wanted.name
        if not installed.exists() or installed.read_text() != wanted.read_text():
            venv.create(home, with_pip=True, symlinks=True)
            subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", wanted], check=True, stdout=sys.stderr)
            shutil.copy(wanted, installed)
        return python

    def export(self, jobs: dict[str, str]) -> None:
        project = emptied(self.folder / "project")
        write_project(project, jobs)
        self.time([*JOBGEN, "build", "--project", project, "--target", "host"])
        exports = emptied(self.folder / "exports")
        for export in project.glob("build/*.zip"):
            subprocess.run(["unzip", "-qo", export, "-d", exports], check=True)

    def time(self, command: list[object], **variables: object) -> Measure:
        stopwatch = [sys.executable, "-I", "-S", HERE / "stopwatch.py", *map(str, command)]
        environment = self.environment | {name: str(value) for name, value in variables.items()}
        done = subprocess.run(stopwatch, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
        return Measure(*map(float, done.stdout.split()))

    def compare(self, workload: Workload, rows: int, peers: list[str]) -> dict[str, Measure]:
        """Each tool's median. They take turns, so that a busy moment of the machine falls on all alike."""
        self._run(workload, "jobgen", min(rows, 10))  # an export caches its bytecode on its first run
        runs: dict[str, list[Measure]] = {tool: [] for tool in ("jobgen", *peers)}
        for _ in range(self.repeats * workload.repeats):
            for tool, measures in runs.items():
                measures.append(self._run(workload, tool, rows))
        for peer in peers:
            if found := difference(self.folder / "out/jobgen", self.folder / "out" / peer):
                raise SystemExit(f"{workload.name}: jobgen and {peer} disagree: {found}")
        return {tool: median_low(measures) for tool, measures in runs.items()}

    def inputs(self, names: set[str], rows: int) -> Path:
        folder = self.folder / f"in/{rows}"
        folder.mkdir(parents=True, exist_ok=True)
        for name in names:
            make_input(folder / name, rows)
        return folder

    def _run(self, workload: Workload, tool: str, rows: int) -> Measure:
        inputs, out = self.inputs(workload.inputs, rows), emptied(self.folder / "out" / tool)
        variables: dict[str, object] = {"IN": inputs, "OUT": out, "ROWS": rows}
        if workload.table:
            self._set_table(workload, inputs / "sales.csv")
            variables["URL"] = self.database.url
        if server := workload.server:
            variables["URL"] = self._urls[server] = self._urls.get(server) or self.enter_context(SERVERS[server]())
        if tool == "jobgen":
            launcher = self.folder / f"exports/{workload.name}/{workload.name}_run.sh"
            measure = self.time([launcher], **{f"JOBGEN_{name}": value for name, value in variables.items()})
        elif tool == "python":
            measure = self.time([sys.executable, "-I", "-S", "-c", "pass"])
        else:
            measure = self.time([self.peers_python, HERE / f"peers/with_{tool}.py", workload.name], **variables)
        if workload.table:
            (out / "checksum.csv").write_text(str(self.database.query("checksum table sales")[0][1]))
        return measure

    def _set_table(self, workload: Workload, sales: Path) -> None:
        database = self.database
        address = {"unix_socket": database.server.unixsocket, "user": "root", "database": database.database}
        with pymysql.connect(**address, local_infile=True, autocommit=True, ssl_disabled=True) as link:
            run = link.cursor().execute
            run("set global local_infile = 1")
            run("drop table if exists sales")
            run(_TABLE)
            run("create function if not exists twice(n int) returns int deterministic return 2 * n")
            if workload.table != "empty":
                run("load data local infile %s into table sales fields terminated by ',' ignore 1 lines", [str(sales)])
            if workload.table == "half":
                run("delete from sales where id % 2")
                run("update sales set quantity = -1")
            run(f"set global local_infile = {int(workload.local_infile)}")


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder
