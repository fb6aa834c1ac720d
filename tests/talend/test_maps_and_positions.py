"""tMap's odd corners, and the components that copy columns by their position."""

import pytest

from tests.talend.items import Job, definition, imported, text
from tests.talend.test_same_results import address, kinds

SELECTIVE = {"activateExpressionFilter": "true", "expressionFilter": "other.n > main.n"}


def joining(*others, **lookup):
    job = Job().rows("tFixedFlowInput_1", "n Integer", [1], [5]).node("tMap_1").table("tMap_1", "input", "main")
    job.context(times=("Integer", "1"))
    rows = [{"k": '"k"', "n": n} for n in others]
    job.node("tFixedFlowInput_2", "k, n Integer", USE_INTABLE=True, INTABLE=rows, NB_ROWS="context.times")
    job.table("tMap_1", "input", "other", **lookup).link("tFixedFlowInput_1", "tMap_1", label="main")
    return job.link("tFixedFlowInput_2", "tMap_1", "LOOKUP", "other")


def output(job, name, label, number=1, **table):
    columns, values = "label, a Integer, b Integer", {"label": text(label), "a": "main.n", "b": "other.n"}
    job.table("tMap_1", "output", name, columns, values, **table)
    if "isJoinTableOf" not in table:
        job.node(f"tLogRow_{number}", columns).link("tMap_1", f"tLogRow_{number}", label=name)
    return job


def test_a_filtered_lookup_with_no_key_drops_a_row_unless_it_is_empty(project):
    job = joining(0, 2, matchingMode="ALL_ROWS", **SELECTIVE)
    imported(project, output(job, "out", ""))
    assert project.run().lines == ["|1|2"]
    assert project.run(times=0).lines == ["|1|", "|5|"]


def test_each_match_that_fails_the_filter_is_an_inner_join_reject(project):
    job = joining(0, 2, entries={"k": '"k"'}, matchingMode="ALL_MATCHES", innerJoin="true", **SELECTIVE)
    imported(project, output(output(job, "out", "hit"), "missed", "miss", 2, rejectInnerJoin="true"))
    assert project.run().lines == ["miss|1|", "hit|1|2", "miss|5|", "miss|5|"]


def test_a_join_table_adds_its_rows_to_anothers_link(project):
    job = output(joining(2, matchingMode="ALL_ROWS"), "out", "first", **SELECTIVE)
    output(job, "late", "rejected", isJoinTableOf="out", reject="true")
    small = {"activateExpressionFilter": "true", "expressionFilter": "main.n < 2"}
    imported(project, output(job, "more", "second", isJoinTableOf="out", **small))
    assert project.run().lines == ["first|1|2", "second|1|2", "rejected|5|2"]


def test_a_row_that_fails_the_input_filter_is_no_reject(project):
    job = joining(0, matchingMode="ALL_ROWS")
    job.root.find(".//inputTables").attrib |= {"activateExpressionFilter": "true", "expressionFilter": "main.n > 1"}
    imported(project, output(output(job, "out", "hit", **SELECTIVE), "rest", "rest", 2, reject="true"))
    assert project.run().lines == ["rest|5|0"]


@pytest.mark.parametrize(
    ("lookup", "kind"),
    [
        ({"entries": {"k": '"k"'}, "persistent": "true"}, "tMap: the order of rows after a stored lookup"),
        ({"matchingMode": "FIRST_MATCH"}, "tMap: a match model that does not fit the keys"),
    ],
)
def test_lookups_that_cannot_be_exact_are_gaps(project, lookup, kind):
    assert kinds(imported(project, output(joining(0, **lookup), "out", ""), ready=False)["Job"]) == [kind]


