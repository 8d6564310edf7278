"""What a faulty kernel leaves behind: its output, and the parts of GM that its copies touched."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vtcourse.explorer import CannotDraw
from vtlib.emulator.findings import Region
from vtlib.emulator.run import Run
from vtlib.messages import N_, sentences, tr, trn
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis
from vtlib.views.timeline.scene import TIME_LABEL

_HANGS, _ABORTS = N_("The kernel hangs."), N_("The kernel aborts.")
_STOPS = {"deadlock": _HANGS, "misaligned": _ABORTS, "capacity": _ABORTS}  # what a chip does
_VERBS = {"load": N_("loads {array}"), "store": N_("stores {array}")}
_MOST_DOTS = 2048
_MOST_COPIES = 400  # drawn, for one array on one core


def outcome(run: Run) -> str:
    """What someone with only a chip would see, if the kernel does not finish."""
    stop = next((_STOPS[it.kind] for it in run.findings if it.kind in _STOPS), None)
    return tr(stop) if stop else tr("The kernel stops.") if run.halted else ""


def draw_output(canvas: Canvas, run: Run, z: NDArray[Any], expected: NDArray[Any], title: str) -> str:
    """Each element of z, which began as NaN, against what it should be; and for how long each core ran."""
    canvas.start(380)
    canvas.text(16, 22, title, size=13, bold=True)
    stopped, right = outcome(run), style.tint(style.BLUE, 0.5)
    reach = 1.15 * max(3, float(np.abs(expected).max()))
    across = Axis(-0.5, len(z) - 0.5, tr("element of z"))
    values = canvas.panel(
        62, 190, Axis(across.start, across.end, ticks=()), Axis(-reach, reach, tr("value"), grid=True)
    )
    strip = canvas.panel(196, 220, across, Axis(0, 1, ticks=()))
    places = np.arange(len(z))[:: 1 + len(z) // _MOST_DOTS]
    size_px = 7 if len(z) <= 200 else 4.5
    values.dots(places, expected[places], style.RULE, size_px=size_px, marker="plus")
    _draw_durations(canvas, run, stopped)
    keys = {"x + y": f"{style.RULE} dot"}
    if stopped:
        strip.bars(-0.5, 0, len(z), 1, style.FAINT)
        strip.text(len(z) / 2, 0.5, tr("There is no output."))
        canvas.legend(46, keys, left=values.left)
        return stopped
    unwritten = np.isnan(z)
    wrong = (z != expected) & ~unwritten
    for marked, colour in ((~wrong, style.BLUE), (wrong, style.RED)):
        shown = places[marked[places]]
        values.dots(shown, np.clip(z[shown], -reach, reach), colour, size_px=size_px)
    strip.bars(-0.5, 0, len(z), 1, right)
    for marked, colour in ((unwritten, style.INK), (wrong, style.PAPER), (wrong, style.RED)):
        starts, stops = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2).T
        strip.bars(starts - 0.5, 0, stops - starts, 1, colour, hatch=colour == style.RED, least_px=1)
    keys |= {tr("right"): right, tr("wrong"): f"{style.RED} hatch", tr("never written"): style.INK}
    canvas.legend(46, keys, left=values.left)
    faults = [
        tr(words, n=marked.sum(), first=np.flatnonzero(marked)[0])
        for marked, words in (
            (wrong, N_("{n} wrong, from element {first}")),
            (unwritten, N_("{n} never written, from element {first}")),
        )
        if marked.any()
    ]
    finishes = trn(
        "The kernel finishes, in {us:.2f} µs by the model.",
        "On {n} cores the kernel finishes, in {us:.2f} µs by the model.",
        run.cores,
        us=run.duration_us,
    )
    if faults:
        return sentences(
            [finishes, tr("In an output of {n}: {faults}.", n=len(z), faults=tr("; ").join(faults))]
        )
    return sentences([finishes, tr("The whole output of {n} is right.", n=len(z))])


def _draw_durations(canvas: Canvas, run: Run, stopped: str) -> None:
    starts, ends = np.array([(trace.start_ns, trace.end_ns) for trace in run.traces]).T / 1000
    rows = np.arange(run.cores)
    time = Axis(0, ends.max() * (2 if stopped else 1.05), tr(TIME_LABEL), grid=True)
    cores = Axis(run.cores - 0.5, -0.5, tr("core"), range(run.cores) if run.cores <= 4 else None)
    panel = canvas.panel(276, 336, time, cores)
    if stopped:
        panel.bars(0, -0.4, time.end, run.cores - 0.2, style.RED, hatch=True)
        panel.text(
            time.end / 2, run.cores / 2 - 0.5, f" {stopped} ", size=14, bold=True, background=style.PAPER
        )
        return
    panel.bars(0, rows - 0.4, starts, 0.8, style.FAINT)
    panel.bars(starts, rows - 0.4, ends - starts, 0.8, style.GREEN, least_px=1)
    canvas.legend(264, {tr("the launch"): style.FAINT, tr("at work"): style.GREEN})


def draw_copies(canvas: Canvas, run: Run, length: int, size_bytes: int) -> str:
    """A row for each core's loads of each array, and its stores. Odd copies lie lower, so overlaps show."""
    rows: dict[tuple[int, str, str], list[tuple[int, int]]] = {}
    totals: dict[str, int] = {}
    for trace in run.traces:
        for it in trace.executed:
            if it.op.name in _VERBS and it.gm_access:
                region = Region.of(it.gm_access)
                span = region.start // size_bytes, region.stop // size_bytes
                rows.setdefault((trace.index, it.op.name, region.memory), []).append(span)
                name = tr(_VERBS[it.op.name], array=region.memory)
                totals[name] = totals.get(name, 0) + span[1] - span[0]
    if not rows:
        raise CannotDraw(sentences([outcome(run), tr("It made no copy, so there is none to draw.")]).strip())
    row_px = min(72, max(2, 336 // len(rows)))
    canvas.start(98 + row_px * len(rows))
    names = {
        row: tr("core {core} {does}", core=core, does=tr(_VERBS[verb], array=array))
        for row, (core, verb, array) in enumerate(rows)
        if row % (1 + len(rows) // 25) == 0
    }
    end = max(length, *(stop for spans in rows.values() for _, stop in spans))
    axes = Axis(0, 1.02 * end, tr("element")), Axis(len(rows) - 0.5, -0.5, ticks=names)
    panel = canvas.panel(
        48, 48 + row_px * len(rows), *axes, left=120, title=tr("The copies, numbered in order")
    )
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
    canvas.legend(28, {tr("the end of the arrays"): f"{style.INK} dash"})
    moved = ", ".join(f"{name}: {count}" for name, count in totals.items())
    return tr("The arrays' length is {n}. In all, the kernel {moved}.", n=length, moved=moved)
