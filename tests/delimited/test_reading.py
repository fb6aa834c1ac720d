"""Delimited files as people save them, read by generated jobs."""

import gzip

import pytest

from tests.files.cases import check

SALES = "{id: integer key, city: string, sold: date, price: 'decimal(10,2)'}"
CLEAN = "id,city,sold,price\n1,Iași,2026-04-23,1234.50\n2,Cluj,2026-05-01,\n"
ROWS = ["1|Iași|2026-04-23|1234.50", "2|Cluj|2026-05-01|"]
SAME = {
    "clean": CLEAN,
    **{f"separator {ord(each)}": CLEAN.replace(",", each) for each in ";\t|"},
    "padded": CLEAN.replace(",", ", "),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled ends": CLEAN.replace("\n", "\r\r\n"),
    "unended": CLEAN[:-1],
    "mark": "\ufeff" + CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "declared": "sep=;\n" + CLEAN.replace(",", ";"),
    "titled": "Sales; all shops\n\nprinted today,,,\n" + CLEAN,
    "gaps": CLEAN.replace("\n", "\n\n,,,\n \n"),
    "trailing": CLEAN.replace("\n", ",,\n"),
    "trailing below": "id,city,sold,price\n1,Iași,2026-04-23,1234.50,\n2,Cluj,2026-05-01,,\n",
    "renamed": ' PRICE ,Note,"City",S_old,ID\n1234.50,"a,\nb",Iași,2026-04-23,1\n,,Cluj,2026-05-01,2\n',
    "continental": "id;city;sold;price\n 001;Iași;23.04.2026;1.234,50\n2 ;Cluj;1 May 2026; \n",
    "american": 'id,city,sold,price\n1.0,Iași,"April 23, 2026","$1,234.50"\n2,Cluj,2026/5/1 00:00:00,""\n',
}
PAIR = "{a: string, b: string}"


def reading(project, name, content, schema, settings="", then="- tLogRow:"):
    project.file(name, content)
    return f"- tFileInputDelimited: {{file: '@/{name}', schema: {schema}, {settings}}}\n{then}"


def check_files(project, cases):
    """Each case is a file's content, a schema, settings, then the lines expected."""
    check(project, {name: (reading(project, name, *case[:3]), *case[3:]) for name, case in cases.items()})


def test_with_only_a_schema_they_give_the_same_rows(project):
    check_files(project, {name: (content, SALES, "", *ROWS) for name, content in SAME.items()})


