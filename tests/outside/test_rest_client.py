import gzip
import socket
from base64 import b64encode

from tests.rows.flows import check_faults, check_flows, printed_by, source, steps

SECRET = "s3cret/+ value"


def call(url, *settings):
    return f"- tRESTClient:\n    url: {url}\n" + "".join(f"    {each}\n" for each in settings)


def outcomes(project, calls, **options):
    """What each call gives: `status|body` for an answer, and `errorCode|errorMessage` for a failure."""
    flows = {
        name: steps(f"{step}    id: c{n}\n    retry_wait: 0", f"- tLogRow: basic\n- tLogRow: {{from: c{n}.reject}}")
        for n, (name, step) in enumerate(calls.items())
    }
    return printed_by(project, flows, **options)


def test_values_stay_values_in_each_part_of_a_request(project, web):
    server = web()
    rows = source("name: string; price: decimal; day: date", """'a/b?c=d&"<é>', 0.10, 2026-01-31""", id="rows")
    by_row = ("from: rows", "query:", "  q: ${row.name}", "  none: ${None}")
    project.steps(
        steps(
            rows,
            call("${context.base}/get/${row.name}?kept=1", *by_row, "headers:", "  X-Day: ${row.day}"),
            "- tLogRow: basic",
            call("${context.base}/json", "from: rows", "json: row"),
            call("${context.base}/fields", "from: rows", "method: PUT", "json: {n: row.price * 2, kind: 'x'}"),
            call("${context.base}/form", "from: rows", "form:", "  name: ${row.name}"),
            call("${context.base}/xml", "from: rows", "content_type: text/xml", "body: <n>${row.name}</n>"),
        ),
        variables="base: string",
    )
    assert project.run(base=server.url).lines == ['a/b?c=d&"<é>|0.10|2026-01-31|200|ok']
    first, *others = server.requests
    encoded = "a%2Fb%3Fc%3Dd%26%22%3C%C3%A9%3E"
    assert (first.target, first.headers["X-Day"]) == (f"/get/{encoded}?kept=1&q={encoded}", "2026-01-31")
    assert [(each.method, each.headers["Content-Type"], each.body) for each in others] == [
        ("POST", "application/json", r'{"name":"a/b?c=d&\"<é>","price":0.10,"day":"2026-01-31"}'),
        ("PUT", "application/json", '{"n":0.20,"kind":"x"}'),
        ("POST", "application/x-www-form-urlencoded", f"name={encoded}"),
        ("POST", "text/xml", "<n>a/b?c=d&amp;&quot;&lt;é&gt;</n>"),
    ]


def test_each_row_is_answered_or_rejected_over_one_connection(project, web):
    server = web({"/gone": lambda _: (404, "no such\norder")})
    rows = source(
        "id: string; note: string", '"a", "x"', '"gone", "x"', '"..", "x"', r'"b", "x\nY: 1"', '"c", null', id="r"
    )
    flow = steps(
        rows,
        call(server.url + "/${row.id}", "id: api", "from: r", "headers:", "  X-Note: ${row.note}"),
        "- tLogRow: basic\n- tFilterColumns: {from: api.reject, drop: [note]}\n- tLogRow: basic",
        '- tPython: print([globalMap["api_" + name] for name in ("NB_LINE", "NB_LINE_REJECTED", "STATUS_CODE")])',
    )
    expected = [
        "a|x|200|ok",
        f"gone|404|GET {server.url}/gone: 404 Not Found: no such order",
        "..||a value in the URL is '..'",
        "b||the header X-Note cannot hold a line break, or a character outside Latin-1",
        "c||200|ok",
        "[2, 3, 200]",
    ]
    check_flows(project, {"rows": (flow, expected)})
    assert len({request.client for request in server.requests}) == 1