def test_columns_are_copied_by_position(project):
    job = Job().rows("tFixedFlowInput_1", "a, b", ['"1"', '"2"']).rows("tFixedFlowInput_2", "b, a", ['"3"', '"4"'])
    job.rows("tFixedFlowInput_3", "x", ['"5"']).node("tUnite_1", "a, b").node("tReplicate_1", "c, a")
    for number in "123":
        job.link(f"tFixedFlowInput_{number}", "tUnite_1", "MERGE")
    job.node("tHashOutput_1", "c, a").chain("tUnite_1", "tReplicate_1", "tHashOutput_1")
    job.rows("tFixedFlowInput_4", "a, c", ['"6"', '"7"'])
    job.node("tHashOutput_2", "a, c", LINK_WITH=True, LIST="tHashOutput_1").chain("tFixedFlowInput_4", "tHashOutput_2")
    job.node("tHashInput_1", "a, c", LIST="tHashOutput_1")
    job.rows("tFixedFlowInput_5", "k, day Date pattern=yyyy", ['"3"', 'TalendDate.parseDate("yyyy", "2020")'])
    keys, added = [{"INPUT_COLUMN": "a", "LOOKUP_COLUMN": "k"}], [{"OUTPUT_COLUMN": "d", "LOOKUP_COLUMN": "day"}]
    joined = "first, second, d Date pattern=yyyy"
    job.node("tJoin_1", joined, JOIN_KEY=keys, USE_LOOKUP_COLS=True, LOOKUP_COLS=added).node("tLogRow_1", joined)
    job.chain("tHashInput_1", "tJoin_1", "tLogRow_1").link("tFixedFlowInput_5", "tJoin_1", "LOOKUP")
    imported(project, job.chain("tFixedFlowInput_1", "tFixedFlowInput_4", "tHashInput_1", kind="SUBJOB_OK"))
    assert project.run().lines == ["1|2|", "3|4|2020", "5||", "6|7|"]
    assert "first: row.a\n" in definition(project)
    assert "d: lookup.day\n" in definition(project)


def test_a_buffer_that_is_read_in_another_order_is_a_gap(project):
    child = Job("Child").rows("tFixedFlowInput_1", "a, b", ['"1"', '"2"']).node("tBufferOutput_1", "a, b")
    job = Job().node("tRunJob_1", "b, a", PROCESS__PROCESS_TYPE_PROCESS="_Child").node("tLogRow_1", "b, a")
    jobs = job.chain("tRunJob_1", "tLogRow_1"), child.chain("tFixedFlowInput_1", "tBufferOutput_1")
    assert kinds(imported(project, *jobs, ready=False)["Job"]) == ["schema: a buffer's columns in another order"]


def test_values_are_spelt_as_java_does(project):
    day = 'TalendDate.parseDate("yyyy-MM-dd", "2020-01-02")'
    job = Job().rows("tFixedFlowInput_1", "n Double", ["1e7"], ["null"]).node("tLogRow_1", "n")
    job.node("tDenormalize_1", "n", DENORMALIZE_COLUMNS=[{"INPUT_COLUMN": "n", "DELIMITER": '";"'}])
    job.rows("tFixedFlowInput_2", "day Date", [day]).node("tLogRow_2", "day Date")
    imported(
        project, job.chain("tFixedFlowInput_1", "tDenormalize_1", "tLogRow_1").chain("tFixedFlowInput_2", "tLogRow_2")
    )
    assert project.run(env={"TZ": "UTC"}).lines == ["1.0E7;null", "Thu Jan 02 00:00:00 UTC 2020"]


def test_trimming_leaves_a_no_break_space(project):
    job = Job().rows("tFixedFlowInput_1", "a, b", [text(" x\xa0 "), text(" y\xa0 ;z")]).node("tLogRow_1", "a, c")
    job.node("tNormalize_1", "a, b", NORMALIZE_COLUMN="a", ITEMSEPARATOR='","', TRIM=True)
    job.node("tExtractDelimitedFields_1", "a, c", FIELD="b", FIELDSEPARATOR='";"', TRIM=True)
    imported(project, job.chain("tFixedFlowInput_1", "tNormalize_1", "tExtractDelimitedFields_1", "tLogRow_1"))
    assert project.run().lines == ["x\xa0|y\xa0"]


@pytest.mark.parametrize(("query", "end"), [("select 'a', \n'b'", "'a',\n"), ("select 'a \n', 'b'", "'a \n")])
def test_sql_loses_trailing_spaces_only_outside_quotes(project, query, end):
    imported(project, Job().node("tDBRow_1", "", "tSQLiteRow", DBNAME='"a.db"', QUERY=text(query)))
    assert end in definition(project)


