"""Data that goes astray though every flag is right: aliased tensors, lost writes, gaps in the output."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

from vtlib.emulator.checks.hazards import Hazard, earlier_access
from vtlib.emulator.findings import Evidence, Region, Report, mention
from vtlib.emulator.memory import Declaration, Memory, Strided
from vtlib.emulator.moves import Padding
from vtlib.emulator.trace import CoreTrace, Instruction


def check_aliases(trace: CoreTrace, hazards: list[Hazard], report: Report) -> None:
    placed = sorted(trace.declarations, key=lambda it: (it.memory.name, it.start))
    if not any(a.memory is b.memory and b.start < a.stop for a, b in pairwise(placed)):
        return
    foreign_reads: defaultdict[Instruction, list[Hazard]] = defaultdict(list)
    for hazard in hazards:
        _, reader, kind, access, _, _ = hazard
        if (
            kind == "read after write"
            and earlier_access(hazard).buffer.declaration is not access.buffer.declaration
        ):
            foreign_reads[reader].append(hazard)
    own_writes: defaultdict[Declaration, dict[tuple[int, int], Instruction]] = defaultdict(dict)
    for it in trace.executed:
        for hazard in foreign_reads.get(it, ()):
            intruder, _, _, access, start, stop = hazard
            written = own_writes[access.buffer.declaration].items()
            if own := next((own for (low, high), own in written if low < stop and start < high), None):
                key = (intruder.source, it.source)
                report.add("aliased", key, trace, partial(_explain_alias, trace, own, hazard))
                break
        for access in it.writes[-1:]:
            own_writes[access.buffer.declaration].update(dict.fromkeys(access.ranges(), it))


def check_lost_writes(trace: CoreTrace, hazards: list[Hazard], report: Report) -> None:
    overwrites = [
        hazard for hazard in hazards if hazard[2] == "write after write" and not hazard[0].op.is_fill
    ]
    if not overwrites:
        return
    was_read = {hazard[0] for hazard in hazards if hazard[2] == "read after write"}
    lost_bytes: Counter[Instruction] = Counter()
    for earlier, later, _, access, start, stop in overwrites:
        if earlier not in was_read and access.memory is earlier.writes[-1].memory:
            payload = _payload(earlier)
            if shared := sum(max(0, min(stop, high) - max(start, low)) for low, high in payload):
                lost_bytes[earlier] += shared
                if lost_bytes[earlier] == sum(high - low for low, high in payload):
                    key = (earlier.source, later.source)
                    report.add("lost-write", key, trace, partial(_explain_loss, trace, earlier, later))


def _payload(it: Instruction) -> list[tuple[int, int]]:
    """The bytes of a result, less the filler of a ragged load."""
    result = it.writes[-1]
    if isinstance(it.params, Padding) and isinstance(result, Strided):
        start = result.start + it.params.left * result.dtype.size_bytes
        result = Strided(result.name, result.buffer, result.dtype, start, it.reads[0].shape, result.strides)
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
            report.add("output-gap", array, traces[store.core], partial(_explain_gaps, array, gaps, store))


def _explain_alias(trace: CoreTrace, own: Instruction, hazard: Hazard) -> Evidence:
    intruder, reader, _, access, start, stop = hazard
    region, victim, other = Region.of(access, start, stop), access.buffer, earlier_access(hazard).buffer
    return Evidence(
        f"{victim.name} and {other.name} share {region}. What {mention(trace, own)} put in {victim.name} is "
        f"overwritten by {mention(trace, intruder)} before {mention(trace, reader)} reads it. An address is in "
        f"bytes, a size in elements: {victim.name} takes bytes {victim.start}-{victim.stop - 1} and {other.name} "
        f"{other.start}-{other.stop - 1}, so move one of them.",
        (own, intruder, reader),
        region,
    )


def _explain_loss(trace: CoreTrace, lost: Instruction, overwriter: Instruction) -> Evidence:
    result = lost.writes[-1]
    name = "" if lost.label.endswith(f" {result.name}") else f" ({result.name})"
    if overwriter.op.name == "mmad":
        mend = "cmatrix_init_val=True starts from zero, so it belongs to the first K step alone."
    else:
        mend = "Use the result first, give one of the two another buffer, or drop the first."
    return Evidence(
        f"{mention(trace, lost)} writes {Region.of(result)}{name}, and "
        f"{mention(trace, overwriter)} overwrites them before anything has read them. {mend}",
        (lost, overwriter),
        Region.of(result),
    )


def _explain_gaps(array: Declaration, gaps: list[tuple[int, int]], store: Instruction) -> Evidence:
    size = store.writes[0].dtype.size_bytes
    listed = ", ".join(f"{start // size}-{stop // size - 1}" for start, stop in gaps[:3])
    return Evidence(
        f"{sum(stop - start for start, stop in gaps) // size} of the {(array.stop - array.start) // size} elements "
        f"of {array.name} are never written: {listed}{', ...' * (len(gaps) > 3)}. That is fine for padding or a "
        f"workspace; otherwise look for a forgotten tail near the store at line {store.line}.",
        (store,),
        Region(array.name, *gaps[0]),
    )
