"""Jobs whose result could differ from Talend's with no sign of it."""

from datetime import date

import pytest

from tests.outside.conftest import web  # noqa: F401
from tests.talend.items import Job, imported, text

TIME = "Date pattern=yyyy-MM-dd~HH:mm:ss"


def address(db, component):
    values = {"HOST": db.host, "PORT": db.port, "DBNAME": db.database, "USER": db.username}
    return {name: text(value) for name, value in values.items()} | {"PASS": "context.pw", "component": component}


def kinds(entry):
    return [gap["kind"] for gap in entry["gaps"]]


@pytest.mark.parametrize(("vendor", "fixture"), [("Mysql", "mysql_db"), ("Postgresql", "postgres_db")])
def test_values_are_converted_as_by_java_drivers(project, request, vendor, fixture):
    db = request.getfixturevalue(fixture)
    db.query("create table shifts (starts time, day date)")
    read, written = f"a Integer, b long, c Boolean, starts {TIME}", f"starts {TIME}, day"
    job = Job().context(pw=("Password", "x"))
    job.rows("tFixedFlowInput_1", written, ['TalendDate.parseDate("HH:mm", "08:30")', '"2020-01-02 03:04:05"'])
    job.node("tDBOutput_1", written, TABLE='"shifts"', **address(db, f"t{vendor}Output"))
    job.node(
        "tDBInput_1", read, QUERY='"select 2.7, -7 / 2e0, 2, starts from shifts"', **address(db, f"t{vendor}Input")
    )
    job.node("tLogRow_1", read).chain("tFixedFlowInput_1", "tDBOutput_1").chain("tDBInput_1", "tLogRow_1")
    imported(project, job.link("tFixedFlowInput_1", "tDBInput_1", "SUBJOB_OK"))
    assert project.run(pw=db.password).lines == ["2|-3|true|1970-01-01 08:30:00"]
    assert list(db.query("select day from shifts")) == [(date(2020, 1, 2),)]


def test_a_postgresql_dimension_keeps_its_history(project, postgres_db):
    postgres_db.query("create table dim (sk int, id int, city text, since timestamp, until timestamp, version int)")
    job = Job().context(pw=("Password", "x")).rows("tFixedFlowInput_1", "id int, city", ["1", '"a"'], ["1", '"b"'])
    keys = {"SURROGATE_KEY": "sk", "SK_CREATION": "TABLE_MAX", "SOURCE_KEYS": [{"NAME": "id"}]}
    history = {"USE_L2": True, "L2_FIELDS": [{"NAME": "city"}], "USE_L2_VERSION": True, "L2_VERSION_FIELD": "version"}
    history |= {"L2_STARTDATE_FIELD": "since", "L2_STARTDATE_VALUE": "JOB_START_TIME"}
    history |= {"L2_ENDDATE_FIELD": "until", "L2_ENDDATE_VALUE": "NULL_VALUE"}
    job.node("tDBSCD_1", "id int, city", TABLE='"dim"', **keys, **history, **address(postgres_db, "tPostgresqlSCD"))
    imported(project, job.chain("tFixedFlowInput_1", "tDBSCD_1"))
    project.run(pw=postgres_db.password)
    rows = postgres_db.query("select sk, city, version, until is null from dim order by sk")
    assert rows == [(1, "a", 1, False), (2, "b", 2, True)]


def test_rejects_reach_two_writers(project):
    columns, file = "n, errorCode, errorMessage", project.file("rejects.csv")
    job = Job().node("tFileInputDelimited_1", "n Integer", reject=columns, FILENAME=text(project.file("in", "1\nx\n")))
    job.node("tLogRow_1", columns).node("tFileOutputDelimited_1", columns, FILENAME=text(file))
    imported(
        project, job.link("tFileInputDelimited_1", "tLogRow_1", "REJECT").link("tLogRow_1", "tFileOutputDelimited_1")
    )
    assert [line[:2] for line in (*project.run().lines, *file.read_text().splitlines())] == ["x|", "x;"]


def test_a_context_value_loses_single_quotes_too(project):
    imported(project, Job().context(mark="','", tab=r"'\t'").prints("tJava_1", 'context.mark + context.tab + "."'))
    assert project.run().lines == [",\t."]


def mapping(name="Job", **settings):
    job = Job(name).rows("tFixedFlowInput_1", "a", ["null"], ['"x"']).node("tMap_1", **settings)
    return job.link("tFixedFlowInput_1", "tMap_1", label="main").link("tMap_1", "tLogRow_1", label="out")


