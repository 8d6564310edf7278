"""What a timed run comes to. Each instruction has its own `start_ns` and `end_ns`."""

from collections.abc import Sequence
from typing import NamedTuple

from vtlib.hardware import Chip, Pipe
from vtlib.messages import N_

from ..trace import CoreTrace, Instruction


class Queue:
    """HBM or L2, which the copies of all cores share, first come first served."""

    def __init__(self, gb_s: float) -> None:
        self._gb_s = gb_s
        self._free_ns = 0.0
        self.busy_ns = 0.0

    def serve(self, size_bytes: float, ready_ns: float) -> float:
        """Gives when those bytes are through."""
        service_ns = size_bytes / self._gb_s
        self.busy_ns += service_ns
        self._free_ns = max(self._free_ns, ready_ns) + service_ns
        return self._free_ns


class KindOfCore(NamedTuple):
    """The Cube cores of a launch, or its vector cores. Times are the means of the physical ones."""

    is_cube: bool
    working_us: float
    busy_us: dict[Pipe, float]
    total_ns: float


class Timing:
    """The scheduler fills it in."""

    last: CoreTrace  # the core that ends last
    duration_ns: float  # launch included
    launch_ns: float
    footprint_bytes = 0  # stored, or loaded from HBM
    copies = 0
    copied_bytes = 0
    split_bytes = 0.0  # lost by rows that touch more 512 B lines than they need

    def __init__(self, traces: Sequence[CoreTrace], chip: Chip, is_warm: bool) -> None:
        self.traces = traces
        self.chip = chip
        self.is_warm = is_warm  # L2 held the data at the launch, as far as it fits
        self.on_cube = any(trace.is_cube for trace in traces)
        self.blocks = traces[-1].block + 1
        self.chip_cores = chip.cube_cores if self.on_cube else chip.vector_cores
        self.physical_cores = min(self.blocks, self.chip_cores)  # more blocks than these go in waves
        self.busy_ns = [[0.0] * len(Pipe) for _ in traces]  # by launched core, then by pipe
        self.held: dict[Instruction, Instruction] = {}  # by the reduction that was issued before each
        self.hbm = Queue(chip.rates.hbm_gb_s.value)
        self.l2 = Queue(chip.rates.l2_gb_s.value)

    @property
    def working_ns(self) -> float:
        return self.duration_ns - self.launch_ns

    @property
    def slack_ns(self) -> float:
        """The most that a tiling could win: none gets the same bytes through faster than HBM and L2 take them."""
        return self.working_ns - max(self.hbm.busy_ns, self.l2.busy_ns)

    @property
    def overlap(self) -> float:
        """Of the time that could hide behind the last core's busiest pipe, the share that does."""
        busy_ns = self.busy_ns[self.last.index]
        hideable_ns = sum(busy_ns) - max(busy_ns)
        hidden_ns = sum(busy_ns) - self.last.working_ns
        return min(1.0, max(0.0, round(hidden_ns / hideable_ns, 9))) if hideable_ns else 0.0

    @property
    def kinds(self) -> list[KindOfCore]:
        kinds = []
        for is_cube in (True, False):
            if own := [trace for trace in self.traces if bool(trace.is_cube) == is_cube]:
                share = 1 / 1000 / self.physical_cores / own[0].alike_in_block
                busy_us = {
                    pipe: share * sum(self.busy_ns[trace.index][pipe] for trace in own) for pipe in Pipe
                }
                total_ns = sum(trace.working_ns for trace in own)
                kinds.append(KindOfCore(is_cube, share * total_ns, busy_us, total_ns))
        return kinds

    @property
    def busy_us(self) -> dict[str, float]:
        """Of two kinds of core, the busier counts."""
        kinds = self.kinds
        return {pipe.name: max(kind.busy_us[pipe] for kind in kinds) for pipe in Pipe}

    @property
    def bottleneck(self) -> str:
        if self.working_ns < self.launch_ns:
            return N_("launch")
        if self.slack_ns < 0.15 * self.working_ns:
            return "HBM" if self.hbm.busy_ns > self.l2.busy_ns else "L2"
        busy_us = self.busy_us
        return max(busy_us, key=busy_us.__getitem__)
