"""Data that goes astray though every flag is right: aliased tensors, lost writes, gaps in the output."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

from vtlib.emulator.access import Access, strided
from vtlib.emulator.checks.hazards import READ_AFTER_WRITE, WRITE_AFTER_WRITE, Hazard, earlier_access
from vtlib.emulator.findings import Evidence, Region, Report, mention
from vtlib.emulator.instruction import Instruction
from vtlib.emulator.memory import Declaration, Memory
from vtlib.emulator.moves import Padding
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware.pipes import M
from vtlib.messages.findings import Aliased, LostWrite, OutputGap, Race


def check_aliases(trace: CoreTrace, hazards: list[Hazard], report: Report) -> None:
    placed = sorted(trace.declarations, key=lambda it: (it.memory.name, it.start))
    if not any(a.memory is b.memory and b.start < a.stop for a, b in pairwise(placed)):
        return
    foreign_reads: defaultdict[Instruction, list[Hazard]] = defaultdict(list)
    for hazard in hazards:
        _, reader, kind, access, _, _ = hazard
        if (
            kind is READ_AFTER_WRITE
            and earlier_access(hazard).buffer.declaration is not access.buffer.declaration
        ):
            foreign_reads[reader].append(hazard)
    own_writes: defaultdict[Declaration, dict[tuple[int, int], Instruction]] = defaultdict(dict)
    for it in trace.executed:
        for hazard in foreign_reads.get(it, ()):
            intruder, _, _, access, start, stop = hazard
            written = own_writes[access.buffer.declaration].items()
            if own := next((own for (low, high), own in written if low < stop and start < high), None):
                key = (intruder.source.place, it.source.place)
                report.add(Aliased, key, trace, partial(_explain_alias, trace, own, hazard))
                break
        for access in it.writes[-1:]:
            own_writes[access.buffer.declaration].update(dict.fromkeys(access.ranges(), it))


def check_lost_writes(trace: CoreTrace, hazards: list[Hazard], report: Report) -> None:
    overwrites = [hazard for hazard in hazards if hazard[2] is WRITE_AFTER_WRITE and not hazard[0].op.is_fill]
    if not overwrites:
        return
    was_read = {hazard[0] for hazard in hazards if hazard[2] is READ_AFTER_WRITE}
    lost_bytes: Counter[Instruction] = Counter()
    for earlier, later, _, access, start, stop in overwrites:
        if earlier not in was_read and access.memory is earlier.writes[-1].memory:
            payload = _payload(earlier)
            if shared := sum(max(0, min(stop, high) - max(start, low)) for low, high in payload):
                lost_bytes[earlier] += shared
                if lost_bytes[earlier] == sum(high - low for low, high in payload):
                    key = (earlier.source.place, later.source.place)
                    report.add(LostWrite, key, trace, partial(_explain_loss, trace, earlier, later))


def _payload(it: Instruction) -> list[tuple[int, int]]:
    """The bytes of a result, less the filler of a ragged load."""
    result = it.writes[-1]
    if isinstance(it.params, Padding):
        size = result.dtype.size_bytes
        rows = strided(size, it.reads[0].shape, result.pattern.strides)
        result = Access(result.name, result.buffer, result.dtype, result.start + it.params.left * size, rows)
    return list(result.ranges())


def check_output_gaps(
    traces: Sequence[CoreTrace],
    stores: list[Instruction],
    written: Mapping[Memory, list[tuple[int, int]]],
    report: Report,
) -> None:
    """`written` has the ranges of the stores, in order of address."""
    for array, store in {it.writes[0].buffer.declaration: it for it in stores}.items():
        gaps, cursor = [], array.start
        for start, stop in (*written[array.memory], (array.stop, array.stop)):
            if cursor < start and cursor < array.stop:
                gaps.append((cursor - array.start, min(start, array.stop) - array.start))
            if stop > cursor:
                cursor = stop
        if gaps:
            report.add(OutputGap, array, traces[store.core], partial(_explain_gaps, array, gaps, store))


def _explain_alias(trace: CoreTrace, own: Instruction, hazard: Hazard) -> Evidence:
    intruder, reader, _, access, start, stop = hazard
    region, victim, other = Region.of(access, start, stop), access.buffer, earlier_access(hazard).buffer
    said = Aliased.SHARED(
        victim=victim.name,
        other=other.name,
        region=region,
        own=mention(trace, own),
        intruder=mention(trace, intruder),
        reader=mention(trace, reader),
        victim_bytes=f"{victim.start}-{victim.stop - 1}",
        other_bytes=f"{other.start}-{other.stop - 1}",
    )
    return Evidence(said, (own, intruder, reader), region)


def _explain_loss(trace: CoreTrace, lost: Instruction, overwriter: Instruction) -> Evidence:
    region = Region.of(lost.writes[-1])
    said = LostWrite.OVERWRITTEN(
        lost=mention(trace, lost),
        bytes=region if lost.op.label.names_tensor else Race.NAMED(region=region, name=lost.writes[-1].name),
        overwriter=mention(trace, overwriter),
        mend=LostWrite.FIRST_K_STEP() if overwriter.pipe is M else LostWrite.USE_IT(),
    )
    return Evidence(said, (lost, overwriter), region)


def _explain_gaps(array: Declaration, gaps: list[tuple[int, int]], store: Instruction) -> Evidence:
    size = store.writes[0].dtype.size_bytes
    listed = [f"{start // size}-{stop // size - 1}" for start, stop in gaps[:3]] + ["..."] * (len(gaps) > 3)
    said = OutputGap.NEVER_WRITTEN(
        missing=sum(stop - start for start, stop in gaps) // size,
        length=array.size_bytes // size,
        name=array.name,
        gaps=", ".join(listed),
        source=store.source,
    )
    return Evidence(said, (store,), Region(array.name, *gaps[0]))
