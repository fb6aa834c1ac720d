"""tFileInputJSON and tExtractJSONFields."""

import gzip
import json
import random
from io import BytesIO

import pytest

from jobgen.runtime.documents.json_rows import JsonRows
from jobgen.runtime.errors import JobError
from jobgen.runtime.schema import Column
from tests.documents.jobs import assert_faults, extract, failures, libraries, read, step

INPUT = "tFileInputJSON"
ORDERS = """{"skipped": [{"a": "]}"}], "orders": [
  {"id": 1, "to": {"city": "Iași"}, "tags": ["a", "b"], "lines": [{"sku": "x", "price": 12.10}, {"sku": "y"}]},
  {"id": 2, "to": null, "tags": ["c"], "lines": []},
  {"id": 3, "lines": [{"sku": "z", "price": 0.10}]}
], "shop name": "Cluj"}"""
SKU = {"sku": "string"}


def texts(**paths):
    return {"schema": dict.fromkeys(paths, "string"), "paths": paths}


def test_loops_and_paths(project):
    orders, nested, rooted, indexed, single, limited = read(
        project,
        INPUT,
        ORDERS,
        {"loop": "$.orders[*]", **texts(id="@.id", city="to.city", to="['to']", tag="tags[-1]")},
        {"loop": "$.orders[*].lines[*]", **texts(id="../id", sku="sku", price="price")},
        {"loop": "orders.lines", **texts(shop="$['shop name']", up="../../shop name", sku="sku")},
        {"loop": "$.orders.[0].tags[*]", **texts(tag="@")},
        {"schema": {"shop_name": "string"}},
        {"loop": "$.orders", "schema": {"id": "integer"}, "limit": 2},
    )
    assert orders == [["1", "Iași", '{"city":"Iași"}', "b"], ["2", None, None, "c"], ["3", None, None, None]]
    assert nested == [["1", "x", "12.10"], ["1", "y", None], ["3", "z", "0.10"]]
    assert rooted == [["Cluj", "Cluj", sku] for sku in "xyz"]
    assert (indexed, single, limited) == ([["a"], ["b"]], [["Cluj"]], [["1"], ["2"]])
    assert not libraries(project)


def test_filters_and_several_values(project):
    tags = {"loop": "$.orders[*]", **texts(tags="tags[*]")}
    filtered, anywhere, in_column, refused, first, listed = read(
        project,
        INPUT,
        ORDERS,
        {"loop": "$.orders[*].lines.[?(@.price == 12.1)]", **texts(id="../id", price="price")},
        {"loop": "$..lines[0:1]", "schema": SKU},
        {"loop": "$.orders[*]", **texts(sku="lines[?(@.price < 1)].sku")},
        tags,
        tags | {"several": "first"},
        tags | {"several": "list"},
    )
    assert (filtered, anywhere, in_column) == ([["1", "12.10"]], [["x"], ["z"]], [[None], [None], ["z"]])
    assert refused == ["column tags: the path tags[*] finds 2 values; loop over them, or set `several`", ["c"], [None]]
    assert (first, listed) == ([["a"], ["c"], [None]], [['["a","b"]'], ['["c"]'], ["[]"]])
    assert libraries(project) == {"python-jsonpath"}


def test_values_are_exact_or_refused(project):
    schema = {"text": "string", "whole": "long", "exact": "decimal", "day": "date", "flag": "boolean", "any": "object"}
    content = """[
      {"text": "", "whole": 9007199254740993, "exact": 0.1000000000000000000001, "day": "2026-04-03", "flag": true},
      {"Text": 1.50, "WHOLE": "007", "exact": "12,5", "day": "", "flag": "no", "any": {"a": [1.10]}},
      {"whole": 2.5}, {"whole": true}, {"exact": NaN}, {"exact": [1]}, {"day": 5}, {"whole": 3.0, "exact": 1e2}
    ]"""
    ((first, second, *bad, last),) = read(project, INPUT, content, {"schema": schema})
    assert first == ["", "9007199254740993", "0.1000000000000000000001", "2026-04-03", "True", None]
    assert second == ["1.50", "7", "12.5", None, "False", "{'a': [Decimal('1.10')]}"]
    reasons = (
        "is not a whole number",
        "'true' is not a number",
        "'NaN' is not a number",
        "not a single value",
        "day: '5'",
    )
    assert all(reason in message for reason, message in zip(reasons, bad, strict=True)), bad
    assert last[1:3] == ["3", "1E+2"]


def test_ways_of_saving_give_the_same_rows(project):
    project.steps(step(INPUT, file="${context.dir}/a", schema=SKU) + "- tLogRow:")
    lines = '{"sku": "é"}\r\n\r\n{"sku": "b"}'
    for content in lines, "\ufeff" + lines, gzip.compress(lines.encode()), ' [{"sku":"\\u00e9"} ,\n{"sku":"b"}]\n':
        project.file("a", content)
        assert project.run().lines == ["é", "b"]


def test_a_filter_does_not_hide_a_wrong_name(project):
    (error,) = failures(project, INPUT, [ORDERS], loop="$.order[?(@.id > 1)]", schema={"id": "integer"})
    assert "Did you mean orders?" in error


