"""The components that call web services and send mail."""

import re
from typing import cast

from jobgen.talend import java
from jobgen.talend.columns import Column, Columns, names
from jobgen.talend.design import Link
from jobgen.talend.java import Gap
from jobgen.talend.mappers.registry import mapper
from jobgen.talend.mappers.shapes import shape
from jobgen.talend.secrets import is_secret_name
from jobgen.talend.steps import Rows, Settings
from jobgen.talend.text_documents import gives_document
from jobgen.talend.translation import Translation, given, member, members_in
from jobgen.talend.yaml_text import Python, Statements

_METHODS = {name: name for name in ("POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")} | {"GET": None}
_FAULT = {
    "errorCode": "row.statusCode",
    "errorMessage": 'row.body if row.body.strip() else f"HTTP {row.statusCode} {responses.get(row.statusCode)}"',
}


def whole(step: Translation, source: str) -> str:
    """As one `${...}`, since jobgen would escape each of several, and Talend pastes them."""
    try:
        java.constant(source)
    except Gap:
        return f"${{{step.expression(source)}}}"
    return step.template(source)


def _pairs(step: Translation, table: str, key: str) -> Settings:
    """Headers or parameters. Those that hold a stored secret become references."""
    plain, secret = {}, {}
    for row in step.table(table):
        name, source = (
            step.constant(row.get("NAME", row.get("HEADER_NAME", "")), "NAME"),
            row.get("VALUE", row.get("HEADER_VALUE", "")),
        )
        if name in plain or name in secret:
            raise Gap(f"setting: a name twice in {table}", name)
        if is_secret_name(name) and source.startswith('"') and not members_in(source):
            secret[name] = step.secret(source, step.job.report.job, step.node.id, name)
        else:
            plain[name] = step.template(source)
    return given(**{key: plain, f"secret_{key}": secret})


def _call(step: Translation, settings: Settings, answer: dict[str, str], *, passes_input: bool = False) -> None:
    """Write the request, and give its answer the columns that Talend's component has."""
    headers = settings.get("headers")
    if isinstance(headers, dict) and (name := next((each for each in headers if each.lower() == "content-type"), None)):
        content_type = headers.pop(name)
        settings |= given(content_type="body" in settings and content_type)
    taken = tuple(column for column in (step.input if step.rows else ()) if column.name not in ("statusCode", "body"))
    step.write("tRESTClient", given(**settings), (*taken, Column("statusCode", "Integer"), Column("body")))
    answer = {name: member("row", name) for name in names(taken) if passes_input} | answer
    outputs = {
        link.connector: _answer(step, link, _FAULT if link.connector == "FAULT" else answer) for link in step.takers
    }
    if "FAULT" in outputs:
        step.job.imports.add("from http.client import responses")
        tests = {name: Python(f"row.statusCode {'>=' if name == 'FAULT' else '<'} 300") for name in outputs}
        split = {name.lower(): {"filter": tests[name]} | shaped for name, (shaped, _) in outputs.items()}
        written = step.helper("tMap", "answer", {"outputs": split})
        step.outputs = {name: Rows(written, columns, name.lower()) for name, (_, columns) in outputs.items()}
    elif outputs:
        step.helper("tMap", "answer", *next(iter(outputs.values())))


def _answer(step: Translation, link: Link, sources: dict[str, str]) -> tuple[Settings, Columns]:
    columns = tuple(Column(each.name) if each.talend_type == "Document" else each for each in link.columns)
    return shape(step, [(each, Python(sources.get(each.name, "None"))) for each in columns]), columns


