"""The result of one launch."""

import json
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from vtlib.hardware import Chip, whole_number
from vtlib.hardware.caveats import caveat
from vtlib.messages import tr, trn

from .arrays import Arrays, GlobalMemory
from .chrome import trace_events
from .findings import Finding
from .replay import shuffled_launch
from .timing.advice import advise
from .timing.caveats import gaps
from .timing.lines import ByLine, by_line
from .timing.profile import Profile, profile_of
from .timing.scheduler import Scheduler
from .timing.totals import Timing
from .trace import Contents, CoreTrace, Views, collector_paused


@dataclass(frozen=True, eq=False)
class Run:
    """One trace, with its findings and its modelled times. Nothing in it was measured on a chip.

    It is timed when a time or a piece of advice is first asked for.
    """

    name: str
    chip: Chip
    values: bool
    l2: str
    untimed: tuple[CoreTrace, ...]  # `traces`, for a reader that needs no times
    checked: tuple[Finding, ...]  # all but the advice on speed, waived or not
    gm: GlobalMemory
    tiling: Any = None  # what an operator's tiling function chose
    takes_waivers: bool = True

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self._standing(self.checked) if finding.severity == "error"]

    @property
    def ok(self) -> bool:
        """No error. There may be warnings and advice."""
        return not self.errors

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self._standing(self._advised)

    @property
    def waived(self) -> tuple[Finding, ...]:
        """Those that a comment on one of their lines accepts."""
        return tuple(finding for finding in self._advised if finding.is_waived and self.takes_waivers)

    def _standing(self, findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        return tuple(finding for finding in findings if not (finding.is_waived and self.takes_waivers))

    @cached_property
    def _advised(self) -> tuple[Finding, ...]:
        timing = self.timing  # a finding's instructions have their times
        return self.checked + advise(timing) if self.ok else self.checked

    @cached_property
    def timing(self) -> Timing:
        with collector_paused():
            return Scheduler(Timing(self.untimed, self.chip, self.l2 == "warm")).run()

    @property
    def traces(self) -> Sequence[CoreTrace]:
        """One for each launched core."""
        return self.timing.traces

    @property
    def cores(self) -> int:
        """The blocks that were launched. In a mixed launch, each is several cores."""
        return self.untimed[-1].block + 1

    @property
    def halted(self) -> bool:
        """Whether a fault or a deadlock stopped some core early."""
        return any(trace.halted for trace in self.untimed)

    @property
    def instruction_count(self) -> int:
        return sum(len(trace.program) for trace in self.untimed)

    @property
    def duration_us(self) -> float:
        """From the launch to the end of the last core; infinite if one never ends."""
        return math.inf if self.halted else self.timing.duration_ns / 1000

    @property
    def busy_us(self) -> dict[str, float]:
        """Each pipe's busy time, averaged over the cores in use. A copy is busy while it queues for HBM."""
        return self.timing.busy_us

    @property
    def overlap(self) -> float:
        """On the core that ends last: 0 if its pipes take turns, 1 if all hide behind the busiest."""
        return self.timing.overlap

    @property
    def bottleneck(self) -> str:
        """`"launch"`, `"HBM"`, `"L2"`, or the name of the busiest pipe."""
        return self.timing.bottleneck

    @property
    def caveat(self) -> str:
        """Why the duration only ranks designs; empty where published measurements support it."""
        return caveat(gaps(self.timing))

    @property
    def profile(self) -> Profile:
        """The modelled times, under the names that msprof gives the measured ones."""
        return profile_of(self.timing, self.duration_us)

    @cached_property
    def by_line(self) -> ByLine:
        """The source lines that give a pipe work, by their shares of the critical path."""
        return by_line(self.timing)

    def replay(self, seed: int = 0) -> Arrays:
        """New arrays, as another order that the flags allow would leave them. The kernel is not run again."""
        if not self.values:
            raise ValueError(tr("replay needs the data, and this run was made with values=False"))
        rng = random.Random(whole_number("seed", seed, least=0))
        gm = self.gm.copy_at_launch()
        views = [Views(Contents(gm)) for _ in self.untimed]
        with np.errstate(all="ignore"):
            for instruction in shuffled_launch(self.untimed, rng):
                instruction.execute(views[instruction.core])
        return self.gm.arrays_in(gm)

    def save_trace(self, path: str | PathLike[str]) -> None:
        """Write Chrome trace events, for Perfetto: a track for each core and pipe, with source lines."""
        with Path(path).open("w", encoding="utf-8") as file:
            file.write('{"displayTimeUnit": "ns", "traceEvents": [')
            for index, event in enumerate(trace_events(self.traces, self.findings)):
                file.write(",\n" if index else "\n")
                file.write(json.dumps(event))
            file.write("\n]}\n")

    @property
    def _verdict(self) -> str:
        severities = [finding.severity for finding in self.findings]
        counts = []
        if errors := severities.count("error"):
            counts.append(trn("{n} error", "{n} errors", errors))
        if warnings := severities.count("warning"):
            counts.append(trn("{n} warning", "{n} warnings", warnings))
        counts = counts or [tr("ok")]
        if self.waived:
            counts.append(tr("{n} waived", n=len(self.waived)))
        return tr(", ").join(counts)

    def __repr__(self) -> str:
        head = tr(
            "{run.name} on {cores} of a {run.chip.name}: {verdict}",
            run=self,
            cores=trn("{n} core", "{n} cores", self.cores),
            verdict=self._verdict,
        )
        if self.halted:
            time = tr("it did not finish")
        else:
            support = self.caveat or tr("like the measured runs")
            time = tr(
                "{run.duration_us:.2f} us modelled ({support}); bottleneck: {bottleneck}",
                run=self,
                bottleneck=tr(self.bottleneck),
                support=support,
            )
        return "\n\n".join([f"{head}\n{time}", *map(repr, self.findings)])


class KernelError(RuntimeError):
    """A direct launch met an error finding. `.run` has the whole run."""

    def __init__(self, run: Run) -> None:
        super().__init__(repr(run))
        self.run = run
