"""What the live timeline says beside its bars: the source, one bar's story, and a map of memory."""

import linecache
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

from vtlib.emulator.access import Access
from vtlib.emulator.findings import Region
from vtlib.emulator.source import Source
from vtlib.emulator.trace import Instruction
from vtlib.messages import tr
from vtlib.tracebacks import file_name
from vtlib.views import style
from vtlib.views.timeline.buffers import levels
from vtlib.views.timeline.scene import HOLDING, Core, Scene, tile_colour

_LINES_BEFORE, _LINES_AFTER = 30, 6


class Listing:
    """The stretch of each file that the scene's cores ran. A line is known by its place in `lines`."""

    def __init__(self, scene: Scene) -> None:
        sources = {it.source for core in scene.cores for it in core.trace.program}
        sources |= {source for _, finding in scene.findings for source in finding.sources}
        used = {link.place for source in sources for link in source.chain()}
        files = sorted({file for file, _ in used})
        self.lines: list[dict[str, Any]] = []
        self._places: dict[tuple[str, int], int] = {}
        for file in files:
            numbers, texts = [line for name, line in used if name == file], linecache.getlines(file)
            if len(files) > 1 or not texts:
                self.lines.append({"heading": file_name(file) if texts else tr("The source is not at hand.")})
            for line in range(max(1, min(numbers) - _LINES_BEFORE), max(numbers) + _LINES_AFTER + 1):
                if line <= len(texts):
                    self._places[file, line] = len(self.lines)
                    text = texts[line - 1].expandtabs(4).rstrip()
                    self.lines.append({"number": line, "text": text, "used": (file, line) in used})

    def of(self, *sources: Source) -> list[int]:
        places = (self._places.get(link.place) for source in sources for link in source.chain())
        return [place for place in dict.fromkeys(places) if place is not None]


def story(scene: Scene, core: Core, it: Instruction) -> list[str]:
    """Its call, its time, its tensors and what it waited for."""
    bar, facts = core.bars.of(it), core.bars.facts(it)
    times = {"start": bar.start_ns / 1000, "end": bar.end_ns / 1000, "ns": bar.end_ns - bar.start_ns}
    when = tr("tile {tile}, {start:.3f} to {end:.3f} µs ({ns:,.0f} ns, modelled)", tile=bar.tile, **times)
    lines = [facts["source"] or core.spelled(it), f"{it.pipe} · {core.spelled(it)} · {when}"]
    if it.reads:
        lines.append(tr("Reads {tensors}", tensors="; ".join(dict.fromkeys(map(_operand, it.reads)))))
    if it.writes:
        lines.append(tr("Writes {tensors}", tensors="; ".join(map(_operand, it.writes))))
    causes = ", ".join(_cause(scene, core, cause) for cause in scene.awaited(core, it)[:3])
    if not causes:
        return [*lines, tr("It waited for no other pipe.")]
    calls = [
        f"{core.spelled(call)} ({call.source.worded(core.trace.cpp)})" for call in core.bars.waits(it)[-3:]
    ]
    given = {"ns": core.bars.idle_ns(it), "causes": causes, "calls": ", ".join(calls)}
    if given["ns"] == 0:
        return [*lines, tr("It had to follow {causes}, which was done in time.", **given)]
    if calls:
        return [*lines, tr("Waited {ns:,.0f} ns for {causes}, at {calls}", **given)]
    return [*lines, tr("Waited {ns:,.0f} ns for {causes}", **given)]


def _operand(access: Access) -> str:
    given = {"name": access.name, "region": Region.of(access), "size": access.size_bytes}
    if access.size_bytes < access.stop - access.start:
        return tr("{name}: {region}, with gaps ({size:,} B)", **given)
    return "{name}: {region} ({size:,} B)".format(**given)


def _cause(scene: Scene, core: Core, it: Instruction) -> str:
    if it.core != core.trace.index:
        return f"{core.spelled(it)} ({scene.core(core.run_name, it.core).label})"
    return tr("{call} (tile {tile})", call=core.spelled(it), tile=core.bars.of(it).tile)


def memory_maps(core: Core, at_us: float, region: Region | None) -> Iterator[dict[str, Any]]:
    """A strip for each memory, and for the array that `region` is in, with each buffer as it is at that time."""
    strips: dict[str, list[dict[str, Any]]] = {}
    for slot in core.slots:
        holds, doing, pipes, tile = slot.state(core.bars, at_us * 1000)
        fill = tile_colour(pipes[0], tile or 0) if pipes else style.FAINT if tile is None else HOLDING
        box = {"start": slot.start, "stop": slot.stop, "name": slot.name, "holds": holds, "doing": doing}
        strips.setdefault(slot.memory, []).append(box | {"fill": fill, "ink": style.ink_on(fill)})
    for array in core.run.gm.declarations.values():
        if region and array.name == region.memory:
            box = {
                "start": 0,
                "stop": array.stop - array.start,
                "name": array.name,
                "holds": "GM",
                "doing": "",
            }
            strips[array.name] = [box | {"fill": style.FAINT, "ink": style.INK}]
    for memory, boxes in strips.items():
        spans = [(box["start"], box["stop"]) for box in boxes]
        marked = [(region.start, region.stop)] if region and region.memory == memory else []
        share = _scale(spans, marked)
        for each, (start, stop), level in zip(boxes, spans, levels(spans), strict=True):
            each |= {"left": share[start], "right": share[stop], "level": level}
        marks = [{"left": share[start], "right": share[stop], "text": str(region)} for start, stop in marked]
        yield {"memory": memory, "boxes": boxes, "marks": marks}


def _scale(spans: Sequence[tuple[int, int]], marked: Sequence[tuple[int, int]]) -> dict[int, float]:
    """Each edge's share of the strip. Gaps shrink and small tensors grow, so that all can be read."""
    edges = sorted({edge for span in (*spans, *marked) for edge in span})
    largest = max(1, *(stop - start for start, stop in spans))
    widths = [
        0.5 + min(1, (b - a) / largest)
        if any(start <= a < stop for start, stop in (*spans, *marked))
        else 0.15
        for a, b in pairwise(edges)
    ]
    return {
        edge: at / (sum(widths) or 1) for edge, at in zip(edges, accumulate(widths, initial=0.0), strict=True)
    }
