"""One essay from all the files that a student sent."""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from essaymark.errors import listed
from essaymark.essays.documents.document import PICTURES, Document, phrases, words
from essaymark.essays.documents.headings import without_heading
from essaymark.essays.lms.submissions import Origin
from essaymark.essays.table import Removal

NOTE_WORDS = 40  # "Sorry it is late", beside a real essay
CAPTION_WORDS = 15  # beside a picture of handwriting
SAME_ESSAY = 0.5  # the share of the shorter file's three-word runs that are in the other


@dataclass(frozen=True)
class Upload:
    path: PurePosixPath
    document: Document | None
    problem: str = ""
    has_h1: bool = False


@dataclass(frozen=True)
class Student:
    id: str
    name: str
    files: tuple[str, ...]
    document: Document
    unreadable: str = ""
    account: str = ""  # what was done with several files


def combine(uploads: list[tuple[Origin, Upload]]) -> Student:
    uploads = sorted(uploads, key=lambda pair: pair[0].order)
    origin = uploads[0][0]
    name = origin.name
    read: list[tuple[str, Document]] = []
    problems: list[tuple[str, str]] = []
    for source, upload in uploads:
        document, problem = upload.document, upload.problem
        if document and source.entry and upload.has_h1:
            document, typed_name = _without_canvas_title(document)
            name = typed_name if name and typed_name else name
        if document:
            document = without_heading(document, [name, origin.name, upload.path.stem])
            if source.entry == "link":
                problem = "It is a link to a web page, which is not followed. Ask for the document."
            elif document.has_pictures and len(document.text.split()) < CAPTION_WORDS:
                problem = PICTURES
        if document is None or problem:
            problems.append((upload.path.name, problem))
        else:
            read.append((upload.path.name, document))
    student = Student(origin.id, name, tuple(str(upload.path) for _, upload in uploads), Document(""))
    if problems and all(len(document.text.split()) < NOTE_WORDS for _, document in read):
        reasons = " ".join(f"{file}: {problem}" for file, problem in problems)
        notes = tuple(Removal("other file", document.text) for _, document in read if document.text)
        return replace(student, document=Document("", notes), unreadable=reasons)
    document, account = _merge(read)
    failures = [f"{file} was not scored. {problem}" for file, problem in problems]
    caution = " ".join(filter(None, (document.caution, *failures)))
    return replace(student, document=replace(document, caution=caution), account=account)


def _without_canvas_title(document: Document) -> tuple[Document, str]:
    """Canvas heads a typed entry `Assignment: Student Name`."""
    title, _, text = document.text.partition("\n")
    removed = (Removal("heading", title), *document.removed)
    return replace(document, text=text.strip(), removed=removed), title.rpartition(": ")[2] * (": " in title)


def _merge(read: list[tuple[str, Document]]) -> tuple[Document, str]:
    """Keep the last of several versions, drop a covering note, and join what is left."""
    if len(read) == 1:
        return read[0][1], ""
    own = [words(document.text) for _, document in read]
    runs, sizes = [set(phrases(each, 3)) for each in own], [len(each) for each in own]
    kept: list[int] = []
    revised = False
    for at in range(len(read)):
        if sizes[at] < min(NOTE_WORDS, max(sizes) / 2) or not sizes[at]:
            continue
        for place, other in enumerate(kept):
            if len(runs[at] & runs[other]) >= SAME_ESSAY * min(len(runs[at]), len(runs[other])):
                kept[place] = at if sizes[at] >= sizes[other] / 2 else other
                revised |= own[at] != own[other]
                break
        else:
            kept.append(at)
    documents = [read[at][1] for at in kept]
    dropped = [pair for at, pair in enumerate(read) if at not in kept]
    account = f"Scored {' followed by '.join(read[at][0] for at in kept) or 'nothing'}"
    account += f", and not {listed([file for file, _ in dropped])}." if dropped else "."
    cautions = [document.caution for document in documents]
    if len(kept) > 1 or revised:
        cautions.append(f"The student sent files that differ. {account}")
    removed = [removal for document in documents for removal in document.removed]
    removed += [Removal("other file", document.text) for _, document in dropped if document.text]
    text = "\n\n".join(document.text for document in documents)
    return Document(text, tuple(removed), caution=" ".join(filter(None, cautions))), account
