import importlib

from benchmarks.results import difference
from benchmarks.routines import read_calls
from benchmarks.workloads import read_workloads, write_project


def test_every_workload_is_a_valid_job(project):
    write_project(project.root, {each.name: each.steps for each in read_workloads()})
    assert project.faults() == []


def test_results_agree_in_any_order_and_spelling_but_not_with_another_value(project):
    ours = project.file("ours/result.csv", "1,2.50\n2,3.00\n").parent
    assert difference(ours, project.file("same/result.csv", "2,3.0\n1,2.5\n").parent) is None
    assert "2.51" in difference(ours, project.file("other/result.csv", "1,2.51\n2,3.00\n").parent)
    assert "no row" in difference(ours, project.file("short/result.csv", "1,2.50\n").parent)


def test_every_routine_is_timed():
    timed = {call.partition("(")[0] for call in read_calls()}
    for name in {call.partition(".")[0] for call in timed}:
        module = importlib.import_module(f"jobgen.runtime.routines.{name}")
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
        assert {f"{name}.{key}" for key in own if not key.startswith("_")} <= timed
