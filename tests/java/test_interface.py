"""What the importer gets: readable Python, settings, SQL, routine modules, and gaps in place of guesses."""

from dataclasses import replace

import pytest

from jobgen.talend import java
from tests.java import snippets

COLUMNS = {"name": "String", "n": "Integer", "id": "int", "rate": "Float", "day": "Date", "class": "String"}
ENVIRONMENT = java.Environment(
    rows={"row1": java.Row("row", COLUMNS), "row2": java.Row("shops", COLUMNS, optional=True)},
    context={"dir": "String", "year": "Integer", "ratio": "Double", "pass": "String"},
    global_types={"tFileList_1_NB_FILE": "Integer"},
    renamed_keys={"tFileList_1_NB_FILE": "files_NB_FILE"},
    routines=java.routines(snippets.ROUTINES),
    imports="import com.google.re2j.Pattern; import static java.lang.Math.*;",
)


@pytest.mark.parametrize(
    ("source", "python", "type"),
    [
        ("row1.id + 1", "row.id + 1", "int"),
        ("row1.id / 2.0", "row.id / 2.0", "double"),
        ("row1.id % 2 == 0", "row.id % 2 == 0", "boolean"),
        ("row1.name.length() / 2", "len(row.name) // 2", "int"),
        ('!"a".equals(row1.name)', 'row.name != "a"', "boolean"),
        ('row1.id == 1 || row1.id == 2 || row1.id == 5', 'row.id in (1, 2, 5)', "boolean"),
        ('row1.name == null ? "" : row1.name + "!"', '"" if row.name is None else f"{row.name}!"', "String"),
        ('row1.name + " " + row1.n', 'Java.concat(row.name, " ", row.n)', "String"),
        ('row1.name.replaceAll("\\\\.", ",")', 'row.name.replace(".", ",")', "String"),
        ("context.pass; // why", 'context["pass"]', "String"),
        ("row2.id + abs(row1.id)", "(shops.id or 0) + abs(row.id)", "int"),
        ("row1.n == row2.n", "Java.identical(row.n, shops.n)", "boolean"),
        ('globalMap.get("tFileList_1_NB_FILE")', 'globalMap["files_NB_FILE"]', "Integer"),
        ('new SimpleDateFormat("yy").format(new Date(0))', 'TalendDate.formatDate("yy", Java.Date(0))', "String"),
        ("jobName", "job.name", "String"),
    ],
)  # fmt: skip
def test_python_is_plain_where_the_types_allow(source, python, type):
    assert java.expression(source, ENVIRONMENT) == java.Expression(python, type)


def test_a_value_takes_its_columns_type():
    cases = [("row1.id", "double"), ("1", "double"), ("", "int"), (" ", "String"), ("row1.id * row1.n", "Integer")]
    assert [java.expression(source, ENVIRONMENT, type).python for source, type in cases] == [
        "float(row.id)", "1.0", "0", "None", "row.id * row.n",
    ]  # fmt: skip


def test_a_hash_wraps_round_even_in_a_column():
    assert java.expression("row1.name.hashCode() * 31", ENVIRONMENT, "int").python == (
        "Java.toInt(Java.hashCode(row.name) * 31)"
    )


def test_a_pattern_that_followed_the_locale_is_noted():
    environment = replace(ENVIRONMENT, usage=java.Usage())
    patterns = ['"%.2f", 1.5', '"%d", 1', 'java.util.Locale.US, "%.1f", 1.5']
    java.statements("".join(f"String.format({each});" for each in patterns), environment)
    java.statements(
        """TalendDate.formatDate("MMM", row1.day); TalendDate.formatDate("d 'Week'", row1.day);""", environment
    )
    assert sorted(note.split()[2] for note in environment.usage.notes) == ['"%.2f"', '"MMM"']


def test_a_null_raises_where_the_error_is_caught():
    environment = replace(ENVIRONMENT, catches_errors=True)
    assert java.condition("row1.n > 1", environment) == "Java.required(row.n) > 1"


