"""HBM and L2: two queues, first come first served, that the copies of all cores share."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vtlib.emulator.access import Access, Overrun, Pattern
from vtlib.emulator.instruction import Instruction
from vtlib.emulator.l2 import L2
from vtlib.emulator.memory import Array, Declaration
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware import Chip, ceil_div
from vtlib.hardware.pipes import MTE2
from vtlib.hardware.sizes import GM_LINE_BYTES


class Lines(NamedTuple):
    """How a copy's rows lie in GM. Each array is taken to start on a line."""

    touched: int  # the 512 B lines that each row touches, summed
    split: float  # those beyond what the rows need, where a short row's counts for less
    pieces: int | Array  # what L2 must hold, as `L2.touch` takes it
    piece_count: int


@lru_cache(maxsize=4096)
def lines_of(pattern: Pattern, offset: int, fill_bytes: int) -> Lines:
    starts, stops = np.array(pattern.runs).T + offset
    touched, sizes = (stops - 1) // GM_LINE_BYTES - starts // GM_LINE_BYTES + 1, stops - starts
    split = (touched - ceil_div(sizes, GM_LINE_BYTES)) * np.minimum(sizes / GM_LINE_BYTES, 1)
    firsts, ends = starts // fill_bytes, ceil_div(stops, fill_bytes)
    pieces: int | Array = int(ends[-1] - firsts[0])
    if (firsts[1:] > ends[:-1]).any():
        grid = np.add.outer(firsts, np.arange((ends - firsts).max()))
        pieces = np.unique(grid[grid < ends[:, None]]) - firsts[0]
    count = pieces if isinstance(pieces, int) else len(pieces)
    return Lines(int(touched.sum()), float(split.sum()), pieces, count)


class _Queue:
    def __init__(self, gb_s: float) -> None:
        self._gb_s = gb_s
        self._free_ns = self.busy_ns = 0.0

    def serve(self, size_bytes: float, ready_ns: float) -> float:
        """Gives when those bytes are through."""
        service_ns = size_bytes / self._gb_s
        self.busy_ns += service_ns
        self._free_ns = max(self._free_ns, ready_ns) + service_ns
        return self._free_ns


class Bandwidth:
    """`load` and `store` queue one copy's bytes, and return when they are through."""

    def __init__(self, traces: Sequence[CoreTrace], chip: Chip, cores: int, warm: bool) -> None:
        self._chip, self._cores, rates = chip, cores, chip.rates
        self.hbm = _Queue(rates.hbm_gb_s.value)
        self.l2 = _Queue(rates.l2_gb_s.value)
        self._burst_bytes, self._split_bytes = rates.burst_bytes.value, rates.split_bytes.value
        l2_fulls = _cached_bytes(traces) / chip.l2_bytes
        self._cold_share = rates.lost(l2_fulls) if warm else 1.0  # of what is loaded for the first time
        self._store_share = self._cold_share if warm else rates.spilled(l2_fulls)
        # Cores read together where their nth loads have one address.
        self._readers = Counter(
            (trace.block // cores, copy.number, copy.reads[0].memory, copy.reads[0].start)
            for trace in traces
            for copy in trace.by_pipe[MTE2]
            if copy.reads
        )
        self.inputs = len({memory for _, _, memory, _ in self._readers})
        self._fetches: dict[Hashable, tuple[float, float]] = {}  # what the first of them missed; its arrival
        self.cache = L2(chip)
        self.copies = self.copied_bytes = self.bypassed_bytes = 0
        self.split_bytes = 0.0

    def load(self, copy: Instruction, trace: CoreTrace, starts_burst: bool, ready_ns: float) -> float:
        gm = copy.reads[0]
        lines, size, split_bytes = self._count(gm)
        bypasses = gm.buffer.bypass_l2 or type(gm) is Overrun
        if bypasses:
            self.bypassed_bytes += size
            missed, hbm_bytes = 1.0, size + split_bytes
        else:
            absent = self.cache.touch(gm, lines.pieces)
            missed = self._cold_share * absent / lines.piece_count
            hbm_bytes = absent and self._cold_share * (absent * self.cache.fill_bytes + split_bytes)
        arrival_ns = ready_ns
        if hbm_bytes:
            arrival_ns = self.hbm.serve(hbm_bytes + starts_burst * missed * self._burst_bytes, ready_ns)
        through_ns = self.l2.serve((size + split_bytes) * (1 - missed), ready_ns) if missed < 1 else ready_ns

        key = (trace.block // self._cores, copy.number, gm.memory, gm.start)
        own = self._chip.cube_rates if trace.is_cube else self._chip.rates
        held_ns = lines.touched * own.miss_ns.value
        if (readers := self._readers[key]) > 1:
            queueing_ns = readers * size / own.shared_gb_s.value
            if not bypasses:  # the others wait for the lines that the first has asked for
                missed, arrival_ns = max(
                    self._fetches.setdefault(key, (missed, arrival_ns)), (missed, arrival_ns)
                )
                queueing_ns *= min(1, self._chip.rates.queued_readers.value / readers)
            held_ns = max(held_ns / readers, queueing_ns)
        return max(arrival_ns, through_ns, ready_ns + missed * held_ns)

    def store(self, copy: Instruction, trace: CoreTrace, starts_burst: bool, ready_ns: float) -> float:
        """It stays in L2, unless the launch's data are too many for that."""
        gm = copy.writes[0]
        lines, size, split_bytes = self._count(gm)
        spilled = 1.0
        if not (gm.buffer.bypass_l2 or type(gm) is Overrun):
            self.cache.touch(gm, lines.pieces)
            spilled = self._store_share
        through_ns = (
            self.l2.serve((size + split_bytes) * (1 - spilled), ready_ns) if spilled < 1 else ready_ns
        )
        if not spilled:
            return through_ns
        hbm_bytes = spilled * (size + split_bytes + starts_burst * self._burst_bytes)
        hbm_bytes *= self._chip.rates.write_cost.value
        return max(through_ns, self.hbm.serve(hbm_bytes, ready_ns))

    def _count(self, gm: Access) -> tuple[Lines, int, float]:
        lines = lines_of(gm.pattern, gm.start % GM_LINE_BYTES, self.cache.fill_bytes)
        size, split_bytes = gm.pattern.traffic_bytes, lines.split * self._split_bytes
        self.copies += 1
        self.copied_bytes += size
        self.split_bytes += split_bytes
        return lines, size, split_bytes


def _cached_bytes(traces: Sequence[CoreTrace]) -> int:
    """The launch's data that pass through L2. No array counts for more than its size."""
    copied: Counter[Declaration] = Counter()
    for trace in traces:
        for gm in trace.gm_copies:
            if not gm.buffer.bypass_l2:
                copied[gm.buffer.declaration] += gm.size_bytes
    return sum(min(array.size_bytes, size_bytes) for array, size_bytes in copied.items())
