"""What a faulty kernel leaves behind: its output, and the parts of GM that its copies touched."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vtlib.emulator.findings import Region
from vtlib.emulator.run import Run
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis

_STOPS = {"deadlock": "hangs", "misaligned": "aborts", "capacity": "aborts"}  # what a chip does
_MOST_COPIES = 400  # drawn, for one array on one core


def outcome(run: Run) -> str:
    """What someone with only a chip would see, if the kernel does not finish."""
    seen = next((_STOPS[it.kind] for it in run.findings if it.kind in _STOPS), "stops" * run.halted)
    return seen and f"The kernel {seen}."


def draw_output(canvas: Canvas, run: Run, z: NDArray[Any], expected: NDArray[Any], title: str) -> str:
    """Each element of z, which began as NaN, against what it should be."""
    canvas.start(190)
    panel = canvas.panel(48, 140, Axis(0, len(z), "element of z"), Axis(0, 1, ticks=()), left=24)
    canvas.text(16, 24, title, size=13, bold=True)
    if stopped := outcome(run):
        panel.bars(0, 0, len(z), 1, style.FAINT)
        panel.text(len(z) / 2, 0.5, f"{stopped} There is no output.", size=14)
        return stopped
    unwritten = np.isnan(z)
    wrong = (z != expected) & ~unwritten
    panel.bars(0, 0, len(z), 1, style.tint(style.BLUE, 0.5))
    for marked, colour in ((unwritten, style.INK), (wrong, style.PAPER), (wrong, style.RED)):
        starts, stops = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2).T
        panel.bars(starts, 0, stops - starts, 1, colour, hatch=colour == style.RED, least_px=1)
    canvas.legend(
        24, {"right": style.tint(style.BLUE, 0.5), "wrong": f"{style.RED} hatch", "never written": style.INK}
    )
    faults = [
        f"{marked.sum()} {word}, from element {np.flatnonzero(marked)[0]}"
        for marked, word in ((wrong, "wrong"), (unwritten, "never written"))
        if marked.any()
    ]
    verdict = f"Of {len(z)} elements: {'; '.join(faults)}." if faults else f"All {len(z)} elements are right."
    return f"The kernel finishes, in {run.duration_us:.2f} µs by the model. {verdict}"


def draw_copies(canvas: Canvas, run: Run, length: int, size_bytes: int) -> str:
    """A row for each core's loads of each array, and its stores. Odd copies lie lower, so overlaps show."""
    rows: dict[tuple[int, str, str], list[tuple[int, int]]] = {}
    totals: dict[str, int] = {}
    for trace in run.traces:
        for it in trace.executed:
            if it.op.name in ("load", "store") and it.gm_access:
                region = Region.of(it.gm_access)
                span = region.start // size_bytes, region.stop // size_bytes
                rows.setdefault((trace.index, it.op.name, region.memory), []).append(span)
                name = f"{it.op.name}s {region.memory}"
                totals[name] = totals.get(name, 0) + span[1] - span[0]
    if not rows:
        raise ValueError("the kernel made no copy")
    row_px = min(44, 336 // len(rows))
    canvas.start(98 + row_px * len(rows))
    names = {row: f"core {core} {verb}s {array}" for row, (core, verb, array) in enumerate(rows)}
    end = max(length, *(stop for spans in rows.values() for _, stop in spans))
    axes = Axis(0, 1.02 * end, "element"), Axis(len(rows) - 0.5, -0.5, ticks=names)
    panel = canvas.panel(48, 48 + row_px * len(rows), *axes, left=120, title="The copies, numbered in order")
    bars = []
    for row, ((_, verb, _), spans) in enumerate(rows.items()):
        colour = style.BLUE if verb == "load" else style.ORANGE
        for number, (start, stop) in enumerate(spans[:_MOST_COPIES]):
            top, shade = row - 0.4 + number % 2 * 0.4, style.tint(colour, 1 - number % 2 / 2)
            bars.append((start, top, stop - start, shade))
            if row_px >= 36 and len(spans) <= 32:
                middle, ink = (start + stop) / 2, style.ink_on(shade)
                panel.text(middle, top + 0.2, str(number), within=stop - start, size=11, colour=ink)
    starts, tops, widths, shades = zip(*bars, strict=True)
    panel.bars(
        starts,
        tops,
        widths,
        0.4,
        shades,
        edge=style.INK if len(bars) < 150 else None,
        edge_px=0.7,
        least_px=1,
    )
    panel.line([length] * 2, [-0.5, len(rows) - 0.5], dashed=True, width_px=1.5)
    canvas.legend(28, {"the end of the arrays": f"{style.INK} dash"})
    moved = ", ".join(f"{name}: {count}" for name, count in totals.items())
    return f"The arrays have {length} elements. In all, the kernel {moved}."
