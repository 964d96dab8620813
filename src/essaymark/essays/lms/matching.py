"""Which row of a sheet belongs to which essay. Where it could be two, that is an error."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from essaymark.errors import EssaymarkError, listed
from essaymark.essays.documents.document import name_spellings, words
from essaymark.essays.table import Essays

_IN_FILE_NAMES = frozenset(("essay", "final", "draft", "copy", "assignment", "homework", "paper"))


@dataclass(frozen=True)
class Entry:
    """One student's row of a sheet."""

    ids: tuple[str, ...]  # cells that may be an essay's id or the name of its file
    name: str
    cells: Sequence[str]

    def __str__(self) -> str:
        id = self.ids[0] if self.ids else ""
        return f"{self.name} ({id})" if self.name and id else self.name or id


def match_entries(essays: Essays, entries: Sequence[Entry], path: Path, by_id_only: bool) -> dict[int, Entry]:
    """Each essay's row, by its position: found by id, else by file name, else by name."""
    paths = [[PurePosixPath(file) for file in files] for files in essays.files or [()] * len(essays)]
    by_id = _index([id] for id in essays.ids)
    by_file = _index(
        {name.casefold() for file in files for name in (str(file), file.name, file.stem)} for files in paths
    )
    by_name = _index(_spellings(essays, paths))
    claims: dict[int, list[Entry]] = defaultdict(list)
    for entry in entries:
        found = _look_up(by_id, entry.ids)
        if not by_id_only:
            named = _look_up(by_name, name_spellings(entry.name))
            found = found or _look_up(by_file, [id.casefold() for id in (*entry.ids, entry.name)])
            if found and named:
                found = found & named or found | named
            worded = [id for id in entry.ids if not any(map(str.isdigit, id))]  # names under the header `id`
            found = (
                found or named or _look_up(by_name, [each for id in worded for each in name_spellings(id)])
            )
        if len(found) > 1:
            raise EssaymarkError(
                f"The row for {entry} in {path} could be "
                f"{' or '.join(essays.where(at) for at in sorted(found)[:4])}. "
                "Give the sheet a column `id`, with the id or file name of each essay."
            )
        for at in found:
            if not by_id_only and essays.names and _are_strangers(essays.names[at], entry.name):
                raise EssaymarkError(
                    f"The row for {entry} in {path} has the id of {essays.where(at)}. Correct it, or if the "
                    "sheet has ids of its own, match by name with --id none."
                )
            claims[at].append(entry)
    for at, rivals in claims.items():
        if len(rivals) > 1:
            raise EssaymarkError(
                f"{path} has {len(rivals)} rows that could be {essays.where(at)}: {listed(rivals)}. "
                "Keep one, or tell them apart by a column `id`, with the id or file name of each essay."
            )
    return {at: rivals[0] for at, rivals in claims.items()}


def _are_strangers(exported: str, name: str) -> bool:
    letters, parts = "".join(words(exported)), words(name)
    return bool(letters and parts) and not any(part[:3] in letters for part in parts)


def _index(keys: Iterable[Iterable[str]]) -> dict[str, set[int]]:
    index = defaultdict(set)
    for at, own in enumerate(keys):
        for key in filter(None, own):
            index[key].add(at)
    return index


def _look_up(index: dict[str, set[int]], keys: Iterable[str]) -> set[int]:
    return {at for key in keys for at in index.get(key, ())}


def _spellings(essays: Essays, paths: list[list[PurePosixPath]]) -> list[set[str]]:
    """Each writer's name: the export's, or what is left of a file's name such as `Jane Doe - Essay 2`."""
    if essays.files is None:
        return [set() if any(map(str.isdigit, id)) else name_spellings(id) for id in essays.ids]
    counts = Counter(word for files in paths for word in set(words(files[0].stem)))
    usual = _IN_FILE_NAMES | {word for word, count in counts.items() if count > max(3, len(paths) / 2)}
    spellings = []
    for name, (file, *_) in zip(essays.names or [""] * len(essays), paths, strict=True):
        own = " ".join(word for word in words(file.stem) if word not in usual and not word.isdigit())
        names = [name] if name else [file.stem, own, file.parent.name]
        spellings.append({spelling for each in names for spelling in name_spellings(each)})
    return spellings
