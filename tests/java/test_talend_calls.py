"""Talend's own routines and objects, whose results here must be Talend's and not jobgen's stricter ones."""

import json
import sqlite3
from contextlib import closing

from jobgen.talend import java
from jobgen.talend.java.signatures import classes

ENVIRONMENT = java.Environment(context={"dir": "String", "name": "String", "n": "Integer", "none": "Date"})
VARIABLES = 'name: {type: string, default: "O\'Hara"}\nn: {type: integer, default: 2}\nnone: datetime'
DAY = 'TalendDate.parseDate("yyyy-MM-dd", "1970-02-30 and more")'
RESULTS = {
    f'TalendDate.formatDate("dd/MM", {DAY})': "02/03",
    f'TalendDate.diffDate({DAY}, context.none, "dd")': "60",
    'TalendDate.getPartOfDate("YEAR", context.none)': "0",
    f'TalendDate.getPartOfDate("DAY", {DAY})': "0",
    'TalendDate.addDate("2024-01-32", "yyyy-MM-dd", context.n, "MM")': "2024-04-01",
    'TalendDate.TO_CHAR(TalendDate.TO_DATE("5 Mar 2024 13", "DD MON YYYY HH24"), "MM/DD HH:MI")': "03/5 01:00",
    "StringHandling.LEFT(context.name, context.n) + StringHandling.LEN(null) + StringHandling.UPCASE(null)": "O'-1null",
    'TalendString.unionString("-", 0.1f, null, 1e7)': "0.1-null-1.0E7",
    'Numeric.sequence("s", 5, 2) + Numeric.sequence("s", 5, 2)': "12",
    'Numeric.convertImpliedDecimalFormat("9V99", "123")': "1.23",
    'StringUtils.leftPad("7", 4, "ab") + StringUtils.rightPad("7", 3, \'.\')': "aba77..",
    'StringUtils.capitalize("élan b") + StringUtils.uncapitalize("AB") + StringUtils.swapCase("aBß1")': "Élan baBAbß1",
    'StringUtils.reverse("abc") + StringUtils.rotate("abcde", -7) + StringUtils.repeat("a", "-", 3)': "cbacdeaba-a-a",
    'StringUtils.left("abc", -1) + StringUtils.right("abc", 5) + StringUtils.substring("abcde", -3, -1)': "abccd",
    'StringUtils.substringBeforeLast("a.b.c", ".") + StringUtils.substringAfter("a.b.c", ".")': "a.bb.c",
    'StringUtils.substringBetween("a[b]", "[", "]") + StringUtils.substringBetween("a[b", "[", "]")': "bnull",
    'StringUtils.stripStart("007", "0") + StringUtils.stripEnd(" a ", null) + StringUtils.remove("aba", "a")': "7 ab",
    'StringUtils.defaultIfBlank(" ", "d") + StringUtils.countMatches("aaa", "aa")': "d1",
    'StringUtils.contains(null, "a") + " " + StringUtils.startsWith(null, null)': "false true",
    'StringHandling.INSTR("a-b-c", "-", 1, 2) + " " + StringHandling.INSTR("a-b-c", "-", -1, 2)': "4 2",
    'StringHandling.TO_CHAR(1e7) + " " + StringHandling.TO_CHAR(1e20) + DataOperation.CHAR(7)': "10000000 1.0E207",
    'TalendDate.parseDate("yyyy-MM-dd HH:mm:ss", "2024/01/31T10:11:12Z").getHours()': "10",
    'TalendDate.formatDateInTimeZone("HH:mm", new java.util.Date(0), "Asia/Kolkata")': "05:30",
    'TalendDate.TO_CHAR(TalendDate.ADD_TO_DATE(new java.util.Date(0), "DD", 32), "MM/DD")': "02/2",
    'TalendDate.parseDate("dd/MM/yyyy", "31/01/2024 10:11", false).getDate()': "31",
    'context.getProperty("n") + 1': "21",
    'Mathematical.INT("12") / context.n + "" + Relational.ISNULL(context.none)': "6true",
    'TypeConvert.String2BigDecimal("1.50") + " " + TypeConvert.String2Date(" ", "yyyy")': "1.50 null",
}


def test_talends_routines_give_talends_results(project):
    source = (
        "".join(f"System.out.println({each});\n" for each in RESULTS)
        + "context.n *= 2.6;System.out.println(context.n);"
    )
    project.steps(f"- tPython: {json.dumps(java.statements(source, ENVIRONMENT))}", variables=VARIABLES)
    assert project.run(env={"TZ": "UTC"}).lines == [*RESULTS.values(), "5"]


def test_joined_sql_runs_with_its_values_bound(project):
    queries = [
        '"create table t" + context.n + " (a text, b)"',
        '"insert into t" + context.n + " values (\'" + context.name + " " + context.none + "\', " + context.n + ")"',
    ]
    database = java.setting('context.dir + "/out" + context.n + ".db"', ENVIRONMENT)
    settings = [{"driver": "sqlite", "database": database, "query": java.sql(each, ENVIRONMENT)} for each in queries]
    project.steps("\n".join(f"- tDBRow: {json.dumps(each)}" for each in settings), variables=VARIABLES).run()
    with closing(sqlite3.connect(project.file("out2.db"))) as connection:
        assert connection.execute("select * from t2").fetchall() == [("O'Hara null", 2)]


def test_every_call_in_the_library_passes_check(project):
    templates = {each.template for known in classes().values() for group in known.members.values() for each in group}
    code = (
        "\n".join(["v0 = v1 = v2 = v3 = v4 = v5 = v6 = None", *sorted(templates)]).replace("$*", "v6").replace("$", "v")
    )
    assert project.steps(f"- tPython: {json.dumps(code)}").faults() == []