SETTINGS = {
    "long separator": ('a::b\nx:y::"p::q"\n', PAIR, "separator: '::'", "x:y|p::q"),
    "row separator": ("a,b~1,x\ny~", PAIR, "row_separator: '~'", "1|x", "y"),
    "escape": ('a,b\n"x\\"y",z\n', PAIR, "escape: \\", 'x"y|z'),
    "no quotes": ('a,b\n"x,y"\n', PAIR, "quote: none", '"x|y"'),
    "line break": ('a,b\n"x\ny","say ""hi"""\n', PAIR, "", "x", 'y|say "hi"'),
    "stray quote": ('id,item\n1,pipe 3"\n2,bolt\n', "{id: integer, item: string}", "", '1|pipe 3"', "2|bolt"),
    "stray quote unread": ('id,item\n1,pipe 3"\n2,bolt\n', "{id: integer}", "", "1", "2"),
    "text stays": ("a,b\nNA, 007 \n", PAIR, "", "NA| 007 "),
    "trim and nulls": ("a,b\n NA , x \n", PAIR, "trim: [a], null_values: [NA]", "| x "),
    "positions": ("t\n\n1;2\n3;4\n5;6\ntotal\n", PAIR, "header: none, skip: 2, footer: 1", "1|2", "3|4", "5|6"),
    "limit": ("a,b\n1,2\n3,4\n5\n", PAIR, "limit: '${1 + 1}'", "1|2", "3|4"),
    "ragged": ("a,b\n1\n2,3,4\n", PAIR, "ragged: true", "1|", "2|3"),
    "empty kept": ("a,b\n\n1,2\n", PAIR, "empty_rows: keep", "|", "1|2"),
    "empty stops": ("a,b\n1,2\n\nnotes\n", PAIR, "empty_rows: stop", "1|2"),
    "windows": ("a,b\né,€\n".encode("cp1252"), PAIR, "encoding: windows-1252", "é|€"),
    "utf-16": ("a\tb\r\né\t😀\r\n".encode("utf-16"), PAIR, "encoding: utf-16", "é|😀"),
    "keys": (
        '# x\nsep=;\npw=a="b\n',
        PAIR,
        "header: none, separator: '=', comment: '#', last_takes_rest: true",
        "sep|;",
        'pw|a="b',
    ),
    "skipped declaration": ("sep=;\nx;y\n1;2\n", PAIR, "header: none, skip: 2", "1|2"),
    "pattern": ("d\n03/04/2026\n", "{d: date}", "date_pattern: dd/MM/yyyy", "2026-04-03"),
    "booleans": ("b\nYES\n0\nda\n", "{b: boolean}", "true_values: [yes, da]", "true", "false", "true"),
    "decimal comma": ("n\n1.234\n", "{n: integer}", "decimal_separator: ','", "1234"),
    "only a header": ("a,b\n", PAIR, ""),
    "optional and missing": (None, PAIR, "optional: true"),
    "optional and empty": ("", PAIR, "optional: true"),
}
ERRORS = {
    "missing": (None, PAIR, "", "! the file missing does not exist"),
    "empty": ("", PAIR, "", "! empty is empty: it has not even a header..."),
    "column": ("a,c\n1,2\n", PAIR, "", "! column, line 1: the header lacks the column b; it has 'a', 'c'..."),
    "twice": ("a,b,b\n", PAIR, "", "! twice, line 1: the header has b more than once..."),
    "headless": ("1,2\n", PAIR, "", "! headless, line 1: no header names the columns a, b..."),
    "bytes": (b"a,b\n1,2\n\xe9,3\n", PAIR, "", "! bytes, line 3: is not utf-8 text (it has the bytes E9); set `enc..."),
    "book": (b"PK\x03\x04\xff\xff", PAIR, "", "! book, line 1: is not text, but a workbook or a zip..."),
    "cut": (gzip.compress(b"a,b\n1,2\n")[:-6], PAIR, "", "! cannot read cut: it is damaged or cut short..."),
    "long": ("a;b\n A1 ;Ana\nB2;Ion;extra\n", PAIR, "", " A1 |Ana", "! long, line 3: has 3 fields where 2 are exp..."),
    "short": ("a,b\n1\n", PAIR, "", "! short, line 2: has 1 field where 2 are expected; set `ragged`..."),
    "open": ('a,b\n"x,y\n1,2\n', PAIR, "", "! open, line 2: field 1 opens a quote that does not close..."),
    "day": ("d\n03/04/2026\n", "{d: date}", "", "! day, line 2: column d: '03/04/2026' ..."),
    "strict": ("d\n30/02/2026\n", "{d: date}", "date_pattern: dd/MM/yyyy", "! strict, line 2: column d: '30/02/20..."),
    "number": ('n\n"1,234"\n', "{n: double}", "", "! number, line 2: column n: '1,234' is ambiguous: set decimal_s..."),
    "round": ("n\n0.125\n", "{n: 'decimal(5,2)'}", "", "! round, line 2: column n: ..."),
    "size": ("a\nabcd\n", "{a: string(3)}", "", "! size, line 2: column a: 'abcd' ..."),
    "key": ("a,b\n,1\n", "{a: string key}", "", "! key, line 2: column a: has no value, but is a key"),
    "total": ("n\n1\nTotal\n", "{n: long}", "", "1", "! total, line 3: column n: 'Total' is not a number; to leave..."),
    "either": ("1;2,3\n", PAIR, "header: none", "! the fields of either could be separated by..."),
}


@pytest.mark.parametrize("cases", [SETTINGS, ERRORS], ids=["settings", "errors"])
def test_settings_and_errors(project, cases):
    check_files(project, cases)


def test_bad_rows_are_rejected_at_their_turn_or_kept(project):
    content, schema = "id,country\n1,NA\nx,RO\n\n2,\n3,a,b\n", "{id: integer, country: string}"
    show = """
- tPythonRow: print(repr(row.id), repr(row.country))
- tPythonRow: {from: a.reject, code: "print(repr(row.id), row.errorMessage[:22])"}
- tPython: print(*(globalMap["a_NB_LINE" + name] for name in ("", "_REJECTED", "_EMPTY")))"""
    lines = ["1 'NA'", "'x' column id: 'x' is not ", "2 None", "'3' has 3 fields where 2 a", "4 2 1"]
    cases = {
        "reject": (reading(project, "a", content, schema, "id: a", show), *lines),
        "keep": (reading(project, "b", content, schema, "bad_rows: keep"), "1|NA", "2|"),
    }
    check(project, cases)
    (kept,) = project.state.rglob("kept/*.csv")
    assert [line[:4] for line in kept.read_text().splitlines()[1:]] == ["x,RO", "3,a,"]
    assert "b, line 6" in kept.read_text()


