"""A map of a core's memories at one time: what each buffer holds, which pipe has it, and the bytes of findings."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import count, groupby, pairwise

from vtlib.emulator import Region
from vtlib.messages import tr

from .. import style
from .buffers import Slot
from .scene import Core


class Strip:
    """One memory, or one array in GM. Gaps shrink and small tensors grow, so that all can be read."""

    def __init__(self, memory: str, slots: list[Slot], regions: Sequence[Region]) -> None:
        self.memory = memory
        self.regions = [region for region in regions if region.memory == memory]
        self.levels: dict[Slot, int] = {}  # slots that share bytes are drawn one above the other
        for slot in slots:
            taken = {level for other, level in self.levels.items() if slot.start < other.stop}
            self.levels[slot] = next(level for level in count() if level not in taken)
        self.depth = max(self.levels.values()) + 1
        self.shares = _shares([*slots, *self.regions])  # how far along the strip each of their edges is

    def place(self, span: Slot | Region) -> tuple[float, float]:
        """Its left and its width, as shares of the strip."""
        return self.shares[span.start], self.shares[span.stop] - self.shares[span.start]


def strips_of(core: Core, regions: Sequence[Region]) -> Iterator[Strip]:
    """For each memory, and for each array that one of `regions` is in."""
    arrays = [
        Slot(array.name, 0, array.stop - array.start, array.name, [])
        for array in core.run.gm.declarations.values()
        if any(region.memory == array.name for region in regions)
    ]
    for memory, slots in groupby(core.slots + arrays, lambda slot: slot.memory):
        yield Strip(memory, list(slots), regions)


def state_of(core: Core, slot: Slot, at_ns: float) -> tuple[str, str]:
    """What it holds and who has it, in words; and its colour."""
    if slot not in core.slots:
        return "GM", style.FAINT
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
    return " · ".join([holds, ", ".join(doing) or tr("free")]), fill


def _shares(spans: Sequence[Slot | Region]) -> dict[int, float]:
    edges = sorted({edge for span in spans for edge in (span.start, span.stop)})
    largest = max(span.stop - span.start for span in spans)
    places = {edges[0]: 0.0}
    for low, high in pairwise(edges):
        is_gap = not any(span.start <= low < span.stop for span in spans)
        places[high] = places[low] + (0.15 if is_gap else 0.5 + (high - low) / largest)
    return {edge: place / (places[edges[-1]] or 1) for edge, place in places.items()}
