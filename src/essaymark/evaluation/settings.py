"""What an evaluation looks at, and the bars that the scores must clear."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Self

from essaymark.errors import EssaymarkError

MOST_RESAMPLES = 10_000


@dataclass(frozen=True)
class Thresholds:
    """The defaults are those of Williamson, Xi and Breyer (2012), but for `group_size`."""

    qwk: float = 0.70
    r: float = 0.70
    degradation: float = 0.10  # the most that QWK and r may fall below those between two people
    smd: float = 0.15
    group_smd: float = 0.10
    group_size: float = 100  # a smaller group gets an interval and no verdict

    @classmethod
    def parse(cls, settings: Mapping[str, str]) -> Self:
        known = [field.name for field in fields(cls)]
        values = {}
        for name, text in settings.items():
            if name not in known:
                raise EssaymarkError(f"There is no threshold {name!r}. The thresholds: {', '.join(known)}.")
            try:
                values[name] = float(text)
            except ValueError:
                values[name] = math.nan
            most = math.inf if name == "group_size" else 1
            if not (0 <= values[name] <= most and math.isfinite(values[name])):
                example = f"--threshold {name}={getattr(cls, name):g}"
                raise EssaymarkError(f"{text!r} cannot be the threshold for {name}. Write it as {example}.")
        return cls(**values)


@dataclass(frozen=True)
class Analysis:
    """Columns named here must be among the essays' `extra` columns. `first` and `second` go by trait."""

    second: tuple[str, ...] = ()  # a second rater's marks
    first: tuple[str, ...] = ()  # the first rater's, where the score is resolved from both
    groups: tuple[str, ...] = ()
    cuts: Mapping[str, str] = field(default_factory=dict)  # the pass mark by prompt; "" is for every prompt
    review_share: float = 0.2
    thresholds: Thresholds = field(default_factory=Thresholds)
    fisher: bool = False  # average QWK and r over prompts through Fisher's z
    resamples: int = 1000
    learning_curve: bool = False
    quote_essays: bool = False  # put the text of the largest disagreements in the result

    def __post_init__(self) -> None:
        if not 0 < self.review_share <= 1:
            raise EssaymarkError("Give --review-share a share above 0 and at most 1, such as 0.2.")
        if not 0 <= self.resamples <= MOST_RESAMPLES:
            raise EssaymarkError(f"Give --resamples a number from 0 to {MOST_RESAMPLES:,}.")
        if self.first and len(self.first) != len(self.second):
            raise EssaymarkError("--first and --second name the two raters' columns. Give both.")
