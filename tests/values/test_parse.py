"""Text to values, by the careful way and by the quick way for whole columns."""

import random
from datetime import date, datetime
from decimal import Decimal

import pytest

from jobgen.runtime.errors import BadValue
from jobgen.runtime.schema import Column
from jobgen.runtime.values.numerals import decimal_marks
from jobgen.runtime.values.parse import ParseOptions, column_parser, parser

TEXT, CODE = Column("c", "string"), Column("c", "string", 3, required=True)
INTEGER, LONG, DOUBLE = Column("c", "integer"), Column("c", "long"), Column("c", "double")
MONEY, DECIMAL = Column("c", "decimal", 10, 2), Column("c", "decimal")
BOOLEAN, DATE, DATETIME = Column("c", "boolean"), Column("c", "date"), Column("c", "datetime")


@pytest.mark.parametrize(
    ("column", "text", "options", "value"),
    [
        (TEXT, "NA", {}, "NA"),
        (TEXT, "007", {}, "007"),
        (TEXT, " A1 ", {}, " A1 "),
        (TEXT, " A1 ", {"trim": ["c"]}, "A1"),
        (TEXT, "", {}, None),
        (TEXT, "", {"keep_empty_text": True}, ""),
        (TEXT, "NULL", {"null_values": ["NULL"]}, None),
        (INTEGER, " 007 ", {}, 7),
        (INTEGER, "\uff0d\uff11\uff12", {}, -12),
        (INTEGER, "+5", {}, 5),
        (INTEGER, "3.0", {}, 3),
        (INTEGER, "1 234 567", {}, 1234567),
        (INTEGER, "1.234", {"decimal_separator": ","}, 1234),
        (INTEGER, "-2147483648", {}, -(2**31)),
        (INTEGER, "-1", {"null_values": ["-1"]}, None),
        (LONG, "9223372036854775807", {}, 2**63 - 1),
        (DOUBLE, "1.234", {}, 1.234),
        (DOUBLE, "1e-3", {}, 0.001),
        (DOUBLE, "12,5", {}, 12.5),
        (DOUBLE, "−12.5", {}, -12.5),
        (MONEY, "1,234.5", {}, Decimal("1234.50")),
        (MONEY, "1.234,5", {}, Decimal("1234.50")),
        (MONEY, "12,34,567.00", {}, Decimal("1234567.00")),
        (MONEY, "1'234.50", {}, Decimal("1234.50")),
        (MONEY, "($5.00)", {}, Decimal("-5.00")),
        (MONEY, "5,00-", {}, Decimal("-5.00")),
        (DECIMAL, "0.10", {}, Decimal("0.10")),
        (BOOLEAN, "Yes", {}, True),
        (BOOLEAN, "0", {}, False),
        (BOOLEAN, "da", {"true_values": ["DA"]}, True),
        (BOOLEAN, "yes", {"true_values": ["true", "1"], "false_values": ["*"]}, False),
        (DATE, "2026-04-03", {}, date(2026, 4, 3)),
        (DATE, "2026/4/3", {}, date(2026, 4, 3)),
        (DATE, "20260403", {}, date(2026, 4, 3)),
        (DATE, "2026-04-03 00:00:00", {}, date(2026, 4, 3)),
        (DATE, "Friday, April 3, 2026", {}, date(2026, 4, 3)),
        (DATE, "3-Apr-2026", {}, date(2026, 4, 3)),
        (DATE, "23.04.2026", {}, date(2026, 4, 23)),
        (DATE, "03/04/2026", {"date_pattern": "MM/dd/yyyy"}, date(2026, 3, 4)),
        (DATETIME, "2026-04-03T10:15:30.123456", {}, datetime(2026, 4, 3, 10, 15, 30, 123456)),
        (DATETIME, "2026-04-03 12:05 am", {}, datetime(2026, 4, 3, 0, 5)),
    ],
)
def test_usual_spellings_are_read(column, text, options, value):
    options = ParseOptions(**options)
    assert repr(parser(column, options)(text)) == repr(value)
    assert repr(list(column_parser(column, options)([text, text]))) == repr([value, value])


