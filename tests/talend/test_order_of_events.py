"""What Talend runs before its flow has ended."""

import pytest

from tests.talend.items import Job, imported
from tests.talend.test_same_results import kinds

PASSES, TRIGGER = "order: passes that run during their flow", "order: a trigger that fires during its flow"
COUNT = "globalMap: a count during its own flow"
SQLITE = {"DBNAME": '"a.db"'}


def numbers():
    return Job().context(label="old").rows("tFixedFlowInput_1", "n Integer", [2], [1])


@pytest.mark.parametrize("in_loop", [False, True])
def test_a_trigger_above_a_sort_fires_before_its_rows_go_on(project, in_loop):
    job = numbers().node("tSortRow_1", "n Integer", CRITERIA=[{"COLNAME": "n", "SORT": "num"}])
    job.node("tJavaRow_1", CODE='System.out.println(input_row.n + " of " + context.label);')
    job.node("tJava_1", CODE='context.label = "" + globalMap.get("tFixedFlowInput_1_NB_LINE");')
    job.chain("tFixedFlowInput_1", "tSortRow_1", "tJavaRow_1").link("tFixedFlowInput_1", "tJava_1", "COMPONENT_OK")
    if in_loop:
        job.node("tLoop_1", FROM=1, TO=2).link("tLoop_1", "tFixedFlowInput_1", "ITERATE")
    job.prints("tJava_2", '"end"').link("tLoop_1" if in_loop else "tFixedFlowInput_1", "tJava_2", "SUBJOB_OK")
    imported(project, job)
    assert project.run().lines == ["1 of 2", "2 of 2"] * (1 + in_loop) + ["end"]


@pytest.mark.parametrize(
    ("in_flow", "in_pass", "expected"),
    [
        ("System.out.println(context.label);", 'context.label = "new";', [PASSES]),
        ('Numeric.sequence("s", 1, 1);', 'Numeric.sequence("s", 1, 1);', [PASSES]),
        ('globalMap.get("seen");', 'globalMap.put("seen", 1);', [PASSES]),
        ("", 'System.out.println(globalMap.get("tFixedFlowInput_1_NB_LINE"));', [COUNT]),
        (
            'context.label = "new"; Numeric.sequence("s", 1, 1);',
            'Numeric.sequence("t", 1, context.label.length());',
            [],
        ),
    ],
)
def test_passes_that_feed_back_into_their_flow_are_a_gap(project, in_flow, in_pass, expected):
    job = numbers().node("tJavaRow_1", "n Integer", CODE=f"output_row.n = input_row.n; {in_flow}")
    job.node("tFlowToIterate_1").node("tJava_1", CODE=in_pass).link("tFlowToIterate_1", "tJava_1", "ITERATE")
    job.chain("tFixedFlowInput_1", "tJavaRow_1", "tFlowToIterate_1")
    assert kinds(imported(project, job, ready=False)["Job"]) == expected


@pytest.mark.parametrize(("table", "is_shared"), [("sales", True), ("log", False)])
@pytest.mark.parametrize("kind", [PASSES, TRIGGER])
def test_a_table_that_the_flow_is_still_writing_is_a_gap(project, kind, table, is_shared):
    job = numbers().node("tDBOutput_1", "n Integer", "tSQLiteOutput", TABLE='"sales"', **SQLITE)
    job.node("tDBRow_1", "", "tSQLiteRow", QUERY=f'"delete from {table}"', **SQLITE)
    job.chain("tFixedFlowInput_1", "tDBOutput_1")
    if kind == PASSES:
        job.node("tFlowToIterate_1").chain("tDBOutput_1", "tFlowToIterate_1")
        job.link("tFlowToIterate_1", "tDBRow_1", "ITERATE")
    else:
        job.link("tFixedFlowInput_1", "tDBRow_1", "COMPONENT_OK")
    assert kinds(imported(project, job, ready=False)["Job"]) == [kind] * is_shared


def test_a_trigger_that_prepares_a_later_input_is_a_gap(project):
    job = numbers().rows("tFixedFlowInput_2", "n Integer", ["context.label.length()"]).node("tUnite_1", "n Integer")
    job.link("tFixedFlowInput_1", "tUnite_1", "MERGE").link("tFixedFlowInput_2", "tUnite_1", "MERGE")
    job.node("tJava_1", CODE='context.label = "";').link("tFixedFlowInput_1", "tJava_1", "COMPONENT_OK")
    assert kinds(imported(project, job, ready=False)["Job"]) == [TRIGGER]
