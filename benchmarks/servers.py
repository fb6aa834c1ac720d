"""The servers that a workload can ask for, beside MariaDB. Each gives the value of the variable URL."""

from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Sink
from port_for import get_port

from tests import postgres_server
from tests.mysql_server import HOST


class _Echo(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self.send_response_only(200)
        self.send_header("Content-Length", str(len(self.path)))
        self.end_headers()
        self.wfile.write(self.path.encode())


@contextmanager
def _web() -> Iterator[str]:
    with ThreadingHTTPServer((HOST, 0), _Echo) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def _mail() -> Iterator[str]:
    server = Controller(Sink(), hostname=HOST, port=get_port(None), server_hostname="localhost")
    server.start()
    try:
        yield str(server.port)
    finally:
        server.stop()


@contextmanager
def _postgresql() -> Iterator[str]:
    with postgres_server.running_server() as server:
        yield server.new_database().url


SERVERS = {"web": _web, "mail": _mail, "postgresql": _postgresql}
