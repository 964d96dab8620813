"""Whose each file is, from the names that Canvas and Moodle give to submissions."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

_CANVAS = re.compile(
    r"(?:(?:LATE_)?anon_(?P<anonymous>[^\W_]+)|(?P<name>[^_\s]*)(?:_(?:LATE|late))?_(?P<user>[1-9]\d*))"
    r"_(?:(?P<entry>text|link)\.html|(?P<attachment>[1-9]\d*)_.+)"
)
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<user>\d+)_assignsubmission_[a-z]+(?:_.*)?")


class Origin(NamedTuple):
    id: str
    name: str = ""
    lms: str = ""  # "Canvas", "Moodle", or "" for a file that stands for itself
    order: int = 0  # higher for a later upload
    entry: str = ""  # "text" or "link" for a page that Canvas made


def find_origins(paths: Sequence[PurePosixPath]) -> list[Origin]:
    canvas = [_canvas(path) for path in paths]
    if not _is_canvas_export(canvas):
        canvas = [None] * len(paths)
    names, seen = Counter(path.name for path in paths), Counter[str]()
    origins = []
    for path, from_canvas in zip(paths, canvas, strict=True):
        id = path.name if names[path.name] == 1 else str(path)
        seen[id] += 1  # a zip can hold one name twice
        origins.append(_moodle(path) or from_canvas or Origin(id if seen[id] == 1 else f"{id} ({seen[id]})"))
    return origins


def _canvas(path: PurePosixPath) -> Origin | None:
    for part in reversed(path.parts):  # a student may have sent a zip
        if found := _CANVAS.fullmatch(part):
            id, order = found["anonymous"] or found["user"], int(found["attachment"] or 0)
            return Origin(id, found["name"] or "", "Canvas", order, found["entry"] or "")
    return None


def _moodle(path: PurePosixPath) -> Origin | None:
    for part in path.parts:
        if found := _MOODLE.fullmatch(part):
            return Origin(found["user"], found["name"].replace("_", " ").strip(), "Moodle")
    return None


def _is_canvas_export(origins: list[Origin | None]) -> bool:
    """Names such as essay_2026_10_ann.docx have the same shape, and must not become one student's files."""
    found = [origin for origin in origins if origin]
    students = {(origin.id, origin.name) for origin in found}
    if len(found) * 2 < len(origins) or len(students) > len({origin.id for origin in found}):
        return False
    names = {name for _, name in students}
    if len(names) > 1 or names == {""} or any(origin.entry for origin in found):
        return True
    return len(students) == 1 and all(origin.order > 99 for origin in found)
