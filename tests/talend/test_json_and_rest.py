"""Imported jobs that build JSON, read it by XPath, and call web services."""

import json

from tests.outside.conftest import web  # noqa: F401
from tests.talend.items import Job, imported, text


def tree(*rows, first=1):
    """Each row is a path, and perhaps a column; `[]` makes the element above it an array."""
    return [
        {"PATH": "class", "COLUMN": "", "VALUE": "array", "ATTRIBUTE": "attri", "ORDER": order}
        if row == "[]"
        else dict(zip(("PATH", "COLUMN"), [*row.split(), ""], strict=False), VALUE="", ATTRIBUTE="branch", ORDER=order)
        for order, row in enumerate(rows, first)
    ]


def paths(**queries):
    return [{"SCHEMA_COLUMN": name, "QUERY": query and text(query)} for name, query in queries.items()]


def kinds(report):
    return {name: [gap["kind"] for gap in job["gaps"]] for name, job in report.items()}


def writing(name, columns, rows, output="json", **settings):
    job = Job(name).rows("tFixedFlowInput_1", columns, *rows).node("tLogRow_1", output)
    job.node("tWriteJSONField_1", output, JSONFIELD="json", **settings)
    return job.chain("tFixedFlowInput_1", "tWriteJSONField_1", "tLogRow_1")


def test_a_json_field_has_the_shapes_that_json_lib_gives(project):
    day = 'TalendDate.parseDate("yyyy-MM-dd", "2024-02-29")'
    rows = [[1, '"é\\"</b>"', day, "1e7", 'new BigDecimal("1.50")'], [2, '"[1,\\"a\\"]"', "null", "null", "null"]]
    root = tree("/r", "/r/name name", "/r/all", "[]", "/r/all/e", "/r/all/e/day day", "/r/all/e/x x", "/r/p p", first=2)
    columns = "id int, name, day Date pattern=dd/MM, x Double, p BigDecimal"
    old = writing("Old", columns, rows, ROOT=root, LOOP=tree("/r/id id"), REMOVE_ROOT=True)
    sales = [['"a"', 1, "true"], ['"a"', 2, "false"], ['"b"', "null", "true"], ['"a"', 3, "true"]]
    settings = {"ROOT": tree("/r", "/r/shop shop"), "QUOTE_ALL_VALUES": False}
    settings |= {"LOOP": tree("/r/sale", "/r/sale/n n", "/r/sale/paid paid", first=3)}
    groups = [{"OUTPUT_COLUMN": "key", "INPUT_COLUMN": "shop"}]
    grouped = writing("Grouped", "shop, n Integer, paid boolean", sales, "key, json", GROUPBYS=groups, **settings)
    fraction = writing("Fraction", "shop, n Double, paid boolean", [], **settings)
    report = imported(project, old, grouped, fraction, ready=False)
    assert kinds(report) == {
        "Old": [],
        "Grouped": [],
        "Fraction": ["tWriteJSONField: an unquoted fraction, or number in an array"],
    }
    assert project.run(job="Old").lines == [
        r'{"id":"1","name":"é\"<\/b>","all":[{"day":"29/02","x":"1.0E7"}],"p":"1.50"}',
        '{"id":"2","name":[1,"a"],"all":[{"day":[],"x":[]}],"p":[]}',
    ]
    assert project.run(job="Grouped").lines == [
        'a|{"r":{"shop":"a","sale":[{"n":1,"paid":true},{"n":2,"paid":false}]}}',
        'b|{"r":{"shop":"b","sale":{"n":[],"paid":true}}}',
        'a|{"r":{"shop":"a","sale":{"n":3,"paid":true}}}',
    ]


