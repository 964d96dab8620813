"""Whose each file is, from the names that Canvas and Moodle give to submissions."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

_CANVAS = re.compile(
    r"(?:(?:LATE_)?anon_(?P<anonymous>[^\W_]+)|(?P<name>[^_\s]*)(?:_(?:LATE|late))?_(?P<user>[1-9]\d*))"
    r"_(?:(?P<entry>text|link)\.html|(?P<attachment>[1-9]\d{0,30})_.+)",
    re.DOTALL,
)
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<user>\d+)_assignsubmission_[a-z]+(?:_.*)?", re.DOTALL)


class Origin(NamedTuple):
    id: str
    name: str = ""
    lms: str = ""  # "Canvas", "Moodle", or "" for a file that stands for itself
    order: int = 0  # higher for a later upload
    entry: str = ""  # "text" or "link" for a page that Canvas made


def find_origins(paths: Sequence[PurePosixPath]) -> list[Origin]:
    canvas, moodle = _from_canvas(paths), [_moodle(path) for path in paths]
    # What a student calls a file is part of its name in the export, and may look like the other LMS's.
    is_canvas = sum(map(bool, canvas)) > sum(map(bool, moodle))
    names, seen = Counter(path.name for path in paths), Counter[str]()
    origins = []
    for path, from_canvas, from_moodle in zip(paths, canvas, moodle, strict=True):
        id = path.name if names[path.name] == 1 else str(path)
        seen[id] += 1  # a zip can hold one name twice
        found = (from_canvas or from_moodle) if is_canvas else (from_moodle or from_canvas)
        origins.append(found or Origin(id if seen[id] == 1 else f"{id} ({seen[id]})"))
    return origins


def _from_canvas(paths: Sequence[PurePosixPath]) -> list[Origin | None]:
    origins = [_canvas(path.parts[::-1]) for path in paths]
    sent: dict[Origin, list[int]] = defaultdict(list)
    for at, path in enumerate(paths):
        if sender := _canvas([part for part in path.parts[:-1] if part.lower().endswith(".zip")]):
            sent[sender].append(at)
    # All that is in a student's zip is theirs, whatever it is called. But a class's zip can have such a name.
    for sender, places in sent.items():
        within = [origins[at] for at in places]
        if len({origin.id for origin in within if origin}) < 2 or not _is_canvas_export(within):
            for at in places:
                origins[at] = sender
    return origins if _is_canvas_export(origins) else [None] * len(paths)


def _canvas(parts: Sequence[str]) -> Origin | None:
    for part in parts:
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
