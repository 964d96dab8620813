"""Who may talk to the server: its own page, holding the secret, and nobody else.

The Host check stops DNS rebinding, the Origin check stops other sites, and the secret stops other programs
and users on this computer.
"""

import hmac
import secrets
import sys
import traceback
from dataclasses import dataclass, field

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES = 200 * 2**20
MAX_JSON_BYTES = 2**20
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
# Feedback pages carry their own styles, and run nothing.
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


def same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


class Gate:
    """Checks each request before any of its body is read, and keeps essays out of the log."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app, self.access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def send_guarded(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        if scope["type"] != "http":
            return
        if not (refusal := self._refusal(scope["path"], Headers(scope=scope))):
            try:
                await self.app(scope, receive, send_guarded)
                return
            except Exception as error:
                # Where it happened, without its message, which may quote an essay.
                print(
                    *traceback.format_tb(error.__traceback__), type(error).__name__, sep="", file=sys.stderr
                )
                refusal = 500, "essaymark failed at this, and the terminal says where. Your marks are safe."
        if not started:
            await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send_guarded)

    def _refusal(self, path: str, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host")
        if host not in self.access.hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "essaymark answers only its own page."
        if path.startswith("/api/") and not same(
            headers.get("authorization", ""), f"Bearer {self.access.secret}"
        ):
            return 401, NO_KEY
        if "transfer-encoding" in headers:
            return 411, "Send the length of the request."
        is_upload = headers.get("content-type", "").startswith("multipart/")
        if int(headers.get("content-length", 0)) > (
            limit := MAX_UPLOAD_BYTES if is_upload else MAX_JSON_BYTES
        ):
            return 413, f"That is over the limit of {limit >> 20} MB."
        return None
