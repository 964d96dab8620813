"""Listening for requests: the teacher's page on loopback, the API, or both."""

import errno
import ipaddress
import socket
import webbrowser
from contextlib import suppress
from html import escape
from threading import Thread

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from essaymark.errors import EssaymarkError
from essaymark.model_file import model_from_content
from essaymark.web.api.app import Api, Callers
from essaymark.web.api.token import TOKEN_VARIABLE
from essaymark.web.app import make_app
from essaymark.web.classroom import Classroom
from essaymark.web.security import Access, Gate

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8642


class _Listener:
    """Holds its port from the moment that it is made, so its address can be given out before `run`."""

    def __init__(self, listening: socket.socket) -> None:
        self._socket = listening
        self._api: Api | None = None
        host, self.port = listening.getsockname()[:2]
        self._host = f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"
        self.url = f"http://{self._host}"

    @property
    def warnings(self) -> list[str]:
        """About the API's model."""
        return self._api.warnings if self._api else []

    def _open_api(self, content: bytes, token: str | None, name: str) -> ASGIApp:
        callers = Callers((self._host, f"localhost:{self.port}"), token)
        try:
            self._api = Api(model_from_content(content, name), content, callers)
        except BaseException:
            self._socket.close()
            raise
        return Gate(self._api)

    def _prepare(self, app: ASGIApp) -> None:
        # No access log: an address may hold a key. h11 bounds the size of a request's headers.
        config = uvicorn.Config(
            app, log_level="error", access_log=False, server_header=False, proxy_headers=False, http="h11",
            ws="none", lifespan="off", interface="asgi3", timeout_graceful_shutdown=3,
        )  # fmt: skip
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until `stop` or Ctrl+C."""
        try:
            with self._socket, suppress(KeyboardInterrupt):
                self._server.run([self._socket])
        finally:
            if self._api:
                self._api.close()

    def stop(self) -> None:
        self._server.should_exit = True


class Server(_Listener):
    """The teacher's page, on loopback alone. With the content of a model file, the API too."""

    def __init__(
        self,
        classroom: Classroom,
        port: int | None = None,
        model: bytes | None = None,
        token: str | None = None,
        name: str = "The model",
    ) -> None:
        super().__init__(_listen_on_loopback(port))
        self.classroom, self.access = classroom, Access(self.port)
        page = make_app(classroom, self.access, model)
        api = self._open_api(model, token, name) if model is not None else None

        async def either(scope: Scope, receive: Receive, send: Send) -> None:
            await (api if api and Api.owns(scope["path"]) else page)(scope, receive, send)

        self._prepare(either)

    def open_browser(self, route: str = "") -> None:
        # By way of a private file, as other users can read a command's arguments.
        page = self.classroom.store.folder / "open.html"
        link = escape(self.access.link(route))
        page.write_text(
            f'<meta http-equiv="refresh" content="0;url={link}"><a href="{link}">Open essaymark</a>'
        )
        Thread(target=webbrowser.open, args=[page.resolve().as_uri()], daemon=True).start()


class Service(_Listener):
    """The API alone, on any address. It has no way to the teacher's page or classes."""

    def __init__(
        self,
        model: bytes,
        host: str = LOOPBACK,
        port: int | None = None,
        token: str | None = None,
        name: str = "The model",
    ) -> None:
        address = _address(host)
        if not address.is_loopback and not token:
            raise EssaymarkError(
                f"Other computers can reach {host}, so it needs a token. Put one in {TOKEN_VARIABLE}, or in "
                "a file for --token-file. To make one: openssl rand -hex 24"
            )
        super().__init__(_listen(str(address), USUAL_PORT if port is None else port))
        self._prepare(self._open_api(model, token, name))


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    try:
        return ipaddress.ip_address(LOOPBACK if host == "localhost" else host.strip("[]"))
    except ValueError:
        raise EssaymarkError(
            f"--host takes an IP address, and {host!r} is not one. Give {LOOPBACK} for this computer alone, "
            "or 0.0.0.0 for all its addresses."
        ) from None


def _listen_on_loopback(port: int | None) -> socket.socket:
    if port is not None:
        return _listen(LOOPBACK, port)
    with suppress(EssaymarkError):
        return _listen(LOOPBACK, USUAL_PORT)
    return _listen(LOOPBACK, 0)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listening = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise EssaymarkError(
                f"{host} is not an address of this computer. Give another --host."
            ) from error
        raise EssaymarkError(
            f"Cannot listen on port {port}, which may be in use. Give another --port."
        ) from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
