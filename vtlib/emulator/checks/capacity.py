"""Whether what a core declares fits its memories, and keeps off the part of UB that the toolkit uses."""

import math
from collections import Counter
from collections.abc import Collection

from vtlib.hardware import Chip
from vtlib.messages import Message, Name

from ..findings import Evidence, Region, Report, first_few
from ..trace import Access, CoreTrace, Declaration, Instruction
from .hazards import READ_AFTER_WRITE, Hazard


def check_capacity(trace: CoreTrace, chip: Chip, report: Report) -> None:
    first_over = {
        declaration.memory: declaration
        for declaration in reversed(trace.declarations)
        if declaration.stop > declaration.memory.size_bytes
    }
    for memory, culprit in first_over.items():
        report.add("capacity", memory, trace, _explain_overflow(trace, chip, culprit))
    for declaration in trace.declarations:
        if (
            declaration.stop > chip.ub_usable_bytes
            and declaration.memory.name == "UB"
            and declaration.memory not in first_over
        ):
            report.add("capacity", "reserved", trace, _explain_reserved(chip, declaration))
            break


def check_reserve(trace: CoreTrace, hazards: list[Hazard], report: Report) -> None:
    """A select's scratch in a tensor does harm if those bytes are read afterwards, or are being copied."""
    for hazard in hazards:
        if hazard.kind is READ_AFTER_WRITE or not trace.orders(hazard.earlier, hazard.later):
            for call, spoilt in (hazard.earlier, hazard.earlier_access), (hazard.later, hazard.access):
                if call.op.name == "select" and spoilt in call.writes[:-1]:
                    report.add("capacity", call.source.place, trace, _explain_spoilt(call, spoilt))


def _explain_spoilt(call: Instruction, spoilt: Access) -> Evidence:
    said = Message(
        "{call} ({here}) uses the 8 KiB from UB byte {start} as its scratch, and so spoils {name} ({source}), "
        "which lies there. Keep every tensor below that byte.",
        call=Name(call.op.name),
        here=call.source,
        start=spoilt.start,
        name=spoilt.name,
        source=spoilt.buffer.declaration.source,
    )
    return Evidence(said, (call,), Region.of(spoilt))


def _explain_overflow(trace: CoreTrace, chip: Chip, culprit: Declaration) -> Evidence:
    memory = culprit.memory
    placed = {
        (declaration.start, declaration.stop): declaration
        for declaration in trace.declarations
        if declaration.memory is memory
    }.values()
    budget = Counter((declaration.label, declaration.size_bytes) for declaration in placed)
    end = max(declaration.stop for declaration in placed)
    said = Message(
        "{memory} has {size} B on a {chip}, and the kernel's buffers reach {end} B ({items}). "
        "The one from {source} is the first not to fit. {mend}",
        memory=memory.name,
        size=memory.size_bytes,
        chip=chip.name,
        end=end,
        items=first_few([f"{name} {count} x {size}" for (name, size), count in budget.items()], 8),
        source=culprit.source,
        mend=_mend(placed),
    )
    return Evidence(said, region=Region(memory.name, max(culprit.start, memory.size_bytes), end))


def _mend(placed: Collection[Declaration]) -> Message:
    """Small buffers are taken not to grow with the tile. Of the rest, the shortest holds one tile."""
    largest = max(placed, key=lambda declaration: declaration.size_bytes)
    total = sum(declaration.size_bytes for declaration in placed)
    if total <= largest.memory.size_bytes:
        return Message("They take {total} B in all, so lower addresses would do.", total=total)
    growing = [declaration for declaration in placed if declaration.size_bytes * 8 >= largest.size_bytes]
    sizes = [declaration.size_bytes for declaration in growing]
    room = largest.memory.size_bytes - total + sum(sizes)
    tile = min(growing, key=lambda declaration: (not declaration.dtype, declaration.length))
    step = largest.memory.alignment_bytes * math.ceil(tile.size_bytes / min(sizes))  # keeps them all aligned
    size = tile.size_bytes * room // sum(sizes) // step * step
    if size <= 0:
        return Message("Use fewer buffers.")
    facts = {
        "names": ", ".join(dict.fromkeys(declaration.label for declaration in growing)),
        "name": tile.label,
        "size": size,
    }
    if tile.dtype is None:
        return Message(
            "With {names} shrunk alike, they fit when {name} has {size} B in place of {now}; or use fewer buffers.",
            now=tile.length,
            **facts,
        )
    return Message(
        "With {names} shrunk alike, the largest tile that fits is {length} {dtype} ({size} B), "
        "where {name} now has {now}; or use fewer buffers.",
        length=size // tile.dtype.size_bytes,
        dtype=tile.dtype,
        now=tile.length,
        **facts,
    )


def _explain_reserved(chip: Chip, culprit: Declaration) -> Evidence:
    said = Message(
        "{name} ({source}) reaches past UB byte {limit}, into the part that the toolkit reserves. "
        "That works until an API needs its scratch there.",
        name=culprit.label,
        source=culprit.source,
        limit=chip.ub_usable_bytes,
    )
    region = Region("UB", max(culprit.start, chip.ub_usable_bytes), culprit.stop)
    return Evidence(said, region=region, severity="advice")
