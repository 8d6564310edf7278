"""The three-stage pipeline on paper: fixed stage costs, and nothing shared between cores."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from vtlib.hardware import whole_number
from vtlib.messages import tr, trn

STAGES = ("load", "compute", "store")


@dataclass(frozen=True)
class Pipeline:
    """When each stage of each tile starts, in the unit of the costs."""

    costs: tuple[float, ...]  # by stage
    buffers: int
    serial: bool
    starts: tuple[tuple[float, ...], ...]  # by tile, then by stage

    @property
    def tiles(self) -> int:
        return len(self.starts)

    @property
    def duration(self) -> float:
        return self.starts[-1][-1] + self.costs[-1]

    @property
    def serial_duration(self) -> float:
        return self.tiles * sum(self.costs)

    @property
    def speedup(self) -> float:
        return self.serial_duration / self.duration if self.duration else 1.0

    def __repr__(self) -> str:
        return tr(
            "{it.tiles} tiles at {costs}, {how}: {it.duration:g} against {it.serial_duration:g} in series, "
            "{it.speedup:.2f}x",
            it=self,
            costs=" : ".join(f"{cost:g}" for cost in self.costs),
            how=tr("serial") if self.serial else trn("{n} buffer", "{n} buffers", self.buffers),
        )


def ideal_pipeline(
    tiles: int, load: float = 1, compute: float = 1, store: float = 1, buffers: int = 2, serial: bool = False
) -> Pipeline:
    """Start each stage as early as it can. Inputs are freed by the compute, and the output by the store.

    With `serial`, a tile's load waits for the store of the tile before it.
    """
    tiles, buffers = whole_number("tiles", tiles), whole_number("buffers", buffers)
    load, compute, store = costs = tuple(map(_cost, STAGES, (load, compute, store)))
    starts: list[tuple[float, ...]] = []
    loaded: float = 0
    computed: float = 0
    stored: float = 0
    for tile in range(tiles):
        inputs_free = starts[tile - buffers][1] + compute if tile >= buffers else 0
        output_free = starts[tile - buffers][2] + store if tile >= buffers else 0
        loaded = (load_start := stored if serial else max(loaded, inputs_free)) + load
        computed = (compute_start := max(computed, loaded, output_free)) + compute
        stored = (store_start := max(stored, computed)) + store
        starts.append((load_start, compute_start, store_start))
    return Pipeline(costs, buffers, serial, tuple(starts))


def _cost(name: str, cost: object) -> float:
    """As a number of Python's own, since NumPy's overflow."""
    if not (isinstance(cost, Real) and 0 <= float(cost) < math.inf):
        raise ValueError(tr("{name} must be a finite cost of at least 0, not {cost!r}", name=name, cost=cost))
    return int(cost) if isinstance(cost, Integral) else float(cost)
