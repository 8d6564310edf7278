"""A run, or several on one axis: the timeline, with findings marked there and on a map of memory."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from vtlib.emulator import Finding, Run
from vtlib.hardware import Pipe
from vtlib.messages import sentences, tr, trn

from ..timeline.memory import Strip, strips_of
from ..timeline.plot import LEFT_PX, RIGHT_PX, badge, draw_timeline
from ..timeline.scene import Cores, Scene
from . import Axis, Canvas, Runs, draw, style, text_width_px

_MOST_FINDINGS = _MOST_STRIPS = 4
_STRIP_PX = 68
_LINE_PX = 19


@draw.register
def draw_run(run: Run, canvas: Canvas, *choices: Any, **options: Any) -> str:
    return draw_runs({run.name: run}, canvas, *choices, **options)


@draw.register(Runs)
def draw_runs(
    runs: Mapping[str, Run],
    canvas: Canvas,
    core: Cores = None,
    window_us: tuple[float, float] | None = None,
    memory: bool | None = None,
    advice: bool = True,
    title: str = "",
    buffers: bool = False,
    below_px: int = 0,
) -> str:
    """The pipes of one core or several: by default the core of the first finding, or else the last to end.

    A long run shows a window, at its first finding or its start. `window_us=(0, run.duration_us)` shows all
    of it, as a summary if need be. The memory map is drawn if a mistake names some bytes, or as `memory` says.
    `buffers` adds a row for each buffer. `below_px` leaves room at the bottom, for the caller to draw in.
    """
    scene = Scene(runs, core, window_us, advice, buffers)
    first = scene.cores[0]
    own = _first_few(first.findings)
    regions = [finding.region for finding in own.values() if finding.region]
    named = {
        finding.region.memory for finding in own.values() if finding.region and finding.severity != "advice"
    }
    strips = []
    if memory or (memory is None and named):
        strips = [strip for strip in strips_of(first, regions) if memory or strip.memory in named]
        strips = sorted(strips, key=lambda strip: strip.memory not in named)[:_MOST_STRIPS]

    top = 40 if len(runs) == 1 else 50
    most_px = 190 if len(scene.cores) == 1 and not buffers else 300
    bottom = top + int(min((44 if len(scene.rows) < 4 else 38) * scene.height, most_px))
    notes_top = bottom + 48 + _STRIP_PX * len(strips)
    height_px = notes_top + 30 + _LINE_PX * min(len(scene.findings), _MOST_FINDINGS + 1)

    def draw_still() -> None:
        canvas.title(title or _title(scene))
        canvas.legend(notes_top + 11, draw_timeline(canvas, scene, top, bottom), LEFT_PX)
        for index, strip in enumerate(strips):
            _draw_strip(canvas, bottom + 48 + _STRIP_PX * index, strip, own)
        _list_findings(canvas, notes_top + 33 - _LINE_PX, scene.findings)

    canvas.start(height_px + below_px)
    canvas.scene = scene
    canvas.scene_px = height_px
    canvas.put_off.append(draw_still)
    return sentences(_describe(scene))


def _first_few(findings: Mapping[int, Finding]) -> dict[int, Finding]:
    return {number: finding for number, finding in findings.items() if number <= _MOST_FINDINGS}


def _which(scene: Scene, run_name: str) -> str:
    cores = [core for core in scene.cores if core.run_name == run_name]
    return cores[0].trace.label if len(cores) == 1 else tr("{n} cores", n=len(cores))


def _title(scene: Scene) -> str:
    if len(scene.runs) > 1:
        return tr("{n} runs on one axis", n=len(scene.runs))
    first, *others = scene.cores
    shown = f"{first.run_name[:48]}: {_which(scene, first.run_name)}"
    # Each kind of core counts from 0.
    launched = sum(bool(others) or trace.is_cube == first.trace.is_cube for trace in first.run.traces)
    return (
        tr("{cores} of {launched}", cores=shown, launched=launched) if launched > len(scene.cores) else shown
    )


def _describe(scene: Scene) -> Iterator[str]:
    for name, run in scene.runs.items():
        busy_ns = defaultdict(list)
        for core, pipe in scene.rows:
            if core.run_name == name and isinstance(pipe, Pipe):
                busy_ns[pipe].append(run.timing.busy_ns[core.trace.index][pipe])
        busy = ", ".join(f"{pipe} {sum(ns) / len(ns) / 1000:.2f}" for pipe, ns in busy_ns.items())
        words = tr(
            "The timeline of {cores}. Modelled busy time in µs: {busy}.", cores=_which(scene, name), busy=busy
        )
        yield f"{name}: {words}" if len(scene.runs) > 1 else words
    start, end = scene.window_us
    earliest, latest = scene.extent_us
    if earliest < start or end < latest:
        yield tr(
            "Only {start:.2f} to {end:.2f} µs is drawn; window_us= chooses another stretch.",
            start=start,
            end=end,
        )
    if scene.findings:
        listed = ", ".join(
            f"#{number} {finding.kind}" for number, finding in _first_few(scene.findings).items()
        )
        yield tr("Findings: {findings}.", findings=listed)


def _draw_strip(canvas: Canvas, top: float, strip: Strip, findings: Mapping[int, Finding]) -> None:
    depth = strip.depth
    y = Axis(depth, -0.45 * depth, ticks={depth / 2: tr("{memory} bytes", memory=strip.memory[:8])})
    edges = list(strip.shares.items())[:: len(strip.shares) // 8 + 1]
    x = Axis(0, 1, ticks={share: f"{edge:,}" for edge, share in edges})
    panel = canvas.panel(top, top + _STRIP_PX - 26, x, y, LEFT_PX, RIGHT_PX)
    colours = style.series(slot.name for slot in strip.levels)
    for slot, level in strip.levels.items():
        left, width = strip.place(slot)
        panel.bars(left, level, width, 1, style.tint(colours[slot.name], 0.3), edge=style.PAPER)
        if depth <= 2:
            panel.label(left + width / 2, level + 0.5, slot.name, within=width)
    for number, finding in findings.items():
        if finding.region and finding.region in strip.regions:
            colour = style.FINDINGS[finding.severity]
            left, width = strip.place(finding.region)
            panel.bars(left, y.end, width, -y.end, colour, hatch=True, least_px=4)
            panel.outline(left, 0, width, depth, edge=colour)
            badge(canvas, panel, left + width / 2, y.end / 2, number, colour)


def _list_findings(canvas: Canvas, top: float, findings: Mapping[int, Finding]) -> None:
    severities = {"error": "", "warning": tr(" (warning)"), "advice": tr(" (advice)")}
    for number, finding in _first_few(findings).items():
        lines = ", ".join(map(str, sorted(finding.lines[:4])))
        parts = [
            finding.kind + severities[finding.severity],
            " / ".join(dict.fromkeys(call.label for call in finding.instructions[:2])),
            lines and trn("line {lines}", "lines {lines}", len(finding.lines), lines=lines),
            str(finding.region or ""),
        ]
        words = "  ·  ".join(filter(None, parts))[:120]
        while text_width_px(words) > RIGHT_PX - LEFT_PX + 20:
            words = f"{words[:-4]}…"
        y = top + _LINE_PX * number
        badge(canvas, canvas.sheet, LEFT_PX + 8, y, number, style.FINDINGS[finding.severity])
        canvas.text(LEFT_PX + 22, y, words)
    if len(findings) > _MOST_FINDINGS:
        more = tr("and {n} more", n=len(findings) - _MOST_FINDINGS)
        canvas.text(LEFT_PX + 22, y + _LINE_PX, more, colour=style.MUTED)
