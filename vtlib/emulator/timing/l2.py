"""Which bytes of GM are in L2. The oldest leave when new ones come."""

import numpy as np

from vtlib.hardware import Chip

from ..trace import Access, Array, Memory

_AGES = 16  # L2 forgets this fraction of itself at a time


class L2:
    """A byte for each piece of GM that L2 fetches at once: 0 if it is absent, or else the age of its last use."""

    def __init__(self, chip: Chip) -> None:
        self.fill_bytes = int(chip.rates.fill_bytes.value)
        self._filled_bytes = 0
        self._age_bytes = max(chip.l2_bytes // _AGES, 1)
        self._age = 0
        self._mark = b"\1"
        self._tables: dict[Memory, bytearray] = {}

    def touch(self, gm: Access, pieces: int | Array) -> int:
        """Bring in so many pieces from the start of `gm`, or those listed. Returns how many were absent."""
        table = self._tables.get(gm.memory)
        if table is None:
            table = self._tables[gm.memory] = bytearray(gm.memory.size_bytes // self.fill_bytes + 1)
        first = gm.start // self.fill_bytes
        if isinstance(pieces, int):
            absent = table.count(0, first, first + pieces)
            table[first : first + pieces] = self._mark * pieces
        else:
            marks = np.frombuffer(table, np.uint8, offset=first)
            absent = len(pieces) - int(np.count_nonzero(marks[pieces]))
            marks[pieces] = self._mark[0]
        self._filled_bytes += absent * self.fill_bytes
        while self._filled_bytes > (self._age + 1) * self._age_bytes:
            self._forget_oldest()
        return absent

    def _forget_oldest(self) -> None:
        self._age += 1
        self._mark = bytes([self._age % (_AGES + 1) + 1])
        if self._age > _AGES:
            for table in self._tables.values():
                table[:] = table.replace(self._mark, b"\0")