@pytest.mark.parametrize("row", ["{},x", '{},"x"'])
def test_empty_lines_all_through_a_file_are_counted(project, row):
    content = "\r\r\n".join(["a,b", *map(row.format, range(30_000)), "last,x"])
    steps = reading(project, "a", content, "{a: integer}", "id: a, bad_rows: keep", "- tFileOutputDelimited: '@/b'")
    check(project, {"doubled": (steps + "\n- tPython: print(globalMap['a_NB_LINE_EMPTY'])", "30001")})
    assert project.file("b").read_text().split() == ["a", *map(str, range(30_000))]
    assert "a, line 60003" in next(project.state.rglob("kept/*.csv")).read_text()


def test_a_row_may_be_long_but_not_endless(project):
    piece = "x" * 999 + "\n"
    files = {
        "fits": 'a,b\n"' + piece * 2000 + '",1\n',
        "line": "a,b\n" + "x" * 70_000_000,
        "quote": 'a,b\n"' + piece * 70_000,
    }
    show = "- tPythonRow: print(len(row.a))"
    steps = {
        name: reading(project, name, gzip.compress(text.encode(), 1), PAIR, then=show) for name, text in files.items()
    }
    cases = {
        "fits": (steps["fits"], "2000000"),
        "line": (steps["line"], "! line, line 2: is longer than 32,000,000 characters, the limit..."),
        "quote": (steps["quote"], "! quote, line 2: has a quote that is still open after 32,000,000 characters..."),
    }
    check(project, cases)


WRONG_SETTINGS = {
    'separator: ""': "a separator cannot be empty",
    r"separator: '\t'": r'write "\t" in double quotes',
    "separator: '\"'": "since it holds the quote",
    "quote: ab": "takes one character",
    "quote: none, escape: x": "`escape` is for quoted fields",
    "encoding: utf-9": "is not an encoding",
    "date_pattern: YYYY-mm-DD": "YYYY",
    "trim: [c]": "'c'",
    "decimal_separator: ',', thousands_separator: ','": "the decimal separator is ',' too",
    "true_values: [x], false_values: [X]": "is in `true_values` too",
    "skip: -1": "at least 0",
}


def test_wrong_settings_are_faults(project):
    project.steps("\n".join(reading(project, "a", None, PAIR, settings) for settings in WRONG_SETTINGS))
    for fault, expected in zip(project.faults(), WRONG_SETTINGS.values(), strict=True):
        assert expected in fault


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-16"])
def test_a_byte_order_mark_that_contradicts_the_encoding_is_refused(project, saved_as):
    project.steps("""
        - tFileInputDelimited: {file: "${context.dir}/in.csv", schema: {a: string}, header: none, encoding: iso-8859-15}
        - tLogRow
    """)
    project.file("in.csv", "\ufeffé\n".encode(saved_as))
    result = project.run(code=1)
    assert f"byte-order mark of {saved_as}, so it is not iso-8859-15; set `encoding: {saved_as}`" in result.stderr
    assert not result.stdout


def test_bad_values_that_repeat_are_each_rejected_at_their_turn(project):
    project.steps("""
        - tFileInputDelimited: {id: rows, file: "${context.dir}/in.csv", schema: {n: integer, code: string(2)}}
        - tLogRow:
        - tLogRow: {from: rows.reject}
    """)
    rows = [
        ("N/A" if n % 7 == 0 else f"x{n}" if n % 11 == 0 else n, "long" if n % 5 == 0 else "ok") for n in range(20_000)
    ]
    project.file("in.csv", "n,code\n" + "".join(f"{n},{code}\n" for n, code in rows))
    lines = project.run().lines
    for (n, code), line in zip(rows, lines, strict=True):
        fault = f"||column n: '{n}'" if isinstance(n, str) else "||column code: 'long'" if code == "long" else ""
        assert line.startswith(f"{n}|{code}{fault}") and (fault or line.count("|") == 1)
