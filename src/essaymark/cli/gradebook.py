"""`essaymark score --gradebook`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from essaymark.errors import EssaymarkError

if TYPE_CHECKING:
    from essaymark.essays.table import Essays
    from essaymark.scoring import Scores


def check_gradebook(marks: Path | None, out: Path, output: Path | None, inputs: list[Path | None]) -> None:
    from essaymark.files import check_output

    if marks is None:
        raise EssaymarkError("--gradebook fills in a copy of the LMS's own file. Name that with --marks.")
    if out.suffix.lower() != marks.suffix.lower() or (
        output and os.path.realpath(out) == os.path.realpath(output)
    ):
        raise EssaymarkError(
            f"Give --gradebook a name of its own that ends in {marks.suffix}, as --marks does."
        )
    try:
        check_output(out, [marks, *inputs])
    except EssaymarkError as error:
        raise EssaymarkError(str(error).replace(" -o ", " --gradebook ")) from None


def fill_gradebook(
    essays: "Essays", scores: "Scores", marks: Path, out: Path, encoding: str | None
) -> list[str]:
    """Write the grades, and return the notes that say whose are still to do."""
    from essaymark.essays.lms.filling import write_gradebook
    from essaymark.grades import grades_to_write

    grades = grades_to_write(essays, scores)
    filled = write_gradebook(marks, out, grades, None, essays.columns.scores[0], encoding=encoding)
    ids, cells = essays.gradebook_ids or essays.ids, next(iter(essays.marks.values()))
    written = set(filled.written)
    blank = [essays.where(row) for row, id in enumerate(ids) if id and id not in written and not cells[row]]
    notes = [
        f"Wrote {out}, with {len(written):,} new grades. Next time, give --marks the original, not this."
    ]
    return notes + [f"Left blank for you to mark: {'; '.join(blank)}."] * bool(blank)