@pytest.mark.parametrize(
    ("source", "kind", "detail"),
    [
        ('int n = row1.name == "a" ? 1 : 0;', "== on text", 'row1.name == "a"'),
        ("boolean b = row1.day == row2.day;", "== on objects", "row1.day == row2.day"),
        ("String s = row1.id;", "types do not match", None),
        ("int n = (1;", "syntax error", "int n = (1;"),
        ("System.out.println(row1.nme);", "no such column", "row1.nme"),
        ("context.folder = null;", "no such context variable", "context.folder"),
        ("total++;", "unknown name", "total"),
        ("System.exit(0);", "System.exit", "System.exit(0)"),
        ('Pattern.compile("a");', "class Pattern", 'Pattern.compile("a")'),
        ("Object o = new java.sql.Time(0);", "class Time", "new java.sql.Time(0)"),
        ('row1.name.matches("[a-z&&[^b]]");', "regular expression", None),
        ('String.format("%tc", row1.day);', "format", None),
        ('new java.text.DecimalFormat("0.0E0");', "number pattern", None),
        ("new java.util.Random(1);", "new Random", None),
        ("row1.day.setTime(0);", "Date.setTime", None),
        ('String s = "" + new int[1];', "int[] as text", None),
        ("Object o = (Runnable) () -> {};", "class Runnable", None),
        ("for (;;) { switch (row1.id) { case 1: if (true) break; continue; } }", "continue", "continue;"),
        ("a: for (;;) continue a;", "labeled statement", None),
        ("continue;", "continue", "continue;"),
        ('try { new java.io.FileReader("a"); } catch (RuntimeException e) { }', "catch RuntimeException", None),
        ('globalMap.put("day", java.time.LocalDate.now());', "LocalDate as an Object", None),
        ('java.time.format.DateTimeFormatter.ofPattern("yyyy[-MM]");', "date pattern", None),
        ('java.util.TimeZone.getTimeZone("EST");', "time zone", None),
        (
            'TalendDate.formatDate("HH", TalendDate.parseDate("HH Z", row1.name));',
            "a date that keeps its time zone",
            None,
        ),
        ("Mathematical.LN(2);", "Mathematical.LN", None),
        ('row1.name.replaceAll("(?iu)é", "");', "regular expression", None),
        ("int[] a = {1}; int i = 0; a[i++] = i;", "assignment inside an expression", None),
        ("byte[] b = row1.name.getBytes(); b[0] = 1;", "assignment", None),
        ("java.util.Arrays.asList(new int[1]);", "Arrays.asList", None),
        ("java.util.Arrays.asList(BigDecimal.ONE).contains(BigDecimal.TEN);", "BigDecimal as a key", None),
        ("Stream.of(DayOfWeek.MONDAY).sorted();", "sorting DayOfWeek", None),
        ("Date d = new java.sql.Date(0);", "java.sql.Date as a Date", None),
        ("Object o = true ? new java.sql.Timestamp(0) : row1.day;", "java.sql.Timestamp as a Date", None),
        ('String.format("%s", new java.sql.Timestamp(0));', "java.sql.Timestamp as text", None),
        ('globalMap.put("days", Arrays.asList(LocalDate.now()));', "List as an Object", None),
        ("for (Object each : new HashMap<String, String>().entrySet());", "Map.Entry as an Object", None),
        ("Stream<String> s = Stream.of(row1.name);", "stream in a variable", None),
        ("boolean b = Optional.ofNullable(row1.name) == null;", "Optional == null", None),
        ("Optional.of(1).map(n -> Optional.ofNullable(row1.name));", "Optional in an Optional", None),
        ("Stream.of(1, 1).filter(new HashSet<Integer>()::add);", "method reference", None),
        ("Set<List<String>> s = new HashSet<>();", "List as a key", None),
        ("Stream.of(BigDecimal.ONE).collect(Collectors.toSet());", "BigDecimal as a key", None),
        ('Map m = new HashMap(); var keys = m.keySet(); m.put("a", 1);', "a view of a collection that changes", None),
        (
            "Map<String, Long> m = null; for (Map.Entry<String, Long> e : m.entrySet()) "
            "{ m.put(e.getKey(), 0L); e.getValue(); }",
            "a view of a collection that changes",
            None,
        ),
        ("Iterator<Integer> i = null; int[] a = {1}; a[i.next()] /= 2;", "assignment", None),
        ("row1.name.chars().map(c -> { c++; return c; });", "lambda with statements", None),
        ("row1.name.chars().forEach(c -> { return; });", "return", None),
        ('globalMap.get("tFileList_" + row1.id + "_NB_FILE");', "computed key of a step's value", None),
        ("int n = " + "(" * 600 + "-(" * 600 + "row1.id" + ")" * 1200 + ";", "too deeply nested", None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_has_no_exact_translation_is_a_gap(source, kind, detail):
    with pytest.raises(java.Gap) as caught:
        java.statements(source, ENVIRONMENT)
    assert caught.value.kind == f"java: {kind}"
    assert detail in (None, caught.value.detail)


def test_constants():
    sources = ['"a" + 1 + 2.0', "60 * 60", "-1.5", "!true", "null", " ", "'\\t'"]
    assert list(map(java.constant, sources)) == ["a12.0", 3600, -1.5, False, None, None, "\t"]
    with pytest.raises(java.Gap, match="not a constant"):
        java.constant("context.dir", ENVIRONMENT)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ('context.dir + "/" + (context.year + 1) + ".csv"', "${context.dir}/${context.year + 1}.csv"),
        ('"C:\\\\in" + 1 + "${x}"', "C:\\in1$${x}"),
        ('"$" + context.ratio', '${"$"}${Java.text(context.ratio)}'),
        ("null", ""),
    ],
)
def test_settings(source, text):
    assert java.setting(source, ENVIRONMENT) == text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("select 1\r\nfrom t where n >= <context.year>", "select 1\nfrom t where n >= ${context.year}"),
        ("insert into t values (<row1.id>, '<row1.id>')", "insert into t values (${row.id}, '${str(row.id)}')"),
        ("select 1 where a like '%<context.dir>%'", "select 1 where a like '%${Java.text(context.dir)}%'"),
        ("select 1 from <context.dir>", "select 1 from ${raw(context.dir)}"),
        ("select 1 from t<row1.id> order by <row1.id>", "select 1 from t${raw(row.id)} order by ${raw(row.id)}"),
        ('drop \\"<context.dir>\\".`t<row1.id>`', 'drop ${ident(context.dir)}.${ident(f"t{row.id}")}'),
        ("select '<Labels.quoted(jobName)>'", """select ${raw(Java.concat("'", Labels.quoted(job.name), "'"))}"""),
        ("select date '<jobName>'", "select date ${raw(f\"'{job.name}'\")}"),
        ("select 1 where a in ('<jobName>')", "select 1 where a in (${raw(f\"'{job.name}'\")})"),
        ("select 1; create view v as select 1 = <row1.id>", "select 1; create view v as select 1 = ${raw(row.id)}"),
        ("select 1 where a = '<jobName.replace(\"'\", \"''\")>'",
         "select 1 where a = ${raw(\"'\" + job.name.replace(\"'\", \"''\") + \"'\")}"),
    ],
)  # fmt: skip
def test_sql(source, text):
    joined = '"' + source.replace(">=", "\1").replace("<", '" + ').replace(">", ' + "').replace("\1", ">=") + '"'
    assert java.sql(joined, ENVIRONMENT) == text


