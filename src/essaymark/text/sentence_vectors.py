"""Each sentence as the mean of a frozen encoder's second-last layer."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from essaymark.arrays import Floats
from essaymark.progress import Progress, silent
from essaymark.text.encoder_files import EncoderFiles
from essaymark.text.text_cache import TextCache

if TYPE_CHECKING:
    from essaymark.text.encoder_network import Network

FORMAT = 1  # goes up when the same sentence would be encoded differently
SAVED_EVERY = 2000
MOST_SENTENCES = 300_000


@dataclass(frozen=True)
class SentenceEncoder:
    files: EncoderFiles

    def encode(self, sentences: Iterable[str], progress: Progress = silent) -> dict[str, Floats]:
        cache = TextCache("sentences", f"{FORMAT} {self.files.revision}", MOST_SENTENCES)
        distinct = sorted(set(sentences), key=lambda sentence: (len(sentence), sentence))
        known = cache.fill(
            distinct,
            lambda texts: [each.astype("<f2").tobytes() for each in _network(self.files).means(texts)],
            SAVED_EVERY,
            lambda done, total: progress("Encoding sentences", done, total),
        )
        return {sentence: np.frombuffer(vector, "<f2") for sentence, vector in known.items()}


@lru_cache(maxsize=1)
def _network(files: EncoderFiles) -> "Network":
    from essaymark.text.encoder_network import Network

    # In 8-bit integers the products are exact, so the sentences that share a batch cannot move them.
    return Network(files, layers=-1, int8=True)
