"""The components that list, copy, compare, pack and delete files."""

import re

from jobgen.talend.columns import Column
from jobgen.talend.java import Gap
from jobgen.talend.mappers.readers import encoding, path, row_separator
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.steps import Step
from jobgen.talend.translation import Translation, given, member
from jobgen.talend.yaml_text import Python, Statements

_ORDERS = {"ORDER_BY_FILENAME": "name", "ORDER_BY_FILESIZE": "size", "ORDER_BY_MODIFIEDDATE": "modified"}
_PLAIN_FOLDER = re.compile(r"([A-Za-z]:)?([/\\](?!\.)[^/\\$]*)+")


def _glob(mask: str) -> str:
    """In Talend's a backslash escapes, and `^` negates as `!` does."""
    return mask if "${" in mask else re.sub(r"\\([*?\[\]])", r"[\1]", mask.replace("[^", "[!"))


def _fixed_encoding(step: Translation) -> str:
    """As Python."""
    if "${" in (name := encoding(step) or "utf-8"):
        raise step.unsupported("ENCODING")
    return repr(name)


def _one_or_all(texts: list[str]) -> object:
    return texts[0] if len(texts) == 1 else texts


@mapper("tFileList", irrelevant="ORDER_BY_NOTHING ORDER_ACTION_ASC ORDER_ACTION_DESC EXCLUDEFILEMASK")
def file_list(step: Translation) -> None:
    masks = [step.template(row.get("FILEMASK", "")) for row in step.table("FILES")]
    excluded = step.fixed("EXCLUDEFILEMASK").split(",") if step.on("IFEXCLUDE") else []
    order = next((order for parameter, order in _ORDERS.items() if step.on(parameter)), None)
    is_glob, is_exact = step.on("GLOBEXPRESSIONS", True), step.parameters.get("CASE_SENSITIVE", "YES") == "YES"
    if "" in masks:  # which fits no name
        raise step.unsupported("FILES")
    if is_glob:
        masks, excluded = list(map(_glob, masks)), list(map(_glob, excluded))
    settings = given(
        directory=(directory := path(step, "DIRECTORY")),
        mask=_one_or_all(masks),
        exclude=_one_or_all(excluded),
        regex=bool(masks or excluded) and not is_glob,
        case_sensitive=bool(masks or excluded) and is_exact,
        lists=step.choice("LIST_MODE", {"FILES": None, "DIRECTORIES": "directories", "BOTH": "both"}, "FILES"),
        recursive=step.on("INCLUDSUBDIR"),
        hidden=True,
        order_by=order,
        descending=bool(order) and step.on("ORDER_ACTION_DESC"),
        forward_slashes=step.on("FORMAT_FILEPATH_TO_SLASH"),
        paths_as_written=not _PLAIN_FOLDER.fullmatch(directory),
        **{"fail_if_empty" if step.on("ERROR") else "optional": True},
    )
    step.write("tFileList", settings)


@mapper("tFileExist")
def exist(step: Translation) -> None:
    step.write("tFileExist", {"file": path(step, "FILE_NAME")})


@mapper("tFileTouch", irrelevant="CREATEDIR")
def touch(step: Translation) -> None:
    step.write("tFileTouch", {"file": path(step, "FILENAME")})


@mapper("tFileDelete", irrelevant="FILENAME DIRECTORY PATH FOLDER")
def delete(step: Translation) -> None:
    key = "path" if step.on("FOLDER_FILE") else "directory" if step.on("FOLDER") else "file"
    target = path(step, "FILENAME" if key == "file" else key.upper())
    step.write("tFileDelete", {key: target} | given(optional=not step.on("FAILON")))


