"""What the cores of one launch share."""

from collections.abc import Hashable

from vtlib.emulator.arrays import GlobalMemory
from vtlib.emulator.checks.unwritten import GmMarks
from vtlib.emulator.findings import Report
from vtlib.emulator.memory import on_chip_memories
from vtlib.emulator.meter import Meter
from vtlib.emulator.settings import Settings
from vtlib.emulator.signals import Signals
from vtlib.emulator.source import FrontEnd
from vtlib.emulator.turns import Turns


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
        self.gm_marks = GmMarks(gm.declarations.values())
        self.names: dict[Hashable, str] = {}  # of tensors, which are slow to find