@mapper(
    "tRESTClient",
    irrelevant="SERVICE_NAMESPACE SERVICE_NAME AUTH_TYPE AUTH_USERNAME AUTH_PASSWORD AUTH_BEARER_TOKEN LOG_MESSAGES "
    "CHECK_SERVER_IDENTITY FOLLOW_REDIRECTS REDIRECT_NON_SAME_HOST UNWRAP_JSON_REQUEST WRAP_JSON_RESPONSE PROXY_HOST "
    "CONVERT_TYPES_TO_STRINGS DISABLE_CHUNKED_ENCODING CONNECTION_TIMEOUT PROXY_PORT PROXY_USERNAME PROXY_PASSWORD "
    "ENABLE_WEBCLIENT_OPERATION_REPORTING CONTENT_TYPE CONVERT_RESPONSE_TO_DOM ARRAY_KEYS",
)
def rest_client(step: Translation) -> None:
    method = step.choice("METHOD", _METHODS, "GET")
    answer = {"string": "row.body"}
    if gives_document(step.node, step.job.design):
        if any(each.talend_type == "Document" for link in step.takers for each in link.columns):
            raise Gap("type: Document", "CONVERT_RESPONSE_TO_DOM: true")
        step.job.imports.add("from jobgen.runtime.documents.talend_answer import talend_document")
        answer = {"body": "talend_document(row.body)"}
    sends = method in ("POST", "PUT", "PATCH")
    is_form = sends and step.parameters.get("CONTENT_TYPE") == "application/x-www-form-urlencoded"
    settings = given(url=_url(step), method=method) | (_form(step) if is_form else _pairs(step, "QUERY", "query"))
    settings |= _pairs(step, "HEADERS", "headers")
    accepted = {"Accept": step.parameters.get("ACCEPT_TYPE") or "*/*"}
    settings["headers"] = accepted | headers if isinstance(headers := settings.get("headers", {}), dict) else accepted
    if sends and step.rows and not is_form:
        is_document = any(each.talend_type == "Document" for each in step.columns_of(step.links[0]))
        if is_document or "string" not in names(step.input) or "form" in step.parameters.get("CONTENT_TYPE"):
            raise step.unsupported("CONTENT_TYPE")
        settings |= {"body": "${row.string}", "content_type": step.parameters.get("CONTENT_TYPE")}
    if step.on("NEED_AUTH"):
        if step.choice("AUTH_TYPE", {"BASIC": "basic", "OAUTH2_BEARER": None}, "BASIC"):
            user = step.text("AUTH_USERNAME")
            settings |= given(user=user, password=step.password("AUTH_PASSWORD", user=user))
        else:
            settings["token"] = step.password("AUTH_BEARER_TOKEN")
    seconds = step.number("RECEIVE_TIMEOUT", unless="60")
    settings |= given(timeout="86400" if seconds == "0" else seconds)
    if step.is_linked("FAULT"):
        settings |= {"accept_status": ["3xx", "4xx", "5xx"]}
        settings |= {} if step.on("FOLLOW_REDIRECTS") else {"follow_redirects": False}
    settings |= given(bad_rows=not step.on("DIE_ON_ERROR", True) and "keep")
    _call(step, settings, {"statusCode": "row.statusCode"} | answer)


def _form(step: Translation) -> Settings:
    """With this content type, Talend sends the query's parameters as the body."""
    pairs = _pairs(step, "QUERY", "form")
    fields, secrets = (cast(dict[str, str], pairs.get(key, {})) for key in ("form", "secret_form"))
    for name, place in secrets.items():
        fields[name] = re.sub("^env:(.*)", r'${os.environ["\1"]}', place or "")
    if not fields:
        raise step.unsupported("CONTENT_TYPE")
    return {"form": fields}


def _url(step: Translation) -> str:
    url, path = (whole(step, step.parameters.get(name)) for name in ("URL", "PATH"))
    if not path or "${" not in url + path:
        return f"{url.rstrip('/')}/{path.lstrip('/')}" if path else url
    url, path = (step.expression(step.parameters.get(name)) for name in ("URL", "PATH"))
    return f'${{({url}).rstrip("/") + "/" + ({path}).lstrip("/")}}'


@mapper("tREST", irrelevant="BODY")
def rest(step: Translation) -> None:
    method = step.choice("METHOD", _METHODS, "GET")
    body = method in ("POST", "PUT", "PATCH") and whole(step, step.parameters.get("BODY"))
    settings = given(url=whole(step, step.parameters.get("URL")), method=method, body=body)
    _call(
        step,
        settings | given(content_type=bool(body) and "text/plain") | _pairs(step, "HEADERS", "headers"),
        {"Body": "None if row.statusCode == 204 else row.body", "ERROR_CODE": "204 if row.statusCode == 204 else None"},
    )
    if _tests_error_code(step):
        step.gap("tREST: a test of ERROR_CODE", "An error status fails the step, unless `accept_status` lists it")


def _tests_error_code(step: Translation) -> bool:
    """Then an error status is an answer that the job expects."""
    design = step.job.design
    sources = [text for node in design.nodes for text in node.texts()]
    sources += [link.parameters.values.get("CONDITION", "") for link in design.links]
    filters = (row for node in design.nodes for row in node.parameters.tables.get("CONDITIONS", ()))
    test = r'\bERROR_CODE["\s)]*([=!]=|[<>]|\.equals)|(==|!=|ISNULL\()\s*\w+\.ERROR_CODE'
    return any(re.search(test, text) for text in sources) or any("ERROR_CODE" in row.values() for row in filters)


@mapper(
    "tHttpRequest",
    irrelevant="OUT_FILE_NAME CREATE_DIRS USR PWD DIE_ON_ERROR CONNECT_TIMEOUT READ_TIMEOUT TIMEOUT_SETTING",
)
def http_request(step: Translation) -> None:
    step.choice("METHOD_CHOSED", {"GET": None})
    settings = {"url": whole(step, step.parameters.get("URI"))} | _pairs(step, "HEADERS", "headers")
    if step.on("NEED_AUTHENTICATION"):
        user = step.text("USR")
        settings |= given(user=user, password=step.password("PWD", user=user))
    _call(step, settings, {"ResponseContent": "row.body"}, passes_input=True)


