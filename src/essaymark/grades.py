"""Which scores may go into a gradebook before a person has looked at them."""

from collections.abc import Mapping

import numpy as np

from essaymark.arrays import Bools
from essaymark.assessment import Assessment
from essaymark.errors import EssaymarkError, listed
from essaymark.essays.table import Essays
from essaymark.scoring import Scores


def held_back(essays: Essays, assessment: Assessment) -> Bools:
    """The essays whose score is no grade until a person confirms it: flagged, or needing review."""
    cautioned = np.array([bool(caution) for caution in essays.cautions or [""] * len(essays)], bool)
    return (assessment.flag_bits != 0) | assessment.must_review | cautioned


def grades_to_write(
    essays: Essays, scores: Scores, confirmed: Mapping[str, str] | None = None
) -> dict[str, str | None]:
    """Each student's grade for `write_gradebook`, or None where it stays blank.

    People's marks are always written, as are the grades in `confirmed`, which is by the essays' ids.
    """
    _check_scale(essays, scores)
    held, grades = held_back(essays, scores.assessment), dict[str, str | None]()
    for row, student in enumerate(essays.gradebook_ids or essays.ids):
        is_ready = scores.table["by"][row] == "human" or not held[row]
        grade = (confirmed or {}).get(essays.ids[row]) or (scores.table["score"][row] if is_ready else None)
        if student:
            grades[student] = str(grade) if grade else None
    return grades


def _check_scale(essays: Essays, scores: Scores) -> None:
    """A saved model's 5 out of 6 must not become 5 out of 100."""
    model, traits = scores.model, scores.assessment.traits
    if len(traits) > 1:
        raise EssaymarkError(
            f"A gradebook takes one grade, and these scores are for {listed(traits)}. Give one --score."
        )
    if model is None or model.held_out is not None or not essays.full_marks:
        return
    for prompt in essays.by_prompt():
        scale = model.scale(prompt)
        if scale and not scale.suffix and (scale.labels or scale.high != essays.full_marks):
            raise EssaymarkError(
                f"The model scores on {scale}, and the assignment is out of {essays.full_marks:g}. Make them "
                "agree, or mark some essays in the gradebook and leave out -m."
            )
