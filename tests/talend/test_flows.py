"""Imported flows give the results that Talend's would."""

import sqlite3
import zipfile
from datetime import UTC, datetime
from textwrap import dedent

from tests.talend.items import Job, definition, imported, text

SALES = "id int, city, sold Date pattern=yyyy-MM-dd, price BigDecimal"


def test_a_definition_says_only_what_it_must(project):
    stored = {"SCHEMA__SCHEMA_TYPE": "REPOSITORY", "SCHEMA__REPOSITORY_SCHEMA_TYPE": "_1 - sales"}
    job = Job(folder="process/daily loads").context(folder='"in"')
    job.node(
        "tFileInputDelimited_1", SALES, FILENAME='context.folder + "/sales.csv"', HEADER=1, LABEL="Sales", **stored
    )
    job.node("tMap_1").table("tMap_1", "input", "row1").node("tLogRow_1", "id int, city, big boolean")
    values = {"id": "row1.id", "city": "row1.city", "big": "row1.id > 9"}
    job.table("tMap_1", "output", "out", "id int, city, big boolean", values)
    imported(project, job.link("tFileInputDelimited_1", "tMap_1").link("tMap_1", "tLogRow_1", label="out"))
    assert definition(project, "daily_loads/Job.yaml") == dedent("""\
        extra_params: allow
        variables:
          folder: string
        contexts:
          Default:
            folder: in

        subjobs:
          read_sales:
            - tFileInputDelimited:
                description: Sales
                file: ${context.folder}/sales.csv
                separator: ";"
                encoding: iso-8859-15
                quote: none
                header: none
                skip: 1
                ragged: true
                empty_rows: skip_lines
                keep_empty_text: true
                java_parsing: true
                schema: sales
                bad_rows: keep
            - tMap:
                keep: [id, city]
                columns:
                  big boolean: row.id > 9
            - tLogRow
        """)
    assert definition(project, "schemas/sales.yaml").startswith("id: integer required\ncity: string\n")


def test_files_are_written_by_the_writers_own_schema(project):
    source = project.file("in.csv", 'head\n1;Brașov;2024-02-30;1.005;extra\n2;"Iași"\nx;bad\n'.encode())
    written = "price BigDecimal precision=2, sold Date pattern=dd/MM/yyyy, city"
    job = Job().node("tFileInputDelimited_1", SALES, FILENAME=text(source), HEADER=1, ENCODING='"UTF-8"')
    options = {"INCLUDEHEADER": True, "CSV_OPTION": True, "ENCODING": '"UTF-8"'}
    job.node("tFileOutputDelimited_1", written, FILENAME=text(project.file("out.csv")), **options)
    job.node("tFileOutputJSON_1", "id int, city, sold Date pattern=d/M", FILENAME=text(project.file("out.json")))
    imported(project, job.chain("tFileInputDelimited_1", "tFileOutputDelimited_1", "tFileOutputJSON_1"))
    project.run()
    assert project.file("out.csv").read_text() == 'price;sold;city\n"1.01";"01/03/2024";"Brașov"\n"";"";"""Iași"""\n'
    assert project.file("out.json").read_text() == (
        '{"data":[{"sold":"1\\/3","city":"Brașov","id":1},{"sold":null,"city":"\\"Iași\\"","id":2}]}'
    )
    assert "bad" in "".join(path.read_text() for path in project.state.rglob("*.*") if path.is_file())


def test_tmap_joins_as_talend_does(project):
    job = Job().rows("tFixedFlowInput_1", "city", ['"a"'], ["null"], ['"c"'], ['"d"'])
    job.rows("tFixedFlowInput_2", "city, zone int", ['"a"', 1], ['"a"', 2], ["null", 3], ['"c"', 0])
    job.node("tMap_1").table("tMap_1", "input", "main")
    job.table("tMap_1", "input", "zones", entries={"city": "main.city"}, innerJoin="true")
    job.table("tMap_1", "var", "Var", entries={"name String": 'main.city + "!"'})
    values = {"name": "Var.name", "half": "zones.zone / 2"}
    options = {"known": {"expressionFilter": "zones.zone > 0", "activateExpressionFilter": "true"}}
    options |= {"rest": {"reject": "true"}, "missed": {"rejectInnerJoin": "true"}}
    for number, (name, attributes) in enumerate(options.items(), 1):
        job.table("tMap_1", "output", name, "name, half int", values, **attributes)
        job.node(f"tLogRow_{number}", "name, half int", PRINT_UNIQUE_NAME=True)
        job.link("tMap_1", f"tLogRow_{number}", label=name)
    imported(
        project,
        job.link("tFixedFlowInput_1", "tMap_1", label="main").link("tFixedFlowInput_2", "tMap_1", "LOOKUP", "zones"),
    )
    assert project.run().lines == ["[tLogRow_1] a!|1", "[tLogRow_1] null!|1", "[tLogRow_2] c!|0", "[tLogRow_3] d!|0"]