def test_limits_and_retries(project, web):
    def drip(request):
        request.out.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n")
        while not server.ended.wait(0.02):
            request.out.write(b".")

    server = web(
        {
            "/busy": lambda request: (503, "") if request.number < 3 else "at last",
            "/down": lambda _: (503, "down"),
            "/post": lambda _: (503, "down"),
            "/safe": lambda request: None if request.number == 1 else "again",
            "/lost": lambda _: None,
            "/limit": lambda request: (429, "", {"Retry-After": "0"}) if request.number == 1 else "taken",
            "/tomorrow": lambda _: (429, "later", {"Retry-After": "86400"}),
            "/silent": lambda _: server.ended.wait() and None,
            "/drip": drip,
            "/cut": lambda _: (200, "half", {"Content-Length": 99, "Connection": "close"}),
            "/zipped": lambda _: (200, gzip.compress("\ufeffță".encode()), {"Content-Encoding": "gzip"}),
            "/large": lambda _: (200, gzip.compress(bytes(2 << 20)), {"Content-Encoding": "gzip"}),
            "/latin": lambda _: (200, b"\xe9", {"Content-Type": "text/plain; charset=ISO-8859-1"}),
            "/unnamed": lambda _: b"\xe9",
            "/missing": lambda _: (404, "none"),
        }
    )
    hurried = ("timeout: 0.2", "retries: 0")
    settings = dict.fromkeys(["post", "lost", "limit"], ("json: 1",)) | {
        "safe": ("json: 1", "idempotent: true"),
        "silent": hurried,
        "drip": hurried,
        "large": ("max_mb: 1",),
        "missing": ("accept_status: [404]",),
    }
    calls = {path[1:]: call(server.url + path, *settings.get(path[1:], ())) for path in server.routes}
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        closed = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        found = outcomes(project, calls | {"closed": call(closed)})
    assert {name: line.replace(server.url, "") for name, (line,) in found.items()} == {
        "busy": "200|at last",
        "down": "503|GET /down: 503 Service Unavailable: down",
        "post": "503|POST /post: 503 Service Unavailable: down",
        "safe": "200|again",
        "lost": "|POST /lost: Remote end closed connection without response",
        "limit": "200|taken",
        "tomorrow": "429|GET /tomorrow: 429 Too Many Requests: later",
        "silent": "|GET /silent: it did not answer in time",
        "drip": "|GET /drip: it did not answer in time",
        "cut": "|GET /cut: the answer was cut short",
        "zipped": "200|ță",
        "large": "200|GET /large: the answer is larger than `max_mb`, 1",
        "latin": "200|é",
        "unnamed": "200|GET /unnamed: the answer is not utf-8 text; set `encoding`, or `binary: true`",
        "missing": "404|none",
        "closed": f"|GET {closed}: Connection refused",
    }
    assert [len(server.to(path)) for path in ("/down", "/post", "/lost", "/tomorrow")] == [4, 1, 1, 1]


def test_paging(project, web):
    items = [1, 2, 3]
    server = web(
        {
            "/link": lambda request: (
                (200, "b", {"Link": '</link>; rel="prev"'})
                if request.query
                else (200, "a", {"Link": '</x>; rel="last", </link?p=2,3>; title="a, b"; rel="next"'})
            ),
            "/url": lambda request: {"@odata.nextLink": None if request.query else "?skip=1"},
            "/cursor": lambda request: {"meta": {"next": {"": "a&b", "a&b": 0}.get(request.query.get("after", ""))}},
            "/page": lambda request: {"data": items[(int(request.query["page"]) - 1) * 2 :][:2]},
            "/offset": lambda request: items[int(request.query["offset"]) :][:2],
            "/same": lambda _: [1],
            "/endless": lambda request: [request.number],
            "/typo": lambda _: {"data": [1]},
            "/breaks": lambda request: [1] if request.number == 1 else (404, ""),
        }
    )
    paging = {
        "link": "link",
        "url": "{by: url, field: '@odata.nextLink'}",
        "cursor": "{by: cursor, field: meta.next, parameter: after}",
        "page": "{by: page, field: data}",
        "offset": "offset",
        "same": "page",
        "endless": "{by: page, max_pages: 1}",
        "typo": "{by: page, field: dtaa}",
        "breaks": "page",
    }
    found = outcomes(project, {name: call(f"{server.url}/{name}", f"paging: {how}") for name, how in paging.items()})
    assert {name: [line.replace(server.url, "")[4:] for line in lines] for name, lines in found.items()} == {
        "link": ["a", "b"],
        "url": ['{"@odata.nextLink": "?skip=1"}', '{"@odata.nextLink": null}'],
        "cursor": ['{"meta": {"next": "a&b"}}', '{"meta": {"next": 0}}', '{"meta": {"next": null}}'],
        "page": ['{"data": [1, 2]}', '{"data": [3]}'],
        "offset": ["[1, 2]", "[3]"],
        "same": ["[1]", "GET /same: the server gave the same page twice; check the settings of `paging`"],
        "endless": ["[1]", "GET /endless: there are more pages than `max_pages`, 1"],
        "typo": ["GET /typo: the answer has no list at dtaa; see paging's `field`"],
        "breaks": ["[1]", "GET /breaks: 404 Not Found"],
    }


