"""Synonyms from WordNet's database files, wherever NLTK keeps them.

NLTK's own reader takes seconds to start and needs files that Debian's copy lacks.
"""

from collections.abc import Iterable
from functools import lru_cache

from essaymark.errors import EssaymarkError
from essaymark.text.resources import FETCH, require_published_extra

# Regular inflections, and what the dictionary's form has in their place.
ENDINGS = {
    "noun": [("s", ""), ("es", ""), ("ies", "y"), ("men", "man")],
    "verb": [("s", ""), ("es", ""), ("ies", "y"), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")],
    "adj": [("er", ""), ("er", "e"), ("est", ""), ("est", "e")],
    "adv": [],
}


def read_wordnet(name: str) -> list[str]:
    """The lines of one of WordNet's files, unpacked or in the zip that NLTK downloads."""
    require_published_extra()
    from nltk.data import find

    for place in ("corpora/wordnet", "corpora/wordnet.zip/wordnet"):
        try:
            pointer = find(f"{place}/{name}")
        except LookupError:
            continue
        with pointer.open() as file:
            return [line for line in file.read().decode().splitlines() if not line.startswith(" ")]
    raise EssaymarkError(
        f"This needs WordNet. Run: python -m nltk.downloader wordnet (or, in essaymark's checkout: {FETCH})"
    )


def synonyms(words: Iterable[str]) -> frozenset[str]:
    """Every single word that shares a sense with one of these, or with its uninflected form."""
    return _synonyms(frozenset(words))


@lru_cache(maxsize=64)
def _synonyms(words: frozenset[str]) -> frozenset[str]:
    found: set[str] = set()
    for part, endings in ENDINGS.items():
        forms = {*words}
        forms.update(
            word.removesuffix(end) + new for word in words for end, new in endings if word.endswith(end)
        )
        for inflected, *bases in map(str.split, read_wordnet(f"{part}.exc")):
            if inflected in words:
                forms.update(bases)
        # An index line ends with the offsets of the word's senses; a data line begins with its offset.
        entries = (line.split() for line in read_wordnet(f"index.{part}") if line.partition(" ")[0] in forms)
        senses = {offset for entry in entries for offset in entry[-int(entry[2]) :]}
        for sense in (line.split() for line in read_wordnet(f"data.{part}") if line[:8] in senses):
            members = sense[4 : 4 + 2 * int(sense[3], 16) : 2]
            found.update(member.partition("(")[0].lower() for member in members)
    return frozenset(word for word in found if word.isalpha())