@pytest.mark.parametrize(
    ("column", "text", "options", "fault"),
    [
        (CODE, "ABCDE", {}, "has 5 characters, too many for string(3)"),
        (CODE, "", {}, "has no value, but is required"),
        (INTEGER, "2.5", {}, "not a whole number"),
        (INTEGER, "2147483648", {}, "outside the range of integer"),
        (INTEGER, "1_000", {}, "is not a number"),
        (INTEGER, "٣", {}, "is not a number"),
        (INTEGER, "1,234", {}, "set decimal_separator"),
        (INTEGER, "NA", {}, "add it to null_values"),
        (LONG, "1.23457E+11", {}, "may have lost digits"),
        (LONG, "9" * 5000, {}, "outside the range"),
        (DOUBLE, "nan", {}, "is not a number"),
        (DOUBLE, "1e999", {}, "outside the range"),
        (DOUBLE, "9" * 400, {}, "outside the range"),
        (DOUBLE, "1.234", {"presume_point": False}, "is ambiguous"),
        (DOUBLE, "12.5", {"decimal_separator": ","}, "decimal comma"),
        (DOUBLE, "12%", {}, "percentage"),
        (MONEY, "1.2345", {}, "more decimal places"),
        (MONEY, "123456789.00", {}, "too large"),
        (DECIMAL, "1e999999999", {}, "more than 1000 digits"),
        (BOOLEAN, "maybe", {}, "true_values"),
        (DATE, "03/04/2026", {}, "dd/MM/yyyy or MM/dd/yyyy"),
        (DATE, "23/04/26", {}, "has no century"),
        (DATE, "2026-02-30", {}, "exists"),
        (DATE, "2026-W14-5", {}, "usual spelling"),
        (DATE, "2026-04-03 10:00", {}, "time of day"),
        (DATE, "2026-04-03", {"date_pattern": "dd/MM/yyyy"}, "dd/MM/yyyy"),
        (DATETIME, "2026-04-03 10:00:00.1234567", {}, "finer than a microsecond"),
    ],
)
def test_a_value_is_never_changed_to_fit(column, text, options, fault):
    with pytest.raises(BadValue) as error:
        column_parser(column, ParseOptions(**options))([text, text])
    assert fault in error.value.message
    assert error.value.column == "c"


@pytest.mark.parametrize(
    ("texts", "marks"),
    [(["1.234", "12,5"], {","}), (["1,234", "0.5"], {"."}), (["1,234", "7"], set()), (["1,5", "1.5"], {".", ","})],
)
def test_other_values_prove_the_decimal_separator(texts, marks):
    assert decimal_marks([(MONEY, texts)], ParseOptions()) == marks


def outcome(function, argument):
    try:
        return repr(list(function(argument)))
    except BadValue:
        return "refused"


@pytest.mark.parametrize("mark", [None, ".", ","])
@pytest.mark.parametrize("column", [INTEGER, LONG, DOUBLE, Column("c", "float"), MONEY, DECIMAL, DATE, DATETIME])
def test_the_quick_way_agrees_with_the_careful_way(column, mark):
    chance = random.Random(1)
    pieces = ["", "0", "7", "123", "99999", "2147483648", ".", ",", "-", "+", " ", "\n", "_", "e", "|"]
    pieces += [".000", ",000", "1.234", "1,234", "1e-05", "E+20", "e-400", "e999"]
    if column.type.startswith("date"):
        pieces = ["", "2026-04-03", "2026-02-30", "0000-01-01", " 10:15", "T24:00", ":30", ".123", "Z", "|"]
    options = ParseOptions(decimal_separator=mark)
    carefully, quickly = parser(column, options), column_parser(column, options, memo_entries=20)
    for _ in range(1500):
        texts = ["".join(chance.choices(pieces, k=chance.randint(1, 3))) for _ in range(2)]
        assert outcome(quickly, texts) == outcome(lambda each: map(carefully, each), texts), texts
