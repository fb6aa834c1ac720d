"""Checks that two tools wrote the same rows, in any order and however they spell a number."""

import csv
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook


def difference(ours: Path, theirs: Path) -> str | None:
    """The first way in which two folders of results differ."""
    names, other_names = (sorted(file.name for file in folder.iterdir()) for folder in (ours, theirs))
    if names != other_names:
        return f"the files are {names} and {other_names}"
    for name in names:
        if (ours / name).read_bytes() != (theirs / name).read_bytes():
            one, other = _rows(ours / name), _rows(theirs / name)
            one, other = _valued(one - other), _valued(other - one)
            if one != other:
                return f"{name} has {next(iter(one - other), 'no row')} against {next(iter(other - one), 'no row')}"
    return None


def _rows(path: Path) -> Counter[tuple[Any, ...]]:
    rows: Iterable[Iterable[Any]]
    if path.suffix == ".xlsx":
        rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    elif path.suffix == ".xml":
        rows = ((field.text for field in row) for row in ElementTree.parse(path).getroot())
    elif path.suffix == ".jsonl":
        rows = (json.loads(line).values() for line in path.read_bytes().splitlines())
    else:
        rows = csv.reader(path.read_text("latin-1").split("\n"))
    return Counter(map(tuple, rows))


def _valued(rows: Counter[tuple[Any, ...]]) -> Counter[tuple[Any, ...]]:
    return Counter(tuple(map(by_value, row)) for row in rows.elements())


def by_value(field: Any) -> Any:
    try:
        return f"{float(field):.12g}"  # peers work in doubles
    except (TypeError, ValueError):
        return str(field).removesuffix(" 00:00:00")
