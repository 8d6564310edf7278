"""A run: its timeline, with its findings marked there and on a map of its memory."""

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real

from vtlib.emulator.findings import Finding
from vtlib.emulator.run import Run
from vtlib.emulator.trace import WAIT_FLAG, CoreTrace, Instruction
from vtlib.hardware import Pipe, whole_number
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.figures.memory import STRIP_PX, badge, draw_memory, memories_of
from vtlib.views.figures.timeline import (
    BAR,
    LEFT_PX,
    MOST_BARS,
    TILE_KEYS,
    TIME_LABEL,
    Timeline,
    pipes_in_use,
)
from vtlib.views.panel import Axis
from vtlib.views.picture import draw

_MOST_FINDINGS = 4
_MOST_CORES = 64
_WINDOW_INSTRUCTIONS = 24  # of the fullest pipe, in the window that a long run shows by default
_LINE_PX = 19


@draw.register
def draw_run(
    run: Run,
    canvas: Canvas,
    core: int | Iterable[int] | None = None,
    window_us: tuple[float, float] | None = None,
    memory: bool | None = None,
    advice: bool = True,
    title: str = "",
) -> str:
    """The pipes of one core or several: by default the core of the first finding, or else the last to end.

    A long run shows a window, at its first finding or its start. `window_us=(0, run.duration_us)` shows all
    of it, as a summary if need be. The memory map is drawn if a mistake names some bytes, or as `memory` says.
    """
    findings = [it for it in run.findings if advice or it.severity != "advice"]
    numbered = dict(enumerate(findings[:_MOST_FINDINGS], 1))
    traces = _choose_cores(run, core, findings)
    from_us, to_us = _default_window(traces, findings) if window_us is None else _checked(window_us)
    pipes = pipes_in_use(traces, [it.pipe for finding in numbered.values() for it in finding.instructions])
    named = [it.region.memory for it in numbered.values() if it.region and it.severity != "advice"]
    strips = [*dict.fromkeys(named + memories_of(traces[0]) if memory else named if memory is None else [])][
        :4
    ]

    bottom = 40 + min(
        (44 if len(pipes) < 4 else 38) * len(pipes) * len(traces), 190 if len(traces) == 1 else 300
    )
    notes_top = bottom + 48 + STRIP_PX * len(strips)
    canvas.start(notes_top + 30 + _LINE_PX * (len(numbered) + (len(findings) > len(numbered))))
    which = f"core {traces[0].index}" if len(traces) == 1 else f"{len(traces)} cores"
    title = title or f"{run.name[:48]}: {which}{f' of {run.cores}' * (run.cores > len(traces))}"
    time = Axis(from_us, to_us, TIME_LABEL, grid=True)
    timeline = Timeline(canvas, traces, pipes, 40, bottom, time, title)
    timeline.draw_busy(run.timing.busy_ns)
    keys = TILE_KEYS | (
        {"crowded: the taller, the busier": f"{style.MUTED} line"} if timeline.summarised else {}
    )
    if not timeline.roomy:
        keys = {pipe.name: style.PIPES[pipe] for pipe in pipes}
    if timeline.draw_flags():
        keys["a flag or barrier: its tip waits for its tail"] = f"{style.INK} line"
    mark_findings(timeline, numbered)
    for index, name in enumerate(strips):
        draw_memory(canvas, bottom + 48 + STRIP_PX * index, run, traces[0], name, numbered)
    canvas.legend(notes_top + 11, keys, left=LEFT_PX)
    _list_findings(canvas, notes_top + 33, numbered, len(findings))

    busy = ", ".join(
        f"{pipe} {sum(run.timing.busy_ns[it.index][pipe] for it in traces) / 1000 / len(traces):.2f}"
        for pipe in pipes
    )
    whole = from_us <= min(it.start_ns for it in traces) / 1000 and to_us >= _end_ns(traces) / 1000
    part = (
        ""
        if whole
        else f" Only {from_us:.2f} to {to_us:.2f} µs is drawn; window_us= chooses another stretch."
    )
    listed = ", ".join(f"#{number} {it.kind}" for number, it in numbered.items())
    return f"The timeline of {which}. Modelled busy time in µs: {busy}.{part}{f' Findings: {listed}.' * bool(listed)}"


def _choose_cores(run: Run, core: int | Iterable[int] | None, findings: Sequence[Finding]) -> list[CoreTrace]:
    if core is None:
        for finding in findings[:1]:
            return [run.traces[finding.instructions[-1].core if finding.instructions else finding.cores[0]]]
        return [max(run.traces, key=lambda trace: trace.end_ns)]
    wanted = core if isinstance(core, Iterable) and not isinstance(core, str) else [core]
    cores = dict.fromkeys(whole_number("core", it, least=0, most=run.cores - 1) for it in wanted)
    if not 1 <= len(cores) <= _MOST_CORES:
        raise ValueError(f"core must name from 1 to {_MOST_CORES} cores, not {len(cores)}")
    return [run.traces[index] for index in cores]


def _checked(window_us: tuple[float, float]) -> tuple[float, float]:
    ends = tuple(window_us) if isinstance(window_us, Iterable) else ()
    if (
        len(ends) != 2
        or not all(isinstance(it, Real) for it in ends)
        or not 0 <= ends[0] < ends[1] < math.inf
    ):
        raise ValueError(f"window_us must be (start, end) with 0 <= start < end, not {window_us!r}")
    return float(ends[0]), float(ends[1])


