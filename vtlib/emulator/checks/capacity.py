"""Whether what a core declares fits its memories."""

from collections import Counter
from functools import partial

from vtlib.emulator.findings import Evidence, Region, Report
from vtlib.emulator.memory import Declaration, Memory
from vtlib.emulator.trace import CoreTrace
from vtlib.hardware import Chip


def check_capacity(trace: CoreTrace, chip: Chip, report: Report) -> None:
    first_over = {it.memory: it for it in reversed(trace.declarations) if it.stop > it.memory.size_bytes}
    for memory, culprit in first_over.items():
        report.add("capacity", memory, trace, partial(_explain_overflow, trace, chip, culprit))
    for it in trace.declarations:
        if it.stop > chip.ub_usable_bytes and it.memory.name == "UB" and it.memory not in first_over:
            report.add("capacity", "reserved", trace, partial(_explain_reserved, chip, it), "advice")
            break


def _explain_overflow(trace: CoreTrace, chip: Chip, culprit: Declaration) -> Evidence:
    memory = culprit.memory
    placed = {(it.start, it.stop): it for it in trace.declarations if it.memory is memory}.values()
    budget = Counter((it.owner or it.name or "a tensor", it.stop - it.start) for it in placed)
    items = ", ".join(f"{name} {count} x {size}" for (name, size), count in list(budget.items())[:8])
    end, total = max(it.stop for it in placed), sum(it.stop - it.start for it in placed)
    text = (
        f"{memory.name} has {memory.size_bytes} B on a {chip.name}, and the kernel's buffers reach {end} B "
        f"({items}{', ...' * (len(budget) > 8)}). The one from {culprit.source} is the first not to fit. "
    )
    if total <= memory.size_bytes:
        text += f"They take {total} B in all, so lower addresses would do."
    else:
        largest = max(placed, key=lambda it: (it.stop - it.start, it.dtype is not None))
        text += _largest_tile(memory, largest, total)
    region = Region(memory.name, max(culprit.start, memory.size_bytes), end)
    return Evidence(text, (), region, (culprit.source,) if culprit.source else ())


def _largest_tile(memory: Memory, largest: Declaration, total_bytes: int) -> str:
    size = (largest.stop - largest.start) * memory.size_bytes // total_bytes
    size -= size % memory.alignment_bytes
    elements = f" ({size // largest.dtype.size_bytes} {largest.dtype})" if largest.dtype else ""
    return f"With all shrunk alike, the largest tile that fits is {size} B{elements}; or use fewer buffers."


def _explain_reserved(chip: Chip, culprit: Declaration) -> Evidence:
    return Evidence(
        f"{culprit.owner or culprit.name or 'a tensor'} ({culprit.source}) reaches past UB byte "
        f"{chip.ub_usable_bytes}, into the part that the toolkit reserves. That works until an API needs its "
        "scratch there.",
        (),
        Region("UB", max(culprit.start, chip.ub_usable_bytes), culprit.stop),
        (culprit.source,) if culprit.source else (),
    )
