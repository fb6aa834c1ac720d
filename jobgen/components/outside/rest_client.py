import re
from typing import Annotated, Literal

from pydantic import Field

from jobgen.components.api import (
    BadRows,
    Call,
    Column,
    Does,
    Effect,
    Expression,
    Fault,
    PlannedStep,
    Python,
    Schema,
    Source,
    StepWriter,
    Template,
    Text,
    effects_of,
    setting,
)
from jobgen.components.files.parsing import Encoding
from jobgen.components.outside.common import check_at_most_one, check_header_names, check_needs, escaped
from jobgen.components.outside.rest_settings import Connecting, Identifying, PagingSettings
from jobgen.components.rows.common import faults_at, with_changes

_SECRET_NAME = re.compile(r"authorization|cookie|.*(api[-_]?key|secret|password|(access|auth|private)[-_]?token)")
_BODIES = ("body", "json", "form")


class RestClient(BadRows, Connecting, Identifying, Source):
    """Calls a web service: once or, with `from`, for each row. Gives a row for each answer or page.

    Its columns are the input's, if any, then `statusCode` and `body`. An answer outside 200 to 299, or none after the
    retries, makes a bad row, whose errorCode is the status. Credentials go only to the server that `url` names.
    See [web services and mail](rest-and-mail.md).

    ```yaml
    - tRESTClient:
        url: https://api.example.org/orders
        query: {status: open}
        token: env:SHOP_TOKEN
        paging: {by: cursor, field: meta.next}
    ```
    """

    name = "tRESTClient"
    shorthand = "url"
    takes_rows = "with from"  # type: ignore[assignment]
    publishes = ("NB_LINE", "NB_LINE_REJECTED", "NB_REQUEST", "STATUS_CODE", "HEADERS")

    url: Template = setting("Where to call. Each `${...}` is percent-encoded, except one at the very start.")
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"] | None = setting(
        "By default POST if there is a body, else GET.", None
    )
    query: dict[Text, Template] = setting("Parameters for the URL. A null one is left out.", {})
    headers: dict[Text, Template] = setting("Headers. A null one is left out.", {})
    json_value: Annotated[dict[Text, Expression] | Expression, Field(union_mode="left_to_right")] | None = setting(
        "A body of JSON: `name: expression` for each field, or one expression, such as `row`.", None, alias="json"
    )
    form: dict[Text, Template] = setting("A body of form fields.", {})
    body: Template | None = setting("A body of text, sent as UTF-8. In XML, each `${...}` is escaped.", None)
    content_type: Template | None = setting("The body's type. It is needed with `body`.", None)
    paging: PagingSettings | None = setting("How to get all the pages of a list.", None)
    accept_status: list[int | Literal["3xx", "4xx", "5xx"]] = setting(
        "Statuses that give a row like those from 200 to 299, such as 404, or `4xx` for all from 400 to 499.", []
    )
    follow_redirects: bool = setting("With `false`, a redirect is an answer like any other.", True)
    encoding: Encoding | None = setting("The answer's encoding. By default the one that it names, or UTF-8.", None)
    binary: bool = setting("Give `body` as bytes.", False)

    @property
    def _method(self) -> str:
        return self.method or ("POST" if any(map(self.given, _BODIES)) else "GET")

    def effects(self) -> list[Effect]:
        only_reads = self._method in ("GET", "HEAD", "OPTIONS")
        return effects_of(Does.READS_REMOTE if only_reads else Does.CHANGES_REMOTE, self.url)

    def plan(self, step: PlannedStep) -> Schema:
        self._check_request(step)
        check_at_most_one(self, "user", "token", "oauth2")
        check_at_most_one(self, "binary", "encoding")
        for key, other in (("user", "password"), ("password", "user"), ("key_file", "cert_file")):
            check_needs(self, key, other)
        if self.paging:
            self.paging.check()
        answer = self._answer_columns()
        return (*(each for each in step.input if all(each.name != new.name for new in answer)), *answer)

    def _check_request(self, step: PlannedStep) -> None:
        from jobgen.runtime.outside.request import origin_of

        if not self.url.snippets:
            with faults_at(self.url.location):
                origin_of(self.url.constant)
        check_at_most_one(self, *_BODIES)
        check_needs(self, "body", "content_type")
        check_needs(self, "content_type", *_BODIES)
        if self.method in ("GET", "HEAD") and any(map(self.given, _BODIES)):
            raise Fault(self.where("method"), f"{self.method} takes no body; use `query`")
        for kind in filter(self._is_of_type, ("json", "x-www-form")):
            if self.body and len(self.body.parts) > 1:
                setting_name = kind.removeprefix("x-www-")
                raise Fault(
                    self.body.location, f"a value could change this body's shape; write it with `{setting_name}`"
                )
        check_header_names([*self.headers, *self.secret_headers], ("content-length", "transfer-encoding"), step)
        for key, values in (("headers", self.headers), ("query", self.query)):
            for name, value in values.items():
                if _SECRET_NAME.fullmatch(name.lower()) and not value.snippets:
                    message = f"{name} is a secret: put it in `secret_{key}`, as env:NAME or file:PATH"
                    step.job.faults.add(value.location, message, secret=True)

    def _is_of_type(self, word: str) -> bool:
        return bool(self.content_type and word in self.content_type.text.lower())

    def _answer_columns(self) -> Schema:
        return Column("statusCode", "integer", required=True), Column("body", "bytes" if self.binary else "string")

    def open(self, step: StepWriter) -> Python:
        return Python(f"{self._client(step)}.rows({step.define('request', Call(self._request, step))})")

    def emit(self, step: StepWriter) -> None:
        if not step.plan.inputs:
            super().emit(step)
            return
        client, request, answer = self._client(step), step.name("request"), step.new_row(self._answer_columns())
        with step.guard(on_bad_row=f"{client}.rejected += 1"):
            step.write(f"{request} = {self._request(step)}")
        with step.repeat(f"for {', '.join(answer.values)} in {client}.answers({request}, {step.row.packed}):"):
            step.send(with_changes(step, answer))

    def _client(self, step: StepWriter) -> Python:
        # These load the HTTP library, which other jobs need not wait for.
        from jobgen.runtime.outside import credentials, paging, rest, transport

        identity = {key: getattr(self, key) for key in Identifying.model_fields if self.given(key)}
        if self.oauth2:
            identity["oauth2"] = Call(credentials.OAuth2, **dict(self.oauth2))
        return step.open(
            rest.RestClient,
            transport=Call(transport.Transport, **{key: getattr(self, key) for key in Connecting.model_fields}),
            credentials=Call(credentials.Credentials, **identity),
            paging=self.paging and Call(paging.Paging, **dict(self.paging)),
            **{key: getattr(self, key) for key in ("accept_status", "follow_redirects", "encoding", "binary")},
            reject=step.rejects(),
        )

    def _request(self, step: StepWriter) -> Python:
        from jobgen.runtime.outside.request import FORM, Request, form_body, json_body, url_part, xml_part

        body: object = None
        content_type = None
        if self.json_value is not None:
            body, content_type = Call(json_body, self.json_value), "application/json"
        elif self.given("form"):
            body, content_type = Call(form_body, self.form), FORM
        elif self.body:
            body = escaped(self.body, xml_part, step) if self._is_of_type("xml") else self.body
        return step.call(
            Request,
            escaped(self.url, url_part, step, first=False),
            method=self._method,
            query=self.query or None,
            headers=self.headers or None,
            body=body,
            content_type=self.content_type or content_type,
        )
