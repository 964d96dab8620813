"""The addresses that the page calls. Each is thin over `Classroom`."""

import base64
import re
import shutil
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

from fastapi import FastAPI, Form, Request, Response, UploadFile
from fastapi import Path as InPath
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field
from starlette import datastructures

from essaymark.errors import EssaymarkError
from essaymark.essays.reading import read_essays
from essaymark.feedback.explain import explain_scores
from essaymark.reports.feedback import render_feedback
from essaymark.web import exports
from essaymark.web.classroom import MAX_ESSAYS, Classroom
from essaymark.web.security import MAX_UPLOAD_BYTES, NO_KEY, PAGE_POLICY, Access, Gate, same
from essaymark.web.store import ConflictError, MissingError
from essaymark.web.views import View, class_view, essay_view

Number = Annotated[int, InPath(ge=0, lt=2**31)]
# Named here, as Windows's registry may call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STATUS = {MissingError: 404, ConflictError: 409}


class SetUp(BaseModel):
    name: str = Field(max_length=100)
    scale: str = Field(max_length=1000)
    question: str = Field(max_length=100_000)


class Mark(BaseModel):
    mark: str = Field(max_length=100)
    previous: str


def make_app(classroom: Classroom, access: Access, model: bytes | None = None) -> FastAPI:
    """`model` is the content of a model file, which is to score the classes that are dropped in."""
    app, store = FastAPI(openapi_url=None), classroom.store
    app.add_middleware(Gate, access=access)
    static = {file.name: file.read_bytes() for file in files(__package__).joinpath("static").iterdir()}

    @app.exception_handler(EssaymarkError)
    def refuse(_: Request, error: EssaymarkError) -> Response:
        body = {"detail": str(error), "choices": getattr(error, "choices", None)}
        return JSONResponse(body, _STATUS.get(type(error), 400))

    @app.exception_handler(RequestValidationError)
    def refuse_request(_: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        return JSONResponse({"detail": f"{fault['loc'][-1]}: {fault['msg']}."}, 400)

    @app.get("/api/classes")
    def list_classes() -> View:
        limits = {"essays": MAX_ESSAYS, "megabytes": MAX_UPLOAD_BYTES >> 20}
        return {"classes": store.classes(), "limits": limits, "folder": str(store.folder)}

    @app.post("/api/classes")
    async def add_class(request: Request) -> View:
        async with request.form(max_files=MAX_ESSAYS) as form:
            return {"id": await run_in_threadpool(_add_class, classroom, form, model)}

    @app.get("/api/classes/{id}")
    def get_class(id: Number, since: int = -1) -> Response:
        snapshot = store.snapshot(id)
        if snapshot.revision == since:
            return Response(status_code=204)
        return JSONResponse(
            class_view(classroom, id, snapshot) | {"pages": f"/pages/{id}/{access.page_key(id)}"}
        )

    @app.put("/api/classes/{id}", status_code=204)
    def set_up(id: Number, given: SetUp) -> None:
        classroom.set_up(id, given.name, given.scale, given.question)

    @app.delete("/api/classes/{id}", status_code=204)
    def delete(id: Number) -> None:
        classroom.delete(id)

    @app.get("/api/classes/{id}/essays/{position}")
    def get_essay(id: Number, position: Number) -> View:
        return essay_view(classroom.scored(id), position)

    @app.put("/api/classes/{id}/marks/{position}")
    def mark(id: Number, position: Number, given: Mark) -> Response:
        classroom.mark(id, position, given.mark, given.previous)
        return get_class(id)

    @app.post("/api/classes/{id}/export/{name}")
    def export(id: Number, name: Literal["scores.csv", "scores.xlsx", "feedback.zip"]) -> View:
        if name == "feedback.zip":
            return _download(exports.export_feedback(classroom.scored(id)))
        with store.scratch() as folder:
            return _download(exports.export_table(classroom.scored(id), folder / name))

    @app.post("/api/classes/{id}/gradebook")
    def fill_gradebook(
        id: Number,
        file: UploadFile,
        column: Annotated[str, Form()] = "",
        convert: Annotated[bool, Form()] = False,
        existing: Annotated[Literal["", "keep", "replace"], Form()] = "",
    ) -> View:
        with store.scratch() as folder:
            original = _save(file, folder)
            return _download(
                exports.export_gradebook(classroom.scored(id), original, column, convert, existing)
            )

    @app.get("/pages/{id}/{key}/{which}")
    def feedback(id: Number, key: str, which: int | Literal["all"]) -> Response:
        if not same(key, access.page_key(id)):
            return Response(NO_KEY, 401, media_type="text/plain")
        scored = classroom.scored(id)
        if which != "all" and not 0 <= which < len(scored.essays):
            raise MissingError
        rows = None if which == "all" else [which]
        page = render_feedback(
            explain_scores(scored.essays, scored.scores, scored.prepared.options, rows=rows)
        )
        return HTMLResponse(page, headers={"Content-Security-Policy": PAGE_POLICY})

    @app.api_route("/v1/{name:path}", methods=["GET", "POST"])
    def without_model() -> Response:
        return JSONResponse({"detail": "The API needs a model. Start it as: essaymark serve -m MODEL"}, 404)

    @app.get("/{name:path}")
    async def get_static(name: str) -> Response:
        if (name := name or "index.html") not in static:
            return Response(status_code=404)
        return Response(static[name], media_type=_TYPES.get(Path(name).suffix))

    return app


def _add_class(classroom: Classroom, form: datastructures.FormData, model: bytes | None) -> int:
    uploads = [each for each in form.getlist("files") if not isinstance(each, str)]
    if not uploads:
        raise EssaymarkError("No file arrived. Drop a zip, a spreadsheet or some documents.")
    id, text, score = (str(form.get(name) or "") for name in ("id", "text", "score"))
    with classroom.store.scratch() as scratch:
        (folder := scratch / "essays").mkdir()
        paths = [_save(upload, folder if len(uploads) > 1 else scratch) for upload in uploads]
        path = folder if len(uploads) > 1 else paths[0]
        essays = read_essays(path, id=id or None, text=text or None, scores=[score] if score else [])
    return classroom.add(essays, path.stem[:100], model)


def _save(upload: datastructures.UploadFile, folder: Path) -> Path:
    name = re.sub(r'[\0-\x1f\\/:*?"<>|]', "_", upload.filename or "").strip(". ") or "file"
    try:
        with (folder / name).open("xb") as file:
            shutil.copyfileobj(upload.file, file)
    except OSError as error:
        raise EssaymarkError(
            f"Could not take {name[:80]}: {error.strerror}. Rename it, or send a zip."
        ) from error
    return folder / name


def _download(export: exports.Export) -> View:
    return {"name": export.name, "base64": base64.b64encode(export.content).decode(), "notes": export.notes}
