"""Telling an essay of several lines from several rows that two stray quotes have joined.

Both are valid CSV. Joined rows give themselves away at the line breaks: above each are the last cells
of a row, and below it the first cells of the next, which resemble the record's own.
"""

import re
from enum import Enum
from itertools import pairwise

CODE = re.compile(r"\S*\d\S*(?<![.):])")  # an id or a mark, but not the "1." of a list
_NAME = re.compile(r"[^\W\d]\S{0,30}( \S{1,30}){0,3}")
_NUMBER_IN_PROSE = re.compile(r"\d{1,3},\d{3}\b|\d+,\d+ ")


class Lines(Enum):
    ESSAY = "one essay"
    UNSURE = "rows, unless the file's other essays have line breaks too"
    ROWS = "several rows"


class Joints:
    def __init__(self, separator: str, width: int, tight: bool) -> None:
        self.separator, self.width, self.tight = separator, width, tight
        self.row_start = re.compile(f"\n[^\n{separator}]{{0,60}}+[{separator}]" + "(?! )" * tight)

    def judge(self, cells: list[str]) -> Lines:
        """What a record is, given that one of its cells has line breaks."""
        index = next(index for index, cell in enumerate(cells) if "\n" in cell)
        if self.width == 1 or (index and not self.row_start.search(cells[index])):
            return Lines.ESSAY
        breaks = list(pairwise(line for line in cells[index].split("\n") if line))
        joints = [joint for above, below in breaks if (joint := self._joint(above, below, cells, index))]
        if not joints or 2 * len(joints) < len(breaks):
            return Lines.ESSAY
        kinds = [kind for joint in joints for kind in joint]
        if self.separator == "\t":  # which is rare in the middle of prose
            sure = "code" in kinds or "name" in kinds
        else:  # "Dear Sir," above "Well,then" may be prose, and so may one line that ends in "1,2"
            sure = kinds.count("code") > (0 if index else 1)
        return Lines.ROWS if sure else Lines.UNSURE

    def _joint(self, above: str, below: str, cells: list[str], index: int) -> list[str]:
        """The kinds of the cells around a line break, if they could end one row and start another."""
        after = max(self.width - index - 1, 0)
        tail, head = above.rsplit(self.separator, after)[1:], below.split(self.separator, index)
        if len(tail) < after or len(head) <= index or (index and _NUMBER_IN_PROSE.match(below)):
            return []
        if self.tight and any(cell.startswith(" ") for cell in tail + head[1:]):
            return []
        kinds = [_kind(cell) for cell in head[:index] + tail]
        own = [_kind(cell) for cell in cells[:index] + cells[index + 1 :]]
        alike = all(one == other or "blank" in (one, other) for one, other in zip(kinds, own, strict=False))
        indented = index > 0 and own[0] != "blank" and below.startswith("\t") and "code" not in kinds
        return kinds if alike and not indented else []


def _kind(cell: str) -> str:
    cell = cell.strip()
    if not cell:
        return "blank"
    if len(cell) < 200 and CODE.fullmatch(cell):
        return "code"
    return "name" if _NAME.fullmatch(cell) else "text"
