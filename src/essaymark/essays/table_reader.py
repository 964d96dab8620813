"""Reading a table's essays part by part. Of each row, all is kept but the essay, in a few dozen bytes."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import cast

import numpy as np

from essaymark.errors import EssaymarkError, listed
from essaymark.essays import limits
from essaymark.essays.columns import USUAL_KEYS, Header, name_key
from essaymark.essays.compact import Named, Packed, Same
from essaymark.essays.decoding import tidy
from essaymark.essays.grid import Row
from essaymark.essays.opening import open_table
from essaymark.essays.own_scores import by_column, human_only
from essaymark.essays.places import find_places, is_summary
from essaymark.essays.prompts import unify_prompts
from essaymark.essays.table import Columns, Essays

PART_CHARACTERS, PART_ROWS = 2_000_000, 4_000
_SHEET_ERRORS = frozenset(("#NAME?", "#VALUE!", "#REF!", "#ERROR!", "#DIV/0!", "#N/A"))
_WORKBOOK_CELL_CHARACTERS = 32_767


class TableReader:
    """Opening one checks the header. Go through `parts` once, then take the `sheet`."""

    def __init__(
        self,
        path: Path,
        *,
        id: str | None = None,
        text: str | None = None,
        scores: Sequence[str] = (),
        prompt: str | None = None,
        extra: Sequence[str] = (),
        encoding: str | None = None,
        needs_text: bool = True,
        likely_scores: Sequence[str] = (),
        streamed: bool = False,
    ) -> None:
        named = {name_key(name) for name in (id, text, prompt, *scores, *extra) if name and name != "none"}
        table = open_table(path, encoding, USUAL_KEYS | named, text, streamed)
        header = Header(table.header, path)
        scores = scores or [name for name in likely_scores if name_key(name) in header.keys]
        places = find_places(header, id, text, scores, prompt, extra, needs_text)
        if nested := [
            header.names[place] for place in places.wanted() if table.header[place] in table.nested
        ]:
            raise EssaymarkError(
                f"Column '{nested[0]}' of {path} holds lists, objects or bytes. "
                "Make each value text or a number."
            )

        def name(place: int | None) -> str | None:
            return None if place is None else header.names[place]

        self.path, self._table, self._places, self._scores_named = path, table, places, bool(scores)
        self.columns = Columns(name(places.id), name(places.text), name(places.prompt), tuple(places.scores))
        self._by = {
            column: at
            for column, place in places.scores.items()
            if (at := by_column(header, place)) is not None
        }
        others = {places.prompt, *places.scores.values(), *places.extra.values(), *self._by.values()}
        self._cells: dict[int, list[str]] = {place: [] for place in others if place is not None}
        self._spellings: dict[str, str] = {}  # so that equal cells are one object
        self._ids, self._id_hashes = Packed(), array("q")
        self._rows, self._nameless, self._lost = array("q"), array("q"), array("q")
        self._has_text = False

    def expected_rows(self) -> int:
        return max(self._table.expected_rows(), len(self._rows))

    def parts(self, characters: int = PART_CHARACTERS) -> Iterator[Essays]:
        """Runs of essays, with their prompts as they are spelled and without their marks."""
        places, header, left_out = self._places, self._table.header, array("q")
        rows: list[Row] = []
        size = 0
        for count, (number, row) in enumerate(self._table.rows, 1):
            limits.check_rows(count, self.path)
            if row == header or is_summary(row, places):
                left_out.append(number)
                continue
            rows.append((number, row))
            size += sum(map(len, row))
            if size >= characters or len(rows) >= PART_ROWS:
                yield self._part(rows)
                rows, size = [], 0
        if rows:
            yield self._part(rows)
        if left_out:
            self._table.notes.append(
                f"Left out rows that hold a heading or a total, not an essay: {listed(left_out)}."
            )
        if not self._rows:
            raise EssaymarkError(f"{self.path} has a header and no rows. Add a row for each essay.")

    def sheet(self) -> Essays:
        """Every row, with a blank for its essay, after the checks that need the whole file."""
        places, cells, notes = self._places, self._cells, self._table.notes
        for column, at in self._by.items():
            cells[places.scores[column]] = human_only(cells[places.scores[column]], cells[at], column, notes)
        essays = Essays(
            # These three can be read as lists are, and take far less memory.
            ids=cast(list[str], self._ids),
            texts=cast(list[str], Same("", len(self._rows))),
            rows=cast(list[int], self._rows),
            prompts=None if places.prompt is None else unify_prompts(cells[places.prompt], notes),
            marks={column: cells[place] for column, place in places.scores.items()},
            extra={column: cells[place] for column, place in places.extra.items()},
            columns=self.columns,
        )
        self._check_ids(notes)
        essays = _with_whole_prompts(essays, notes)
        if not self._scores_named:
            essays = _without_school_year(essays, notes)
        if self.columns.text and not self._has_text:
            notes.append(f"Column '{self.columns.text}' is empty in every row. --text names another.")
        if self._lost:
            lost = listed(Named(self._lost, essays.where))
            notes.append(f"A spreadsheet seems to have cut or replaced the essay in {lost}. Check it.")
        return replace(essays, notes=tuple(notes))

    def _part(self, rows: list[Row]) -> Essays:
        places, numbers, spelled = self._places, [number for number, _ in rows], self._spellings.setdefault

        def column(place: int) -> list[str]:
            return [row[place].strip() for _, row in rows]

        ids = list(map(str, numbers)) if places.id is None else column(places.id)
        if "" in ids:
            self._nameless.extend(number for number, id in zip(numbers, ids, strict=True) if not id)
            ids = [id or f"row {number}" for number, id in zip(numbers, ids, strict=True)]
        texts = [""] * len(rows) if places.text is None else [tidy(row[places.text]) for _, row in rows]
        for place, cells in self._cells.items():
            own = column(place)
            cells += map(spelled, own, own)
        prompts = None if places.prompt is None else self._cells[places.prompt][-len(rows) :]
        part = Essays(ids, texts, prompts, rows=numbers, columns=self.columns)
        self._check_texts(part)
        self._ids.extend(ids)
        self._id_hashes.extend(map(hash, ids))
        self._rows.extend(numbers)
        return part

    def _check_texts(self, part: Essays) -> None:
        self._has_text = self._has_text or any(part.texts)
        for index, size in enumerate(map(len, part.texts)):
            if size > limits.MAX_ESSAY_CHARACTERS:
                raise EssaymarkError(
                    f"The essay in {part.where(index)} has {size:,} characters, and the limit is "
                    f"{limits.MAX_ESSAY_CHARACTERS:,}. Shorten it or take it out."
                )
            if size == _WORKBOOK_CELL_CHARACTERS or (size < 10 and part.texts[index] in _SHEET_ERRORS):
                self._lost.append(len(self._rows) + index)

    def _check_ids(self, notes: list[str]) -> None:
        hashes, self._id_hashes = np.asarray(self._id_hashes), array("q")
        if self.columns.id is None:
            if gaps := array("q", (above + 1 for above, below in pairwise(self._rows) if below > above + 1)):
                notes.append(f"The ids are row numbers, and skip the rows with no essay: {listed(gaps)}.")
            return
        if blank := self._nameless:
            notes.append(f"Rows with no id are named by their number, as 'row {blank[0]}': {listed(blank)}.")
        ordered = np.sort(hashes)
        if not len(shared := ordered[1:][ordered[1:] == ordered[:-1]]):
            return
        suspects = np.flatnonzero(np.isin(hashes, shared))
        repeated = [id for id, count in Counter(self._ids[int(at)] for at in suspects).items() if count > 1]
        if not repeated:
            return

        def with_rows(id: str) -> str:
            rows = [
                self._rows[at] for at in np.flatnonzero(hashes == hash(id)).tolist() if self._ids[at] == id
            ]
            return f"'{id[:40]}' (rows {listed(rows, 4)})"

        rounded = any(re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+", id) for id in repeated)
        cause = " A spreadsheet has rounded long ids, so the essays may well differ." if rounded else ""
        raise EssaymarkError(
            f"Column '{self.columns.id}' has duplicate ids: {listed(Named(repeated, with_rows))}.{cause} "
            "Give each row its own, name another column with --id, or number the rows with --id none."
        )


def _with_whole_prompts(essays: Essays, notes: list[str]) -> Essays:
    if essays.prompts is None or "" not in essays.prompts:
        return essays
    if not any(essays.prompts):
        notes.append(f"Ignored the column '{essays.columns.prompt}', which is empty.")
        return replace(essays, prompts=None, columns=replace(essays.columns, prompt=None))
    blank = Named(array("q", (at for at, prompt in enumerate(essays.prompts) if not prompt)), essays.where)
    raise EssaymarkError(
        f"Column '{essays.columns.prompt}' is blank in {listed(blank, 5)}. Give every row its prompt "
        "(a merged cell fills only its first row), or ignore the column with --prompt none."
    )


def _without_school_year(essays: Essays, notes: list[str]) -> Essays:
    """A `grade` from 1 to 13 in nearly every row may be the writers' year, and must not pass for a mark."""
    for column, cells in essays.marks.items():
        years = sum(cell.isdecimal() and len(cell) < 3 and 1 <= int(cell) <= 13 for cell in cells)
        if name_key(column) == "grade" and years > 0.9 * len(cells):
            notes.append(f"'{column}' may be the school year. If it holds marks, give --score '{column}'.")
            return replace(essays, marks={}, columns=replace(essays.columns, scores=()))
    return essays
