"""A table from 32-bit hashes to rows, for looking up every token of a batch at once."""

import numpy as np

from essaymark.arrays import Ints
from essaymark.text.compiled import ONE, compiled

MISSING = -1  # so an array of values can end with the value for keys that are not there
FEWEST_SLOTS = 1 << 11  # in a table that is nearly empty, most keys are found missing at the first try


@compiled
def _probe(slots: Ints, keys: Ints, rows: Ints, insert: bool) -> None:
    mask = np.uint64(len(slots) - 1)
    for index in range(len(keys)):
        key = keys[index]
        slot = key & mask
        while min(slots[slot, 1], slots[slot, 0] ^ key):  # taken by another key, in one test
            slot = (slot + ONE) & mask
        if insert and slots[slot, 1] == 0:
            slots[slot, 0], slots[slot, 1] = key, index + 1
        rows[index] = np.int64(slots[slot, 1]) - 1


class Lookup:
    """The earliest keys are the quickest to find."""

    def __init__(self, keys: Ints) -> None:
        self._slots = np.zeros((max(1 << (2 * len(keys)).bit_length(), FEWEST_SLOTS), 2), np.uint32)
        self._run(keys, insert=True)

    def find(self, keys: Ints) -> Ints:
        """Where each key first stood among the table's keys, or MISSING."""
        return self._run(keys, insert=False)

    def _run(self, keys: Ints, insert: bool) -> Ints:
        rows = np.empty(len(keys), np.int64)
        _probe(self._slots, np.ascontiguousarray(keys, np.uint32), rows, insert)
        return rows
