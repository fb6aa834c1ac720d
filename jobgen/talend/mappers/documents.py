"""The components of JSON and XML."""

import re

from jobgen.runtime.documents.xml_path import NAME
from jobgen.talend.columns import Column, Columns, names
from jobgen.talend.java import Gap
from jobgen.talend.mappers.outside import whole
from jobgen.talend.mappers.readers import NUMBER_MARKS, encoding, parsing, path, read_file
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.mappers.rows import cells, extract
from jobgen.talend.mappers.writers import passing_rows_on
from jobgen.talend.steps import Settings
from jobgen.talend.translation import Translation, given

_JSON = "JSON_PATH_VERSION LOOP_QUERY JSON_LOOP_QUERY MAPPING USE_LOOP_AS_ROOT"
_AS_TALEND_SKIPS = {"skip_nulls": True, "unmatched": "skip"}
_RELATIVE_XPATH = re.compile(rf"(\.\.?/)*(\.|({NAME}(\[\d+\])?/)*@?{NAME}(\[\d+\])?)")


def _paths(step: Translation, table: str) -> dict[str, str]:
    return {name: step.constant(source, "QUERY") for name, source in cells(step, table, "QUERY").items()}


def _require_paths(paths: dict[str, str], columns: Columns) -> None:
    if missing := [name for name in names(columns) if not paths.get(name)]:
        raise Gap("setting: a column without a path", ", ".join(missing))


def _json_reading(step: Translation, paths: dict[str, str], columns: Columns) -> Settings:
    step.choice("READ_BY", {"JSONPATH": None}, "XPATH")
    _require_paths(paths, columns)
    # Before this switch existed, every path started from the row.
    if step.on("USE_LOOP_AS_ROOT", True):
        paths = {name: re.sub(r"^\$", "@", each) for name, each in paths.items()}
    paths = {name: re.sub(r"^@\.(?!\.)", "", paths[name]) for name in names(columns)}
    gives_lists = any(re.search(r"\*|\?\(|\.\.|\[[^\]]*[:,]", each) for each in paths.values())
    return given(loop=step.fixed("JSON_LOOP_QUERY"), paths=paths, several=gives_lists and "list")


def _list_reading(step: Translation, columns: Columns) -> Settings:
    _require_paths(paths := _paths(step, "MAPPING"), columns)
    if not all(re.fullmatch(r"\$(\.(?!\d|length\b)[\w-]+|\.\*|\[(\*|\d+)\])+", each) for each in paths.values()):
        raise step.unsupported("MAPPING")
    if lists := [each.name for each in columns if each.talend_type == "List"]:
        raise Gap("tFileInputJSON: a List, read without a loop", ", ".join(lists))
    return {"read_by": "lists", "paths": paths}


def _xpath_reading(step: Translation, table: str, columns: Columns) -> Settings:
    """Talend turns the JSON into XML, under a root that depends on the data. So no path may reach that root."""
    loop, paths = step.fixed("LOOP_QUERY"), _paths(step, table)
    depth = len(re.findall("/[^/]", re.sub(r"\[.*\]", "", loop)))
    if not loop.startswith("/") or re.search(r"\*|\.\.|\||^//(root|object)\b", loop):
        raise step.unsupported("LOOP_QUERY")
    if any(step.parameters.ticked(table, box) for box in ("NODECHECK", "ISARRAY")) or any(
        not _RELATIVE_XPATH.fullmatch(path) or path.count("..") > depth for path in filter(None, paths.values())
    ):
        raise step.unsupported(table)
    if encoding(step, '"UTF-8"'):  # Talend then garbles the text, in a way that depends on the machine
        raise step.unsupported("ENCODING")
    if others := [each.name for each in columns if each.is_primitive or each.default or each.type == "object"]:
        raise Gap(f"{step.node.component}: an object or a default, read by XPath", ", ".join(others))
    paths = {name: paths.get(name) or "." for name in names(columns)}
    return {"read_by": "xpath", "loop": loop, "paths": paths, "several": "first"}


@mapper(
    "tFileInputJSON",
    irrelevant=f"{_JSON} {NUMBER_MARKS} FILENAME URLPATH MAPPINGXPATH MAPPING_JSONPATH CHECK_DATE USE_NASHORN",
)
def json_input(step: Translation) -> None:
    columns, way = step.node.columns, step.parameters.get("READ_BY")
    if way == "JSONPATH_WITHOUTPUT_LOOP":
        settings = _list_reading(step, columns)
    elif way == "XPATH":
        _require_paths(_paths(step, "MAPPINGXPATH"), columns)
        settings = _xpath_reading(step, "MAPPINGXPATH", columns)
    else:
        settings = _json_reading(step, _paths(step, "MAPPING_JSONPATH"), columns)
    if step.on("USEURL"):
        _read_url(step, settings)
        return
    settings |= given(encoding=encoding(step, '"UTF-8"'))
    read_file(step, "tFileInputJSON", settings | parsing(step, columns, keeps_empty_text=False))