def test_credentials_stay_with_the_server_that_the_job_names(project, web):
    other = web()
    server = web(
        {
            "/near": lambda _: (302, "", {"Location": "/here"}),
            "/far": lambda _: (302, "", {"Location": other.url + "/redirected"}),
            "/pages": lambda _: (200, "a", {"Link": f"<{other.url}/page>; rel=next"}),
            "/body": lambda _: (307, "", {"Location": other.url + "/body"}),
            "/moved": lambda _: (301, "", {"Location": "/here"}),
            "/made": lambda _: (303, "", {"Location": "/result"}),
            "/circle": lambda _: (302, "", {"Location": "/circle"}),
        }
    )
    secrets = ("user: etl", "password: env:KEY", "secret_headers: {X-Key: env:KEY}", "secret_query: {key: env:KEY}")
    settings = dict.fromkeys(["/body", "/moved", "/made"], ("json: 1",)) | {"/pages": ("paging: link",)}
    calls = {
        path: call(server.url + path, *secrets, "headers: {X-Tenant: north}", *settings.get(path, ()))
        for path in server.routes
    }
    found = outcomes(project, calls, env={"KEY": SECRET})
    assert [found[path] for path in ("/near", "/far", "/made", "/pages")] == [["200|ok"]] * 3 + [["200|a", "200|ok"]]
    assert "a body is not sent on to another host" in found["/body"][0]
    assert "301, to /here; correct `url`" in found["/moved"][0]
    assert "more than 10 redirects" in found["/circle"][0]
    (here,), (result,) = server.to("/here"), server.to("/result")
    assert here.headers["Authorization"] == "Basic " + b64encode(f"etl:{SECRET}".encode()).decode()
    assert (here.headers["X-Key"], here.query, result.method, result.body) == (SECRET, {"key": SECRET}, "GET", "")
    assert [request.target for request in other.requests] == ["/redirected", "/page"]
    for request in other.requests:
        assert {name.lower() for name in request.headers} == {"host", "user-agent", "accept", "accept-encoding"}


def test_a_failure_shows_no_secret_even_if_the_server_repeats_it(project, web):
    server = web({"/echo": lambda request: (500, f"{request.target} {request.headers}")})
    secrets = ("user: etl", "password: env:KEY", "secret_query: {key: env:KEY}", "retries: 1", "retry_wait: 0")
    project.steps(call(server.url + "/echo", *secrets))
    log = project.run("--log4jLevel=debug", env={"KEY": SECRET}, code=1).stderr
    assert "Retry 1 of 1" in log and "500 Internal Server Error: /echo?key=******" in log
    assert "s3cret" not in log and server.requests[0].headers["Authorization"].split()[1] not in log


