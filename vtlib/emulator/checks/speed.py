"""Advice on kernels that are right but slow. The time at stake is an estimate from the timed trace."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from vtlib.emulator.findings import Evidence, Region, Report
from vtlib.emulator.memory import Access, Memory
from vtlib.emulator.moves import LOAD, STORE
from vtlib.emulator.timing import Timing, vector_key
from vtlib.emulator.trace import BARRIER, CoreTrace, Instruction
from vtlib.emulator.vector import ROWS, bank_conflicts, vector_ns
from vtlib.hardware import Chip, banks
from vtlib.hardware.pipes import FIX, MTE2, MTE3, V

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
        self.copies = [it for pipe in (MTE2, MTE3, FIX) for it in self.last.by_pipe[pipe]]
        self.working_ns = self.timing.duration_ns - self.traces[0].start_ns
        # No tiling gets the same bytes through faster than HBM takes them.
        self.slack_ns = self.working_ns - max(self.timing.hbm_ns, self.timing.l2_ns)

    def advise(self) -> None:
        self._imbalance()
        self._no_overlap()
        self._small_copies()
        self._bank_conflicts()

    def _say(
        self, kind: str, text: str, stake_ns: float, *shown: Instruction, region: Region | None = None
    ) -> None:
        duration_ns = self.timing.duration_ns
        if stake_ns >= WORTH_SAYING * duration_ns:
            text += f" At stake: up to {stake_ns / 1000:.2f} us of {duration_ns / 1000:.2f}, by the model."
            evidence = Evidence(text, shown, region, stake_us=stake_ns / 1000)
            self.report.add(kind, text, self.last, lambda: evidence)

    def _imbalance(self) -> None:
        cores = self.timing.physical_cores
        by_array: defaultdict[Memory, list[int]] = defaultdict(lambda: [0] * cores)
        grains: Counter[Memory] = Counter()
        for trace in self.traces:
            loads = [it.reads[0] for it in trace.by_pipe[MTE2]]
            for gm in loads + [it.writes[0] for it in trace.by_pipe[MTE3] + trace.by_pipe[FIX]]:
                by_array[gm.memory][trace.index % cores] += gm.size_bytes
                grains[gm.memory] = math.gcd(grains[gm.memory], gm.size_bytes)
        moved = [sum(shares) for shares in zip(*by_array.values(), strict=True)] or [0]
        most, mean = max(moved), sum(moved) / cores
        waves = len(self.traces) > cores
        # Shares that differ by one small piece are as even as they can be.
        uneven = any(
            max(it) - min(it) > min(grains[array], FULL_RATE_BYTES) for array, it in by_array.items()
        )
        if most <= 1.2 * mean or not (uneven or waves):
            return
        if waves:
            text = (
                f"{len(self.traces)} blocks on {cores} cores run in {math.ceil(len(self.traces) / cores)} waves, and "
                f"the last leaves cores idle. Launch {cores}, with a larger share for each."
            )
        else:
            text = (
                f"core {moved.index(most)} moves {most} B and core {moved.index(min(moved))} only {min(moved)}, and "
                "a kernel ends with its slowest core. Deal the remainder out, one piece to each of the first cores."
            )
        stake_ns = min(self.slack_ns, self.working_ns * (1 - mean / most))
        self._say("imbalance", text, stake_ns, *self.copies[-1:])

    def _no_overlap(self) -> None:
        trace, busy_ns = self.last, self.timing.busy_ns[self.last.index]
        loads = trace.by_pipe[MTE2]
        rounds = len({tuple(it.clock) for it in loads})  # a tile's loads all wait for the same things
        hidden = overlap(trace, busy_ns)
        if rounds < 3 or hidden > 0.45:
            return
        text = (
            f"the pipes {'mostly ' * (hidden > 0.1)}take turns: the next load ({loads[-1].source}) has to "
            "wait for the tile before it. Give each tensor two buffers, each with its own event id, and free each "
            "as early as its last reader allows."
        )
        barriers = [it for it in trace.program if it.op is BARRIER and it.params is None]
        if len(barriers) >= rounds - 1:
            text += f" Use flags in place of the barrier on all pipes ({barriers[-2].source})."
        ideal_ns = max(busy_ns) + (sum(busy_ns) - max(busy_ns)) / rounds / 2  # with some filling and draining
        self._say("no-overlap", text, min(self.slack_ns, trace.end_ns - trace.start_ns - ideal_ns), loads[-1])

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
        text = (
            f"the {example.label} ({example.source}) moves {example.writes[0].size_bytes} B at a time, "
            f"and a copy reaches its full rate from about {FULL_RATE_BYTES} B. Use a larger tile, or move several "
            "rows in one strided copy."
        )
        self._say("small-copy", text, waste_ns, example)

    def _bank_conflicts(self) -> None:
        computing = [it for it in self.last.by_pipe[V] if it.op.name in ROWS]
        keys = list(map(vector_key, computing))
        examples, losses = dict(zip(keys, computing, strict=True)), []
        for key, count in Counter(keys).items():
            it = examples[key]
            found = bank_conflicts(it, self.chip)
            best = banks.unavoidable(self.chip, len({access.start for access in it.reads}))
            loss_ns = it.end_ns - it.start_ns - vector_ns(it, self.chip, Counter({best: found.total()}))
            if loss_ns > 1e-3:
                losses.append((count * loss_ns, "read-read" in found, it))
        if not losses:
            return
        stake_ns = sum(loss[0] for loss in losses)
        _, read_read, it = max(losses, key=lambda loss: loss[0])
        sources = " and ".join(dict.fromkeys(map(_placed, it.reads)))
        head = f"the {it.label} ({it.source}) reads {sources}"
        if read_read:
            text = (
                f"{head} from the same bank groups, so each repeat takes two cycles. Start them 256 B apart, "
                "modulo 512."
            )
        elif stake_ns < 5 * WORTH_SAYING * self.timing.duration_ns:
            return  # most packed layouts have this kind, and its cost rests on one measured run
        else:
            text = f"{head} while it writes {_placed(it.writes[-1])} in the same bank."
        text += " layout_ub(..., conflict_free=True) proposes addresses."
        self._say("bank-conflict", text, stake_ns, it, region=Region.of(it.reads[-1]))


def _placed(access: Access) -> str:
    return f"{access.name} (UB byte {access.start})"
