"""Whether what a core declares fits its memories, and keeps off the part of UB that the toolkit uses."""

import math
from collections import Counter
from collections.abc import Collection
from functools import partial

from vtlib.emulator.findings import Evidence, Region, Report
from vtlib.emulator.memory import Declaration
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware import Chip
from vtlib.messages import Message
from vtlib.messages.findings import Capacity as Say


def check_capacity(trace: CoreTrace, chip: Chip, report: Report) -> None:
    first_over = {it.memory: it for it in reversed(trace.declarations) if it.stop > it.memory.size_bytes}
    for memory, culprit in first_over.items():
        report.add(Say, memory, trace, partial(_explain_overflow, trace, chip, culprit))
    for it in trace.declarations:
        if it.stop > chip.ub_usable_bytes and it.memory.name == "UB" and it.memory not in first_over:
            report.add(Say, "reserved", trace, partial(_explain_reserved, chip, it))
            break


def _explain_overflow(trace: CoreTrace, chip: Chip, culprit: Declaration) -> Evidence:
    memory = culprit.memory
    placed = {(it.start, it.stop): it for it in trace.declarations if it.memory is memory}.values()
    budget = Counter((it.label, it.size_bytes) for it in placed)
    items = [f"{name} {count} x {size}" for (name, size), count in budget.items()]
    end, total = max(it.stop for it in placed), sum(it.size_bytes for it in placed)
    said = Say.OVERFLOW(
        memory=memory.name,
        size=memory.size_bytes,
        chip=chip.name,
        end=end,
        items=", ".join(items[:8] + ["..."] * (len(items) > 8)),
        source=culprit.source,
        mend=Say.LOWER_ADDRESSES(total=total) if total <= memory.size_bytes else _largest_tile(placed),
    )
    region = Region(memory.name, max(culprit.start, memory.size_bytes), end)
    return Evidence(said, (), region, (culprit.source,) if culprit.source else ())


def _largest_tile(placed: Collection[Declaration]) -> Message:
    """Small buffers are taken not to grow with the tile. Of the rest, the shortest holds one tile."""
    largest = max(placed, key=lambda it: it.size_bytes)
    growing = [it for it in placed if it.size_bytes * 8 >= largest.size_bytes]
    sizes = [it.size_bytes for it in growing]
    room = largest.memory.size_bytes - sum(it.size_bytes for it in placed) + sum(sizes)
    tile = min(
        growing, key=lambda it: (not it.dtype, it.size_bytes // (it.dtype.size_bytes if it.dtype else 1))
    )
    step = largest.memory.alignment_bytes * math.ceil(tile.size_bytes / min(sizes))  # keeps them all aligned
    size = tile.size_bytes * room // sum(sizes) // step * step
    if size <= 0:
        return Say.FEWER_BUFFERS()
    names = ", ".join(dict.fromkeys(it.label for it in growing))
    if tile.dtype is None:
        return Say.LARGEST_BUFFER(names=names, name=tile.label, size=size, now=tile.size_bytes)
    length, now = (it // tile.dtype.size_bytes for it in (size, tile.size_bytes))
    return Say.LARGEST_TILE(names=names, size=size, length=length, dtype=tile.dtype, name=tile.label, now=now)


def _explain_reserved(chip: Chip, culprit: Declaration) -> Evidence:
    return Evidence(
        Say.RESERVED(name=culprit.label, source=culprit.source, limit=chip.ub_usable_bytes),
        (),
        Region("UB", max(culprit.start, chip.ub_usable_bytes), culprit.stop),
        (culprit.source,) if culprit.source else (),
        severity="advice",
    )
