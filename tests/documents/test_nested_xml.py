"""tAdvancedFileOutputXML."""

ORDERS = "order;shop;item;n\n1;a&b;tea;2\n1;other;<jam>;\n2;;;\n1;c;rye;4\n"
READ = "- tFileInputDelimited: {{file: {}, schema: {{order: integer, shop: string, item: string, n: integer}}}}\n"


def write(file, more=""):
    return f"""\
- tAdvancedFileOutputXML:
    file: {file}
    paths:
      orders/@version: {{text: 1 < 2}}
      orders/order/@id: order
      orders/order/lines/line/@n: n
      orders/order/lines/line/item: item
      orders/shop: shop
    groups: [orders/order]
    loop: orders/order/lines/line
    {more}
"""


def test_rows_are_nested_in_their_groups(project):
    source, whole, part = project.file("in.csv", ORDERS), project.file("whole.xml"), project.file("part.xml")
    project.steps(READ.format(source) + write(whole) + write(part, "split_every: 3\n    nulls: empty"))
    project.run()
    written = """\
<?xml version="1.0" encoding="UTF-8"?>
<orders version="1 &lt; 2">
  <order id="1">
    <lines>
      <line n="2">
        <item>tea</item>
      </line>
      <line>
        <item>&lt;jam&gt;</item>
      </line>
    </lines>
  </order>
  <order id="2"/>
  <order id="1">
    <lines>
      <line n="4">
        <item>rye</item>
      </line>
    </lines>
  </order>
  <shop>a&amp;b</shop>
</orders>
"""
    assert whole.read_text() == written
    first, second = ("".join(each.read_text().split()) for each in sorted(part.parent.glob("part*")))
    assert first.endswith('<orderid="2"><lines><line><item/></line></lines></order><shop>a&amp;b</shop></orders>')
    assert second.endswith(
        '"><orderid="1"><lines><linen="4"><item>rye</item></line></lines></order><shop>c</shop></orders>'
    )
    source.write_text(ORDERS + "3;;\a;\n")
    assert "which XML cannot hold" in project.run(code=1).stderr
    assert whole.read_text() == written
    source.write_text(ORDERS.partition("\n")[0])
    project.run()
    assert whole.read_text().splitlines()[1:] == ["<orders/>"]


def test_a_tree_that_is_no_document_is_refused(project):
    faults = {
        "paths: {a/b: n}, loop: a": "`loop` must be an element",
        "paths: {a/b: n}, loop: a/c": "`loop` must be an element",
        "paths: {a/b: n, a/c: n}, loop: a/b, groups: [a/c]": "a/c is not an element between",
        "paths: {a/b: n, z/c: n}, loop: a/b": "one root",
        "paths: {a/b: n, a/b/c: n}, loop: a/b": "cannot hold text too",
        "paths: {a/b: n, a/1 x: n}, loop: a/b": "cannot be a name in XML",
        "paths: {a/b: nn}, loop: a/b": "nn",
    }
    for settings, message in faults.items():
        project.steps(READ.format("in.csv") + f"- tAdvancedFileOutputXML: {{file: out.xml, {settings}}}")
        assert message in str(project.faults())
