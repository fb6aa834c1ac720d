"""Imported readers of text files, workbooks and folders give Talend's rows."""

from datetime import datetime, time

import openpyxl
import xlwt

from tests.excel.books import edit_part
from tests.talend.items import Job, imported, text


def reading(job, number, component, columns, file, **settings):
    """Prints each row between bars, where a null shows."""
    reader, printer = f"{component}_{number}", f"tJavaRow_{number}"
    values = ' + "|" + '.join(f"input_row.{column.split()[0]}" for column in columns.split(", "))
    job.node(reader, columns, FILENAME=text(file), **settings)
    return job.node(printer, CODE=f'System.out.println("" + {values});').chain(reader, printer)


def test_delimited_files(project):
    plain, marks = "7;1.5;1e2\n 7;1;1\n7.0;1;1\n+8; 2.5f ;.5\n1;1,000.5;1\n1;1; 1\n;;\n", {"ADVANCED_SEPARATOR": True}
    escaped = r'"\t\"\\\x;\nz";c:\\temp' + '\n"a""b";b\n'
    cases = [
        ("a, b, c", 'x;""\ny\n', {"CSV_OPTION": True}, ["x||null", "y|null|null"]),
        ("a, b", escaped, {"CSV_OPTION": True, "ESCAPE_CHAR": r'"\\"'}, ['\t"\\x;', r"z|c:\\temp", "a|b"]),
        ("a, b", "y\n", {}, ["y|"]),
        ("n Integer, x Double, d BigDecimal", plain, {}, ["7|1.5|1E+2", "8|2.5|0.5", "null|null|null"]),
        ("a, n Integer", " \xa0a ; 7 \n".encode("latin-1"), {"TRIMALL": True}, ["\xa0a|7"]),
        ("a, b", b"x\ny;z\r\n", {"ROWSEPARATOR": r'"\r\n"'}, ["x", "y|z"]),
        ("x Double", "1,5\n", marks | {"DECIMAL_SEPARATOR": '","'}, ["15.0"]),
        ("x Double", "1.2.3,5\n", marks | {"DECIMAL_SEPARATOR": '","', "THOUSANDS_SEPARATOR": '"."'}, ["123.5"]),
        ("a", "x;y,z\n", {"FIELDSEPARATOR": '""'}, ["x;y,z"]),
        ("a, d Date pattern=yyyy-MM-dd", "x;2024-02-30\ny;\n", {"CHECK_FIELDS_NUM": True}, ["y|null"]),
    ]
    job = Job()
    for number, (columns, content, settings, _) in enumerate(cases):
        file = project.file(f"in{number}")
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        reading(job, number, "tFileInputDelimited", columns, file, **settings)
    imported(project, job)
    assert project.run().lines == [line for *_, lines in cases for line in lines]


DAY = datetime(2024, 3, 1, 13, 30)
# A value, its format, and what jxl 2.6.12 and POI 4 make of them.
SHOWN = [
    (1.23456789012345, "General", "1.235", "1.23456789"),
    (123456789012, "General", "123456789012", "1.23457E+11"),
    (7, "000", "007", "007"),
    (2.5, "0", "2", "3"),
    (0.125, "0.0%", "12.5%", "12.5%"),
    (-1234.567, "#,##0.00", "-1,234.57", "-1,234.57"),
    (1234.5, r'#,##0.00\ "€"', '1,234.50 "€"', "1,234.50 €"),
    (-7, r"#,##0.00_);[Red]\(#,##0.00\)", "(7.00)", "(7.00)"),
    (1234.5, r'_-* #,##0.00_-;\-* #,##0.00_-;_-* "-"??_-;_-@_-', "1234.5", "1,234.50"),
    (DAY, r"yyyy\-mm\-dd\ hh:mm:ss", "2024-03-01 01:30:00", "2024-03-01 13:30:00"),
    (DAY, r"[$-409]d\-mmm\-yy;@", "1-Mar-24", "1-Mar-24"),
    (True, "General", "true", "TRUE"),
]


def workbook(path, rows):
    """Each cell is a value and a format. A row that is None is not in the file."""
    cells = [(y, x, *cell) for y, row in enumerate(rows) for x, cell in enumerate(row or ())]
    if path.suffix == ".xls":
        sheet = (book := xlwt.Workbook("utf-8")).add_sheet("A")
        for y, x, value, code in cells:
            sheet.write(y, x, value, xlwt.easyxf(num_format_str=code))
    else:
        sheet = (book := openpyxl.Workbook()).active
        for y, x, value, code in cells:
            sheet.cell(y + 1, x + 1, value).number_format = code
    book.save(path)
    return path


def sheet(job, number, columns, file, **settings):
    is_xlsx = file.suffix == ".xlsx"
    return reading(job, number, "tFileInputExcel", columns, file, ALL_SHEETS=True, VERSION_2007=is_xlsx, **settings)


