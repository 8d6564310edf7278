"""A layout of the Unified Buffer: to scale, and tensor by tensor."""

from typing import NamedTuple

from vtlib.hardware import ceil_div
from vtlib.hardware.chips import KIB
from vtlib.messages import N_, sentences, tr
from vtlib.tiling.ub import UBLayout

from . import Axis, Canvas, Panel, draw, style
from .banks import draw_banks

_TOP = 164  # of what is below the whole


class _Buffer(NamedTuple):
    start: int
    size: int
    row: int
    name: str
    colour: str


@draw.register
def draw_layout(layout: UBLayout, canvas: Canvas, banks: bool | None = None) -> str:
    """The whole of UB to scale; below it each tensor's addresses or, with `banks`, the banks.

    By default the banks follow the addresses if there is a conflict to see in them.
    """
    colours = style.series(layout.addresses)
    buffers = sorted(
        _Buffer(start, layout.sizes_bytes[name], row, str(name), style.alternate(colours[name], slot))
        for row, (name, starts) in enumerate(layout.addresses.items())
        for slot, start in enumerate(starts)
    )
    bottom = _TOP + (132 if banks else min(max(30 * len(colours), 90), 240))
    both = banks is None and layout.fits and bool(layout.conflicts)
    canvas.start(bottom + 50 + 210 * both)
    _draw_whole(layout, buffers, canvas)
    if banks:
        return draw_banks(layout, canvas, _TOP)
    _draw_tensors(layout, buffers, canvas, bottom)
    return sentences([_describe(layout), both and draw_banks(layout, canvas, bottom + 78)])


def _describe(layout: UBLayout) -> str:
    chip = layout.chip
    end = layout.end_bytes
    if not layout.fits:
        words = N_("The buffers end at byte {end} of the {chip.name}'s {chip.ub_bytes}: {over} B too many.")
    elif end > chip.ub_usable_bytes:
        words = N_(
            "The buffers end at byte {end} of the {chip.name}'s {chip.ub_bytes}, which is {share:.0%} of UB, "
            "and reach into the reserved part."
        )
    else:
        words = N_(
            "The buffers end at byte {end} of the {chip.name}'s {chip.ub_bytes}, which is {share:.0%} of UB."
        )
    return tr(words, end=end, chip=chip, over=end - chip.ub_bytes, share=end / chip.ub_bytes)


def _draw_whole(layout: UBLayout, buffers: list[_Buffer], canvas: Canvas) -> None:
    chip = layout.chip
    ub = chip.ub_bytes
    end = layout.end_bytes
    right = ub if layout.fits else max(end, ub + ub // 50)
    pitch = 32 * KIB * ceil_div(right, 320 * KIB)
    ticks = {place: f"{place // KIB:,}" for place in range(0, right + 1, pitch)}
    addresses = Axis(0, right, tr("address (KiB)"), ticks)
    panel = canvas.panel(
        40, 80, addresses, Axis.bare(0, 1), title=tr("UB of one {chip} core", chip=chip.name)
    )
    panel.bars(0, 0, ub, 1, style.FAINT)
    labelled_to = 0  # a learner's buffers may overlap, but their names must not
    for start, size, _, name, colour in buffers:
        panel.bars(start, 0, size, 1, colour, least_px=1)
        if labelled_to <= start <= ub - size:
            labelled_to = start + size
            panel.label(start + size / 2, 0.5, name, colour, within=size, size=12)
    panel.bars(chip.ub_usable_bytes, 0, ub - chip.ub_usable_bytes, 1, style.MUTED, hatch=True)
    keys = {tr("free"): style.FAINT, tr("reserved"): f"{style.MUTED} hatch"}
    if not layout.fits:
        draw_overflow(panel, ub, 0, end - ub, 1)
        keys[tr("{n:,} B do not fit", n=end - ub)] = f"{style.RED} hatch"
    canvas.legend(22, keys)


def draw_overflow(panel: Panel, x: float, y: float, width: float, height: float) -> None:
    """Red, however little it is."""
    panel.bars(x, y, width, height, style.tint(style.RED, 0.2), edge=style.RED, edge_px=2, least_px=10)
    panel.bars(x, y, width, height, style.RED, hatch=True, least_px=10)


def _draw_tensors(layout: UBLayout, buffers: list[_Buffer], canvas: Canvas, bottom: int) -> None:
    names = [name if len(name) < 9 else f"{name[:7]}…" for name in map(str, layout.addresses)]
    addresses = Axis(0, layout.end_bytes * (1 if layout.fits else 1.02), tr("address (bytes)"), grid=True)
    panel = canvas.panel(_TOP, bottom, addresses, Axis.rows(names), title=tr("Where each buffer starts"))
    for start, size, row, _, colour in buffers:
        panel.bars(start, row - 0.4, size, 0.8, colour, least_px=2)
        if len(names) <= 12:
            panel.label(start, row, f" {start}", colour, within=size, align="left")
    if not layout.fits:
        panel.verticals(layout.chip.ub_bytes, style.RED, width_px=2, dashed=True)
        canvas.legend(_TOP - 18, {tr("end of UB"): f"{style.RED} dash"})
