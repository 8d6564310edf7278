"""Finds the pairs of instructions that touch the same bytes one after the other, one of them writing."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum

from ..findings import Region
from ..trace import Access, Instruction, Memory

Kind = Enum("Kind", "READ_AFTER_WRITE WRITE_AFTER_READ WRITE_AFTER_WRITE")
READ_AFTER_WRITE, WRITE_AFTER_READ, WRITE_AFTER_WRITE = Kind


@dataclass(slots=True)
class Hazard:
    earlier: Instruction
    later: Instruction
    kind: Kind
    access: Access  # the later one's
    start: int  # of the bytes that the two share
    stop: int

    @property
    def region(self) -> Region:
        return Region.within(self.access, self.start, self.stop)

    @property
    def earlier_access(self) -> Access:
        operands = self.earlier.reads if self.kind is WRITE_AFTER_READ else reversed(self.earlier.writes)
        return next(
            operand for operand in operands if operand.covers(self.access.memory, self.start, self.stop)
        )


@dataclass(slots=True)
class _Cell:
    """Bytes with one history: their last writer, and each pipe's last reader or atomic store since."""

    start: int
    stop: int
    writer: Instruction | None
    readers: dict[object, Instruction]
    # Reads with gaps that lie inside it. They cut it up only if something else has to.
    scattered: list[tuple[Instruction, Access]]

    def note_earlier_read(self, reader: Instruction) -> None:
        key = (reader.core, reader.pipe, reader.op.atomic)
        if key not in self.readers or self.readers[key].number < reader.number:
            self.readers[key] = reader


class History:
    """One memory as a row of cells, cut where accesses begin and end, and merged again by writes."""

    def __init__(self) -> None:
        self._has_atomics = False
        self._starts = [0]
        self._cells = {0: _Cell(0, 2**63, None, {}, [])}

    def last_users(self, start: int, stop: int, with_readers: bool) -> Iterator[Instruction]:
        """The last writers of some bytes, and perhaps their readers since. It cuts nothing."""
        first = max(bisect_right(self._starts, start) - 1, 0)
        for cell_start in self._starts[first : bisect_left(self._starts, stop)]:
            cell = self._cells[cell_start]
            if cell.writer:
                yield cell.writer
            yield from (reader for reader in cell.readers.values() if with_readers or reader.op.atomic)
            if with_readers:
                yield from (reader for reader, _ in cell.scattered)

    def read(self, later: Instruction, access: Access, hazards: list[Hazard]) -> None:
        """Atomic stores of one sort share bytes among themselves, so they count as reads."""
        atomic = "" if access.memory.on_chip else later.op.atomic
        kind = WRITE_AFTER_WRITE if atomic else READ_AFTER_WRITE
        if not access.pattern.is_whole and access.memory.on_chip and (cell := self._around(access)):
            if cell.writer:
                hazards.append(Hazard(cell.writer, later, kind, access, access.start, access.stop))
            cell.scattered.append((later, access))
            return
        if atomic:
            self._has_atomics = True
        for start, stop in access.ranges():
            for cell in self._cover(start, stop):
                if cell.writer:
                    hazards.append(Hazard(cell.writer, later, kind, access, cell.start, cell.stop))
                if self._has_atomics:
                    for other in cell.readers.values():
                        if other.op.atomic != atomic:
                            after = kind if other.op.atomic else WRITE_AFTER_READ
                            hazards.append(Hazard(other, later, after, access, cell.start, cell.stop))
                cell.readers[later.core, later.pipe, later.op.atomic] = later

    def write(self, later: Instruction, access: Access, hazards: list[Hazard]) -> None:
        for start, stop in access.ranges():
            cells = self._cover(start, stop)
            for cell in cells:
                for reader, _ in cell.scattered:
                    cell.note_earlier_read(reader)
                for reader in cell.readers.values():
                    if reader is not later:
                        kind = (
                            WRITE_AFTER_WRITE if self._has_atomics and reader.op.atomic else WRITE_AFTER_READ
                        )
                        hazards.append(Hazard(reader, later, kind, access, cell.start, cell.stop))
                if not cell.readers and cell.writer and cell.writer is not later:
                    hazards.append(
                        Hazard(cell.writer, later, WRITE_AFTER_WRITE, access, cell.start, cell.stop)
                    )
            if len(cells) > 1:
                first = bisect_right(self._starts, start)
                del self._starts[first : first + len(cells) - 1]
                for cell in cells[1:]:
                    del self._cells[cell.start]
            self._cells[start] = _Cell(start, stop, later, {}, [])

    def _around(self, access: Access) -> _Cell | None:
        """The one cell that holds all of an access, if there is one."""
        cell = self._cells[self._starts[bisect_right(self._starts, access.start) - 1]]
        return cell if access.stop <= cell.stop else None

    def _cover(self, start: int, stop: int) -> list[_Cell]:
        if (cell := self._cells.get(start)) and cell.stop == stop:
            return [cell]
        self._cut(start)
        self._cut(stop)
        inside = self._starts[bisect_left(self._starts, start) : bisect_left(self._starts, stop)]
        return [self._cells[cell_start] for cell_start in inside]

    def _cut(self, at: int) -> None:
        if at in self._cells:
            return
        index = bisect_right(self._starts, at)
        cell = self._cells[self._starts[index - 1]]
        if reads := cell.scattered:
            cell.scattered = []
            for reader, access in reads:
                for start, stop in access.ranges():
                    for part in self._cover(start, stop):
                        part.note_earlier_read(reader)
            return self._cut(at)
        self._cells[at] = _Cell(at, cell.stop, cell.writer, cell.readers.copy(), [])
        cell.stop = at
        self._starts.insert(index, at)


def find_hazards(
    instructions: Iterable[Instruction],
    memories: Container[Memory],
    histories: defaultdict[Memory, History] | None = None,
) -> list[Hazard]:
    """The hazards in `memories`, less those that follow from others.

    A write is paired with the reads since the last write if there are any, and else with that write.
    """
    hazards: list[Hazard] = []
    histories = defaultdict(History) if histories is None else histories
    for later in instructions:
        for access in later.reads:
            if access.memory in memories:
                histories[access.memory].read(later, access, hazards)
        for access in later.writes:
            if access.memory in memories:
                history = histories[access.memory]
                note = history.read if later.op.atomic else history.write
                note(later, access, hazards)
    return hazards
