"""A layout of the Unified Buffer, and the banks that one step of an operation touches in it."""

from collections.abc import Iterator

import numpy as np

from vtlib.hardware import BLOCK_BYTES, REPEAT_BYTES, ceil_div
from vtlib.hardware.banks import TIER_BYTES, Conflict, bank, bank_group, conflict
from vtlib.hardware.chips import KIB
from vtlib.messages import N_, sentences, tr
from vtlib.tiling.ub import UBLayout
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis, Panel
from vtlib.views.picture import draw

_CONFLICTS = {"read-read": N_("read-read conflict"), "read-write": N_("read-write conflict")}


@draw.register
def draw_layout(layout: UBLayout, canvas: Canvas, banks: bool | None = None) -> str:
    """The whole of UB to scale; below it each tensor's addresses or, with `banks`, the banks.

    By default the banks follow the addresses if there is a conflict to see in them.
    """
    if banks and not layout.operations:
        raise ValueError(
            tr("banks needs a layout of two tensors or more, so that there is an operation to draw")
        )
    rows_px = 132 if banks else min(max(30 * len(layout.addresses), 90), 240)
    both = banks is None and layout.fits and bool(layout.conflicts)
    canvas.start(164 + rows_px + 50 + 210 * both)
    _draw_whole(layout, canvas)
    if banks:
        return _draw_banks(layout, canvas, 164, 164 + rows_px)
    _draw_tensors(layout, canvas, 164, 164 + rows_px)
    if both:
        return sentences([_describe(layout), _draw_banks(layout, canvas, 242 + rows_px, 374 + rows_px)])
    return _describe(layout)


def _describe(layout: UBLayout) -> str:
    chip, end = layout.chip, layout.end_bytes
    if not layout.fits:
        words = N_("The buffers end at byte {end} of the {chip}'s {ub}: {over} B too many.")
    elif end > chip.ub_usable_bytes:
        words = N_(
            "The buffers end at byte {end} of the {chip}'s {ub}, which is {share:.0%} of UB, "
            "and reach into the reserved part."
        )
    else:
        words = N_("The buffers end at byte {end} of the {chip}'s {ub}, which is {share:.0%} of UB.")
    ub = chip.ub_bytes
    return tr(words, end=end, chip=chip.name, ub=ub, over=end - ub, share=end / ub)


def _colours(layout: UBLayout) -> dict[str, str]:
    return {name: style.SERIES[index % len(style.SERIES)] for index, name in enumerate(layout.addresses)}


def _buffers(layout: UBLayout) -> Iterator[tuple[int, str, int, int, str]]:
    """Each buffer's row, name, start, size and colour. Every second buffer of a tensor is paler."""
    sizes, colours = layout.sizes_bytes, _colours(layout)
    for row, (name, starts) in enumerate(layout.addresses.items()):
        for slot, start in enumerate(starts):
            yield row, name, start, sizes[name], style.tint(colours[name], 0.5 if slot % 2 else 1)


def _draw_whole(layout: UBLayout, canvas: Canvas) -> None:
    chip = layout.chip
    ub, usable, end = chip.ub_bytes / KIB, chip.ub_usable_bytes / KIB, layout.end_bytes / KIB
    ticks = range(0, int(max(ub, end)) + 1, 32) if end < 600 else None
    x = Axis(0, ub if layout.fits else max(end, 1.02 * ub), tr("address (KiB)"), ticks)
    panel = canvas.panel(40, 80, x, Axis(0, 1, ticks=()), title=tr("UB of one {chip} core", chip=chip.name))
    panel.bars(0, 0, ub, 1, style.FAINT)
    _, names, starts, sizes, colours = zip(*_buffers(layout), strict=True)
    panel.bars(np.divide(starts, KIB), 0, np.divide(sizes, KIB), 1, colours, least_px=1)
    labelled_to = 0  # a learner's buffers may overlap, but their names must not
    for start, size, name, colour in sorted(zip(starts, sizes, names, colours, strict=True)):
        if labelled_to <= start <= chip.ub_bytes - size:
            labelled_to = start + size
            panel.text(
                (start + size / 2) / KIB, 0.5, str(name), within=size / KIB, colour=style.ink_on(colour)
            )
    panel.bars(usable, 0, ub - usable, 1, style.MUTED, hatch=True)
    keys = {tr("free"): style.FAINT, tr("reserved"): f"{style.MUTED} hatch"}
    if not layout.fits:
        draw_overflow(panel, ub, 0, end - ub, 1)
        keys[tr("{n:,} B do not fit", n=layout.end_bytes - chip.ub_bytes)] = f"{style.RED} hatch"
    canvas.legend(22, keys)


def draw_overflow(panel: Panel, x: float, y: float, width: float, height: float) -> None:
    """Red, however little it is."""
    panel.bars(x, y, width, height, style.tint(style.RED, 0.2), edge=style.RED, edge_px=2, least_px=10)
    panel.bars(x, y, width, height, style.RED, hatch=True, least_px=10)