@mapper(
    "tFileFetch",
    irrelevant="SMB_URI SMB_DOMAIN SMB_USERNAME SMB_PASSWORD HEADERS DIE_ON_ERROR COOKIE_DIR TIMEOUT PROXY_HOST "
    "PROXY_PORT PROXY_USERNAME PROXY_PASSWORD PROXY_DOMAIN AUTH_USERNAME AUTH_PASSWORD REDIRECT REDIRECT_302_ENABLE "
    "COOKIE_POLICY COMMON_PARAMS_CHARSET TRUST_ALL_SERVER",
)
def file_fetch(step: Translation) -> None:
    step.choice("PROTO", {"http": None, "https": None}, "http")
    if step.rows or step.takers:
        raise Gap("link: rows through tFileFetch", step.node.id)
    if step.parameters.get("FILENAME") in ("", '""'):  # Talend then takes a name from the URL or from the answer
        raise Gap("setting: no file is named", "FILENAME")
    settings = given(url=whole(step, step.parameters.get("URI")), method=step.on("POST", True) and "POST", binary=True)
    settings |= _pairs(step, "HEADERS", "headers") if step.on("ADD_HEADER") else {}
    if step.on("NEED_AUTH"):
        user = step.text("AUTH_USERNAME")
        settings |= given(user=user, password=step.password("AUTH_PASSWORD", user=user))
    step.write("tRESTClient", settings, (Column("statusCode", "Integer"), Column("body", "byte[]")))
    file = step.expression(f'({step.parameters.get("DIRECTORY")}) + "/" + ({step.parameters.get("FILENAME")})')
    lines = [f"file = Path({file})", "file.parent.mkdir(parents=True, exist_ok=True)"]
    step.helper("tPython", "save", {"code": Statements("\n".join([*lines, "file.write_bytes(row.body)"]))})


@mapper(
    "tSendMail",
    irrelevant="PERSONAL_NAME CHECK_ATTACHMENT AUTH_USERNAME AUTH_PASSWORD ENCODING SET_LOCALHOST LOCALHOST TOKEN "
    "DIE_ON_ERROR NEED_AUTH STARTTLS",
)
def send_mail(step: Translation) -> None:
    logs_in = step.on("NEED_AUTH")
    if "AUTH_MODE" in step.parameters.values:
        logs_in = bool(step.choice("AUTH_MODE", {"NO_AUTH": None, "BASIC": "basic"}))
    user = step.text("AUTH_USERNAME") if logs_in else ""
    tls = "implicit" if step.on("SSL") else None if step.on("STARTTLS") else "none"
    settings = given(
        host=step.text("SMTP_HOST"),
        port=step.text("SMTP_PORT"),
        tls=tls,
        user=user,
        password=logs_in and step.password("AUTH_PASSWORD", user, user=user),
        sender=step.text("FROM"),
        sender_name=step.on("NEED_PERSONAL_NAME") and step.text("PERSONAL_NAME"),
        **{key: list(filter(None, [step.text(key.upper())])) for key in ("to", "cc", "bcc")},
        subject=step.text("SUBJECT"),
        attachments=[step.template(row.get("FILE", "")) for row in step.table("ATTACHMENTS")],
        importance=step.choice("IMPORTANCE", {"Normal": None, "Low": "low", "High": "high"}, "Normal"),
    )
    if "attachments" in settings and not step.on("CHECK_ATTACHMENT", True):
        step.gap("tSendMail: attachments that may be missing", "Talend sends the mail without them, and jobgen fails")
    if step.choice("TEXT_SUBTYPE", {"plain": None, "html": "html"}, "plain"):
        step.write("tSendMail", settings | {"html": whole(step, step.parameters.get("MESSAGE"))})
    else:
        step.write("tSendMail", settings | {"text": step.text("MESSAGE")})


@mapper("tSetProxy", irrelevant="PROXY_PASSWORD")
def set_proxy(step: Translation) -> None:
    variable = step.choice("PROXY_TYPE", {"HTTP_PROXY": "http_proxy", "HTTPS_PROXY": "https_proxy"})
    address = step.expression(
        f'"http://" + {step.parameters.get("PROXY_HOST")} + ":" + {step.parameters.get("PROXY_PORT")}'
    )
    lines = [f'os.environ["{variable}"] = {address}']
    if direct := step.fixed("NONPROXYHOSTS"):
        hosts = [each.strip().removeprefix("*") for each in direct.split("|")]
        if any("*" in host for host in hosts):
            step.job.report.note(
                f"{step.node.id} has a range of addresses that no_proxy cannot express: list its hosts."
            )
        lines.append(f'os.environ["no_proxy"] = {",".join(hosts)!r}')
    step.write("tPython", {"code": Python("\n".join(lines))})
