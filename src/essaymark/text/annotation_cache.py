"""Annotation tables kept on disk. A table holds offsets and tags, and no word."""

import zlib
from collections.abc import Iterable, Mapping
from importlib.metadata import version

import numpy as np

from essaymark.arrays import Ints
from essaymark.text.annotation_pipeline import WIDTH, Depth
from essaymark.text.resources import pipeline_folder
from essaymark.text.text_cache import TextCache

FORMAT = 1  # goes up when a table's meaning changes


class AnnotationCache:
    """An entry is the table's width in one byte, then its columns, compressed."""

    def __init__(self) -> None:
        pipeline = (pipeline_folder() / "meta.json").read_text(encoding="utf-8")
        self._cache = TextCache("annotations", f"{FORMAT} {version('spacy')} {pipeline}")

    def read(self, texts: Iterable[str], depth: Depth) -> dict[str, Ints]:
        """The tables that are known to this depth, or deeper."""
        return {
            text: np.frombuffer(zlib.decompress(entry[1:]), "<i4").reshape(entry[0], -1).T
            for text, entry in self._cache.read(texts).items()
            if entry[0] >= WIDTH[depth]
        }

    def write(self, tables: Mapping[str, Ints]) -> None:
        self._cache.write({text: _packed(table) for text, table in tables.items()})


def _packed(table: Ints) -> bytes:
    return bytes([table.shape[1]]) + zlib.compress(table.astype("<i4").tobytes("F"), 1)