def test_a_truncated_mysql_table_counts_from_one_or_else_survives_a_failure(project, mysql_db):
    mysql_db.query("create table dim (id int auto_increment primary key, city text)")
    mysql_db.query("insert into dim (city) values ('old')")
    job = Job().context(pw=("Password", "x")).rows("tFixedFlowInput_1", "city", ['"new"'])
    settings = {"TABLE": '"dim"', "TABLE_ACTION": "TRUNCATE", "DIE_ON_ERROR": True}
    job.node("tDBOutput_1", "city", **settings, **address(mysql_db, "tMysqlOutput"))
    imported(project, job.chain("tFixedFlowInput_1", "tDBOutput_1"))
    project.run(pw=mysql_db.password)
    assert list(mysql_db.query("select id, city from dim")) == [(1, "new")]

    mysql_db.query("alter table dim drop column id")
    mysql_db.query("update dim set city = 'a'")
    mysql_db.query("alter table dim modify city char(1)")
    project.run(pw=mysql_db.password, code=1)
    assert list(mysql_db.query("select city from dim")) == [("a",)]


def test_field_options_say_what_a_duplicate_updates_and_a_dimension_rounds(project, mysql_db):
    mysql_db.query("create table prices (id int primary key, first decimal(5,1), latest decimal(5,1))")
    mysql_db.query("create table dim (sk int, id int, latest decimal(5,1))")
    columns = "id int key=true, first Double, latest Double"
    job = Job().context(pw=("Password", "x")).rows("tFixedFlowInput_1", columns, [1, "1.0", "1.0"], [1, "2.0", "2.26"])
    boxes = [
        {"SCHEMA_COLUMN": name, "INSERTABLE": True, "UPDATABLE": name == "latest"} for name in ("id", "first", "latest")
    ]
    options = {"DATA_ACTION": "INSERT_ON_DUPLICATE_KEY_UPDATE", "USE_FIELD_OPTIONS": True, "FIELD_OPTIONS": boxes}
    job.node("tDBOutput_1", columns, TABLE='"prices"', **options, **address(mysql_db, "tMysqlOutput"))
    roles = {"SURROGATE_KEY": "sk", "SK_CREATION": "TABLE_MAX", "SOURCE_KEYS": [{"NAME": "id"}]}
    roles |= {"USE_L1": True, "L1_FIELDS": [{"NAME": "latest"}]}
    job.node("tDBSCD_1", columns, TABLE='"dim"', **roles, **address(mysql_db, "tMysqlSCD"))
    imported(project, job.chain("tFixedFlowInput_1", "tDBOutput_1", "tDBSCD_1"))
    project.run(pw=mysql_db.password)
    rows = mysql_db.query("select concat_ws(' ', first, prices.latest, dim.latest) from prices, dim")
    assert list(rows) == [("1.0 2.3 2.3",)]


def test_backslashes_in_contexts_are_read_as_by_studio(project):
    job = Job().context(a=r'"C:\dir\new"', b=r'"x\\y\\tz\u00e9\1"', c=r"C:\new", d='"open')
    imported(project, job.prints("tJava_1", 'context.a + "," + context.b + "," + context.c + "," + context.d'))
    assert project.run().lines == ["C:\\dir", "ew,x\\y\\\tzé\\1,C:\\new,open"]


def test_dates_reach_an_independent_child_as_text(project):
    child = Job("Child").context(a="", b="", c=("Date", ""), whole="")
    child.prints("tJava_1", 'context.a + "," + context.b + "," + context.c.getTime() % 1000 + "," + context.whole')
    job = Job().context(whole=("Date", "2021-02-03 04:05:06"))
    day = 'TalendDate.parseDate("yyyy-MM-dd SSS", "2020-01-02 250")'
    values = {"a": day, "b": 'globalMap.get("day")', "c": day}
    table = [{"PARAM_NAME_COLUMN": name, "PARAM_VALUE_COLUMN": value} for name, value in values.items()]
    job.node("tJava_1", CODE=f'globalMap.put("day", {day});').link("tJava_1", "tRunJob_1", "SUBJOB_OK")
    call = {"PROCESS__PROCESS_TYPE_PROCESS": "_Child", "USE_INDEPENDENT_PROCESS": True}
    imported(project, job.node("tRunJob_1", CONTEXTPARAMS=table, TRANSMIT_WHOLE_CONTEXT=True, **call), child)
    assert project.run().lines == ["2020-01-02 00:00:00,2020-01-02 00:00:00,0,2021-02-03 04:05:06"]
