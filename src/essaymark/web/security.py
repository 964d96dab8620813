"""Who may talk to the server: its own page, holding the secret, and nobody else.

The Host check stops DNS rebinding, the Origin check stops other sites, and the secret stops other programs
and users on this computer.
"""

import asyncio
import hmac
import secrets
import sys
import traceback
from contextlib import suppress
from dataclasses import dataclass, field

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES = 200 * 2**20
MAX_JSON_BYTES = 2**20
LINGER_SECONDS = 5
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",  # or a deleted class would live on in the browser's cache
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_RAW_HEADERS = [(name.lower().encode(), value.encode()) for name, value in _HEADERS.items()]
# Feedback pages and the API's docs carry their own styles, and run nothing.
PAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'"
NO_KEY = "This page needs its key. Open the link that `essaymark serve` printed: it is new at each start."


@dataclass(frozen=True)
class Access:
    port: int
    secret: str = field(default_factory=lambda: secrets.token_urlsafe(24), repr=False)

    @property
    def hosts(self) -> tuple[str, ...]:
        return f"127.0.0.1:{self.port}", f"localhost:{self.port}"

    def link(self, route: str = "") -> str:
        """The secret goes after the #, which a browser sends to no server."""
        return f"http://{self.hosts[0]}/#key={self.secret}{route}"

    def page_key(self, class_id: int) -> str:
        """A plain link cannot send the secret, so it carries a key that opens one class's feedback."""
        return hmac.new(self.secret.encode(), str(class_id).encode(), "sha256").hexdigest()[:32]

    def refusal(self, path: str, headers: Headers) -> tuple[int, str] | None:
        if not is_own_origin(headers, self.hosts):
            return 403, "essaymark answers only its own page."
        if path.startswith("/api/") and not same(headers.get("authorization", ""), f"Bearer {self.secret}"):
            return 401, NO_KEY
        if "transfer-encoding" in headers:
            return 411, "Send the length of the request."
        is_upload = headers.get("content-type", "").startswith("multipart/")
        limit = MAX_UPLOAD_BYTES if is_upload else MAX_JSON_BYTES
        if int(headers.get("content-length", 0)) > limit:
            return 413, f"That is over the limit of {limit >> 20} MB."
        return None


def same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


def is_own_origin(headers: Headers, hosts: tuple[str, ...]) -> bool:
    host = headers.get("host")
    return host in hosts and headers.get("origin", f"http://{host}") == f"http://{host}"


class Gate:
    """Gives every reply its protective headers, and keeps essays out of the log.

    With `access`, it also checks each request before any of its body is read.
    """

    def __init__(self, app: ASGIApp, access: Access | None = None) -> None:
        self.app, self.access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        exchange = _Exchange(receive, send)
        if not (refusal := self.access and self.access.refusal(scope["path"], Headers(scope=scope))):
            try:
                await self.app(scope, exchange.receive, exchange.send)
                return
            except Exception as error:
                # Where it happened, without its message, which may quote an essay.
                print(
                    *traceback.format_tb(error.__traceback__), type(error).__name__, sep="", file=sys.stderr
                )
                safe = " Your marks are safe." if self.access else ""
                refusal = 500, f"essaymark failed at this, and the terminal says where.{safe}"
        if not exchange.status:
            await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, exchange.receive, exchange.send)


class _Exchange:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._unread, self.status = True, 0

    async def receive(self) -> Message:
        message = await self._receive()
        self._unread = message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            own = {name for name, _ in message["headers"]}
            message["headers"] = [*message["headers"], *(pair for pair in _RAW_HEADERS if pair[0] not in own)]
        elif self.status >= 400 and self._unread and not message.get("more_body"):
            # Most clients read nothing until they have sent everything. If the connection closed now, they
            # would see a broken pipe and not the refusal.
            await self._send({**message, "more_body": True})
            with suppress(TimeoutError):
                async with asyncio.timeout(LINGER_SECONDS):
                    while self._unread:
                        await self.receive()
            message = {"type": "http.response.body"}
        await self._send(message)
