"""The API's OpenAPI description, and a page that shows it with no script and nothing fetched."""

from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from essaymark.essays.limits import MAX_ESSAY_CHARACTERS
from essaymark.reports.page import render_page
from essaymark.version import __version__
from essaymark.web.api import messages
from essaymark.web.api.messages import MAX_BATCH_ESSAYS, MAX_BODY_BYTES

Json = dict[str, Any]
_SCHEMAS = "#/components/schemas/"


class Operation(NamedTuple):
    name: str
    summary: str
    reply: type[BaseModel]
    request: type[BaseModel] | None = None
    example: Json | None = None

    @property
    def verb(self) -> str:
        return "POST" if self.request else "GET"


_EXAMPLE = {"id": "a1", "text": "School should start later, because teenagers need more sleep."}
OPERATIONS = {
    "/v1/score": Operation("score", "Score one essay.", messages.EssayReply, messages.Essay, _EXAMPLE),
    "/v1/batch": Operation(
        "batch",
        "Score many essays, and flag those that are nearly the same as another in the batch.",
        messages.BatchReply,
        messages.Batch,
        {"essays": [_EXAMPLE]},
    ),
    "/v1/model": Operation("model", "The model's prompts, traits and scales.", messages.ModelReply),
    "/health": Operation("health", "Whether the service is up. It needs no token.", messages.Health),
}
_STRANGERS = {
    "401": "The token is missing or wrong.",
    "403": "There is no token, and the request is from another site's page or names another host.",
}
_BAD_BODIES = {
    "400": "The body is not JSON in UTF-8, or holds half of a surrogate pair.",
    "408": "The body took too long to arrive.",
    "413": f"Over a limit: {MAX_BODY_BYTES >> 20} MiB in a body, {MAX_BATCH_ESSAYS:,} essays in a batch, "
    f"{MAX_ESSAY_CHARACTERS:,} characters in an essay, or the length of an id or a prompt.",
    "422": "A field is missing, unknown or of the wrong type; an id is repeated; or a prompt is unknown.",
    "503": "Too many large requests are under way. Send it again after `Retry-After` seconds.",
}


def openapi(needs_token: bool) -> Json:
    kinds: list[type[BaseModel]] = [messages.Problem]
    kinds += [kind for each in OPERATIONS.values() for kind in (each.request, each.reply) if kind]
    _, schemas = models_json_schema(
        [(kind, "validation") for kind in kinds], ref_template=_SCHEMAS + "{model}"
    )
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "essaymark",
            "version": __version__,
            "description": "Scores essays with one trained model. It stores and logs no essay.",
        },
        "paths": {
            path: {each.verb.lower(): _operation(each, needs_token)} for path, each in OPERATIONS.items()
        },
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(operation: Operation, needs_token: bool) -> Json:
    def content(kind: type[BaseModel], **more: object) -> Json:
        return {"application/json": {"schema": {"$ref": _SCHEMAS + kind.__name__}, **more}}

    is_open = operation.name == "health"
    problems = ({} if is_open else _STRANGERS) | (_BAD_BODIES if operation.request else {})
    described: Json = {
        "operationId": operation.name,
        "summary": operation.summary,
        "security": [{"token": []}] if needs_token and not is_open else [],
        "responses": {"200": {"description": "The answer.", "content": content(operation.reply)}}
        | {
            code: {"description": problems[code], "content": content(messages.Problem)}
            for code in sorted(problems)
        },
    }
    if operation.request:
        described["requestBody"] = {
            "required": True,
            "content": content(operation.request, example=operation.example),
        }
    return described


def docs_page(description: Json) -> str:
    return render_page("api.html", api=description)
