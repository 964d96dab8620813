"""What a request and a reply hold. The checks and the OpenAPI description both come from these classes."""

from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from essaymark.essays.limits import MAX_ESSAY_CHARACTERS
from essaymark.guards.flags import Flag, flag_names

MAX_BODY_BYTES = 16 * 2**20  # room for the longest essay with every character escaped
MAX_BATCH_ESSAYS = 5000
MAX_ID_CHARACTERS = 200
MAX_PROMPT_CHARACTERS = 10_000  # some files name a prompt by its whole question
_MOST_FAULTS_READ = 1000

Id = Annotated[str, Field(max_length=MAX_ID_CHARACTERS)] | Annotated[int, Field(gt=-(10**30), lt=10**30)]
Prompt = (
    Annotated[str, Field(max_length=MAX_PROMPT_CHARACTERS)] | Annotated[int, Field(gt=-(10**9), lt=10**9)]
)


class RefusalError(Exception):
    """A request that is not answered. The message never quotes it."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


class _Request(BaseModel):
    # A misspelled `prompt` must not pass for no prompt.
    model_config = ConfigDict(extra="forbid", strict=True)


class Essay(_Request):
    text: str = Field(max_length=MAX_ESSAY_CHARACTERS, description="The essay, as plain text.")
    id: Id | None = Field(None, description="Your name for the essay. The reply repeats it.")
    prompt: Prompt | None = Field(None, description="Needed where the model scores its prompts apart.")


class Batch(_Request):
    essays: list[Essay] = Field(
        max_length=MAX_BATCH_ESSAYS, fail_fast=True, description="Any ids must differ from each other."
    )


class Identity(BaseModel):
    sha256: str = Field(description="Of the model's file, as `sha256sum` prints it.")
    method: str = Field(description="One of `essaymark methods`.")
    version: str = Field(description="Of the essaymark that is serving.")


class Figures(BaseModel):
    score: str | None = Field(description="On the scale, spelled as the marks are. Null if it is withheld.")
    raw: float | None = Field(description="The unrounded best estimate.")
    low: str | None = Field(description="With `high`, a 90% interval for a person's mark.")
    high: str | None = Field(description="The top of that interval.")


class Result(BaseModel):
    id: Id | None = Field(description="As it was sent.")
    prompt: Prompt | None = Field(description="As it was sent.")
    score: str | None = Field(None, description=Figures.model_fields["score"].description)
    raw: float | None = Field(None, description=Figures.model_fields["raw"].description)
    low: str | None = Field(None, description=Figures.model_fields["low"].description)
    high: str | None = Field(None, description=Figures.model_fields["high"].description)
    traits: dict[str, Figures] = Field(
        default_factory=dict, description="In place of those four, for a model with several traits."
    )
    review: bool = Field(description="Whether a person should read the essay.")
    flags: list[str] = Field(description=f"Any of: {', '.join(flag_names(sum(Flag)))}.")
    reason: str = Field(description="The flags and the cause of a review, in plain words.")


class EssayReply(Result):
    model: Identity


class BatchReply(BaseModel):
    results: list[Result] = Field(description="One for each essay, in the order sent.")
    model: Identity


class Learned(BaseModel):
    prompts: list[str] = Field(description="Those that were learned together. Empty for a model without any.")
    trait: str = Field(description="The column of marks that was learned.")
    scale: str = Field(description="As `--scale` takes it.")
    language: str = Field(description="Its code, such as `en`.")
    marked: int = Field(description="How many marks it was learned from.")
    qwk: float | None = Field(description="Held-out agreement with those marks.")


class ModelReply(BaseModel):
    scores: list[Learned]
    model: Identity


class Health(BaseModel):
    status: str = Field(description="Always `ok`.")
    model: Identity | None = Field(None, description="Left out if a token is needed and was not sent.")


class Problem(BaseModel):
    detail: str = Field(description="The cause. It never quotes an essay.")
    model: Identity | None = Field(None, description="Left out if the caller was not let in.")


Message = TypeVar("Message", Essay, Batch)
_SHAPES = {
    Essay: 'Send {"text": "..."}, with "id" and "prompt" if you like.',
    Batch: 'Send {"essays": [{"text": "..."}]}, where each may have an "id" and a "prompt" too.',
}
_FIELDS = {*Essay.model_fields, *Batch.model_fields}


def parse(kind: type[Message], body: bytes) -> Message:
    try:
        return kind.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        raise _refusal(error, _SHAPES[kind]) from None


def _refusal(error: ValidationError, shape: str) -> RefusalError:
    """pydantic's own report quotes the input, and even the name of an unknown field may be an essay."""
    if error.error_count() > _MOST_FAULTS_READ:
        return RefusalError(422, f"The body has many unknown fields. {shape}")
    fault = error.errors(include_input=False, include_url=False)[0]
    kind, steps = fault["type"], fault["loc"]
    if kind == "json_invalid":
        return RefusalError(400, f"The body is not JSON in UTF-8: {fault['ctx']['error']}. {shape}")
    known = steps[:-1] if kind == "extra_forbidden" else steps
    place = "".join(
        f"[{step}]" if isinstance(step, int) else f".{step}" * (step in _FIELDS) for step in known
    )
    place = place.lstrip(".") or "The body"
    if kind == "extra_forbidden":
        return RefusalError(422, f"{place} has an unknown field. {shape}")
    if kind in ("too_long", "string_too_long"):
        unit = "essays" if kind == "too_long" else "characters"
        return RefusalError(413, f"{place} is over the limit of {fault['ctx']['max_length']:,} {unit}.")
    return RefusalError(422, f"{place}: {fault['msg']}. {shape}")