def test_a_null_that_throws_in_a_tmap_that_goes_on_leaves_its_row_out(project):
    job = mapping(DIE_ON_ERROR=False).node("tLogRow_1", "b Boolean")
    imported(project, job.table("tMap_1", "output", "out", "b Boolean", {"b Boolean": 'main.a.equals("x")'}))
    assert project.run().lines == ["true"]


def test_an_output_without_a_link_or_a_filter_leaves_no_rejects(project):
    job = mapping().node("tLogRow_1", "a").table("tMap_1", "output", "unlinked", "a", {"a": "main.a"})
    imported(project, job.table("tMap_1", "output", "out", "a", {"a": "main.a"}, reject="true"))
    assert project.run().lines == []


def test_a_request_passes_its_input_on_and_no_content_is_a_code(project, web):  # noqa: F811
    server = web({"/empty": lambda _: (204, "")})
    columns, answer = "n int, ResponseContent", "Body, ERROR_CODE Integer"
    job = Job().rows("tFixedFlowInput_1", "n int", ["7"]).node("tLogRow_1", columns).node("tLogRow_2", answer)
    job.node("tHttpRequest_1", columns, URI=text(server.url), METHOD_CHOSED="GET")
    job.node("tREST_1", answer, URL=text(f"{server.url}/empty")).chain("tREST_1", "tLogRow_2")
    imported(project, job.chain("tFixedFlowInput_1", "tHttpRequest_1", "tLogRow_1"))
    assert project.run().lines == ["7|ok", "|204"]


def test_what_cannot_give_talends_result_is_a_gap(project):
    url, answer, file = '"http://127.0.0.1:1"', "Body, ERROR_CODE Integer", {"DBNAME": '"a.db"'}
    twice = Job("Twice").node("tRESTClient_1", URL=url, QUERY=[{"NAME": '"id"', "VALUE": each} for each in "12"])
    status = Job("Status").node("tREST_1", answer, URL=url)
    status.node("tJavaRow_1", CODE="System.out.println(input_row.ERROR_CODE == null);").chain("tREST_1", "tJavaRow_1")
    people = dict.fromkeys(("FROM", "TO"), '"a@example.org"')
    mail = Job("Mail").node(
        "tSendMail_1", SMTP_HOST='"127.0.0.1"', **people, CHECK_ATTACHMENT=False, ATTACHMENTS=[{"FILE": '"a.csv"'}]
    )
    reload = mapping("Reload").node("tLogRow_1", "a", "tSQLiteOutput", TABLE='"seen"', **file)
    reload.node("tDBInput_1", "a", "tSQLiteInput", QUERY='"select a from seen"', **file)
    reload.table("tMap_1", "input", "old", entries={"a": "main.a"}, innerJoin="true", lookupMode="RELOAD")
    reload.table("tMap_1", "output", "out", "a", {"a": "main.a"}, rejectInnerJoin="true")
    report = imported(project, twice, status, mail, reload.link("tDBInput_1", "tMap_1", "LOOKUP", "old"), ready=False)
    assert {name: kinds(entry) for name, entry in report.items()} == {
        "Twice": ["setting: a name twice in QUERY"],
        "Status": ["tREST: a test of ERROR_CODE"],
        "Mail": ["tSendMail: attachments that may be missing"],
        "Reload": ["tMap: a reloaded lookup of a table that its flow writes"],
    }


def test_a_negative_limit_in_a_variable_is_no_limit(project):
    job = Job().context(most=("Integer", "-1")).node("tLogRow_1", "a")
    job.node("tFileInputDelimited_1", "a", FILENAME=text(project.file("in", "x\ny\n")), LIMIT="context.most")
    imported(project, job.chain("tFileInputDelimited_1", "tLogRow_1"))
    assert (project.run().lines, project.run(most=1).lines) == (["x", "y"], ["x"])


@pytest.mark.parametrize(
    ("mode", "found"), [("UNIQUE_MATCH", [""]), ("FIRST_MATCH", [""]), ("ALL_MATCHES", ["", "2", ""])]
)
def test_a_lookups_filter_sees_only_the_match(project, mode, found):
    job = mapping().node("tLogRow_1", "n Integer")
    job.rows("tFixedFlowInput_2", "a, n Integer", *(['"x"', n] for n in "123"))
    only = {"activateExpressionFilter": "true", "expressionFilter": "other.n == 2"}
    job.table("tMap_1", "input", "other", entries={"a": "main.a"}, matchingMode=mode, **only)
    job.table("tMap_1", "output", "out", "n Integer", {"n Integer": "other.n"})
    imported(project, job.link("tFixedFlowInput_2", "tMap_1", "LOOKUP", "other"))
    assert project.run().lines == ["", *found]
