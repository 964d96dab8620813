"""`essaymark serve`."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from essaymark.cli import options as shared
from essaymark.cli.console import note
from essaymark.errors import EssaymarkError

if TYPE_CHECKING:
    from essaymark.web.server import Server, Service


def serve(
    essays: Annotated[
        Path | None, typer.Argument(metavar="[ESSAYS]", help="A class to open. Else drop one on the page.")
    ] = None,
    model_file: shared.ModelFile = None,
    marks: shared.MarksFile = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="Else 8642, or any that is free.")
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Serve only the API, there. Any but loopback needs a token."),
    ] = None,
    token_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The API's token. Else ESSAYMARK_TOKEN, if it is set.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
    device: shared.Device = None,
    id: shared.IdColumn = None,
    text: shared.TextColumn = None,
    score: shared.ScoreColumns = None,
    prompt: shared.PromptColumn = None,
    encoding: shared.Encoding = None,
) -> None:
    """Mark a class in the browser, on this computer. With -m, answer an HTTP API as well."""
    from essaymark.web.extra import require_web_extra

    require_web_extra()
    from essaymark.model_file import model_content, model_from_content
    from essaymark.web.api.token import read_token
    from essaymark.web.classroom import Classroom
    from essaymark.web.server import Server, Service
    from essaymark.web.store import Store, data_folder

    if not essays and (marks or id or text or score or prompt or encoding):
        raise EssaymarkError("Those options say how to read ESSAYS. Name the essays too, or leave them out.")
    if (host is not None or token_file) and not model_file:
        raise EssaymarkError("--host and --token-file are for the API, which needs a model. Add -m MODEL.")
    if host is not None and essays:
        raise EssaymarkError("--host serves the API alone, and no class. Leave out ESSAYS, or --host.")
    token = read_token(token_file) if model_file else None
    content = model_content(model_file) if model_file else None
    if host is not None and content is not None:
        service = Service(content, host, port, token, str(model_file))
        note(*service.warnings, _about_api(service.url, token), "Ctrl+C stops the server.")
        return _run(service, service.url)

    classroom, route = Classroom(Store(data_folder())), ""
    server = Server(classroom, port, content, token, str(model_file))
    if essays:
        model = None if content is None else model_from_content(content)
        sheet = shared.read_sheet(essays, id, text, score, prompt, encoding, model=model, marks=marks)
        route = f"/classes/{classroom.add(sheet, essays.resolve().stem, content)}"
    if model_file:
        note(*server.warnings, _about_api(server.url, token))
    note("Open this link, and keep it to yourself. Your marks are saved as you go; Ctrl+C stops the server.")
    if not no_browser and (essays or not model_file):
        server.open_browser(route)
    return _run(server, server.access.link(route))


def _about_api(url: str, token: str | None) -> str:
    return f"The API is at {url}/v1/score{', and needs its token' if token else ''}. See {url}/docs."


def _run(server: "Server | Service", link: str) -> None:
    # What is loaded stays for good, and the collector would stop every request to look through it.
    gc.freeze()
    print(link, flush=True)
    server.run()
