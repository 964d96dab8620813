"""Taking out the question, where it was pasted above the essay."""

import re
from collections import defaultdict
from dataclasses import replace

from essaymark.essays.documents.document import Document, phrases, words
from essaymark.essays.documents.headings import ENDS_SENTENCE, SALUTATION, without_heading
from essaymark.essays.table import Essays, Removal

PASTED_SHARE = 0.9  # of a paragraph's words, in runs of three from the question
RUN_IN_WORDS = 12  # a shorter question that opens a paragraph may be the writer's own hook
FEWEST_SHARING, SHARING_SHARE = 3, 0.1
HANDOUT_WORDS, HANDOUT_SHARE = 25, 0.25
OPENING_PARAGRAPHS = 20

_LABEL = re.compile(
    r"\s*(essay |writing )?(prompt|question|task|topic|assignment|instructions|directions|q)"
    r"( ?\d+)? ?([:.)-]|$)\s*",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"\?[\"”']?$|(^|[.?!:,] )(write|explain|describe|discuss|argue|analy[sz]e|compare|evaluate|"
    r"persuade|support|tell about|take a position)\b",
    re.IGNORECASE | re.MULTILINE,
)
# Lines that were wrapped in mid-sentence stay together.
_PARAGRAPH = re.compile(r"\S.*?(?:(?<=[.?!:\"”)])[ \t]*\n|\n[ \t]*\n|\Z)", re.DOTALL)


def without_question(essays: Essays, question: str | None = None) -> Essays:
    """Cut the pasted question from the top of each essay. Without `question`, find what many have pasted."""
    questions = [question] if question else _shared_openings(essays.texts)
    texts, removed = list(essays.texts), list(essays.removed or [()] * len(essays))
    cut: dict[int, str] = {}
    for each in questions:
        asked = words(_unlabelled(each))
        for row, text in enumerate(texts):
            start, end = _pasted(text, asked)
            if end:
                cut[row] = text[start:end].strip()
                rest = Document(
                    (text[:start] + text[end:].lstrip()).strip(), (Removal("question", cut[row]),)
                )
                rest = without_heading(rest, essays.names[row : row + 1] if essays.names else ())
                texts[row], removed[row] = rest.text, removed[row] + rest.removed
    if not cut:
        return essays
    opening = " ".join(cut[min(cut)].split()[:10])
    note = f"Did not score the question pasted at the top of {len(cut):,} essays: '{opening}...'"
    return replace(essays, texts=texts, removed=removed, notes=(*essays.notes, note))


def _unlabelled(text: str) -> str:
    return text[label.end() :] if (label := _LABEL.match(text)) else text


def _opening(text: str) -> list[re.Match[str]]:
    return [found for _, found in zip(range(OPENING_PARAGRAPHS), _PARAGRAPH.finditer(text), strict=False)]


def _is_title(paragraph: str) -> bool:
    text = paragraph.strip()
    return len(text.split()) <= 10 and not ENDS_SENTENCE.search(text) and not SALUTATION.match(text)


def _pasted(text: str, asked: list[str]) -> tuple[int, int]:
    """Where the pasted question starts and ends in the text, or zeros."""
    runs, whole = set(phrases(asked, 3)), f" {' '.join(asked)} "
    start, end, count = None, 0, 0
    for place, found in enumerate(_opening(text)):
        paragraph = _unlabelled(found[0])
        own = words(paragraph)
        covered = {at + step for at, run in enumerate(phrases(own, 3)) if run in runs for step in range(3)}
        if SALUTATION.match(paragraph) and len(own) < 10:
            break
        if not own or f" {' '.join(own)} " in whole or len(covered) >= PASTED_SHARE * len(own):
            start = found.start() if start is None else start
            end, count = found.end(), count + len(own)
            continue
        is_labelled = paragraph != found[0]
        if own[: len(asked)] == asked and (is_labelled or len(asked) >= RUN_IN_WORDS):
            for stop in re.finditer(r"[.?!:][\"”')]*\s+", paragraph[: 30 * len(asked)]):
                if len(words(paragraph[: stop.end()])) == len(asked):
                    return found.start() if start is None else start, found.end() - len(
                        paragraph
                    ) + stop.end()
        if count > 3 or place > 1 or not _is_title(found[0]):
            break
        start, end, count = None, 0, 0
    # A few of the question's words make a title.
    return (start, end) if start is not None and count >= max(min(len(asked), 8), 1) else (0, 0)


def _shared_openings(texts: list[str]) -> list[str]:
    """Whole paragraphs that many essays open with before they go their own ways."""
    openings = [[found[0] for found in _opening(text)][:-1] for text in texts]
    keys = [[" ".join(words(_unlabelled(paragraph))) for paragraph in opening] for opening in openings]
    endings: dict[str, set[str]] = defaultdict(set)
    for text, own in zip(texts, keys, strict=True):
        for key in own:
            endings[key].add(" ".join(words(text[-400:])[-20:]))
    enough = max(FEWEST_SHARING, SHARING_SHARE * len(texts))
    shared: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for opening, own in zip(openings, keys, strict=True):
        first = int(bool(opening) and _is_title(opening[0]))
        last = first
        while last < len(own) and len(endings[own[last]]) >= enough and not SALUTATION.match(opening[last]):
            last += 1
        passage = "".join(opening[first:last]).strip()
        shared[tuple(filter(None, own[first:last]))].append(passage)
    found = []
    for passage, count in ((passages[0], len(passages)) for passages in shared.values()):
        size = len(passage.split())
        sets_a_task = size >= 4 and (_ASKS.search(passage) or _LABEL.match(passage))
        # A paragraph that only a few share is likelier to be copied from each other.
        is_handout = size >= HANDOUT_WORDS and count >= HANDOUT_SHARE * len(texts)
        if count >= FEWEST_SHARING and (sets_a_task or is_handout):
            found.append(passage)
    return sorted(found, key=len, reverse=True)
