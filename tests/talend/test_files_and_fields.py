"""Imported fixed-width fields, small file components, and children that cannot be called."""

from tests.talend.items import Job, imported, text


def test_fixed_width_fields_are_read_and_written(project):
    source = text(project.file("in.log", "\nhead 0\nab 12345678 x\nnothing\ncd 123\nef 1\n"))
    reading = {"FILENAME": source, "REGEX": text(r"(\w+) (\d+)"), "HEADER": 1, "REMOVE_EMPTY_ROW": True}
    job = Job().node("tFileInputRegex_1", "code, digits", **reading)
    columns = "code, a Integer, b, c"
    job.node("tExtractPositionalFields_1", columns, FIELD="digits", PATTERN='"3,2,*"')
    job.node("tJavaRow_1", columns, CODE="System.out.println(row2.code + row2.a + row2.b + row2.c);")
    job.chain("tFileInputRegex_1", "tExtractPositionalFields_1", "tJavaRow_1")
    rows = [['"abcdef"', 7, 'new BigDecimal("1.255")', '"ab"'], ["null", 12345, "null", '"abcdefg"']]
    columns = "name, n int, price BigDecimal precision=2, tail"
    layouts = [(4, "' '", "'L'", "'L'"), (3, "'0'", "'R'", "'A'"), (7, "'*'", "'C'", "'A'"), (5, "' '", "'L'", "'R'")]
    formats = [dict(zip(("SIZE", "PADDING_CHAR", "ALIGN", "KEEP"), each, strict=True)) for each in layouts]
    target = {"FILENAME": text(project.file("out.txt")), "INCLUDEHEADER": True, "APPEND": True}
    job.rows("tFixedFlowInput_1", columns, *rows).node("tFileOutputPositional_1", columns, FORMATS=formats, **target)
    imported(project, job.chain("tFixedFlowInput_1", "tFileOutputPositional_1"))
    project.run()
    assert project.run().lines == ["ab12345678", "cd123null", "ef1nullnull"]
    assert (
        project.file("out.txt").read_text()
        == "name00n*price*tail \n" + "abcd007*1.26**ab   \n    12345*******cdefg\n" * 2
    )


def test_files_are_made_compared_and_read_whole(project):
    one, other = text(project.file("one", "a\r\né\r\n")), text(project.file("other", "a\né"))
    names = {"TEMPLATE": '"t_XXXX"', "SUFFIX": '".txt"', "USE_DEFAULT_DIR": False}
    job = Job().node("tCreateTemporaryFile_1", DIRECTORY=text(project.file("tmp")), **names)
    job.node(
        "tCreateTemporaryFile_2",
        DIRECTORY=text(project.file("kept")),
        **names,
        USE_PREFIX=True,
        PREFIX='"p_"',
        REMOVE=False,
    )
    job.node("tFileExist_1", FILE_NAME='(String) globalMap.get("tCreateTemporaryFile_1_FILEPATH")')
    job.prints("tJava_1", 'globalMap.get("tFileExist_1_EXISTS")')
    both = {"FILE": one, "FILE_REF": other, "DIFFER_MESSAGE": '"differ"', "NO_DIFFER_MESSAGE": '"same"'}
    job.node("tFileCompare_1", COMPARISON_MODE="TEXT_CMP", **both)
    job.prints("tJava_2", 'globalMap.get("tFileCompare_1_DIFFERENCE")')
    result = "job, component, differ Integer, message"
    job.node("tFileCompare_2", result, COMPARISON_MODE="BINARY_CMP", PRINT=False, **both).node("tLogRow_1", result)
    job.node("tFileInputRaw_1", "content Object", FILENAME=one, AS_STRING=True, ENCODING='"UTF-8"')
    job.node("tFileOutputRaw_1", "content Object", FILENAME=text(project.file("new/copy")), ENCODING='"ISO-8859-1"')
    job.node("tInfiniteLoop_1", WAIT_MS=1).prints("tJava_3", 'globalMap.get("tInfiniteLoop_1_CURRENT_ITERATION")')
    job.node("tDie_1", MESSAGE='"enough"').link("tInfiniteLoop_1", "tJava_3", "ITERATE")
    job.link(
        "tJava_3", "tDie_1", "RUN_IF", CONDITION='(Integer) globalMap.get("tInfiniteLoop_1_CURRENT_ITERATION") > 1'
    )
    imported(project, job.chain("tFileCompare_2", "tLogRow_1").chain("tFileInputRaw_1", "tFileOutputRaw_1"))
    assert project.run(code=4).lines == ["true", "same", "true", "Job|tFileCompare_2|1|differ", "1", "2"]
    assert project.file("new/copy").read_bytes() == b"a\r\n\xe9\r\n"
    assert not list(project.file("tmp").iterdir())
    assert len(list(project.file("kept").glob("p_[0-9]*.txt"))) == 1


def test_an_xml_map_without_a_document_is_a_map(project):
    job = Job().rows("tFixedFlowInput_1", "n int", [1], [5]).node("tXMLMap_1", KEEP_ORDER_FOR_DOCUMENT=True)
    job.table("tXMLMap_1", "input", "row1").table("tXMLMap_1", "var", "Var", entries={"half Integer": "row1.n / 2"})
    only = {"expressionFilter": "row1.n > 1", "activateExpressionFilter": "true"}
    job.table("tXMLMap_1", "output", "out", "half Integer", {"half Integer": "Var.half"}, **only)
    tags = {"inputTables": "inputTrees", "outputTables": "outputTrees", "mapperTableEntries": "nodes"}
    for each in job.root.iter():
        each.tag = tags.get(each.tag, each.tag)
    job.node("tLogRow_1", "half Integer").chain("tFixedFlowInput_1", "tXMLMap_1")
    imported(project, job.link("tXMLMap_1", "tLogRow_1", label="out"))
    assert project.run().lines == ["2"]


def test_a_child_that_cannot_be_called_names_the_cause(project):
    job, binned, merged = Job(), Job("Binned"), Job("Merged")
    for number, child in enumerate(("Binned", "Merged", "Absent", ""), 1):
        job.node(f"tRunJob_{number}", PROCESS=child, PROCESS__PROCESS_TYPE_PROCESS=child and f"_{child}")
    binned.state["deleted"] = "true"
    states = '\n<<<<<<< HEAD\n<ItemState deleted="true"/>\n=======\n<ItemState/>\n>>>>>>> other\n'
    nodes = '\n<<<<<<< HEAD\n<node componentName="tSleep"/>\n=======\n>>>>>>> other\n'
    files = {
        "process/Merged_0.1.properties": f'<XMI><Property id="_Merged" label="Merged"/>{states}</XMI>',
        "process/Merged_0.1.item": f"<ProcessType>{nodes}</ProcessType>",
    }
    report = imported(project, job, binned, merged, files=files, ready=False)
    assert [(gap["kind"].removeprefix("child job: "), gap["detail"]) for gap in report["Job"]["gaps"]] == [
        ("in the recycle bin", "Binned"),
        ("not in the project", "Absent"),
        ("none is chosen", "tRunJob_4"),
        ("needs work", "Merged"),
    ]
    assert [gap["detail"] for gap in report["Merged"]["gaps"]] == ["it holds the conflicts of an unfinished merge"]
