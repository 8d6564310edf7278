"""What the live timeline says beside its bars: the source, and one bar's story."""

import linecache
from collections.abc import Iterable, Iterator
from typing import Any

from vtlib.emulator import Access, Instruction, Region, Source
from vtlib.messages import tr
from vtlib.tracebacks import file_name
from vtlib.views.timeline.core import Core
from vtlib.views.timeline.scene import Scene

_LINES_BEFORE, _LINES_AFTER = 30, 6


class Listing:
    """The stretch of each file that the scene's cores ran. A line is known by its place in `lines`."""

    def __init__(self, scene: Scene) -> None:
        sources = {call.source for core in scene.cores for call in core.trace.program}
        sources.update(*(finding.sources for finding in scene.findings.values()))
        used = {link.place for source in sources for link in source.chain()}
        files = sorted(dict(used))
        self.lines: list[dict[str, Any]] = []
        self._places = {}
        costs = (cost for run in reversed([*scene.runs.values()]) for cost in run.by_line)
        # The first run's, where several ran a line.
        shares = {(cost.file, cost.line): cost.share for cost in costs}
        for file in files:
            numbers = [number for name, number in used if name == file]
            texts = linecache.getlines(file)
            if len(files) > 1 or not texts:
                self.lines.append({"heading": file_name(file) if texts else tr("The source is not at hand.")})
            for number, text in enumerate(texts, 1):
                if min(numbers) - _LINES_BEFORE <= number <= max(numbers) + _LINES_AFTER:
                    self._places[file, number] = len(self.lines)
                    self.lines.append(
                        {
                            "number": number,
                            "text": text.expandtabs(4).rstrip(),
                            "used": (file, number) in used,
                            "share": shares.get((file, number), 0),
                        }
                    )

    def of(self, sources: Iterable[Source]) -> list[int]:
        places = dict.fromkeys(link.place for source in sources for link in source.chain())
        return [self._places[place] for place in places if place in self._places]


def story(core: Core, call: Instruction) -> Iterator[str]:
    """Its line, its time, its tensors and what it waited for."""
    _, start_ns, end_ns, tile = core.bars.of(call)
    yield linecache.getline(*call.source.place).strip() or call.label
    when = tr(
        "tile {tile}, {start:.3f} to {end:.3f} µs ({ns:,.0f} ns, modelled)",
        tile=tile,
        start=start_ns / 1000,
        end=end_ns / 1000,
        ns=end_ns - start_ns,
    )
    yield f"{call.pipe} · {call.label} · {when}"
    if call.reads:
        yield tr("Reads {tensors}", tensors="; ".join(dict.fromkeys(map(_operand, call.reads))))
    if call.writes:
        yield tr("Writes {tensors}", tensors="; ".join(map(_operand, call.writes)))
    causes = ", ".join(_cause(core, cause) for cause in core.awaited(call)[:3])
    waits = ", ".join(f"{wait.label} ({wait.source})" for wait in core.bars.waits(call)[-3:])
    idle_ns = core.bars.idle_ns(call)
    if not causes:
        yield tr("It waited for no other pipe.")
    elif not idle_ns:
        yield tr("It had to follow {causes}, which was done in time.", causes=causes)
    else:
        yield tr(
            "Waited {ns:,.0f} ns for {causes}, at {calls}" if waits else "Waited {ns:,.0f} ns for {causes}",
            ns=idle_ns,
            causes=causes,
            calls=waits,
        )


def _operand(access: Access) -> str:
    size = f"{access.size_bytes:,} B"
    place = f"{access.name}: {Region.of(access)}"
    if access.size_bytes < access.stop - access.start:
        return tr("{place}, with gaps ({size})", place=place, size=size)
    return f"{place} ({size})"


def _cause(core: Core, cause: Instruction) -> str:
    if cause.core != core.trace.index:
        return f"{cause.label} ({core.run.traces[cause.core].label})"
    return tr("{call} (tile {tile})", call=cause.label, tile=core.bars.of(cause).tile)
