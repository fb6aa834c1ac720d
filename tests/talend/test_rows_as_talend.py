"""Imported aggregates, sorts, conversions and replacements give Talend's rows."""

import xlrd

from tests.talend.items import Job, imported, text


def flow(job, number, component, columns, rows, result=None, **settings):
    """Prints each row between bars, where a null shows."""
    source, step, printer = (f"{name}_{number}" for name in ("tFixedFlowInput", component, "tJavaRow"))
    values = ' + "|" + '.join(f"input_row.{column.split()[0]}" for column in (result or columns).split(", "))
    job.rows(source, columns, *(row.split("; ") for row in rows)).node(step, result or columns, **settings)
    return job.node(printer, CODE=f'System.out.println("" + {values});').chain(source, step, printer)


def aggregates(keys="", skip=False, **operations):
    return {
        "GROUPBYS": [{"OUTPUT_COLUMN": key, "INPUT_COLUMN": key} for key in keys],
        "OPERATIONS": [
            {"OUTPUT_COLUMN": name, "FUNCTION": each.split()[0], "INPUT_COLUMN": each.split()[1], "IGNORE_NULL": skip}
            for name, each in operations.items()
        ],
    }


def decimal(digits):
    return f'new BigDecimal("{digits}")'


def test_aggregates(project):
    job, name = Job(), "tAggregateRow"
    means = "a Double, b Double precision=2, c BigDecimal precision=0, d Double"
    rows = ["1.0; 1", "1.0; 1", "8.0; 8"]
    flow(job, 1, name, "x Double, n Integer", rows, means, **aggregates(a="avg x", b="avg x", c="avg x", d="avg n"))
    nulls = aggregates(skip=True, a="avg x", b="sum x", c="list s")
    flow(job, 2, name, "x BigDecimal, s", ["null; null"], "a BigDecimal, b BigDecimal precision=2, c", **nulls)
    refused = aggregates(a="count n", b="max n", c="sum n")
    flow(job, 3, name, "n Integer", ["5"], "a, b long, c BigDecimal precision=2", **refused)
    # A HashMap has (1, 2) in bucket 2 and (2, 1) in bucket 0, whatever the order of the table's keys.
    flow(job, 4, name, "a int, b int", ["1; 2", "2; 1"], **aggregates("ba"))
    scales = [*map(decimal, ("1.0", "1.00", "1.0")), "null"]
    flow(job, 5, name, "k BigDecimal", scales, "k BigDecimal, n int", **aggregates("k", n="count k"))
    flow(job, 6, name, "k BigDecimal", scales, "n int", **aggregates(n="distinct k"))
    flow(job, 7, name, "k Integer, s", ['null; "07"'], "k, s long", **aggregates("ks"))
    imported(project, job)
    assert project.run().lines == [
        "3.3333333333|3.33|3.3333333333|3.3333333333333335",
        "0|null|",
        "null|0|5.00",
        *("2|1", "1|2"),
        *("1.0|2", "1.00|1", "null|1"),
        "3",
        "null|7",
    ]


def test_sorting_as_text(project):
    def by(*criteria):
        return {"CRITERIA": [dict(zip(("COLNAME", "SORT", "ORDER"), each.split(), strict=True)) for each in criteria]}

    job, name = Job(), "tSortRow"
    flow(job, 1, name, "n Integer", ["null", "9", "10"], **by("n alpha asc", "n num desc"))
    flow(job, 2, name, "x Double", ["9.0", "1e7", "null"], **by("x alpha desc"))
    flow(job, 3, name, "b Boolean", ["true", "null", "false"], **by("b alpha asc"))
    flow(job, 4, name, "s", [r'"\uff01"', r'"\ud83d\ude00"', "null"], **by("s alpha asc"))
    days = [f'TalendDate.parseDate("yyyy-MM-dd", "{day}"); {n}' for n, day in enumerate(("2020-01-02", "2021-01-01"))]
    flow(job, 5, name, "d Date pattern=dd-MM-yyyy, n int", days, "n int", **by("d alpha asc"))
    failing = flow(Job("Failing"), 1, name, "s", ['"1"'], **by("s num asc"))
    report = imported(project, job, failing, ready=False)
    assert [gap["kind"] for gap in report["Failing"]["gaps"]] == ["tSortRow: a criterion that fails in Talend"]
    assert project.run().lines == [
        *("10", "9", "null", "null", "9.0", "1.0E7", "false", "null", "true", "null", "😀", "\uff01", "1", "0")
    ]


def test_conversions_replacements_and_filters(project):
    job, name = Job().context(least=("Double", "0.1")), "tConvertType"
    texts = ['"7"; 1.9', '""; 1.0', '"7.5"; 1.0', '" 7"; 1.0', "null; null"]
    flow(job, 1, name, "s, x Double", texts, "s Integer, x Integer", AUTOCAST=True)
    flow(job, 2, name, "s", ['""'], "s Integer", AUTOCAST=True, EMPTYTONULL=True)
    flow(job, 3, name, "s", ['"TRUE"', '"yes"', '""'], "s Boolean", AUTOCAST=True)
    flow(job, 4, name, "d BigDecimal", [decimal("0.10")], "d Double", AUTOCAST=True)
    pairs = (("é", "e"), ("Té", "-"))
    rules = [{"INPUT_COLUMN": "s", "SEARCH_PATTERN": text(old), "REPLACE_STRING": text(new)} for old, new in pairs]
    flow(job, 5, "tReplace", "s", [text("té TÉ é")], STRICT_MATCH=True, SUBSTITUTIONS=rules[::-1])
    equal = [{"INPUT_COLUMN": "d", "OPERATOR": "==", "RVALUE": "context.least"}]
    flow(job, 6, "tFilterRow", "d BigDecimal", [decimal("0.10"), decimal("2")], CONDITIONS=equal)
    job.rows("tFixedFlowInput_7", "x Float", ["0.1f"])
    job.node("tFileOutputExcel_1", "x Float", FILENAME=text(file := project.file("out.xls")))
    job.rows("tFixedFlowInput_8", "o Object", ["1e7"]).node("tLogRow_1", "o Object").chain(
        "tFixedFlowInput_8", "tLogRow_1"
    )
    imported(project, job.chain("tFixedFlowInput_7", "tFileOutputExcel_1"))
    assert project.run().lines == ["7|1", "null|null", "null", "true", "0.1", "- TÉ e", "0.10", "1.0E7"]
    assert xlrd.open_workbook(file).sheet_by_index(0).cell_value(0, 0) == 0.10000000149011612


def test_a_count_that_is_read_during_its_flow_is_a_gap(project):
    def counting(name, component, **settings):
        job = Job(name).rows("tFixedFlowInput_1", "n int", ["1"]).node(f"{component}_1", "n int", **settings)
        job.node("tJavaRow_1", CODE='System.out.println(globalMap.get("tFixedFlowInput_1_NB_LINE"));')
        return job.chain("tFixedFlowInput_1", f"{component}_1", "tJavaRow_1")

    sorts = counting("Job", "tSortRow", CRITERIA=[{"COLNAME": "n", "SORT": "num", "ORDER": "asc"}])
    report = imported(project, counting("Early", "tReplicate"), sorts, ready=False)
    assert [gap["kind"] for gap in report["Early"]["gaps"]] == ["globalMap: a count during its own flow"]
    assert project.run().lines == ["1"]