def _end_ns(traces: Sequence[CoreTrace]) -> float:
    return max(trace.end_ns for trace in traces)


def _default_window(traces: Sequence[CoreTrace], findings: Sequence[Finding]) -> tuple[float, float]:
    start, end = min(trace.start_ns for trace in traces), _end_ns(traces)
    halted = any(trace.halted for trace in traces)
    # S and MTE1 take many small steps for each tile, so they do not set the scale.
    fullest = max(
        len(trace.by_pipe[pipe]) for trace in traces for pipe in Pipe if pipe not in (Pipe.S, Pipe.MTE1)
    )
    if len(traces) == 1 and fullest > MOST_BARS // 2:
        # Wide enough for a few instructions of each pipe, where one pipe has far more than the others.
        rarest = min(len(work) for work in traces[0].by_pipe if len(work) > 3)
        width = (end - start) * max(_WINDOW_INSTRUCTIONS / fullest, min(3 / rarest, MOST_BARS / 2 / fullest))
        marked = [
            it for finding in findings[:1] if finding.severity != "advice" for it in finding.instructions
        ]
        focus = end if halted else min((_span_ns(traces[0], it)[0] for it in marked), default=start)
        start = max(start, min(focus - width / 4, end - width))
        end = start + width
    width = (end - start) or 1000
    return start / 1000, (start + width * (1.5 if halted else 1.01)) / 1000


def _span_ns(trace: CoreTrace, it: Instruction) -> tuple[float, float]:
    """A flag takes no time, and what never ran stands where its pipe stopped."""
    if hasattr(it, "end_ns"):
        return it.start_ns, it.end_ns
    if hasattr(it, "clock") and it.core == trace.index:
        return (moment := trace.moment_ns(it.clock)), moment
    work = trace.by_pipe[it.pipe]
    return (moment := work[-1].end_ns if work else trace.start_ns), moment


def mark_findings(timeline: Timeline, findings: Mapping[int, Finding]) -> None:
    """Box the instructions of each finding's first occurrence, and hatch each wait that never ends."""
    panel, time = timeline.panel, timeline.panel.x
    badges = []
    for trace in timeline.traces:
        stalled = False
        for number, finding in findings.items():
            colour = style.FINDINGS[finding.severity]
            for it in finding.instructions:
                y, (start, end) = timeline.rows[trace.index, it.pipe], _span_ns(trace, it)
                start, end = start / 1000, end / 1000
                if finding.kind == "deadlock":
                    if it.op is not WAIT_FLAG or trace.index not in finding.cores or start >= time.end:
                        continue
                    stalled, start = True, max(start, time.start)
                    panel.bars(start, y - BAR / 2, time.end - start, BAR, colour, hatch=True)
                    words, room = f" waits for {it.params} (line {it.line}) ", time.end - start
                    if timeline.roomy:
                        panel.text(start + room / 2, y, words, within=room, size=11, background=style.PAPER)
                elif it.core == trace.index and start <= time.end and end >= time.start:
                    if finding.severity != "advice":
                        box = (start, y - BAR / 2, end - start, BAR)
                        panel.bars(*box, "none", edge=colour, edge_px=2.5, least_px=3)
                else:
                    continue
                badges.append((max(start, time.start), y - BAR / 2 - 4 / timeline.row_px, number, colour))
        if trace.halted and not stalled and time.start <= trace.end_ns / 1000 <= time.end:
            rows = [y for (core, _), y in timeline.rows.items() if core == trace.index]
            x = trace.end_ns / 1000
            panel.line([x, x], [rows[0] - 0.5, rows[-1] + 0.5], style.RED, dashed=True)
            for number, finding in findings.items():
                if not finding.instructions and trace.index in finding.cores:
                    badges.append((x, rows[0] - 0.5, number, style.FINDINGS[finding.severity]))
            if len(timeline.traces) == 1:
                panel.text(x, rows[-1], "the core stops here", dx=8, align="left", colour=style.RED)
    for mark in badges if timeline.roomy else ():
        badge(panel, *mark)


def _list_findings(canvas: Canvas, top: float, findings: Mapping[int, Finding], total: int) -> None:
    for number, it in findings.items():
        y, lines = top + _LINE_PX * (number - 1), ", ".join(map(str, sorted(it.lines[:4])))
        badge(canvas.sheet, LEFT_PX + 8, y, number, style.FINDINGS[it.severity])
        parts = [
            it.kind if it.severity == "error" else f"{it.kind} ({it.severity})",
            " and ".join(dict.fromkeys(call.label for call in it.instructions[:2])),
            f"line{'s' * (len(it.lines) > 1)} {lines}" * bool(lines),
            str(it.region or ""),
        ]
        words = "  ·  ".join(filter(None, parts))
        canvas.text(LEFT_PX + 22, y, words if len(words) < 108 else f"{words[:106]}…")
    if more := total - len(findings):
        canvas.text(LEFT_PX + 22, top + _LINE_PX * len(findings), f"and {more} more", colour=style.MUTED)
