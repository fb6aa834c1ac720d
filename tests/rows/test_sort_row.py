import random
from decimal import Decimal
from functools import cmp_to_key

from tests.rows.flows import check_faults, check_flows, source, steps

ROWS = source("name: string; n: integer", '"b", 1', '"B", null', "null, 2", '"a", 1', '"Z", 10')


def test_orders(project):
    def by(keys, rows=ROWS):
        return steps(rows, f"- tSortRow: {keys}")

    odd = source("x: string", '"\\uff21"', '"😀"')
    check_flows(
        project,
        {
            "text": (by("[name]"), ["|2", "B|", "Z|10", "a|1", "b|1"]),
            "stable when descending": (by("[n desc]"), ["Z|10", "|2", "b|1", "a|1", "B|"]),
            "two keys": (by("[n nulls last, name]"), ["a|1", "b|1", "|2", "Z|10", "B|"]),
            "ignore case": (by("[name ignore case DESC nulls first]"), ["|2", "Z|10", "b|1", "B|", "a|1"]),
            "as text": (by("[n as text]"), ["B|", "b|1", "a|1", "Z|10", "|2"]),
            "as number": (by("[x as number]", source("x: string", '"10"', '"9.5"', '""')), ["", "9.5", "10"]),
            "decimals": (
                by("[x]", source("x: decimal(15,2)", "9999999999999.99", "9999999999999.98", "null", "-1")),
                ["", "-1.00", "9999999999999.98", "9999999999999.99"],
            ),
            "switched off": (by("{by: [name], if: 1 > 2}", source("name: string", '"b"', '"a"')), ["b", "a"]),
            "code points": (by("[x]", odd), ["\uff21", "😀"]),
            "as Talend": (by("{by: [x], utf16_order: true}", odd), ["😀", "\uff21"]),
            "no rows": (by("[x]", source("x: string")), []),
            "two sources": (
                steps(source("x: long", "3", "1", id="a"), source("x: long", "2", id="b"))
                + "- tSortRow: {from: [a, b], by: [x]}",
                ["1", "2", "3"],
            ),
        },
    )


def test_rows_that_wait_on_disk_come_back_in_the_same_order(project):
    pick = random.Random(1).choice
    amounts = [None, *(Decimal(cents) / 4 for cents in range(40))]
    rows = [(n, pick(amounts), pick([None, "2026-01-31", "2025-12-01"])) for n in range(12_000)]
    line = "{0};{1};{2}\n".format
    lines = [line(*("" if value is None else value for value in row)) for row in rows]
    project.file("in.csv", "id;amount;day;one\n" + "".join(lines).replace("\n", ";1\n"))
    project.steps(
        """
        - tFileInputDelimited:
            file: ${context.dir}/in.csv
            schema: {id: integer, amount: decimal, day: date, one: string}
        - tPythonRow:
            add: {note: string}
            code: output_row.note = "x" * 3000
        - tSortRow:
            by: [amount desc, day]
            memory_mb: ${context.memory}
            temp_dir: ${context.dir}
        - tFilterColumns: {drop: [note, one]}
        - tLogRow: {separator: ";"}
    """,
        variables="memory: integer",
        more="prejob:\n  - tPython: from jobgen.runtime.rowwork import sorting; sorting._FAN_IN = 2",
    )

    def compare(one, other):
        mine, theirs = ((-(-1 if row[1] is None else row[1]), row[2] or "") for row in (one, other))
        return (mine > theirs) - (mine < theirs)

    expected = [lines[row[0]].rstrip() for row in sorted(rows, key=cmp_to_key(compare))]
    assert project.run(memory=1).lines == expected == project.run(memory=1000).lines
    assert [path.name for path in project.folder.iterdir()] == ["in.csv"]


def test_numbers_and_dates_that_stay_text_sort_by_value(project):
    project.file(
        "in.csv", "amount,day\n10,2026-01-02\n9.5,2026-01-31\n,2026-01-01\n-2,2026-01-31\n9.50,0999-12-01\n9.5,\n"
    )
    project.steps("""
        - tFileInputDelimited:
            file: ${context.dir}/in.csv
            schema: {amount: "decimal(4,2)", day: date}
        - tSortRow: [amount, day desc]
        - tLogRow
    """)
    assert 'as_text=["amount", "day"]' in project.script()
    expected = ["|2026-01-01", "-2.00|2026-01-31", "9.50|2026-01-31", "9.50|0999-12-01", "9.50|", "10.00|2026-01-02"]
    assert project.run().lines == expected


def test_a_failure_after_the_sort_names_the_row_in_its_source(project):
    result = project.steps(steps(ROWS, "- tSortRow: [name desc]\n- tPythonRow: print(row.n + 1)")).run(code=1)
    assert "row 2 of tFixedFlowInput_1" in result.stderr


def test_faults(project):
    check_faults(
        project,
        ROWS,
        {
            "- tSortRow: [nmae desc]": "Did you mean name?",
            "- tSortRow: [n ignore case]": "n is integer, which has no case",
            "- tSortRow: []": "cannot be empty",
        },
    )
