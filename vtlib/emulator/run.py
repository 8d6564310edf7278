"""The result of one launch."""

import json
import math
import random
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import numpy as np

from vtlib.emulator.arrays import Arrays, GlobalMemory
from vtlib.emulator.checks.speed import overlap
from vtlib.emulator.chrome import trace_events
from vtlib.emulator.findings import Finding
from vtlib.emulator.memory import Contents
from vtlib.emulator.replay import shuffled_launch
from vtlib.emulator.timing import Timing
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware import Chip, Pipe, whole_number
from vtlib.messages.refusals import Launching


@dataclass(frozen=True, eq=False)
class Run:
    """One trace, with its findings and its modelled times. Nothing in it was measured on a chip."""

    name: str
    chip: Chip
    values: bool
    traces: tuple[CoreTrace, ...]  # one for each launched core
    findings: tuple[Finding, ...]
    timing: Timing
    gm: GlobalMemory = field(repr=False)

    @property
    def ok(self) -> bool:
        """No error. There may be warnings and advice."""
        return all(finding.severity != "error" for finding in self.findings)

    @property
    def cores(self) -> int:
        """The blocks that were launched. In a mixed launch, each is several cores."""
        return self.traces[-1].block + 1

    @property
    def halted(self) -> bool:
        """Whether a fault or a deadlock stopped some core early."""
        return any(trace.halted for trace in self.traces)

    @property
    def instruction_count(self) -> int:
        return sum(len(trace.program) for trace in self.traces)

    @property
    def duration_us(self) -> float:
        """From the launch to the end of the last core; infinite if one never ends."""
        return math.inf if self.halted else self.timing.duration_ns / 1000

    @property
    def busy_us(self) -> dict[str, float]:
        """Each pipe's busy time, averaged over the cores in use. A copy is busy while it queues for HBM."""
        totals = map(sum, zip(*self.timing.busy_ns, strict=True))
        return {
            pipe.name: ns / 1000 / self.timing.physical_cores for pipe, ns in zip(Pipe, totals, strict=True)
        }

    @property
    def overlap(self) -> float:
        """On the core that ends last: 0 if its pipes take turns, 1 if all hide behind the busiest."""
        last = max(self.traces, key=lambda trace: trace.end_ns)
        return overlap(last, self.timing.busy_ns[last.index])

    @property
    def bottleneck(self) -> str:
        """`"launch"`, `"HBM"`, `"L2"`, or the name of the busiest pipe."""
        launch_ns = self.traces[0].start_ns
        working_ns = self.timing.duration_ns - launch_ns
        if working_ns < launch_ns:
            return "launch"
        shared_ns, shared = max((self.timing.hbm_ns, "HBM"), (self.timing.l2_ns, "L2"))
        busy_us = self.busy_us
        return shared if shared_ns > 0.85 * working_ns else max(busy_us, key=busy_us.__getitem__)

    @property
    def caveat(self) -> str:
        """Why the duration only ranks designs; empty where published measurements support it."""
        timing = self.timing
        reasons = {
            "under 10 us": self.duration_us < 10,
            f"no {self.chip.name} was measured": not self.chip.measured,
            "between one core and all": 1 < timing.physical_cores < timing.chip_cores,
            "the data fits in L2": timing.footprint_bytes < self.chip.l2_bytes,
            "copies under 8 KiB": timing.copied_bytes < 0.95 * 8192 * timing.copies,
        }
        return next((f"ranks designs only: {reason}" for reason, holds in reasons.items() if holds), "")

    def replay(self, seed: int = 0) -> Arrays:
        """New arrays, as another order that the flags allow would leave them. The kernel is not run again."""
        if not self.values:
            raise ValueError(Launching.NO_REPLAY())
        rng = random.Random(whole_number("seed", seed, least=0))
        gm = self.gm.copy_at_launch()
        contents = [Contents(gm) for _ in self.traces]
        with np.errstate(all="ignore"):
            for it in shuffled_launch(self.traces, rng):
                it.execute(contents[it.core])
        return self.gm.arrays_in(gm)

    def save_trace(self, path: str | PathLike[str]) -> None:
        """Write Chrome trace events, for Perfetto: a track for each core and pipe, with source lines."""
        with Path(path).open("w", encoding="utf-8") as file:
            file.write('{"displayTimeUnit": "ns", "traceEvents": [')
            for index, event in enumerate(trace_events(self.traces, self.findings)):
                file.write(f"{',' * bool(index)}\n{json.dumps(event)}")
            file.write("\n]}\n")

    def __repr__(self) -> str:
        counts = {word: sum(it.severity == word for it in self.findings) for word in ("error", "warning")}
        verdict = ", ".join(f"{n} {word}{'s' * (n > 1)}" for word, n in counts.items() if n) or "ok"
        head = f"{self.name} on {self.cores} core{'s' * (self.cores > 1)} of a {self.chip.name}: {verdict}"
        if self.halted:
            time = "it did not finish"
        else:
            support = self.caveat or "like the measured runs"
            time = f"{self.duration_us:.2f} us modelled ({support}); bottleneck: {self.bottleneck}"
        return "\n\n".join([f"{head}\n{time}", *map(repr, self.findings)])


class KernelError(RuntimeError):
    """A direct launch met an error finding. `.run` has the whole run."""

    def __init__(self, run: Run) -> None:
        super().__init__(repr(run))
        self.run = run