def test_json_is_read_by_xpath(project):
    books = [{"title": "a<b", "price": 1.5, "tags": ["x", "y"], "by": {"name": "n"}}, {"title": None, "price": None}]
    shop = {"name": "Lume", "odd name": 1, "goods": {"book": books}}
    columns, reading = "shop, title, price Double, tag, by", {"READ_BY": "XPATH", "LOOP_QUERY": '"/goods/book"'}
    queries = paths(shop="../../name", title="title", price="price", tag="tags", by="by")
    file = text(project.file("shops.json", json.dumps([shop, {"name": "empty", "goods": {"book": []}}])))
    job = Job().node("tFileInputJSON_1", columns, FILENAME=file, MAPPINGXPATH=queries, **reading)
    job.node("tJavaRow_1", CODE='System.out.println(row1.shop + "|" + row1.title + row1.price + row1.tag + row1.by);')
    job.chain("tFileInputJSON_1", "tJavaRow_1")
    bodies = [[1, text(json.dumps(shop))], [2, "null"], [3, '"{\\"a\\": 1}"'], [4, '"no JSON"']]
    for number, mapping in ((1, paths(id="", title="title", unset="")), (2, paths(id="", title="", unset=""))):
        ids = [f"{name}_{number}" for name in ("tFixedFlowInput", "tExtractJSONFields", "tLogRow")]
        job.rows(ids[0], "id int, body", *bodies).node(ids[2], "id int, title, unset").chain(*ids)
        job.node(ids[1], "id int, title, unset", JSONFIELD="body", MAPPING=mapping, **reading)
    above = Job("Above").node("tFileInputJSON_1", "a", FILENAME=file, MAPPINGXPATH=paths(a="../../../a"), **reading)
    assert kinds(imported(project, job, above, ready=False)) == {
        "Job": [],
        "Above": ["setting: tFileInputJSON MAPPINGXPATH"],
    }
    assert project.run().lines == ["Lume|a<b1.5x", "Lume|nullnullnull", "1|a<b|", "1||", "1||", "1||"]


def client(job, url, **settings):
    answer = "statusCode Integer, body Document, string"
    job.node("tRESTClient_1", "body Document, string", URL=url, **{"METHOD": "POST", "ACCEPT_TYPE": "*/*"} | settings)
    job.schema("tRESTClient_1", "RESPONSE", answer).schema("tRESTClient_1", "FAULT", "errorCode Integer, errorMessage")
    return job.node("tLogRow_1", answer).link("tRESTClient_1", "tLogRow_1", "RESPONSE")


def test_requests_give_text_and_faults(project, web):  # noqa: F811
    answers = {"a": "fine", "b": (400, '{"why": "b"}'), "c": (404, ""), "d": (302, "moved", {"Location": "/x"})}
    server = web({"/in": lambda request: answers[request.body], "/file": lambda _: b"\xff\x00"})
    job = Job().rows("tFixedFlowInput_1", "n", *([text(name)] for name in answers)).node("tMap_1")
    job.table("tMap_1", "output", "out", "body Document, string", {"body Document": "", "string": "row1.n"})
    client(job.chain("tFixedFlowInput_1", "tMap_1"), text(f"{server.url}/in"), CONTENT_TYPE="text/plain")
    job.link("tMap_1", "tRESTClient_1", label="out").node("tLogRow_2", "errorCode Integer, errorMessage")
    fields = [{"NAME": '"scope"', "VALUE": '"a b"'}, {"NAME": '"client_secret"', "VALUE": '"stored"'}]
    form = client(
        Job("Form"), text(f"{server.url}/form"), CONTENT_TYPE="application/x-www-form-urlencoded", QUERY=fields
    )
    target = {"DIRECTORY": text(project.file("new")), "FILENAME": '"got.bin"'}
    form.node("tFileFetch_1", URI=text(f"{server.url}/file"), POST=False, **target)
    document = client(Job("Document"), text(server.url), ACCEPT_TYPE="application/xml")
    report = imported(project, job.link("tRESTClient_1", "tLogRow_2", "FAULT"), form, document, ready=False)
    assert {name: set(each) for name, each in kinds(report).items() if each} == {"Document": {"type: Document"}}
    assert project.run().lines == ["200||fine", '400|{"why": "b"}', "404|HTTP 404 Not Found", "302|moved"]
    (secret,) = report["Form"]["passwords"]
    assert project.run(job="Form", env={secret["reference"].removeprefix("env:"): "s&t"}).lines == ["200||ok"]
    assert [(each.target, each.body) for each in server.to("/form")] == [("/form", "scope=a+b&client_secret=s%26t")]
    assert project.file("new/got.bin").read_bytes() == b"\xff\x00"