def _draw_tensors(layout: UBLayout, canvas: Canvas, top: int, bottom: int) -> None:
    names = [name if len(name) < 9 else f"{name[:7]}…" for name in map(str, layout.addresses)]
    y = Axis(len(names) - 0.5, -0.5, ticks=dict(list(enumerate(names))[:: ceil_div(len(names), 16)]))
    x = Axis(0, layout.end_bytes * (1 if layout.fits else 1.02), tr("address (bytes)"), grid=True)
    panel = canvas.panel(top, bottom, x, y, title=tr("Where each buffer starts"))
    rows, _, starts, sizes, colours = zip(*_buffers(layout), strict=True)
    panel.bars(starts, np.subtract(rows, 0.4), sizes, 0.8, colours, least_px=2)
    if len(names) <= 12:
        for row, start, size, colour in zip(rows, starts, sizes, colours, strict=True):
            panel.text(
                start, row, f" {start}", within=size, align="left", size=11, colour=style.ink_on(colour)
            )
    if not layout.fits:
        panel.line([layout.chip.ub_bytes] * 2, [y.start, y.end], style.RED, dashed=True)
        canvas.legend(top - 18, {tr("end of UB"): f"{style.RED} dash"})


def _worst_step(layout: UBLayout) -> tuple[Conflict, list[tuple[str, int]]]:
    """The first repeat with an avoidable conflict, or else any: its kind, and its operands' addresses."""
    sizes, addresses, avoidable = layout.sizes_bytes, layout.addresses, layout.conflicts
    steps = (
        [(name, addresses[name][slot] + offset) for name in names]
        for names in layout.operations
        for slot in range(layout.buffers)
        for offset in range(REPEAT_BYTES, max(sizes[names[0]], 2 * REPEAT_BYTES), REPEAT_BYTES)
    )
    for step in steps:
        dst, *sources = (address for _, address in step)
        kind = conflict(layout.chip, dst, sources)
        if kind in avoidable or not avoidable:
            break
    return kind, step


def _draw_banks(layout: UBLayout, canvas: Canvas, top: int, bottom: int) -> str:
    if not layout.fits:
        raise ValueError(
            tr("the buffers end at byte {end}, and UB at {ub}", end=layout.end_bytes, ub=layout.chip.ub_bytes)
        )
    chip, colours = layout.chip, _colours(layout)
    groups = bank_group(chip, TIER_BYTES - 1) + 1
    rows = bank(chip, chip.ub_bytes - 1) // groups + 1
    kind, ((dst, dst_address), *sources) = _worst_step(layout)
    touches = [*sources, (dst, dst_address - REPEAT_BYTES)]  # the write lags the reads by one repeat
    names = {
        row: f"{64 * row}–{64 * row + 64} KiB" if chip.arch == 2201 else tr("bank {n}", n=row)
        for row in range(rows)
    }
    x = Axis(-0.5, groups - 0.5, tr("bank group"), range(groups))
    y = Axis(rows - 0.5, -0.5, ticks=names)
    panel = canvas.panel(top, bottom, x, y, left=104, title=tr("The banks in one step"))
    row, column = np.divmod(np.arange(rows * groups), groups)
    panel.bars(column - 0.47, row - 0.46, 0.94, 0.92, style.FAINT)
    cells = []
    for place, (name, address) in enumerate(touches):
        cells.append({bank(chip, address + offset) for offset in range(0, REPEAT_BYTES, BLOCK_BYTES)})
        row, column = np.divmod(sorted(cells[-1]), groups)
        panel.bars(column - 0.42 + 0.28 * place, row - 0.32, 0.27, 0.64, colours[name])
        for across, down in zip(column - 0.285 + 0.28 * place, row, strict=True):
            panel.text(across, down, str(name)[:1], size=11, colour=style.ink_on(colours[name]))
    keys = {tr("read {name:.8}", name=str(name)): colours[name] for name, _ in sources} | {
        tr("write {name:.8}", name=str(dst)): colours[dst]
    }
    if kind != "none":
        *reads, written = cells
        by_bank = written & set().union(*reads) if kind == "read-write" else set()
        if len(reads) > 1 and (kind == "read-read") == (chip.arch == 2201):  # whole groups are in conflict
            first, second = ({cell % groups for cell in read} for read in reads)
            boxes = [(group, 0, rows) for group in first & second]
        else:
            boxes = [(cell % groups, cell // groups, 1) for cell in by_bank or reads[0] & reads[-1]]
        column, row, height = np.array(boxes).T
        panel.bars(column - 0.47, row - 0.46, 0.94, height - 0.08, "none", edge=style.RED, edge_px=2)
        keys[tr(_CONFLICTS[kind])] = f"{style.RED} box"
    canvas.legend(top - 18, keys)
    places = tr(", ").join(
        tr("{name} at {address}", name=name, address=it[0]) for name, it in layout.addresses.items()
    )
    if kind == "none":
        return tr("With {places}, there is no bank conflict.", places=places)
    words = N_("With {places}, there is a {conflict}.")
    if kind not in layout.conflicts:
        words = N_("With {places}, there is a {conflict}, which no placement avoids on a {chip}.")
    return tr(words, places=places, conflict=tr(_CONFLICTS[kind]), chip=chip.name)
