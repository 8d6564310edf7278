"""Advice on kernels that are right but slow. The time at stake is an estimate from the timed trace."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from vtlib.emulator.checks.banks import bank_advice
from vtlib.emulator.findings import Evidence, Region, Report
from vtlib.emulator.instruction import BARRIER, WAIT_FLAG, Instruction
from vtlib.emulator.memory import Declaration, Memory
from vtlib.emulator.moves import LOAD, STORE
from vtlib.emulator.timing import Timing
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware import Chip, Pipe
from vtlib.hardware.pipes import FIX, MTE2, MTE3, S
from vtlib.messages import Message
from vtlib.messages.findings import Imbalance, NoOverlap, SmallCopy, Summary

FULL_RATE_BYTES = 16 * 1024  # a copy reaches its full bandwidth from about here
SMALL_COPY_BYTES = 4 * 1024
WORTH_SAYING = 0.01  # of the duration


def overlap(trace: CoreTrace, busy_ns: Sequence[float]) -> float:
    """Of the time that could hide behind the busiest pipe, the share that does: 0 is serial, 1 is ideal."""
    hideable_ns = sum(busy_ns) - max(busy_ns)
    hidden_ns = sum(busy_ns) - (trace.end_ns - trace.start_ns)
    return min(1.0, max(0.0, round(hidden_ns / hideable_ns, 9))) if hideable_ns else 0.0


@dataclass
class Adviser:
    traces: Sequence[CoreTrace]
    chip: Chip
    timing: Timing
    report: Report

    def __post_init__(self) -> None:
        self.last = max(self.traces, key=lambda trace: trace.end_ns)
        self.copies = [it for pipe in (MTE2, MTE3, FIX) for it in self.last.by_pipe[pipe] if it.reads]
        self.working_ns = self.timing.duration_ns - self.traces[0].start_ns
        # No tiling gets the same bytes through faster than HBM takes them.
        self.slack_ns = self.working_ns - max(self.timing.hbm_ns, self.timing.l2_ns)

    def advise(self) -> None:
        if not self.last.is_mixed:  # there, the two kinds of core have other work, and wait for each other
            self._imbalance()
            self._no_overlap()
        self._small_copies()
        if advice := bank_advice(self.last, self.chip, WORTH_SAYING * self.timing.duration_ns):
            said, stake_ns, it = advice
            self._say(said, stake_ns, it, region=Region.of((it.writes + it.reads)[-1]))

    def _say(self, said: Message, stake_ns: float, *shown: Instruction, region: Region | None = None) -> None:
        stake_us, duration_us = stake_ns / 1000, self.timing.duration_ns / 1000
        if stake_us >= WORTH_SAYING * duration_us:
            whole = Summary.AT_STAKE(advice=said, stake=stake_us, duration=duration_us)
            self.report.add(
                type(said.code), None, self.last, lambda: Evidence(whole, shown, region, stake_us=stake_us)
            )

    def _imbalance(self) -> None:
        cores = self.timing.physical_cores
        moved = [0] * cores
        for trace in self.traces:
            moved[trace.index % cores] += sum([gm.size_bytes for gm in trace.gm_copies])
        most, mean, waves = max(moved), sum(moved) / cores, len(self.traces) > cores
        if most <= 1.2 * mean or not (waves or self._is_uneven()):
            return
        if waves:
            said = Imbalance.WAVES(
                blocks=len(self.traces), cores=cores, waves=math.ceil(len(self.traces) / cores)
            )
        else:
            least = min(moved)
            said = Imbalance.UNEVEN(
                busiest=moved.index(most), most=most, idlest=moved.index(least), least=least
            )
        stake_ns = min(self.slack_ns, self.working_ns * (1 - mean / most))
        self._say(said, stake_ns, *self.copies[-1:])

    def _is_uneven(self) -> bool:
        """Shares that differ by one small piece are as even as they can be."""
        by_array: defaultdict[Memory, list[int]] = defaultdict(lambda: [0] * len(self.traces))
        grains: defaultdict[Memory, int] = defaultdict(int)
        for trace in self.traces:
            for gm in trace.gm_copies:
                by_array[gm.memory][trace.index] += gm.size_bytes
                grains[gm.memory] = math.gcd(grains[gm.memory], gm.size_bytes)
        return any(max(it) - min(it) > min(grains[array], FULL_RATE_BYTES) for array, it in by_array.items())

    def _no_overlap(self) -> None:
        trace, busy_ns = self.last, self.timing.busy_ns[self.last.index]
        loads = [it for it in trace.by_pipe[MTE2] if it.reads]
        rounds = len({tuple(it.clock) for it in loads})  # a tile's loads all wait for the same things
        hidden = overlap(trace, busy_ns)
        if rounds < 3 or hidden > 0.45 or trace.learnt:
            return
        barriers = [it for it in trace.program if it.op is BARRIER and it.params is None]
        has_barriers = len(barriers) >= rounds - 1
        mend = [
            self._more_buffers(loads[-1], has_barriers),
            has_barriers and NoOverlap.BARRIER(source=barriers[-2].source),
        ]
        said = (NoOverlap.MOSTLY_TURNS if hidden > 0.1 else NoOverlap.TURNS)(
            source=loads[-1].source, mend=mend
        )
        ideal_ns = max(busy_ns) + (sum(busy_ns) - max(busy_ns)) / rounds / 2  # with some filling and draining
        self._say(said, min(self.slack_ns, trace.end_ns - trace.start_ns - ideal_ns), loads[-1])

    def _more_buffers(self, load: Instruction, has_barriers: bool) -> Message | None:
        places: defaultdict[tuple[Pipe, Declaration], dict[int, str]] = defaultdict(dict)
        for it in self.copies:
            local, gm = sorted((it.reads[0], it.writes[0]), key=lambda access: not access.memory.on_chip)
            places[it.pipe, gm.buffer.declaration][local.start] = local.buffer.declaration.owner or local.name
        copied = Counter((it.pipe, it.gm_access.buffer.declaration) for it in self.copies if it.gm_access)
        streamed = [names for key, names in places.items() if copied[key] > 1]
        single = dict.fromkeys(name for names in streamed if len(names) == 1 for name in names.values())
        if all(len(names) == 1 for names in streamed):
            return NoOverlap.TWO_BUFFERS()
        if single:
            return NoOverlap.SOME_SINGLE(names=", ".join(single))
        program = self.last.program
        held = [it for it in program[: program.index(load)] if it.op is WAIT_FLAG and it.pipe in (MTE2, S)]
        by_hand = [it for it in held if not it.params.owner and it.params.source is MTE3]
        if by_hand and load.writes[0].buffer.declaration.pipes and not has_barriers:
            return NoOverlap.NEEDLESS_FLAG(flag=by_hand[-1].params, source=by_hand[-1].source)
        waits = [it for it in held if it.pipe is MTE2]
        if has_barriers or not waits:
            return None if has_barriers else NoOverlap.SCALAR_WAITS()
        return NoOverlap.WAITS_TOO_LONG(flag=waits[-1].params, source=waits[-1].source)

    def _small_copies(self) -> None:
        small = [it for it in self.copies if it.writes[0].size_bytes < SMALL_COPY_BYTES]
        places = Counter(it.source.place for it in small)
        if max(places.values(), default=0) < 8:
            return
        example = next(it for it in small if it.source.place == places.most_common(1)[0][0])
        rates, waste_ns = self.chip.rates, 0.0
        for pipe, op, rate in ((MTE2, LOAD, rates.load_gb_s), (MTE3, STORE, rates.store_gb_s)):
            ns_a_byte = 1 / rate.value + op.latency_ns(self.chip) / FULL_RATE_BYTES
            wasted = (
                it.end_ns - it.start_ns - it.writes[0].size_bytes * ns_a_byte
                for it in small
                if it.pipe is pipe
            )
            waste_ns = max(waste_ns, sum(wasted))
        size = example.writes[0].size_bytes
        self._say(
            SmallCopy.SMALL(what=example.said, source=example.source, size=size, full=FULL_RATE_BYTES),
            waste_ns,
            example,
        )
