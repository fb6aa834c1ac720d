"""A flow that runs on several cores gives exactly what it gives on one."""

import json
import os
import random
import re
import signal
import time

import psutil
import pytest

SMALL_SLICES = "prejob:\n  - tPython: |\n      from jobgen.runtime.files import ranges\n      ranges.SLICE_BYTES = 3000"
# The same, as on Windows if the environment says so. The job then waits for its workers, and keeps them.
EITHER_WAY = """
prejob:
  - tPython: |
      from jobgen.runtime import slices
      from jobgen.runtime.files import ranges
      from jobgen.runtime.spawning import crew
      ranges.SLICE_BYTES = int(os.environ.get("SLICE_BYTES", 3000))
      if os.environ.get("WORKERS") == "spawned":
          vars(os).pop("fork", None), vars(os).pop("pread", None)
          crew.LEAST_SECONDS, slices._TRIAL_SLICES = -math.inf, 1000
          crew.Spawned.has_answered = lambda self, _: not self._starting.join()
"""
KINDS = ("forked", "spawned")
READ = """
- tFileInputDelimited:
    id: source
    file: ${context.dir}/in.csv
    schema: {id: integer, city: string, amount: "decimal(8,2)", rate: double}
"""
EVERYTHING = f"""{READ}    bad_rows: keep
- tFixedFlowInput: {{id: regions, rows: [{{city: "Cluj", region: "West"}}, {{city: "Iași", region: "East"}}]}}
- tMap:
    id: route
    from: source
    lookups:
      regions: {{join: inner, keys: {{city: row.city}}}}
    variables:
      number: Numeric.sequence("rows", 10, 5)
    outputs:
      known: {{keep: all, columns: {{n: var.number, share: 100 // (row.id % 97), region: regions.region}}}}
      unknown: {{takes: lookup_misses}}
- tFileOutputDelimited: {{from: route.known, file: ../../files/out/known.csv}}
- tFileOutputDelimited: {{from: route.unknown, file: ../../files/out/unknown.csv, quoting: none}}
- tFileOutputDelimited: {{from: route.errors, file: ../../files/out/errors.csv}}
- tFilterRow: {{from: source, condition: row.amount > 990}}
- tLogRow
- tAggregateRow:
    from: source
    group_by: [city]
    columns: {{n: count(), total: sum(row.amount), rate: avg(row.rate), top: max(row.amount), end: last(row.id)}}
- tFileOutputDelimited: {{file: ../../files/out/groups.csv}}
- tAggregateRow: {{from: source, columns: {{cities: count_distinct(row.city), deviation: std_dev(row.rate)}}}}
- tLogRow
- tPython: print(Numeric.sequence("rows", 10, 5))
"""


def write_input(project, seed, oddities, ending="\n"):
    pick, lines = random.Random(seed), ["id,city,amount,rate"]
    odd_lines = ["", ",,,", "x,Cluj,1,1", "1,Cluj", '1,"a, ""b""\n7,c,1,1\nd",2,3', '2,"' + "long\n" * 900 + '",2,3']
    for number in range(9000):
        city = pick.choice(["Cluj", "Iași", "Arad", '"Sibiu, Sus"', ""])
        line = f"{number},{city},{pick.randrange(100000) / 100},{pick.random():.3f}"
        lines.append(pick.choice(odd_lines) if pick.random() < oddities else line)
    project.file("in.csv", ending.join(lines))
    return lines


def outcome(project, workers, code=0, **env):
    report = project.file("report.json")
    result = project.run(f"--workers={workers}", f"--report={report}", "--log4jLevel=debug", code=code, env=env)
    facts = json.loads(report.read_text())
    kept = [open(each["file"], encoding="utf-8").read() for each in facts["kept_rows"]]  # noqa: SIM115
    files = {path.name: path.read_bytes() for path in project.folder.glob("out/*")}
    warnings = [line for line in result.stderr.splitlines() if line.startswith("WARN") and "kept" not in line]
    shared = re.search(r"other processes ran (\d+) of", result.stderr)
    counts = [step["counts"] for step in facts["steps"]]
    return (result.stdout, files, kept, counts, warnings, facts["error"]), int(shared[1]) if shared else None


