"""The settings that an imported job has, where they do not apply."""

from tests.excel.books import write_book

TALEND = "header: none, merged_cells: first, schema: {a: string}"


def test_a_setting_that_does_not_apply_is_a_fault(project):
    project.steps("""
        - tFileInputExcel: {id: a, file: a.xls, talend_mode: xls, schema: {a: string}}
        - tFileInputExcel: {id: b, file: a.xls, date_texts: {n: yyyy}, schema: {a: string, n: integer}}
        - tFileInputDelimited: {id: c, file: a.csv, java_escapes: true, schema: {a: string}}
        - tAggregateRow: {group_by: [a], by_scale: true}
    """)
    faults = str(project.faults())
    for words in "needs `header: none`", "the string columns", "needs an `escape`", "is for a decimal":
        assert words in faults


def test_a_mode_refuses_the_other_format(project):
    xls, xlsx = (project.file(name) for name in ("a.xls", "a.xlsx"))
    for path in xls, xlsx:
        write_book(path, {"A": [["x"]]})
    project.steps(
        f"""
        - tFileInputExcel: {{id: old, file: "${{context.old}}", talend_mode: xls, {TALEND}}}
        - tFileInputExcel: {{id: new, file: "${{context.new}}", talend_mode: event, {TALEND}}}
        """,
        variables="old: string\nnew: string",
    )
    project.run(old=xls, new=xlsx)
    assert "is not an xls workbook" in project.run(code=1, old=xlsx, new=xlsx).stderr
    assert "is not an xlsx workbook" in project.run(code=1, old=xls, new=xls).stderr
