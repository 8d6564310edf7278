"""Follows bytes that were never written through every operation, to the outputs and the scalar unit."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from ..findings import Region, Report
from ..trace import (
    ALLOCATE,
    Access,
    Array,
    Bytes,
    CoreTrace,
    Declaration,
    Instruction,
    Memory,
    Overrun,
    Views,
    mark,
)
from .garbage import Origin, Stored, check_scalars, check_stored

# For the results that hold garbage, by their bytes: where it came from. None stands for scratch.
_Origins = defaultdict[Declaration, dict[tuple[int, int], Origin | None]]


class _Marks(dict[Memory, Bytes]):
    """A mark for each byte, 1 where it is unwritten."""

    def __missing__(self, memory: Memory) -> Bytes:
        marks = self[memory] = np.frombuffer(bytearray(b"\1") * memory.size_bytes, np.uint8)
        return marks

    def has_any(self, access: Access) -> bool:
        """False only where none of its bytes has one. A bytearray is searched much faster than an array."""
        if type(access) is Overrun:
            return True
        memory = access.memory
        return memory.has_marks and self[memory].base.obj.find(1, access.start, access.stop) >= 0  # type: ignore[union-attr]


class GmMarks:
    """Of the workspaces, and the arrays that start unwritten. All cores share them."""

    def __init__(self, arrays: Iterable[Declaration]) -> None:
        self.marks = _Marks()
        self.origins: _Origins = defaultdict(dict)
        for array in sorted(arrays, key=lambda array: not (array.is_unwritten or array.is_workspace)):
            if array.is_unwritten or array.is_workspace or array.memory in self.marks:
                self.marks[array.memory][array.start : array.stop] = array.is_unwritten
                array.memory.has_marks = True


class Unwritten:
    """Reads one core's trace as far as it has run; `get_value` needs the answer before the kernel ends."""

    def __init__(self, trace: CoreTrace, gm: GmMarks, report: Report) -> None:
        self._trace = trace
        self._report = report
        self._marks = _Marks(gm.marks)
        self._views = Views(self._marks, marks=True)
        self._gm_origins = gm.origins
        self._chip_origins: _Origins = defaultdict(dict)
        self._followed = 0
        self._stored: dict[Instruction, Stored] = {}  # garbage that went to an output
        self._taken: dict[Instruction, Origin] = {}  # garbage that went to the scalar unit
        self.scalars: dict[Instruction, Origin] = {}  # instructions that read, or were given, such a scalar

    def follow(self) -> None:
        is_marked = self._marks.has_any
        for instruction in self._trace.executed[self._followed :]:
            if instruction.op is ALLOCATE:
                buffer = instruction.params
                if not buffer.keeps_bytes:
                    self._marks[buffer.memory][buffer.start : buffer.stop] = 1
                    self._chip_origins.pop(buffer.declaration, None)
            elif (
                any(map(is_marked, instruction.reads))
                or instruction.op.leaves_gaps
                or instruction in self.scalars
            ):
                self._spread(instruction)
            else:
                for access in filter(is_marked, instruction.writes):
                    if instruction.op.atomic:
                        self._spread(instruction)
                    else:
                        self._clear(access)
                        self._origins(access).pop((access.start, access.stop), None)
        self._followed = len(self._trace.executed)

    def origin_of_scalar(self, get_value: Instruction) -> Origin | None:
        """Where the number that it has just read is garbage."""
        if origin := self.scalars.pop(get_value, None):
            self._taken[get_value] = origin
        return origin

    def report(self) -> None:
        """Once the core has ended."""
        check_stored(self._trace, self._stored, self._report)
        check_scalars(self._trace, self._taken, self.scalars.values(), self._report)

    def holds_garbage(self, access: Access) -> bool:
        self.follow()
        return bool(self._view(access).any())

    def _spread(self, instruction: Instruction) -> None:
        origin = self.scalars.get(instruction) or self._origin_of_sources(instruction)
        if not instruction.writes:
            if origin:
                self.scalars[instruction] = origin
            return
        result = instruction.writes[-1]
        if self._trace.strays.intersection(instruction.reads):  # its own finding says what is wrong
            return self._clear(result)
        if instruction.op.atomic and (before := _inside(result, self._view(result))).any():
            origin = origin or self._origin(instruction, result)
            if before.all() or not result.buffer.declaration.is_workspace:
                return self._note_stored(instruction, before, origin)
        after = self._spread_marks(instruction)
        for scratch in instruction.writes[:-1]:
            self._origins(scratch)[scratch.start, scratch.stop] = None
        known = self._origins(result)
        known.pop((result.start, result.stop), None)
        if not origin or not after.any():
            return
        if result.memory.on_chip or result.buffer.declaration.is_workspace:
            known[result.start, result.stop] = origin
        elif (inside := _inside(result, after)).any():
            self._note_stored(instruction, inside, origin)

    def _spread_marks(self, instruction: Instruction) -> Array:
        """Gives the marks of its result."""
        result = instruction.writes[-1]
        if instruction.gm_access:  # it may have no marks of its own
            assert instruction.op.spread
            after, *sources = map(self._view, instruction.writes + instruction.reads)
            instruction.op.spread(instruction.params, after, *sources)
        else:
            instruction.execute(self._views)
            after = self._view(result)
        if instruction in self.scalars:
            mark(after, True)
        self._keep(result, after)
        return after

    def _view(self, access: Access) -> Array:
        """Where GM has no marks, fresh ones stand in: only what lies outside its array is unwritten."""
        if access.memory.has_marks:
            return self._views[access]
        marks = np.zeros(access.shape, access.dtype.bits)
        if isinstance(access, Overrun):
            mark(marks, ~access.inside)
        return marks

    def _keep(self, access: Access, marks: Array) -> None:
        if access.is_gathered and access.memory.has_marks:
            access.write_back(self._marks[access.memory], marks)

    def _clear(self, access: Access) -> None:
        if access.memory.on_chip and access.pattern.is_whole:
            self._marks[access.memory][access.start : access.stop] = 0
            return
        marks = self._view(access)
        marks.fill(0)
        self._keep(access, marks)

    def _origins(self, access: Access) -> dict[tuple[int, int], Origin | None]:
        return (self._chip_origins if access.memory.on_chip else self._gm_origins)[access.buffer.declaration]

    def _origin_of_sources(self, reader: Instruction) -> Origin | None:
        tainted = (
            source for source in reader.reads if source not in self._trace.strays and self._view(source).any()
        )
        return next((self._origin(reader, source) for source in tainted), None)

    def _origin(self, reader: Instruction, access: Access) -> Origin:
        known = self._origins(access)
        if origin := known.get((access.start, access.stop)):
            return origin
        marked = access.start + access.pattern.offsets[self._view(access) != 0]
        start = int(marked.min())
        earlier = [origin for (low, high), origin in known.items() if low <= start < high]
        region = Region.within(access, start, int(marked.max()) + access.dtype.size_bytes)
        return (earlier and earlier[-1]) or Origin(reader, self._trace, access, region, bool(earlier))

    def _note_stored(self, store: Instruction, marks: Array, origin: Origin) -> None:
        self._stored[store] = Stored(marks, origin)
        self._clear(store.writes[-1])


def _inside(access: Access, marks: Array) -> Array:
    """A copy, without the marks of what lies past its array."""
    return marks * access.inside if isinstance(access, Overrun) else marks.copy()
