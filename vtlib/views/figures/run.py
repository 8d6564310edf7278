"""A run, or several on one axis: the timeline, with findings marked there and on a map of memory."""

from collections.abc import Mapping
from typing import Any

from vtlib.emulator.findings import Finding
from vtlib.emulator.run import Run
from vtlib.hardware import Pipe
from vtlib.messages import sentences, tr, trn
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.figures.memory import STRIP_PX, draw_memory, memories_of
from vtlib.views.figures.timeline import LEFT_PX, RIGHT_PX, Timeline, badge
from vtlib.views.lettering import text_width_px
from vtlib.views.picture import Runs, draw
from vtlib.views.timeline.scene import Cores, Scene

_MOST_FINDINGS = _MOST_STRIPS = 4
_LINE_PX = 19


@draw.register
def draw_run(
    run: Run,
    canvas: Canvas,
    core: Cores = None,
    window_us: tuple[float, float] | None = None,
    memory: bool | None = None,
    advice: bool = True,
    title: str = "",
    **more: Any,
) -> str:
    """The pipes of one core or several: by default the core of the first finding, or else the last to end.

    A long run shows a window, at its first finding or its start. `window_us=(0, run.duration_us)` shows all
    of it, as a summary if need be. The memory map is drawn if a mistake names some bytes, or as `memory` says.
    """
    return draw_runs({run.name: run}, canvas, core, window_us, memory, advice, title, **more)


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
    """`buffers` adds a row for each buffer. `below_px` leaves room at the bottom, for the caller to draw in."""
    scene = Scene(runs, core, window_us, advice, buffers)
    first = scene.cores[0]
    numbered = {number: it for number, (_, it) in enumerate(scene.findings[:_MOST_FINDINGS], 1)}
    own = {n: it for n, it in numbered.items() if scene.findings[n - 1][0] == first.run_name}
    named = [it.region.memory for it in own.values() if it.region and it.severity != "advice"]
    wanted = named + memories_of(first.trace) if memory else named if memory is None else []
    strips = list(dict.fromkeys(wanted))[:_MOST_STRIPS]

    top = 40 if len(runs) == 1 else 50
    most_px = 190 if len(scene.cores) == 1 and not buffers else 300
    bottom = top + int(min((44 if len(scene.rows) < 4 else 38) * scene.height, most_px))
    notes_top = bottom + 48 + STRIP_PX * len(strips)
    height_px = notes_top + 30 + _LINE_PX * min(len(scene.findings), _MOST_FINDINGS + 1)

    def draw_still() -> None:
        canvas.text(16, 22, title or _title(scene), size=13, bold=True)
        timeline = Timeline(canvas, scene, top, bottom)
        for index, name in enumerate(strips):
            draw_memory(canvas, bottom + 48 + STRIP_PX * index, first.run, first.trace, name, own)
        canvas.legend(notes_top + 11, timeline.keys, left=LEFT_PX)
        _list_findings(canvas, notes_top + 33, numbered, len(scene.findings))

    canvas.start(height_px + below_px)
    canvas.live = scene, height_px
    canvas.put_off.append(draw_still)
    return sentences(_describe(scene, numbered))


def _which(scene: Scene, run_name: str) -> str:
    cores = [it for it in scene.cores if it.run_name == run_name]
    return cores[0].label if len(cores) == 1 else tr("{n} cores", n=len(cores))


def _title(scene: Scene) -> str:
    (name, run), *others = scene.runs.items()
    if others:
        return tr("{n} runs on one axis", n=len(scene.runs))
    kind = scene.cores[0].trace.is_cube if len(scene.cores) == 1 else None  # each kind counts from 0
    if (launched := sum(kind in (None, it.is_cube) for it in run.traces)) > len(scene.cores):
        return tr(
            "{name}: {cores} of {launched}", name=name[:48], cores=_which(scene, name), launched=launched
        )
    return f"{name[:48]}: {_which(scene, name)}"


def _describe(scene: Scene, findings: Mapping[int, Finding]) -> list[str]:
    said = []
    for name, run in scene.runs.items():
        busy_ns: dict[Pipe, list[float]] = {}
        for core, pipe, *_ in scene.rows:
            if core.run_name == name and isinstance(pipe, Pipe):
                busy_ns.setdefault(pipe, []).append(run.timing.busy_ns[core.trace.index][pipe])
        busy = ", ".join(f"{pipe} {sum(ns) / len(ns) / 1000:.2f}" for pipe, ns in busy_ns.items())
        words = tr(
            "The timeline of {cores}. Modelled busy time in µs: {busy}.", cores=_which(scene, name), busy=busy
        )
        said.append(f"{name}: {words}" if len(scene.runs) > 1 else words)
    (start, end), (first, last) = scene.window_us, scene.extent_us
    if start > first or end < last:
        said.append(
            tr(
                "Only {start:.2f} to {end:.2f} µs is drawn; window_us= chooses another stretch.",
                start=start,
                end=end,
            )
        )
    if findings:
        listed = ", ".join(f"#{number} {it.kind}" for number, it in findings.items())
        said.append(tr("Findings: {findings}.", findings=listed))
    return said


def _list_findings(canvas: Canvas, top: float, findings: Mapping[int, Finding], total: int) -> None:
    severities = {"error": "", "warning": tr(" (warning)"), "advice": tr(" (advice)")}
    for number, it in findings.items():
        y, lines = top + _LINE_PX * (number - 1), ", ".join(map(str, sorted(it.lines[:4])))
        badge(canvas.sheet, LEFT_PX + 8, y, number, style.FINDINGS[it.severity])
        parts = [
            it.kind + severities[it.severity],
            " / ".join(dict.fromkeys(call.label for call in it.instructions[:2])),
            lines and trn("line {lines}", "lines {lines}", len(it.lines), lines=lines),
            str(it.region or ""),
        ]
        words = "  ·  ".join(filter(None, parts))[:120]
        while text_width_px(words) > RIGHT_PX - LEFT_PX + 20:
            words = f"{words[:-4]}…"
        canvas.text(LEFT_PX + 22, y, words)
    if more := total - len(findings):
        canvas.text(
            LEFT_PX + 22, top + _LINE_PX * len(findings), tr("and {n} more", n=more), colour=style.MUTED
        )
