"""`time_calls.py TOOL ROWS EXPRESSION...` prints each expression's nanoseconds for a row, and its first results.

jobgen's are evaluated for each row, and pandas's once, on columns of the same names.
"""

import gc
import json
import os
import sys
import time
from datetime import date, datetime, timedelta
from importlib import import_module
from random import Random

os.environ["TZ"] = "UTC"
time.tzset()
gc.disable()
tool, rows, expressions = sys.argv[1], int(sys.argv[2]), sys.argv[3:]
random = Random(1)


def column(make):
    return [make() for _ in range(rows)]


columns = {
    "text": column(lambda: f" {random.choice(('café', 'R&D', 'order'))}-{random.randrange(10**6)} "),
    "digits": column(lambda: str(random.randrange(1, 10**6))),
    "whole": column(lambda: random.randrange(1, 10**6)),
    "real": column(lambda: random.uniform(0.01, 1)),
    "flag": column(lambda: random.random() < 0.5),
    "day": column(lambda: date(2024, 1, 1) + timedelta(random.randrange(730))),
    "moment": column(lambda: datetime(2024, 1, 1) + timedelta(0, random.randrange(10**8))),
}
columns["stamp"] = [f"{moment:%d/%m/%Y %H:%M:%S}" for moment in columns["moment"]]
names = {"JAVA": "dd/MM/yyyy HH:mm:ss", "POSIX": "%d/%m/%Y %H:%M:%S", "START": datetime(2020, 1, 1), "rows": rows}
if tool == "pandas":
    import numpy as np
    import pandas as pd

    names |= {name: pd.Series(values) for name, values in columns.items()} | {"np": np, "pd": pd}
    names["day"] = pd.to_datetime(names["day"])


def as_function(expression):
    if tool == "pandas":
        return eval(f"lambda: {expression}", names)
    module = expression.partition(".")[0]
    names[module] = import_module(f"jobgen.runtime.routines.{module}")
    used = next((name for name in compile(expression, "", "eval").co_names if name in columns), "whole")
    return eval(f"lambda values: lambda: [{expression} for {used} in values]", names)(columns[used])


def timed(function):
    runs = []
    for _ in range(2):  # the first pays for imports
        started = time.process_time_ns()
        results = function()
        runs.append(((time.process_time_ns() - started) / rows, [str(each) for each in results[:100]]))
    (first_time, first), (second_time, second) = runs
    return min(first_time, second_time), first if first == second and len(set(first)) > 1 else None


print(json.dumps([timed(as_function(expression)) for expression in expressions]))
