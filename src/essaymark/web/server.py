"""Listening on loopback, and showing the page."""

import socket
import webbrowser
from contextlib import suppress
from html import escape
from threading import Thread

import uvicorn

from essaymark.errors import EssaymarkError
from essaymark.web.app import make_app
from essaymark.web.classroom import Classroom
from essaymark.web.security import Access

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8642


class Server:
    """Holds its port from the moment that it is made, so its link can be given out before `run`."""

    def __init__(self, classroom: Classroom, port: int | None = None, model: bytes | None = None) -> None:
        self.classroom, self._socket = classroom, _listen(port)
        self.access = Access(self._socket.getsockname()[1])
        app = make_app(classroom, self.access, model)
        # No access log: an address may hold a key.
        config = uvicorn.Config(
            app, log_level="error", access_log=False, server_header=False, proxy_headers=False,
            ws="none", lifespan="off", timeout_graceful_shutdown=3,
        )  # fmt: skip
        self._server = uvicorn.Server(config)

    def open_browser(self, route: str = "") -> None:
        # By way of a private file, as other users can read a command's arguments.
        page = self.classroom.store.folder / "open.html"
        link = escape(self.access.link(route))
        page.write_text(
            f'<meta http-equiv="refresh" content="0;url={link}"><a href="{link}">Open essaymark</a>'
        )
        Thread(target=webbrowser.open, args=[page.resolve().as_uri()], daemon=True).start()

    def run(self) -> None:
        """Serve until `stop` or Ctrl+C."""
        with self._socket, suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(port: int | None) -> socket.socket:
    try:
        listening = socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise EssaymarkError(
            f"Cannot listen on port {port}, which may be in use. Leave out --port."
        ) from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
