"""Which column holds the id, the essay, the prompt and the marks."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from essaymark.errors import EssaymarkError, listed
from essaymark.essays.decoding import tidy

_NOT_A_LETTER = re.compile(r"[\W_]+")


def name_key(name: str) -> str:
    """What two spellings of a column's name share: `Essay ID` is `essay_id`."""
    return _NOT_A_LETTER.sub("", tidy(name).casefold()) or name.strip()


def _tiers(*tiers: str) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(map(name_key, tier.split())) for tier in tiers)


# An earlier tier wins. Two columns from one tier are for the user to choose between.
USUAL_NAMES = {
    "id": _tiers(
        *("id", "essay_id", "text_id_kaggle", "text_id", "essay_id_comp", "response_id", "submission_id"),
        *("student_id", "candidate_id", "author_id", "student", "student_name", "name"),
    ),
    "text": _tiers(
        "essay essays text full_text essay_text response answer", "submission composition body content"
    ),
    "prompt": _tiers("prompt_id", "essay_set", "prompt_name", "prompt"),
    "score": _tiers(
        "score scores mark marks overall overall_score final_score holistic_score holistic_essay_score "
        "domain1_score overall_cefr_rating",
        "grade",
    ),
}
USUAL_KEYS = frozenset(key for tiers in USUAL_NAMES.values() for tier in tiers for key in tier)
_PURPOSES = {"id": "the id", "text": "the essay", "prompt": "the prompt", "score": "the marks"}


def is_usual_score(name: str) -> bool:
    """Any two such names mean the same marks."""
    return any(name_key(name) in tier for tier in USUAL_NAMES["score"])


class Header:
    def __init__(self, cells: Sequence[str], path: Path) -> None:
        self.names = [" ".join(tidy(cell).replace("\ufeff", "").split()) for cell in cells]
        self.keys = [name_key(name) for name in self.names]
        self.path = path

    def named(self, name: str, option: str | None = None) -> int:
        """The column that the user named, in any case or spacing where none has that exact name."""
        key = name_key(name)
        found = [index for index, own in enumerate(self.names) if own == name]
        found = found or [index for index, own in enumerate(self.keys) if own and own == key]
        if not found:
            fix = f"Give {option} one of those." if option else "Name one of those."
            raise EssaymarkError(f"{self.path} has no column '{name}'. {self.listing()} {fix}")
        if len(found) > 1:
            raise EssaymarkError(
                f"{self.path} has {len(found)} columns named '{name}'. Rename all but the one to use."
            )
        return found[0]

    def usual(self, role: str, taken: Collection[int | None]) -> int | None:
        """The column with a usual name for this role, if there is one."""
        for tier in USUAL_NAMES[role]:
            found = [index for index, key in enumerate(self.keys) if key in tier and index not in taken]
            names = [self.names[index] for index in found]
            if len(set(names)) > 1:
                raise EssaymarkError(
                    f"In {self.path}, {' or '.join(map(repr, names))} could be {_PURPOSES[role]}. "
                    f"{self.listing()} Choose one, as in --{role} '{names[0]}'."
                )
            if found:
                return self.named(names[0])
        return None

    def choose(self, role: str, name: str | None, taken: Collection[int | None]) -> int | None:
        """The named column, else the usual one. The name `none` asks for no column."""
        if name is None:
            return self.usual(role, taken)
        return None if name.casefold() == "none" and role != "text" else self.named(name, f"--{role}")

    def listing(self) -> str:
        names = [repr(name if len(name) <= 40 else f"{name[:37]}...") for name in self.names if name]
        return f"Its columns are {listed(names, 40)}."
