"""The live timeline. Python draws every pane, and the browser asks for a new one as the reader moves."""

from copy import copy
from functools import cache
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from vtlib.messages import tr

from ..canvas import Canvas
from ..markup import tag, viewport
from . import panes
from .memory import strips_of
from .plot import draw_timeline, line_ids
from .scene import MOST_CORES, Scene, concerned

Json = dict[str, Any]

_TOP_PX = 16
_AXIS_PX = 43
_MOST_PX = 220  # of all rows, so that an explorer fits a laptop's window
_MOST_KEPT_INSTRUCTIONS = 3_000_000  # Jupyter never lets go of a widget, so old ones let go of their runs
_awake: dict["LiveTimeline", int] = {}  # with the instructions that each holds, the oldest first


class LiveTimeline(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("timeline.js").read_text("utf-8")
    _css = Path(__file__).with_name("timeline.css").read_text("utf-8")

    page = traitlets.Unicode().tag(sync=True)
    shown = traitlets.Dict().tag(sync=True)

    def __init__(self, scene: Scene, **options: Any) -> None:
        super().__init__(page=panes.page(), **options)
        self._width_px = 516  # an explorer's, until the browser says
        self.on_msg(self._asked)
        self.show(scene)

    def show(self, scene: Scene) -> None:
        self.scene = copy(scene)  # whose cores and window are the reader's to change
        self._lay_out(*scene.window_us)
        _awake[self] = sum(run.instruction_count for run in scene.runs.values())
        for old in list(_awake):
            if old is not self and sum(_awake.values()) > _MOST_KEPT_INSTRUCTIONS:
                del old.scene, _awake[old]

    def answer(self, question: str, *given: Any) -> Any:
        return getattr(self, f"_answer_{question}")(*given)

    def _asked(self, _: object, message: Json, buffers: object) -> None:
        reply = {"id": message["id"], "asleep": self not in _awake}
        try:
            if self in _awake and message["edition"] == self.shown["edition"]:
                reply["answer"] = self.answer(*message["question"])
        finally:  # the browser asks one thing at a time, so it must always hear back
            self.send(reply)

    def _lay_out(
        self, from_us: float, to_us: float, chosen: int = 0, at_us: float = 0, core: int = 0
    ) -> None:
        """`chosen` is a finding's number. The cursor stands at `at_us`, on that one of the scene's cores."""
        scene = self.scene
        self._chosen = chosen
        finding = scene.findings.get(chosen)
        first, last = scene.extent_us
        margin = min(last - first, to_us - from_us) * (0.5 if scene.halted else 0.01)  # for an endless wait
        at_us = at_us or from_us
        self.shown = {
            "edition": self.shown.get("edition", 0) + 1,
            "limits": (min(first, from_us), max(last + margin, to_us)),
            "cursor": {"us": at_us, "core": core},
            "finding": chosen,
            "toolbar": "".join(panes.toolbar(scene, chosen)),
            "frame": self._answer_frame(from_us, to_us, self._width_px),
            "details": panes.div(tag("code", finding.kind), panes.div(finding.message))
            if finding
            else panes.div(panes.hint(), class_="vt-quiet"),
            "source": "".join(panes.source(scene)),
            "memory": self._answer_memory(core, at_us),
        }

    def _answer_frame(self, from_us: float, to_us: float, width_px: int) -> Json:
        """What moves with the time is in a viewport of its own, which the browser can slide at once."""
        scene = self.scene
        scene.window_us = from_us, to_us
        self._width_px = width_px
        bottom = _TOP_PX + int(min(32 * scene.height, max(150, 21 * scene.height), _MOST_PX))
        height = bottom + _AXIS_PX
        canvas = Canvas(width_px)
        canvas.start(height)
        draw_timeline(canvas, scene, _TOP_PX, bottom, 84, width_px - 38)
        (panel,) = canvas.panels
        span_px = panel.right - panel.left
        cursor = tag("rect", class_="vt-cursor", y=_TOP_PX, width=1, height=bottom - _TOP_PX)
        window = viewport(
            [*panel.parts(), cursor],
            panel.left,
            0,
            span_px,
            bottom,
            class_="vt-window",
            preserveAspectRatio="none",
        )
        plot = viewport([window, *canvas.sheet.parts()], 0, 0, width_px, height)
        return {
            "plot": plot,
            "from": from_us,
            "to": to_us,
            "left": panel.left,
            "span": span_px,
            "width": width_px,
        }

    def _answer_story(self, place: int, key: str) -> Json:
        """Of the call that `key` names by its pipe and its number, on the core at this place in the scene."""
        if not key:
            crowded = tr("Too many bars to draw here: the taller, the busier. Zoom in to see each.")
            return {"details": panes.div(crowded), "waits": ""}
        core = self.scene.cores[place]
        pipe, number = map(int, key.split())
        call = core.trace.by_pipe[pipe][number - 1]
        waits = line_ids(wait.source for wait in core.bars.waits(call))
        return {"details": "".join(map(panes.div, panes.story(core, call))), "waits": waits}

    def _answer_memory(self, place: int, at_us: float) -> str:
        core = self.scene.cores[place]
        finding = core.findings.get(self._chosen)
        regions = [finding.region] if finding and finding.region else []
        strips = [panes.memory(core, strip, at_us) for strip in strips_of(core, regions)]
        who = f"{core.run_name}, {core.trace.label}" if len(self.scene.runs) > 1 else core.trace.label
        title = tr("{core} at {us:.3f} µs", core=who, us=at_us) if strips else ""
        return panes.div(panes.div(title, class_="vt-quiet"), *strips)

    def _answer_cores(self, cores: list[int]) -> None:
        self.scene.choose(cores)
        from_us, to_us = self.scene.window_us
        start, end = self.scene.extent_us
        shift = 0 if from_us < end and start < to_us else start - from_us
        self._lay_out(from_us + shift, to_us + shift)

    def _answer_finding(self, number: int) -> None:
        """Show its cores and its instructions, with the cursor on the last of them. 0 chooses none."""
        scene = self.scene
        from_us, to_us = scene.window_us
        if finding := scene.findings.get(number):
            wanted = {call.core for call in finding.instructions} or {
                *concerned(finding, scene.most_launched)
            }
            if wanted - {core.trace.index for core in scene.cores if number in core.findings}:
                scene.choose(sorted(wanted)[:MOST_CORES])
        marks = [mark for mark in scene.marks if finding and mark.number == number]
        if not marks:
            return self._lay_out(from_us, to_us, number)
        start = min(mark.start_us for mark in marks)
        end = max(mark.end_us for mark in marks)
        if start < from_us or to_us < end or (end - start) * 40 <= to_us - from_us:
            margin = end - start or min((to_us - from_us) / 2, 2)
            from_us = max(scene.extent_us[0], start - margin)
            to_us = end + margin
        last = max(marks, key=lambda mark: mark.start_us)
        self._lay_out(
            from_us, to_us, number, (last.start_us + last.end_us) / 2, scene.cores.index(last.row.core)
        )

    def _answer_line(self, line_id: str, near_us: float) -> float | None:
        """When that line's work, or its flag, comes nearest to a time."""
        is_on_line = cache(lambda source: line_id in line_ids([source]).split())
        times = (
            core.bars.span_ns(call)[0] / 1000
            for core in self.scene.cores
            for call in core.trace.program
            if is_on_line(call.source)
        )
        return min(times, key=lambda us: abs(us - near_us), default=None)
