"""From essays to vectors: a frozen encoder's middle layers, averaged over all of an essay's tokens."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from essaymark.arrays import Floats
from essaymark.progress import Progress, silent
from essaymark.text.batch import Batch
from essaymark.text.encoder_files import EncoderFiles
from essaymark.text.encoder_text import canonical_texts
from essaymark.text.text_cache import TextCache

if TYPE_CHECKING:
    from essaymark.text.encoder_network import Averages, Network

FORMAT = 2  # goes up when the same text would be encoded differently, which older models cannot score
SAVED_EVERY = 20  # essays
MOST_ESSAYS = 50_000  # 1.5 GB with RoBERTa-base
HEADER = 4  # bytes of an entry, which give its `width`


class Encodings(NamedTuple):
    averages: Floats  # a row per essay
    width: int  # of the last layer's output, which comes first


@dataclass(frozen=True)
class TextEncoder:
    files: EncoderFiles
    layers: int | None
    int8: bool

    @property
    def cache(self) -> TextCache:
        made_by = f"{FORMAT} {self.files.revision} {self.layers} {self.int8}"
        return TextCache("encodings", made_by, MOST_ESSAYS)

    def encode(self, essays: Batch, progress: Progress = silent) -> Encodings:
        """torch is loaded only if some essay is not in the cache."""
        texts = canonical_texts(essays)
        known = self.cache.fill(
            texts,
            lambda new: [_entry(_network(self).averages(text)) for text in new],
            SAVED_EVERY,
            lambda done, total: progress("Encoding", done, total),
        )
        averages = np.array([np.frombuffer(known[text], "<f2", offset=HEADER) for text in texts])
        return Encodings(averages, int.from_bytes(known[texts[0]][:HEADER]))


def _entry(averages: "Averages") -> bytes:
    # Most units are near zero in most essays, and the root keeps their rare bursts from outweighing that.
    values = np.concatenate([*averages.outputs, *(np.sqrt(np.abs(each)) for each in averages.units)])
    largest = np.finfo(np.float16).max
    return len(averages.outputs[0]).to_bytes(HEADER) + values.clip(-largest, largest).astype("<f2").tobytes()


@lru_cache(maxsize=1)
def _network(encoder: TextEncoder) -> "Network":
    """All of a model's prompts, and all folds, share one."""
    from essaymark.text.encoder_network import Network

    return Network(encoder.files, encoder.layers, encoder.int8)