def test_a_filters_rejects_carry_talends_message(project):
    job = Job().rows("tFixedFlowInput_1", "n Integer, name", [5, '"a"'], [1, '"b"'], ["null", "null"])
    tests = [{"INPUT_COLUMN": "n", "FUNCTION": "", "OPERATOR": ">", "RVALUE": '"2"'}]
    tests.append({"INPUT_COLUMN": "name", "FUNCTION": "", "OPERATOR": "!=", "RVALUE": '""'})
    job.node("tFilterRow_1", "n Integer, name", reject="n Integer, name, errorMessage", CONDITIONS=tests)
    job.node("tLogRow_1", "n Integer, name").node("tLogRow_2", "n Integer, errorMessage")
    job.link("tFixedFlowInput_1", "tFilterRow_1").link("tFilterRow_1", "tLogRow_1", "FILTER")
    imported(project, job.link("tFilterRow_1", "tLogRow_2", "REJECT"))
    too_small = 'n.compareTo("2") > 0 failed'
    assert project.run().lines == ["5|a", f"1|{too_small}", f'|{too_small}|name.compareTo("") != 0 failed']


def test_tjavarow_copies_nothing_keeps_old_values_and_can_skip_a_row(project):
    code = """
        if (input_row.n == 3) continue;
        output_row.n = input_row.n;
        if (input_row.n == 1) output_row.first = input_row.name;
        output_row.total += row1.n;
    """
    columns = "n int, name, first, total int"
    job = Job().rows("tFixedFlowInput_1", "n int, name", *([n, text(name)] for n, name in enumerate("abcd", 1)))
    job.node("tJavaRow_1", columns, CODE=code).node("tLogRow_1", columns)
    imported(project, job.chain("tFixedFlowInput_1", "tJavaRow_1", "tLogRow_1"))
    assert project.run().lines == ["1||a|1", "2||a|3", "4||a|7"]


def test_java_reads_rows_further_up_and_rows_pass_a_deactivated_step(project):
    job = Job().rows("tFixedFlowInput_1", "n int, name", [1, '"a"'], [2, '"b"'])
    job.node("tLogRow_1", "n int, name", ACTIVATE=False).node("tFilterColumns_1", "n int").node("tReplicate_1", "n int")
    job.node("tJavaRow_1", CODE="System.out.println(row2.name + row3.n);").node("tLogRow_2", "n int")
    report = imported(
        project, job.chain("tFixedFlowInput_1", "tLogRow_1", "tFilterColumns_1", "tReplicate_1", "tJavaRow_1")
    )
    assert project.run().lines == ["a1", "b2"]
    assert "tLogRow_1, tLogRow_2" in report["Job"]["notes"][0]


def test_aggregates_follow_talends_rules_for_nulls_and_order(project):
    job = Job().rows("tFixedFlowInput_1", "city, n Integer", ['"b"', 4], ['"b"', "null"], ['"b"', 4], ['"a"', "null"])
    operations = [
        {"OUTPUT_COLUMN": name, "FUNCTION": name, "INPUT_COLUMN": "n"} for name in ("count", "sum", "avg", "list")
    ]
    columns = "town, count Integer, sum Integer, avg Integer, list"
    job.node(
        "tAggregateRow_1", columns, GROUPBYS=[{"OUTPUT_COLUMN": "town", "INPUT_COLUMN": "city"}], OPERATIONS=operations
    )
    imported(project, job.node("tLogRow_1", columns).chain("tFixedFlowInput_1", "tAggregateRow_1", "tLogRow_1"))
    assert project.run().lines == ["a|1|0|0|null", "b|3|8|2|4,null,4"]


