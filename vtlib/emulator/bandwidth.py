"""HBM and L2: two queues, first come first served, that the copies of all cores share."""

from collections.abc import Sequence

from vtlib.emulator.access import Access
from vtlib.emulator.memory import Memory
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware import Chip
from vtlib.hardware.pipes import MTE2


class Bandwidth:
    def __init__(self, traces: Sequence[CoreTrace], chip: Chip) -> None:
        rates = chip.rates
        self._hbm_rate, self._l2_rate = rates.hbm_gb_s.value, rates.l2_gb_s.value
        self._burst_bytes, self._l2_bytes = rates.burst_bytes.value, chip.l2_bytes
        # Stores mostly stay in L2 when loads do not crowd them out.
        self._store_share = 1 - _bypassing_share(traces) * (1 - rates.bypass_store_share.value)
        self._hbm_free_ns = self._l2_free_ns = 0.0
        self._touched: dict[tuple[Memory, int, int], int] = {}  # the footprint when each was last copied
        self.hbm_ns = self.l2_ns = 0.0  # the time for which each is busy
        self.footprint_bytes = 0  # stored, or loaded from HBM
        self.copies = self.copied_bytes = 0

    def book(self, gm: Access, is_load: bool, starts_burst: bool, ready_ns: float) -> float:
        """Queue one copy's bytes, and return when they are through."""
        size = gm.pattern.traffic_bytes
        self.copies += 1
        self.copied_bytes += size
        bypasses = gm.buffer.bypass_l2
        if not bypasses:
            # L2 holds bytes that were copied before, until an L2-full of others has come.
            key = (gm.memory, gm.start, gm.stop)
            then = self._touched.get(key)
            self._touched[key] = self.footprint_bytes
            if then is not None and is_load and self.footprint_bytes - then < self._l2_bytes:
                self.l2_ns += size / self._l2_rate
                self._l2_free_ns = max(self._l2_free_ns, ready_ns) + size / self._l2_rate
                return self._l2_free_ns
        self.footprint_bytes += size
        service_ns = (size + self._burst_bytes if starts_burst else size) / self._hbm_rate
        if not is_load and not bypasses:
            service_ns *= self._store_share
        self.hbm_ns += service_ns
        self._hbm_free_ns = (self._hbm_free_ns if self._hbm_free_ns > ready_ns else ready_ns) + service_ns
        return self._hbm_free_ns


def _bypassing_share(traces: Sequence[CoreTrace]) -> float:
    loads = [it.reads[0] for trace in traces for it in trace.by_pipe[MTE2] if it.reads]
    bypassing_bytes = sum([access.size_bytes for access in loads if access.buffer.bypass_l2])
    return bypassing_bytes / sum(access.size_bytes for access in loads) if bypassing_bytes else 0.0
