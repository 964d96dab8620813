"""The named features of a file's essays, as a table for other statistics software."""

from pathlib import Path

import numpy as np

from essaymark.essays.table import Essays
from essaymark.essays.writing import Table
from essaymark.methods.published.features import NamedFeatures, catalogue, profiles
from essaymark.progress import Progress, silent
from essaymark.text.language import language_of
from essaymark.text.resources import require_english

DECIMALS = 6


def check_english(texts: list[str], language: str | None, subject: str) -> None:
    require_english(language_of(texts, language), subject)


def feature_table(
    essays: Essays, *, corpus: Path | None = None, language: str | None = None, progress: Progress = silent
) -> Table:
    """A row per essay: its id, prompt and marks as the file has them, and then every feature.

    The language models are of the corpus file; without one, of the other essays on the same prompt.
    """
    check_english(essays.texts, language, "The feature extractor")
    shared = corpus and NamedFeatures.fit([], corpus, progress)
    read = profiles(essays.texts, progress)
    values = np.empty((len(essays), len(catalogue())))
    for rows in essays.by_prompt().values():
        own = [read[row] for row in rows]
        values[rows] = (shared or NamedFeatures.of(own)).of_profiles(own)
    features = {
        feature.name: column.tolist()
        for feature, column in zip(catalogue(), values.round(DECIMALS).T, strict=True)
    }
    given = {"id": essays.ids} | ({} if essays.prompts is None else {"prompt": essays.prompts})
    for name, cells in (essays.marks | essays.extra).items():
        while name in given or name in features:
            name += "_given"
        given[name] = cells
    return {**given, **features}