@mapper(
    "tFileCopy",
    irrelevant="FILENAME SOURCE_DERECTORY DESTINATION_RENAME CREATE_DIRECTORY FAILON FORCE_COPY_DELETE RENAME "
    "REMOVE_FILE REPLACE_FILE",
)
def copy(step: Translation) -> None:
    if step.on("ENABLE_COPY_DIRECTORY"):
        settings = given(directory=path(step, "SOURCE_DERECTORY"), to=path(step, "DESTINATION"), rename=".")
    else:
        settings = given(
            file=path(step, "FILENAME"),
            to=path(step, "DESTINATION"),
            rename=step.on("RENAME") and step.text("DESTINATION_RENAME"),
            move=step.on("REMOVE_FILE"),
            if_exists=not step.on("REPLACE_FILE", True) and "skip",
        )
    step.write("tFileCopy", settings | given(keep_time=step.on("PRESERVE_LAST_MODIFIED_TIME")))


@mapper("tFileProperties")
def properties(step: Translation) -> None:
    has_md5 = step.on("MD5")
    columns = (
        *map(Column, ("abs_path", "dirname", "basename", "mode_string")),
        *(Column("size", "Long"), Column("mtime", "Long"), Column("mtime_string")),
        *[Column("md5")] * has_md5,
    )
    step.write("tFileProperties", given(file=path(step, "FILENAME"), md5=has_md5, optional=True), columns)


@mapper("tFileRowCount")
def row_count(step: Translation) -> None:
    settings = given(file=path(step, "FILENAME"), row_separator=row_separator(step), encoding=encoding(step))
    step.write("tFileRowCount", settings | given(skip_empty=step.on("IGNORE_EMPTY_ROW")))


@mapper(
    "tFileArchive",
    irrelevant="SOURCE SOURCE_FILE MKDIR LEVEL MASK ENCODING PASSWORD ENCRYPT_METHOD AES_KEY_STRENGTH ZIP64_MODE "
    "USE_SYNC_FLUSH ALL_FILES SUB_DIRECTROY",
)
def archive(step: Translation) -> None:
    format = step.choice("ARCHIVE_FORMAT", {name: name for name in ("zip", "gzip", "tar.gz")}, "zip")
    target = path(step, "TARGET")
    if format == "gzip":
        settings = given(file=path(step, "SOURCE_FILE"))
    else:
        masks = [] if step.on("ALL_FILES", True) else [step.template(row["FILEMASK"]) for row in step.table("MASK")]
        settings = given(directory=path(step, "SOURCE"), mask=_one_or_all(masks), case_sensitive=bool(masks))
        settings |= {} if step.on("SUB_DIRECTROY", True) else {"recursive": False}
    is_named = target.endswith(f".{format}")
    settings |= given(to=target, format=not is_named and format, fail_if_exists=not step.on("OVERWRITE", True))
    step.write("tFileArchive", settings)


@mapper("tFileUnarchive", irrelevant="INTEGRITY PASSWORD DECRYPT_METHOD PRINTOUT DIE_ON_ERROR USE_ENCODING ENCORDING")
def unarchive(step: Translation) -> None:
    settings = given(
        file=path(step, "ZIPFILE"),
        to=path(step, "DIRECTORY"),
        own_folder=step.on("ROOTNAME"),
        flatten=not step.on("EXTRACTPATH"),
    )
    step.write("tFileUnarchive", settings)


@mapper("tCreateTemporaryFile", irrelevant="DIRECTORY INFO_RANGE PREFIX TEMPLATE")
def temporary_file(step: Translation) -> None:
    get = step.parameters.get
    folder = "tempfile.gettempdir()" if step.on("USE_DEFAULT_DIR", True) else step.expression(get("DIRECTORY"))
    if step.on("USE_PREFIX"):
        name = step.expression(f"({get('PREFIX')}) + Numeric.random(0, 999999999) + Numeric.random(0, 999999999)")
    else:
        name = step.expression(
            f'({get("TEMPLATE")}).replace("XXXX", TalendString.getAsciiRandomString(4).toUpperCase())'
        )
    suffix = repr("." + (step.fixed("SUFFIX").replace(".", "") or "tmp"))
    lines = [f"file = Path({folder}, {name} + {suffix}).resolve()", f"{step.publishes('FILEPATH')} = str(file)"]
    lines += ["if not file.exists():", "    file.parent.mkdir(parents=True, exist_ok=True)", "    file.touch()"]
    if step.on("USE_DEFAULT_DIR", True):
        step.job.imports.add("import tempfile")
    if step.on("REMOVE", True):
        step.job.imports.add("import atexit")
        lines.append("    atexit.register(file.unlink, missing_ok=True)")
    step.write("tPython", {"code": Statements("\n".join(lines))})


