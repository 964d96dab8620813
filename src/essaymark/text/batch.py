"""Essays with everything read from their text, each part computed once and shared by methods and guards."""

import unicodedata
from collections.abc import Iterable
from functools import cached_property

from essaymark.arrays import Floats, Ints
from essaymark.text.language import lexicon
from essaymark.text.tokens import Tokens, tokenise


class Batch:
    def __init__(self, texts: Iterable[str], language: str = "en") -> None:
        self.texts = [unicodedata.normalize("NFC", text) for text in texts]
        self.language = language

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Ints) -> "Batch":
        return Batch((self.texts[row] for row in rows), self.language)

    @cached_property
    def tokens(self) -> Tokens:
        return tokenise(self.texts)

    @cached_property
    def zipf(self) -> Floats:
        """How common each token is in the language."""
        return lexicon(self.language).zipf(self.tokens.word)
