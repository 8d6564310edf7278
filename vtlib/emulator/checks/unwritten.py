"""Follows bytes that were never written through every operation, and reports those that reach GM."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

import numpy as np

from vtlib.emulator.findings import Evidence, Region, Report, mention
from vtlib.emulator.memory import Access, Array, Declaration, Memory
from vtlib.emulator.trace import ALLOCATE, CoreTrace, Instruction

# Each byte has a mark, 1 where it is unwritten. An element's marks are read as one unsigned integer.
_MARK_TYPES = {size: np.dtype(f"u{size}") for size in (1, 2, 4)}


def mark(marks: Array, unwritten: Array | bool) -> None:
    """Set or clear all the marks of each element."""
    marks[...] = np.multiply(unwritten, 0x01010101 >> 8 * (4 - marks.itemsize), dtype=marks.dtype)


@dataclass(frozen=True)
class Origin:
    """The first read of bytes that nothing had written."""

    instruction: Instruction
    access: Access
    region: Region
    was_scratch: bool


class _Marks(dict[Memory, bytearray]):
    def __missing__(self, memory: Memory) -> bytearray:
        marks = self[memory] = bytearray(b"\1") * memory.size_bytes
        return marks


class Unwritten:
    """Reads one core's trace as far as it has run; `get_value` needs the answer before the kernel ends."""

    def __init__(self, trace: CoreTrace, report: Report) -> None:
        self._trace, self._report = trace, report
        self._marks = _Marks()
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
                stop = min(buffer.stop, buffer.memory.size_bytes)
                self._marks[buffer.memory][buffer.start : stop] = b"\1" * (stop - buffer.start)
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
                        self._view(access)[...] = 0
                        self._origins[access.buffer.declaration].pop((access.start, access.stop), None)
        self._followed = len(executed)

    def _is_marked(self, access: Access) -> bool:
        if self._marks[access.memory].find(1, access.start, access.stop) >= 0:
            return True
        self._clean.add(access)
        return False

    def _spread(self, it: Instruction) -> None:
        assert it.op.spread
        self._clean.clear()
        writes, reads = (
            [self._view(access) for access in it.writes],
            [self._view(access) for access in it.reads],
        )
        tainted = (access for access, view in zip(it.reads, reads, strict=True) if view.any())
        tainted = (access for access in tainted if access not in self._trace.strays)
        origin = self.scalars.get(it) or next((self._origin(it, access) for access in tainted), None)
        if not it.writes:
            if origin:
                self.scalars[it] = origin
            return
        it.op.spread(it.params, *writes, *reads)
        if it in self.scalars:
            mark(writes[-1], True)
        result = it.writes[-1]
        for scratch in it.writes[:-1]:
            self._origins[scratch.buffer.declaration][scratch.start, scratch.stop] = None
        if origin is None or not writes[-1].any():
            self._origins[result.buffer.declaration].pop((result.start, result.stop), None)
        elif result.memory.on_chip:
            self._origins[result.buffer.declaration][result.start, result.stop] = origin
        else:
            key = (it.source, origin.instruction.source)
            explain = partial(self._explain, it, int(np.count_nonzero(writes[-1])), origin)
            self._report.add("uninitialized", key, self._trace, explain)

    def _view(self, access: Access) -> Array:
        dtype = _MARK_TYPES[access.dtype.size_bytes]
        if access.memory.on_chip:
            return access.view(np.frombuffer(self._marks[access.memory], np.uint8), dtype)
        return np.zeros(access.shape, dtype)

    def _origin(self, reader: Instruction, access: Access) -> Origin:
        marks = self._marks[access.memory]
        start, stop = marks.find(1, access.start, access.stop), marks.rfind(1, access.start, access.stop) + 1
        known = self._origins[access.buffer.declaration]
        if origin := known.get((access.start, access.stop)):
            return origin
        earlier = [origin for (low, high), origin in known.items() if low <= start < high][-1:]
        return (earlier and earlier[0]) or Origin(
            reader, access, Region.of(access, start, stop), bool(earlier)
        )

    def _explain(self, store: Instruction, count: int, origin: Origin) -> Evidence:
        trace, result, buffer = self._trace, store.writes[-1], origin.access.buffer
        total = result.size_bytes // result.dtype.size_bytes
        text = (
            f"{mention(trace, store)} sends garbage to {result.buffer.declaration.name}, in {count} of its {total} "
            f"elements. It comes from {origin.access.name} ({origin.region}), which "
        )
        if origin.was_scratch:
            text += (
                "a reduction has used as its scratch, and so spoiled. Give it a tensor of its own for that."
            )
            return Evidence(text, tuple(dict.fromkeys((origin.instruction, store))), origin.region)
        if origin.instruction is store:
            text += "nothing has written."
        else:
            text += f"{mention(trace, origin.instruction)} read when nothing had written there."
        if origin.instruction.op.name == "fixpipe":
            text += " Give fixpipe the m and n of the mmad."
        elif buffer.memory.name == "L0C":
            text += " The first K step needs cmatrix_init_val=True."
        elif buffer.memory.name != "UB":
            text += " Give load_data and mmad the sizes that were loaded: a tail is shorter."
        elif origin.region.stop - origin.region.start < origin.access.size_bytes:
            text += " Use the same count to write, compute and store, or fill the rest first with duplicate."
        else:
            text += f" Load or compute {origin.access.name} first, and check for swapped operands: dst comes first."
        if buffer.declaration.owner:
            text += " A buffer starts unwritten, and so does each tensor from alloc_tensor."
        return Evidence(text, tuple(dict.fromkeys((origin.instruction, store))), origin.region)
