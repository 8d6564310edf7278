"""Follows bytes that were never written through every operation, and reports those that reach an output."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from vtlib.hardware import FIX
from vtlib.messages import N_, Message

from ..findings import Evidence, Region, Report, mention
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


@dataclass(frozen=True)
class Origin:
    """The first read of bytes that nothing had written."""

    reader: Instruction
    trace: CoreTrace  # the reader's
    access: Access
    region: Region
    was_scratch: bool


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
        self._stored: dict[Instruction, tuple[Array, Origin]] = {}  # garbage that went to an output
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

    def report(self) -> None:
        """Once the core has ended. Garbage does no harm if a later store covers it before anything reads it."""
        exposed = _Marks()
        for instruction in reversed(self._trace.executed) if self._stored else ():
            if access := instruction.gm_access:
                if instruction in self._stored:
                    marks, _ = self._stored[instruction]
                    marks &= access.view(exposed[access.memory], marks.dtype)
                for start, stop in access.ranges():
                    exposed[access.memory][start:stop] = bool(
                        instruction.op.atomic or access in instruction.reads
                    )
        for store, (marks, origin) in self._stored.items():
            if count := int(np.count_nonzero(marks)):
                key = (store.source.place, origin.reader.source.place)
                self._report.add(
                    "uninitialized", key, self._trace, partial(_explain, self._trace, store, count, origin)
                )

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
        self._stored[store] = marks, origin
        self._clear(store.writes[-1])


def _inside(access: Access, marks: Array) -> Array:
    """A copy, without the marks of what lies past its array."""
    return marks * access.inside if isinstance(access, Overrun) else marks.copy()


def _explain(trace: CoreTrace, store: Instruction, count: int, origin: Origin) -> Evidence:
    result = store.writes[-1]
    why = N_("It comes from {name} ({region}), which {reader} read when nothing had written there.")
    if origin.was_scratch:
        why = N_(
            "It comes from {name} ({region}), which a call has used as its scratch, and so spoiled. "
            "Give it a tensor of its own for that."
        )
    elif origin.reader is store:
        why = N_("It comes from {name} ({region}), which nothing has written.")
    said = Message(
        "{store} sends garbage to {array}, in {count} of its {total} elements. {why} {mend}",
        store=mention(trace, store),
        array=result.buffer.declaration.name,
        count=count,
        total=result.size_bytes // result.dtype.size_bytes,
        why=Message(
            why, name=origin.access.name, region=origin.region, reader=mention(origin.trace, origin.reader)
        ),
        mend=[] if origin.was_scratch else _mend(origin),
    )
    return Evidence(said, tuple(dict.fromkeys((origin.reader, store))), origin.region)


def _mend(origin: Origin) -> list[Message]:
    access = origin.access
    home = access.buffer.declaration
    if not access.memory.on_chip and origin.region.start >= home.size_bytes:
        mend = Message("What lies past the end of an array is anything: leave it out of the result.")
    elif not access.memory.on_chip:
        mend = Message(
            "Nothing clears a workspace or an output before the kernel starts. Write it first, "
            "and put {api[sync_all]} before other cores use it."
        )
    elif origin.reader.pipe is FIX:
        mend = Message("Give {api[fixpipe]} the m and n of the {api[mmad]}.")
    elif access.memory.name == "L0C":
        mend = Message("The first K step needs {api[cmatrix_init_val=True]}.")
    elif access.memory.on_cube:
        mend = Message("Give {api[load_data]} and {api[mmad]} the sizes that were loaded: a tail is shorter.")
    elif origin.region.stop - origin.region.start < access.size_bytes:
        mend = Message(
            "Use the same count to write, compute and store, or fill the rest first with {api[duplicate]}."
        )
    else:
        mend = Message(
            "Load or compute {name} first, and check for swapped operands: dst comes first.", name=access.name
        )
    if not home.owner:
        return [mend]
    return [mend, Message("A buffer starts unwritten, and so does each tensor from a queue of several.")]
