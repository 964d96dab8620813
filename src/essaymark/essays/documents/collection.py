"""Reading a document, a folder or a zip as a class's essays."""

import re
from pathlib import Path, PurePosixPath

from essaymark.errors import EssaymarkError, listed
from essaymark.essays.documents.archives import File, Unpacker
from essaymark.essays.documents.document import UnreadableError
from essaymark.essays.documents.formats import IMAGES, READABLE, UNREADABLE, read_document
from essaymark.essays.documents.question import without_question
from essaymark.essays.documents.students import Student, Upload, combine
from essaymark.essays.lms.submissions import Origin, find_origins
from essaymark.essays.table import Essays

_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".jsonl", ".ndjson", ".parquet")
_NOT_ESSAYS = (*_TABLES, ".essaymark", ".json", ".css", ".js")


def holds_documents(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (*READABLE, *UNREADABLE, ".zip")


def read_documents(path: Path, question: str | None = None, encoding: str | None = None) -> Essays:
    """A row for each student in an LMS export, or else for each file."""
    unpacker = Unpacker(path)
    uploads = sorted(
        (_read(file, unpacker, encoding) for file in unpacker.walk()), key=lambda upload: _order(upload.path)
    )
    if path.suffix.lower() == ".zip" and [str(upload.path) for upload in uploads] == [path.name]:
        raise EssaymarkError(f"Could not open {path}. {uploads[0].problem}")
    uploads, skipped = _without_extras(uploads)
    by_student: dict[str, list[tuple[Origin, Upload]]] = {}
    origins = find_origins([upload.path for upload in uploads])
    for origin, upload in zip(origins, uploads, strict=True):
        by_student.setdefault(origin.id, []).append((origin, upload))
    if not by_student:
        tables = f" To read a table, name the file itself: {listed(skipped, 3)}." if skipped else ""
        raise EssaymarkError(f"{path} holds no .docx, .pdf, .odt, .rtf, .html, .md or .txt files.{tables}")
    students = [combine(own) for own in by_student.values()]
    names = [student.name for student in students]
    essays = Essays(
        ids=[student.id for student in students],
        texts=[student.document.text for student in students],
        names=names if any(names) else None,
        files=[student.files for student in students],
        removed=[student.document.removed for student in students],
        unreadable=[student.unreadable for student in students],
        cautions=[student.document.caution for student in students],
        lms=next((origin.lms for origin in origins if origin.lms), ""),
        notes=tuple(_notes(students, skipped)),
    )
    return without_question(without_question(essays, question) if question else essays)


def _read(file: File, unpacker: Unpacker, encoding: str | None) -> Upload:
    try:
        return Upload(file.path, read_document(file, unpacker, encoding), has_h1=b"<h1" in file.data)
    except UnreadableError as error:
        return Upload(file.path, None, str(error))


def _order(path: PurePosixPath) -> str:
    """Sorts essay2 before essay10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path).casefold())


def _without_extras(uploads: list[Upload]) -> tuple[list[Upload], list[str]]:
    """Leave out what lies beside the essays, such as the marks or a saved page's pictures."""
    kept, skipped = [], []
    for upload in uploads:
        path, suffix = upload.path, upload.path.suffix.lower()
        is_extra = suffix in _NOT_ESSAYS or (suffix in IMAGES and path.parent.name.endswith("_files"))
        if is_extra and not find_origins([path])[0].lms:
            skipped.append(str(path))
        else:
            kept.append(upload)
    return kept, skipped


def _notes(students: list[Student], skipped: list[str]) -> list[str]:
    notes = [f"Left out, as not essays: {listed(skipped)}."] if skipped else []
    for student in students:
        if student.account:
            notes.append(f"{student.name or student.id} sent {len(student.files)} files. {student.account}")
    if unreadable := [student.name or student.id for student in students if student.unreadable]:
        notes.append(f"Could not read the work of {listed(unreadable, 20)}. Each row gives the reason.")
    kinds = [{removal.kind for removal in student.document.removed} for student in students]
    counts = {
        kind: sum(kind in own for own in kinds) for kind in sorted(set().union(*kinds) - {"other file"})
    }
    if counts:
        notes.append(f"Not scored: {', '.join(f'{kind} in {count:,}' for kind, count in counts.items())}.")
    return notes
