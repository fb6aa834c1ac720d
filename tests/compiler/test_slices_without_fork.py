"""A worker that is a new process repeats nothing that the job has done, and sees what a fork would see."""

import gzip
import os
import re
import sqlite3
from contextlib import closing

import pytest

from tests.compiler.test_slices import EITHER_WAY, READ, outcome, write_input

WRITE = "- tFileOutputDelimited: ${context.dir}/out/all.csv\n"
RATES = """
from decimal import Decimal
from jobgen.runtime.pure import pure

BY_CITY = {}
factor = Decimal(1)


def load():
    global factor
    BY_CITY["Cluj"], factor = 7, Decimal(3)


@pure
def of(city):
    return BY_CITY.get(city, 1) / factor
"""
NOISY = """
import os

with open(os.environ["TRACE"], "a") as trace:
    trace.write("imported\\n")


def note(text):
    with open(os.environ["TRACE"], "a") as trace:
        trace.write(text + "\\n")
    return text
"""
STATEFUL = f"""
- tPython: |
    import decimal
    Rates.load()
    decimal.getcontext().prec = 9
    globalMap["unit"], context.mark = "lei", "|"
- tFixedFlowInput: {{id: earlier, repeat: 3, values: {{n: "1"}}}}
- tLogRow
- tDBInput:
    id: regions
    url: jdbc:sqlite:${{context.dir}}/${{Noisy.note("regions.db")}}
    query: select city, region from regions
    schema: {{city: string, region: string}}
- tPythonRow: {{id: noted, code: Noisy.note(row.city)}}
{READ}
- tMap:
    lookups:
      noted: {{keys: {{city: row.city}}}}
    outputs:
      priced:
        keep: [id]
        columns:
          region: noted.region
          rate string: str(Rates.of(row.city))
          facts string: repr((globalMap["unit"], globalMap["earlier_NB_LINE"], job.pid, context.password[::-1]))
- tFileOutputDelimited:
    file: ${{context.dir}}/out/all${{TalendDate.getDate("yyyy")[:0]}}.csv.gz
    separator: ${{context.mark}}
- tAggregateRow: {{group_by: [region], columns: {{n: count()}}}}
- tDBOutput: {{url: "jdbc:sqlite:${{context.dir}}/regions.db", table: totals, table_action: create_if_missing}}
"""


def spawning(project, *arguments, **env):
    """The log, and how many slices other processes ran."""
    log = project.run("--workers=3", "--log4jLevel=debug", *arguments, env={"WORKERS": "spawned"} | env).stderr
    return log, int(re.search(r"other processes ran (\d+) of", log)[1])


def test_a_worker_has_the_state_of_the_job_and_repeats_none_of_its_effects(project):
    write_input(project, 1, 0)
    with closing(sqlite3.connect(project.file("regions.db"))) as database:
        database.executescript("create table regions as select 'Cluj' as city, 'West' as region")
    project.write("routines/Rates.py", RATES).write("routines/Noisy.py", NOISY)
    project.steps(STATEFUL, variables="mark: string\npassword: {type: password, default: 'env:WORD'}", more=EITHER_WAY)
    log, shared = spawning(project, "--pid=run1", TRACE=project.file("trace"), WORD="terces")
    assert shared > 20, log
    assert project.file("trace").read_text().split() == ["imported", "regions.db", "Cluj"]
    rows = gzip.decompress(project.file("out/all.csv.gz").read_bytes()).decode().splitlines()[1:]
    facts = "('lei', 3, 'run1', 'secret')"
    assert [int(row.partition("|")[0]) for row in rows] == list(range(9000))
    assert {row.partition("|")[2] for row in rows} == {f"West|2.33333333|{facts}", f"|0.333333333|{facts}"}
    with closing(sqlite3.connect(project.file("regions.db"))) as database:
        assert database.execute("select count(*), sum(n) from totals").fetchall() == [(2, 9000)]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("Path(context.dir, 'other.csv').replace(Path(context.dir, 'in.csv'))", "in.csv has changed"),
        ("with open(context.dir + '/in.csv', 'a') as file: file.write('\\n9000,Cluj,1,1')", "in.csv has changed"),
        ("Path('Job.py').write_text(Path('Job.py').read_text().replace('upper', 'lower'))", "Job.py has changed"),
        ("globalMap['functions'] = [lambda: 1]", "pickle"),
    ],
)
def test_the_job_goes_on_alone_where_a_worker_would_see_something_else(project, change, reason):
    lines = write_input(project, 1, 0)
    project.file("other.csv", "\n".join(lines).replace("Cluj", "Dej_"))
    status = project.file("in.csv").stat()
    os.utime(project.file("other.csv"), ns=(status.st_atime_ns, status.st_mtime_ns))
    lookup = f"- tFixedFlowInput: {{values: {{n: '1'}}}}\n- tPythonRow:\n    id: once\n    code: |\n      {change}"
    join = "- tMap: {lookups: {once: {}}, outputs: {cities: {keep: [id], columns: {city: (row.city or '').upper()}}}}\n"
    log, shared = spawning(project.steps(lookup + READ + join + WRITE, more=EITHER_WAY))
    assert not shared
    assert re.search(f"No other process can run this flow's slices: .*{reason}", log)
    written = project.file("out/all.csv").read_text("utf-8")
    assert written.count(",CLUJ") == "".join(lines).count("Cluj") + ("9000" in change)


