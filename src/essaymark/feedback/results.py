"""A row of the scores table, as a page shows it."""

from dataclasses import dataclass

import numpy as np

from essaymark.essays.table import Essays
from essaymark.grades import held_back
from essaymark.scoring import Scores


@dataclass(frozen=True)
class Grade:
    """One trait's score, spelled as the marks are. Each is "" where there is none."""

    trait: str  # "" where it is the only one
    score: str
    low: str
    high: str
    by_person: bool


@dataclass(frozen=True)
class Result:
    id: str
    name: str  # the id, where there is no name
    grades: tuple[Grade, ...]
    review: bool  # also where a gradebook would leave it blank
    flags: tuple[str, ...]
    reason: str  # for the teacher alone: it may name another student

    @property
    def by_person(self) -> bool:
        return any(each.score for each in self.grades) and all(
            each.by_person for each in self.grades if each.score
        )


def results_of(essays: Essays, scores: Scores) -> list[Result]:
    held = held_back(essays, scores.assessment) & (np.array(scores.table["by"]) != "human")
    return [_result(essays, scores, row, bool(held[row])) for row in range(len(essays))]


def _result(essays: Essays, scores: Scores, row: int, held: bool) -> Result:
    def cell(column: str) -> str:
        return str(scores.table[column][row] or "")

    def grade(trait: str) -> Grade:
        prefix = f"{trait}_" if trait else ""
        return Grade(
            trait,
            cell(trait or "score"),
            cell(f"{prefix}low"),
            cell(f"{prefix}high"),
            cell(f"{prefix}by") == "human",
        )

    traits = scores.assessment.traits
    return Result(
        id=essays.ids[row],
        name=(essays.names and essays.names[row]) or essays.ids[row],
        grades=tuple(map(grade, ("",) if "raw" in scores.table else traits)),
        review=held or bool(scores.table["review"][row]),
        flags=tuple(cell("flags").split()),
        reason=cell("reason"),
    )
