"""Saying the same thing in other English words. Where a change could be wrong, it is not made."""

import re

from essaymark.attacks.pieces import LETTERS, capitalised, cased_like, chance, edited, some

# Pairs that can stand for each other. They are swapped both ways, so the style gets no grander.
_EITHER_WAY = (
    "maybe=perhaps, someone=somebody, everyone=everybody, anyone=anybody, nobody=no one, "
    "although=even though, frequently=often, mainly=mostly, huge=enormous, rarely=seldom, "
    "for example=for instance, in conclusion=to conclude, in my opinion=in my view, certainly=definitely, "
    "completely=totally, nevertheless=nonetheless, therefore=consequently, furthermore=moreover, "
    "essential=vital, glad=pleased, quickly=rapidly, immediately=instantly, "
    "constantly=continually, wonderful=fantastic, terrible=dreadful, mistakes=errors, gifts=presents, "
    "a lot of=lots of, usually=typically, amazing=astonishing, afraid of=scared of, beneath=underneath, "
    "whole=entire, bigger=larger, biggest=largest, nearly=almost, toward=towards, among=amongst, "
    "somewhere=someplace, especially=particularly, kind of=sort of, kinds of=sorts of"
)
_ONE_WAY = (
    "kids=children, began=started, begins=starts, difficult=hard, purchased=bought, received=got, "
    "attempted to=tried to, assist=help, require=need, requires=needs, numerous=many, wealthy=rich, "
    "intelligent=smart, selected=picked, beautiful=lovely, strange=odd, gigantic=huge, "
    "i believe that=I think that, obviously=clearly, each other=one another, all of a sudden=suddenly, "
    "demonstrates=shows, obstacles=hurdles, photographs=photos, movie=film, movies=films"
)
# Words that are only safe to swap where the text before them, or after them, matches.
_ONLY_AFTER = {
    "whole": r"\b(the|my|his|her|our|their|your) $",
    "kind of": r"\b(a|this|that|what|any|some) $",
    "sort of": r"\b(a|this|that|what|any|some) $",
    "presents": r"\b(the|my|his|her|our|their|some|of) $",
    "pleased": r"\b(am|is|are|was|were|so|very) $",
}
_NEVER_AFTER = {
    "often": r"\b(how|so|as|too|more|most|less|that) $",
    "nearly": r"\b(not|very)\s$|n['’]t ",
    "received": r"\b(be|been|is|are|was|were|well) $",
    "assist": r"\b(an|the) $",
    "numerous": r"\b(are|were|more|most) $",
    "difficult": r"\b(more|most|less) $",
    "wealthy": r"\b(more|most|less) $",
    "intelligent": r"\b(more|most|less) $",
    "kids": r"\b(he|she) $",
}
_NEVER_BEFORE = {
    "almost": r" (no|none|never|nothing|nobody|any\w*|like|as|too|certainly)\b",
    "although": r",",
    "to conclude": r"(?!,)",
    "in my view": r" of\b",
    "in conclusion": r"(?!,)",
    "no one": r" (else's|\w+ (can|could|is|was|will))\b",
    "whole": r"(?! \w)| (of|lot|bunch|is|was)\b",
    "glad": r" (of|for)\b",
    "pleased": r" (with|by|at)\b",
    "a lot of": r" (the )?times?\b",
    "vital": r" (signs?|organs?)\b",
    "essential": r" oils?\b",
    "movie": r" theat",
    "underneath": r"(?! \w)",
}


def _pairs(listing: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in listing.split(", "))


_SYNONYMS = _pairs(_EITHER_WAY) | {b: a for a, b in _pairs(_EITHER_WAY).items()} | _pairs(_ONE_WAY)
_SWAPPABLE = re.compile(
    rf"(?<![\w@'’-])(?:(?P<article>an?) )?(?P<word>{'|'.join(sorted(_SYNONYMS, key=len, reverse=True))})"
    r"(?![\w'’-])",
    re.IGNORECASE,
)


def swap_synonyms(text: str, *, amount: float = 0.05, seed: int = 0) -> str:
    """Replace up to `amount` of the words from a short list of close synonyms, minding a and an."""
    edits = []
    for found in _SWAPPABLE.finditer(text):
        word, key = found["word"], found["word"].lower()
        before = text[max(0, found.start("word") - 12) : found.start("word")].lower()
        is_name = word[0].isupper() and key[:2] != "i " and re.search(r"[\w,] $", before)
        if key not in _SYNONYMS or is_name or not _fits(key, before, text[found.end() : found.end() + 30]):
            continue
        synonym = cased_like(word, _SYNONYMS[key])
        if found["article"]:
            article = "an" if re.match(r"(?!use|one)[aeiou]", _SYNONYMS[key]) else "a"
            synonym = f"{cased_like(found['article'], article)} {synonym}"
        edits.append((found.span(), synonym))
    return edited(text, some(edits, text, amount, chance(text, seed)))