def test_oauth_tokens_are_reused_until_they_are_refused(project, web):
    server = web(
        {
            "/token": lambda request: {"access_token": f"token-{request.number}", "expires_in": 3600},
            "/api": lambda request: (401, "") if request.number == 3 else request.headers["Authorization"],
            "/fixed": lambda request: request.headers["Authorization"],
        }
    )
    oauth = f"oauth2: {{token_url: '{server.url}/token', client_id: etl, client_secret: env:KEY, scope: read}}"
    rows = source("n: integer", "1", "2", "3", id="r")
    flows = {
        "oauth": steps(rows, call(server.url + "/api", "from: r", oauth)),
        "fixed": call(server.url + "/fixed", "token: env:KEY"),
    }
    assert printed_by(project, flows, env={"KEY": "abcdef"}) == {
        "oauth": ["1|200|Bearer token-1", "2|200|Bearer token-1", "3|200|Bearer token-2"],
        "fixed": ["200|Bearer abcdef"],
    }
    grant = server.to("/token")[0]
    assert grant.body == "grant_type=client_credentials&scope=read"
    assert grant.headers["Authorization"] == "Basic " + b64encode(b"etl:abcdef").decode()


def test_a_refresh_token_is_replaced_by_the_one_that_comes_back(project, web):
    server = web(
        {
            "/token": lambda request: {"access_token": "access", "refresh_token": "second", "expires_in": 3600},
            "/api": lambda request: (401, "") if request.number == 1 else "ok",
        }
    )
    client = "client_id: etl, client_secret: env:KEY, secret_in: body, refresh_token: env:FIRST, audience: shop"
    flows = {"oauth": call(server.url + "/api", f"oauth2: {{token_url: '{server.url}/token', {client}}}")}
    assert printed_by(project, flows, env={"KEY": "abcdef", "FIRST": "first"}) == {"oauth": ["200|ok"]}
    form = "grant_type=refresh_token&audience=shop&refresh_token={}&client_id=etl&client_secret=abcdef"
    assert [grant.body for grant in server.to("/token")] == [form.format("first"), form.format("second")]
    assert not any("Authorization" in grant.headers for grant in server.to("/token"))


def test_certificates_are_checked_and_a_proxy_is_used(project, web, authority):
    plain, proxy = web(), web({"/via": lambda request: request.target})
    server = web({"/down": lambda _: (302, "", {"Location": plain.url})}, authority.server_context())
    misnamed = web(tls=authority.server_context("other.test"))
    strict = web(tls=authority.server_context(wants_client=True))
    trust = f"ca_file: {authority.file}"
    found = outcomes(
        project,
        {
            "trusted": call(server.url, trust),
            "client": call(strict.url, trust, f"cert_file: {authority.client}"),
            "proxy": call(plain.url + "/via", f"proxy: {proxy.url}"),
            "unknown": call(server.url),
            "misnamed": call(misnamed.url, trust),
            "downgrade": call(server.url + "/down", trust),
        },
    )
    assert (found["trusted"], found["client"], found["proxy"]) == (["200|ok"], ["200|ok"], [f"200|{plain.url}/via"])
    assert all("its certificate is not trusted" in found[name][0] for name in ("unknown", "misnamed"))
    assert "which is not encrypted" in found["downgrade"][0]
    assert not plain.requests and not misnamed.requests


def test_faults(project):
    url = "http://127.0.0.1/a"
    check_faults(
        project,
        "",
        {
            call("127.0.0.1/a"): "is not a URL such as https://host/path",
            call(url, "token: abc123"): "env:",
            call(url, "headers: {Authorization: Bearer abc}"): "put it in `secret_headers`",
            call(url, "headers: {'a b': c}"): "cannot be a header's name",
            call(url, "user: etl"): "`user` needs `password`",
            call(url, "json: 1", "form: {a: b}"): "`form` cannot be used with `json`",
            call(url, "json: 1", "method: GET"): "GET takes no body",
            call(url, "content_type: application/json", """body: '{"a": "${1}"}'"""): "write it with `json`",
            call(url, "paging: cursor"): "needs `field`",
            call(url, "paging: {by: link, start: 1}"): "`start` is not for paging by link",
            call(url + "/${row.id}"): "there is no row here",
        },
    )
