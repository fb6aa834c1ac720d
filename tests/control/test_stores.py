"""Hashes, the buffer, and a child's rows."""

import pytest

SHOPS = """
- tFixedFlowInput:
    id: shops
    schema: {id: integer, city: string, rent: 'decimal(6,2)'}
    rows:
      - [1, "Cluj", 10.5]
      - [2, "Iași", null]
      - [3, "Cluj", 7]
"""


def test_hashes_and_the_buffer_give_rows_to_later_flows(project):
    project.steps(
        SHOPS
        + """
- tHashOutput: {hash: cities, unique_by: [city]}
- tBufferOutput:
- tLoop:
    id: turn
    last: 2
    each:
      - tFixedFlowInput:
          values:
            turn: globalMap["turn_CURRENT_VALUE"]
      - tHashOutput: all_turns
      - tHashOutput: {id: last_turn, append: false}
- tHashInput: all_turns
- tLogRow:
- tHashInput: last_turn
- tLogRow:
- tBufferInput: {schema: {rent: string, id: long}, clear: true}
- tLogRow:
- tBufferInput:
- tLogRow:
""",
        more="postjob:\n  - tHashInput: cities\n  - tLogRow:",
    )
    result = project.run()
    assert result.lines == ["1", "2", "2", "10.50|1", "|2", "7.00|3", "1|Cluj|10.50", "2|Iași|"]
    assert "2 rows, 1 duplicates" in result.stderr


def test_a_failed_flow_leaves_a_hash_as_it_was(project):
    project.steps(
        SHOPS
        + """
- tHashOutput: shops
- tHashInput: {hash: shops, clear: true}
- tHashOutput: {id: again, hash: shops, append: false}
- tDie: {from: again, recovers: true, on_error: [tWarn: undone]}
- tHashInput: shops
- tLogRow:
"""
    )
    assert project.run().lines == ["1|Cluj|10.50", "2|Iași|", "3|Cluj|7.00"]


@pytest.mark.parametrize("optional", [False, True])
def test_reading_before_the_writer_is_a_mistake_unless_optional(project, optional):
    project.steps(
        f"- tHashInput: {{hash: shops, optional: {optional}}}\n- tLogRow:\n"
        "- tLoop: {last: '${context.turns}', each: [fill]}",
        variables="turns: integer",
    )
    job = project.root / "jobdefs/Job.yaml"
    filling = "  fill:" + SHOPS.replace("\n", "\n    ") + "- tHashOutput: shops\nvariables:"
    project.job(job.read_text().replace("variables:", filling))
    assert project.run(turns=0).lines == []
    result = project.run(turns=1, code=0 if optional else 1)
    assert ("tHashInput_1 has read shops before any flow wrote it" in result.stderr) != optional


@pytest.mark.parametrize("independent", ["false", "true"])
def test_a_childs_buffer_comes_out_of_its_call(project, independent):
    project.steps(
        SHOPS + "- tFilterRow: row.city == context.city\n- tBufferOutput:\n- tDie: {if: context.city == 'Iași'}",
        "Child",
        "city: string",
    )
    project.steps(
        f"""
        - tRunJob:
            id: first
            job: Child
            independent: {independent}
            parameters: {{city: Cluj}}
            schema: {{number: long, town: string, rent: decimal}}
        - tLogRow:
        - tFixedFlowInput:
            id: towns
            rows:
              - town: "Iași"
              - town: "Arad"
              - town: "Cluj"
        - tRunJob:
            id: others
            from: towns
            job: Child
            independent: {independent}
            die_on_child_error: false
            parameters:
              city: ${{row.town}}
            schema: {{id: integer}}
        - tLogRow:
        - tPython: print(globalMap["first_NB_LINE"], globalMap["others_NB_LINE"])
        - tRunJob:
            job: Child
            independent: {independent}
            parameters: {{city: Cluj}}
            schema: {{rent: integer}}
        - tLogRow:
        """
    )
    result = project.run(code=1)
    assert result.lines == ["1|Cluj|10.50", "3|Cluj|7.00", "1", "3", "2 2"]
    assert "row 1 of tRunJob_1: column rent: " in result.stderr


def test_a_child_without_a_buffer_has_no_rows_to_give(project):
    project.steps("- tPython: pass", "Child")
    project.steps("- tRunJob: {job: Child, schema: {id: integer}}\n- tLogRow:")
    assert "Child gives no rows, since it has no tBufferOutput" in project.run(code=1).stderr


@pytest.mark.parametrize(
    ("steps", "fault"),
    [
        ("- tHashOutput: shops\n- tHashInput: shop", "Did you mean shops?"),
        ("- tBufferInput:", "the job has no tBufferOutput"),
        ("- tHashOutput: {unique_by: [town]}", "has no column 'town'"),
        ("- tBufferOutput:\n- tBufferInput: {schema: {city: string, nr: integer}}", "no column nr, and city is in"),
        ("- tBufferOutput:\n- tContextDump:\n- tBufferOutput:\n- tBufferInput:", "only some of the steps"),
    ],
)
def test_faults(project, steps, fault):
    (found,) = project.steps(SHOPS + steps).faults()
    assert fault in found


def test_columns_that_stay_text_come_back_as_texts_or_values_beside_those_of_other_writers(project):
    project.file("in.csv", "id,rent,at\n01,10.5,2026-01-31 10:00:00.25\n2,,\n")
    project.steps("""
        - tFileInputDelimited:
            file: ${context.dir}/in.csv
            schema: {id: integer, rent: "decimal(6,2)", at: datetime}
        - tHashOutput: shops
        - tFixedFlowInput:
            schema: {id: integer, rent: "decimal(6,2)", at: datetime}
            rows: [[3, 7, "2026-02-01 00:00:00"]]
        - tHashOutput: shops
        - tHashInput: shops
        - tSortRow: [rent]
        - tLogRow:
        - tHashInput: shops
        - tPythonRow: print(row.id + 1, repr(row.rent), row.at and row.at.microsecond)
        - tHashInput: {hash: shops, schema: {rent: "decimal(8,3)", at: 'datetime "dd/MM"'}}
        - tLogRow:
    """)
    assert project.script().count("as_text=") == 3
    assert project.run().lines == [
        *("2||", "3|7.00|2026-02-01 00:00:00", "1|10.50|2026-01-31 10:00:00.250000"),
        *("2 Decimal('10.50') 250000", "3 None None", "4 Decimal('7.00') 0"),
        *("10.500|31/01", "|", "7.000|01/02"),
    ]