@pytest.mark.parametrize(
    ("seed", "oddities", "ending"), [(1, 0, "\n"), (2, 0.001, "\r\n"), (3, 0.01, "\n"), (4, 0.1, "\n")]
)
@pytest.mark.parametrize("numbered", [False, True])
def test_parallel_equals_serial_and_unsliced(project, seed, oddities, ending, numbered):
    write_input(project, seed, oddities, ending)
    job = EVERYTHING if numbered else EVERYTHING.replace('number: Numeric.sequence("rows", 10, 5)', "number: 1")
    unsliced, shared = outcome(project.steps(job, more=EITHER_WAY), 1, SLICE_BYTES=10**9)
    assert shared is None
    assert outcome(project, 1) == (unsliced, 0)
    for kind, workers in (("forked", 2), ("forked", 5), ("spawned", 2 + seed % 2)):
        parallel, shared = outcome(project, workers, WORKERS=kind)
        assert parallel == unsliced
        assert shared or (oddities and (numbered or kind == "forked"))


@pytest.mark.parametrize(
    "steps",
    [
        "- tFileOutputDelimited: {file: ../../files/out/all.csv, append: true}\n" * 2,
        "- tFileOutputDelimited: /dev/stdout\n" * 2,
        "- tFileOutputDelimited: /dev/stdout\n- tFilterRow: row.amount > 900\n- tLogRow",
    ],
)
def test_steps_that_share_an_output_take_the_same_turns(project, steps):
    write_input(project, 1, 0)
    project.steps(READ + steps, more=SMALL_SLICES + "0")
    serial, _ = outcome(project, 1)
    project.file("out/all.csv").unlink(missing_ok=True)
    assert outcome(project, 2)[0] == serial


@pytest.mark.parametrize(
    ("step", "document"),
    [("tExtractJSONFields: {", '{{"n": {}{}}}'), ("tExtractXMLField: {loop: /r, ", "<r><n>{}</n>{}</r>")],
)
def test_documents_in_a_column_are_read_in_slices(project, step, document):
    late = ', "late": 1' if "JSON" in step else "<late>1</late>"
    lines = [document.format(n if n % 50 else '"x"', late * (n == 7001)) for n in range(9000)]
    project.file("in.csv", "\n".join(lines))
    steps = f"""
        - tFileInputDelimited: {{file: ../../files/in.csv, header: none, quote: none, schema: {{text: string}}}}
        - {step}id: fields, column: text, schema: {{n: integer, late: integer, never: integer}}}}
        - tLogRow:
        - tFileOutputDelimited: {{from: fields.reject, file: ../../files/out/bad.csv}}
    """
    serial, _ = outcome(project.steps(steps, more=EITHER_WAY), 1)
    (warning,) = serial[4]
    assert "so never is always null" in warning
    for kind in KINDS:
        parallel, shared = outcome(project, 3, WORKERS=kind)
        assert parallel == serial and shared


@pytest.mark.parametrize("line", [5000, 5150, 8999])
def test_the_first_error_is_that_of_a_serial_run(project, line):
    lines = write_input(project, 1, 0)
    lines[line - 1 :: 170] = [f"bad{index},Cluj,1,1" for index, _ in enumerate(lines[line - 1 :: 170])]
    project.file("in.csv", "\n".join(lines))
    project.steps(READ + "- tLogRow\n- tFileOutputDelimited: {file: ../../files/out/all.csv}", more=EITHER_WAY)
    serial, _ = outcome(project, 1, code=1)
    for kind in KINDS:
        assert outcome(project, 3, code=1, WORKERS=kind)[0] == serial
    assert serial[1] == {}
    assert serial[-1]["place"].endswith(f"line {line}")
    assert "'bad0'" in serial[-1]["message"]


