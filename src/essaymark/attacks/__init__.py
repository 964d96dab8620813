"""Ways to bluff an essay scorer, as functions of plain text. The same text and seed give the same result."""

from essaymark.attacks.adding import POSITIONS, add_text, repeat_sentences
from essaymark.attacks.augment import adversarial_examples
from essaymark.attacks.catalogue import ATTACKS
from essaymark.attacks.damage import add_fillers, add_grammar_errors, shuffle_sentences, shuffle_words
from essaymark.attacks.deleting import delete_end, delete_random, delete_start
from essaymark.attacks.generating import (
    another_essay,
    fluent_nonsense,
    keyword_prose_pool,
    mash_keyboard,
    one_sentence,
    word_pool,
)
from essaymark.attacks.pools import Pool, built_in_pool, parse_pool
from essaymark.attacks.spelling import american_spelling, british_spelling
from essaymark.attacks.topic import keywords, rewarded_words
from essaymark.attacks.typography import curl_quotes, respace, rewrap, straighten_quotes
from essaymark.attacks.wording import expand_contractions, reword, swap_synonyms

__all__ = [
    "ATTACKS",
    "POSITIONS",
    "Pool",
    "add_fillers",
    "add_grammar_errors",
    "add_text",
    "adversarial_examples",
    "american_spelling",
    "another_essay",
    "british_spelling",
    "built_in_pool",
    "curl_quotes",
    "delete_end",
    "delete_random",
    "delete_start",
    "expand_contractions",
    "fluent_nonsense",
    "keyword_prose_pool",
    "keywords",
    "mash_keyboard",
    "one_sentence",
    "parse_pool",
    "repeat_sentences",
    "respace",
    "rewarded_words",
    "reword",
    "rewrap",
    "shuffle_sentences",
    "shuffle_words",
    "straighten_quotes",
    "swap_synonyms",
    "word_pool",
]
