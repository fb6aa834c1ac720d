"""A column that stays text gives what parsing and formatting it would, and refuses the same fields."""

from hypothesis import given, settings
from hypothesis import strategies as st

from jobgen.runtime.errors import BadValue
from jobgen.runtime.schema import Column
from jobgen.runtime.values.format import formatter
from jobgen.runtime.values.parse import ParseOptions, column_parser, parser
from jobgen.runtime.values.spelled import column_speller

NUMBERS = [("integer",), ("long",), ("double",), ("decimal",), ("decimal", 3), ("decimal", 2, 2), ("decimal", 6, 3)]
OPTIONS = [{}, {"decimal_separator": "."}, {"decimal_separator": ","}, {"null_values": ["-1", "0", "2020-01-01"]}]
number_texts = st.from_regex(r"-?[019]{0,3}([.,][019]{0,4})?|-?[29]{8,20}(\.[019]{1,9})?|1\n2| 1|\+1", fullmatch=True)
date_texts = st.from_regex(r"202[01]-[01][12]-[023][019]([ T][02][034]:[06]0:[06]0(\.[01]{3})?)?|", fullmatch=True)
patterned_texts = st.from_regex(
    r"[0239][019]/[01][12]/[02]02[01]( [02][034]:[06]0)?|1/1/2020|01-01-2020", fullmatch=True
)
PATTERNS = ["dd/MM/yyyy", "MM/dd/yyyy HH:mm", "lenient:dd/MM/yyyy", "dd/MM/yyyy HH:mm", "d/M/yyyy"]
cases = st.one_of(
    st.tuples(st.sampled_from(NUMBERS), number_texts),
    st.tuples(st.sampled_from([("date",), ("datetime",)]), date_texts),
)


def outcome(function):
    try:
        return function()
    except BadValue as error:
        return error.message


@settings(max_examples=600, deadline=None, derandomize=True)
@given(cases, st.sampled_from(OPTIONS), st.booleans())
def test_it_equals_parsing_and_formatting(case, spelling, required):
    kind, text = case
    compare(Column("c", *kind, required=required), text, ParseOptions(**spelling))


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.sampled_from(["date", "datetime"]), st.sampled_from(PATTERNS), patterned_texts, st.booleans())
def test_patterns_give_what_they_do_for_one_value(kind, pattern, text, is_own):
    column = Column("c", kind, pattern=pattern if is_own else None)
    compare(column, text, ParseOptions(date_pattern=None if is_own else pattern))


def compare(column, text, options):
    spell = column_speller(column, options, column_parser(column, options), 1)

    def the_long_way():
        value = parser(column, options)(text)
        return [None if value is None else formatter(column)(value)] * 100

    for _ in ("met", "remembered"):
        assert outcome(lambda: list(spell([text] * 100))) == outcome(the_long_way)


def test_a_column_stays_text_through_a_sort_unless_it_is_compared(project):
    project.steps("""
        - tFileInputDelimited:
            file: ${context.dir}/in.csv
            schema: {key: integer, later: integer, rate: double, at: datetime}
        - tSortRow: [key]
        - tFilterRow: row.later > 9
        - tFileOutputDelimited: ${context.dir}/out.csv
        - tFileOutputJSON: {file: "${context.dir}/out.json", lines: true}
    """)
    project.file("in.csv", "key,later,rate,at\n10,10,1.50,\n9,11,,2024-01-02 03:04\n8,9,2,\n")
    project.run()
    assert 'spare(as_text=["rate"])' in project.script()
    assert project.file("out.csv").read_text().splitlines()[1:] == ["9,11,,2024-01-02 03:04:00", "10,10,1.5,"]
    assert project.file("out.json").read_text().splitlines() == [
        '{"key":9,"later":11,"rate":null,"at":"2024-01-02T03:04:00"}',
        '{"key":10,"later":10,"rate":1.5,"at":null}',
    ]


def test_columns_that_no_step_needs_are_still_checked_and_respelled(project):
    project.steps("""
        - tFileInputDelimited:
            file: ${context.dir}/in.csv
            schema: {id: integer, price: "decimal(6,2)", day: date, count: integer, unread: integer}
        - tFilterRow: row.count > 0
        - tFilterColumns: {keep: [id, price, day]}
        - tFileOutputDelimited: {file: "${context.dir}/out.csv", null_text: "-"}
    """)
    plain = "id,price,day,count,unread\n" + "1,2.50,2024-02-29,1,5\n" * 200
    project.file("in.csv", plain + "007,2.5,,1,5\n")
    project.run()
    assert 'spare(unread=["unread"], as_text=["id", "price", "day"])' in project.script()
    assert project.file("out.csv").read_text().splitlines()[-2:] == ["1,2.50,2024-02-29", "7,2.50,-"]
    for column, row in {"unread": "1,2.50,,1,x", "price": "1,2.505,,0,5", "day": "1,2.50,2023-02-29,0,5"}.items():
        project.file("in.csv", f"{plain}{row}\n")
        error = project.run(code=1).stderr
        assert "line 202" in error and f"column {column}" in error
