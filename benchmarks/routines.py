"""Times each routine over a column of values, beside the way to do the same with pandas."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence

import yaml

from benchmarks.bench import Bench
from benchmarks.report import line, sizes_header
from benchmarks.results import by_value
from benchmarks.workloads import HERE, rows_for

_SHARE = 0.1


def read_calls() -> dict[str, str]:
    """For each call of a routine, the expression for pandas."""
    modules = yaml.safe_load((HERE / "routines.yaml").read_text("utf-8"))
    return {f"{module}.{call}": peer for module, calls in modules.items() for call, peer in calls.items()}


def time_routines(bench: Bench, sizes: Sequence[int]) -> Iterator[str]:
    """The lines of a table of nanoseconds for each value."""
    calls, counts = read_calls(), [rows_for(size, _SHARE) for size in sizes]
    cells = {call: [f"`{call}`"] for call in calls}
    for count in counts:
        ours = _timed(sys.executable, "jobgen", count, list(calls))
        theirs = _timed(bench.peers_python, "pandas", count, list(calls.values()))
        for call, (time, results), (peer_time, peer_results) in zip(calls, ours, theirs, strict=True):
            if results and peer_results and list(map(by_value, results)) != list(map(by_value, peer_results)):
                raise SystemExit(f"{call}: jobgen and pandas disagree: {results[:5]} against {peer_results[:5]}")
            cells[call] += f"{time:,.0f} ns", f"pandas {max(peer_time, 1):,.0f} ns: **{peer_time / time:.2g}**"
    yield sizes_header("Call, and its time for each row", counts)
    yield from (line(*row) for row in cells.values())


def _timed(python: object, tool: str, count: int, expressions: list[str]) -> list[tuple[float, list[str] | None]]:
    command = [str(python), str(HERE / "time_calls.py"), tool, str(count), *expressions]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
