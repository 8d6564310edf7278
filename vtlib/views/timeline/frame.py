"""All that lies in one window of a scene's time: boxes, and the arrows between them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from vtlib.emulator import Instruction
from vtlib.emulator.bars import Bar, slices
from vtlib.hardware import Pipe
from vtlib.messages import tr

from .. import style
from .buffers import Slot
from .scene import Row, Scene

_MOST_ARROWS = 48
_MOST_BARS_IN_ALL = 2400
_LEAST_BAR_PX = 3  # on average; with more bars than that allows, an idle pipe would look full


class Box(NamedTuple):
    """A bar, with its `names`, the longest first; a slice of a crowded row, with none; or a wait, with no `work`."""

    row: Row
    start_ns: float
    end_ns: float
    colour: str
    names: Sequence[str] = ()
    work: Sequence[Instruction] = ()
    busy_share: float = 1


def boxes_in(scene: Scene, width_px: float) -> Iterator[Box]:
    from_us, to_us = scene.window_us
    window_ns = from_us * 1000, to_us * 1000
    most = max(8, min(int(width_px / _LEAST_BAR_PX), _MOST_BARS_IN_ALL // len(scene.rows)))
    for (core, of), row in scene.rows.items():
        if isinstance(of, Slot):
            yield from _slot_boxes(row, of, window_ns, most)
        elif core.bars.count(of, *window_ns) <= most:
            yield from _named_boxes(row, core.bars.between(of, *window_ns))
        else:
            for start, end, share, sample in slices(core.trace.by_pipe[of], *window_ns, most // 2):
                yield Box(row, start, end, style.PIPES[of], (), sample, share)


def arrows_between(scene: Scene, boxes: Sequence[Box]) -> Sequence[tuple[float, ...]]:
    """To each bar from what it waited for, as two points of `(us, y)`. There are none where they would crowd."""
    bars = [box for box in boxes if isinstance(box.row.of, Pipe)]
    if len(bars) > 2 * _MOST_ARROWS or not all(bar.names for bar in bars):
        return []
    arrows = []
    for bar in bars:
        core = bar.row.core
        for cause in core.awaited(bar.work[0]):
            sender = scene.launched[core.run_name][cause.core]
            row = scene.rows.get((sender, cause.pipe), bar.row)
            if row is not bar.row:
                until_ns = bar.start_ns if sender is core else bar.end_ns
                arrows.append((cause.end_ns / 1000, row.y, until_ns / 1000, bar.row.y))
    return arrows if len(arrows) <= _MOST_ARROWS else []


def _named_boxes(row: Row, bars: Sequence[Bar]) -> Iterator[Box]:
    """A bar with little room is called by what tells it from its neighbours: its tile, or its operation."""
    alike = len({bar.name for bar in bars}) == 1
    for bar in bars:
        call, start_ns, end_ns, tile = bar
        name = bar.name
        if call.after:
            short = [tr("wait")]
        elif alike or call.gm_access:
            short = [f"{name}{tile}", str(tile)]
        else:
            verb = name.rpartition("_")[2]  # the max of whole_reduce_max
            short = [name, verb, verb[:3]]
        yield Box(
            row, start_ns, end_ns, style.tile_colour(call.pipe, tile), [f"{name} {tile}", *short], [call]
        )


def _slot_boxes(row: Row, slot: Slot, window_ns: Sequence[float], most: int) -> Iterator[Box]:
    """Each use, and a pale box for as long as the buffer holds something that is yet to be read."""
    first, stop = (bisect_left(slot.uses, ns, key=lambda use: use.by.start_ns) for ns in window_ns)
    uses = slot.uses[max(0, first - 1) : stop + 1] if stop - first <= most else []
    for earlier, later in pairwise(uses):
        if not later.writes and earlier.by.end_ns < later.by.start_ns:
            yield Box(row, earlier.by.end_ns, later.by.start_ns, style.HOLDING)
    for call, *_ in uses:
        tile = row.core.bars.tile(call)
        yield Box(row, call.start_ns, call.end_ns, style.tile_colour(call.pipe, tile), [str(tile)], [call])
