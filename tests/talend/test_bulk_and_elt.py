"""Imported bulk loads, ELT maps, and lists of tables and columns."""

from datetime import datetime
from decimal import Decimal
from xml.etree.ElementTree import SubElement

import pytest

from tests.talend.items import Job, definition, imported, text
from tests.talend.test_same_results import TIME, address, kinds

WRITER = {"FIELDSEPARATOR": '";"', "ROWSEPARATOR": text("\n"), "TEXT_ENCLOSURE": text('"')}
LOADER = {"FIELDS_TERMINATED_BY": '";"', "LINES_TERMINATED_BY": text("\n"), "ENCLOSED_BY": text('"')}
COMMON = {"RECORDS_CONTAIN_NULL_VALUE": True, "ENCODING": '"ISO-8859-15"'}
COLUMNS = f"id int key=true, name, price BigDecimal length=8 precision=2, paid Boolean, n Double, at {TIME}"


def new_job(name="Job"):
    return Job(name).context(pw=("Password", "x"), least=("Integer", "2"), part="ho")


def sales(name="Job"):
    at = 'TalendDate.parseDate("yyyy-MM-dd HH:mm:ss.SSS", "2020-01-02 03:04:05.900")'
    first = [1, text('é "a";\\n\n€'), 'new BigDecimal("1.5")', "true", "1e7", at]
    others = [[id, name, "null", paid, "null", "null"] for id, name, paid in ((2, '""', "false"), (3, "null", "null"))]
    return new_job(name).rows("tFixedFlowInput_1", COLUMNS, first, *others, [1, '"again"', *["null"] * 4])


def test_a_bulk_load_writes_talends_file_and_fills_the_table(project, mysql_db, tmp_path):
    file = {"FILENAME": text(tmp_path / "bulk.txt"), **COMMON}
    job = sales()
    load = {"TABLE": '"sales"', "TABLE_ACTION": "DROP_IF_EXISTS_AND_CREATE", **file}
    job.node("tDBOutputBulkExec_1", COLUMNS, **WRITER, **load, **address(mysql_db, "tMysqlOutputBulkExec"))
    apart = sales("Apart").node("tMysqlOutputBulk_1", COLUMNS, **WRITER, **file)
    apart.node("tDBBulkExec_1", COLUMNS, DATA_ACTION="REPLACE", **LOADER, **load, **address(mysql_db, "tMysqlBulkExec"))
    apart.link("tFixedFlowInput_1", "tMysqlOutputBulk_1").link("tFixedFlowInput_1", "tDBBulkExec_1", "SUBJOB_OK")
    imported(project, job.link("tFixedFlowInput_1", "tDBOutputBulkExec_1"), apart)
    project.run(pw=mysql_db.password)
    lines = [
        '"1";"é \\"a\\";\\\\n\n€";"1.5";"1";"1.0E7";"2020-01-02 03:04:05"',
        r'"2";"";"\N";"0";"\N";"\N"',
        r'"3";"\N";"\N";"\N";"\N";"\N"',
        r'"1";"again";"\N";"\N";"\N";"\N"',
    ]
    assert (tmp_path / "bulk.txt").read_bytes() == "".join(f"{line}\n" for line in lines).encode("iso-8859-15")
    query = "select id, name, price, paid + 0, n, at from sales order by id"
    first = (1, 'é "a";\\n\n¤', Decimal("1.50"), 1, 1e7, datetime(2020, 1, 2, 3, 4, 5))  # MySQL is told it is latin1
    rest = [(2, "", None, 0, None, None), (3, *[None] * 5)]
    assert list(mysql_db.query(query)) == [first, *rest]
    project.run(job="Apart", pw=mysql_db.password)
    assert list(mysql_db.query(query)) == [(1, "again", *[None] * 4), *rest]


def test_a_bulk_load_that_mysql_would_read_in_its_own_way_is_a_gap(project):
    load = {"FILENAME": '"bulk.txt"', "TABLE": '"t"', "DBNAME": '"d"', **COMMON}
    foreign = Job("Foreign").node("tMysqlBulkExec_1", "id int", **LOADER, **load)
    dates = Job("Dates").rows("tFixedFlowInput_1", "day Date pattern=dd-MM-yyyy", ["null"])
    dates.node("tMysqlOutputBulkExec_1", "day Date pattern=dd-MM-yyyy", **WRITER, **load)
    report = imported(project, foreign, dates.link("tFixedFlowInput_1", "tMysqlOutputBulkExec_1"), ready=False)
    assert kinds(report["Foreign"]) == ["tDBBulkExec: a file that the job does not write"]
    assert kinds(report["Dates"]) == ["tDBBulkExec: a date pattern that MySQL misreads"]


def test_postgresql_copies_a_file_that_the_server_can_read(project, postgres_db):
    server, rows = postgres_db.server, "values (1, 'a;\"b'), (2, null)"
    server.admin(f"grant pg_read_server_files to {postgres_db.username}")
    folder = server.admin("show data_directory")[0][0]
    server.admin(f"copy ({rows}) to '{folder}/it''s.csv' with (format csv, header, delimiter ';', escape '\\')")
    form = {"FILETYPE": "CSVFILE", "HEADER": True, "NULLSTRING": '""', "FIELDS_TERMINATED_BY": '";"'}
    form |= {"TEXT_ENCLOSURE": text('"'), "ESCAPE_CHAR": text("\\"), "STANDARD_CONFORMING_STRING": True}
    form |= {"TABLE": '"Sales"', "FILENAME": "context.file", **address(postgres_db, "tPostgresqlBulkExec")}
    job = Job().context(pw=("Password", "x"), file=f"{folder}/it's.csv")
    for number, action in enumerate(("CREATE", "CLEAR", "NONE"), 1):
        job.node(f"tDBBulkExec_{number}", "id int, Name", TABLE_ACTION=action, **form)
    imported(project, job.chain("tDBBulkExec_1", "tDBBulkExec_2", "tDBBulkExec_3", kind="SUBJOB_OK"))
    project.run(pw=postgres_db.password)
    assert postgres_db.query('select id, "Name" from "Sales"') == [(1, 'a;"b'), (2, None)] * 2


