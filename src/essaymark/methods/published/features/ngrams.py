"""Word bigrams and tag trigrams: within the essay, and under a language model of other texts."""

from dataclasses import dataclass

import numpy as np

from essaymark.arrays import Floats, Ints
from essaymark.methods.published.features.essay import Features, largest, mean, ratio, variance
from essaymark.methods.published.hashed import CorpusCounts, ngram_keys

BOUNDARY = 2**32 - 1
COMMON = 100
CORPUS_BANDS = {
    "unseen": (0, "nowhere"),
    "rare": (1, "1 to 4 times"),
    "occasional": (5, "5 to 19 times"),
    "usual": (20, "20 to 99 times"),
    "common": (COMMON, "100 times or more"),
}
_BAND_OF_COUNT = np.digitize(np.arange(COMMON + 1), [least for least, _ in CORPUS_BANDS.values()]) - 1
FEWEST_FOR_TOPIC = 3
LOWEST_ZIPF = 2  # stands in for the frequency of words that English lists lack


@dataclass(frozen=True)
class Stream:
    """One kind of symbol, and the language model over it."""

    name: str
    order: int
    alphabet: int  # how many symbols share the chance of one that was never seen
    smoothing: float  # how many occurrences the next shorter context is worth

    def keys(self, symbols: Ints) -> Ints:
        """For each place to predict: the n-grams that end there, shortest first, then their contexts."""
        sizes, places = range(1, self.order + 1), max(len(symbols) - self.order + 1, 0)
        grams = [ngram_keys(symbols[self.order - size :], size)[:places] for size in sizes]
        contexts = [ngram_keys(symbols[self.order - size : -1], size - 1, salt=1)[:places] for size in sizes]
        return np.array(grams + contexts)[:, self._is_predicted(symbols)]

    def _is_predicted(self, symbols: Ints) -> Ints:
        """A sentence's end is predicted, and the padding after it is not."""
        is_symbol = symbols != BOUNDARY
        return np.flatnonzero(is_symbol[self.order - 1 :] | is_symbol[self.order - 2 : -1])

    def padded(self, symbols: Ints, opens_sentence: Ints) -> Ints:
        """The symbols, with boundaries around each sentence so that no n-gram spans two."""
        edges = np.append(np.flatnonzero(opens_sentence), len(symbols))
        return np.insert(symbols.astype(np.uint32), np.repeat(edges, self.order - 1), BOUNDARY)

    def own_features(self, symbols: Ints) -> Features:
        name, plural = self.name, self.name.replace("_", " ") + "s"
        uses = np.unique(self.keys(symbols)[self.order - 1], return_counts=True)[1]
        yield f"{name}_types", f"Distinct {plural}", len(uses)
        yield f"{name}_frequency_mean", f"Mean uses of the essay's {plural}", mean(uses)
        yield f"{name}_frequency_max", f"Uses of the commonest of the {plural}", largest(uses)
        yield f"{name}_used_once", f"Distinct {plural} used once", (uses == 1).sum()
        yield f"{name}_used_twice", f"Distinct {plural} used twice", (uses == 2).sum()
        yield f"{name}_used_often", f"Distinct {plural} used three times or more", (uses > 2).sum()

    def corpus_features(self, text: int, symbols: Ints, corpus: CorpusCounts) -> Features:
        name, plural = self.name, self.name.replace("_", " ") + "s"
        keys = self.keys(symbols)
        counts = corpus.elsewhere(text, keys)
        yield from _bands(name, plural, keys[self.order - 1], counts[self.order - 1])

        # One unheard-of word alone in a sentence would otherwise swamp all five figures.
        perplexity = np.log2(self.perplexities(symbols, counts))
        most, least = (float(perplexity.max()), float(perplexity.min())) if len(perplexity) else (0.0, 0.0)
        of = f"log sentence perplexity under the model of {plural}"
        yield f"{name}_perplexity_mean", f"Mean {of}", mean(perplexity)
        yield f"{name}_perplexity_max", f"Highest {of}", most
        yield f"{name}_perplexity_min", f"Lowest {of}", least
        yield f"{name}_perplexity_variance", f"Variance of {of}", variance(perplexity)
        yield f"{name}_perplexity_range", f"Range of {of}", most - least

    def perplexities(self, symbols: Ints, counts: Ints) -> Floats:
        """Each sentence's, from the corpus's counts of its `keys`."""
        chance: Floats = np.full(counts.shape[1], 1 / self.alphabet)
        for gram, context in zip(counts[: self.order], counts[self.order :], strict=True):
            chance = (gram + self.smoothing * chance) / (context + self.smoothing)
        ends = symbols[self.order - 1 :][self._is_predicted(symbols)] == BOUNDARY
        sentence = np.cumsum(ends) - ends
        return np.exp(-np.bincount(sentence, np.log(chance)) / np.bincount(sentence))


def word_and_total_keys(words: Ints) -> Ints:
    """The words' keys, and under each the one key that counts all words."""
    return np.array([words, np.zeros_like(words)])


def word_features(text: int, words: Ints, zipf: Floats, corpus: CorpusCounts) -> Features:
    """Single words by how often the corpus has them, in itself and beside English at large."""
    seen, total = corpus.elsewhere(text, word_and_total_keys(words))
    yield from _bands("corpus_word", "words", words, seen)
    per_billion = 1e9 * seen * (seen >= FEWEST_FOR_TOPIC) / np.maximum(total, 1)
    excess = (per_billion / 10 ** np.maximum(zipf, LOWEST_ZIPF))[np.unique(words, return_index=True)[1]]
    for times in (3, 10, 100):
        what = f"Distinct words that the corpus uses {times} times as often as English does, or more"
        yield f"topic_words_{times}", what, (excess >= times).sum()
    weight = np.log(np.maximum(excess, 1)).sum()
    yield "topic_weight", "Sum over distinct words of the log of that ratio, where it is above 1", weight


def _bands(name: str, plural: str, keys: Ints, seen: Ints) -> Features:
    distinct = seen[np.unique(keys, return_index=True)[1]]
    uses, types = (
        np.bincount(_BAND_OF_COUNT[np.minimum(counts, COMMON)], minlength=len(CORPUS_BANDS))
        for counts in (seen, distinct)
    )
    for place, (band, (_, times)) in enumerate(CORPUS_BANDS.items()):
        yield f"{name}_{band}", f"Distinct {plural} that the corpus has {times}", types[place]
        yield (
            f"{name}_{band}_share",
            f"Share of {plural} that the corpus has {times}",
            ratio(uses[place], len(seen)),
        )
    yield (
        f"{name}_familiarity",
        f"Sum over distinct {plural} of log(1 + count in the corpus)",
        np.log1p(distinct).sum(),
    )


WORDS = Stream("word_bigram", order=2, alphabet=50_000, smoothing=100)
TAGS = Stream("tag_trigram", order=3, alphabet=50, smoothing=10)
