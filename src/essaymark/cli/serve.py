"""`essaymark serve`."""

from pathlib import Path
from typing import Annotated

import typer

from essaymark.cli import options as shared
from essaymark.cli.console import note
from essaymark.errors import EssaymarkError


def serve(
    essays: Annotated[
        Path | None, typer.Argument(metavar="[ESSAYS]", help="A class to open. Else drop one on the page.")
    ] = None,
    model_file: shared.ModelFile = None,
    marks: shared.MarksFile = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="Else 8642, or any that is free.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
    id: shared.IdColumn = None,
    text: shared.TextColumn = None,
    score: shared.ScoreColumns = None,
    prompt: shared.PromptColumn = None,
    encoding: shared.Encoding = None,
) -> None:
    """Mark a class in the browser: mark a few, review the rest, and export. It stays on this computer."""
    from essaymark.web.extra import require_web_extra

    require_web_extra()
    from essaymark.model_file import load_model
    from essaymark.web.classroom import Classroom
    from essaymark.web.server import Server
    from essaymark.web.store import Store, data_folder

    if not essays and (marks or id or text or score or prompt or encoding):
        raise EssaymarkError("Those options say how to read ESSAYS. Name the essays too, or leave them out.")
    model = load_model(model_file) if model_file else None
    content = model_file.read_bytes() if model_file else None
    classroom, route = Classroom(Store(data_folder())), ""
    server = Server(classroom, port, content)
    if essays:
        sheet = shared.read_sheet(essays, id, text, score, prompt, encoding, model=model, marks=marks)
        route = f"/classes/{classroom.add(sheet, essays.resolve().stem, content)}"
    note("Open this link, and keep it to yourself. Your marks are saved as you go; Ctrl+C stops the server.")
    print(server.access.link(route), flush=True)
    if not no_browser:
        server.open_browser(route)
    server.run()
