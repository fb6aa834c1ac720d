"""Times jobs, through their exported launchers, beside other tools, and prints a Markdown table."""

import argparse
import os
import platform
import signal
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.bench import Bench
from benchmarks.commands import time_commands
from benchmarks.report import HEADER, line, size_cells, sizes_header, table_row
from benchmarks.routines import time_routines
from benchmarks.workloads import SUITES, read_workloads, rows_for


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its database is stopped too
    workloads = read_workloads()
    known = [*SUITES, "routines", "commands", *(each.name for each in workloads)]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", default=["targets"], help=f"by default targets; any of {', '.join(known)}")
    parser.add_argument("--rows", type=int, action="append", help="by default 1000000; repeat it to compare sizes")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each tool, of which the median counts")
    parser.add_argument("--peers", type=lambda text: text.split(","), help="only these, with commas between, or none")
    parser.add_argument("--cpu", action="store_true", help="also show CPU time, which a busy machine changes less")
    parser.add_argument("--folder", type=Path, default=user_cache_path("jobgen-benchmarks"), help="for all its files")
    options = parser.parse_args()
    if unknown := set(options.names).difference(known):
        parser.error(f"there is no workload {min(unknown)}; --help lists them")
    chosen = [each for each in workloads if {each.name, each.suite}.intersection(options.names)]
    children = {each.name: each.steps for each in workloads for caller in chosen if f"job: {each.name}" in caller.steps}
    sizes = options.rows or [1_000_000]

    print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}, {os.cpu_count()} cores,")
    print(f"load {os.getloadavg()[0]:.1f}. Whole process, median of {options.repeats}. Talend is not run.")
    with Bench(options.folder.resolve(), options.repeats) as bench:
        if chosen:
            bench.export(children | {each.name: each.steps for each in chosen})
            print(f"\n{sizes_header('Work', sizes) if len(sizes) > 1 else HEADER}")
        for workload in chosen:
            peers = [peer for peer in workload.peers if peer in (options.peers or workload.peers)]
            runs = [
                (size, rows := rows_for(size, workload.share), bench.compare(workload, rows, peers)) for size in sizes
            ]
            if len(runs) > 1:
                text = line(workload.title, *(cell for run in runs for cell in size_cells(*run, options.cpu)))
            else:
                text = table_row(workload.title, *runs[0][1:], workload.targets, options.cpu)
            print(text, flush=True)
        if "routines" in options.names:
            print("", *time_routines(bench, sizes), sep="\n", flush=True)
        if "commands" in options.names:
            print(f"\n{HEADER}")
            for title, measure in time_commands(bench, workloads):
                print(table_row(title, 0, {"jobgen": measure}, {}, options.cpu), flush=True)


main()
