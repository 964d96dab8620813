"""The API's addresses, and who may call them."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import Receive, Scope, Send

from essaymark.model import Model
from essaymark.version import __version__
from essaymark.web.api.answers import Answerer
from essaymark.web.api.description import OPERATIONS, docs_page, openapi
from essaymark.web.api.messages import MAX_BODY_BYTES, Batch, Essay, Learned, RefusalError, parse
from essaymark.web.api.turns import Turns
from essaymark.web.security import PAGE_POLICY, is_own_origin, same

MAX_HELD_BYTES = 128 * 2**20  # in all the bodies under way
SMALL_BODY_BYTES = 2**16  # never turned away to make room
BODY_SECONDS = 60
_OPEN = ("/health", "/docs", "/openapi.json")
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


@dataclass(frozen=True)
class Callers:
    """With a token, whoever has it. Without, any program on this computer, and no other site's page."""

    hosts: tuple[str, ...]
    token: str | None = field(default=None, repr=False)

    def refusal(self, headers: Headers) -> tuple[int, str] | None:
        if self.token is None:
            if is_own_origin(headers, self.hosts):
                return None
            return 403, f"Without a token, essaymark answers only programs that call {self.hosts[0]}."
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and same(given.strip(), self.token):
            return None
        return 401, "Send the service's token in a header: Authorization: Bearer TOKEN"


class Api:
    """An ASGI app. `content` is the model's file."""

    def __init__(self, model: Model, content: bytes, callers: Callers) -> None:
        self._model, self._callers = model, callers
        self.warnings = model.warnings()
        self._identity = {
            "sha256": hashlib.sha256(content).hexdigest(),
            "method": model.options.method,
            "version": __version__,
        }
        self._answerer = Answerer(model)
        self._turns = Turns(self._answerer)
        self._openapi = openapi(needs_token=callers.token is not None)
        self._docs = docs_page(self._openapi)
        self._held_bytes = 0

    @staticmethod
    def owns(path: str) -> bool:
        return path in _OPEN or path.startswith("/v1/")

    def close(self) -> None:
        self._turns.close()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        refusal = self._callers.refusal(request.headers)
        named = {} if refusal else {"model": self._identity}
        try:
            if refusal and not (self._callers.token and scope["path"] in _OPEN):
                raise RefusalError(*refusal)
            answer = await self._answer(request, scope["path"])
            reply = answer if isinstance(answer, Response) else JSONResponse(answer | named)
        except RefusalError as error:
            headers = {"Allow": _verb(scope["path"])} if error.status == 405 else _HEADERS.get(error.status)
            reply = JSONResponse({"detail": str(error), **named}, error.status, headers)
        except ClientDisconnect:
            return
        await reply(scope, receive, send)

    async def _answer(self, request: Request, path: str) -> Response | dict[str, Any]:
        if path not in OPERATIONS and path not in _OPEN:
            raise RefusalError(404, "There is no such address. /docs lists them.")
        if request.method.replace("HEAD", "GET") != _verb(path):
            raise RefusalError(405, f"{path} takes {_verb(path)}.")
        match path:
            case "/v1/score":
                async with self._body(request) as body:
                    essay = parse(Essay, body)
                    self._answerer.check([essay], "prompt")
                    return await self._turns.single(essay, request.is_disconnected)
            case "/v1/batch":
                async with self._body(request) as body:
                    essays = parse(Batch, body).essays
                    self._answerer.check(essays, "essays[{}].prompt")
                    return {"results": await self._turns.batch(essays, request.is_disconnected)}
            case "/v1/model":
                return {"scores": self._learned()}
            case "/openapi.json":
                return JSONResponse(self._openapi)
            case "/docs":
                return HTMLResponse(self._docs, headers={"Content-Security-Policy": PAGE_POLICY})
        return {"status": "ok"}

    def _learned(self) -> list[dict[str, Any]]:
        return [
            {name: getattr(row, name) for name in Learned.model_fields}
            | {"prompts": list(filter(None, row.prompts))}
            for row in self._model.agreement
        ]

    @asynccontextmanager
    async def _body(self, request: Request) -> AsyncIterator[bytes]:
        """The body, counted as it comes, since a chunked one states no length."""
        _check_size(int(request.headers.get("content-length", 0)))
        parts, size = [], 0
        try:
            try:
                async with asyncio.timeout(BODY_SECONDS):
                    async for part in request.stream():
                        parts.append(part)
                        size += len(part)
                        self._held_bytes += len(part)
                        _check_size(size)
                        if size > SMALL_BODY_BYTES and self._held_bytes > MAX_HELD_BYTES:
                            raise RefusalError(503, "Too many large requests are under way. Send it again.")
            except TimeoutError:
                raise RefusalError(408, f"The body took over {BODY_SECONDS} seconds to arrive.") from None
            body = b"".join(parts)
            parts.clear()
            yield body
        finally:
            self._held_bytes -= size


def _verb(path: str) -> str:
    return OPERATIONS[path].verb if path in OPERATIONS else "GET"


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise RefusalError(
            413, f"The body is over the limit of {MAX_BODY_BYTES >> 20} MiB. Send it in parts."
        )
