"""The options that several commands share, and how they become the library's arguments."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from essaymark.cli.console import note
from essaymark.device import DEVICE_VARIABLE
from essaymark.errors import EssaymarkError, listed

if TYPE_CHECKING:
    from essaymark.essays.table import Essays
    from essaymark.model import Model
    from essaymark.options import Options


def _option(name: str, metavar: str, help: str) -> typer.models.OptionInfo:
    return typer.Option(*name.split(), metavar=metavar, help=help, show_default=False)


def _use_device(name: str | None) -> None:
    if name:
        os.environ[DEVICE_VARIABLE] = name


EssaysFile = Annotated[
    Path,
    typer.Argument(
        metavar="ESSAYS",
        help="A table (csv, tsv, xlsx, xls, ods, jsonl, parquet), a document, a folder or a zip.",
    ),
]
MarksFile = Annotated[
    Path | None, _option("--marks", "FILE", "A sheet of marks, a Canvas gradebook or a Moodle worksheet.")
]
ModelFile = Annotated[Path | None, _option("--model -m", "MODEL", "A model from `essaymark train`.")]
IdColumn = Annotated[str | None, _option("--id", "COL", "The column of ids.")]
TextColumn = Annotated[str | None, _option("--text", "COL", "The column of essays.")]
ScoreColumns = Annotated[
    list[str] | None, _option("--score", "COL", "The column of marks. Repeat it for traits.")
]
PromptColumn = Annotated[
    str | None, _option("--prompt", "COL", "The column of prompts, or `none` to ignore it.")
]
Encoding = Annotated[str | None, _option("--encoding", "NAME", "The file's encoding, if it is not detected.")]
MethodName = Annotated[str, _option("--method", "NAME", "One of `essaymark methods`.")]
SetValues = Annotated[list[str] | None, _option("--set", "KEY=VALUE", "A setting of the method.")]
ScaleSpec = Annotated[
    str | None, _option("--scale", "SCALE", "1..6, 1..5:0.5 or F,D,C,B,A. Else read off the marks.")
]
QuestionPath = Annotated[
    Path | None, _option("--question", "FILE", "The question, or a folder with one per prompt.")
]
SourcePath = Annotated[Path | None, _option("--source", "FILE", "The source passage, or a folder of them.")]
Language = Annotated[str | None, _option("--language", "CODE", "Such as de. Else read off the essays.")]
NoGuards = Annotated[
    bool, typer.Option("--no-guards", help="No guards: the method as published, for research.")
]
Augment = Annotated[bool, typer.Option("--augment", help="Train on attacked copies of the essays too.")]
Seed = Annotated[
    int, typer.Option("--seed", min=0, max=2**31 - 1, metavar="N", help="The seed of all random choices.")
]
Device = Annotated[
    str | None,
    typer.Option(
        "--device",
        metavar="NAME",
        callback=_use_device,
        help="For networks: cpu or cuda. Else a GPU, if any.",
    ),
]
Workers = Annotated[
    int | None, _option("--workers", "N", "Processes to use. Else all cores, where that pays.")
]
Cluster = Annotated[
    str | None, _option("--cluster", "ADDRESS", "Send the essays to this Dask scheduler, and work there.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]

_FILE_WORDS = {"--question": "question|prompt|task", "--source": "source|passage"}


def read_sheet(
    path: Path,
    id: str | None,
    text: str | None,
    scores: list[str] | None,
    prompt: str | None,
    encoding: str | None,
    extra: list[str] | None = None,
    needs_text: bool = True,
    model: "Model | None" = None,
    marks: Path | None = None,
    question: Path | None = None,
) -> "Essays":
    """Read the essays, and say which columns were taken."""
    from essaymark.essays.documents.collection import holds_documents
    from essaymark.essays.lms.joining import join_marks
    from essaymark.essays.reading import read_essays, read_text

    asked = read_text(question) if question and question.is_file() else model and model.options.question
    traits = model.traits if model else ()
    # Documents have no columns, so for them those options are about the sheet of marks.
    only_marks = marks is not None and holds_documents(path)
    essays = read_essays(
        path, id=None if only_marks else id, text=text, scores=() if marks else scores or (),
        prompt=prompt, extra=() if only_marks else extra or (), encoding=encoding, needs_text=needs_text,
        likely_scores=(marks and scores) or traits, question=asked if isinstance(asked, str) else None,
    )  # fmt: skip
    if marks:
        essays = join_marks(
            essays, marks, scores=scores or (), likely_scores=traits, id=id if only_marks else None,
            extra=(extra or ()) if only_marks else (), encoding=encoding,
        )  # fmt: skip
        essays = replace(essays, scale=None) if model else essays
    note_reading(essays)
    return essays


def note_reading(essays: "Essays") -> None:
    columns = essays.columns
    roles = {
        "id": columns.id,
        "text": columns.text,
        "score": ", ".join(columns.scores),
        "prompt": columns.prompt,
    }
    taken = "; ".join(f"{role}: {column}" for role, column in roles.items() if column)
    what = "rows" if essays.files is None else f"{essays.lms} submissions" if essays.lms else "documents"
    note(f"Read {len(essays):,} {what}{f' ({taken})' if taken else ''}.", *essays.notes)


def saved_model(path: Path | None, *training_options: object) -> "Model | None":
    """The model that -m names, if any. It leaves no room for the options that train one."""
    from essaymark.model_file import load_model

    check_untrained(path, *training_options)
    return load_model(path) if path else None


def check_untrained(path: Path | None, *training_options: object) -> None:
    if path and any(training_options):
        raise EssaymarkError(
            "A model has its own method, settings, scale, question, source and language. "
            "Give those options to `essaymark train`, or leave out -m."
        )


def make_options(
    essays: "Essays",
    method: str = "default",
    settings: list[str] | None = None,
    scale: str | None = None,
    question: Path | None = None,
    source: Path | None = None,
    language: str | None = None,
    no_guards: bool = False,
    augment: bool = False,
    seed: int = 0,
) -> "Options":
    from essaymark.options import Options

    return Options(
        method=method,
        settings=parse_pairs("--set", settings),
        scale=scale,
        question=read_per_prompt("--question", question, essays),
        source=read_per_prompt("--source", source, essays),
        language=language,
        guards=not no_guards,
        augment=augment,
        seed=seed,
    )


def parse_pairs(option: str, pairs: list[str] | None) -> dict[str, str]:
    if odd := [pair for pair in pairs or () if "=" not in pair]:
        raise EssaymarkError(f"{option} takes KEY=VALUE, and {odd[0]!r} has no equals sign.")
    return {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in pairs or ())}


def files_in(settings: list[str] | None) -> list[Path]:
    """The files that --set names, which are inputs too."""
    return [path for value in parse_pairs("--set", settings).values() if (path := Path(value)).is_file()]


def read_per_prompt(option: str, path: Path | None, essays: "Essays") -> str | dict[str, str] | None:
    """A file's text, or from a folder the text for each prompt.

    A prompt's file has its name, as in `3.txt`, `set3.txt` or `3_question.txt`.
    """
    from essaymark.essays.reading import read_text

    if path is None:
        return None
    if not path.is_dir():
        return read_text(path)
    files = sorted(file for file in path.iterdir() if file.suffix.lower() in (".txt", ".md"))
    kind, texts = _FILE_WORDS.get(option, "(?!)"), {}
    for prompt in essays.by_prompt():
        name = re.compile(f"(set|prompt|{kind})?{re.escape(_letters(prompt))}({kind})?")
        found = [file for file in files if name.fullmatch(_letters(file.stem))]
        if len(found) > 1:
            raise EssaymarkError(
                f"{option} has two files for the prompt {prompt!r}: {listed(found)}. Keep one."
            )
        if found:
            texts[prompt] = read_text(found[0])
    missing = [repr(prompt) for prompt in essays.by_prompt() if prompt not in texts]
    if not texts:
        raise EssaymarkError(
            f"{path} has no file for any prompt ({listed(missing)}). Name each after its prompt, "
            f"as in 3.txt, or give {option} one file."
        )
    if missing:
        note(f"{option} has no file for the prompt {listed(missing)}.")
    return texts


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
