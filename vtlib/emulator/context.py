"""What the cores of one launch share."""

from collections import defaultdict, deque
from collections.abc import Hashable
from typing import Any

from .arrays import GlobalMemory
from .checks.unwritten import GmMarks
from .findings import Report
from .meter import Meter
from .settings import Settings
from .signals import Signals
from .trace import FrontEnd, on_chip_memories
from .turns import Turns

STAGING_BYTES = 256 << 10  # for each vector core, through which a Matmul sends to UB
_MOST_STAGED = 2048


class Context:
    def __init__(self, front: FrontEnd, gm: GlobalMemory, settings: Settings, meter: Meter) -> None:
        self.front = front
        self.gm = gm
        self.settings = settings
        self.meter = meter
        self.traces = tuple(settings.new_traces())
        self.report = Report(self.traces)
        self.signals = Signals(self.traces)
        self.turns = Turns(self.signals, settings.chip, self.report)
        self.memories = on_chip_memories(settings.chip)
        self.requests: defaultdict[int, deque[Any]] = defaultdict(deque)  # to a Cube core, by who asks
        if self.traces[0].is_mixed:
            self.system_workspace = gm.add_workspace(min(len(self.traces), _MOST_STAGED) * STAGING_BYTES)
        self.gm_marks = GmMarks(gm.declarations.values())
        self.names: dict[Hashable, str] = {}  # of tensors, which are slow to find
