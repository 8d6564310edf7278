"""Follows bytes that were never written through every operation, and reports those that reach GM."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

import numpy as np

from vtlib.emulator.access import Access, Views
from vtlib.emulator.findings import Evidence, Region, Report, mention
from vtlib.emulator.instruction import ALLOCATE, Instruction, mark
from vtlib.emulator.memory import Array, Bytes, Declaration, Memory
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware.pipes import FIX
from vtlib.messages.findings import Uninitialized as Say


@dataclass(frozen=True)
class Origin:
    """The first read of bytes that nothing had written."""

    instruction: Instruction
    access: Access
    region: Region
    was_scratch: bool


class _Marks(dict[Memory, Bytes]):
    """A mark for each byte, 1 where it is unwritten."""

    def __missing__(self, memory: Memory) -> Bytes:
        marks = self[memory] = np.frombuffer(bytearray(b"\1") * memory.size_bytes, np.uint8)
        return marks

    def first(self, access: Access) -> int:
        """The first marked byte in its span, or -1."""
        return int(self[access.memory].base.obj.find(1, access.start, access.stop))  # type: ignore[union-attr]


class Unwritten:
    """Reads one core's trace as far as it has run; `get_value` needs the answer before the kernel ends."""

    def __init__(self, trace: CoreTrace, report: Report) -> None:
        self._trace, self._report = trace, report
        self._marks = _Marks()
        self._views = Views(self._marks, marks=True)
        # For the results that hold garbage, by their bytes: where it came from. None stands for scratch.
        self._origins: defaultdict[Declaration, dict[tuple[int, int], Origin | None]] = defaultdict(dict)
        self._clean: set[Access] = set()  # seen to have no mark since marks were last set
        self._followed = 0
        self.scalars: dict[Instruction, Origin] = {}  # instructions that read, or were given, such a scalar

    def follow(self) -> None:
        executed, scalars, clean = self._trace.executed, self.scalars, self._clean
        for it in executed[self._followed :]:
            if it.op is ALLOCATE:
                buffer = it.params
                self._marks[buffer.memory][buffer.start : buffer.stop] = 1
                self._origins.pop(buffer.declaration, None)
                clean.clear()
                continue
            for access in it.reads:
                if access not in clean and access.memory.on_chip and self._is_marked(access):
                    self._spread(it)
                    break
            else:
                if it.op.leaves_gaps or it in scalars:
                    self._spread(it)
                    continue
                for access in it.writes:
                    if access not in clean and access.memory.on_chip and self._is_marked(access):
                        self._mark(access, False)
                        self._origins[access.buffer.declaration].pop((access.start, access.stop), None)
        self._followed = len(executed)

    def _is_marked(self, access: Access) -> bool:
        if self._marks.first(access) >= 0:
            return True
        self._clean.add(access)
        return False

    def _spread(self, it: Instruction) -> None:
        self._clean.clear()
        tainted = (a for a in it.reads if a not in self._trace.strays and self._view(a).any())
        origin = self.scalars.get(it) or next((self._origin(it, access) for access in tainted), None)
        if not it.writes:
            if origin:
                self.scalars[it] = origin
            return
        result = it.writes[-1]
        if it.gm_access:  # GM has no marks: these stand in for them
            views = [self._view(access) for access in it.writes + it.reads]
            assert it.op.spread
            it.op.spread(it.params, *views)
        else:
            it.execute(self._views)
        if it in self.scalars and result.memory.on_chip:
            self._mark(result, True)
        for scratch in it.writes[:-1]:
            self._origins[scratch.buffer.declaration][scratch.start, scratch.stop] = None
        if result.memory.on_chip:
            known = self._origins[result.buffer.declaration]
            known.pop((result.start, result.stop), None)
            if origin and self._view(result).any():
                known[result.start, result.stop] = origin
        elif origin and (count := 1 if it in self.scalars else int(np.count_nonzero(views[0]))):
            key = (it.source.place, origin.instruction.source.place)
            self._report.add(Say, key, self._trace, partial(self._explain, it, count, origin))

    def _view(self, access: Access) -> Array:
        return self._views[access] if access.memory.on_chip else np.zeros(access.shape, access.dtype.bits)

    def _mark(self, access: Access, unwritten: bool) -> None:
        mark(view := self._view(access), unwritten)
        if access.is_gathered:
            access.write_back(self._marks[access.memory], view)

    def _origin(self, reader: Instruction, access: Access) -> Origin:
        known = self._origins[access.buffer.declaration]
        if origin := known.get((access.start, access.stop)):
            return origin
        marked = access.start + access.pattern.offsets[self._view(access) != 0]
        start, stop = int(marked.min()), int(marked.max()) + access.dtype.size_bytes
        earlier = [origin for (low, high), origin in known.items() if low <= start < high][-1:]
        return (earlier and earlier[0]) or Origin(
            reader, access, Region.of(access, start, stop), bool(earlier)
        )

    def _explain(self, store: Instruction, count: int, origin: Origin) -> Evidence:
        trace, result, buffer = self._trace, store.writes[-1], origin.access.buffer
        if origin.instruction.pipe is FIX:
            mend = Say.FIXPIPE_SIZES
        elif buffer.memory.on_cube:
            mend = Say.FIRST_K_STEP if buffer.memory.name == "L0C" else Say.TAIL_SIZES
        elif origin.region.stop - origin.region.start < origin.access.size_bytes:
            mend = Say.SAME_COUNT
        else:
            mend = Say.LOAD_FIRST
        why = (
            Say.SCRATCH
            if origin.was_scratch
            else Say.NOTHING_WROTE
            if origin.instruction is store
            else Say.READ_EARLY
        )
        said = Say.GARBAGE(
            store=mention(trace, store),
            array=result.buffer.declaration.name,
            count=count,
            total=result.size_bytes // result.dtype.size_bytes,
            why=why(name=origin.access.name, region=origin.region, reader=mention(trace, origin.instruction)),
            mend=[]
            if origin.was_scratch
            else [mend(name=origin.access.name), buffer.declaration.owner and Say.STARTS_UNWRITTEN()],
        )
        return Evidence(said, tuple(dict.fromkeys((origin.instruction, store))), origin.region)
