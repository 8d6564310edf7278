"""The live timeline. The browser is sent a window of the scene, and asks for each thing that it needs."""

from functools import cache
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from vtlib.messages import tr
from vtlib.views import style
from vtlib.views.timeline.details import Listing, story
from vtlib.views.timeline.frame import MOST_ARROWS, arrows_between, boxes_between
from vtlib.views.timeline.memory import state_of, strips_of
from vtlib.views.timeline.scene import MOST_CORES, TIME_LABEL, Scene, concerned

Json = dict[str, Any]

_MOST_LISTED_CORES = 512
_MOST_KEPT_INSTRUCTIONS = 3_000_000  # Jupyter never lets go of a widget, so old ones let go of their runs
_awake: dict["LiveTimeline", int] = {}  # with the instructions that each holds, the oldest first


class LiveTimeline(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("timeline.js").read_text("utf-8")
    _css = Path(__file__).with_name("timeline.css").read_text("utf-8")

    shown = traitlets.Dict().tag(sync=True)

    def __init__(self, scene: Scene, **options: Any) -> None:
        super().__init__(**options)
        self.on_msg(self._asked)
        self.show(scene)

    def show(self, scene: Scene) -> None:
        self.scene = scene
        self._lay_out(*scene.window_us)
        _awake[self] = sum(run.instruction_count for run in scene.runs.values())
        for old in list(_awake):
            if old is not self and sum(_awake.values()) > _MOST_KEPT_INSTRUCTIONS:
                del old.scene, _awake[old]

    def answer(self, question: str, **given: Any) -> Any:
        return getattr(self, f"_answer_{question}")(**given)

    def _asked(self, _: object, message: Json, buffers: object) -> None:
        reply = {"id": message["id"], "asleep": self not in _awake}
        try:
            if self in _awake and message["edition"] == self.shown["edition"]:
                reply["answer"] = self.answer(message["question"], **message["given"])
        finally:  # the browser asks one thing at a time, so it must always hear back
            self.send(reply)

    def _lay_out(self, from_us: float, to_us: float, finding: int = 0, at_us: float = 0) -> None:
        scene = self.scene
        self._listing = Listing(scene)
        row = {mark.number: mark.row for mark in scene.marks if mark.number}.get(finding, 0)
        at_us = at_us or from_us
        self.shown = {
            "edition": self.shown.get("edition", 0) + 1,
            "words": _words(),
            "title": " / ".join(scene.runs),
            "rows": [row._asdict() | {"core": scene.cores.index(row.core), "of": None} for row in scene.rows],
            "cores": [{"label": core.trace.label} for core in scene.cores],
            "height": scene.height,
            "halted": scene.halted,
            "mostArrows": MOST_ARROWS,
            "window": (from_us, to_us),
            "extent": scene.extent_us,
            "frame": self._answer_frame(from_us, to_us),
            "marks": [mark._asdict() for mark in scene.marks],
            "lines": self._listing.lines,
            "choices": _core_choices(scene),
            "findings": [
                {
                    "kind": found.kind,
                    "text": found.message,
                    "colour": style.FINDINGS[found.severity],
                    "lines": self._listing.of(found.sources),
                }
                for found in scene.findings.values()
            ],
            "finding": finding,
            "cursor": {"us": at_us, "row": row},
            "memory": self._answer_memory(row, at_us, finding),
        }

    def _answer_frame(self, from_us: float, to_us: float) -> Json:
        """With a screen more on each side, so that panning need not wait."""
        width = to_us - from_us
        boxes = list(boxes_between(self.scene, from_us - width, to_us + width, 3))
        sent = [
            {
                "row": row,
                "start": start_ns / 1000,
                "end": end_ns / 1000,
                "fill": colour,
                "ink": style.ink_on(colour),
                "names": names,
                "lines": self._listing.of(call.source for call in work),
                "share": share,
                "key": [int(work[0].pipe), work[0].number] if names else None,
            }
            for row, start_ns, end_ns, colour, names, work, share in boxes
        ]
        return {
            "from": from_us,
            "to": to_us,
            "boxes": sent,
            "arrows": list(arrows_between(self.scene, boxes, 3)),
        }

    def _answer_story(self, row: int, key: list[int]) -> Json:
        core = self.scene.rows[row].core
        pipe, number = key
        call = core.trace.by_pipe[pipe][number - 1]
        waits = self._listing.of(wait.source for wait in core.bars.waits(call))
        return {"story": list(story(core, call)), "waits": waits}

    def _answer_memory(self, row: int, at_us: float, finding: int) -> Json:
        core = self.scene.rows[row].core
        chosen = core.findings.get(finding)
        regions = [chosen.region] if chosen and chosen.region else []
        strips = []
        for memory, slots, levels, shares in strips_of(core, regions):
            boxes = []
            for slot, level in zip(slots, levels, strict=True):
                state = state_of(core, slot, at_us * 1000)
                place = {"name": slot.name, "start": slot.start, "stop": slot.stop, "level": level}
                boxes.append(place | state._asdict() | {"ink": style.ink_on(state.fill)})
            marks = [vars(region) | {"text": str(region)} for region in regions if region.memory == memory]
            strips.append({"memory": memory, "boxes": boxes, "marks": marks, "shares": shares})
        who = f"{core.run_name}, {core.trace.label}" if len(self.scene.runs) > 1 else core.trace.label
        return {"title": tr("{core} at {us:.3f} µs", core=who, us=at_us), "strips": strips}

    def _answer_cores(self, cores: list[int], from_us: float, to_us: float) -> None:
        self.scene.choose(cores)
        start, end = self.scene.extent_us
        shift = 0 if from_us < end and start < to_us else start - from_us
        self._lay_out(from_us + shift, to_us + shift)

    def _answer_finding(self, number: int, from_us: float, to_us: float) -> None:
        """Show its cores and its instructions, with the cursor on the last of them."""
        scene = self.scene
        finding = scene.findings[number]
        own = [core.trace.index for core in scene.cores if number in core.findings]
        wanted = {call.core for call in finding.instructions} or {*concerned(finding, scene.most_launched)}
        if not wanted.issubset(own):
            scene.choose(sorted(wanted)[:MOST_CORES])
        spans = [(mark.start_us, mark.end_us) for mark in scene.marks if mark.number == number]
        if not spans:
            return self._lay_out(from_us, to_us, number)
        start, end = min(map(min, spans)), max(map(max, spans))
        if start < from_us or to_us < end or (end - start) * 40 <= to_us - from_us:
            margin = end - start or min((to_us - from_us) / 2, 2)
            from_us = max(scene.extent_us[0], start - margin)
            to_us = end + margin
        self._lay_out(from_us, to_us, number, sum(max(spans)) / 2)

    def _answer_line(self, line: int, near_us: float) -> float | None:
        """When that line's work, or its flag, comes nearest to a time."""
        is_on_line = cache(lambda source: line in self._listing.of([source]))
        times = (
            core.bars.span_ns(call)[0] / 1000
            for core in self.scene.cores
            for call in core.trace.program
            if is_on_line(call.source)
        )
        return min(times, key=lambda us: abs(us - near_us), default=None)


def _core_choices(scene: Scene) -> list[Json]:
    """The first is what is shown now."""
    traces = max((run.traces for run in scene.runs.values()), key=len)

    def label(cores: tuple[int, ...]) -> str:
        first, last = cores[0], cores[-1]
        if first == last:
            return traces[first].label
        if traces[0].is_mixed:  # each kind of core counts from 0
            return tr("{n} cores: {ends}", n=len(cores), ends=f"{traces[first].label} … {traces[last].label}")
        if cores == tuple(range(first, last + 1)):
            return tr("cores {first} to {last}", first=first, last=last)
        return tr("cores {numbers}", numbers=", ".join(map(str, cores)))

    listed = tuple(range(len(traces)))[:_MOST_LISTED_CORES]
    now = tuple(dict.fromkeys(core.trace.index for core in scene.cores))
    ones_and_fours = (listed[first : first + size] for size in (1, 4) for first in listed[::size])
    groups = dict.fromkeys([now, listed[:MOST_CORES], *ones_and_fours])
    return [{"label": label(cores), "cores": cores} for cores in groups]


def _words() -> dict[str, str]:
    return {
        "time": tr(TIME_LABEL),
        "busy": tr("busy"),
        "plot": tr("The timeline"),
        "share": tr("critical path"),
        "source": tr("The kernel's source"),
        "cores": tr("Cores to show"),
        "zoomIn": tr("Zoom in"),
        "zoomOut": tr("Zoom out"),
        "whole": tr("Whole run"),
        "crowded": tr("Too many bars to draw here: the taller, the busier. Zoom in to see each."),
        "asleep": tr("No answer from Python. If it is not busy, choose Run > Run All Cells."),
        "hint": tr(
            "Point at a bar for its story, and along the time to watch the buffers. Click a line to light its "
            "bars. Dark bars are even tiles; an arrow's tip waits for its tail.\n"
            "Drag to pan. Click, then use the wheel or + and - to zoom, the arrow keys to go from bar to bar, "
            "Shift and an arrow to pan, and 0 for the whole run."
        ),
    }
