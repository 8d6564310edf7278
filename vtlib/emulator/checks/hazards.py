"""Finds the pairs of instructions that touch the same bytes one after the other, one of them writing."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from enum import Enum
from typing import TypeAlias

from vtlib.emulator.access import Access
from vtlib.emulator.instruction import Instruction
from vtlib.emulator.memory import Memory

Kind = Enum("Kind", "READ_AFTER_WRITE WRITE_AFTER_READ WRITE_AFTER_WRITE")
READ_AFTER_WRITE, WRITE_AFTER_READ, WRITE_AFTER_WRITE = Kind
# The earlier instruction, the later, the kind, the later's access, and the bytes that the two share.
Hazard: TypeAlias = tuple[Instruction, Instruction, Kind, Access, int, int]


class _Cell:
    """Bytes with one history: their last writer, and each pipe's last reader or atomic store since."""

    __slots__ = ("readers", "scattered", "start", "stop", "writer")

    def __init__(
        self, start: int, stop: int, writer: Instruction | None, readers: dict[object, Instruction]
    ) -> None:
        self.start, self.stop, self.writer, self.readers = start, stop, writer, readers
        # Reads with gaps that lie inside it. They cut it up only if something else has to.
        self.scattered: list[tuple[Instruction, Access]] | None = None

    def note_earlier_read(self, reader: Instruction) -> None:
        key = (reader.core, reader.pipe, reader.op.atomic)
        if key not in self.readers or self.readers[key].number < reader.number:
            self.readers[key] = reader


class History:
    """One memory as a row of cells, cut where accesses begin and end, and merged again by writes."""

    def __init__(self) -> None:
        self.has_atomics = False
        self.starts = [0]
        self.cells = {0: _Cell(0, 2**63, None, {})}

    def around(self, access: Access) -> _Cell | None:
        """The one cell that holds all of an access, if there is one."""
        cell = self.cells[self.starts[bisect_right(self.starts, access.start) - 1]]
        return cell if access.stop <= cell.stop else None

    def last_users(self, start: int, stop: int, with_readers: bool) -> Iterator[Instruction]:
        """The last writers of some bytes, and perhaps their readers since. It cuts nothing."""
        first, stop = bisect_right(self.starts, start) - 1, bisect_left(self.starts, stop)
        for cell in (self.cells[at] for at in self.starts[max(first, 0) : stop]):
            if cell.writer:
                yield cell.writer
            yield from (it for it in cell.readers.values() if with_readers or it.op.atomic)
            if with_readers:
                yield from (reader for reader, _ in cell.scattered or ())

    def cover(self, start: int, stop: int) -> list[_Cell]:
        if (cell := self.cells.get(start)) and cell.stop == stop:
            return [cell]
        first = self._cut(start)
        return [self.cells[at] for at in self.starts[first : self._cut(stop)]]

    def merge(self, cells: list[_Cell]) -> None:
        first = bisect_right(self.starts, cells[0].start)
        del self.starts[first : first + len(cells) - 1]
        for cell in cells[1:]:
            del self.cells[cell.start]
        cells[0].stop = cells[-1].stop

    def _cut(self, at: int) -> int:
        index = bisect_right(self.starts, at)
        cell = self.cells[self.starts[index - 1]]
        if cell.start == at:
            return index - 1
        if reads := cell.scattered:
            cell.scattered = None
            for reader, access in reads:
                for start, stop in access.ranges():
                    for part in self.cover(start, stop):
                        part.note_earlier_read(reader)
            return self._cut(at)
        self.cells[at] = _Cell(at, cell.stop, cell.writer, cell.readers.copy())
        cell.stop = at
        self.starts.insert(index, at)
        return index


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
                _read(histories[access.memory], later, access, hazards)
        for access in later.writes:
            if access.memory in memories:
                # Atomic stores of one sort share bytes among themselves, as reads do.
                (_read if later.op.atomic else _write)(histories[access.memory], later, access, hazards)
    return hazards


def _read(history: History, later: Instruction, access: Access, hazards: list[Hazard]) -> None:
    atomic = "" if access.memory.on_chip else later.op.atomic
    kind = WRITE_AFTER_WRITE if atomic else READ_AFTER_WRITE
    if not access.pattern.is_whole and access.memory.on_chip and (cell := history.around(access)):
        if cell.writer:
            hazards.append((cell.writer, later, kind, access, access.start, access.stop))
        cell.scattered = cell.scattered or []
        cell.scattered.append((later, access))
        return
    if atomic:
        history.has_atomics = True
    for start, stop in access.ranges():
        for cell in history.cover(start, stop):
            if cell.writer:
                hazards.append((cell.writer, later, kind, access, cell.start, cell.stop))
            if history.has_atomics:
                for other in (it for it in cell.readers.values() if it.op.atomic != atomic):
                    after = kind if other.op.atomic else WRITE_AFTER_READ
                    hazards.append((other, later, after, access, cell.start, cell.stop))
            cell.readers[later.core, later.pipe, later.op.atomic] = later


def _write(history: History, later: Instruction, access: Access, hazards: list[Hazard]) -> None:
    for start, stop in access.ranges():
        cells = history.cover(start, stop)
        for cell in cells:
            for reader, _ in cell.scattered or ():
                cell.note_earlier_read(reader)
            for reader in cell.readers.values():
                if reader is not later:
                    kind = WRITE_AFTER_WRITE if history.has_atomics and reader.op.atomic else WRITE_AFTER_READ
                    hazards.append((reader, later, kind, access, cell.start, cell.stop))
            if not cell.readers and cell.writer and cell.writer is not later:
                hazards.append((cell.writer, later, WRITE_AFTER_WRITE, access, cell.start, cell.stop))
            cell.writer, cell.readers, cell.scattered = later, {}, None
        if len(cells) > 1:
            history.merge(cells)


def earlier_access(hazard: Hazard) -> Access:
    """The operand through which the earlier instruction touched the hazard's bytes."""
    earlier, _, kind, access, start, stop = hazard
    operands = earlier.reads if kind is WRITE_AFTER_READ else reversed(earlier.writes)
    return next(it for it in operands if it.memory is access.memory and it.start < stop and start < it.stop)