def elt(db, vendor, *filters, name="Job", action="INSERT"):
    job = new_job(name).node(f"tELT{vendor}Input_1", "id int, Name, boss Integer", ELT_TABLE_NAME='"staff"')
    job.node("tELTMap_1", **address(db, f"tELT{vendor}Map"))
    job.node(f"tELT{vendor}Output_1", "Name, boss", ELT_TABLE_NAME='"results"', DATA_ACTION=action)
    data = SubElement(job.root.findall("node")[1], "nodeData")
    staff = SubElement(data, "InputTables", name="staff", tableName="staff", joinType="NO_JOIN")
    SubElement(staff, "DBMapperTableEntries", name="id", operator="<>", expression="4")
    bosses = SubElement(data, "InputTables", name="b", alias="b", tableName="staff", joinType="LEFT_OUTER_JOIN")
    SubElement(bosses, "DBMapperTableEntries", name="id", operator="=", expression="staff.boss ", join="true")
    output = SubElement(data, "OutputTables", name="table1", tableName="results")
    for column, expression in (("Name", "upper(staff.Name)"), ("boss", "coalesce(b.Name, 'no one')")):
        SubElement(output, "DBMapperTableEntries", name=column, expression=expression)
    for kind, expression in filters:
        SubElement(output, "FilterEntries", filterKind=f"{kind}_FILTER", expression=expression)
    job.link(f"tELT{vendor}Input_1", "tELTMap_1", "TABLE", "staff")
    job.link("tELTMap_1", f"tELT{vendor}Output_1", "TABLE", "results")
    for link in job.root.findall("connection"):
        link.set("lineStyle", "9")
    job.prints("tJava_1", f'globalMap.get("tELT{vendor}Output_1_NB_LINE_INSERTED")')
    return job.link("tELTMap_1", "tJava_1", "SUBJOB_OK")


@pytest.mark.parametrize(
    ("vendor", "fixture", "name", "least"),
    [("Mysql", "mysql_db", "Name", "context.least"), ("Postgresql", "postgres_db", '"Name"', "2")],
)
def test_an_elt_map_is_one_statement(project, request, vendor, fixture, name, least):
    db = request.getfixturevalue(fixture)
    db.query(f"create table staff (id int, {name} text, boss int)")
    db.query(f"create table results ({name} text, boss text)")
    db.query("insert into staff values (1, 'a', null), (2, 'b', 1), (3, 'c', null), (4, 'd', 1), (5, 'e', 1)")
    job = elt(db, vendor, ("OTHER", "order by staff.id limit 2"), ("WHERE", f"staff.id >= {least}"))
    report = imported(project, job, elt(db, vendor, name="Updating", action="UPDATE"), ready=False)
    assert (kinds(report["Job"]), kinds(report["Updating"])) == ([], [f"setting: tELT{vendor}Map DATA_ACTION"])
    assert "raw(" not in definition(project)
    assert project.run(job="Job", pw=db.password).lines == ["2"]
    assert list(db.query("select * from results order by 1")) == [("B", "a"), ("C", "no one")]


def test_tables_and_their_columns_are_listed(project, mysql_db):
    for table in ("table shops (id int primary key, city varchar(9) not null)", "table hours (n decimal(5,2))"):
        mysql_db.query(f"create {table}")
    mysql_db.query("create table sales (id int)")
    mysql_db.query("create view shown as select 1")
    job = new_job().node("tDBConnection_1", **address(mysql_db, "tMysqlConnection"))
    clause = """ "table_name like '%" + context.part + "%'" """
    job.node("tMysqlTableList_1", CONNECTION="tDBConnection_1", WHERE_CLAUSE=clause)
    table = '((String) globalMap.get("tMysqlTableList_1_CURRENT_TABLE"))'
    job.node("tMysqlColumnList_1", CONNECTION="tDBConnection_1", TABLE_NAME=table)
    facts = ("COLUMN_NAME", "DATA_TYPE", "IS_NULLABLE", "COLUMN_KEY", "CHARACTER_MAXIMUM_LENGTH", "NUMERIC_SCALE")
    reads = [f'(String) globalMap.get("tMysqlColumnList_1_{fact}")' for fact in facts]
    job.prints("tJava_1", ' + "|" + '.join([table, *reads]))
    job.prints(
        "tJava_2", 'globalMap.get("tMysqlTableList_1_NB_TABLE") + " " + globalMap.get("tMysqlColumnList_1_NB_COLUMN")'
    )
    job.chain("tMysqlTableList_1", "tMysqlColumnList_1", "tJava_1", kind="ITERATE")
    imported(project, job.chain("tDBConnection_1", "tMysqlTableList_1", "tJava_2", kind="SUBJOB_OK"))
    assert "raw(" not in definition(project)
    assert project.run(pw=mysql_db.password).lines == [
        "hours|n|decimal|YES||null|2",
        "shops|id|int|NO|PRI|null|0",
        "shops|city|varchar|NO||9|null",
        "2 2",
    ]
    job.name = "Early"
    report = imported(project, job.link("tMysqlTableList_1", "tJava_2", "ITERATE"), ready=False)
    assert "globalMap: a count during its own flow" in kinds(report["Early"])
