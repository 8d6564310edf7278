"""What each copy to or from GM takes of HBM and of L2."""

from collections import Counter
from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vtlib.hardware import MTE2, ceil_div
from vtlib.hardware.sizes import GM_LINE_BYTES

from ..trace import Access, Array, CoreTrace, Declaration, Instruction, Overrun, Pattern
from .l2 import L2
from .totals import Timing


class Lines(NamedTuple):
    """How a copy's rows lie in GM. Each array is taken to start on a line."""

    touched: int  # the 512 B lines that each row touches, summed
    split: float  # those beyond what the rows need, where a short row's counts for less
    pieces: int | Array  # what L2 must hold, as `L2.touch` takes it
    piece_count: int


@lru_cache(maxsize=4096)
def lines_of(pattern: Pattern, offset: int, fill_bytes: int) -> Lines:
    starts, stops = np.array(pattern.runs).T + offset
    sizes = stops - starts
    touched = (stops - 1) // GM_LINE_BYTES - starts // GM_LINE_BYTES + 1
    split = (touched - ceil_div(sizes, GM_LINE_BYTES)) * np.minimum(sizes / GM_LINE_BYTES, 1)
    firsts = starts // fill_bytes
    ends = ceil_div(stops, fill_bytes)
    pieces: int | Array = int(ends[-1] - firsts[0])
    if (firsts[1:] > ends[:-1]).any():
        grid = np.add.outer(firsts, np.arange((ends - firsts).max()))
        pieces = np.unique(grid[grid < ends[:, None]]) - firsts[0]
    count = pieces if isinstance(pieces, int) else len(pieces)
    return Lines(int(touched.sum()), float(split.sum()), pieces, count)


class Bandwidth:
    """`load` and `store` queue one copy. They give when its pipe is free, and what it adds to its latency."""

    def __init__(self, timing: Timing) -> None:
        self._timing = timing
        self._rates = rates = timing.chip.rates
        self._cache = L2(timing.chip)
        l2_fulls = _cached_bytes(timing) / timing.chip.l2_bytes
        self._cold_share = rates.lost(l2_fulls) if timing.is_warm else 1.0  # of what is first loaded
        self._store_share = self._cold_share if timing.is_warm else rates.spilled(l2_fulls)
        loads = [(load, trace) for trace in timing.traces for load in trace.by_pipe[MTE2] if load.reads]
        self.starts_cold = bool(loads) and not timing.is_warm
        self._readers = Counter(self._fetch(load, trace) for load, trace in loads)
        self._fetched: dict[Hashable, tuple[float, float]] = {}  # what the first reader missed; its arrival
        self._lines_free_ns: dict[Hashable, float] = {}

    def load(
        self, copy: Instruction, trace: CoreTrace, starts_burst: bool, ready_ns: float
    ) -> tuple[float, float]:
        timing = self._timing
        gm = copy.reads[0]
        size = gm.pattern.traffic_bytes
        lines, split_bytes = self._count(gm)
        if _bypasses(gm):
            timing.footprint_bytes += size
            missed = 1.0
            hbm_bytes = size + split_bytes
        else:
            absent = self._bring_in(gm, lines)
            missed = self._cold_share * absent / lines.piece_count
            hbm_bytes = absent and self._cold_share * (absent * self._cache.fill_bytes + split_bytes)
        arrival_ns = ready_ns
        if hbm_bytes:
            burst_bytes = starts_burst * missed * self._rates.burst_bytes.value
            arrival_ns = timing.hbm.serve(hbm_bytes + burst_bytes, ready_ns)
        through_ns = (
            timing.l2.serve((size + split_bytes) * (1 - missed), ready_ns) if missed < 1 else ready_ns
        )

        fetch = self._fetch(copy, trace)
        own = timing.chip.cube_rates if trace.is_cube else self._rates
        held_ns = lines.touched * own.miss_ns.value
        if (readers := self._readers[fetch]) > 1:
            queueing_ns = readers * size / own.shared_gb_s.value
            if not _bypasses(gm):  # the others wait for the lines that the first has asked for
                outcome = (missed, arrival_ns)
                missed, arrival_ns = max(self._fetched.setdefault(fetch, outcome), outcome)
                queueing_ns *= min(1, self._rates.queued_readers.value / readers)
            held_ns = max(held_ns / readers, queueing_ns)
        late_ns = self._wait_for_line(gm, lines, self._rates.line_load_ns.value, ready_ns)
        if not trace.is_cube:
            late_ns += missed * self._rates.hbm_latency_ns.value
        return max(arrival_ns, through_ns, ready_ns + missed * held_ns), late_ns

    def store(
        self, copy: Instruction, trace: CoreTrace, starts_burst: bool, ready_ns: float
    ) -> tuple[float, float]:
        """It stays in L2, unless the launch's data are too many for that."""
        gm = copy.writes[0]
        lines, split_bytes = self._count(gm)
        size = gm.pattern.traffic_bytes + split_bytes
        spilled = 1.0
        if not _bypasses(gm):
            self._bring_in(gm, lines)
            spilled = self._store_share
        through_ns = self._timing.l2.serve(size * (1 - spilled), ready_ns) if spilled < 1 else ready_ns
        if spilled:
            hbm_bytes = spilled * (size + starts_burst * self._rates.burst_bytes.value)
            written_ns = self._timing.hbm.serve(hbm_bytes * self._rates.write_cost.value, ready_ns)
            through_ns = max(through_ns, written_ns)
        return through_ns, self._wait_for_line(gm, lines, self._rates.line_store_ns.value, ready_ns)

    def _wait_for_line(self, gm: Access, lines: Lines, turn_ns: float, ready_ns: float) -> float:
        """Copies that lie within one line take turns at it."""
        if lines.touched > 1:
            return 0
        line = gm.memory, gm.start // GM_LINE_BYTES
        start_ns = max(ready_ns, self._lines_free_ns.get(line, 0))
        self._lines_free_ns[line] = start_ns + turn_ns
        return start_ns - ready_ns

    def _fetch(self, load: Instruction, trace: CoreTrace) -> Hashable:
        """The cores of a wave read together where their nth loads have one address."""
        gm = load.reads[0]
        return trace.block // self._timing.physical_cores, load.number, gm.memory, gm.start

    def _count(self, gm: Access) -> tuple[Lines, float]:
        """Also the bytes that it loses by splitting lines."""
        lines = lines_of(gm.pattern, gm.start % GM_LINE_BYTES, self._cache.fill_bytes)
        split_bytes = lines.split * self._rates.split_bytes.value
        self._timing.copies += 1
        self._timing.copied_bytes += gm.pattern.traffic_bytes
        self._timing.split_bytes += split_bytes
        return lines, split_bytes

    def _bring_in(self, gm: Access, lines: Lines) -> int:
        absent = self._cache.touch(gm, lines.pieces)
        self._timing.footprint_bytes += absent * self._cache.fill_bytes
        return absent


def _bypasses(gm: Access) -> bool:
    return gm.buffer.bypass_l2 or type(gm) is Overrun


def _cached_bytes(timing: Timing) -> int:
    """The launch's data that pass through L2. No array counts for more than its size."""
    copied: Counter[Declaration] = Counter()
    for trace in timing.traces:
        for gm in trace.gm_copies:
            if not gm.buffer.bypass_l2:
                copied[gm.buffer.declaration] += gm.size_bytes
    return sum(min(array.size_bytes, size_bytes) for array, size_bytes in copied.items())
