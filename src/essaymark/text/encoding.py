"""From essays to vectors: the mean over all of an essay's tokens of one layer of a frozen encoder."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from essaymark.arrays import Floats
from essaymark.progress import Progress, silent
from essaymark.text.batch import Batch
from essaymark.text.encoder_files import EncoderFiles
from essaymark.text.encoder_text import canonical_texts
from essaymark.text.text_cache import TextCache

if TYPE_CHECKING:
    from essaymark.text.encoder_network import Network

FORMAT = 1  # goes up when the same text would be encoded differently, which older models cannot score
SAVED_EVERY = 20  # essays


@dataclass(frozen=True)
class TextEncoder:
    files: EncoderFiles
    layers: int
    int8: bool

    @property
    def cache(self) -> TextCache:
        return TextCache("encodings", f"{FORMAT} {self.files.revision} {self.layers} {self.int8}")

    def encode(self, essays: Batch, progress: Progress = silent) -> Floats:
        """A row per essay. torch is loaded only if some essay is not in the cache."""
        texts = canonical_texts(essays)
        known = self.cache.fill(
            texts,
            lambda new: [_network(self).mean(text).astype("<f4").tobytes() for text in new],
            SAVED_EVERY,
            lambda done, total: progress("Encoding", done, total),
        )
        return np.array([np.frombuffer(known[text], "<f4") for text in texts], float)


@lru_cache(maxsize=1)
def _network(encoder: TextEncoder) -> "Network":
    """All of a model's prompts, and all folds, share one."""
    from essaymark.text.encoder_network import Network

    return Network(encoder.files, encoder.layers, encoder.int8)
