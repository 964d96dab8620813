"""Taking out the lines that say whose essay it is, and leaving every sentence in."""

import re
from collections.abc import Collection
from dataclasses import replace
from enum import Enum, auto

from essaymark.essays.documents.document import Document, name_spellings, words
from essaymark.essays.table import Removal

HEADING_LINES = 12
LONGEST_LINE = 120  # characters

SALUTATION = re.compile(
    r"(dear|hello|hi|hey|greetings|to whom|to the|good (morning|afternoon|evening)|"
    r"lie?be[rs]?|sehr geehrter?|guten|hall?o|ch[eè]re?s?|bonjour|querid[oa]s?|"
    r"estimad[oa]s?|hola|car[oa]|ciao)\b",
    re.IGNORECASE,
)
ENDS_SENTENCE = re.compile(r"[.!?…。！？][\"'”’)\]]*$")

_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|(nov|dec)(ember)?)\.?"
)
_DAY = r"\d\d?(st|nd|rd|th|\.)?"
_DATE = re.compile(
    rf"\b((mon|tues|wednes|thurs|fri|satur|sun)day,? )?"
    rf"(\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|({_MONTH} {_DAY}|{_DAY} (of )?{_MONTH})(,? \d{{4}})?"
    rf"|({_MONTH}|fall|spring) 20\d\d)(?!\w)",
    re.IGNORECASE,
)
_LABELS = (
    r"(?:(?:student|pupil|candidate|teacher)(?:['’]s)? |full |first |last |due )?(?:name|id|number|date)|"
    r"student|surname|author|teacher|instructor|professor|tutor|class|course|period|section|block|hour|"
    r"grade|year|form|school|due|e-?mail|word count|words|submitted (?:by|to)|"
    r"nom|nombre|klasse|classe|datum|fecha"
)
_LABELLED = re.compile(rf"(?:{_LABELS}) ?(?:[:#]|_+| [-–] |$)[_ ]*(?P<value>.*)", re.IGNORECASE)
_NEXT_LABEL = re.compile(rf" (?=(?:{_LABELS}) ?:)(?<!student )(?<!due )(?<!full )(?<!['’]s )", re.IGNORECASE)
_SUBJECT = r"english|ela|language arts|literature|composition|history|social studies|writing|biology|science"
_DETAIL = re.compile(
    r"(period|per\.?|block|hour|section|grade|year|class|form|room) #?\d\w{0,2}"
    r"|\d\d?(st|nd|rd|th) (period|hour|block|grade)|p\.? ?\d"
    rf"|((ap|ib|gcse|honors|\d\d?th grade) )*({_SUBJECT})"
    rf"( ({_SUBJECT}|language|honors|class|\d\w{{0,3}}|[iv]{{1,3}}))+"
    rf"|(ap|ib|gcse|honors|\d\d?th grade) ({_SUBJECT}|lang|lit)"
    r"|(?-i:[A-Z]{2,5}) ?\d{3,4}[a-z]?(-\w{1,4})?|[\w.+-]+@[\w.-]+\.\w+|\d{6,12}",
    re.IGNORECASE,
)
_TITLED = re.compile(
    r"(?:(?:mrs?|ms|mx|miss|dr|prof|professor|coach)\b\.? ?|(?:written )?by:? )(.+)", re.IGNORECASE
)
_WORD_COUNT = re.compile(
    r"[(\[]?(word ?count ?[:=-]? ?[\d,]+( words)?|words: ?[\d,]+|[\d,]+ words)[)\]]?", re.I
)
_PAGE = re.compile(
    r"(page|p\.|pg\.?) ?\d+( ?(of|/) ?\d+)?|[-–—] ?\d+ ?[-–—]|\d+ ?\| ?p ?a ?g ?e", re.IGNORECASE
)
_NAMING = re.compile(r"[\w '’]*name|by\b", re.IGNORECASE)
_SEPARATOR = re.compile(r"\t| {2,}| [-–—/] |[|,;•·]")
_PARTICLES = frozenset(words("de del della la le van von der den da di dos bin ibn al el"))
_IN_TITLES = frozenset(
    words("a an the my our your his her their this that of in on at to for and or is are was be not no")
    + words("why how what when who should i we you it essay")
)


class _Kind(Enum):
    DETAIL = auto()  # a label, date, teacher or class, or the name that the export gives
    NAME = auto()  # shaped like a name, as a title may be too
    FRAGMENT = auto()  # a few capitalised words: a first name, a course or a title
    TITLE = auto()


def is_page_number(line: str, page: int) -> bool:
    """Whether a line at the edge of a page numbers it, as `2`, `2 of 3` or `Doe 2` do."""
    if _PAGE.fullmatch(line):
        return True
    found = re.fullmatch(r"(?:([^\W\d][\w'’-]*) ){0,2}(\d{1,3})(?: ?(?:of|/) ?\d+)?", line)
    return found is not None and line[0] == line[0].upper() and int(found[2]) in (page, page - 1)