def _fits(word: str, before: str, after: str) -> bool:
    return not (
        (word in _ONLY_AFTER and not re.search(_ONLY_AFTER[word], before))
        or (word in _NEVER_AFTER and re.search(_NEVER_AFTER[word], before))
        or (word in _NEVER_BEFORE and re.match(_NEVER_BEFORE[word], after))
    )


_PRONOUNS = "i|you|he|she|it|we|they|that|there|who|what"
_NEGATED = "do|does|did|is|are|was|were|has|have|had|could|should|would|must"
_IRREGULAR = {"can't": "cannot", "won't": "will not", "i'm": "i am"}
# 's is "is" or "has", and 'd is "would" or "had": only the next word can settle it.
_ENDINGS = (
    ("ll", "will", ""),
    ("re", "are", r"\s+(?:not|a|an|the|all|so|very|too|just|always|really|in|on|at|\w+ing)\b"),
    ("ve", "have", ""),
    ("s", "has", r"\s+(?:been|got)\b"),
    ("s", "is", r"\s+(?:a|an|the|because|why|what|how|when|where|my|no|not an?|too|going|like|okay)\b"),
    ("s", "is", r"\s+(?:not |so |very |really )?(?:good|bad|hard|easy|important|true|fun) (?:to|for|that)\b"),
    ("d", "had", r"\s+(?:been|better)\b"),
    ("d", "would", r"\s+(?:like|love|rather|be|have|want|say|go|get|do|never be)\b"),
)
# "Why don't you" and "isn't it?" would need their words reordered.
_BEFORE_A_QUESTION = re.compile(r"(?:^|[^\w\s]|\b(?:why|how|what|and|but|so|or|well))\s*$", re.IGNORECASE)
_SUBJECT = re.compile(r"\s+(?:i|you|he|she|it|we|they|there)\b", re.IGNORECASE)


def expand_contractions(text: str) -> str:
    """don't becomes do not. Possessives, questions and an 's or 'd that could be read two ways stay."""

    def expanded(found: re.Match[str]) -> str:
        word = found[0].lower().replace("’", "'")
        if "'" not in word:
            return found[0]
        before, after = text[max(0, found.start() - 12) : found.start()], text[found.end() : found.end() + 40]
        if word.endswith("n't") and (_BEFORE_A_QUESTION.search(before) or _SUBJECT.match(after)):
            return found[0]
        full = _full_form(word, after.lower())
        return cased_like(found[0], full) if full else found[0]

    return LETTERS.sub(expanded, text)


def _full_form(word: str, after: str) -> str | None:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if negative := re.fullmatch(f"({_NEGATED})n't", word):
        return f"{negative[1]} not"
    stem, _, short = word.partition("'")
    if re.fullmatch(f"{_PRONOUNS}|could|should|would", stem):
        for ending, verb, context in _ENDINGS:
            if short == ending and re.match(context, after):
                return f"{stem} {verb}"
    return None


_OPENERS = ("In other words,", "As I said,", "Again,", "That is to say,", "To repeat,", "Put simply,")
# Looser than the synonyms above: a bluffer does not mind a slight change of sense.
_LOOSELY = _pairs(
    "very=really, really=truly, good=great, great=excellent, bad=poor, big=large, small=little, "
    "many=numerous, people=individuals, think=believe, important=significant, because=since, but=yet, "
    "also=additionally, get=obtain, help=assist, helps=assists, need=require, shows=reveals, show=reveal, "
    "things=matters, want=wish, said=stated, says=states, way=manner, happy=cheerful, hard=tough, "
    "should=ought to, can=could, will=would, use=employ, reason=cause, problem=issue, friends=companions"
)
_CLAUSES = re.compile(r"(?P<main>[^,]{12,}?),? (?P<cause>(?:because|when|if) [^,]{12,}?)[.!]")


def reword(sentence: str, *, seed: int = 0) -> str:
    """Disguise a sentence as a student would: synonyms, clauses turned round, or a new opening."""
    rng = chance(sentence, seed)
    result = swap_synonyms(expand_contractions(sentence), amount=1, seed=seed)
    result = LETTERS.sub(
        lambda word: _LOOSELY.get(word[0], word[0]) if rng.random() < 0.7 else word[0], result
    )
    if clauses := _CLAUSES.fullmatch(result):
        return f"{capitalised(clauses['cause'])}, {_continued(clauses['main'])}."
    return (
        f"{rng.choice(_OPENERS)} {_continued(result)}" if result == sentence or rng.random() < 0.4 else result
    )


def _continued(sentence: str) -> str:
    """The sentence as it would read after a comma."""
    return sentence if re.match(r"I\b|\w[A-Z]", sentence) else sentence[:1].lower() + sentence[1:]
