"""Which essays go to a person."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from essaymark.arrays import Bools, Floats
from essaymark.errors import EssaymarkError


@dataclass(frozen=True)
class Review:
    share: float | None = None  # of the unmarked essays that a person can read
    audit: float = 0  # the share drawn at random as well
    seed: int = 0

    def __post_init__(self) -> None:
        check_share("--review-share", self.share or 0)
        check_share("--audit", self.audit)


def within_budget(required: Bools, doubt: Floats, share: float) -> Bools:
    """The required essays, even past the budget, and then the most doubtful up to `share` of them all."""
    check_share("--review-share", share)
    rank = np.where(required, np.inf, np.nan_to_num(doubt))
    order = np.argsort(np.negative(rank, out=rank), kind="stable")
    chosen = required.copy()
    chosen[order[: round(share * len(order))]] = True
    return required | (chosen & ~np.isnan(doubt))


def audit_sample(ids: Sequence[str], share: float, seed: int) -> Bools:
    """A random share of the essays, drawn by id so that the rest of the file makes no difference."""
    check_share("--audit", share)
    if not share:
        return np.zeros(len(ids), bool)
    digests = (hashlib.blake2b(f"{seed}:{id}".encode(errors="replace"), digest_size=4).digest() for id in ids)
    return np.frombuffer(b"".join(digests), "<u4") < share * 2**32


def check_share(option: str, share: float) -> None:
    if not 0 <= share <= 1:
        raise EssaymarkError(f"{option} is a share from 0 to 1: write 0.2 for a fifth of the essays.")
