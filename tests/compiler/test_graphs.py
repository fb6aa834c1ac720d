"""Any shape of flow compiles, and rows take the right way through it."""

import re

THREE = "- tFixedFlowInput: {id: source, rows: [{n: 1}, {n: 2}, {n: 3}]}\n"


def test_each_row_passes_through_the_whole_flow_before_the_next(project):
    project.steps(
        THREE + "- tLogRow: {title: a}\n- tPython: {from: source, code: 'print(-row.n)'}\n- tLogRow: {title: b}"
    )
    assert project.run().lines == [line for n in (1, 2, 3) for line in (f"[a] {n}", f"-{n}", f"[b] {n}")]


def test_a_merge_aligns_columns_by_name_and_keeps_the_order_of_its_inputs(project):
    project.steps("""
    - tFixedFlowInput: {id: a, values: {n: 1, s: "a"}}
    - tFixedFlowInput: {id: b, values: {s: "b", n: 3000000000}}
    - tLogRow: {from: [b, a]}
    """)
    assert project.run().lines == ["b|3000000000", "a|1"]


def test_forty_outputs(project):
    outputs = "".join(f"      o{i}: {{filter: row.n == {i}}}\n" for i in range(40))
    takers = "".join(f"- tLogRow: {{from: m.o{i}, title: o{i}}}\n" for i in range(40))
    project.steps(f"{THREE}- tMap:\n    id: m\n    outputs:\n{outputs}{takers}")
    assert project.run().lines == ["[o1] 1", "[o2] 2", "[o3] 3"]


def test_twenty_five_chained_lookups_with_all_matches(project):
    inputs = "".join(f"- tFixedFlowInput: {{id: l{i}, values: {{n: {i + 1}, next: {i + 2}}}}}\n" for i in range(25))
    keys = ["row.n", *(f"l{i}.next" for i in range(24))]
    lookups = "".join(f"      l{i}: {{match: all, join: inner, keys: {{n: {key}}}}}\n" for i, key in enumerate(keys))
    project.steps(
        f"{inputs}{THREE}- tMap:\n    lookups:\n{lookups}    columns: {{n: row.n, last: l24.next}}\n- tLogRow"
    )
    assert project.run().lines == ["1|26"]


def test_twenty_five_joins_in_a_row(project):
    steps = "".join(
        f"- tFixedFlowInput: {{id: l{i}, rows: [{{n: 2, v{i}: {i}}}]}}\n"
        f"- tJoin: {{lookup: l{i}, join: inner, match: all, keys: {{n: row.n + 0}}, bad_rows: keep}}\n"
        for i in range(25)
    )
    assert project.steps(f"{THREE}{steps}- tLogRow").run().lines == ["|".join(map(str, [2, *range(25)]))]


def test_ten_diamonds_write_each_step_once(project):
    steps, last = THREE, "source"
    for i in range(10):
        steps += f"- tFilterRow: {{id: f{i}, from: {last}, condition: row.n % 2}}\n"
        steps += f"- tMap: {{id: odd{i}, columns: {{n: row.n + 1}}}}\n"
        steps += f"- tMap: {{id: even{i}, from: f{i}.reject, columns: {{n: row.n + 3}}}}\n"
        last = f"[odd{i}, even{i}]"
    project.steps(f"{steps}- tLogRow: {{id: shown, from: {last}}}")
    assert project.run().lines == ["21", "22", "23"]
    assert project.script().count("shown.add(") == 1


def test_a_chain_of_two_hundred_steps(project):
    project.steps(THREE + "- tFilterRow: row.n > 1\n" * 200 + "- tLogRow")
    assert project.run().lines == ["2", "3"]


def test_three_hundred_columns(project):
    values = ", ".join(f"c{i}: {i}" for i in range(300))
    project.steps(f"- tFixedFlowInput: {{values: {{{values}}}}}\n- tPythonRow: output_row.c299 += row.c1\n- tLogRow")
    assert project.run().lines == ["|".join(map(str, [*range(299), 300]))]


def test_awkward_names_clash_with_nothing(project):
    names = [
        "type",
        "class",
        "Shop 1",
        "Shop_1",
        "run",
        "context",
        "row_number",
        "date",
        "print",
        "1st",
        "ﬁ",
        "fi",
        "a'\"b",
    ]
    columns = "".join(f"      {name!r}: {index}\n".replace("\\'", "''") for index, name in enumerate(names))
    project.steps(f"""
- tFixedFlowInput:
    id: print
    values:
{columns}
- tMap:
    id: run
    keep: all
    columns:
      sum: sum(x for x in row.values())
      x: row["Shop 1"] + row.Shop_1 + row["class"] + date(2026, 1, 2).day
- tPythonRow: |
    type = row.type + 100
    output_row.run = type
- tLogRow: {{id: context}}
""")
    assert project.run().lines == ["0|1|2|3|100|5|6|7|8|9|10|11|12|78|8"]


def test_an_action_runs_after_the_flows_above_it(project):
    project.steps(f"""{THREE}
- tPython: print("read", globalMap["source_NB_LINE"])
- tLogRow
- tFixedFlowInput: {{values: {{n: 9}}}}
- tLogRow
""")
    assert project.run().lines == ["1", "2", "3", "read 3", "9"]


def test_rows_go_past_a_step_that_is_disabled_or_whose_condition_is_false(project):
    project.steps(
        f"""{THREE}
- tFilterRow: {{condition: row.n > 2, enabled: false}}
- tFilterRow: {{condition: row.n > 1, if: context.strict, on_ok: [{{tPython: print("filtered")}}]}}
- tLogRow
- tLogRow: {{title: again, if: not context.strict}}
- tFixedFlowInput: {{values: {{n: 7}}, enabled: false}}
- tLogRow
- tFixedFlowInput: {{values: {{n: 8}}, if: context.strict}}
- tLogRow
""",
        variables="strict: boolean",
    )
    assert project.run(strict="true").lines == ["2", "3", "filtered", "8"]
    assert project.run(strict="false").lines == ["1", "[again] 1", "2", "[again] 2", "3", "[again] 3"]


def test_a_total_can_be_looked_up_by_the_rows_that_made_it(project):
    project.steps(f"""{THREE}
- tAggregateRow: {{id: whole, columns: {{total: sum(row.n)}}}}
- tMap: {{from: source, lookups: {{whole: {{}}}}, columns: {{share: 100 * row.n // whole.total}}}}
- tLogRow
""")
    assert project.run().lines == ["16", "33", "50"]


def test_iterations_nest_to_any_depth(project):
    steps = "- tPython: print('deep')"
    for _ in range(22):
        steps = "- tFileList:\n    directory: ${context.dir}\n    on_error: [{tPython: pass}]\n    each:\n" + re.sub(
            "(?m)^", "      ", steps
        )
    project.file("one.txt", "")
    assert project.steps(steps).run().lines == ["deep"]