@mapper("tFileCompare", irrelevant="ENCODING")
def compare(step: Translation) -> None:
    """As text, line endings do not count. Talend's DIFFERENCE is true when the files are the same."""
    if step.rows:
        raise Gap("link: rows into tFileCompare", step.links[0].label)
    file, other, same, differ = (
        step.expression(step.parameters.get(name))
        for name in ("FILE", "FILE_REF", "NO_DIFFER_MESSAGE", "DIFFER_MESSAGE")
    )
    is_same = step.publishes("DIFFERENCE")
    if step.choice("COMPARISON_MODE", {"TEXT_CMP": "text", "BINARY_CMP": None}, "BINARY_CMP"):
        step.job.imports.add("from itertools import zip_longest")
        opening = f"encoding={_fixed_encoding(step)}, errors='replace'"
        lines = [
            f"with open({file}, {opening}) as one, open({other}, {opening}) as other:",
            "    pairs = zip_longest(one, other)",
            f'    {is_same} = all(a and b and a.rstrip("\\n") == b.rstrip("\\n") for a, b in pairs)',
        ]
    else:
        step.job.imports.add("import filecmp")
        lines = ["filecmp.clear_cache()", f"{is_same} = filecmp.cmp({file}, {other}, shallow=False)"]
    message = Python(f"({same}) if {is_same} else ({differ})")
    step.write("tPython", {"code": Statements("\n".join(lines + [f"print({message})"] * step.on("PRINT", True)))})
    if step.takers:
        known = {"file": file, "file_ref": other, "message": message, "differ": Python(f"int(not {is_same})")}
        sources = {"moment": "TalendDate.getCurrentDate()", "job": "jobName", "component": f'"{step.node.id}"'}
        values = {
            f"{each.name} {each.spec()}": known.get(each.name) or step.expression(sources.get(each.name, ""), each)
            for each in step.node.columns
        }
        step.helper("tFixedFlowInput", "result", {"values": values}, step.node.columns)


@mapper("tFileInputRaw", irrelevant="DIE_ON_ERROR ENCODING AS_STRING")
def whole_file(step: Translation) -> None:
    if len(columns := step.node.columns) != 1:
        raise Gap("schema: not one column", step.node.id)
    file = step.expression(step.parameters.get("FILENAME"))
    content = f"Path({file}).read_bytes()"
    if not step.on("AS_BYTEARRAY"):
        content += f".decode({_fixed_encoding(step)})"
    step.write("tFixedFlowInput", {"values": {f"{columns[0].name} {columns[0].spec()}": Python(content)}}, columns)


@mapper("tFileOutputRaw", irrelevant="DIE_ON_ERROR", needs_rows=True)
def whole_file_output(step: Translation) -> None:
    """Each row's text or bytes replace the file."""
    if len(step.node.columns) != 1:
        raise Gap("schema: not one column", step.node.id)
    content, file = member("row", step.node.columns[0].name), step.publishes("FILENAME_PATH")
    naming = Statements(f"{file} = {step.expression(step.parameters.get('FILENAME'))}")
    step.before_flow.append(Step("tPython", f"{step.node.id}_start", {"code": naming}))
    lines = [
        f"content = {content}.encode({_fixed_encoding(step)}) if isinstance({content}, str) else {content}",
        "if isinstance(content, bytes):",
        f"    Path({file}).parent.mkdir(parents=True, exist_ok=True)",
        f"    Path({file}).write_bytes(content)",
    ]
    step.write("tPython", {"code": Statements("\n".join(lines))})
