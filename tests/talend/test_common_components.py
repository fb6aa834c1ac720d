"""The components that most jobs use give Talend's results at their edges too."""

import re

import pytest

from jobgen.cli.importing import import_project
from tests.talend.items import Job, imported, text, write_items


@pytest.mark.parametrize(("mode", "first"), [("UNIQUE_MATCH", "1|c|3"), ("FIRST_MATCH", "1||0")])
def test_a_lookup_filter_tests_the_one_match_and_a_miss_gives_zeros(project, mode, first):
    out = "id Integer, name, size Integer"
    job = Job().rows("tFixedFlowInput_1", "id Integer", ["1"], ["2"], ["3"]).node("tMap_1").node("tLogRow_1", out)
    rows = [["1", '"a"', "0"], ["1", '"c"', "3"], ["2", '"d"', "0"], ["2", '"e"', "4"], ["2", '"f"', "0"]]
    job.rows("tFixedFlowInput_2", "id Integer, name, size int", *rows)
    job.link("tFixedFlowInput_1", "tMap_1").link("tFixedFlowInput_2", "tMap_1", "LOOKUP")
    job.link("tMap_1", "tLogRow_1", label="out").table("tMap_1", "input", "row1")
    test = {"activateExpressionFilter": "true", "expressionFilter": "row2.size > 0"}
    job.table("tMap_1", "input", "row2", entries={"id": "row1.id"}, matchingMode=mode, **test)
    job.table("tMap_1", "output", "out", out, {"id": "row1.id", "name": "row2.name", "size": "row2.size"})
    imported(project, job)
    assert project.run().lines == [first, "2||0", "3||0"]


def printed(project, columns, rows, id, output, **settings):
    """What one component gives for these rows."""
    job = Job().rows("tFixedFlowInput_1", columns, *rows).node(id, output, **settings).node("tLogRow_1", output)
    imported(project, job.chain("tFixedFlowInput_1", id, "tLogRow_1"))
    return project.run().lines


def test_a_double_reaches_a_childs_text_variable_as_java_spells_it(project):
    child = Job("Child").context(a="", b="", c="x", whole="")
    child.prints("tJava_1", 'context.a + " " + context.b + " " + (context.c == null) + " " + context.whole')
    job = Job().context(whole=("Double", "0.0001"), none=("Double", ""))
    values = {"a": "5e6 * 2", "b": 'globalMap.get("big")', "c": "context.none"}
    table = [{"PARAM_NAME_COLUMN": name, "PARAM_VALUE_COLUMN": value} for name, value in values.items()]
    job.node("tJava_1", CODE='globalMap.put("big", 2e7);').link("tJava_1", "tRunJob_1", "SUBJOB_OK")
    call = {"PROCESS__PROCESS_TYPE_PROCESS": "_Child", "PROCESS__PROCESS_TYPE_CONTEXT": "Default"}
    call |= {"TRANSMIT_ORIGINAL_CONTEXT": False}
    imported(project, job.node("tRunJob_1", CONTEXTPARAMS=table, TRANSMIT_WHOLE_CONTEXT=True, **call), child)
    assert project.run().lines == ["1.0E7 2.0E7 true 1.0E-4"]


def test_a_second_import_does_not_bring_back_a_moved_or_deleted_job(project):
    jobs = [Job(name).prints("tJava_1", text(name)) for name in ("Job", "Gone", "New")]
    imported(project, *jobs[:2])
    folder = project.root / "jobdefs"
    (folder / "daily").mkdir()
    (folder / "Job.yaml").rename(folder / "daily/Job.yaml")
    (folder / "Gone.yaml").unlink()
    source = write_items(project, *jobs)
    for _ in range(2):
        assert "jobdefs/Gone.yaml" in import_project(source, project.root, overwrite=False)
        assert sorted(path.name for path in folder.glob("*.yaml")) == ["New.yaml", "project.yaml"]
    import_project(source, project.root, overwrite=True)
    assert (folder / "Gone.yaml").exists()


def test_a_manual_conversion_sets_only_its_listed_columns_and_takes_no_fraction_from_text(project):
    rows, pairs = [['"1"', '"x"', '"7"'], ['"1.5"', '"y"', '"8"']], [{"INPUT_COLUMN": "a", "OUTPUT_COLUMN": "a"}]
    assert printed(project, "a, b, c", rows, "tConvertType_1", "a Integer, b, c int", MANUALTABLE=pairs) == ["1||0"]


def test_an_automatic_conversion_ignores_its_table_and_reads_dates_leniently(project):
    stale = [{"INPUT_COLUMN": "b", "OUTPUT_COLUMN": "a"}]
    settings = {"AUTOCAST": True, "EMPTYTONULL": True, "MANUALTABLE": stale}
    output = "a Date pattern=yyyy-MM-dd, b Integer, extra"
    assert printed(project, "a, b", [['"2024-02-30"', '""']], "tConvertType_1", output, **settings) == ["2024-03-01||"]