def test_cells_are_read_as_their_formats_show_them(project):
    texts = [[(value, code)] for value, code, *_ in SHOWN]
    typed = [[(2.4, "0"), (1.005, "0.0000"), (0.12345, "General")], None, [(None, "0"), (2, "0.00"), ("", "0")]]
    columns, event = "n int, d BigDecimal, x Double", {"GENERATION_MODE": "EVENT_MODE", "FOOTER": 1}
    job = sheet(Job(), 1, "a", workbook(project.file("a.xls"), texts))
    sheet(job, 2, "a", workbook(project.file("a.xlsx"), texts), **event)
    sheet(job, 3, columns, workbook(project.file("b.xls"), typed))
    sheet(job, 4, columns, workbook(project.file("b.xlsx"), typed), **event)
    sheet(job, 5, "a, b, c", project.file("b.xls"), READ_REAL_VALUE=True, LIMIT=1)
    dated = workbook(project.file("c.xls"), [[(DAY, "dd/mm/yy")]])
    job.node("tFileInputExcel_6", day := "d Date pattern=yyyy-MM-dd~HH:mm", FILENAME=text(dated), ALL_SHEETS=True)
    imported(project, job.node("tLogRow_1", day).chain("tFileInputExcel_6", "tLogRow_1"))
    assert project.run().lines == [
        *(each[2] for each in SHOWN),
        *(each[3] for each in SHOWN),
        *("2|1.0050|0.123", "0|null|null", "0|2.00|null"),
        *("2|1.0050|0.12345", "0|2.00|null"),
        "2.4|1.005|0.12345",
        "2024-03-01 13:30",
    ]
    workbook(project.file("a.xls"), [[(1234, r"000\-00\-0000")]])
    assert "cannot tell how Talend would read 1234 in the format" in project.run(code=1).stderr


def test_an_xlsx_in_user_mode(project):
    plain = "General"
    rows = [[(11, plain), (12, plain), (DAY, "yyyy-mm-dd")], [(1234567890123456, "0")], [(None, "0.00")]]
    file = workbook(project.file("a.xlsx"), rows)
    edit_part(file, "xl/worksheets/sheet1.xml", b"<v>11</v>", b"<v>0.30000000000000004</v>")
    edit_part(file, "xl/worksheets/sheet1.xml", b"<v>12</v>", b"<f>0.1+0.2</f><v>0.30000000000000004</v>")
    dates = [{"SCHEMA_COLUMN": "c", "CONVERTDATE": True, "PATTERN": '"dd/MM/yyyy"'}]
    job = sheet(Job(), 1, "a, b Double, c", file, CONVERTDATETOSTRING=True, DATESELECT=dates)
    sheet(job, 2, "a", file, FOOTER=1)
    notes = [[("a", plain)], [(None, plain), ("a note", plain)], [("b", plain)]]
    sheet(job, 3, "a", workbook(project.file("b.xlsx"), notes), STOPREAD_ON_EMPTYROW=True)
    times = workbook(project.file("c.xlsx"), [[(time(8, 30), "hh:mm")]])
    day = "d Date pattern=yyyy-MM-dd~HH:mm"
    job.node("tFileInputExcel_4", day, FILENAME=text(times), ALL_SHEETS=True, VERSION_2007=True)
    imported(project, job.node("tLogRow_1", day).chain("tFileInputExcel_4", "tLogRow_1"))
    assert project.run().lines == [
        *("0.30000000000000004|0.3|01/03/2024", "1234567890123456|null|null", "null|null|null"),
        *("0.30000000000000004", "1234567890123456"),
        "a",
        "1899-12-31 08:30",
    ]


def test_listed_paths_stay_as_written(project):
    folder = project.file("in/b[1].csv", "").parent
    project.file("in/a1.csv", "")
    job = Job().context(folder="").node("tFileList_1", DIRECTORY="context.folder", FILES=[{"FILEMASK": r'"[^a]\\[*"'}])
    paths = 'globalMap.get("tFileList_1_CURRENT_FILEDIRECTORY") + " " + globalMap.get("tFileList_1_CURRENT_FILEPATH")'
    imported(project, job.prints("tJava_1", paths).link("tFileList_1", "tJava_1", "ITERATE"))
    assert project.run(folder=f"{folder}//../in/").lines == [f"{folder}/../in {folder}/../in/b[1].csv"]


def test_what_cannot_be_read_or_written_as_talend_does_is_a_gap(project):
    stop = {"STOPREAD_ON_EMPTYROW": True, "FOOTER": 1, "ALL_SHEETS": True}
    sheets = {"VERSION_2007": True, "GENERATION_MODE": "EVENT_MODE", "SHEETLIST": [{"SHEETNAME": n} for n in "10"]}
    jobs = [
        reading(Job("Ending"), 1, "tFileInputDelimited", "a", "in", ROWSEPARATOR='""'),
        reading(Job("Stop"), 1, "tFileInputExcel", "a", "in", **stop),
        reading(Job("Sheets"), 1, "tFileInputExcel", "a", "in", **sheets),
        Job("Mask").node("tFileList_1", DIRECTORY='"in"', FILES=[{"FILEMASK": '""'}]),
    ]
    assert {name: job["gaps"][0]["kind"] for name, job in imported(project, *jobs, ready=False).items()} == {
        "Ending": "setting: tFileInputDelimited ROWSEPARATOR",
        "Stop": "setting: tFileInputExcel STOPREAD_ON_EMPTYROW",
        "Sheets": "setting: a list of sheets in event mode",
        "Mask": "setting: tFileList FILES",
    }
