"""Calls a web service, and gives its answers as rows."""

from __future__ import annotations

from jobgen.runtime.errors import BadValue, JobError
from jobgen.runtime.outside.credentials import Credentials
from jobgen.runtime.outside.transport import RequestFailed, Transport
from jobgen.runtime.rows import RowStage
from jobgen.runtime.secrets import mask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from jobgen.runtime.outside.paging import Paging
    from jobgen.runtime.outside.request import Request
    from jobgen.runtime.outside.transport import Response
    from jobgen.runtime.rows import Receiver, Row
    from jobgen.runtime.step import Step

_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = 10
_UNAUTHORIZED = 401


class RestClient(RowStage):
    def __init__(
        self,
        step: Step,
        *,
        transport: Transport | None = None,
        credentials: Credentials | None = None,
        paging: Paging | None = None,
        accept_status: Sequence[int | str] = (),
        follow_redirects: bool = True,
        encoding: str | None = None,
        binary: bool = False,
        reject: Receiver | None = None,
    ) -> None:
        self._transport = transport or Transport()
        self._credentials = credentials or Credentials()
        self._paging = paging
        self._accept_status = {"2xx", *accept_status}
        self._follow_redirects = follow_redirects
        self._encoding = encoding
        self._binary = binary
        self._given = 0
        self._last: dict[str, object] = {}
        super().__init__(step, (), reject)

    def rows(self, request: Request) -> Iterator[Row]:
        """The answers, for a step that starts its flow."""
        self.unit.start_reading(self._place)
        for number, answer in enumerate(self.answers(request, None), 1):
            yield number, *answer
            self.unit.relieve()

    def _place(self, number: int) -> str:
        return f"answer {number} of {self.step.id}"

    def answers(self, request: Request, row: Row | None) -> Iterator[tuple[int, str | bytes]]:
        """The status and body of each page. If a request fails, `row` is a bad row."""
        try:
            pages = self._paging.pages(request, self._fetch, self._encoding) if self._paging else [self._fetch(request)]
            for response in pages:
                body = response.data if self._binary else response.text(self._encoding)
                self._given += 1
                yield response.status, body
        except (RequestFailed, BadValue) as error:
            status = getattr(error, "status", None)
            self.refuse(row or (self._given + 1,), JobError(mask(error.message)), status and str(status))

    def _fetch(self, request: Request) -> Response:
        for _ in range(_MOST_REDIRECTS + 1):
            response = self._send(request)
            if response.status == _UNAUTHORIZED and request.is_trusted and self._credentials.renew():
                response = self._send(request)
            self._last = {"STATUS_CODE": response.status, "HEADERS": response.headers}
            if self._accept_status & {response.status, f"{response.status // 100}xx"}:
                return response
            if not (self._follow_redirects and response.status in _REDIRECTS and "location" in response.headers):
                raise response.failure()
            request = _redirected(response)
        raise response.failure(f"there are more than {_MOST_REDIRECTS} redirects")

    def _send(self, request: Request) -> Response:
        return self._transport.send(request, *self._credentials.added_to(request, self._transport))

    def values(self) -> dict[str, object]:
        counts = {"NB_LINE": self._given, "NB_LINE_REJECTED": self.rejected, "NB_REQUEST": self._transport.sent}
        return self._last | counts

    def close(self) -> None:
        self._transport.close()


def _redirected(response: Response) -> Request:
    request, location = response.request, response.headers["location"]
    if response.status == 303 and request.method != "HEAD":
        request = request.as_get()
    elif response.status in (301, 302) and request.method == "POST":
        # A browser would ask again with GET, which succeeds though the data may never have been taken.
        raise response.failure(
            f"{response.status}, to {location.partition('?')[0]}; correct `url`, or see `accept_status`"
        )
    try:
        return request.at(location)
    except BadValue as error:
        raise response.failure(error.message) from None
