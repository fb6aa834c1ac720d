"""Imported components that group a sorted flow, or remember earlier rows."""

from tests.talend.items import Job, imported
from tests.talend.test_same_results import kinds

ROWS = [['"a"', 1, "0.1"], ['"a"', "null", "0.2"], ['"a"', 4, "null"], ["null", "null", "null"], ['"a"', 7, "2.0"]]
COLUMNS = "shop, n Integer, price Double"


def sorted_flow(component, columns, name="Job", count="context.rows", **values):
    job = Job(name).context(rows=("Integer", "5")).rows("tFixedFlowInput_1", COLUMNS, *ROWS)
    job.node("tFilterColumns_1", "shop, n Integer" if "Denorm" in component else COLUMNS)
    job.node(f"{component}_1", columns, ROW_COUNT=count, **values).node("tLogRow_1", columns)
    return job.chain("tFixedFlowInput_1", "tFilterColumns_1", f"{component}_1", "tLogRow_1")


def test_each_run_of_a_key_is_a_group(project):
    results = {
        "rows int": ("count", "n", False),
        "known Long": ("count", "n", True),
        "n Integer": ("sum", "n", True),
        "total Double": ("sum", "price", True),
        "mean Double": ("avg", "n", False),
        "whole int": ("avg", "n", True),
        "top Integer": ("max", "n", False),
        "latest Double": ("last", "price", True),
        "kinds int": ("distinct", "n", False),
        "listed": ("list", "n", False),
    }
    operations = [
        {"OUTPUT_COLUMN": column.split()[0], "FUNCTION": function, "INPUT_COLUMN": source, "IGNORE_NULL": skips}
        for column, (function, source, skips) in results.items()
    ]
    grouping = {"GROUPBYS": [{"OUTPUT_COLUMN": "shop", "INPUT_COLUMN": "shop"}], "OPERATIONS": operations}
    columns = ", ".join(["shop", *results])
    joined = [{"INPUT_COLUMN": "n", "DELIMITER": '"+"', "MERGE": False}]
    report = imported(
        project,
        sorted_flow("tAggregateSortedRow", columns, **grouping),
        sorted_flow("tAggregateSortedRow", columns, "Fixed", "10", **grouping),
        sorted_flow("tDenormalizeSortedRow", "shop, n", "Joined", DENORMALIZE_COLUMNS=joined),
        ready=False,
    )
    assert [kinds(report[name]) for name in ("Job", "Joined")] == [[], []]
    assert kinds(report["Fixed"]) == ["tAggregateSortedRow: a fixed count of rows"]
    assert project.run(job="Job").lines == [
        "a|3|2|5|0.30000000000000004|1.6666666666666667|2|4|0.2|3|1,null,4",
        "|1|0|0|0.0|0.0|0|||1|null",
        "a|1|1|7|2.0|7.0|7|7|2.0|1|7",
    ]
    assert project.run(job="Joined").lines == ["a|1+null+4", "|null", "a|7"]
    assert "expected 4 rows, and got 5" in project.run(job="Joined", rows=4, code=1).stderr


def test_java_reads_the_rows_before_its_own(project):
    job = Job().rows("tFixedFlowInput_1", "n int, city", [1, '"a"'], [4, '"b"'], [9, '"c"'])
    ticked = [{"SCHEMA_COLUMN": name, "MEMORIZE_IT": True} for name in ("n", "city")]
    job.node("tMemorizeRows_1", "n int, city", ROW_COUNT=2, SPECIFY_COLS=ticked)
    rise = "n_tMemorizeRows_1[1] == null ? 0 : (n_tMemorizeRows_1[0] - n_tMemorizeRows_1[1]) / 2"
    before = '((String[]) globalMap.get("tMemorizeRows_1_city"))[1]'
    job.node("tJavaRow_1", "n int", CODE=f'System.out.println(input_row.city + " " + {before} + " " + ({rise}));')
    imported(project, job.chain("tFixedFlowInput_1", "tMemorizeRows_1", "tJavaRow_1"))
    assert project.run().lines == ["a null 0", "b a 1", "c b 2"]
