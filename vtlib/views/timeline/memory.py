"""A map of a core's memories at one time: what each buffer holds, which pipe has it, and the bytes of findings."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import count, groupby, pairwise
from typing import NamedTuple

from vtlib.emulator import Region
from vtlib.messages import tr
from vtlib.views import style
from vtlib.views.timeline.buffers import Slot
from vtlib.views.timeline.core import Core


class State(NamedTuple):
    holds: str
    doing: str = ""
    fill: str = style.FAINT


class Strip(NamedTuple):
    """One memory, or one array in GM."""

    memory: str
    slots: list[Slot]
    levels: list[int]  # slots that share bytes are drawn one above the other
    shares: dict[int, float]  # how far along the strip each edge of a slot or a region is


def strips_of(core: Core, regions: Sequence[Region]) -> Iterator[Strip]:
    """For each memory, and for each array that one of `regions` is in."""
    arrays = [
        Slot(array.name, 0, array.stop - array.start, array.name, [])
        for array in core.run.gm.declarations.values()
        if any(region.memory == array.name for region in regions)
    ]
    for memory, group in groupby(core.slots + arrays, lambda slot: slot.memory):
        slots = list(group)
        marked = [region for region in regions if region.memory == memory]
        yield Strip(memory, slots, list(_levels(slots)), _shares([*slots, *marked]))


def state_of(core: Core, slot: Slot, at_ns: float) -> State:
    if slot not in core.slots:
        return State("GM")
    begun = bisect_right(slot.uses, at_ns, key=lambda use: use.by.start_ns)
    past = slot.uses[:begun]
    bar = next((core.bars.of(use.by) for use in reversed(past) if use.writes), None)  # what it holds
    now = {use.by.pipe: use.writes for use in past[-8:] if at_ns < use.by.end_ns}
    doing = [tr("{pipe} writes" if writes else "{pipe} reads", pipe=pipe) for pipe, writes in now.items()]
    fill = style.HOLDING if bar else style.FAINT
    if now:
        fill = style.tile_colour(next(iter(now)), bar.tile if bar else 0)
    elif bar:
        doing = [
            tr("waits for {pipe}", pipe=use.by.pipe) for use in slot.uses[begun : begun + 1] if not use.writes
        ]
    holds = tr("{bar.name}, tile {bar.tile}" if bar else "no data yet", bar=bar)
    return State(holds, ", ".join(doing) or tr("free"), fill)


def _levels(slots: Sequence[Slot]) -> Iterator[int]:
    ends: dict[int, int] = {}
    for slot in slots:
        level = next(level for level in count() if ends.get(level, slot.start) <= slot.start)
        ends[level] = slot.stop
        yield level


def _shares(spans: Sequence[Slot | Region]) -> dict[int, float]:
    """Gaps shrink and small tensors grow, so that all can be read."""
    edges = sorted({edge for span in spans for edge in (span.start, span.stop)})
    largest = max(span.stop - span.start for span in spans)
    places = {edges[0]: 0.0}
    for low, high in pairwise(edges):
        is_gap = not any(span.start <= low < span.stop for span in spans)
        places[high] = places[low] + (0.15 if is_gap else 0.5 + (high - low) / largest)
    return {edge: place / (places[edges[-1]] or 1) for edge, place in places.items()}