def test_a_worker_goes_on_after_a_wrong_guess_and_is_replaced_after_a_warning(project):
    lines = [line.replace("Sibiu, Sus", "Sibiu") for line in write_input(project, 1, 0)]
    lines[7000] = '1,"' + "long\n" * 2000 + '",2,3'  # a slice that starts in it fails
    lines[4000:] = [line.replace("Sibiu", "Sibiu, Sus") for line in lines[4000:]]
    lines[2000::1500] = [""] * len(lines[2000::1500])  # each puts the sequence out of step with the lines
    project.file("in.csv", "\n".join(lines))
    unquoted = "- tFileOutputDelimited: {file: ../../files/out/plain.csv, quoting: none}"
    steps = f"{READ}- tPythonRow: output_row.id = Numeric.sequence('n', 1, 1)\n{WRITE}{unquoted}"
    project.steps(steps, more=EITHER_WAY)
    parallel, shared = outcome(project, 2, WORKERS="spawned")
    assert parallel == outcome(project, 1)[0]
    assert shared > 15


@pytest.mark.parametrize("independent", ["false", "true"])
def test_in_a_child_job(project, independent):
    write_input(project, 1, 0)
    project.steps(READ + WRITE, name="Child", more=EITHER_WAY)
    project.steps(f"- tRunJob: {{job: Child, independent: {independent}}}")
    assert spawning(project)[1] > 20
    assert len(project.file("out/all.csv").read_bytes().splitlines()) == 9001


def test_a_small_file_starts_no_process(project):
    write_input(project, 1, 0)
    show = "- tPython: print('subprocess' in sys.modules)"
    more = EITHER_WAY.replace("-math.inf", "3600")
    assert project.steps(READ + WRITE + show, more=more).run("--workers=2", env={"WORKERS": "spawned"}).lines == [
        "False"
    ]


def test_what_cannot_be_opened_a_second_time_needs_fork(project):
    project.write("routines/Rates.py", RATES).write("routines/Loud.py", RATES + "\nprint('loaded')")
    project.write("routines/Outer.py", RATES + "\nimport Loud").write(
        "routines/Dated.py", RATES + "\nDAY = date.today()"
    )
    setter = "- tFixedFlowInput: {values: {n: '1'}}\n- tPythonRow: {id: once, code: context.dir = 'x'}\n"
    write = "- tFileOutputDelimited: {file: '%s', separator: '%s'}"
    needs_fork = {
        "- tFilterRow: Rates.of(row.city) > 1": False,
        "- tFilterRow: Loud.of(row.city) > 1": True,
        "- tFilterRow: Dated.of(row.city) > 1": True,
        "- tFilterRow: Outer.of(row.city) > 1": True,
        write % ('${TalendDate.getDate("yyyy")}', "${context.dir}"): False,
        write % ("${Rates.load()}", ";"): True,
        write % ("a", "${datetime.now().second}"): True,
        write % ("a", '${Numeric.sequence("n", 1, 1)}'): True,
        "- tLogRow: {if: os.path.exists('a')}": True,
        f"{setter}- tMap: {{from: source, lookups: {{once: {{}}}}, outputs: {{rows: {{keep: all}}}}}}\n"
        + write % ("a", "${context.dir}"): True,
    }
    for steps, expected in needs_fork.items():
        (call,) = re.findall(r"sliced\([^)]*\)", project.steps(READ + steps).script())
        assert ("needs_fork=True" in call) == expected, steps
