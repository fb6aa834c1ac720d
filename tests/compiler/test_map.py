import pytest

INPUTS = """
- tFixedFlowInput:
    id: regions
    schema: {city: string, region: string, rate: "decimal(3,2)"}
    rows:
      - ["Cluj", "West", 0.10]
      - ["Iasi", "East", 0.20]
      - ["Iasi", "Moldova", 0.30]
      - [null, "Nowhere", 0.40]
- tFixedFlowInput:
    id: sales
    schema: {id: integer, city: string, amount: "decimal(6,2)"}
    rows:
      - [1, "Cluj", 10]
      - [2, "Iasi", 200]
      - [3, "Arad", 30]
      - [4, null, null]
"""


def joined(project, options):
    return project.steps(f"""{INPUTS}
- tMap:
    lookups:
      regions: {{keys: {{city: row.city}}, {options}}}
    columns: {{id: row.id, region: regions.region}}
- tLogRow
""").run()


@pytest.mark.parametrize(
    ("options", "rows", "warning"),
    [
        ("join: left", "1|West 2|Moldova 3| 4|", "1 row whose key came before"),
        ("match: first", "1|West 2|East 3| 4|", None),
        ("match: last, match_null_keys: true", "1|West 2|Moldova 3| 4|Nowhere", None),
        ("match: all", "1|West 2|East 2|Moldova 3| 4|", None),
        ("match: all, join: inner", "1|West 2|East 2|Moldova", "2 rows had no match"),
        ("match: all, filter: regions.rate > 0.2", "1| 2|Moldova 3| 4|", None),
        ("match: all, filter: regions.rate > 0.2, failed_matches: miss", "1| 2| 2|Moldova 3| 4|", None),
        ("match: all, filter: regions.rate > 0.2, failed_matches: drop", "2|Moldova 3| 4|", None),
        ("match: first, filter: regions.rate < 0.2", "1|West 2| 3| 4|", None),
    ],
)
def test_joins(project, options, rows, warning):
    result = joined(project, options)
    assert result.lines == rows.split()
    assert warning in result.stderr if warning else "WARN" not in result.stderr


def test_outputs_variables_and_both_kinds_of_reject(project):
    project.steps(f"""{INPUTS}
- tMap:
    id: m
    lookups:
      regions: {{keys: {{city: row.city}}, join: inner, match: first}}
    variables:
      n: Numeric.sequence("s", 1, 1)
      tax: row.amount * regions.rate
    outputs:
      large:
        filter: var.tax > 5
        keep: [id]
        columns:
          gross decimal(8,2): row.amount * 1.1 + var.tax
      even: {{filter: row.id % 2 == 0, drop: [amount]}}
      small: {{takes: rejects, columns: {{tax: var.tax}}}}
      unknown: {{takes: lookup_misses, keep: all, columns: {{n: var.n, city: regions.region}}}}
- tLogRow: {{from: m.large, title: large}}
- tLogRow: {{from: m.even, title: even}}
- tLogRow: {{from: m.small, title: small}}
- tLogRow: {{from: m.unknown, title: unknown}}
- tPython: print(globalMap["m_NB_LINE_MISSED"])
""")
    expected = ["[small] 1.0000", "[large] 2|260.00", "[even] 2|Iasi", "[unknown] 3||30.00|3", "[unknown] 4|||4", "2"]
    assert project.run().lines == expected


def test_a_row_that_fails_reaches_no_other_output(project):
    project.steps(f"""{INPUTS}
- tMap:
    id: m
    outputs:
      copy: {{keep: [id]}}
      doubled: {{columns: {{twice: row.amount * 2}}}}
- tLogRow: {{from: m.copy}}
- tLogRow: {{from: m.doubled}}
- tLogRow: {{from: m.errors}}
""")
    *good, bad = project.run().lines
    assert good == ["1", "20.00", "2", "400.00", "3", "60.00"]
    assert bad.startswith("4||||column twice: row.amount is null")


def test_a_failure_names_step_line_row_and_column(project):
    project.steps(INPUTS + "- tMap:\n    columns:\n      id: row.id\n      small decimal(4,2): row.amount\n- tLogRow")
    error = "Job failed in tMap_1 (jobdefs/Job.yaml:22): row 2 of sales: column small: 200.00 is too large"
    assert error in project.run(code=1).stderr


def test_chained_lookups_a_cross_join_and_computed_keys(project):
    project.steps(f"""{INPUTS}
- tFixedFlowInput: {{id: heads, rows: [{{region: "WEST", n: 1, head: "w1"}}, {{region: "WEST", n: 2, head: "w2"}}]}}
- tFixedFlowInput: {{id: two, rows: [{{n: 1}}, {{n: 2}}]}}
- tMap:
    from: sales
    filter: row.id < 4
    lookups:
      regions: {{keys: {{city: row.city}}, join: inner, match: last}}
      copies: {{from: two}}
      heads:
        keys: {{region: regions.region.upper(), n: copies.n}}
    columns:
      id: row.id
      head: heads.head if heads else "none"
- tLogRow
""")
    assert project.run().lines == ["1|w1", "1|w2", "2|none", "2|none"]


