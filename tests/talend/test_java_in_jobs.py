"""Java whose meaning depends on the job around it."""

from tests.talend.items import Job, imported, text


def comparing(job, source, literal="a"):
    job.node("tMap_1").table("tMap_1", "input", "row1").node("tLogRow_1", "same Boolean")
    job.table("tMap_1", "output", "out", "same Boolean", {"same Boolean": f'row1.code == "{literal}"'})
    return job.chain(source, "tMap_1").link("tMap_1", "tLogRow_1", label="out")


def test_text_that_was_read_is_never_the_same_object_as_a_literal(project):
    project.file("codes.csv").write_text("a\nb\n")
    job = Job().node("tFileInputDelimited_1", "code", FILENAME=text(str(project.file("codes.csv"))))
    comparing(job, "tFileInputDelimited_1")
    assert any("compares text with ==" in note for note in imported(project, job)["Job"]["notes"])
    assert project.run().lines == ["false", "false"]


def test_text_from_elsewhere_may_be_a_literal(project):
    job = Job().rows("tFixedFlowInput_1", "code", ['"a"'])
    comparing(job, "tFixedFlowInput_1")
    assert [gap["kind"] for gap in imported(project, job, ready=False)["Job"]["gaps"]] == ["java: == on text"]


def test_a_boolean_cell_may_be_read_as_javas_own_literal(project):
    job = Job().node("tFileInputDelimited_1", "code", FILENAME=text("codes.csv"))
    comparing(job, "tFileInputDelimited_1", "true")
    assert [gap["kind"] for gap in imported(project, job, ready=False)["Job"]["gaps"]] == ["java: == on text"]


def test_a_null_that_throws_in_a_routine_of_a_tmap_that_goes_on_leaves_its_row_out(project):
    routine = 'public class Codes { public static boolean isX(String code) { return code.equals("x"); } }'
    job = Job().rows("tFixedFlowInput_1", "code", ["null"], ['"x"']).node("tMap_1", DIE_ON_ERROR=False)
    job.table("tMap_1", "output", "out", "b Boolean", {"b Boolean": "Codes.isX(main.code)"})
    job.node("tLogRow_1", "b Boolean").link("tFixedFlowInput_1", "tMap_1", label="main")
    imported(project, job.link("tMap_1", "tLogRow_1", label="out"), files={"code/routines/Codes_0.1.item": routine})
    assert project.run().lines == ["true"]


def test_a_file_lists_own_variable(project):
    project.file("in/a.txt").parent.mkdir()
    project.file("in/a.txt").touch()
    job = Job().node("tFileList_1", DIRECTORY=text(str(project.file("in"))))
    job.prints("tJava_1", 'currentFilePath_tFileList_1.endsWith("a.txt")')
    imported(project, job.link("tFileList_1", "tJava_1", "ITERATE"))
    assert project.run().lines == ["true"]
