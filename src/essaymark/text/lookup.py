"""A table from 32-bit hashes to rows, for looking up every token of a batch at once."""

import numpy as np

from essaymark.arrays import Ints
from essaymark.text.compiled import compiled

MISSING = -1  # so an array of values can end with the value for keys that are not there


@compiled
def _probe(slots: Ints, keys: Ints, rows: Ints, insert: bool) -> None:
    mask = len(slots) - 1
    for index in range(len(keys)):
        key = keys[index]
        slot = key & mask
        while slots[slot, 1] != 0 and slots[slot, 0] != key:
            slot = (slot + 1) & mask
        if insert and slots[slot, 1] == 0:
            slots[slot, 0], slots[slot, 1] = key, index + 1
        rows[index] = np.int64(slots[slot, 1]) - 1


class Lookup:
    def __init__(self, keys: Ints) -> None:
        self._slots = np.zeros((1 << (2 * len(keys)).bit_length(), 2), np.uint32)
        self._run(keys, insert=True)

    def find(self, keys: Ints) -> Ints:
        """Where each key first stood among the table's keys, or MISSING."""
        return self._run(keys, insert=False)

    def _run(self, keys: Ints, insert: bool) -> Ints:
        rows = np.empty(len(keys), np.int64)
        _probe(self._slots, np.require(keys, np.uint32, ["C", "W"]), rows, insert)
        return rows


@compiled
def _find_first(keys: Ints, bounds: Ints, slots: Ints, first: Ints) -> None:
    mask = len(slots) - 1
    for run in range(len(bounds) - 1):
        begin = bounds[run]
        for index in range(begin, bounds[run + 1]):
            slot = keys[index] & mask
            while slots[slot] >= begin and keys[slots[slot]] != keys[index]:  # earlier runs' slots are free
                slot = (slot + 1) & mask
            if slots[slot] < begin:
                slots[slot] = index
            first[index] = slots[slot]


def first_within(keys: Ints, bounds: Ints) -> Ints:
    """For each key, where it first stood in its own run."""
    first = np.empty(len(keys), np.int64)
    longest = int(np.diff(bounds).max(initial=0))
    _find_first(keys, bounds, np.full(1 << (4 * longest).bit_length(), -1), first)
    return first
