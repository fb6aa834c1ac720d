"""Slices, in a Python that has no fork and no pread, and whose pipes and files are those of Windows."""

import re

import psutil
import pytest

from tests.compiler.test_slices import EITHER_WAY, EVERYTHING, READ, write_input
from tests.export.servers import TOOLS, windows_path

pytestmark = pytest.mark.full


def launch(project, wine, *flags):
    launcher = windows_path(project.launcher().with_suffix(".bat"))
    given = f'--log4jLevel=debug --context_param "dir={windows_path(project.folder)}"'
    settings = {"WINEPATH": windows_path(TOOLS / "python-windows"), "WORKERS": "spawned"}
    return wine(f'"{launcher}" {given} {" ".join(flags)}', JOBGEN_STATE_DIR=windows_path(project.state), **settings)


def shared_in(result):
    assert result.returncode == 0, result.stderr
    return int(re.search(r"other processes ran (\d+) of", result.stderr)[1])


def test_parallel_equals_serial(project, wine):
    lines = write_input(project, 2, 0.001, "\r\n")
    lines[5::50] = ["1,end of \x1a file,1,1"] * len(lines[5::50])  # as a pipe or file in text mode would take it
    project.file("in.csv", "\r\n".join(lines))
    project.steps(EVERYTHING.replace('Numeric.sequence("rows", 10, 5)', "row.id", 1), more=EITHER_WAY)
    outcomes = []
    for workers in (1, 3):
        result = launch(project, wine, f"--workers={workers}")
        assert bool(shared_in(result)) == (workers > 1)
        outcomes.append((result.stdout, {path.name: path.read_bytes() for path in project.folder.glob("out/*")}))
    assert outcomes[0] == outcomes[1]
    assert len(outcomes[0][1]) == 4


def test_a_flow_can_replace_the_file_that_its_workers_read(project, wine):
    write_input(project, 1, 0)
    project.steps(READ + "- tFilterColumns: [id]\n- tFileOutputDelimited: ${context.dir}/in.csv", more=EITHER_WAY)
    assert shared_in(launch(project, wine, "--workers=3"))
    assert project.file("in.csv").read_text().split() == ["id", *map(str, range(9000))]


def test_a_killed_job_leaves_no_worker(project, wine):
    write_input(project, 1, 0)
    dies = "      crew.Spawned.receive = lambda self: os.kill(os.getpid(), 9)  # when the workers have their orders\n"
    project.steps(READ + "- tFileOutputDelimited: ${context.dir}/out.csv", more=EITHER_WAY + dies)
    assert launch(project, wine, "--workers=3").returncode == 9
    processes = psutil.process_iter(["cmdline"])
    workers = [each for each in processes if windows_path(project.server) in " ".join(each.info["cmdline"] or ())]
    _, alive = psutil.wait_procs(workers, timeout=10)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
