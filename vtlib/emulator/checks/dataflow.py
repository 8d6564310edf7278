"""Data that goes astray though every flag is right: aliased tensors, lost writes, gaps in the output."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

from vtlib.hardware import M
from vtlib.messages import Message

from ..findings import Evidence, Region, Report, first_few, mention, mention_bytes
from ..moves import Padding
from ..trace import CoreTrace, Declaration, Instruction, Memory, strided
from .hazards import READ_AFTER_WRITE, WRITE_AFTER_WRITE, Hazard


def check_aliases(trace: CoreTrace, hazards: list[Hazard], report: Report) -> None:
    placed = sorted(trace.declarations, key=lambda declaration: (declaration.memory.name, declaration.start))
    if not any(low.memory is high.memory and high.start < low.stop for low, high in pairwise(placed)):
        return
    foreign_reads: defaultdict[Instruction, list[Hazard]] = defaultdict(list)
    for hazard in hazards:
        declaration = hazard.access.buffer.declaration
        if hazard.kind is READ_AFTER_WRITE and hazard.earlier_access.buffer.declaration is not declaration:
            foreign_reads[hazard.later].append(hazard)
    own_writes: defaultdict[Declaration, dict[tuple[int, int], Instruction]] = defaultdict(dict)
    for instruction in trace.executed:
        for hazard in foreign_reads.get(instruction, ()):
            written = own_writes[hazard.access.buffer.declaration].items()
            spoilt = (own for (start, stop), own in written if start < hazard.stop and hazard.start < stop)
            if own := next(spoilt, None):
                key = (hazard.earlier.source.place, instruction.source.place)
                report.add("aliased", key, trace, partial(_explain_alias, trace, own, hazard))
                break
        for result in instruction.writes[-1:]:
            own_writes[result.buffer.declaration].update(dict.fromkeys(result.ranges(), instruction))


def check_lost_writes(trace: CoreTrace, hazards: list[Hazard], report: Report) -> None:
    overwrites = [
        hazard for hazard in hazards if hazard.kind is WRITE_AFTER_WRITE and not hazard.earlier.op.is_fill
    ]
    if not overwrites:
        return
    was_read = {hazard.earlier for hazard in hazards if hazard.kind is READ_AFTER_WRITE}
    lost_bytes: Counter[Instruction] = Counter()
    for hazard in overwrites:
        lost = hazard.earlier
        if lost in was_read or hazard.access.memory is not lost.writes[-1].memory:
            continue
        payload = _payload(lost)
        shared = sum(max(0, min(hazard.stop, stop) - max(hazard.start, start)) for start, stop in payload)
        lost_bytes[lost] += shared
        if shared and lost_bytes[lost] == sum(stop - start for start, stop in payload):
            key = (lost.source.place, hazard.later.source.place)
            report.add("lost-write", key, trace, partial(_explain_loss, trace, lost, hazard.later))


def _payload(instruction: Instruction) -> Sequence[tuple[int, int]]:
    """The bytes of a result, less the filler of a ragged load."""
    result = instruction.writes[-1]
    if not isinstance(instruction.params, Padding):
        return result.ranges()
    size = result.dtype.size_bytes
    rows = strided(size, instruction.reads[0].shape, result.pattern.strides)
    return result.moved(result.start + instruction.params.left * size, rows).ranges()


def check_output_gaps(
    traces: Sequence[CoreTrace],
    stores: list[Instruction],
    written: Mapping[Memory, list[tuple[int, int]]],
    report: Report,
) -> None:
    """`written` has the ranges of the stores, in order of address."""
    for array, store in {store.writes[0].buffer.declaration: store for store in stores}.items():
        gaps = []
        cursor = array.start
        for start, stop in (*written[array.memory], (array.stop, array.stop)):
            if cursor < min(start, array.stop):
                gaps.append(Region(array.name, cursor - array.start, min(start, array.stop) - array.start))
            cursor = max(cursor, stop)
        if gaps and not array.is_workspace:
            report.add("output-gap", array, traces[store.core], _explain_gaps(gaps, store))


def _explain_alias(trace: CoreTrace, own: Instruction, hazard: Hazard) -> Evidence:
    victim = hazard.access.buffer
    other = hazard.earlier_access.buffer
    said = Message(
        "{victim} and {other} share {region}. What {own} put in {victim} is overwritten by {intruder} before "
        "{reader} reads it. An address is in bytes, a size in elements: {victim} takes bytes {victim_bytes} and "
        "{other} {other_bytes}, so move one of them.",
        victim=victim.name,
        other=other.name,
        region=hazard.region,
        own=mention(trace, own),
        intruder=mention(trace, hazard.earlier),
        reader=mention(trace, hazard.later),
        victim_bytes=f"{victim.start}-{victim.stop - 1}",
        other_bytes=f"{other.start}-{other.stop - 1}",
    )
    return Evidence(said, (own, hazard.earlier, hazard.later), hazard.region)


def _explain_loss(trace: CoreTrace, lost: Instruction, overwriter: Instruction) -> Evidence:
    region = Region.of(lost.writes[-1])
    mend = Message("Use the result first, give one of the two another buffer, or drop the first.")
    if overwriter.pipe is M:
        mend = Message(
            "{api[cmatrix_init_val=True]} starts from zero, so it belongs to the first K step alone."
        )
    said = Message(
        "{lost} writes {bytes}, and {overwriter} overwrites them before anything has read them. {mend}",
        lost=mention(trace, lost),
        bytes=mention_bytes(region, lost.writes[-1], lost),
        overwriter=mention(trace, overwriter),
        mend=mend,
    )
    return Evidence(said, (lost, overwriter), region)


def _explain_gaps(gaps: list[Region], store: Instruction) -> Evidence:
    array = store.writes[0].buffer.declaration
    size = store.writes[0].dtype.size_bytes
    said = Message(
        "{missing} of the {length} elements of {name} are never written: {gaps}. That is fine for padding or a "
        "workspace; otherwise look for a forgotten tail near the store at {source}.",
        missing=sum(gap.stop - gap.start for gap in gaps) // size,
        length=array.size_bytes // size,
        name=array.name,
        gaps=first_few([f"{gap.start // size}-{gap.stop // size - 1}" for gap in gaps], 3),
        source=store.source,
    )
    return Evidence(said, (store,), gaps[0])
