"""The three-stage pipeline on paper: fixed stage costs, and nothing shared between cores."""

import math
from dataclasses import dataclass
from numbers import Real

from vtlib.hardware import whole_number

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
        how = "serial" if self.serial else f"{self.buffers} buffer{'s' * (self.buffers > 1)}"
        costs = " : ".join(f"{cost:g}" for cost in self.costs)
        return (
            f"{self.tiles} tiles at {costs}, {how}: {self.duration:g} against {self.serial_duration:g} "
            f"in series, {self.speedup:.2f}x"
        )


def ideal_pipeline(
    tiles: int, load: float = 1, compute: float = 1, store: float = 1, buffers: int = 2, serial: bool = False
) -> Pipeline:
    """Start each stage as early as it can. Inputs are freed by the compute, and the output by the store.

    With `serial`, a tile's load waits for the store of the tile before it.
    """
    tiles, buffers = whole_number("tiles", tiles), whole_number("buffers", buffers)
    costs = (load, compute, store)
    for name, cost in zip(STAGES, costs, strict=True):
        if not (isinstance(cost, Real) and 0 <= cost < math.inf):
            raise ValueError(f"{name} must be a finite cost of at least 0, not {cost!r}")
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