def without_heading(document: Document, known_names: Collection[str] = ()) -> Document:
    """`known_names` are the writer's name as the export gives it, and the names of their files."""
    known = {spelling for name in known_names for spelling in name_spellings(name)}
    lines = document.text.split("\n")
    filled = [at for at, line in enumerate(lines) if line.strip()]
    gone = dict.fromkeys(_heading(lines, filled, known), "heading")
    for at in filled:
        line = lines[at].strip()
        if len(line) <= LONGEST_LINE and at not in gone and _numbers_a_page(line, known):
            gone[at] = "header or footer"
    for place in range(len(filled) - 1, max(len(filled) - 4, 0), -1):
        line, above = lines[filled[place]].strip(), lines[filled[place - 1]].strip()
        # A name under "Yours sincerely," is part of the letter.
        is_closing = (
            len(above.split()) < 5 and not ENDS_SENTENCE.search(above) and filled[place - 1] not in gone
        )
        is_name = len(words(line)) > 1 and known & name_spellings(line) and not is_closing
        if not (is_name or _WORD_COUNT.fullmatch(line) or filled[place] in gone):
            break
        gone.setdefault(filled[place], "heading")
    if not gone:
        return document
    kept = "\n".join(line for at, line in enumerate(lines) if at not in gone)
    removed = tuple(Removal(gone[at], lines[at].strip()) for at in sorted(gone))
    return replace(document, text=re.sub(r"\n{3,}", "\n\n", kept).strip(), removed=document.removed + removed)


def _numbers_a_page(line: str, known: set[str]) -> bool:
    if _PAGE.fullmatch(line):
        return True
    found = re.fullmatch(r"([^\W\d]{3,}) \d\d?", line)
    surname = "".join(words(found[1])) if found else "essay"
    return surname not in _IN_TITLES and any(name != surname and name.startswith(surname) for name in known)


def _heading(lines: list[str], filled: list[int], known: set[str]) -> list[int]:
    kinds: dict[int, _Kind] = {}
    label = None  # in a table, a label and its value are cells of their own
    for at in filled[:HEADING_LINES]:
        line = lines[at].strip()
        is_label = (found := _LABELLED.fullmatch(line)) is not None and not found["value"]
        if label is not None and not is_label and _is_value(line):
            kinds[label] = kinds[at] = _Kind.DETAIL
        elif is_label:
            kinds[at] = _Kind.FRAGMENT if line[-1].isalpha() else _Kind.DETAIL
        elif (kind := _line_kind(line, known)) and list(kinds.values()).count(_Kind.TITLE) < 3:
            kinds[at] = kind
        else:
            break
        label = at if is_label else None
    # A title's words come up again in the essay, and a name's do not, short of a signature.
    body = " ".join(lines[at] for at in filled[len(kinds) :] if len(lines[at].split()) > 4)
    stems = {word[:5] for word in words(body)}

    def echoes(at: int) -> list[bool]:
        return [word[:5] in stems for word in words(lines[at]) if len(word) > 2]

    details = [at for at, kind in kinds.items() if kind is _Kind.DETAIL]
    among_details = [
        at for at, kind in kinds.items()
        if kind in (_Kind.NAME, _Kind.FRAGMENT) and details and at < details[-1]
        and (at > details[0] or not all(echoes(at)))
    ]  # fmt: skip
    is_named = any(_NAMING.match(lines[at]) or known & name_spellings(lines[at]) for at in details)
    if is_named or any(kinds[at] is _Kind.NAME for at in among_details) or not stems:
        return details + among_details
    names = [at for at, kind in kinds.items() if kind is _Kind.NAME and not any(echoes(at))]
    return details + among_details + names[:1]


def _line_kind(line: str, known: set[str]) -> _Kind | None:
    """None for what may be the essay's own first words."""
    if len(line) > LONGEST_LINE or SALUTATION.match(line) or line.endswith((",", ";")):
        return None
    if known & name_spellings(line) and _is_name(line.title().replace(",", ""), 2):
        return _Kind.DETAIL
    undated = _DATE.sub("|", line)
    parts = [part.strip(" ()") for part in _SEPARATOR.split(_NEXT_LABEL.sub("|", undated)) if words(part)]
    rest = [part for part in parts if not _is_detail(part, known)]
    has_detail = len(rest) < len(parts) or undated != line
    is_sentence = ENDS_SENTENCE.search(line) is not None
    is_labelled = len(rest) < len(parts) and ":" in line
    if has_detail and len(rest) <= 2 and all(_is_name(part, 1) for part in rest):
        return _Kind.DETAIL if is_labelled or not is_sentence else None
    if _is_name(line.replace(",", "", 1), 2):
        return _Kind.NAME
    if not is_sentence and len(line.split()) <= 6 and not line[0].islower() and _is_value(line):
        return _Kind.FRAGMENT
    is_title = len(line.split()) <= 12 and not line.endswith((".", ":")) and not re.search(r"[.!?] \w", line)
    return _Kind.TITLE if is_title else None


def _is_detail(part: str, known: set[str]) -> bool:
    if labelled := _LABELLED.fullmatch(part):
        return _is_value(labelled["value"])
    if titled := _TITLED.fullmatch(part):
        return _is_name(titled[1], 2 if part.lower().startswith("by ") else 1)
    is_known = len(words(part)) > 1 and bool(known & name_spellings(part)) and _is_name(part.title(), 2)
    return is_known or any(form.fullmatch(part) for form in (_DETAIL, _WORD_COUNT, _PAGE))


def _is_value(text: str) -> bool:
    """Whether this is what one writes after `Name:`, and no sentence."""
    parts = text.split()
    if SALUTATION.match(text) or (ENDS_SENTENCE.search(text) and not _is_name(text.rstrip("."), 1)):
        return _is_name(text, 2)
    return len(parts) <= 3 or (len(parts) <= 8 and sum(part.islower() for part in parts) <= 1)


def _is_name(text: str, fewest: int) -> bool:
    parts = [part for part in text.split() if part not in _PARTICLES]
    return fewest <= len(parts) <= 4 and all(
        re.fullmatch(r"[^\W\d_]\.|[^\W\d_]+(?:['’-][^\W\d_]+)*", part)
        and part[0].isupper()
        and part.lower() not in _IN_TITLES
        for part in parts
    )
