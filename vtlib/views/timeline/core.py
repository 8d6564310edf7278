"""One core of a run that is shown."""

from dataclasses import dataclass
from functools import cached_property

from vtlib.emulator import CoreTrace, Finding, Instruction, Run
from vtlib.emulator.bars import Bars
from vtlib.views.timeline.buffers import Slot, slots_of


@dataclass(eq=False)
class Core:
    run_name: str
    run: Run
    trace: CoreTrace
    findings: dict[int, Finding]  # of its run, by their numbers

    @cached_property
    def bars(self) -> Bars:
        return Bars(self.trace)

    @cached_property
    def slots(self) -> list[Slot]:
        return slots_of(self.trace)

    def blamed(self, finding: Finding) -> list[Instruction]:
        """The instructions of a finding that ran on this kind of core."""
        return [
            call for call in finding.instructions if self.run.traces[call.core].is_cube == self.trace.is_cube
        ]

    def awaited(self, call: Instruction) -> list[Instruction]:
        """On its own core; and of the other cores' signals, the last to come."""
        signals = [signal for signal in call.after if signal.core != call.core]
        return self.bars.awaited(call) + sorted(signals, key=lambda signal: signal.end_ns)[-1:]
