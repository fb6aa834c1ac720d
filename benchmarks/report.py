"""Prints measurements as a Markdown table, a row at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

HEADER = "| Work | Rows | jobgen | Peers, and how many times as fast jobgen is | Target |\n|---|--:|---|---|---|"
NAMES = {
    "duckdb": "DuckDB",
    "polars": "Polars",
    "pymysql": "PyMySQL",
    "load_data": "bare LOAD DATA",
    "python": "bare Python",
    "plain": "plain Python",
}


@dataclass(order=True)
class Measure:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def text(self, with_cpu: bool) -> str:
        time = f"{self.seconds:.2f} s" if self.seconds >= 0.1 else f"{self.seconds * 1000:.1f} ms"
        return f"{time}, {f'CPU {self.cpu_seconds:.3f} s, ' if with_cpu else ''}{self.megabytes:,.0f} MB"


def line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def table_row(title: str, rows: int, measures: dict[str, Measure], targets: dict[str, float], with_cpu: bool) -> str:
    ratios = _ratios(measures)
    verdicts = [
        f"{NAMES.get(peer, peer)} {least:.2g}: {'met' if ratios[peer] >= least else '**missed**'}"
        for peer, least in targets.items()
        if peer in ratios
    ]
    return line(title, f"{rows:,}" if rows else "", *_cells(measures, with_cpu), "<br>".join(verdicts))


def sizes_header(first: str, sizes: Sequence[int]) -> str:
    names = [name for size in sizes for name in (f"jobgen, {size:,} rows", "Peer, and ratio")]
    return f"{line(first, *names)}\n{'|---' * (len(names) + 1)}|"


def size_cells(size: int, rows: int, measures: dict[str, Measure], with_cpu: bool) -> tuple[str, str]:
    """For a table with sizes side by side. Slow work has fewer `rows` than its column's `size`."""
    ours, peers = _cells(measures, with_cpu)
    return ours if rows == size else f"{ours}, for {rows:,}", peers


def _ratios(measures: dict[str, Measure]) -> dict[str, float]:
    return {peer: each.seconds / measures["jobgen"].seconds for peer, each in measures.items() if peer != "jobgen"}


def _cells(measures: dict[str, Measure], with_cpu: bool) -> tuple[str, str]:
    ratios = _ratios(measures)
    peers = [f"{NAMES.get(peer, peer)} {measures[peer].text(with_cpu)}: **{ratios[peer]:.2f}**" for peer in ratios]
    return measures["jobgen"].text(with_cpu), "<br>".join(peers)