@pytest.mark.parametrize(
    ("code", "is_sliced"),
    [
        ("output_row.city = Tools.marked(row.city).upper() + context.dir + globalMap.get('x', '')", True),
        ("print(row.id, math.sqrt(4), re.sub('a', 'b', row.city))", True),
        ("output_row.city = Tools.unmarked(row.city)", False),
        ("list(map(Tools.unmarked, [1]))", False),
        ("globalMap['x'] = row.id", False),
        ("globalMap.put('x', row.id)", False),
        ("globalMap.get('x').append(row.id)", False),
        ("seen = globalMap.get('x'); seen += [1]", False),
        ("output_row.id = globalMap['source_NB_LINE']", False),
        ("context.dir = row.city", False),
        ("Path(row.city).touch()", False),
        ("open(row.city)", False),
        ("import random", False),
        ("output_row.id = Numeric.random(1, 9)", False),
    ],
)
def test_only_code_that_keeps_to_itself_is_sliced(project, code, is_sliced):
    routine = "from jobgen.runtime.pure import pure\n@pure\ndef marked(x): return x\ndef unmarked(x): return x\n"
    project.write("routines/Tools.py", routine).steps(f"{READ}- tPythonRow: {code}")
    assert ("sliced(source" in project.script()) == is_sliced


def is_reading(process):
    return any(file.path.endswith("in.csv") for file in process.open_files())


def test_an_expression_that_remembers_an_earlier_row_is_not_sliced(project):
    for condition, is_sliced in {
        "((last := row.id) if row.city else last) > 1": False,
        "(last if row.id else 0) < (last := row.id)": False,
        "(row.city and (last := row.id)) or last": False,
        "found[0] == 'C' if (found := re.match('.', row.city)) else False": True,
        "row.city and (found := re.match('.', row.city)) and found[0] == 'C'": True,
        "any(big for each in row.city if (big := each.upper()))": True,
    }.items():
        assert ("sliced(source" in project.steps(f"{READ}- tFilterRow: |\n    {condition}").script()) == is_sliced


@pytest.mark.parametrize("kind", KINDS)
def test_a_password_that_only_a_late_row_reads_is_masked(project, kind):
    write_input(project, 1, 0)
    steps = f"""{READ}- tPythonRow: output_row.city = context.word if row.id == 5250 else "0"
- tSortRow: [city]
- tPythonRow: int(row.city)"""
    patient = f"{EITHER_WAY}      slices._TRIAL_SLICES = 1000"
    project.steps(steps, variables="word: {type: password, default: 'env:WORD'}", more=patient)
    for workers in (2, 5):  # the row is then in a slice of a worker
        (*_, error), shared = outcome(project, workers, code=1, WORKERS=kind, WORD="hunter2")
        assert shared
        assert error["message"].endswith("'******'")


def test_a_signal_to_a_new_fork_does_not_make_it_finish_the_job(project):
    write_input(project, 1, 0)
    early = f"- tPython: |\n    os.closerange = lambda *_: os.kill(os.getpid(), {signal.SIGTERM})"
    steps = f"{early}{READ}- tFileOutputDelimited: ../../files/out.csv"
    project.steps(steps, more=SMALL_SLICES + "\npostjob:\n  - tPython: print('once')")
    assert project.run("--workers=2").lines == ["once"]
    assert len(project.file("out.csv").read_bytes().splitlines()) == 9001


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("kind", KINDS)
def test_a_killed_job_leaves_no_worker(project, how, kind):
    write_input(project, 1, 0)
    project.steps(
        READ + "- tPythonRow: sum(range(30000))\n- tFileOutputDelimited: {file: ../../files/out.csv}", more=EITHER_WAY
    )
    with project.start("--workers=3", env={"WORKERS": kind}) as job:
        workers = []
        while len(workers) < 2 or not all(map(is_reading, workers)):
            assert job.poll() is None
            time.sleep(0.01)
            workers = psutil.Process(job.pid).children()
        os.kill(job.pid, how)
        job.communicate()
    _, alive = psutil.wait_procs(workers, timeout=3)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
    assert not project.file("out.csv").exists()


MANY_GROUPS = """
- tMap: {outputs: {out: {keep: all, columns: {bin: row.id % 701}}}}
- tAggregateRow:
    group_by: [bin]
    columns: {cities: count_distinct(row.city), all: list(row.city), rate: sum(row.rate), start: first(row.id)}
"""
SORTS = """
- tSortRow: [city, amount desc]
- tLogRow
- tSortRow: {from: source, by: [rate]}
- tPythonRow: print(row.id, 1 // (row.id - 8000))
"""


