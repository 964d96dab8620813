"""Two or three next steps, each about a sentence that the student wrote."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from essaymark.feedback.effects import Effect
from essaymark.feedback.passages import Correction, Passage, corrected, overlaps
from essaymark.guards.findings import Span

FEWEST_STEPS, MOST_STEPS = 2, 3
LONG_SENTENCE = 42  # words
SHORT_SENTENCE = 7
FEWEST_WORDS = 4  # fewer make a title or a greeting
SAME_OPENINGS = 3

_VAGUE = re.compile(
    r"\b(?:(?:other|many|some|good|bad|these|those) things|things like that|stuff|and so on|etc\b|"
    r"(?:very|really) (?:good|bad|nice|important|fun))\b",
    re.IGNORECASE,
)
_CLAIM = re.compile(r"\b(?:I (?:think|believe|feel)|in my opinion|should(?:n['’]t)?|must)\b", re.IGNORECASE)
_SUPPORT = re.compile(
    r"\b(?:because|since|so|for (?:example|instance)|such as|reasons?|when|if|why|first\w*)\b|[\d\"“:]",
    re.IGNORECASE,
)
_SET_ASIDE = {
    "padding": ("Tie this to the question", "Show how it supports your answer, or take it out."),
    "repetition": ("Say it once", "This point is already made. Put a new reason or example in its place."),
    "copied": ("Use your own words", "Keep only the few words you need to quote, then say what they show."),
}  # fmt: skip


@dataclass(frozen=True)
class Step:
    title: str
    quote: Passage
    advice: str
    rewritten: str = ""


def next_steps(
    sentences: list[Passage],
    corrections: list[Correction],
    set_aside: Sequence[Span],
    effects: Sequence[Effect],
    english: bool,
) -> list[Step]:
    """The most pressing steps first. Those that need English are left out for other languages."""
    counted = [each for each in sentences if not overlaps(each, set_aside)] or sentences
    full = [each for each in counted if each.words >= FEWEST_WORDS] or counted
    if not full:
        return []
    measured = [effect for effect in effects if effect.passage in full[1:-1]]  # those frame the rest
    finders = [
        _for_set_aside(sentences, set_aside),
        _for_long_sentences(full),
        _for_corrections(full, corrections),
        *([_for_vague_words(full), _for_bare_claims(full)] if english else []),
        _for_same_openings(full),
        _for_short_sentences(full) if english else iter(()),
        _for_least_effect(measured),
        _for_most_effect(measured),
    ]
    steps: list[Step] = []
    for finder in finders:
        fresh = (step for step in finder if not overlaps(step.quote, (each.quote for each in steps)))
        if len(steps) < MOST_STEPS and (step := next(fresh, None)):
            steps.append(step)
    return steps + [_for_ending(full), _for_opening(full)][: max(0, FEWEST_STEPS - len(steps))]


def _for_set_aside(sentences: list[Passage], spans: Sequence[Span]) -> Iterator[Step]:
    for span in sorted(spans, key=lambda span: -len(span.text))[:1]:
        title, advice = _SET_ASIDE[span.flag]
        yield from (Step(title, each, advice) for each in sentences if overlaps(each, [span]))


def _for_long_sentences(sentences: list[Passage]) -> Iterator[Step]:
    for each in sorted(sentences, key=lambda each: -each.words):
        # A long sentence that is well punctuated is a matter of style.
        if each.words >= LONG_SENTENCE and each.words > 15 * len(re.findall("[,;:—\n]", each.text)):
            advice = "Read it aloud. Wherever a new idea starts, end the sentence and begin another."
            yield Step("Split this long sentence", each, advice)


def _for_corrections(sentences: list[Passage], corrections: list[Correction]) -> Iterator[Step]:
    if not corrections:
        return
    advice, count = Counter(each.advice for each in corrections).most_common(1)[0]
    alike = [each for each in corrections if each.advice == advice][:20]
    if alike[0].kind == "spelling":
        words = list(dict.fromkeys(f"“{each.replacement}”" for each in alike))[:4]
        title, advice = "Check your spelling", f"Learn {', '.join(words)}."
    else:
        title = "Fix this pattern" if count > 1 else "Correct this sentence"
    advice += f" Your essay shows {count} places to fix." if count > 1 else ""
    for each in sorted(
        (each for each in sentences if overlaps(each, alike)), key=lambda each: each.words > 30
    ):
        yield Step(title, each, advice, corrected(each, corrections))


def _for_vague_words(sentences: list[Passage]) -> Iterator[Step]:
    for each in sentences:
        if vague := _VAGUE.search(each.text):
            yield Step("Be exact", each, f"Replace “{vague[0]}” with just what you have in mind.")


def _for_bare_claims(sentences: list[Passage]) -> Iterator[Step]:
    # The first and last sentences state the position, which the rest is there to support.
    for each, following in pairwise(sentences[2:]):
        if _CLAIM.search(each.text) and not _SUPPORT.search(f"{each.text} {following.text}"):
            advice = (
                "Would a reader who disagrees be convinced? Give the reason, or one real example, right here."
            )
            yield Step("Back this up", each, advice)


def _for_same_openings(sentences: list[Passage]) -> Iterator[Step]:
    openings = [" ".join(each.text.split()[:2]) for each in sentences]
    opening, count = Counter(openings).most_common(1)[0]
    if count >= max(SAME_OPENINGS, len(sentences) / 6):
        advice = f"{count} sentences begin with “{opening}”. Start this one with its most important idea."
        alike = [each for each, own in zip(sentences, openings, strict=True) if own == opening]
        yield from (Step("Vary how sentences begin", each, advice) for each in alike[1:])


def _for_short_sentences(sentences: list[Passage]) -> Iterator[Step]:
    for run in zip(sentences, sentences[1:], sentences[2:], strict=False):
        if all(each.words <= SHORT_SENTENCE for each in run):
            advice = "Join this to the next sentence with a word such as because, so or but."
            yield Step("Connect your ideas", run[0], advice)


def _for_least_effect(effects: list[Effect]) -> Iterator[Step]:
    if len(effects) >= 4:
        advice = (
            "Ask what it tells the reader that is new. Sharpen it with a specific detail, or take it out."
        )
        least = sorted(effects, key=lambda effect: effect.points)[:2]
        yield from (Step("Make this sentence earn its place", each.passage, advice) for each in least)


def _for_most_effect(effects: list[Effect]) -> Iterator[Step]:
    for each in sorted(effects, key=lambda effect: -effect.points)[:2]:
        if each.points > 0:
            advice = (
                "What might a doubtful reader ask about it? Make sure that the next sentence answers them."
            )
            yield Step("Build on this sentence", each.passage, advice)


def _for_ending(sentences: list[Passage]) -> Step:
    advice = (
        "Does it leave the reader with your main point, and why it matters? If not, reword it so it does."
    )
    return Step("Test your ending", sentences[-1], advice)


def _for_opening(sentences: list[Passage]) -> Step:
    advice = "Could a reader tell from this where you are going? If not, name your main point here."
    return Step("Test your opening", sentences[0], advice)
