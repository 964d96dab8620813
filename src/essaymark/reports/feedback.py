"""A printable page for each student, and an index for the teacher."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from essaymark.errors import EssaymarkError, listed
from essaymark.feedback.explain import Feedback
from essaymark.feedback.parts import PARTS
from essaymark.feedback.passages import Correction
from essaymark.guards.findings import Span
from essaymark.reports.page import render_page, write_html

INDEX = "index.html"
SIGNATURE = "Feedback made with essaymark"  # in each page's footer, to tell our files from the user's
LONGEST_NAME = 50  # characters, of up to four bytes each
NOTICEABLE = 0.005  # of the scale's span
_RESERVED = re.compile(r"index|con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)

# What a student is told. Flags that are not here, such as `duplicate`, are for the teacher alone.
WHY_NO_SCORE = {
    "unreadable": "The computer could not read your file. Please ask your teacher how to send it again.",
    "empty": "No text arrived. If you sent some, please tell your teacher.",
    "gibberish": "The computer could not follow this text, so it has left it for your teacher to read.",
    "other_language": "The computer expected another language, so your teacher will read this essay.",
    "off_topic": "The computer could not match this essay to the question, so your teacher will read it.",
}
WHY_SET_ASIDE = {
    "padding": "The computer could not connect this to the question.",
    "repetition": "This is very like something earlier in the essay, so it was counted once.",
    "copied": "This follows the question or the passage closely, and the score is for your own words.",
}


class Piece(NamedTuple):
    text: str
    set_aside: str  # the flag, or ""
    correction: Correction | None


def render_feedback(feedback: Sequence[Feedback]) -> str:
    """One student's page; or, for the teacher to print, several with each on its own sheets."""
    return render_page("feedback.html", pages=[_page(each) for each in feedback], signature=SIGNATURE)


def feedback_files(feedback: Sequence[Feedback], notes: Sequence[str] = ()) -> Iterator[tuple[str, str]]:
    """Each file's name and content, the index last."""
    names = page_names(each.result.id for each in feedback)
    for name, each in zip(names, feedback, strict=True):
        yield name, render_feedback([each])
    rows = [(name, each.result) for name, each in zip(names, feedback, strict=True)]
    yield INDEX, render_page("feedback_index.html", rows=rows, notes=notes, signature=SIGNATURE)


def check_folder(folder: Path, ids: Iterable[str]) -> None:
    """Refuse, before any work is done, a folder where a page would replace a file that we did not write."""
    if file := next(
        (path for path in (folder, *folder.parents) if path.exists() and not path.is_dir()), None
    ):
        raise EssaymarkError(f"{file} is a file. Give -o the name of a folder.")
    if taken := [name for name in [*page_names(ids), INDEX] if not _is_ours_to_write(folder / name)]:
        raise EssaymarkError(
            f"{folder} already holds {listed(taken)}, which essaymark did not write. Give -o another folder."
        )


def write_feedback(feedback: Sequence[Feedback], folder: Path | str, notes: Sequence[str] = ()) -> Path:
    """Write the pages, and return the path of the index."""
    folder = Path(folder)
    check_folder(folder, (each.result.id for each in feedback))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise EssaymarkError(f"Could not make the folder {folder}: {error.strerror}.") from error
    for name, page in feedback_files(feedback, notes):
        write_html(folder / name, page)
    return folder / INDEX


def page_names(ids: Iterable[str]) -> list[str]:
    """A file name for each id that is safe on every system, and distinct even where case is ignored."""
    names, taken = [], set()
    for id in ids:
        stem = (
            re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFKC", id)).strip("_-")[:LONGEST_NAME] or "essay"
        )
        stem += "_" * bool(_RESERVED.fullmatch(stem))
        choices = (stem if number == 1 else f"{stem}~{number}" for number in count(1))
        name = next(choice for choice in choices if choice.casefold() not in taken)
        taken.add(name.casefold())
        names.append(f"{name}.html")
    return names


def pieces_of(text: str, spans: Sequence[Span], corrections: Sequence[Correction] = ()) -> list[Piece]:
    """The whole text, cut wherever a highlight starts or ends."""
    edges = {edge for span in spans for edge in (span.start, span.end)}
    whole = {
        each.start: each for each in corrections if not any(each.start < edge < each.end for edge in edges)
    }
    edges |= {0, len(text), *whole, *(each.end for each in whole.values())}
    return [
        Piece(
            text[start:end],
            next((span.flag for span in spans if span.start <= start < span.end), ""),
            whole.get(start),
        )
        for start, end in pairwise(sorted(edges))
    ]


def _is_ours_to_write(path: Path) -> bool:
    try:
        return not path.is_symlink() and SIGNATURE.encode() in path.read_bytes()[-500:]
    except FileNotFoundError:
        return True
    except OSError:
        return False


def _page(feedback: Feedback) -> dict[str, Any]:
    scale, effects, flags = feedback.scale, feedback.effects, feedback.result.flags
    least = NOTICEABLE * scale.span if scale else 0.0
    parts = [(name, PARTS[name], points) for name, points in feedback.parts.items()]
    if effects and parts and feedback.set_aside and effects.set_aside <= -least:
        parts.append(("Set aside", "the passages listed below", effects.set_aside))
    measured = sorted(effects.passages if effects else (), key=lambda effect: -effect.points)
    return {
        "feedback": feedback,
        "result": feedback.result,
        "why_no_score": next((WHY_NO_SCORE[flag] for flag in WHY_NO_SCORE if flag in flags), ""),
        "decimals": 2 if least < 0.05 else 1,
        "least": least,
        "unit": "grade steps" if scale and scale.labels else "points",
        "parts": sorted(parts, key=lambda part: -part[2]),
        "widest": max([20 * least, *(abs(part[2]) for part in parts)]),
        "raised": [effect for effect in measured[:2] if effect.points >= least],
        "lowered": [effect for effect in measured[::-1][:2] if effect.points <= -least],
        "set_aside": [
            (flag, why, spans)
            for flag, why in WHY_SET_ASIDE.items()
            if (spans := [span for span in feedback.set_aside if span.flag == flag])
        ],
        "pieces": pieces_of(feedback.text, feedback.set_aside, feedback.corrections),
        "rules": list(dict.fromkeys(each.advice for each in feedback.corrections if each.kind == "grammar")),
    }