def _read_url(step: Translation, settings: Settings) -> None:
    url = whole(step, step.parameters.get("URLPATH"))
    if step.is_linked("REJECT") or not url.startswith(("http://", "https://", "${")):
        raise step.unsupported("USEURL", "URLPATH")
    request: Settings = {"url": url, "encoding": encoding(step, '"UTF-8"') or "utf-8"}
    step.helper("tRESTClient", "request", request, (Column("statusCode", "Integer"), Column("body")))
    extract(step, "tExtractJSONFields", "body", step.node.columns, settings, keeps_empty_text=False)
    # One bad value makes the whole answer a bad row, where Talend drops one row. That must not pass for success.
    assert step.main
    step.main.settings.pop("bad_rows", None)


def _extract_by_xpath(step: Translation) -> None:
    """A column without a path is the input's, or is unset."""
    paths = _paths(step, "MAPPING")
    found = tuple(each for each in step.node.columns if paths.get(each.name))
    unset = tuple(each for each in step.node.columns if each not in found and each.name not in names(step.input))
    found = found or (Column(f"{step.node.id}_text"),)  # the loop still gives its rows
    settings = _xpath_reading(step, "MAPPING", found) | _AS_TALEND_SKIPS
    extract(step, "tExtractJSONFields", step.parameters.get("JSONFIELD"), found, settings, keeps_empty_text=False)
    if unset:
        step.check_types(unset)
        values = {f"{each.name} {each.spec()}": step.expression("", each) for each in unset}
        step.helper("tMap", "unset", {"keep": "all", "columns": values}, (*step.input, *unset))


@mapper("tExtractJSONFields", irrelevant=f"{_JSON} MAPPING_4_JSONPATH DESTINATION ENCODING SPLIT_LIST", needs_rows=True)
def extract_json_fields(step: Translation) -> None:
    if step.parameters.get("READ_BY", "XPATH") == "XPATH":
        _extract_by_xpath(step)
        return
    paths = _paths(step, "MAPPING_4_JSONPATH")
    new = tuple(
        column for column in step.node.columns if paths.get(column.name) or column.name not in names(step.input)
    )
    settings = _json_reading(step, paths, new) | _AS_TALEND_SKIPS
    extract(step, "tExtractJSONFields", step.parameters.get("JSONFIELD"), new, settings, keeps_empty_text=False)


@mapper("tFileOutputJSON", irrelevant="CREATE DATABLOCKNAME", needs_rows=True)
def json_output(step: Translation) -> None:
    root = not step.on("GENERATE_JSON_ARRAY") and step.text("DATABLOCKNAME", '"data"')
    if others := [column.name for column in step.node.columns if column.type in ("object", "bytes", "decimal")]:
        raise Gap("tFileOutputJSON: a decimal or an object", ", ".join(others))
    with passing_rows_on(step):
        step.format_as_declared()
        step.write("tFileOutputJSON", given(file=path(step, "FILENAME"), root=root, layout="talend"))


@mapper(
    "tFileInputXML", irrelevant=f"{NUMBER_MARKS} IGNORE_DTD TMP_FILENAME FIELD_SEPARATOR GENERATION_MODE CHECK_DATE"
)
def xml_input(step: Translation) -> None:
    columns, paths = step.node.columns, _paths(step, "MAPPING")
    _require_paths(paths, columns)
    settings = given(
        loop=step.fixed("LOOP_QUERY"),
        paths=paths,
        as_xml=step.parameters.ticked("MAPPING", "NODECHECK"),
        several="first",
        limit=step.number("LIMIT", unless="-1"),
        encoding=encoding(step) or "utf-8",
    )
    read_file(step, "tFileInputXML", settings | parsing(step, columns))


@mapper("tXMLMap", irrelevant="DIE_ON_ERROR KEEP_ORDER_FOR_DOCUMENT LINK_STYLE", needs_rows=True)
def xml_map(step: Translation) -> None:
    if step.takers or (step.node.data is not None and len(step.node.data)):
        raise Gap("component: tXMLMap", "tXMLMap")
    step.job.report.note(f"{step.node.id} is left out, as it has no tables and no output.")
