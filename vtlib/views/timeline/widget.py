"""The live timeline. The browser is sent a window of the scene, and asks for each thing that it needs."""

from collections import deque
from pathlib import Path
from typing import Any, ClassVar

import anywidget
import traitlets

from vtlib.messages import tr
from vtlib.views import style
from vtlib.views.timeline.details import Listing, memory_maps, story
from vtlib.views.timeline.scene import MOST_ARROWS, MOST_CORES, TIME_LABEL, Box, Scene

_MOST_LISTED_CORES = 512
_MOST_KEPT_INSTRUCTIONS = 3_000_000  # Jupyter never lets go of a widget, so old ones let go of their runs


class LiveTimeline(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("timeline.js").read_text(encoding="utf-8")
    _css = Path(__file__).with_name("timeline.css").read_text(encoding="utf-8")
    _awake: ClassVar[deque["LiveTimeline"]] = deque()

    shown = traitlets.Dict().tag(sync=True)

    def __init__(self, scene: Scene, **options: Any) -> None:
        super().__init__(**options)
        self.on_msg(self._asked)
        self.show(scene)

    def show(self, scene: Scene) -> None:
        self.scene, self._instructions = scene, sum(run.instruction_count for run in scene.runs.values())
        self._lay_out(scene.window_us)
        if self not in self._awake:
            self._awake.append(self)
        while (
            self._awake[0] is not self
            and sum(it._instructions for it in self._awake) > _MOST_KEPT_INSTRUCTIONS
        ):
            del self._awake.popleft().scene

    def answer(self, question: str, **given: Any) -> dict[str, Any]:
        answers: dict[str, Any] = {
            "frame": self._frame,
            "story": self._story,
            "memory": self._memory,
            "cores": self._choose_cores,
            "finding": self._choose_finding,
            "line": self._find_line,
        }
        return answers[question](**given) or {}

    def _asked(self, _: object, message: dict[str, Any], buffers: object) -> None:
        answer = None
        try:
            if hasattr(self, "scene") and message["edition"] == self.shown["edition"]:
                answer = self.answer(message["question"], **message["given"])
        finally:  # the browser asks one thing at a time, so it must always hear back
            self.send({"id": message["id"], "answer": answer, "asleep": not hasattr(self, "scene")})

    def _lay_out(self, window_us: tuple[float, float], finding: int = 0, at_us: float | None = None) -> None:
        scene = self.scene
        self._listing = listing = Listing(scene)
        marks = list(scene.marks())
        row = next((mark.row for mark in reversed(marks) if finding and mark.number == finding), 0)
        at_us = window_us[0] if at_us is None else at_us
        self.shown = {
            "edition": self.shown.get("edition", 0) + 1,
            "words": _words(),
            "title": " / ".join(scene.runs),
            "rows": [
                {
                    "name": it.name,
                    "y": it.y,
                    "height": it.height,
                    "busy": it.busy_share,
                    "core": scene.cores.index(it.core),
                }
                for it in scene.rows
            ],
            "cores": [
                {"label": it.label, "run": it.run_name if len(scene.runs) > 1 else ""} for it in scene.cores
            ],
            "height": scene.height,
            "mostArrows": MOST_ARROWS,
            "window": window_us,
            "extent": scene.extent_us,
            "frame": self._frame(*window_us),
            "marks": [mark._asdict() for mark in marks],
            "lines": listing.lines,
            "choices": self._core_choices(),
            "findings": [
                {
                    "kind": it.kind,
                    "text": it.message,
                    "colour": style.FINDINGS[it.severity],
                    "lines": listing.of(*it.sources),
                }
                for _, it in scene.findings
            ],
            "finding": finding,
            "cursor": {"us": at_us, "row": row},
            "memory": self._memory(row, at_us, finding),
        }

    def _frame(self, from_us: float, to_us: float) -> dict[str, Any]:
        """With a screen more on each side, so that panning need not wait."""
        width = to_us - from_us
        frame = self.scene.frame(from_us - width, to_us + width, screens=3)
        boxes = list(map(self._box, frame.boxes))
        return {"from": from_us, "to": to_us, "boxes": boxes, "arrows": frame.arrows}

    def _box(self, box: Box) -> dict[str, Any]:
        one = box.work and box.busy_share is None
        return {
            "row": box.row,
            "start": box.start_us,
            "end": box.end_us,
            "fill": box.colour,
            "ink": style.ink_on(box.colour),
            "names": box.names,
            "lines": self._listing.of(*{it.source: None for it in box.work}),
            "share": box.busy_share,
            "key": [int(box.work[0].pipe), box.work[0].number] if one else None,
        }

    def _story(self, row: int, key: list[int]) -> dict[str, Any]:
        core, (pipe, number) = self.scene.rows[row].core, key
        it = core.trace.by_pipe[pipe][number - 1]
        waits = (call.source for call in core.bars.waits(it))
        return {"story": story(self.scene, core, it), "waits": self._listing.of(*waits)}

    def _memory(self, row: int, at_us: float, finding: int) -> dict[str, Any]:
        core = self.scene.rows[row].core
        name, chosen = self.scene.findings[finding - 1] if finding else (None, None)
        region = chosen.region if chosen and name == core.run_name else None
        who = f"{core.run_name}, {core.label}" if len(self.scene.runs) > 1 else core.label
        title = tr("{core} at {us:.3f} µs", core=who, us=at_us)
        return {"title": title, "strips": list(memory_maps(core, at_us, region))}

    def _core_choices(self) -> list[dict[str, Any]]:
        """The first is what is shown now."""
        run_name, run = max(self.scene.runs.items(), key=lambda named: len(named[1].traces))
        listed = range(min(len(run.traces), _MOST_LISTED_CORES))
        now = tuple(dict.fromkeys(it.trace.index for it in self.scene.cores))
        fours = [tuple(listed[first : first + 4]) for first in listed[::4]]
        groups = dict.fromkeys([now, tuple(listed[:MOST_CORES]), *((it,) for it in listed), *fours])

        def label(cores: tuple[int, ...]) -> str:
            if len(cores) == 1:
                return self.scene.core(run_name, cores[0]).label
            if run.traces[0].is_mixed:  # each kind of core counts from 0
                ends = (run.traces[index].label for index in (cores[0], cores[-1]))
                return tr("{n} cores: {ends}", n=len(cores), ends=" … ".join(ends))
            if cores == tuple(range(cores[0], cores[-1] + 1)):
                return tr("cores {first} to {last}", first=cores[0], last=cores[-1])
            return tr("cores {numbers}", numbers=", ".join(map(str, cores)))

        return [{"label": label(cores), "cores": cores} for cores in groups]

    def _choose_cores(self, cores: list[int], from_us: float, to_us: float) -> None:
        self.scene.choose(cores)
        start, end = self.scene.extent_us
        self._lay_out(
            (from_us, to_us) if from_us < end and start < to_us else (start, start + to_us - from_us)
        )

    def _choose_finding(self, number: int, from_us: float, to_us: float) -> None:
        """Show its cores and its instructions, with the cursor on the last of them."""
        scene = self.scene
        name, finding = scene.findings[number - 1]
        cores = sorted({it.core for it in finding.instructions} or finding.cores[:1])
        if not set(cores) <= {it.trace.index for it in scene.cores if it.run_name == name}:
            scene.choose(cores[:MOST_CORES])
        spans = [(it.start_us, it.end_us) for it in scene.marks() if it.number == number]
        start, end = (min(spans)[0], max(end for _, end in spans)) if spans else (from_us, from_us)
        if not (from_us <= start and end <= to_us and (end - start) * 40 > to_us - from_us) and spans:
            margin = (end - start) or min((to_us - from_us) / 2, 2)
            from_us, to_us = max(scene.extent_us[0], start - margin), end + margin
        self._lay_out((from_us, to_us), number, sum(max(spans)) / 2 if spans else None)

    def _find_line(self, line: int, near_us: float) -> dict[str, Any]:
        """When that line's work, or its flag, comes nearest to a time."""
        times = []
        for core in self.scene.cores:
            sources = {it for it in {it.source for it in core.trace.program} if line in self._listing.of(it)}
            times += [core.bars.span_ns(it)[0] / 1000 for it in core.trace.program if it.source in sources]
        return {"us": min(times, key=lambda us: abs(us - near_us), default=None)}


def _words() -> dict[str, str]:
    return {
        "time": tr(TIME_LABEL),
        "busy": tr("busy"),
        "plot": tr("The timeline"),
        "source": tr("The kernel's source"),
        "cores": tr("Cores to show"),
        "zoomIn": tr("Zoom in"),
        "zoomOut": tr("Zoom out"),
        "whole": tr("Whole run"),
        "crowded": tr("Too many bars to draw here: the taller, the busier. Zoom in to see each."),
        "asleep": tr("No answer from Python. If it is not busy, run this cell again."),
        "hint": tr(
            "Point at a bar for its story, and along the time to watch the buffers. Click a line to light its "
            "bars. Dark bars are even tiles; an arrow's tip waits for its tail.\n"
            "Drag to pan. Click, then use the wheel or + and - to zoom, the arrow keys to go from bar to bar, "
            "Shift and an arrow to pan, and 0 for the whole run."
        ),
    }
