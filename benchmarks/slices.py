"""Times the workloads that run in slices: in one process, with forks, and with no fork, as on Windows."""

import argparse
from pathlib import Path
from statistics import median_low

from platformdirs import user_cache_path

from benchmarks.bench import Bench, emptied
from benchmarks.workloads import read_workloads

_WAYS = {"One process": ("", ["--workers=1"]), "Forks": ("", []), "No fork": ("_no_fork", [])}
_NO_FORK = "- tPython: del os.fork, os.pread\n"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.slices", description=__doc__)
    parser.add_argument("names", nargs="*", default=["filter_map", "lookup_split", "quoted_group"])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5, help="runs of each, of which the median counts")
    parser.add_argument("--folder", type=Path, default=user_cache_path("jobgen-benchmarks"), help="for all its files")
    options = parser.parse_args()
    chosen = [each for each in read_workloads() if each.name in options.names]
    bench = Bench(options.folder.resolve(), options.repeats)
    jobs = {each.name: each.steps for each in chosen}
    bench.export(jobs | {f"{name}_no_fork": _NO_FORK + steps for name, steps in jobs.items()})
    print(f"| Work | {' | '.join(_WAYS)} |\n|---{'|--:' * len(_WAYS)}|")
    for workload in chosen:
        inputs = bench.inputs(workload.inputs, round(options.rows * workload.share))
        seconds: dict[str, list[float]] = {way: [] for way in _WAYS}
        for _ in range(options.repeats):
            for way, (suffix, flags) in _WAYS.items():
                job, out = workload.name + suffix, emptied(bench.folder / "out/jobgen")
                launcher = bench.folder / f"exports/{job}/{job}_run.sh"
                seconds[way].append(bench.time([launcher, *flags], JOBGEN_IN=inputs, JOBGEN_OUT=out).seconds)
        print(f"| {workload.title} | {' | '.join(f'{median_low(each):.2f} s' for each in seconds.values())} |")


main()
