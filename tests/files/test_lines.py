"""tFileInputFullRow, tFileInputPositional, tFileInputProperties, tFileRowCount and tPivotToColumnsDelimited."""

import gzip

from tests.files.cases import check


def check_files(project, component, cases):
    """Each case is a file's content, settings, then the lines expected."""
    for name, (content, *_) in cases.items():
        project.file(name, content)
    step = "- {}: {{file: '@/{}', {}}}\n- tLogRow:".format
    check(project, {name: (step(component, name, case[1]), *case[2:]) for name, case in cases.items()})


def test_full_rows(project):
    text = '\ufeffsep=;\r\n"a,b\r\n\r\n  \r\nlast'
    cases = {
        "plain": (text, "", "sep=;", '"a,b', "  ", "last"),
        "part": (text, "skip: 1, footer: 1, skip_empty: false", '"a,b', "", "  "),
        "packed": (gzip.compress("é~b~c".encode("cp1252")), "row_separator: '~', encoding: cp1252, limit: 2", "é", "b"),
        "typed": ("7\nx\n", "schema: {n: integer}", "7", "! typed, line 2: column n: 'x' is not a number..."),
        "missing": (None, "", "! the file missing does not exist"),
        "optional": (None, "optional: true"),
    }
    check_files(project, "tFileInputFullRow", cases)


def test_positions(project):
    stock = "schema: {code: string, n: integer, name: string}, widths: '3,4,%s'"
    fixed = stock % 5
    cases = {
        "plain": ("A1 0012Iași \nB2   -3     \n", fixed, "A1|12|Iași", "B2|-3|"),
        "edited": (
            "head\nA1 0012Cluj\n\nB2   -3\nC3\nD4    1x       \n",
            fixed + ", skip: 1",
            "A1|12|Cluj",
            "B2|-3|",
            "C3||",
            "D4|1|x",
        ),
        "rest": ("A1 0012 and all the rest\n", stock % "*" + ", trim: false", "A1 |12| and all the rest"),
        "bytes": ("ș10012Cluj \n", fixed + ", units: bytes", "ș1|12|Cluj"),
        "split": ("abș012Cluj \n", fixed + ", units: bytes", "! split, line 1: has a character that lies in two..."),
        "cut": ("A1 00\n", fixed, "! cut, line 1: has 5 characters where `widths` gives 12, so n may be cut short..."),
        "long": ("A1 0012Brașov\n", fixed, "! long, line 1: has 13 characters where `widths` gives 12, so 'v' is..."),
        "ragged": ("A1 01\nA1 0012Brașov\n", fixed + ", ragged: true", "A1|1|", "A1|12|Brașo"),
        "kept": ("A1 00\nB2 00x1\nC3 0001\n", fixed + ", bad_rows: keep", "C3|1|"),
        "computed": ("", stock % "${0}", "! `widths` is '3,4,0', but takes numbers..."),
    }
    check_files(project, "tFileInputPositional", cases)


def test_properties(project):
    ini = "top=1\n[db]\n; note\nHost = a%b\n  port: 1=2\n[DEFAULT]\nx=\n"
    cases = {
        "java": ("\ufeff# note\nb = \\u0219\\\n  x\na:1=2\r\n", "", "b|șx", "a|1=2"),
        "latin": (b"a=\xe9", "encoding: latin-1", "a|é"),
        "undecodable": (b"a=\xe9", "", "! undecodable, line 1: this is not UTF-8 text..."),
        "all.ini": (ini, "", "|top|1", "db|Host|a%b", "db|port|1=2", "DEFAULT|x|"),
        "one": (ini, "format: ini, section: db", "Host|a%b", "port|1=2"),
        "other.ini": (ini, "section: dB", "! other.ini has no section [dB]..."),
        "bad.ini": ("[db]\n\nsecret\n", "", "! bad.ini, line 3: is neither a [section] nor key=value"),
        "twice.ini": ("a=1\na=2\n", "", "! twice.ini, line 2: has a for the second time"),
        "missing": (None, "", "! the file missing does not exist"),
        "optional": (None, "optional: true"),
    }
    check_files(project, "tFileInputProperties", cases)


def test_row_counts(project):
    project.file("a", "h\r\n\r\n1\r\n2;3\r\n\r\n")
    project.file("empty", "")
    project.file("long", "x\n" * 100_000 + "y")
    counts = {"a'": 4, "a', skip_empty: true": 3, "a', row_separator: ;": 2, "empty'": 0, "long'": 100_001}
    step = "- tFileRowCount: {{id: c{0}, file: '@/{1}}}\n- tPython: print(globalMap['c{0}_COUNT'])".format
    cases = {settings: (step(count, settings), str(count)) for settings, count in counts.items()}
    check(project, cases | {"missing": (step("", "b'"), "! the file b does not exist")})


SALES = """- tFixedFlowInput:
    schema: {city: string, month: string, sold: "decimal(4,2)"}
    rows: [["B", "May", 99.5], ["A", "June, late", 2], ["B", "May", 3], ["B", "May", null], [null, null, 1]]
"""
PIVOT = "- tPivotToColumnsDelimited: {{file: {}, group_by: [city], pivot: month, value: sold, function: {}}}\n".format


def test_pivots(project):
    header, others = 'city,May,"June, late",null', ("A,,2.00,", ",,,1.00")
    cells = {"sum": "102.50", "min": "3.00", "max": "99.50", "first": "99.50", "last": "3.00"}
    cases = {name: (SALES + PIVOT("/dev/stdout", name), header, f"B,{cell},,", *others) for name, cell in cells.items()}
    counts = "- tPython: print(globalMap['p_NB_LINE'], globalMap['p_NB_LINE_OUT'])"
    cases["count"] = (SALES + PIVOT("'@/out'", "count, id: p, separator: ;") + counts, "5 3")
    cases["failed"] = (SALES + PIVOT("'@/out'", "sum") + "- tPythonRow: 1 / 0", "! row 1 of ...")
    cases["no rows"] = (SALES + "- tFilterRow: row.sold > 100\n" + PIVOT("/dev/stdout", "sum"), "city")
    check(project, cases)
    assert project.file("out").read_text() == "city;May;June, late;null\nB;2;;\nA;;1;\n;;;1\n"


def test_steps_can_share_standard_output(project):
    write = "- tFileOutputDelimited: /dev/stdout\n"
    rows = '- tFixedFlowInput: {values: {city: "B", month: "May", sold: 2}}\n' + write
    first = ("city,month,sold", "B,May,2")
    cases = {
        "alike": (rows + write, *first, "B,May,2"),
        "totals": (rows + "- tAggregateRow: {columns: {n: count()}}\n" + write, *first, "n", "1"),
        "pivot": (rows + PIVOT("/dev/stdout", "sum"), *first, "city,May", "B,2"),
        "no rows": (rows + "- tFilterColumns: [city]\n- tFilterRow: not row.city\n" + write, *first, "city"),
    }
    check(project, cases)


def test_wrong_settings_are_faults(project):
    steps = {
        "- tFileInputFullRow: {file: a, schema: {a: string, b: string}}\n- tLogRow:\n": "one column",
        "- tFileInputPositional: {file: a, schema: {a: string}, widths: '1,2'}\n- tLogRow:\n": "has 2 fields",
        "- tFileInputProperties: {file: a, section: db}\n- tLogRow:\n": "only an .ini file has sections",
        SALES + PIVOT("a", "sum").replace("value: sold", "value: city"): "sum needs a number",
    }
    faults = project.steps("".join(steps)).faults()
    assert all(text in fault for text, fault in zip(steps.values(), faults, strict=True))
