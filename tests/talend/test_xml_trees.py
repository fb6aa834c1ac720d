"""An imported tAdvancedFileOutputXML. The expected text is what dom4j writes for the same tree."""

from tests.talend.items import Job, imported, text
from tests.talend.test_same_results import kinds

COLUMNS = "id int, note, price BigDecimal precision=8, n Double"
ROWS = [
    [1, text(" é 'a' \"b\"\t<&>\r\n"), 'new BigDecimal("0")', "1e7"],
    [1, '""', "null", "null"],
    [2, "null", "null", "null"],
    [3, '"<![CDATA[<]]>"', 'new BigDecimal("1.5")', "null"],
]


def table(*rows):
    return [dict(zip(("PATH", "COLUMN", "VALUE", "ATTRIBUTE", "ORDER"), row.split(","), strict=True)) for row in rows]


def writing(name, file, rows=ROWS, root=(), **values):
    tree = {
        "ROOT": table("/all,,,main,1", *root, "/all/head,,,branch,2", "/all/foot,,the end,branch,11"),
        "GROUP": table("/all/order,,,main,3", "/all/order/lines,,,main,4", "/all/order/id,id,,branch,10"),
        "LOOP": table(
            "/all/order/lines/line,,,main,5",
            "note,note,,attri,6",
            "/all/order/lines/line/note,note,,branch,7",
            "/all/order/lines/line/price,price,,branch,8",
            "n,n,,attri,9",
        ),
    }
    settings = {"FILENAME": text(file), "GENERATION_MODE": "Dom4j", "ENCODING": '"ISO-8859-15"', **tree, **values}
    job = Job(name).rows("tFixedFlowInput_1", COLUMNS, *rows).node("tAdvancedFileOutputXML_1", COLUMNS, **settings)
    return job.link("tFixedFlowInput_1", "tAdvancedFileOutputXML_1")


WRITTEN = """\
<?xml version="1.0" encoding="ISO-8859-15"?>

<all>
  <head/>
  <order>
    <lines>
      <line note=" é 'a' &quot;b&quot;\t&lt;&amp;&gt;\r\n">
        <note> é 'a' "b"\t&lt;&amp;&gt;\r\n</note>
        <price n="1.0E7">0E-8</price>
      </line>
      <line note="">
        <note></note>
        <price/>
      </line>
    </lines>
    <id>1</id>
  </order>
  <order>
    <lines>
      <line>
        <note/>
        <price/>
      </line>
    </lines>
    <id>2</id>
  </order>
  <order>
    <lines>
      <line note="&lt;![CDATA[&lt;]]&gt;">
        <note><![CDATA[<]]></note>
        <price>1.50000000</price>
      </line>
    </lines>
    <id>3</id>
  </order>
  <foot>the end</foot>
</all>
"""


def test_a_tree_is_written_as_by_talend(project, tmp_path):
    report = imported(
        project,
        writing("Job", tmp_path / "all.xml", CREATE_EMPTY_ELEMENT=True),
        writing("Sparse", tmp_path / "sparse.xml", ROWS[2:3]),
        writing("Merging", "x.xml", MERGE=True),
        writing("Spaced", "x.xml", root=["x,,urn:x,ns,1"]),
        ready=False,
    )
    assert kinds(report["Merging"]) == ["setting: tAdvancedFileOutputXML MERGE"]
    assert kinds(report["Spaced"]) == ["tAdvancedFileOutputXML: a namespace"]
    project.run(job="Job")
    assert (tmp_path / "all.xml").read_bytes() == WRITTEN.encode("iso-8859-15")
    project.run(job="Sparse")
    sparse = ["", "<all>", "  <order>", "    <id>2</id>", "  </order>", "  <foot>the end</foot>", "</all>"]
    assert (tmp_path / "sparse.xml").read_text().splitlines()[1:] == sparse