def test_json_is_read_from_a_url(project, web):  # noqa: F811
    server = web({"/good": lambda _: {"all": [{"n": 1, "b": "x"}, {"n": 2}]}, "/bad": lambda _: {"all": [{"n": "x"}]}})
    reading = {"READ_BY": "JSONPATH", "JSON_LOOP_QUERY": '"$.all[*]"', "MAPPING_JSONPATH": paths(n="n", body="b")}
    job = Job().context(url=f"{server.url}/good").node("tLogRow_1", "n Integer, body")
    job.node("tFileInputJSON_1", "n Integer, body", USEURL=True, URLPATH="context.url", FILENAME='"a"', **reading)
    imported(project, job.chain("tFileInputJSON_1", "tLogRow_1"))
    assert project.run().lines == ["1|x", "2|"]
    failed = project.run(url=f"{server.url}/bad", code=None)
    assert failed.returncode
    assert "integer" in failed.stderr


def test_an_answer_in_json_becomes_a_document(project, web):  # noqa: F811
    answer = '{"a": 1.50, "b": null, "c": "", "d": [], "e": [{"n": 1}, {"n": 2}], "f": "<\\"", "g": {}, "h": 1e-5}'
    server = web({"/good": lambda _: answer, "/list": lambda _: [{"n": 3}], "/bad": lambda _: {"a b": 1}})
    job = client(Job().context(url=f"{server.url}/good"), "context.url", METHOD="GET", ACCEPT_TYPE="application/json")
    job.node("tExtractXMLField_1", "n Integer", XMLFIELD="body", LOOP_QUERY='"/root/*[n]"', MAPPING=paths(n="n"))
    job.node("tLogRow_2", "n Integer").chain("tLogRow_1", "tExtractXMLField_1", "tLogRow_2")
    sending = client(Job("Sending"), text(server.url), METHOD="GET", ACCEPT_TYPE="application/json")
    sending.node("tRESTClient_2", URL=text(server.url), METHOD="POST").chain("tLogRow_1", "tRESTClient_2")
    report = imported(project, job, sending, ready=False)
    assert "type: Document" in kinds(report)["Sending"]
    start = '200|<?xml version="1.0" encoding="UTF-8"?>'
    markup = '<a>1.5</a><b/><c></c><e><n>1</n></e><e><n>2</n></e><f>&lt;"</f><g/><h>1.0E-5</h>'
    assert project.run(job="Job").lines == [start, f"<root>{markup}</root>|", "1", "2"]
    listed = project.run(job="Job", url=f"{server.url}/list")
    assert listed.lines == [start, "<root><root><n>3</n></root></root>|", "3"]
    assert "'a b', which XML cannot have" in project.run(job="Job", url=f"{server.url}/bad", code=1).stderr


def test_json_is_read_without_a_loop(project):
    content = '{"shop": "a/b", "data": [{"name": "c/d", "id": 2.0, "x": [0.50, null]}, {"id": 7}]}'
    columns, mapping = "shop, id Integer, whole", paths(shop="$.shop", id="$.data[*].id", whole="$.data[*]")
    reading = {"READ_BY": "JSONPATH_WITHOUTPUT_LOOP", "FILENAME": text(project.file("in.json", content))}
    job = Job().node("tFileInputJSON_1", columns, MAPPING=mapping, **reading).node("tLogRow_1", columns)
    imported(project, job.chain("tFileInputJSON_1", "tLogRow_1"))
    assert project.run().lines == [r'a/b|2|{"name":"c\/d","x":[0.5,null],"id":2}', '|7|{"id":7}']