def test_a_date_becomes_text_by_its_links_pattern(project):
    job = Job().rows("tFixedFlowInput_1", "a Date pattern=dd-MM-yyyy", ['TalendDate.parseDate("yyyy", "2020")'])
    job.node("tReplicate_1", "a Date pattern=yyyy/MM").node("tConvertType_1", "a", AUTOCAST=True).node("tLogRow_1", "a")
    imported(project, job.chain("tFixedFlowInput_1", "tReplicate_1", "tConvertType_1", "tLogRow_1"))
    assert project.run().lines == ["2020/01"]


def operations(**functions):
    """Each output column has a function and an input column."""
    return [
        dict(zip(("OUTPUT_COLUMN", "FUNCTION", "INPUT_COLUMN"), (name, *each.split()), strict=True))
        for name, each in functions.items()
    ]


def test_a_list_spells_its_values_as_java_does(project):
    rows = [["1e7", 'TalendDate.parseDate("yyyy", "2020")', "0.1f"], ["null", "null", "null"]]
    table = operations(a="list a", b="list b", c="list c")
    columns = "a Double, b Date pattern=yyyy, c Float"
    (line,) = printed(project, columns, rows, "tAggregateRow_1", "a, b, c", OPERATIONS=table)
    assert re.fullmatch(r"1.0E7,null\|Wed Jan 01 00:00:00 \S+ 2020,null\|0.1,null", line)


def test_a_variable_reads_zero_from_an_inner_join_that_missed(project):
    job = Job().rows("tFixedFlowInput_1", "a Integer", ["1"], ["2"]).node("tMap_1").node("tLogRow_1", "b Integer")
    job.rows("tFixedFlowInput_2", "a Integer, n int", ["1", "5"]).link("tFixedFlowInput_1", "tMap_1")
    job.link("tFixedFlowInput_2", "tMap_1", "LOOKUP").link("tMap_1", "tLogRow_1", label="missed")
    job.table("tMap_1", "input", "row1").table("tMap_1", "input", "row2", entries={"a": "row1.a"}, innerJoin="true")
    job.table("tMap_1", "var", "Var", entries={"next Integer": "row2.n + 1"})
    imported(project, job.table("tMap_1", "output", "missed", "b Integer", {"b": "Var.next"}, rejectInnerJoin="true"))
    assert project.run().lines == ["1"]


def test_a_double_in_an_object_column_is_written_as_java_spells_it(project, tmp_path):
    job = Job().rows("tFixedFlowInput_1", "a Object", ["1e7"])
    job.node("tFileOutputDelimited_1", "a Object", FILENAME=text(tmp_path / "out.csv"))
    imported(project, job.chain("tFixedFlowInput_1", "tFileOutputDelimited_1"))
    project.run()
    assert (tmp_path / "out.csv").read_text() == "1.0E7\n"


def test_a_computed_float_key_is_rounded_before_it_is_looked_up(project):
    job = Job().rows("tFixedFlowInput_1", "f Float", ["0.1f"]).node("tMap_1").node("tLogRow_1", "n")
    job.rows("tFixedFlowInput_2", "f Float, n", ["0.1f", '"hit"']).link("tFixedFlowInput_1", "tMap_1")
    job.link("tFixedFlowInput_2", "tMap_1", "LOOKUP").link("tMap_1", "tLogRow_1", label="out")
    job.table("tMap_1", "input", "row1").table("tMap_1", "input", "row2", entries={"f": "row1.f * 3 / 3"})
    imported(project, job.table("tMap_1", "output", "out", "n", {"n": "row2.n"}))
    assert project.run().lines == ["hit"]


def test_a_column_that_cannot_be_null_gets_zero_from_a_group_of_nulls(project):
    table = [each | {"IGNORE_NULL": True} for each in operations(a="max a", b="first a")]
    assert printed(project, "a Integer", [["null"]], "tAggregateRow_1", "a int, b double", OPERATIONS=table) == [
        "0|0.0"
    ]


def test_a_character_that_becomes_a_number_is_a_gap(project):
    job = Job().rows("tFixedFlowInput_1", "a Character", ["'7'"]).node("tConvertType_1", "a Integer", AUTOCAST=True)
    job.node("tLogRow_1", "a Integer").chain("tFixedFlowInput_1", "tConvertType_1", "tLogRow_1")
    (gap,) = imported(project, job, ready=False)["Job"]["gaps"]
    assert gap["kind"] == "tConvertType: Character to Integer"