def test_a_table_is_created_and_filled_as_talend_would(project):
    database = text(project.file("shop.db"))
    columns = "id int key=true, city String length=9 originalDbColumnName=Town defaultValue='-', sold Date"
    job = Job().rows(
        "tFixedFlowInput_1", columns, [1, '"a"', 'TalendDate.parseDate("yyyy", "2024")'], [1, '"b"', "null"]
    )
    job.node("tDBOutput_1", columns, "tSQLiteOutput", DBNAME=database, TABLE='"sales"', TABLE_ACTION="CREATE")
    job.node(
        "tDBInput_1",
        "name, sold Date pattern=yyyy",
        "tSQLiteInput",
        DBNAME=database,
        QUERY='"select Town, sold from sales"',
    )
    job.node("tLogRow_1", "name, sold Date pattern=yyyy").link("tFixedFlowInput_1", "tDBOutput_1")
    imported(project, job.link("tFixedFlowInput_1", "tDBInput_1", "SUBJOB_OK").link("tDBInput_1", "tLogRow_1"))
    assert project.run(env={"TZ": "UTC"}).lines == ["a|2024"]
    connection = sqlite3.connect(project.file("shop.db"))
    assert connection.execute("select * from sales").fetchall() == [
        (1, "a", datetime(2024, 1, 1, tzinfo=UTC).timestamp() * 1000)
    ]
    (created,) = connection.execute("select sql from sqlite_master where type = 'table'").fetchone()
    connection.close()
    assert "INT NOT NULL" in created and "VARCHAR(9) DEFAULT '-'" in created


def test_tjavaflex_makes_rows_which_are_zipped_and_an_empty_file_gives_none(project):
    parts = {"CODE_START": "for (int i = 0; i < 2; i++) {", "CODE_MAIN": "row1.n = i;", "CODE_END": "}"}
    job = Job().node("tJavaFlex_1", "n int", **parts).node("tLogRow_1", "n int")
    job.node("tFileOutputDelimited_1", "n int", FILENAME=text(project.file("out.csv")), COMPRESS=True)
    job.node("tFileInputDelimited_1", "n int", FILENAME=text(project.file("empty.csv", "")), HEADER=1)
    imported(project, job.chain("tJavaFlex_1", "tFileOutputDelimited_1").chain("tFileInputDelimited_1", "tLogRow_1"))
    assert project.run().lines == []
    assert sorted(path.name for path in project.folder.iterdir()) == ["empty.csv", "out.zip"]
    assert zipfile.Path(project.file("out.zip"), "out.csv").read_text() == "0\n1\n"


def test_a_json_file_is_read_and_its_fields_are_extracted(project):
    source = project.file(
        "in.json", '{"shops": [{"name": "a", "extra": "{\\"tags\\": [{\\"n\\": 1}, {\\"n\\": 2}]}"}]}'
    )

    def paths(**queries):
        return [{"SCHEMA_COLUMN": name, "QUERY": text(query)} for name, query in queries.items()]

    job = Job().node("tLogRow_1", "name, n Integer")
    reading = {"FILENAME": text(source), "JSON_LOOP_QUERY": '"$.shops[*]"', "READ_BY": "JSONPATH"}
    job.node("tFileInputJSON_1", "name, extra", MAPPING_JSONPATH=paths(name="$.name", extra="extra"), **reading)
    extracting = {"JSONFIELD": "extra", "JSON_LOOP_QUERY": '"$.tags[*]"', "READ_BY": "JSONPATH"}
    job.node("tExtractJSONFields_1", "name, n Integer", MAPPING_4_JSONPATH=paths(name="", n="n"), **extracting)
    imported(project, job.chain("tFileInputJSON_1", "tExtractJSONFields_1", "tLogRow_1"))
    assert project.run().lines == ["a|1", "a|2"]


def test_a_loop_in_tjavaflex_takes_its_input_again_in_each_turn(project):
    parts = {"CODE_START": "for (int i = 0; i < 2; i++) {", "CODE_MAIN": "row2.turn = i;", "CODE_END": "}"}
    job = Job().node("tFileInputFullRow_1", "line", FILENAME=text(project.file("in.txt", "a\nb\n")))
    job.node("tJavaFlex_1", "line, turn int", DATA_AUTO_PROPAGATE=True, **parts).node("tLogRow_1", "line, turn int")
    imported(project, job.chain("tFileInputFullRow_1", "tJavaFlex_1", "tLogRow_1"))
    assert project.run().lines == ["a|0", "b|0", "a|1", "b|1"]
