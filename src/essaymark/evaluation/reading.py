"""Reading a file with the further columns that an evaluation needs."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from essaymark.errors import EssaymarkError
from essaymark.essays.columns import name_key
from essaymark.essays.table import Essays
from essaymark.evaluation.settings import Analysis


def read_with_raters(
    read: Callable[[list[str]], Essays], analysis: Analysis, predicted: Sequence[str] = ()
) -> tuple[Essays, Analysis]:
    """Call `read` with the extra columns, among them a first rater's that is named like the second's.

    A score beside rater1 and rater2 is resolved from both. Set against rater2 as if it were rater1's
    own, it would overstate how well people agree.
    """
    extra = [*predicted, *analysis.second, *analysis.first, *analysis.groups]
    if analysis.first or not analysis.second or not all("2" in name for name in analysis.second):
        return read(extra), analysis
    first = tuple(name.replace("2", "1", 1) for name in analysis.second)
    try:
        essays = read([*extra, *first])
    except EssaymarkError:
        return read(extra), analysis
    is_the_score = set(map(name_key, first)) & set(map(name_key, essays.marks))
    return essays, analysis if is_the_score else replace(analysis, first=first)