@pytest.mark.parametrize("kind", KINDS)
def test_many_groups_are_merged_from_few_long_slices(project, kind):
    write_input(project, 5, 0)
    project.steps(READ + MANY_GROUPS + "- tLogRow", more=EITHER_WAY)
    (serial, _), (parallel, shared) = outcome(project, 1), outcome(project, 2, WORKERS=kind)
    assert parallel == serial
    assert len(serial[0].splitlines()) == 701
    assert 0 < shared <= 2


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("most_held", [10**9, 20_000])
def test_long_slices_keep_the_turns_of_rejects_and_end_early_if_they_hold_much(project, kind, most_held):
    write_input(project, 5, 0)
    steps = f"""{READ}- tPythonRow: output_row.id = Numeric.sequence('n', 1, 1)
- tLogRow
- tFileOutputDelimited: {{id: latin, file: ../../files/out/all.csv.gz, encoding: latin-1}}{MANY_GROUPS}- tLogRow
- tLogRow: {{from: latin.reject}}"""
    project.steps(steps, more=f"{EITHER_WAY}      slices._MOST_HELD, slices._LONGEST_STRETCH = {most_held}, 8")
    (serial, _), (parallel, shared) = outcome(project, 1), outcome(project, 2, WORKERS=kind)
    assert parallel == serial
    assert shared


def test_a_computed_nan_disturbs_neither_a_sort_nor_a_maximum(project):
    write_input(project, 1, 0)
    steps = f"""{READ}- tMap:
    id: ratios
    columns:
      ratio: float("nan" if row.id % 3 == 2 else row.id * 7919 % 9001)
- tAggregateRow: {{columns: {{top: max(row.ratio)}}}}
- tLogRow
- tSortRow: {{from: ratios, by: [ratio]}}
- tPythonRow: print(row.ratio)"""
    project.steps(steps, more=SMALL_SLICES)
    numbers = sorted(float(id * 7919 % 9001) for id in range(9000) if id % 3 != 2)
    for workers in (1, 2, 3):
        lines = project.run(f"--workers={workers}").lines
        assert sorted(lines[:1] + lines[-1:]) == [str(numbers[-1]), "nan"]
        assert [each for each in lines[1:] if each != "nan"] == list(map(str, numbers))


def test_a_fork_in_a_long_computation_ends_with_its_job(project):
    write_input(project, 1, 0)
    code = "- tPythonRow: |\n    while row.id > 4000: pass"
    project.steps(READ + code, more=SMALL_SLICES.replace("3000", "40000"))
    with project.start("--workers=4") as job:
        while len(workers := psutil.Process(job.pid).children()) < 3 or not all(map(is_reading, workers)):
            assert job.poll() is None
            time.sleep(0.01)
        job.kill()
    _, alive = psutil.wait_procs(workers, timeout=3)
    running = [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]
    for each in running:
        each.kill()
    assert not running


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("sorts", [SORTS, SORTS.replace("1 // ", "row.amount * 2 // ")], ids=["texts", "values"])
def test_workers_sort_their_slices_and_rows_keep_their_lines(project, kind, sorts):
    write_input(project, 6, 0)
    project.steps(READ + sorts, more=EITHER_WAY)
    (serial, _), (parallel, shared) = outcome(project, 1, code=1), outcome(project, 3, code=1, WORKERS=kind)
    assert parallel == serial
    assert shared
    assert parallel[-1]["place"].endswith("line 8002")


@pytest.mark.parametrize(
    ("rows", "width", "steps"),
    [
        (6000, 12_000, "- tSortRow: [id desc]\n- tFileOutputDelimited: /dev/null"),
        (30_000, 60, "- tPythonRow: output_row.city *= 30\n" + "- tFileOutputDelimited: /dev/null\n" * 2),
    ],
    ids=["sorted", "multiplied"],
)
def test_long_rows_do_not_pile_up_in_memory(project, rows, width, steps):
    project.file("in.csv", "id,city,amount,rate\n" + "".join(f"{id},{'x' * width},1,1\n" for id in range(rows)))
    peaks = """
- tPython: |
    from resource import RUSAGE_CHILDREN, getrusage
    own = re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]
    print(max(int(own), getrusage(RUSAGE_CHILDREN).ru_maxrss) >> 10)"""
    project.steps(READ + steps + peaks)
    for workers in (1, 2):
        assert int(project.run(f"--workers={workers}").stdout) < 60