def test_an_unreadable_file_fails_with_the_reason(project):
    cases = {
        "": "is empty. If that may happen, set `optional`",
        '{"rows": [{"sku": "a"}, {"sku": "b': "the JSON is cut short (line 1, column 33)",
        '{"rows": [{"sku": "a"}]': "the JSON is cut short",
        '{"rows": [\n{"sku": "a"},\n]}': "is not JSON: expecting value at line 3, column 1",
        '{"rows": []} oops': "is not JSON: expecting value at line 1, column 14, where it has 'oops'",
        '{"Rows": [], "error": 1}': "finds no rows; in its place there is only 'Rows', 'error'. Did you mean Rows?",
        '{"rows": [{"item": {"sku": 1}}]}': "has any of the columns; the first has 'item'",
        '{"rows": [{"sku": "a"}, {"sku": "long"}]}': "row 2: column sku: 'long'",
        '{"rows": ["é"]}'.encode("latin-1"): "set `encoding`",
        '{"rows": [' + "[" * 100_000: "too deep a nesting",
    }
    errors = failures(project, INPUT, cases, loop="$.rows[*]", schema={"sku": "string(3)"})
    for error, reason in zip(errors, cases.values(), strict=True):
        assert reason in error


def test_no_rows_and_a_misspelt_path(project):
    way = {"file": "${context.dir}/a", "loop": "rows", "optional": True, "encoding": "latin-1"}
    project.steps(step(INPUT, **way, **texts(sku="sku", price="prise")) + "- tLogRow:")
    for content in None, "", "{}", '{"rows": null}', '{"rows": []}':
        project.file("a", content)
        assert not project.run().stdout
    project.file("a", '{"rows": {"sku": "é", "price": 1}}'.encode("latin-1"))
    result = project.run()
    assert result.lines == ["é|"] and "has prise, so price is always null. Did you mean price?" in result.stderr


def test_extracting_from_a_column(project):
    documents = [
        '{"a": [{"n": 1}, {"n": 2}]}',
        {"a": [{"n": 3}]},
        None,
        '{"a": []}',
        '{"b": 1}',
        "{",
        b'{"a": {"n": "x"}}',
    ]
    way = {"loop": "$.a", "schema": {"n": "integer"}}
    usual, other = extract(
        project,
        "tExtractJSONFields",
        documents,
        way,
        way | {"skip_nulls": True, "empty_lists": "nulls", "unmatched": "skip"},
    )
    assert usual[:4] == [["0", "1"], ["0", "2"], ["1", "3"], ["2", None]]
    reasons = "finds no a; in its place there is only 'b'", "body: the JSON is cut short", "n: 'x' is not a number"
    assert all(reason in message for reason, message in zip(reasons, usual[4:], strict=True)), usual
    assert other == [*usual[:3], ["3", None], *usual[5:]]


def test_wrong_paths_are_faults(project):
    cases = {
        step(INPUT, file="a", schema=SKU, loop="/orders/order"): "is not a JSONPath; an example is",
        step(INPUT, file="a", schema=SKU, paths={"sku": "a[?("}): "'a[?(' is not a JSONPath",
        step(INPUT, file="a", schema=SKU, read_by="xpath", loop="$.a"): "is not an XPath from the root",
        step(INPUT, file="a", schema=SKU, read_by="xpath", loop="/a", several="list"): "is only for JSONPath",
        step(INPUT, file="a", schema=SKU, read_by="lists", loop="$.a"): "`read_by: lists` has no `loop`",
        step(INPUT, file="a", schema=SKU, read_by="lists", paths={"sku": "$..a"}): "may only have names",
        step(INPUT, file="a", schema=SKU, paths={"sk": "a"}): "Did you mean sku?",
        step("tFixedFlowInput", values={"n": 1}) + step("tExtractJSONFields", column="n", schema=SKU): "cannot hold",
    }
    assert_faults(project, cases)


@pytest.mark.parametrize("seed", range(20))
def test_reading_in_pieces_finds_what_the_whole_document_has(seed):
    dice = random.Random(seed)

    def value(depth):
        if depth and dice.random() < 0.5:
            return dice.choice([{"v": value(depth - 1), "w": 1}, [value(depth - 1) for _ in range(dice.randrange(4))]])
        return dice.choice([None, True, -12345678, 1.5e-30, 'é🙂"},{"v":', "x" * 50, {}])

    rows = [{"v": value(3)} for _ in range(300)]
    document = {"before": rows[:9], "a": {"rows": rows}, "after": rows[:9]}
    content = json.dumps(document, indent=dice.choice([None, 1]), ensure_ascii=seed % 2).encode()

    def fields(data):
        file, selection = BytesIO(data), JsonRows((Column("v", "string"),), "$.a.rows[*]")
        blocks = selection.from_file(lambda _: file.read(dice.randint(1, 30 << seed % 8)), None)
        return [selection.text_of(field) for (column,) in blocks for field in column]

    compact = {"separators": (",", ":"), "ensure_ascii": False}
    assert fields(content) == [v if isinstance(v := row["v"], str | None) else json.dumps(v, **compact) for row in rows]
    with pytest.raises(JobError, match=r"JSON|utf-8"):
        fields(content[: dice.randrange(1, len(content))])
