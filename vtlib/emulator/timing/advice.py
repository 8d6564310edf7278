"""Advice on kernels that are right but slow. The time at stake is an estimate from the timed trace."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

from vtlib.hardware import MTE2, MTE3, Chip, S, V
from vtlib.messages import N_, Message

from ..findings import Advice, Evidence, Finding, Report
from ..moves import GET_VALUE, LOAD
from ..trace import BARRIER, WAIT_FLAG, CoreTrace, Instruction, Memory
from .bank_advice import bank_advice
from .lines import critical_path
from .totals import Timing

FULL_RATE_BYTES = 16 * 1024  # a copy reaches its full bandwidth from about here
SMALL_COPY_BYTES = 4 * 1024
SHORT_REPEATS = 8  # a vector call of so few spends most of its time on starting
MANY_CALLS = 8  # from one line
WORTH_SAYING = 0.01  # of the duration
WORTH_BATCHING = 0.1  # the same, where the mend is a new design


def advise(timing: Timing) -> tuple[Finding, ...]:
    last = timing.last
    least_ns = WORTH_SAYING * timing.duration_ns
    found = chain(
        _small_copies(last, timing.chip), _row_by_row(timing), bank_advice(last, timing.chip, least_ns)
    )
    if not last.is_mixed:  # there, the two kinds of core have other work, and wait for each other
        found = chain(_imbalance(timing), _no_overlap(timing), found)
    report = Report(timing.traces)
    for kind, advice in found:
        if advice.stake_ns >= least_ns:
            said = Message(
                "{advice} At stake: up to {stake:.2f} us of {duration:.2f}, by the model.",
                advice=advice.said,
                stake=advice.stake_ns / 1000,
                duration=timing.duration_ns / 1000,
            )
            report.add(kind, None, last, replace(advice, said=said))
    return report.findings()


def _imbalance(timing: Timing) -> Iterator[Advice]:
    traces = timing.traces
    cores = timing.physical_cores
    moved = [0] * cores
    for trace in traces:
        moved[trace.index % cores] += sum(gm.size_bytes for gm in trace.gm_copies)
    most = max(moved)
    mean = sum(moved) / cores
    if most <= 1.2 * mean:
        return
    if len(traces) > cores:
        said = Message(
            "{blocks} blocks on {cores} cores run in {waves} waves, and the last leaves cores idle. "
            "Launch {cores}, with a larger share for each.",
            blocks=len(traces),
            cores=cores,
            waves=math.ceil(len(traces) / cores),
        )
    elif _is_uneven(traces):
        said = Message(
            "core {busiest} moves {most} B and core {idlest} only {least}, and a kernel ends with its slowest core. "
            "Give every core a share, and deal the remainder out, one piece to each of the first cores.",
            busiest=moved.index(most),
            most=most,
            idlest=moved.index(min(moved)),
            least=min(moved),
        )
    else:
        return
    shown = (timing.last.copies or traces[moved.index(most)].copies)[-1]
    stake_ns = min(timing.slack_ns, timing.working_ns * (1 - mean / most))
    yield "imbalance", Evidence(said, (shown,), stake_ns=stake_ns)


def _is_uneven(traces: Sequence[CoreTrace]) -> bool:
    """Shares that differ by one small piece are as even as they can be."""
    shares: defaultdict[Memory, list[int]] = defaultdict(lambda: [0] * len(traces))
    grains: defaultdict[Memory, int] = defaultdict(int)
    for trace in traces:
        for gm in trace.gm_copies:
            shares[gm.memory][trace.index] += gm.size_bytes
            grains[gm.memory] = math.gcd(grains[gm.memory], gm.size_bytes)
    return any(
        max(sizes) - min(sizes) > min(grains[array], FULL_RATE_BYTES) for array, sizes in shares.items()
    )


def _no_overlap(timing: Timing) -> Iterator[Advice]:
    trace = timing.last
    busy_ns = timing.busy_ns[trace.index]
    loads = [load for load in trace.by_pipe[MTE2] if load.reads]
    rounds = len({tuple(load.clock) for load in loads})  # a tile's loads all wait for the same things
    if rounds < 3 or timing.overlap > 0.45 or trace.learnt:
        return
    barriers = [call for call in trace.program if call.op is BARRIER and call.params is None]
    reductions = [timing.held[load] for load in loads if load in timing.held]
    if len(barriers) >= rounds - 1:
        use_flags = Message(
            "Use flags in place of the barrier on all pipes ({source}).", source=barriers[-2].source
        )
        mend = [_more_buffers(trace), use_flags]
    elif len(reductions) >= rounds - 1:
        load_first = Message(
            "Nothing is issued until {call} ({source}) has its result, so issue the next tile's load before it.",
            call=reductions[-1].label,
            source=reductions[-1].source,
        )
        mend = [_more_buffers(trace), load_first]
    else:
        mend = [_more_buffers(trace) or _wait_less(trace, loads[-1])]
    said = Message(
        "the pipes mostly take turns: the next load ({source}) has to wait for the tile before it. {mend}"
        if timing.overlap > 0.1
        else "the pipes take turns: the next load ({source}) has to wait for the tile before it. {mend}",
        source=loads[-1].source,
        mend=mend,
    )
    ideal_ns = max(busy_ns) + (sum(busy_ns) - max(busy_ns)) / rounds / 2  # with some filling and draining
    yield (
        "no-overlap",
        Evidence(said, (loads[-1],), stake_ns=min(timing.slack_ns, trace.working_ns - ideal_ns)),
    )


def _more_buffers(trace: CoreTrace) -> Message | None:
    streams = defaultdict(list)  # the on-chip side of each array's loads, and of its stores
    for copy, gm in zip(trace.copies, trace.gm_copies, strict=True):
        streams[copy.pipe, gm.buffer.declaration].append(
            (copy.writes if copy.pipe is MTE2 else copy.reads)[0]
        )
    tiled = [tiles for tiles in streams.values() if len(tiles) > 1]
    single = [tiles[-1] for tiles in tiled if len({tile.start for tile in tiles}) == 1]
    if len(single) == len(tiled):
        return Message(
            "Give each tensor two buffers, each with its own event id, and free each as early as its last "
            "reader allows."
        )
    names = ", ".join(dict.fromkeys(tile.buffer.declaration.owner or tile.name for tile in single))
    return (
        Message("Some tensors have a second buffer, but not {names}: give one to each.", names=names)
        if names
        else None
    )


def _wait_less(trace: CoreTrace, load: Instruction) -> Message:
    before = trace.program[: trace.program.index(load)]
    waits = [call for call in before if call.op is WAIT_FLAG and call.pipe in (MTE2, S)]
    by_hand = [wait for wait in waits if not wait.params.owner and wait.params.source is MTE3]
    if by_hand and load.writes[0].buffer.declaration.pipes:
        return Message(
            "Each tensor has a second buffer already, but the wait for {flag} at {source} holds that load back. "
            "The queues set their own flags: take this one out.",
            flag=by_hand[-1].params,
            source=by_hand[-1].source,
        )
    if own := [wait for wait in waits if wait.pipe is MTE2]:
        return Message(
            "Each tensor has a second buffer already, but that load waits at {source} for {flag}. Let it wait only "
            "for the last reader of its own buffer: give each buffer its own event id, and free it as early as that "
            "reader allows.",
            flag=own[-1].params,
            source=own[-1].source,
        )
    return Message(
        "Each tensor has a second buffer already, but the scalar unit waits for each tile before it issues the next "
        "load. Issue that load first."
    )


def _small_copies(trace: CoreTrace, chip: Chip) -> Iterator[Advice]:
    copies = (copy for copy in trace.copies if not (trace.is_cube and copy.op is LOAD))  # that is a bias
    small = [copy for copy in copies if copy.writes[0].size_bytes < SMALL_COPY_BYTES]
    places = Counter(copy.source.place for copy in small)
    if max(places.values(), default=0) < MANY_CALLS:
        return
    example = max(small, key=lambda copy: places[copy.source.place])
    waste_ns = 0.0
    rates = chip.rates
    for pipe, rate, latency in (
        (MTE2, rates.load_gb_s, rates.latency_ns),
        (MTE3, rates.store_gb_s, rates.store_latency_ns),
    ):
        ns_a_byte = 1 / rate.value + latency.value / FULL_RATE_BYTES
        wasted = (copy.busy_ns - copy.writes[0].size_bytes * ns_a_byte for copy in small if copy.pipe is pipe)
        waste_ns = max(waste_ns, sum(wasted))
    said = Message(
        "the {what} ({source}) moves {size} B at a time, and a copy reaches its full rate from about {full} B. "
        "Use a larger tile, or move several rows in one strided copy.",
        what=example.said,
        source=example.source,
        size=example.writes[0].size_bytes,
        full=FULL_RATE_BYTES,
    )
    yield "small-copy", Evidence(said, (example,), stake_ns=waste_ns)


def _row_by_row(timing: Timing) -> Iterator[Advice]:
    """What short vector calls, and scalar reads of their results, add to the critical path."""
    chip = timing.chip
    if not timing.last.by_pipe[S] and not any(map(_is_short, timing.last.by_pipe[V])):
        return
    short_ns: dict[Instruction, float] = {}
    reads_ns: dict[Instruction, float] = {}
    for (call, ns), (cause, _) in pairwise(critical_path(timing)):
        if _is_short(call):
            short_ns[call] = ns - call.params.lanes.repeats * call.op.pace.cycles(call, chip) * chip.cycle_ns
        elif call.op is GET_VALUE and cause.pipe is V:
            reads_ns[call] = ns
    reads = N_(
        "the {what} ({source}) waits for the vector unit in each row, and nothing else is issued meanwhile. "
        "Leave the results of many rows side by side in UB, and spread them along their rows with {api[brcb]}."
    )
    short = N_(
        "the {what} ({source}) is one of many short vector calls, which spend most of their time on starting. "
        "Use a larger tile, and take many rows in one call, a repeat for each, as {api[whole_reduce_sum]} does."
    )
    for kind, words, lost_ns in (("scalar-read", reads, reads_ns), ("short-calls", short, short_ns)):
        stake_ns = min(sum(lost_ns.values()), timing.slack_ns)
        counts = Counter(call.source.place for call in lost_ns)
        repeated = [call for call in lost_ns if counts[call.source.place] >= MANY_CALLS]
        if repeated and stake_ns >= WORTH_BATCHING * timing.duration_ns:
            worst = max(repeated, key=lambda call: lost_ns[call] * counts[call.source.place])
            yield (
                kind,
                Evidence(Message(words, what=worst.said, source=worst.source), (worst,), stake_ns=stake_ns),
            )


def _is_short(call: Instruction) -> bool:
    return bool(call.op.pace) and call.params.lanes.repeats <= SHORT_REPEATS