def test_a_lookup_is_read_again_for_each_row(project):
    project.steps(f"""{INPUTS}
- tFixedFlowInput:
    id: parts
    repeat: ${{globalMap["count"]}}
    values:
      n: Numeric.sequence(str(globalMap["count"]), 1, 1)
- tFilterRow: {{id: odd, condition: row.n % 2}}
- tMap:
    from: sales
    lookups:
      odd:
        reload: {{count: row.id}}
    columns: {{id: row.id, n: odd.n}}
- tLogRow
""")
    assert project.run().lines == ["1|1", "2|1", "3|1", "3|3", "4|1", "4|3"]


def test_one_input_feeds_both_a_step_and_its_lookup(project):
    project.steps("""
    - tFixedFlowInput: {id: staff, rows: [{id: 1, boss: 3}, {id: 2, boss: 1}, {id: 3, boss: 0}]}
    - tMap:
        from: staff
        lookups:
          boss: {from: staff, keys: {id: row.boss}}
        columns: {id: row.id, above: 6 // boss.boss}
    - tLogRow
    """)
    result = project.run(code=1)
    assert "row 1 of staff: column above: division by zero" in result.stderr


def test_join(project):
    project.steps(f"""{INPUTS}
- tJoin: {{id: j, lookup: regions, join: inner, match: first, keys: {{city: row.city}}}}
- tLogRow
- tLogRow: {{from: j.reject, title: none}}
""")
    assert project.run().lines == [
        "1|Cluj|10.00|West|0.10",
        "2|Iasi|200.00|East|0.20",
        "[none] 3|Arad|30.00",
        "[none] 4||",
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("lookups: {regions: {keys: {city: row.id}}}", "this is integer, which never equals regions.city"),
        ("lookups: {regions: {keys: {cty: row.city}}}", "regions has no column 'cty'. Did you mean city?"),
        ("lookups: {regions: {failed_matches: miss}}", "`failed_matches` needs `filter` and `match: all`"),
        ("lookups: {region: {}}", "there is no step 'region'. Did you mean regions?"),
        ("outputs: {a: {takes: lookup_misses}}", "a would get no row"),
        ("outputs: {a: {}}", "no step takes this output"),
        ("columns: {n integer: row.city}", "this is string, but n is integer"),
        ("schema: {id: integer, other: string}", "the input has no other"),
    ],
)
def test_faults(project, settings, message):
    (fault,) = project.steps(f"{INPUTS}- tMap: {{{settings}}}").faults()
    assert message in fault


@pytest.mark.parametrize(
    ("first", "second", "rows", "is_chain"),
    [
        ('row.city == "Cluj"', 'row.city in ("Iasi", "Arad")', "a|1 b|2 b|3 rest|4", True),
        ("1 == row.id", "row.id == 4", "a|1 rest|2 rest|3 b|4", True),
        ('row.city == "Cluj"', 'row.city in ("Cluj", "Arad")', "a|1 b|1 rest|2 b|3 rest|4", False),
        ("row.id == 1", "row.id == True", "a|1 b|1 rest|2 rest|3 rest|4", False),
        ("row.id == 1", "row.amount == 10", "a|1 b|1 rest|2 rest|3 rest|4", False),
        ("row.id == 1", 'row.id == int("1")', "a|1 b|1 rest|2 rest|3 rest|4", False),
    ],
)
def test_filters_that_exclude_each_other_become_one_chain(project, first, second, rows, is_chain):
    project.steps(f"""{INPUTS[INPUTS.rindex("- tFixedFlowInput") :]}
- tMap:
    id: m
    from: sales
    outputs:
      a:
        filter: {first}
        columns: {{to: "a", id: row.id}}
      b:
        filter: {second}
        columns: {{to: "b", id: row.id}}
      rest: {{takes: rejects, columns: {{to: "rest", id: row.id}}}}
- tLogRow: {{from: m.a}}
- tLogRow: {{from: m.b}}
- tLogRow: {{from: m.rest}}
""")
    assert project.run().lines == rows.split()
    assert ("elif " in project.script()) == is_chain


def test_null_keys_need_keys(project):
    project.steps(f"{INPUTS}\n- tMap:\n    lookups:\n      regions: {{match_null_keys: true}}\n- tLogRow")
    (fault,) = project.faults()
    assert fault.endswith("regions has no `keys`, so leave this out")
