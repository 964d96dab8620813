"""Running spaCy, and reducing what it finds to a table of small integers with a row per token."""

import re
from enum import IntEnum
from functools import cache
from importlib import import_module
from typing import Any, Literal

import numpy as np
from threadpoolctl import threadpool_limits

from essaymark.arrays import Ints
from essaymark.text.resources import PIPELINE

# "tags" runs the tagger alone, which is six times as fast as the whole pipeline.
Depth = Literal["tags", "full"]

# The Penn Treebank's tags as spaCy gives them. XX takes any other. Caches and models hold their numbers.
TAGS = (
    "CC", "CD", "DT", "EX", "FW", "IN", "JJ", "JJR", "JJS", "MD", "NN", "NNP", "NNPS", "NNS", "PDT", "POS",
    "PRP", "PRP$", "RB", "RBR", "RBS", "RP", "TO", "UH", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "WDT",
    "WP", "WP$", "WRB", ".", ",", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "XX",
)  # fmt: skip
TAG_NUMBERS = {tag: number for number, tag in enumerate(TAGS)}

# The dependency labels that features ask about.
ROLES = ("other", "ROOT", "nsubj", "nsubjpass", "csubj", "expl", "aux", "auxpass", "compound", "det", "conj")
ROLE_NUMBERS = {role: number for number, role in enumerate(ROLES)}


class Field(IntEnum):
    """The table's columns. At depth "tags" it has the first three."""

    START = 0
    END = 1
    TAG = 2
    LEMMA = 3  # numbered within the essay, so that the table spells out no word
    OPENS_SENTENCE = 4
    ROLE = 5
    HEAD = 6  # the distance to the token that governs this one
    PHRASE = 7  # on a noun phrase's first token, its length
    ENTITY = 8  # likewise for a named entity


WIDTH = {"tags": Field.TAG + 1, "full": len(Field)}
_UNUSED = {"tags": ["parser", "attribute_ruler", "lemmatizer", "ner", "senter"], "full": ["senter"]}

# The parser takes about 1 GB for 100,000 characters, so longer texts go through it in pieces.
_PIECE = re.compile(r"\S.{0,39999}(?= |$)")


@cache
def _pipeline(depth: Depth) -> Any:
    from thinc.backends.numpy_ops import NumpyOps

    nlp = import_module(PIPELINE).load(exclude=_UNUSED[depth])
    # NumPy's matrix product tags twice as fast as the BLIS build that spaCy ships.
    ops = NumpyOps(use_blis=False)
    for _, component in nlp.pipeline:
        if hasattr(getattr(component, "model", None), "walk"):
            for layer in component.model.walk():
                layer.ops = ops
    return nlp


def run_pipeline(texts: list[str], depth: Depth) -> list[Ints]:
    """The table of each text, whose tokens are separated by single spaces at most."""
    nlp = _pipeline(depth)
    # One text at a time on one thread: sums rounded in another order could tip a close tag.
    with threadpool_limits(1):
        return [_table(nlp, text, depth) for text in texts]


def _table(nlp: Any, text: str, depth: Depth) -> Ints:
    tags = {nlp.vocab.strings[tag]: number for tag, number in TAG_NUMBERS.items()}
    lemmas: dict[str, int] = {}
    tables = [np.zeros((0, WIDTH[depth]), dtype=np.int32)]
    for piece in _PIECE.finditer(text):
        doc = nlp(piece.group())
        table = np.zeros((len(doc), WIDTH[depth]), dtype=np.int32)
        table[:, [Field.START, Field.END]] = doc.to_array(["IDX", "LENGTH"]).cumsum(axis=1) + piece.start()
        table[:, Field.TAG] = [tags.get(tag, TAG_NUMBERS["XX"]) for tag in doc.to_array("TAG").tolist()]
        if depth == "full":
            table[:, Field.LEMMA] = [lemmas.setdefault(token.lemma_.lower(), len(lemmas)) for token in doc]
            table[:, Field.ROLE] = [ROLE_NUMBERS.get(token.dep_, 0) for token in doc]
            table[:, Field.HEAD] = [token.head.i - token.i for token in doc]
            table[[sentence.start for sentence in doc.sents], Field.OPENS_SENTENCE] = 1
            for field, spans in ((Field.PHRASE, doc.noun_chunks), (Field.ENTITY, doc.ents)):
                for span in spans:
                    table[span.start, field] = len(span)
        tables.append(table)
    return np.concatenate(tables)
