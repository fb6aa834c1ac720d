"""Imported encodings, Java's properties and assertions, and two settings of the database writers."""

from tests.talend.items import Job, imported, text
from tests.talend.test_same_results import address, kinds


def test_an_encoding_is_changed_and_a_property_is_read_back(project):
    file = project.file("in.txt")
    file.write_bytes("é€\r\n".encode("cp1252"))
    files = {"INFILE_NAME": text(file), "OUTFILE_NAME": text(file), "INENCODING": '"windows-1252"'}
    job = Job().node("tSetEnv_1", PARAMS=[{"NAME": '"shop"', "VALUE": '"a" + 1', "APPEND": False}])
    job.node("tChangeFileEncoding_1", USE_INENCODING=True, ENCODING='"UTF-8"', **files)
    job.node("tAssert_1", EXPRESSION="1 == 2").prints("tJava_1", 'System.getProperty("shop").toUpperCase()')
    job.chain("tSetEnv_1", "tChangeFileEncoding_1", "tAssert_1", "tJava_1", kind="SUBJOB_OK")
    gaps = Job("Gaps").node("tSetEnv_1", PARAMS=[{"NAME": '"user.timezone"', "VALUE": '"UTC"'}])
    gaps.node("tChangeFileEncoding_1", ENCODING='"UTF-8"', **files).node("tAssert_1").node("tAssertCatcher_1")
    report = imported(project, job, gaps, ready=False)
    assert kinds(report["Gaps"]) == [
        "setting: tSetEnv PARAMS",
        "tChangeFileEncoding: no encoding is named",
        "component: tAssert",
        "component: tAssertCatcher",
    ]
    assert project.run(job="Job").lines == ["A1"]
    assert file.read_bytes() == "é€\r\n".encode()


def test_a_dimension_keeps_a_previous_value_and_an_update_runs_sql(project, postgres_db):
    postgres_db.query("create table dim (sk serial, id int, city text, before text, note text, visits int default 7)")
    rows = [[1, '"a"'], [2, '"b"'], [1, '"c"']]
    job = Job().context(pw=("Password", "x")).rows("tFixedFlowInput_1", "id int, city", *rows)
    keys = {"SURROGATE_KEY": "sk", "SK_CREATION": "AUTO_INCREMENT", "SOURCE_KEYS": [{"NAME": "id"}]}
    kept = {"USE_L3": True, "L3_FIELDS": [{"CURRENT_VALUE": "city", "PREV_VALUE": "before"}]}
    job.node(
        "tDBSCD_1", "id int, city, before", TABLE='"dim"', **keys, **kept, **address(postgres_db, "tPostgresqlSCD")
    )
    added = [
        {"NAME": '"note"', "SQL": '"upper(?)"', "POS": "REPLACE", "REFCOL": "note"},
        {"NAME": '"visits"', "SQL": '"visits + 1"', "POS": "AFTER", "REFCOL": "id"},
    ]
    update = {"TABLE": '"dim"', "DATA_ACTION": "UPDATE", "ADD_COLS": added, **address(postgres_db, "tPostgresqlOutput")}
    job.rows("tFixedFlowInput_2", "id int, note", [2, '"it\'s"'], [3, '"none"'])
    job.node("tDBOutput_1", "id int key=true, note", **update).link("tFixedFlowInput_2", "tDBOutput_1")
    job.link("tFixedFlowInput_1", "tDBSCD_1").link("tFixedFlowInput_1", "tFixedFlowInput_2", "SUBJOB_OK")
    imported(project, job)
    project.run(pw=postgres_db.password)
    assert postgres_db.query("select * from dim order by sk") == [
        (1, 1, "c", "a", None, 7),
        (2, 2, "b", None, "IT'S", 8),
    ]