def test_double_quotes_in_sql_depend_on_the_database():
    source = '"select \\"" + jobName + "\\" where n = ?"'
    assert [java.sql(source, ENVIRONMENT, dialect, ["row1.n"]) for dialect in ("mysql", "postgresql")] == [
        "select '${job.name}' where n = ${row.n}",
        "select ${ident(job.name)} where n = ${row.n}",
    ]


def test_statements_keep_the_authors_comments_but_not_studios():
    source = """//Code generated according to input schema and output schema
        String foo = "bar";
        /* Count
         * them */
        int sum = 0; // so far

        for (int i = 0; i <= row1.id; i++) sum += i;
    """
    assert java.statements(source, ENVIRONMENT) == (
        "# Count\n# them\nsum_ = 0  # so far\n\nfor i in range(row.id + 1):\n    sum_ += i\n"
    )
    assert java.statements('// nothing\nString foo = "bar";', ENVIRONMENT) == ""


def test_a_flex_loop_spans_its_parts():
    parts = java.flex("int n = 0; for (int i = 1; i < 9; i *= 2) {", "row1.id = n++;", "} n--;", ENVIRONMENT)
    assert parts.depth == 1
    assert (parts.start, parts.main) == ("n = 0\ni = 1\nwhile i < 9:\n", "row.id = (n := n + 1) - 1\n")
    assert parts.end == "    i = Java.toInt(i * 2)\nn -= 1\n"
    with pytest.raises(java.Gap, match="main part"):
        java.flex("while (true) {", "} while (true) {", "}", ENVIRONMENT)


def test_a_method_with_a_gap_spoils_only_its_callers():
    tools, labels = ENVIRONMENT.routines["Tools"], ENVIRONMENT.routines["Labels"]
    assert {name: gap.kind for name, gap in (tools.gaps | labels.gaps).items()} == {
        "connected()": "java: class Connection",
        "streamed": "java: List.parallelStream",
        "anyStreamed": "java: List.parallelStream",
        "hasItems": "java: List.parallelStream",
    }
    assert 'def pad(text, width):\n    """Pads with zeros."""' in tools.python
    assert java.expression('Labels.quoted("a")', ENVIRONMENT).python == 'Labels.quoted("a")'
    with pytest.raises(java.Gap, match=r"Labels.hasItems: in the routine Tools.streamed: items.parallelStream"):
        java.expression("Labels.hasItems(null)", ENVIRONMENT)


def test_routines_that_cannot_be_modules():
    half = "class Half { static int a() { return 1; } static int b() { return 1 +; } }"
    made = java.routines({"json": "class json {}", "Empty": "<xml/>", "Half": half})
    assert {name: list(routine.gaps) for name, routine in made.items()} == {"json": [""], "Empty": [""], "Half": ["b"]}


@pytest.mark.parametrize(
    ("rest", "kind"),
    [
        ("extends Thread { int n; }", "extends"),
        ("{ public boolean equals(Object other) { return true; } }", "a class with its own equals"),
        ("{ java.net.Socket socket; }", "class Socket"),
        ('{ public String toString() { System.exit(1); return ""; } }', "System.exit"),
    ],
)
def test_classes_that_can_have_no_instance(rest, kind):
    environment = java.Environment(routines=java.routines({"Thing": f"class Thing {rest}"}))
    with pytest.raises(java.Gap) as caught:
        java.expression("new Thing()", environment)
    assert caught.value.kind == f"java: {kind}"
